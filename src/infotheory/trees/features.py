"""A table's columns as a tree sees them: ranks to grow on, and thresholds between them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.data.coding import Amounts
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import sorted_codes
from infotheory.data.frames import THREADED, row_count
from infotheory.data.plan import FEW_VALUES, read_amounts
from infotheory.trees.layout import (
    CATEGORIES,
    FEW_LEVELS,
    MANY_CATEGORIES,
    MISSING,
    NUMBERS,
    RANK_SHIFT,
)


class Feature(NamedTuple):
    """What a tree remembers of a column."""

    name: Hashable
    #: Sorted categories, with None for missing. None for a column that is split by thresholds.
    levels: Sequence[Any] | None
    #: The dtype of numbers or dates that floats cannot hold exactly; else None.
    exact: Any
    #: The labels of an ordered categorical, which is split by thresholds on their positions.
    order: Sequence[Any] | None = None
    #: For numbers that came as text or beside it: the words among them, which count as missing.
    strays: Sequence[str] | None = None

    @property
    def holds_floats(self) -> bool:
        """Whether rows are routed by the column's own values."""
        return self.levels is None and self.exact is None and self.order is None


class Ranked(NamedTuple):
    """Columns sorted once, for any number of trees."""

    features: list[Feature]
    columns: list[Column]
    kinds: Array
    #: A line for each column, as `layout` describes. A row's position is its number.
    entries: Array


def rank_columns(
    table: Mapping[Hashable, Column], n_jobs: int | None, keep_order: bool = False
) -> Ranked:
    """Sort each column. Ordered categoricals are plain categories unless `keep_order` is set."""
    rows = row_count(table)
    if rows >= MISSING:
        raise ValueError(f"there are {rows:,} rows and the limit is {MISSING - 1:,}; use a sample")
    names = list(table)
    columns = list(table.values())
    entries = np.empty((len(table), rows), np.int64)

    def rank(j: int) -> Feature:
        labels = columns[j].labels
        if keep_order and columns[j].ordered and labels is not None:
            _rank_amounts(columns[j], entries[j])
            return Feature(names[j], None, None, labels.tolist())
        amounts = as_ordered(columns[j])
        strays = None
        if amounts is None and (written := _written_numbers(columns[j])) is not None:
            amounts = Column(written.values, mask=written.absent)
            strays = list(written.strays)
        if amounts is None:
            codes, levels = sorted_codes(columns[j])
            np.bitwise_or(codes << RANK_SHIFT, np.arange(rows), out=entries[j])
            entries[j].sort()
            return Feature(names[j], levels, None)
        columns[j] = amounts
        _rank_amounts(amounts, entries[j])
        exact = None if fit_floats(amounts.values) else amounts.values.dtype
        return Feature(names[j], None, exact, strays=strays)

    features = thread_map(rank, range(len(table)), n_jobs if entries.size > THREADED else 1)
    kinds = np.array([_kind(feature, len(features)) for feature in features])
    return Ranked(features, columns, kinds, entries)


def _written_numbers(column: Column) -> Amounts | None:
    """Numbers as the column plan finds them in text, where one "<10" must not make categories."""
    found = None if column.categorical else read_amounts(column, FEW_VALUES)
    return found if found is not None and found.values.dtype.kind in "iuf" else None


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
