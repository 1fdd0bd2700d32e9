"""The information plane: relevance against compression."""

from typing import TYPE_CHECKING

from infotheory.plot.inputs import frame_unit
from infotheory.plot.panel import Panel
from infotheory.plot.style import COLORS, GREY

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

#: Room above the curve, as a share of its height.
_HEADROOM = 0.08


def information_curve(curve: "pd.DataFrame", *, ax: "Axes | None" = None) -> "Axes":
    """Plot the most relevance I(T; Y) that each compression I(X; T) allows.

    No summary of X lies above the curve. The dashed line is where every bit kept is relevant.

    Parameters
    ----------
    curve
        The result of `infotheory.information_curve`.
    ax
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    TypeError, ValueError
        If `curve` is not such a result.

    Examples
    --------
    >>> import infotheory as it
    >>> curve = it.information_curve(it.JointDistribution.from_counts([[9, 1], [1, 9]]), points=5)
    >>> information_curve(curve).get_ylabel()
    'Relevance I(T; Y) (bits)'
    """
    unit = frame_unit("curve", curve, ["compression", "relevance"], "information_curve")
    if curve.empty:
        raise ValueError("curve has no points; pass at least one")
    curve = curve.sort_values("compression")
    panel = Panel(ax)
    ax = panel.ax
    # Each earlier curve on these axes drew two lines.
    color = COLORS[len(ax.lines) // 2 % len(COLORS)]
    (line,) = ax.plot(curve["compression"], curve["relevance"], "o-", color=color, markersize=3)
    top = (1 + _HEADROOM) * ax.dataLim.y1 or 1.0
    bound = ax.axline((0, 0), slope=1, color=GREY, linestyle="--", linewidth=1)
    ax.set_xlim(0, (1 + _HEADROOM) * ax.dataLim.x1 or 1.0)
    ax.set_ylim(0, top)
    return panel.finish(
        x=f"Compression I(X; T) ({unit})",
        y=f"Relevance I(T; Y) ({unit})",
        key=[(line, "Best summary"), (bound, "Every bit relevant")],
    )
