"""Many series as the columns of one table: each series at each lag."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory.data.columns import Column
from infotheory.data.frames import read_table
from infotheory.data.plan import FEW_VALUES, read_amounts
from infotheory.data.variables import SampleOptions
from infotheory.estimators.registry import get_estimator
from infotheory.networks.limits import check_steps
from infotheory.networks.numbers import autocorrelation, read_numbers
from infotheory.tables.engine.table import Table
from infotheory.tables.options import TableOptions
from infotheory.tables.reading import encode_table
from infotheory.timeseries.embedding import Embedding
from infotheory.timeseries.record import Arguments, Record, read_record

#: Bins are chosen as for a table of this many columns: the target, its past and a source.
_DIMENSIONS = 3
#: About how many times the search for one target's sources goes over all windows.
_SCANS = 10
#: Values in all windows from which threads spend their time in NumPy, and not in waiting.
_THREADED_VALUES = 10**5
#: A random walk has n(1 − ρ) below this in all but about one run in a thousand (Dickey and Fuller).
_UNIT_ROOT = 30
#: A short series passes that test with any ρ, so ρ must also be above this.
_PERSISTENT = 0.9


class Windows(NamedTuple):
    """Every series at every lag from 0. Series s at lag k has the number k · (the series) + s."""

    #: In the order of the names' text, so that the user's order cannot settle a tie.
    names: list[Hashable]
    columns: list[Column]
    longest: int
    #: The steps that have a whole window.
    times: Array
    #: For each of those, its step within its trial, if trials share a clock.
    clock: Array | None
    #: The series that were replaced by their changes from step to step.
    differenced: list[Hashable]

    @classmethod
    def read(
        cls, series: Any, longest: int, trials: bool, is_locked: bool, missing: str
    ) -> "Windows":
        options = SampleOptions(missing="drop")
        # An estimator that does not count leaves the values as they are.
        record = read_record(Arguments({"series": series}), trials, get_estimator("knn"), options)
        columns = list(record.series["series"].values())
        if len(columns) < 2:
            raise ValueError("series has one column; pass two or more, with time down the rows")
        names = list(read_table("series", next(iter(series)) if trials else series))
        for name, column in zip(names, columns, strict=True):
            if missing == "raise" and column.missing() is not None:
                raise ValueError(f'{name!r} has missing values; pass missing="drop"')
        if is_locked and len(record.lengths) == 1:
            raise ValueError("one trial shares its clock with no other; pass time_locked=False")

        times = _whole_windows(record, longest)
        wandering = []
        for j, name in enumerate(names):
            changes = _changes_if_wandering(name, columns[j], times)
            if changes is not None:
                columns[j] = changes
                wandering.append(j)
        if wandering:
            times = _whole_windows(record, longest + 1)
        order = sorted(range(len(names)), key=lambda j: repr(names[j]))
        return cls(
            [names[j] for j in order],
            [columns[j] for j in order],
            longest,
            times,
            record.since_start()[times] if is_locked else None,
            [names[j] for j in order if j in wandering],
        )

    def numbers(self, series: Any, lags: Sequence[int]) -> Array:
        return np.ravel(np.add.outer(np.multiply(lags, len(self.names)), series))

    def is_large(self) -> bool:
        return len(self.names) * self.longest * len(self.times) > _THREADED_VALUES

    def check_size(self, features: int) -> None:
        """Refuse a search with so many features for each series and lag."""
        width = len(self.names) * (self.longest + 1) * features
        search = f"a search of {len(self.names):,} series at {self.longest:,} lags"
        remedy = "pass fewer series or shorter lags"
        if features > 1:
            remedy += ', or estimator="copula"'
        check_steps(width * len(self.times) * _SCANS * len(self.names), search, remedy)
        check_fits(16 * width * (len(self.times) + width), search, remedy)

    def stacked(self, values: Array) -> Array:
        """From an entry for each series, with steps on the last axis, one for each number."""
        lags = range(self.longest + 1)
        return np.concatenate([values.take(self.times - lag, axis=-1) for lag in lags])

    def table(self) -> Table:
        lagged = (
            column.take(self.times - lag)
            for lag in range(self.longest + 1)
            for column in self.columns
        )
        data: dict[Hashable, Any] = dict(enumerate(lagged))
        given = []
        if self.clock is not None:
            data["clock"] = self.clock
            given = ["clock"]
        options = TableOptions(given=given, categorical=given, n_jobs=1, dimensions=_DIMENSIONS)
        return encode_table(data, options)


def _whole_windows(record: Record, longest: int) -> Array:
    return np.arange(record.total)[Embedding([{"series": range(longest + 1)}], {}).times(record)]


def _changes_if_wandering(name: Hashable, column: Column, times: Array) -> Column | None:
    """The steps of a series that may be a random walk. Any two walks seem to drive each other."""
    if read_amounts(column, FEW_VALUES) is None:
        return None
    values = read_numbers(name, column, "pass numbers")
    is_persistent = autocorrelation(values, times) > max(_PERSISTENT, 1 - _UNIT_ROOT / len(times))
    if is_persistent and len(np.unique(values[times])) > FEW_VALUES:
        return Column(np.diff(values, prepend=values[0]))
    return None
