"""A column's bins, each with its weight of evidence."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_integer
from infotheory._base.display import amount, percent
from infotheory.plot.bars import bar_panel, label_bars
from infotheory.plot.inputs import frame_unit
from infotheory.plot.panel import largest, showing
from infotheory.plot.style import COLORS

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def evidence(frame: Any, *, top: int = 40, ax: "Axes | None" = None) -> "Axes":
    """The result of `evidence_table` as bars: to the right for the event, and to the left against.

    Each bin's rate and count stand beside its bar.

    Parameters
    ----------
    frame : pandas.DataFrame
        The result of `evidence_table`.
    top : int, default 40
        The most bins to draw. Of more, those with the most rows are drawn.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import infotheory as it
    >>> evidence(it.evidence_table(list("aaabbb"), [0, 0, 1, 0, 1, 1])).get_title()
    'x: information value 0.462'
    """
    needed = ["count", "rate", "weight_of_evidence", "information_value"]
    frame_unit("frame", frame, needed, "evidence_table")
    panel, fitting = bar_panel(frame, check_integer("top", top), ax)
    shown = frame.iloc[largest(frame["count"].to_numpy(), len(fitting))]
    ax = panel.ax
    rows = np.arange(len(shown))
    weights = shown["weight_of_evidence"].to_numpy(float)
    ax.barh(rows, weights, 0.6, color=[COLORS[1] if w > 0 else COLORS[0] for w in weights])
    label_bars(panel, [panel.cut(name, 0.3 * panel.width) for name in shown.index])

    rates = zip(shown["rate"], shown["count"], strict=True)
    beside = ax.secondary_yaxis("right")
    beside.set_yticks(rows, [f"{percent(rate)} of {amount(count)}" for rate, count in rates])
    beside.tick_params(length=0, labelsize=panel.font, labelcolor="#444444")
    beside.spines["right"].set_visible(False)
    name = panel.cut(frame.index.name, 0.4 * panel.width)
    event = panel.cut(frame.attrs.get("event", "the event"), 0.3 * panel.width)
    return panel.finish(
        f"{name}: information value {frame['information_value'].sum():.3f}",
        showing(len(shown), len(frame), "bins"),
        x=f"Weight of evidence for {event}",
    )
