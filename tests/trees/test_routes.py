"""The compiled scan, its NumPy stand-ins and obvious oracles give the same trees."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import infotheory as it
from infotheory._base.kernels import compiling
from infotheory.data.columns import Column
from infotheory.trees import growing
from infotheory.trees.groupings import order_by_mean
from infotheory.trees.splits import threshold_gains


def mixed_table(rows, classes, rng):
    X = pd.DataFrame(
        {
            "tied": rng.normal(size=rows).round(1),
            "gaps": np.where(rng.random(rows) < 0.3, np.nan, rng.integers(9, size=rows)),
            "few": rng.integers(5, size=rows).astype(str),
            "many": rng.integers(20, size=rows).astype(str),
        }
    )
    signal = (X["many"].astype(int) + (X["tied"] > 0)) % classes
    return X, np.where(rng.random(rows) < 0.6, signal, rng.integers(classes, size=rows))


@pytest.mark.parametrize("seed", range(24))
def test_compiling_changes_no_bit_of_a_tree(seed):
    rng = np.random.default_rng(seed)
    X, y = mixed_table(200, rng.choice([2, 3, 7]), rng)
    weights = rng.random(len(y)) if seed % 2 else None
    tree = it.TreeClassifier(
        criterion=["entropy", "gini", "gain_ratio"][seed % 3],
        categorical_split=str(rng.choice(["binary", "multiway"])),
        min_samples_leaf=int(rng.choice([1, 4])),
        min_weight_fraction_leaf=rng.choice([0, 0.03]),
    )
    with compiling("never"):
        plain = tree.fit(X, y, weights).nodes_
    with compiling("always"):
        compiled = tree.fit(X, y, weights).nodes_
    pd.testing.assert_frame_equal(plain, compiled, check_exact=True)


@pytest.mark.parametrize("categorical_split", ["binary", "multiway"])
@pytest.mark.parametrize("limit", ["_ROOM", "_LONG_CALL"])
def test_a_tree_grown_in_many_calls_is_the_same(both_ways, monkeypatch, limit, categorical_split):
    X, y = mixed_table(300, 3, np.random.default_rng(0))
    tree = it.TreeClassifier(categorical_split=categorical_split)
    whole = tree.fit(X, y).rules()
    monkeypatch.setattr(growing, limit, 2)
    assert tree.fit(X, y).rules() == whole


def test_the_sort_of_levels_is_stable():
    for size in range(1, 60):
        keys = np.random.default_rng(size).integers(6, size=size) / 2
        counts = np.column_stack([keys, np.ones((size, 2))])
        order = np.empty(size, int)
        order_by_mean.__wrapped__(counts, np.ones(1), order)
        assert order.tolist() == keys.argsort(kind="stable").tolist()


def test_each_threshold_has_the_gain_of_its_better_side():
    rng = np.random.default_rng(0)
    x = np.where(rng.random(80) < 0.2, np.nan, rng.integers(12, size=80))
    y = rng.integers(3, size=80)
    thresholds, gains = threshold_gains(Column(x), y)
    assert thresholds.tolist() == [value + 0.5 for value in range(11)]
    for threshold, gain in zip(thresholds, gains, strict=True):
        sides = [x <= threshold, x > threshold]
        assert gain == pytest.approx(max(it.information_gain(y, s, base=np.e) for s in sides))


def test_a_middling_table_is_fitted_without_numba():
    code = """if True:
        import sys, numpy as np, infotheory as it
        rng = np.random.default_rng(0)
        X = rng.normal(size=(2000, 15))
        it.TreeClassifier().fit(X, X[:, 0] + rng.normal(size=2000) > 0)
        assert "numba" not in sys.modules
    """
    environment = os.environ | {"INFOTHEORY_COMPILE": "auto"}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment)
