"""Tiles: the pieces that a job of many pairs is cut into, each small enough to stay in cache.

Columns are known by number, and `sizes` has the number of codes of each.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array

#: Levels up to which a column may be counted as bit-planes.
PLANE_LEVELS = 24
#: Cells in a tile, so that its counts stay in cache.
TILE_CELLS = 2**16
#: Cells in the largest dense table. A pair that needs more keeps only its occupied cells.
MOST_CELLS = 2**22
#: Sorting a row into sparse cells costs about as much as scoring so many dense cells, and setting
#: out to do so as much as so many.
_CELLS_PER_SORTED_ROW = 4
_CELLS_PER_SPARSE_PAIR = 2**15
#: Levels up to which a column's codes are bytes. Only such columns share a tile.
BYTE_LEVELS = 256


class Within(NamedTuple):
    """The columns within whose levels every pair of a tile is counted. Any columns will do."""

    #: Their combinations of levels are the strata.
    given: tuple[int, ...]
    target: int

    def columns(self) -> tuple[int, ...]:
        return (*self.given, self.target)

    def strata(self, sizes: Array) -> int:
        return math.prod(int(sizes[j]) for j in self.given)

    def size(self, sizes: Array) -> int:
        return self.strata(sizes) * int(sizes[self.target])


class Tile(NamedTuple):
    """Each of the columns `firsts` against each of `seconds`."""

    firsts: Array
    seconds: Array
    within: Within
    #: Whether it is one pair with so many cells for its rows that most would be empty.
    is_thin: bool = False

    @classmethod
    def of_pair(cls, first: int, second: int, within: Within, is_thin: bool = False) -> "Tile":
        return cls(np.array([first]), np.array([second]), within, is_thin)

    def pairs(self) -> int:
        return len(self.firsts) * len(self.seconds)

    def cells(self, sizes: Array) -> int:
        levels = int(sizes[self.firsts].sum()) * int(sizes[self.seconds].sum())
        return levels * self.within.size(sizes)

    def is_sparse(self, sizes: Array) -> bool:
        return self.is_thin or (self.pairs() == 1 and self.cells(sizes) > MOST_CELLS)


def starts_of(sizes: Array) -> Array:
    """Where each of some parts starts when they lie end to end, and where the last one stops."""
    return np.concatenate(([0], sizes.cumsum()))


def tiles_against(
    first: int,
    columns: Array,
    within: Within,
    sizes: Array,
    most_columns: int,
    rows: int = MOST_CELLS,
) -> list[Tile]:
    """Tiles that hold `first` against each of `columns` once."""
    levels = TILE_CELLS // (int(sizes[first]) * within.size(sizes))
    groups = _groups(columns, sizes, levels, most_columns)
    tiles = (Tile(np.array([first]), group, within) for group in groups)
    return list(_split_large(tiles, sizes, rows))


def tiles_of_pairs(columns: Array, within: Within, sizes: Array, rows: int) -> list[Tile]:
    """Tiles that hold every pair of `columns`. One with equal lists holds each pair twice."""
    levels = int(math.sqrt(TILE_CELLS / math.sqrt(within.size(sizes))))
    groups = _groups(columns, sizes, levels, len(columns))
    pairs = itertools.combinations_with_replacement(groups, 2)
    tiles = (Tile(firsts, seconds, within) for firsts, seconds in pairs)
    return list(_split_large(tiles, sizes, rows))


def _groups(columns: Array, sizes: Array, levels: int, most_columns: int) -> list[Array]:
    """`columns` by size, in runs that are counted in one way and have about `levels` levels."""
    columns = columns[np.argsort(sizes[columns], kind="stable")]
    own = sizes[columns]
    if len(own) <= most_columns and own.sum() < levels and own.max(initial=0) <= PLANE_LEVELS:
        return [columns]  # as in the thousands of small scans of a search
    leaves_planes = np.diff(own > PLANE_LEVELS)
    stands_alone = own[1:] > BYTE_LEVELS
    full_of_levels = np.diff(own.cumsum() // max(levels, 1)) > 0
    full_of_columns = np.diff(np.arange(len(own)) // max(most_columns, 1)) > 0
    breaks = leaves_planes | stands_alone | full_of_levels | full_of_columns
    return np.split(columns, np.flatnonzero(breaks) + 1)


def _split_large(tiles: Iterable[Tile], sizes: Array, rows: int) -> Iterator[Tile]:
    """The tiles, with any that is too large or too empty for one table taken apart into pairs."""
    most_per_pair = _CELLS_PER_SORTED_ROW * rows + _CELLS_PER_SPARSE_PAIR
    for tile in tiles:
        if tile.cells(sizes) <= min(MOST_CELLS, most_per_pair * tile.pairs()):
            yield tile
            continue
        for i, first in enumerate(tile.firsts):
            seconds = tile.seconds[i:] if tile.firsts is tile.seconds else tile.seconds
            for second in seconds:
                pair = Tile.of_pair(first, second, tile.within)
                yield pair._replace(is_thin=pair.cells(sizes) > most_per_pair)
