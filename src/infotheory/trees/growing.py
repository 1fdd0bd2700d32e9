"""Growing a tree: its options, its training rows, and the calls of the scan."""

import dataclasses
import heapq
import math
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, check_number
from infotheory._base.progress import Progress
from infotheory._base.threads import thread_count, thread_map
from infotheory.counts.formulas import count_log_count
from infotheory.data.columns import Column
from infotheory.data.frames import THREADED
from infotheory.trees.features import Ranked, rank_columns
from infotheory.trees.impurities import CRITERIA, get_criterion
from infotheory.trees.layout import (
    CANDIDATE,
    LEAF,
    NO_BRANCH,
    NUMBERS,
    PENDING,
    ROUTE,
    ROW,
    SCANNED_NODE,
    TALLY,
    Rows,
    Rules,
    Scratch,
)
from infotheory.trees.linking import link_nodes
from infotheory.trees.scan import Workspace, node_loop, uncompiled_seconds
from infotheory.trees.targets import scale_of
from infotheory.trees.tree import Tree

#: Entries that one call of the kernel scans before it hands back, for threads and Ctrl-C.
_BUDGET = 2_000_000
#: Entries in a node whose split alone may take a good part of a second.
_LONG_CALL = 10_000_000
#: Nodes, and routes, that one call has room for: more than most budgets make, in about a megabyte.
_ROOM = 2**14


@dataclasses.dataclass(frozen=True)
class Growth:
    """The options of an estimator that shape the unpruned tree."""

    criterion: str = "entropy"
    categorical_split: str = "binary"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity_decrease: float = 0.0
    max_leaf_nodes: int | None = None

    @property
    def multiway(self) -> bool:
        check_choice("categorical_split", self.categorical_split, ["binary", "multiway"])
        return self.categorical_split == "multiway"

    @property
    def keeps_order(self) -> bool:
        """Whether ordered categoricals are cut in two, and do not get a branch for each level."""
        return not self.multiway

    def rules(self, training: "Training", rows: int, weight: float) -> Rules:
        """The options, checked, for a root of this many `rows` and this `weight`."""
        criterion = get_criterion(self.criterion, training.has_amounts)
        if self.max_leaf_nodes is not None:
            check_integer("max_leaf_nodes", self.max_leaf_nodes, 2)
        depth = rows if self.max_depth is None else check_integer("max_depth", self.max_depth)
        leaf = _row_limit("min_samples_leaf", self.min_samples_leaf, 1, rows)
        split = _row_limit("min_samples_split", self.min_samples_split, 2, rows)
        decrease = check_number("min_impurity_decrease", self.min_impurity_decrease)
        fraction = check_number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
        return Rules(
            impurity=criterion.impurity,
            by_ratio=criterion.by_ratio,
            multiway=self.multiway,
            max_depth=min(depth, rows),
            min_split=max(split, 2 * leaf),
            min_leaf=leaf,
            min_weight=fraction * weight,
            min_gain=decrease * weight * criterion.unit / training.scale / training.scale,
        )


def _row_limit(name: str, value: Any, least: int, rows: int) -> int:
    """A number of rows, given as such or as a share of all `rows`."""
    if isinstance(value, float | np.floating) and 0 < value <= 1:
        return max(least, math.ceil(value * rows))
    return min(check_integer(name, value, least), rows + 1)


class Training(NamedTuple):
    """Sorted columns with each row's target and weight."""

    ranked: Ranked
    #: int32 positions in `classes`; or, if that is None, amounts in units of `scale`.
    y: Array
    classes: list[Any] | None
    weights: Array | None
    scale: float
    #: Which of the rows that were given are here, or None if all are.
    kept: Array | None

    @classmethod
    def prepare(
        cls,
        table: Mapping[Hashable, Column],
        y: tuple[Array, list[Any] | None],
        weights: Array | None,
        n_jobs: int | None,
        keep_order: bool = False,
    ) -> "Training":
        """Sort the columns, with ordered categoricals in their order if `keep_order` is set.

        `y` has class codes and their classes, or amounts and None. Rows of weight 0 are left out,
        so that they move no threshold.
        """
        values, classes = y
        kept = None
        if weights is not None and not weights.all():
            kept = np.flatnonzero(weights)
            if not len(kept):
                raise ValueError("every row has a weight of zero; give some a weight above 0")
            table = {name: column.take(kept) for name, column in table.items()}
            values, weights = values[kept], weights[kept]
        weights = None if weights is None else weights.astype(float)
        ranked = rank_columns(table, n_jobs, keep_order)
        if classes is not None:
            return cls(ranked, values.astype(np.int32), classes, weights, 1.0, kept)
        scale = scale_of(values)
        return cls(ranked, values / scale, None, weights, scale, kept)

    @property
    def has_amounts(self) -> bool:
        return self.classes is None

    def class_counts(self, tree: Tree, leaves: Array, rows: Array) -> Array:
        """The weight of each class, if any, in each node, given the `leaves` of these `rows`."""
        if self.classes is None:
            return np.empty((len(tree.nodes), 0))
        weights = None if self.weights is None else self.weights[rows]
        return tree.class_counts(leaves, self.y[rows], weights, len(self.classes))

    def announce(self, growth: Growth, trees: int = 1) -> None:
        """Say how much growing is to come, so that the scan is compiled at once if that repays."""
        rows = len(self.y)
        depth = growth.rules(self, rows, 1.0).max_depth
        if growth.max_leaf_nodes is not None:
            depth = min(depth, int(growth.max_leaf_nodes).bit_length() + 1)
        kinds = self.ranked.kinds
        seconds = uncompiled_seconds(rows, kinds, depth, self.has_amounts)
        node_loop(kinds, self.has_amounts).expect(trees * seconds)


