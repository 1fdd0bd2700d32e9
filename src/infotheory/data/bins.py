"""Cutting many columns of numbers at once into bins of about equal count.

Columns lie end to end in one array, bounded by `starts`. An edge is the greatest value of its bin,
so it is exact in the column's own dtype.
"""

from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.checks import check_integer
from infotheory._base.kernels import inner, kernel
from infotheory.data.columns import Column, as_ordered
from infotheory.data.frames import read_columns

MOST_BINS = 1_000_000
_MOST_DEFAULT_BINS = 64
#: Comparing each value with every edge beats a binary search only for few edges and many values.
_MOST_EDGES_TO_COMPARE = 127
_LEAST_VALUES_TO_COMPARE = 100_000
#: Values that stay in the fastest cache while every edge passes over them.
_CACHED_VALUES = 1024


def default_bins(rows: int, dimensions: int = 1) -> int:
    """The bins along each side of a histogram: rows^(1 / (dimensions + 2)), as in Scott (1992)."""
    return min(max(2, round(rows ** (1 / (dimensions + 2)))), _MOST_DEFAULT_BINS)


def check_bins(bins: Any) -> int:
    if check_integer("bins", bins) > MOST_BINS:
        raise ValueError(f"bins is {bins:,} and the limit is {MOST_BINS:,}; pass fewer")
    return int(bins)


def check_edges(name: str, edges: Any, values: Array) -> Array:
    """The user's own edges, fit to be compared with `values`."""
    column = as_ordered(read_columns({"bins": edges})["bins"]) if len(edges) else Column(values[:0])
    kinds = values.dtype.kind if values.dtype.kind in "mM" else "iuf"
    if column is None or column.values.dtype.kind not in kinds or column.missing() is not None:
        raise ValueError(
            f"the edges for {name} are not of its type; pass a number of bins or edges"
        )
    if (column.values[1:] <= column.values[:-1]).any():
        raise ValueError(f"the edges for {name} do not rise; pass sorted, distinct cut points")
    return column.values


class Survey(NamedTuple):
    """What `survey` found, with one entry for each column."""

    #: Padded to one width; `cuts` says how many are real.
    edges: Array
    cuts: Array
    distinct: Array
    missing: Array
    #: Whether all the values are whole numbers.
    whole: Array
    #: The greatest value less the least.
    span: Array


def survey(values: Array, repeats: Array | None, starts: Array, bins: int, few: int) -> Survey:
    """Edges for sorted columns, NaN last. One with at most `few` values gets a bin for each."""
    columns = len(starts) - 1
    longest = int(np.diff(starts).max())
    found = Survey(
        edges=np.zeros((columns, min(max(bins, few), longest + 1)), values.dtype),
        cuts=np.zeros(columns, np.int64),
        distinct=np.zeros(columns, np.int64),
        missing=np.zeros(columns, np.int64),
        whole=np.zeros(columns, bool),
        span=np.zeros(columns),
    )
    if repeats is None:
        repeats = np.empty(0, np.int64)
    _survey(read_only(values), read_only(repeats), starts, longest, bins, few, found)
    return found


def bins_of(values: Array, edges: Array) -> Array:
    """The number of `edges` below each value. It is arbitrary for a missing one."""
    worth_comparing = (
        len(edges) <= _MOST_EDGES_TO_COMPARE and len(values) >= _LEAST_VALUES_TO_COMPARE
    )
    if not worth_comparing or values.dtype != edges.dtype or values.itemsize > 8:
        return np.searchsorted(edges, values)
    codes = np.empty(len(values), np.uint8)
    starts = np.array([0, len(values)])
    one_row = widened(edges)[None].copy()
    assign_bins(read_only(widened(values)), starts, one_row, np.array([len(edges)]), codes)
    return codes


def widened(values: Array) -> Array:
    """Numbers or dates, C-ordered, in one of the few dtypes that the kernels are compiled for."""
    if values.dtype.kind in "mM":
        values = values.view(np.int64)
    if values.dtype.kind == "f":
        return np.ascontiguousarray(values, np.float64)
    return np.ascontiguousarray(values, np.uint64 if values.dtype == np.uint64 else np.int64)


