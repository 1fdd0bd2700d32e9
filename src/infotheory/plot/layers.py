"""A directed graph laid out in layers, with arcs running down (Sugiyama, Tagawa and Toda, 1981).

Nodes are numbered from 0. An arc that skips layers gets a waypoint in each, which takes room as a
node does, so no arc runs through a label.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from infotheory._base.arrays import Array

Arc: TypeAlias = tuple[int, int]

#: Tries at ordering the layers, each from its own shuffle, and the sweeps of one try.
_TRIES = 12
_SWEEPS = 8
#: Rounds in which each node moves toward its neighbors.
_RELAXATIONS = 30


class Layout(NamedTuple):
    """Entries for the nodes, and after them for the waypoints."""

    x: Array
    layer: Array
    #: For each arc, what it passes from its tail to its head, both included.
    routes: list[list[int]]
    width: float


def lay_out(widths: Sequence[float], arcs: Sequence[Arc], room: float, lane: float) -> Layout:
    """`widths` and `lane` are the room that nodes and a waypoint need, and `room` is a layer's."""
    layer = _assign_layers(widths, arcs, room)
    routes = []
    for tail, head in arcs:
        step = 1 if layer[head] > layer[tail] else -1
        skipped = range(layer[tail] + step, layer[head], step)
        routes.append([tail, *range(len(layer), len(layer) + len(skipped)), head])
        layer.extend(skipped)
    sizes = np.append(widths, np.full(len(layer) - len(widths), lane))
    links = [link for route in routes for link in itertools.pairwise(route)]
    links = [(a, b) if layer[a] < layer[b] else (b, a) for a, b in links]
    rows = _order_layers(np.array(layer), links)
    x = _spread(rows, links, sizes)
    x -= (x - sizes / 2).min()
    return Layout(x, np.array(layer), routes, float((x + sizes / 2).max()))


def _downward_order(nodes: int, arcs: Sequence[Arc]) -> list[int]:
    """Parents before children, a connected part at a time. A cycle is cut at the fewest arcs."""
    parents: list[set[int]] = [set() for _ in range(nodes)]
    neighbors: list[set[int]] = [set() for _ in range(nodes)]
    for tail, head in arcs:
        parents[head].add(tail)
        neighbors[head].add(tail)
        neighbors[tail].add(head)
    order: list[int] = []
    left = set(range(nodes))
    while left:
        node = min(left, key=lambda j: (len(parents[j] & left), neighbors[j] <= left, j))
        order.append(node)
        left.remove(node)
    return order


def _assign_layers(widths: Sequence[float], arcs: Sequence[Arc], room: float) -> list[int]:
    """Each node goes in the first layer with room below its parents, then nearer its children."""
    order = _downward_order(len(widths), arcs)
    above: list[list[int]] = [[] for _ in widths]
    below: list[list[int]] = [[] for _ in widths]
    for arc in arcs:
        upper, lower = sorted(arc, key=order.index)
        above[lower].append(upper)
        below[upper].append(lower)

    layer = [0] * len(widths)
    taken: dict[int, float] = defaultdict(float)

    def has_room(depth: int, node: int) -> bool:
        return not taken[depth] or taken[depth] + widths[node] <= room

    for node in order:
        first = max((layer[parent] + 1 for parent in above[node]), default=0)
        layer[node] = next(depth for depth in itertools.count(first) if has_room(depth, node))
        taken[layer[node]] += widths[node]
    for node in reversed(order):
        if len(below[node]) >= len(above[node]) and below[node]:
            lower_layers = range(min(layer[child] for child in below[node]) - 1, layer[node], -1)
            depth = next((depth for depth in lower_layers if has_room(depth, node)), layer[node])
            taken[layer[node]] -= widths[node]
            taken[depth] += widths[node]
            layer[node] = depth
    used = sorted(set(layer))
    return [used.index(depth) for depth in layer]


def _order_layers(layer: Array, links: Sequence[Arc]) -> list[Array]:
    """Each layer from left to right, with the fewest crossings that sorting by neighbors finds."""
    uppers, lowers = np.array(links).T
    rng = np.random.default_rng(0)
    rows = [np.flatnonzero(layer == depth) for depth in range(layer.max() + 1)]
    same_gap = layer[uppers][:, None] == layer[uppers]
    tried = []
    for _ in range(_TRIES):
        place = rng.random(len(layer))
        for sweep in range(_SWEEPS):
            is_downward = sweep % 2 == 0
            moved, fixed = (lowers, uppers) if is_downward else (uppers, lowers)
            for row in rows if is_downward else rows[::-1]:
                wanted = _mean_of_neighbors(place, moved, fixed)[row]
                place[row[np.lexsort((place[row], wanted))]] = (np.arange(len(row)) + 0.5) / len(
                    row
                )
            starts_left = place[uppers][:, None] < place[uppers]
            ends_right = place[lowers][:, None] > place[lowers]
            tried.append((np.count_nonzero(same_gap & starts_left & ends_right), place.copy()))
    _, best = min(tried, key=lambda result: result[0])
    return [row[np.argsort(best[row])] for row in rows]


def _mean_of_neighbors(x: Array, nodes: Array, neighbors: Array) -> Array:
    """For each node, the mean `x` of those it is paired with, or its own if there are none."""
    counts = np.bincount(nodes, minlength=len(x))
    sums = np.bincount(nodes, x[neighbors], minlength=len(x))
    return np.where(counts > 0, sums / np.maximum(counts, 1), x)


def _spread(rows: Sequence[Array], links: Sequence[Arc], sizes: Array) -> Array:
    """Centers near those of the neighbors, in order, apart, and within the widest layer's span."""
    uppers, lowers = np.array(links).T
    nodes = np.append(uppers, lowers)
    neighbors = np.append(lowers, uppers)
    span = 1.25 * max(sizes[row].sum() for row in rows)
    x = np.full(len(sizes), span / 2)
    for _ in range(_RELAXATIONS):
        for row in rows:
            packed = sizes[row].cumsum() - sizes[row] / 2
            shifts = _mean_of_neighbors(x, nodes, neighbors)[row] - packed
            # Shifts that never fall from left to right keep the nodes apart.
            pushed_right = np.maximum.accumulate(shifts)
            pushed_left = np.minimum.accumulate(shifts[::-1])[::-1]
            x[row] = packed + ((pushed_right + pushed_left) / 2).clip(0, span - sizes[row].sum())
    return x
