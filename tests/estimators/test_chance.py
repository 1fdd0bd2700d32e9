"""The expectation under shuffling, and adjusted mutual information."""

import itertools
import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.metrics import adjusted_mutual_info_score
from support import case_inputs, cases, check_case, plain_information

import infotheory as it
from infotheory.counts.norms import NORMS
from infotheory.estimators.chance import cumulants, expected_by_margins


def rational_expectation(rows, columns):
    """In nats, from hypergeometric weights that are exact integers."""
    n, total = sum(rows), 0
    for a, b in itertools.product(rows, columns):
        low = max(0, a + b - n)
        ways, every = math.comb(a, low) * math.comb(n - a, b - low), math.comb(n, b)
        for c in range(low, min(a, b) + 1):
            if c and ways.bit_length() > every.bit_length() - 150:
                share = mpmath.ldexp((ways << 300) // every, -300)
                total += share * c * mpmath.log(mpmath.mpf(c * n) / (a * b))
            ways = ways * (a - c) * (b - c) // ((c + 1) * (n - a - b + c + 1))
    return float(total / n)


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ([1, 1], [1, 1]),
        ([3, 3, 4], [3, 7]),
        ([1, 2, 2, 995], [1, 499, 500]),
        ([2, 9998], [3, 9997]),
        ([15_000, 16_000], [15_500, 15_500]),  # just too narrow for the moment series
        ([15_000, 21_000], [14_000, 22_000]),  # just wide enough
    ],
)
def test_expectation_matches_rational_sums(rows, columns, both_ways):
    found = expected_by_margins(np.array([rows]), np.array(columns))
    assert found == pytest.approx([rational_expectation(rows, columns)], rel=1e-12, abs=0)


def test_moment_series_on_a_skewed_cell():
    """Here the odd moments matter. The limit is Poisson: 1/2 + 1/(12 m) + 1/(12 m²) + ..."""
    n, a = 10**15, 1_500_000_000
    mean = a * a / n
    found = n * expected_by_margins(np.array([[a, n - a]]), np.array([a, n - a]))[0]
    assert found == pytest.approx(1 / 2 + 1 / (12 * mean) + 1 / (12 * mean**2), abs=5e-10)


def test_batches_with_padding_and_their_own_columns(both_ways):
    rows, columns = np.array([[4, 0, 6], [0, 9, 0], [1, 2, 3]]), np.array([[5, 5], [4, 5], [6, 0]])
    expected = [rational_expectation([4, 6], [5, 5]), 0, 0]
    assert expected_by_margins(rows, columns) == pytest.approx(expected, rel=1e-13, abs=0)
    assert not len(expected_by_margins(rows[:0], columns[0]))


def test_chance_within_strata_is_the_mean_over_all_shuffles(both_ways):
    x, y, z = [0, 0, 1, 2, 0, 1, 1, 5], [0, 1, 1, 1, 0, 0, 2, 3], [0, 0, 0, 0, 4, 4, 4, 9]
    orders = itertools.product(itertools.permutations(y[:4]), itertools.permutations(y[4:7]))
    mean = np.mean([plain_information(x, [*a, *b, 3], z) for a, b in orders])
    found = it.mutual_information(x, y, given=z, estimator="chance")
    assert found == pytest.approx(plain_information(x, y, z) - mean, abs=1e-13)


def test_cumulants_of_a_dense_table_are_those_of_chi_squared(both_ways):
    found = cumulants([1000, 3000, 96_000], [10_000, 20_000, 30_000, 40_000])
    assert found == pytest.approx([3, 3, 6], rel=0.01)


@pytest.mark.parametrize("norm", ["arithmetic", "geometric", "min", "max"])
@given(st.integers(0, 999), st.integers(2, 12), st.integers(40, 300))
def test_adjusted_matches_scikit_learn(norm, seed, levels, rows):
    rng = np.random.default_rng(seed)
    x = rng.integers(levels, size=rows)
    y = np.where(rng.random(rows) < rng.random(), x, rng.integers(3, size=rows))
    expected = adjusted_mutual_info_score(x, y, average_method=norm)
    assert it.adjusted_mutual_information(x, y, norm=norm) == pytest.approx(expected, abs=1e-11)


@cases("ami")
def test_case(case):
    found = it.adjusted_mutual_information(**case_inputs(case))
    if "expected" in case:
        check_case(case, found)
    else:
        assert str(found) == "0.0"


@pytest.mark.parametrize("rows", [2, 7, 1000, 300_000])
@pytest.mark.parametrize("norm", NORMS)
def test_identifiers_and_constants_score_nothing(rows, norm):
    unique = np.arange(rows)
    for x, y in [(unique, unique), (unique, unique % 3), (unique * 0, unique % 2)]:
        assert str(it.adjusted_mutual_information(x, y, norm=norm)) == "0.0"
    assert it.mutual_information(unique, unique // 2, estimator="chance") == 0


@pytest.mark.parametrize("norm", NORMS)
def test_equal_partitions_score_one(norm):
    assert it.adjusted_mutual_information([0, 0, 1, 2, 2], list("bbcaa"), norm=norm) == 1


def test_adjusted_needs_whole_counts():
    with pytest.raises(ValueError, match="needs counts"):
        it.adjusted_mutual_information(it.JointDistribution.from_probabilities([[0.5, 0.5]]))
    with pytest.raises(ValueError, match="whole counts"):
        it.adjusted_mutual_information(it.JointDistribution.from_counts([[0.5, 0], [0, 1]]))
