"""Columns and sets of columns as bars, best first."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_integer, plural
from infotheory.plot.inputs import frame_unit
from infotheory.plot.panel import Key, Panel, showing, swatch
from infotheory.plot.style import COLORS, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The q-value above which a bar is hatched.
_LEVEL = 0.05
_DOUBTFUL: dict[str, Any] = {"hatch": "/////", "edgecolor": COLORS[0], "linewidth": 0.6}
_PLUGIN = "#D4D4D4"
#: What a frame of columns is drawn by, if not by its score.
_RANKED_BY = ("entropy", "added", "information")
#: In ems: what the title, the legend and the axis take; a row at its tightest; a row with room.
_MARGINS = 12
_TIGHT_ROW = 1.4
_ROOMY_ROW = 1.8
#: The share of the width that the label of one column, and of a set of columns, may take.
_NAME_SHARE = 0.45
_SET_SHARE = 0.54


def ranking(frame: Any, *, top: int = 20, ax: "Axes | None" = None) -> "Axes":
    """The first `top` rows of a ranking, a selection, a description or a Markov blanket.

    Of a ranking it also shows the plug-in mutual information, and of a selection it shows what each
    column adds. A bar is hatched if its q-value, or failing that its p-value, is above 0.05.

    Parameters
    ----------
    frame : pandas.DataFrame
        The result of `rank_features`, `select_features`, `describe_columns` or `markov_blanket`.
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
    has = getattr(frame, "columns", ())
    column = next((name for name in _RANKED_BY if name in has), "score")
    unit = frame_unit("frame", frame, [column], "rank_features or select_features")
    panel, head = bar_panel(frame, top, ax)
    test = "qvalue" if "qvalue" in head else "pvalue"
    key = _draw_bars(panel, head[column], head.get(test), column_labels(panel, head))
    # Where nothing was taken off for chance, the score is the mutual information itself.
    is_corrected = "mutual_information" in head and not head[column].equals(
        head["mutual_information"]
    )
    if column == "score" and is_corrected:
        plugin = head["mutual_information"].to_numpy(float)
        panel.ax.barh(np.arange(len(head)), plugin, 0.8, color=_PLUGIN, zorder=1)
        key = [(swatch(COLORS[0]), "Score"), (swatch(_PLUGIN), "Plug-in"), *key]
    title = _title(len(head), len(frame), "columns")
    return panel.finish(title, x=f"{column.title()} ({unit})", key=key)


def interactions(frame: Any, *, top: int = 20, ax: "Axes | None" = None) -> "Axes":
    """The synergy of the first `top` sets of `find_interactions`, hatched where q > 0.05.

    Pairs that are sorted by their interaction are drawn by it.

    Parameters
    ----------
    frame : pandas.DataFrame
        The result of `find_interactions`.
    top : int, default 20
        The most pairs or triples to draw.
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
    members = [name for name in ("first", "second", "third") if name in frame]
    panel, head = bar_panel(frame, top, ax)
    room = _SET_SHARE * panel.width / len(members)
    labels = [
        " × ".join(panel.cut(name, room) for name in names)
        for names in head[members].itertuples(index=False)
    ]
    by_interaction = (
        "interaction" in frame
        and frame["interaction"].is_monotonic_decreasing
        and not frame["synergy"].is_monotonic_decreasing
    )
    column = "interaction" if by_interaction else "synergy"
    test = "interaction_qvalue" if by_interaction else "qvalue"
    key = _draw_bars(panel, head[column], head.get(test), labels)
    title = _title(len(head), len(frame), "triples" if "third" in frame else "pairs")
    return panel.finish(title, x=f"{column.title()} ({unit})", key=key)


def drift(frame: Any, *, top: int = 20, ax: "Axes | None" = None) -> "Axes":
    """The divergence of the first `top` columns of `compare_tables`, hatched where q > 0.05.

    The title counts the columns that only one table has, since they have no bar.

    Parameters
    ----------
    frame : pandas.DataFrame
        The result of `compare_tables`.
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
    >>> drift(it.compare_tables({"a": [0, 1] * 20}, {"a": [0, 0, 0, 1] * 10})).get_xlabel()
    'Jensen–Shannon divergence (bits)'
    """
    unit = frame_unit("frame", frame, ["js_divergence", "qvalue"], "compare_tables")
    compared = frame.dropna(subset="js_divergence")
    lone = len(frame) - len(compared)
    panel, head = bar_panel(compared, top, ax)
    key = _draw_bars(panel, head["js_divergence"], head["qvalue"], column_labels(panel, head))
    return panel.finish(
        _title(len(head), len(compared), "columns"),
        f"{plural(lone, 'column')} in only one table" if lone else "",
        x=f"Jensen–Shannon divergence ({unit})",
        key=key,
    )


def bar_panel(frame: Any, top: int, ax: "Axes | None") -> tuple[Panel, Any]:
    """A panel for a bar in each of the first rows of `frame`, and those rows that fit in it."""
    wanted = min(check_integer("top", top), len(frame))
    panel = Panel(ax, (6.4, 24))
    room = int((panel.height / panel.font - _MARGINS) / _TIGHT_ROW)
    rows = min(wanted, max(room, 1))
    panel.resize(panel.width, (_MARGINS + _ROOMY_ROW * rows) * panel.font)
    return panel, frame.iloc[:rows]


def column_labels(panel: Panel, frame: Any) -> list[str]:
    return [panel.cut(name, _NAME_SHARE * panel.width) for name in frame.index]


def label_bars(panel: Panel, labels: Sequence[str]) -> None:
    """Name the bars from the top down, beside a line at 0."""
    ax = panel.ax
    ax.axvline(0, color=GREY, lw=0.8)
    ax.set_yticks(range(len(labels)), labels)
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def _draw_bars(panel: Panel, values: Any, tests: Any, labels: Sequence[str]) -> Key:
    """Draw one bar a label, and give the legend's entry for those that are hatched."""
    ax = panel.ax
    bars = ax.barh(np.arange(len(labels)), values.to_numpy(float), 0.6, color=COLORS[0], zorder=2)
    label_bars(panel, labels)
    doubtful = [] if tests is None else np.flatnonzero(tests.to_numpy(float) > _LEVEL).tolist()
    for row in doubtful:
        bars[row].set(facecolor="white", **_DOUBTFUL)
        # A bar near 0 is too short to show its hatching.
        ax.get_yticklabels()[row].set(color="#666666", style="italic")
    if not doubtful:
        return []
    letter = "p" if tests.name == "pvalue" else "q"
    return [(swatch("white", **_DOUBTFUL), f"{letter} > {_LEVEL}")]


def _title(shown: int, total: int, what: str) -> str:
    return showing(shown, total, what) if shown else f"No {what}"
