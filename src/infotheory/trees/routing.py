"""Rows sent down a tree, by arrays that hold only what a step reads."""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner, kernel

#: The columns of `Routing.links`. A leaf leads to itself.
FEATURE, FIRST_CHILD, LAST_CHILD, FALLBACK = range(4)
#: The columns of a tree's routes.
ROUTE_NODE, ROUTE_LEVEL, ROUTE_CHILD = range(3)

#: Rows that step down in turn, so that their waits for memory overlap.
_ABREAST = 16


class Routing(NamedTuple):
    """A tree as `descend` reads it."""

    #: uint32, so that four nodes share a cache line.
    links: Array
    #: NaN for a node that splits categories.
    cuts: Array
    #: Where each node's routes start, and last where they all stop.
    route_starts: Array
    routes: Array


@inner
def _child_for_level(routes: Array, low: int, high: int, level: float, fallback: int) -> int:
    """Search the routes from `low` to `high` for `level`."""
    while high - low > 1:
        middle = (low + high) >> 1
        if routes[middle, ROUTE_LEVEL] <= level:
            low = middle
        else:
            high = middle
    if low < high and routes[low, ROUTE_LEVEL] == level:
        return int(routes[low, ROUTE_CHILD])
    return fallback


def _descent_seconds(x: Array, slots: Array, links: Array, *_: Array) -> float:
    steps = 1.5 * len(links).bit_length()
    return 1.5e-6 * len(x) * steps


@kernel(python_seconds=_descent_seconds, compile_seconds=0.4)
def descend(
    x: Array,
    slots: Array,
    links: Array,
    cuts: Array,
    route_starts: Array,
    routes: Array,
    leaves: Array,
) -> None:
    """Write the leaf of each row of `x` in `leaves`. `slots` has each feature's column in `x`."""
    at = np.empty(_ABREAST, np.uint32)
    for start in range(0, len(x), _ABREAST):
        rows = x[start : start + _ABREAST]
        for row in range(len(rows)):
            at[row] = 0
        moving = True
        while moving:
            moving = False
            for row in range(len(rows)):
                node = at[row]
                value = rows[row, slots[links[node, FEATURE]]]
                cut = cuts[node]
                if value == value and cut == cut:  # neither is NaN
                    at[row] = links[node, np.uint32(FIRST_CHILD + int(value > cut))]
                else:
                    low, high = route_starts[node], route_starts[node + 1]
                    at[row] = _child_for_level(routes, low, high, value, links[node, FALLBACK])
                moving |= at[row] != node
        for row in range(len(rows)):
            leaves[start + row] = at[row]
