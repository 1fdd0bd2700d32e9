"""Entropy and mutual information from the distances between points, in nats.

Distances are in the maximum norm. Points with different labels are never neighbors, so one
estimator covers continuous pairs (Kraskov, Stögbauer and Grassberger, 2004), continuous against
discrete (Ross, 2014) and a conditioning variable (Frenzel and Pompe, 2007).

Each row's term is ψ(k) less the log of the mass of the ball that reaches its k-th neighbor. With
ties, that neighbor is one of several on the ball's surface, and the mass lies between the open
and the closed ball's. We take the mass that breaking the ties at random would give on average.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.counts.counting import join
from infotheory.data.encoding import Coded
from infotheory.estimators.kdtree import Space

_THREADED = 20_000


class Axis(NamedTuple):
    """A numeric column that is not constant, in units of its own spread."""

    values: Array
    #: The log of that unit.
    log_scale: float
    #: The least gap between values if some are tied, as rounding leaves them; else 0.
    step: float
    #: How far from 0 the values were centered, which sets the size of their rounding errors.
    offset: float

    @classmethod
    def standardized(cls, values: Array) -> "Axis":
        size = float(2.0 ** (np.frexp(abs(values).max())[1] - 1))  # keeps the squares in range
        values = values / size
        ordered = np.sort(values)
        low, center, high = ordered[np.arange(1, 4) * len(ordered) // 4]
        # A few outliers must not squeeze the other points together.
        scale = min(ordered.std(), 3 * (high - low) or np.inf)
        gaps = np.diff(ordered)
        step = 0.0 if gaps.all() else gaps[gaps > 0].min() / scale
        log_scale = np.log(scale) + np.log(size)
        return cls((values - center) / scale, log_scale, step, abs(center) / scale)


class Points(NamedTuple):
    """One variable: its numeric columns, and its columns of labels."""

    axes: Sequence[Axis]
    labels: Sequence[Coded]

    def beside(self, other: "Points") -> "Points":
        return Points([*self.axes, *other.axes], [*self.labels, *other.labels])

    def space(self) -> Space:
        groups = join(self.labels).values if self.labels else None
        return Space([axis.values for axis in self.axes], groups)

    def group_sizes(self, rows: int) -> Array:
        return Points([], self.labels).space().count_within(np.zeros(rows), None)


class _Balls(NamedTuple):
    """Each row's ball in the joint space."""

    ranks: Array
    radii: Array
    #: Distances that differ by less than this are equal but for rounding.
    slack: Array

    @classmethod
    def around(cls, joint: Points, space: Space, rows: int, k: int, n_jobs: int | None) -> "_Balls":
        ranks = np.minimum(k, joint.group_sizes(rows) - 1)
        radii = space.kth_distances(ranks, n_jobs) if joint.axes else np.zeros(rows)
        size = radii.copy()
        for axis in joint.axes:
            np.maximum(size, abs(axis.values) + axis.offset, out=size)
        return cls(ranks, radii, size * 2.0**-48)

    def open_counts(self, space: Space, n_jobs: int | None) -> Array:
        return space.count_within(np.maximum(self.radii - self.slack, 0), n_jobs)

    def closed_counts(self, space: Space, n_jobs: int | None) -> Array:
        return space.count_within(self.radii + self.slack, n_jobs)

    def log_mass(self, space: Space, low: Array, high: Array, n_jobs: int | None) -> Array:
        """The mean log mass at the k-th neighbor, from those of the open and closed balls."""
        from scipy.special import betaincinv, digamma

        point = self.radii <= self.slack
        inside = np.where(point, 1, np.minimum(self.open_counts(space, n_jobs), self.ranks))
        # The neighbor is the j-th of s on the surface, so a share Beta(j, s − j + 1) lies within.
        j, s = self.ranks + 1 - inside, self.closed_counts(space, n_jobs) - inside
        _, first, kinds = np.unique(j * len(j) + s, return_index=True, return_inverse=True)
        ratio, mean = np.exp(np.where(point, 0, low - high)), np.zeros(len(j))
        for node, weight in zip(*np.polynomial.legendre.leggauss(8), strict=True):
            share = betaincinv(j[first], (s - j + 1)[first], (node + 1) / 2)[kinds]
            mean += weight / 2 * np.log(ratio + (1 - ratio) * share)
        return np.asarray(high + np.where(point, digamma(j) - digamma(s + 1), mean))


