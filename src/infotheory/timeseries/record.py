"""The way in for series: the arguments of a call, lined up on one clock."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory.counts import guards
from infotheory.counts.tabulating import count_rows
from infotheory.data.columns import Column, as_ordered, is_a
from infotheory.data.encoding import concatenated, encode
from infotheory.data.variables import (
    SampleOptions,
    Tabulated,
    Variables,
    named_data,
    read_variables,
)
from infotheory.estimators.discrete import continuous_remedy
from infotheory.estimators.estimator import Estimator
from infotheory.estimators.reading import complete_rows

#: The columns of one series, under the titles that messages use.
Columns: TypeAlias = dict[str, Column]


class Arguments(NamedTuple):
    """The series of a call, as the user passed them."""

    #: Each series under its role, such as "source". With a `table`, its name or names there.
    series: Mapping[str, Any]
    given: Any = None
    table: Any = None

    @classmethod
    def of_one(cls, x: Any, names: Sequence[Any]) -> "Arguments":
        """From ``f(x)`` or ``f(frame, "a")``."""
        return cls({"x": list(names)}, table=x) if names else cls({"x": x})

    @classmethod
    def of_pair(
        cls, roles: tuple[str, str], x: Any, y: Any, second: Any, given: Any
    ) -> "Arguments":
        """From ``f(x, y)`` or ``f(frame, "a", "b")``."""
        if isinstance(given, list | tuple) and not given:
            given = None
        if second is None and isinstance(y, str):
            raise TypeError(f"only {y!r} is named; pass two series, or a table and then two names")
        if second is None:
            return cls(dict(zip(roles, (x, y), strict=True)), given)
        return cls(dict(zip(roles, (y, second), strict=True)), given, table=x)


class Record(NamedTuple):
    """Series on one clock, with their trials stored one after another."""

    #: The columns of each role, with "given" among them if anything is.
    series: dict[str, Columns]
    #: The steps of each trial.
    lengths: Array
    #: Whether each step is missing, for the roles that have any to drop.
    gaps: dict[str, Array]
    #: How an estimator is to read the windows.
    options: SampleOptions
    #: Whether the windows are to be counted without the user's word that they are labels.
    is_guarded: bool

    @property
    def total(self) -> int:
        return int(self.lengths.sum())

    @property
    def starts(self) -> Array:
        """The first step of each trial."""
        return np.asarray(self.lengths.cumsum() - self.lengths)

    def since_start(self) -> Array:
        """For each step, its position in its trial."""
        return np.asarray(np.arange(self.total) - self.starts.repeat(self.lengths))

    def rearranged(self, role: str, order: Array) -> "Record":
        """The record in which one series has at each step its value from step `order`."""
        columns = {title: column.take(order) for title, column in self.series[role].items()}
        return self._replace(series=self.series | {role: columns})


def read_record(
    arguments: Arguments, trials: bool, estimator: Estimator, options: SampleOptions
) -> Record:
    """Check and line up the series. For an estimator that counts, they are encoded here, once."""
    options.check()
    if not isinstance(trials, bool | np.bool_):
        raise TypeError("trials must be True or False; with True, pass each series as a list")
    for values in (*arguments.series.values(), arguments.given, arguments.table):
        if isinstance(values, Tabulated):
            raise TypeError("a distribution has no order in time; pass the samples")
    if trials:
        series, lengths = _read_trials(arguments, options)
    else:
        series, length = _read_trial(arguments, options)
        lengths = [length]

    gaps: dict[str, Array] = {}
    for role, columns in series.items():
        if len(columns) > sum(lengths):
            raise ValueError(
                f"{role} has {len(columns):,} variables and only {plural(sum(lengths), 'step')}; "
                "time runs down the rows, so transpose it, or pass trials=True if each row is a "
                "trial"
            )
        if estimator.is_discrete:
            columns = {
                title: _as_labels(title, column, options) for title, column in columns.items()
            }
            series[role] = columns
        if (found := _find_gaps(columns, estimator, options)) is not None:
            gaps[role] = found

    # Gaps are left out as windows are cut, and labels were checked above, once for all the lags.
    is_checked = options.categorical or estimator.is_discrete
    window_options = options._replace(missing="category", categorical=is_checked)
    is_guarded = estimator.is_discrete and not options.categorical
    return Record(series, np.array(lengths), gaps, window_options, is_guarded)


def _find_gaps(columns: Columns, estimator: Estimator, options: SampleOptions) -> Array | None:
    """Whether each step of a series is to be dropped, or None if none is."""
    incomplete = {title: c for title, c in columns.items() if c.missing() is not None}
    if not incomplete:
        return None
    amounts = {}
    if not estimator.is_discrete:
        amounts = {title: c for title, c in incomplete.items() if as_ordered(c) is not None}
    is_complete = complete_rows(Variables(incomplete, [], [], options), amounts)
    return None if is_complete.all() else ~is_complete


def _as_labels(title: str, column: Column, options: SampleOptions) -> Column:
    """The column as codes, unless it looks continuous. Integers are their own codes."""
    if column.labels is None and column.mask is None and column.values.dtype.kind in "iub":
        return column
    coded = encode(column)
    labels = Column(coded.values, coded.labels, categorical=column.categorical)
    if not options.categorical:
        alone = Variables({title: labels}, [[0]], [], options._replace(missing="category"))
        guards.check_discrete(alone, count_rows(alone), continuous_remedy(alone))
    return labels


def _read_trial(arguments: Arguments, options: SampleOptions) -> tuple[dict[str, Columns], int]:
    """The columns of each role in one stretch of time, and its length."""
    if not options.categorical:
        _check_oldest_first(arguments)
    if arguments.table is None:
        variables = read_variables(arguments.series, arguments.given, options)
    else:
        table = named_data("the first argument", arguments.table, arguments.given, options)
        if table is None:
            raise TypeError(
                "the first argument is no table, so nothing can be named in it; pass a frame and "
                "then names, or else pass every option by keyword"
            )
        names = arguments.series.values()
        variables = table.variables([table.find("series", name) for name in names])

    titled = list(variables.columns.items())
    series = {}
    for role, group in zip([*arguments.series, "given"], variables.axes, strict=False):
        columns = dict(titled[position] for position in group)
        if arguments.table is not None:  # a column may have two roles, and a surrogate moves one
            columns = {f"{role} ({title})": column for title, column in columns.items()}
        series[role] = columns
    return series, variables.rows


def _check_oldest_first(arguments: Arguments) -> None:
    """Refuse a pandas object whose times run backwards, which would swap past and future."""
    passed = {"the table": arguments.table, **arguments.series, "given": arguments.given}
    for title, values in passed.items():
        if not is_a(values, "pandas", "Series", "DataFrame"):
            continue
        index = values.index
        # Falling numbers are no sign: that is how a frame looks once it has been put in order.
        has_times = is_a(index, "pandas", "DatetimeIndex", "PeriodIndex", "TimedeltaIndex")
        if has_times and index.is_monotonic_decreasing and not index.is_monotonic_increasing:
            raise ValueError(
                f"{title} is indexed newest first, and time is read down the rows; call "
                ".sort_index() on each series, or .to_numpy() to keep this order"
            )


def _read_trials(
    arguments: Arguments, options: SampleOptions
) -> tuple[dict[str, Columns], list[int]]:
    """The columns of each role with the trials end to end, and the length of each trial."""
    trials: list[dict[str, Columns]] = []
    lengths = []
    for number, trial_arguments in enumerate(_split_trials(arguments)):
        try:
            trial, length = _read_trial(trial_arguments, options)
        except ValueError as error:
            raise ValueError(f"in trial {number}, {error}") from None
        if trials and any(trial[role].keys() != trials[0][role].keys() for role in trial):
            raise ValueError(f"trials 0 and {number} have different columns; pass the same in each")
        trials.append(trial)
        lengths.append(length)
    series = {
        role: {title: concatenated(*(trial[role][title] for trial in trials)) for title in columns}
        for role, columns in trials[0].items()
    }
    return series, lengths


def _split_trials(arguments: Arguments) -> list[Arguments]:
    """The arguments of each trial alone."""
    if arguments.table is not None:
        tables = _list_trials("the first argument", arguments.table)
        return [arguments._replace(table=table) for table in tables]
    listed = {role: _list_trials(role, values) for role, values in arguments.series.items()}
    if arguments.given is not None:
        listed["given"] = _list_trials("given", arguments.given)
    first = next(iter(listed))
    count = len(listed[first])
    for role, trials in listed.items():
        if len(trials) != count:
            raise ValueError(
                f"{first} has {plural(count, 'trial')} and {role} has {len(trials)}; pass the "
                "same trials of each"
            )
    given = listed.pop("given", [None] * count)
    return [
        Arguments({role: trials[number] for role, trials in listed.items()}, given[number])
        for number in range(count)
    ]


def _list_trials(title: str, values: Any) -> list[Any]:
    # Iterating over these would give names or letters, or no set order.
    is_misleading = hasattr(values, "columns") or isinstance(values, Mapping | Set | str)
    trials = list(values) if isinstance(values, Iterable) and not is_misleading else []
    if not trials or any(np.isscalar(trial) for trial in trials):
        raise TypeError(
            f"{title} is not a list of trials; with trials=True pass a list of series, or an "
            "array with one row a trial"
        )
    return trials
