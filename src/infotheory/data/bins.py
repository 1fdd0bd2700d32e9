"""Kernels that cut many columns of numbers into bins of about equal count.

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


def default_bins(rows: int) -> int:
    """About the cube root of the rows, from 2 to 64."""
    return min(max(2, round(rows ** (1 / 3))), 64)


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


def survey(values: Array, weights: Array | None, starts: Array, bins: int, few: int) -> Survey:
    """Edges for sorted columns, NaN last. One with at most `few` values gets a bin for each."""
    width = min(max(bins, few), int(np.diff(starts).max()) + 1)
    edges, facts = np.zeros((len(starts) - 1, width), values.dtype), np.zeros((5, len(starts) - 1))
    repeats = np.empty(0, np.int64) if weights is None else weights
    _survey(read_only(values), read_only(repeats), starts, bins, few, edges, facts)
    cuts, distinct, missing, whole = facts[:4].astype(np.int64)
    return Survey(edges, cuts, distinct, missing, whole > 0, facts[4])


def bins_of(values: Array, edges: Array) -> Array:
    """The number of `edges` below each value. It is arbitrary for a missing one."""
    if (
        len(edges) >= 128
        or len(values) < 100_000
        or values.dtype != edges.dtype
        or values.itemsize > 8
    ):
        return np.searchsorted(edges, values)
    codes, bounds, own = np.empty(len(values), np.uint8), np.array([0, len(values)]), widened(edges)
    assign(read_only(widened(values)), bounds, own[None].copy(), np.array([len(edges)]), codes)
    return codes


def widened(values: Array) -> Array:
    """Numbers or dates, C-ordered, in one of the few dtypes that the kernels are compiled for."""
    if values.dtype.kind in "mM":
        values = values.view(np.int64)
    kind = np.float64 if values.dtype.kind == "f" else np.int64
    return np.ascontiguousarray(values, np.uint64 if values.dtype == np.uint64 else kind)


@inner
def _cut(counts: Array, bins: int, cuts: Array) -> int:
    """Write the positions of the values that end a bin, but for the last, and say how many.

    A value that would fill a bin gets its own, so that a rare neighbor is not swallowed. The runs
    between such values share the other bins by their rows.
    """
    heavy = counts.sum() / bins
    while True:
        parts = light = 0
        for i in range(len(counts)):
            parts += i == 0 or counts[i] >= heavy or counts[i - 1] >= heavy
            light += counts[i] if counts[i] < heavy else 0
        if parts <= bins:
            break
        heavy *= 1.5
    found = start = seen = given = 0
    while start < len(counts):
        stop, rows = start + 1, counts[start]
        if counts[start] < heavy:
            while stop < len(counts) and counts[stop] < heavy:
                stop, rows = stop + 1, rows + counts[stop]
            seen += rows
            share = 1 + int((bins - parts) * seen / light + 0.5) - given
            given, below, goal = given + share - 1, 0, 1
            for i in range(start, stop - 1):  # cut at the boundary nearest to each quantile
                below += counts[i]
                before = goal
                while goal < share and (2 * below + counts[i + 1]) * share >= 2 * goal * rows:
                    goal += 1
                if goal > before or (goal < share and i == stop - 2):
                    cuts[found] = i
                    found += 1
        if stop < len(counts):
            cuts[found] = stop - 1
            found += 1
        start = stop
    return found


@kernel(python_seconds=lambda values, *_: 1e-6 * (3 * len(values)), compile_seconds=1)
def _survey(
    values: Array, weights: Array, starts: Array, bins: int, few: int, edges: Array, facts: Array
) -> None:
    longest = 0
    for j in range(len(edges)):
        longest = max(longest, starts[j + 1] - starts[j])
    levels, counts = np.empty(longest, values.dtype), np.empty(longest, np.int64)
    cuts = np.empty(edges.shape[1], np.int64)
    for j in range(len(edges)):
        distinct, missing, whole = 0, 0, True
        for i in range(starts[j], starts[j + 1]):
            value, weight = values[i], weights[i] if len(weights) else 1
            if value != value:
                missing += weight
            elif distinct and value == levels[distinct - 1]:
                counts[distinct - 1] += weight
            elif weight:
                levels[distinct], counts[distinct] = value, weight
                distinct += 1
                whole = whole and value == np.floor(value)
        found = max(distinct - 1, 0) if distinct <= few else _cut(counts[:distinct], bins, cuts)
        for i in range(found):
            edges[j, i] = levels[i if distinct <= few else cuts[i]]
        facts[0, j], facts[1, j], facts[2, j], facts[3, j] = found, distinct, missing, whole
        if distinct:
            facts[4, j] = np.float64(levels[distinct - 1]) - np.float64(levels[0])


@kernel(python_seconds=lambda values, *_: 1e-6 * (3 * len(values)), compile_seconds=1)
def assign(values: Array, starts: Array, edges: Array, cuts: Array, out: Array) -> None:
    """Each value's bin: the number of edges below it, or one past the last bin for NaN."""
    for j in range(len(cuts)):
        column, codes, own = (
            values[starts[j] : starts[j + 1]],
            out[starts[j] :],
            edges[j, : cuts[j]],
        )
        for first in range(0, len(column), 1024):
            part, found = column[first : first + 1024], codes[first:]
            for i in range(len(part)):
                found[i] = len(own) + 1 if part[i] != part[i] else 0
            for edge in own:  # comparing with every edge vectorises, and a search does not
                for i in range(len(part)):
                    found[i] += part[i] > edge


def as_bytes(values: Array) -> Array:
    """Whole numbers from -128 to 126 as bytes that keep their order, and 255 for any other."""
    if values.dtype.kind == "f" and values.dtype.itemsize not in (4, 8):
        values = values.astype(np.float64)
    values = np.ascontiguousarray(values.view(np.int8) if values.dtype == bool else values)
    out = np.empty(values.shape, np.uint8)
    _as_bytes(read_only(values.ravel()), out.ravel())
    return out


@kernel(python_seconds=lambda values, out: 1e-6 * (len(values)), compile_seconds=1)
def _as_bytes(values: Array, out: Array) -> None:
    for i in range(len(values)):
        value = values[i]
        near = np.int64(value) if -129 < value < 127 else np.int64(127)
        out[i] = near + 128 if near == value else 255


@kernel(python_seconds=lambda codes, *_: 1e-6 * (codes.size), compile_seconds=1)
def narrow(codes: Array, few: int, sizes: Array, levels: Array) -> None:
    """Code from 0, with no sort, each row of `as_bytes` that spans at most `few` ≤ 64 values.

    Other rows keep size 0.
    """
    for j in range(len(codes)):
        row, seen = codes[j], np.uint64(0)
        low = high = row[0]
        for i in range(len(row)):
            low, high = min(low, row[i]), max(high, row[i])
        if high < 255 and high - low < few:
            for i in range(len(row)):
                row[i] -= low
                seen |= np.uint64(1) << np.uint64(row[i] & 63)
            sizes[j] = np.int64(high - low) + 1
            for code in range(sizes[j]):
                levels[j] += (seen >> np.uint64(code)) & np.uint64(1) > 0


def expect(values: int) -> None:
    """Announce a table of so many values, to be encoded in blocks."""
    _as_bytes.expect(1e-6 * (values))
    narrow.expect(1e-6 * (values))
