"""Columns and pairs of columns as bars, best first."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_integer
from infotheory.plot.inputs import frame_unit
from infotheory.plot.panel import Panel, showing, swatch
from infotheory.plot.style import COLORS, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEVEL = 0.05
_DOUBTFUL: dict[str, Any] = {"hatch": "/////", "edgecolor": COLORS[0], "linewidth": 0.6}
_PLUGIN = "#D4D4D4"


def ranking(frame: Any, *, top: int = 20, ax: "Axes | None" = None) -> "Axes":
    """The first `top` rows of `rank_features`, `select_features` or `describe_columns`.

    Of a ranking it also shows the plug-in mutual information, and hatches q-values above 0.05.

    Parameters
    ----------
    frame : pandas.DataFrame
        The result of one of those functions.
    top : int, default 20
        The most columns to draw.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import infotheory as it
    >>> data = {"a": [0, 0, 1, 1] * 10, "b": [0, 1] * 20, "y": [0, 1, 1, 0] * 10}
    >>> ranking(it.rank_features(data, "y")).get_xlabel()
    'Score (bits)'
    """
    column = "entropy" if "entropy" in getattr(frame, "columns", ()) else "score"
    unit = frame_unit("frame", frame, [column], "rank_features or select_features")

    def name(panel: Panel, row: int) -> str:
        return panel.cut(frame.index[row], 0.35 * panel.width)

    return _bars(frame, column, name, f"{column.title()} ({unit})", "columns", top, ax)


def interactions(frame: Any, *, top: int = 20, ax: "Axes | None" = None) -> "Axes":
    """The synergy of the first `top` pairs of `find_interactions`, hatched where q > 0.05.

    Parameters
    ----------
    frame : pandas.DataFrame
        The result of `find_interactions`.
    top : int, default 20
        The most pairs to draw.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import infotheory as it
    >>> data = {"a": [0, 0, 1, 1] * 10, "b": [0, 1] * 20, "y": [0, 1, 1, 0] * 10}
    >>> interactions(it.find_interactions(data, "y")).get_xlabel()
    'Synergy (bits)'
    """
    unit = frame_unit("frame", frame, ["first", "second", "synergy"], "find_interactions")

    def name(panel: Panel, row: int) -> str:
        pair = frame["first"].iloc[row], frame["second"].iloc[row]
        return " × ".join(panel.cut(column, 0.21 * panel.width) for column in pair)

    return _bars(frame, "synergy", name, f"Synergy ({unit})", "pairs", top, ax)


def _bars(
    frame: Any,
    column: str,
    name: Callable[[Panel, int], str],
    axis: str,
    what: str,
    top: int,
    ax: "Axes | None",
) -> "Axes":
    rows = min(check_integer("top", top), len(frame))
    panel = Panel(ax, (6.4, 24))
    rows = min(rows, max(1, int((panel.height / panel.font - 12) / 1.4)))
    panel.resize(panel.width, (12 + 1.8 * rows) * panel.font)
    ax, head, at, key = panel.ax, frame.iloc[:rows], np.arange(rows), []
    bars = ax.barh(at, head[column].to_numpy(float), 0.6, color=COLORS[0], zorder=2)
    if column == "score" and "mutual_information" in head:
        plugin = head["mutual_information"].to_numpy(float)
        ax.barh(at, plugin, 0.8, color=_PLUGIN, zorder=1)
        key += [(swatch(COLORS[0]), "Score"), (swatch(_PLUGIN), "Plug-in")]
    doubtful = np.flatnonzero(np.asarray(head.get("qvalue", []), float) > _LEVEL)
    for row in doubtful:
        bars[row].set(facecolor="white", **_DOUBTFUL)
    if len(doubtful):
        key.append((swatch("white", **_DOUBTFUL), f"q > {_LEVEL}"))
    ax.axvline(0, color=GREY, lw=0.8)
    ax.set_yticks(at, [name(panel, row) for row in range(rows)])
    for row in doubtful:  # a bar near 0 is too short to show its hatching
        ax.get_yticklabels()[row].set(color="#666666", style="italic")
    ax.set_ylim(max(rows, 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    return panel.finish(showing(rows, len(frame), what) if rows else f"No {what}", x=axis, key=key)
