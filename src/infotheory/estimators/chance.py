"""The mutual information that shuffling alone gives: its exact mean, and its spread.

With both margins fixed, a cell's count is hypergeometric (Vinh, Epps and Bailey, 2010). The
expectation depends only on the two margins' counts, so equal counts are worked out once.

Throughout, a cell holds c of the n samples, its row holds a and its column b. Its deviance is
c ln(c / mean) − (c − mean), and the deviances of a table sum to n·I in nats.
"""

import math
from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner, kernel
from infotheory.counts.contingency import Contingency

#: Floats hold every whole number below this.
_MOST_COUNT = 2**53
#: Information within this share of its chance level differs from it only by rounding.
_ROUNDING = 1e-13
#: A cell with more variance than this is summed from its moments, in constant time.
_WIDE_VARIANCE = 2000.0
#: The central moments that such a cell needs for full precision.
_HIGHEST_MOMENT = 12
#: A count this much less likely than the mode changes no digit of a sum.
_NEGLIGIBLE = 1e-18
#: The time of one count of one cell, uncompiled.
_SECONDS_PER_STEP = 1e-6


def check_whole(cells: Contingency, what: str) -> None:
    """Refuse a table whose total is not a number of samples."""
    if type(cells.total) is not int or cells.total >= _MOST_COUNT:
        raise ValueError(
            f"{what} depends on the number of rows, so it needs whole counts with a total below "
            "2**53; pass weights or counts that say how often each row was seen"
        )


def above_chance(information: float, chance: float) -> float:
    """The difference, which is 0 where only rounding parts them, as for an identifier."""
    excess = information - chance
    return 0.0 if abs(excess) <= _ROUNDING * chance else excess


def expected_information(cells: Contingency) -> float:
    """E[I] in nats of the first two axes under shuffling, within the third if there is one."""
    check_whole(cells, "chance correction")
    if len(cells.shape) == 2:
        return float(expected_by_margins(cells.margin([0])[None], cells.margin([1]))[0])
    rows, row_bounds = margins_by_stratum(cells, 0)
    columns, column_bounds = margins_by_stratum(cells, 1)
    column_spans = np.column_stack([column_bounds[:-1], column_bounds[1:]])
    return math.fsum(_expected(rows, row_bounds, columns, column_spans) / cells.total)


def margins_by_stratum(cells: Contingency, axis: int) -> tuple[Array, Array]:
    """The sorted counts of `axis` in each stratum, end to end, and the bounds of the strata."""
    if len(cells.shape) == 2:
        counts = np.sort(cells.margin([axis]))
        return counts, np.array([0, len(counts)])
    margin = cells.marginal([2, axis])
    stratum_of = margin.codes[0]
    bounds = np.flatnonzero(np.diff(stratum_of, prepend=-1, append=-1))
    return margin.counts[np.lexsort((margin.counts, stratum_of))], bounds


def expected_by_margins(rows: Array, columns: Array) -> Array:
    """E[I] in nats for many tables: each has one row of `rows` as a margin, padded with zeros.

    `columns` is the other margin: one for all, or one row for each table.
    """
    rows = np.sort(rows).astype(np.int64, copy=False)
    columns = np.sort(columns).astype(np.int64, copy=False)
    n_tables, n_rows = rows.shape
    n_columns = columns.shape[-1]
    row_bounds = np.arange(n_tables + 1) * n_rows
    column_starts = np.arange(n_tables) * (n_columns if columns.ndim == 2 else 0)
    column_spans = np.column_stack([column_starts, column_starts + n_columns])
    totals = _expected(rows.ravel(), row_bounds, columns.ravel(), column_spans)
    return np.asarray(totals / np.maximum(rows.sum(axis=1), 1))


def cumulants(rows: Sequence[int], columns: Sequence[int]) -> Array:
    """The mean of n·I under shuffling, and approximations to its second and third cumulants.

    The margins are sorted, and each has at least two counts and no zeros. n·I is a sum of one
    deviance a cell. The part of it that is linear in a row's or a column's total cannot vary, and
    is taken out. What remains of each cell counts as independent, once scaled by
    w = 1 / ((1 − row's share) (1 − column's share)) and weighted by 1 / w. That gives the
    cumulants of χ²/2 in a dense table, and tends to overstate the variance in a sparse one.
    """
    return _cumulants(np.array(rows, np.int64), np.array(columns, np.int64))


