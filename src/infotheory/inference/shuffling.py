"""The information of tables drawn at random with given margins.

Everything here works on the statistic n·I in nats, which is half of G and adds over strata. It is
Σ c ln c over the cells plus terms of the margins, and shuffling changes only the first part.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.contingency import Contingency
from infotheory.estimators.chance import margins_by_stratum

#: NumPy draws hypergeometric counts from fewer rows than this.
MOST_ROWS = 10**9
#: Drawing a cell's count costs about as much as shuffling this many rows.
_ROWS_PER_CELL = 8
#: Up to this many rows are always shuffled, since tables of one size share their permutations.
_FEW_ROWS = 100
#: Numbers in the largest array of a block of draws: 4 MB.
_BLOCK = 2**19
#: Blocks of permutations that a shuffler keeps, which covers every round of a small table.
_KEPT_BLOCKS = 8
#: With more cells a row than this, sorting the rows is cheaper than clearing a dense table.
_DENSE_CELLS_PER_ROW = 8
#: The two ways to draw have separate streams of random numbers.
_ROW_STREAM = 0
_CELL_STREAM = 1
#: The error of a sum of c ln c as a share of n ln n, some hundred times a float's precision.
_RELATIVE_ROUNDING = 1e-13
#: In a vast table, that share would merge values of n·I that truly differ.
_MOST_ROUNDING = 1e-3


class Stratum(NamedTuple):
    """The margins of a table at one value of the condition: all that its null depends on.

    They are sorted and have no zeros, and `rows` is the longer. So nothing remains of the labels,
    of the order of the samples, or of which variable came first.
    """

    n: int
    rows: tuple[int, ...]
    columns: tuple[int, ...]

    @classmethod
    def of(cls, first: Sequence[int], second: Sequence[int]) -> "Stratum":
        """From sorted margins, which may start with zeros."""
        rows = tuple(first[first.count(0) :])
        columns = tuple(second[second.count(0) :])
        if (len(rows), rows) < (len(columns), columns):
            rows, columns = columns, rows
        return cls(sum(rows), rows, columns)

    @property
    def df(self) -> int:
        """The degrees of freedom, which are 0 unless both variables vary."""
        return max(len(self.rows) - 1, 0) * (len(self.columns) - 1)

    def without_singletons(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The margins without their counts of 1, whose cells add nothing to Σ c ln c."""
        return self.rows[self.rows.count(1) :], self.columns[self.columns.count(1) :]

    def cost_by_cells(self) -> int:
        """The work of drawing one table cell by cell, in rows shuffled."""
        rows, columns = self.without_singletons()
        return _ROWS_PER_CELL * len(rows) * len(columns)

    def is_drawn_by_rows(self) -> bool:
        return self.n <= max(self.cost_by_cells(), _FEW_ROWS)


def strata_of(cells: Contingency) -> list[Stratum]:
    """The strata in which both variables vary, smallest first. A third axis is the condition."""
    strata = map(Stratum.of, _margins(cells, 0), _margins(cells, 1))
    return sorted(stratum for stratum in strata if stratum.df)


def _margins(cells: Contingency, axis: int) -> list[list[int]]:
    counts, bounds = margins_by_stratum(cells, axis)
    listed = counts.tolist()
    return [listed[start:stop] for start, stop in itertools.pairwise(bounds.tolist())]


def draw_cost(strata: Sequence[Stratum]) -> int:
    """The work of one draw, in rows shuffled."""
    return sum(min(stratum.n, stratum.cost_by_cells()) for stratum in strata)


def rounding(strata: Sequence[Stratum]) -> float:
    """How far rounding may part two computations of the same n·I."""
    largest_term = sum(stratum.n * math.log(stratum.n) for stratum in strata)
    return min(_RELATIVE_ROUNDING * largest_term, _MOST_ROUNDING)


