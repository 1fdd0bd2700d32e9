"""The mutual information that shuffling alone gives: its exact mean, and its spread.

With both margins fixed, a cell's count is hypergeometric (Vinh, Epps and Bailey, 2010). The
expectation depends only on the two margins' counts, so equal counts are worked out once.
"""

import math
from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner, kernel
from infotheory.counts.contingency import Contingency

#: A cell with at least this variance is summed from its moments, in constant time.
_WIDE = 2000.0


def check_whole(cells: Contingency, what: str) -> None:
    if type(cells.total) is not int or cells.total >= 2**53:
        raise ValueError(
            f"{what} depends on the number of rows, so it needs whole counts with a total below "
            "2**53; pass weights or counts that say how often each row was seen"
        )


def above_chance(information: float, chance: float) -> float:
    """The difference, which is 0 where only rounding parts them, as for an identifier."""
    return 0.0 if abs(information - chance) <= 1e-13 * chance else information - chance


def expected_information(cells: Contingency) -> float:
    """E[I] in nats of the first two axes under shuffling, within the third if there is one."""
    check_whole(cells, "chance correction")
    if len(cells.shape) == 2:
        return float(expected_by_margins(cells.margin([0])[None], cells.margin([1]))[0])
    (x, x_starts), (y, y_starts) = margins_by_stratum(cells, 0), margins_by_stratum(cells, 1)
    y_spans = np.column_stack([y_starts[:-1], y_starts[1:]])
    return math.fsum(_expected(x, x_starts, y, y_spans) / cells.total)


def margins_by_stratum(cells: Contingency, axis: int) -> tuple[Array, Array]:
    """The sorted counts of `axis` in each stratum, end to end, and the bounds of the strata."""
    if len(cells.shape) == 2:
        counts = np.sort(cells.margin([axis]))
        return counts, np.array([0, len(counts)])
    side = cells.marginal([2, axis])
    starts = np.flatnonzero(np.diff(side.codes[0], prepend=-1, append=-1))
    return side.counts[np.lexsort((side.counts, side.codes[0]))], starts


def expected_by_margins(rows: Array, columns: Array) -> Array:
    """E[I] in nats for many tables: each has one row of `rows` as a margin, padded with zeros.

    `columns` is the other margin: one for all, or one row for each table.
    """
    tables, width = rows.shape
    first = np.arange(tables) * (columns.shape[-1] if columns.ndim == 2 else 0)
    spans = np.column_stack([first, first + columns.shape[-1]])
    rows, columns = (np.sort(side).astype(np.int64, copy=False) for side in (rows, columns))
    totals = _expected(rows.ravel(), np.arange(tables + 1) * width, columns.ravel(), spans)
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
def _cell(a: float, b: float, n: float, slope: float, center: float) -> tuple[float, ...]:
    """Moments for the count c of a cell with margins a and b among n rows.

    With u = c − mean and d = c ln(c/mean) − u − slope·u − center, they are E[d], E[d·u] / E[u²],
    E[d²] and E[d³]. For a wide cell the last three are normal limits, with d centered.
    """
    if a == n or b == n:
        return 0.0, 0.0, 0.0, 0.0
    a, b = min(a, b), max(a, b)
    mean = a * b / n
    ratio = ((n - a) / n) * ((n - b) / (n - 1))
    variance = mean * ratio
    if variance > _WIDE:
        linear = slope * slope * variance
        spread, skew = ratio * ratio / 2 + linear, ratio * (ratio * ratio + 3 * linear)
        return _cell_by_moments(a, b, n, mean) - center, 0.0, spread, skew
    # Walk outward from the mode by the ratio of neighboring probabilities, until they vanish.
    mode = float(math.floor((a + 1) * (b + 1) / (n + 2)))
    mode = min(max(mode, a - (n - b)), a)  # rounding can put it outside the support
    mass = first = cross = second = third = 0.0
    for step in (1.0, -1.0):
        c, weight = mode, 1.0
        while weight > 1e-18 * min(1.0, variance):
            if step > 0 or c < mode:
                u = c - mean
                d = (c * math.log1p(u / mean) - u if c else mean) - slope * u - center
                term = weight * d
                mass, first, cross = mass + weight, first + term, cross + term * u
                second, third = second + term * d, third + term * d * d
            if step > 0:
                weight *= (a - c) * (b - c) / ((c + 1) * (n - a - b + c + 1))
            else:
                weight *= c * (n - a - b + c) / ((a - c + 1) * (b - c + 1))
            c += step
    return first / mass, cross / mass / variance, second / mass, third / mass


