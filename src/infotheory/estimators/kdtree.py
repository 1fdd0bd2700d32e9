"""Neighbor searches in the maximum norm, on a k-d tree whose leaves are queried whole.

The points of one leaf walk the tree together, one to a vector lane, which spares the branching
that makes a search point by point slow. Node i has children 2i and 2i + 1.
"""

from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner, kernel
from infotheory._base.threads import thread_map

_LEAF = 32
_LEAVES_A_TASK = 128


class Space:
    """Points to search among. Those in different `groups` are never neighbors."""

    def __init__(self, coordinates: Sequence[Array], groups: Array | None) -> None:
        self._groups, self._dimensions = groups, len(coordinates)
        if not coordinates:
            return
        if groups is not None:
            apart = 4 * max(float(np.ptp(column)) for column in coordinates) + 1
            coordinates = [groups * apart, *coordinates]
        self._rows = len(coordinates[0])
        self._line = None
        if len(coordinates) == 1:
            self._order = coordinates[0].argsort()
            self._line = coordinates[0][self._order]
            points = self._line[None]
        else:
            self._order, points = np.arange(self._rows), np.array(coordinates)
            _arrange(points, self._order)
        self._leaves = np.ascontiguousarray(self._by_leaf(points).transpose(1, 0, 2))
        width = 1 << (len(self._leaves) - 1).bit_length()
        self._boxes = np.full((2 * width, 2, len(points)), np.inf)  # lows, and negated highs
        self._boxes[width:][: len(self._leaves), 0] = self._leaves.min(axis=2)
        self._boxes[width:][: len(self._leaves), 1] = -self._leaves.max(axis=2)
        while width := width // 2:
            children = self._boxes[2 * width : 4 * width]
            self._boxes[width : 2 * width] = np.minimum(children[::2], children[1::2])

    def _by_leaf(self, values: Array) -> Array:
        """The last axis cut into leaves, the last of them filled up with its last point."""
        padding = [(0, 0)] * (values.ndim - 1) + [(0, -self._rows % _LEAF)]
        return np.pad(values, padding, "edge").reshape(*values.shape[:-1], -1, _LEAF)

    def _by_row(self, values: Array) -> Array:
        rows = np.empty(self._rows, values.dtype)
        rows[self._order] = values.ravel()[: self._rows]
        return rows

    def _search(self, reach: Array, k: int, n_jobs: int | None) -> Array:
        found = np.empty(reach.shape)

        def task(first: int) -> None:
            last = min(first + _LEAVES_A_TASK, len(reach))
            _walk(self._leaves, self._boxes, self._rows, first, last, k, reach, found)

        thread_map(task, range(0, len(reach), _LEAVES_A_TASK), n_jobs, "Searching neighbors")
        return self._by_row(found)

    def kth_distances(self, ranks: Array, n_jobs: int | None) -> Array:
        """The distance from each point to its neighbor of that rank; it is its own at rank 0."""
        reach = self._by_leaf(ranks[self._order].astype(float))
        return self._search(reach, int(ranks.max()) + 1, n_jobs)

    def count_within(self, radii: Array, n_jobs: int | None) -> Array:
        """The points at most each radius from each point, itself included. No radius is below 0."""
        if not self._dimensions:
            groups = self._groups
            return (
                np.full(len(radii), len(radii)) if groups is None else np.bincount(groups)[groups]
            )
        radii, line = radii[self._order], self._line
        if line is not None:
            return self._by_row(_count_on_line(line, radii))
        return self._search(self._by_leaf(radii), 0, n_jobs).astype(np.int64)


@kernel(python_seconds=lambda line, radii: 1e-6 * (20 * len(line)), compile_seconds=1)
def _count_on_line(line: Array, radii: Array) -> Array:
    counts = np.empty(len(line), np.int64)
    last = len(line) - 1
    for i in range(len(line)):
        low, high, step = line[i] - radii[i], line[i] + radii[i], 256
        while (i >= step and line[i - step] >= low) or (
            i + step <= last and line[i + step] <= high
        ):
            step *= 4
        left = right = i
        while step > 1:  # two binary searches at once, neither with a branch
            step >>= 1
            below, above = max(left - step, 0), min(right + step, last)
            left = below if line[below] >= low else left
            right = above if line[above] <= high else right
        counts[i] = right - left + 1
    return counts