@inner
def _deviance_moments(
    a: float, b: float, n: float, slope: float, center: float
) -> tuple[float, float, float, float]:
    """E[d], E[d·u] / E[u²], E[d²] and E[d³] for one cell.

    Here u = c − mean, and d is the deviance less slope·u and less `center`. For a wide cell the
    last three are normal limits, with d centered.
    """
    if a == n or b == n:  # the count cannot vary
        return 0.0, 0.0, 0.0, 0.0
    if a > b:
        a, b = b, a
    mean = a * b / n
    dispersion = ((n - a) / n) * ((n - b) / (n - 1))
    variance = mean * dispersion
    if variance > _WIDE_VARIANCE:
        linear_variance = slope * slope * variance
        second = dispersion * dispersion / 2 + linear_variance
        third = dispersion * (dispersion * dispersion + 3 * linear_variance)
        return _mean_deviance_by_series(a, b, n, mean) - center, 0.0, second, third

    # Walk outward from the mode by the ratio of neighboring probabilities, until they vanish.
    mode = float(math.floor((a + 1) * (b + 1) / (n + 2)))
    mode = min(max(mode, a - (n - b)), a)  # rounding can put it outside the support
    least_weight = _NEGLIGIBLE * min(1.0, variance)
    mass = first = cross = second = third = 0.0
    for step in (1.0, -1.0):
        c = mode
        weight = 1.0
        while weight > least_weight:
            if step > 0 or c < mode:  # the mode is summed on the way up only
                u = c - mean
                deviance = c * math.log1p(u / mean) - u if c else mean
                d = deviance - slope * u - center
                term = weight * d
                mass += weight
                first += term
                cross += term * u
                second += term * d
                third += term * d * d
            if step > 0:
                weight *= (a - c) * (b - c) / ((c + 1) * (n - a - b + c + 1))
            else:
                weight *= c * (n - a - b + c) / ((a - c + 1) * (b - c + 1))
            c += step
    return first / mass, cross / mass / variance, second / mass, third / mass


@inner
def _mean_deviance_by_series(a: float, b: float, n: float, mean: float) -> float:
    """E[deviance] as Σ (−1)^k m_k / (k (k − 1) mean^(k−1)), in the central moments m_k.

    Neighboring probabilities obey P(c)·c·(n−a−b+c) = P(c−1)·(a−c+1)·(b−c+1). Summing that against
    (c − mean)^k gives each moment from those before it.
    """
    # With u = c − mean, (a − c)(b − c) = constant − linear·u + u².
    constant = (a - mean) * (b - mean)
    linear = a + b - 2 * mean
    moments = np.zeros(_HIGHEST_MOMENT + 1)
    moments[0] = 1.0
    total = 0.0
    for k in range(1, _HIGHEST_MOMENT):
        known = 0.0
        binomial = 1.0
        for j in range(k):
            known += binomial * (constant * moments[j] - linear * moments[j + 1] + moments[j + 2])
            binomial *= (k - j) / (j + 1)
        moments[k + 1] = known / (n - k)
        term = moments[k + 1] / (k * (k + 1)) / mean**k
        total += term if k % 2 else -term
    return total


@inner
def _distinct_counts(margin: Array) -> tuple[Array, Array]:
    """The distinct counts above 0 in a sorted margin, and how many levels have each."""
    counts = np.empty(len(margin))
    times = np.zeros(len(margin))
    found = 0
    for i in range(len(margin)):
        if margin[i]:
            if i == 0 or margin[i] != margin[i - 1]:
                counts[found] = margin[i]
                found += 1
            times[found - 1] += 1
    return counts[:found], times[:found]


def _walk_steps(rows: Array, n_columns: int) -> float:
    """Roughly how many counts are visited for rows with these totals.

    A walk spans about ten standard deviations, and equal totals spare about three walks in four.
    """
    return float(np.minimum(rows, 10 * np.sqrt(rows)).sum() * n_columns / 4)


