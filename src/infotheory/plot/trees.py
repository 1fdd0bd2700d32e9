"""A split as parent and children, and a whole tree."""

import heapq
import re
from collections.abc import Hashable, Sequence
from operator import getitem
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, unit_name
from infotheory._base.display import percent
from infotheory.counts.contingency import Contingency
from infotheory.counts.tabulating import tabulate_labeled
from infotheory.data.variables import SampleOptions
from infotheory.distributions.marginal import Distribution
from infotheory.measures.gain import verify_gain
from infotheory.measures.splits import read_split
from infotheory.plot.boxes import Box, arrange, brief, capacity, draw, walk
from infotheory.plot.inputs import fitted_model
from infotheory.plot.panel import Panel, largest, showing
from infotheory.trees.fitted import FittedTree
from infotheory.trees.splits import Split

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BRANCHES = 8
#: A box shows a mean with this many digits fewer than the rules do.
_DIGITS_SPARED = 2


def split(
    y: Any = None,
    split: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    categorical: bool = False,
    ax: "Axes | None" = None,
) -> "Axes":
    """A parent and its children, each with its class counts and entropy, under the gain.

    Parameters
    ----------
    y : array-like, JointDistribution or Split, optional
        The class of each row; or a joint of classes and branches; or the result of `best_split`.
    split : array-like, optional
        The branch of each row.
    children : array-like, optional
        Class counts, with one row for each branch, in place of `y` and `split`.
    parent : array-like, optional
        The parent's class counts, which must be the sum of `children`.
    target : hashable, optional
        The name of the class, where `y` is a joint.
    base : float, default 2
        The base of the logarithm: 2 gives bits.
    weights : array-like, optional
        The weight of each row.
    missing : {"raise", "drop", "category"}, default "raise"
        Whether missing values are refused, left out with their rows, or counted as a label.
    categorical : bool, default False
        True says that the values are labels, whatever they look like.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default, in a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> split(children=[[98, 34], [20, 70]]).get_title()
    'Gain = 0.9971 − 0.7992 = 0.1979 bits'
    """
    found = isinstance(y, Split)
    if found:
        y = y.joint
    gain = verify_gain(
        y,
        split,
        children=children,
        parent=parent,
        target=target,
        base=base,
        weights=weights,
        missing=missing,
        categorical=categorical,
    )
    options = SampleOptions(weights=weights, missing=missing, categorical=categorical)
    variables = read_split(y, split, None, children, parent, target, None, options)
    table = tabulate_labeled(variables)
    classes, of_class = _levels(table, variables.groups[0])
    labels, of_branch = _levels(table, variables.groups[1])
    if children is not None:
        classes = [f"class {label}" for label in classes]
        labels = [f"branch {label}" for label in labels]
    masses = table.counts.astype(float)
    units = unit_name(base)

    def box(label: Any, heading: str, branches: Any, folded: bool = False) -> Box:
        counts = np.bincount(of_class, masses * np.isin(of_branch, branches), len(classes))
        entropy = Distribution.from_counts(counts).entropy(base=base)
        heading = heading or f"{percent(counts.sum() / masses.sum())} of rows"
        return Box(label, heading, counts, "pooled" if folded else f"H = {entropy:.4f}", folded)

    panel = Panel(ax, (11, 4))
    root = box("", "Parent", np.arange(len(labels)))
    shown, rest = _branches(np.bincount(of_branch, masses), capacity(panel)[0])
    root.children = [box(_tidy(labels[b]) if found else labels[b], "", b) for b in shown]
    root.children += [box(f"{len(rest):,} more", "", rest, True)] if len(rest) else []
    working = f"{gain.parent_entropy:.4f} − {gain.conditional_entropy:.4f}"
    title = f"Gain = {working} = {gain.mutual_information:.4f} {units}"
    return draw(panel, root, classes, title, showing(len(shown), len(labels), "branches"))


