"""The gain of a split, which is I(Y; split), and the identities that say so."""

import dataclasses
import math
from collections.abc import Hashable
from typing import Any

from infotheory._base.checks import unit, unit_name
from infotheory._base.display import text_table
from infotheory._base.pickling import Stored
from infotheory.counts import formulas
from infotheory.counts.counting import sum_by
from infotheory.counts.norms import share
from infotheory.counts.tabulating import tabulate, tabulate_labeled
from infotheory.data.variables import SampleOptions
from infotheory.estimators.registry import get_estimator
from infotheory.measures.splits import read_split

_SHOWN_BRANCHES = 12


def information_gain(
    y: Any = None,
    split: Any = None,
    second: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """H(Y) − H(Y | split) = I(Y; split), for any number of branches (Quinlan, 1986).

    Parameters
    ----------
    y, split, second
        Each row's class and branch. Or a frame or a joint, and then the names of the class and
        of the split in it.
    children
        Instead of rows: one list of class counts for each branch.
    parent
        Class counts to check against the sum of `children`.
    target
        The name of the class in a frame or a joint that is passed alone. The rest is the split.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares, and ``"chance"`` subtracts the mean under
        shuffling. ``"auto"`` suits its estimate to any columns, measurements included. Every
        other estimator of `mutual_information` will do too.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    float
        From 0 to H(Y).

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> round(information_gain(children=[[98, 34], [20, 70]]), 4)
    0.1979
    >>> information_gain(["ill", "ill", "well", "well"], [True, True, False, False])
    1.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_split(y, split, second, children, parent, target, given, options)
    return get_estimator(estimator).mutual_information(variables) / unit(base)


def gain_ratio(
    y: Any = None,
    split: Any = None,
    second: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    given: Any = None,
    estimator: str = "plugin",
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """I(Y; split) / H(split), which does not favor many branches (Quinlan, 1986).

    Parameters
    ----------
    y, split, second
        Each row's class and branch. Or a frame or a joint, and then the names of the class and
        of the split in it.
    children
        Instead of rows: one list of class counts for each branch.
    parent
        Class counts to check against the sum of `children`.
    target
        The name of the class in a frame or a joint that is passed alone. The rest is the split.
    given
        What to condition on: samples, or names in the frame or the joint.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    float
        From 0 to 1, and 0 for one branch.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.
        Also if the names in a joint do not say which is the class.

    Examples
    --------
    >>> gain_ratio(children=[[1, 0], [1, 0], [0, 1], [0, 1]])
    0.5
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_split(
        y, split, second, children, parent, target, given, options, is_symmetric=False
    )
    shares = get_estimator(estimator, "shares").shares(variables)
    return float(share(shares.shared, shares.second))


def gini_gain(
    y: Any = None,
    split: Any = None,
    second: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """The parent's Gini impurity less the mean of its branches' (Breiman et al., 1984).

    Parameters
    ----------
    y, split, second
        Each row's class and branch. Or a frame or a joint, and then the names of the class and
        of the split in it.
    children
        Instead of rows: one list of class counts for each branch.
    parent
        Class counts to check against the sum of `children`.
    target
        The name of the class in a frame or a joint that is passed alone. The rest is the split.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    float
        From 0 to the parent's impurity.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.
        Also if the names in a joint do not say which is the class.

    Examples
    --------
    >>> gini_gain(children=[[2, 0], [0, 2]])
    0.5
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_split(
        y, split, second, children, parent, target, None, options, is_symmetric=False
    )
    return formulas.gini_gain(tabulate(variables))


@dataclasses.dataclass(frozen=True, repr=False)
class GainIdentity(Stored):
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
    parent_entropy, conditional_entropy
        H(Y) and H(Y | split).
    base
        The unit of all these.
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
    second: Any = None,
    *,
    children: Any = None,
    parent: Any = None,
    target: Hashable = None,
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> GainIdentity:
    """Work out a split's gain by four separate routes, which the theory says must agree.

    They are H(Y) − H(Y | split), I(Y; split), KL(joint ‖ product of marginals), and the mean
    KL of the branches from their parent.

    Parameters
    ----------
    y, split, second
        Each row's class and branch. Or a frame or a joint, and then the names of the class and
        of the split in it.
    children
        Instead of rows: one list of class counts for each branch.
    parent
        Class counts to check against the sum of `children`.
    target
        The name of the class in a frame or a joint that is passed alone. The rest is the split.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    GainIdentity
        Each route's value and whether the identity `holds`. Printing it shows the working.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> check = verify_gain(children=[[98, 34], [20, 70]])
    >>> check.holds, round(check.kl_divergence, 4)
    (True, 0.1979)
    """
    nats = unit(base)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_split(y, split, second, children, parent, target, None, options)
    labeled = tabulate_labeled(variables)
    table = labeled.grouped(variables.groups)

    parent_entropy = formulas.entropy(table.margin([0]))
    conditional_entropy = formulas.conditional_entropy(table)
    marginals = [sum_by(a.values, a.size, table.counts) for a in (table.axis(0), table.axis(1))]

    outcomes = labeled.marginal(variables.groups[1]).outcomes()
    labels = [outcome[0] if len(outcome) == 1 else outcome for outcome in outcomes]
    shares = (table.margin([1]) / table.total).astype(float)
    entropies = [formulas.entropy(counts) / nats for _, counts in table.marginal([1, 0]).slices()]
    divergences = formulas.posterior_divergences(table) / nats
    return GainIdentity(
        entropy_reduction=max(0.0, parent_entropy - conditional_entropy) / nats,
        mutual_information=formulas.information(table) / nats,
        kl_divergence=formulas.product_divergence(table, marginals) / nats,
        expected_kl=math.fsum(shares * divergences),
        parent_entropy=parent_entropy / nats,
        conditional_entropy=conditional_entropy / nats,
        branches=tuple(zip(labels, shares.tolist(), entropies, divergences.tolist(), strict=True)),
        base=base,
    )