class Span(NamedTuple):
    """A node that is yet to be split: its range of positions, and its depth."""

    start: int
    stop: int
    depth: int

    @property
    def size(self) -> int:
        return self.stop - self.start


class Grower:
    """The rows of one tree, which move as its nodes are split. Threads may split different nodes.

    With a mask of rows to `keep` it works on a copy of those. Without, it uses up `training`'s
    entries.
    """

    def __init__(
        self,
        training: Training,
        growth: Growth,
        keep: Array | None = None,
        n_jobs: int | None = None,
    ) -> None:
        ranked = training.ranked
        if keep is None:
            self._entries = ranked.entries
            numbers = np.arange(len(training.y), dtype=np.int32)
        else:
            self._entries = _entries_of(ranked.entries, keep, n_jobs)
            numbers = np.flatnonzero(keep).astype(np.int32)
        size = len(numbers)

        weights = training.weights
        if weights is None or weights.min() == weights.max():
            #: The weight that the scan counts as 1.
            self.weight_unit = 1.0 if weights is None else float(weights[0])
            weights = np.empty(0)
            self._table = count_log_count(size)
        else:  # weights near 1 keep c ln c precise, and a power of 2 changes no digit
            self.weight_unit = 2.0 ** math.frexp(weights.mean())[1]
            weights = weights[numbers] / self.weight_unit
            self._table = np.empty(0)

        self.root = Span(0, size, 0)
        if training.has_amounts:
            self.rows = Rows(numbers, np.empty(0, np.int32), training.y[numbers], weights)
        else:
            self.rows = Rows(numbers, training.y[numbers], np.empty(0), weights)
        self._rules = growth.rules(training, size, float(weights.sum()) if len(weights) else size)
        self._scratch = Scratch(
            branches=np.empty(size, np.int32),
            destinations=np.empty(size, np.int32),
            entries=np.empty(size, np.int64),
            floats=np.empty(max(len(weights), len(self.rows.amounts))),
        )
        # A node is done with its residuals by the time that it is divided.
        self._residuals = self._scratch.floats if training.has_amounts else None
        self._kinds = ranked.kinds
        self._grow_nodes = node_loop(ranked.kinds, training.has_amounts)
        self._has_categories = bool((ranked.kinds != NUMBERS).any())
        self._classes = len(training.classes or ())
        self._most_levels = max(2, *(len(feature.levels or ()) for feature in ranked.features))

    def split_all(self, spans: list[Span], n_jobs: int | None) -> list[tuple[Array, Array]]:
        """`split` each of the `spans`, which come largest first, on threads."""
        if spans[0].size * len(self._kinds) < _LONG_CALL:
            return thread_map(self.split, spans, n_jobs)
        # A kernel finishes its node whatever happens. This thread only waits, so it hears Ctrl-C.
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(1)
        try:
            return pool.submit(thread_map, self.split, spans, thread_count(n_jobs)).result()
        finally:
            pool.shutdown(wait=False)

    def split(self, span: Span, budget: int = _BUDGET) -> tuple[Array, Array]:
        """The `SCANNED_NODE`s and `ROUTE`s from `span` down, for about `budget` entries."""
        size = span.size
        edges = np.empty(min(self._most_levels, size) + 1, np.int64)
        room = min(2 * size, _ROOM, budget + 1) + len(edges)
        nodes = np.empty(room, SCANNED_NODE)
        routes = np.empty(_ROOM + len(edges) if self._has_categories else 0, ROUTE)
        root = nodes[0]
        root["start"], root["stop"], root["depth"] = span
        workspace = Workspace(
            present=np.empty(self._classes, np.uint64),
            candidates=np.empty(len(self._kinds), CANDIDATE),
            edges=edges,
            stack=np.empty(len(nodes), np.int64),
            groupings=np.empty((len(self._kinds), len(edges)), np.int64),
        )
        node_count, route_count = self._grow_nodes(
            self._entries,
            self._kinds,
            nodes,
            self._rules,
            budget,
            self.rows,
            self._table,
            self._scratch,
            workspace,
            np.zeros(self._classes, TALLY) if self._classes else None,
            self._residuals,
            routes if self._has_categories else None,
        )
        return nodes[:node_count].copy(), routes[:route_count].copy()


