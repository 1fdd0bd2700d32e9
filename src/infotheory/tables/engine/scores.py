"""Counts become information, a whole tile at a time, in nats.

n·H = n ln n − Σ c ln c, so each measure is a few sums of one term a count. The terms are held as
fixed-point integers: their sums are exact, so equal columns tie exactly, however they are coded.
The mean under shuffling is such a sum too, with one term for each level's count.
"""

import math
from collections.abc import Callable

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import kernel
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.estimators.chance import expected_by_level, expected_information
from infotheory.tables.engine.pairs import Counts, starts_of

#: Rows up to which terms are kept in a table by count.
_TABULATED = 2**22


class Terms:
    """A function of a whole number from 0 to `largest`, in fixed point, worked out on need."""

    def __init__(self, function: Callable[[Array], Array], largest: int, scale: float) -> None:
        self._function, self._scale = function, scale
        size = largest + 1 if largest <= _TABULATED else 0
        self._values, self._known = np.zeros(size, np.int64), np.zeros(size, bool)
        self._complete = False

    def fixed(self, keys: Array) -> Array:
        return np.rint(self._function(keys) * self._scale).astype(np.int64)

    def completed(self) -> "Terms":
        """Work out every value now, which spares a check on each look-up."""
        self._values, self._complete = self.fixed(np.arange(len(self._values))), True
        return self

    def sums(self, keys: Array, row_starts: Array, column_starts: Array) -> Array:
        """The sum of the terms in each block of a 2-D array."""
        values = self._values
        if not len(values):
            distinct, positions = np.unique(keys, return_inverse=True)
            values, keys = self.fixed(distinct), positions.reshape(keys.shape)
        elif not self._complete and len(new := np.unique(keys[~self._known[keys]])):
            values[new] = self.fixed(new)
            self._known[new] = True
        return _block_sums(np.ascontiguousarray(keys), values, row_starts, column_starts)

    def total(self, keys: Array) -> int:
        return int(self.fixed(keys).sum())


class Scorer:
    """Scores one table's tiles. In its formulas W is a first column, X a second, Y `within`."""

    def __init__(self, rows: int, chance: bool) -> None:
        self.rows, self.chance = rows, chance
        self.scale = 2.0 ** (60 - math.frexp(rows * math.log(rows + 2))[1])
        self.terms = Terms(lambda c: c * np.log(np.maximum(c, 1)), rows, self.scale)
        self.terms = self.terms.completed() if rows <= 2**20 else self.terms
        self.whole = self.terms.total(np.array([rows]))
        self._shuffles: dict[bytes, Terms] = {}

    def nats(self, fixed: Array | int) -> Array:
        return np.asarray(np.maximum(fixed, 0) / (self.scale * self.rows))

    def full_sums(self, counts: Counts | Contingency) -> Array:
        """Σ c ln c over the cells of each pair's table."""
        if isinstance(counts, Contingency):
            return np.array([[self.terms.total(counts.counts)]])
        table, firsts, seconds = counts
        return self.terms.sums(table.reshape(-1, table.shape[2]), firsts * table.shape[1], seconds)

    def conditional(self, counts: Counts | Contingency) -> Array:
        """I(X; Y | W) and its mean under shuffling within W, for one W: shape (2, seconds)."""
        if isinstance(counts, Contingency):
            return self._of_cells(counts.marginal([2, 1, 0]))[:, 0]
        table, firsts, seconds = counts
        pairs, margins = table.sum(axis=1), table[:, :, : seconds[1]].sum(axis=2)
        sizes = margins.sum(axis=1)
        fixed = self.full_sums(counts) - self.terms.sums(pairs, firsts, seconds)
        information = self.nats(fixed + (self.terms.total(sizes) - self.terms.total(margins)))
        keys = pairs + starts_of(sizes + 1)[:-1, None]
        return np.concatenate([information, self._expected(margins, keys, firsts, seconds)])

    def joint(self, counts: Counts | Contingency) -> Array:
        """I(W, X; Y), its mean under shuffling Y, and H(W, X, Y): shape (3, firsts, seconds)."""
        full = self.full_sums(counts)
        entropy = self.nats(self.whole - full)
        if isinstance(counts, Contingency):
            return np.array([*self._of_cells(counts.grouped([[0, 2], [1]])), entropy])
        table, firsts, seconds = counts
        pairs, margin = table.sum(axis=1), table[: firsts[1], :, : seconds[1]].sum(axis=(0, 2))
        fixed = (
            full - self.terms.sums(pairs, firsts, seconds) + (self.whole - self.terms.total(margin))
        )
        return np.array(
            [self.nats(fixed), self._expected(margin[None], pairs, firsts, seconds), entropy]
        )

    def between(self, counts: Counts | Contingency) -> Array:
        """I(X; W) and its mean under shuffling, for one W and a constant Y: shape (2, seconds)."""
        if isinstance(counts, Contingency):
            return self.conditional(counts.marginal([1, 0, 2]))
        return self.conditional(
            Counts(counts.table.swapaxes(0, 1), np.arange(2), counts.second_starts)
        )

    def _of_cells(self, cells: Contingency) -> Array:
        return np.array(
            [[[formulas.information(cells)]], [[expected_information(cells) if self.chance else 0]]]
        )

    def _expected(self, margins: Array, keys: Array, firsts: Array, seconds: Array) -> Array:
        """`margins` has Y's counts by stratum, and a key is a count plus its stratum's start."""
        if not self.chance:
            return np.zeros((len(firsts) - 1, len(seconds) - 1))
        name = margins.tobytes()
        terms = self._shuffles.get(name)
        if terms is None:
            ordered, sizes = np.sort(margins), margins.sum(axis=1)
            starts = starts_of(sizes + 1)

            def term(keys: Array) -> Array:
                strata = starts.searchsorted(keys, "right") - 1
                return expected_by_level(keys - starts[strata], strata, ordered, sizes)

            terms = Terms(term, int(starts[-1]), self.scale)
            self._shuffles = {name: terms}
        return self.nats(terms.sums(keys, firsts, seconds))


def corrected(scores: Array) -> Array:
    """Information less its mean under shuffling, and 0 where only rounding parts the two."""
    difference = scores[0] - scores[1]
    return np.where((abs(difference) < 1e-13) & (scores[1] > 0), 0.0, difference)


def _block_sums_in_numpy(keys: Array, values: Array, rows: Array, columns: Array) -> Array:
    return np.add.reduceat(np.add.reduceat(values[keys], rows[:-1]), columns[:-1], axis=1)


@kernel(
    python_seconds=lambda keys, *_: 1e-6 * (keys.size / 20),
    compile_seconds=1,
    plain=_block_sums_in_numpy,
)
def _block_sums(keys: Array, values: Array, rows: Array, columns: Array) -> Array:
    sums = np.zeros((len(rows) - 1, len(columns) - 1), np.int64)
    running = np.empty(keys.shape[1], np.int64)
    for i in range(len(sums)):
        running[:] = 0
        for row in range(rows[i], rows[i + 1]):
            for column in range(len(running)):
                running[column] += values[np.uint64(keys[row, column])]
        for j in range(len(columns) - 1):
            total = 0
            for column in range(columns[j], columns[j + 1]):
                total += running[np.uint64(column)]
            sums[i, j] = total
    return sums
