"""The best single split of a column or a table."""

import dataclasses
from collections.abc import Hashable
from typing import Any

from infotheory._base.checks import unit
from infotheory.counts.samples import read_weights
from infotheory.data.columns import read_column
from infotheory.data.frames import (
    check_indexes,
    check_lengths,
    read_table,
    row_count,
    split_columns,
)
from infotheory.distributions.joint import JointDistribution
from infotheory.measures.gain import gini_gain, information_gain
from infotheory.trees.fitted import fit_tree
from infotheory.trees.growing import Growth, Training, read_classes


@dataclasses.dataclass(frozen=True)
class Split:
    """A split and its gain. Where no split is possible, the gain is 0 and the rest is None.

    Attributes
    ----------
    gain
        I(class; split), or the fall in Gini impurity under that criterion.
    threshold
        For numbers and dates: the greatest value that goes left.
    categories
        For categories: those that go left, with None for missing.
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

    Parameters
    ----------
    x
        A column of any kind, or a table of them. Missing values go to the better side.
    criterion, categorical_split, min_samples_leaf
        As in `TreeClassifier`.
    base, weights
        As in `entropy`.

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
    training = Training.prepare(table, read_classes("y", target), shares, None)
    growth = Growth(criterion, categorical_split, 1, min_samples_leaf=min_samples_leaf)
    fitted = fit_tree(training, growth, None)
    tree, joint = fitted.tree, fitted.joint(0)
    if tree.is_leaf[0]:
        return Split(None, 0.0, None, None, None, joint)
    gain = gini_gain(joint) if criterion == "gini" else information_gain(joint, base=base)
    name, categories = tree.features[tree.nodes["feature"][0]].name, tree.categories(1)
    if categories is not None:
        return Split(name, gain, None, categories, None, joint)
    return Split(name, gain, tree.threshold(0), None, bool(tree.nodes["fallback"][0] == 1), joint)
