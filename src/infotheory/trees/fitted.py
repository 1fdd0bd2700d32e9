"""A pruned tree with its class counts, and the ways to read it: frame, joints and rules."""

import dataclasses
import math
from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_integer, check_number
from infotheory._base.display import printable
from infotheory.counts.contingency import Contingency
from infotheory.counts.samples import Labelled
from infotheory.data.frequencies import as_counts
from infotheory.distributions.joint import JointDistribution
from infotheory.trees import pruning
from infotheory.trees.growing import Growth, Training, grow
from infotheory.trees.scan import grow_nodes
from infotheory.trees.tree import Tree

if TYPE_CHECKING:
    import pandas as pd

_DEEPEST_INDENT = 40


@dataclasses.dataclass(frozen=True)
class FittedTree:
    tree: Tree
    classes: Sequence[Any]
    #: The weight of each class in each node.
    counts: Array
    criterion: str
    alpha: float = 0.0
    #: The columns of the cross-validated pruning curve, if one chose `alpha`.
    curve: dict[str, Array] | None = None

    def importances(self) -> Array:
        """Each column's share of the weighted gain."""
        nodes, split = self.tree.nodes, ~self.tree.is_leaf
        gains = (self.tree.gains * nodes["weight"])[split]
        sums = np.bincount(nodes["feature"][split], gains, len(self.tree.features))
        return np.asarray(sums / (sums.sum() or 1))

    def feature_name(self, node: int) -> str:
        name = self.tree.features[self.tree.nodes["feature"][node]].name
        return f"x[{name}]" if isinstance(name, Integral) else str(name)

    def branch(self, child: int) -> str:
        """What leads to `child`, without the column's name, such as ``<= 2.5 or missing``."""
        nodes, categories = self.tree.nodes, self.tree.categories(child)
        if categories is not None:
            shown = ["missing" if c is None else str(c) for c in categories]
            return f"= {shown[0]}" if len(shown) == 1 else f"in {{{', '.join(shown)}}}"
        parent = nodes["parent"][child]
        left, threshold = child == parent + 1, self.tree.threshold(parent)
        if nodes["cut"][parent] == math.inf:
            return "is not missing" if left else "is missing"
        missing = nodes["saw_missing"][parent] and nodes["fallback"][parent] == child
        return f"{'<=' if left else '>'} {threshold}{' or missing' if missing else ''}"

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
        table = Labelled(Contingency.from_array(counts), [labels, self.classes])
        return JointDistribution._new(table, ["split", "class"], True)

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        tree, nodes = self.tree, self.tree.nodes
        every, names = range(len(nodes)), [feature.name for feature in tree.features] + [None]
        thresholds = (
            pd.Series(map(tree.threshold, every), dtype=object) if tree.exact else nodes["cut"]
        )
        groups = [None if tree.is_leaf[i] else tree.categories(i + 1) for i in every]
        columns = {
            "feature": pd.Series([names[j] for j in nodes["feature"]], dtype=object),
            "threshold": thresholds,
            "n": nodes["rows"],
            "impurity": nodes["impurity"],
            "gain": tree.gains,
            "categories": pd.Series(groups, dtype=object),
            "weight": nodes["weight"],
            "prediction": [self.classes[c] for c in nodes["prediction"]],
            "parent": nodes["parent"],
            "depth": nodes["depth"],
            "condition": [None, *map(self.condition, every[1:])],
        }
        return pd.DataFrame(columns).rename_axis("node")

    def rules(self) -> str:
        lines, nodes = [], self.tree.nodes
        for node, depth in enumerate(nodes["depth"].tolist()):
            indent = "|   " * min(depth - 1, _DEEPEST_INDENT)
            line = f"[{depth}] " * (depth > _DEEPEST_INDENT) + (
                self.condition(node) if node else ""
            )
            if self.tree.is_leaf[node]:
                best = nodes["prediction"][node]
                share = f"{self.counts[node, best]:.10g} of {self.counts[node].sum():.10g}"
                line = f"{line or 'always'}: {self.classes[best]} ({share})"
            lines += [indent + printable(line)] * bool(line)
        return "\n".join(lines)


def fit_tree(
    training: Training,
    growth: Growth,
    alpha: float | str | None,
    folds: int = 5,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> FittedTree:
    """Grow a tree and prune it at `alpha`: a number, ``"cv"``, or None to keep every split."""
    scored, curve = [], None
    if isinstance(alpha, str):
        if alpha != "cv":
            raise ValueError(f'ccp_alpha is {alpha!r}; pass a number of at least 0, or "cv"')
        grow_nodes.expect(1e-6 * (8 * training.ranked.entries.size * check_integer("cv", folds, 2)))
        if len(training.y) > 1:
            scored = pruning.fold_accuracies(training, growth, folds, rng, n_jobs)
        alpha = 0.0
    elif alpha is not None:
        alpha = check_number("ccp_alpha", alpha)
    tree, rows = grow(training, growth, n_jobs)
    leaves = np.flatnonzero(tree.is_leaf).repeat(tree.nodes["rows"][tree.is_leaf])
    if scored:
        curve = pruning.accuracy_curve(pruning.pruning_path(tree), scored)
        alpha = pruning.best_alpha(curve)
    if alpha is not None:
        tree, moved = pruning.prune(tree, alpha)
        leaves = moved[leaves]
    size, classes = len(tree.nodes), len(training.classes)
    check_fits(16 * size * classes, "the class counts", "use fewer classes, or a max_depth")
    weights = None if training.weights is None else training.weights[rows]
    counts = np.bincount(leaves * classes + training.y[rows], weights, size * classes)
    counts = tree.over_subtrees(counts.reshape(size, classes))
    return FittedTree(tree, training.classes, counts, growth.criterion, alpha or 0.0, curve)
