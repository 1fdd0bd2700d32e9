"""A pruned tree with any class counts, and the ways to read it: frame, joints and rules."""

import dataclasses
import functools
import math
import sys
from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer
from infotheory._base.display import printable
from infotheory.counts.contingency import Contingency
from infotheory.data.frequencies import as_counts
from infotheory.distributions.joint import JointDistribution, named_joint
from infotheory.trees.impurities import get_criterion
from infotheory.trees.integrity import reading_state, require
from infotheory.trees.layout import LEAF
from infotheory.trees.tree import Tree

if TYPE_CHECKING:
    import pandas as pd

#: Rules below this depth are indented no further, and show their depth as a number.
_DEEPEST_INDENT = 40
#: Significant digits of a mean, beyond those that all nodes share.
_DIGITS = 6


@dataclasses.dataclass(frozen=True)
class FittedTree:
    """What fitting finds. The estimators, `best_split` and the plots all read this."""

    tree: Tree
    #: There are none in a tree of amounts.
    classes: Sequence[Any]
    #: The weight of each class in each node.
    counts: Array
    criterion: str
    alpha: float = 0.0
    #: The columns of the cross-validated pruning curve, if one chose `alpha`.
    curve: dict[str, Array] | None = None

    def to_state(self) -> dict[str, Any]:
        """The fitted tree as plain arrays and built-in values."""
        state = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return state | {"tree": self.tree.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "FittedTree":
        """Raises ValueError if the state is damaged."""
        with reading_state():
            tree = Tree.from_state(state["tree"])
            fields: dict[str, Any] = state | {"tree": tree}
            fitted = cls(**fields)
            get_criterion(fitted.criterion, tree.has_amounts)
            shape = (len(tree.nodes), len(fitted.classes))
            require(fitted.counts.shape == shape, "the class counts do not fit the nodes")
            require((fitted.counts >= 0).all(), "a class count is negative")
            if not tree.has_amounts:
                known = np.isin(tree.nodes["prediction"], np.arange(len(fitted.classes)))
                require(known.all(), "a node predicts no class")
        return fitted

    def predictions(self) -> list[Any]:
        """Each node's mean, or its heaviest class."""
        predicted: list[Any] = self.tree.nodes["prediction"].tolist()
        return predicted if self.tree.has_amounts else [self.classes[c] for c in predicted]

    def importances(self) -> Array:
        """Each column's share of the weighted gain."""
        nodes = self.tree.nodes
        split = ~self.tree.is_leaf
        gains = (self.tree.gains * nodes["weight"])[split]
        sums = np.bincount(nodes["feature"][split], gains, len(self.tree.features))
        return np.asarray(sums / (sums.sum() or 1))

    @functools.cached_property
    def mean_digits(self) -> int:
        """The significant digits that tell the nodes' means apart, whatever offset they share."""
        means = self.tree.nodes["prediction"] / self.tree.scale
        spread = np.ptp(means)
        shared = int(math.log10(np.abs(means).max() / spread)) if spread else 0
        return min(_DIGITS + max(shared, 0), sys.float_info.dig + 2)

    def feature_name(self, node: int) -> str:
        name = self.tree.features[self.tree.nodes["feature"][node]].name
        return f"x[{name}]" if isinstance(name, Integral) else str(name)

    def branch(self, child: int) -> str:
        """What leads to `child`, without the column's name, such as ``<= 2.5 or missing``."""
        categories = self.tree.categories(child)
        if categories is not None:
            shown = ["missing" if label is None else str(label) for label in categories]
            return f"= {shown[0]}" if len(shown) == 1 else f"in {{{', '.join(shown)}}}"
        parent = self.tree.nodes["parent"][child]
        split = self.tree.nodes[parent]
        is_left = child == parent + 1
        if split["cut"] == math.inf:
            return "is not missing" if is_left else "is missing"
        comparison = f"{'<=' if is_left else '>'} {self.tree.threshold(parent)}"
        if split["saw_missing"] and split["fallback"] == child:
            return f"{comparison} or missing"
        return comparison

    def condition(self, child: int) -> str:
        return f"{self.feature_name(self.tree.nodes['parent'][child])} {self.branch(child)}"

    def joint(self, node: Any) -> JointDistribution:
        """The counts of branch and class at `node`. A leaf has one branch."""
        if check_integer("node", node, 0) >= len(self.counts):
            raise ValueError(f"node is {node}; pass one from 0 to {len(self.counts) - 1}")
        children = self.tree.children(node)
        labels = [self.condition(child) for child in children] or ["all"]
        if len(set(labels)) < len(labels):  # 1 and "1" print alike
            labels = [f"{label} (branch {i})" for i, label in enumerate(labels)]
        counts = as_counts("counts", self.counts[children if len(children) else [node]])
        table = Contingency.from_array(counts).labeled([labels, self.classes])
        return named_joint(table, ["split", "class"], None, True)

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        tree = self.tree
        nodes = tree.nodes
        every = range(len(nodes))
        names = [None if j == LEAF else tree.features[j].name for j in nodes["feature"].tolist()]
        thresholds = nodes["cut"]
        if tree.exact or any(tree.features[j].order for j in tree.used):
            thresholds = pd.Series(map(tree.threshold, every), dtype=object)
        groups = [None if tree.is_leaf[i] else tree.categories(i + 1) for i in every]
        columns = {
            "feature": pd.Series(names, dtype=object),
            "threshold": thresholds,
            "n": nodes["rows"],
            "impurity": tree.unscaled(nodes["impurity"]),
            "gain": tree.gaussian_bits if tree.has_amounts else tree.gains,
            "categories": pd.Series(groups, dtype=object),
            "weight": nodes["weight"],
            "prediction": self.predictions(),
            "parent": nodes["parent"],
            "depth": nodes["depth"],
            "condition": [None, *map(self.condition, every[1:])],
        }
        return pd.DataFrame(columns).rename_axis("node")

    def rules(self) -> str:
        if self.tree.is_leaf[0]:
            return printable(f"always: {self._verdict(0)}")
        lines = []
        for node, depth in enumerate(self.tree.nodes["depth"][1:].tolist(), start=1):
            line = self.condition(node)
            if depth > _DEEPEST_INDENT:
                line = f"[{depth}] {line}"
            if self.tree.is_leaf[node]:
                line = f"{line}: {self._verdict(node)}"
            lines.append("|   " * min(depth - 1, _DEEPEST_INDENT) + printable(line))
        return "\n".join(lines)

    def _verdict(self, leaf: int) -> str:
        best = self.tree.nodes["prediction"][leaf]
        if self.tree.has_amounts:
            return f"{best:.{self.mean_digits}g} (mean of {self.tree.nodes['weight'][leaf]:.10g})"
        counts = self.counts[leaf]
        return f"{self.classes[best]} ({counts[best]:.10g} of {counts.sum():.10g})"
