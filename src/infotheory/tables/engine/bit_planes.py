"""Counting by AND and popcount. A plane has one bit a row, set where a column has one level.

Rows are sorted by class (a combination of the levels of `Within`), and each class starts a new
block of words, so one pass over two planes gives their count in every class.
"""

from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner, kernel
from infotheory._base.threads import thread_map
from infotheory.tables.engine.tiles import PLANE_LEVELS, Tile, starts_of

_WORD_BITS = 64
#: Words in a block. `_count_overlaps` is unrolled for this number.
_BLOCK_WORDS = 8
#: Values that one thread packs at a time.
_PACKED_VALUES = 2**22
#: First planes from which a block of second planes is worth copying to whole cache lines.
_REUSE = 32
#: Second planes that are counted at a time, when they are copied and when they are not.
_COPIED_PLANES = 256
_UNCOPIED_PLANES = 4096
_CACHE_LINE_WORDS = 8


class BitPlanes(NamedTuple):
    """The planes of every column with few levels, for one division of the rows into classes."""

    #: One row a word and one column a plane. Columns are ordered by size, as they are in tiles.
    words: Array
    #: For each column of the table, the plane of its level 0, or -1 if it has no planes.
    first_planes: Array
    #: The first word of each class.
    class_starts: Array

    @classmethod
    def pack(
        cls, matrix: Array, sizes: Array, classes: Array, class_count: int, n_jobs: int | None
    ) -> "BitPlanes | None":
        """Planes for the rows of `matrix` and for the constant column that follows them.

        None if the classes are so small that the planes would be mostly padding.
        """
        features, rows = matrix.shape
        class_rows = np.bincount(classes, minlength=class_count)
        blocks = -(-class_rows // (_WORD_BITS * _BLOCK_WORDS))
        class_starts = starts_of(blocks * _BLOCK_WORDS)
        if _WORD_BITS * class_starts[-1] > max(2 * rows, 2048):
            return None

        columns = np.argsort(sizes[:features], kind="stable")
        columns = columns[sizes[columns] <= PLANE_LEVELS]
        starts = starts_of(sizes[columns])
        first_planes = np.full(len(sizes), -1)
        first_planes[columns] = starts[:-1]
        first_planes[features] = starts[-1]
        words = np.zeros((class_starts[-1], starts[-1] + 1), np.uint64)
        words[:, first_planes[features]] = np.iinfo(np.uint64).max

        order = np.argsort(classes, kind="stable")
        row_starts = starts_of(class_rows)

        def pack_part(part: slice) -> None:
            _pack(matrix, columns[part], starts[part], order, row_starts, class_starts, words)

        step = max(16, _PACKED_VALUES // rows)
        thread_map(pack_part, [slice(i, i + step) for i in range(0, len(columns), step)], n_jobs)
        return cls(words, first_planes, class_starts)

    def has(self, column: int) -> bool:
        return bool(self.first_planes[column] >= 0)

    def split_by(self, column: int, size: int) -> "BitPlanes":
        """The planes with the classes repeated for each level of `column`, masked to its rows."""
        first = self.first_planes[column]
        masks = self.words[:, first : first + size].T
        words = (masks[:, :, None] & self.words).reshape(-1, self.words.shape[1])
        class_starts = starts_of(np.tile(np.diff(self.class_starts), size))
        return BitPlanes(words, self.first_planes, class_starts)

    def count_tile(self, tile: Tile, sizes: Array) -> Array | None:
        """The tile's cells, or None unless its columns have planes, the seconds' in a row."""
        firsts = self.first_planes[tile.firsts]
        seconds = self.first_planes[tile.seconds]
        second_starts = starts_of(sizes[tile.seconds])
        in_a_row = np.array_equal(seconds - seconds[0], second_starts[:-1])
        if firsts.min() < 0 or seconds[0] < 0 or not in_a_row:
            return None
        first_sizes = sizes[tile.firsts]
        first_starts = starts_of(first_sizes)
        planes = (firsts - first_starts[:-1]).repeat(first_sizes) + np.arange(first_starts[-1])
        table = np.zeros((len(planes), len(self.class_starts) - 1, second_starts[-1]), np.int64)
        _count_overlaps(self.words, planes, seconds[0], self.class_starts, table)
        return table


def _pack_seconds(matrix: Array, columns: Array, *_: Any) -> float:
    return float(2e-6 * matrix.shape[1] * len(columns))


@kernel(python_seconds=_pack_seconds, compile_seconds=1)
def _pack(
    matrix: Array,
    columns: Array,
    first_planes: Array,
    order: Array,
    row_starts: Array,
    class_starts: Array,
    out: Array,
) -> None:
    """Set each row's bit in its level's plane. Rows go in `order`, each class from its own word."""
    for k in range(len(columns)):
        codes = matrix[columns[k]]
        first_plane = np.uint64(first_planes[k])
        for c in range(len(row_starts) - 1):
            for row in range(row_starts[c], row_starts[c + 1], _WORD_BITS):
                word = class_starts[c] + (row - row_starts[c]) // _WORD_BITS
                for bit in range(min(_WORD_BITS, row_starts[c + 1] - row)):
                    code = codes[np.uint64(order[np.uint64(row + bit)])]
                    out[word, first_plane + np.uint64(code)] |= np.uint64(1) << np.uint64(bit)


@inner
def _popcount(x: np.uint64) -> np.uint64:
    """The set bits. LLVM knows this idiom, and makes it one instruction."""
    x = x - ((x >> np.uint64(1)) & np.uint64(0x5555555555555555))
    x = (x & np.uint64(0x3333333333333333)) + ((x >> np.uint64(2)) & np.uint64(0x3333333333333333))
    x = (x + (x >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (x * np.uint64(0x0101010101010101)) >> np.uint64(56)


def _overlaps_seconds(words: Array, firsts: Array, second: int, starts: Array, out: Array) -> float:
    return float(4e-6 * len(words) * len(firsts) * out.shape[2])


@kernel(python_seconds=_overlaps_seconds, compile_seconds=1)
def _count_overlaps(
    words: Array, firsts: Array, second: int, class_starts: Array, out: Array
) -> None:
    """Add to `out` the rows that each plane in `firsts` shares with those from `second` on."""
    copy = np.empty((_BLOCK_WORDS, _COPIED_PLANES + _CACHE_LINE_WORDS), np.uint64)
    aligned = int(-np.int64(copy.ctypes.data) // 8 % _CACHE_LINE_WORDS)
    reused = len(firsts) > _REUSE
    step = _COPIED_PLANES if reused else _UNCOPIED_PLANES
    for start in range(0, out.shape[2], step):
        width = min(step, out.shape[2] - start)
        for c in range(len(class_starts) - 1):
            for word in range(class_starts[c], class_starts[c + 1], _BLOCK_WORDS):
                block = words[word:]
                at = second + start
                if reused:
                    for w in range(_BLOCK_WORDS):
                        source = block[w, at:]
                        destination = copy[w, aligned:]
                        for q in range(width):
                            destination[q] = source[q]
                    block = copy
                    at = aligned
                # With a block's words in registers, the loop over second planes vectorizes.
                b0, b1, b2, b3 = block[0, at:], block[1, at:], block[2, at:], block[3, at:]
                b4, b5, b6, b7 = block[4, at:], block[5, at:], block[6, at:], block[7, at:]
                for p in range(len(firsts)):
                    a0, a1, a2, a3, a4, a5, a6, a7 = words[word : word + _BLOCK_WORDS, firsts[p]]
                    sums = out[p, c, start:]
                    for q in range(width):
                        sums[q] += np.int64(
                            (_popcount(a0 & b0[q]) + _popcount(a1 & b1[q]))
                            + (_popcount(a2 & b2[q]) + _popcount(a3 & b3[q]))
                            + (_popcount(a4 & b4[q]) + _popcount(a5 & b5[q]))
                            + (_popcount(a6 & b6[q]) + _popcount(a7 & b7[q]))
                        )
