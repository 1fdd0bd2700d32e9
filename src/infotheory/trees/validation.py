"""Choosing how far to prune, by cross-validation along the pruning path."""

from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, generator
from infotheory._base.threads import thread_map
from infotheory.trees.growing import Growth, Training, grow
from infotheory.trees.layout import RANK_SHIFT, ROW
from infotheory.trees.pruning import Path, collapse_alphas, over_leaves
from infotheory.trees.tree import Tree


class Fold(NamedTuple):
    """A tree, and how each node would do as a leaf on the rows that it did not see."""

    tree: Tree
    #: The held-out weight that each node predicts rightly.
    right: Array
    #: All the held-out weight.
    weight: float


def score_folds(
    training: Training, growth: Growth, folds: int, rng: Any, n_jobs: int | None
) -> list[Fold]:
    """Grow a tree without each fold, and score it there. A single row has no folds."""
    folds = min(check_integer("cv", folds, 2), len(training.y))
    if folds == 1:
        return []
    training.announce(growth, trees=folds + 1)
    assigned = _deal(training, folds, rng)
    weights = np.ones(len(assigned)) if training.weights is None else training.weights

    def score(fold: int) -> Fold:
        tree, _ = grow(training, growth, n_jobs, assigned != fold)
        held = np.flatnonzero(assigned == fold)
        size = len(tree.nodes)
        leaves = tree.apply([column.take(held) for column in training.ranked.columns], n_jobs)
        # Sorted by class and then leaf, the rows that a node gets right are one run.
        keys = training.y[held] * np.int64(size) + leaves
        order = keys.argsort()
        running = np.append(0, weights[held][order].cumsum())
        first = tree.nodes["prediction"] * size + np.arange(size)
        last = first + tree.over_subtrees(np.ones(size))
        start, stop = np.searchsorted(keys[order], [first, last])
        return Fold(tree, running[stop] - running[start], running[-1])

    return thread_map(score, range(folds), 1, "Cross-validating")


def pruning_curve(path: Path, folds: list[Fold]) -> dict[str, Array]:
    """Held-out scores along the path, each subtree tried at the middle of its range of alphas."""
    middles = np.append(np.sqrt(path.alphas[:-1] * path.alphas[1:]), np.inf)
    right = np.array(
        [over_leaves(f.tree, collapse_alphas(f.tree), f.right, middles) for f in folds]
    )
    totals = np.array([fold.weight for fold in folds])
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
    y = training.y.astype(np.uint64)
    seed = generator(rng).integers(2**63, dtype=np.uint64)
    hashes = np.zeros(len(y), np.uint64)
    ranks = np.empty(len(y), np.uint64)
    for column in training.ranked.entries:
        ranks[column & ROW] = column >> RANK_SHIFT
        cells = _scrambled((ranks << np.uint64(RANK_SHIFT)) + y + seed)
        hashes += _scrambled(cells + cells.sum())  # the sum tells this column from the others
    keys = [hashes, y] if training.weights is None else [training.weights, hashes, y]
    assigned = np.empty(len(y), np.int64)
    assigned[np.lexsort(keys)] = np.arange(len(y)) % folds
    return assigned


def _scrambled(values: Array) -> Array:
    """Two rounds of Fibonacci hashing, which multiplies by 2**64 over the golden ratio."""
    for _ in range(2):
        values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return values
