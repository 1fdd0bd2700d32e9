"""The best single split of a column or a table."""

import dataclasses
from collections.abc import Hashable
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory._base.pickling import Stored
from infotheory.counts.formulas import count_log_count
from infotheory.data.columns import Column, read_column
from infotheory.data.frames import (
    check_indexes,
    check_lengths,
    read_table,
    row_count,
    split_columns,
)
from infotheory.data.weights import read_weights
from infotheory.distributions.joint import JointDistribution
from infotheory.measures.gain import gini_gain, information_gain
from infotheory.trees.features import midpoints, rank_columns
from infotheory.trees.fitting import fit_tree
from infotheory.trees.growing import Growth, Training
from infotheory.trees.impurities import ENTROPY, GINI, get_criterion
from infotheory.trees.layout import MISSING, RANK_SHIFT, ROW
from infotheory.trees.targets import read_classes
from infotheory.trees.thresholds import cut_purities, differ, missing_first


@dataclasses.dataclass(frozen=True)
class Split(Stored):
    """A split and its gain. Where no split is possible, the gain is 0 and the rest is None.

    Attributes
    ----------
    feature
        The name of the column that is split.
    gain
        I(class; split), or the fall in Gini impurity under that criterion.
    threshold
        For numbers, dates and ordered categoricals: the greatest value that goes left.
    categories
        For other categories: those that go left, with None for missing.
    missing_left
        Whether missing numbers go left.
    joint
        The counts of ``"split"`` and ``"class"``.
    """

    feature: Hashable
    gain: float
    threshold: Any
    categories: tuple[Any, ...] | None
    missing_left: bool | None
    joint: JointDistribution = dataclasses.field(repr=False)


def best_split(
    x: Any,
    y: Any,
    *,
    criterion: str = "entropy",
    categorical_split: str = "binary",
    min_samples_leaf: float = 1,
    base: float = 2,
    weights: Any = None,
) -> Split:
    """The split of `x` that tells most of the classes `y`, as at the root of a `TreeClassifier`.

    It maximizes the gain I(class; branch) = H(class) - H(class | branch) over the thresholds on
    numbers and dates, and the groupings of categories.

    Parameters
    ----------
    x
        A column of any kind, or a table of them. Missing values go to the better side.
    y
        The class of each row.
    criterion
        ``"entropy"`` maximizes the information gain, and ``"gini"`` the fall in Gini impurity.
        ``"gain_ratio"`` compares the columns' best splits by their gain over H(branch).
    categorical_split
        ``"binary"`` makes two groups of categories; ``"multiway"`` gives each a branch.
    min_samples_leaf
        The fewest rows that a branch may have; a float up to 1 is a share of all rows.
    base
        The base of the logarithm in the gain: 2 gives bits, and ``math.e`` nats.
    weights
        How much each row counts. By default each counts once.

    Returns
    -------
    Split
        The column, its threshold or categories, the gain, and the joint of branch and class.

    Raises
    ------
    ValueError
        If the lengths differ, an option is invalid, or `y` holds amounts or missing values.

    References
    ----------
    Breiman, Friedman, Olshen and Stone (1984), *Classification and Regression Trees*.

    Examples
    --------
    >>> split = best_split([1, 2, 3, 4], ["no", "no", "yes", "yes"])
    >>> split.threshold, split.gain
    (2.5, 1.0)
    >>> best_split(["red", "green", "blue", "red"], [0, 1, 0, 0]).categories
    ('blue', 'red')
    """
    unit(base)
    check_indexes({"x": x, "y": y})
    single = split_columns("x", x) is None
    table = read_table("x", {getattr(x, "name", None) or "x": x} if single else x)
    target = read_column("y", y)
    check_lengths("x", row_count(table), "y", len(target.values))
    shares = read_weights(weights, {"x": x, "y": y}, row_count(table))
    growth = Growth(criterion, categorical_split, 1, min_samples_leaf=min_samples_leaf)
    training = Training.prepare(table, read_classes("y", target), shares, None, growth.keeps_order)
    fitted = fit_tree(training, growth, None)
    tree = fitted.tree
    joint = fitted.joint(0)
    if tree.is_leaf[0]:
        return Split(None, 0.0, None, None, None, joint)
    is_gini = get_criterion(criterion).impurity == GINI
    gain = gini_gain(joint) if is_gini else information_gain(joint, base=base)
    root = tree.nodes[0]
    left_child = 1
    name = tree.features[root["feature"]].name
    categories = tree.categories(left_child)
    if categories is not None:
        return Split(name, gain, None, categories, None, joint)
    return Split(name, gain, tree.threshold(0), None, bool(root["fallback"] == left_child), joint)


def threshold_gains(column: Column, classes: Array) -> tuple[Array, Array]:
    """Every threshold between the known values of a column, and its gain in nats about `classes`.

    `column` holds numbers or dates, whose missing values go to the better side, and `classes`
    holds codes from 0.
    """
    ranked = rank_columns({"x": column}, 1)
    entries = ranked.entries[0]
    known = entries[entries >> RANK_SHIFT != MISSING]
    (cuts,) = differ(known[:-1], known[1:]).nonzero()
    table = count_log_count(len(entries))

    def purities(lines: Array) -> Array:
        return np.asarray(cut_purities(classes[lines & ROW], None, ENTROPY, table)[0][0])

    best = purities(ranked.entries)[cuts]
    if len(known) < len(entries):
        rotated, absent = missing_first(ranked.entries)
        best = np.maximum(best, purities(rotated)[cuts + absent])
    unsplit = table[np.bincount(classes)].sum() - table[len(entries)]
    values = ranked.columns[0].values[known & ROW]
    thresholds = midpoints(values[cuts], values[cuts + 1], ranked.features[0].exact is not None)
    return thresholds, np.maximum(best - unsplit, 0) / len(entries)
