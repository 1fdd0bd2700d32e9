"""Checks that stored arrays form a tree, so that no kernel loops forever or reads out of bounds."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.trees.features import Feature
from infotheory.trees.layout import LEAF
from infotheory.trees.routing import ROUTE_CHILD, ROUTE_LEVEL, ROUTE_NODE


class DamagedTreeError(ValueError):
    """A stored tree cannot be used."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"the stored tree is damaged ({fault}); fit and store it again")


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise DamagedTreeError(fault)


@contextlib.contextmanager
def reading_state() -> Iterator[None]:
    """Inside, a part that is absent or of the wrong type is damage too."""
    try:
        yield
    except DamagedTreeError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise DamagedTreeError("a part is absent or of the wrong type") from error


def check_structure(
    nodes: Array, routes: Array, features: Sequence[Feature], exact: dict[int, Array]
) -> None:
    """Refuse arrays that break a promise of `Tree`."""
    require(len(nodes) and len(features), "it has no node or no column")
    require(_within(nodes["feature"], LEAF, len(features)), "a node splits no known column")
    require(np.isfinite(nodes["prediction"]).all(), "a prediction is no number")
    require((nodes["weight"] > 0).all(), "a node has no weight")
    _check_links(nodes)

    is_split = nodes["feature"] != LEAF
    levels = np.array([len(feature.levels or ()) for feature in features])[nodes["feature"]]
    is_grouping = is_split & (levels > 0)
    is_threshold = is_split & ~is_grouping
    children = np.bincount(nodes["parent"][1:], minlength=len(nodes))
    require((children[~is_split] == 0).all(), "a leaf has children")
    require((children[is_threshold] == 2).all(), "a threshold has not two branches")
    require((children[is_grouping] >= 2).all(), "a grouping has too few branches")
    require((np.isnan(nodes["cut"]) != is_threshold).all(), "a cut does not fit its column")
    _check_positions(nodes[is_threshold], features, exact)

    require(routes.ndim == 2 and routes.shape[1] == ROUTE_CHILD + 1, "the routes are misshapen")
    owners = routes[:, ROUTE_NODE]
    require(_within(owners, 0, len(nodes)) and is_grouping[owners].all(), "a route has no node")
    require(_within(routes[:, ROUTE_LEVEL], 0, levels[owners]), "a route has no category")
    keys = owners * (levels.max() + 1) + routes[:, ROUTE_LEVEL]
    require((np.diff(keys) > 0).all(), "the routes are out of order")
    require(_are_children(nodes, routes[:, ROUTE_CHILD], owners), "a route leads to no child")
    reached = len(np.unique(routes[:, ROUTE_CHILD]))
    require(reached == children[is_grouping].sum(), "a branch has no category")


def _check_links(nodes: Array) -> None:
    parents, depths = nodes["parent"], nodes["depth"]
    size = len(nodes)
    own = np.arange(size)
    require(parents[0] == -1 and depths[0] == 0, "the first node is no root")
    require(_within(parents[1:], 0, own[1:]), "a node comes before its parent")
    require((depths[1:] == depths[parents[1:]] + 1).all(), "a depth is wrong")
    # In depth-first order, a parent is the last node one level up before its child.
    keys = np.sort(depths * size + own)
    last_above = keys[keys.searchsorted((depths[1:] - 1) * size + own[1:]) - 1] % size
    require((parents[1:] == last_above).all(), "the nodes are out of order")
    splits = np.flatnonzero(nodes["feature"] != LEAF)
    require(_within(nodes["fallback"], 0, size), "a fallback is no node")
    require(_are_children(nodes, nodes["fallback"][splits], splits), "a fallback is no child")


def _check_positions(splits: Array, features: Sequence[Feature], exact: dict[int, Array]) -> None:
    """Some cuts are positions among a column's ordered labels or exact thresholds."""
    for j, feature in enumerate(features):
        if feature.order is None and feature.exact is None:
            require(j not in exact, "a column of floats has exact thresholds")
            continue
        thresholds = exact.get(j, np.empty(0, feature.exact))
        if feature.order is None:
            require(thresholds.dtype == feature.exact, "thresholds are of the wrong type")
            require((thresholds[1:] > thresholds[:-1]).all(), "thresholds are out of order")
        cuts = splits["cut"][(splits["feature"] == j) & (splits["cut"] != np.inf)]
        require(_within(cuts, 0, len(feature.order or thresholds)), "a cut has no threshold")


def _are_children(nodes: Array, children: Array, parents: Array) -> bool:
    return _within(children, 0, len(nodes)) and bool((nodes["parent"][children] == parents).all())


def _within(values: Array, start: Any, stop: Any) -> bool:
    return bool(((start <= values) & (values < stop)).all())
