"""Feature selection as a scikit-learn transformer, and as a score function for its own."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer
from infotheory.data.frames import check_indexes, split_columns
from infotheory.sklearn.inputs import checked_table, checked_target
from infotheory.tables.ranking import rank_features
from infotheory.tables.selection import select_features


class FeatureSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """`select_features`, whose options these are, as a step in a pipeline.

    A `k` above the number of columns keeps them all, as ``SelectKBest`` does.

    Attributes
    ----------
    selection_
        The result of `select_features`. `transform` keeps those columns in the table's order.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"noise": [0, 1] * 4, "sky": list("ssssrrrr")})
    >>> FeatureSelector(k=1).fit(X, [0] * 4 + [1] * 4).get_feature_names_out()
    array(['sky'], dtype=object)
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        method: str = "jmi",
        start: Any = None,
        estimator: str = "chance",
        categorical: Any = None,
        continuous: Any = None,
        bins: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.method = method
        self.start = start
        self.estimator = estimator
        self.categorical = categorical
        self.continuous = continuous
        self.bins = bins
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.allow_nan = inputs.string = inputs.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the columns of X that tell most of y."""
        target = checked_target(self, y)
        check_indexes({"X": X, "y": y})
        X = checked_table(self, X, reset=True)
        k = None if self.k is None else min(check_integer("k", self.k), self.n_features_in_)
        self.selection_ = select_features(X, target, **self.get_params() | {"k": k})
        chosen = set(self.selection_.index)
        self.support_ = np.array([name in chosen for name in _names(X)])
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.asarray(self.support_)


def mutual_info_scores(X: Any, y: Any, **options: Any) -> tuple[Array, Array]:
    """The scores and p-values of `rank_features`, in column order.

    It is a ``score_func`` for scikit-learn's ``SelectKBest``, ``SelectFdr`` and the like.

    Examples
    --------
    >>> from sklearn.feature_selection import SelectKBest
    >>> X = np.array([[0, 1] * 4, [0] * 4 + [1] * 4]).T
    >>> SelectKBest(mutual_info_scores, k=1).fit(X, list("nnnnyyyy")).get_support()
    array([False,  True])
    """
    check_indexes({"X": X, "y": y})
    ranking = rank_features(X, checked_target(FeatureSelector(), y), **options)
    ordered = ranking.reindex(_names(X))  # a column that was given adds nothing
    return ordered["score"].fillna(0).to_numpy(copy=True), ordered["pvalue"].fillna(1).to_numpy(
        copy=True
    )


def _names(X: Any) -> list[Any]:
    return list(split_columns("X", X) or range(X.shape[1]))