def atoms(values: Array) -> Coded | None:
    """Labels for the values that repeat ten times as often as those around them, if any do.

    Such a value, like the zeros of a zero-inflated column, is no neighbor of the values near it.
    """
    distinct, counts = np.unique(values, return_counts=True)
    often = np.flatnonzero(counts >= 10)
    around = np.pad(counts, 5, "reflect")[often[:, None] + np.arange(11)]
    found = distinct[often[counts[often] >= 10 * np.median(around, axis=1)]]
    if not len(found):
        return None
    nearest = np.searchsorted(found[:-1], values)
    return Coded(np.where(found[nearest] == values, nearest + 1, 0), 0, len(found) + 1)


def local_information(
    x: Points, y: Points, given: Points, rows: int, k: int, n_jobs: int | None
) -> Array:
    """Each row's term of I(x; y | given): ψ(k) + ψ(n_z) − ψ(n_xz) − ψ(n_yz).

    Each n counts the points, the row's own included, that lie nearer than its k-th neighbor
    does in the joint space. Every row must share its labels with another.
    """
    if not (x.axes or x.labels) or not (y.axes or y.labels):
        return np.zeros(rows)
    n_jobs = n_jobs if rows >= _THREADED else 1
    joint = x.beside(y).beside(given)
    whole, *parts = thread_map(
        Points.space, [joint, x.beside(given), y.beside(given), given], n_jobs
    )
    balls = _Balls.around(joint, whole, rows, k, n_jobs)
    psi = np.append(0, np.cumsum(1 / np.arange(1, rows + 1)))  # psi[n − 1] is ψ(n) + γ

    def log_mass(counts: Sequence[Array]) -> Array:
        return np.asarray((psi[counts[0] - 1] + psi[counts[1] - 1]) - psi[counts[2] - 1])

    inside = [balls.open_counts(space, n_jobs) for space in parts]
    mass = log_mass(inside)
    if not joint.axes or any(axis.step for axis in joint.axes):
        closed = [balls.closed_counts(space, n_jobs) for space in parts]
        # One point on the surface is the neighbor itself, which is no tie.
        high = log_mass([c - (c > o) for c, o in zip(closed, inside, strict=True)])
        mass = balls.log_mass(whole, mass, high, n_jobs)
    return np.asarray(psi[balls.ranks - 1] - mass)


def local_entropy(x: Points, rows: int, k: int, n_jobs: int | None) -> Array:
    """Each row's term of the entropy: ψ(n) − ψ(k) + ln(volume) (Kozachenko and Leonenko, 1987).

    Tied values are taken to be rounded to their least gap, and labels add their own entropy.
    """
    from scipy.special import digamma

    if not x.axes:
        return np.asarray(digamma(rows) - digamma(x.group_sizes(rows)))
    n_jobs, space = n_jobs if rows >= _THREADED else 1, x.space()
    balls = _Balls.around(x, space, rows, k, n_jobs)

    def log_volume(radii: Array) -> Array:
        radii = np.maximum(radii, 0)
        sides = [
            (2 * (radii // a.step) + 1) * a.step if a.step else 2 * balls.radii for a in x.axes
        ]
        return np.asarray(np.log(sides).sum(axis=0))

    volume = log_volume(balls.radii - balls.slack)
    if any(axis.step for axis in x.axes):
        volume = balls.log_mass(
            space, volume, log_volume(balls.radii * (1 + 1e-9) + balls.slack), n_jobs
        )
    return np.asarray(
        digamma(rows) - digamma(balls.ranks) + volume + sum(a.log_scale for a in x.axes)
    )
