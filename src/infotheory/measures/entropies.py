"""Entropy, its joint and conditional forms, and Gini impurity."""

from collections.abc import Sequence
from typing import Any

from infotheory._base.checks import unit
from infotheory._base.threads import thread_limit
from infotheory.counts import formulas
from infotheory.distributions.base import counts_needed_by
from infotheory.distributions.product import Product
from infotheory.estimators.decomposition import (
    estimate_conditional_entropy,
    estimate_entropy,
)
from infotheory.measures.arguments import given_cells, sample_cells, single_cells, wants_neighbors
from infotheory.measures.continuous import knn_entropy


def entropy(
    x: Any,
    *,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    estimator: str = "plugin",
    alphabet_size: int | None = None,
    k: int = 3,
    n_jobs: int | None = None,
) -> float:
    """H(X) = −Σ p log p (Shannon, 1948).

    Parameters
    ----------
    x
        Samples (1-D, or 2-D as one grouped variable) or a distribution. Never probabilities:
        wrap those in `Distribution.from_probabilities`.
    base
        2 for bits, ``math.e`` for nats.
    weights
        One weight a row. Whole weights act as repeated rows.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    estimator
        ``"plugin"`` uses the observed shares, and is too low on average. ``"miller-madow"``,
        ``"grassberger"``, ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct that, and need
        whole counts. ``"knn"`` gives the differential entropy of continuous samples (Kozachenko
        and Leonenko, 1987), which may be negative.
    alphabet_size
        The number of possible outcomes, seen or not, which ``"shrinkage"`` and ``"nsb"`` use. By
        default it is the product of the columns' numbers of labels.
    k
        Neighbors, for ``"knn"``.
    n_jobs
        Threads for large input. None uses every allowed core.

    Examples
    --------
    >>> entropy(["a", "b", "c", "c"])
    1.5
    >>> round(entropy(["a", "b", "c", "c"], estimator="miller-madow"), 4)
    1.8607
    """
    if wants_neighbors(estimator, x, alphabet_size):
        return knn_entropy({"x": x}, None, k, weights, missing, n_jobs) / unit(base)
    if isinstance(x, Product) and weights is None:
        return x.entropy(base=base, estimator=estimator, alphabet_size=alphabet_size)
    cells = single_cells(x, weights, missing, counts_needed_by(estimator), n_jobs)
    with thread_limit(n_jobs):
        return estimate_entropy(cells, estimator, alphabet_size) / unit(base)


def joint_entropy(
    *variables: Any,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    estimator: str = "plugin",
    alphabet_size: int | None = None,
    k: int = 3,
    n_jobs: int | None = None,
) -> float:
    """H(X, Y, ...), the entropy of several variables together. Options are as in `entropy`.

    Examples
    --------
    >>> joint_entropy([0, 0, 1, 1], ["a", "b", "a", "b"])
    2.0
    """
    if not variables:
        raise TypeError("joint_entropy has no variables; pass one column of samples for each")
    named = {f"variable {i}": values for i, values in enumerate(variables, 1)}
    if wants_neighbors(estimator, variables[0], alphabet_size):
        return knn_entropy(named, None, k, weights, missing, n_jobs) / unit(base)
    if len(variables) == 1:
        cells = single_cells(variables[0], weights, missing, counts_needed_by(estimator), n_jobs)
    else:
        cells = sample_cells(named, weights, missing, n_jobs)
    with thread_limit(n_jobs):
        return estimate_entropy(cells, estimator, alphabet_size) / unit(base)


def conditional_entropy(
    y: Any,
    *,
    given: Any,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    estimator: str = "plugin",
    alphabet_size: Sequence[int] | None = None,
    k: int = 3,
    n_jobs: int | None = None,
) -> float:
    """H(Y | X) = Σ p(x) H(Y | X = x), with X `given`. Options are as in `entropy`.

    If `y` is a joint, `given` names variables in it, and Y is the others. `alphabet_size` has
    one size for Y and one for X. A corrected estimate is H(Y, X) − H(X), and may be negative.

    Examples
    --------
    >>> conditional_entropy([0, 1, 1, 1], given=["a", "a", "b", "b"])
    0.5
    """
    if wants_neighbors(estimator, y, alphabet_size):
        return knn_entropy({"y": y}, given, k, weights, missing, n_jobs) / unit(base)
    cells = given_cells(y, given, weights, missing, counts_needed_by(estimator), n_jobs)
    with thread_limit(n_jobs):
        return estimate_conditional_entropy(cells, estimator, alphabet_size) / unit(base)


def gini_impurity(x: Any, *, weights: Any = None, missing: str = "raise") -> float:
    """Σ p (1 − p), the chance that two draws differ. Arguments are as in `entropy`.

    Examples
    --------
    >>> gini_impurity(["a", "a", "b", "b"])
    0.5
    """
    return formulas.gini(single_cells(x, weights, missing).counts)
