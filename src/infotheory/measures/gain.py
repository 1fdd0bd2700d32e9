"""The gain of a split, which is I(Y; split), and the identities that say so."""

import dataclasses
import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from infotheory._base.checks import unit, unit_name
from infotheory._base.display import text_table
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import sum_by
from infotheory.counts.norms import share
from infotheory.counts.samples import Labelled, tabulate
from infotheory.data.frequencies import as_counts
from infotheory.distributions.joint import JointDistribution
from infotheory.measures.arguments import (
    check_no_sample_options,
    check_samples,
    require_joint,
    sample_cells,
)
from infotheory.measures.information import posterior_divergences
from infotheory.measures.normalized import entropies_and_information

_SHOWN_BRANCHES = 12


def information_gain(
    y: Any = None,
    split: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
) -> float:
    """H(Y) − H(Y | split) = I(Y; split), for any number of branches (Quinlan, 1986).

    Parameters
    ----------
    y, split
        Each row's class and branch. Or `y` alone: a joint of the split and the class.
    children
        Instead of rows: one list of class counts for each branch.
    parent
        Class counts to check against the sum of `children`.
    target
        The name of the class in a joint. By default it is the last variable.
    base, weights, missing
        As in `entropy`.

    Examples
    --------
    >>> round(information_gain(children=[[98, 34], [20, 70]]), 4)
    0.1979
    >>> information_gain(["ill", "ill", "well", "well"], [True, True, False, False])
    1.0
    """
    cells = _cells(y, split, children, parent, target, weights, missing)
    return formulas.information(cells) / unit(base)


def gain_ratio(
    y: Any = None,
    split: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    weights: Any = None,
    missing: str = "raise",
) -> float:
    """I(Y; split) / H(split), or 0 for one branch. Arguments are as in `information_gain`.

    Examples
    --------
    >>> gain_ratio(children=[[1, 0], [1, 0], [0, 1], [0, 1]])
    0.5
    """
    cells = _cells(y, split, children, parent, target, weights, missing)
    _, split_entropy, gain = entropies_and_information(cells)
    return float(share(gain, split_entropy))


def gini_gain(
    y: Any = None,
    split: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    weights: Any = None,
    missing: str = "raise",
) -> float:
    """The parent's Gini impurity less its branches' mean. Arguments are as in `information_gain`.

    Examples
    --------
    >>> gini_gain(children=[[2, 0], [0, 2]])
    0.5
    """
    return formulas.gini_gain(_cells(y, split, children, parent, target, weights, missing))


@dataclasses.dataclass(frozen=True, repr=False)
class GainIdentity:
    """One split's gain by four separate routes. Printing it shows the working.

    Attributes
    ----------
    entropy_reduction
        `parent_entropy` − `conditional_entropy`, that is H(Y) − H(Y | split).
    mutual_information
        I(Y; split), as a sum over cells.
    kl_divergence
        KL(joint ‖ product of marginals).
    expected_kl
        The mean over branches of KL(classes in the branch ‖ classes in the parent).
    branches
        Each branch's label, share of the rows, entropy and KL from the parent.
    """

    entropy_reduction: float
    mutual_information: float
    kl_divergence: float
    expected_kl: float
    parent_entropy: float
    conditional_entropy: float
    branches: tuple[tuple[Any, float, float, float], ...]
    base: float

    @property
    def max_difference(self) -> float:
        """The largest gap between two of the routes."""
        routes = (
            self.entropy_reduction,
            self.mutual_information,
            self.kl_divergence,
            self.expected_kl,
        )
        return max(routes) - min(routes)

    @property
    def holds(self) -> bool:
        """Whether the routes agree to 1e-12 of H(Y), or of one bit if H(Y) is less."""
        return self.max_difference <= 1e-12 * max(self.parent_entropy, unit(2) / unit(self.base))

    def __repr__(self) -> str:
        rows = [
            ["missing" if label is None else label, *(f"{v:.6f}" for v in figures)]
            for label, *figures in self.branches[:_SHOWN_BRANCHES]
        ]
        if len(self.branches) > _SHOWN_BRANCHES:
            rows.append([f"... {len(self.branches) - _SHOWN_BRANCHES:,} more", "", "", ""])
        steps = {
            "H(Y)": self.parent_entropy,
            "H(Y|split), the mean of the branches' entropies": self.conditional_entropy,
            "1. H(Y) - H(Y|split)": self.entropy_reduction,
            "2. I(Y; split)": self.mutual_information,
            "3. KL(joint || product of marginals)": self.kl_divergence,
            "4. mean KL(branch || parent)": self.expected_kl,
        }
        verdict = "The four routes agree" if self.holds else "The four routes DISAGREE"
        return "\n\n".join(
            [
                text_table(["branch", "share", "H(Y|branch)", "KL(branch || parent)"], rows),
                text_table(
                    ["", unit_name(self.base)], [[k, f"{v:.12f}"] for k, v in steps.items()]
                ),
                f"{verdict}: the largest difference is {self.max_difference:.1e}.",
            ]
        )


