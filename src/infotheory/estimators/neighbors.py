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
from infotheory.estimators.copula import normal_scores
from infotheory.estimators.kdtree import Space
from infotheory.estimators.sample import Sample
from infotheory.estimators.theiler import Window, WindowedSpace

#: Below this many rows, starting threads costs more than they save.
_THREADED_ROWS = 20_000
#: The relative error of a distance: a few roundings of a 53-bit number, with room to spare.
_ROUNDING = 2.0**-48
#: The relative error of a column's step, which grows when a radius is many steps long.
_STEP_ROUNDING = 1e-9
#: A gap below this share of the spread may be rounding error,
_NEAR_TIE = 1e-9
#: if every other gap is this many times as wide. Gaps that are small by chance have no such margin.
_NEAR_TIE_MARGIN = 1e5
#: A normal column has kurtosis 3 and an exponential one 9. Past that, KSG's bias grows quickly.
_MOST_KURTOSIS = 10
#: Nodes of the Gauss–Legendre rule that averages over the ways to break ties.
_QUADRATURE_NODES = 8
#: An atom repeats this many times as often as the median of the values around it,
_ATOM_RATIO = 10
#: which are this many distinct values on either side.
_ATOM_WINDOW = 5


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
        """Finite floats, centered on their median and divided by their spread."""
        # Dividing by a power of two is exact, and keeps the squares from overflowing.
        _, exponent = np.frexp(abs(values).max())
        magnitude = float(2.0 ** (exponent - 1))
        values = values / magnitude

        ordered = np.sort(values)
        lower_quartile, median, upper_quartile = ordered[np.arange(1, 4) * len(ordered) // 4]
        scale = ordered.std()
        if upper_quartile > lower_quartile:
            # A few outliers must not squeeze the other points together.
            scale = min(scale, 3 * (upper_quartile - lower_quartile))

        values, gaps = _merge_near_ties(values, ordered, scale)
        return cls(
            values=(values - median) / scale,
            log_scale=np.log(scale) + np.log(magnitude),
            step=0.0 if gaps.all() else gaps[gaps > 0].min() / scale,
            offset=abs(median) / scale,
        )

    def without_long_tails(self) -> "Axis":
        """The axis, or its normal scores if it is very skewed or heavy-tailed.

        A ball of one radius cannot suit both the crowded and the sparse part of such a column.
        Information is the same on any increasing scale, though entropy is not.
        """
        # Clipping keeps the fourth powers of wild outliers from overflowing.
        squares = np.square(np.clip(self.values - self.values.mean(), -1e50, 1e50))
        if np.square(squares).mean() <= _MOST_KURTOSIS * squares.mean() ** 2:
            return self
        return Axis.standardized(normal_scores([self.values])[0])


def _merge_near_ties(values: Array, ordered: Array, scale: float) -> tuple[Array, Array]:
    """The values, with those that differ only by rounding error made equal, and their gaps.

    Arithmetic on rounded numbers leaves such near ties, as in 80.3 − 80.2 and 70.3 − 70.2. They
    show as gaps that are negligible beside the spread and beside every other gap.
    """
    gaps = np.diff(ordered)
    negligible = gaps < _NEAR_TIE * scale
    widest = gaps[negligible].max(initial=0)
    if not widest or negligible.all() or gaps[~negligible].min() < _NEAR_TIE_MARGIN * widest:
        return values, gaps
    kept = ordered[np.append(True, ~negligible)]
    merged = kept[kept.searchsorted(values, "right") - 1]
    return merged, np.diff(np.sort(merged))


class Points(NamedTuple):
    """One variable: its numeric columns, and its columns of labels."""

    axes: Sequence[Axis]
    labels: Sequence[Coded]
    window: Window | None = None

    @classmethod
    def of(cls, sample: Sample, window: Window | None) -> "Points":
        """The columns that are not constant."""
        axes = [Axis.standardized(v) for v in sample.numbers if v.min() != v.max()]
        labels = [Coded(codes, 0, int(codes.max()) + 1) for codes in sample.labels if np.ptp(codes)]
        return cls(axes, labels, window)

    @property
    def is_constant(self) -> bool:
        return not (self.axes or self.labels)

    @property
    def has_ties(self) -> bool:
        return not self.axes or any(axis.step for axis in self.axes)

    def beside(self, other: "Points") -> "Points":
        """The joint variable."""
        return Points([*self.axes, *other.axes], [*self.labels, *other.labels], self.window)

    def without_long_tails(self) -> "Points":
        return self._replace(axes=[axis.without_long_tails() for axis in self.axes])

    def space(self) -> Space:
        groups = join(self.labels).values if self.labels else None
        coordinates = [axis.values for axis in self.axes]
        if self.window is None:
            return Space(coordinates, groups)
        return WindowedSpace(coordinates, groups, self.window)

    def group_sizes(self, rows: int) -> Array:
        """For each row, the number of rows with its labels."""
        return self._replace(axes=[]).space().count_within(np.zeros(rows), None)


class _Balls(NamedTuple):
    """Each row's ball in the joint space, which reaches its k-th neighbor."""

    space: Space
    #: Each row's k, which is less than was asked for where few rows share its labels.
    k: Array
    radii: Array
    #: Distances that differ by less than this are equal but for rounding.
    tolerance: Array
    n_jobs: int | None

    @classmethod
    def around(cls, joint: Points, space: Space, rows: int, k: int, n_jobs: int | None) -> "_Balls":
        ranks = np.minimum(k, joint.group_sizes(rows) - 1)
        if not ranks.all():
            raise ValueError(
                "the Theiler window leaves some row with no neighbor; pass a smaller theiler"
            )
        radii = space.kth_distances(ranks, n_jobs) if joint.axes else np.zeros(rows)
        magnitude = radii.copy()
        for axis in joint.axes:
            np.maximum(magnitude, abs(axis.values) + axis.offset, out=magnitude)
        return cls(space, ranks, radii, magnitude * _ROUNDING, n_jobs)

    def open_counts(self, space: Space) -> Array:
        """The points of `space` strictly inside each ball, its center included."""
        return space.count_within(np.maximum(self.radii - self.tolerance, 0), self.n_jobs)

    def closed_counts(self, space: Space) -> Array:
        """The points of `space` inside each ball or on its surface."""
        return space.count_within(self.radii + self.tolerance, self.n_jobs)

    def break_ties(self, open_log_mass: Array, closed_log_mass: Array) -> Array:
        """The mean log mass at the k-th neighbor, from those of the open and closed balls.

        If the neighbor is the j-th of s points on the surface, then a share Beta(j, s − j + 1) of
        the surface's mass lies nearer than it does.
        """
        from scipy.special import betaincinv, digamma

        # A ball of radius 0 is all surface, but for its center.
        collapsed = self.radii <= self.tolerance
        inside = np.where(collapsed, 1, np.minimum(self.open_counts(self.space), self.k))
        j = self.k + 1 - inside
        s = self.closed_counts(self.space) - inside

        # Beta quantiles are slow and few pairs (j, s) occur, so each is computed once.
        _, first, pair = np.unique(j * len(j) + s, return_index=True, return_inverse=True)
        open_share = np.exp(np.where(collapsed, 0, open_log_mass - closed_log_mass))
        log_share = np.zeros(len(j))
        for node, weight in zip(*np.polynomial.legendre.leggauss(_QUADRATURE_NODES), strict=True):
            nearer = betaincinv(j[first], (s - j + 1)[first], (node + 1) / 2)[pair]
            log_share += weight / 2 * np.log(open_share + (1 - open_share) * nearer)

        # With nothing inside, the mean log of the Beta variable has a closed form.
        log_share = np.where(collapsed, digamma(j) - digamma(s + 1), log_share)
        return np.asarray(closed_log_mass + log_share)


def atoms(values: Array) -> Array:
    """The values that repeat ten times as often as those around them.

    Such a value, like the zeros of a zero-inflated column, is no neighbor of the values near it.
    """
    distinct, counts = np.unique(values, return_counts=True)
    candidates = np.flatnonzero(counts >= _ATOM_RATIO)
    windows = candidates[:, np.newaxis] + np.arange(2 * _ATOM_WINDOW + 1)
    usual_counts = np.median(np.pad(counts, _ATOM_WINDOW, "reflect")[windows], axis=1)
    return np.asarray(distinct[candidates[counts[candidates] >= _ATOM_RATIO * usual_counts]])


def local_information(
    x: Points, y: Points, given: Points, rows: int, k: int, n_jobs: int | None
) -> Array:
    """Each row's term of I(x; y | given): ψ(k) − ψ(n_xz) − ψ(n_yz) + ψ(n_z).

    Each n counts the points, the row's own included, that lie nearer than its k-th neighbor
    does in the joint space. Every row must share its labels with another.
    """
    if x.is_constant or y.is_constant:
        return np.zeros(rows)
    x, y, given = (variable.without_long_tails() for variable in (x, y, given))
    return ksg_terms(x, y, given, rows, k, n_jobs)


def ksg_terms(x: Points, y: Points, given: Points, rows: int, k: int, n_jobs: int | None) -> Array:
    """The terms of `local_information`, with every axis on the scale that it has."""
    if rows < _THREADED_ROWS:
        n_jobs = 1
    joint = x.beside(y).beside(given)
    variables = [joint, x.beside(given), y.beside(given), given]
    joint_space, *marginal_spaces = thread_map(Points.space, variables, n_jobs)
    balls = _Balls.around(joint, joint_space, rows, k, n_jobs)
    psi = _digamma_table(rows)

    def log_mass(n_xz: Array, n_yz: Array, n_z: Array) -> Array:
        """The log of the rows that a ball would hold, were x and y independent given z."""
        return np.asarray(psi[n_xz] + psi[n_yz] - psi[n_z])

    open_counts = [balls.open_counts(space) for space in marginal_spaces]
    expected = log_mass(*open_counts)
    if joint.has_ties:
        closed_counts = []
        for space, inside in zip(marginal_spaces, open_counts, strict=True):
            counts = balls.closed_counts(space)
            # One point on the surface is the neighbor itself, which is no tie.
            closed_counts.append(np.where(counts > inside, counts - 1, counts))
        expected = balls.break_ties(expected, log_mass(*closed_counts))
    return np.asarray(psi[balls.k] - expected)


def _digamma_table(largest: int) -> Array:
    """ψ(n) + γ at index n. Euler's constant γ cancels in every term of an information."""
    return np.concatenate([[-np.inf, 0], np.cumsum(1 / np.arange(1, largest + 1))])


def local_entropy(x: Points, rows: int, k: int, n_jobs: int | None) -> Array:
    """Each row's term of the entropy: ψ(n) − ψ(k) + ln(volume) (Kozachenko and Leonenko, 1987).

    Tied values are taken to be rounded to their least gap, and labels add their own entropy.
    """
    from scipy.special import digamma

    others = Points([], [], x.window).group_sizes(rows)
    if not x.axes:
        return np.asarray(digamma(others) - digamma(x.group_sizes(rows)))
    if rows < _THREADED_ROWS:
        n_jobs = 1
    balls = _Balls.around(x, x.space(), rows, k, n_jobs)

    def side(axis: Axis, reach: Array) -> Array:
        if not axis.step:
            return 2 * balls.radii
        # Each rounded value within reach stands for an interval one step wide.
        return np.asarray((2 * (reach // axis.step) + 1) * axis.step)

    def log_volume(reach: Array) -> Array:
        return np.asarray(np.log([side(axis, reach) for axis in x.axes]).sum(axis=0))

    volume = log_volume(np.maximum(balls.radii - balls.tolerance, 0))
    if x.has_ties:
        closed_volume = log_volume(balls.radii * (1 + _STEP_ROUNDING) + balls.tolerance)
        volume = balls.break_ties(volume, closed_volume)
    log_unit = sum(axis.log_scale for axis in x.axes)
    return np.asarray(digamma(others) - digamma(balls.k) + volume + log_unit)
