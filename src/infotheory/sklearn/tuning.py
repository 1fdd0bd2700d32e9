"""A tree's options for pruning, which may hold scikit-learn's splitters and scorers."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, check_number
from infotheory.data.columns import is_sparse, read_column
from infotheory.data.encoding import sorted_codes
from infotheory.data.frames import check_lengths
from infotheory.sklearn.inputs import checked_table
from infotheory.trees import folds
from infotheory.trees.fitted import FittedTree
from infotheory.trees.growing import Training
from infotheory.trees.validation import Scorer, Validation


def read_pruning(
    tree: Any, training: Training, X: Any, y: Array, groups: Any
) -> float | Validation:
    """The alpha that the estimator `tree` is to be pruned at, or how to find it."""
    if not isinstance(tree.one_standard_error, bool | np.bool_):
        raise ValueError(f"one_standard_error is {tree.one_standard_error!r}; pass True or False")
    if not (isinstance(tree.ccp_alpha, str) and tree.ccp_alpha == "cv"):
        return _fixed_alpha(tree, groups)
    X = checked_table(tree, X, reset=False)
    divisions = _divisions(tree, training, X, y, groups)
    if tree.one_standard_error and len(divisions) == 1:
        raise ValueError("one_standard_error needs a spread, and cv has one split; pass more")
    return Validation(divisions, _scoring(tree, training, X, y), bool(tree.one_standard_error))


def _fixed_alpha(tree: Any, groups: Any) -> float:
    if tree.ccp_alpha is None or isinstance(tree.ccp_alpha, str):
        raise ValueError(f'ccp_alpha is {tree.ccp_alpha!r}; pass a number of at least 0, or "cv"')
    is_set = {  # not `cv`, which scikit-learn's own checks set on any estimator that has one
        "scoring": tree.scoring is not None,
        "one_standard_error": tree.one_standard_error,
        "groups": groups is not None,
    }
    for name in filter(is_set.get, is_set):
        raise ValueError(
            f'{name} only serves to choose ccp_alpha; pass ccp_alpha="cv", or leave {name} out'
        )
    return check_number("ccp_alpha", tree.ccp_alpha)


def _divisions(
    tree: Any, training: Training, X: Any, y: Array, groups: Any
) -> list[folds.Division]:
    cv = tree.cv
    is_splitter = hasattr(cv, "split") and not isinstance(cv, str | bytes)
    is_listed = isinstance(cv, Iterable) and not isinstance(cv, str | bytes | Mapping)
    if groups is not None:
        column = read_column("groups", groups)
        check_lengths("y", len(y), "groups", len(column.values))
        if column.missing() is not None:
            raise ValueError("groups has missing values; give every row a group")
        if is_listed and not is_splitter:
            raise ValueError("cv lists its splits, so groups has no use; leave groups out")
    if is_splitter:
        return folds.from_splits(training, cv.split(X, y, groups), len(y))
    if is_listed:
        return folds.from_splits(training, cv, len(y))
    if groups is None:
        return folds.dealt(training, cv, tree.random_state)

    from sklearn.model_selection import GroupKFold

    codes, labels = sorted_codes(column)
    if len(labels) < 2:
        raise ValueError("groups has one group, so none can be held out; pass at least two")
    splitter = GroupKFold(min(check_integer("cv", cv, 2), len(labels)))
    return folds.from_splits(training, splitter.split(codes, groups=codes), len(y))


def _scoring(tree: Any, training: Training, X: Any, y: Array) -> Scorer | str | None:
    scoring = tree.scoring
    if scoring is None or (scoring == "accuracy" and not training.has_amounts):
        return None if scoring is None else "accuracy"

    from sklearn.metrics import get_scorer, get_scorer_names

    if not callable(scoring) and scoring not in get_scorer_names():
        raise ValueError(
            f"scoring is {scoring!r}; pass a scorer, or a name from "
            "sklearn.metrics.get_scorer_names()"
        )
    scorer = get_scorer(scoring)
    table = X.tocsr() if is_sparse(X) else X
    candidate = copy.copy(tree)

    def score(model: FittedTree, rows: Array) -> float:
        from sklearn.utils import _safe_indexing  # documented, despite its name

        given = rows if training.kept is None else training.kept[rows]
        candidate.model_ = model
        weighted = {} if training.weights is None else {"sample_weight": training.weights[rows]}
        return float(scorer(candidate, _safe_indexing(table, given), y[given], **weighted))

    return score
