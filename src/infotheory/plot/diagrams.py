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
_MOST_EDGES = 300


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
    total, size = joint.entropy(base=base), len(joint.names)
    names = dict(zip("XYZ", joint.names, strict=False))
    panel, key = Panel(ax, (5, 3.9 if size == 2 else 5.6)), []
    from matplotlib.patches import Circle

    ax, radius = panel.ax, 9 * panel.font
    for (letter, name), center, color in zip(names.items(), _CENTERS[size], COLORS, strict=False):
        x, y = radius * (np.array(center) + 0.02)
        ax.add_patch(Circle((x, y), radius, fc=(color, 0.25), ec=color))
        entropy = f"H({letter}) = {joint.entropy([name], base=base):.3f}"
        label = f"{letter}: {panel.cut(name, 0.35 * panel.width)}, {entropy}"
        key.append((swatch((color, 0.4), edgecolor=color), label))
    ax.set_axis_off()
    panel.finish(f"H({','.join(names)}) = {total:.3f} {unit_name(base)}", key=key)
    font = panel.canvas(3.04 * radius, (_CENTERS[size][-1][1] + 1.04) * radius)
    for letters, (x, y) in _REGIONS[size].items():
        inside, outside = [names[v] for v in letters], [v for v in names if v not in letters]
        given = [names[v] for v in outside]
        if len(inside) == 1:
            value = joint.conditional_entropy(inside, given=given, base=base)
        elif len(inside) == 2:
            value = joint.mutual_information(inside[:1], inside[1:], given=given, base=base)
        else:
            value = coinformation(joint, base=base)
        formula = ";".join(letters) + "|" * bool(outside) + ",".join(outside)
        text = f"{'H' if len(inside) == 1 else 'I'}({formula})\n{value:z.3f}"
        at = radius * (x + 0.02), radius * (y + 0.02)
        ax.text(*at, text, ha="center", va="center", size=max(font, min(1.4 * font, 6)))
    return ax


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

    ax, em, kept = panel.ax, panel.font, []
    most = 2 * max(1, int((panel.height / em - 8) / 1.7))
    neighbors: dict[Any, list[Any]] = {}
    strongest = edges[columns].sort_values(columns[2], ascending=False, kind="stable")
    for a, b, value in strongest.head(_MOST_EDGES).itertuples(index=False):
        if len({*neighbors, a, b}) > most:
            break
        neighbors.setdefault(a, []).append(b)
        neighbors.setdefault(b, []).append(a)
        kept.append((a, b, max(value, 0)))
    labels = {name: panel.cut(name, 0.22 * panel.width) for name in _depth_first(neighbors)}
    half, margin = (len(labels) + 1) // 2, max(map(panel.measure, labels.values()), default=0) + em
    height = max(1.7 * em * half, min(26 * em, panel.height - 8 * em))
    across = min(height, panel.width - 2 * margin - 8)
    panel.resize(max(across + 2 * margin + 8, 36 * em), height + 5 * em)
    top = kept[0][2] if kept else 0

    def stroke(value: float) -> dict[str, Any]:
        return {"lw": em * (0.06 + 0.5 * value / (top or 1)), "color": COLORS[0], "alpha": 0.7}

    ax.set_axis_off()
    samples = dict.fromkeys(kept[i][2] for i in (0, len(kept) // 2, -1) if kept)
    panel.finish(
        f"Mutual information ({unit})",
        showing(len(kept), len(edges), "edges") if kept else "No edges",
        key=[(Line2D([], [], **stroke(value)), f"{value:.3f}") for value in samples],
    )
    font, places = panel.canvas(across + 2 * margin, height), {}
    center = np.array([margin + across / 2, height / 2])
    for i, (name, label) in enumerate(labels.items()):
        # Down the right side and up the left, at even heights so that level labels stay apart.
        side, y = 1 - 2 * (i // half), (2 * (i % half) + 1) / half - 1
        x, y = places[name] = (
            center + side * np.array([across * np.sqrt(1 - y * y), height * y]) / 2
        )
        ax.plot(x, y, "o", color=COLORS[1], ms=0.7 * font, zorder=3)
        ha = "left" if side > 0 else "right"
        ax.text(x + side * 0.7 * em, y, label, ha=ha, va="center", size=min(font, em))
    for a, b, value in kept:
        bend = 0.55 * (places[a] + places[b]) / 2 + 0.45 * center
        path = Path([places[a], bend, places[b]], [Path.MOVETO, Path.CURVE3, Path.CURVE3])
        ax.add_patch(PathPatch(path, fill=False, **stroke(value)))
    return ax


def _depth_first(neighbors: dict[Any, list[Any]]) -> Sequence[Any]:
    seen: dict[Any, None] = {}
    waiting = list(neighbors)[::-1]
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen[name] = None
            waiting += neighbors[name][::-1]
    return list(seen)
