"""The worked figures of two tutorial articles on information gain, in bits."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split
from support import dataset

import infotheory as it


def exactly(value):
    return pytest.approx(value, rel=1e-12)


def counts(y, left):
    return [np.bincount(y[side], minlength=2).tolist() for side in (left, ~left)]


@pytest.fixture(scope="module")
def made():
    X, y = make_classification(
        n_samples=100, n_features=5, n_informative=2, weights=[0.4, 0.6], random_state=42
    )
    frame = pd.DataFrame(X, columns=["x1", "x2", "x3", "x4", "x5"]).assign(y=y)
    frame["random"] = frame.index.isin(frame.sample(frac=0.4, random_state=42).index)
    return frame.assign(informed=frame["x4"] > frame["x4"].median())


@pytest.fixture(scope="module")
def heart():
    table = dataset("heart297")
    return train_test_split(table.drop(columns="hd"), table["hd"] == "yes", random_state=42)


def test_entropy_of_even_classes():
    assert it.entropy([0, 1]) == 1
    assert round(it.entropy(list("abcdef")), 3) == 2.585


def test_identities_on_the_heart_table():
    table = dataset("heart297")
    x, y, h = table["cp"], table["hd"], it.entropy
    joint = it.JointDistribution.from_samples(table[["cp", "hd"]])
    product, information = joint.product_of_marginals(), it.mutual_information(x, y)
    assert it.kl_divergence(joint, joint) == 0
    assert it.cross_entropy(joint, product) == exactly(h(joint) + it.kl_divergence(joint, product))
    routes = [
        it.kl_divergence(joint, product),
        (it.specific_information(x, y) * y.value_counts(normalize=True)).sum(),
        h(y) - it.conditional_entropy(y, given=x),
        h(x) - it.conditional_entropy(x, given=y),
        h(x) + h(y) - h(joint),
        h(y) - sum(len(part) / len(y) * h(part) for _, part in y.groupby(x)),
        it.information_gain(y, x),
    ]
    assert routes == exactly([information] * 7)
    assert h(x) - it.conditional_entropy(y, given=x) > information + 0.5  # the misprinted step
    assert it.gini_impurity(y) == exactly(1 - (y.value_counts(normalize=True) ** 2).sum())


def test_the_parent(made):
    assert np.bincount(made["y"]).tolist() == [40, 60]
    assert it.entropy(made["y"]) == exactly(0.9709505944546686)


@pytest.mark.parametrize(
    ("split", "children", "entropies", "gain"),
    [
        (
            "random",
            [[14, 26], [26, 34]],
            [0.934068055375491, 0.9871377743721863],
            0.0050407076811603835,
        ),
        (
            "informed",
            [[1, 49], [39, 11]],
            [0.14144054254182067, 0.7601675029619657],
            0.5201465717027753,
        ),
    ],
)
def test_random_and_informed_splits(made, split, children, entropies, gain):
    y, left = made["y"], made[split]
    assert counts(y, left) == children
    assert [it.entropy(y[left]), it.entropy(y[~left])] == exactly(entropies)
    assert it.information_gain(y, left) == exactly(gain)


def test_the_random_gain_is_noise(made):
    pair = made["y"], made["random"]
    chance = it.mutual_information(*pair) - it.mutual_information(*pair, estimator="chance")
    assert round(chance, 3) == 0.007
    assert round(it.independence_test(*pair, method="g").pvalue, 1) == 0.4


def test_the_best_single_split(made):
    best = it.best_split(made.loc[:, "x1":"x5"], made["y"])
    assert (best.feature, round(best.threshold, 3)) == ("x4", -0.301)
    assert best.gain == exactly(0.7166422780956524)


def test_the_heart_rows(heart):
    X, X_test, y, _ = heart
    assert len(dataset("heart303")) - len(X) - len(X_test) == 6
    assert (len(X), len(X_test), np.bincount(y).tolist()) == (222, 75, [118, 104])


@pytest.mark.parametrize(
    ("rows", "split", "children", "gain"),
    [
        ("age > 0", "ca == 0", [[98, 34], [20, 70]], 0.19792605316695),
        ("age > 0", "oldpeak <= 2.7", [[116, 84], [2, 20]], 0.06938287882589422),
        ("oldpeak <= 2.7", "age <= 55", [[73, 30], [43, 54]], 0.05273449625110971),
        ("oldpeak > 2.7", "age <= 55", [[2, 7], [0, 13]], 0.12686787062253266),
    ],
)
def test_manual_heart_splits(heart, rows, split, children, gain):
    part = heart[0].query(rows)
    y, left = heart[2][part.index], part.eval(split)
    assert counts(y, left) == children
    assert it.information_gain(y, left) == exactly(gain)
    assert it.information_gain(children=children) == exactly(gain)


def test_all_four_leaves(heart):
    X, _, y, _ = heart
    leaves = pd.concat([X["oldpeak"] <= 2.7, X["age"] <= 55], axis=1)
    assert it.information_gain(y, leaves) == exactly(0.1294639256903899)


def test_the_negative_gain_is_refused():
    parent, children = [200, 22], [[103, 97], [9, 13]]
    h = [it.Distribution.from_counts(sizes).entropy() for sizes in (parent, *children)]
    assert round(h[0] - np.average(h[1:], weights=parent), 4) == -0.5309
    with pytest.raises(ValueError, match="not branch sizes"):
        it.information_gain(parent=parent, children=children)


def grown(heart, alpha, encode=lambda table: table):
    X, X_test, y, y_test = heart
    table = encode(pd.concat([X, X_test]))
    tree = it.TreeClassifier(criterion="gini", ccp_alpha=alpha).fit(table.loc[X.index], y)
    return tree.get_n_leaves(), int((tree.predict(table.loc[X_test.index]) == y_test).sum())


@pytest.mark.parametrize("encode", [pd.DataFrame, pd.get_dummies], ids=["raw", "one-hot"])
def test_the_pruned_trees(heart, encode):
    assert grown(heart, 0.09, encode) == (2, 53)
    assert grown(heart, 0.01423, encode) == (7, 62)


def test_the_unpruned_tree(heart):
    assert 0.65 <= grown(heart, 0)[1] / 75 <= 0.815


def test_the_printed_alpha_is_a_breakpoint(heart):
    printed = 0.014224751066856332
    assert grown(heart, printed)[0] == 7
    assert grown(heart, printed * (1 - 1e-9))[0] == 9
    # Unlike scikit-learn's, the tree does not depend on the last digit.
    assert grown(heart, math.nextafter(printed, 0))[0] == 7
