"""The redundancy lattice (Williams and Beer, 2010), and the measures of redundancy on it.

A collection is a tuple of sources that are seen together. A node is an antichain of collections:
none contains another. Its redundancy is what each of its collections tells of the target, and its
atom is the part of that which no lower node has. Tables have the target first, then the sources.
"""

import collections
import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.solvers.broja import least_information

Collection = tuple[int, ...]
Node = tuple[Collection, ...]

#: Four sources have 166 atoms, and five would have 7,579.
MOST_SOURCES = 4
#: An atom is 0 if it is smaller than this share of the terms that it is the sum of.
_ROUNDING = 4e-16


@functools.cache
def lattice(sources: int) -> tuple[Node, ...]:
    """The nodes, each after all that are below it: from the redundancy up to the synergy."""
    nodes: list[Node] = [()]
    for collection in _collections(sources):
        nodes += [(*node, collection) for node in nodes if not _covers(node, collection)]
    return tuple(sorted(nodes[1:], key=lambda node: (-len(_informed(node, sources)), node)))


def _collections(sources: int) -> list[Collection]:
    sizes = range(1, sources + 1)
    return [each for size in sizes for each in itertools.combinations(range(sources), size)]


def _covers(node: Node, collection: Collection) -> bool:
    """Whether `collection` contains one of the node's, and so has all that the node shares."""
    return any(set(own) <= set(collection) for own in node)


def _informed(node: Node, sources: int) -> frozenset[Collection]:
    return frozenset(each for each in _collections(sources) if _covers(node, each))


@functools.cache
def _moebius(sources: int) -> Array:
    """The matrix that turns the nodes' redundancies into their atoms."""
    informed = [_informed(node, sources) for node in lattice(sources)]
    is_below = np.array([[lower >= upper for lower in informed] for upper in informed])
    return np.asarray(np.rint(np.linalg.inv(is_below)))


def _with_target(cells: Contingency, collection: Collection) -> Contingency:
    return cells.grouped([[source + 1 for source in collection], [0]])


def _williams_beer(
    cells: Contingency, nodes: Sequence[Node], alone: dict[Node, float]
) -> list[float]:
    p_target = cells.marginal([0]).probabilities()
    specific = {c: formulas.posterior_divergences(_with_target(cells, c)) for (c,) in alone}
    return [math.fsum(p_target * np.min([specific[c] for c in node], axis=0)) for node in nodes]


def _minimum(cells: Contingency, nodes: Sequence[Node], alone: dict[Node, float]) -> list[float]:
    return [min(alone[collection,] for collection in node) for node in nodes]


def _broja(cells: Contingency, nodes: Sequence[Node], alone: dict[Node, float]) -> list[float]:
    (node,) = nodes
    informations = [alone[collection,] for collection in node]
    redundancy = sum(informations) - least_information(cells)
    # The solver's error must not cross the bounds that keep every atom at 0 or above.
    least = max(0.0, sum(informations) - alone[(0, 1),])
    return [min(max(least, redundancy), *informations)]


def _shared_exclusion(
    cells: Contingency, nodes: Sequence[Node], alone: dict[Node, float]
) -> list[float]:
    """The mean of ln p(t | some collection has the values that were seen) / p(t)."""
    p = cells.probabilities()
    cells = cells._replace(counts=p)
    axes = {collection: [source + 1 for source in collection] for (collection,) in alone}
    seen = {collection: cells.margin_by_cell(axes[collection]) for collection in axes}
    seen_with_target = {c: cells.margin_by_cell([0, *axes[c]]) for c in axes}
    p_target = cells.margin_by_cell([0])
    redundancies = []
    for node in nodes:
        terms = _inclusion_exclusion(node)
        either = sum(factor * seen[collection] for collection, factor in terms)
        with_target = sum(factor * seen_with_target[collection] for collection, factor in terms)
        redundancies.append(float(p @ (np.log(with_target / either) - np.log(p_target))))
    return redundancies


@functools.cache
def _inclusion_exclusion(node: Node) -> list[tuple[Collection, int]]:
    """The chance that any of the node's collections matches, as multiples of those of each."""
    factors: collections.Counter[Collection] = collections.Counter()
    for size in range(1, len(node) + 1):
        for chosen in itertools.combinations(node, size):
            factors[tuple(sorted(set().union(*chosen)))] += (-1) ** (size + 1)
    return [(collection, factor) for collection, factor in factors.items() if factor]


class Method(NamedTuple):
    #: The redundancy of nodes with several collections, given the information of each alone.
    redundancies: Callable[[Contingency, Sequence[Node], dict[Node, float]], list[float]]
    most_sources: int = MOST_SOURCES
    can_be_negative: bool = False


METHODS = {
    "williams-beer": Method(_williams_beer),
    "mmi": Method(_minimum),
    "broja": Method(_broja, most_sources=2),
    "sx": Method(_shared_exclusion, can_be_negative=True),
}


def atoms(cells: Contingency, method: Method) -> Array:
    """The atom of each node of the lattice, in nats."""
    sources = len(cells.shape) - 1
    nodes = lattice(sources)
    # One collection shares all of its information with itself, under every method.
    alone: dict[Node, float] = {
        (c,): formulas.information(_with_target(cells, c)) for c in _collections(sources)
    }
    shared = [node for node in nodes if node not in alone]
    found = alone | dict(zip(shared, method.redundancies(cells, shared, alone), strict=True))
    terms = _moebius(sources) * [found[node] for node in nodes]
    parts = np.array([math.fsum(row) for row in terms.tolist()])
    parts[abs(parts) <= _ROUNDING * abs(terms).sum(axis=1)] = 0
    return parts if method.can_be_negative else np.maximum(parts, 0)
