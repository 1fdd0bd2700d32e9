"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984)."""

import heapq
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import kernel
from infotheory.trees.tree import Tree

#: An alpha this close to a breakpoint, in proportion, is on it.
_CLOSE = 1 + 1e-11
#: In place of the alpha of a split that is not yet known.
_UNSETTLED = -1.0


class Path(NamedTuple):
    """For each alpha at which the tree shrinks: its leaves, and their total impurity."""

    alphas: Array
    impurities: Array
    leaves: Array


def collapse_alphas(tree: Tree) -> Array:
    """The least alpha at which each node is a leaf or gone. It never rises from root to leaf."""
    weight = tree.nodes["weight"]
    added = np.maximum(tree.over_children() - 1.0, 0)
    return _weakest_links(tree.nodes["parent"].copy(), tree.gains * (weight / weight[0]), added)


def prune(tree: Tree, alpha: float) -> tuple[Tree, Array]:
    """As `Tree.collapsed`. Even at alpha 0, a subtree that gains nothing goes."""
    if alpha == 0:
        return tree.collapsed(tree.over_subtrees(tree.gains) == 0)
    return collapsed_at(tree, collapse_alphas(tree), alpha)


def collapsed_at(tree: Tree, alphas: Array, alpha: float) -> tuple[Tree, Array]:
    """`prune` for a tree whose `collapse_alphas` are known."""
    return tree.collapsed(alphas <= alpha * _CLOSE)


def pruning_path(tree: Tree) -> Path:
    alphas = collapse_alphas(tree)
    steps = np.unique(alphas)
    steps = steps[np.append(True, steps[1:] > steps[:-1] * _CLOSE)]
    risks = tree.nodes["impurity"] * tree.nodes["weight"] / tree.nodes["weight"][0]
    leaves = over_leaves(tree, alphas, np.ones(len(risks)), steps)
    return Path(steps, over_leaves(tree, alphas, risks, steps), leaves.astype(np.int64))


def over_leaves(tree: Tree, alphas: Array, values: Array, steps: Array) -> Array:
    """The sum of the nodes' `values` over the leaves of the tree pruned at each of the `steps`.

    `alphas` is the tree's `collapse_alphas`. A node that collapses replaces its children's values.
    """
    order = alphas.argsort()
    changes = np.append(0, (values - tree.over_children(values))[order].cumsum())
    return np.asarray(changes[np.searchsorted(alphas[order], steps * _CLOSE, side="right")])


def _pruning_seconds(parents: Array, gains: Array, added: Array) -> float:
    return 3e-6 * len(parents)


@kernel(python_seconds=_pruning_seconds, compile_seconds=1.3)
def _weakest_links(parents: Array, gains: Array, added: Array) -> Array:
    """Group the splits that fall together, strongest group first, in O(n log n).

    A group's strength is its gain for each leaf that it has `added`, and its head is its top node.
    No split outlasts its parent, so the strongest group either hangs from a settled one, and is
    settled, or joins its parent's.
    """
    alphas = np.full(len(parents), _UNSETTLED)
    heads = np.arange(len(parents))
    heap = [(-gains[node] / added[node], node) for node in range(len(parents)) if added[node]]
    heapq.heapify(heap)
    while heap:
        key, node = heapq.heappop(heap)
        strength = gains[node] / added[node]
        if heads[node] != node or alphas[node] != _UNSETTLED or key != -strength:
            continue  # the group has changed since this was pushed
        above = parents[node]
        while above >= 0 and heads[above] != above:
            heads[above] = heads[heads[above]]  # shortens later searches
            above = heads[above]
        if above < 0:
            alphas[node] = strength
        elif alphas[above] != _UNSETTLED:
            alphas[node] = min(strength, alphas[above])
        else:
            heads[node] = above
            gains[above] += gains[node]
            added[above] += added[node]
            heapq.heappush(heap, (-gains[above] / added[above], above))
    for node in range(len(parents)):
        alphas[node] = max(alphas[heads[node]], 0.0)
    return alphas
