"""What is kept of a column with too many values to count: quantiles, and a sample of its values."""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.coding import Amounts
from infotheory.data.columns import Column
from infotheory.data.plan import FEW_VALUES, count_missing, read_amounts

#: Quantiles that stand for a column of more numbers than that.
QUANTILES = 4096
#: Hashes that are kept. They give the number of distinct values to within about 2%.
_HASHES = 4096


class Sketch(NamedTuple):
    """Amounts keep weighted quantiles, and labels keep only their count."""

    #: Sorted, or None for labels.
    values: Array | None
    #: The rows that each value stands for.
    weights: Array
    missing: int
    #: The stray text among amounts.
    strays: frozenset[str]
    #: Of labels or whole numbers, the least hashes. A value has the same hash in every chunk, so
    #: these are a sample of the distinct values (Bar-Yossef and others, 2002).
    hashes: Array | None
    #: Whether some value has been seen twice, in a chunk or among the hashes.
    repeats: bool

    @classmethod
    def from_column(cls, column: Column, repeats: Array | None) -> "Sketch":
        absent = column.missing()
        missing = count_missing(absent, repeats)
        amounts = read_amounts(column._replace(ordered=False), few=1)
        if amounts is not None and amounts.day_first is not None:
            amounts = None  # another chunk may not show whether the day comes first
        reading = amounts or Amounts(column.values, absent)
        present = slice(None) if reading.absent is None else ~reading.absent
        values = reading.values[present]
        if repeats is None:
            values = np.sort(values)
            weights = np.ones(len(values), np.int64)
        else:
            order = values.argsort()
            values = values[order]
            weights = repeats[present][order]
        is_first = np.append(True, values[1:] != values[:-1])[: len(values)]
        has_repeats = bool(weights.max(initial=1) > 1 or not is_first.all())

        if amounts is None and len(values):
            labels = values[is_first] if column.labels is None else column.labels[values[is_first]]
            rows = weights.sum(keepdims=True)
            return cls(None, rows, missing, frozenset(), _least_hashes(labels), has_repeats)
        hashes = _least_hashes(values[is_first].astype(np.float64)) if _are_whole(values) else None
        strays = frozenset(reading.strays)
        return cls(*_quantiles(values, weights), missing, strays, hashes, has_repeats)

    def present(self) -> int:
        """The rows that have a value."""
        return int(self.weights.sum())

    def distinct(self) -> float:
        """About how many labels or whole numbers there are. Fractions count as endless."""
        if self.hashes is None:
            return np.inf
        if len(self.hashes) < _HASHES:
            return len(self.hashes)
        return (_HASHES - 1) * 2.0**64 / float(self.hashes[-1])

    def merge(self, other: "Sketch") -> "Sketch":
        missing = self.missing + other.missing
        if not other.present():
            return self._replace(missing=missing)
        if not self.present():
            return other._replace(missing=missing)
        hashes = None
        repeats = self.repeats or other.repeats
        if self.hashes is not None and other.hashes is not None:
            hashes = np.union1d(self.hashes, other.hashes)
            repeats = repeats or len(hashes) < len(self.hashes) + len(other.hashes)
            hashes = hashes[:_HASHES]
        weights = np.concatenate([self.weights, other.weights])
        strays = self.strays | other.strays
        if self.values is None or other.values is None or len(strays) > FEW_VALUES:
            return Sketch(None, weights.sum(keepdims=True), missing, frozenset(), hashes, repeats)
        values = np.concatenate([self.values, other.values])
        order = values.argsort()
        return Sketch(*_quantiles(values[order], weights[order]), missing, strays, hashes, repeats)


def _are_whole(values: Array) -> bool:
    if values.dtype.kind != "f":
        return values.dtype.kind in "iu"
    return bool((values == np.floor(values)).all())


def _least_hashes(distinct: Array) -> Array:
    from pandas.util import hash_array

    if distinct.dtype == object:  # labels may be of any type, and pandas hashes text
        distinct = np.array(list(map(str, distinct)), object)
    return np.asarray(np.sort(hash_array(distinct, categorize=False))[:_HASHES])


def _quantiles(values: Array, weights: Array) -> tuple[Array, Array]:
    """The middle value of each equal share of the rows. Both end rows are shares of their own."""
    if len(values) <= QUANTILES:
        return values, weights
    running = weights.cumsum()
    rows = running[-1]
    inner_bounds = np.arange(1, QUANTILES) * rows // QUANTILES
    bounds = np.unique(np.concatenate([[0, 1], inner_bounds, [rows - 1, rows]]))
    middles = (bounds[1:] + bounds[:-1]) // 2
    return values[running.searchsorted(middles, "right")], np.diff(bounds)
