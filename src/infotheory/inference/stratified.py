"""The moments of n·I under shuffling within strata, worked out for all the strata at once.

n·I is a sum of one deviance a cell, and a cell's count is hypergeometric. Expand each deviance in
the orthonormal (Hahn) polynomials of its count. Terms of different degree are uncorrelated, even
in different cells. Those of degree m in two cells have a correlation that is the product of one
factor for their rows and one for their columns. It is 1 within a level, and between levels of a
and a′ samples it is (−1)^m u u′, where u² = a (a − 1) ... / ((n − a) (n − a − 1) ...) with m
factors each. So the variance is a few sums over rows and columns, with no pair of cells visited.
"""

import functools
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.contingency import Contingency

#: Above this degree, terms are taken as uncorrelated. They matter only in cells that expect few
#: samples, and those hardly constrain each other.
_HIGHEST_DEGREE = 3
#: A wide distribution is smooth, and this many counts to a standard deviation describe it.
_POINTS_PER_DEVIATION = 3
#: A narrow distribution is skewed. It is followed for this many deviations, and as many counts.
_REACH = 6
#: A polynomial with less variance than this is 0 but for rounding: the cell has too few counts.
_VANISHING = 1e-12
#: Limits on the cells of all strata and on the rows of one, which keep the work within 100 MB.
_MOST_CELLS = 50_000
_MOST_ROWS = 2**20


class Margin(NamedTuple):
    """One variable's counts in every stratum, end to end."""

    counts: Array
    #: The stratum of each count, numbered from 0 and ascending.
    strata: Array
    #: For each stratum, the number of its counts and the position of the first.
    levels: Array
    starts: Array

    @classmethod
    def of(cls, counts: Array, levels: Array) -> "Margin":
        return cls(counts, np.arange(len(levels)).repeat(levels), levels, levels.cumsum() - levels)

    def sum(self, values: Array) -> Array:
        """For each stratum, the sum of one value a count."""
        return np.add.reduceat(values, self.starts)

    def least(self) -> Array:
        return np.minimum.reduceat(self.counts, self.starts)


class Strata(NamedTuple):
    """The margins of the strata in which both variables vary, as floats."""

    rows: Margin
    columns: Margin
    sizes: Array

    @classmethod
    def of(cls, cells: Contingency) -> "Strata":
        """From a table whose third axis is the condition. One of two axes is one stratum."""
        if len(cells.shape) == 2:
            counts = [cells.margin([axis]) for axis in (0, 1)]
            levels = [np.array([len(margin)]) for margin in counts]
        else:
            margins = [cells.marginal([2, axis]) for axis in (0, 1)]
            counts = [margin.counts for margin in margins]
            levels = [_run_lengths(margin.codes[0]) for margin in margins]
        varies = (levels[0] > 1) & (levels[1] > 1)
        rows, columns = (
            Margin.of(margin[varies.repeat(lengths)].astype(float), lengths[varies])
            for margin, lengths in zip(counts, levels, strict=True)
        )
        return cls(rows, columns, rows.sum(rows.counts))

    @property
    def df(self) -> int:
        return int((self.rows.levels - 1) @ (self.columns.levels - 1))

    def is_small(self) -> bool:
        """Whether `cumulants` may take them."""
        cells = self.rows.levels @ self.columns.levels
        return bool(cells <= _MOST_CELLS and self.sizes.max() < _MOST_ROWS)

    def cumulants(self) -> tuple[float, float, float]:
        """The mean and the variance of n·I, and an approximation to its third cumulant."""
        grid = _Grid.of(self)
        counts = _Counts.of(grid)
        deviances = counts.deviances()
        means = counts.mean(deviances)
        deviances -= counts.spread(means)
        coefficients = counts.coefficients(deviances)

        beyond = counts.mean(deviances**2) - np.square(coefficients).sum(axis=0)
        variance = max(float(beyond.sum()) + grid.variance(coefficients), 0.0)
        return float(means.sum()), variance, variance * _skew(grid, counts, deviances, coefficients)


def _run_lengths(codes: Array) -> Array:
    is_bound = np.ones(len(codes) + 1, bool)
    is_bound[1:-1] = codes[1:] != codes[:-1]
    bounds = is_bound.nonzero()[0]
    return np.asarray(bounds[1:] - bounds[:-1])


def _positions_in_runs(lengths: Array, starts: Array) -> Array:
    return np.asarray(np.arange(starts[-1] + lengths[-1]) - starts.repeat(lengths))


