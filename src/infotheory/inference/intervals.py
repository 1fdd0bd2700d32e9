"""Confidence intervals for entropy and mutual information. `confidence_limits` has the method."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from infotheory._base.checks import check_number, unit
from infotheory._base.pickling import Stored
from infotheory.counts import formulas
from infotheory.counts.sample_size import tabulate_sample
from infotheory.data.variables import SampleOptions, read_one, read_pair
from infotheory.estimators.alphabets import as_one_axis, with_alphabets
from infotheory.inference.confidence_limits import Limits, entropy_limits, information_limits


@dataclasses.dataclass(frozen=True)
class Interval(Stored):
    """The result of `entropy_interval` and `mutual_information_interval`.

    Attributes
    ----------
    value
        The estimate, corrected for bias and kept in range, in the unit of `base`.
    low, high
        The confidence limits.
    level
        The chance that such limits hold the true value.
    """

    value: float
    low: float
    high: float
    level: float


def entropy_interval(
    x: Any,
    *names: Any,
    level: float = 0.95,
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    alphabet_size: int | None = None,
    n_jobs: int | None = None,
) -> Interval:
    """A confidence interval for H(X), from independent rows.

    The estimate is Σ p [ψ(n) − ψ(c)], over outcomes seen c times in n rows, plus a term for unseen
    outcomes. The limits allow for its variance, for rare outcomes and for the bias that may remain.

    Parameters
    ----------
    x
        A column of labels, a table of them taken as one variable, or a distribution of counts.
    *names
        The variables to take together, if `x` is a table or a joint. By default, all of them.
    level
        The chance that the interval holds the true value.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    weights
        One weight a row, or the name of a column of them.
    weight_kind
        ``"frequency"`` if a weight says how often its row was seen. ``"sampling"`` for survey
        weights: the interval then rests on the effective number of rows.
    missing
        ``"raise"``, ``"drop"`` to leave out incomplete rows, or ``"category"`` to count a missing
        value as a label.
    categorical
        If True, the values are labels, however much they look like measurements.
    alphabet_size
        The number of possible outcomes, whose logarithm caps the interval.
    n_jobs
        Threads for counting; None uses every core.

    Returns
    -------
    Interval
        With `value`, `low`, `high` and `level`.

    Raises
    ------
    ValueError
        If `level` is not between 0 and 1, if `x` looks continuous or has missing values, or if the
        number of rows is unknown, as in a distribution of probabilities.

    References
    ----------
    Chao, Wang and Jost (2013), "Entropy and the species accumulation curve".

    Examples
    --------
    >>> found = entropy_interval(["a"] * 80 + ["b"] * 20)
    >>> round(found.low, 2), round(found.value, 2), round(found.high, 2)
    (0.54, 0.73, 0.9)
    """
    level = _check_level(level)
    nats = unit(base)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_one(x, names, None, options)
    sample = tabulate_sample(variables, "entropy_interval", use="interval")
    table = as_one_axis(sample.effective, alphabet_size)
    limits = entropy_limits(table, level, is_declared=alphabet_size is not None)
    if sample.is_weighted:
        lost = formulas.entropy(sample.table.counts) - formulas.entropy(sample.effective.counts)
        limits = _with_rounding(limits, lost)
    return _interval(limits, level, nats)


def mutual_information_interval(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    level: float = 0.95,
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    alphabet_size: Sequence[int] | None = None,
    n_jobs: int | None = None,
) -> Interval:
    """A confidence interval for I(X; Y), or I(X; Y | Z), from independent rows.

    The estimate is H(X) + H(Y) − H(X, Y), with each entropy corrected for unseen outcomes. The
    limits allow for its variance, for rare cells and for the bias that may remain. They start at 0
    where the data allow independence; to ask whether there is any link, use `independence_test`.

    Parameters
    ----------
    x, y, second
        Two columns of labels; a table or a joint of counts and two names in it; or a crosstab or a
        joint of two variables alone. Several columns or a list of names act as one variable.
    given
        What to condition on: columns of labels, or names in the table.
    level
        The chance that the interval holds the true value.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    weights
        One weight a row, or the name of a column of them.
    weight_kind
        ``"frequency"`` if a weight says how often its row was seen. ``"sampling"`` for survey
        weights: the interval then rests on the effective number of rows.
    missing
        ``"raise"``, ``"drop"`` to leave out incomplete rows, or ``"category"`` to count a missing
        value as a label.
    categorical
        If True, the values are labels, however much they look like measurements.
    alphabet_size
        The number of possible outcomes of x, of y and of anything given. The logarithm of the
        lesser of the first two caps the interval.
    n_jobs
        Threads for counting; None uses every core.

    Returns
    -------
    Interval
        With `value`, `low`, `high` and `level`.

    Raises
    ------
    ValueError
        If `level` is not between 0 and 1, if a column looks continuous or has missing values, or
        if the number of rows is unknown, as in a distribution of probabilities.

    References
    ----------
    Chao, Wang and Jost (2013), "Entropy and the species accumulation curve".

    Examples
    --------
    >>> x = [0] * 132 + [1] * 90
    >>> y = [0] * 98 + [1] * 34 + [0] * 20 + [1] * 70
    >>> found = mutual_information_interval(x, y)
    >>> round(found.low, 2), round(found.value, 2), round(found.high, 2)
    (0.1, 0.19, 0.3)
    """
    level = _check_level(level)
    nats = unit(base)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_pair(x, y, second, given, options)
    sample = tabulate_sample(variables, "mutual_information_interval", use="interval")
    table = with_alphabets(sample.effective, alphabet_size, ["x", "y", "given"])
    limits = information_limits(table, level, is_declared=alphabet_size is not None)
    if sample.is_weighted:
        lost = formulas.information(sample.table) - formulas.information(sample.effective)
        limits = _with_rounding(limits, lost)
    return _interval(limits, level, nats)


def _check_level(level: Any) -> float:
    if check_number("level", level, 0, 1) in (0, 1):
        raise ValueError(f"level is {level!r}; pass a number between 0 and 1, such as 0.95")
    return float(level)


def _with_rounding(limits: Limits, lost: float) -> Limits:
    """Widened by what the measure `lost` when weights were rounded to an effective sample."""
    return Limits(limits.value, max(limits.low + min(lost, 0), 0), limits.high + max(lost, 0))


def _interval(limits: Limits, level: float, nats: float) -> Interval:
    return Interval(limits.value / nats, limits.low / nats, limits.high / nats, level)
