"""Mutual information as a share or a distance."""

from typing import Any

from infotheory._base.checks import check_choice, unit
from infotheory.counts.norms import NORMS, share
from infotheory.counts.sample_size import tabulate_sample
from infotheory.data.variables import SampleOptions, read_explained, read_pair
from infotheory.estimators.chance import above_chance, expected_information
from infotheory.estimators.discrete import plugin_shares
from infotheory.estimators.registry import get_estimator


def normalized_mutual_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    norm: str = "arithmetic",
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """I(X; Y) divided by a bound on it.

    Parameters
    ----------
    x, y, second
        Two columns of samples, each 1-D or 2-D as one grouped variable. Or a frame or a joint,
        then two names or lists of names in it. Or a crosstab or a joint of two, alone.
    given
        What to condition on: samples, or names in the frame or the joint.
    norm
        The ``"arithmetic"`` or ``"geometric"`` mean, the ``"min"`` or the ``"max"`` of H(X) and
        H(Y); or ``"joint"`` for H(X, Y). The default is also called symmetric uncertainty.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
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
        From 0 to 1, and 0 if either variable is constant. A corrected one may be below 0.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> normalized_mutual_information([0, 0, 1, 1], [0, 1, 2, 3], norm="max")
    0.5
    """
    check_choice("norm", norm, NORMS)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    shares = get_estimator(estimator, "shares").shares(read_pair(x, y, second, given, options))
    return float(share(shares.shared, NORMS[norm](*shares)))


def adjusted_mutual_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    norm: str = "arithmetic",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """(I − E[I]) / (bound − E[I]), with E[I] the exact mean under shuffling.

    From Vinh, Epps and Bailey (2010).

    Parameters
    ----------
    x, y, second
        Two columns of samples, each 1-D or 2-D as one grouped variable. Or a frame or a joint,
        then two names or lists of names in it. Or a crosstab or a joint of two, alone.
    given
        What to condition on: samples, or names in the frame or the joint.
    norm
        The bound: the ``"arithmetic"`` or ``"geometric"`` mean, the ``"min"`` or the ``"max"``
        of H(X) and H(Y); or ``"joint"`` for H(X, Y).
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
        1 for equal partitions and 0 on average for unrelated ones, so it may be negative. It is 0
        if either variable is constant or never repeats a label, since no shuffle then changes I.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> round(adjusted_mutual_information([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 4)
    0.2988
    """
    check_choice("norm", norm, NORMS)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_pair(x, y, second, given, options)
    sample = tabulate_sample(variables, "adjusted_mutual_information", use="chance")
    chance = expected_information(sample.effective)
    shares = plugin_shares(sample.table)
    return float(share(above_chance(shares.shared, chance), NORMS[norm](*shares) - chance))


def uncertainty_coefficient(
    y: Any,
    given: Any,
    second: Any = None,
    *,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """U = I(Y; X) / H(Y), the share of Y's entropy that X removes (Theil, 1970).

    Parameters
    ----------
    y, given, second
        The samples of Y and of X. Or a frame or a joint and then the names of Y and of X; with
        one name only, that is X, and Y is the rest.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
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
        From 0 to 1, and 0 for a constant Y. A corrected one may be below 0.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> uncertainty_coefficient([0, 1, 2, 3], given=["a", "a", "b", "b"])
    0.5
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    if second is None:
        variables = read_explained(y, given, options, ("y", "given"))
    else:
        variables = read_pair(y, given, second, None, options, ("y", "given"))
    shares = get_estimator(estimator, "shares").shares(variables)
    return float(share(shares.shared, shares.first))


def variation_of_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """H(X | Y) + H(Y | X), a metric on partitions (Meilă, 2007).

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
        0 for equal partitions, and at most H(X, Y).

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> variation_of_information([0, 0, 1, 1], [0, 1, 2, 3])
    1.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_pair(x, y, second, given, options)
    return get_estimator(estimator, "distance").distance(variables) / unit(base)
