"""The chance that shuffling reaches a given n·I, in nats, worked out without drawing."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.chance import cumulants
from infotheory.inference.shuffling import Stratum
from infotheory.inference.stratified import Strata

# When χ² serves, as limits on the least expected count. Set by benchmarks/calibration.py.
#: With few cells G moves in steps. The count must be this over df², up to `_STEPPED_DF`.
_LEAST_COUNT_AT_ONE_DF = 100
_STEPPED_DF = 4
#: With many cells, their small errors add up. The count must be this times df^¼.
_LEAST_COUNT_FACTOR = 3

#: A 2 × 2 table that χ² does not serve expects under 100 in its rarest cell. The chance of more
#: than this many is then below the least float.
_MOST_IN_RAREST_CELL = 1000

#: The factor that `Gamma.bound` allows for the steps in an exact tail, which shrink as the shape
#: grows. It is measured, not proved.
_SAFETY = 24


class ChiSquared(NamedTuple):
    """The χ² approximation to G = 2n·I, for one table or an array of them."""

    df: Array
    #: The mean of G to order 1/n (Williams, 1976), which is a little above `df`.
    mean: Array
    least_expected_count: Array

    @classmethod
    def of_margins(cls, rows: Array, columns: Array) -> "ChiSquared":
        """From margins that run along the last axis, and may be padded with zeros."""
        n = np.maximum(rows.sum(axis=-1), 1.0)
        df = np.ones_like(n)
        excess = 1 / (6 * n)
        least = 1 / n
        for margin in (rows, columns):
            counts = np.where(margin > 0, margin, np.inf)  # padding drops out of 1/c and of min
            df = df * np.maximum(np.count_nonzero(margin, axis=-1) - 1, 0)
            excess = excess * (n * (1 / counts).sum(axis=-1) - 1)
            least = least * counts.min(axis=-1, initial=np.inf)
        return cls(df, df + excess, least)

    @classmethod
    def of_strata(cls, strata: Strata) -> "ChiSquared":
        """For the sum of G over the strata."""
        n = strata.sizes
        excess = 1 / (6 * n)
        least = 1 / n
        for margin in (strata.rows, strata.columns):
            excess *= n * margin.sum(1 / margin.counts) - 1
            least *= margin.least()
        df = np.asarray(float(strata.df))
        return cls(df, df + excess.sum(), least.min())

    def is_accurate(self) -> Array:
        least = self.least_expected_count
        is_smooth = least * np.minimum(self.df, _STEPPED_DF) ** 2 >= _LEAST_COUNT_AT_ONE_DF
        return np.asarray(is_smooth & (least >= _LEAST_COUNT_FACTOR * self.df**0.25))

    def select(self, tables: Array) -> "ChiSquared":
        return ChiSquared(*(field[tables] for field in self))

    def tail(self, statistics: Array | float) -> Array:
        """The chance of at least these values of n·I, with G scaled to have the mean of χ²."""
        from scipy.special import chdtrc

        g = 2 * np.maximum(statistics, 0)
        return np.asarray(chdtrc(self.df, g * self.df / self.mean))


def two_by_two_tail(statistics: Array, stratum: Stratum) -> Array:
    """The exact chance of at least these values of n·I, for a table that χ² does not serve.

    The count c of the rarest cell fixes the table, and is hypergeometric.
    """
    from scipy.special import xlog1py

    n = stratum.n
    a = float(stratum.rows[0])
    b = float(stratum.columns[0])
    c = np.arange(min(a, b, _MOST_IN_RAREST_CELL) + 1)
    next_over_this = (a - c[:-1]) * (b - c[:-1]) / (c[1:] * (n - a - b + c[1:]))
    log_weights = np.append(0, np.log(next_over_this).cumsum())
    weights = np.exp(log_weights - log_weights.max())

    # Every cell is as far from its expected count as the rarest is. That distance is small, so
    # it keeps its digits where the counts themselves are vast.
    counts = np.array([c, a - c, b - c, n - a - b + c])
    expected = np.outer(np.array(stratum.rows, float), stratum.columns).reshape(4, 1) / n
    deviations = np.outer([1, -1, -1, 1], c - expected[0])
    null = xlog1py(counts, np.maximum(deviations / expected, -1)).sum(axis=0)

    ascending = np.argsort(null)
    tails = weights[ascending[::-1]].cumsum()[::-1]
    tails = np.append(tails, 0) / tails[0]
    return np.asarray(tails[null[ascending].searchsorted(statistics)])


class Gamma(NamedTuple):
    """The shifted gamma distribution that has the three cumulants of n·I under shuffling."""

    mean: float
    shape: float
    scale: float

    @classmethod
    def fit(cls, strata: Sequence[Stratum]) -> "Gamma":
        # Strata are shuffled independently, so their cumulants add.
        copies = Counter(strata)
        each = [cumulants(stratum.rows, stratum.columns) for stratum in copies]
        return cls.of_cumulants(*np.dot(list(copies.values()), each))

    @classmethod
    def of_cumulants(cls, mean: float, variance: float, third: float) -> "Gamma":
        # The scale is kept to 1 or more, since a table's chance falls as exp(−n·I) far out.
        scale = third / (2 * variance) if third > 2 * variance > 0 else 1.0
        return cls(mean, variance / scale**2, scale)

    def tail(self, statistics: Array) -> Array:
        """The chance of at least these values of n·I."""
        from scipy.special import gammaincc

        standardized = np.maximum(self.shape + (statistics - self.mean) / self.scale, 0)
        return np.asarray(gammaincc(self.shape, standardized))

    def bound(self, statistics: Array, df: int) -> Array:
        """A conservative tail, for a distribution too lumpy to follow the fit.

        It takes the lesser of two tails that are each too heavy: the fit with a shape of at least
        1, and χ²/2 about the exact mean, as if every cell were free to vary.
        """
        variance = self.shape * self.scale**2
        widened = self._replace(shape=max(self.shape, 1))
        chi_squared = self._replace(shape=max(df / 2, variance), scale=1)
        tail = np.minimum(widened.tail(statistics), chi_squared.tail(statistics))
        safety = max(_SAFETY / widened.shape, 1)
        return np.asarray(np.minimum(safety * tail, 1))


def without_dispersion(statistic: float, mean: float, dispersion: float) -> float:
    """The n·I that is as rare among independent rows as `statistic` is under unequal weights.

    Weights leave the null its `mean`, and multiply its variance by `dispersion` (Rao and Scott,
    1984). Both nulls are near a gamma, whose cube root is near normal (Wilson and Hilferty, 1931).
    """
    if mean <= 0:
        return statistic
    variance = 1 / (9 * mean)  # of the cube root of the statistic over its mean
    deviation = (statistic / mean) ** (1 / 3) - (1 - dispersion * variance)
    root = 1 - variance + deviation / dispersion**0.5
    return min(statistic, mean * max(float(root), 0.0) ** 3)
