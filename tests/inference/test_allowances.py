"""The allowances that were set by simulation, each where it matters most."""

import itertools

import numpy as np
import pytest
from scipy.special import xlogy
from scipy.stats import multivariate_hypergeom

import infotheory as it


def far_tail(sizes, chosen):
    """The two-row tables with these margins whose exact p-value is under 1e-4, with that value."""
    splits = itertools.product(*(range(size + 1) for size in sizes))
    tops = np.array([split for split in splits if sum(split) == chosen])
    tables = np.stack([tops, sizes - tops], axis=1)
    chances = multivariate_hypergeom.pmf(tops, sizes, chosen)
    statistics = xlogy(tables, tables).sum(axis=(1, 2))  # n·I, up to a constant
    for first in np.unique(statistics.round(8), return_index=True)[1]:
        exact = chances[statistics > statistics[first] - 1e-7].sum()
        if exact < 1e-4:
            yield tables[first], exact


@pytest.mark.parametrize(("size", "chosen"), [(10, 10), (10, 15), (12, 12), (12, 18)])
def test_a_pvalue_beyond_the_draws_is_not_below_the_exact_one(size, chosen):
    extremes = list(far_tail([size] * 3, chosen))
    assert extremes
    for table, exact in extremes:
        found = it.independence_test(it.JointDistribution.from_counts(table)).pvalue
        assert found >= exact * (1 - 1e-9)


def test_an_interval_near_uniformity_counts_the_noise_of_its_cells_once():
    # Counting that noise twice, as the jackknife does, widens these intervals from 0.125 to 0.134.
    rng = np.random.default_rng(0)
    p = np.linspace(1, 3, 200) / 400
    intervals = [it.entropy_interval(rng.choice(200, 1000, p=p)) for _ in range(100)]
    truth = -p @ np.log2(p)
    assert sum(found.low <= truth <= found.high for found in intervals) >= 93
    assert np.mean([found.high - found.low for found in intervals]) < 0.129