@inner
def _heavy_values(counts: Array, bins: int) -> tuple[float, int, int]:
    """The count from which a value is heavy, the parts that result, and the light values' rows.

    A part is one heavy value or a run of light ones. The bar rises until each part can have a bin.
    """
    heavy = counts.sum() / bins
    while True:
        parts = 0
        light_rows = 0
        for i in range(len(counts)):
            if i == 0 or counts[i] >= heavy or counts[i - 1] >= heavy:
                parts += 1
            if counts[i] < heavy:
                light_rows += counts[i]
        if parts <= bins:
            return heavy, parts, light_rows
        heavy *= 1.5


@inner
def _cut_run(counts: Array, start: int, stop: int, rows: int, bins: int, cuts: Array) -> int:
    """Cut a run of light values at the boundary nearest to each quantile. Return how many cuts."""
    found = 0
    below = 0
    quantile = 1
    for i in range(start, stop - 1):
        below += counts[i]
        before = quantile
        # Pass each quantile that lies before the middle of the next value.
        while quantile < bins and (2 * below + counts[i + 1]) * bins >= 2 * quantile * rows:
            quantile += 1
        last_chance = quantile < bins and i == stop - 2
        if quantile > before or last_chance:
            cuts[found] = i
            found += 1
    return found


@inner
def _cut(counts: Array, bins: int, cuts: Array) -> int:
    """Write the positions of the values that end a bin, but for the last. Return how many.

    A value that would fill a bin gets its own, so that a rare neighbor is not swallowed. The runs
    between such values share the spare bins by their rows.
    """
    heavy, parts, light_rows = _heavy_values(counts, bins)
    found = 0
    light_rows_seen = 0
    spare_given = 0
    start = 0
    while start < len(counts):
        stop = start + 1
        if counts[start] < heavy:
            rows = counts[start]
            while stop < len(counts) and counts[stop] < heavy:
                rows += counts[stop]
                stop += 1
            light_rows_seen += rows
            # Rounding the running share, and not each run's, gives away every spare bin.
            spare_due = int((bins - parts) * light_rows_seen / light_rows + 0.5)
            found += _cut_run(counts, start, stop, rows, 1 + spare_due - spare_given, cuts[found:])
            spare_given = spare_due
        if stop < len(counts):
            cuts[found] = stop - 1
            found += 1
        start = stop
    return found


def _seconds_by_values(values: Array, *_: Any) -> float:
    return 3e-6 * len(values)


@kernel(python_seconds=_seconds_by_values, compile_seconds=1)
def _survey(
    values: Array, repeats: Array, starts: Array, longest: int, bins: int, few: int, out: Survey
) -> None:
    """Fill `out`. Empty `repeats` mean one row a value."""
    levels = np.empty(longest, values.dtype)
    counts = np.empty(longest, np.int64)
    positions = np.empty(out.edges.shape[1], np.int64)
    for j in range(len(out.edges)):
        distinct = 0
        missing = 0
        whole = True
        for i in range(starts[j], starts[j + 1]):
            value = values[i]
            rows = repeats[i] if len(repeats) else 1
            if value != value:
                missing += rows
            elif distinct and value == levels[distinct - 1]:
                counts[distinct - 1] += rows
            elif rows:
                levels[distinct] = value
                counts[distinct] = rows
                distinct += 1
                whole = whole and value == np.floor(value)
        if distinct <= few:
            cuts = max(distinct - 1, 0)
            for i in range(cuts):
                out.edges[j, i] = levels[i]
        else:
            cuts = _cut(counts[:distinct], bins, positions)
            for i in range(cuts):
                out.edges[j, i] = levels[positions[i]]
        out.cuts[j] = cuts
        out.distinct[j] = distinct
        out.missing[j] = missing
        out.whole[j] = whole
        if distinct:
            out.span[j] = np.float64(levels[distinct - 1]) - np.float64(levels[0])


@kernel(python_seconds=_seconds_by_values, compile_seconds=1)
def assign_bins(values: Array, starts: Array, edges: Array, cuts: Array, out: Array) -> None:
    """Write each value's bin: the number of edges below it, or one past the last bin for NaN."""
    for j in range(len(cuts)):
        column = values[starts[j] : starts[j + 1]]
        own_edges = edges[j, : cuts[j]]
        for first in range(0, len(column), _CACHED_VALUES):
            part = column[first : first + _CACHED_VALUES]
            codes = out[starts[j] + first :]
            for i in range(len(part)):
                codes[i] = len(own_edges) + 1 if part[i] != part[i] else 0
            for edge in own_edges:  # comparing with every edge vectorizes, and a search does not
                for i in range(len(part)):
                    codes[i] += part[i] > edge
