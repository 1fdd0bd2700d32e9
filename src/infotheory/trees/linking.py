"""The nodes that the scan found, in any order, linked into a `Tree`."""

import numpy as np

from infotheory._base.arrays import Array
from infotheory.trees.features import Ranked, midpoints
from infotheory.trees.layout import LEAF, NO_BRANCH
from infotheory.trees.tree import Tree, node_dtype


def link_nodes(scanned: Array, routes: Array, ranked: Ranked, scale: float | None) -> Tree:
    """The tree of these `SCANNED_NODE`s and `ROUTE`s. Amounts have a `scale`, and classes None."""
    size = len(scanned)
    keys = scanned["start"] * size + scanned["depth"]
    depth_first = keys.argsort()
    scanned, keys = scanned.take(depth_first), keys[depth_first]

    nodes = np.zeros(size, node_dtype(for_amounts=scale is not None))
    for field in ("depth", "feature", "weight"):
        nodes[field] = scanned[field]
    nodes["prediction"] = scanned["prediction"] if scale is None else scanned["mean"] * scale
    nodes["rows"] = scanned["stop"] - scanned["start"]
    risks = scanned["squares"] - scanned["purity"]
    nodes["impurity"] = np.where(risks > 0, risks / scanned["weight"], 0)
    nodes["saw_missing"] = scanned["missing_branch"] != NO_BRANCH

    # Level by level, a parent is the last node before its child one level up, and its children
    # are the first nodes after it one level down.
    level_keys = scanned["depth"] * size + np.arange(size)
    level_order = level_keys.argsort()
    sorted_keys = level_keys[level_order]
    parents = level_order[sorted_keys.searchsorted(level_keys - size) - 1]
    parents[0] = -1
    nodes["parent"] = parents
    first_child = sorted_keys.searchsorted(level_keys + size)

    def child(node: Array, branch: Array) -> Array:
        return np.asarray(level_order[first_child[node] + branch])

    nodes["fallback"] = _heaviest_children(parents, scanned["weight"])
    gapped = np.flatnonzero(nodes["saw_missing"])
    nodes["fallback"][gapped] = child(gapped, scanned["missing_branch"][gapped])

    owners = keys.searchsorted(routes["start"] * size + routes["depth"])
    linked = np.column_stack([owners, routes["level"], child(owners, routes["branch"])])
    nodes["cut"], exact = _cuts(scanned, ranked)
    return Tree(nodes, linked[owners.argsort(kind="stable")], ranked.features, exact, scale or 1.0)


def _heaviest_children(parents: Array, weights: Array) -> Array:
    """Each node's first child of the greatest weight; 0 for a leaf."""
    size = len(parents)
    greatest = np.zeros(size)
    np.maximum.at(greatest, parents[1:], weights[1:])
    heavy = 1 + np.flatnonzero(weights[1:] == greatest[parents[1:]])
    first = np.full(size, size)
    np.minimum.at(first, parents[heavy], heavy)
    return np.where(first < size, first, 0)


def _cuts(scanned: Array, ranked: Ranked) -> tuple[Array, dict[int, Array]]:
    """Each node's cut, and the sorted thresholds of the columns that floats cannot hold."""
    cuts = np.full(len(scanned), np.nan)
    exact = {}
    inner = np.flatnonzero(scanned["feature"] != LEAF)
    features = scanned["feature"][inner].astype(np.min_scalar_type(len(ranked.features)))
    by_feature = inner[features.argsort(kind="stable")]  # narrow integers sort by radix
    for j, splits in enumerate(np.split(by_feature, np.bincount(features).cumsum()[:-1])):
        if not len(splits) or ranked.features[j].levels is not None:
            continue
        column = ranked.columns[j]
        is_exact = ranked.features[j].exact is not None
        above = column.take(scanned["above"][splits])
        thresholds = midpoints(column.values[scanned["below"][splits]], above.values, is_exact)
        if (absent := above.missing()) is not None:
            cuts[splits[absent]] = np.inf  # these part the known values from the missing ones
            splits, thresholds = splits[~absent], thresholds[~absent]
        if is_exact:
            exact[j], thresholds = np.unique(thresholds, return_inverse=True)
        cuts[splits] = thresholds
    return cuts, exact
