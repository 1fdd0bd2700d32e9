"""Neighbor searches that pass over rows close in time (Theiler, 1986).

In a smooth series a point's nearest neighbors are its own past and future, in every variable at
once, which passes for dependence.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer
from infotheory.estimators.estimator import Estimator
from infotheory.estimators.kdtree import Space


class Window(NamedTuple):
    """Rows whose times differ by at most `steps` are no neighbors."""

    times: Array
    steps: int

    def take(self, rows: Array | slice) -> "Window":
        return Window(self.times[rows], self.steps)


@dataclasses.dataclass(frozen=True)
class Windowed(Estimator):
    """An estimator with the `theiler` option. By default a row's time is its number."""

    theiler: int = 0
    times: Array | None = dataclasses.field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        check_integer("theiler", self.theiler, 0)

    def at_times(self, times: Array, trials: Array | None = None) -> Self:
        if not self.theiler:
            return self
        if trials is not None:  # put the trials on one clock, more than a window apart
            span = int(np.ptp(times)) + 1
            window = min(self.theiler, span)
            times = times + trials.astype(np.int64) * (span + window)
            return dataclasses.replace(self, times=times, theiler=window)
        return dataclasses.replace(self, times=times)

    def window(self, used: Array) -> Window | None:
        """The window on the rows in use, if there is one."""
        if not self.theiler:
            return None
        return Window(
            np.flatnonzero(used) if self.times is None else self.times[used], self.theiler
        )


class WindowedSpace(Space):
    """A space whose every search is the plain one, less the rows inside the window."""

    def __init__(self, coordinates: Sequence[Array], groups: Array | None, window: Window) -> None:
        super().__init__(coordinates, groups)
        self._by_time = window.times.argsort(kind="stable")
        self._window = window.take(self._by_time)
        self._timed_points = [column[self._by_time] for column in coordinates]
        self._timed_groups = None if groups is None else groups[self._by_time]

    def kth_distances(self, ranks: Array, n_jobs: int | None) -> Array:
        # Each row of the window that is within reach puts the neighbor one rank further out.
        radii = np.zeros(len(ranks))
        passed = np.zeros(len(ranks), np.int64)
        unsettled = ranks > 0
        while unsettled.any():
            found = super().kth_distances(np.where(unsettled, ranks + passed, 0), n_jobs)
            radii[unsettled] = found[unsettled]
            within = self._count_in_window(radii)
            unsettled &= within > passed
            passed = within
        return radii

    def count_within(self, radii: Array, n_jobs: int | None) -> Array:
        # The two counts may round differently on the surface, but a row always counts itself.
        counts = super().count_within(radii, n_jobs) - self._count_in_window(radii)
        return np.asarray(np.maximum(counts, 1))

    def _count_in_window(self, radii: Array) -> Array:
        """For each row, the other rows of its window that are at most its radius away."""
        radii = radii[self._by_time]
        counts = np.zeros(len(radii), np.int64)
        for lag, distances in self._lagged_distances():
            counts[:-lag] += distances <= radii[:-lag]
            counts[lag:] += distances <= radii[lag:]
        by_row = np.empty_like(counts)
        by_row[self._by_time] = counts
        return by_row

    def _lagged_distances(self) -> Iterator[tuple[int, Array]]:
        """From each row to the one `lag` rows later, or infinity where they are no such pair."""
        times, steps = self._window
        for lag in range(1, len(times)):
            is_pair = times[lag:] - times[:-lag] <= steps
            if not is_pair.any():
                return
            if self._timed_groups is not None:
                is_pair &= self._timed_groups[lag:] == self._timed_groups[:-lag]
            distances = np.where(is_pair, 0, np.inf)
            for column in self._timed_points:
                np.maximum(distances, abs(column[lag:] - column[:-lag]), out=distances)
            yield lag, distances
