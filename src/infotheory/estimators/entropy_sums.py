"""Measures as signed sums of entropies, so that any estimator of entropy gives them all."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from infotheory._base.arrays import Array
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import join, sum_by
from infotheory.data.encoding import Coded
from infotheory.estimators.estimator import Terms

#: The most subsets × cells that one sum may visit.
MOST_STEPS = 10**9


def entropy_terms(variables: int) -> Terms:
    """H(X₁, ..., Xₙ)."""
    return [(1, frozenset(range(variables)))]


def information_terms(variables: int) -> Terms:
    """I(X; Y) = −H(X, Y) + H(X) + H(Y)."""
    return [(-1, frozenset({0, 1})), (1, frozenset({0})), (1, frozenset({1}))]


def unconditional(terms: Terms, given: frozenset[int]) -> list[tuple[int, frozenset[int]]]:
    """Conditional entropies as joint ones, by H(A | Z) = H(A, Z) − H(Z). The last is H(Z)."""
    joint = [(factor, variables | given) for factor, variables in terms]
    return [*joint, (-sum(factor for factor, _ in joint), given)]


class Margin(NamedTuple):
    """One term of a sum: its factor, and the counts and the alphabet size of its marginal."""

    factor: int
    counts: Array
    alphabet_size: int


def margins(table: Contingency, terms: Terms, is_conditional: bool) -> Iterator[Margin]:
    """The marginal of each term. If `is_conditional`, the table's last axis is what is given."""
    given = frozenset({len(table.shape) - 1} if is_conditional else ())
    listed = unconditional(terms, given)
    if len(listed) * len(table.counts) > MOST_STEPS:
        raise ValueError(
            f"this measure sums over {len(listed):,} subsets of {len(table.counts):,} cells, and "
            f"the limit is {MOST_STEPS:,} subsets × cells; pass fewer variables"
        )
    outcomes = _JointOutcomes(table)
    for factor, axes in listed:
        size = math.prod(table.shape[axis] for axis in axes)
        if len(axes) == len(table.shape):
            yield Margin(factor, table.counts, size)
        elif factor:
            coded = outcomes.on(sorted(axes))
            counts = sum_by(coded.values, coded.size, table.counts)
            yield Margin(factor, counts[counts.nonzero()], size)


class _JointOutcomes:
    """Each cell's outcome on a subset of the axes, reusing what the last subsets shared.

    The axes are halved again and again, and each part remembers its last subset and its whole.
    Leaving out each of n axes in turn then joins n log n columns, and not n².
    """

    def __init__(self, table: Contingency) -> None:
        self._table = table
        self._known: dict[tuple[int, int, bool], tuple[list[int], Coded]] = {}

    def on(self, axes: list[int], start: int = 0, stop: int | None = None) -> Coded:
        if stop is None:
            stop = len(self._table.shape)
        if len(axes) <= 2:
            return self._table.joined(axes)
        middle = (start + stop) // 2
        left = [axis for axis in axes if axis < middle]
        right = axes[len(left) :]
        if not left or not right:
            return self.on(axes, start, middle) if left else self.on(axes, middle, stop)
        key = (start, stop, len(axes) == stop - start)
        if key not in self._known or self._known[key][0] != axes:
            halves = [self.on(left, start, middle), self.on(right, middle, stop)]
            self._known[key] = axes, join(halves)
        return self._known[key][1]
