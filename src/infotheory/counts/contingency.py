"""The contingency table: what samples are counted into, and what every quantity is read from."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.threads import thread_map
from infotheory.counts.alphabet import Alphabet
from infotheory.counts.counting import OutOfRange, count, join, sum_by
from infotheory.data.columns import Column
from infotheory.data.encoding import Coded, encode, label_order
from infotheory.data.frames import THREADED
from infotheory.data.frequencies import total_of

#: Outcomes up to which an axis's size is cheaper to assume than its greatest code is to find.
_SMALL_ALPHABET = 1024


class Contingency(NamedTuple):
    """A sparse joint table of counts: its occupied cells, each once, sorted by their codes.

    The counts may be weights or probabilities, since every formula divides by their total.
    """

    #: int64, one row an axis and one column a cell.
    codes: Array
    #: Above 0, in one of the dtypes that `data.frequencies` describes.
    counts: Array
    #: The size of each axis's alphabet, which may hold outcomes that no cell has.
    shape: tuple[int, ...]
    total: Any
    #: What each axis's codes stand for. Empty in a table that only formulas will read.
    alphabets: tuple[Alphabet, ...] = ()

    # Making a table

    @classmethod
    def from_codes(
        cls, columns: Sequence[Coded], weights: Array | None = None, n_jobs: int | None = None
    ) -> "Contingency":
        codes, counts = count(columns, weights, n_jobs)
        return cls(codes, counts, tuple(column.size for column in columns), total_of(counts))

    @classmethod
    def from_columns(
        cls, columns: Sequence[Column], weights: Array | None = None, n_jobs: int | None = None
    ) -> "Contingency":
        """Count the rows. Each alphabet is the outcomes that occur, with missing as one."""
        hashed = sum(len(c.values) for c in columns if c.values.dtype.kind in "fmM")
        try:
            # Guessing the range of an integer column from a sample saves a pass over it.
            if hashed > THREADED:
                coded = thread_map(lambda column: encode(column, guess=True), columns, n_jobs)
            else:
                coded = [encode(column, guess=True) for column in columns]
            table = cls.from_codes(coded, weights, n_jobs)
        except OutOfRange:
            coded = thread_map(encode, columns, n_jobs)
            table = cls.from_codes(coded, weights, n_jobs)
        table, used = table.compact()
        return table._replace(alphabets=tuple(map(Alphabet.of, columns, coded, used)))

    @classmethod
    def from_array(cls, array: Array) -> "Contingency":
        occupied = array != 0
        if array.ndim == 1 and occupied.all():
            return cls(np.arange(len(array))[None], array.copy(), array.shape, total_of(array))
        counts = array[occupied]
        codes = np.array(occupied.nonzero(), np.int64)
        return cls(codes, counts, array.shape, total_of(counts))

    def labeled(self, labels: Iterable[Sequence[Any]] | None = None) -> "Contingency":
        """The table with these labels on its axes; by default, the codes themselves."""
        if labels is None:
            labels = map(range, self.shape)
        return self._replace(alphabets=tuple(map(Alphabet, labels)))

    def is_sound(self) -> bool:
        """Whether cells that came from outside keep the promises that kernels rely on."""
        codes = self.codes
        counts = self.counts
        if not (isinstance(codes, np.ndarray) and codes.dtype == np.int64):
            return False
        if not (isinstance(counts, np.ndarray) and counts.dtype in (np.int64, np.float64, object)):
            return False
        if counts.ndim != 1 or codes.shape != (len(self.shape), len(counts)) or not codes.size:
            return False
        if counts.dtype == object and set(map(type, counts)) != {int}:
            return False
        if codes.min() < 0 or np.any(codes.max(axis=1) >= self.shape):
            return False
        # Each cell must pass the one before it on the first axis where the two differ.
        steps = np.diff(codes)
        leading_steps = np.take_along_axis(steps, (steps != 0).argmax(axis=0)[None], axis=0)
        return bool(np.all(leading_steps > 0) and counts.min() > 0 and counts.max() < math.inf)

    # Reading it

    def to_array(self) -> Array:
        check_fits(8 * math.prod(self.shape), "the dense table", "use to_frame() or a marginal")
        array = np.zeros(self.shape, self.counts.dtype)
        array[tuple(self.codes)] = self.counts
        return array

    def probabilities(self) -> Array:
        return np.asarray(self.counts / self.total, np.float64)

    def columns(self) -> list[Column]:
        """The distinct rows. Repeated `counts` times, they hold what the counted columns did."""
        pairs = zip(self.alphabets, self.codes, strict=True)
        return [alphabet.column.take(codes) for alphabet, codes in pairs]

    def outcomes(self) -> list[tuple[Any, ...]]:
        """Each cell's labels."""
        pairs = zip(self.alphabets, self.codes.tolist(), strict=True)
        by_axis = [[alphabet.labels[code] for code in codes] for alphabet, codes in pairs]
        return list(zip(*by_axis, strict=True))

    def axis(self, axis: int) -> Coded:
        """Each cell's code on one axis."""
        size = self.shape[axis]
        if size >= _SMALL_ALPHABET:  # a grouped axis may have a vast alphabet, but small codes
            size = int(self.codes[axis].max()) + 1
        return Coded(self.codes[axis], 0, size)

    def joined(self, axes: Sequence[int]) -> Coded:
        """Each cell's outcome on `axes`, as one code. No axes give one outcome."""
        if not axes:
            return Coded(np.zeros(len(self.counts), np.int64), 0, 1)
        if len(axes) == 1:
            return self.axis(axes[0])
        return join([self.axis(axis) for axis in axes])

    def slices(self) -> Iterator[tuple[slice, Array]]:
        """The positions and the counts of the cells at each outcome of the first axis."""
        starts = np.flatnonzero(np.diff(self.codes[0], prepend=-1, append=-1)).tolist()
        for start, stop in itertools.pairwise(starts):
            yield slice(start, stop), self.counts[start:stop]

    # Marginals

    def margin(self, axes: Sequence[int]) -> Array:
        """The counts of the marginal on `axes`, in no set order and without zeros."""
        if len(set(axes)) == len(self.shape):
            return self.counts
        joined = self.joined(axes)
        counts = sum_by(joined.values, joined.size, self.counts)
        return counts[counts.nonzero()]

    def margin_by_outcome(self, axis: int) -> Array:
        """The count of each outcome in one axis's alphabet."""
        return sum_by(self.codes[axis], self.shape[axis], self.counts)

    def margin_by_cell(self, axes: Sequence[int]) -> Array:
        """For each cell, the count of its outcome in the marginal on `axes`."""
        joined = self.joined(axes)
        return np.asarray(sum_by(joined.values, joined.size, self.counts)[joined.values])

    def marginal(self, axes: Sequence[int]) -> "Contingency":
        """The table of `axes`, in that order, with the others summed out."""
        return self.grouped([[axis] for axis in axes])

    def grouped(self, groups: Sequence[Sequence[int]]) -> "Contingency":
        """A table with one axis for each group of axes. Axes in no group are summed out."""
        if [list(group) for group in groups] == [[axis] for axis in range(len(self.shape))]:
            return self
        codes, counts = count([self.joined(group) for group in groups], self.counts)
        shape = tuple(math.prod(self.shape[axis] for axis in group) for group in groups)
        alphabets: tuple[Alphabet, ...] = ()
        if self.alphabets and all(len(group) == 1 for group in groups):
            alphabets = tuple(self.alphabets[axis] for (axis,) in groups)
        return Contingency(codes, counts, shape, self.total, alphabets)

    # Other tables from this one

    def where(self, keep: Array) -> "Contingency":
        """The table with only the marked cells."""
        counts = self.counts[keep]
        codes = np.ascontiguousarray(self.codes[:, keep])
        return Contingency(codes, counts, self.shape, total_of(counts), self.alphabets)

    def compact(self) -> tuple["Contingency", list[Array]]:
        """The table without unused outcomes, and the old code of each that is kept."""
        codes = self.codes
        kept = []
        for axis in range(len(self.shape)):
            old = self.axis(axis)
            is_used = np.zeros(old.size, bool)
            is_used[old.values] = True
            used = is_used.nonzero()[0]
            kept.append(used)
            if used[-1] >= len(used):
                if codes is self.codes:
                    codes = codes.copy()
                codes[axis] = (is_used.cumsum() - 1)[old.values]
        alphabets = tuple(
            Alphabet(alphabet.column.take(used))
            for alphabet, used in zip(self.alphabets, kept, strict=False)
        )
        return Contingency(codes, self.counts, tuple(map(len, kept)), self.total, alphabets), kept

    def sorted(self, axes: Sequence[int] | None = None) -> "Contingency":
        """Sort the labels of `axes`, or of all, so that the order of the rows leaves no trace."""
        alphabets = list(self.alphabets)
        codes = list(self.codes)
        for axis in range(len(codes)) if axes is None else axes:
            labels = alphabets[axis].labels
            order = label_order(labels)
            alphabets[axis] = Alphabet([labels[code] for code in order])
            codes[axis] = np.argsort(order)[codes[axis]]
        return _recounted(codes, self.counts, self.shape, alphabets)

    def aligned(self, other: "Contingency") -> "Contingency":
        """`other`, recoded to this table's outcomes followed by those that only it has."""
        pairs = zip(self.alphabets, other.alphabets, strict=True)
        if all(mine is theirs or mine.labels == theirs.labels for mine, theirs in pairs):
            return other
        recoded = self._recoded(other)
        return _recounted(recoded.codes, recoded.counts, recoded.shape, recoded.alphabets)

    def merge(self, other: "Contingency") -> "Contingency":
        """The sum of two tables, matched by label."""
        return self.plus(self._recoded(other))

    def plus(self, other: "Contingency") -> "Contingency":
        """The sum of two tables whose codes mean the same. `other` may know more outcomes."""
        counts = np.concatenate([self.counts, other.counts])
        if counts.dtype != np.float64:
            total = self.total + other.total
            fits_a_dtype = type(total) is float or total < 2**63
            counts = counts.astype(type(total) if fits_a_dtype else object)
        codes = np.concatenate([self.codes, other.codes], axis=1)
        return _recounted(codes, counts, tuple(map(max, self.shape, other.shape)), other.alphabets)

    def _recoded(self, other: "Contingency") -> "Contingency":
        """As `aligned`, with the cells left unsorted."""
        alphabets, places = zip(*map(Alphabet.union, self.alphabets, other.alphabets), strict=True)
        codes = np.array([place[old] for place, old in zip(places, other.codes, strict=True)])
        shape = tuple(alphabet.size for alphabet in alphabets)
        return Contingency(codes, other.counts, shape, other.total, alphabets)


def _recounted(
    codes: Iterable[Array], counts: Array, shape: Sequence[int], alphabets: Sequence[Alphabet]
) -> Contingency:
    """A table from cells in any order. Cells that meet add up."""
    columns = [Coded(row, 0, size) for row, size in zip(codes, shape, strict=True)]
    return Contingency.from_codes(columns, counts)._replace(alphabets=tuple(alphabets))
