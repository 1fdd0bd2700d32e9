"""Intervals, against known populations and the large-sample limit."""

import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from support import exact_entropy, exact_information

import infotheory as it

J = it.JointDistribution


def simulate(interval, p, truth, runs=250):
    """Coverage, and mean width in standard deviations, with 5 rows a cell."""
    tables = np.random.default_rng(0).multinomial(5 * p.size, p.ravel(), runs)
    codes = dict(zip(("x", "y", "given"), np.indices(p.shape).reshape(p.ndim, -1), strict=False))
    found = [interval(**codes, weights=table, weight_kind="frequency") for table in tables]
    value, low, high = np.array([(f.value, f.low, f.high) for f in found]).T
    return np.mean((low - 1e-9 <= truth) & (truth <= high + 1e-9)), np.mean(
        high - low
    ) / value.std()


def zipf(levels, skew):
    return stats.zipfian.pmf(np.arange(1, levels + 1), skew, levels)


@pytest.mark.parametrize("link", [0, 0.1, 0.6, 0.9])
@pytest.mark.parametrize(("levels", "skew", "strata"), [(2, 0, 1), (8, 1.5, 1), (3, 0, 6)])
def test_information_is_covered(levels, skew, strata, link):
    p = zipf(levels, skew)
    p = ((1 - link) * np.outer(p, p) + link * np.diag(p))[:, :, None] * zipf(strata, 0)
    covered, width = simulate(it.mutual_information_interval, p, exact_information(p))
    assert covered >= 0.92
    assert width <= 6 or link < 0.3


@pytest.mark.parametrize(
    ("p", "rows"),
    [
        ([[0.97, 0.01], [0.01, 0.01]], 100),  # the rare outcomes often never meet
        ([[0.99, 0], [0, 0.01]], 60),  # or never occur
        ([[0.945, 0.025], [0.025, 0.005]], 1000),  # or meet once where five times are due
        ([[[0.485, 0.488], [0.005, 0.001]], [[0.005, 0.001], [0.005, 0.01]]], 100),
    ],
)
def test_rare_events_are_covered(p, rows):
    p = np.array(p)
    truth = exact_information(p)
    tables = np.random.default_rng(0).multinomial(rows, p.ravel(), 300)
    # As samples, so that an outcome that does not occur is not known to exist.
    codes = dict(zip(("x", "y", "given"), np.indices(p.shape).reshape(p.ndim, -1), strict=False))
    samples = [{name: c.repeat(table) for name, c in codes.items()} for table in tables]
    found = [it.mutual_information_interval(**sample) for sample in samples]
    assert np.mean([f.low <= truth <= f.high for f in found]) >= 0.92


def test_known_labels_bound_what_empty_cells_can_hide():
    p = 0.1 / 100**2 + 0.9 * np.eye(100) / 100
    truth = 2 * math.log2(100) - stats.entropy(p.ravel(), base=2)
    covered, width = simulate(it.mutual_information_interval, p, truth)
    assert covered >= 0.92
    assert width <= 6


@pytest.mark.parametrize("skew", [0, 0.3, 1, 2])
@pytest.mark.parametrize("levels", [12, 200])
def test_entropy_is_covered(levels, skew):
    p = zipf(levels, skew)
    covered, width = simulate(it.entropy_interval, p, float(exact_entropy(p)))
    assert covered >= 0.92
    assert width <= 6 or skew < 1


@pytest.mark.parametrize("level", [0.8, 0.99])
def test_large_samples_give_the_delta_method(level):
    n, p = 10**8, np.array([[0.4, 0.1], [0.2, 0.3]])
    joint = J.from_counts(np.rint(n * p))
    for interval, pointwise in [
        (it.entropy_interval, -np.log(p)),
        (it.mutual_information_interval, np.log(p / np.outer(p.sum(1), p.sum(0)))),
    ]:
        mean = np.sum(p * pointwise)
        half = stats.norm.ppf((1 + level) / 2) * math.sqrt(np.sum(p * (pointwise - mean) ** 2) / n)
        found = interval(joint, level=level, base=math.e)
        assert (mean - found.low, found.high - mean) == pytest.approx((half, half), rel=2e-3)


@given(arrays(int, (3, 2, 2), elements=st.integers(0, 30)).filter(np.any))
def test_intervals_are_ordered_nested_and_in_range(table):
    joint = J.from_counts(table)
    for interval, options, most in [
        (it.entropy_interval, {"alphabet_size": 12}, math.log2(12)),
        (it.mutual_information_interval, {"given": 2, "alphabet_size": (3, 2, 2)}, 1),
    ]:
        inner, outer = (interval(joint, level=level, **options) for level in (0.5, 0.99))
        assert 0 <= outer.low <= inner.low <= inner.value <= inner.high <= outer.high
        assert outer.low < outer.high <= most + 1e-15


def test_what_was_not_seen_widens_the_interval():
    constant = it.entropy_interval([0] * 100)
    assert constant.low == constant.value == 0
    assert constant.high > exact_entropy([98, 2])  # which gives no 1 in 13% of samples
    perfect = it.mutual_information_interval(J.from_counts([[50, 0], [0, 50]]))
    assert perfect.low < exact_information([[49, 1], [1, 49]])
    assert perfect.high == 1


def test_an_identifier_is_not_taken_for_a_signal():
    unique = np.arange(2000)
    assert it.mutual_information_interval(unique, unique % 2).low == 0
    assert it.mutual_information_interval(unique, unique).low == 0


def test_a_sparse_independent_table_is_not_taken_for_a_signal():
    covered, _ = simulate(it.mutual_information_interval, np.outer(zipf(1000, 1), [0.99, 0.01]), 0)
    assert covered >= 0.92


def test_variables_are_named_in_a_table():
    a, b, c = np.random.default_rng(0).integers(3, size=(3, 80))
    table = {"a": a, "b": b, "c": c}
    named = it.mutual_information_interval(table, "a", "b", given="c")
    assert named == it.mutual_information_interval(a, b, given=c)
    assert it.entropy_interval(table, "a", "b") == it.entropy_interval(np.column_stack([a, b]))


def test_a_vast_alphabet():
    rows = np.random.default_rng(0).integers(2, size=(30, 1100))
    assert math.log2(30) < it.entropy_interval(rows, categorical=True).high < 1100


@pytest.mark.parametrize("interval", [it.entropy_interval, it.mutual_information_interval])
def test_refusals(interval):
    for level in (0, 1, 95, "high"):
        with pytest.raises(ValueError, match="level is"):
            interval(J.from_counts([[1, 2]]), level=level)
    with pytest.raises(ValueError, match="needs counts"):
        interval(J.from_probabilities([[0.5, 0.5]]))
    with pytest.raises(ValueError, match="needs whole counts"):
        interval(J.from_counts([[0.5, 2]]))
