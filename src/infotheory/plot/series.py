"""Mutual information against lag."""

from typing import TYPE_CHECKING, Any

from infotheory._base.checks import check_number
from infotheory.data.columns import is_a
from infotheory.plot.style import COLORS, GREY, axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
