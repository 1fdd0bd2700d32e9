"""Entropy against a class's share, gain against threshold, and loss against tree size."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_integer, plural, unit, unit_name
from infotheory.data.columns import as_ordered, read_column
from infotheory.distributions.marginal import Distribution
from infotheory.plot.inputs import fitted_model
from infotheory.plot.panel import Panel, showing
from infotheory.plot.style import COLORS
from infotheory.trees.splits import best_split, threshold_gains
from infotheory.trees.targets import read_classes
from infotheory.trees.validation import deciding_measure, error_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DASHES = ["-", "--", "-.", ":"]
#: For each measure that can choose a tree: the label of its axis, and how a value is worded.
_MEASURES = {
    "log_loss": ("Held-out log loss (bits)", "{:.3f} bits"),
    "squared_error": ("Held-out mean squared error", "squared error {:,.6g}"),
    "score": ("Held-out score", "score {:.4g}"),
    "accuracy": ("Held-out accuracy (%)", "{:.1%}"),
}


def entropy_curve(
    classes: int | Iterable[int] = 2, *, base: float = 2, ax: "Axes | None" = None
) -> "Axes":
    """Entropy against one class's share, the other classes sharing the rest evenly.

    Parameters
    ----------
    classes : int or list of int, default 2
        A number of classes, or a list of them for one curve each.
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

    Parameters
    ----------
    x : array-like
        Numbers or dates, one for each row.
    y : array-like
        The class of each row.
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
    >>> gain_curve([1, 2, 3, 4], ["no", "no", "yes", "yes"]).get_title()
    'Best: x ≤ 2.5, gain 1.0000 bits'
    """
    column = read_column("x", x)
    best = best_split(x, y, base=base)
    if as_ordered(column) is None:
        raise TypeError("x holds categories, which have no thresholds; use plot.split(y, x)")
    classes = read_classes("y", read_column("y", y))[0]
    thresholds, gains = threshold_gains(column, classes)
    if not len(thresholds) or best.feature is None:
        raise ValueError("x or y has one value only, so nothing splits; pass columns that vary")
    gains = gains / unit(base)
    missing = column.missing()
    absent = 0 if missing is None else int(missing.sum())

    panel = Panel(ax)
    label = getattr(x, "name", None)
    name = panel.cut("x" if label is None else label, panel.width / 3)
    axis = f"Threshold on {name}"
    if thresholds.dtype.kind == "m":
        thresholds = thresholds / np.timedelta64(1, "s")
        axis += " (seconds)"
    panel.ax.plot(thresholds, gains, color=COLORS[0], marker="." if len(gains) < 60 else "")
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


def pruning_curve(tree: Any, *, ax: "Axes | None" = None) -> "Axes":
    """The held-out score against leaves, for a tree fitted with ``ccp_alpha="cv"``.

    The score is the one that the tree was chosen by: log loss, squared error, or its `scoring`.
    The band is one standard error each way, and the chosen tree is marked.

    Parameters
    ----------
    tree : TreeClassifier or TreeRegressor
        Fitted with ``ccp_alpha="cv"``.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> from infotheory import TreeClassifier
    >>> X = [[i] for i in range(40)]
    >>> model = TreeClassifier(ccp_alpha="cv").fit(X, [0] * 20 + [1] * 20)
    >>> pruning_curve(model).get_xlabel()
    'Leaves'
    """
    model = fitted_model(tree)
    if model.curve is None:
        raise ValueError('tree has no pruning curve; fit it with ccp_alpha="cv"')
    curve = model.curve
    leaves = curve["leaves"]
    chosen = np.searchsorted(curve["ccp_alpha"], model.alpha)
    measure = deciding_measure(curve)
    score = curve[measure]
    error = curve[error_name(measure)]
    axis, wording = _MEASURES[measure]
    best = wording.format(score[chosen])
    if measure == "accuracy":
        score = 100 * score
        error = 100 * error
    panel = Panel(ax)
    ax = panel.ax
    ax.plot(leaves, score, color=COLORS[0], marker="." if len(leaves) < 60 else "")
    band = ax.fill_between(leaves, score - error, score + error, color=COLORS[0], alpha=0.2)
    _mark(ax, leaves[chosen], score[chosen])
    ticks = [m * 10**e for e in range(10) for m in (1, 2, 5) if m * 10**e <= leaves.max()]
    ax.set_xscale("log")
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.set_xticks([], minor=True)
    size = "1 leaf" if leaves[chosen] == 1 else f"{leaves[chosen]:,} leaves"
    return panel.finish(
        f"Chosen: {size}, {best}, at ccp_alpha {model.alpha:.4g}",
        x="Leaves",
        y=axis,
        key=[(band, "± 1 standard error")],
    )


def _mark(ax: "Axes", x: Any, y: float) -> None:
    ax.axvline(x, color=COLORS[5], ls=":", lw=1)
    ax.plot([x], [y], "o", color=COLORS[5])
