"""The information bottleneck by its self-consistent equations (Tishby, Pereira and Bialek, 1999).

The problem is not convex, so several starts run side by side, along the first axis of each array.
The plain iteration crawls near a β at which a cluster splits, so it is extrapolated by SQUAREM
(Varadhan and Roland, 2008). Everything is in nats.
"""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array

#: The most entries of an encoder, and multiplications in one update of it, for each start.
MOST_ENTRIES = 10**5
MOST_PRODUCTS = 10**7
#: Keeps a logarithm finite, and lets a cluster that has emptied come back.
_LEAST_PROBABILITY = 1e-300
#: The share of its mass that a start spreads evenly, so that no assignment is ruled out.
_SOFTNESS = 0.01
#: The longest extrapolation grows by this factor when it succeeds, and shrinks when it fails.
_REACH_FACTOR = 4
#: Objectives that differ by less than this, for each unit of β, differ by rounding.
_ROUNDING = 1e-14
#: Cycles over which the objective must fall by the tolerance for a start to go on.
_PATIENCE = 25
#: Clusters whose members differ by less than this are one. Merging them costs its square.
_SAME_CLUSTER = 1e-4
#: The curve's last β, in units of H(X) / I(X; Y): at most its inverse is lost of the relevance.
_LAST_BETA = 1e9


class Solution(NamedTuple):
    compression: float
    relevance: float
    beta: float
    #: p(t | x), one row for each x.
    encoder: Array


