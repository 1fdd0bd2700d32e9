import itertools
import math
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, strategies as st
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import cases, check_case, dataset

import infotheory as it

Tree = it.TreeClassifier
GAINS = {"entropy": it.information_gain, "gini": it.gini_gain}


@st.composite
def tables(draw):
    """A small table of numbers and text with ties and gaps, its classes, and perhaps weights."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows, levels = draw(st.integers(2, 40)), draw(st.integers(2, 6))
    X = pd.DataFrame(
        {
            "whole": rng.integers(levels, size=rows),
            "gaps": np.where(rng.random(rows) < 0.3, np.nan, rng.normal(size=rows).round(1)),
            "text": rng.choice(np.array([None, *"abcde"])[:levels], rows),
        }
    )
    weights = rng.random(rows) + 0.01 if draw(st.booleans()) else None
    return X, rng.integers(draw(st.integers(2, 4)), size=rows), weights


def all_splits(column):
    absent = column.isna().to_numpy()
    if column.name == "text":
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        for sides in itertools.product([False, True], repeat=codes.max() + 1):
            yield np.array(sides)[codes]
    else:
        for value in column.dropna().unique():
            yield (column <= value).to_numpy()
            yield (column <= value).to_numpy() | absent


def rows_by_node(tree, X):
    rows = pd.Series(np.arange(len(X))).groupby(tree.apply(X)).agg(list).to_dict()
    for node, parent in list(tree.nodes_["parent"].items())[:0:-1]:
        rows.setdefault(parent, []).extend(rows[node])
    return rows


@given(tables(), st.sampled_from(list(GAINS)), st.integers(1, 3))
def test_each_split_is_as_good_as_brute_force(table, criterion, leaf):
    X, y, weights = table
    tree = Tree(criterion=criterion, min_samples_leaf=leaf, max_depth=2).fit(X, y, weights)
    nodes = tree.nodes_
    for node, rows in rows_by_node(tree, X).items():
        assert nodes.n[node] == len(rows)
        w = None if weights is None else weights[rows]
        splits = [s for name in X for s in all_splits(X[name].iloc[rows])]
        allowed = [s for s in splits if min(s.sum(), (~s).sum()) >= leaf]
        if nodes.depth[node] < 2:
            best = max([GAINS[criterion](y[rows], s, weights=w) for s in allowed], default=0)
            assert nodes.gain[node] == pytest.approx(best, abs=1e-11)


@given(
    tables(), st.sampled_from(["binary", "multiway"]), st.sampled_from(["entropy", "gain_ratio"])
)
def test_gains_are_information(both_ways, table, categorical_split, criterion):
    X, y, weights = table
    tree = Tree(criterion=criterion, categorical_split=categorical_split).fit(X, y, weights)
    nodes = tree.nodes_
    for node in nodes.index[:6]:
        joint = tree.node_joint(node)
        kl = it.kl_divergence(joint, joint.product_of_marginals())
        assert [joint.mutual_information(), kl] == pytest.approx([nodes.gain[node]] * 2, abs=1e-12)
    total = (nodes.gain * nodes.weight).sum() / nodes.weight[0]
    assert total == pytest.approx(
        it.mutual_information(y, tree.apply(X), weights=weights, categorical=True), abs=1e-12
    )


@pytest.mark.parametrize("criterion", list(GAINS))
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_depth": 3},
        {"min_samples_split": 0.2},
        {"min_samples_leaf": 9},
        {"min_weight_fraction_leaf": 0.03},
        {"min_impurity_decrease": 0.01},
        {"class_weight": "balanced"},
        {"class_weight": {0: 3.0}},
        {"ccp_alpha": 0.01},
    ],
    ids=str,
)
def test_options_and_path_mean_what_they_do_in_scikit_learn(criterion, options):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 4)).astype("f4")
    y, weights = (X[:, 0] + rng.normal(size=400) > 0.5) + (X[:, 1] > 1) * 1, rng.random(400)
    # With weights, rounding makes scikit-learn split pure nodes; the tiny alpha undoes that.
    ours, theirs = (
        kind(criterion=criterion, **{"ccp_alpha": 1e-13, **options}).fit(X, y, weights)
        for kind in (Tree, DecisionTreeClassifier)
    )
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    a, b = (tree.cost_complexity_pruning_path(X, y, weights) for tree in (ours, theirs))
    real = np.append(b.ccp_alphas[1:] > 1e-14, True)
    np.testing.assert_allclose(a.ccp_alphas, b.ccp_alphas[real], atol=1e-12)
    np.testing.assert_allclose(a.impurities, b.impurities[real], atol=1e-12)


@cases("tree_root_gain")
def test_values_keep_their_precision(case, both_ways):
    X, y = case["input"]["X"], case["input"]["y"]
    for table in (X, np.array(X)):
        tree = Tree().fit(table, y)
        check_case(case, tree.nodes_.gain[0])
        assert tree.predict(table).tolist() == y


@cases("tree_last_alpha", "tree_rerun", "tree_threshold", "tree_leaves", "tree_fits")
def test_case(case, both_ways):
    X, y = case["input"]["X"], case["input"]["y"]
    tree = Tree().fit(X, y)
    if case["quantity"] == "tree_last_alpha":
        check_case(case, tree.cost_complexity_pruning_path(X, y).ccp_alphas[-1])
    elif case["quantity"] == "tree_rerun":
        assert tree.predict(case["input"]["predict"]).tolist() == [0]  # by the first column
    elif case["quantity"] == "tree_threshold":
        t = tree.nodes_.threshold[0]
        assert tree.predict([[t], [math.nextafter(t, 1)]]).tolist() == [0, 1]
        assert repr(float(t)) in tree.rules()
    elif case["quantity"] == "tree_leaves":
        assert tree.get_n_leaves() == 1
    else:
        assert tree.predict(X).tolist() == y


@parametrize_with_checks([Tree(), Tree(criterion="gini", categorical_split="multiway")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("categorical_split", ["binary", "multiway"])
@pytest.mark.parametrize("criterion", ["entropy", "gini", "gain_ratio"])
@pytest.mark.parametrize("classes", [2, 6])
def test_identifiers_and_noise_lose_to_a_signal(criterion, categorical_split, classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=600)
    X = {
        "id": [f"row {i}" for i in range(600)],
        **{f"noise {n}": rng.integers(n, size=600).astype(str) for n in (30, 100, 300)},
        "signal": np.where(rng.random(600) < 0.3, y, rng.integers(classes, size=600)) > 0,
    }
    tree = Tree(criterion=criterion, categorical_split=categorical_split).fit(X, y)
    assert tree.nodes_.feature[0] == "signal"
    assert tree.feature_importances_[0] == 0


@pytest.mark.parametrize("classes", [2, 5])
def test_a_many_levelled_signal_is_learned(classes):
    codes = np.random.default_rng(0).integers(200, size=4000)
    X = {"noise": codes * 0.0, "city": codes.astype(str)}
    assert Tree().fit(X, codes % classes).score(X, codes % classes) == 1


def test_two_class_grouping_is_exact_beyond_eight_levels():
    rng = np.random.default_rng(3)
    x, y = pd.Series(rng.integers(10, size=90).astype(str), name="text"), rng.integers(2, size=90)
    best = max(it.information_gain(y, split) for split in all_splits(x))
    assert it.best_split(x, y).gain == pytest.approx(best, abs=1e-12)


def test_missing_and_unseen_values():
    tree = Tree().fit({"x": [1, 2, None, 8, 9, 10, 11]}, list("aaabbbb"))
    assert tree.predict({"x": [None, 9]}).tolist() == ["a", "b"]
    assert Tree().fit({"x": [1, 2, None]}, [0, 0, 1]).rules().startswith("x is not missing: 0")
    tree = Tree().fit({"x": list("pqqrr")}, [0, 1, 1, 1, 1])
    assert tree.predict({"x": ["new", None, "p"]}).tolist() == [1, 1, 0]  # the heavier branch
    assert Tree().fit([[1], [2], [3]], [0, 1, 1]).predict([[np.nan]]).tolist() == [1]


def test_dates_and_containers():
    days = pd.date_range("2020-01-01", periods=6, freq="ns").append(pd.DatetimeIndex([pd.NaT]))
    X, y = pd.DataFrame({"when": days, "flag": [True] * 7}), [0, 0, 0, 1, 1, 1, 0]
    tree = Tree().fit(X, y)
    assert tree.nodes_.threshold[0] == days[2]
    assert tree.predict(X).tolist() == tree.predict(pl.from_pandas(X)).tolist() == y
    later = pd.DataFrame({"when": np.array(["2021", "2019"], "M8[s]"), "flag": False})
    assert tree.predict(later).tolist() == [1, 0]
    with pytest.raises(ValueError, match="'when' held dates"):
        tree.predict(X.assign(when=1))


def test_a_very_deep_tree():
    x = np.arange(3000)[:, None]
    tree = pickle.loads(pickle.dumps(Tree().fit(x, x[:, 0] % 2)))
    assert tree.get_depth() > 2000
    assert tree.score(x, x[:, 0] % 2) == 1
    assert len(tree.rules().splitlines()) == len(tree.nodes_) - 1


def test_threads_and_row_order_change_nothing():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 12)).round(2)
    y, order = X[:, 0] + rng.normal(size=len(X)) > 0, rng.permutation(len(X))
    one = Tree(ccp_alpha="cv", cv=3, n_jobs=1).fit(X, y)
    two = Tree(ccp_alpha="cv", cv=3, n_jobs=3).fit(X[order], y[order])
    pd.testing.assert_frame_equal(one.nodes_, two.nodes_)
    pd.testing.assert_frame_equal(one.pruning_curve_, two.pruning_curve_)
    assert one.get_n_leaves() < 100


def test_each_alpha_on_the_path_gives_its_tree():
    heart = dataset("heart303")
    X, y = heart.drop(columns="hd"), heart.hd
    path = Tree().cost_complexity_pruning_path(X, y)
    leaves = [Tree(ccp_alpha=alpha).fit(X, y).get_n_leaves() for alpha in path.ccp_alphas]
    assert leaves == path.leaves.tolist()
    search = GridSearchCV(make_pipeline(Tree()), {"treeclassifier__ccp_alpha": [0.02, "cv", 1]})
    assert search.fit(X, y).best_params_["treeclassifier__ccp_alpha"] != 1


def test_accuracy_on_public_tables():
    folds, scores = StratifiedKFold(5, shuffle=True, random_state=0), []
    for table in map(dataset, ["heart303", "vote", "soybean", "splice", "adult"]):
        X, y = table.iloc[:, :-1], table.iloc[:, -1]
        scores.append(cross_val_score(Tree(ccp_alpha="cv"), X, y, cv=folds).mean())
    print(scores, np.mean(scores))
    assert np.mean(scores) >= 0.886


@pytest.mark.parametrize(
    ("X", "y", "weights", "message"),
    [
        (np.empty((0, 2)), [], None, "0 sample"),
        ([[1], [2]], ["a", None], None, "y has 1 missing value"),
        ([[1], [2]], [0, 1], [1, -1], "negative weight at position 1"),
        ([[1], [2]], [0, 1, 1], None, "lengths 2 and 3"),
        ([[1], [2], [3]], [0.1, 0.7, 0.4], None, "looks continuous"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [0], None, "'a' 2 times"),
    ],
)
def test_bad_input(X, y, weights, message):
    with pytest.raises(ValueError, match=message):
        Tree().fit(X, y, weights)


def test_columns_must_match_at_predict():
    tree = Tree().fit({"a": [1, 2], "b": [0, 0]}, [0, 1])
    with pytest.raises(ValueError, match="feature names should match"):
        tree.predict({"b": [0], "a": [1]})
    with pytest.raises(ValueError, match="another order"):
        Tree().fit(pd.DataFrame(np.eye(2)), [0, 1]).predict(pd.DataFrame(np.eye(2))[[1, 0]])


def test_best_split_needs_neither_scikit_learn_nor_numba():
    code = (
        "import sys, infotheory as it; assert it.best_split([1, 2], [0, 1]).threshold == 1.5;"
        "assert not {'sklearn', 'numba', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
