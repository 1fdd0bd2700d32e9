"""Capacity and rate–distortion as the concave problems of Blahut (1972) and Arimoto (1972).

Everything is in nats.
"""

import bisect
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.solvers.simplex import ConcaveProblem, maximize

#: Outputs rarer than this are dropped, since dividing by their chance could overflow.
_NEGLIGIBLE_OUTPUT = 1e-290
#: The least normal float, which keeps a logarithm finite.
_LEAST_FLOAT = 1e-308
#: The rounding error of a gradient, as a share of its row's distance from the mean row.
_RELATIVE_ROUNDING = 1e-15
#: Information is quadratic in that distance, so rounding alone can give this much.
_ROUNDING_INFORMATION = 1e-30
#: Stands in for a length of 0 in a divisor.
_TINY_LENGTH = 1e-300


def best_input(channel: Array, tolerance: float, max_iterations: int) -> tuple[Array, float, float]:
    """The input that reaches capacity, its information, and how far above that capacity can be."""
    # Measuring every row from the mean row keeps the digits of a channel that is nearly useless.
    mean_row = channel.mean(axis=0)
    is_reached = mean_row > _NEGLIGIBLE_OUTPUT
    channel = channel[:, is_reached]
    mean_row = mean_row[is_reached]
    offsets = channel - mean_row

    def divergence_from_mean(row: Array) -> float:
        return formulas.divergence(row, mean_row, float(mean_row.sum()), 0.0)

    divergences = np.array([divergence_from_mean(row) for row in channel])

    def output(p: Array) -> Array:
        return np.asarray(np.maximum(p @ channel, _LEAST_FLOAT))

    problem = ConcaveProblem(
        size=len(channel),
        gradient=lambda p: divergences - offsets @ np.log(output(p) / mean_row),
        hessian_factor=lambda p: offsets / np.sqrt(output(p)),
        multiplier=lambda gradient: np.exp(gradient - gradient.max()),
    )
    # The largest divergence bounds the capacity, so a weak channel gets a relative tolerance.
    tolerance *= min(1.0, divergences.max())
    rounding = _RELATIVE_ROUNDING * abs(offsets).sum(axis=1).max() + _ROUNDING_INFORMATION
    p, gap = maximize(problem, max(tolerance, rounding), max_iterations)
    information = float(p @ divergences) - divergence_from_mean(p @ channel)
    return p, information if information > _ROUNDING_INFORMATION else 0.0, gap


class _Point(NamedTuple):
    #: The distortion above the least that is possible.
    excess: float
    rate: float


class Curve:
    """Points (D, R) of a rate–distortion curve, found where it is parallel to its own chords.

    Slopes taken from chords suit any scale of distortion, and show where the curve is straight.
    """

    def __init__(self, source: Array, costs: Array, tolerance: float, max_iterations: int) -> None:
        costs = costs[source > 0]
        least_costs = costs.min(axis=1)
        self._source = source[source > 0]
        self._excess_costs = costs - least_costs[:, None]
        # Half of the error is the solver's, and half is that of taking a chord for the curve.
        self._tolerance = tolerance / 2
        self._max_iterations = max_iterations
        #: The least distortion that any rate reaches.
        self.least = float(self._source @ least_costs)

        # At rate 0, every symbol gets the one reproduction that is best on average.
        most_excess = float((self._source @ self._excess_costs).min())
        self._points = [_Point(most_excess, 0.0)]
        if most_excess > 0:
            is_cheapest = self._excess_costs == 0  # all that an infinite slope allows
            self._points.insert(0, self._tangent_point(is_cheapest.astype(float)))

    def spread(self, count: int) -> list[tuple[float, float]]:
        """`count` points, made by splitting the longest chord each time; one if R is always 0."""
        while 1 < len(self._points) < count:
            ranges = np.ptp(self._points, axis=0) + _TINY_LENGTH
            widths, heights = (np.diff(self._points, axis=0) / ranges).T
            self._split(int(np.hypot(widths, heights).argmax()))
        return [(self.least + point.excess, point.rate) for point in self._points]

    def rate(self, distortion: float) -> float:
        """R(D), by splitting the chord above D until the curve is straight there."""
        excess = distortion - self.least
        while 0 < excess < self._points[-1].excess:
            chord = bisect.bisect(self._points, (excess, np.inf)) - 1
            if not self._split(chord):
                break
        excesses, rates = np.transpose(self._points)
        return float(np.interp(excess, excesses, rates))

    def _split(self, chord: int) -> bool:
        """Add a point between the ends of a chord. False if the curve is straight there."""
        left, right = self._points[chord : chord + 2]
        slope = max(0.0, left.rate - right.rate) / max(right.excess - left.excess, _TINY_LENGTH)
        with np.errstate(over="ignore"):
            found = self._tangent_point(np.exp(-slope * self._excess_costs))
        below_chord = left.rate - found.rate - slope * (found.excess - left.excess)
        is_bent = left.excess < found.excess < right.excess and below_chord > self._tolerance
        if is_bent:
            point = _Point(found.excess, min(max(found.rate, right.rate), left.rate))
        else:
            point = _Point((left.excess + right.excess) / 2, (left.rate + right.rate) / 2)
        self._points.insert(chord + 1, point)
        return is_bent

    def _tangent_point(self, affinity: Array) -> _Point:
        """The point with the least R + s·D, where `affinity` is exp(−s·cost)."""
        source = self._source
        # The function is Σ source · ln(affinity @ q), of the reproductions' distribution q.
        problem = ConcaveProblem(
            size=affinity.shape[1],
            gradient=lambda q: (source / (affinity @ q)) @ affinity,
            hessian_factor=lambda q: affinity.T * (np.sqrt(source) / (affinity @ q)),
            multiplier=lambda gradient: gradient,
        )
        q, _ = maximize(problem, self._tolerance, self._max_iterations)
        joint = (source / (affinity @ q))[:, None] * affinity * q
        excess = float((joint * self._excess_costs).sum())
        return _Point(excess, formulas.information(Contingency.from_array(joint)))