def tree(tree: Any, *, max_depth: int | None = None, ax: "Axes | None" = None) -> "Axes":
    """A fitted tree, with each node's class counts or mean, and each split's gain.

    The heaviest nodes are opened first, while there is room; a dashed box has more below it.
    Thresholds are rounded to six digits, and `tree.rules()` has them in full.

    Parameters
    ----------
    tree : TreeClassifier or TreeRegressor
        A fitted tree.
    max_depth : int, optional
        The deepest level to draw; the root is 0. Giving it lets a new figure grow far larger.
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
    >>> model = TreeClassifier().fit(X, [0] * 20 + [1] * 20)
    >>> tree(model).get_title()
    'Class counts, and gain in bits'
    """
    model = fitted_model(tree)
    nodes = model.tree.nodes
    if max_depth is not None:
        max_depth = check_integer("max_depth", max_depth, 0)
    panel = Panel(ax, (14, 10) if max_depth is None else (64, 24))
    across, down = capacity(panel)
    deepest = down - 1
    if max_depth is not None:
        deepest = min(deepest, max_depth)
    root = _node(model, 0)
    boxes = {0: root}
    waiting = [(0.0, 0)]
    while waiting:
        _, node = heapq.heappop(waiting)
        if model.tree.is_leaf[node] or nodes["depth"][node] >= deepest:
            continue
        children = model.tree.children(node)
        shown, rest = (children[part] for part in _branches(nodes["weight"][children], across))
        box = boxes[node]
        box.children = [_node(model, child) for child in shown]
        if len(rest):
            box.children.append(_pooled(model, rest))
        if np.ptp(arrange(root)) + 1 > across:
            box.children = []
            continue
        box.folded = False
        for child, opened in zip(shown, box.children, strict=False):
            boxes[child] = opened
            heapq.heappush(waiting, (-nodes["weight"][child], child))
    titles = [
        f"Class counts, and gain in {'Gini impurity' if model.criterion == 'gini' else 'bits'}"
    ]
    if model.tree.has_amounts:
        titles = [
            "Mean, number of rows, and gain in bits",
            "Bars run from the least mean shown to the greatest",
        ]
        _fill_bars([box for box, _, _ in walk(root)], model.tree.scale)
    return draw(panel, root, model.classes, *titles, showing(len(boxes), len(nodes), "nodes"))


def _node(model: FittedTree, node: int) -> Box:
    tree = model.tree
    branch = _tidy(model.branch(node)) if node else ""
    if (categories := tree.categories(node)) is not None:
        branch = ", ".join("missing" if c is None else str(c) for c in categories)
    counts = model.counts[node]
    record = tree.nodes[node]
    if not tree.is_leaf[node]:
        gain = (tree.gaussian_bits if tree.has_amounts else tree.gains)[node]
        note = "gain ∞" if gain == np.inf else f"gain {gain:.3f}"
        box = Box(branch, model.feature_name(node), counts, note, folded=True)
    elif tree.has_amounts:
        deviation = np.sqrt(record["impurity"]) * tree.scale
        box = Box(
            branch, _mean(model, record["prediction"]), counts, f"sd {_rounded(deviation, 3)}"
        )
    else:
        best = int(record["prediction"])
        box = Box(
            branch, model.classes[best], counts, percent(counts[best] / counts.sum()), tint=best
        )
    if tree.has_amounts:
        box.summary = f"n={brief(record['weight'])}"
        if not tree.is_leaf[node]:  # a leaf has its mean as its heading
            box.summary = f"{_mean(model, record['prediction'])}, {box.summary}"
        box.level = record["prediction"]
    return box


def _pooled(model: FittedTree, nodes: Array) -> Box:
    """One box for the branches that have no room for their own."""
    box = Box(f"{len(nodes):,} more", "…", model.counts[nodes].sum(axis=0), "pooled", folded=True)
    if model.tree.has_amounts:
        records = model.tree.nodes[nodes]
        weight = records["weight"].sum()
        box.level = records["prediction"] @ (records["weight"] / weight)
        box.summary = f"{_mean(model, box.level)}, n={brief(weight)}"
    return box


def _fill_bars(boxes: Sequence[Box], scale: float) -> None:
    """Turn each box's level from its mean into its place among the means, from 0 to 1."""
    means = np.array([box.level for box in boxes]) / scale
    for box, level in zip(boxes, (means - means.min()) / (np.ptp(means) or 1), strict=True):
        box.level = level


def _mean(model: FittedTree, value: float) -> str:
    return _rounded(value, model.mean_digits - _DIGITS_SPARED)


def _rounded(value: float, digits: int) -> str:
    """To these significant digits, without an exponent for an everyday size."""
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e9 else f"{value:,.{digits}g}"


def _tidy(condition: str) -> str:
    """`condition` with its threshold, if it has one, rounded."""

    def rounded(match: re.Match[str]) -> str:
        number = match[2] if "." not in match[2] else f"{float(match[2]):.6g}"
        return f"{match[1].replace('<=', '≤')} {number}"

    return re.sub(r"(<=|>) (-?\d+(?:\.\d+)?(?:e[-+]\d+)?)", rounded, condition)


def _branches(sizes: Array, room: int) -> tuple[Array, Array]:
    """The branches that get a box each, and those that share the last."""
    room = min(room, _MOST_BRANCHES)
    shown = largest(sizes, room if len(sizes) <= room else room - 1)
    return shown, np.setdiff1d(np.arange(len(sizes)), shown)


def _levels(table: Contingency, axes: Sequence[int]) -> tuple[list[Any], Array]:
    """The labels that occur on these axes, and each cell's position among them."""
    codes, position = np.unique(table.codes[list(axes)], axis=1, return_inverse=True)
    alphabets = [table.alphabets[axis].labels for axis in axes]
    labels = [tuple(map(getitem, alphabets, row)) for row in codes.T]
    return [label[0] if len(axes) == 1 else label for label in labels], position.ravel()
