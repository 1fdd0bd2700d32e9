"""The test of independence and the p-values under it, against enumeration."""

import gc
import itertools
import math
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import gammaln, xlogy
from support import HEART, dataset, reference

import infotheory as it
from infotheory.counts.contingency import Contingency
from infotheory.inference.null_distributions import Gamma
from infotheory.inference.pvalues import RESAMPLES, pvalue, pvalues_by_margins, resampling_pvalue
from infotheory.inference.shuffling import Shuffler, Stratum, strata_of

J = it.JointDistribution
G_TESTS = reference("g_tests")
each_method = pytest.mark.parametrize("method", ["auto", "permutation", "g"])


def run(table, **options):
    return it.independence_test(
        J.from_counts(table), given=2 if np.ndim(table) == 3 else None, **options
    )


def statistics(tables):
    """n·I in nats of each table in a stack."""
    parts = [tables, tables.sum(2), tables.sum(1), tables.sum((1, 2))]
    cells, rows, columns, n = (xlogy(p, p).reshape(len(p), -1).sum(1) for p in parts)
    return cells - rows - columns + n


def every_table(rows, columns):
    """All the tables with these margins, and the chance of each."""
    tables = np.zeros((1, 0, len(columns)), int)
    for a in rows[:-1]:
        starts = itertools.product(range(a + 1), repeat=len(columns) - 1)
        lines = np.array([[*start, a - sum(start)] for start in starts if sum(start) <= a])
        old, new = np.nonzero((tables.sum(1)[:, None] + lines <= columns).all(2))
        tables = np.concatenate([tables[old], lines[new, None]], axis=1)
    tables = np.concatenate([tables, (columns - tables.sum(1))[:, None]], axis=1)
    logs = -gammaln(tables + 1).sum((1, 2))
    chances = np.exp(logs - logs.max())
    return tables, chances / chances.sum()


def batch(tables, **options):
    information = statistics(tables) / tables.sum((1, 2))
    return pvalues_by_margins(information, tables.sum(2), tables.sum(1), **options)


@pytest.mark.parametrize("name", G_TESTS)
def test_g_reference(name):
    case = G_TESTS[name]
    data = dataset(case["dataset"])
    given = data[case["given"]] if case["given"] else None
    result = it.independence_test(data[case["x"]], data[case["y"]], given=given, method="g")
    assert (result.df, result.method) == (case["df"], "g")
    assert (result.statistic, result.pvalue) == pytest.approx((case["cmi"], case["p"]), 1e-9, 0)


def test_resampling_pvalue_counts_ties_and_adds_one():
    null = np.array([0.5, 0.3, 0.1, 0.0])
    assert resampling_pvalue(0.1 + 0.2, null) == 3 / 5
    assert resampling_pvalue(np.array([0, 9]), null).tolist() == [1, 1 / 5]


@pytest.mark.parametrize(
    "margins",
    [
        [([2, 3, 5], [4, 6])],  # rows are shuffled
        [([1, 1, 4, 9, 400], [1, 30, 384])],  # cells are drawn
        [([2, 2], [2, 2]), ([1, 2, 3], [1, 1, 4]), *[([4, 200], [90, 114])] * 2],  # both
    ],
)
def test_draws_follow_the_exact_distribution(margins):
    values, chances = np.zeros(1), np.ones(1)
    for rows, columns in margins:
        tables, own = every_table(rows, columns)
        values, chances = np.add.outer(values, statistics(tables)), np.multiply.outer(chances, own)
    strata = sorted(Stratum.of(*pair) for pair in margins)
    null = Shuffler(np.random.default_rng(0)).statistics(strata, 0, 40_000)
    for cut in np.quantile(null, [0, 0.2, 0.5, 0.8, 0.95, 0.999]) + 1e-7:
        exact = chances[values > cut].sum()
        assert np.mean(null > cut) == pytest.approx(exact, abs=4 * math.sqrt(exact / len(null)))


def test_draws_of_a_table_with_far_more_cells_than_rows_have_the_exact_mean():
    strata = [Stratum.of([1] * 30 + [2] * 20 + [10], [2] * 40)]
    null = Shuffler(np.random.default_rng(0)).statistics(strata, 0, 20_000)
    assert null.mean() == pytest.approx(Gamma.fit(strata).mean, abs=4 * stats.sem(null))


