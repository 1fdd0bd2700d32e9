"""Neighbor searches in the maximum norm, on a k-d tree whose leaves are queried whole.

This file builds the tree, and `kdtree_queries` walks it. The root is node 1, node i has children
2i and 2i + 1, and the second half of the nodes are the leaves. Until a job repays compiling, each
kernel has a stand-in that leads to the same digits.
"""

from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import Kernel, inner, kernel
from infotheory._base.threads import thread_map
from infotheory.estimators.kdtree_queries import (
    LEAF,
    LOW,
    NEGATED_HIGH,
    count_in_balls,
    find_distances,
    scipy_seconds,
)

#: Leaves that a thread takes at once: enough to hide the call, few enough to answer Ctrl-C.
_LEAVES_A_TASK = 128


class Space:
    """Points to search among. Those in different `groups` are never neighbors."""

    def __init__(self, coordinates: Sequence[Array], groups: Array | None) -> None:
        self._groups = groups
        self._dimensions = len(coordinates)
        if not coordinates:
            return
        if groups is not None:
            # One more axis puts the groups further apart than any search reaches.
            apart = 4 * max(float(np.ptp(column)) for column in coordinates) + 1
            coordinates = [groups * apart, *coordinates]
        self._rows = len(coordinates[0])
        if len(coordinates) == 1:
            self._order = coordinates[0].argsort()
            points = coordinates[0][self._order][np.newaxis]
        else:
            self._order = np.arange(self._rows)
            points = np.array(coordinates)
            _arrange(points, self._order)
        self._line = points[0] if len(points) == 1 else None
        self._leaves = np.ascontiguousarray(self._by_leaf(points).swapaxes(0, 1))
        self._boxes = _bounding_boxes(self._leaves)

    def kth_distances(self, ranks: Array, n_jobs: int | None) -> Array:
        """The distance from each point to its neighbor of that rank; it is its own at rank 0."""
        return self._search(find_distances, ranks.astype(np.int64, copy=False), n_jobs)

    def count_within(self, radii: Array, n_jobs: int | None) -> Array:
        """The points at most each radius from each point, itself included. No radius is below 0."""
        if not self._dimensions:
            if self._groups is None:
                return np.full(len(radii), len(radii))
            return np.asarray(np.bincount(self._groups)[self._groups])
        if self._line is not None:
            return self._by_row(_count_on_line(self._line, radii[self._order]))
        return self._search(count_in_balls, radii, n_jobs).astype(np.int64)

    def _search(self, walk: Kernel[..., None], queries: Array, n_jobs: int | None) -> Array:
        """Run a walk over every leaf, given each row's rank or radius."""
        queries = self._by_leaf(queries[self._order])
        found = np.empty(queries.shape)
        tree = (self._leaves, self._boxes, self._rows)

        def task(first: int) -> None:
            share = slice(first, first + _LEAVES_A_TASK)
            walk(*tree, first, queries[share], found[share])

        firsts = range(0, len(queries), _LEAVES_A_TASK)
        walk.expect(len(firsts) * scipy_seconds(*tree, 0, queries[:_LEAVES_A_TASK], found))
        thread_map(task, firsts, n_jobs, "Searching neighbors")
        return self._by_row(found)

    def _by_leaf(self, values: Array) -> Array:
        """The last axis cut into leaves, the last of them filled up with its last point."""
        filling = np.repeat(values[..., -1:], -self._rows % LEAF, axis=-1)
        return np.concatenate([values, filling], axis=-1).reshape(*values.shape[:-1], -1, LEAF)

    def _by_row(self, values: Array) -> Array:
        """Values in the order of the tree, put back in the order of the rows."""
        rows = np.empty(self._rows, values.dtype)
        rows[self._order] = values.ravel()[: self._rows]
        return rows


def _bounding_boxes(leaves: Array) -> Array:
    """The box around each node's points. A node with none is infinitely far from everything."""
    count, dimensions, _ = leaves.shape
    width = 1 << (count - 1).bit_length()
    boxes = np.full((2 * width, 2, dimensions), np.inf)
    boxes[width : width + count, LOW] = leaves.min(axis=2)
    boxes[width : width + count, NEGATED_HIGH] = -leaves.max(axis=2)
    while width := width // 2:
        children = boxes[2 * width : 4 * width]
        boxes[width : 2 * width] = np.minimum(children[::2], children[1::2])
    return boxes


