"""The mutual information that shuffling alone gives, exactly.

With both margins fixed, a cell's count is hypergeometric (Vinh, Epps and Bailey, 2010). The
expectation depends only on the two margins' counts, so equal counts are worked out once.
"""

import math

import numpy as np

from infotheory.core.arrays import Array
from infotheory.core.cells import Cells
from infotheory.core.kernels import inner, kernel

#: A cell with at least this variance is summed from its moments, in constant time.
_WIDE = 2000.0


def expected_information(cells: Cells) -> float:
    """E[I] in nats of the first two axes under shuffling, within the third if there is one."""
    if type(cells.total) is not int or cells.total >= 2**53:
        raise ValueError(
            "chance correction shuffles rows, so it needs whole counts with a total below 2**53; "
            'pass whole-number weights, or estimator="plugin"'
        )
    if len(cells.shape) == 2:
        return float(expected_by_margins(cells.margin([0])[None], cells.margin([1]))[0])
    x, y = cells.marginal([2, 0]), cells.marginal([2, 1])
    strata = np.arange(x.codes[0, -1] + 2)
    x_starts, y_starts = (np.searchsorted(side.codes[0], strata) for side in (x, y))
    x_counts, y_counts = (side.counts[np.lexsort((side.counts, side.codes[0]))] for side in (x, y))
    y_spans = np.column_stack([y_starts[:-1], y_starts[1:]])
    return math.fsum(_expected(x_counts, x_starts, y_counts, y_spans) / cells.total)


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


@inner
def _cell(a: float, b: float, n: float) -> float:
    """E[c ln(c/mean)] for the count c of a cell with margins a and b among n rows."""
    if a == n or b == n:
        return 0.0
    a, b = min(a, b), max(a, b)
    mean = a * b / n
    variance = mean * ((n - a) / n) * ((n - b) / (n - 1))
    if variance > _WIDE:
        return _cell_by_moments(a, b, n, mean)
    # Walk outward from the mode by the ratio of neighbouring probabilities, until they vanish.
    mode = float(math.floor((a + 1) * (b + 1) / (n + 2)))
    mass = total = 0.0
    for step in (1.0, -1.0):
        c, weight = mode, 1.0
        while weight > 1e-18 * min(1.0, mean):
            if step > 0 or c < mode:
                mass += weight
                total += weight * (c * math.log1p((c - mean) / mean) - (c - mean) if c else mean)
            if step > 0:
                weight *= (a - c) * (b - c) / ((c + 1) * (n - a - b + c + 1))
            else:
                weight *= c * (n - a - b + c) / ((a - c + 1) * (b - c + 1))
            c += step
    return total / mass


@inner
def _cell_by_moments(a: float, b: float, n: float, mean: float) -> float:
    """The same from the series Σ (−1)^k m_k / (k (k − 1) mean^(k−1)) in the central moments m_k.

    Neighbouring probabilities obey P(c)·c·(n−a−b+c) = P(c−1)·(a−c+1)·(b−c+1). Summing that against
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


def _steps(rows: Array, starts: Array, columns: Array, spans: Array) -> float:
    width = (spans[:, 1] - spans[:, 0]).max()
    return float(np.minimum(rows, 10 * np.sqrt(rows)).sum() * width / 4 + len(rows))


@kernel(_steps)
def _expected(rows: Array, starts: Array, columns: Array, spans: Array) -> Array:
    """n·E[I] of each table, whose sorted margins are a run of `rows` and a span of `columns`."""
    totals = np.zeros(len(spans))
    for table in range(len(spans)):
        first, second = rows[starts[table] : starts[table + 1]], columns[spans[table, 0] :]
        second = second[: spans[table, 1] - spans[table, 0]]
        n = float(first.sum())
        row_total = 0.0
        for i in range(len(first)):
            if first[i] and (i == 0 or first[i] != first[i - 1]):
                row_total = cell = 0.0
                for j in range(len(second)):
                    if second[j] and (j == 0 or second[j] != second[j - 1]):
                        cell = _cell(float(first[i]), float(second[j]), n)
                    row_total += cell
            totals[table] += row_total
    return totals