class Solver:
    """Minimizes I(X; T) − β I(T; Y) over p(t | x), for a joint with no empty row or column."""

    def __init__(
        self,
        joint: Array,
        size: int,
        restarts: int,
        rng: np.random.Generator,
        tolerance: float,
        max_iterations: int,
    ) -> None:
        self._joint = joint
        self._p_x = joint.sum(axis=1)
        self._log_y = np.log(joint.sum(axis=0))
        self._channel = joint / self._p_x[:, None]
        self._size = size
        self._restarts = restarts
        self._rng = rng
        self._tolerance = tolerance
        self._max_iterations = max_iterations

    def trivial(self, beta: float) -> Solution:
        """One cluster, which keeps nothing."""
        return Solution(0.0, 0.0, beta, np.ones((len(self._joint), 1)))

    def solve(self, beta: float, near: Sequence[Solution] = ()) -> Solution:
        """The best optimum that is reached from fresh starts and from the solutions `near`."""
        if beta <= 1:  # T cannot tell more of Y than of X
            return self.trivial(beta)
        encoders, has_converged = self._iterate(self._starts(near), beta)
        objectives = self._objective(encoders, beta)
        rounding = beta * _ROUNDING
        if objectives.min() < objectives.min(where=has_converged, initial=np.inf) - self._tolerance:
            raise RuntimeError(
                f"the bottleneck did not converge at beta {beta:.6g} in {self._max_iterations:,} "
                "iterations; raise max_iterations or tolerance"
            )
        best = int(objectives.argmin())
        if objectives[best] >= -rounding:
            return self.trivial(beta)
        encoder = self._merged(encoders[best])
        compression, relevance = self._informations(encoder)
        return Solution(float(compression), float(min(relevance, compression)), beta, encoder)

    def finest(self) -> Solution:
        """The solution that keeps all the relevance that it can."""
        entropy = -self._p_x @ np.log(self._p_x)
        information = (self._joint * (_log(self._channel) - self._log_y)).sum()
        if information <= _ROUNDING:
            return self.trivial(1.0)
        return self.solve(float(_LAST_BETA * entropy / information))

    def _starts(self, near: Sequence[Solution]) -> Array:
        inputs = len(self._joint)
        starts = [np.pad(s.encoder, [(0, 0), (0, self._size - s.encoder.shape[1])]) for s in near]
        starts += [self._seeded() for _ in range(self._restarts)]
        softened = (1 - _SOFTNESS) * np.array(starts) + _SOFTNESS / self._size
        if self._size < inputs:
            return np.asarray(softened)
        # Softening X itself would run together, at a large β, inputs that are nearly alike.
        return np.asarray(np.concatenate([softened, np.eye(inputs)[None]]))

    def _seeded(self) -> Array:
        """A hard clustering around random inputs, or around all if there are clusters enough."""
        inputs = len(self._joint)
        # With a cluster for each input, only coarser starts can find anything new.
        clusters = self._size
        if clusters == inputs > 2:
            clusters = int(self._rng.integers(2, inputs))
        roots = np.sqrt(self._channel)
        seeds = self._rng.choice(inputs, clusters, replace=False)
        nearest = (roots @ roots[seeds].T).argmax(axis=1)  # by Hellinger distance
        nearest[seeds] = np.arange(clusters)
        return np.asarray(np.eye(self._size)[nearest])

    def _iterate(self, encoders: Array, beta: float) -> tuple[Array, Array]:
        """Each start's last encoder, and whether that or its objective has stopped moving."""
        has_converged = np.zeros(len(encoders), bool)
        reach = np.ones(len(encoders))
        earlier = np.full(len(encoders), np.inf)
        for cycle in range(1, self._max_iterations + 1):
            active = np.flatnonzero(~has_converged)
            if not len(active):
                break
            encoders[active], changes, reach[active] = self._cycle(
                encoders[active], reach[active], beta
            )
            has_converged[active] = changes <= self._tolerance
            if cycle % _PATIENCE == 0:
                # Clusters that are nearly alike can trade members for ever, to no gain.
                objectives = self._objective(encoders, beta)
                has_converged |= earlier - objectives <= self._tolerance
                earlier = objectives
        return encoders, has_converged

    def _cycle(self, start: Array, reach: Array, beta: float) -> tuple[Array, Array, Array]:
        """Two updates and a leap along their path, which is kept only where it is no worse."""
        first = self._update(start, beta)
        second = self._update(first, beta)
        change = self._length(second - first)
        bend = self._length(second - 2 * first + start) + _LEAST_PROBABILITY
        stride = np.clip(self._length(first - start) / bend, 1, reach)
        # The leap is made on logarithms, so that it stays among the distributions.
        a, b, c = _log(start), _log(first), _log(second)
        s = stride[:, None, None]
        leap = self._update(_softmax(a + 2 * s * (b - a) + s**2 * (c - 2 * b + a)), beta)
        is_better = self._objective(leap, beta) <= self._objective(second, beta) + _ROUNDING
        longer = np.where(stride == reach, reach * _REACH_FACTOR, reach)
        reach = np.where(is_better, longer, np.maximum(stride / _REACH_FACTOR, 1))
        is_kept = is_better & (change > self._tolerance)
        return np.where(is_kept[:, None, None], leap, second), change, reach

    def _length(self, difference: Array) -> Array:
        return np.asarray(np.sqrt((difference**2).sum(axis=-1) @ self._p_x))

    def _update(self, encoder: Array, beta: float) -> Array:
        """p(t | x) ∝ p(t) exp(−β KL(p(y | x) ‖ p(y | t)))."""
        log_t, _, log_decoder = self._decoded(encoder)
        return _softmax(log_t[..., None, :] + beta * (self._channel @ log_decoder))

    def _decoded(self, encoder: Array) -> tuple[Array, Array, Array]:
        """ln p(t), and p(y, t) and ln p(y | t) with one row for each y."""
        p_yt = self._joint.T @ encoder + _LEAST_PROBABILITY
        p_t = p_yt.sum(axis=-2)
        return np.log(p_t), p_yt, np.log(p_yt / p_t[..., None, :])

    def _informations(self, encoder: Array) -> tuple[Array, Array]:
        """I(X; T) and I(T; Y)."""
        log_t, p_yt, log_decoder = self._decoded(encoder)
        compression = (encoder * (_log(encoder) - log_t[..., None, :])).sum(axis=-1) @ self._p_x
        relevance = (p_yt * (log_decoder - self._log_y[:, None])).sum(axis=(-2, -1))
        return np.maximum(compression, 0), np.maximum(relevance, 0)

    def _objective(self, encoder: Array, beta: float) -> Array:
        compression, relevance = self._informations(encoder)
        return np.asarray(compression - beta * relevance)

    def _merged(self, encoder: Array) -> Array:
        """The encoder without its empty clusters, and with copies of one cluster made one."""
        p_t = self._p_x @ encoder
        # A cluster is empty if no input uses it, however rare that input is.
        used = np.flatnonzero(encoder.max(axis=0) > _SAME_CLUSTER**2)
        members = encoder[:, used] * self._p_x[:, None] / p_t[used]
        columns = []
        while len(used):
            is_same = abs(members - members[:, :1]).sum(axis=0) < _SAME_CLUSTER
            columns.append(encoder[:, used[is_same]].sum(axis=1))
            used = used[~is_same]
            members = members[:, ~is_same]
        columns.sort(key=np.argmax)  # so that the numbering does not depend on the start
        merged = np.array(columns).T
        return np.asarray(merged / merged.sum(axis=1, keepdims=True))


