"""Mutual information, and an account of how it was estimated."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from infotheory._base.checks import unit
from infotheory._base.pickling import Stored
from infotheory.data.variables import SampleOptions, read_pair
from infotheory.estimators.registry import get_estimator


def mutual_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    alphabet_size: Sequence[int] | None = None,
    k: int | None = None,
    theiler: int | None = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """I(X; Y) = Σ p(x,y) log [p(x,y) / (p(x) p(y))], or I(X; Y | Z) (Shannon, 1948).

    It is what either variable tells of the other: 0 exactly where they are independent.

    Parameters
    ----------
    x, y, second
        Two columns of samples, each 1-D or 2-D as one grouped variable. Or a frame or a joint,
        then two names or lists of names in it. Or a crosstab or a joint of two, alone.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        ``"chance"`` subtracts the exact mean under shuffling. For numbers, with or without
        labels: ``"gaussian"`` fits a normal distribution, ``"copula"`` fits one to the ranks
        (Ince and others, 2017), and ``"knn"`` follows any shape in a few dimensions (Kraskov,
        Stögbauer and Grassberger, 2004). ``"auto"`` suits its estimate to any columns, and
        `explain_information` says how.
    alphabet_size
        The numbers of possible outcomes of X, Y and any Z, for a bias correction.
    k
        The number of neighbors for ``"knn"``, 3 by default.
    theiler
        For rows in order of time, with ``"knn"`` or ``"auto"``: those at most this many apart
        are no neighbors (Theiler, 1986). By default none are set aside.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    float
        From 0 to the lesser entropy. An estimate that corrects for bias may be a little below 0.
        ``"gaussian"`` and ``"copula"`` give infinity for a column that the others fix exactly.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> x, y = [0, 0, 1, 1], [0, 1, 0, 1]
    >>> mutual_information(x, y), mutual_information(x, y, given=[0, 1, 1, 0])
    (0.0, 1.0)
    >>> mutual_information({"sky": ["sun", "fog"], "dry": [True, False]}, "sky", "dry")
    1.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    chosen = get_estimator(estimator, alphabet_size=alphabet_size, k=k, theiler=theiler)
    variables = read_pair(x, y, second, given, options)
    return chosen.mutual_information(variables) / unit(base)


@dataclasses.dataclass(frozen=True)
class InformationEstimate(Stored):
    """A mutual information, with the choices that led to it.

    Attributes
    ----------
    value
        What `mutual_information` returns for the same arguments.
    method
        The method, in words. Its wording is for people, and may change.
    rows
        The rows that the estimate stands on, or None for exact probabilities. With sampling
        weights, the effective number.
    labels
        For each column of numbers that was read as labels, which of its values were.
    """

    value: float
    method: str
    rows: int | None
    labels: dict[str, str]


def explain_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    base: float = 2,
    estimator: str = "auto",
    k: int | None = None,
    theiler: int | None = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> InformationEstimate:
    """I(X; Y) or I(X; Y | Z), with the method that gave it and every guess about a column.

    Text, booleans and categoricals are always labels. Numbers may be read as labels where they
    take few values, or where one value repeats far more often than those around it.

    Parameters
    ----------
    x, y, second
        Two columns of samples, each 1-D or 2-D as one grouped variable. Or a frame or a joint,
        then two names or lists of names in it. Or a crosstab or a joint of two, alone.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"auto"`` suits its estimate to any columns. ``"gaussian"`` fits a normal distribution,
        ``"copula"`` fits one to the ranks, and ``"knn"`` uses the distances to neighbors.
    k
        The number of neighbors for ``"knn"``, 3 by default.
    theiler
        For rows in order of time, with ``"knn"`` or ``"auto"``: those at most this many apart
        are no neighbors. By default none are set aside.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    InformationEstimate
        The `value`, the `method`, the `rows` used, and the numbers that were read as `labels`.

    Raises
    ------
    ValueError
        If values are missing, there are too few rows, or the estimator does not take the columns.

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> rain = np.maximum(rng.normal(size=500), 0)
    >>> explain_information(rain, rain + rng.normal(size=500), estimator="knn").labels
    {'x': 'the often repeated 0.0'}
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    chosen = get_estimator(estimator, "explained_information", k=k, theiler=theiler)
    value, method, rows, labels = chosen.explained_information(
        read_pair(x, y, second, given, options)
    )
    return InformationEstimate(value / unit(base), method, rows, dict(labels))
