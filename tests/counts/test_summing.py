"""Sums taken block by block equal those taken whole."""

import math

import numpy as np
import pytest

import infotheory as it
from infotheory._base import kernels
from infotheory.counts import summing


def measures(table):
    joint = it.JointDistribution.from_counts(table, names=["x", "y", "z"])
    p, q = (it.Distribution.from_counts(c) for c in (table.ravel(), table.ravel()[::-1] + 1))
    return [
        joint.entropy(),
        joint.conditional_entropy("x", given="y"),
        joint.mutual_information("x", "y"),
        joint.mutual_information("x", "y", given="z"),
        it.kl_divergence(joint, joint.product_of_marginals()),
        *(f(p, q) for f in (it.kl_divergence, it.cross_entropy, it.js_divergence)),
        it.kl_divergence(q, p),
    ]


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("scale", [1, 0.37, 10**9])
@pytest.mark.parametrize("independent", [False, True])
def test_blocks_and_threads_change_nothing(scale, independent, monkeypatch):
    rng = np.random.default_rng(0)
    table = rng.poisson(2, (20, 15, 2))
    if independent:
        table = table + 1000 * np.arange(20)[:, None, None] * np.arange(1, 16)[:, None]
    whole = measures(table * scale)
    monkeypatch.setattr(summing, "_BLOCK", 70)
    blocked = measures(table * scale)
    # Only whole counts are promised a relative error near independence.
    assert blocked == pytest.approx(whole, rel=1e-12, abs=1e-14 if scale % 1 else 0)
    assert blocked[-1] == math.inf
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert measures(table * scale) == blocked


@pytest.mark.usefixtures("both_ways")
def test_a_dot_product_keeps_what_rounding_loses():
    a = np.array([1.0, *[2.0**-70] * 200])
    total, lost = summing.dot(a, np.ones(len(a)))
    assert (total, lost) == (1, 200 * 2.0**-70)


def both_routes(function, *arguments):
    for mode in ("never", "always"):
        with kernels.compiling(mode):
            yield function(*arguments)


@pytest.mark.parametrize("scale", [1, 0.37])
@pytest.mark.parametrize("mean", [0.5, 30, 5000])
def test_numpy_and_the_compiled_loops_agree_to_the_last_bit(scale, mean):
    rng = np.random.default_rng(1)
    for shape in [(3, 4, 2), (5, 2, 9), (20, 15, 2)]:
        table = rng.poisson(mean, shape) * scale
        plain, compiled = both_routes(measures, table)
        assert plain == compiled


def test_masses_too_far_apart_to_divide():
    p, q = (it.Distribution.from_counts(c) for c in ([0.5, 0.5], [1.5, 1.5e-310]))
    plain, compiled = both_routes(it.kl_divergence, p, q)
    assert plain == compiled == pytest.approx(155 * math.log2(10) - 1)


@pytest.mark.parametrize(("rows", "levels"), [(1, 1), (30, 9), (3000, 3), (3000, 20)])
def test_information_of_a_pair(rows, levels):
    x, y = np.random.default_rng(2).integers(levels, size=(2, rows))
    table = np.zeros((levels, levels), np.int64)
    np.add.at(table, (x, y), 1)
    codes = np.array(table.nonzero())
    counts = table[table > 0]
    expected = np.outer(table.sum(1), table.sum(0))[table > 0] / rows
    plain, compiled = both_routes(summing.pair_information, counts, codes)
    assert plain == compiled == pytest.approx(counts @ np.log(counts / expected) / rows)
