"""The parent sets that a search has scored for each column, and the cost of describing them.

A family is a column with its parents. Its gain is the nats that the parents save in coding the
column, n·I(column; parents), less the nats that describe its arcs and its table of probabilities.
"""

import itertools
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from infotheory._base.arrays import Array
from infotheory.networks.orders import Choices
from infotheory.networks.significance import tiles_for
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile, starts_of

#: Nodes, ascending.
Parents: TypeAlias = tuple[int, ...]

#: Of all nodes as one more parent, so many of the best are kept.
STRONGEST = 8
#: The most by which the mean of G exceeds its degrees of freedom, as a share of them.
_MOST_INFLATION = 0.25
#: Halvings of the interval in which the cost of an arc is sought.
_BISECTIONS = 40


class CodeLength(NamedTuple):
    """The nats that describe a network."""

    per_parameter: float
    per_arc: float

    @classmethod
    def holding(cls, alpha: float, rows: float, levels: Array, strata: int) -> "CodeLength":
        """The least cost of an arc at which independent columns get any with chance `alpha`.

        An arc between them pays if its n·I, which is χ²/2, is above its cost. The chances of that
        are summed over all pairs.
        """
        from scipy.special import chdtrc

        # Half of BIC's charge, since the cost of arcs now keeps noise out, and the full charge
        # loses true arcs between columns of many levels. Under 1, sparse tables pay by chance.
        per_parameter = max(math.log(rows) / 4, 1)
        free, columns = np.unique(levels[levels > 1] - 1.0, return_counts=True)
        df = np.outer(free, free) * strata
        # In few rows G runs above χ². This is twice Williams's correction for even margins, since
        # the far tail is further off than the mean.
        inflation = 1 + np.minimum(
            np.outer(free + 2, free + 2) * strata / (3 * rows), _MOST_INFLATION
        )
        pairs = (np.outer(columns, columns) - np.diag(columns)) / 2
        low = 0.0
        high = 4 * (math.log(pairs.sum() + 1) - math.log(alpha)) + 10
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            if (pairs * chdtrc(df, 2 * (per_parameter * df + middle) / inflation)).sum() > alpha:
                low = middle
            else:
                high = middle
        return cls(per_parameter, high)


class Extension(NamedTuple):
    """A request to score a family with each of some nodes as one more parent."""

    child: int
    parents: Parents
    #: None is every node, of which only the `STRONGEST` are kept.
    candidates: set[int] | None


