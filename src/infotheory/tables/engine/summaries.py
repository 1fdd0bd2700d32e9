"""What one pass over chunks keeps of a column: exact counts up to a limit, and a sketch past it."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.contingency import Contingency
from infotheory.data.coding import BINNED, IDENTIFIER, Amounts, ColumnPlan
from infotheory.data.columns import Column
from infotheory.data.frames import column_title
from infotheory.data.plan import REASONS, ROWS_TO_REPEAT, Overrides, amount_plans
from infotheory.tables.engine import sketch
from infotheory.tables.engine.sketch import Sketch
from infotheory.tables.treatment import choose_plan

#: Distinct values that a first pass counts exactly, for each column of a file or a Dask frame.
MOST_LEVELS = 100_000
#: Distinct labels that a second pass counts, for a column whose labels turned out to repeat.
MOST_LABELS = 10**7
#: Distinct numbers that a pass counts over all columns, which bounds a wide table's memory.
_MOST_NUMBERS = 10**7
#: A sample of so many values with fewer ties than this suggests a column past the limit.
_SAMPLE = 500
_SAMPLE_TIES = 5

#: The exact counts have the column first, then the codes of the target and of the stratum if any.
Summary = Contingency | Sketch


class Limits(NamedTuple):
    """The distinct values up to which a column is counted exactly."""

    numbers: int
    labels: int

    @classmethod
    def of_first_pass(cls, columns: int) -> "Limits":
        numbers = min(MOST_LEVELS, max(sketch.QUANTILES, _MOST_NUMBERS // columns))
        return cls(numbers, MOST_LEVELS)

    def of(self, column: Column) -> int:
        return self.numbers if column.labels is None else self.labels


def summarize(
    column: Column, beside: Sequence[Column], repeats: Array | None, limits: Limits
) -> Summary:
    """The counts of `column` with the columns of codes `beside` it, or a sketch of it alone."""
    limit = limits.of(column)
    # This spares counting values only to drop them.
    if len(column.values) > limit and _seldom_repeats(column) and _count_levels(column) > limit:
        return Sketch.from_column(column, repeats)
    return _bounded(Contingency.from_columns([column, *beside], repeats, n_jobs=1), limits)


def merge_summaries(first: Summary, second: Summary, limits: Limits) -> Summary:
    if isinstance(first, Sketch) or isinstance(second, Sketch):
        return _as_sketch(first).merge(_as_sketch(second))
    return _bounded(first.merge(second), limits)


def worth_recounting(summaries: Mapping[Hashable, Summary], overrides: Overrides) -> list[Hashable]:
    """The sketched columns that are labels or may be codes, and so need exact counts after all."""
    names = []
    room = float(_MOST_NUMBERS)
    for name, found in summaries.items():
        if not isinstance(found, Sketch):
            continue
        if name in overrides.categorical or (found.values is None and found.repeats):
            names.append(name)
        elif found.values is not None and name not in overrides.continuous:
            distinct = found.distinct()
            if ROWS_TO_REPEAT * distinct <= found.present() and distinct <= room:
                names.append(name)
                room -= distinct
    return names


def plan_feature(
    name: Hashable, summary: Summary, overrides: Overrides, has_target: bool
) -> ColumnPlan:
    """From exact counts, this is the plan that the rows in memory would give."""
    if isinstance(summary, Sketch):
        return plan_sketched(name, summary, overrides)
    column, *beside = summary.columns()
    target = beside[0] if has_target else None
    return choose_plan(name, column, overrides, target, summary.counts)


def plan_sketched(name: Hashable, found: Sketch, overrides: Overrides) -> ColumnPlan:
    """Bins at the sketch's quantiles."""
    if name in overrides.categorical or (found.values is None and found.repeats):
        raise ValueError(
            f"{column_title(name)} has more than {MOST_LABELS:,} labels, the limit for a file or a "
            "Dask frame; leave it out with exclude=, or read the table into memory"
        )
    if found.values is None:
        reason = "no label was seen twice"
        return ColumnPlan.constant(IDENTIFIER, reason, found.present(), found.missing)
    must_bin = dataclasses.replace(overrides, continuous={name: overrides.continuous.get(name)})
    amounts = Amounts(found.values, None, sorted(found.strays))
    rows = found.present() + found.missing
    (plan,) = amount_plans(name, amounts, must_bin, found.weights, rows, found.missing)
    if name in overrides.continuous:
        return plan
    return dataclasses.replace(plan, reason=REASONS[BINNED])


def values_of(exact: Contingency) -> Column:
    """The summarized column's value in each cell."""
    return exact.columns()[0]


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
    return Sketch.from_column(values_of(summary), summary.counts)


def _bounded(exact: Contingency, limits: Limits) -> Summary:
    levels = exact.alphabets[0].column
    present = len(levels.values) if levels.missing() is None else len(levels.values) - 1
    return exact if present <= limits.of(levels) else _as_sketch(exact)
