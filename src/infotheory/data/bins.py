"""How many bins a column gets, and the bin of each value.

Columns lie end to end in one array, bounded by `starts`. An edge is the greatest value of its bin,
so it is exact in the column's own dtype.
"""

from typing import Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.checks import check_integer
from infotheory._base.kernels import kernel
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


def bins_of(values: Array, edges: Array) -> Array:
    """The number of `edges` below each value. It is arbitrary for a missing one."""
    worth_comparing = (
        len(edges) <= _MOST_EDGES_TO_COMPARE and len(values) >= _LEAST_VALUES_TO_COMPARE
    )
    if not worth_comparing or values.dtype != edges.dtype or values.itemsize > 8:
        return np.searchsorted(edges, values)
    codes = np.empty(len(values), np.uint8)
    starts = np.array([0, len(values)])
    edge_starts = np.array([0, len(edges)])
    assign_bins(read_only(widened(values)), starts, widened(edges).copy(), edge_starts, codes)
    return codes


def widened(values: Array) -> Array:
    """Numbers or dates, C-ordered, in one of the few dtypes that the kernels are compiled for."""
    if values.dtype.kind in "mM":
        values = values.view(np.int64)
    if values.dtype.kind == "f":
        return np.ascontiguousarray(values, np.float64)
    return np.ascontiguousarray(values, np.uint64 if values.dtype == np.uint64 else np.int64)


def _assign_bins_in_numpy(
    values: Array, starts: Array, edges: Array, edge_starts: Array, out: Array
) -> None:
    for j in range(len(starts) - 1):
        column = values[starts[j] : starts[j + 1]]
        own_edges = edges[edge_starts[j] : edge_starts[j + 1]]
        codes = out[starts[j] : starts[j + 1]]
        codes[:] = own_edges.searchsorted(column)
        codes[column != column] = len(own_edges) + 1


def _assign_seconds(values: Array, starts: Array, *_: Any) -> float:
    return 4e-8 * len(values) + 4e-6 * len(starts)


@kernel(python_seconds=_assign_seconds, compile_seconds=1, plain=_assign_bins_in_numpy)
def assign_bins(values: Array, starts: Array, edges: Array, edge_starts: Array, out: Array) -> None:
    """Write each value's bin: the number of edges below it, or one past the last bin for NaN."""
    for j in range(len(starts) - 1):
        column = values[starts[j] : starts[j + 1]]
        own_edges = edges[edge_starts[j] : edge_starts[j + 1]]
        for first in range(0, len(column), _CACHED_VALUES):
            part = column[first : first + _CACHED_VALUES]
            codes = out[starts[j] + first :]
            for i in range(len(part)):
                codes[i] = len(own_edges) + 1 if part[i] != part[i] else 0
            for edge in own_edges:  # comparing with every edge vectorizes, and a search does not
                for i in range(len(part)):
                    codes[i] += part[i] > edge