def _entries_of(entries: Array, keep: Array, n_jobs: int | None) -> Array:
    """The entries of the rows to `keep`, whose positions close up."""
    shifts = -np.cumsum(~keep)
    shifts[~keep] = np.iinfo(np.int64).min  # makes any entry negative
    kept = np.empty((len(entries), np.count_nonzero(keep)), np.int64)

    def copy(feature: int) -> None:
        moved = shifts[entries[feature] & ROW]
        moved += entries[feature]
        np.compress(moved >= 0, moved, out=kept[feature])

    thread_map(copy, range(len(entries)), n_jobs if entries.size > THREADED else 1)
    return kept


def spans_of(nodes: Array) -> list[Span]:
    return [Span(*fields) for fields in nodes[["start", "stop", "depth"]].tolist()]


def grow(
    training: Training, growth: Growth, n_jobs: int | None = None, keep: Array | None = None
) -> tuple[Tree, Array]:
    """The full tree, and the numbers of its rows, leaf by leaf.

    With a mask of rows to `keep` it grows on a copy of those. Without, it uses up `training`'s
    entries.
    """
    training.announce(growth)
    grower = Grower(training, growth, keep, n_jobs)
    if growth.max_leaf_nodes is None or growth.max_leaf_nodes >= grower.root.size:
        nodes, routes = _grow_all(grower, n_jobs)
    else:
        nodes, routes = _grow_best_first(grower, growth.max_leaf_nodes)
    scale = training.scale if training.has_amounts else None
    tree = link_nodes(np.concatenate(nodes), np.concatenate(routes), training.ranked, scale)
    tree.nodes["weight"] *= grower.weight_unit
    tree.nodes["impurity"] /= CRITERIA[growth.criterion].unit
    return tree, grower.rows.numbers


def _grow_all(grower: Grower, n_jobs: int | None) -> tuple[list[Array], list[Array]]:
    size = grower.root.size
    finished = []
    routes = []
    pending = [grower.root]
    with Progress("Growing the tree", size) as progress:
        while pending:
            results = grower.split_all(pending, n_jobs)
            pending = []
            for nodes, levels in results:
                routes.append(levels)
                unsplit = nodes["feature"] == PENDING
                finished.append(nodes.compress(~unsplit))
                pending += spans_of(nodes.compress(unsplit))
            pending.sort(key=lambda span: span.size, reverse=True)
            progress.show(size - sum(span.size for span in pending))
    return finished, routes


def _grow_best_first(grower: Grower, most_leaves: int) -> tuple[list[Array], list[Array]]:
    """Make the split with the most weighted gain, for as long as the leaves are few enough."""
    finished = []
    routes = [np.empty(0, ROUTE)]
    offers: list[tuple[float, int, Array, Array]] = []

    def offer(span: Span) -> None:
        nodes, levels = grower.split(span, budget=0)  # one split only
        risks = nodes["squares"] - nodes["purity"]
        # The start settles a tie, so that arrays are never compared.
        heapq.heappush(offers, (float(risks[1:].sum() - risks[0]), span.start, nodes, levels))

    offer(grower.root)
    leaves = 1
    while offers:
        _, _, nodes, levels = heapq.heappop(offers)
        parent, children = nodes[:1], nodes[1:]
        finished.append(parent)
        if not len(children) or leaves + len(children) - 1 > most_leaves:
            parent["feature"] = LEAF
            parent["missing_branch"] = NO_BRANCH
            continue
        leaves += len(children) - 1
        routes.append(levels)
        if leaves == most_leaves:
            children["feature"] = LEAF
        unsplit = children["feature"] == PENDING
        finished.append(children.compress(~unsplit))
        for span in spans_of(children.compress(unsplit)):
            offer(span)
    return finished, routes
