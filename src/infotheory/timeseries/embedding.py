"""Series as windows: shifted views that never cross a gap or the end of a trial.

Every measure of series is an entropy or an information of such windows, so any estimator serves.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_integer, check_unique, is_collection, plural
from infotheory.counts import guards
from infotheory.counts.tabulating import count_rows
from infotheory.data.variables import Variables
from infotheory.estimators.discrete import continuous_remedy
from infotheory.estimators.estimator import Estimator
from infotheory.timeseries.record import Columns, Record

#: One variable at time t: for each series in it, how many steps before t it is read, ascending.
Lags: TypeAlias = Mapping[str, Sequence[int]]
#: A number of past values, or their lags.
History: TypeAlias = int | Iterable[int]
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

    def information(self, estimator: Estimator, record: Record, times: Times) -> float:
        """The information of the two variables in nats."""
        return on_clock(estimator, record, times).mutual_information(self.windows(record, times))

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


def on_clock(estimator: Estimator, record: Record, times: Times) -> Estimator:
    """The estimator for the windows at `times`, which knows how far apart they lie."""
    if "theiler" not in estimator.options:
        return estimator
    trial_of = np.arange(len(record.lengths)).repeat(record.lengths)
    return estimator.at_times(record.since_start()[times], trial_of[times])


class Past(NamedTuple):
    """How far back one series is read, under the names that the user's options have."""

    #: A number of values, or a list of their lags.
    history: History
    delay: int = 1
    history_name: str = "history"
    delay_name: str = "delay"

    def lags(self, nearest: int = 1) -> Sequence[int]:
        delay = check_integer(self.delay_name, self.delay)
        if not _is_list(self.history):
            steps = check_integer(self.history_name, self.history)
            return range(nearest, nearest + steps * delay, delay)
        if delay != 1:
            raise ValueError(
                f"{self.history_name} lists its lags, so {self.delay_name} does not apply; leave "
                "it out"
            )
        return _listed_lags(self.history_name, self.history)


def transfer_embedding(
    record: Record,
    *,
    history: History,
    delay: int,
    lag: History,
    source_history: History,
    source_delay: int,
    given_history: History,
) -> Embedding:
    """The source's past and the target's present, given the past of the target and any others."""
    given = {"target": Past(history, delay).lags()}
    given_delay = 1 if _is_list(given_history) else delay
    given_lags = Past(given_history, given_delay, "given_history").lags()
    if "given" in record.series:
        given["given"] = given_lags
    elif list(given_lags[:2]) != [1]:
        raise ValueError("given_history describes given, and nothing is given; leave it out")
    source_lags = _source_lags(lag, source_history, source_delay)
    return Embedding([{"source": source_lags}, {"target": [0]}], given)


def _source_lags(lag: History, history: History, delay: int) -> Sequence[int]:
    past = Past(history, delay, "source_history", "source_delay")
    if _is_list(lag):
        if _is_list(history) or check_integer("source_history", history) != 1:
            raise ValueError("lag lists the source's lags; leave source_history out")
        return past._replace(history=lag, history_name="lag").lags()
    nearest = check_integer("lag", lag)
    if _is_list(history) and nearest != 1:
        raise ValueError("source_history lists the source's lags; leave lag out")
    return past.lags(nearest)


def _is_list(value: Any) -> bool:
    return is_collection(value) or isinstance(value, Iterator)


def _listed_lags(option: str, values: Any) -> Sequence[int]:
    """The lags, ascending. A range stays one, since it may be vast until its span is checked."""
    lags: Sequence[int]
    if isinstance(values, range):
        lags = values if values.step > 0 else values[::-1]
    else:
        lags = sorted(check_integer(f"each lag in {option}", lag) for lag in values)
        check_unique(option, lags)
    if not lags:
        raise ValueError(f"{option} is empty; pass a number, or a list of at least one lag")
    check_integer(f"each lag in {option}", lags[0])
    return lags


def lagged_embeddings(record: Record, lags: Any) -> dict[int, Embedding]:
    """For each of the user's `lags`: x that long ago and y now, given any others now."""
    if not _is_list(lags):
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
            "pass longer series, or a shorter history, lag or delay"
        )


def _earlier(times: Times, lag: int) -> Times:
    if isinstance(times, slice):
        return slice(times.start - lag, times.stop - lag)
    return times - lag
