"""Growing a tree: its options, its training rows, and the nodes that the scan finds."""

import dataclasses
import math
from collections.abc import Hashable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, check_number, plural, unit
from infotheory._base.progress import Progress
from infotheory._base.threads import thread_map
from infotheory.counts.formulas import count_log_count
from infotheory.counts.samples import check_classes
from infotheory.data.columns import Column
from infotheory.data.encoding import sorted_codes
from infotheory.trees.features import Ranked, midpoints, rank_columns
from infotheory.trees.scan import PENDING, ROW, Rules, grow_nodes
from infotheory.trees.tree import NODE, Tree

#: Entries that one call of the kernel scans before it hands back, for threads and Ctrl-C.
_BUDGET = 2_000_000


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

    def rules(self, classes: int, rows: int, weight: float) -> Rules:
        check_choice("criterion", self.criterion, ["entropy", "gini", "gain_ratio"])
        check_choice("categorical_split", self.categorical_split, ["binary", "multiway"])
        gini = self.criterion == "gini"
        depth = rows if self.max_depth is None else check_integer("max_depth", self.max_depth)
        leaf = _rows("min_samples_leaf", self.min_samples_leaf, 1, rows)
        split = _rows("min_samples_split", self.min_samples_split, 2, rows)
        decrease = check_number("min_impurity_decrease", self.min_impurity_decrease)
        return Rules(
            classes,
            gini,
            self.criterion == "gain_ratio",
            self.categorical_split == "multiway",
            min(depth, rows),
            max(split, 2 * leaf),
            leaf,
            check_number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
            * weight,
            decrease * weight * (1 if gini else unit(2)),
        )


def _rows(name: str, value: Any, least: int, rows: int) -> int:
    """A number of rows, or a share of them."""
    if (
        isinstance(value, float | np.floating)
        and not isinstance(value, Integral)
        and 0 < value <= 1
    ):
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
    ) -> "Training":
        """Rows of weight 0 are left out, so that they move no threshold."""
        codes, classes = y
        if weights is not None and not weights.all():
            kept = np.flatnonzero(weights)
            if not len(kept):
                raise ValueError("every row has a weight of zero; give some a weight above 0")
            table = {name: column.take(kept) for name, column in table.items()}
            codes, weights = codes[kept], weights[kept]
        weights = None if weights is None else weights.astype(float)
        return cls(rank_columns(table, n_jobs), codes.astype(np.int32), classes, weights)


def read_classes(name: str, y: Column) -> tuple[Array, list[Any]]:
    """Each row's position in the sorted classes, and the classes."""
    if (absent := y.missing()) is not None:
        raise ValueError(
            f"{name} has {plural(int(absent.sum()), 'missing value')} (NaN or None); every row "
            "needs a class, so leave those rows out"
        )
    check_classes(name, y)
    return sorted_codes(y)


def grow(
    training: Training, growth: Growth, n_jobs: int | None = None, rows: Array | None = None
) -> tuple[Tree, Array]:
    """The full tree and its rows, leaf by leaf.

    With a mask of `rows` it grows on a copy of those. Without, it uses up `training`'s entries.
    """
    ranked, weights = training.ranked, training.weights
    entries = ranked.entries
    if rows is not None:
        entries = np.empty((len(entries), np.count_nonzero(rows)), np.int64)
        for source, kept in zip(ranked.entries, entries, strict=True):
            np.compress(rows[source & ROW], source, out=kept)
    size = entries.shape[1]
    if weights is None or weights.min() == weights.max():
        scale, shares, table = (
            1.0 if weights is None else weights[0],
            np.empty(0),
            count_log_count(size),
        )
    else:  # weights near 1 keep c ln c precise
        scale = 2.0 ** math.frexp(weights.mean())[1]
        shares, table = weights / scale, np.empty(0)
    total = float(shares[entries[-1]].sum()) if len(shares) else size
    rules = growth.rules(len(training.classes), size, total)

    def step(root: Any) -> tuple[Array, Array]:
        return grow_nodes(entries, ranked.kinds, training.y, shares, table, rules, root, _BUDGET)

    found, routes, pending = [], [], [(0, size, 0)]
    with Progress("Growing the tree", size) as progress:
        while pending:
            results = thread_map(step, pending, n_jobs)
            records = np.concatenate([nodes for nodes, _ in results]).reshape(-1, 10)
            waiting = records[:, 3] == PENDING
            found.append(records[~waiting])
            routes += [levels for _, levels in results]
            pending = list(map(tuple, records[waiting, :3].astype(np.int64).tolist()))
            pending.sort(key=lambda node: node[0] - node[1])
            progress.show(size - sum(stop - start for start, stop, _ in pending))
    tree = _assemble(np.concatenate(found), np.concatenate(routes).reshape(-1, 4), ranked)
    tree.nodes["weight"] *= scale
    tree.nodes["impurity"] /= 1 if rules.gini else unit(2)
    return tree, entries[-1].copy()


def _assemble(records: Array, levels: Array, ranked: Ranked) -> Tree:
    """Link the nodes, which came in any order. By start and then depth, they are depth-first."""
    size = len(records)
    keys = records[:, 0].astype(np.int64) * size + records[:, 2].astype(np.int64)
    order = keys.argsort()
    records, keys, index = records[order], keys[order], np.arange(size)
    start, stop, depth, feature, below, above, side, prediction = records[:, :8].astype(np.int64).T
    nodes = np.zeros(size, NODE)
    nodes["depth"], nodes["feature"], nodes["prediction"] = depth, feature, prediction
    nodes["rows"], nodes["saw_missing"], nodes["cut"] = stop - start, side >= 0, np.nan
    nodes["weight"], nodes["impurity"] = records[:, 8:].T

    # By depth, siblings are adjacent, and a parent is the last node before them one level up.
    by_depth = np.sort(depth * size + index)
    parent = by_depth[np.searchsorted(by_depth, (depth - 1) * size + index) - 1] % size
    parent[0] = -1
    nodes["parent"] = parent
    first_child = np.searchsorted(by_depth, (depth + 1) * size + index)

    def child(node: Array, branch: Array) -> Array:
        return np.asarray(by_depth[first_child[node] + branch] % size)

    heaviest = np.lexsort((-nodes["weight"], parent))[1:]
    heaviest = heaviest[np.diff(parent[heaviest], prepend=-1) > 0]
    nodes["fallback"][parent[heaviest]] = heaviest
    nodes["fallback"][side >= 0] = child(index[side >= 0], side[side >= 0])

    routes = levels.astype(np.int64)
    owner = np.searchsorted(keys, routes[:, 0] * size + routes[:, 1])
    routes = np.column_stack([owner, routes[:, 2], child(owner, routes[:, 3])])

    exact = {}
    by_feature = np.argsort(feature, kind="stable")
    used, firsts = np.unique(feature[by_feature], return_index=True)
    for j, splits in zip(used.tolist(), np.split(by_feature, firsts[1:]), strict=True):
        if j < 0 or ranked.features[j].levels is not None:
            continue
        upper = ranked.columns[j].take(above[splits])
        is_exact = ranked.features[j].exact is not None
        cuts = midpoints(ranked.columns[j].values[below[splits]], upper.values, is_exact)
        absent = upper.missing()
        real = slice(None) if absent is None else ~absent
        cuts = cuts[real]
        if is_exact:
            exact[j], cuts = np.unique(cuts, return_inverse=True)
        nodes["cut"][splits] = np.inf  # stays where the split is between known and missing
        nodes["cut"][splits[real]] = cuts
    return Tree(nodes, routes[np.argsort(owner, kind="stable")], ranked.features, exact)
