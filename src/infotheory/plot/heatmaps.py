"""A joint distribution with its marginals, and the clustered matrix of mutual information."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit_name
from infotheory.distributions.joint import JointDistribution
from infotheory.plot.inputs import check_joint, frame_unit
from infotheory.plot.panel import Panel, largest, showing
from infotheory.plot.style import COLORS

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def joint(joint: JointDistribution, *, base: float = 2, ax: "Axes | None" = None) -> "Axes":
    """The probabilities of two variables as a heat map, with each marginal as bars beside it.

    Parameters
    ----------
    joint : JointDistribution
        Of two variables. The first runs down, and the second across.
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
    >>> joint(JointDistribution.from_counts([[98, 34], [20, 70]])).get_title()
    'Mutual information: 0.1979 bits'
    """
    check_joint(joint, 2)
    title = f"Mutual information: {joint.mutual_information(base=base):.4f} {unit_name(base)}"
    panel, margins = Panel(ax, (11, 11)), [joint.marginal([name]) for name in joint.names]
    kept = [
        largest(margin.probabilities, _levels(panel, side, 0.8))
        for margin, side in zip(margins, (panel.height, panel.width), strict=True)
    ]
    labels = [[m.outcomes[i] for i in k] for m, k in zip(margins, kept, strict=True)]
    values = np.array([[joint[row, column] for column in labels[1]] for row in labels[0]])
    rows, columns = values.shape
    panel.resize(min(330 + 26 * columns, panel.width), min(220 + 22 * rows, panel.height))
    ax = _heat_map(panel, values, labels[0], labels[1], "Probability", 0.8)
    down, across = (m.probabilities[k] for m, k in zip(margins, kept, strict=True))
    # The marginals take a fifth of each side, on one scale.
    tallest, right, above = max(down.max(), across.max()), columns * 1.02 - 0.5, -0.5 - rows * 0.02
    ax.barh(range(rows), down / tallest * columns * 0.23, 0.8, left=right, color=(COLORS[1], 0.5))
    ax.bar(
        range(columns), -across / tallest * rows * 0.23, 0.8, bottom=above, color=(COLORS[1], 0.5)
    )
    ax.set(xlim=(-0.5, columns * 1.25 - 0.5), ylim=(rows - 0.5, -0.5 - rows * 0.25))
    y, x = (panel.cut(name, 0.4 * min(panel.width, panel.height)) for name in joint.names)
    total = len(margins[0]) * len(margins[1])
    panel.finish(title, showing(values.size, total, "cells"), x=x, y=y)
    if _annotate(panel, values):
        style: dict[str, Any] = {"size": panel.font, "ha": "left", "va": "center"}
        room = ax.bbox.size * 72 / panel.figure.dpi / 5 / panel.font
        for row, share in enumerate(down if room[0] > 3.5 else []):
            ax.text(right + columns * 0.01, row, f"{share:.3f}", style)
        for column, share in enumerate(across if room[1] > 1.6 else []):
            ax.text(column, above - rows * 0.01, f"{share:.3f}", style, ha="center", va="bottom")
    return ax


def matrix(frame: Any, *, ax: "Axes | None" = None) -> "Axes":
    """The result of `mutual_information_matrix` as a heat map, with related columns together.

    The diagonal, which holds entropies, is grey and outside the colour scale. Of too many columns,
    those with the strongest link are shown.

    Parameters
    ----------
    frame : pandas.DataFrame
        A square table with the same labels on its rows and columns.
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
    >>> matrix(it.mutual_information_matrix(data)).get_title()
    'Mutual information (bits)'
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    unit = frame_unit("frame", frame, [], "mutual_information_matrix")
    if frame.empty or not frame.index.equals(frame.columns):
        raise ValueError(
            "frame lacks the same labels on its rows and columns; pass the result of "
            "mutual_information_matrix"
        )
    values = frame.to_numpy(float, copy=True)
    np.fill_diagonal(values, np.nan)
    links, panel = np.nan_to_num(values, posinf=0), Panel(ax, (12, 12))
    kept = largest(links.max(axis=1), _levels(panel, min(panel.width, panel.height), 1))
    if len(kept) > 2:
        distances = links.max() - links[np.ix_(kept, kept)][np.triu_indices(len(kept), 1)]
        kept = kept[leaves_list(linkage(distances, "average", optimal_ordering=True))]
    side = min(220 + 26 * len(kept), panel.height)
    panel.resize(side + 50, side)
    values, labels = values[np.ix_(kept, kept)], list(frame.index[kept])
    _heat_map(panel, values, labels, labels, unit, 1)
    panel.finish(f"Mutual information ({unit})", showing(len(kept), len(frame), "columns"))
    _annotate(panel, values, 2)
    return panel.ax


def _levels(panel: Panel, side: float, share: float) -> int:
    """How many labelled rows fit in the `share` of a side that labels and titles leave."""
    return max(2, int((0.74 * side / panel.font - 10) * share / 1.4))


def _heat_map(
    panel: Panel,
    values: Array,
    rows: Sequence[Any],
    columns: Sequence[Any],
    unit: str,
    share: float,
) -> "Axes":
    from matplotlib import colormaps

    ax, finite = panel.ax, values[np.isfinite(values)]
    colors = colormaps["Blues"].with_extremes(bad="#CCCCCC")
    low, high = finite.min(initial=0), finite.max(initial=0) or 1
    image = ax.imshow(values, colors, aspect="auto", vmin=low, vmax=high, interpolation="nearest")
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.04, share)))
    bar.set_label(unit, size=panel.font)
    bar.ax.tick_params(labelsize=panel.font)
    bar.ax.yaxis.offsetText.set_fontsize(panel.font)
    ax.set_yticks(range(len(rows)), [panel.cut(label, 0.24 * panel.width) for label in rows])
    labels = [panel.cut(label, 0.24 * panel.height) for label in columns]
    flat = max(map(panel.measure, labels)) < (0.74 * panel.width / len(labels)) * share * 0.7
    ax.set_xticks(range(len(labels)), labels, rotation=0 if flat else 90)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def _annotate(panel: Panel, values: Array, digits: int = 3) -> bool:
    """Write each value in its cell, if the cells are large enough."""
    ax, font = panel.ax, panel.font - 1
    cell = abs(np.diff(ax.transData.transform([(0, 0), (1, 1)]), axis=0)[0]) * 72 / panel.figure.dpi
    texts = {at: f"{v:z.{digits}f}" for at, v in np.ndenumerate(values) if np.isfinite(v)}
    if max(map(panel.measure, texts.values()), default=0) > cell[0] or 1.5 * font > cell[1]:
        return False
    low, high = ax.images[-1].get_clim()
    for (row, column), text in texts.items():
        color = "white" if values[row, column] > 0.4 * low + 0.6 * high else "black"
        ax.text(column, row, text, ha="center", va="center", size=font, color=color)
    return True
