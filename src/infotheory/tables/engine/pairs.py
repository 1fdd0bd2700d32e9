"""The pair-counting engine: the counts of many columns against many, within the levels of one more.

Columns of few levels are counted as bit-planes, one for each level, by AND and popcount. The
others go through histograms, and a pair too large for a table is counted as sparse cells.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.kernels import inner, kernel
from infotheory._base.threads import thread_map
from infotheory.counts.contingency import Contingency
from infotheory.data.encoding import Coded

#: Levels up to which a column may be counted as bit-planes.
PLANE_LEVELS = 24
#: Cells in a tile, so that its counts stay in cache; and in the largest table of one pair.
TILE_CELLS, MOST_CELLS = 2**16, 2**22
_WORDS = 8


class Tile(NamedTuple):
    """Two lists of columns, and the column within whose levels they are counted."""

    firsts: Array
    seconds: Array
    within: int


class Counts(NamedTuple):
    """The tables of a tile, side by side. Axes: first columns' levels, `within`, second's."""

    table: Array
    first_starts: Array
    second_starts: Array

    def plus(self, other: "Counts") -> "Counts":
        return self._replace(table=self.table + other.table)

    def cells(self, first: int, second: int) -> Contingency:
        rows, columns = self.first_starts[first:], self.second_starts[second:]
        return Contingency.from_array(self.table[rows[0] : rows[1], :, columns[0] : columns[1]])


def starts_of(sizes: Array) -> Array:
    return np.concatenate(([0], sizes.cumsum()))


def groups_of(columns: Array, sizes: Array, levels: int, most: int) -> Iterator[Array]:
    """`columns` by size, in runs of one kind, with about `levels` levels and at `most` so many."""
    columns = columns[np.argsort(sizes[columns], kind="stable")]
    own = sizes[columns]
    kinds = np.where(own > 256, np.arange(2, len(own) + 2), own > PLANE_LEVELS)
    breaks = np.diff(kinds) | np.diff(own.cumsum() // max(levels, 1))
    breaks |= np.diff(np.arange(len(own)) // max(most, 1))
    bounds = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(own)]
    return (columns[a:b] for a, b in itertools.pairwise(bounds) if a < b)


class Codes:
    """Encoded columns in memory: a byte a value in `matrix`, but for those kept `apart`.

    The first column after those of `matrix` is constant.
    """

    def __init__(self, matrix: Array, apart: dict[int, Array], sizes: Array) -> None:
        self.matrix, self.apart, self.sizes, self.rows = matrix, apart, sizes, matrix.shape[1]
        self._planes: dict[int, tuple[Array, Array, Array]] = {}

    def column(self, j: int) -> Array:
        return self.apart[j] if j in self.apart else self.matrix[j]

    def store(self, j: int, codes: Array) -> None:
        if codes.dtype == np.uint8:
            self.matrix[j] = codes
        else:
            self.apart[j] = codes

    def has_planes(self, column: int, within: int) -> bool:
        return within in self._planes and bool(self._planes[within][1][column] >= 0)

    def prepare_planes(self, within: int, n_jobs: int | None) -> None:
        """Build bit-planes for later tiles, which pays if each column is in several pairs."""
        classes = self.column(within)
        counts = np.bincount(classes, minlength=self.sizes[within])
        words = starts_of(-(-counts // (64 * _WORDS)) * _WORDS)  # each class starts a new block
        if within in self._planes or 64 * words[-1] > max(2 * self.rows, 2048):
            return
        columns = np.argsort(self.sizes[: len(self.matrix)], kind="stable")
        columns = columns[self.sizes[columns] <= PLANE_LEVELS]
        starts, first_planes = starts_of(self.sizes[columns]), np.full(len(self.sizes), -1)
        first_planes[columns] = starts[:-1]
        order = np.argsort(classes, kind="stable")
        bounds = starts_of(counts)
        planes = np.zeros((words[-1], starts[-1] + 1), np.uint64)
        planes[:, -1], first_planes[len(self.matrix)] = 2**64 - 1, starts[-1]  # the constant

        def pack(part: slice) -> None:
            _pack(self.matrix, columns[part], starts[part], order, bounds, words, planes)

        step = max(16, 2**22 // self.rows)
        thread_map(pack, [slice(i, i + step) for i in range(0, len(columns), step)], n_jobs)
        self._planes[within] = planes, first_planes, words

    def count(self, tile: Tile) -> Counts | Contingency:
        """Sparse cells come for a tile of one pair only, with the axes of `Counts`."""
        firsts, seconds, within = tile
        first_starts, second_starts = starts_of(self.sizes[firsts]), starts_of(self.sizes[seconds])
        shape = int(first_starts[-1]), int(self.sizes[within]), int(second_starts[-1])
        if is_sparse_tile(tile, self.sizes):
            axes = (int(firsts[0]), within, int(seconds[0]))
            return Contingency.from_codes(
                [Coded(self.column(j), 0, int(self.sizes[j])) for j in axes]
            )
        table = np.zeros(shape, np.int64)
        if within in self._planes:
            planes, first_planes, words = self._planes[within]
            left, right = first_planes[firsts], first_planes[seconds]
            in_a_row = np.array_equal(right - right[0], second_starts[:-1])
            if left.min() >= 0 and right[0] >= 0 and in_a_row:
                chosen = (left - first_starts[:-1]).repeat(self.sizes[firsts]) + np.arange(shape[0])
                _overlaps(planes, chosen, right[0], words, table)
                return Counts(table, first_starts, second_starts)
        classes = self.column(within)
        for first, start, stop in zip(
            firsts.tolist(), first_starts, first_starts[1:], strict=False
        ):
            anchor = (self.column(first) * np.uint32(shape[1]) + classes).astype(
                np.uint32, copy=False
            )
            self._count_against(
                anchor, seconds, second_starts, table[start:stop].reshape(-1, shape[2])
            )
        return Counts(table, first_starts, second_starts)

    def _count_against(self, anchor: Array, seconds: Array, starts: Array, out: Array) -> None:
        if len(seconds) == 1:
            matrix, seconds = self.column(int(seconds[0]))[None], np.zeros(1, np.int64)
        else:
            matrix = self.matrix
        _histograms(anchor, read_only(matrix), seconds, starts, out)


def is_sparse_tile(tile: Tile, sizes: Array) -> bool:
    if len(tile.firsts) > 1 or len(tile.seconds) > 1:
        return False
    return (
        int(sizes[tile.firsts[0]]) * int(sizes[tile.within]) * int(sizes[tile.seconds[0]])
        > MOST_CELLS
    )


@kernel(
    python_seconds=lambda anchor, matrix, columns, *_: 1e-6 * (len(anchor) * len(columns) / 2),
    compile_seconds=1,
)
def _histograms(anchor: Array, matrix: Array, columns: Array, starts: Array, out: Array) -> None:
    for k in range(len(columns)):
        codes, size = matrix[columns[k]], starts[k + 1] - starts[k]
        table = np.zeros(len(out) * size, np.int64)
        for i in range(len(anchor)):
            table[np.uint64(anchor[i]) * np.uint64(size) + np.uint64(codes[i])] += 1
        for level in range(len(out)):
            for code in range(size):
                out[level, starts[k] + code] = table[level * size + code]


@kernel(
    python_seconds=lambda matrix, columns, *_: 1e-6 * (2 * matrix.shape[1] * len(columns)),
    compile_seconds=1,
)
def _pack(
    matrix: Array,
    columns: Array,
    starts: Array,
    order: Array,
    bounds: Array,
    words: Array,
    out: Array,
) -> None:
    """Set each row's bit in its level's plane. Rows go in `order`, each class from its own word."""
    for k in range(len(columns)):
        codes, start = matrix[columns[k]], np.uint64(starts[k])
        for c in range(len(bounds) - 1):
            for first in range(bounds[c], bounds[c + 1], 64):
                word = words[c] + (first - bounds[c]) // 64
                for bit in range(min(64, bounds[c + 1] - first)):
                    code = codes[np.uint64(order[np.uint64(first + bit)])]
                    out[word, start + np.uint64(code)] |= np.uint64(1) << np.uint64(bit)


@inner
def _ones(x: np.uint64) -> np.uint64:
    """The set bits. LLVM knows this idiom, and makes it one instruction."""
    x = x - ((x >> np.uint64(1)) & np.uint64(0x5555555555555555))
    x = (x & np.uint64(0x3333333333333333)) + ((x >> np.uint64(2)) & np.uint64(0x3333333333333333))
    x = (x + (x >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (x * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel(
    python_seconds=lambda planes, firsts, second, words, out: (
        1e-6 * (4 * len(planes) * len(firsts) * out.shape[2])
    ),
    compile_seconds=1,
)
def _overlaps(planes: Array, firsts: Array, second: int, words: Array, out: Array) -> None:
    """Add to `out` the rows that each plane in `firsts` shares with those from `second` on."""
    copy = np.empty((_WORDS, 264), np.uint64)
    aligned = int(-np.int64(copy.ctypes.data) // 8 % 8)
    reused = len(firsts) > 32  # then a block is worth copying to whole cache lines
    step = 256 if reused else 4096
    for start in range(0, out.shape[2], step):
        width = min(step, out.shape[2] - start)
        for c in range(len(words) - 1):
            for word in range(words[c], words[c + 1], _WORDS):
                block, at = planes[word:], second + start
                if reused:
                    for w in range(_WORDS):
                        source, target = block[w, at:], copy[w, aligned:]
                        for q in range(width):
                            target[q] = source[q]
                    block, at = copy, aligned
                b0, b1, b2, b3 = block[0, at:], block[1, at:], block[2, at:], block[3, at:]
                b4, b5, b6, b7 = block[4, at:], block[5, at:], block[6, at:], block[7, at:]
                for p in range(len(firsts)):
                    a0, a1, a2, a3, a4, a5, a6, a7 = planes[word : word + _WORDS, firsts[p]]
                    sums = out[p, c, start:]
                    for q in range(width):
                        sums[q] += np.int64(
                            (_ones(a0 & b0[q]) + _ones(a1 & b1[q]))
                            + (_ones(a2 & b2[q]) + _ones(a3 & b3[q]))
                            + (_ones(a4 & b4[q]) + _ones(a5 & b5[q]))
                            + (_ones(a6 & b6[q]) + _ones(a7 & b7[q]))
                        )
