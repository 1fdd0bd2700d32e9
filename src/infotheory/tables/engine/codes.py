"""Encoded columns in memory, and the one routine that counts a tile of them.

Columns of few levels are counted as bit-planes where those are prepared, and others by histograms.
A pair too large for a table is counted as sparse cells.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.kernels import kernel
from infotheory.tables.engine.bit_planes import BitPlanes
from infotheory.tables.engine.tile_counts import SparseCounts, TileCounts, dense_counts
from infotheory.tables.engine.tiles import MOST_CELLS, Tile, Within, starts_of

#: Packing bit-planes pays once each feature is in so many pairs, with so many values in them all.
_PAIRS_FOR_PLANES = 4
_VALUES_FOR_PLANES = 500_000
#: Each level that masks planes costs one more pass over them. Past this, histograms are quicker.
_MOST_MASKS = 8
#: The time that NumPy takes for a histogram, and for each of its values.
_SECONDS_A_PAIR = 6e-6
_SECONDS_A_VALUE = 4e-9


class RowCounts(NamedTuple):
    """What weighted rows add to a count."""

    counts: Array
    #: The count that is as precise as one independent row.
    per_row: float


class Codes:
    """A byte a value in `matrix`, one row a feature, but for the columns that are kept `apart`.

    Those are the features with wider codes, and the columns that follow the features, of which
    the first is constant.
    """

    def __init__(
        self, matrix: Array, apart: dict[int, Array], sizes: Array, weights: RowCounts | None
    ) -> None:
        self.weights = weights
        self.matrix = matrix
        self.apart = apart
        self.sizes = sizes
        self.rows = matrix.shape[1]
        self._planes: dict[Within, BitPlanes] = {}

    def column(self, j: int) -> Array:
        return self.apart[j] if j in self.apart else self.matrix[j]

    def store(self, j: int, codes: Array) -> None:
        if codes.dtype == np.uint8:
            self.matrix[j] = codes
        else:
            self.apart[j] = codes

    def expect_pairs(self, within: Within, pairs: int, n_jobs: int | None) -> None:
        """Announce that so many pairs will be counted, and pack bit-planes if that pays."""
        reused = pairs >= _PAIRS_FOR_PLANES * len(self.matrix) > 0
        values = pairs * self.rows
        # Planes are slow uncompiled, so they wait until counting without them repays Numba.
        if reused and values > _VALUES_FOR_PLANES and expect_counting(values, pairs):
            self.pack_planes(within, n_jobs)

    def pack_planes(self, within: Within, n_jobs: int | None) -> None:
        class_count = within.size(self.sizes)
        if within in self._planes or class_count > MOST_CELLS or self.weights is not None:
            return
        classes = self._joined(within.columns())
        planes = BitPlanes.pack(self.matrix, self.sizes, classes, class_count, n_jobs)
        if planes is not None:
            self._planes[within] = planes

    def has_planes(self, column: int, within: Within) -> bool:
        return within in self._planes and self._planes[within].has(column)

    def count(self, tile: Tile) -> TileCounts:
        repeats, per_row = self.weights or (None, 1.0)
        if tile.is_sparse(self.sizes):
            return SparseCounts.count(tile, self.column, self.sizes, repeats, per_row)
        planes = self._planes_within(tile.within)
        table = None if planes is None else planes.count_tile(tile, self.sizes)
        if table is None:
            table = self._count_histograms(tile)
        return dense_counts(tile, self.sizes, table, per_row)

    def _planes_within(self, within: Within) -> BitPlanes | None:
        """Planes that were packed for `within`, or for all of it but the first given column."""
        if within in self._planes or not within.given:
            return self._planes.get(within)
        column, *others = within.given
        coarser = self._planes.get(Within(tuple(others), within.target))
        size = int(self.sizes[column])
        if coarser is None or not coarser.has(column) or size > _MOST_MASKS:
            return None
        return coarser.split_by(column, size)

    def _joined(self, columns: Sequence[int]) -> Array:
        """Each row's combination of levels, with the last column varying fastest."""
        varying = [j for j in columns if self.sizes[j] > 1] or columns[:1]
        codes = self.column(varying[0])
        for j in varying[1:]:
            codes = codes * np.uint32(self.sizes[j]) + self.column(j)
        return codes

    def _count_histograms(self, tile: Tile) -> Array:
        row_starts = starts_of(self.sizes[tile.firsts]) * tile.within.size(self.sizes)
        second_starts = starts_of(self.sizes[tile.seconds])
        table = np.zeros((row_starts[-1], second_starts[-1]), np.int64)
        for i, first in enumerate(tile.firsts.tolist()):
            anchor = self._joined([first, *tile.within.columns()]).astype(np.uint32, copy=False)
            own_rows = table[row_starts[i] : row_starts[i + 1]]
            self._count_against(anchor, tile.seconds, second_starts, own_rows)
        return table

    def _count_against(self, anchor: Array, seconds: Array, starts: Array, out: Array) -> None:
        """Count each of `seconds` against the codes `anchor`, which have a row of `out` each."""
        matrix = self.matrix
        if len(seconds) == 1:  # which may be kept apart
            matrix = self.column(seconds.item())[None]
            seconds = np.zeros(1, np.int64)
        _histograms(anchor, read_only(matrix), seconds, starts, self._repeats(), out)

    def _repeats(self) -> Array:
        """Each row's count for a kernel, to which none means 1 for all."""
        return np.empty(0, np.int64) if self.weights is None else self.weights.counts


def expect_counting(values: int, pairs: int) -> bool:
    """Announce histograms of so many values in all, and learn whether they will run compiled."""
    return _histograms.expect(_SECONDS_A_VALUE * values + _SECONDS_A_PAIR * pairs)


def _histograms_seconds(anchor: Array, matrix: Array, columns: Array, *_: Any) -> float:
    return (_SECONDS_A_VALUE * len(anchor) + _SECONDS_A_PAIR) * len(columns)


def _histograms_in_numpy(
    anchor: Array, matrix: Array, columns: Array, starts: Array, repeats: Array, out: Array
) -> None:
    # Floats hold these counts exactly, since their total is far below 2**53.
    weights = repeats.astype(np.float64) if len(repeats) else None
    for k, column in enumerate(columns):
        size = starts[k + 1] - starts[k]
        cells = np.bincount(anchor * size + matrix[column], weights, len(out) * size)
        out[:, starts[k] : starts[k + 1]] = cells.reshape(-1, size)


@kernel(python_seconds=_histograms_seconds, compile_seconds=1, plain=_histograms_in_numpy)
def _histograms(
    anchor: Array, matrix: Array, columns: Array, starts: Array, repeats: Array, out: Array
) -> None:
    for k in range(len(columns)):
        codes = matrix[columns[k]]
        size = starts[k + 1] - starts[k]
        table = np.zeros(len(out) * size, np.int64)  # compact, unlike its place in `out`
        if len(repeats):
            for i in range(len(anchor)):
                table[np.uint64(anchor[i]) * np.uint64(size) + np.uint64(codes[i])] += repeats[i]
        else:
            for i in range(len(anchor)):
                table[np.uint64(anchor[i]) * np.uint64(size) + np.uint64(codes[i])] += 1
        for level in range(len(out)):
            for code in range(size):
                out[level, starts[k] + code] = table[level * size + code]
