"""Entropy, its joint and conditional forms, and Gini impurity."""

from collections.abc import Sequence
from typing import Any

from infotheory._base.checks import unit
from infotheory.counts import formulas
from infotheory.counts.tabulating import tabulate
from infotheory.data.variables import SampleOptions, read_one, read_together
from infotheory.distributions.product import Product
from infotheory.estimators.registry import get_estimator


def entropy(
    x: Any,
    *names: Any,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    alphabet_size: int | Sequence[int] | None = None,
    k: int | None = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """H(X) = −Σ p log p, the mean surprise of an outcome (Shannon, 1948).

    Parameters
    ----------
    x
        Samples (1-D, or 2-D as one grouped variable) or a distribution. Never probabilities:
        wrap those in `Distribution.from_probabilities`.
    *names
        The columns or variables of it to use. By default, all that are not `given`.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        ``"gaussian"`` (a fitted normal distribution) and ``"knn"`` (the distances to neighbors)
        give the differential entropy of numbers. ``"auto"`` suits its estimate to any columns.
    alphabet_size
        The number of possible outcomes, seen or not, for a bias correction. By
        default it is the product of the columns' numbers of labels.
    k
        The number of neighbors for ``"knn"``, 3 by default.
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
        From 0 to the log of the number of outcomes. A differential entropy may be negative.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> entropy(["a", "b", "c", "c"])
    1.5
    >>> round(entropy(["a", "b", "c", "c"], estimator="miller-madow"), 4)
    1.8607
    """
    chosen = get_estimator(estimator, "entropy", alphabet_size=alphabet_size, k=k)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_one(x, names, given, options)
    if isinstance(x, Product):  # its own method need not list the cells
        return x.entropy(
            *names, given=given, base=base, estimator=estimator, alphabet_size=alphabet_size
        )
    return chosen.entropy(variables) / unit(base)


def joint_entropy(
    *variables: Any,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    alphabet_size: int | Sequence[int] | None = None,
    k: int | None = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """H(X, Y, ...) = −Σ p(x, y, ...) log p(x, y, ...), the entropy of variables together.

    Parameters
    ----------
    *variables
        A column of samples for each. Or a frame or a joint, and then names in it.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        ``"gaussian"`` (a fitted normal distribution) and ``"knn"`` (the distances to neighbors)
        give the differential entropy of numbers. ``"auto"`` suits its estimate to any columns.
    alphabet_size
        The number of possible combinations, for a bias correction.
    k
        The number of neighbors for ``"knn"``, 3 by default.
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
        At least the largest of the variables' entropies, and at most their sum.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> joint_entropy([0, 0, 1, 1], ["a", "b", "a", "b"])
    2.0
    """
    if not variables:
        raise TypeError("joint_entropy has no variables; pass one column of samples for each")
    chosen = get_estimator(estimator, "entropy", alphabet_size=alphabet_size, k=k)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    return chosen.entropy(read_together(variables, given, options)) / unit(base)


def conditional_entropy(
    y: Any,
    *names: Any,
    given: Any,
    base: float = 2,
    estimator: str = "plugin",
    alphabet_size: Sequence[int] | None = None,
    k: int | None = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """H(Y | X) = Σ p(x) H(Y | X = x), the entropy that is left in Y once X is known.

    Parameters
    ----------
    y
        Samples (1-D, or 2-D as one grouped variable), a frame or a joint.
    *names
        The columns or variables of it to use. By default, all that are not `given`.
    given
        X: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        ``"gaussian"`` (a fitted normal distribution) and ``"knn"`` (the distances to neighbors)
        give the differential entropy of numbers. ``"auto"`` suits its estimate to any columns.
    alphabet_size
        The numbers of possible outcomes of Y and of X, for a bias correction.
    k
        The number of neighbors for ``"knn"``, 3 by default.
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
        From 0 to H(Y). A corrected estimate is H(Y, X) − H(X), and may be negative.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> conditional_entropy([0, 1, 1, 1], given=["a", "a", "b", "b"])
    0.5
    """
    if given is None:
        raise TypeError("given is None; pass samples or names, or use entropy")
    chosen = get_estimator(estimator, "entropy", alphabet_size=alphabet_size, k=k)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    return chosen.entropy(read_one(y, names, given, options, "y")) / unit(base)


def gini_impurity(
    x: Any,
    *names: Any,
    given: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """Σ p (1 − p), the chance that two independent draws differ.

    Parameters
    ----------
    x
        Samples (1-D, or 2-D as one grouped variable) or a distribution. Never probabilities:
        wrap those in `Distribution.from_probabilities`.
    *names
        The columns or variables of it to use. By default, all that are not `given`.
    given
        Samples or names. The result is then the mean impurity within their values.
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
        From 0 to below 1.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> gini_impurity(["a", "a", "b", "b"])
    0.5
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_one(x, names, given, options)
    table = tabulate(variables)
    return formulas.conditional_gini(table) if variables.given else formulas.gini(table.counts)
