"""A grown tree as flat arrays in depth-first order, and the routing of rows through it."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, check_fits, read_only, writable
from infotheory._base.kernels import kernel
from infotheory._base.threads import thread_map
from infotheory.data.columns import Column
from infotheory.trees.features import Feature, as_floats
from infotheory.trees.scan import LEAF

#: One record a node. The root comes first, and a node's subtree follows it.
NODE = np.dtype(
    [
        ("parent", "i8"),  # -1 for the root
        ("depth", "i8"),
        ("feature", "i8"),  # LEAF for a leaf
        ("cut", "f8"),  # the threshold, or its position in the column's exact ones; else NaN
        ("fallback", "i8"),  # the child for a missing number or an unseen category
        ("saw_missing", "?"),
        ("rows", "i8"),
        ("weight", "f8"),
        ("impurity", "f8"),  # in bits for entropy
        ("prediction", "i8"),
    ]
)
_ROWS_A_TASK = 2**14


@dataclasses.dataclass(frozen=True)
class Tree:
    nodes: Array
    #: One row for each category that a node has seen: node, level, child. Sorted.
    routes: Array
    features: Sequence[Feature]
    #: The sorted thresholds of each column that floats cannot hold.
    exact: dict[int, Array]

    @functools.cached_property
    def is_leaf(self) -> Array:
        return np.asarray(self.nodes["feature"] == LEAF)

    def over_children(self, values: Array | None = None) -> Array:
        """The sum of `values` over each node's children, or their number."""
        shares = None if values is None else values[1:]
        return np.bincount(self.nodes["parent"][1:], shares, len(self.nodes))

    def over_subtrees(self, values: Array) -> Array:
        """The sum of the rows of `values` over each node and all below it."""
        sums = np.array(values, float, order="C")
        _accumulate(self.nodes["parent"].copy(), sums.reshape(len(sums), -1))
        return sums

    @functools.cached_property
    def gains(self) -> Array:
        """Each node's impurity less the mean of its children's; 0 for a leaf."""
        weight, impurity = self.nodes["weight"], self.nodes["impurity"]
        gains = impurity - self.over_children(weight * impurity) / weight
        return np.where(self.is_leaf | (gains < 1e-14), 0, gains)  # below that is rounding

    def children(self, node: int) -> Array:
        order, parents = self._by_parent
        return order[slice(*np.searchsorted(parents, [node, node + 1]))]

    @functools.cached_property
    def _by_parent(self) -> tuple[Array, Array]:
        order = np.argsort(self.nodes["parent"], kind="stable")
        return order, self.nodes["parent"][order]

    def threshold(self, node: int) -> Any:
        """The greatest value that goes left; NaN unless the node splits numbers or dates."""
        feature, cut = int(self.nodes["feature"][node]), float(self.nodes["cut"][node])
        if feature not in self.exact or not math.isfinite(cut):
            return cut
        value = self.exact[feature][int(cut)]
        return int(value) if value.dtype.kind in "iu" else value

    def categories(self, child: int) -> tuple[Any, ...] | None:
        """The categories that lead to `child`, if its parent splits categories."""
        parent = self.nodes["parent"][child]
        levels = None if parent < 0 else self.features[self.nodes["feature"][parent]].levels
        if levels is None:
            return None
        first = self._routing[2]
        routes = self.routes[first[parent] : first[parent + 1]]
        return tuple(levels[level] for level in routes[routes[:, 2] == child, 1])

    def collapsed(self, collapse: Array) -> tuple["Tree", Array]:
        """The tree with the marked nodes made leaves, and the node that now holds each old one.

        A marked node's descendants must be marked too.
        """
        keep = np.append(True, ~collapse[self.nodes["parent"][1:]])
        new = keep.cumsum() - 1
        nodes, cut = self.nodes[keep], collapse[keep]
        nodes["parent"][1:], nodes["fallback"] = new[nodes["parent"][1:]], new[nodes["fallback"]]
        nodes["feature"][cut], nodes["cut"][cut] = LEAF, np.nan
        routes = self.routes[~collapse[self.routes[:, 0]]]
        routes[:, ::2] = new[routes[:, ::2]]
        return Tree(nodes, routes, self.features, self.exact), new

    @functools.cached_property
    def used(self) -> list[int]:
        """The columns that the tree splits on."""
        return list(np.unique(self.nodes["feature"][~self.is_leaf]).tolist())

    @functools.cached_property
    def _routing(self) -> tuple[Array, Array, Array]:
        """What a step down reads: column, first and last child, and fallback; cuts; routes.

        A leaf leads to itself.
        """
        nodes, own = self.nodes, np.arange(len(self.nodes), dtype=np.uint32)
        fallback = np.where(self.is_leaf, own, nodes["fallback"])
        links = np.column_stack(
            [np.maximum(nodes["feature"], 0), own + ~self.is_leaf, own, fallback]
        )
        links = links.astype(np.uint32)
        np.maximum.at(links[:, 2], nodes["parent"][1:], own[1:])
        first = np.searchsorted(self.routes[:, 0], np.arange(len(links) + 1))
        return links, np.where(self.is_leaf, 0, nodes["cut"]), first

    def apply(self, data: Array | Sequence[Column], n_jobs: int | None = None) -> Array:
        """The leaf of each row of the columns, or of a 2-D array if all are plain numbers."""
        rows = len(data) if isinstance(data, np.ndarray) else len(data[0].values)
        leaves, slots = np.empty(rows, np.int64), np.arange(len(self.features), dtype=np.uint32)
        if not isinstance(data, np.ndarray):
            check_fits(8 * rows * len(self.used), "the columns to route", "predict in batches")
            floats, slots[:] = np.zeros((len(self.used) or 1, rows)), 0
            for slot, j in enumerate(self.used):
                floats[slot], slots[j] = (
                    as_floats(self.features[j], data[j], self.exact.get(j)),
                    slot,
                )
            data = floats.T
        matrix, (links, cuts, first), routes = data, self._routing, self.routes

        def route(start: int) -> None:
            part = slice(start, start + _ROWS_A_TASK)
            x = read_only(np.ascontiguousarray(matrix[part], float))
            _descend(x, slots, links, cuts, first, writable(routes), leaves[part])

        thread_map(route, range(0, rows, _ROWS_A_TASK), n_jobs)
        return leaves


