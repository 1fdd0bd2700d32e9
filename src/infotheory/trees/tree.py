"""A grown tree as flat arrays in depth-first order."""

import dataclasses
import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, check_fits, read_only, writable
from infotheory._base.kernels import kernel
from infotheory._base.threads import thread_map
from infotheory.data.columns import Column
from infotheory.trees.features import Feature
from infotheory.trees.integrity import check_structure, reading_state, require
from infotheory.trees.layout import LEAF
from infotheory.trees.matching import as_floats
from infotheory.trees.routing import ROUTE_CHILD, ROUTE_LEVEL, ROUTE_NODE, Routing, descend


def node_dtype(for_amounts: bool) -> np.dtype[Any]:
    """One record a node. The root comes first, and a node's subtree follows it."""
    return np.dtype(
        [
            ("parent", "i8"),  # -1 for the root
            ("depth", "i8"),
            ("feature", "i8"),  # LEAF for a leaf
            ("cut", "f8"),  # the threshold, or its position in the column's exact ones; else NaN
            ("fallback", "i8"),  # the child for a missing number or an unseen category
            ("saw_missing", "?"),
            ("rows", "i8"),
            ("weight", "f8"),
            ("impurity", "f8"),  # in bits for entropy; a variance is in the tree's scale, squared
            ("prediction", "f8" if for_amounts else "i8"),  # the mean, or the heaviest class
        ]
    )


#: Rows that a thread routes at a time: few enough for their floats to stay in the cache.
_ROWS_A_TASK = 2**14
#: A gain below this is rounding; for amounts, below this share of the variance.
_LEAST_GAIN = 1e-14