def _expected_cost(rows: Array, row_bounds: Array, columns: Array, column_spans: Array) -> float:
    starts, stops = column_spans.T
    widest = (stops - starts).max(initial=0)
    return _SECONDS_PER_STEP * (_walk_steps(rows, widest) + len(rows))


@kernel(python_seconds=_expected_cost, compile_seconds=1)
def _expected(rows: Array, row_bounds: Array, columns: Array, column_spans: Array) -> Array:
    """n·E[I] of each table, whose sorted margins are a run of `rows` and a span of `columns`."""
    totals = np.zeros(len(column_spans))
    for table in range(len(column_spans)):
        row_margin = rows[row_bounds[table] : row_bounds[table + 1]]
        column_margin = columns[column_spans[table, 0] : column_spans[table, 1]]
        n = float(row_margin.sum())
        a, a_times = _distinct_counts(row_margin)
        b, b_times = _distinct_counts(column_margin)
        for i in range(len(a)):
            row_total = 0.0
            for j in range(len(b)):
                mean, _, _, _ = _deviance_moments(float(a[i]), float(b[j]), n, 0.0, 0.0)
                row_total += b_times[j] * mean
            totals[table] += a_times[i] * row_total
    return totals


def _cumulants_cost(rows: Array, columns: Array) -> float:
    most_in_cell = np.minimum.outer(np.unique(rows), np.unique(columns))
    steps = np.minimum(most_in_cell + 3, 8 * np.sqrt(most_in_cell)).sum()
    return _SECONDS_PER_STEP * float(steps + len(rows) + len(columns))


@kernel(python_seconds=_cumulants_cost, compile_seconds=1)
def _cumulants(rows: Array, columns: Array) -> Array:
    n = float(rows.sum())
    a, a_times = _distinct_counts(rows)
    b, b_times = _distinct_counts(columns)

    # Regress each cell's deviance on its count, and average the slopes by row and by column.
    means = np.empty((len(a), len(b)))
    row_slopes = np.zeros(len(a))
    column_slopes = np.zeros(len(b))
    overall_slope = 0.0
    for i in range(len(a)):
        for j in range(len(b)):
            means[i, j], slope, _, _ = _deviance_moments(float(a[i]), float(b[j]), n, 0.0, 0.0)
            row_slopes[i] += slope * b[j] * b_times[j] / n
            column_slopes[j] += slope * a[i] * a_times[i] / n
        overall_slope += row_slopes[i] * a[i] * a_times[i] / n

    mean = variance = third_cumulant = 0.0
    for i in range(len(a)):
        for j in range(len(b)):
            slope = float(row_slopes[i] + column_slopes[j] - overall_slope)
            center = float(means[i, j])
            _, _, second, third = _deviance_moments(float(a[i]), float(b[j]), n, slope, center)
            times = a_times[i] * b_times[j]
            w = n / (n - a[i]) * n / (n - b[j])
            mean += times * center
            variance += times * w * second
            third_cumulant += times * w * w * third
    return np.array([mean, variance, third_cumulant])


def _expected_by_level_cost(counts: Array, strata: Array, margins: Array, sizes: Array) -> float:
    return _SECONDS_PER_STEP * _walk_steps(counts, margins.shape[1])


@kernel(python_seconds=_expected_by_level_cost, compile_seconds=1)
def expected_by_level(counts: Array, strata: Array, margins: Array, sizes: Array) -> Array:
    """What a level with each count adds to n·E[I], in its stratum of `sizes` rows.

    Each stratum has one sorted row of `margins`, which holds the other variable's counts.
    """
    terms = np.zeros(len(counts))
    for level in range(len(counts)):
        if not counts[level]:
            continue
        a = float(counts[level])
        n = float(sizes[strata[level]])
        margin = margins[strata[level]]
        mean = 0.0
        for j in range(len(margin)):
            if margin[j] and (j == 0 or margin[j] != margin[j - 1]):  # else as for the last column
                mean, _, _, _ = _deviance_moments(a, float(margin[j]), n, 0.0, 0.0)
            terms[level] += mean
    return terms