@kernel(python_seconds=lambda parents, sums: 1e-6 * (sums.size), compile_seconds=1)
def _accumulate(parents: Array, sums: Array) -> None:
    for node in range(len(parents) - 1, 0, -1):
        for c in range(sums.shape[1]):
            sums[parents[node], c] += sums[node, c]


@kernel(python_seconds=lambda x, *_: 1e-6 * (50 * len(x)), compile_seconds=1)
def _descend(
    x: Array, slots: Array, links: Array, cuts: Array, first: Array, routes: Array, out: Array
) -> None:
    """Sixteen rows step down in turn, so that their waits for memory overlap."""
    at = np.empty(16, np.uint32)
    for start in range(0, len(x), 16):
        rows, moving = x[start : start + 16], True
        at[:] = 0
        while moving:
            moving = False
            for row in range(len(rows)):
                node = at[row]
                value, cut = rows[row, slots[links[node, 0]]], cuts[node]
                if value == value and cut == cut:
                    at[row] = links[node, np.uint32(1 + (value > cut))]
                else:
                    low, high = first[node], first[node + 1]
                    while high - low > 1:
                        middle = (low + high) >> 1
                        low, high = (middle, high) if routes[middle, 1] <= value else (low, middle)
                    seen = low < high and routes[low, 1] == value
                    at[row] = routes[low, 2] if seen else links[node, 3]
                moving |= at[row] != node
        for row in range(len(rows)):
            out[start + row] = at[row]
