"""Entropy against a class's share, gain against threshold, and accuracy against tree size."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, plural, unit, unit_name
from infotheory.counts.formulas import count_log_count
from infotheory.data.columns import read_column
from infotheory.distributions.marginal import Distribution
from infotheory.plot.inputs import fitted_model
from infotheory.plot.panel import Panel, showing
from infotheory.plot.style import COLORS
from infotheory.trees.features import midpoints, rank_columns
from infotheory.trees.growing import read_classes
from infotheory.trees.scan import MISSING, ROW
from infotheory.trees.splits import best_split

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DASHES = ["-", "--", "-.", ":"]


def entropy_curve(
    classes: int | Iterable[int] = 2, *, base: float = 2, ax: "Axes | None" = None
) -> "Axes":
    """Entropy against one class's share, the other classes sharing the rest evenly.

    `classes` is a number of classes, or a list of them for one curve each.

    Examples
    --------
    >>> entropy_curve([2, 6]).get_ylabel()
    'Entropy (bits)'
    """
    nats = unit(base)
    listed = classes if isinstance(classes, Iterable) else [classes]
    sizes = [check_integer("classes", size, 2) for size in listed]
    if not sizes:
        raise ValueError("classes is empty; pass a number of classes, or a list of them")
    panel, key = Panel(ax), []
    for i, (size, color) in enumerate(zip(sizes, COLORS, strict=False)):
        shares = np.union1d(np.sin(np.linspace(0, np.pi / 2, 121)) ** 2, [1 / size])
        # By the chain rule: whether it is that class, and if not, which of the others.
        whether = [Distribution.from_counts([p, 1 - p]).entropy(base=base) for p in shares]
        entropies = whether + (1 - shares) * np.log(size - 1.0) / nats
        peak = int(np.searchsorted(shares, 1 / size))
        (line,) = panel.ax.plot(
            shares, entropies, color=color, ls=_DASHES[i % 4], marker="o", ms=4, markevery=[peak]
        )
        key.append((line, f"{size:,} classes: {entropies[peak]:.3f}"))
    panel.ax.set(xlim=(0, 1), ylim=(0, None))
    return panel.finish(
        "Entropy peaks where the classes are even",
        showing(len(key), len(sizes), "curves"),
        x="Share of one class",
        y=f"Entropy ({unit_name(base)})",
        key=key,
    )


def gain_curve(x: Any, y: Any, *, base: float = 2, ax: "Axes | None" = None) -> "Axes":
    """The gain about classes `y` of each threshold on numbers or dates `x`, with the best marked.

    Missing values of `x` go to the better side, as in `best_split`.

    Examples
    --------
    >>> gain_curve([1, 2, 3, 4], ["no", "no", "yes", "yes"]).get_title()
    'Best: x ≤ 2.5, gain 1.0000 bits'
    """
    column = read_column("x", x)
    best = best_split(x, y, base=base)
    ranked = rank_columns({"x": column}, 1)
    if ranked.features[0].levels is not None:
        raise TypeError("x holds categories, which have no thresholds; use plot.split(y, x)")
    rows, ranks = ranked.entries[0] & ROW, ranked.entries[0] >> 32
    known = int(np.count_nonzero(ranks != MISSING))
    cuts = np.flatnonzero(np.diff(ranks[:known])) + 1
    if not len(cuts) or best.feature is None:
        raise ValueError("x or y has one value only, so nothing splits; pass columns that vary")
    classes = read_classes("y", read_column("y", y))[0][rows]
    gains, absent = _gains(classes)[cuts], len(rows) - known
    if absent:
        gains = np.maximum(gains, _gains(np.roll(classes, absent))[cuts + absent])
    values = ranked.columns[0].values[rows]
    thresholds = midpoints(values[cuts - 1], values[cuts], ranked.features[0].exact is not None)

    panel, label = Panel(ax), getattr(x, "name", None)
    name = panel.cut("x" if label is None else label, panel.width / 3)
    axis, gains = f"Threshold on {name}", gains / unit(base)
    if thresholds.dtype.kind == "m":
        thresholds, axis = thresholds / np.timedelta64(1, "s"), f"{axis} (seconds)"
    panel.ax.plot(thresholds, gains, color=COLORS[0], marker="." if len(cuts) < 60 else "")
    if isinstance(best.threshold, float) and best.threshold == np.inf:
        rule = f"{name} is missing"
        panel.ax.axhline(best.gain, color=COLORS[5], ls=":")
    else:
        rule = f"{name} ≤ {_threshold(best.threshold)}"
        _mark(panel.ax, thresholds[np.argmax(gains >= gains.max() - 1e-12)], best.gain)
    panel.ax.set_ylim(bottom=0)
    return panel.finish(
        f"Best: {rule}, gain {best.gain:.4f} {unit_name(base)}",
        f"{plural(absent, 'missing value')} on the better side" if absent else "",
        x=axis,
        y=f"Gain ({unit_name(base)})",
    )


def _threshold(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, "auto"))
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _gains(classes: Array) -> Array:
    """The gain in nats of cutting before each row, from running sums of c ln c."""
    table, order = count_log_count(len(classes)), classes.argsort(kind="stable")
    sizes, earlier = np.bincount(classes), np.empty(len(classes), np.int64)
    earlier[order] = np.arange(len(classes)) - (sizes.cumsum() - sizes)[classes[order]]
    steps = np.diff(table)
    moved = np.append(0, (steps[earlier] - steps[sizes[classes] - 1 - earlier]).cumsum())
    return np.asarray(np.maximum(moved + table[-1] - table - table[::-1], 0) / len(classes))


def pruning_curve(tree: Any, *, ax: "Axes | None" = None) -> "Axes":
    """Held-out accuracy against leaves, for a `TreeClassifier` fitted with ``ccp_alpha="cv"``.

    The band is one standard error each way, and the chosen tree is marked.
    """
    model = fitted_model(tree)
    if model.curve is None:
        raise ValueError('tree has no pruning curve; fit it with ccp_alpha="cv"')
    leaves, chosen = model.curve["leaves"], np.searchsorted(model.curve["ccp_alpha"], model.alpha)
    accuracy, error = 100 * model.curve["accuracy"], 100 * model.curve["standard_error"]
    panel = Panel(ax)
    ax = panel.ax
    ax.plot(leaves, accuracy, color=COLORS[0], marker="." if len(leaves) < 60 else "")
    band = ax.fill_between(leaves, accuracy - error, accuracy + error, color=COLORS[0], alpha=0.2)
    _mark(ax, leaves[chosen], accuracy[chosen])
    ticks = [m * 10**e for e in range(10) for m in (1, 2, 5) if m * 10**e <= leaves.max()]
    ax.set_xscale("log")
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.set_xticks([], minor=True)
    size = "1 leaf" if leaves[chosen] == 1 else f"{leaves[chosen]:,} leaves"
    return panel.finish(
        f"Chosen: {size}, {accuracy[chosen]:.1f}%, at ccp_alpha {model.alpha:.4g}",
        x="Leaves",
        y="Held-out accuracy (%)",
        key=[(band, "± 1 standard error")],
    )


def _mark(ax: "Axes", x: Any, y: float) -> None:
    ax.axvline(x, color=COLORS[5], ls=":", lw=1)
    ax.plot([x], [y], "o", color=COLORS[5])
