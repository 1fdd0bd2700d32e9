"""What the two trees share as scikit-learn estimators."""

import dataclasses
import inspect
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Bunch

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_jobs
from infotheory.data.columns import Column, is_sparse
from infotheory.data.frames import check_indexes, check_lengths, read_table, row_count
from infotheory.data.weights import read_weights
from infotheory.sklearn.inputs import checked_table, checked_target
from infotheory.sklearn.storing import StoredEstimator
from infotheory.sklearn.tuning import read_pruning
from infotheory.trees.fitted import FittedTree
from infotheory.trees.fitting import fit_tree
from infotheory.trees.growing import Growth, Training, grow
from infotheory.trees.integrity import reading_state, require
from infotheory.trees.pruning import pruning_path

if TYPE_CHECKING:
    import pandas as pd
    import scipy.sparse


class TreeEstimator(StoredEstimator):
    """A subclass declares the options, reads the target, and predicts from the leaves."""

    ccp_alpha: float | str
    n_jobs: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "model_" in state:
            state["model_"] = state["model_"].to_state()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Options that are newer than the pickle take their defaults, also in a user's subclass.
        for kind in type(self).__mro__:
            if TreeEstimator in kind.__bases__:
                options = inspect.signature(kind).parameters
                for name, option in options.items():
                    setattr(self, name, option.default)
        super().__setstate__(state)
        model = state.get("model_")
        if model is not None and not isinstance(model, FittedTree):  # version 1 stored that itself
            self.model_ = FittedTree.from_state(model)
            with reading_state():
                require(self._agrees_with_model(), "the estimator does not fit its tree")

    def _agrees_with_model(self) -> bool:
        return bool(self.n_features_in_ == len(self.model_.tree.features))

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Grow and prune the tree.

        Parameters
        ----------
        X
            A frame, a mapping of columns, a 2-D array or a sparse matrix.
        y
            Each row's class for a classifier, and its amount for a regressor.
        sample_weight
            How much each row counts. Rows of weight 0 are left out.
        groups
            With ``ccp_alpha="cv"``: each row's group, such as its patient, for the splitter. If
            `cv` is a number, the folds keep each group together.

        Returns
        -------
        TreeClassifier or TreeRegressor
            This estimator, fitted.

        Raises
        ------
        ValueError
            If the lengths differ, an option is invalid or does not apply, or `y` has missing
            values or is of the wrong kind: amounts for a classifier, labels for a regressor.
        """
        target, training = self._read(X, y, sample_weight)
        check_indexes({"X": X, "y": y, "groups": groups})
        pruned_by = read_pruning(self, training, X, target, groups)
        self.model_ = fit_tree(training, self._growth(), pruned_by, self.n_jobs)
        self.ccp_alpha_ = self.model_.alpha
        return self

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The alphas at which the full tree shrinks. The estimator itself is not fitted.

        Parameters
        ----------
        X
            A frame, a mapping of columns, a 2-D array or a sparse matrix.
        y
            Each row's class or amount.
        sample_weight
            How much each row counts.

        Returns
        -------
        sklearn.utils.Bunch
            The rising `ccp_alphas`, with the number of `leaves` at each and their total
            `impurities`.
        """
        _, training = clone(self)._read(X, y, sample_weight)
        tree, _ = grow(training, self._growth(), self.n_jobs)
        path = pruning_path(tree)
        return Bunch(
            ccp_alphas=tree.unscaled(path.alphas),
            impurities=tree.unscaled(path.impurities),
            leaves=path.leaves,
        )

    def apply(self, X: Any) -> Array:
        """The leaf that each row reaches.

        Parameters
        ----------
        X
            A table with the columns that the tree was fitted on.

        Returns
        -------
        numpy.ndarray
            The leaves' positions in `nodes_`.

        Raises
        ------
        ValueError
            If the columns differ from those at fit in name, order, type or spelling of labels.
        """
        tree = self._model.tree
        X = _dense(checked_table(self, X, reset=False))
        if tree.holds_floats and type(X) is np.ndarray and X.dtype.kind in "biuf":
            return tree.apply(X, self.n_jobs)
        table = read_table("X", X, self.n_jobs)
        names = [feature.name for feature in tree.features]
        if list(table) != names and set(table) == set(names):  # scikit-learn checks only text
            raise ValueError(f"X has its columns in another order than at fit; pass {names}")
        return tree.apply(list(table.values()), self.n_jobs)

    def decision_path(self, X: Any) -> "scipy.sparse.csr_matrix":
        """The nodes that each row passes through, from the root to its leaf.

        Parameters
        ----------
        X
            A table with the columns that the tree was fitted on.

        Returns
        -------
        scipy.sparse.csr_matrix
            One line a row and one column for each of `nodes_`, with 1 where the row passes.

        Raises
        ------
        ValueError
            If the columns differ from those at fit in name, order, type or spelling of labels.
        """
        from scipy.sparse import csr_matrix

        leaves = self.apply(X)
        tree = self._model.tree
        visited, bounds = tree.paths(leaves)
        marks = np.ones(len(visited), np.int64)
        return csr_matrix((marks, visited, bounds), shape=(len(leaves), len(tree.nodes)))

    def get_depth(self) -> int:
        """The most splits on the way to a leaf."""
        return int(self._model.tree.nodes["depth"].max())

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return int(self._model.tree.is_leaf.sum())

    def rules(self) -> str:
        """The tree as indented text, with each threshold in full."""
        return self._model.rules()

    @property
    def nodes_(self) -> "pd.DataFrame":
        """One row a node, depth-first from the root.

        `feature`, `threshold`, `categories` (those of its first branch) and `gain` describe its
        split; `n`, `weight`, `impurity` and `prediction` its rows; `parent`, `depth` and
        `condition` the way to it. For amounts, `impurity` is the variance and `gain` is in bits.
        """
        return self._model.frame()

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the tree's weighted fall in impurity."""
        return self._model.importances()

    @property
    def pruning_curve_(self) -> "pd.DataFrame":
        """After ``ccp_alpha="cv"``: one row for each `ccp_alpha` at which the tree shrinks.

        It has the tree's `leaves` and `impurity`. Classes add the held-out `accuracy` with its
        `standard_error`, and `log_loss` in bits with its `log_loss_error`. Amounts add the mean
        `squared_error` with its `standard_error`. A `scoring` adds `score` and `score_error`.
        """
        import pandas as pd

        if self._model.curve is None:
            raise AttributeError('there is no pruning curve; fit with ccp_alpha="cv"')
        return pd.DataFrame(self._model.curve)

    @property
    def _model(self) -> FittedTree:
        if "model_" not in vars(self):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")
        model: FittedTree = self.model_
        return model

    def _growth(self) -> Growth:
        return Growth(*(getattr(self, field.name) for field in dataclasses.fields(Growth)))

    def _read(self, X: Any, y: Any, sample_weight: Any) -> tuple[Array, Training]:
        """The target of every row, as `predict` would give it, and the rows to grow on."""
        check_jobs(self.n_jobs)
        column = checked_target(self, y)
        beside = {"X": X, "y": y}
        check_indexes(beside)
        table: dict[Hashable, Column] = read_table("X", _dense(checked_table(self, X, reset=True)))
        rows = len(column.values)
        check_lengths("X", row_count(table), "y", rows)
        if np.isscalar(sample_weight):
            sample_weight = np.full(rows, sample_weight)
        weights = read_weights(sample_weight, beside, rows, "sample_weight")
        return self._prepare(table, column, y, weights)

    def _prepare(
        self, table: dict[Hashable, Column], column: Column, y: Any, weights: Array | None
    ) -> tuple[Array, Training]:
        """`_read` from checked columns. `column` was read from `y`."""
        raise NotImplementedError


def _dense(X: Any) -> Any:
    if not is_sparse(X):
        return X
    check_fits(16 * X.shape[0] * X.shape[1], "X, sorted by column,", "select columns first")
    return X.toarray()
