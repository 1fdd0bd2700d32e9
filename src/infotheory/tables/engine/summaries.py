"""What one pass over chunks keeps of a column: exact counts up to a limit, and a sketch past it."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.tallies import Tally
from infotheory.data.columns import Column, as_ordered
from infotheory.data.frames import column_title
from infotheory.tables.treatment import (
    IDENTIFIER,
    TOO_MANY,
    Coder,
    Overrides,
    are_row_numbers,
    choose_coder,
)

#: Distinct values that are counted exactly, for each column of a file or a Dask frame.
MOST_LEVELS = 100_000
#: Quantiles that stand for a column of more numbers than that.
SKETCH = 4096


class Sketch(NamedTuple):
    """A column past the limit. Numbers keep weighted quantiles, and labels keep nothing."""

    values: Array | None
    weights: Array
    missing: int
    #: Whether no value has been seen twice, in any part that was counted exactly.
    distinct: bool

    @classmethod
    def of(cls, column: Column, weights: Array | None, distinct: bool | None = None) -> "Sketch":
        absent, ordered = column.missing(), as_ordered(column)
        missing = (
            0 if absent is None else int((absent if weights is None else weights[absent]).sum())
        )
        present = slice(None) if absent is None else ~absent
        values = (column if ordered is None else ordered).values[present]
        if weights is None:
            values, weights = np.sort(values), np.ones(len(values), np.int64)
        else:
            order = values.argsort()
            values, weights = values[order], weights[present][order]
        if distinct is None:
            distinct = weights.max(initial=1) == 1 and not (values[1:] == values[:-1]).any()
        if ordered is None and len(values):
            return cls(None, weights.sum(keepdims=True), missing, distinct)
        if len(values) > SKETCH:  # the middle of each equal share, and both ends
            running = weights.cumsum()
            ranks = np.unique(
                np.r_[
                    0, 1, np.arange(1, SKETCH) * running[-1] // SKETCH, running[-1] - 1, running[-1]
                ]
            )
            values, weights = (
                values[running.searchsorted((ranks[1:] + ranks[:-1]) // 2, "right")],
                np.diff(ranks),
            )
        return cls(values, weights, missing, distinct)

    def merge(self, other: "Sketch") -> "Sketch":
        missing, distinct = self.missing + other.missing, self.distinct and other.distinct
        parts = [part for part in (self, other) if part.weights.sum()]
        weights = np.concatenate([self.weights, other.weights])
        if len(parts) < 2:
            return (parts or [self])[0]._replace(missing=missing)
        if self.values is None or other.values is None:
            return Sketch(None, weights.sum(keepdims=True), missing, distinct)
        both = Sketch.of(Column(np.concatenate([self.values, other.values])), weights, distinct)
        return both._replace(missing=missing)


Summary = Tally | Sketch


def most_numbers(columns: int) -> int:
    """The limit for a column of numbers, which is lower in a wide table to bound their sum."""
    return min(MOST_LEVELS, max(SKETCH, 10**7 // columns))


def summarize(column: Column, beside: Sequence[Column], limit: int) -> Summary:
    """A tally of `column` with the columns of codes `beside` it, or a sketch of it alone."""
    limit = limit if column.labels is None else MOST_LEVELS
    if len(column.values) > limit:
        sample = np.sort(column.values[:: len(column.values) // 500 + 1])
        if np.count_nonzero(sample[1:] == sample[:-1]) < 5 and (levels := _levels(column)) > limit:
            # This spares counting values only to drop them.
            sketch = Sketch.of(column, None, distinct=False)
            return sketch._replace(distinct=levels + sketch.missing == len(column.values))
    return _bounded(Tally.of([column, *beside]), limit)


def merge_summaries(first: Summary, second: Summary, limit: int) -> Summary:
    if isinstance(first, Tally) and isinstance(second, Tally):
        return _bounded(first.merge(second), limit)
    return _sketch(first).merge(_sketch(second))


def _levels(column: Column) -> int:
    absent = column.missing()
    values = np.sort(column.values if absent is None else column.values[~absent])
    return 1 + int(np.count_nonzero(values[1:] != values[:-1]))


def _sketch(summary: Summary) -> Sketch:
    return Sketch.of(summary.columns[0], summary.counts) if isinstance(summary, Tally) else summary


def _bounded(tally: Tally, limit: int) -> Summary:
    limit = limit if tally.columns[0].labels is None else MOST_LEVELS
    small = len(tally.counts) <= limit or _levels(tally.columns[0]) <= limit
    return tally if small else _sketch(tally)


def coder_from(name: Hashable, summary: Summary, overrides: Overrides, has_target: bool) -> Coder:
    """The coder of a feature. From a tally it is the one that the rows in memory would give."""
    if isinstance(summary, Tally):
        target = summary.columns[1] if has_target else None
        return choose_coder(name, summary.columns[0], overrides, target, summary.counts)
    values, weights, missing, distinct = summary
    rows = int(weights.sum())
    if name in overrides.categorical:
        raise too_many_levels(name, "leave it out of categorical=")
    if values is None:
        return Coder(
            IDENTIFIER if distinct else TOO_MANY, 1, rows if distinct else MOST_LEVELS, missing
        )
    if distinct and name not in overrides.continuous and values.dtype.kind in "iuf":
        span = float(values[-1]) - float(values[0])
        if (values == np.floor(values)).all() and rows <= span + 1 and are_row_numbers(rows, span):
            return Coder(IDENTIFIER, 1, rows, missing)
    return binned_coder(name, summary, overrides)


def binned_coder(name: Hashable, sketch: Sketch, overrides: Overrides) -> Coder:
    if sketch.values is None or name in overrides.categorical:
        raise too_many_levels(name, "pass one with fewer")
    forced = Overrides(frozenset(), {name: overrides.continuous.get(name)}, overrides.bins)
    absent = np.arange(len(sketch.values) + 1) == len(sketch.values)
    column = Column(np.append(sketch.values, sketch.values[:1]), mask=absent)
    coder = choose_coder(name, column, forced, None, np.append(sketch.weights, sketch.missing))
    return coder


def too_many_levels(name: Hashable, remedy: str) -> ValueError:
    return ValueError(
        f"{column_title(name)} has more levels than a file or a Dask frame may (at most "
        f"{MOST_LEVELS:,}); {remedy}, or read the table into memory"
    )
