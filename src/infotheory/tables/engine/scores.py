"""The exact sums by which a whole tile of counts becomes information, in nats.

n·H = n ln n − Σ c ln c, so each measure is a few sums of one term a count. The terms are held as
fixed-point integers: their sums are exact, so equal columns tie exactly, however they are coded.
The mean under shuffling is such a sum too, with one term for each level's count.
"""

import copy
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import kernel
from infotheory.estimators.chance import expected_by_level
from infotheory.tables.engine.tiles import starts_of

#: Nats below which a difference is only rounding error.
ROUNDING = 1e-13
#: Keys up to which terms are kept in a table.
_TABULATED = 2**22
#: Rows up to which working out every c ln c at once is cheaper than checking each look-up.
_PRECOMPUTED = 2**20
#: The bits that n ln n fills, which leaves room in an int64 to add a few such sums.
_FIXED_BITS = 60


class Information(NamedTuple):
    """Scores in nats, with one entry for each pair or column."""

    plugin: Array
    #: The mean of `plugin` when the target is shuffled within strata, or 0 if it is not wanted.
    chance: Array

    def corrected(self) -> Array:
        """Information less chance, and 0 where only rounding parts the two."""
        difference = self.plugin - self.chance
        return np.where((abs(difference) < ROUNDING) & (self.chance > 0), 0.0, difference)


class Terms:
    """A function of a whole number from 0 to `largest`, in fixed point, worked out on need."""

    def __init__(
        self, function: Callable[[Array], Array], largest: int, scale: float, is_cheap: bool = False
    ) -> None:
        self._is_cheap = is_cheap
        self._function = function
        self._scale = scale
        size = largest + 1 if largest <= _TABULATED else 0
        self._values = np.zeros(size, np.int64)
        self._known = np.zeros(size, bool)
        self._complete = False

    def precompute(self) -> None:
        self._values = self._fixed(np.arange(len(self._values)))
        self._complete = True

    def total(self, keys: Array) -> int:
        return int(self._fixed(keys).sum())

    def block_sums(self, keys: Array, row_starts: Array, column_starts: Array) -> Array:
        """The sum of the terms in each block of a 2-D array."""
        values = self._values
        if not len(values) and self._is_cheap:
            return _sum_blocks(self._fixed(keys), row_starts, column_starts)
        if not len(values):
            distinct, positions = np.unique(keys, return_inverse=True)
            values = self._fixed(distinct)
            keys = positions.reshape(keys.shape)
        elif not self._complete:
            new = np.unique(keys[~self._known[keys]])
            if len(new):
                # In this order, another thread never takes an unwritten value for known.
                values[new] = self._fixed(new)
                self._known[new] = True
        return _block_sums(np.ascontiguousarray(keys), values, row_starts, column_starts)

    def _fixed(self, keys: Array) -> Array:
        return np.rint(self._function(keys) * self._scale).astype(np.int64)


class ShuffleTerms(NamedTuple):
    """What a level adds to n·E[I] under shuffling, by its count and its stratum."""

    terms: Terms
    #: A term's key is the count plus its stratum's offset.
    offsets: Array


class Scorer:
    """The terms that all tiles of one table share."""

    def __init__(self, rows: int, subtracts_chance: bool) -> None:
        self.rows = rows
        self.subtracts_chance = subtracts_chance
        _, bits = math.frexp(rows * math.log(rows + 2))
        self.scale = 2.0 ** (_FIXED_BITS - bits)
        self.count_terms = Terms(_count_log_count, rows, self.scale, is_cheap=True)
        if rows <= _PRECOMPUTED:
            self.count_terms.precompute()
        self._latest_shuffle: dict[bytes, ShuffleTerms] = {}

    def with_chance(self) -> "Scorer":
        """A scorer that shares these terms, and subtracts chance."""
        other = copy.copy(self)
        other.subtracts_chance = True
        return other

    def nats(self, fixed: Array | int) -> Array:
        """A fixed-point sum over all rows, as nats a row. Only rounding makes one negative."""
        return np.asarray(np.maximum(fixed, 0) / (self.scale * self.rows))

    def shuffle_terms(self, margins: Array) -> ShuffleTerms:
        """The terms for a target with these counts: one row a stratum, one column a class.

        The tiles of a scan share their margins, so the latest terms are kept.
        """
        key = np.append(margins.shape, margins).tobytes()
        found = self._latest_shuffle.get(key)
        if found is not None:
            return found
        ordered = np.sort(margins)
        sizes = margins.sum(axis=1)
        starts = starts_of(sizes + 1)

        def term(keys: Array) -> Array:
            strata = starts.searchsorted(keys, "right") - 1
            return expected_by_level(keys - starts[strata], strata, ordered, sizes)

        found = ShuffleTerms(Terms(term, int(starts[-1]), self.scale), starts[:-1])
        self._latest_shuffle = {key: found}
        return found


def _count_log_count(counts: Array) -> Array:
    return np.asarray(counts * np.log(np.maximum(counts, 1)))


def _block_sums_in_numpy(keys: Array, values: Array, rows: Array, columns: Array) -> Array:
    return _sum_blocks(values[keys], rows, columns)


def _sum_blocks(terms: Array, rows: Array, columns: Array) -> Array:
    return np.add.reduceat(np.add.reduceat(terms, rows[:-1]), columns[:-1], axis=1)


def _block_sums_seconds(keys: Array, *_: Any) -> float:
    return 8e-9 * keys.size


@kernel(python_seconds=_block_sums_seconds, compile_seconds=1, plain=_block_sums_in_numpy)
def _block_sums(keys: Array, values: Array, rows: Array, columns: Array) -> Array:
    """Unsigned indexes spare Numba's check for negative ones."""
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