@kernel(python_seconds=lambda points, order: 1e-6 * (20 * points.size), compile_seconds=1)
def _arrange(points: Array, order: Array) -> None:
    """Reorder the points so that each node's are split on their widest axis."""
    rows, span = len(order), _LEAF
    while span < rows:
        span *= 2
    while span > _LEAF:
        for start in range(0, rows - span // 2, span):
            stop = min(start + span, rows)
            axis, widest = 0, -1.0
            for candidate in range(len(points)):
                sample = points[candidate, start : stop : max(1, (stop - start) // 32)]
                low = high = sample[0]
                for value in sample:
                    low, high = min(low, value), max(high, value)
                if high - low > widest:
                    axis, widest = candidate, high - low
            _select(points, order, axis, start, start + span // 2, stop)
        span //= 2


@inner
def _select(points: Array, order: Array, axis: int, start: int, middle: int, stop: int) -> None:
    """Quickselect: no point before `middle` ends up greater on `axis` than one from it on."""
    values, seed = points[axis], stop
    while start < middle < stop:
        seed = (seed * 48271 + 11) % 2147483647
        size = stop - start
        a, b, c = values[start + seed % size], values[start + size // 2], values[stop - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        cut = _partition(points, order, axis, start, stop, pivot)
        if cut == start:  # the pivot is the least, so set aside all that equal it
            start = _partition(points, order, axis, start, stop, np.nextafter(pivot, np.inf))
        elif cut <= middle:
            start = cut
        else:
            stop = cut


@inner
def _partition(points: Array, order: Array, axis: int, start: int, stop: int, pivot: float) -> int:
    cut = np.uint64(start)
    for row in range(start, stop):
        i = np.uint64(row)
        smaller = points[axis, i] < pivot
        for j in range(len(points)):
            points[j, i], points[j, cut] = points[j, cut], points[j, i]
        order[i], order[cut] = order[cut], order[i]
        cut += np.uint64(smaller)
    return int(np.int64(cut))


@inner
def _spread(query: Array, axis: int, low: float, high: float, distances: Array) -> None:
    """Raise each lane's distance to at least ``low - x`` and ``x - high`` on this axis."""
    for lane in range(_LEAF):
        below, above = low - query[axis, lane], query[axis, lane] - high
        gap = below if below > above else above
        distances[lane] = gap if gap > distances[lane] else distances[lane]


@kernel(python_seconds=lambda leaves, boxes, rows, *_: 1e-6 * (500 * rows), compile_seconds=1)
def _walk(
    leaves: Array,
    boxes: Array,
    rows: int,
    first: int,
    last: int,
    k: int,
    reach: Array,
    found: Array,
) -> None:
    """Fill `found` for leaves `first` to `last`.

    With `k` above 0, `reach` holds ranks below k and the distances at those ranks are found.
    With `k` 0, it holds radii and the points within them are counted.
    """
    width, axes = len(boxes) // 2, leaves.shape[1]
    near, far, radii, counts = np.empty(_LEAF), np.empty(_LEAF), np.empty(_LEAF), np.empty(_LEAF)
    best, stack = np.empty((k, _LEAF)), np.empty(130, np.int64)
    for leaf in range(first, last):
        query, wanted = leaves[leaf], reach[leaf]
        best[:] = np.inf
        counts[:] = 0
        for lane in range(_LEAF):
            radii[lane] = np.inf if k else wanted[lane]
        depth = 0
        while width >> depth > 1:
            depth += 1
        for level in range(depth):  # the leaf comes off the stack first, then ever wider siblings
            stack[level] = ((width + leaf) >> (depth - 1 - level)) ^ 1
        stack[depth] = width + leaf
        depth += 1
        while depth:
            depth -= 1
            node = stack[depth]
            near[:] = 0
            for axis in range(axes):
                _spread(query, axis, boxes[node, 0, axis], -boxes[node, 1, axis], near)
            reached = 0
            for lane in range(_LEAF):
                reached += near[lane] < radii[lane] if k else near[lane] <= radii[lane]
            if not reached:
                continue
            if not k:
                far[:] = 0
                for axis in range(axes):
                    _spread(query, axis, -boxes[node, 1, axis], boxes[node, 0, axis], far)
                for lane in range(_LEAF):
                    reached -= far[lane] <= radii[lane]
            if not reached:  # each lane's ball holds all of the node or none of it
                low, high = node, node + 1
                while low < width:
                    low, high = 2 * low, 2 * high
                size = min((high - width) * _LEAF, rows) - (low - width) * _LEAF
                for lane in range(_LEAF):
                    counts[lane] += size if far[lane] <= radii[lane] else 0
            elif node < width:
                left, own = 2 * node, width + leaf
                closer = left + (_gap(boxes, own, left + 1) < _gap(boxes, own, left))
                stack[depth], stack[depth + 1] = closer ^ 1, closer
                depth += 2
            else:
                for point in range(min(_LEAF, rows - (node - width) * _LEAF)):
                    near[:] = 0
                    for axis in range(axes):
                        value = leaves[node - width, axis, point]
                        _spread(query, axis, value, value, near)
                    if not k:
                        for lane in range(_LEAF):
                            counts[lane] += 1.0 if near[lane] <= radii[lane] else 0.0
                    for rank in range(k):  # insert into each lane's sorted distances
                        for lane in range(_LEAF):
                            old, new = best[rank, lane], near[lane]
                            best[rank, lane] = old if old < new else new
                            near[lane] = old if old > new else new
                for lane in range(_LEAF if k else 0):
                    radii[lane] = best[int(wanted[lane]), lane]
        for lane in range(_LEAF):
            found[leaf, lane] = radii[lane] if k else counts[lane]


@inner
def _gap(boxes: Array, a: int, b: int) -> float:
    gap = -np.inf
    for axis in range(boxes.shape[2]):
        gap = max(gap, boxes[a, 0, axis] + boxes[b, 1, axis], boxes[b, 0, axis] + boxes[a, 1, axis])
    return gap
