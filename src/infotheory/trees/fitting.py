"""Fitting from start to finish: validate, grow, prune and count."""

from infotheory.trees import pruning, validation
from infotheory.trees.fitted import FittedTree
from infotheory.trees.growing import Growth, Training, grow
from infotheory.trees.validation import Validation

#: The columns of a curve of amounts that are in the square of the tree's scale.
_SQUARED = ("ccp_alpha", "impurity", "squared_error", "standard_error")


def fit_tree(
    training: Training,
    growth: Growth,
    pruned_by: float | Validation | None,
    n_jobs: int | None = None,
) -> FittedTree:
    """Grow a tree, and prune it at an alpha, at the one that validates best, or not at all."""
    folds = []
    if isinstance(pruned_by, Validation):
        # The folds come first, since the full tree uses up the sorted columns.
        folds = validation.score_folds(training, growth, pruned_by.divisions, n_jobs)
    tree, rows = grow(training, growth, n_jobs)
    leaves = tree.leaves_in_order()

    curve = None
    alpha = scaled_alpha = 0.0
    if isinstance(pruned_by, Validation):
        if folds:
            path = pruning.pruning_path(tree)
            scoring = pruned_by.scoring
            curve = validation.pruning_curve(path, folds, scoring, training, growth.criterion)
            scaled_alpha = validation.best_alpha(curve, pruned_by.one_standard_error)
            alpha = tree.unscaled(scaled_alpha)
            if tree.has_amounts:
                curve |= {name: tree.unscaled(curve[name]) for name in _SQUARED}
    elif pruned_by is not None:
        alpha = pruned_by
        scaled_alpha = alpha / tree.scale / tree.scale
    if pruned_by is not None:
        tree, renumbered = pruning.prune(tree, scaled_alpha)
        leaves = renumbered[leaves]
    counts = training.class_counts(tree, leaves, rows)
    return FittedTree(tree, training.classes or [], counts, growth.criterion, alpha, curve)
