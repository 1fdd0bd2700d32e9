"""The two walks of a k-d tree: distances to the k-th neighbor, and counts within a radius.

The points of one leaf walk the tree together, one to a vector lane, which spares the branching
that makes a search point by point slow. Both walks take the tree as `leaves` (leaf × axis × lane),
`boxes` and its number of `rows`, and answer for the leaves from `first` on, one a row of `found`.
"""

from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner, kernel

#: Points in a leaf: a few vector registers' worth.
LEAF = 32
#: A box holds its low corner and its negated high corner, so that one minimum merges two boxes.
LOW = 0
NEGATED_HIGH = 1
#: Up to this many rows, measuring every distance is quicker than importing SciPy's tree.
_BRUTE_FORCE_ROWS = 600
#: A walk keeps at most two nodes a level waiting, and no tree has more than 64 levels.
_STACK = 130


def scipy_seconds(
    leaves: Array, boxes: Array, rows: int, first: int, queries: Array, found: Array
) -> float:
    """The time to build SciPy's tree and to query it, which grows with the dimensions."""
    dimensions = leaves.shape[1]
    query = min(1e-6 * dimensions * 1.5**dimensions, 2e-9 * dimensions * rows)
    return float(1.5e-7 * rows + query * queries.size)


def _points_and_queries(leaves: Array, rows: int, first: int, count: int) -> tuple[Array, Array]:
    points = leaves.swapaxes(1, 2).reshape(-1, leaves.shape[1])
    return points[:rows], points[first * LEAF :][:count]


def _all_distances(points: Array, queries: Array) -> Array:
    distances = np.zeros((len(queries), len(points)))
    for point, query in zip(points.T, queries.T, strict=True):
        np.maximum(distances, abs(query[:, np.newaxis] - point), out=distances)
    return distances


def _scipy_tree(points: Array) -> Any:
    from scipy.spatial import KDTree

    return KDTree(points, leafsize=16, balanced_tree=False)


def _find_distances_by_scipy(
    leaves: Array, boxes: Array, rows: int, first: int, ranks: Array, found: Array
) -> None:
    points, queries = _points_and_queries(leaves, rows, first, ranks.size)
    if rows <= _BRUTE_FORCE_ROWS:
        nearest = np.sort(_all_distances(points, queries))
    else:
        nearest, _ = _scipy_tree(points).query(queries, np.arange(ranks.max() + 1) + 1, p=np.inf)
    found[:] = nearest[np.arange(ranks.size), ranks.ravel()].reshape(found.shape)


def _count_in_balls_by_scipy(
    leaves: Array, boxes: Array, rows: int, first: int, radii: Array, found: Array
) -> None:
    points, queries = _points_and_queries(leaves, rows, first, radii.size)
    if rows <= _BRUTE_FORCE_ROWS:
        counts = (_all_distances(points, queries) <= radii.reshape(-1, 1)).sum(axis=1)
    else:
        tree = _scipy_tree(points)
        counts = tree.query_ball_point(queries, radii.ravel(), p=np.inf, return_length=True)
    found[:] = counts.reshape(found.shape)


@kernel(python_seconds=scipy_seconds, compile_seconds=1.5, plain=_find_distances_by_scipy)
def find_distances(
    leaves: Array, boxes: Array, rows: int, first: int, ranks: Array, found: Array
) -> None:
    """Fill `found` with each point's distance to its neighbor of that rank."""
    first_leaf = len(boxes) // 2
    dimensions = leaves.shape[1]
    kept = 1
    for rank in ranks.flat:
        kept = max(kept, rank + 1)
    best = np.empty((kept, LEAF))  # each lane's least distances so far, in order
    radii = np.empty(LEAF)
    near = np.empty(LEAF)
    stack = np.empty(_STACK, np.int64)
    for i in range(len(ranks)):
        query = leaves[first + i]
        home = first_leaf + first + i
        best[:] = np.inf
        radii[:] = np.inf
        waiting = _start_walk(stack, home)
        while waiting:
            waiting -= 1
            node = stack[waiting]
            near[:] = 0
            for axis in range(dimensions):
                _widen(near, query, axis, boxes[node, LOW, axis], -boxes[node, NEGATED_HIGH, axis])
            reached = 0
            for lane in range(LEAF):
                reached += near[lane] < radii[lane]
            if not reached:
                continue
            if node < first_leaf:
                # The closer child goes first, as it shrinks the balls the most.
                closer = 2 * node
                if _gap(boxes, home, closer + 1) < _gap(boxes, home, closer):
                    closer += 1
                stack[waiting] = closer ^ 1
                stack[waiting + 1] = closer
                waiting += 2
                continue
            leaf = node - first_leaf
            for point in range(min(LEAF, rows - leaf * LEAF)):
                near[:] = 0
                for axis in range(dimensions):
                    value = leaves[leaf, axis, point]
                    _widen(near, query, axis, value, value)
                for rank in range(kept):  # insertion: the lesser stays, the greater moves on
                    for lane in range(LEAF):
                        old = best[rank, lane]
                        new = near[lane]
                        best[rank, lane] = old if old < new else new
                        near[lane] = old if old > new else new
            for lane in range(LEAF):
                radii[lane] = best[ranks[i, lane], lane]
        for lane in range(LEAF):
            found[i, lane] = radii[lane]


