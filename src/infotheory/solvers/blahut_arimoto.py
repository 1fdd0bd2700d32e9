"""The iterations of Blahut (1972) and Arimoto (1972) for capacity and rate–distortion, in nats.

Both maximise a concave function of a distribution p. With gradient g, the maximum is at most
max g − p·g above the value at p, and that gap is the only rule for stopping. The classic step
needs millions of rounds where rows are nearly alike, so Newton steps finish what it leaves.
"""

import bisect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency

#: Rounds of the classic step before Newton's takes over.
_CLASSIC = 40


class Problem(NamedTuple):
    size: int
    gradient: Callable[[Array], Array]
    #: B at p, where −B Bᵀ is the Hessian.
    curvature: Callable[[Array], Array]
    #: What the classic step multiplies p by, given the gradient.
    growth: Callable[[Array], Array]


def best_input(channel: Array, tolerance: float, rounds: int) -> tuple[Array, float, float]:
    """The input that reaches capacity, its information, and how far above that capacity can be."""
    # Measuring every row from the mean row keeps the digits of a channel that is nearly useless.
    mean = channel.mean(axis=0)
    channel, mean = channel[:, mean > 1e-290], mean[mean > 1e-290]
    offsets = channel - mean

    def from_mean(row: Array) -> float:
        return formulas.divergence(row, mean, float(mean.sum()), 0.0)

    def output(p: Array) -> Array:
        return np.asarray(np.maximum(p @ channel, 1e-308))

    radii = np.array(list(map(from_mean, channel)))
    problem = Problem(
        len(channel),
        lambda p: radii - offsets @ np.log(output(p) / mean),
        lambda p: offsets / np.sqrt(output(p)),
        lambda gradient: np.exp(gradient - gradient.max()),
    )
    rounding = 1e-15 * abs(offsets).sum(axis=1).max() + 1e-30
    p, gap = _maximize(problem, max(tolerance * min(1.0, radii.max()), rounding), rounds)
    value = float(p @ radii) - from_mean(p @ channel)
    return p, value if value > 1e-30 else 0.0, gap


class Curve:
    """Points (D, R) of a rate–distortion curve, found where it is parallel to its own chords.

    Slopes taken from chords suit any scale of distortion, and show where the curve is straight.
    """

    def __init__(self, source: Array, costs: Array, tolerance: float, rounds: int) -> None:
        self._source, costs = source[source > 0], costs[source > 0]
        floors = costs.min(axis=1)
        self.least = float(self._source @ floors)
        # From here on, distortions are counted from the least.
        self._costs = costs - floors[:, None]
        self._stopping = tolerance / 2, rounds
        most = float((self._source @ self._costs).min())
        self._points = [self._solve(1.0 * (self._costs == 0))] * (most > 0) + [(most, 0.0)]

    def spread(self, count: int) -> list[tuple[float, float]]:
        """`count` points, made by splitting the longest chord each time; one if R is always 0."""
        while 1 < len(self._points) < count:
            chords = np.diff(self._points, axis=0) / (np.ptp(self._points, axis=0) + 1e-300)
            self._split(int(np.hypot(*chords.T).argmax()))
        return [(self.least + excess, rate) for excess, rate in self._points]

    def rate(self, distortion: float) -> float:
        excess = distortion - self.least
        while 0 < excess < self._points[-1][0]:
            if not self._split(bisect.bisect(self._points, (excess, np.inf)) - 1):
                break
        distortions, rates = np.transpose(self._points)
        return float(np.interp(excess, distortions, rates))

    def _split(self, chord: int) -> bool:
        """Add a point between the ends of a chord. False if the curve is straight there."""
        (left, high), (right, low) = self._points[chord : chord + 2]
        slope = max(0.0, high - low) / max(right - left, 1e-300)
        with np.errstate(over="ignore"):
            excess, rate = self._solve(np.exp(-slope * self._costs))
        bent = left < excess < right and high - rate - slope * (excess - left) > self._stopping[0]
        middle = (left + right) / 2, (high + low) / 2
        self._points.insert(chord + 1, (excess, min(max(rate, low), high)) if bent else middle)
        return bent

    def _solve(self, affinity: Array) -> tuple[float, float]:
        """The point with the least R + sD, where `affinity` is exp(−s·cost)."""
        source = self._source
        problem = Problem(
            affinity.shape[1],
            lambda q: (source / (affinity @ q)) @ affinity,
            lambda q: affinity.T * (np.sqrt(source) / (affinity @ q)),
            lambda gradient: gradient,
        )
        q, _ = _maximize(problem, *self._stopping)
        joint = (source / (affinity @ q))[:, None] * affinity * q
        return float((joint * self._costs).sum()), formulas.information(
            Contingency.from_array(joint)
        )


def _maximize(problem: Problem, tolerance: float, rounds: int) -> tuple[Array, float]:
    size = problem.size
    p = np.full(size, 1 / size)
    slack, barrier = np.zeros(size), np.inf
    for done in range(rounds + 1):
        gradient = problem.gradient(p)
        gap = max(0.0, float(gradient.max() - p @ gradient))
        if gap <= tolerance:
            return p, gap
        if done < _CLASSIC:
            p = np.maximum(p * problem.growth(gradient), 1e-100)
        elif done == _CLASSIC:  # step back from the boundary, which Newton's method leaves slowly
            p = p + 0.01 / size
        else:
            barrier = max(min(barrier, 0.1 * gap / size), 0.1 * tolerance / size)
            slack = slack if slack.any() else gradient.max() - gradient + gap
            p, slack = _newton(problem, p, gradient - p @ gradient, slack, barrier)
        p /= p.sum()
    raise RuntimeError(
        f"Blahut–Arimoto did not converge: its bounds are {gap:.3g} nats apart after {rounds:,} "
        "iterations; raise max_iterations or tolerance"
    )


def _newton(
    problem: Problem, p: Array, gradient: Array, slack: Array, barrier: float
) -> tuple[Array, Array]:
    """One primal–dual step towards the maximum of f + barrier·Σ ln p, where p·slack = barrier."""
    scale = np.sqrt(p / slack)
    pull = gradient + barrier / p - barrier * len(p)
    sides = scale[:, None] * np.column_stack([pull, np.ones(len(p))])
    free, ones = scale * _solve(scale[:, None] * problem.curvature(p), sides).T
    level = free.sum() / ones.sum()
    move = free - level * ones
    change = barrier / p - slack - slack * move / p
    length, rise = step_inside(p, move), move @ (pull - level)
    for _ in range(30):  # shorten a step that runs far past the top
        new = p + length * move
        there = problem.gradient(new)
        if move @ (there - p @ there + barrier / new - barrier * len(p) - level) >= -abs(rise):
            break
        length /= 2
    return new, slack + step_inside(slack, change) * change


def _solve(b: Array, sides: Array) -> Array:
    """(I + B Bᵀ)⁻¹ `sides`, in a system no larger than the shorter side of B."""
    if len(b) <= 2 * b.shape[1]:
        return np.linalg.solve(np.eye(len(b)) + b @ b.T, sides)
    basis, triangle = np.linalg.qr(b)
    inside = basis.T @ sides
    outside = sides - basis @ inside
    outside -= basis @ (basis.T @ outside)  # again, since the part inside may be far smaller
    return np.asarray(outside + basis @ _solve(triangle, inside))


def step_inside(values: Array, move: Array) -> float:
    """The share of `move`, at most all, that leaves each of `values` a hundredth of itself."""
    return 0.99 / max(0.99, float((-move / values).max()))
