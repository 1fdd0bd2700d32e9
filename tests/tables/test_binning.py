import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from support import cases, check_case, dataset, reference

import infotheory as it
from infotheory import testing


@cases("mi_quantile_binned")
def test_case(case, both_ways):
    x, y, bins = case["input"].values()
    check_case(case, it.mutual_information(it.discretize(x, bins=bins), y))


@pytest.mark.parametrize("name", ["heart297", "iris"])
def test_mdl_cuts_match_weka(name):
    data = dataset(name)
    for column, cuts in reference("mdl_cuts_weka")[name].items():
        edges = it.bin_edges(data[column], method="mdl", target=data.iloc[:, -1])
        assert edges.tolist() == pytest.approx(cuts, abs=1e-12)


@given(testing.counts(max_size=30, max_count=200), st.integers(1, 12))
def test_quantile_bins_are_ordered_full_and_few(both_ways, counts, bins):
    x = np.arange(len(counts)).repeat(counts) / 4
    codes = it.discretize(x, bins=bins)
    assert (np.diff(codes) >= 0).all()
    assert np.bincount(codes).all()
    assert min(bins, len(set(x)), 2) <= codes.max() + 1 <= bins
    assert codes.tolist() == np.digitize(x, it.bin_edges(x, bins=bins)).tolist()


@given(st.integers(1, 300), st.integers(1, 20))
def test_distinct_values_get_equal_counts(rows, bins):
    sizes = np.bincount(it.discretize(np.arange(rows) ** 2, bins=bins))
    assert len(sizes) == min(rows, bins)
    assert np.ptp(sizes) <= 1


def test_rare_values_on_both_sides_of_a_dominant_one():
    x = np.r_[-np.arange(1, 9), np.zeros(1000), 1:9]
    codes = it.discretize(x, bins=4)
    assert set(codes[x == 0]).isdisjoint(codes[x != 0])


def test_uniform_bins_dates_and_huge_integers():
    assert it.bin_edges([0, 1, 8], method="uniform", bins=4).tolist() == [2, 4, 6]
    assert it.discretize([5.5] * 3, method="uniform").tolist() == [0, 0, 0]
    for x in (pd.date_range("2020", periods=4, freq="ns"), 2**62 + np.arange(4)):
        for method in ("quantile", "uniform"):
            assert it.discretize(x, bins=2, method=method).tolist() == [0, 0, 1, 1]


def test_missing_values():
    x = [1.5, None, 3.5]
    with pytest.raises(ValueError, match="x has 1 missing value"):
        it.discretize(x)
    assert it.discretize(x, missing="category").tolist() == [0, -1, 1]
    assert it.entropy(it.discretize(x, missing="drop"), missing="drop") == 1


def test_rankings_use_these_bins():
    x, noise = np.random.default_rng(0).normal(size=(2, 900)).round(2)
    y = x + noise > 0
    expected = it.mutual_information(it.discretize(x), y)
    for bins in (None, {"x": it.bin_edges(x)}):
        found = it.rank_features({"x": x}, y, bins=bins).mutual_information["x"]
        assert found == pytest.approx(expected, abs=1e-12)
