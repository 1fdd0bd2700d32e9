"""The information of tables drawn at random with given margins.

Everything here works on the statistic n·I in nats, which is half of G and adds over strata.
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
_CELL_COST = 8
#: Numbers in the largest array of a block of draws.
_BLOCK = 2**19


class Stratum(NamedTuple):
    """Sorted margins without zeros, the longer first: no trace of labels, rows or which is x."""

    n: int
    rows: tuple[int, ...]
    columns: tuple[int, ...]

    @classmethod
    def of(cls, first: Sequence[int], second: Sequence[int]) -> "Stratum":
        """From sorted margins, which may start with zeros."""
        a, b = tuple(first[first.count(0) :]), tuple(second[second.count(0) :])
        return cls(sum(a), a, b) if (len(a), a) > (len(b), b) else cls(sum(a), b, a)

    @property
    def df(self) -> int:
        return max(len(self.rows) - 1, 0) * (len(self.columns) - 1)

    def repeated(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The margins without their counts of 1, whose cells add nothing to Σ c ln c."""
        return self.rows[self.rows.count(1) :], self.columns[self.columns.count(1) :]

    def table_cost(self) -> int:
        return _CELL_COST * math.prod(map(len, self.repeated()))


def strata_of(cells: Contingency) -> list[Stratum]:
    """The strata of 2- or 3-axis cells in which both variables vary, sorted."""
    sides = []
    for axis in (0, 1):
        counts, starts = (part.tolist() for part in margins_by_stratum(cells, axis))
        sides.append([counts[start:end] for start, end in itertools.pairwise(starts)])
    return sorted(stratum for stratum in map(Stratum.of, *sides) if stratum.df)


def draw_cost(strata: Sequence[Stratum]) -> int:
    """The work of one draw, in rows shuffled."""
    return sum(min(stratum.n, stratum.table_cost()) for stratum in strata)


class Shuffler:
    """Draws that depend on the seed and the margins alone.

    Small tables of one size share their shuffles, which cost more than counting does.
    """

    def __init__(self, rng: "np.random.Generator") -> None:
        self._seed = int(rng.integers(2**63))
        self._orders = functools.lru_cache(8)(self._new_orders)

    def statistics(self, strata: Sequence[Stratum], start: int, stop: int) -> Array:
        """n·I of the draws numbered from `start` up to `stop`."""
        small = [s for s in strata if s.n <= max(s.table_cost(), 100)]
        large = [s for s in strata if s.n > max(s.table_cost(), 100)]
        totals = np.full(stop - start, _margin_terms(strata))
        if small:
            totals += np.concatenate(list(self._by_rows(small, start, stop)))
        if large:
            rng = np.random.default_rng([self._seed, start, 1])
            for stratum, copies in itertools.groupby(large):
                totals += _by_cells(stratum, len(list(copies)), stop - start, rng)
        return totals

    def _new_orders(self, sizes: tuple[int, ...], start: int, stop: int) -> Array:
        """For each draw, an order of the rows that keeps each within its stratum."""
        keys = np.random.default_rng([self._seed, start, 0]).random((stop - start, sum(sizes)))
        return np.argsort(keys + np.arange(0, 2 * len(sizes), 2).repeat(sizes))

    def _by_rows(self, strata: Sequence[Stratum], start: int, stop: int) -> Iterator[Array]:
        """Σ c ln c of each draw, a block at a time, by shuffling the rows and counting them."""
        sizes = tuple(s.n for s in strata)
        width = max(len(s.columns) for s in strata)
        rows = [count for s in strata for count in s.rows]
        x = np.arange(0, len(rows) * width, width).repeat(rows)
        levels = np.array([level for s in strata for level in range(len(s.columns))])
        y = levels.repeat([count for s in strata for count in s.columns])
        size, terms = len(rows) * width, _c_log_c(np.arange(max(rows) + 1))
        step = max(1, _BLOCK // len(x))
        for first in range(start, stop, step):
            keys = y.take(self._orders(sizes, first, min(first + step, stop)))
            keys += x
            keys += np.arange(0, len(keys) * size, size)[:, None]
            if size <= 8 * len(x):
                counts = np.bincount(keys.ravel(), minlength=len(keys) * size)
                yield terms.take(counts).reshape(len(keys), size).sum(axis=1)
            else:
                keys.sort()
                starts = np.flatnonzero(np.diff(keys.ravel(), prepend=-1, append=-1))
                draws = np.searchsorted(starts, np.arange(0, keys.size, len(x)))
                yield np.add.reduceat(terms.take(np.diff(starts)), draws)


def _by_cells(stratum: Stratum, copies: int, draws: int, rng: "np.random.Generator") -> Array:
    """Σ c ln c over `copies` of a stratum for each draw, at no cost a row (Patefield, 1981)."""
    rows, columns = stratum.repeated()
    totals = np.zeros(draws)
    step = max(1, _BLOCK // (copies * (len(rows) + 1) * (len(columns) + 1)))
    for first in range(0, draws if rows and columns else 0, step):
        block = totals[first : first + step]
        # The levels of one row each are drawn together, as a last row and column, and not scored.
        sizes = np.array([*rows, stratum.n - sum(rows)][: len(stratum.rows)])
        left = np.tile(sizes[:, None], len(block) * copies)
        for column, size in enumerate(columns, 1):
            cells = left if column == len(stratum.columns) else _deal(left, size, rng)
            block += _c_log_c(cells[: len(rows)]).sum(axis=0).reshape(-1, copies).sum(axis=1)
            left = left - cells
    return totals


def _deal(sizes: Array, taken: int, rng: "np.random.Generator") -> Array:
    """How many of `taken` rows come from each level, by halving. The levels run down `sizes`."""
    if len(sizes) == 1:
        return np.full(sizes.shape, taken)
    pairs = len(sizes) // 2
    first, second = sizes[:pairs], sizes[pairs : 2 * pairs]
    merged = _deal(np.concatenate([first + second, sizes[2 * pairs :]]), taken, rng)
    drawn = rng.hypergeometric(first, second, merged[:pairs])
    return np.concatenate([drawn, merged[:pairs] - drawn, merged[pairs:]])


def _c_log_c(counts: Array) -> Array:
    return np.asarray(counts * np.log(np.maximum(counts, 1)))


def _margin_terms(strata: Sequence[Stratum]) -> float:
    """What n·I adds to Σ c ln c."""
    margins = (-c * math.log(c) for s in strata for c in (*s.rows, *s.columns))
    return math.fsum([*margins, *(s.n * math.log(s.n) for s in strata)])


def rounding(strata: Sequence[Stratum]) -> float:
    """How far rounding may part two computations of the same n·I."""
    return min(1e-13 * sum(s.n * math.log(s.n) for s in strata), 1e-3)
