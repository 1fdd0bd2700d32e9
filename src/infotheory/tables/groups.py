"""Exhaustive searches for the pairs and the triples of features with the most synergy, in nats."""

import math
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import Axis, TileCounts
from infotheory.tables.engine.tiles import MOST_CELLS, Tile, Within, tiles_of_pairs
from infotheory.tables.independence import pvalue

#: The most groups of each order, and the most cells or rows counted over all triples. Each is
#: some minutes of work on a few cores.
MOST_GROUPS = {2: 10**10, 3: 10**9}
MOST_TRIPLE_CELLS = 5 * 10**10
MOST_TRIPLE_ROWS = 10**13
_GROUP_NAMES = {2: "pairs", 3: "triples"}

#: Synergy is at most each of these conditional informations, so all three must be above 0.
_SYNERGY_BOUNDS = [
    [[Axis.FIRST], [Axis.TARGET], [Axis.GIVEN, Axis.SECOND]],
    [[Axis.SECOND], [Axis.TARGET], [Axis.GIVEN, Axis.FIRST]],
    [[Axis.FIRST], [Axis.SECOND], [Axis.GIVEN, Axis.TARGET]],
]


class Groups(NamedTuple):
    """Groups of features, best first."""

    #: One row a group, with its features in ascending order.
    members: Array
    scores: Array


class Leaders:
    """The `top` groups so far, to which any thread may add."""

    def __init__(self, order: int, top: int) -> None:
        self.groups = Groups(np.empty((0, order), np.int64), np.empty(0))
        self._top = top
        self._lock = threading.Lock()

    def bar(self) -> float:
        """The least score that can still enter. It only rises, so a stale one is safe to use."""
        scores = self.groups.scores
        return float(scores[-1]) if len(scores) == self._top else -math.inf

    def offer(self, members: Sequence[Array], scores: Array) -> None:
        """Add groups, as an array for each place in them."""
        enters = scores >= self.bar()
        if not enters.any():
            return
        entering = np.sort(np.column_stack(members)[enters])
        with self._lock:
            rows = np.concatenate([self.groups.members, entering])
            scores = np.concatenate([self.groups.scores, scores[enters]])
            # Ties go by column, so that the tiles' order leaves no trace.
            best = np.lexsort((*rows.T[::-1], -scores))[: self._top]
            self.groups = Groups(rows[best], scores[best])


def check_group_count(features: int, order: int) -> None:
    groups = math.comb(features, order)
    if groups > MOST_GROUPS[order]:
        raise ValueError(
            f"{features:,} columns make {groups:,} {_GROUP_NAMES[order]}, and the limit is "
            f"{MOST_GROUPS[order]:,}; pass fewer columns, or leave some out with exclude="
        )


def distinct_pairs(tile: Tile, wanted: Array) -> tuple[Array, Array]:
    """The places of the `wanted` pairs, each once, though a tile of equal lists has it twice."""
    i, j = wanted.nonzero()
    if not np.array_equal(tile.firsts, tile.seconds):
        return i, j
    return i[i < j], j[i < j]


def best_pairs(table: Table, scorer: Scorer, alone: Array, top: int) -> Groups:
    """The pairs with the most I(A, B; Y) − I(A; Y) − I(B; Y). `alone` has the last two terms."""
    varies = table.varies()
    leaders = Leaders(2, top)

    def offer(tile: Tile, counts: TileCounts) -> None:
        firsts = tile.firsts[:, None]
        joint = counts.information(scorer).corrected()
        synergy = joint - (alone[firsts] + alone[tile.seconds])
        wanted = varies[firsts] & varies[tile.seconds] & (synergy >= leaders.bar())
        i, j = distinct_pairs(tile, wanted)
        leaders.offer([tile.firsts[i], tile.seconds[j]], synergy[i, j])

    table.scan(table.tiles_of_pairs(table.within_target), offer, "Scoring pairs")
    return leaders.groups