class _Grid(NamedTuple):
    """Every cell of every stratum, occupied or not."""

    strata: Strata
    #: Each cell's position in the two margins, and its stratum.
    row: Array
    column: Array
    stratum: Array
    #: The samples in each cell's row, column and stratum.
    a: Array
    b: Array
    n: Array

    @classmethod
    def of(cls, strata: Strata) -> "_Grid":
        rows, columns, sizes = strata
        widths = columns.levels[rows.strata]
        row = np.arange(len(widths)).repeat(widths)
        stratum = rows.strata[row]
        column = columns.starts[stratum] + _positions_in_runs(widths, widths.cumsum() - widths)
        a = rows.counts[row]
        b = columns.counts[column]
        return cls(strata, row, column, stratum, a, b, sizes[stratum])

    def variance(self, coefficients: list[Array]) -> float:
        """The variance of the sum over cells of their polynomials, times these coefficients."""
        variance = 0.0
        row_odds = column_odds = np.ones(len(self.n))
        for degree, terms in enumerate(coefficients, 1):
            row_odds = row_odds * _falling_odds(self.a, self.n, degree)
            column_odds = column_odds * _falling_odds(self.b, self.n, degree)
            sign = (-1) ** degree
            u = np.sqrt(row_odds)
            v = np.sqrt(column_odds)
            # Each side's correlations are sign·u uᵀ plus the diagonal that makes them 1 there.
            row_diagonal = 1 - sign * row_odds
            column_diagonal = 1 - sign * column_odds
            by_row = np.bincount(self.row, terms * v)[self.row]
            by_column = np.bincount(self.column, terms * u)[self.column]
            by_stratum = np.bincount(self.stratum, terms * u * v)
            correlated = (
                row_diagonal * (column_diagonal * terms + sign * v * by_row)
                + sign * column_diagonal * u * by_column
            )
            variance += float(terms @ correlated + by_stratum @ by_stratum)
        return variance

    def additive_part(self, slopes: Array) -> Array:
        """The part of one slope a cell that is a row's plus a column's, and so cannot vary n·I."""
        by_row = np.bincount(self.row, slopes * self.b / self.n)[self.row]
        by_column = np.bincount(self.column, slopes * self.a / self.n)[self.column]
        overall = np.bincount(self.stratum, slopes * self.a * self.b / self.n**2)[self.stratum]
        return np.asarray(by_row + by_column - overall)


def _falling_odds(level: Array, n: Array, degree: int) -> Array:
    """The last factor of u². It is 0 where the level has no polynomial of this degree."""
    inside = level - (degree - 1)
    outside = n - level - (degree - 1)
    return np.asarray(np.where(outside > 0, np.maximum(inside, 0), 0) / np.maximum(outside, 1))


class _Counts(NamedTuple):
    """The counts that each cell may take, end to end, with their probabilities."""

    values: Array
    probabilities: Array
    #: Each value less its cell's mean.
    deviations: Array
    #: For each cell: the mean and standard deviation of its count, and its run of values.
    expected: Array
    deviation: Array
    lengths: Array
    starts: Array

    @classmethod
    def of(cls, grid: _Grid) -> "_Counts":
        a, b, n = grid.a, grid.b, grid.n
        expected = a * b / n
        deviation = np.sqrt(expected * (n - a) * (n - b) / (n * (n - 1)))
        step = np.ceil(deviation / _POINTS_PER_DEVIATION)
        reach = _REACH * (deviation + 1)
        lowest = np.maximum(np.maximum(a + b - n, 0), np.ceil(expected - reach))
        highest = np.minimum(np.minimum(a, b), expected + reach)
        lengths = ((highest - lowest) / step).astype(np.int64) + 1
        starts = lengths.cumsum() - lengths

        def spread(by_cell: Array) -> Array:
            return by_cell.astype(np.int64).repeat(lengths)

        values = spread(lowest) + spread(step) * _positions_in_runs(lengths, starts)
        log_factorials = _log_factorials(int(n.max()).bit_length())
        log_weights = -(
            log_factorials[values]
            + log_factorials[spread(a) - values]
            + log_factorials[spread(b) - values]
            + log_factorials[spread(n - a - b) + values]
        )
        weights = np.exp(log_weights - np.maximum.reduceat(log_weights, starts).repeat(lengths))
        weights /= np.add.reduceat(weights, starts).repeat(lengths)
        deviations = values - expected.repeat(lengths)
        return cls(values, weights, deviations, expected, deviation, lengths, starts)

    def spread(self, by_cell: Array) -> Array:
        return by_cell.repeat(self.lengths)

    def mean(self, by_value: Array) -> Array:
        return np.add.reduceat(self.probabilities * by_value, self.starts)

    def deviances(self) -> Array:
        ratios = np.maximum(self.values, 1) / self.spread(self.expected)  # 0 ln 0 is 0
        return np.asarray(self.values * np.log(ratios) - self.deviations)

    def coefficients(self, centered: Array) -> list[Array]:
        """Each cell's coefficients from degree 1 on, by the polynomials' three-term recurrence."""
        standardized = self.deviations / self.spread(self.deviation)
        previous: Array | float = 1.0  # times the norm that the recurrence gives it
        current = standardized
        found = [self.mean(centered * current)]
        for _ in range(1, _HIGHEST_DEGREE):
            raised = standardized * current
            following = raised - self.spread(self.mean(raised * current)) * current - previous
            square = self.mean(following**2)
            norm = np.sqrt(square)
            previous = self.spread(norm) * current
            current = following / self.spread(np.where(square > _VANISHING, norm, np.inf))
            found.append(self.mean(centered * current))
        return found


@functools.cache
def _log_factorials(bits: int) -> Array:
    """ln c! for every c of up to this many bits."""
    from scipy.special import gammaln

    return np.asarray(gammaln(np.arange(1, 2**bits + 1)))


def _skew(grid: _Grid, counts: _Counts, deviances: Array, coefficients: list[Array]) -> float:
    """The third cumulant over the variance, by the approximation of `chance.cumulants`."""
    slopes = grid.additive_part(coefficients[0] / counts.deviation)
    free = deviances - counts.spread(slopes) * counts.deviations
    squares = free**2
    w = grid.n**2 / ((grid.n - grid.a) * (grid.n - grid.b))
    variance = w @ counts.mean(squares)
    return float(w**2 @ counts.mean(squares * free) / variance) if variance > 0 else 0.0
