"""Choosing how far to prune, by cross-validation along the pruning path."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.trees.fitted import FittedTree
from infotheory.trees.folds import Division
from infotheory.trees.growing import Growth, Training, grow
from infotheory.trees.layout import TIE
from infotheory.trees.pruning import Path, collapse_alphas, collapsed_at, over_leaves
from infotheory.trees.tree import Tree

#: A leaf's class shares are scored as if it also had this many rows of the table at large.
#: Otherwise one held-out row of a class that a leaf never saw would cost infinitely much. With
#: one or two, small pure leaves are still so overconfident that good splits are pruned with them;
#: with eight, they cost so little that large trees survive.
PRIOR_ROWS = 4.0
#: Nodes × classes that are counted at a time, to bound the memory.
_CELLS = 2**21
#: A scorer needs a call for each fold and subtree, so it is shown at most this many subtrees.
_MOST_SCORED = 50

#: Scores a tree on the training rows of these numbers. More is better.
Scorer = Callable[[FittedTree, Array], float]


class Validation(NamedTuple):
    """How to choose among the subtrees."""

    divisions: Sequence[Division]
    #: None goes by log loss or squared error. The only name is "accuracy", which needs no scorer.
    scoring: Scorer | str | None = None
    #: Whether to take the smallest tree within one standard error of the best.
    one_standard_error: bool = False


class Fold(NamedTuple):
    """A tree, and how each node would do as a leaf on the rows that it did not see."""

    tree: Tree
    #: The numbers of the rows that it grew on, leaf by leaf, and of those that are held out.
    seen: Array
    held: Array
    #: For each measure, its weighted sum over each node's held-out rows.
    sums: dict[str, Array]
    #: All the held-out weight.
    weight: float


def score_folds(
    training: Training, growth: Growth, divisions: Sequence[Division], n_jobs: int | None
) -> list[Fold]:
    """Grow a tree for each division, and score its nodes on the held-out rows."""
    training.announce(growth, trees=len(divisions) + 1)
    weights = np.ones(len(training.y)) if training.weights is None else training.weights

    def score(division: Division) -> Fold:
        tree, seen = grow(training, growth, n_jobs, division.seen)
        held = division.held
        leaves = tree.apply([column.take(held) for column in training.ranked.columns], n_jobs)
        if training.has_amounts:
            sums = _squared_errors(tree, leaves, training.y[held], weights[held])
        else:
            sums = _class_scores(tree, training.y, weights, seen, held, leaves)
        return Fold(tree, seen, held, sums, float(weights[held].sum()))

    return thread_map(score, divisions, 1, "Cross-validating")


def _squared_errors(tree: Tree, leaves: Array, y: Array, weights: Array) -> dict[str, Array]:
    # Sums of y and y² over subtrees would be quicker, but lose the errors to any large offset.
    means = tree.nodes["prediction"] / tree.scale
    errors = np.zeros(len(means))
    for rows, nodes in tree.climb(leaves):
        np.add.at(errors, nodes, weights[rows] * (y[rows] - means[nodes]) ** 2)
    return {"squared_error": errors}


def _class_scores(
    tree: Tree, y: Array, weights: Array, seen: Array, held: Array, held_leaves: Array
) -> dict[str, Array]:
    """The weight of each node's held-out rows that it predicts rightly, and their log loss."""
    prior = PRIOR_ROWS * np.bincount(y, weights) / len(y)
    totals = tree.nodes["weight"][:, None] + prior.sum()

    def count(rows: Array, leaves: Array, codes: Array) -> Array:
        in_block = (y[rows] >= codes[0]) & (y[rows] <= codes[-1])
        rows = rows[in_block]
        return tree.class_counts(leaves[in_block], y[rows] - codes[0], weights[rows], len(codes))

    seen_leaves = tree.leaves_in_order()
    size = len(tree.nodes)
    loss = np.zeros(size)
    right = np.zeros(size)
    step = max(1, _CELLS // size)
    for first in range(0, len(prior), step):
        codes = np.arange(first, min(first + step, len(prior)))
        tested = count(held, held_leaves, codes)
        shares = (count(seen, seen_leaves, codes) + prior[codes]) / totals
        loss -= (tested * np.log2(np.where(tested > 0, shares, 1))).sum(axis=1)
        right += (tested * (codes == tree.nodes["prediction"][:, None])).sum(axis=1)
    return {"accuracy": right, "log_loss": loss}


def pruning_curve(
    path: Path, folds: list[Fold], scoring: Scorer | str | None, training: Training, criterion: str
) -> dict[str, Array]:
    """Held-out scores along the path, each subtree tried at the middle of its range of alphas."""
    roots = np.sqrt(path.alphas)
    middles = np.append(roots[:-1] * roots[1:], np.inf)
    steps = _spread_out(path.leaves) if callable(scoring) else np.arange(len(middles))
    middles = middles[steps]
    curve = {
        "ccp_alpha": path.alphas[steps],
        "leaves": path.leaves[steps],
        "impurity": path.impurities[steps],
    }
    weights = np.array([fold.weight for fold in folds])
    alphas = [collapse_alphas(fold.tree) for fold in folds]
    for measure in folds[0].sums:
        sums = [
            over_leaves(fold.tree, own, fold.sums[measure], middles)
            for fold, own in zip(folds, alphas, strict=True)
        ]
        mean, error = _mean_and_error(np.array(sums) / weights[:, None], weights)
        curve[measure] = np.clip(mean, 0, 1 if measure == "accuracy" else np.inf)
        curve[error_name(measure)] = error
    if callable(scoring):
        scores = [
            _scores(fold, own, middles, scoring, training, criterion)
            for fold, own in zip(folds, alphas, strict=True)
        ]
        curve["score"], curve["score_error"] = _mean_and_error(np.array(scores), weights)
    elif scoring is not None:
        curve["score"] = curve[scoring]
        curve["score_error"] = curve[error_name(scoring)]
    return curve


def error_name(measure: str) -> str:
    """The column of a pruning curve that has the standard error of `measure`."""
    return {"accuracy": "standard_error", "squared_error": "standard_error"}.get(
        measure, f"{measure}_error"
    )


def deciding_measure(curve: dict[str, Array]) -> str:
    """The column that a tree was chosen by. Early releases had only accuracy."""
    return next(
        name for name in ("score", "squared_error", "log_loss", "accuracy") if name in curve
    )


def _spread_out(leaves: Array) -> Array:
    """The steps of a path to score: all, or some whose sizes grow by equal factors."""
    if len(leaves) <= _MOST_SCORED:
        return np.arange(len(leaves))
    sizes = np.geomspace(1, leaves[0], _MOST_SCORED).round()
    return np.unique(np.searchsorted(-leaves, -sizes))


def _scores(
    fold: Fold, alphas: Array, steps: Array, scorer: Scorer, training: Training, criterion: str
) -> list[float]:
    """The scorer's verdict on the fold's tree, pruned at each of the `steps`."""
    leaves = fold.tree.leaves_in_order()
    scores = []
    for step in steps:
        tree, renumbered = collapsed_at(fold.tree, alphas, step)
        counts = training.class_counts(tree, renumbered[leaves], fold.seen)
        scores.append(
            scorer(FittedTree(tree, training.classes or [], counts, criterion), fold.held)
        )
    return scores


def _mean_and_error(by_fold: Array, weights: Array) -> tuple[Array, Array]:
    """The folds' weighted mean, and its standard error, which a single fold does not have."""
    mean = np.average(by_fold, axis=0, weights=weights)
    if len(weights) == 1:
        return mean, np.full(len(mean), np.nan)
    with np.errstate(invalid="ignore"):  # a scorer may give an infinity
        return mean, by_fold.std(axis=0, ddof=1) / np.sqrt(len(weights))


def best_alpha(curve: dict[str, Array], one_standard_error: bool) -> float:
    """That of the smallest tree that does best, or comes within a standard error of the best."""
    measure = deciding_measure(curve)
    loss = -curve[measure] if measure == "score" else curve[measure]
    if not np.isfinite(loss).any():
        raise ValueError(
            "scoring gave no finite score, as when a fold lacks a class; use fewer folds, or "
            "another score"
        )
    best = np.argmin(np.where(np.isfinite(loss), loss, np.inf))
    margin = TIE * abs(loss[best])
    if one_standard_error:
        margin += curve[error_name(measure)][best]
    return float(curve["ccp_alpha"][loss <= loss[best] + margin][-1])
