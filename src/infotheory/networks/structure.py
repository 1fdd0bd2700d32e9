"""The search for the directed acyclic graph with the greatest gain.

Two steps alternate. The families near the best graph so far are counted, and the order of the
nodes is annealed over all families counted. A round's counts are one scan, so a file is read some
tens of times, and not once for each family.
"""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.progress import Progress
from infotheory.networks.families import Extension, Families, Parents
from infotheory.networks.orders import Choices, anneal, best_families

#: Of the subsets of a node's neighbors, the best so many of each size are extended.
_BEAM = 6
#: Temperatures in nats. The first lets a few arcs be added for a while, and the last none.
_HOTTEST = 40.0
_COLDEST = 0.05
#: Sweeps in one annealing. Few nodes have few orders, and need fewer.
_SWEEPS = 100
_SWEEPS_PER_NODE = 3
#: Nats by which a graph must be better, so that rounding cannot keep the search going.
_IMPROVEMENT = 1e-6


class _Nearby(NamedTuple):
    """What surrounds one node in the graph."""

    parents: Parents
    neighbors: set[int]
    #: The nodes that are tried as one more parent.
    candidates: set[int]


class Search:
    """`required` has each node's required parents, which all precede it in `order`."""

    def __init__(
        self,
        families: Families,
        required: Sequence[Parents],
        order: Sequence[int],
        max_parents: int,
        rng: np.random.Generator,
    ) -> None:
        self._families = families
        self._most_required = max(map(len, required))
        self._order = np.array(order, np.int64)
        self._max_parents = max_parents
        self._rng = rng
        #: A node's best single parents stay among its candidates.
        self._strongest: list[set[int]] = [set().union(*gains) for gains in families.gains]
        self._graph = list(required)
        self._gain = 0.0
        self._counted: dict[int, _Nearby] = {}

    def run(self, restarts: int) -> list[Parents]:
        """Each node's parents. No graph one arc away is better."""
        with Progress("Searching, round", None) as progress:
            rounds = 0
            self._count_distant()  # which only required parents give anything to count
            self._reorder(restarts)
            while self._count_nearby() or self._count_distant():
                self._reorder(restarts)
                rounds += 1
                progress.show(rounds)
        return self._graph

    def _reorder(self, restarts: int) -> None:
        choices = self._families.choices()
        nodes = len(self._order)
        sweeps = min(_SWEEPS, _SWEEPS_PER_NODE * nodes)
        descent = np.full(sweeps // 10 + 2, _COLDEST)
        cooling = np.append(np.geomspace(_HOTTEST, 1, sweeps), descent)
        self._keep_if_better(choices, self._order)
        for temperatures in [descent, *[cooling] * restarts]:
            order = self._order.copy()
            anneal(choices, order, temperatures, self._rng.random((len(temperatures), nodes)))
            self._keep_if_better(choices, order)

    def _keep_if_better(self, choices: Choices, order: Array) -> None:
        chosen = best_families(choices, order)
        gain = choices.gains[chosen].sum()
        if gain > self._gain + _IMPROVEMENT:
            self._gain = gain
            self._order = order
            spans = zip(
                choices.parent_starts[chosen], choices.parent_starts[chosen + 1], strict=True
            )
            self._graph = [tuple(choices.parents[start:stop].tolist()) for start, stop in spans]

    def _count_nearby(self) -> bool:
        """Score the families that turning arcs around could give, each with one more parent."""
        neighbors = [set(parents) for parents in self._graph]
        for child, parents in enumerate(self._graph):
            for parent in parents:
                neighbors[parent].add(child)
        # Most of the graph stays as it was from one round to the next.
        changed = {}
        for child, own in enumerate(neighbors):
            candidates = self._strongest[child].union(own, *(neighbors[node] for node in own))
            nearby = _Nearby(self._graph[child], own, candidates)
            if nearby != self._counted.get(child):
                changed[child] = nearby
        self._counted |= changed

        counted = False
        for size in range(self._max_parents):
            extensions = [
                Extension(child, parents, nearby.candidates)
                for child, nearby in changed.items()
                for parents in self._subsets(child, nearby, size)
            ]
            if not extensions and size >= self._most_required:
                break
            counted |= self._families.extend(extensions)
        return counted

    def _subsets(self, child: int, nearby: _Nearby, size: int) -> list[Parents]:
        """The best families of `size` neighbors, and those within the current family."""
        gains = self._families.gains[child]
        within = filter(nearby.neighbors.issuperset, gains)
        subsets = sorted(parents for parents in within if len(parents) == size)
        best = heapq.nlargest(_BEAM, subsets, key=gains.__getitem__)
        return [*best, *filter(set(nearby.parents).issuperset, subsets)]

    def _count_distant(self) -> bool:
        """Try every node as one more parent. One may tell nothing until the others are known."""
        extensions = (
            Extension(child, parents, None)
            for child, parents in enumerate(self._graph)
            if parents and len(parents) < self._max_parents
        )
        return self._families.extend(extensions, "Trying distant parents")
