"""A quantile sketch: what is kept of a column with too many values to count."""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column, as_ordered
from infotheory.data.plan import count_missing

#: Quantiles that stand for a column of more numbers than that.
QUANTILES = 4096


class Sketch(NamedTuple):
    """Numbers keep weighted quantiles, and labels keep only their count."""

    #: Sorted, or None for labels.
    values: Array | None
    #: The rows that each value stands for.
    weights: Array
    missing: int
    #: Whether no value has been seen twice, in any part that was counted exactly.
    distinct: bool

    @classmethod
    def from_column(
        cls, column: Column, repeats: Array | None, distinct: bool | None = None
    ) -> "Sketch":
        """`distinct` is worked out unless it is passed."""
        absent = column.missing()
        missing = count_missing(absent, repeats)
        present = slice(None) if absent is None else ~absent
        amounts = as_ordered(column)
        values = (column if amounts is None else amounts).values[present]
        if repeats is None:
            values = np.sort(values)
            weights = np.ones(len(values), np.int64)
        else:
            order = values.argsort()
            values = values[order]
            weights = repeats[present][order]
        if distinct is None:
            distinct = weights.max(initial=1) == 1 and not (values[1:] == values[:-1]).any()
        if amounts is None and len(values):
            return cls(None, weights.sum(keepdims=True), missing, distinct)
        if len(values) > QUANTILES:
            values, weights = _quantiles(values, weights)
        return cls(values, weights, missing, distinct)

    def present(self) -> int:
        """The rows that have a value."""
        return int(self.weights.sum())

    def merge(self, other: "Sketch") -> "Sketch":
        missing = self.missing + other.missing
        if not other.present():
            return self._replace(missing=missing)
        if not self.present():
            return other._replace(missing=missing)
        distinct = self.distinct and other.distinct
        weights = np.concatenate([self.weights, other.weights])
        if self.values is None or other.values is None:
            return Sketch(None, weights.sum(keepdims=True), missing, distinct)
        values = Column(np.concatenate([self.values, other.values]))
        return Sketch.from_column(values, weights, distinct)._replace(missing=missing)


def _quantiles(values: Array, weights: Array) -> tuple[Array, Array]:
    """The middle value of each equal share of the rows. Both end rows are shares of their own."""
    running = weights.cumsum()
    rows = running[-1]
    inner_bounds = np.arange(1, QUANTILES) * rows // QUANTILES
    bounds = np.unique(np.concatenate([[0, 1], inner_bounds, [rows - 1, rows]]))
    middles = (bounds[1:] + bounds[:-1]) // 2
    return values[running.searchsorted(middles, "right")], np.diff(bounds)