class Curve:
    """Solutions along the information curve, each found at the β that a chord's slope gives."""

    def __init__(self, solver: Solver, tolerance: float) -> None:
        self._solver = solver
        self._tolerance = tolerance
        self.points = [solver.trivial(1.0)]
        finest = solver.finest()
        if finest.relevance > 0:
            self.points.append(finest)

    def spread(self, count: int) -> list[Solution]:
        """`count` points, made by splitting the longest chord each time; one if Y needs none."""
        while 1 < len(self.points) < count:
            plane = np.array([(point.compression, point.relevance) for point in self.points])
            widths, heights = (np.diff(plane, axis=0) / plane[-1]).T
            self._split(int(np.hypot(widths, heights).argmax()))
        return self.points

    def at(self, compression: float) -> tuple[float, float]:
        """The relevance and β there, by splitting the chord above it until that is straight."""
        last = self.points[-1]
        if compression >= last.compression:
            return last.relevance, last.beta
        while compression > 0:
            chord = bisect.bisect(self.points, compression, key=lambda p: p.compression) - 1
            left, right = self.points[chord : chord + 2]
            if not self._split(chord):
                beta = self.points[chord + 1].beta
                ends = [left.compression, right.compression], [left.relevance, right.relevance]
                return float(np.interp(compression, *ends)), beta
        return 0.0, 1.0

    def _split(self, chord: int) -> bool:
        """Add a point between the ends of a chord. False if the curve is straight there."""
        left, right = self.points[chord : chord + 2]
        width = right.compression - left.compression
        height = right.relevance - left.relevance
        beta = min(width / max(height, _LEAST_PROBABILITY), self.points[-1].beta)
        found = self._solver.solve(beta, near=[left, right])
        above_chord = (
            found.relevance - left.relevance - (found.compression - left.compression) / beta
        )
        is_inside = left.compression < found.compression < right.compression
        is_bent = is_inside and above_chord > self._tolerance
        if not is_bent:  # using each end's encoder half of the time reaches the middle
            middle = left.compression + width / 2, left.relevance + height / 2
            found = Solution(*middle, beta, left.encoder)
        self.points.insert(chord + 1, found)
        return is_bent


def check_size(inputs: int, outputs: int, size: int) -> None:
    if inputs * size > MOST_ENTRIES or inputs * size * outputs > MOST_PRODUCTS:
        raise ValueError(
            f"this has {inputs:,} inputs, {size:,} clusters and {outputs:,} outputs. The limits "
            f"are {MOST_ENTRIES:,} inputs × clusters and {MOST_PRODUCTS:,} for all three; pass a "
            "smaller size, or merge rare outcomes"
        )


def _log(p: Array) -> Array:
    return np.asarray(np.log(np.maximum(p, _LEAST_PROBABILITY)))


def _softmax(logits: Array) -> Array:
    masses = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(masses / masses.sum(axis=-1, keepdims=True))
