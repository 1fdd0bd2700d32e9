"""The decision tree as a scikit-learn estimator."""

import dataclasses
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Bunch

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_jobs
from infotheory.data.columns import Column, is_sparse, label_array
from infotheory.data.frames import check_indexes, check_lengths, read_table, row_count
from infotheory.data.frequencies import as_counts
from infotheory.data.weights import read_weights
from infotheory.distributions.joint import JointDistribution
from infotheory.sklearn.inputs import checked_table, checked_target
from infotheory.sklearn.storing import StoredEstimator
from infotheory.trees.fitted import FittedTree, fit_tree
from infotheory.trees.growing import Growth, Training, grow, read_classes
from infotheory.trees.pruning import pruning_path

if TYPE_CHECKING:
    import pandas as pd


class TreeClassifier(ClassifierMixin, StoredEstimator):  # type: ignore[misc]
    """A decision tree grown on I(class; split), for tables as they come.

    Each node takes the split with the most gain, H(class) - H(class | branch). Numbers, dates,
    text, booleans, categoricals and missing values need no encoding. Ties go to the first column
    and then to the lowest threshold.

    Parameters
    ----------
    criterion
        ``"entropy"`` maximizes the information gain, in bits, and ``"gini"`` the fall in Gini
        impurity. ``"gain_ratio"`` compares the columns' best splits by their gain over H(branch).
    categorical_split
        ``"binary"`` makes two groups of categories; ``"multiway"`` gives each a branch, as in ID3.
    max_depth
        The most splits on the way to a leaf, or None for no limit.
    min_samples_split
        The fewest rows that a node needs to be split; a float up to 1 is a share of all rows.
    min_samples_leaf
        The fewest rows that a leaf may have; a float up to 1 is a share of all rows.
    min_weight_fraction_leaf
        The least share of the total weight that a leaf may have, from 0 to 0.5.
    min_impurity_decrease
        The least that a split must gain, times its node's share of the total weight.
    class_weight
        A dict of weights by class, or ``"balanced"`` to give every class the same total weight.
    ccp_alpha
        The cost of a leaf in cost-complexity pruning, or ``"cv"`` for the cost that gives the
        least log loss on held-out rows.
    cv
        The number of stratified folds for ``ccp_alpha="cv"``.
    random_state
        The seed of those folds: an integer, a NumPy generator or ``RandomState``, or None.
    n_jobs
        Threads for large tables. None uses every allowed core.

    Attributes
    ----------
    classes_
        The sorted classes.
    ccp_alpha_
        The alpha that the tree was pruned at.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984), *Classification and Regression Trees*.
    Quinlan (1986), Induction of decision trees, *Machine Learning* 1, 81-106.

    Examples
    --------
    >>> X = {"sky": ["sun", "rain", "sun", "snow"], "wind": [3.0, 1.0, None, 2.0]}
    >>> print(TreeClassifier().fit(X, ["out", "in", "out", "in"]).rules())
    sky in {rain, snow}: in (2 of 2)
    sky = sun: out (2 of 2)
    """

    def __init__(
        self,
        *,
        criterion: str = "entropy",
        categorical_split: str = "binary",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_impurity_decrease: float = 0.0,
        class_weight: Any = None,
        ccp_alpha: float | str = 0.0,
        cv: int = 5,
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
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.cv = cv
        self.random_state = random_state
        self.n_jobs = n_jobs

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
        super().__setstate__(state)
        if isinstance(state.get("model_"), dict):  # version 1 stored the `FittedTree` itself
            self.model_ = FittedTree.from_state(state["model_"])

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree.

        Parameters
        ----------
        X
            A frame, a mapping of columns, a 2-D array or a sparse matrix.
        y
            The class of each row.
        sample_weight
            How much each row counts. Rows of weight 0 are left out.

        Returns
        -------
        TreeClassifier
            This estimator, fitted.

        Raises
        ------
        ValueError
            If the lengths differ, an option is invalid, or `y` holds amounts or missing values.
        """
        if self.ccp_alpha is None:
            raise ValueError('ccp_alpha is None; pass a number of at least 0, or "cv"')
        training = self._training(X, y, sample_weight)
        self.model_ = fit_tree(
            training, self._growth(), self.ccp_alpha, self.cv, self.random_state, self.n_jobs
        )
        self.ccp_alpha_ = self.model_.alpha
        self.n_classes_ = len(self.classes_)
        return self

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Bunch:
        """The alphas at which the full tree shrinks. The estimator itself is not fitted.

        Parameters
        ----------
        X
            A frame, a mapping of columns, a 2-D array or a sparse matrix.
        y
            The class of each row.
        sample_weight
            How much each row counts.

        Returns
        -------
        sklearn.utils.Bunch
            The rising `ccp_alphas`, with the number of `leaves` at each and their total
            `impurities`.
        """
        tree, _ = grow(clone(self)._training(X, y, sample_weight), self._growth(), self.n_jobs)
        path = pruning_path(tree)
        return Bunch(ccp_alphas=path.alphas, impurities=path.impurities, leaves=path.leaves)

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

    def predict(self, X: Any) -> Array:
        """The largest class in each row's leaf; of equal ones, the first.

        Parameters
        ----------
        X
            A table with the columns that the tree was fitted on.

        Returns
        -------
        numpy.ndarray
            One class a row.

        Raises
        ------
        ValueError
            If the columns differ from those at fit in name, order, type or spelling of labels.
        """
        leaves = self.apply(X)
        return np.asarray(self.classes_[self._model.tree.nodes["prediction"][leaves]])

    def predict_proba(self, X: Any) -> Array:
        """The class shares in each row's leaf.

        Parameters
        ----------
        X
            A table with the columns that the tree was fitted on.

        Returns
        -------
        numpy.ndarray
            One line a row, in the order of `classes_`.

        Raises
        ------
        ValueError
            If the columns differ from those at fit in name, order, type or spelling of labels.
        """
        leaves = self.apply(X)
        counts = self._model.counts
        if len(leaves) < len(counts):  # divide whichever are fewer, rows or nodes
            return _shares(counts[leaves])
        return _shares(counts).take(leaves, axis=0)

    def get_depth(self) -> int:
        """The most splits on the way to a leaf."""
        return int(self._model.tree.nodes["depth"].max())

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return int(self._model.tree.is_leaf.sum())

    def node_joint(self, i: int) -> JointDistribution:
        """The joint of ``"split"`` and ``"class"`` at node `i`, whose MI is the node's gain.

        Parameters
        ----------
        i
            The node's position in `nodes_`. The root is 0.

        Returns
        -------
        JointDistribution
            The training weight of each class in each branch. A leaf has one branch.
        """
        return self._model.joint(i)

    def rules(self) -> str:
        """The tree as indented text, with each threshold in full."""
        return self._model.rules()

    @property
    def nodes_(self) -> "pd.DataFrame":
        """One row a node, depth-first from the root.

        `feature`, `threshold`, `categories` (those of its first branch) and `gain` describe its
        split; `n`, `weight`, `impurity` and `prediction` its rows; `parent`, `depth` and
        `condition` the way to it.
        """
        return self._model.frame()

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the tree's weighted gain."""
        return self._model.importances()

    @property
    def pruning_curve_(self) -> "pd.DataFrame":
        """After ``ccp_alpha="cv"``: one row for each `ccp_alpha` at which the tree shrinks.

        It has the tree's `leaves` and `impurity`, the held-out `accuracy` with its
        `standard_error`, and the held-out `log_loss` in bits with its `log_loss_error`.
        """
        import pandas as pd

        if self._model.curve is None:
            raise AttributeError('there is no pruning curve; fit with ccp_alpha="cv"')
        return pd.DataFrame(self._model.curve)

    @property
    def _model(self) -> FittedTree:
        if "model_" not in vars(self):
            raise NotFittedError("This TreeClassifier is not fitted yet; call fit first")
        model: FittedTree = self.model_
        return model

    def _growth(self) -> Growth:
        return Growth(*(getattr(self, field.name) for field in dataclasses.fields(Growth)))

    def _training(self, X: Any, y: Any, sample_weight: Any) -> Training:
        check_jobs(self.n_jobs)
        target = checked_target(self, y)
        beside = {"X": X, "y": y}
        check_indexes(beside)
        table: dict[Hashable, Column] = read_table("X", _dense(checked_table(self, X, reset=True)))
        check_lengths("X", row_count(table), "y", len(target.values))
        codes, classes = read_classes("y", target)
        self.classes_ = label_array(classes)
        if isinstance(y, np.ndarray) and type(y) is np.ndarray:
            self.classes_ = self.classes_.astype(y.dtype)
        if np.isscalar(sample_weight):
            sample_weight = np.full(len(codes), sample_weight)
        weights = read_weights(sample_weight, beside, len(codes), "sample_weight")
        if self.class_weight is not None:
            by_class = self._class_weights(codes, classes)[codes]
            weights = by_class if weights is None else by_class * weights
        keep_order = self._growth().keeps_order
        return Training.prepare(table, (codes, classes), weights, self.n_jobs, keep_order)

    def _class_weights(self, codes: Array, classes: list[Any]) -> Array:
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            return np.asarray(len(codes) / len(classes) / np.bincount(codes))
        if not isinstance(self.class_weight, dict):
            raise ValueError(
                f'class_weight is {self.class_weight!r}; pass a dict by class, "balanced" or None'
            )
        unknown = [label for label in self.class_weight if label not in classes]
        if unknown and len(self.class_weight) - len(unknown) < len(classes):
            raise ValueError(
                f"class_weight has {unknown}, which y lacks; use its classes {classes}"
            )
        given = [self.class_weight.get(label, 1) for label in classes]
        return as_counts("class_weight", given, "weight").astype(float)


def _shares(counts: Array) -> Array:
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _dense(X: Any) -> Any:
    if not is_sparse(X):
        return X
    check_fits(16 * X.shape[0] * X.shape[1], "X, sorted by column,", "select columns first")
    return X.toarray()