class Families:
    """Scored families. Nodes are numbered from 0, and `columns` has the table's column of each."""

    def __init__(
        self, table: Table, columns: Array, levels: Array, cost: CodeLength, allowed: Array
    ) -> None:
        self.nodes = len(columns)
        self._table = table
        self._scorer = Scorer(table.rows, subtracts_chance=False)
        self._columns = columns
        self._node_of = np.argsort(columns)
        self._levels = levels.astype(np.float64)
        self._cost = cost
        #: Whether the node of a row may have the node of a column as a parent.
        self._allowed = allowed
        #: For each node, the gain of each family that is better than one with a parent fewer.
        self.gains: list[dict[Parents, float]] = [{} for _ in columns]
        #: `_undominated` of each node that has gained no family since it was worked out.
        self._ranked: dict[int, list[Parents]] = {}
        #: The nodes that have been tried as one more parent, for each child and its parents.
        self._tried: dict[tuple[int, Parents], set[int]] = {}
        self._tried_with_all: set[tuple[int, Parents]] = set()

    def start(self, child: int, required: Parents) -> None:
        """Give `child` its least family, from which its gains are measured."""
        self.gains[child][required] = 0.0

    def add(self, extension: Extension, nodes: Array, information: Array) -> None:
        """Record the `nodes` that pay, from each one's I(node; child | parents)."""
        child, parents, candidates = extension
        gains = self._table.effective_rows * information - self._added_cost(child, parents, nodes)
        paying = np.flatnonzero((gains > 0) & self._allowed[child, nodes])
        if candidates is None:
            paying = paying[np.lexsort((nodes[paying], -gains[paying]))[:STRONGEST]]
        if len(paying):
            self._ranked.pop(child, None)
        known = self.gains[child]
        before = known[parents]
        for node, gain in zip(nodes[paying].tolist(), gains[paying].tolist(), strict=True):
            known.setdefault(tuple(sorted((*parents, node))), before + gain)

    def extend(self, extensions: Iterable[Extension], label: str | None = None) -> bool:
        """Score the extensions that are new, all in one scan. Returns whether there were any."""
        tiles: list[Tile] = []
        spans: list[tuple[Extension, slice]] = []
        for extension in extensions:
            candidates = self._untried(extension)
            if len(candidates):
                child = int(self._columns[extension.child])
                given = self._columns[list(extension.parents)].tolist()
                own = tiles_for(self._table, child, given, self._columns[candidates])
                spans.append((extension, slice(len(tiles), len(tiles) + len(own))))
                tiles += own
        if not tiles:
            return False
        scores = self._table.scan(tiles, self._information, label)
        for extension, span in spans:
            columns = np.concatenate([tile.seconds for tile in tiles[span]])
            self.add(extension, self._node_of[columns], np.concatenate(scores[span]))
        return True

    def choices(self) -> Choices:
        """The families that some order of the nodes would choose, the best first."""
        for child in range(self.nodes):
            if child not in self._ranked:
                self._ranked[child] = _undominated(self.gains[child])
        ranked = [self._ranked[child] for child in range(self.nodes)]
        families = [parents for own in ranked for parents in own]
        gains = [self.gains[child][parents] for child, own in enumerate(ranked) for parents in own]
        children: list[list[int]] = [[] for _ in ranked]
        for child, own in enumerate(ranked):
            for parent in set().union(*own):
                children[parent].append(child)
        return Choices(
            _starts(ranked),
            np.array(gains),
            _starts(families),
            _end_to_end(families),
            _starts(children),
            _end_to_end(children),
        )

    def _information(self, _: Tile, counts: TileCounts) -> Array:
        return counts.information(self._scorer).plugin.ravel()

    def _added_cost(self, child: int, parents: Parents, candidates: Array) -> Array:
        strata = int(self._table.sizes[self._table.given])
        combinations = strata * math.prod(self._levels[parent] for parent in parents)
        parameters = (self._levels[candidates] - 1) * (combinations * (self._levels[child] - 1))
        return np.asarray(self._cost.per_parameter * parameters + self._cost.per_arc)

    def _untried(self, extension: Extension) -> Array:
        """The candidates that are new, and that would pay if they told all about the child."""
        child, parents, candidates = extension
        if candidates is not None:
            tried = self._tried.setdefault((child, parents), set(parents))
            nodes = np.array(sorted(candidates - tried), np.int64)
            tried |= candidates
        elif (child, parents) in self._tried_with_all:
            nodes = np.empty(0, np.int64)
        else:
            nodes = np.delete(np.arange(self.nodes), list(parents))
            self._tried_with_all.add((child, parents))
        if not len(nodes):
            return nodes
        most = (
            self._table.effective_rows * math.log(self._levels[child]) - self.gains[child][parents]
        )
        may_pay = self._added_cost(child, parents, nodes) < most
        return np.asarray(nodes[may_pay & self._allowed[child, nodes]])


def _undominated(gains: dict[Parents, float]) -> list[Parents]:
    """The families that gain more than any with one parent fewer, the best first."""

    def is_dominated(parents: Parents) -> bool:
        fewer = itertools.combinations(parents, len(parents) - 1) if parents else ()
        return any(gains.get(subset, -math.inf) >= gains[parents] for subset in fewer)

    kept = itertools.filterfalse(is_dominated, gains)
    return sorted(kept, key=lambda parents: (-gains[parents], parents))


def _starts(lists: Sequence[Sequence[object]]) -> Array:
    return starts_of(np.fromiter(map(len, lists), np.int64))


def _end_to_end(lists: Iterable[Iterable[int]]) -> Array:
    return np.fromiter(itertools.chain.from_iterable(lists), np.int64)
