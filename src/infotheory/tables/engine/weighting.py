"""Row weights as whole counts, and the number of independent rows that those counts stand for."""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.sample_size import weight_kind_error
from infotheory.data.columns import Column, as_ordered
from infotheory.data.frequencies import as_counts

#: The total that sampling weights are scaled to, so that rounding them changes about the tenth
#: digit of a result. Frequencies may not pass it: sums over many columns must fit in 64 bits.
_TOTAL = 2**40


def weights_in(column: Column) -> Array:
    """A column of weights, checked, as floats. They may all be 0, since this may be a chunk."""
    amounts = as_ordered(column)
    if column.missing() is not None:
        raise ValueError("weights has missing values; fill them in, with 0 to leave a row out")
    if amounts is None and column.labels is not None:
        raise TypeError("weights holds labels; pass numbers, or the name of a column of them")
    values = (amounts or column).values
    if values.dtype.kind in "mM":
        raise TypeError("weights holds times; pass numbers, or the name of a column of them")
    if values.any():
        as_counts("weights", values, "weight")
    return values.astype(np.float64, copy=False)


class WeightSums(NamedTuple):
    """What settles the kind and the scale of the weights."""

    total: float
    greatest: float
    are_whole: bool

    @classmethod
    def of(cls, weights: Array) -> "WeightSums":
        are_whole = bool((weights == np.floor(weights)).all())
        return cls(float(weights.sum()), float(weights.max(initial=0)), are_whole)

    def merge(self, other: "WeightSums") -> "WeightSums":
        return WeightSums(
            self.total + other.total,
            max(self.greatest, other.greatest),
            self.are_whole and other.are_whole,
        )


class Weighting(NamedTuple):
    """How a job's weights become whole counts."""

    is_sampling: bool
    #: The sum of the weights.
    total: float

    @classmethod
    def settle(cls, sums: WeightSums, kind: str | None, needs_size: bool) -> "Weighting":
        if kind == "frequency" and not sums.are_whole:
            raise ValueError(
                "frequencies are whole numbers, and some weights are not; pass "
                'weight_kind="sampling"'
            )
        if kind is None and sums.are_whole and sums.greatest > 1 and needs_size:
            raise weight_kind_error("chance")
        too_great = sums.total > _TOTAL
        if kind == "frequency" and too_great:
            raise ValueError(
                f"the weights add up to {sums.total:.3g} rows, and the limit for a table is "
                f"{_TOTAL:.3g}; divide them by a constant"
            )
        return cls(kind == "sampling" or not sums.are_whole or too_great, sums.total)

    def counts(self, weights: Array) -> Array:
        """What each row adds to a count. All the `weights` are above 0."""
        if not self.is_sampling:
            return weights.astype(np.int64)
        return np.asarray(np.maximum(weights / self.total * _TOTAL + 0.5, 1).astype(np.int64))

    def repeats(self, weights: Array) -> Array | None:
        """The rows that each stands for in a column's plan. A sampled row is one observation."""
        return None if self.is_sampling else self.counts(weights)


def class_sums(counts: Array, classes: Array, size: int) -> Array:
    """For each class, the sum of its rows' counts; and below those, the sums of their squares."""
    floats = counts.astype(np.float64)
    return np.array([np.bincount(classes, floats, size), np.bincount(classes, floats**2, size)])


def design_effect(sums: Array) -> float:
    """The count that is as precise as one independent row, from `class_sums`.

    This is Rao and Scott's (1981) for a feature that is unrelated to the weights, which gives
    each class its share of Pearson's statistic. With one class it is Kish's (1965).
    """
    totals, squares = sums[:, sums[0] > 0]
    leverage = totals.sum() / totals - 1 if len(totals) > 1 else np.ones(1)
    return float((leverage @ squares) / (leverage @ totals))


def level_effects(columns: Array, strata: Array, counts: Array, squares: Array) -> Array:
    """Each column's design effect over Kish's, from the counts and squares of its levels.

    A level has a share in Pearson's statistic of 1 less its share of its stratum's rows.
    """
    first = columns == columns[0]
    strata_counts = np.bincount(strata[first], counts[first])
    kish = squares[first].sum() / counts[first].sum()
    shares = 1 - counts / strata_counts[strata]
    effects = np.bincount(columns, shares * squares / counts) / kish
    totals = np.bincount(columns, shares)
    return np.asarray(np.divide(effects, totals, np.ones(len(totals)), where=totals > 0))


def squared(counts: Array, count_per_row: float) -> Array:
    """The squares of rows' counts in units of `count_per_row`, and so of about the same size."""
    return np.asarray(np.ceil(counts * (counts / count_per_row)).astype(np.int64))


def effective_counts(counts: Array, count_per_row: float) -> Array:
    """Whole numbers of independent rows in about the same proportions, along the last axis.

    Rounding the running total keeps the sum right even where most counts are less than a row.
    """
    if count_per_row == 1:
        return counts
    running = np.rint(counts.cumsum(axis=-1) / count_per_row).astype(np.int64)
    return np.asarray(np.diff(running, prepend=0))
