"""Feature selection as a scikit-learn transformer, and as a score function for its own."""

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeVar, cast

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from infotheory._base.arrays import Array
from infotheory._base.checks import position
from infotheory.data.columns import is_sparse, read_column
from infotheory.data.containers import is_a
from infotheory.data.frames import check_indexes, split_columns
from infotheory.sklearn.inputs import checked_table, checked_target
from infotheory.sklearn.storing import StoredEstimator
from infotheory.tables.engine.weighting import WeightSums, weights_in
from infotheory.tables.options import listed
from infotheory.tables.ranking import rank_features
from infotheory.tables.selection import check_k, select_features

Table = TypeVar("Table")


class FeatureSelector(SelectorMixin, StoredEstimator):  # type: ignore[misc]
    """A pipeline step that keeps the columns which together tell most of the target.

    It chooses one column at a time with `select_features`: first the one with the most I(X; Y),
    and then the one that adds most to those already chosen.

    Parameters
    ----------
    k
        How many columns to keep; 10 by default. A `k` above their number keeps them all.
        ``"auto"`` keeps columns for as long as one adds significant information, and may keep none.
    method
        The criterion for what a column adds. ``"jmi"`` sums I(X, W; Y) over the chosen columns W;
        `select_features` lists the others, such as ``"mrmr"`` and ``"cmim"``.
    start
        Columns that are chosen first.
    given
        A name or a list of names of columns that are kept besides the `k`. The others are chosen
        for what they add to these.
    exclude
        A name or a list of names of columns that are never kept.
    weight_kind
        Whether a `sample_weight` is a ``"frequency"``, which repeats its row, or a ``"sampling"``
        weight. By default whole numbers are frequencies, as elsewhere in scikit-learn.
    estimator
        ``"chance"`` takes from each information what unrelated columns would show; ``"plugin"``
        leaves it as counted.
    categorical
        Columns to read as labels, whatever their values.
    continuous
        Columns to read as amounts and bin, whatever their values.
    bins
        How many bins amounts get. By default it follows the number of rows.
    n_jobs
        Threads for large tables. None uses every allowed core.

    Attributes
    ----------
    selection_
        The result of `select_features`. `transform` keeps those columns in the table's order.
    support_
        Whether each column is kept.

    References
    ----------
    Brown, Pocock, Zhao and Luján (2012), Conditional likelihood maximisation, *JMLR* 13, 27-66.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"noise": [0, 1] * 4, "sky": list("ssssrrrr")})
    >>> FeatureSelector(k=1).fit(X, [0] * 4 + [1] * 4).get_feature_names_out()
    array(['sky'], dtype=object)
    """

    def __init__(
        self,
        k: int | Literal["auto"] | None = None,
        *,
        method: str = "jmi",
        start: Any = None,
        given: Any = None,
        exclude: Any = None,
        weight_kind: str | None = None,
        estimator: str = "chance",
        categorical: Any = None,
        continuous: Any = None,
        bins: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.method = method
        self.start = start
        self.given = given
        self.exclude = exclude
        self.weight_kind = weight_kind
        self.estimator = estimator
        self.categorical = categorical
        self.continuous = continuous
        self.bins = bins
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle lacks the parameters that were added since.
        super().__setstate__(FeatureSelector().get_params() | state)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose the columns of X that tell most of y.

        Parameters
        ----------
        X
            A frame, a mapping of columns, a 2-D array or a sparse matrix.
        y
            The target, one value a row.
        sample_weight
            How much each row counts. Rows of weight 0 are left out.

        Returns
        -------
        FeatureSelector
            This estimator, fitted.
        """
        target = checked_target(self, y)
        check_indexes({"X": X, "y": y, "sample_weight": sample_weight})
        X = checked_table(self, X, reset=True)
        names = _names(X)
        given = {names[position("given column", name, names)] for name in listed(self.given)}
        options = self.get_params() | self._weighting(sample_weight)
        count = check_k(self.k)
        if count is not None:
            candidates = set(names) - given - set(listed(self.exclude))
            options["k"] = min(count, max(len(candidates), 1))
        self.selection_ = select_features(X, target, **options)
        kept = given | set(self.selection_.index)
        self.support_ = np.array([name in kept for name in names])
        return self

    def _weighting(self, sample_weight: Any) -> dict[str, Any]:
        """The arguments of `select_features` for these weights."""
        if sample_weight is None:
            return {"weight_kind": None}
        weights = weights_in(read_column("sample_weight", sample_weight))
        if not weights.any():
            raise ValueError("sample_weight is zero for all rows; give some a weight above zero")
        usual = "frequency" if WeightSums.of(weights).are_whole else "sampling"
        return {"weights": weights, "weight_kind": self.weight_kind or usual}

    def transform(self, X: Table) -> Table:
        """The chosen columns of X, in its order and with their types.

        Parameters
        ----------
        X
            A table with the columns that the selector was fitted on.

        Returns
        -------
        table
            Of the same kind as `X`. A list of rows becomes an array.
        """
        return cast(Table, self._chosen_columns(X))

    def _chosen_columns(self, X: Any) -> Any:
        if is_a(X, "pandas", "DataFrame"):
            return X.iloc[:, self._positions_in(X)]
        if is_a(X, "polars", "DataFrame"):
            return X[:, self._positions_in(X)]
        if is_a(X, "pyarrow", "Table", "RecordBatch"):
            return X.select(self._positions_in(X))
        if isinstance(X, Mapping) and not is_sparse(X):
            names = list(X)
            return {names[j]: X[names[j]] for j in self._positions_in(X)}
        if isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "SU":
            X = np.array(X, object)  # or numbers beside text would become text
        return super().transform(X)

    def _positions_in(self, X: Any) -> list[int]:
        """Where the chosen columns stand, once X is known to have the columns that it had."""
        positions: list[int] = self.get_support(indices=True).tolist()
        checked_table(self, X, reset=False)
        return positions

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.asarray(self.support_)


def mutual_info_scores(
    X: Any,
    y: Any,
    *,
    given: Any = None,
    estimator: str = "chance",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> tuple[Array, Array]:
    """Each column's mutual information I(X; y) and its p-value, in column order.

    It is `rank_features` as a ``score_func`` for scikit-learn's ``SelectKBest``, ``SelectFdr`` and
    the like. Set its options with ``functools.partial``.

    Parameters
    ----------
    X
        A frame, a mapping of columns, a 2-D array or a sparse matrix.
    y
        The target, one value a row.
    given
        Columns to condition on. They themselves score 0, with a p-value of 1.
    estimator
        ``"chance"`` takes from each information what unrelated columns would show; ``"plugin"``
        leaves it as counted.
    categorical
        Columns to read as labels, whatever their values.
    continuous
        Columns to read as amounts and bin, whatever their values.
    bins
        How many bins amounts get. By default it follows the number of rows.
    base
        The base of the logarithm: 2 gives bits, and ``math.e`` nats.
    rng
        A seed or a NumPy generator, for whatever is drawn at random.
    n_jobs
        Threads for large tables. None uses every allowed core.

    Returns
    -------
    scores, pvalues : numpy.ndarray
        One of each for every column of `X`.

    Raises
    ------
    ValueError
        If the lengths differ, an option is invalid, or a named column is not in `X`.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.feature_selection import SelectKBest
    >>> from infotheory import mutual_info_scores
    >>> X = np.array([[0, 1] * 4, [0] * 4 + [1] * 4]).T
    >>> SelectKBest(mutual_info_scores, k=1).fit(X, list("nnnnyyyy")).get_support()
    array([False,  True])
    """
    check_indexes({"X": X, "y": y})
    ranking = rank_features(
        X,
        checked_target(FeatureSelector(), y),
        given=given,
        estimator=estimator,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        base=base,
        rng=rng,
        n_jobs=n_jobs,
    )
    ordered = ranking.reindex(_names(X))  # a column that was given adds nothing
    scores = ordered["score"].fillna(0).to_numpy(copy=True)
    pvalues = ordered["pvalue"].fillna(1).to_numpy(copy=True)
    return scores, pvalues


def _names(X: Any) -> list[Any]:
    return list(split_columns("X", X) or range(X.shape[1]))


# Pickle finds a function by its module, and only the package's own path is promised to last.
mutual_info_scores.__module__ = "infotheory"
