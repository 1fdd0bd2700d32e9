"""The chance that shuffling reaches a given n·I, in nats, worked out without drawing."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.chance import cumulants
from infotheory.inference.shuffling import Stratum

#: The factor that `Gamma.bound` allows for the steps in an exact tail, which shrink as the shape
#: grows. It is measured, not proved.
_SAFETY = 24


def chi_squared_terms(rows: Array, columns: Array) -> tuple[Array, Array, Array]:
    """Degrees of freedom, Williams' (1976) mean of G, and the least expected count."""
    n = np.maximum(rows.sum(axis=-1), 1.0)
    df, excess, least = np.ones_like(n), 1 / (6 * n), 1 / n
    for margin in (rows, columns):
        counts = np.where(margin > 0, margin, np.inf)
        df = df * np.maximum(np.count_nonzero(margin, axis=-1) - 1, 0)
        excess = excess * (n * (1 / counts).sum(axis=-1) - 1)
        least = least * counts.min(axis=-1, initial=np.inf)
    return df, df + excess, least


def is_dense(df: Array, least: Array) -> Array:
    """Whether χ² serves. With few cells G moves in steps; with many, their small errors add up."""
    return np.asarray((least * np.minimum(df, 4) ** 2 >= 100) & (least >= 3 * df**0.25))


def williams(statistics: Any, df: Any, mean: Any) -> Any:
    from scipy.special import chdtrc

    return chdtrc(df, 2 * np.maximum(statistics, 0) * df / mean)


def two_by_two(reach: Array, stratum: Stratum) -> Array:
    """The exact tail, as a sum over the count in the least cell, whose mean is below 100."""
    from scipy.special import xlog1py

    n, rows, columns = stratum
    a, b = float(rows[0]), float(columns[0])
    c = np.arange(min(a, b, 1000) + 1)  # the chance of more is below the least float
    ratios = (a - c[:-1]) * (b - c[:-1]) / (c[1:] * (n - a - b + c[1:]))
    logs = np.append(0, np.log(ratios).cumsum())
    counts = np.array([c, a - c, b - c, n - a - b + c])
    expected = np.outer(np.array(rows, float), columns).reshape(4, 1) / n
    gaps = np.outer([1, -1, -1, 1], c - expected[0])  # small numbers, which keep their digits
    null = xlog1py(counts, np.maximum(gaps / expected, -1)).sum(axis=0)
    order = np.argsort(null)
    tails = np.append(np.exp(logs - logs.max())[order[::-1]].cumsum()[::-1], 0)
    return np.asarray(tails[null[order].searchsorted(reach)] / tails[0])


class Gamma(NamedTuple):
    """The shifted gamma distribution that has the three cumulants of n·I under shuffling."""

    mean: float
    shape: float
    scale: float

    @classmethod
    def fit(cls, strata: Sequence[Stratum]) -> "Gamma":
        """The scale is kept to 1 or more, since a table's chance falls as exp(−n·I) far out."""
        copies = Counter(strata)
        mean, variance, third = np.dot(
            list(copies.values()), [cumulants(s.rows, s.columns) for s in copies]
        )
        scale = third / (2 * variance) if third > 2 * variance > 0 else 1.0
        return cls(mean, variance / scale**2, scale)

    def tail(self, reach: Array) -> Array:
        from scipy.special import gammaincc

        beyond = np.maximum(self.shape + (reach - self.mean) / self.scale, 0)
        return np.asarray(gammaincc(self.shape, beyond))

    def bound(self, reach: Array, df: int) -> Array:
        """A conservative tail, for a distribution too lumpy to follow the fit.

        It takes the lesser of two tails that are each too heavy: the fit with a shape of at least
        1, and χ²/2 about the exact mean, as if every cell were free to vary.
        """
        variance = self.shape * self.scale**2
        wider = self._replace(shape=max(self.shape, 1))
        free = self._replace(shape=max(df / 2, variance), scale=1)
        tail = np.minimum(wider.tail(reach), free.tail(reach))
        return np.asarray(np.minimum(max(_SAFETY / wider.shape, 1) * tail, 1))
