"""`TreeRegressor` against brute force, scikit-learn and a value worked out by hand."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from infotheory import TreeRegressor
from infotheory._base.kernels import compiling


def mixed_table(rows, rng):
    X = pd.DataFrame(
        {
            "tied": rng.normal(size=rows).round(1),
            "gaps": np.where(rng.random(rows) < 0.3, np.nan, rng.integers(9, size=rows)),
            "few": rng.integers(5, size=rows).astype(str),
            "many": rng.integers(20, size=rows).astype(str),
        }
    )
    signal = X["many"].astype(int) % 3 + (X["tied"] > 0) + X["gaps"].isna()
    return X, (signal + rng.normal(size=rows) / 2).to_numpy()


def squares(y, weights):
    return weights @ (y - np.average(y, weights=weights)) ** 2


@parametrize_with_checks([TreeRegressor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "options",
    [
        {"min_samples_leaf": 10},
        {"max_leaf_nodes": 12},
        {"min_impurity_decrease": 40.0},
        {"ccp_alpha": 60.0},
        {"min_weight_fraction_leaf": 0.05},
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_it_grows_the_tree_that_scikit_learn_does(both_ways, options, weighted):
    X, y = load_diabetes(return_X_y=True)
    weights = np.random.default_rng(0).random(len(y)) if weighted else None
    ours = TreeRegressor(**options).fit(X, y, weights)
    theirs = DecisionTreeRegressor(random_state=0, **options).fit(X, y, weights)
    assert ours.get_n_leaves() == theirs.get_n_leaves()
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    np.testing.assert_allclose(
        np.sort(ours.nodes_["impurity"]), np.sort(theirs.tree_.impurity), atol=1e-7
    )


def test_the_gain_is_half_the_log_of_the_ratio_of_variances():
    # The variance is 5 in all, and 1 within each branch.
    tree = TreeRegressor().fit({"x": [0, 1, 2, 3]}, [0, 2, 4, 6])
    assert tree.nodes_["impurity"].tolist() == [5, 1, 0, 0, 1, 0, 0]
    assert tree.nodes_["gain"].tolist() == pytest.approx(
        [np.log2(5) / 2, np.inf, 0, 0, np.inf, 0, 0]
    )
    assert tree.nodes_["prediction"].tolist() == [3, 1, 0, 2, 5, 4, 6]


@pytest.mark.parametrize("seed", range(6))
def test_the_root_takes_the_best_of_all_splits(both_ways, seed):
    rng = np.random.default_rng(seed)
    X, y = mixed_table(60, rng)
    weights = rng.random(60)
    gaps = X["gaps"]
    subsets = [c for k in (1, 2) for c in itertools.combinations("01234", k)]
    splits = {
        "few": [X["few"].isin(subset) for subset in subsets],
        "gaps": [gaps <= t for t in range(9)] + [~(gaps > t) for t in range(8)],
    }
    for name, masks in splits.items():
        sides = [(m, ~m) for m in map(np.asarray, masks) if 0 < m.sum() < 60]
        least = min(sum(squares(y[side], weights[side]) for side in pair) for pair in sides)
        stump = TreeRegressor(max_depth=1).fit(X[[name]], y, weights)
        assert weights @ (y - stump.predict(X[[name]])) ** 2 == pytest.approx(least)


@pytest.mark.parametrize("seed", range(8))
def test_compiling_changes_no_bit(seed):
    rng = np.random.default_rng(seed)
    X, y = mixed_table(150, rng)
    weights = rng.random(len(y)) if seed % 2 else None
    tree = TreeRegressor(
        categorical_split=["binary", "multiway"][seed // 4],
        min_samples_leaf=int(rng.choice([1, 4])),
    )
    with compiling("never"):
        plain = tree.fit(X, y, weights).nodes_
    with compiling("always"):
        compiled = tree.fit(X, y, weights).nodes_
    pd.testing.assert_frame_equal(plain, compiled, check_exact=True)


@pytest.mark.parametrize(("offset", "scale"), [(2.0**50, 1), (0, 2.0**1000), (0, 2.0**-1000)])
@pytest.mark.parametrize("ccp_alpha", [0, "cv"])
def test_an_offset_or_a_scale_changes_no_split(both_ways, offset, scale, ccp_alpha):
    X, y = mixed_table(150, np.random.default_rng(0))
    y = (100 * y).round()
    plain = TreeRegressor(ccp_alpha=ccp_alpha).fit(X, y)
    moved = TreeRegressor(ccp_alpha=ccp_alpha).fit(X, y * scale + offset)
    assert moved.nodes_["condition"].equals(plain.nodes_["condition"])
    np.testing.assert_allclose(moved.nodes_["gain"], plain.nodes_["gain"], rtol=1e-9)
    np.testing.assert_allclose((moved.predict(X) - offset) / scale, plain.predict(X), atol=0.13)


def test_small_differences_survive_beside_huge_ones(both_ways):
    x = np.arange(40)
    y = np.where(x < 20, 1e-9 * (x >= 10), 1e12 + (x >= 30))
    for ccp_alpha in (0, "cv"):
        tree = TreeRegressor(ccp_alpha=ccp_alpha).fit({"x": x % 20 // 10, "half": x // 20}, y)
        assert tree.nodes_.query("feature.isna()")["prediction"].tolist() == [
            0,
            1e-9,
            1e12,
            1e12 + 1,
        ]


def test_a_constant_target_is_one_leaf_with_that_very_value(both_ways):
    weights = np.random.default_rng(0).random(30)
    tree = TreeRegressor().fit({"x": range(30)}, [0.1] * 30, weights)
    assert tree.nodes_["prediction"].tolist() == [0.1]


@pytest.mark.parametrize("categorical_split", ["binary", "multiway"])
def test_an_identifier_is_never_split_on(categorical_split):
    rng = np.random.default_rng(0)
    X = {"id": [f"row {i}" for i in range(200)], "x": rng.integers(3, size=200)}
    for y in (rng.normal(size=200), rng.integers(2, size=200), rng.lognormal(0, 5, 200)):
        tree = TreeRegressor(categorical_split=categorical_split).fit(X, y)
        assert "id" not in set(tree.nodes_["feature"])


def test_pruning_keeps_the_signal_and_drops_the_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3))
    tree = TreeRegressor(ccp_alpha="cv")
    assert tree.fit(X, rng.normal(size=400)).get_n_leaves() == 1
    assert tree.fit(X, 3 * (X[:, 1] > 0) + rng.normal(size=400)).get_n_leaves() == 2


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a", "b"], "holds labels"),
        ([1.0, None], "1 missing value"),
        ([1.0, np.inf], "infinite"),
        (np.array(["2020", "2021"], "M8[D]"), "dates"),
    ],
)
def test_a_target_without_a_mean_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        TreeRegressor().fit({"x": [1, 2]}, y)


def test_a_criterion_of_the_other_tree_is_refused():
    with pytest.raises(ValueError, match="squared_error"):
        TreeRegressor(criterion="gini").fit({"x": [1, 2]}, [1, 2])
