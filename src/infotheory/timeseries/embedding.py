"""Series as windows: shifted views that never cross a gap or the end of a trial.

Every measure of series is an entropy or an information of such windows, so any estimator serves.
"""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_integer, check_unique, is_collection, plural
from infotheory.counts import guards
from infotheory.counts.tabulating import count_rows
from infotheory.data.variables import Variables
from infotheory.estimators.discrete import continuous_remedy
from infotheory.timeseries.record import Columns, Record

#: One variable at time t: for each series in it, how many steps before t it is read, ascending.
Lags: TypeAlias = Mapping[str, Sequence[int]]
#: The times t that have a window. A slice where it can be, since that copies nothing.
Times: TypeAlias = Array | slice

#: Counts say nothing where more than this share of the windows occur once.
_MOST_UNIQUE = 0.9
#: So few windows are an example worked by hand, and are let through.
_FEW_WINDOWS = 20
#: Steps that are read to judge, at little cost, the alphabet of a long series.
_PROBED_STEPS = 1000


class Embedding(NamedTuple):
    """The shape of a window: the variables of a measure, and what it is conditioned on."""

    variables: list[Lags]
    given: Lags

    def reads(self) -> list[tuple[str, Sequence[int]]]:
        """Each series that a window reads, with its lags."""
        return [item for variable in (*self.variables, self.given) for item in variable.items()]

    def reach(self) -> tuple[int, int]:
        """How many steps before t and after t a window reads."""
        runs = [lags for _, lags in self.reads()]
        back = max(lags[-1] for lags in runs)
        ahead = -min(lags[0] for lags in runs)
        return max(back, 0), max(ahead, 0)

    def times(self, record: Record) -> Times:
        """The times at which the whole window lies in one trial and holds no gap."""
        reads = self.reads()
        back, ahead = self.reach()
        _check_span(record, back + ahead + 1)
        total = record.total
        width = sum(len(record.series[role]) * len(lags) for role, lags in reads)
        check_fits(8 * total * width, f"windows of {width:,} values", "pass a shorter history")
        if len(record.lengths) == 1 and not record.gaps:
            return slice(back, total - ahead)

        since_start = record.since_start()
        stops = (record.lengths - ahead).repeat(record.lengths)
        is_whole = (since_start >= back) & (since_start < stops)
        for role, lags in reads:
            if role in record.gaps:
                for lag in lags:
                    is_whole &= ~np.roll(record.gaps[role], lag)
        if not is_whole.any():
            raise ValueError(
                'every window has a missing value; pass a shorter history, or missing="category"'
            )
        return np.flatnonzero(is_whole)

    def windows(self, record: Record, times: Times) -> Variables:
        """The variables, with one row for each of `times`."""
        columns: Columns = {}
        groups = []
        for variable in (*self.variables, self.given):
            start = len(columns)
            for role, lags in variable.items():
                for lag in lags:
                    rows = _earlier(times, lag)
                    for title, column in record.series[role].items():
                        columns[f"{title} at lag {lag}"] = column.take(rows)
            groups.append(list(range(start, len(columns))))
        given = groups.pop()
        return Variables(columns, groups, given, record.options)

    def check_repeats(self, record: Record, times: Times) -> None:
        """Refuse to count windows that are nearly all unique: each would seem to fix its future."""
        if not record.is_guarded:
            return
        count = times.stop - times.start if isinstance(times, slice) else len(times)
        if count <= _FEW_WINDOWS or self._has_few_outcomes(record, count):
            return
        windows = self.windows(record, times)
        table = count_rows(windows)
        # Integers were not counted on the way in. If they are measurements, that is the cause.
        guards.check_discrete(windows, table, continuous_remedy(windows))
        unique = np.count_nonzero(table.counts == 1)
        if unique > _MOST_UNIQUE * count:
            is_wide = any(len(columns) > 1 for columns in record.series.values())
            may_be_trials = is_wide and len(record.lengths) == 1
            hint = "pass trials=True if each row is a trial, " if may_be_trials else ""
            raise ValueError(
                f"{unique:,} of the {count:,} windows occur only once, so their counts say "
                f"nothing; {hint}shorten any history, bin the values with discretize, or pass "
                "categorical=True to count them anyway"
            )

    def _has_few_outcomes(self, record: Record, count: int) -> bool:
        """Whether the codes at evenly spaced steps allow too few windows for most to be unique."""
        stride = max(1, record.total // _PROBED_STEPS)
        outcomes = 1
        for role, lags in self.reads():
            for column in record.series[role].values():
                codes = column.values[::stride]
                outcomes *= (int(codes.max()) - int(codes.min()) + 1) ** len(lags)
                if outcomes > _MOST_UNIQUE * count:
                    return False
        return True


def past(option: str, steps: int, nearest: int = 1) -> range:
    """The lags of a history of `steps`, which the user passed as `option`."""
    return range(nearest, nearest + check_integer(option, steps))


def transfer_embedding(
    record: Record, history: int, lag: int, source_history: int, given_history: int
) -> Embedding:
    """The source's past and the target's present, given the past of the target and any others."""
    given = {"target": past("history", history)}
    given_lags = past("given_history", given_history)
    if "given" in record.series:
        given["given"] = given_lags
    source_lags = past("source_history", source_history, check_integer("lag", lag))
    return Embedding([{"source": source_lags}, {"target": [0]}], given)


def lagged_embeddings(record: Record, lags: Any) -> dict[int, Embedding]:
    """For each of the user's `lags`: x that long ago and y now, given any others now."""
    if not (is_collection(lags) or isinstance(lags, Iterator)):
        lags = range(check_integer("lags", lags, 0) + 1)
    if isinstance(lags, range):  # it may be vast, so only its ends are read until it is checked
        extremes = [*lags[:1], *lags[-1:]]
    else:
        extremes = lags = list(lags)
    if not lags or any(isinstance(lag, bool) or not isinstance(lag, Integral) for lag in extremes):
        raise ValueError("lags must be whole numbers; pass a list of them, or n for 0 to n")
    _check_span(record, max(abs(int(lag)) for lag in extremes) + 1)
    check_unique("lags", lags)
    given = {"given": [0]} if "given" in record.series else {}
    return {lag: Embedding([{"x": [lag]}, {"y": [0]}], given) for lag in map(int, lags)}


def _check_span(record: Record, span: int) -> None:
    longest = int(record.lengths.max())
    if longest < span:
        raise ValueError(
            f"the longest series has {plural(longest, 'step')} and one window takes {span:,}; "
            "pass longer series, or a shorter history or lag"
        )


def _earlier(times: Times, lag: int) -> Times:
    if isinstance(times, slice):
        return slice(times.start - lag, times.stop - lag)
    return times - lag
