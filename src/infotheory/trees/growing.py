"""Growing a tree: its options, its training rows, and the calls of the scan."""

import dataclasses
import math
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, check_number, plural
from infotheory._base.progress import Progress
from infotheory._base.threads import thread_count, thread_map
from infotheory.counts.formulas import count_log_count
from infotheory.data.coding import BINNED, IDENTIFIER
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import sorted_codes
from infotheory.data.frames import THREADED
from infotheory.data.plan import (
    FEW_VALUES,
    Overrides,
    candidate_plans,
    check_classes,
)
from infotheory.trees.features import Ranked, rank_columns
from infotheory.trees.impurities import get_criterion
from infotheory.trees.layout import (
    CANDIDATE,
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
from infotheory.trees.tree import Tree

#: Entries that one call of the kernel scans before it hands back, for threads and Ctrl-C.
_BUDGET = 2_000_000
#: Entries in a node whose split alone may take a good part of a second.
_LONG_CALL = 10_000_000
#: Nodes, and routes, that one call has room for: more than most budgets make, in about a megabyte.
_ROOM = 2**14
#: The most numbers, for each class that occurs, that a numbering of classes is taken to span.
_SPARSEST_NUMBERING = 1.2


@dataclasses.dataclass(frozen=True)
class Growth:
    """The options of `TreeClassifier` that shape the unpruned tree."""

    criterion: str = "entropy"
    categorical_split: str = "binary"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity_decrease: float = 0.0

    @property
    def multiway(self) -> bool:
        check_choice("categorical_split", self.categorical_split, ["binary", "multiway"])
        return self.categorical_split == "multiway"

    @property
    def keeps_order(self) -> bool:
        """Whether ordered categoricals are cut in two, and do not get a branch for each level."""
        return not self.multiway

    def rules(self, rows: int, weight: float) -> Rules:
        """The options, checked, for a root of this many `rows` and this `weight`."""
        criterion = get_criterion(self.criterion)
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
            min_gain=decrease * weight * criterion.unit,
        )


def _row_limit(name: str, value: Any, least: int, rows: int) -> int:
    """A number of rows, given as such or as a share of all `rows`."""
    if isinstance(value, float | np.floating) and 0 < value <= 1:
        return max(least, math.ceil(value * rows))
    return min(check_integer(name, value, least), rows + 1)


class Training(NamedTuple):
    """Sorted columns with each row's class and weight."""

    ranked: Ranked
    #: int32 positions in `classes`.
    y: Array
    classes: list[Any]
    weights: Array | None

    @classmethod
    def prepare(
        cls,
        table: Mapping[Hashable, Column],
        y: tuple[Array, list[Any]],
        weights: Array | None,
        n_jobs: int | None,
        keep_order: bool = False,
    ) -> "Training":
        """Sort the columns, with ordered categoricals in their order if `keep_order` is set.

        Rows of weight 0 are left out, so that they move no threshold.
        """
        codes, classes = y
        if weights is not None and not weights.all():
            kept = np.flatnonzero(weights)
            if not len(kept):
                raise ValueError("every row has a weight of zero; give some a weight above 0")
            table = {name: column.take(kept) for name, column in table.items()}
            codes, weights = codes[kept], weights[kept]
        weights = None if weights is None else weights.astype(float)
        ranked = rank_columns(table, n_jobs, keep_order)
        return cls(ranked, codes.astype(np.int32), classes, weights)

    def announce(self, growth: Growth, trees: int = 1) -> None:
        """Say how much growing is to come, so that the scan is compiled at once if that repays."""
        rows = len(self.y)
        depth = growth.rules(rows, 1.0).max_depth
        kinds = self.ranked.kinds
        node_loop(kinds).expect(trees * uncompiled_seconds(rows, kinds, depth))


def read_classes(name: str, y: Column) -> tuple[Array, list[Any]]:
    """Each row's position in the sorted classes, and the classes."""
    if (absent := y.missing()) is not None:
        raise ValueError(
            f"{name} has {plural(int(absent.sum()), 'missing value')} (NaN or None); every row "
            "needs a class, so leave those rows out"
        )
    check_classes(name, y)
    codes, classes = sorted_codes(y)
    if len(classes) > FEW_VALUES and _holds_amounts(name, y, len(classes)):
        raise ValueError(
            f"{name} looks continuous ({len(classes):,} distinct amounts in {len(codes):,} rows) "
            "and classes are needed; bin it with discretize, or if these are labels, convert them "
            "to text or categories"
        )
    return codes, classes


def _holds_amounts(name: str, y: Column, distinct: int) -> bool:
    amounts = as_ordered(y)
    if amounts is None:
        return False
    values = amounts.values
    if values.dtype.kind in "iuf" and 2 * distinct <= len(values):
        # Classes are often numbered from 0 or 1, and a fold may lack some of the rare ones.
        starts_low = 0 <= values.min() <= 2
        if starts_low and values.max() < _SPARSEST_NUMBERING * distinct:
            return False
    return candidate_plans(name, y, Overrides())[0].treated_as in (BINNED, IDENTIFIER)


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
        self.rows = Rows(numbers, training.y[numbers], weights)
        self._rules = growth.rules(size, float(weights.sum()) if len(weights) else size)
        self._scratch = Scratch(
            branches=np.empty(size, np.int32),
            destinations=np.empty(size, np.int32),
            entries=np.empty(size, np.int64),
            weights=np.empty(len(weights)),
        )
        self._kinds = ranked.kinds
        self._grow_nodes = node_loop(ranked.kinds)
        self._has_categories = bool((ranked.kinds != NUMBERS).any())
        self._classes = len(training.classes)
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
        nodes = np.empty(min(2 * size, _ROOM) + len(edges), SCANNED_NODE)
        routes = np.empty(_ROOM + len(edges) if self._has_categories else 0, ROUTE)
        root = nodes[0]
        root["start"], root["stop"], root["depth"] = span
        workspace = Workspace(
            tallies=np.zeros(self._classes, TALLY),
            present=np.empty(self._classes, np.uint64),
            candidates=np.empty(len(self._kinds), CANDIDATE),
            edges=edges,
            stack=np.empty(len(nodes), np.int64),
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
    size = grower.root.size
    finished: list[Array] = []
    routes: list[Array] = []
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
    tree = link_nodes(np.concatenate(finished), np.concatenate(routes), training.ranked)
    tree.nodes["weight"] *= grower.weight_unit
    tree.nodes["impurity"] /= get_criterion(growth.criterion).unit
    return tree, grower.rows.numbers