class Shuffler:
    """Draws from the null distribution, which depend on the seed and the margins alone.

    Permutations cost more than counting does, so the latest are kept for other tables of the same
    size. They take 32 MB at most.
    """

    def __init__(self, rng: "np.random.Generator") -> None:
        self._seed = int(rng.integers(2**63))
        # Caching a method would make a reference cycle, and hold the memory until a collection.
        self._kept_permutations = functools.lru_cache(_KEPT_BLOCKS)(_permutations)

    def statistics(self, strata: Sequence[Stratum], start: int, stop: int) -> Array:
        """n·I of the draws numbered from `start` up to `stop`, for sorted strata."""
        by_rows: list[Stratum] = []
        by_cells: list[Stratum] = []
        for stratum in strata:
            (by_rows if stratum.is_drawn_by_rows() else by_cells).append(stratum)

        totals = np.full(stop - start, _margin_terms(strata))
        if by_rows:
            totals += np.concatenate(list(self._draw_by_rows(by_rows, start, stop)))
        if by_cells:
            rng = np.random.default_rng([self._seed, start, _CELL_STREAM])
            for stratum, copies in itertools.groupby(by_cells):
                totals += _draw_by_cells(stratum, len(list(copies)), stop - start, rng)
        return totals

    def _draw_by_rows(self, strata: Sequence[Stratum], start: int, stop: int) -> Iterator[Array]:
        """Σ c ln c of each draw, a block at a time, by shuffling the samples and counting them."""
        # The strata's tables are stacked into one, where a sample's cell is its row's start plus
        # its column.
        sizes = tuple(stratum.n for stratum in strata)
        width = max(len(stratum.columns) for stratum in strata)
        row_counts = [count for stratum in strata for count in stratum.rows]
        column_counts = [count for stratum in strata for count in stratum.columns]
        columns = [column for stratum in strata for column in range(len(stratum.columns))]
        n_cells = len(row_counts) * width
        row_start_of = np.arange(0, n_cells, width).repeat(row_counts)
        column_of = np.array(columns).repeat(column_counts)
        terms = _c_log_c(np.arange(max(row_counts) + 1))

        n = len(column_of)
        permutations = self._kept_permutations if n <= _BLOCK else _permutations
        draws_per_block = max(1, _BLOCK // n)
        for first in range(start, stop, draws_per_block):
            last = min(first + draws_per_block, stop)
            cells = column_of.take(permutations(self._seed, sizes, first, last))
            cells += row_start_of
            yield _sum_terms(cells, n_cells, terms)


def _permutations(seed: int, sizes: tuple[int, ...], start: int, stop: int) -> Array:
    """For each draw, an order of the samples that keeps each within its stratum."""
    keys = np.random.default_rng([seed, start, _ROW_STREAM]).random((stop - start, sum(sizes)))
    # Keys are below 1, but a sum may round up, so the strata are set 2 apart.
    keys += np.arange(0, 2 * len(sizes), 2).repeat(sizes)
    return np.argsort(keys)


def _sum_terms(cells: Array, n_cells: int, terms: Array) -> Array:
    """Σ terms[count] over each draw's table. `cells` has a row a draw, and is overwritten."""
    draws, n = cells.shape
    cells += np.arange(0, draws * n_cells, n_cells)[:, None]  # so that one pass counts all draws
    if n_cells <= _DENSE_CELLS_PER_ROW * n:
        counts = np.bincount(cells.ravel(), minlength=draws * n_cells)
        return np.asarray(terms.take(counts).reshape(draws, n_cells).sum(axis=1))
    cells.sort()
    run_bounds = np.flatnonzero(np.diff(cells.ravel(), prepend=-1, append=-1))
    first_runs = np.searchsorted(run_bounds, np.arange(0, cells.size, n))
    return np.add.reduceat(terms.take(np.diff(run_bounds)), first_runs)


def _draw_by_cells(stratum: Stratum, copies: int, draws: int, rng: "np.random.Generator") -> Array:
    """Σ c ln c over `copies` of a stratum for each draw, at no cost a sample (Patefield, 1981)."""
    rows, columns = stratum.without_singletons()
    totals = np.zeros(draws)
    if not rows or not columns:
        return totals
    # The singletons are drawn together, as a last row and a last column that are not scored.
    singletons = stratum.n - sum(rows)
    row_counts = np.array([*rows, singletons] if singletons else rows)

    draws_per_block = max(1, _BLOCK // (copies * (len(rows) + 1) * (len(columns) + 1)))
    for first in range(0, draws, draws_per_block):
        block = totals[first : first + draws_per_block]
        remaining = np.tile(row_counts[:, None], len(block) * copies)
        for column, count in enumerate(columns):
            is_last = column == len(stratum.columns) - 1
            cells = remaining if is_last else _multivariate_hypergeometric(remaining, count, rng)
            by_table = _c_log_c(cells[: len(rows)]).sum(axis=0)
            block += by_table.reshape(-1, copies).sum(axis=1)
            remaining = remaining - cells
    return totals


def _multivariate_hypergeometric(sizes: Array, taken: int, rng: "np.random.Generator") -> Array:
    """How many of `taken` samples come from each level. `sizes` is levels × draws.

    NumPy's own takes one set of sizes a call. This merges the levels in pairs, draws for the
    pairs, and splits each, so the number of calls is the logarithm of the number of levels.
    """
    if len(sizes) == 1:
        return np.full(sizes.shape, taken)
    pairs = len(sizes) // 2
    first = sizes[:pairs]
    second = sizes[pairs : 2 * pairs]
    unpaired = sizes[2 * pairs :]
    merged = _multivariate_hypergeometric(np.concatenate([first + second, unpaired]), taken, rng)
    from_first = rng.hypergeometric(first, second, merged[:pairs])
    return np.concatenate([from_first, merged[:pairs] - from_first, merged[pairs:]])


def _c_log_c(counts: Array) -> Array:
    return np.asarray(counts * np.log(np.maximum(counts, 1)))


def _margin_terms(strata: Sequence[Stratum]) -> float:
    """What n·I adds to Σ c ln c: n ln n, less c ln c of each count in the margins."""
    margins = [count for stratum in strata for count in stratum.rows + stratum.columns]
    terms = [-count * math.log(count) for count in margins]
    terms += [stratum.n * math.log(stratum.n) for stratum in strata]
    return math.fsum(terms)