@dataclasses.dataclass(frozen=True)
class Tree:
    """The shape of a tree and its splits."""

    nodes: Array
    #: One row for each category that a node has seen: node, level, child. Sorted.
    routes: Array
    features: Sequence[Feature]
    #: The sorted thresholds of each column that floats cannot hold.
    exact: dict[int, Array]
    #: The unit in which amounts were grown on.
    scale: float = 1.0

    def to_state(self) -> dict[str, Any]:
        """The tree as plain arrays and built-in values."""
        features = [
            feature._asdict() | {"exact": None if feature.exact is None else feature.exact.str}
            for feature in self.features
        ]
        return {
            "nodes": {field: self.nodes[field].copy() for field in self.nodes.dtype.names or ()},
            "routes": self.routes,
            "features": features,
            "thresholds": [self.exact.get(j) for j in range(len(features))],
            "scale": self.scale,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Tree":
        """Raises ValueError unless the state is that of a tree, as the kernels trust it to be."""
        with reading_state():
            fields = state["nodes"]
            dtype = node_dtype(for_amounts=fields["prediction"].dtype.kind == "f")
            nodes = np.zeros(len(fields["parent"]), dtype)
            for name in dtype.names or ():
                require(fields[name].shape == nodes.shape, "the nodes' fields differ in length")
                nodes[name] = fields[name].astype(dtype[name], casting="same_kind")
            features = [
                Feature(**feature | {"exact": feature["exact"] and np.dtype(feature["exact"])})
                for feature in state["features"]
            ]
            exact = {j: cuts for j, cuts in enumerate(state["thresholds"]) if cuts is not None}
            routes = state["routes"].astype(np.int64, casting="same_kind")
            scale = float(state.get("scale", 1.0))
            require(0 < scale < math.inf, "the scale is no positive number")
            check_structure(nodes, routes, features, exact)
        return cls(nodes, routes, features, exact, scale)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Version 1 pickled a tree with its cached arrays, whose form has since changed."""
        names = [field.name for field in dataclasses.fields(self)]
        vars(self).update({name: state[name] for name in names if name in state})

    @property
    def has_amounts(self) -> bool:
        return bool(self.nodes.dtype["prediction"].kind == "f")

    def unscaled(self, impurities: Any) -> Any:
        """Impurities in the user's unit. Beyond the range of floats they are 0 or infinite."""
        with np.errstate(over="ignore", under="ignore"):
            return impurities * self.scale * self.scale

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

    def leaves_in_order(self) -> Array:
        """The leaf of each training row, in the order that `grow` leaves the rows in."""
        return np.flatnonzero(self.is_leaf).repeat(self.nodes["rows"][self.is_leaf])

    def class_counts(self, leaves: Array, y: Array, weights: Array | None, classes: int) -> Array:
        """The weight of each class in each node, from the leaf and the class code of each row."""
        size = len(self.nodes)
        check_fits(16 * size * classes, "the class counts", "use fewer classes, or a max_depth")
        counts = np.bincount(leaves * classes + y, weights, size * classes)
        return self.over_subtrees(counts.reshape(size, classes))

    @functools.cached_property
    def gains(self) -> Array:
        """Each node's impurity less the mean of its children's; 0 for a leaf."""
        weight, impurity = self.nodes["weight"], self.nodes["impurity"]
        gains = impurity - self.over_children(weight * impurity) / weight
        least = _LEAST_GAIN * impurity if self.has_amounts else _LEAST_GAIN
        return np.where(self.is_leaf | (gains < least), 0, gains)

    @functools.cached_property
    def gaussian_bits(self) -> Array:
        """For amounts: half the log of each node's variance over the mean of its children's."""
        weight, variance = self.nodes["weight"], self.nodes["impurity"]
        within = self.over_children(weight * variance) / weight
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.gains > 0, (np.log2(variance) - np.log2(within)) / 2, 0)

    def children(self, node: int) -> Array:
        order, parents = self._by_parent
        return order[slice(*np.searchsorted(parents, [node, node + 1]))]

    @functools.cached_property
    def _by_parent(self) -> tuple[Array, Array]:
        order = np.argsort(self.nodes["parent"], kind="stable")
        return order, self.nodes["parent"][order]

    def threshold(self, node: int) -> Any:
        """The greatest value that goes left; NaN for a leaf, or a grouping of categories."""
        feature = int(self.nodes["feature"][node])
        cut = float(self.nodes["cut"][node])
        if not math.isfinite(cut) or self.features[feature].holds_floats:
            return cut
        if (order := self.features[feature].order) is not None:
            return order[int(cut)]
        value = self.exact[feature][int(cut)]
        return int(value) if value.dtype.kind in "iu" else value

    def categories(self, child: int) -> tuple[Any, ...] | None:
        """The categories that lead to `child`, if its parent splits categories."""
        parent = self.nodes["parent"][child]
        levels = None if parent < 0 else self.features[self.nodes["feature"][parent]].levels
        if levels is None:
            return None
        starts = self._routing.route_starts
        routes = self.routes[starts[parent] : starts[parent + 1]]
        return tuple(levels[i] for i in routes[routes[:, ROUTE_CHILD] == child, ROUTE_LEVEL])

    def collapsed(self, collapse: Array) -> tuple["Tree", Array]:
        """The tree with the marked nodes made leaves, and the node that now holds each old one.

        A marked node's descendants must be marked too.
        """
        if not (collapse & ~self.is_leaf).any():
            return self, np.arange(len(collapse))
        keep = np.append(True, ~collapse[self.nodes["parent"][1:]])
        renumbered = keep.cumsum() - 1
        nodes = self.nodes.compress(keep)
        nodes["parent"][1:] = renumbered[nodes["parent"][1:]]
        nodes["fallback"] = renumbered[nodes["fallback"]]
        nodes["feature"][collapse[keep]] = LEAF
        nodes["cut"][collapse[keep]] = np.nan
        routes = self.routes[~collapse[self.routes[:, ROUTE_NODE]]]
        for column in (ROUTE_NODE, ROUTE_CHILD):
            routes[:, column] = renumbered[routes[:, column]]
        return Tree(nodes, routes, self.features, self.exact, self.scale), renumbered

    @functools.cached_property
    def used(self) -> list[int]:
        """The columns that the tree splits on."""
        return list(np.unique(self.nodes["feature"][~self.is_leaf]).tolist())

    @functools.cached_property
    def holds_floats(self) -> bool:
        """Whether every column is of plain numbers, so that `apply` can take a 2-D array."""
        return all(feature.holds_floats for feature in self.features)

    @functools.cached_property
    def _routing(self) -> Routing:
        nodes = self.nodes
        own = np.arange(len(nodes))
        first_child = np.where(self.is_leaf, own, own + 1)
        last_child = own.copy()
        np.maximum.at(last_child, nodes["parent"][1:], own[1:])
        fallback = np.where(self.is_leaf, own, nodes["fallback"])
        feature = np.where(self.is_leaf, 0, nodes["feature"])
        return Routing(
            links=np.column_stack([feature, first_child, last_child, fallback]).astype(np.uint32),
            cuts=np.where(self.is_leaf, 0, nodes["cut"]),
            route_starts=np.searchsorted(self.routes[:, ROUTE_NODE], np.arange(len(nodes) + 1)),
            routes=writable(self.routes),
        )

    def apply(
        self, data: Array | Sequence[Column], n_jobs: int | None = None, check_labels: bool = True
    ) -> Array:
        """The leaf of each row of the columns, or of a 2-D array if all are plain numbers.

        Unless `check_labels` is set, a label in another type or spelling is only unseen.
        """
        if isinstance(data, np.ndarray):
            matrix = data
            slots = np.arange(len(self.features), dtype=np.uint32)
        else:
            matrix = self._used_as_floats(data, check_labels)
            slots = np.zeros(len(self.features), np.uint32)
            slots[self.used] = np.arange(len(self.used))
        leaves = np.empty(len(matrix), np.int64)
        routing = self._routing

        def route(start: int) -> None:
            part = slice(start, start + _ROWS_A_TASK)
            x = read_only(np.ascontiguousarray(matrix[part], float))
            descend(x, slots, *routing, leaves[part])

        thread_map(route, range(0, len(matrix), _ROWS_A_TASK), n_jobs)
        return leaves

    def paths(self, leaves: Array) -> tuple[Array, Array]:
        """The nodes from the root to each leaf, end to end, and where each path starts or ends."""
        bounds = np.append(0, np.cumsum(self.nodes["depth"][leaves] + 1))
        check_fits(16 * int(bounds[-1]), "the paths", "ask for them in batches")
        visited = np.empty(bounds[-1], np.int64)
        for rows, nodes in self.climb(leaves):
            visited[bounds[rows] + self.nodes["depth"][nodes]] = nodes
        return visited, bounds

    def climb(self, nodes: Array) -> Iterator[tuple[Array, Array]]:
        """Step rows up from these nodes to the root, giving those under way and where they are."""
        parents = self.nodes["parent"].copy()
        rows = np.arange(len(nodes))
        while len(rows):
            yield rows, nodes
            below_root = nodes > 0
            rows = rows[below_root]
            nodes = parents[nodes[below_root]]

    def _used_as_floats(self, columns: Sequence[Column], check_labels: bool) -> Array:
        rows = len(columns[0].values)
        check_fits(8 * rows * len(self.used), "the columns to route", "predict in batches")
        floats = np.zeros((max(len(self.used), 1), rows))  # even a lone leaf reads one column
        for slot, j in enumerate(self.used):
            floats[slot] = as_floats(self.features[j], columns[j], self.exact.get(j), check_labels)
        return floats.T


def _accumulation_seconds(parents: Array, sums: Array) -> float:
    return 7e-7 * sums.size


@kernel(python_seconds=_accumulation_seconds, compile_seconds=0.3)
def _accumulate(parents: Array, sums: Array) -> None:
    """Add each node's line of `sums` to its parent's, children first."""
    for node in range(len(parents) - 1, 0, -1):
        for column in range(sums.shape[1]):
            sums[parents[node], column] += sums[node, column]
