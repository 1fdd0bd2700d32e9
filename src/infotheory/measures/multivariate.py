"""Dependence among many variables. Each measure is a signed sum of joint entropies."""

import itertools
from collections.abc import Sequence
from typing import Any

from infotheory._base.checks import plural, unit
from infotheory.data.variables import SampleOptions, Variables, read_each
from infotheory.distributions.joint import check_groups
from infotheory.estimators.estimator import Formula, Terms
from infotheory.estimators.registry import get_estimator

#: Co-information sums over every subset of the variables.
MOST_VARIABLES = 18


def total_correlation(
    data: Any,
    *names: Any,
    groups: Sequence[Any] | None = None,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """Σ H(Xᵢ) − H(X): the divergence of the variables from independence (Watanabe, 1960).

    Parameters
    ----------
    data
        A `JointDistribution`, or a table of samples with one column a variable.
    *names
        The variables, each a name or a list of names. By default, each that is not `given`.
    groups
        The same variables as one list, in place of `names`.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        For numbers, with or without labels: ``"gaussian"`` fits a normal distribution,
        ``"copula"`` fits one to the ranks, and ``"knn"`` follows any shape in a few dimensions.
        ``"auto"`` suits its estimate to any columns.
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
        At least 0, unless it is corrected for bias. For two variables it is I(X; Y).

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> total_correlation({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": [0, 1, 1, 0]})
    1.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = _read(data, names, groups, given, options)
    return _measure(_total, variables, estimator) / unit(base)


def dual_total_correlation(
    data: Any,
    *names: Any,
    groups: Sequence[Any] | None = None,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """H(X) − Σ H(Xᵢ | the others): the entropy that variables share (Han, 1978).

    Parameters
    ----------
    data
        A `JointDistribution`, or a table of samples with one column a variable.
    *names
        The variables, each a name or a list of names. By default, each that is not `given`.
    groups
        The same variables as one list, in place of `names`.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        For numbers, with or without labels: ``"gaussian"`` fits a normal distribution,
        ``"copula"`` fits one to the ranks, and ``"knn"`` follows any shape in a few dimensions.
        ``"auto"`` suits its estimate to any columns.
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
        At least 0, unless it is corrected for bias. For two variables it is I(X; Y).

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> dual_total_correlation({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": [0, 1, 1, 0]})
    2.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = _read(data, names, groups, given, options)
    return _measure(_dual, variables, estimator) / unit(base)


def coinformation(
    data: Any,
    *names: Any,
    groups: Sequence[Any] | None = None,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """−Σ (−1)^|S| H(S) over the subsets S of up to 18 variables (McGill, 1954; Bell, 2003).

    Parameters
    ----------
    data
        A `JointDistribution`, or a table of samples with one column a variable.
    *names
        The variables, each a name or a list of names. By default, each that is not `given`.
    groups
        The same variables as one list, in place of `names`.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        For numbers, with or without labels: ``"gaussian"`` fits a normal distribution,
        ``"copula"`` fits one to the ranks, and ``"knn"`` follows any shape in a few dimensions.
        ``"auto"`` suits its estimate to any columns.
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
        Of either sign. For three variables it is I(X; Y) − I(X; Y | Z).

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> coinformation({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": [0, 1, 1, 0]})
    -1.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = _read(data, names, groups, given, options)
    return _measure(_alternating, variables, estimator) / unit(base)


def o_information(
    data: Any,
    *names: Any,
    groups: Sequence[Any] | None = None,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """Total correlation less its dual (Rosas, Mediano, Gastpar and Jensen, 2019).

    Parameters
    ----------
    data
        A `JointDistribution`, or a table of samples with one column a variable.
    *names
        The variables, each a name or a list of names. By default, each that is not `given`.
    groups
        The same variables as one list, in place of `names`.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        For numbers, with or without labels: ``"gaussian"`` fits a normal distribution,
        ``"copula"`` fits one to the ranks, and ``"knn"`` follows any shape in a few dimensions.
        ``"auto"`` suits its estimate to any columns.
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
        Positive where redundancy prevails, and negative where synergy does.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> o_information({"a": [0, 1], "b": [0, 1], "c": [0, 1]})
    1.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = _read(data, names, groups, given, options)
    return _measure(_balance, variables, estimator) / unit(base)


def s_information(
    data: Any,
    *names: Any,
    groups: Sequence[Any] | None = None,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """Total correlation plus its dual, which is Σ I(Xᵢ; the others).

    It is the strength of the dependence whose balance `o_information` gives (Rosas, Mediano,
    Gastpar and Jensen, 2019).

    Parameters
    ----------
    data
        A `JointDistribution`, or a table of samples with one column a variable.
    *names
        The variables, each a name or a list of names. By default, each that is not `given`.
    groups
        The same variables as one list, in place of `names`.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        For numbers, with or without labels: ``"gaussian"`` fits a normal distribution,
        ``"copula"`` fits one to the ranks, and ``"knn"`` follows any shape in a few dimensions.
        ``"auto"`` suits its estimate to any columns.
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
        At least 0, unless it is corrected for bias.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> s_information({"a": [0, 1], "b": [0, 1], "c": [0, 1]})
    3.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = _read(data, names, groups, given, options)
    return _measure(_strength, variables, estimator) / unit(base)


def _read(
    data: Any, names: Sequence[Any], groups: Any, given: Any, options: SampleOptions
) -> Variables:
    if groups is not None:
        if names:
            raise ValueError("the variables are named twice; pass either names or groups")
        names = check_groups(groups)
    return read_each(data, names, given, options)


def _total(n: int) -> Terms:
    each = [(1, frozenset({i})) for i in range(n)]
    return [*each, (-1, frozenset(range(n)))]


def _dual(n: int) -> Terms:
    everything = frozenset(range(n))
    all_but_one = [(1, everything - {i}) for i in range(n)]
    return [*all_but_one, (1 - n, everything)]


def _balance(n: int) -> Terms:
    return [*_total(n), *((-factor, subset) for factor, subset in _dual(n))]


def _strength(n: int) -> Terms:
    return [*_total(n), *_dual(n)]


def _alternating(n: int) -> Terms:
    if n > MOST_VARIABLES:
        raise ValueError(
            f"co-information of {n} variables sums over 2^{n} subsets, and the limit is "
            f"{MOST_VARIABLES} variables; pass fewer, or use o_information"
        )
    memberships = itertools.product([False, True], repeat=n)
    subsets = (frozenset(itertools.compress(range(n), members)) for members in memberships)
    return [((-1) ** (len(subset) + 1), subset) for subset in subsets if subset]


def _measure(formula: Formula, variables: Variables, estimator: str) -> float:
    chosen = get_estimator(estimator, "entropy_sum")
    if len(variables.groups) < 2:
        raise ValueError(
            f"data has {plural(len(variables.groups), 'variable')} beside any that are given; "
            "pass a table or a joint with at least two"
        )
    return chosen.entropy_sum(variables, formula)