def test_shuffles_are_freed_without_a_garbage_collection():
    cells = Contingency.from_array(np.array([[30, 4, 2], [2, 20, 20], [4, 4, 4]]))
    shuffler = Shuffler(np.random.default_rng(0))
    strata = strata_of(cells)
    gc.disable()
    tracemalloc.start()
    try:
        shuffler.statistics(strata, 0, 80_000)  # 58 MB of permutations in all
        kept, _ = tracemalloc.get_traced_memory()
        del shuffler
        left, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
        gc.enable()
    assert 10e6 < kept < 35e6
    assert left < 1e6


@pytest.mark.parametrize(("rows", "columns"), [([4, 4], [4, 4]), ([7, 993], [60, 940])])
def test_two_by_two_is_exact(rows, columns):
    tables, chances = every_table(rows, columns)
    values = statistics(tables)
    exact = [chances[values > value - 1e-9].sum() for value in values]
    assert [run(table).pvalue for table in tables] == pytest.approx(exact, 1e-9, 0)


@pytest.mark.parametrize("n", [10**3, 10**9, 10**15])
def test_one_coincidence_in_a_vast_table(n):
    assert run([[1, 0], [0, n - 1]]).pvalue == pytest.approx(1 / n, 1e-9, 0)


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ([3, 17, 40], [30, 30]),
        ([1, 2, 4, 6, 7, 9, 31], [12, 48]),
        ([5, 8, 12], [6, 9, 10]),
        ([1, 1, 2, 2, 3, 4991], [20, 4980]),
        ([2, 2, 99_996], [2, 99_998]),
        ([60, 70, 80], [100, 110]),
    ],
)
def test_far_tails_are_calibrated(rows, columns):
    tables, chances = every_table(rows, columns)
    pvalues = batch(tables)
    for level, slack in [(0.05, 1.3), (1e-3, 2), (1e-4, 2), (1e-6, 2), (1e-9, 2)]:
        assert chances[pvalues <= level].sum() <= slack * level
    assert pvalues.min() < 0.1 / (RESAMPLES + 1)


def test_the_gamma_fit_is_close_to_shuffling():
    rng = np.random.default_rng(0)
    p = np.outer(*[1 / np.arange(1, 31)] * 2)
    table = rng.multinomial(1500, p.ravel() / p.sum()).reshape(p.shape) + 2 * np.eye(30, dtype=int)
    fitted, shuffled = run(table), run(table, method="permutation")
    assert fitted.method == "gamma"
    assert 0.005 < shuffled.pvalue < 0.5
    assert fitted.pvalue == pytest.approx(shuffled.pvalue, rel=0.25)


@pytest.mark.parametrize(
    ("table", "method"),
    [
        ([[300, 200], [250, 260]], "g-williams"),
        ([[[300, 150], [200, 160]], [[250, 170], [260, 140]]], "g-williams"),
        ([[3, 1], [1, 3]], "exact"),
        ([[3, 1], [1, 3], [0, 2]], "permutation"),
        ([[30, 1], [1, 30], [0, 2]], "bound"),
        ([[10**10, 10**10], [1, 3], [0, 2]], "bound"),
    ],
)
def test_auto_names_its_method(table, method):
    assert run(table).method == method


def test_williams_correction_by_hand():
    table = np.array([[300, 200], [250, 260]])
    q = 1 + (1010 / 500 + 1010 / 510 - 1) * (1010 / 550 + 1010 / 460 - 1) / (6 * 1010)
    assert run(table).pvalue == pytest.approx(stats.chi2.sf(2 * statistics(table[None])[0] / q, 1))


@each_method
def test_order_and_labels_leave_no_trace(method):
    rng = np.random.default_rng(0)
    x, y, z = rng.integers([4, 3, 5], size=(90, 3)).T
    first, order = it.independence_test(x, y, given=z, method=method), rng.permutation(90)
    second = it.independence_test(
        np.array(list("cab"))[y[order]], -x[order], given=(z[order] * 3) % 5, method=method
    )
    assert 0.001 < first.pvalue == pytest.approx(second.pvalue, 1e-12)


