"""The information of a stimulus with every time bin, for many shuffles by matrix products.

Each function prepares the responses once. What it returns takes orders of the trials, one a row,
and gives the information in nats of the stimulus in each order with each bin.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from infotheory._base.arrays import Array, check_fits

ByBin: TypeAlias = Callable[[Array], Array]

#: The least share of variance that counts as unexplained, which keeps the logarithm finite.
_LEAST_UNEXPLAINED = 1e-12
#: A class with fewer trials than this cannot be given a variance of its own.
_FEWEST_FOR_VARIANCE = 3
#: Nor can any class, in a bin where one value could make up over this share of the smallest class:
#: some shuffle would leave that class all but constant.
_MOST_TIED = 0.5


def numbers_with_numbers(responses: Array, stimulus: Array, corrected: bool) -> ByBin:
    """−½ ln(1 − r²). Both are standardized, and `responses` has one row a bin."""
    trials = len(stimulus)
    bias = np.where(responses.any(axis=1), _bias(trials, 1), 0) if corrected else 0

    def information(orders: Array) -> Array:
        correlations = stimulus[orders] @ responses.T / trials
        return np.asarray(_of_explained(correlations**2) - bias)

    return information


def labels_with_numbers(responses: Sequence[Array], stimulus: Array, corrected: bool) -> ByBin:
    """−½ ln(1 − η²), where η² is the share of the stimulus's variance between a bin's labels."""
    trials = len(stimulus)
    indicators, starts = _indicators(responses)
    sizes = indicators.sum(axis=0)
    df = np.diff(starts, append=len(sizes)) - 1
    bias = _bias(trials, df) if corrected else 0

    def information(orders: Array) -> Array:
        sums = stimulus[orders] @ indicators
        explained = np.add.reduceat(sums**2 / sizes, starts, axis=1) / trials
        return np.asarray(_of_explained(explained) - bias)

    return information


def numbers_with_labels(responses: Array, stimulus: Array, corrected: bool) -> ByBin:
    """h(response) − Σ p(s) h(response | s), with a normal distribution for each class s.

    The classes share one variance in the bins where their own could vanish.
    """
    trials = len(stimulus)
    sizes = np.bincount(stimulus)
    shares = sizes / trials
    varies = responses.any(axis=1)
    is_pooled = _longest_ties(responses) > max(_MOST_TIED * sizes.min(), 1)
    if sizes.min() < _FEWEST_FOR_VARIANCE:
        is_pooled[:] = True
    pooled_bias = np.where(varies, _bias(trials, len(sizes) - 1), 0) if corrected else 0
    # Every class adds a constant, which turns its variance about its own mean into an estimate.
    offset = np.zeros(())
    if not is_pooled.all():
        shifts = _log_variance_shift(sizes, corrected)
        offset = _log_variance_shift(trials, corrected) - shares @ shifts
    ceiling = -shares @ np.log(shares)  # the stimulus cannot tell more than its own entropy
    if corrected:
        ceiling += (len(sizes) - 1) / (2 * trials)
    squares = responses**2

    def information(orders: Array) -> Array:
        shuffled = stimulus[orders]
        explained = np.zeros((len(orders), len(responses)))
        log_variance = np.zeros_like(explained)
        for label, size in enumerate(sizes):
            members = (shuffled == label) / size
            squared_means = (members @ responses.T) ** 2
            explained += shares[label] * squared_means
            variances = np.maximum(members @ squares.T - squared_means, _LEAST_UNEXPLAINED)
            log_variance += shares[label] * np.log(variances)
        pooled = _of_explained(explained) - pooled_bias
        return np.minimum(np.where(is_pooled, pooled, (offset - log_variance) / 2), ceiling)

    return information


def labels_with_labels(responses: Sequence[Array], stimulus: Array) -> ByBin:
    """The plug-in value: Σ c ln c over the cells, less the same over the margins."""
    trials = len(stimulus)
    # Single precision halves the work, and counts exactly up to 2²⁴.
    dtype = np.float32 if trials < 2**24 else np.float64
    indicators, starts = _indicators(responses, dtype)
    counts = np.arange(trials + 1)
    c_log_c = counts * np.log(np.maximum(counts, 1))
    sizes = np.bincount(stimulus)
    margins = np.add.reduceat(c_log_c[indicators.sum(axis=0).astype(np.intp)], starts)
    constant = c_log_c[trials] - c_log_c[sizes].sum() - margins

    def information(orders: Array) -> Array:
        shuffled = stimulus[orders]
        terms = np.zeros((len(orders), indicators.shape[1]))
        for label in range(len(sizes)):
            cells = (shuffled == label).astype(dtype) @ indicators
            terms += c_log_c.take(cells.astype(np.intp))
        totals = np.add.reduceat(terms, starts, axis=1) + constant
        return np.asarray(np.maximum(totals, 0) / trials)

    return information


def _indicators(responses: Sequence[Array], dtype: type = np.float64) -> tuple[Array, Array]:
    """Trials × the labels of every bin, with 1 where they meet; and each bin's first column."""
    codes = np.array(responses)
    levels = codes.max(axis=1) + 1
    starts = levels.cumsum() - levels
    shape = (codes.shape[1], int(levels.sum()))
    check_fits(8 * shape[0] * shape[1], "the labels of all the bins", "merge labels or bins")
    indicators: Array = np.zeros(shape, dtype)
    indicators[np.arange(shape[0]), codes + starts[:, np.newaxis]] = 1
    return indicators, starts


def _longest_ties(responses: Array) -> Array:
    """For each bin, how often its most frequent value occurs."""
    ordered = np.sort(responses)
    positions = np.arange(ordered.shape[1])
    is_first = np.diff(ordered, prepend=-np.inf) > 0
    firsts = np.maximum.accumulate(np.where(is_first, positions, 0), axis=1)
    return np.asarray((positions - firsts).max(axis=1) + 1)


def _of_explained(share: Array) -> Array:
    return np.asarray(-np.log(np.maximum(1 - share, _LEAST_UNEXPLAINED)) / 2)


def _bias(trials: int, df: Array | int) -> Array:
    """The mean of −½ ln(1 − R²) for a normal variable on `df` unrelated predictors."""
    from scipy.special import digamma

    spare = np.maximum(trials - 1 - df, 1)
    return np.asarray((digamma((trials - 1) / 2) - digamma(spare / 2)) / 2)


def _log_variance_shift(rows: Array | int, corrected: bool) -> Array:
    """What to add to the log of a mean squared deviation, to estimate the log of the variance."""
    from scipy.special import digamma

    if corrected:
        return np.asarray(np.log(rows / 2) - digamma((rows - 1) / 2))
    return np.asarray(np.log(rows / (rows - 1)))
