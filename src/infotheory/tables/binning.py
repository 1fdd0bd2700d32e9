"""Numbers and dates into bins: of equal count, of equal width, or by their classes."""

import math
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, is_collection
from infotheory.counts.formulas import count_log_count
from infotheory.counts.samples import MISSING, missing_error
from infotheory.data.bins import bins_of, survey, widened
from infotheory.data.columns import Column, as_ordered
from infotheory.data.frames import read_columns
from infotheory.trees.features import fit_floats, midpoints
from infotheory.trees.growing import Growth, Training, read_classes
from infotheory.trees.scan import grow_nodes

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


def bin_edges(x: Any, *, method: str = "quantile", bins: Any = None, target: Any = None) -> Array:
    """The inner cut points of `discretize`, with its arguments. Missing values are ignored.

    Examples
    --------
    >>> bin_edges([1, 2, 3, 4, 5, 6], bins=3)
    array([2.5, 4.5])
    """
    return _edges(x, method, bins, target)[0]


def discretize(
    x: Any,
    *,
    method: str = "quantile",
    bins: Any = None,
    target: Any = None,
    missing: str = "raise",
) -> Array:
    """Each value's bin, counted from 0. A value on an edge goes to the lower bin.

    Parameters
    ----------
    x
        A column of numbers or dates.
    method
        ``"quantile"``: about equal counts. Ties are never split, and a rare value beside a
        dominant one keeps its own bin. ``"uniform"``: equal widths. ``"mdl"``: the cuts that pay
        for themselves in information on `target` (Fayyad and Irani, 1993).
    bins
        The most bins, by default about the cube root of the rows. Or edges from `bin_edges`.
    target
        Each row's class, for ``"mdl"``.
    missing
        ``"raise"``; ``"category"`` for bin -1; or ``"drop"`` for a masked array, whose masked rows
        count as missing wherever it is passed.

    Examples
    --------
    >>> discretize([0.3, 9.1, 0.5, 4.2], bins=2)
    array([0, 1, 0, 1])
    """
    check_choice("missing", missing, MISSING)
    edges, column = _edges(x, method, bins, target)
    codes, absent = bins_of(column.values, edges).astype(np.int64), column.missing()
    if absent is None:
        return codes
    if missing == "raise":
        raise missing_error("x", int(absent.sum()))
    codes[absent] = -1
    return codes if missing == "category" else np.ma.masked_array(codes, absent)


def _edges(x: Any, method: str, bins: Any, target: Any) -> tuple[Array, Column]:
    check_choice("method", method, ["quantile", "uniform", "mdl"])
    if (method == "mdl") != (target is not None) or (method == "mdl" and bins is not None):
        raise ValueError('method="mdl" needs a target and takes no bins; the others take no target')
    columns = read_columns({"x": x} if target is None else {"x": x, "target": target})
    column = as_ordered(columns["x"])
    if column is None:
        raise TypeError("x holds labels, which have no order to bin by; pass numbers or dates")
    if is_collection(bins):
        return check_edges("x", bins, column.values), column
    absent = column.missing()
    present = slice(None) if absent is None else ~absent
    values = column.values[present]
    if not len(values):
        raise ValueError("every value of x is missing; pass a column with numbers in it")
    if method == "mdl":
        codes, classes = read_classes("target", columns["target"])
        return _by_description_length(values, codes[present], classes), column
    bins = default_bins(len(values)) if bins is None else check_bins(bins)
    return (_by_count if method == "quantile" else _by_width)(values, bins), column


def _by_count(values: Array, bins: int) -> Array:
    ordered = np.sort(values)
    wide = widened(ordered)
    found = survey(wide, None, np.array([0, len(wide)]), bins, bins)
    above = np.searchsorted(wide, found.edges[0, : found.cuts[0]], side="right")
    return midpoints(ordered[above - 1], ordered[above], not fit_floats(values))


def _by_width(values: Array, bins: int) -> Array:
    low, high = values.min(), values.max()
    shares = np.arange(1, bins if low < high else 1) / bins
    if values.dtype.kind in "mM":
        return np.unique(low + (high - low) * shares)
    if not np.isfinite([low, high]).all():
        raise ValueError('x has an infinite value, so no width fits; pass method="quantile"')
    if values.dtype.kind != "f" and not fit_floats(values):
        steps = [int(low) + (int(high) - int(low)) * i // bins for i in range(1, len(shares) + 1)]
        return np.unique(np.array(steps, values.dtype))
    return np.unique(2 * np.linspace(float(low) / 2, float(high) / 2, len(shares) + 2)[1:-1])


def _by_description_length(values: Array, codes: Array, classes: list[Any]) -> Array:
    training = Training.prepare({"x": Column(values)}, (codes, classes), None, 1)
    ranked, y, table = training.ranked, training.y, count_log_count(len(values))
    rules = Growth().rules(len(classes), len(y), len(y))
    cuts, pending = [], [(0, len(y), 0)]
    while pending:
        node = pending.pop()
        found = grow_nodes(ranked.entries, ranked.kinds, y, np.empty(0), table, rules, node, 0)
        records = found[0].reshape(-1, 10)  # with no budget: the node, and any children unsplit
        if len(records) == 1:
            continue
        spans = [(int(start), int(stop), 0) for start, stop in records[:, :2]]
        n, entropies = np.diff(records[:, :2])[:, 0], records[:, 9]
        k = [len(np.unique(y[ranked.entries[-1, start:stop]])) for start, stop, _ in spans]
        signs = np.array([1, -1, -1])
        cost = math.log(n[0] - 1) + math.log(3 ** k[0] - 2) - signs @ (k * entropies)
        if signs @ (n * entropies) > cost:
            cuts.append(records[0, 4:6])
            pending += spans[1:]
    below, above = np.array(cuts, np.int64).reshape(-1, 2).T
    return np.sort(midpoints(values[below], values[above], not fit_floats(values)))
