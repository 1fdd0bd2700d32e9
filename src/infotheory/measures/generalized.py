"""The entropies and divergences of other orders than Shannon's, and two distances."""

import math
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_number, unit
from infotheory.counts import formulas
from infotheory.counts.tabulating import tabulate
from infotheory.data.frequencies import total_of
from infotheory.data.variables import SampleOptions, read_one
from infotheory.measures.divergences import kl_divergence, matched


def renyi_entropy(
    x: Any,
    order: float,
    *,
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """H_α = log(Σ p^α) / (1 − α), which falls as the order α rises (Rényi, 1961).

    Parameters
    ----------
    x
        Samples (1-D, or 2-D as one grouped variable) or a distribution. Never probabilities:
        wrap those in `Distribution.from_probabilities`.
    order
        From 0 to ``math.inf``. 0 gives the log of the number of outcomes that occur, 1 Shannon's
        entropy, 2 the collision entropy and infinity −log max p.
    base
        The unit: 2 for bits, ``math.e`` for nats.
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
        From 0 to the log of the number of outcomes.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> [round(renyi_entropy(list("aabc"), order), 4) for order in (0, 1, 2, math.inf)]
    [1.585, 1.5, 1.415, 1.0]
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    return _renyi(x, order, options) / unit(base)


def _renyi(x: Any, order: float, options: SampleOptions) -> float:
    order = check_number("order", order)
    counts = tabulate(read_one(x, options=options)).counts
    if order == 1:
        return formulas.entropy(counts)
    most = math.log(len(counts))
    logs = _log_shares(counts)
    value = most if order == 0 else _exponential_mean(logs, -logs, 1 - order)
    return min(max(0.0, value), most)


def tsallis_entropy(
    x: Any,
    order: float,
    *,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """S_α = (1 − Σ p^α) / (α − 1) (Tsallis, 1988).

    Parameters
    ----------
    x
        Samples (1-D, or 2-D as one grouped variable) or a distribution. Never probabilities:
        wrap those in `Distribution.from_probabilities`.
    order
        From 0 to ``math.inf``. 1 gives Shannon's entropy in nats, and 2 the Gini impurity.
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
        At least 0. It has no logarithm, and so no base.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> round(tsallis_entropy(list("aabc"), 2), 4)
    0.625
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    nats = _renyi(x, order, options)
    power = 1 - float(order)
    return math.expm1(power * nats) / power if power and nats else nats


def renyi_divergence(p: Any, q: Any, order: float, *, base: float = 2) -> float:
    """D_α(p ‖ q) = log(Σ p^α q^(1−α)) / (α − 1), which rises with the order α (Rényi, 1961).

    Parameters
    ----------
    p, q
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or two arrays of probabilities with one shape, matched by position.
    order
        From 0 to ``math.inf``. 0 gives −log of q's mass where p has any, 1 the KL divergence and
        infinity log max p/q. From order 1 the result is ``inf`` where q lacks support; below,
        only if p and q share no outcome.
    base
        The unit: 2 for bits, ``math.e`` for nats.

    Returns
    -------
    float
        At least 0.

    Raises
    ------
    ValueError
        If the probabilities do not sum to 1, or the outcomes cannot be matched.

    Examples
    --------
    >>> round(renyi_divergence([0.5, 0.5], [0.25, 0.75], 2), 4)
    0.415
    """
    order = check_number("order", order)
    nats = unit(base)
    if order == 1:
        return kl_divergence(p, q, base=base)
    left, right = matched(p, q)
    occurs = left > 0
    covered = right[occurs] > 0
    if not (covered.all() if order > 1 else covered.any()):
        return math.inf
    if order == 0:
        sides = np.array([right[occurs].sum(), right[~occurs].sum()], right.dtype)
        return max(0.0, -float(_log_shares(sides)[0])) / nats
    logs = _log_shares(left)[occurs]
    return max(0.0, _exponential_mean(logs, logs - _log_shares(right)[occurs], order - 1)) / nats


def total_variation(p: Any, q: Any) -> float:
    """½ Σ |p − q|: the most that p and q differ on any event, from 0 to 1.

    Parameters
    ----------
    p, q
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or two arrays of probabilities with one shape, matched by position.

    Returns
    -------
    float
        0 where p equals q, and 1 where they share no outcome.

    Raises
    ------
    ValueError
        If the probabilities do not sum to 1, or the outcomes cannot be matched.

    Examples
    --------
    >>> total_variation([0.5, 0.5], [0.25, 0.75])
    0.25
    """
    left, right = map(_shares, matched(p, q))
    return min(math.fsum(abs(left - right)) / 2, 1.0)


def hellinger_distance(p: Any, q: Any) -> float:
    """√(½ Σ (√p − √q)²), a metric from 0 to 1 (Hellinger, 1909).

    Parameters
    ----------
    p, q
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or two arrays of probabilities with one shape, matched by position.

    Returns
    -------
    float
        0 where p equals q, and 1 where they share no outcome.

    Raises
    ------
    ValueError
        If the probabilities do not sum to 1, or the outcomes cannot be matched.

    Examples
    --------
    >>> hellinger_distance([1.0, 0.0], [0.0, 1.0])
    1.0
    """
    left, right = map(_shares, matched(p, q))
    differ = left != right
    left = left[differ]
    right = right[differ]
    gaps = (left - right) / (np.sqrt(left) + np.sqrt(right))  # √p − √q, which would cancel
    return min(math.hypot(*gaps.tolist()) / math.sqrt(2), 1.0)


def _shares(counts: Array) -> Array:
    return np.asarray(counts / total_of(counts), np.float64)


def _log_shares(counts: Array) -> Array:
    """ln p, with full precision for a p near 1 or below the smallest float."""
    shares = _shares(counts)
    top = counts.argmax()
    with np.errstate(divide="ignore"):
        logs: Array = np.log(shares)
    for i in np.flatnonzero((shares < 1e-300) & (counts > 0)):
        logs[i] = math.log(counts[i]) - math.log(total_of(counts))
    if shares[top] > 0.75:
        logs[top] = math.log1p(-math.fsum(np.delete(shares, top)))
    return logs


def _exponential_mean(logs: Array, values: Array, t: float) -> float:
    """ln(Σ p exp(t·value)) / t, from ln p: the mean as t nears 0, and an extreme as it grows."""
    extreme = float(values.max() if t > 0 else values.min())
    if abs(t) > 1e100:
        return extreme
    if t * extreme < 700:
        excess = math.fsum(np.exp(logs) * np.expm1(t * values))
        if excess > -0.5:  # adding the 1 would round away what a small t leaves
            return math.log1p(excess) / t
    terms = logs + t * values
    top = float(terms.max())
    return (top + math.log(math.fsum(np.exp(terms - top)))) / t
