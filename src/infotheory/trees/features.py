"""A table's columns as a tree sees them: ranks to grow on, and floats to route rows by."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import encode, sorted_codes
from infotheory.data.frames import THREADED, row_count
from infotheory.trees.layout import (
    CATEGORIES,
    FEW_LEVELS,
    MANY_CATEGORIES,
    MISSING,
    NUMBERS,
    RANK_SHIFT,
)

#: What a category that the tree never saw is routed as.
_UNSEEN = -1


class Feature(NamedTuple):
    """What a tree remembers of a column."""

    name: Hashable
    #: Sorted categories, with None for missing. None for a column of numbers or dates.
    levels: Sequence[Any] | None
    #: The dtype of numbers or dates that floats cannot hold exactly; else None.
    exact: Any


class Ranked(NamedTuple):
    """Columns sorted once, for any number of trees."""

    features: list[Feature]
    columns: list[Column]
    kinds: Array
    #: A line for each column, as `layout` describes. A row's position is its number.
    entries: Array


def rank_columns(table: Mapping[Hashable, Column], n_jobs: int | None) -> Ranked:
    rows = row_count(table)
    if rows >= MISSING:
        raise ValueError(f"there are {rows:,} rows and the limit is {MISSING - 1:,}; use a sample")
    names = list(table)
    columns = list(table.values())
    entries = np.empty((len(table), rows), np.int64)

    def rank(j: int) -> Feature:
        amounts = as_ordered(columns[j])
        if amounts is None:
            codes, levels = sorted_codes(columns[j])
            np.bitwise_or(codes << RANK_SHIFT, np.arange(rows), out=entries[j])
            entries[j].sort()
            return Feature(names[j], levels, None)
        columns[j] = amounts
        _rank_amounts(amounts, entries[j])
        return Feature(names[j], None, None if fit_floats(amounts.values) else amounts.values.dtype)

    features = thread_map(rank, range(len(table)), n_jobs if entries.size > THREADED else 1)
    kinds = np.array([_kind(feature, len(features)) for feature in features])
    return Ranked(features, columns, kinds, entries)


def _rank_amounts(column: Column, entries: Array) -> None:
    values = np.ascontiguousarray(column.values)
    absent = column.missing()
    if absent is None:
        known = len(values)
        order = values.argsort()
    else:
        present = np.flatnonzero(~absent)
        known = len(present)
        order = np.append(present[values[present].argsort()], np.flatnonzero(absent))
    values = values[order]
    entries[0] = 0
    np.cumsum(values[1:] != values[:-1], out=entries[1:])
    entries[known:] = MISSING
    entries <<= RANK_SHIFT
    entries |= order


def _kind(feature: Feature, columns: int) -> int:
    if feature.levels is None:
        return NUMBERS
    # A lone column has no rival that its many levels could crowd out.
    return MANY_CATEGORIES if len(feature.levels) > FEW_LEVELS and columns > 1 else CATEGORIES


def fit_floats(values: Array) -> bool:
    """Whether float64 holds these values, and the points halfway between them."""
    if values.dtype.kind in "iu":
        return max(-int(values.min(initial=0)), int(values.max(initial=0))) <= 2**52
    return values.dtype.kind == "f" and values.dtype.itemsize <= 8


def midpoints(below: Array, above: Array, exact: bool) -> Array:
    """Thresholds t with ``below <= t < above``, in the values' own dtype if `exact`."""
    if exact and below.dtype.kind != "f":
        dtype = below.dtype
        if dtype.kind in "mM":
            below, above = below.view("i8"), above.view("i8")
        # Halving first avoids overflow. Two odd numbers then lose 1 between them.
        return np.asarray((below >> 1) + (above >> 1) + (below & above & 1)).view(dtype)
    if not exact:
        below, above = below.astype(float), above.astype(float)
    with np.errstate(invalid="ignore"):
        middle = below / 2 + above / 2
    # Neighboring floats and infinities have nothing between them.
    return np.where((below <= middle) & (middle < above), middle, below)


def as_floats(feature: Feature, column: Column, thresholds: Array | None) -> Array:
    """A column as the floats that rows are routed by, with NaN for a missing number.

    Categories become their level's position, or -1 if unseen. Exact columns become the number of
    the tree's sorted `thresholds` that lie below each value.
    """
    if feature.levels is not None:
        return _level_positions(feature.levels, column)
    absent = column.missing()
    if absent is not None and absent.all():
        return np.full(len(absent), np.nan)
    values = _amounts(feature, column)
    if thresholds is not None:
        if {values.dtype.kind, thresholds.dtype.kind} == {"i", "u"}:  # would meet as floats
            values, thresholds = values.astype(object), thresholds.astype(object)
        values = np.searchsorted(thresholds, values)
    return values if absent is None else np.where(absent, np.nan, values)


def _level_positions(levels: Sequence[Any], column: Column) -> Array:
    coded = encode(column)
    index = {label: position for position, label in enumerate(levels)}
    positions = [index.get(label, _UNSEEN) for label in coded.labels_of(np.arange(coded.size))]
    return np.asarray(np.array(positions, float)[coded.codes()])


def _amounts(feature: Feature, column: Column) -> Array:
    """The column's numbers, dates or durations, whichever `feature` held."""
    held = "numbers" if feature.exact is None else _noun(feature.exact)
    amounts = as_ordered(column._replace(categorical=False))
    if amounts is None or _noun(amounts.values.dtype) != held:
        raise ValueError(
            f"column {feature.name!r} held {held} when the tree was fitted and now holds something "
            f"else; convert it to {held}"
        )
    return amounts.values


def _noun(dtype: np.dtype[Any]) -> str:
    return {"M": "dates", "m": "durations"}.get(dtype.kind, "numbers")
