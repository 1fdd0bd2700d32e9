"""Numbers and dates into bins: of equal count, of equal width, or by their classes."""

from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, is_collection
from infotheory.data.bins import bins_of, check_bins, check_edges, default_bins, widened
from infotheory.data.columns import Column, as_ordered
from infotheory.data.frames import read_columns
from infotheory.data.levels import find_levels
from infotheory.data.partitions import COARSE, cut_columns
from infotheory.data.variables import MISSING, missing_error
from infotheory.trees.description_length import description_length_cuts
from infotheory.trees.features import fit_floats, midpoints
from infotheory.trees.targets import read_classes

#: The roundings between a column's ends and an edge of equal widths.
_ROUNDINGS = 4


def bin_edges(x: Any, *, method: str = "quantile", bins: Any = None, target: Any = None) -> Array:
    """The cut points between a column's bins, to apply to other rows with `discretize`.

    Parameters
    ----------
    x
        A column of numbers or dates. Missing values are ignored.
    method
        ``"quantile"``: about equal counts. Ties are never split, and a rare value beside a
        dominant one keeps its own bin. ``"uniform"``: equal widths. ``"mdl"``: the cuts that pay
        for themselves in information on `target`.
    bins
        The most bins, by default about the cube root of the rows. ``"mdl"`` takes none.
    target
        Each row's class, for ``"mdl"`` only.

    Returns
    -------
    numpy.ndarray
        The rising inner edges, one fewer than the bins. A value on an edge is in the lower bin.

    Raises
    ------
    TypeError
        If `x` holds labels.
    ValueError
        If every value is missing, or `bins` or `target` does not suit `method`.

    References
    ----------
    Fayyad and Irani (1993), Multi-interval discretization of continuous-valued attributes for
    classification learning.

    Examples
    --------
    >>> bin_edges([1, 2, 3, 4, 5, 6], bins=3)
    array([2.5, 4.5])
    """
    edges, _ = _find_edges(x, method, bins, target)
    return edges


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
        for themselves in information on `target`.
    bins
        The most bins, by default about the cube root of the rows. Or edges from `bin_edges`.
        ``"mdl"`` takes none.
    target
        Each row's class, for ``"mdl"`` only.
    missing
        ``"raise"``; ``"category"`` for bin -1; or ``"drop"`` for a masked array, whose masked rows
        count as missing wherever it is passed.

    Returns
    -------
    numpy.ndarray
        One integer a row.

    Raises
    ------
    TypeError
        If `x` holds labels.
    ValueError
        If a value is missing and `missing` is ``"raise"``, the edges do not rise, or `bins` or
        `target` does not suit `method`.

    References
    ----------
    Fayyad and Irani (1993), Multi-interval discretization of continuous-valued attributes for
    classification learning.

    Examples
    --------
    >>> discretize([0.3, 9.1, 0.5, 4.2], bins=2)
    array([0, 1, 0, 1])
    """
    check_choice("missing", missing, MISSING)
    edges, column = _find_edges(x, method, bins, target)
    codes = bins_of(column.values, edges).astype(np.int64)
    absent = column.missing()
    if absent is None:
        return codes
    if missing == "raise":
        raise missing_error("x", column)
    codes[absent] = -1
    return codes if missing == "category" else np.ma.masked_array(codes, absent)


def _find_edges(x: Any, method: str, bins: Any, target: Any) -> tuple[Array, Column]:
    """The edges, and `x` as a column of amounts."""
    check_choice("method", method, [*_UNSUPERVISED, "mdl"])
    supervised = method not in _UNSUPERVISED
    if supervised != (target is not None) or (supervised and bins is not None):
        raise ValueError('method="mdl" needs a target and takes no bins; the others take no target')
    columns = read_columns({"x": x, "target": target} if supervised else {"x": x})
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
    if supervised:
        class_codes, _ = read_classes("target", columns["target"])
        return description_length_cuts(values, class_codes[present]), column
    bins = default_bins(len(values)) if bins is None else check_bins(bins)
    return _UNSUPERVISED[method](values, bins), column


def _equal_counts(values: Array, bins: int) -> Array:
    ordered = np.sort(values)
    wide = widened(ordered)
    levels = find_levels(wide, None, np.array([0, len(wide)]))
    cuts = cut_columns(levels, bins, levels.distinct() > bins, np.array([COARSE]), nested=False)
    # Cutting halfway to the next value, and not at a bin's last, is fair to rows not yet seen.
    above = np.searchsorted(wide, cuts.edges, side="right")
    return midpoints(ordered[above - 1], ordered[above], not fit_floats(values))


def _equal_widths(values: Array, bins: int) -> Array:
    low = values.min()
    high = values.max()
    if low == high:
        bins = 1
    if values.dtype.kind in "mM":
        return np.unique(low + (high - low) * (np.arange(1, bins) / bins))
    if not np.isfinite([low, high]).all():
        raise ValueError('x has an infinite value, so no width fits; pass method="quantile"')
    if values.dtype.kind != "f" and not fit_floats(values):
        steps = [int(low) + (int(high) - int(low)) * i // bins for i in range(1, bins)]
        return np.unique(np.array(steps, values.dtype))
    halves = np.linspace(float(low) / 2, float(high) / 2, bins + 1)  # the whole range may overflow
    return np.unique(_on_nearest_values(2 * halves[1:-1], values))


def _on_nearest_values(edges: Array, values: Array) -> Array:
    """The edges, each raised to any value that only rounding has left above it, as 0.9 is above
    3 × 0.3."""
    if not len(edges):
        return edges
    precision = np.finfo(values.dtype if values.dtype.kind == "f" else np.float64).eps
    width = float(edges[0]) / 2 - float(values.min()) / 2
    tolerance = min(_ROUNDINGS * float(precision) * float(abs(values).max()), width / 1000)
    nearest = np.minimum((edges + tolerance).searchsorted(values), len(edges) - 1)
    is_on_edge = (values > edges[nearest]) & (values <= edges[nearest] + tolerance)
    np.maximum.at(edges, nearest[is_on_edge], values[is_on_edge])
    return edges


_UNSUPERVISED = {"quantile": _equal_counts, "uniform": _equal_widths}
