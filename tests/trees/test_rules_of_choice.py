"""Each rule that picks a split or a subtree, on data where the plausible alternative differs."""

import itertools

import numpy as np
import pandas as pd
from support import plain_entropy, plain_information

import infotheory as it


def root_feature(table, classes, criterion):
    tree = it.TreeClassifier(criterion=criterion, categorical_split="multiway", max_depth=1)
    return tree.fit(table, classes).nodes_["feature"][0]


def gains_and_ratios(table, classes):
    gains = pd.Series({name: plain_information(table[name], classes) for name in table})
    return gains, gains / [plain_entropy(table[name]) for name in table]


def test_gain_ratio_prefers_two_branches_to_eight_that_gain_more():
    row = np.arange(80)
    classes = row // 40
    table = {"eight": (row // 10).astype(str), "two": np.where(row < 36, "a", "b")}
    gains, ratios = gains_and_ratios(table, classes)
    assert root_feature(table, classes, "entropy") == gains.idxmax() == "eight"
    assert root_feature(table, classes, "gain_ratio") == ratios.idxmax() == "two"


def test_gain_ratio_passes_over_a_lopsided_split_that_gains_little():
    row = np.arange(200)
    classes = row // 100
    table = {"lopsided": row < 3, "even": (row < 70) | (row >= 170)}
    gains, ratios = gains_and_ratios(table, classes)
    assert ratios.idxmax() == "lopsided"
    assert gains["lopsided"] < gains.mean() / 2
    assert root_feature(table, classes, "gain_ratio") == "even"


def best_gain_of_any_grouping(counts):
    sides = np.array(list(itertools.product([0, 1], repeat=len(counts))))[1:-1]
    left = sides @ counts
    right = counts.sum(axis=0) - left

    def rows_times_entropy(cells):
        shares = cells / cells.sum(axis=-1, keepdims=True)
        return -(cells * np.log2(shares)).sum(axis=-1)

    remaining = rows_times_entropy(left) + rows_times_entropy(right)
    return (rows_times_entropy(counts.sum(axis=0)) - remaining.min()) / counts.sum()


def test_many_categories_and_classes_are_grouped_nearly_as_well_as_by_trying_all():
    rng = np.random.default_rng(0)
    shares_of_best = []
    for _ in range(30):
        counts = 1 + rng.multinomial(100, rng.dirichlet(np.ones(8), size=11))
        level, label = np.indices(counts.shape).reshape(2, -1).repeat(counts.ravel(), axis=1)
        split = it.best_split(pd.Categorical(level), label)
        shares_of_best.append(
            it.mutual_information(split.joint) / best_gain_of_any_grouping(counts)
        )
    assert np.mean(shares_of_best) > 0.99  # ordering by single classes alone reaches 0.97


def test_the_standard_error_of_leave_one_out_accuracy_is_binomial():
    # Each fold scores 0 or 1, so the accuracy alone fixes the spread between folds.
    rng = np.random.default_rng(0)
    x = rng.normal(size=30)
    classes = x + rng.normal(size=30) > 0
    curve = it.TreeClassifier(ccp_alpha="cv", cv=30).fit({"x": x}, classes).pruning_curve_
    accuracy = curve["accuracy"]
    assert accuracy.between(0.2, 0.9).all()
    np.testing.assert_allclose(curve["standard_error"], np.sqrt(accuracy * (1 - accuracy) / 29))


def test_an_unseen_category_follows_the_heavier_branch_not_the_one_with_more_rows():
    table = {"ward": ["east"] * 6 + ["west"] * 2}
    classes = ["well"] * 6 + ["ill"] * 2
    unseen = {"ward": ["north"]}
    assert it.TreeClassifier().fit(table, classes).predict(unseen) == ["well"]
    weighted = it.TreeClassifier().fit(table, classes, sample_weight=[1] * 6 + [10] * 2)
    assert weighted.predict(unseen) == ["ill"]


def test_of_subtrees_that_cross_validate_alike_the_smallest_is_kept():
    # Only the full table has enough rows to split, so every fold scores both subtrees the same.
    x = np.arange(20)
    tree = it.TreeClassifier(ccp_alpha="cv", min_samples_split=20).fit({"x": x}, x >= 10)
    assert tree.pruning_curve_["leaves"].tolist() == [2, 1]
    assert tree.get_n_leaves() == 1
