"""Mutual information as a share or a distance."""

from typing import Any

from infotheory._base.checks import check_choice, unit
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.norms import NORMS, share
from infotheory.estimators.chance import above_chance, expected_information
from infotheory.measures.arguments import given_cells, pair_cells


def entropies_and_information(cells: Contingency) -> tuple[float, float, float]:
    """H(X), H(Y) and I(X;Y) in nats. I is exactly H where one variable fixes the other."""
    x, y = cells.margin([0]), cells.margin([1])
    h_x, h_y = formulas.entropy(x), formulas.entropy(y)
    fixed = len(cells.counts) in (len(x), len(y))
    return h_x, h_y, min(h_x, h_y) if fixed else formulas.information(cells)


def normalized_mutual_information(
    x: Any, y: Any = None, *, norm: str = "arithmetic", weights: Any = None, missing: str = "raise"
) -> float:
    """I(X; Y) divided by a bound on it: from 0 to 1, and 0 if either variable is constant.

    Parameters
    ----------
    norm
        The ``"arithmetic"`` or ``"geometric"`` mean, the ``"min"`` or the ``"max"`` of H(X) and
        H(Y); or ``"joint"`` for H(X, Y). The default is also called symmetric uncertainty.
    x, y, weights, missing
        As in `mutual_information`.

    Examples
    --------
    >>> normalized_mutual_information([0, 0, 1, 1], [0, 1, 2, 3], norm="max")
    0.5
    """
    check_choice("norm", norm, NORMS)
    h_x, h_y, shared = entropies_and_information(pair_cells(x, y, None, weights, missing))
    return float(share(shared, NORMS[norm](h_x, h_y, shared)))


def adjusted_mutual_information(
    x: Any, y: Any = None, *, norm: str = "arithmetic", weights: Any = None, missing: str = "raise"
) -> float:
    """(I − E[I]) / (bound − E[I]), with E[I] the exact mean under shuffling.

    It is 1 for equal partitions, 0 on average for unrelated ones, and may be negative (Vinh, Epps
    and Bailey, 2010). It is 0 if either variable is constant or never repeats a label, since no
    shuffle then changes I. Arguments are as in `normalized_mutual_information`.

    Examples
    --------
    >>> round(adjusted_mutual_information([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]), 4)
    0.2988
    """
    check_choice("norm", norm, NORMS)
    cells = pair_cells(x, y, None, weights, missing, "adjusted_mutual_information")
    chance = expected_information(cells)
    h_x, h_y, shared = entropies_and_information(cells)
    return float(share(above_chance(shared, chance), NORMS[norm](h_x, h_y, shared) - chance))


def uncertainty_coefficient(
    y: Any, given: Any, *, weights: Any = None, missing: str = "raise"
) -> float:
    """Theil's U = I(Y; X) / H(Y): the share of y's entropy that `given` removes.

    It is 0 for a constant `y`. Arguments are as in `conditional_entropy`.

    Examples
    --------
    >>> uncertainty_coefficient([0, 1, 2, 3], given=["a", "a", "b", "b"])
    0.5
    """
    h_y, _, shared = entropies_and_information(given_cells(y, given, weights, missing))
    return float(share(shared, h_y))


def variation_of_information(
    x: Any, y: Any = None, *, base: float = 2, weights: Any = None, missing: str = "raise"
) -> float:
    """H(X | Y) + H(Y | X), a metric on partitions (Meilă, 2007).

    Arguments are as in `mutual_information`.

    Examples
    --------
    >>> variation_of_information([0, 0, 1, 1], [0, 1, 2, 3])
    1.0
    """
    cells = pair_cells(x, y, None, weights, missing)
    both_ways = (cells, cells.marginal([1, 0]))
    return sum(map(formulas.conditional_entropy, both_ways)) / unit(base)
