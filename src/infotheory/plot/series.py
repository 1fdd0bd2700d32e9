"""Mutual information against lag, and against time."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_number
from infotheory.data.columns import is_a
from infotheory.plot.inputs import frame_unit
from infotheory.plot.style import COLORS, GREY, axes, escaped, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: So many names fit along the axis.
_MOST_NAMED_BINS = 6


def lagged_information(result: Any, *, level: float = 0.05, ax: "Axes | None" = None) -> "Axes":
    """Plot the result of `lagged_mutual_information` or `lagged_mutual_information_test`.

    Of a test it also shows the surrogates' mean, and rings the lags whose adjusted p-value is at
    most `level`.

    Parameters
    ----------
    result : pandas.Series or pandas.DataFrame
        What either function returns.
    level : float, default 0.05
        The largest adjusted p-value that gets a ring.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from infotheory import lagged_mutual_information
    >>> ax = lagged_information(lagged_mutual_information([0, 0, 1, 1, 1] * 20, lags=8))
    >>> ax.get_ylabel()
    'Mutual information (bits)'
    """
    check_number("level", level, 0, 1)
    frame = result.to_frame() if is_a(result, "pandas", "Series") else result
    if not is_a(frame, "pandas", "DataFrame") or "mutual_information" not in frame:
        raise TypeError(
            "result holds no mutual information by lag; pass what lagged_mutual_information or "
            "lagged_mutual_information_test returns"
        )
    ax = axes(ax)
    frame = frame.sort_index()
    values = frame["mutual_information"]
    ax.plot(values, color=COLORS[len(ax.lines) % len(COLORS)], marker="o", markersize=4)
    if "adjusted_pvalue" in frame:
        ax.plot(frame["chance"], color=GREY, linestyle="--", label="Mean of surrogates")
        found = values[frame["adjusted_pvalue"] <= level]
        if len(found):
            label = f"Adjusted p ≤ {level:g}"
            ax.scatter(found.index, found, 110, "none", edgecolors=COLORS[5], label=label)
        ax.legend(fontsize="small")
    ax.update_datalim([(values.index[0], 0)])
    ax.autoscale_view()
    ax.locator_params(axis="x", integer=True)
    ax.set_xlabel("Lag (steps)")
    ax.set_ylabel(f"Mutual information ({result.attrs.get('unit', 'bits')})")
    return ax


def information_over_time(result: Any, *, level: float = 0.05, ax: "Axes | None" = None) -> "Axes":
    """Plot information against time, and shade the bins that are significant.

    Parameters
    ----------
    result : pandas.DataFrame
        What `infotheory.information_over_time` returns. Its index gives the times.
    level : float, default 0.05
        The largest adjusted p-value that is shaded.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import infotheory as it
    >>> result = it.information_over_time([[0, 0, 1], [0, 1, 1]] * 10, ["a", "b"] * 10)
    >>> information_over_time(result).get_ylabel()
    'Mutual information (bits)'
    """
    check_number("level", level, 0, 1)
    needed = ["mutual_information", "chance", "adjusted_pvalue"]
    unit = frame_unit("result", result, needed, "information_over_time")
    ax = axes(ax)
    index = result.index
    is_numeric = index.dtype.kind in "iuf" and index.is_monotonic_increasing
    times = index.to_numpy(float) if is_numeric else np.arange(len(index), dtype=float)

    color = COLORS[len(ax.lines) // 2 % len(COLORS)]  # each result draws two lines
    ax.plot(times, result["mutual_information"].to_numpy(), color=color)
    is_first = ax.get_legend() is None
    label = "Mean of shuffles" if is_first else None
    ax.plot(times, result["chance"].to_numpy(), color=GREY, linestyle="--", label=label)
    edges = _bin_edges(times)
    is_found = result["adjusted_pvalue"].to_numpy() <= level
    runs = np.flatnonzero(np.diff(is_found, prepend=False, append=False)).reshape(-1, 2)
    for number, (start, stop) in enumerate(edges[runs]):
        label = f"Adjusted p ≤ {level:g}" if number == 0 else None
        ax.axvspan(start, stop, color=color, alpha=0.15, linewidth=0, label=label)
    ax.legend(fontsize="small")

    if not is_numeric:
        ticks = np.unique(np.linspace(0, len(index) - 1, _MOST_NAMED_BINS).round().astype(int))
        ax.set_xticks(
            ticks, [escaped(label_text(index[tick])) for tick in ticks], rotation=20, ha="right"
        )
    ax.set_xlim(edges[0], edges[-1])
    ax.set_xlabel("Time bin" if index.name in (None, "bin") else escaped(label_text(index.name)))
    ax.set_ylabel(f"Mutual information ({unit})")
    return ax


def _bin_edges(times: Array) -> Array:
    """Halfway between the times, and as far again beyond the ends."""
    if len(times) == 1:
        return np.asarray(times + np.array([-0.5, 0.5]))
    padded = np.pad(times, 1, "reflect", reflect_type="odd")
    return np.asarray((padded[:-1] + padded[1:]) / 2)
