"""The test given a condition, from the moments of all its strata at once."""

import itertools

import numpy as np
import pytest
from scipy.special import gammaln, xlogy

import infotheory as it
from infotheory.counts.contingency import Contingency
from infotheory.estimators.chance import expected_information
from infotheory.inference.shuffling import Shuffler, strata_of
from infotheory.inference.stratified import Strata


def exact_null(table):
    """n·I and the probability of every table with these margins."""
    rows, columns, n = table.sum(axis=1), table.sum(axis=0), table.sum()
    values, chances = [], []
    free = [range(min(a, b) + 1) for a in rows[:-1] for b in columns[:-1]]
    for cells in itertools.product(*free):
        other = np.zeros_like(table)
        other[:-1, :-1] = np.reshape(cells, (len(rows) - 1, -1))
        other[:-1, -1] = rows[:-1] - other[:-1].sum(axis=1)
        other[-1] = columns - other.sum(axis=0)
        if other.min() >= 0:
            values.append(xlogy(other, other * n / np.outer(rows, columns)).sum())
            chances.append(-gammaln(other + 1).sum())
    chances = np.exp(np.subtract(chances, max(chances)))
    return np.array(values), chances / chances.sum()


@pytest.mark.parametrize(
    ("table", "tolerance"),
    [
        ([[1, 1], [1, 1]], 1e-9),
        ([[1, 1, 0], [0, 2, 1], [1, 0, 2]], 1e-9),
        ([[0, 1], [3, 400]], 1e-4),
        ([[2, 3], [5, 3], [4, 9]], 0.03),
        ([[2, 2, 1], [3, 4, 2], [2, 3, 9]], 0.03),
        ([[200, 300], [250, 700]], 1e-3),
    ],
)
def test_mean_and_variance_match_enumeration(table, tolerance):
    """The variance is exact until cells can take more than four values."""
    table = np.array(table)
    values, chances = exact_null(table)
    mean = chances @ values
    twice = Contingency.from_array(np.dstack([table, table]))
    found, variance, _ = Strata.of(twice).cumulants()
    assert found == pytest.approx(2 * mean, rel=1e-6)
    assert variance == pytest.approx(2 * chances @ (values - mean) ** 2, rel=tolerance)


def uneven_table(seed, rows, strata):
    rng = np.random.default_rng(seed)
    x, y = rng.dirichlet([1, 1, 1], (2, strata))
    p = np.einsum("zx,zy,z->xyz", x, y, rng.dirichlet(np.ones(strata)))
    return rng.multinomial(rows, p.ravel()).reshape(p.shape)


def run(table, **options):
    x, y, z = np.indices(table.shape).reshape(3, -1)
    counts = {"weights": table.ravel(), "weight_kind": "frequency"}
    return it.independence_test(x, y, given=z, **counts, **options)


@pytest.mark.parametrize(("rows", "strata"), [(5000, 4), (5000, 30), (300, 6), (600, 60)])
def test_the_fit_agrees_with_shuffling(rows, strata):
    table = uneven_table(rows + strata, rows, strata)
    cells = Contingency.from_array(table)
    mean, variance, _ = Strata.of(cells).cumulants()
    null = Shuffler(np.random.default_rng(0)).statistics(strata_of(cells), 0, 5000)
    assert mean == pytest.approx(rows * expected_information(cells), rel=1e-6)
    assert variance == pytest.approx(null.var(), rel=0.08)
    result = run(table)
    assert result.method == "gamma"
    assert result.null is None
    reached = np.mean(null >= rows * result.statistic * np.log(2))
    assert result.pvalue == pytest.approx(reached, abs=0.03)


def test_a_few_tiny_strata_are_shuffled():
    """Each is perfectly matched one time in three, so the exact p-value is 1/9."""
    result = run(np.dstack([2 * np.eye(2, dtype=int)] * 2), resamples=4999)
    assert result.method == "permutation"
    assert result.pvalue == pytest.approx(1 / 9, abs=0.015)


@pytest.mark.parametrize(
    "tables",
    [
        ([[20, 5], [5, 30]], [[3, 2], [4, 30]]),
        ([[3, 0], [0, 200]], [[10, 10], [10, 10]]),
        ([[15, 15], [15, 15]], [[8, 0], [0, 40]], [[1, 1], [1, 9]]),
    ],
)
def test_far_tails_are_not_too_small(tables):
    tables = np.array(tables)
    values, chances = np.zeros(1), np.ones(1)
    for more_values, more_chances in map(exact_null, tables):
        values = np.add.outer(values, more_values).ravel()
        chances = np.outer(chances, more_chances).ravel()
    result = run(np.dstack(tables))
    exact = chances[values >= tables.sum() * result.statistic * np.log(2) - 1e-9].sum()
    assert exact < 1e-4
    assert exact / 2 <= result.pvalue <= 1e-3


def test_an_identifier_within_strata_gets_one():
    rng = np.random.default_rng(0)
    y, z = rng.integers(3, size=(2, 90))
    assert it.independence_test(np.arange(90), y, given=z, categorical=True).pvalue == 1
