"""P-values for independence, each by the cheapest method that is calibrated for its margins.

In order of cost: χ² for a dense table, the exact tail of a 2 × 2 table, a gamma fit where many
cells vary, and shuffling. The statistic is n·I in nats throughout.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, overload

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import generator
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.estimators.chance import check_whole
from infotheory.inference.null_distributions import ChiSquared, Gamma, two_by_two_tail
from infotheory.inference.shuffling import (
    MOST_ROWS,
    Shuffler,
    Stratum,
    draw_cost,
    rounding,
    strata_of,
)
from infotheory.inference.stratified import Strata

RESAMPLES = 9999
#: Numbers of draws after which shuffling may stop (Besag and Clifford, 1991).
_CHECKPOINTS = (99, 499, 1999)
#: Once this many draws have reached a statistic, its p-value is known to within about a fifth.
ENOUGH_EXCEEDANCES = 30
#: The most rows that are shuffled for one table, over all its draws: some seconds of work.
_MOST_SHUFFLED_ROWS = 10**8
#: With fewer draws than this, a p-value is too coarse to be worth them.
_FEWEST_DRAWS = 499
#: A gamma fit of at least this shape is smooth enough to stand in for shuffling.
_SMOOTH_SHAPE = 12
#: A sum over unlike strata is smoother, and its variance is known exactly. This shape is then
#: enough down to the p-value below. Both were set by benchmarks/calibration_strata.py.
_SMOOTH_SHAPE_OF_STRATA = 1.5
_LEAST_FITTED_PVALUE = 1e-4
#: Strata that all have fewer rows than this are much alike, so their sum moves in steps.
_TINY_STRATUM = 20
#: With less shape than this, the variance may be rounding error, as for an identifier.
_FIXED_SHAPE = 1e-6
#: Draws that each cost up to this many rows are cheap, and are preferred to any fit.
_CHEAP_DRAW = 1000
#: The fit is too wide where strata are many and tiny. So between these p-values, where that could
#: change a decision, it gives way to draws that each cost up to `_AFFORDABLE_DRAW` rows.
_DOUBTFUL_PVALUES = (1e-3, 0.25)
_AFFORDABLE_DRAW = 20_000
#: A draw within this share of the observation differs from it only by rounding.
_TIE = 1e-12


class PValues(NamedTuple):
    """The p-values of statistics that share their margins."""

    values: Array
    #: What gave the first of them, as `IndependenceTest.method` names it.
    method: str
    #: The shuffled values of n·I, if shuffling gave it.
    null: Array | None = None


@overload
def resampling_pvalue(observed: float, null: Array) -> float: ...
@overload
def resampling_pvalue(observed: Array, null: Array) -> Array: ...
def resampling_pvalue(observed: float | Array, null: Array) -> float | Array:
    """(1 + the draws that reach `observed`) / (1 + the draws), for a number or an array of them.

    Counting ties and the observation itself makes it valid (Phipson and Smyth, 2010).
    """
    below = np.sort(null).searchsorted(observed - _TIE * np.abs(observed))
    pvalues = (1 + len(null) - below) / (1 + len(null))
    return np.asarray(pvalues) if np.ndim(observed) else float(pvalues)


def pvalue(cells: Contingency, rng: Any = 0) -> float:
    """The p-value for independence of the first two axes, given the third if there is one."""
    check_whole(cells, "a test of independence")
    statistic = cells.total * formulas.information(cells)
    found = automatic(statistic, Strata.of(cells), cells, Shuffler(generator(rng)))
    return float(found.values[0])


def pvalues_by_margins(information: Array, rows: Array, columns: Array, rng: Any = 0) -> Array:
    """`pvalue` of many tables, from their plug-in `information` in nats and their margins.

    Each table has one row of `rows` as a margin, padded with zeros. `columns` is the other margin:
    one for all, or one row for each table. No p-value depends on the other tables.
    """
    shuffler = Shuffler(generator(rng))
    columns = np.broadcast_to(columns, (len(rows), columns.shape[-1]))
    statistics = information * rows.sum(axis=1)
    pvalues = np.ones(len(rows))

    chi_squared = ChiSquared.of_margins(rows, columns)
    is_dense = chi_squared.is_accurate()
    pvalues[is_dense] = chi_squared.select(is_dense).tail(statistics[is_dense])

    # Tables with the same margins have the same null distribution, which is worked out once.
    sparse = np.flatnonzero(~is_dense & (chi_squared.df > 0))
    strata = map(Stratum.of, np.sort(rows[sparse]).tolist(), np.sort(columns[sparse]).tolist())
    tables_with = defaultdict(list)
    for table, stratum in zip(sparse.tolist(), strata, strict=True):
        tables_with[stratum].append(table)
    # Sorting brings tables of one size together, and those share the shuffler's permutations.
    for stratum, tables in sorted(tables_with.items()):
        found = _sparse_pvalues(statistics[tables], [stratum], shuffler, RESAMPLES, stop_early=True)
        pvalues[tables] = found.values
    return pvalues


def automatic(
    statistic: float,
    strata: Strata,
    cells: Contingency,
    shuffler: Shuffler,
    resamples: int = RESAMPLES,
    stop_early: bool = True,
) -> PValues:
    """The p-value of one n·I, for a table and its `strata`."""
    statistics = np.array([statistic])
    if not strata.df:
        return PValues(np.ones(1), "exact")
    chi_squared = ChiSquared.of_strata(strata)
    if chi_squared.is_accurate():
        return PValues(chi_squared.tail(statistics), "g-williams")
    if len(strata.sizes) > 1 and strata.is_small():
        found = _stratified_pvalue(statistics, strata, resamples)
        if found is not None:
            return found
    return _sparse_pvalues(statistics, strata_of(cells), shuffler, resamples, stop_early)


def _stratified_pvalue(statistics: Array, strata: Strata, resamples: int) -> PValues | None:
    """The p-value by a gamma fit with the exact variance, or None where only shuffles can tell."""
    gamma = Gamma.of_cumulants(*strata.cumulants())
    if gamma.shape < _FIXED_SHAPE:
        return None
    tails = gamma.tail(statistics)
    low, high = _DOUBTFUL_PVALUES
    has_few_values = strata.sizes.max() < _TINY_STRATUM
    if gamma.shape >= _SMOOTH_SHAPE and not (has_few_values and low < tails[0] < high):
        return PValues(tails, "gamma")
    if gamma.shape >= _SMOOTH_SHAPE_OF_STRATA and not has_few_values:
        if tails[0] >= _LEAST_FITTED_PVALUE:
            return PValues(tails, "gamma")
        bounds = gamma.bound(statistics, strata.df)
        return PValues(np.minimum(bounds, _LEAST_FITTED_PVALUE), "bound")
    bounds = gamma.bound(statistics, strata.df)
    if bounds[0] < min(_LEAST_FITTED_PVALUE, 1 / (resamples + 1)):
        return PValues(bounds, "bound")
    return None


def _sparse_pvalues(
    statistics: Array,
    strata: Sequence[Stratum],
    shuffler: Shuffler,
    resamples: int,
    stop_early: bool,
) -> PValues:
    """P-values for margins that χ² does not serve."""
    statistics = statistics - rounding(strata)  # so that an equal table counts as reaching it
    df = sum(stratum.df for stratum in strata)
    if df == 1:
        return PValues(two_by_two_tail(statistics, strata[0]), "exact")

    cost = draw_cost(strata)
    most_draws = _MOST_SHUFFLED_ROWS // max(cost, 1)
    can_draw = most_draws >= _FEWEST_DRAWS and strata[-1].n < MOST_ROWS
    may_be_smooth = df >= 2 * _SMOOTH_SHAPE  # the shape is about df / 2 at most
    if not can_draw or (may_be_smooth and cost > _CHEAP_DRAW):
        gamma = Gamma.fit(strata)
        tails = gamma.tail(statistics)
        low, high = _DOUBTFUL_PVALUES
        is_doubtful = len(strata) > 1 and low < tails[0] < high
        should_draw = is_doubtful and can_draw and cost <= _AFFORDABLE_DRAW
        if gamma.shape >= _SMOOTH_SHAPE and not should_draw:
            return PValues(tails, "gamma")
        if not can_draw:
            return PValues(gamma.bound(statistics, df), "bound")
    return _shuffled_pvalues(statistics, strata, shuffler, min(resamples, most_draws), stop_early)


def _shuffled_pvalues(
    statistics: Array,
    strata: Sequence[Stratum],
    shuffler: Shuffler,
    resamples: int,
    stop_early: bool,
) -> PValues:
    """P-values from rounds of shuffling, which go on while any statistic is unsettled."""
    pvalues = np.ones(len(statistics))
    method = "permutation"
    null = np.empty(0)
    unsettled = np.arange(len(statistics))
    stops = [draws for draws in _CHECKPOINTS if draws < resamples] + [resamples]
    for stop in stops:
        null = np.concatenate([null, shuffler.statistics(strata, len(null), stop)])
        pvalues[unsettled] = resampling_pvalue(statistics[unsettled], null)
        if stop == stops[0]:
            extreme, bounds = _beyond_shuffling(statistics, null, strata, resamples)
            if len(extreme):
                pvalues[extreme] = bounds
                unsettled = np.delete(unsettled, extreme)
                method = "bound" if 0 in extreme else method
        if stop_early:
            unsettled = unsettled[pvalues[unsettled] <= ENOUGH_EXCEEDANCES / (stop + 1)]
        if not len(unsettled):
            break
    return PValues(pvalues, method, null if method == "permutation" else None)


def _beyond_shuffling(
    statistics: Array, null: Array, strata: Sequence[Stratum], resamples: int
) -> tuple[Array, Array]:
    """The statistics whose bound is below any p-value that the draws could give, and the bounds."""
    unreached = np.flatnonzero(statistics > null.max())
    if not len(unreached):
        return unreached, np.empty(0)
    df = sum(stratum.df for stratum in strata)
    bounds = Gamma.fit(strata).bound(statistics[unreached], df)
    is_sharper = bounds < 1 / (resamples + 1)
    return unreached[is_sharper], bounds[is_sharper]
