"""How variables share information: overlapping circles for a few, and a network for many."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import unit_name
from infotheory.distributions.joint import JointDistribution
from infotheory.measures.multivariate import coinformation
from infotheory.plot.inputs import check_joint, frame_unit
from infotheory.plot.panel import Panel, showing, swatch
from infotheory.plot.style import COLORS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: For circles of radius 1: their centers, and the middle of the region that just these cover.
_CENTERS: dict[int, list[tuple[float, float]]] = {
    2: [(1, 1), (2, 1)],
    3: [(1, 1), (2, 1), (1.5, 1.87)],
}
_REGIONS: dict[int, dict[str, tuple[float, float]]] = {
    2: {"X": (0.5, 1), "Y": (2.5, 1), "XY": (1.5, 1)},
    3: {
        "X": (0.53, 0.8),
        "Y": (2.47, 0.8),
        "Z": (1.5, 2.38),
        "XY": (1.5, 0.62),
        "XZ": (0.88, 1.68),
        "YZ": (2.12, 1.68),
        "XYZ": (1.5, 1.27),
    },
}
#: In radii: the room around the circles, for their outlines.
_PAD = 0.02
_MOST_EDGES = 300
#: In ems: the height of a label on the ring, and of the title and the legend above it.
_LABEL_HEIGHT = 1.7
_HEADING = 8
#: How far an edge bends from its midpoint toward the ring's center.
_BEND = 0.45


def information_diagram(
    joint: JointDistribution, *, base: float = 2, ax: "Axes | None" = None
) -> "Axes":
    """The entropies of two or three variables as circles, with the information in each region.

    Areas are not to scale: the middle of three, their co-information, can be negative.

    Parameters
    ----------
    joint : JointDistribution
        Of two or three variables.
    base : float, default 2
        The base of the logarithm: 2 gives bits.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = information_diagram(JointDistribution.from_counts([[98, 34], [20, 70]]))
    >>> ax.texts[-1].get_text().split()
    ['I(X;Y)', '0.198']
    """
    check_joint(joint, 2, 3)
    size = len(joint.names)
    names = dict(zip("XYZ", joint.names, strict=False))
    panel = Panel(ax, (5, 3.9 if size == 2 else 5.6))
    from matplotlib.patches import Circle

    ax = panel.ax
    radius = 9 * panel.font
    key = []
    for (letter, name), center, color in zip(names.items(), _CENTERS[size], COLORS, strict=False):
        x, y = radius * (np.array(center) + _PAD)
        ax.add_patch(Circle((x, y), radius, fc=(color, 0.25), ec=color))
        entropy = f"H({letter}) = {joint.entropy([name], base=base):.3f}"
        label = f"{letter}: {panel.cut(name, 0.35 * panel.width)}, {entropy}"
        key.append((swatch((color, 0.4), edgecolor=color), label))
    ax.set_axis_off()
    total = joint.entropy(base=base)
    panel.finish(f"H({','.join(names)}) = {total:.3f} {unit_name(base)}", key=key)

    width, height = radius * (np.max(_CENTERS[size], axis=0) + 1 + 2 * _PAD)
    font = panel.canvas(width, height)
    legible = max(font, min(1.4 * font, 6))  # a region has room for more than the drawing's scale
    for letters, middle in _REGIONS[size].items():
        x, y = radius * (np.array(middle) + _PAD)
        text = _region_text(joint, names, letters, base)
        ax.text(x, y, text, ha="center", va="center", size=legible)
    return ax


def _region_text(joint: JointDistribution, names: dict[str, Any], letters: str, base: float) -> str:
    """The formula and the value of the region that only the circles with these `letters` cover."""
    inside = [names[letter] for letter in letters]
    outside = [letter for letter in names if letter not in letters]
    given = [names[letter] for letter in outside]
    if len(inside) == 1:
        value = joint.conditional_entropy(inside, given=given, base=base)
    elif len(inside) == 2:
        value = joint.mutual_information(inside[:1], inside[1:], given=given, base=base)
    else:
        value = coinformation(joint, base=base)
    symbol = "H" if len(inside) == 1 else "I"
    condition = f"|{','.join(outside)}" if outside else ""
    return f"{symbol}({';'.join(letters)}{condition})\n{value:z.3f}"


def network(edges: Any, *, ax: "Axes | None" = None) -> "Axes":
    """The edges of `chow_liu_tree` or `aracne_network` on a ring, as wide as their information.

    Columns follow a depth-first walk, so a tree's edges never cross. Of too many edges, the
    strongest are shown.

    Parameters
    ----------
    edges : pandas.DataFrame
        One row for each edge, with `first`, `second` and `mutual_information`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from infotheory import chow_liu_tree
    >>> edges = chow_liu_tree({"a": [0, 1] * 20, "b": [1, 0] * 20})
    >>> network(edges).get_title()
    'Mutual information (bits)'
    """
    columns = ["first", "second", "mutual_information"]
    unit = frame_unit("edges", edges, columns, "chow_liu_tree or aracne_network")
    panel = Panel(ax, (11, 9))
    from matplotlib.lines import Line2D
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    ax = panel.ax
    em = panel.font
    most_a_side = max(1, int((panel.height / em - _HEADING) / _LABEL_HEIGHT))
    kept, neighbors = _strongest(edges[columns], 2 * most_a_side)
    labels = {name: panel.cut(name, 0.22 * panel.width) for name in _depth_first(neighbors)}
    margin = max(map(panel.measure, labels.values()), default=0) + em
    a_side = (len(labels) + 1) // 2
    height = max(_LABEL_HEIGHT * em * a_side, min(26 * em, panel.height - _HEADING * em))
    across = min(height, panel.width - 2 * margin - 8)
    panel.resize(max(across + 2 * margin + 8, 36 * em), height + 5 * em)
    values = [value for _, _, value in kept]

    def stroke(value: float) -> dict[str, Any]:
        share = value / (values[0] or 1)
        return {"lw": em * (0.06 + 0.5 * share), "color": COLORS[0], "alpha": 0.7}

    ax.set_axis_off()
    samples = dict.fromkeys([values[0], values[len(values) // 2], values[-1]] if values else [])
    panel.finish(
        f"Mutual information ({unit})",
        showing(len(kept), len(edges), "edges") if kept else "No edges",
        key=[(Line2D([], [], **stroke(value)), f"{value:.3f}") for value in samples],
    )
    font = panel.canvas(across + 2 * margin, height)
    center = np.array([margin + across / 2, height / 2])
    places = {}
    for i, (name, label) in enumerate(labels.items()):
        # Down the right side and up the left, at even heights so that level labels stay apart.
        side = 1 if i < a_side else -1
        sine = (2 * (i % a_side) + 1) / a_side - 1
        places[name] = center + side * np.array([across * np.sqrt(1 - sine**2), height * sine]) / 2
        x, y = places[name]
        ax.plot(x, y, "o", color=COLORS[1], ms=0.7 * font, zorder=3)
        ha = "left" if side > 0 else "right"
        ax.text(x + side * 0.7 * em, y, label, ha=ha, va="center", size=min(font, em))
    for a, b, value in kept:
        bend = (1 - _BEND) * (places[a] + places[b]) / 2 + _BEND * center
        path = Path([places[a], bend, places[b]], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        ax.add_patch(PathPatch(path, fill=False, **stroke(value)))
    return ax


def _strongest(edges: Any, most: int) -> tuple[list[tuple[Any, Any, float]], dict[Any, list[Any]]]:
    """The strongest edges that join at most so many columns, and each column's neighbors."""
    kept = []
    neighbors: dict[Any, list[Any]] = {}
    in_order = edges.sort_values("mutual_information", ascending=False, kind="stable")
    for a, b, value in in_order.head(_MOST_EDGES).itertuples(index=False):
        if len({*neighbors, a, b}) > most:
            break
        neighbors.setdefault(a, []).append(b)
        neighbors.setdefault(b, []).append(a)
        kept.append((a, b, max(value, 0)))
    return kept, neighbors


def _depth_first(neighbors: dict[Any, list[Any]]) -> Sequence[Any]:
    seen: dict[Any, None] = {}
    waiting = list(neighbors)[::-1]
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen[name] = None
            waiting += neighbors[name][::-1]
    return list(seen)
