"""Estimators of entropy from whole counts, in nats."""

import math
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array

# The grid on which `nsb` integrates over ln A.
#: It starts here and ends this far above ln(alphabet size). The prior has no mass outside.
_LOWEST_LOG_CONCENTRATION = -25.0
_LOG_CONCENTRATION_MARGIN = 30
#: Its points, before two are added for each unit of ln(alphabet size).
_GRID_POINTS = 256
#: Each zoom narrows it up to a hundredfold, so this many resolve any count that a float holds.
_MOST_ZOOMS = 8
#: A point this far below the peak in log weight is lost in a float's rounding.
_NEGLIGIBLE_LOG_WEIGHT = 36

#: The special functions below take ln x, and are asymptotic beyond this, so that none overflows.
_FAR = 200.0
#: From these values of x on, a series keeps more digits than the difference that it replaces.
_STIRLING_FROM = 1000
_TRIGAMMA_SERIES_FROM = 1e4


class Profile(NamedTuple):
    """How many outcomes have each count, which is all that an estimator of entropy reads."""

    #: The distinct counts above 0, as floats.
    counts: Array
    #: The number of outcomes that have each.
    times: Array
    n: int
    #: The number of possible outcomes, seen or not. It may be too large for a float.
    size: int

    @classmethod
    def of(cls, counts: Array, size: int) -> "Profile":
        distinct, times = np.unique(counts, return_counts=True)
        return cls(distinct.astype(float), times, int(distinct @ times), size)

    @property
    def seen(self) -> int:
        """The number of outcomes that occur."""
        return int(self.times.sum())

    @property
    def unseen_share(self) -> float:
        """The share of the alphabet that does not occur."""
        return 1 - self.seen / self.size

    def having(self, count: int) -> int:
        """The number of outcomes that occur exactly `count` times."""
        return int(self.times[self.counts == count].sum())

    def sum(self, terms: Array) -> float:
        """The sum over the outcomes that occur, from one term for each distinct count."""
        return float(self.times @ terms)


def miller_madow(profile: Profile) -> float:
    """The plug-in value plus (outcomes seen − 1) / 2n (Miller, 1955)."""
    p = profile.counts / profile.n
    return profile.sum(-p * np.log(p)) + (profile.seen - 1) / (2 * profile.n)


def grassberger(profile: Profile) -> float:
    """Σ p [ln n − ψ(c) − (−1)^c / (c + 1)] (Grassberger, 1988)."""
    from scipy.special import digamma

    c = profile.counts
    sign = np.where(c % 2, -1, 1)
    return profile.sum(c / profile.n * (math.log(profile.n) - digamma(c) - sign / (c + 1)))


def chao_shen(profile: Profile) -> float:
    """Shares scaled by coverage, each term over its chance of being seen (Chao and Shen, 2003)."""
    n = profile.n
    singletons = min(profile.having(1), n - 1)  # all n would leave no coverage
    coverage = 1 - singletons / n
    p = profile.counts / n * coverage
    with np.errstate(divide="ignore"):  # a constant has p = 1
        chance_seen = -np.expm1(n * np.log1p(-p))
    return profile.sum(-p * np.log(p) / chance_seen)


def shrinkage_intensity(profile: Profile) -> float:
    """The weight on the uniform distribution that minimizes the estimated squared error."""
    n = profile.n
    p = profile.counts / n
    uniform = 1 / profile.size
    # Both are n − 1 times their usual form, so that one sample divides nothing by 0.
    variance = profile.sum(p * (n - profile.counts) / n)
    distance = (n - 1) * (profile.sum((p - uniform) ** 2) + profile.unseen_share * uniform)
    return variance / distance if variance < distance else 1.0


def shrinkage(profile: Profile, intensity: float | None = None) -> float:
    """The entropy of the shares, shrunk toward uniform (Hausser and Strimmer, 2009)."""
    if intensity is None:
        intensity = shrinkage_intensity(profile)
    if intensity == 1:
        return math.log(profile.size)
    p = (1 - intensity) * profile.counts / profile.n + intensity * (1 / profile.size)
    seen = profile.sum(-p * np.log(p))
    if intensity == 0:
        return seen
    unseen_surprisal = math.log(profile.size) - math.log(intensity)
    return seen + intensity * profile.unseen_share * unseen_surprisal


