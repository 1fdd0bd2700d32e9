"""The criteria that a tree can grow by, and the impurities behind them.

The scan scores a set of rows by its *purity*, which is minus its weight times its impurity, so a
split's gain is its branches' purity less its node's. A purity is a function of the weight and of a
sum with one *term* for each class. Moving a row across a cut changes one term on each side.

Amounts have one term, for the sum of their residuals. Their purity leaves out the node's sum of
squares, which no split changes.

A new criterion is an entry in `CRITERIA`. A new impurity also needs its `term` and its `purity`.
Both take numbers in a kernel, and numbers or arrays outside one.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice
from infotheory._base.kernels import inner
from infotheory.trees.stand_ins import inner_or

#: Kernels know an impurity by its number.
ENTROPY, GINI, VARIANCE = range(3)


class Criterion(NamedTuple):
    """How splits are scored and compared."""

    impurity: int
    #: One unit of the impurity that users see, in the scan's own: a bit is ln 2 nats.
    unit: float
    #: Whether columns compete by their gain over the entropy of their split (Quinlan, 1986).
    by_ratio: bool = False


CRITERIA = {
    "entropy": Criterion(ENTROPY, unit=math.log(2)),
    "gini": Criterion(GINI, unit=1.0),
    "gain_ratio": Criterion(ENTROPY, unit=math.log(2), by_ratio=True),
    "squared_error": Criterion(VARIANCE, unit=1.0),
}


def get_criterion(name: str, for_amounts: bool = False) -> Criterion:
    """The criterion of this name, among those for classes or those for amounts."""
    offered = [key for key in CRITERIA if (CRITERIA[key].impurity == VARIANCE) == for_amounts]
    check_choice("criterion", name, offered)
    return CRITERIA[name]


@inner
def term(count: Any, impurity: int, table: Array) -> Any:
    """What a class of weight `count` adds to the sum behind a purity."""
    if impurity == ENTROPY:
        return entropy_term(count, table)
    return count * count


@inner
def purity(terms: Any, weight: Any, impurity: int, table: Array) -> Any:
    """The purity of rows of this `weight`, whose classes' terms sum to `terms`."""
    if impurity == ENTROPY:
        return terms - entropy_term(weight, table)
    if impurity == GINI:
        return _bounded_ratio(terms, weight) - weight
    return terms / weight


@inner
def entropy_term(count: Any, table: Array) -> Any:
    """c ln c. When all counts are whole, `table` lists it; otherwise `table` is empty."""
    if len(table):
        return table[np.uint64(count)]
    return _x_log_x(count)


def _x_log_x_of_any(x: Any) -> Any:
    if isinstance(x, np.ndarray):
        return x * np.log(np.where(x > 0, x, 1))
    return x * math.log(x) if x > 0 else 0.0  # NumPy's logarithm may differ in the last bit


@inner_or(_x_log_x_of_any)
def _x_log_x(x: Any) -> Any:
    return x * math.log(x) if x > 0 else 0.0


def _bounded_ratio_of_any(terms: Any, weight: Any) -> Any:
    return np.minimum(np.fmax(np.divide(terms, weight), 0.0), weight)


@inner_or(_bounded_ratio_of_any)
def _bounded_ratio(terms: Any, weight: Any) -> Any:
    """terms / weight, kept from 0 to `weight`, as a tiny weight magnifies rounding in `terms`."""
    ratio = terms / weight
    ratio = ratio if ratio > 0 else 0.0
    return ratio if ratio < weight else weight
