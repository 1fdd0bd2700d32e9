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

#: The share of each side that a joint's cells take. Its marginals have the rest.
_CELLS_SHARE = 0.8
#: As shares of the cells' side: the gap before a marginal, and its longest bar.
_MARGINAL_GAP = 0.02
_MARGINAL_BAR = 0.23
#: The share of a side that one label may take, and that labels and the colour bar leave.
_LABEL_SHARE = 0.24
_MAP_SHARE = 0.74
#: In points: a cell with room for its value, and what surrounds the cells.
_CELL = 26
_SURROUND = 220
#: A value so many times the next lower one is far out, as that of a copied column is.
_FAR_OUT = 2
#: Smaller p-values are drawn as this one, or they would leave all but the smallest pale.
_DECISIVE = 1e-6
#: The share of a colour scale from which white text reads better than black.
_DARK = 0.6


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
    panel = Panel(ax, (11, 11))
    down, across = (joint.marginal([name]) for name in joint.names)
    kept_rows = largest(down.probabilities, _levels(panel, panel.height, _CELLS_SHARE))
    kept_columns = largest(across.probabilities, _levels(panel, panel.width, _CELLS_SHARE))
    rows = [down.outcomes[i] for i in kept_rows]
    columns = [across.outcomes[i] for i in kept_columns]
    values = np.array([[joint[row, column] for column in columns] for row in rows])
    width = 1.5 * _SURROUND + _CELL * len(columns)
    height = _SURROUND + _CELL * len(rows)
    panel.resize(min(width, panel.width), min(height, panel.height))

    _heat_map(panel, values, rows, columns, "Probability", _CELLS_SHARE, values.max())
    row_shares = down.probabilities[kept_rows]
    column_shares = across.probabilities[kept_columns]
    right, above = _draw_marginals(panel.ax, row_shares, column_shares)
    y, x = (panel.cut(name, 0.4 * min(panel.width, panel.height)) for name in joint.names)
    panel.finish(title, showing(values.size, len(down) * len(across), "cells"), x=x, y=y)
    if _annotate(panel, values):
        ems_across, ems_down = panel.axes_size() * (1 - _CELLS_SHARE) / panel.font
        style: dict[str, Any] = {"size": panel.font}
        if ems_across > 3.5:  # room for five characters
            inset = len(columns) * _MARGINAL_GAP / 2
            for row, share in enumerate(row_shares):
                panel.ax.text(right + inset, row, f"{share:.3f}", style, ha="left", va="center")
        if ems_down > 1.6:  # room for a line
            for column, share in enumerate(column_shares):
                panel.ax.text(column, above, f"{share:.3f}", style, ha="center", va="bottom")
    return panel.ax


def _draw_marginals(ax: "Axes", row_shares: Array, column_shares: Array) -> tuple[float, float]:
    """Draw bars on one scale, right of the cells and above them. Gives where each set starts."""
    rows = len(row_shares)
    columns = len(column_shares)
    scale = _MARGINAL_BAR / max(row_shares.max(), column_shares.max())
    right = columns * (1 + _MARGINAL_GAP) - 0.5
    above = -rows * _MARGINAL_GAP - 0.5
    color = (COLORS[1], 0.5)
    ax.barh(range(rows), row_shares * scale * columns, 0.8, left=right, color=color)
    ax.bar(range(columns), -column_shares * scale * rows, 0.8, bottom=above, color=color)
    ax.set_xlim(-0.5, columns / _CELLS_SHARE - 0.5)
    ax.set_ylim(rows - 0.5, rows - rows / _CELLS_SHARE - 0.5)
    return right, above