@inner
def _cell_by_moments(a: float, b: float, n: float, mean: float) -> float:
    """The same from the series Σ (−1)^k m_k / (k (k − 1) mean^(k−1)) in the central moments m_k.

    Neighboring probabilities obey P(c)·c·(n−a−b+c) = P(c−1)·(a−c+1)·(b−c+1). Summing that against
    (c − mean)^k gives each moment from those before it.
    """
    up = (a - mean) * (b - mean)  # (a − c)(b − c) = up − slope·d + d², with d = c − mean
    slope = a + b - 2 * mean
    moments = np.zeros(13)
    moments[0] = 1.0
    total = 0.0
    for k in range(1, 12):
        known, choose = 0.0, 1.0
        for j in range(k):
            known += choose * (up * moments[j] - slope * moments[j + 1] + moments[j + 2])
            choose *= (k - j) / (j + 1)
        moments[k + 1] = known / (n - k)
        total += moments[k + 1] / (k * (k + 1)) / mean**k * (1 if k % 2 else -1)
    return total


@inner
def _runs(counts: Array) -> tuple[Array, Array]:
    """The distinct counts above 0 in a sorted margin, and how many levels have each."""
    values, times, found = np.empty(len(counts)), np.zeros(len(counts)), 0
    for i in range(len(counts)):
        if counts[i]:
            if i == 0 or counts[i] != counts[i - 1]:
                values[found] = counts[i]
                found += 1
            times[found - 1] += 1
    return values[:found], times[:found]


def _steps(rows: Array, starts: Array, columns: Array, spans: Array) -> float:
    width = (spans[:, 1] - spans[:, 0]).max(initial=0)
    return float(np.minimum(rows, 10 * np.sqrt(rows)).sum() * width / 4 + len(rows))


@kernel(python_seconds=lambda *arguments: 1e-6 * _steps(*arguments), compile_seconds=1)
def _expected(rows: Array, starts: Array, columns: Array, spans: Array) -> Array:
    """n·E[I] of each table, whose sorted margins are a run of `rows` and a span of `columns`."""
    totals = np.zeros(len(spans))
    for table in range(len(spans)):
        first = rows[starts[table] : starts[table + 1]]
        n = float(first.sum())
        a, a_times = _runs(first)
        b, b_times = _runs(columns[spans[table, 0] : spans[table, 1]])
        for i in range(len(a)):
            row_total = 0.0
            for j in range(len(b)):
                row_total += b_times[j] * _cell(float(a[i]), float(b[j]), n, 0.0, 0.0)[0]
            totals[table] += a_times[i] * row_total
    return totals


def _cumulant_steps(rows: Array, columns: Array) -> float:
    reach = np.minimum.outer(np.unique(rows), np.unique(columns))
    return float(np.minimum(reach + 3, 8 * np.sqrt(reach)).sum() + len(rows) + len(columns))


@kernel(python_seconds=lambda *arguments: 1e-6 * _cumulant_steps(*arguments), compile_seconds=1)
def _cumulants(rows: Array, columns: Array) -> Array:
    n = float(rows.sum())
    (a, a_times), (b, b_times) = _runs(rows), _runs(columns)
    means = np.empty((len(a), len(b)))
    row_slopes, column_slopes, overall = np.zeros(len(a)), np.zeros(len(b)), 0.0
    for i in range(len(a)):
        for j in range(len(b)):
            means[i, j], slope, _, _ = _cell(float(a[i]), float(b[j]), n, 0.0, 0.0)
            row_slopes[i] += slope * b[j] * b_times[j] / n
            column_slopes[j] += slope * a[i] * a_times[i] / n
        overall += row_slopes[i] * a[i] * a_times[i] / n
    totals = np.zeros(3)
    for i in range(len(a)):
        for j in range(len(b)):
            slope = float(row_slopes[i] + column_slopes[j] - overall)
            _, _, second, third = _cell(float(a[i]), float(b[j]), n, slope, float(means[i, j]))
            times, w = a_times[i] * b_times[j], n / (n - a[i]) * n / (n - b[j])
            totals[0] += times * means[i, j]
            totals[1] += times * w * second
            totals[2] += times * w * w * third
    return totals


@kernel(
    python_seconds=lambda a, s, margins, _: (
        1e-6 * (float(np.minimum(a, 10 * np.sqrt(a)).sum()) * margins.shape[1] / 4)
    ),
    compile_seconds=1,
)
def expected_by_level(counts: Array, strata: Array, margins: Array, sizes: Array) -> Array:
    """What a level with each count adds to n·E[I], in its stratum of `sizes` rows.

    Each stratum has one sorted row of `margins`, which holds the other variable's counts.
    """
    terms = np.zeros(len(counts))
    for i in range(len(counts)):
        margin, cell = margins[strata[i]], 0.0
        for j in range(len(margin) if counts[i] else 0):
            if margin[j] and (j == 0 or margin[j] != margin[j - 1]):
                cell = _cell(float(counts[i]), float(margin[j]), float(sizes[strata[i]]), 0.0, 0.0)[
                    0
                ]
            terms[i] += cell
    return terms