def nsb(profile: Profile) -> float:
    """The posterior mean under a prior flat in entropy (Nemenman, Shafee and Bialek, 2002).

    The prior mixes Dirichlet priors with a concentration of β for each outcome, A in all.
    """
    log_a, weights = _concentration_posterior(profile)
    value = float(np.average(_dirichlet_mean_entropy(profile, log_a), weights=weights))
    return min(max(value, 0.0), math.log(profile.size))


def _concentration_posterior(profile: Profile) -> tuple[Array, Array]:
    """A grid of ln A that closes in on the posterior however narrow it is, and its weights."""
    log_size = math.log(profile.size)
    low = _LOWEST_LOG_CONCENTRATION
    high = log_size + _LOG_CONCENTRATION_MARGIN
    points = _GRID_POINTS + 2 * int(log_size)
    for _ in range(_MOST_ZOOMS):
        log_a = np.linspace(low, high, points)
        log_beta = log_a - log_size
        by_count = _log_rising_factorial(log_beta[:, None], profile.counts)
        log_evidence = by_count @ profile.times - _log_rising_factorial(log_a, profile.n)
        log_prior = np.log(_trigamma_deficit(log_beta) - _trigamma_deficit(log_a))
        log_weights = log_evidence + log_prior
        support = np.flatnonzero(log_weights > log_weights.max() - _NEGLIGIBLE_LOG_WEIGHT)
        if len(support) > points / 2:
            break
        low = log_a[max(support[0] - 1, 0)]
        high = log_a[min(support[-1] + 1, points - 1)]
    return log_a, np.exp(log_weights - log_weights.max())


def _dirichlet_mean_entropy(profile: Profile, log_a: Array) -> Array:
    """ψ(n + A + 1) − Σ share · ψ(c + β + 1) for each A, where share = (c + β) / (n + A)."""
    from scipy.special import expit

    log_beta = log_a - math.log(profile.size)
    prior_share = expit(log_a - math.log(profile.n))  # A / (n + A)
    shares = np.outer(1 - prior_share, profile.counts / profile.n)
    shares += prior_share[:, None] * (1 / profile.size)
    seen = (shares * _digamma_of_sum(log_beta[:, None], profile.counts + 1)) @ profile.times
    unseen = prior_share * profile.unseen_share * _digamma_of_sum(log_beta, 1)
    return np.asarray(_digamma_of_sum(log_a, profile.n + 1) - seen - unseen)


def _log_rising_factorial(log_x: Array, c: Array | int) -> Array:
    """ln x (x + 1) ... (x + c − 1), from Stirling's series where log-gammas would cancel."""
    from scipy.special import gammaln

    x = np.exp(np.clip(log_x, -_FAR, _FAR))
    exact = gammaln(x + c) - gammaln(x + 1) + log_x
    series = (x + c - 0.5) * np.log1p(c / x) + c * (log_x - 1) - c / (x + c) / (12 * x)
    return np.asarray(np.where(x < _STIRLING_FROM, exact, series))


def _digamma_of_sum(log_x: Array, c: Array | int) -> Array:
    """ψ(x + c), which far out is ln x."""
    from scipy.special import digamma

    return np.asarray(digamma(np.exp(np.minimum(log_x, _FAR)) + c) + np.maximum(log_x - _FAR, 0))


def _trigamma_deficit(log_x: Array) -> Array:
    """1 − x ψ′(x + 1). Its fall from β to A is the slope of the prior's mean entropy in ln A."""
    from scipy.special import zeta

    x = np.exp(np.clip(log_x, -_FAR, _FAR))
    exact = 1 - x * zeta(2, x + 1)
    series = (1 / 2 - 1 / (6 * x)) / x
    return np.asarray(np.where(x < _TRIGAMMA_SERIES_FROM, exact, series))
