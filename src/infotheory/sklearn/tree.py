"""The decision tree as a scikit-learn estimator."""

import dataclasses
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Bunch

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_jobs
from infotheory.counts.samples import read_weights
from infotheory.data.columns import Column, is_sparse, label_array
from infotheory.data.frames import check_indexes, check_lengths, read_table, row_count
from infotheory.data.frequencies import as_counts
from infotheory.distributions.joint import JointDistribution
from infotheory.sklearn.inputs import checked_table, checked_target
from infotheory.trees.fitted import FittedTree, fit_tree
from infotheory.trees.growing import Growth, Training, grow, read_classes
from infotheory.trees.pruning import pruning_path

if TYPE_CHECKING:
    import pandas as pd


class TreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A decision tree grown on I(class; split), for tables as they come.

    Numbers, dates, text, booleans, categoricals and missing values need no encoding. Ties go to
    the first column and then to the lowest threshold.

    Parameters
    ----------
    criterion
        ``"entropy"`` (in bits), ``"gini"`` or ``"gain_ratio"``.
    categorical_split
        ``"binary"`` makes two groups of categories; ``"multiway"`` gives each a branch, as in ID3.
    max_depth, min_samples_split, min_samples_leaf, min_weight_fraction_leaf, min_impurity_decrease
        As in scikit-learn's ``DecisionTreeClassifier``.
    class_weight
        A dict by class, or ``"balanced"``.
    ccp_alpha
        The cost of a leaf in cost-complexity pruning, or ``"cv"`` to cross-validate it.
    cv, random_state
        The number of stratified folds for ``ccp_alpha="cv"``, and their seed.
    n_jobs
        Threads for large tables. None uses every allowed core.

    Attributes
    ----------
    classes_
        The sorted classes.
    ccp_alpha_
        The alpha that the tree was pruned at.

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
        inputs = tags.input_tags
        inputs.allow_nan = inputs.string = inputs.sparse = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow and prune the tree. X is a frame, a mapping of columns or a 2-D array."""
        if self.ccp_alpha is None:
            raise ValueError('ccp_alpha is None; pass a number of at least 0, or "cv"')
        training = self._training(X, y, sample_weight)
        self.model_ = fit_tree(
            training, self._growth(), self.ccp_alpha, self.cv, self.random_state, self.n_jobs
        )
        self.ccp_alpha_, self.n_classes_ = self.model_.alpha, len(self.classes_)
        return self

    def cost_complexity_pruning_path(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """The `ccp_alphas` at which the full tree shrinks, with its `impurities` and `leaves`."""
        tree, _ = grow(clone(self)._training(X, y, sample_weight), self._growth(), self.n_jobs)
        path = pruning_path(tree)
        return Bunch(ccp_alphas=path.alphas, impurities=path.impurities, leaves=path.leaves)

    def apply(self, X: Any) -> Array:
        """The leaf that each row reaches, as its position in `nodes_`."""
        tree = self._model.tree
        X = _dense(checked_table(self, X, reset=False))
        plain = all(f.levels is None and f.exact is None for f in tree.features)
        if plain and type(X) is np.ndarray and X.dtype.kind in "biuf":
            return tree.apply(X, self.n_jobs)
        table, names = read_table("X", X, self.n_jobs), [f.name for f in tree.features]
        if list(table) != names and set(table) == set(names):  # scikit-learn checks only text
            raise ValueError(f"X has its columns in another order than at fit; pass {names}")
        return tree.apply(list(table.values()), self.n_jobs)

    def predict(self, X: Any) -> Array:
        """The largest class in each row's leaf; of equal ones, the first."""
        leaves = self.apply(X)
        return np.asarray(self.classes_[self._model.tree.nodes["prediction"][leaves]])

    def predict_proba(self, X: Any) -> Array:
        """The class shares in each row's leaf, in the order of `classes_`."""
        leaves, counts = self.apply(X), self._model.counts
        if len(leaves) < len(counts):
            counts, leaves = counts[leaves], np.arange(len(leaves))
        return np.asarray((counts / counts.sum(axis=1, keepdims=True)).take(leaves, axis=0))

    def get_depth(self) -> int:
        """The most splits on the way to a leaf."""
        return int(self._model.tree.nodes["depth"].max())

    def get_n_leaves(self) -> int:
        """The number of leaves."""
        return int(self._model.tree.is_leaf.sum())

    def node_joint(self, i: int) -> JointDistribution:
        """The joint of ``"split"`` and ``"class"`` at node `i`, whose MI is the node's gain."""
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
        """After ``ccp_alpha="cv"``: each alpha's leaves, impurity, accuracy and standard error."""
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
        target, beside = checked_target(self, y), {"X": X, "y": y}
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
        return Training.prepare(table, (codes, classes), weights, self.n_jobs)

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


def _dense(X: Any) -> Any:
    if not is_sparse(X):
        return X
    check_fits(16 * X.shape[0] * X.shape[1], "X, sorted by column,", "select columns first")
    return X.toarray()
