"""Choosing how far to prune, by cross-validation along the pruning path."""

from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, generator
from infotheory._base.threads import thread_map
from infotheory.trees.growing import Growth, Training, grow
from infotheory.trees.layout import RANK_SHIFT, ROW, TIE
from infotheory.trees.pruning import Path, collapse_alphas, over_leaves
from infotheory.trees.tree import Tree

#: A leaf's class shares are scored as if it also had this many rows of the table at large.
#: Otherwise one held-out row of a class that a leaf never saw would cost infinitely much. With
#: one or two, small pure leaves are still so overconfident that good splits are pruned with them;
#: with eight, they cost so little that large trees survive.
_PRIOR_ROWS = 4.0
#: Nodes × classes that are counted at a time, to bound the memory.
_CELLS = 2**21


class Fold(NamedTuple):
    """A tree, and how each node would do as a leaf on the rows that it did not see."""

    tree: Tree
    #: The weighted log loss of each node's held-out rows, in bits.
    loss: Array
    #: The weight of those that it predicts rightly.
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

    def score(fold: int) -> Fold:
        tree, rows = grow(training, growth, n_jobs, assigned != fold)
        held = np.flatnonzero(assigned == fold)
        leaves = np.empty(len(assigned), np.int64)
        leaves[rows] = tree.leaves_in_order()
        leaves[held] = tree.apply([column.take(held) for column in training.ranked.columns], n_jobs)
        return _score(tree, training, leaves, assigned == fold)

    return thread_map(score, range(folds), 1, "Cross-validating")


def _score(tree: Tree, training: Training, leaves: Array, is_held: Array) -> Fold:
    """Score every node on the held-out rows, given the leaf of each row, held out or not."""
    y = training.y
    weights = np.ones(len(y)) if training.weights is None else training.weights
    prior = _PRIOR_ROWS * np.bincount(y, weights) / len(y)
    totals = tree.nodes["weight"][:, None] + prior.sum()
    size = len(tree.nodes)
    loss = np.zeros(size)
    right = np.zeros(size)
    step = max(1, _CELLS // size)
    for first in range(0, len(prior), step):
        codes = np.arange(first, min(first + step, len(prior)))
        in_block = (y >= first) & (y < first + step)
        seen, held = (
            tree.class_counts(leaves[rows], y[rows] - first, weights[rows], len(codes))
            for rows in (in_block & ~is_held, in_block & is_held)
        )
        shares = np.where(held > 0, (seen + prior[codes]) / totals, 1)
        loss -= (held * np.log2(shares)).sum(axis=1)
        right += (held * (codes == tree.nodes["prediction"][:, None])).sum(axis=1)
    return Fold(tree, loss, right, float(weights[is_held].sum()))


def pruning_curve(path: Path, folds: list[Fold]) -> dict[str, Array]:
    """Held-out scores along the path, each subtree tried at the middle of its range of alphas."""
    middles = np.append(np.sqrt(path.alphas[:-1] * path.alphas[1:]), np.inf)
    losses, rights = [], []
    for fold in folds:
        alphas = collapse_alphas(fold.tree)
        losses.append(over_leaves(fold.tree, alphas, fold.loss, middles))
        rights.append(over_leaves(fold.tree, alphas, fold.right, middles))
    weights = np.array([fold.weight for fold in folds])
    log_loss, log_loss_error = _mean_and_error(np.array(losses), weights)
    accuracy, accuracy_error = _mean_and_error(np.array(rights), weights)
    return {
        "ccp_alpha": path.alphas,
        "leaves": path.leaves,
        "impurity": path.impurities,
        "accuracy": np.clip(accuracy, 0, 1),
        "standard_error": accuracy_error,
        "log_loss": np.maximum(log_loss, 0),
        "log_loss_error": log_loss_error,
    }


def _mean_and_error(sums: Array, weights: Array) -> tuple[Array, Array]:
    """A score for each unit of weight and its standard error, from its sum in each fold."""
    by_fold = sums / weights[:, None]
    return sums.sum(axis=0) / weights.sum(), by_fold.std(axis=0, ddof=1) / np.sqrt(len(weights))


def best_alpha(curve: dict[str, Array]) -> float:
    """That of the smallest tree with the least log loss."""
    loss = curve["log_loss"]
    return float(curve["ccp_alpha"][loss <= loss.min() + TIE][-1])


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
