"""A table's columns as a tree sees them: ranks to grow on, and floats to route rows by."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import encode, sorted_codes
from infotheory.data.frames import THREADED, row_count
from infotheory.trees.scan import CATEGORIES, FEW_LEVELS, MANY_CATEGORIES, MISSING, NUMBERS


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
    #: As `grow_nodes` takes them.
    entries: Array


def rank_columns(table: Mapping[Hashable, Column], n_jobs: int | None) -> Ranked:
    rows = row_count(table)
    if rows >= MISSING:
        raise ValueError(f"there are {rows:,} rows and the limit is {MISSING - 1:,}; use a sample")
    names, columns = list(table), list(table.values())
    entries = np.empty((len(table) + 1, rows), np.int64)
    entries[-1] = np.arange(rows)

    def rank(j: int) -> Feature:
        ordered = as_ordered(columns[j])
        if ordered is None:
            codes, levels = sorted_codes(columns[j])
            np.bitwise_or(codes << 32, entries[-1], out=entries[j])
            entries[j].sort()
            return Feature(names[j], levels, None)
        columns[j], values, absent = (
            ordered,
            np.ascontiguousarray(ordered.values),
            ordered.missing(),
        )
        known = rows if absent is None else rows - np.count_nonzero(absent)
        if absent is None:
            order = values.argsort()
        else:
            there = np.flatnonzero(~absent)
            order = np.append(there[values[there].argsort()], np.flatnonzero(absent))
        values = values[order]
        entries[j, 0] = 0
        np.cumsum(values[1:] != values[:-1], out=entries[j, 1:])
        entries[j, known:] = MISSING
        entries[j] <<= 32
        entries[j] |= order
        return Feature(names[j], None, None if fit_floats(values) else values.dtype)

    features = thread_map(rank, range(len(table)), n_jobs if entries.size > THREADED else 1)
    levels = np.array([len(feature.levels or ()) for feature in features])
    many = (levels > FEW_LEVELS) & (len(features) > 1)  # a lone column has no rival to crowd out
    kinds = np.where(many, MANY_CATEGORIES, np.where(levels > 0, CATEGORIES, NUMBERS))
    return Ranked(features, columns, kinds, entries)


def fit_floats(values: Array) -> bool:
    """Whether float64 holds these values, and the points halfway between them."""
    if values.dtype.kind in "iu":
        return max(-int(values.min(initial=0)), int(values.max(initial=0))) <= 2**52
    return values.dtype.kind == "f" and values.dtype.itemsize <= 8


def midpoints(below: Array, above: Array, exact: bool) -> Array:
    """Thresholds t with ``below <= t < above``, in the values' own dtype if `exact`."""
    if exact and below.dtype.kind != "f":
        low, high = (
            side.view("i8") if side.dtype.kind in "mM" else side for side in (below, above)
        )
        return np.asarray((low >> 1) + (high >> 1) + (low & high & 1)).view(below.dtype)
    below, above = (side if exact else side.astype(float) for side in (below, above))
    with np.errstate(invalid="ignore"):
        middle = below / 2 + above / 2
    return np.where((below <= middle) & (middle < above), middle, below)


def as_floats(feature: Feature, column: Column, thresholds: Array | None) -> Array:
    """A column as the floats that rows are routed by, with NaN for a missing number.

    Categories become their level's position, or -1 if unseen. Exact columns become the number of
    the tree's sorted `thresholds` that lie below each value.
    """
    if feature.levels is not None:
        coded = encode(column)
        index = {label: code for code, label in enumerate(feature.levels)}
        known = [index.get(label, -1) for label in coded.labels_of(np.arange(coded.size))]
        return np.array(known, float)[coded.codes()]
    ordered, absent = as_ordered(column._replace(categorical=False)), column.missing()
    if absent is not None and absent.all():
        return np.full(len(absent), np.nan)
    kind = feature.exact.kind if feature.exact is not None and feature.exact.kind in "mM" else "iuf"
    if ordered is None or ordered.values.dtype.kind not in kind:
        held = {"M": "dates", "m": "durations"}.get(kind, "numbers")
        raise ValueError(
            f"column {feature.name!r} held {held} when the tree was fitted and now holds something "
            f"else; convert it to {held}"
        )
    values = ordered.values
    if thresholds is not None:
        if {values.dtype.kind, thresholds.dtype.kind} == {"i", "u"}:  # would meet as floats
            values, thresholds = values.astype(object), thresholds.astype(object)
        values = np.searchsorted(thresholds, values)
    return values if absent is None else np.where(absent, np.nan, values)