# Points on a line


def _count_by_bisection(line: Array, radii: Array) -> Array:
    return np.asarray(line.searchsorted(line + radii, "right") - line.searchsorted(line - radii))


def _bisection_seconds(line: Array, radii: Array) -> float:
    return 1e-7 * len(line)


@kernel(python_seconds=_bisection_seconds, compile_seconds=0.5, plain=_count_by_bisection)
def _count_on_line(line: Array, radii: Array) -> Array:
    """The points of a sorted line within each one's radius, searched for outward from it."""
    counts = np.empty(len(line), np.int64)
    last = len(line) - 1
    for i in range(len(line)):
        low = line[i] - radii[i]
        high = line[i] + radii[i]
        step = 256
        while (i >= step and line[i - step] >= low) or (
            i + step <= last and line[i + step] <= high
        ):
            step *= 4
        left = right = i
        while step > 1:  # two binary searches at once, neither with a branch
            step >>= 1
            below = max(left - step, 0)
            above = min(right + step, last)
            left = below if line[below] >= low else left
            right = above if line[above] <= high else right
        counts[i] = right - left + 1
    return counts


# Building the tree


def _arrange_by_numpy(points: Array, order: Array) -> None:
    rows = len(order)
    span = 1 << (rows - 1).bit_length()
    while span > LEAF:
        for start in range(0, rows - span // 2, span):
            node = slice(start, start + span)
            widest = np.ptp(points[:, node], axis=1).argmax()
            moved = points[widest, node].argpartition(span // 2)
            points[:, node] = points[:, node][:, moved]
            order[node] = order[node][moved]
        span //= 2


def _arranging_seconds(points: Array, order: Array) -> float:
    return 5e-7 * points.size


@kernel(python_seconds=_arranging_seconds, compile_seconds=1.5, plain=_arrange_by_numpy)
def _arrange(points: Array, order: Array) -> None:
    """Reorder the points, and `order` with them, so that each node splits on its widest axis."""
    rows = len(order)
    span = LEAF
    while span < rows:
        span *= 2
    while span > LEAF:
        for start in range(0, rows - span // 2, span):
            stop = min(start + span, rows)
            axis = _widest_axis(points, start, stop)
            _select(points, order, axis, start, start + span // 2, stop)
        span //= 2


@inner
def _widest_axis(points: Array, start: int, stop: int) -> int:
    """Judged on a leaf's worth of the points: a poor choice costs time, never digits."""
    widest = 0
    greatest_width = -1.0
    for axis in range(len(points)):
        low = high = points[axis, start]
        for row in range(start, stop, max(1, (stop - start) // LEAF)):
            low = min(low, points[axis, row])
            high = max(high, points[axis, row])
        if high - low > greatest_width:
            widest = axis
            greatest_width = high - low
    return widest


@inner
def _select(points: Array, order: Array, axis: int, start: int, middle: int, stop: int) -> None:
    """Quickselect: no point before `middle` ends up greater on `axis` than one from it on."""
    values = points[axis]
    seed = stop
    while start < middle < stop:
        # The median of three, one of them pseudo-random so that no order of rows is slow.
        seed = (seed * 48271 + 11) % 2147483647
        size = stop - start
        drawn = values[start + seed % size]
        central = values[start + size // 2]
        pivot = max(min(drawn, central), min(max(drawn, central), values[stop - 1]))
        cut = _partition(points, order, axis, start, stop, pivot)
        if cut == start:  # the pivot is the least, so set aside all that equal it
            start = _partition(points, order, axis, start, stop, np.nextafter(pivot, np.inf))
        elif cut <= middle:
            start = cut
        else:
            stop = cut


@inner
def _partition(points: Array, order: Array, axis: int, start: int, stop: int, pivot: float) -> int:
    """Move the points below `pivot` to the front, and return where the others begin."""
    # Always swapping spares a branch, and unsigned indexes spare the check for negative ones.
    cut = np.uint64(start)
    for row in range(start, stop):
        i = np.uint64(row)
        smaller = points[axis, i] < pivot
        for j in range(len(points)):
            points[j, i], points[j, cut] = points[j, cut], points[j, i]
        order[i], order[cut] = order[cut], order[i]
        cut += np.uint64(smaller)
    return int(np.int64(cut))
