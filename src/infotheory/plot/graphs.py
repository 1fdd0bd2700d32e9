"""Directed graphs: Bayesian networks, and networks of transfer entropy."""

import itertools
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import is_a
from infotheory.plot.inputs import frame_unit
from infotheory.plot.layers import Layout, lay_out
from infotheory.plot.panel import Panel, showing
from infotheory.plot.style import COLORS, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SOURCE = "bayesian_network or transfer_entropy_network"
#: Past these, labels or lines could not be told apart, and only the strongest arcs are drawn.
_MOST_NODES = 60
_MOST_ARCS = 120
# Lengths, in ems.
_BOX_HEIGHT = 1.7
_BOX_PADDING = 0.8
_BETWEEN_BOXES = 1.0
_LANE = 1.0
_LONGEST_LABEL = 11
#: The least and the most distance from one layer to the next.
_PITCH = (3.8, 6.5)
#: How far along its first bend an arc's note stands. Off the middle, two opposite arcs' are apart.
_NOTE_PLACE = 0.4


class _Arc(NamedTuple):
    tail: Hashable
    head: Hashable
    information: float
    is_directed: bool
    note: str = ""


def directed_network(arcs: Any, *, ax: "Axes | None" = None) -> "Axes":
    """The arcs of `bayesian_network` or `transfer_entropy_network`, in layers from the top down.

    An arc is as wide as its information. One whose direction the data leave open is gray and has no
    head. A link between series is marked with its lags, and is as wide as the strongest of them. Of
    over 60 nodes or 120 arcs, the strongest are shown.

    Parameters
    ----------
    arcs : pandas.DataFrame
        One row for each arc, with `parent`, `child`, `information` and `directed`, or with
        `source`, `target`, `lag` and `transfer_entropy`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from infotheory import bayesian_network
    >>> arcs = bayesian_network({"a": [0, 1] * 20, "b": [1, 0] * 20})
    >>> directed_network(arcs).get_title()
    'Information given the other parents (bits)'
    """
    title, listed = _read_arcs(arcs)
    kept, names = _strongest(listed)
    panel = Panel(ax, (12, 11))
    panel.ax.set_axis_off()
    if not kept:
        panel.resize(288, 72)
        return panel.finish(title, "No arcs")

    em = panel.font
    labels = [panel.cut(name, _LONGEST_LABEL * em) for name in names]
    boxes = np.array([panel.measure(label) + _BOX_PADDING * em for label in labels])
    ends = [(names.index(arc.tail), names.index(arc.head)) for arc in kept]
    # The rest of the width is for arcs that pass between the boxes.
    layout = lay_out((boxes + _BETWEEN_BOXES * em).tolist(), ends, 0.7 * panel.width, _LANE * em)
    gaps = int(layout.layer.max())
    pitch = em * np.clip((panel.height / em - 9) / gaps, *_PITCH)
    height = gaps * pitch + 2 * _BOX_HEIGHT * em
    panel.resize(max(layout.width + 2 * em, 40 * em), height + 6 * em)
    strongest = kept[0].information
    panel.finish(title, showing(len(kept), len(listed), "arcs"), key=_key(kept, em))
    font = panel.canvas(layout.width, height)

    centers = np.column_stack([layout.x, layout.layer * pitch + _BOX_HEIGHT * em])
    for label, center, width in zip(labels, centers, boxes, strict=False):
        _draw_box(panel.ax, label, center, np.array([width, _BOX_HEIGHT * em]), font)
    for arc, points in zip(kept, _waypoints(layout, centers, boxes, em), strict=True):
        _draw_arc(panel.ax, arc, points, _stroke(arc.information, strongest, font), font)
    return panel.ax


def _read_arcs(frame: Any) -> tuple[str, list[_Arc]]:
    """The title, and one arc for each ordered pair of distinct nodes."""
    if is_a(frame, "pandas", "DataFrame") and "transfer_entropy" in frame:
        columns = ["source", "target", "lag", "transfer_entropy"]
        title = f"Transfer entropy ({frame_unit('arcs', frame, columns, _SOURCE)}), with lags"
        by_pair: dict[tuple[Hashable, Hashable], dict[int, float]] = {}
        for source, target, lag, value in frame[columns].itertuples(index=False):
            by_pair.setdefault((source, target), {})[lag] = value
        arcs = [
            _Arc(*pair, max(by_lag.values()), True, ",".join(map(str, sorted(by_lag))))
            for pair, by_lag in by_pair.items()
        ]
    else:
        columns = ["parent", "child", "information", "directed"]
        unit = frame_unit("arcs", frame, columns, _SOURCE)
        title = f"Information given the other parents ({unit})"
        arcs = [_Arc(*row) for row in frame[columns].itertuples(index=False)]
    return title, [arc for arc in arcs if arc.tail != arc.head]


