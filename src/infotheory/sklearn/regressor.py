"""The decision tree for amounts as a scikit-learn estimator."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from infotheory._base.arrays import Array
from infotheory.data.columns import Column
from infotheory.sklearn.tree_base import TreeEstimator
from infotheory.trees.growing import Training
from infotheory.trees.sql import case_expression
from infotheory.trees.targets import read_amounts


class TreeRegressor(RegressorMixin, TreeEstimator):  # type: ignore[misc]
    """A decision tree that predicts amounts, for tables as they come.

    Each node takes the split that leaves the least variance within its branches. Under a Gaussian
    model with one variance for the branches, that split has the most information about the amount:
    ½ log₂(variance / variance within branches) bits, the `gain` in `nodes_`. It is infinite where
    nothing varies within the branches. Numbers, dates, text, booleans, categoricals and missing
    values need no encoding. Ties go to the first column and then to the lowest threshold.

    Parameters
    ----------
    criterion
        ``"squared_error"``, the only one.
    categorical_split
        ``"binary"`` makes two groups of categories; ``"multiway"`` gives each a branch.
    max_depth
        The most splits on the way to a leaf, or None for no limit.
    min_samples_split
        The fewest rows that a node needs to be split; a float up to 1 is a share of all rows.
    min_samples_leaf
        The fewest rows that a leaf may have; a float up to 1 is a share of all rows.
    min_weight_fraction_leaf
        The least share of the total weight that a leaf may have, from 0 to 0.5.
    min_impurity_decrease
        The least fall in variance of a split, times its node's share of the total weight.
    max_leaf_nodes
        The most leaves, or None for no limit. The splits that gain most are made first.
    ccp_alpha
        The cost of a leaf in cost-complexity pruning, or ``"cv"`` for the cost that gives the
        least squared error on held-out rows.
    cv
        For ``ccp_alpha="cv"``: a number of folds, a scikit-learn splitter, or a list of
        pairs of training and test rows.
    scoring
        For ``ccp_alpha="cv"``: the name of a scikit-learn score to choose by instead, or a scorer
        ``(estimator, X, y)``, which also gets ``sample_weight`` if rows have weights.
    one_standard_error
        For ``ccp_alpha="cv"``: whether to take the smallest tree that comes within one standard
        error of the best.
    random_state
        The seed of a number of folds: an integer, a NumPy generator or ``RandomState``, or None.
    n_jobs
        Threads for large tables. None uses every allowed core.

    Attributes
    ----------
    ccp_alpha_
        The alpha that the tree was pruned at, in the square of the amounts' unit.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984), *Classification and Regression Trees*.

    Examples
    --------
    >>> X = {"town": ["York", "Bath", "York", "Bath"], "rooms": [2, 2, 3, None]}
    >>> tree = TreeRegressor(max_depth=1).fit(X, [200, 410, 220, 390])
    >>> print(tree.rules())
    town = Bath: 400 (mean of 2)
    town = York: 210 (mean of 2)
    >>> round(float(tree.nodes_["gain"][0]), 3)
    3.256
    """

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        categorical_split: str = "binary",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        max_leaf_nodes: int | None = None,
        ccp_alpha: float | str = 0.0,
        cv: Any = 5,
        scoring: Any = None,
        one_standard_error: bool = False,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.categorical_split = categorical_split
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_impurity_decrease = min_impurity_decrease
        self.max_leaf_nodes = max_leaf_nodes
        self.ccp_alpha = ccp_alpha
        self.cv = cv
        self.scoring = scoring
        self.one_standard_error = one_standard_error
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: Any) -> Array:
        """The weighted mean of the training amounts in each row's leaf.

        Parameters
        ----------
        X
            A table with the columns that the tree was fitted on.

        Returns
        -------
        numpy.ndarray
            One float a row.

        Raises
        ------
        ValueError
            If the columns differ from those at fit in name, order, type or spelling of labels.
        """
        leaves = self.apply(X)
        return np.asarray(self._model.tree.nodes["prediction"][leaves])

    def to_sql(self, *, columns: Sequence[str] | None = None, table: str | None = None) -> str:
        """One SQL ``CASE`` expression that predicts as the tree does, in SQLite and DuckDB.

        NULL and NaN are missing values, and unseen labels go where `predict` sends them. Numbers
        are written so that both engines read them to the last bit.

        Parameters
        ----------
        columns
            The name in the database of each column of X. By default, its name at fit.
        table
            A table or alias to qualify the columns with. Without one, SQLite takes the quoted name
            of a column that does not exist for text, and reports no error.

        Returns
        -------
        str
            The expression, to follow ``SELECT``.

        Raises
        ------
        ValueError
            If a split needs what the engines do not share: durations, labels of mixed types, or
            names that differ only in case.
        """
        return case_expression(self._model.tree, self._model.predictions(), columns, table)

    def _agrees_with_model(self) -> bool:
        return self.model_.tree.has_amounts and super()._agrees_with_model()

    def _prepare(
        self, table: dict[Hashable, Column], column: Column, y: Any, weights: Array | None
    ) -> tuple[Array, Training]:
        amounts = read_amounts("y", column)
        keep_order = self._growth().keeps_order
        return amounts, Training.prepare(table, (amounts, None), weights, self.n_jobs, keep_order)