def matrix(frame: Any, *, ax: "Axes | None" = None) -> "Axes":
    """The result of `mutual_information_matrix` as a heat map, with related columns together.

    The diagonal, which holds entropies, is grey and outside the colour scale. So that a copied
    column does not leave all else pale, the scale stops short of a few values far above the rest,
    and those are orange. Of too many columns, those with the strongest link are shown. P-values
    and q-values are drawn as −log10, on a fixed scale that ends at one in a million.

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
    title = f"Mutual information ({unit})"
    is_test = unit in ("pvalue", "qvalue")
    most = -np.log10(_DECISIVE)
    if is_test:  # so that the most significant pairs are the darkest
        values = -np.log10(np.maximum(values, _DECISIVE)) + 0.0
        unit = f"−log10 {unit[0]}, up to {most:.0f}"
        title = f"Significance of mutual information ({unit})"
    np.fill_diagonal(values, np.nan)
    links = np.nan_to_num(values, posinf=0)
    panel = Panel(ax, (12, 12))
    kept = largest(links.max(axis=1), _levels(panel, min(panel.width, panel.height), 1))
    if len(kept) > 2:
        distances = links.max() - links[np.ix_(kept, kept)][np.triu_indices(len(kept), 1)]
        kept = kept[leaves_list(linkage(distances, "average", optimal_ordering=True))]
    side = min(_SURROUND + _CELL * len(kept), panel.height)
    panel.resize(side + 2 * _CELL, side)  # and the colour bar
    values = values[np.ix_(kept, kept)]
    labels = list(frame.index[kept])
    top = most if is_test else _top_of_scale(links[np.ix_(kept, kept)])
    _heat_map(panel, values, labels, labels, unit, 1, top)
    panel.finish(title, showing(len(kept), len(frame), "columns"))
    _annotate(panel, values, 2)
    return panel.ax


def _top_of_scale(links: Array) -> float:
    """The largest link, but for a few that lie far above all the others."""
    descending = np.sort(links[np.triu_indices(len(links), 1)])[::-1]
    # A few is a link for every third column. More than that are the structure itself.
    leading = descending[: len(links) // 3 + 1]
    gaps = np.flatnonzero((leading[:-1] > _FAR_OUT * leading[1:]) & (leading[1:] > 0))
    if len(gaps) and len(links) > 3:
        return float(leading[gaps[-1] + 1])
    return float(descending.max(initial=0))


def _levels(panel: Panel, side: float, share: float) -> int:
    """How many labelled rows fit in the `share` of a side that labels and titles leave."""
    return max(2, int((_MAP_SHARE * side / panel.font - 10) * share / 1.4))


def _heat_map(
    panel: Panel,
    values: Array,
    rows: Sequence[Any],
    columns: Sequence[Any],
    unit: str,
    share: float,
    top: float,
) -> None:
    """Draw cells on `share` of each side, coloured on a scale that ends at `top`."""
    from matplotlib import colormaps

    ax = panel.ax
    finite = values[np.isfinite(values)]
    colors = colormaps["Blues"].with_extremes(bad="#CCCCCC", over=COLORS[5])
    low = finite.min(initial=0)
    high = top if top > 0 else 1
    image = ax.imshow(values, colors, aspect="auto", vmin=low, vmax=high, interpolation="nearest")
    extend = "max" if (finite > high).any() else "neither"
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.04, 0, 0.04, share)), extend=extend)
    bar.set_label(unit, size=panel.font)
    bar.ax.tick_params(labelsize=panel.font)
    bar.ax.yaxis.offsetText.set_fontsize(panel.font)
    ax.set_yticks(
        range(len(rows)), [panel.cut(label, _LABEL_SHARE * panel.width) for label in rows]
    )
    labels = [panel.cut(label, _LABEL_SHARE * panel.height) for label in columns]
    cell_width = _MAP_SHARE * panel.width * share / len(labels)
    flat = max(map(panel.measure, labels)) < 0.7 * cell_width
    ax.set_xticks(range(len(labels)), labels, rotation=0 if flat else 90)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _annotate(panel: Panel, values: Array, digits: int = 3) -> bool:
    """Write each value in its cell, if the cells are large enough."""
    ax = panel.ax
    font = panel.font - 1
    cells = np.abs([np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim())])
    cell_width, cell_height = panel.axes_size() / cells
    texts = {at: f"{v:z.{digits}f}" for at, v in np.ndenumerate(values) if np.isfinite(v)}
    if max(map(panel.measure, texts.values()), default=0) > cell_width or 1.5 * font > cell_height:
        return False
    low, high = ax.images[-1].get_clim()
    for (row, column), text in texts.items():
        color = "white" if values[row, column] > low + _DARK * (high - low) else "black"
        ax.text(column, row, text, ha="center", va="center", size=font, color=color)
    return True
