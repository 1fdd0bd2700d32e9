"""P-values for independence, each by the cheapest method that is calibrated for its margins."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import generator
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.estimators.chance import check_whole
from infotheory.inference.null_distributions import (
    Gamma,
    chi_squared_terms,
    is_dense,
    two_by_two,
    williams,
)
from infotheory.inference.shuffling import (
    MOST_ROWS,
    Shuffler,
    Stratum,
    draw_cost,
    rounding,
    strata_of,
)

RESAMPLES = 9999
#: Draws after which resampling may stop for a statistic that `_SETTLED` of them have reached
#: (Besag and Clifford, 1991).
_ROUNDS, _SETTLED = (99, 499, 1999), 30
#: The most rows that are shuffled for one table, over all its draws.
_BUDGET = 10**8
#: A gamma fit of at least this shape stands in for draws that each cost over `_CHEAP` rows.
_SMOOTH, _CHEAP = 12, 1000
_AFFORDABLE = 20_000


def resampling_pvalue(observed: Any, null: Array) -> Any:
    """(1 + the draws that reach `observed`) / (1 + the draws), for a number or an array of them.

    Counting ties and the observation itself makes it valid (Phipson and Smyth, 2010). A draw that
    only rounding puts below the observation is a tie.
    """
    below = np.sort(null).searchsorted(observed - 1e-12 * np.abs(observed))
    pvalues = (1 + len(null) - below) / (1 + len(null))
    return pvalues if np.ndim(observed) else float(pvalues)


def pvalue(cells: Contingency, rng: Any = 0) -> float:
    """The p-value for independence of the first two axes, given the third if there is one."""
    check_whole(cells, "a test of independence")
    statistic = cells.total * formulas.information(cells)
    return automatic(statistic, strata_of(cells), Shuffler(generator(rng)))[0]


def pvalues_by_margins(information: Array, rows: Array, columns: Array, rng: Any = 0) -> Array:
    """`pvalue` of many tables, from their plug-in `information` in nats and their margins.

    Each table has one row of `rows` as a margin, padded with zeros. `columns` is the other margin:
    one for all, or one row for each table. No p-value depends on the other tables.
    """
    shuffler = Shuffler(generator(rng))
    columns = np.broadcast_to(columns, (len(rows), columns.shape[-1]))
    statistics = information * rows.sum(axis=1)
    df, mean, least = chi_squared_terms(rows, columns)
    dense = is_dense(df, least)
    pvalues = np.ones(len(rows))
    pvalues[dense] = williams(statistics[dense], df[dense], mean[dense])
    rest = np.flatnonzero(~dense & (df > 0))
    sharing = defaultdict(list)
    margins = map(Stratum.of, np.sort(rows[rest]).tolist(), np.sort(columns[rest]).tolist())
    for table, stratum in zip(rest.tolist(), margins, strict=True):
        sharing[stratum].append(table)
    for stratum, tables in sorted(sharing.items()):
        pvalues[tables] = _sparse(statistics[tables], [stratum], shuffler, RESAMPLES, True)[0]
    return pvalues


def automatic(
    statistic: float,
    strata: Sequence[Stratum],
    shuffler: Shuffler,
    resamples: int = RESAMPLES,
    stop_early: bool = True,
) -> tuple[float, str]:
    """The p-value of n·I, and the name of the method that gave it."""
    if not strata:
        return 1.0, "exact"
    if all(s.rows[0] * s.columns[0] >= s.n for s in strata):  # rules out most sparse tables cheaply
        terms = [chi_squared_terms(np.array(s.rows), np.array(s.columns)) for s in strata]
        df, mean, least = np.array(terms).T
        if is_dense(df.sum(), least.min()):
            return float(williams(statistic, df.sum(), mean.sum())), "g-williams"
    pvalues, method = _sparse(np.array([statistic]), strata, shuffler, resamples, stop_early)
    return float(pvalues[0]), method


def _sparse(
    statistics: Array, strata: Sequence[Stratum], shuffler: Shuffler, resamples: int, early: bool
) -> tuple[Array, str]:
    """P-values of statistics that share their margins, and the method behind the first."""
    reach = statistics - rounding(strata)
    df, cost = sum(s.df for s in strata), draw_cost(strata)
    if df == 1:
        return two_by_two(reach, strata[0]), "exact"
    drawable = cost * _ROUNDS[1] <= _BUDGET and strata[-1].n < MOST_ROWS
    if not drawable or (df >= 2 * _SMOOTH and cost > _CHEAP):
        gamma = Gamma.fit(strata)
        tails = gamma.tail(reach)
        # The fit is too wide where strata are many and tiny, so shuffle where that could matter.
        in_doubt = len(strata) > 1 and cost <= _AFFORDABLE and 1e-3 < tails[0] < 0.25
        if gamma.shape >= _SMOOTH and not (drawable and in_doubt):
            return tails, "gamma"
        if not drawable:
            return gamma.bound(reach, df), "bound"
    resamples = min(resamples, _BUDGET // max(cost, 1))
    pvalues, null, method = np.ones(len(reach)), np.empty(0), "permutation"
    unsettled = np.arange(len(reach))
    for stop in [*(draws for draws in _ROUNDS if draws < resamples), resamples]:
        first = not len(null)
        null = np.concatenate([null, shuffler.statistics(strata, len(null), stop)])
        pvalues[unsettled] = resampling_pvalue(reach[unsettled], null)
        if first and (beyond := np.flatnonzero(reach > null.max())).size:
            bounds = Gamma.fit(strata).bound(reach[beyond], df)
            sharper = bounds < 1 / (resamples + 1)  # than any number of the draws could show
            pvalues[beyond[sharper]] = bounds[sharper]
            unsettled = np.delete(unsettled, beyond[sharper])
            method = "bound" if 0 in beyond[sharper] else method
        if early:
            unsettled = unsettled[pvalues[unsettled] <= _SETTLED / (stop + 1)]
        if not len(unsettled):
            break
    return pvalues, method