@each_method
def test_a_constant_gets_one(method):
    x = [0, 1, 2, 0, 1, 1]
    assert it.independence_test(x, [5] * 6, method=method).pvalue == 1
    assert it.independence_test(x, x, given=x, method=method).pvalue == 1


@pytest.mark.parametrize("method", ["auto", "permutation"])
@pytest.mark.parametrize("rows", [9, 5000])
def test_an_identifier_gets_one(method, rows):
    assert it.independence_test(np.arange(rows), np.arange(rows) % 3, method=method).pvalue == 1


def test_options():
    x, y = [0, 0, 1, 1, 2, 2, None], [0, 1, 0, 1, 0, 1, 1]
    table = [[3, 1], [1, 3], [0, 2]]
    weighted = it.independence_test(
        x, y, weights=[3, 1, 1, 3, 0, 2, 5], weight_kind="frequency", missing="drop"
    )
    assert weighted == run(table) != run(table, rng=1)
    assert run(table, base=4).statistic == pytest.approx(weighted.statistic / 2)
    assert run(np.eye(5, dtype=int) * 9, method="permutation", resamples=19).pvalue == 1 / 20


def test_frames_crosstabs_and_joints_are_read_like_columns():
    a, b, c = np.random.default_rng(0).integers(3, size=(3, 80))
    frame = pd.DataFrame({"a": a, "b": b, "c": c})
    plain = it.independence_test(a, b)
    assert it.independence_test(pd.crosstab(a, b)) == plain
    assert it.independence_test(frame, "a", "b", given=[]) == plain
    assert it.independence_test(a / 7, b, categorical=True) == plain
    conditional = it.independence_test(a, b, given=c)
    assert it.independence_test(frame, "a", "b", given="c") == conditional
    assert it.independence_test(J.from_samples(frame), "a", "b", given="c") == conditional


def test_a_batch_gives_each_table_the_pvalue_it_has_alone():
    rng = np.random.default_rng(0)
    shares = rng.dirichlet(np.full(12, 2), 120) * (rng.random((120, 4)) < 0.7).repeat(3, 1) + 1e-9
    tables = rng.multinomial(rng.choice([20, 60, 3000], 120), shares / shares.sum(1)[:, None])
    tables = tables.reshape(-1, 4, 3)
    alone = [pvalue(Contingency.from_array(table)) for table in tables]
    assert batch(tables) == pytest.approx(alone, 1e-6, 0)
    assert batch(tables[::-2]).tolist() == batch(tables)[::-2].tolist()
    assert len(set(alone)) > 80


def test_a_wide_sparse_batch_keeps_its_level_and_finds_its_signals():
    rng = np.random.default_rng(0)
    tables = rng.multinomial(30, [0.6, 0.3, 0.07, 0.03], (20_000, 2))
    tables[:10, 1] = rng.multinomial(30, [0.02, 0.2, 0.4, 0.38], 10)
    pvalues = batch(tables)
    assert 0.035 < np.mean(pvalues[10:] <= 0.05) < 0.06
    found = np.flatnonzero(stats.false_discovery_control(pvalues) <= 0.05)
    assert sum(found < 10) >= 9
    assert sum(found >= 10) <= 2


def test_small_jobs_load_nothing_heavy():
    code = f"""
import csv, sys, infotheory as it
*columns, disease = map(list, zip(*list(csv.reader(open({str(HEART)!r})))[1:]))
print("bound" in [it.independence_test(c, disease).method for c in columns if len(set(c)) < 9])
print({{"numba", "pandas", "scipy.stats"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"True", b"set()"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: run([[1, 2]], method="chi2"), '"auto", "permutation", "g"'),
        (lambda: run([[1, 2]], resamples=0), "resamples is 0"),
        (lambda: run([[1, 2]], method="g", resamples=99), "resamples does not apply"),
        (lambda: run([[1, 2]], rng="a"), "rng is"),
        (lambda: run([[1, 2.5]]), "needs whole counts"),
        (lambda: run([[10**9, 1], [1, 1]], method="permutation"), 'pass method="auto"'),
        (lambda: it.independence_test(J.from_probabilities([[0.5, 0.5]])), "needs counts"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
