"""Time series as windows: shifted views that never cross a gap or the end of a trial."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_choice, plural
from infotheory.counts.samples import MISSING, check_discrete, count_columns, missing_error
from infotheory.data.columns import Column
from infotheory.data.encoding import concatenated
from infotheory.data.frames import read_groups, row_count
from infotheory.distributions.base import Discrete

#: One variable of a window at time t: for each series in it, how many steps before t it is read.
Lags: TypeAlias = Mapping[str, Sequence[int]]
Columns: TypeAlias = dict[str, Column]


class Record(NamedTuple):
    """Series on one clock, with their trials stored one after another."""

    #: The columns of each argument.
    series: dict[str, Columns]
    lengths: Array
    #: The steps at which a series is missing, for those that have any to drop.
    gaps: dict[str, Array]

    def steps(self, variables: Sequence[Lags]) -> Array | slice:
        """The times t at which every one of the variables can be read."""
        runs = [lags for variable in variables for lags in variable.values()]  # each is sorted
        back, ahead = max(0, *(r[-1] for r in runs)), max(0, *(-r[0] for r in runs))
        longest, total = int(self.lengths.max()), int(self.lengths.sum())
        if longest <= back + ahead:
            raise ValueError(
                f"the longest series has {plural(longest, 'step')} and one window takes "
                f"{back + ahead + 1:,}; pass longer series, or a shorter history or lag"
            )
        width = sum(len(self.series[n]) * len(lags) for v in variables for n, lags in v.items())
        check_fits(8 * total * width, f"windows of {width:,} values", "pass a shorter history")
        if len(self.lengths) == 1 and not self.gaps:
            return slice(back, total - ahead)
        since = np.arange(total) - np.repeat(self.lengths.cumsum() - self.lengths, self.lengths)
        inside = (since >= back) & (since < np.repeat(self.lengths - ahead, self.lengths))
        for name, lags in (item for variable in variables for item in variable.items()):
            for lag in lags if name in self.gaps else ():
                inside &= ~np.roll(self.gaps[name], lag)
        if not inside.any():
            raise ValueError(
                'every window has a missing value; pass a shorter history, or missing="category"'
            )
        return np.flatnonzero(inside)

    def read(self, variable: Lags, steps: Array | slice) -> Columns:
        """The columns of a variable, with a row for each of `steps`."""
        columns = {}
        for name, lags in variable.items():
            for lag in lags:
                rows = _earlier(steps, lag)
                for title, column in self.series[name].items():
                    columns[f"{title} at lag {lag}"] = column.take(rows)
        return columns

    def spread(self, values: Array, steps: Array | slice) -> list[Array]:
        """For each trial, an array with `values` at their steps and NaN at the others."""
        full = np.full(self.lengths.sum(), np.nan)
        full[steps] = values
        return np.split(full, self.lengths.cumsum()[:-1])


def read_record(series: Mapping[str, Any], trials: bool, missing: str, discrete: bool) -> Record:
    """Check and line up the arguments. Labels and `discrete` floats are encoded here, once."""
    check_choice("missing", missing, MISSING)
    if not isinstance(trials, bool | np.bool_):
        raise TypeError("trials must be True or False; with True, pass each series as a list")
    for name, values in series.items():
        if isinstance(values, Discrete):
            raise TypeError(f"{name} is a distribution, which has no order in time; pass samples")
    if trials:
        columns, groups, lengths = _read_trials(series)
    else:
        columns, groups = read_groups(series)
        lengths = [row_count(columns)]
    titles = list(columns)
    record = Record({}, np.array(lengths), {})
    for name, group in zip(series, groups, strict=True):
        if len(group) > sum(lengths):
            raise ValueError(
                f"{name} has {len(group):,} variables and only {plural(sum(lengths), 'step')}; "
                "time runs down the rows, so transpose it, or pass trials=True if each row is a "
                "trial"
            )
        record.series[name] = {}
        for title in (titles[i] for i in group):
            column = _encoded(title, columns[title]) if discrete else columns[title]
            record.series[name][title] = column
            absent = column.missing()
            if absent is not None and missing == "raise":
                raise missing_error(title, int(absent.sum()))
            if absent is not None and missing == "drop":
                record.gaps[name] = absent | record.gaps.get(name, False)
    return record


def _earlier(steps: Array | slice, lag: int) -> Array | slice:
    return slice(steps.start - lag, steps.stop - lag) if isinstance(steps, slice) else steps - lag


def _encoded(title: str, column: Column) -> Column:
    if column.labels is None and column.mask is None and column.values.dtype.kind in "iub":
        return column
    counted = count_columns({title: column})
    check_discrete({title: column}, counted, None, declared=False)
    return Column(counted.columns[0].values, counted.columns[0].labels)


def _read_trials(series: Mapping[str, Any]) -> tuple[Columns, list[list[int]], list[int]]:
    listed = {}
    for name, values in series.items():
        table = hasattr(values, "columns") or isinstance(values, Mapping | Set | str)
        listed[name] = [] if table or not isinstance(values, Iterable) else list(values)
        if not listed[name] or any(np.isscalar(trial) for trial in listed[name]):
            raise TypeError(
                f"{name} is not a list of trials; with trials=True pass a list of series, or an "
                "array with one row a trial"
            )
    first, count = next((name, len(found)) for name, found in listed.items())
    for name, found in listed.items():
        if len(found) != count:
            raise ValueError(
                f"{first} has {plural(count, 'trial')} and {name} has {len(found)}; pass the same "
                "trials of each"
            )
    read = []
    for i in range(count):
        try:
            read.append(read_groups({name: found[i] for name, found in listed.items()}))
        except ValueError as error:
            raise ValueError(f"in trial {i}, {error}") from None
        if read[i][0].keys() != read[0][0].keys():
            raise ValueError(f"trials 0 and {i} have different columns; pass the same in each")
    columns = {title: concatenated(*(c[title] for c, _ in read)) for title in read[0][0]}
    return columns, read[0][1], [row_count(c) for c, _ in read]