def verify_gain(
    y: Any = None,
    split: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
) -> GainIdentity:
    """Work out a split's gain by four routes. Arguments are as in `information_gain`.

    Examples
    --------
    >>> check = verify_gain(children=[[98, 34], [20, 70]])
    >>> check.holds, round(check.kl_divergence, 4)
    (True, 0.1979)
    """
    nats = unit(base)
    table, groups = split_table(y, split, children, parent, target, weights, missing)
    cells = table.cells.grouped(groups)
    sizes, classes = cells.margin([1]), cells.axis(0)
    margins = [sum_by(a.values, a.size, cells.counts) for a in (classes, cells.axis(1))]
    before, after = formulas.entropy(cells.margin([0])), formulas.conditional_entropy(cells)
    shares, divergences = (sizes / cells.total).astype(float), posterior_divergences(cells) / nats
    entropies = [formulas.entropy(counts) / nats for _, counts in cells.marginal([1, 0]).slices()]
    codes = table.cells.marginal(groups[1]).codes.tolist()
    names = [[table.labels[a][c] for c in row] for a, row in zip(groups[1], codes, strict=True)]
    labels = names[0] if len(names) == 1 else zip(*names, strict=True)
    return GainIdentity(
        entropy_reduction=max(0.0, before - after) / nats,
        mutual_information=formulas.information(cells) / nats,
        kl_divergence=formulas.product_divergence(cells, margins) / nats,
        expected_kl=math.fsum(shares * divergences),
        parent_entropy=before / nats,
        conditional_entropy=after / nats,
        branches=tuple(zip(labels, shares.tolist(), entropies, divergences.tolist(), strict=True)),
        base=base,
    )


def _cells(
    y: Any, split: Any, children: Any, parent: Any, target: Hashable, weights: Any, missing: str
) -> Contingency:
    """Cells with the class on the first axis and the branch on the second."""
    if split is not None and children is parent is target is None:  # labels are not needed
        return sample_cells({"y": y, "split": split}, weights, missing)
    table, groups = split_table(y, split, children, parent, target, weights, missing)
    return table.cells.grouped(groups)


def split_table(
    y: Any, split: Any, children: Any, parent: Any, target: Hashable, weights: Any, missing: str
) -> tuple[Labelled, list[list[int]]]:
    """The labelled counts, with the axes of the class and of the split."""
    if (children is None) == (y is None) or (children is not None and split is not None):
        raise TypeError("pass either y and split, or a joint, or children=; exactly one of them")
    if parent is not None and children is None:
        raise TypeError("parent is checked against children; pass both, or leave it out")
    if target is not None and not isinstance(y, JointDistribution):
        raise TypeError("target names the class in a JointDistribution; here leave it out")
    if children is not None:
        check_no_sample_options(weights, missing)
        return _from_children(children, parent), [[1], [0]]
    if split is None:
        joint = require_joint(y, "split", weights, missing)
        if len(joint.names) < 2:
            raise ValueError("the joint has one variable; it needs a split and a class")
        return joint._table(), joint._given(None, joint.names[-1] if target is None else target)[
            ::-1
        ]
    check_samples({"y": y, "split": split})
    counted, groups = tabulate({"y": y, "split": split}, weights, missing)
    return counted.labelled().sorted(), groups


def _from_children(children: Any, parent: Any) -> Labelled:
    counts = as_counts("children", children)
    if counts.ndim != 2:
        raise ValueError(f"children has shape {counts.shape}; pass class counts for each branch")
    if parent is not None:
        stated, summed = as_counts("parent", parent), counts.sum(axis=0)
        slack = 1e-12 * summed if "f" in (stated.dtype.kind, summed.dtype.kind) else 0
        if stated.shape != summed.shape or np.any(abs(stated - summed) > slack):
            raise ValueError(
                f"parent is {stated.tolist()}, but the children's class counts add up to "
                f"{summed.tolist()}; each list must hold one count a class, not branch sizes"
            )
    return Labelled(Contingency.from_array(counts), [range(n) for n in counts.shape])
