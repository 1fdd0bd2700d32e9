"""Which arcs point the same way in every graph that fits the data equally well.

Two graphs fit alike if they have the same edges and the same colliders, a → c ← b with a and b not
joined (Verma and Pearl, 1990). Meek's (1995) four rules give every direction that follows.
"""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

#: A parent and its child.
Arc: TypeAlias = tuple[int, int]


def compelled_arcs(graph: Sequence[Collection[int]], known: Iterable[Arc] = ()) -> set[Arc]:
    """The arcs whose direction is settled, given each node's parents and some `known` arcs."""
    arcs = [(parent, child) for child, parents in enumerate(graph) for parent in parents]
    neighbors: dict[int, set[int]] = defaultdict(set)
    for parent, child in arcs:
        neighbors[parent].add(child)
        neighbors[child].add(parent)

    compelled = set(known)
    for child, parents in enumerate(graph):
        for a, b in itertools.permutations(parents, 2):
            if a not in neighbors[b]:
                compelled.add((a, child))

    def follows(a: int, b: int) -> bool:
        """Whether b → a would make a new collider or a cycle, at once or later."""
        if any((c, a) in compelled and c not in neighbors[b] for c in graph[a]):
            return True
        shared = neighbors[a] & neighbors[b]
        into_b = [c for c in shared if (c, b) in compelled]
        if any((a, c) in compelled for c in into_b):
            return True
        undecided = [c for c in into_b if (c, a) not in compelled]
        if any(c not in neighbors[d] for c, d in itertools.combinations(undecided, 2)):
            return True
        apart_from_b = neighbors[a] - neighbors[b] - {b}
        return any((d, c) in compelled for c in into_b for d in apart_from_b)

    while found := {arc for arc in arcs if arc not in compelled and follows(*arc)}:
        compelled |= found
    return compelled
