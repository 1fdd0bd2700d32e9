"""The decision tree for classes as a scikit-learn estimator."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from infotheory._base.arrays import Array
from infotheory.data.columns import Column, label_array
from infotheory.data.frequencies import as_counts
from infotheory.distributions.joint import JointDistribution
from infotheory.sklearn.tree_base import TreeEstimator
from infotheory.trees.growing import Training
from infotheory.trees.sql import case_expression
from infotheory.trees.targets import read_classes


class TreeClassifier(ClassifierMixin, TreeEstimator):  # type: ignore[misc]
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
    max_leaf_nodes
        The most leaves, or None for no limit. The splits that gain most are made first.
    class_weight
        A dict of weights by class, or ``"balanced"`` to give every class the same total weight.
    ccp_alpha
        The cost of a leaf in cost-complexity pruning, or ``"cv"`` for the cost that gives the
        least log loss on held-out rows.
    cv
        For ``ccp_alpha="cv"``: a number of stratified folds, a scikit-learn splitter, or a list of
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
        max_leaf_nodes: int | None = None,
        class_weight: Any = None,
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
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.cv = cv
        self.scoring = scoring
        self.one_standard_error = one_standard_error
        self.random_state = random_state
        self.n_jobs = n_jobs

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

    def to_sql(
        self,
        *,
        columns: Sequence[str] | None = None,
        table: str | None = None,
        probability_of: Hashable = None,
    ) -> str:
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
        probability_of
            A class whose share in the leaf is the result, in place of the predicted class.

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
        model = self._model
        if probability_of is None:
            return case_expression(model.tree, model.predictions(), columns, table)
        if probability_of not in model.classes:
            raise ValueError(
                f"probability_of is {probability_of!r}; pass one of the classes {model.classes}"
            )
        shares = _shares(model.counts)[:, model.classes.index(probability_of)]
        return case_expression(model.tree, shares.tolist(), columns, table)

    def _agrees_with_model(self) -> bool:
        has_classes = len(self.classes_) == len(self.model_.classes) > 0
        return has_classes and super()._agrees_with_model()

    def _prepare(
        self, table: dict[Hashable, Column], column: Column, y: Any, weights: Array | None
    ) -> tuple[Array, Training]:
        codes, classes = read_classes("y", column)
        self.classes_ = label_array(classes)
        if isinstance(y, np.ndarray) and type(y) is np.ndarray:
            self.classes_ = self.classes_.astype(y.dtype)
        self.n_classes_ = len(classes)
        if self.class_weight is not None:
            by_class = self._class_weights(codes, classes)[codes]
            weights = by_class if weights is None else by_class * weights
        keep_order = self._growth().keeps_order
        training = Training.prepare(table, (codes, classes), weights, self.n_jobs, keep_order)
        return self.classes_[codes], training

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
