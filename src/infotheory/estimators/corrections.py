"""Estimators of entropy from whole counts, in nats."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array


class Profile(NamedTuple):
    """How many outcomes have each count, which is all that an estimator of entropy reads."""

    #: The distinct counts above 0, as floats.
    counts: Array
    #: The outcomes that have each.
    times: Array
    n: int
    #: The outcomes that are possible, seen or not. It may be too large for a float.
    size: int

    @classmethod
    def of(cls, counts: Array, size: int) -> "Profile":
        distinct, times = np.unique(counts, return_counts=True)
        return cls(distinct.astype(float), times, int(distinct @ times), size)

    @property
    def seen(self) -> int:
        return int(self.times.sum())

    def having(self, count: int) -> int:
        return int(self.times[self.counts == count].sum())


def miller_madow(profile: Profile) -> float:
    """The plug-in value plus (outcomes seen − 1) / 2n (Miller, 1955)."""
    p = profile.counts / profile.n
    return float(profile.times @ (-p * np.log(p))) + (profile.seen - 1) / (2 * profile.n)


def grassberger(profile: Profile) -> float:
    """Σ p [ln n − ψ(c) − (−1)^c / (c + 1)] (Grassberger, 1988)."""
    from scipy.special import digamma

    c, times, n, _ = profile
    return float(times @ (c / n * (math.log(n) - digamma(c) - (1 - 2 * (c % 2)) / (c + 1))))


def chao_shen(profile: Profile) -> float:
    """Shares scaled by coverage, each term over its chance of being seen (Chao and Shen, 2003)."""
    c, times, n, _ = profile
    p = c / n * (1 - min(profile.having(1), n - 1) / n)
    with np.errstate(divide="ignore"):
        return float(times @ (p * np.log(p) / np.expm1(n * np.log1p(-p))))


def shrinkage_intensity(profile: Profile) -> float:
    """The weight on the uniform distribution that minimises the estimated squared error."""
    c, times, n, size = profile
    p, uniform = c / n, 1 / size
    variance = times @ (p * (n - c) / n)
    distance = (n - 1) * (times @ (p - uniform) ** 2 + (1 - profile.seen / size) * uniform)
    return float(variance / distance) if variance < distance else 1.0


def shrinkage(profile: Profile, intensity: float | None = None) -> float:
    """The entropy of the shares, shrunk toward uniform (Hausser and Strimmer, 2009)."""
    weight = shrinkage_intensity(profile) if intensity is None else intensity
    c, times, n, size = profile
    if weight == 1:
        return math.log(size)
    p = (1 - weight) * c / n + weight * (1 / size)
    surprisal = math.log(size) - math.log(weight) if weight else 0.0
    return float(times @ (-p * np.log(p))) + weight * (1 - profile.seen / size) * surprisal


def nsb(profile: Profile) -> float:
    """The posterior mean under a prior flat in entropy (Nemenman, Shafee and Bialek, 2002).

    The prior mixes Dirichlet priors of β for each outcome, A in all. The integral runs over ln A,
    on a grid that closes in on the posterior however narrow it is.
    """
    from scipy.special import expit

    c, times, n, size = profile
    log_size = math.log(size)
    low, high, points = -25.0, log_size + 30, 256 + 2 * int(log_size)
    for _ in range(8):
        log_a = np.linspace(low, high, points)
        log_beta = log_a - log_size
        evidence = _log_rising(log_beta[:, None], c) @ times - _log_rising(log_a, n)
        log_weights = evidence + np.log(_flatness(log_beta) - _flatness(log_a))
        live = np.flatnonzero(log_weights > log_weights.max() - 36)
        if 2 * len(live) > points:
            break
        low, high = log_a[max(live[0] - 1, 0)], log_a[min(live[-1] + 1, points - 1)]
    # The Dirichlet posterior has mean entropy ψ(n + A + 1) − Σ share · ψ(c + β + 1).
    prior = expit(log_a - math.log(n))
    shares = np.outer(1 - prior, c / n) + prior[:, None] * (1 / size)
    seen = (shares * _digamma_plus(log_beta[:, None], c + 1)) @ times
    unseen = prior * (1 - profile.seen / size) * _digamma_plus(log_beta, 1)
    means = _digamma_plus(log_a, n + 1) - seen - unseen
    value = np.average(means, weights=np.exp(log_weights - log_weights.max()))
    return min(max(float(value), 0.0), log_size)


#: The helpers below take ln x, and are asymptotic beyond this, so that no alphabet overflows.
_FAR = 200.0


def _log_rising(log_x: Array, c: Array | int) -> Array:
    """ln x (x + 1) ... (x + c − 1), from Stirling's series where log-gammas would cancel."""
    from scipy.special import gammaln

    x = np.exp(np.clip(log_x, -_FAR, _FAR))
    small = gammaln(x + c) - gammaln(x + 1) + log_x
    large = (x + c - 0.5) * np.log1p(c / x) + c * (log_x - 1) - c / (x + c) / (12 * x)
    return np.asarray(np.where(x < 1000, small, large))


def _digamma_plus(log_x: Array, c: Array | int) -> Array:
    """ψ(x + c)."""
    from scipy.special import digamma

    return np.asarray(digamma(np.exp(np.minimum(log_x, _FAR)) + c) + np.maximum(log_x - _FAR, 0))


def _flatness(log_x: Array) -> Array:
    """1 − x ψ′(x + 1). Its fall from β to A is the slope of the prior's mean entropy in ln A."""
    from scipy.special import zeta

    x = np.exp(np.clip(log_x, -_FAR, _FAR))
    return np.asarray(np.where(x < 1e4, 1 - x * zeta(2, x + 1), (1 / 2 - 1 / (6 * x)) / x))


CORRECTED: dict[str, Callable[[Profile], float]] = {
    "miller-madow": miller_madow,
    "grassberger": grassberger,
    "chao-shen": chao_shen,
    "shrinkage": shrinkage,
    "nsb": nsb,
}
