"""What one pass over chunks keeps of a column: exact counts up to a limit, and a sketch past it."""

from collections.abc import Hashable, Sequence

import numpy as np

from infotheory.counts.contingency import Contingency
from infotheory.data.columns import Column
from infotheory.data.frames import column_title
from infotheory.data.plan import (
    IDENTIFIER,
    TOO_MANY,
    ColumnPlan,
    Overrides,
    are_row_numbers,
    candidate_plans,
)
from infotheory.tables.engine import sketch
from infotheory.tables.engine.roles import Roles
from infotheory.tables.engine.sketch import Sketch
from infotheory.tables.treatment import choose_plan

#: Distinct values that are counted exactly, for each column of a file or a Dask frame.
MOST_LEVELS = 100_000
#: Distinct numbers that are counted exactly over all columns, which bounds a wide table's memory.
_MOST_NUMBERS = 10**7
#: A sample of so many values with fewer ties than this suggests a column past the limit.
_SAMPLE = 500
_SAMPLE_TIES = 5

#: The exact counts have the column first, then the codes of the target and of the stratum if any.
Summary = Contingency | Sketch


def most_numbers(columns: int) -> int:
    """The limit for each column of numbers in a table of so many columns."""
    return min(MOST_LEVELS, max(sketch.QUANTILES, _MOST_NUMBERS // columns))


def summarize(column: Column, beside: Sequence[Column], numbers_limit: int) -> Summary:
    """The counts of `column` with the columns of codes `beside` it, or a sketch of it alone."""
    limit = _limit(column, numbers_limit)
    rows = len(column.values)
    if rows > limit and _seldom_repeats(column):
        # This spares counting values only to drop them.
        levels = _count_levels(column)
        if levels > limit:
            found = Sketch.from_column(column, None, distinct=False)
            return found._replace(distinct=levels + found.missing == rows)
    return _bounded(Contingency.from_columns([column, *beside], n_jobs=1), numbers_limit)


def merge_summaries(first: Summary, second: Summary, numbers_limit: int) -> Summary:
    if isinstance(first, Sketch) or isinstance(second, Sketch):
        return _as_sketch(first).merge(_as_sketch(second))
    return _bounded(first.merge(second), numbers_limit)


def plan_feature(
    name: Hashable, summary: Summary, overrides: Overrides, has_target: bool
) -> ColumnPlan:
    """From exact counts, this is the plan that the rows in memory would give."""
    if not isinstance(summary, Sketch):
        column, *beside = summary.columns()
        target = beside[0] if has_target else None
        return choose_plan(name, column, overrides, target, summary.counts)
    if name in overrides.categorical:
        raise _too_many_levels(name, "leave it out of categorical=")
    rows = summary.present()
    if summary.values is None and summary.distinct:
        return ColumnPlan.constant(IDENTIFIER, "no label was seen twice", rows, summary.missing)
    if summary.values is None:
        reason = f"it has more than {MOST_LEVELS:,} labels"
        return ColumnPlan.constant(TOO_MANY, reason, MOST_LEVELS, summary.missing)
    if name not in overrides.continuous and _numbers_the_rows(summary):
        return ColumnPlan.constant(IDENTIFIER, "it numbers the rows", rows, summary.missing)
    return _plan_bins(name, summary, overrides)


def plan_role(name: Hashable, summary: Summary, overrides: Overrides, roles: Roles) -> ColumnPlan:
    """The plan for the target or for a given column."""
    if isinstance(summary, Sketch):
        return _plan_bins(name, summary, overrides)
    return roles.plan(name, _values(summary), overrides, summary.counts)


def _values(exact: Contingency) -> Column:
    """The summarized column's value in each cell."""
    return exact.columns()[0]


def _limit(column: Column, numbers_limit: int) -> int:
    return numbers_limit if column.labels is None else MOST_LEVELS


def _seldom_repeats(column: Column) -> bool:
    sample = np.sort(column.values[:: len(column.values) // _SAMPLE + 1])
    return bool(np.count_nonzero(sample[1:] == sample[:-1]) < _SAMPLE_TIES)


def _count_levels(column: Column) -> int:
    absent = column.missing()
    values = np.sort(column.values if absent is None else column.values[~absent])
    return 1 + int(np.count_nonzero(values[1:] != values[:-1]))


def _as_sketch(summary: Summary) -> Sketch:
    if isinstance(summary, Sketch):
        return summary
    return Sketch.from_column(_values(summary), summary.counts)


def _bounded(exact: Contingency, numbers_limit: int) -> Summary:
    levels = exact.alphabets[0].column
    limit = _limit(levels, numbers_limit)
    present = len(levels.values) if levels.missing() is None else len(levels.values) - 1
    return exact if present <= limit else _as_sketch(exact)


def _numbers_the_rows(found: Sketch) -> bool:
    values = found.values
    if values is None or not found.distinct or values.dtype.kind not in "iuf":
        return False
    span = float(values[-1]) - float(values[0])
    whole = (values == np.floor(values)).all()
    # Values are only known to be distinct within chunks, and too narrow a span shows repeats.
    return bool(whole and found.present() <= span + 1 and are_row_numbers(found.present(), span))


def _plan_bins(name: Hashable, found: Sketch, overrides: Overrides) -> ColumnPlan:
    if found.values is None or name in overrides.categorical:
        raise _too_many_levels(name, "pass one with fewer")
    must_bin = Overrides(continuous={name: overrides.continuous.get(name)}, bins=overrides.bins)
    # One more row, which is masked, stands for the missing ones.
    values = np.append(found.values, found.values[:1])
    column = Column(values, mask=np.arange(len(values)) == len(found.values))
    return candidate_plans(name, column, must_bin, np.append(found.weights, found.missing))[0]


def _too_many_levels(name: Hashable, remedy: str) -> ValueError:
    return ValueError(
        f"{column_title(name)} has more levels than a file or a Dask frame may (at most "
        f"{MOST_LEVELS:,}); {remedy}, or read the table into memory"
    )
