"""A sparse table of counts, without names or labels: what every formula and estimator reads."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory.counts.counting import count, join, sum_by
from infotheory.data.encoding import Coded
from infotheory.data.frequencies import total_of


class Contingency(NamedTuple):
    """The occupied cells of a table, each once, sorted by their codes."""

    #: int64, one row an axis and one column a cell.
    codes: Array
    #: Above 0, in one of the dtypes that `masses` describes.
    counts: Array
    #: The size of each axis's alphabet, which may hold outcomes that no cell has.
    shape: tuple[int, ...]
    total: Any

    @classmethod
    def from_codes(cls, columns: Sequence[Coded], weights: Array | None = None) -> "Contingency":
        codes, counts = count(columns, weights)
        return cls(codes, counts, tuple(column.size for column in columns), total_of(counts))

    @classmethod
    def from_array(cls, table: Array) -> "Contingency":
        occupied = table != 0
        if table.ndim == 1 and occupied.all():
            return cls(np.arange(len(table))[None], table.copy(), table.shape, total_of(table))
        counts = table[occupied]
        codes = np.flatnonzero(occupied)[None] if table.ndim == 1 else np.array(occupied.nonzero())
        return cls(codes.astype(np.int64, copy=False), counts, table.shape, total_of(counts))

    def to_array(self) -> Array:
        check_fits(8 * math.prod(self.shape), "the dense table", "use to_frame() or a marginal")
        table = np.zeros(self.shape, self.counts.dtype)
        table[tuple(self.codes)] = self.counts
        return table

    def probabilities(self) -> Array:
        return np.asarray(self.counts / self.total, np.float64)

    def axis(self, axis: int) -> Coded:
        size = self.shape[axis]  # a grouped axis may have a vast alphabet, but its codes are small
        return Coded(self.codes[axis], 0, size if size < 1024 else int(self.codes[axis].max()) + 1)

    def joined(self, axes: Sequence[int]) -> Coded:
        """Each cell's outcome on `axes`, as one code. No axes give one outcome."""
        if not axes:
            return Coded(np.zeros(len(self.counts), np.int64), 0, 1)
        return self.axis(axes[0]) if len(axes) == 1 else join([self.axis(a) for a in axes])

    def margin(self, axes: Sequence[int]) -> Array:
        """The counts of the marginal on `axes`, in no set order and without zeros."""
        if len(set(axes)) == len(self.shape):
            return self.counts
        joined = self.joined(axes)
        counts = sum_by(joined.values, joined.size, self.counts)
        return counts[counts.nonzero()]

    def margin_by_cell(self, axes: Sequence[int]) -> Array:
        """For each cell, the count of its outcome in the marginal on `axes`."""
        joined = self.joined(axes)
        return np.asarray(sum_by(joined.values, joined.size, self.counts)[joined.values])

    def marginal(self, axes: Sequence[int]) -> "Contingency":
        return self.grouped([[axis] for axis in axes])

    def grouped(self, groups: Sequence[Sequence[int]]) -> "Contingency":
        """A table with one axis for each group of axes. Axes in no group are summed out."""
        if [list(group) for group in groups] == [[axis] for axis in range(len(self.shape))]:
            return self
        codes, counts = count([self.joined(group) for group in groups], self.counts)
        shape = tuple(math.prod(self.shape[axis] for axis in group) for group in groups)
        return Contingency(codes, counts, shape, self.total)

    def slices(self) -> Iterator[tuple[slice, Array]]:
        """The positions and the counts of the cells at each outcome of the first axis."""
        starts = np.flatnonzero(np.diff(self.codes[0], prepend=-1, append=-1)).tolist()
        return ((part, self.counts[part]) for part in map(slice, starts, starts[1:]))

    def where(self, keep: Array) -> "Contingency":
        counts = self.counts[keep]
        return Contingency(
            np.ascontiguousarray(self.codes[:, keep]), counts, self.shape, total_of(counts)
        )

    def compact(self) -> tuple["Contingency", list[Array]]:
        """The table without unused outcomes, and the old code of each that is kept."""
        codes, kept = self.codes, []
        for axis in range(len(self.shape)):
            old = self.axis(axis)
            used = np.zeros(old.size, bool)
            used[old.values] = True
            kept.append(used.nonzero()[0])
            if kept[-1][-1] >= len(kept[-1]):
                codes = codes.copy() if codes is self.codes else codes
                codes[axis] = (used.cumsum() - 1)[old.values]
        return Contingency(codes, self.counts, tuple(map(len, kept)), self.total), kept

    def recoded(self, maps: Iterable[Array], shape: Sequence[int]) -> "Contingency":
        """The table with code ``c`` of each axis replaced by ``map[c]``. Cells that meet add up."""
        columns = zip(maps, self.codes, shape, strict=True)
        return Contingency.from_codes(
            [Coded(new[old], 0, n) for new, old, n in columns], self.counts
        )

    def plus(self, other: "Contingency") -> "Contingency":
        """The sum of two tables whose codes mean the same."""
        counts = np.concatenate([self.counts, other.counts])
        if counts.dtype != np.float64:
            total = self.total + other.total
            counts = counts.astype(type(total) if type(total) is float or total < 2**63 else object)
        codes = np.concatenate([self.codes, other.codes], axis=1)
        sizes = map(max, self.shape, other.shape)
        columns = [Coded(row, 0, size) for row, size in zip(codes, sizes, strict=True)]
        return Contingency.from_codes(columns, counts)
