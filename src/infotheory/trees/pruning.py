"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone, 1984), and its cross-validation."""

import heapq
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import generator
from infotheory._base.kernels import kernel
from infotheory._base.threads import thread_map
from infotheory.trees.growing import Growth, Training, grow
from infotheory.trees.scan import ROW
from infotheory.trees.tree import Tree

#: An alpha this close to a breakpoint, in proportion, is on it.
_CLOSE = 1 + 1e-11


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
    return tree.collapsed(collapse_alphas(tree) <= alpha * _CLOSE)


def pruning_path(tree: Tree) -> Path:
    alphas = collapse_alphas(tree)
    steps = np.unique(alphas)
    steps = steps[np.append(True, steps[1:] > steps[:-1] * _CLOSE)]
    risks = tree.nodes["impurity"] * tree.nodes["weight"] / tree.nodes["weight"][0]
    leaves = _over_leaves(tree, alphas, np.ones(len(risks)), steps)
    return Path(steps, _over_leaves(tree, alphas, risks, steps), leaves.astype(np.int64))


def _over_leaves(tree: Tree, alphas: Array, values: Array, steps: Array) -> Array:
    """The sum of the nodes' `values` over the leaves of the tree pruned at each step."""
    order = alphas.argsort()
    changes = np.append(0, (values - tree.over_children(values))[order].cumsum())
    return np.asarray(changes[np.searchsorted(alphas[order], steps * _CLOSE, side="right")])


def fold_accuracies(
    training: Training, growth: Growth, folds: int, rng: Any, n_jobs: int | None
) -> list[tuple[Tree, Array, float]]:
    """For each fold: a tree on the other rows, each node's right held-out weight, and the total."""
    assigned = _deal(training, min(folds, len(training.y)), rng)
    weights = np.ones(len(assigned)) if training.weights is None else training.weights

    def score(fold: int) -> tuple[Tree, Array, float]:
        tree, _ = grow(training, growth, n_jobs, assigned != fold)
        held, size = np.flatnonzero(assigned == fold), len(tree.nodes)
        leaves = tree.apply([column.take(held) for column in training.ranked.columns], n_jobs)
        # Sorted by class and then leaf, the rows that a node gets right are one run.
        keys = training.y[held] * np.int64(size) + leaves
        order = keys.argsort()
        running = np.append(0, weights[held][order].cumsum())
        first = tree.nodes["prediction"] * size + np.arange(size)
        spans = np.searchsorted(keys[order], [first, first + tree.over_subtrees(np.ones(size))])
        return tree, running[spans[1]] - running[spans[0]], running[-1]

    return thread_map(score, range(assigned.max() + 1), 1, "Cross-validating")


def accuracy_curve(path: Path, folds: list[tuple[Tree, Array, float]]) -> dict[str, Array]:
    """Held-out accuracy along the path, each subtree tried at the middle of its range of alphas."""
    middles = np.append(np.sqrt(path.alphas[:-1] * path.alphas[1:]), np.inf)
    right = np.array([_over_leaves(t, collapse_alphas(t), hits, middles) for t, hits, _ in folds])
    totals = np.array([total for _, _, total in folds])
    return {
        "ccp_alpha": path.alphas,
        "leaves": path.leaves,
        "impurity": path.impurities,
        "accuracy": np.clip(right.sum(axis=0) / totals.sum(), 0, 1),
        "standard_error": (right / totals[:, None]).std(axis=0, ddof=1) / np.sqrt(len(folds)),
    }


def best_alpha(curve: dict[str, Array]) -> float:
    """That of the smallest tree with the best accuracy."""
    accuracy = curve["accuracy"]
    return float(curve["ccp_alpha"][accuracy >= accuracy.max() - 1e-12][-1])


def _deal(training: Training, folds: int, rng: Any) -> Array:
    """Each row's fold, stratified by class.

    Rows are shuffled by a hash of their values, so the order of rows and columns does not matter.
    """

    def mixed(values: Array) -> Array:
        for _ in range(2):
            values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
        return values

    y, seed = training.y.astype(np.uint64), generator(rng).integers(2**63, dtype=np.uint64)
    keys, ranks = np.zeros(len(y), np.uint64), np.empty(len(y), np.uint64)
    for column in training.ranked.entries[:-1]:
        ranks[column & ROW] = column >> 32
        cells = mixed((ranks << np.uint64(32)) + y + seed)
        keys += mixed(cells + cells.sum())
    weights = () if training.weights is None else (training.weights,)
    assigned = np.empty(len(y), np.int64)
    assigned[np.lexsort((*weights, keys, y))] = np.arange(len(y)) % folds
    return assigned


@kernel(python_seconds=lambda parents, *_: 1e-6 * (5 * len(parents)), compile_seconds=1)
def _weakest_links(parents: Array, gains: Array, added: Array) -> Array:
    """Group the splits that fall together, strongest group first, in O(n log n).

    A group's strength is its gain for each leaf that it adds. No split outlasts its parent, so the
    strongest group either hangs from a settled one, and is settled, or joins its parent's.
    """
    alphas, head = np.full(len(parents), -1.0), np.arange(len(parents))
    heap = [(-gains[node] / added[node], node) for node in range(len(parents)) if added[node]]
    heapq.heapify(heap)
    while heap:
        strength, node = heapq.heappop(heap)
        if head[node] != node or alphas[node] >= 0 or strength != -gains[node] / added[node]:
            continue
        above = parents[node]
        while above >= 0 and head[above] != above:
            head[above] = head[head[above]]
            above = head[above]
        if above < 0 or alphas[above] >= 0:
            alphas[node] = abs(strength) if above < 0 else min(abs(strength), alphas[above])
        else:
            head[node] = above
            gains[above] += gains[node]
            added[above] += added[node]
            heapq.heappush(heap, (-gains[above] / added[above], above))
    for node in range(len(parents)):
        alphas[node] = max(alphas[head[node]], 0.0)
    return alphas