def best_triples(table: Table, scorer: Scorer, alone: Array, top: int) -> Groups:
    """The triples that tell most beyond the best of their splits into a pair and a column."""
    varying = table.features[table.varies()]
    _check_triple_work(table, varying)
    # In this order, the columns after any one lie side by side in the bit-planes.
    varying = varying[np.argsort(table.sizes[varying], kind="stable")]
    together = _information_of_pairs(table, scorer)
    leaders = Leaders(3, top)

    def offer(tile: Tile, counts: TileCounts) -> None:
        c = _third(tile)
        joint = as_triples(table, tile, counts).information(scorer).corrected()
        # One split bounds the synergy, and spares nearly all triples the other two.
        synergy = joint - (together[c, tile.firsts, None] + alone[tile.seconds])
        i, j = distinct_pairs(tile, synergy >= leaders.bar())
        if not len(i):
            return
        a = tile.firsts[i]
        b = tile.seconds[j]
        other_splits = np.maximum(together[c, b] + alone[a], together[a, b] + alone[c])
        synergy = np.minimum(synergy[i, j], joint[i, j] - other_splits)
        leaders.offer([a, b, np.full(len(a), c)], synergy)

    tiles = []
    for place, third in enumerate(varying[:-2].tolist()):
        later = varying[place + 1 :]
        tiles += tiles_of_pairs(later, _within_third(table, third), table.sizes, table.length)
    table.scan(tiles, offer, "Scoring triples")
    return leaders.groups


def splits(table: Table, members: Sequence[int]) -> list[Tile]:
    """A tile for each way to part a pair or a triple in two."""
    if len(members) == 2:
        return [Tile.of_pair(members[0], members[1], table.within_target)]
    a, b, c = members
    turns = [(a, b, c), (b, c, a), (c, a, b)]
    return [Tile.of_pair(x, y, _within_third(table, z)) for x, y, z in turns]


def as_triples(table: Table, tile: Tile, counts: TileCounts) -> TileCounts:
    """The counts of a tile of triples, with the third column joined to each first one."""
    return counts.given_as_first(int(table.sizes[_third(tile)]))


def synergy_pvalue(split: TileCounts, seed: int) -> float:
    """A test that the two parts of a split tell more together than apart."""
    return max(pvalue(split, split.contingency(groups), seed) for groups in _SYNERGY_BOUNDS)


def group_count(table: Table, order: int) -> int:
    """The groups that a search scores."""
    return math.comb(int(np.count_nonzero(table.varies())), order)


def _within_third(table: Table, third: int) -> Within:
    return Within((third, table.given), table.target)


def _third(tile: Tile) -> int:
    return tile.within.given[0]


def _information_of_pairs(table: Table, scorer: Scorer) -> Array:
    """The matrix of I(A, B; Y)."""
    matrix = np.zeros((len(table.names), len(table.names)))

    def fill(tile: Tile, counts: TileCounts) -> None:
        joint = counts.information(scorer).corrected()
        matrix[np.ix_(tile.firsts, tile.seconds)] = joint
        matrix[np.ix_(tile.seconds, tile.firsts)] = joint.T

    # The triples use the same planes, so these pay even where the pairs alone are too few.
    table.expect_pairs(table.within_target, len(table.names) ** 2 // 6)
    table.scan(table.tiles_of_pairs(table.within_target), fill, "Scoring pairs")
    return matrix


def _check_triple_work(table: Table, varying: Array) -> None:
    triples = math.comb(len(varying), 3)
    if triples * table.length > MOST_TRIPLE_ROWS:
        raise ValueError(
            f"this counts {triples:,} triples in {table.length:,} rows, and the limit is "
            f"{MOST_TRIPLE_ROWS:,} triples × rows; pass fewer rows, or leave columns out with "
            "exclude="
        )
    # Σ abc over all triples of sizes, by Newton's identities.
    first, second, third = (sum(s**p for s in table.sizes[varying].tolist()) for p in (1, 2, 3))
    cells = (first**3 - 3 * first * second + 2 * third) // 6 * table.within_target.size(table.sizes)
    # No triple costs more than the largest dense table, since past it only occupied cells count.
    if min(cells, triples * MOST_CELLS) > MOST_TRIPLE_CELLS:
        raise ValueError(
            f"the tables of {triples:,} triples have {cells:,} cells, and the limit is "
            f"{MOST_TRIPLE_CELLS:,}; pass fewer bins, or leave out the columns of most levels "
            "with exclude="
        )