@kernel(python_seconds=scipy_seconds, compile_seconds=1.5, plain=_count_in_balls_by_scipy)
def count_in_balls(
    leaves: Array, boxes: Array, rows: int, first: int, radii: Array, found: Array
) -> None:
    """Fill `found` with the number of points at most its radius from each point."""
    first_leaf = len(boxes) // 2
    dimensions = leaves.shape[1]
    near = np.empty(LEAF)
    far = np.empty(LEAF)
    # Local copies cannot overlap the arguments, which lets the compiler vectorize their loops.
    radius = np.empty(LEAF)
    counts = np.empty(LEAF)
    stack = np.empty(_STACK, np.int64)
    for i in range(len(radii)):
        query = leaves[first + i]
        counts[:] = 0
        for lane in range(LEAF):
            radius[lane] = radii[i, lane]
        waiting = _start_walk(stack, first_leaf + first + i)
        while waiting:
            waiting -= 1
            node = stack[waiting]
            near[:] = 0
            for axis in range(dimensions):
                _widen(near, query, axis, boxes[node, LOW, axis], -boxes[node, NEGATED_HIGH, axis])
            reached = 0
            for lane in range(LEAF):
                reached += near[lane] <= radius[lane]
            if not reached:
                continue
            far[:] = 0
            for axis in range(dimensions):
                _widen(far, query, axis, -boxes[node, NEGATED_HIGH, axis], boxes[node, LOW, axis])
            covered = 0
            for lane in range(LEAF):
                covered += far[lane] <= radius[lane]
            if covered == reached:  # each lane's ball holds all of the node or none of it
                size = _node_size(node, first_leaf, rows)
                for lane in range(LEAF):
                    counts[lane] += size if far[lane] <= radius[lane] else 0
            elif node < first_leaf:
                stack[waiting] = 2 * node + 1
                stack[waiting + 1] = 2 * node
                waiting += 2
            else:
                leaf = node - first_leaf
                for point in range(min(LEAF, rows - leaf * LEAF)):
                    near[:] = 0
                    for axis in range(dimensions):
                        value = leaves[leaf, axis, point]
                        _widen(near, query, axis, value, value)
                    for lane in range(LEAF):
                        counts[lane] += 1.0 if near[lane] <= radius[lane] else 0.0
        for lane in range(LEAF):
            found[i, lane] = counts[lane]


@inner
def _start_walk(stack: Array, home: int) -> int:
    """Stack the whole tree so that `home` comes off first, then ever wider siblings."""
    depth = 0
    while home >> depth > 1:
        depth += 1
    for level in range(depth):
        ancestor = home >> (depth - 1 - level)
        stack[level] = ancestor ^ 1
    stack[depth] = home
    return depth + 1


@inner
def _widen(distances: Array, query: Array, axis: int, low: float, high: float) -> None:
    """Raise each lane's distance to at least ``low - x`` and ``x - high`` on this axis.

    That is the distance to the near side of a box, or with the two swapped, to its far side.
    """
    for lane in range(LEAF):
        below = low - query[axis, lane]
        above = query[axis, lane] - high
        gap = below if below > above else above
        distances[lane] = gap if gap > distances[lane] else distances[lane]


@inner
def _gap(boxes: Array, one: int, other: int) -> float:
    """The distance between two nodes' boxes, below 0 if they overlap."""
    gap = -np.inf
    for axis in range(boxes.shape[2]):
        gap = max(gap, boxes[one, LOW, axis] + boxes[other, NEGATED_HIGH, axis])
        gap = max(gap, boxes[other, LOW, axis] + boxes[one, NEGATED_HIGH, axis])
    return gap


@inner
def _node_size(node: int, first_leaf: int, rows: int) -> int:
    """The number of points under a node."""
    start = node
    stop = node + 1
    while start < first_leaf:
        start *= 2
        stop *= 2
    return min((stop - first_leaf) * LEAF, rows) - (start - first_leaf) * LEAF
