"""Measures of many variables from an estimator of mutual information alone.

A joint entropy is the sum of its variables' entropies less their total correlation. In every
measure of dependence those single entropies cancel, and a total correlation is a sum of
informations: that of each variable with those before it.
"""

import collections
import math
from collections.abc import Iterator

from infotheory.data.variables import Variables
from infotheory.estimators.estimator import Estimator, Formula

#: Each estimate takes a neighbor search, and adds its own error to the sum.
MOST_ESTIMATES = 500


def by_chain_rule(estimator: Estimator, variables: Variables, formula: Formula) -> float:
    """`Estimator.entropy_sum`, for a formula in which each variable's factors sum to 0."""
    groups = variables.groups
    factors: collections.Counter[tuple[int, frozenset[int]]] = collections.Counter()
    for factor, subset in formula(len(groups)):
        for sign, link in _total_correlation(subset, frozenset(range(len(groups)))):
            factors[link] -= sign * factor
    links = {link: factor for link, factor in factors.items() if factor}
    check_estimates(len(links), estimator, 'pass fewer variables, or estimator="copula"')

    def information(one: int, others: frozenset[int]) -> float:
        together = [axis for other in sorted(others) for axis in groups[other]]
        return estimator.mutual_information(variables._replace(groups=[groups[one], together]))

    return math.fsum(factor * information(*link) for link, factor in links.items())


def check_estimates(count: int, estimator: Estimator, remedy: str) -> None:
    if count > MOST_ESTIMATES:
        raise ValueError(
            f"this measure needs {count:,} estimates from {estimator.name!r}, and the limit "
            f"is {MOST_ESTIMATES}; {remedy}"
        )


def _total_correlation(
    subset: frozenset[int], everything: frozenset[int]
) -> Iterator[tuple[int, tuple[int, frozenset[int]]]]:
    """Signed informations, each of one variable with some others."""
    if len(subset) > 2 and len(subset) == len(everything) - 1:
        # Going through the whole lets all such subsets share one chain, and not need one each.
        (absent,) = everything - subset
        yield from _total_correlation(everything, everything)
        yield -1, (absent, subset)
        return
    ordered = sorted(subset)
    for place in range(1, len(ordered)):
        yield 1, (ordered[place], frozenset(ordered[:place]))