def _strongest(arcs: Sequence[_Arc]) -> tuple[list[_Arc], list[Hashable]]:
    """The arcs to draw, strongest first, and their nodes."""
    kept = []
    names: dict[Hashable, None] = {}
    for arc in sorted(arcs, key=lambda arc: -arc.information)[:_MOST_ARCS]:
        if len({*names, arc.tail, arc.head}) > _MOST_NODES:
            break
        names |= dict.fromkeys([arc.tail, arc.head])
        kept.append(arc)
    return kept, list(names)


def _stroke(information: float, strongest: float, font: float) -> float:
    share = np.clip(information / strongest, 0, 1) if 0 < strongest < np.inf else 0
    return float(font * (0.07 + 0.26 * share))


def _key(arcs: Sequence[_Arc], font: float) -> list[tuple[Any, str]]:
    from matplotlib.lines import Line2D

    strongest = arcs[0].information
    samples = dict.fromkeys(arcs[i].information for i in (0, len(arcs) // 2, -1))
    key: list[tuple[Any, str]] = [
        (Line2D([], [], lw=_stroke(value, strongest, font), color=COLORS[0]), f"{value:.3f}")
        for value in samples
    ]
    if not all(arc.is_directed for arc in arcs):
        key.append((Line2D([], [], lw=0.2 * font, color=GREY), "either way"))
    return key


def _waypoints(layout: Layout, centers: Array, boxes: Array, em: float) -> list[Array]:
    """The points of each arc. Arcs that meet one side of a box are spread along it, in order."""
    sides: dict[tuple[int, float], list[tuple[float, int, int]]] = {}
    for number, route in enumerate(layout.routes):
        for end, node, toward in (0, route[0], route[1]), (-1, route[-1], route[-2]):
            side = np.sign(centers[toward, 1] - centers[node, 1])
            sides.setdefault((node, side), []).append((centers[toward, 0], number, end))
    points = [centers[route] for route in layout.routes]
    for (node, side), meeting in sides.items():
        spacing = min(boxes[node] / len(meeting), 1.1 * em)
        for place, (_, number, end) in enumerate(sorted(meeting)):
            along = spacing * (place - (len(meeting) - 1) / 2)
            points[number][end] += along, side * _BOX_HEIGHT * em / 2
    # An arc runs straight through each layer that it skips, and bends only between layers.
    routes = []
    for tail, *passed, head in points:
        through = np.array([0, np.sign(head[1] - tail[1]) * _BOX_HEIGHT * em / 2])
        lanes = [point + side * through for point in passed for side in (-1, 1)]
        routes.append(np.array([tail, *lanes, head]))
    return routes


def _draw_box(ax: "Axes", label: str, center: Array, size: Array, font: float) -> None:
    from matplotlib.patches import FancyBboxPatch

    left, top = center - size / 2
    width, height = size
    style = f"round,pad=0,rounding_size={height / 4}"
    ax.add_patch(FancyBboxPatch((left, top), width, height, style, fc="#FDF3DC", ec=COLORS[1]))
    ax.text(center[0], center[1], label, ha="center", va="center_baseline", size=font)


def _draw_arc(ax: "Axes", arc: _Arc, points: Array, stroke: float, font: float) -> None:
    from matplotlib.bezier import BezierSegment
    from matplotlib.patches import FancyArrowPatch
    from matplotlib.path import Path

    vertices = [points[0]]
    for start, stop in itertools.pairwise(points):
        bend = np.array([0, 0.45 * (stop[1] - start[1])])
        vertices += [start + bend, stop - bend, stop]
    # Matplotlib aims a head along the last piece, so that is a short straight one.
    neck = points[-1] - np.array([0, 0.2 * (points[-1, 1] - points[-2, 1])])
    vertices[-1:] = [neck, points[-1]]
    codes = [Path.MOVETO, *[Path.CURVE4] * (len(vertices) - 2), Path.LINETO]
    color = COLORS[0] if arc.is_directed else GREY
    arrow = FancyArrowPatch(
        path=Path(np.array(vertices), codes),
        arrowstyle="-|>" if arc.is_directed else "-",
        mutation_scale=font,
        lw=stroke,
        color=color,
        joinstyle="miter",
        capstyle="butt",
    )
    ax.add_patch(arrow)
    if arc.note:
        x, y = np.ravel(BezierSegment(np.array(vertices[:4]))(_NOTE_PLACE))
        backing = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none"}
        ax.text(x, y, arc.note, ha="center", va="center", size=0.85 * font, bbox=backing)
