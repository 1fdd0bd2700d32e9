"""Columns as numbers, for the estimators that fit a normal distribution."""

from collections.abc import Hashable

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column, as_ordered


def read_numbers(name: Hashable, column: Column, remedy: str) -> Array:
    """`as_floats` of a user's column, which must hold finite amounts."""
    if as_ordered(column) is None:
        raise ValueError(f"{name!r} holds labels, and this estimator needs numbers; {remedy}")
    values = as_floats(column)
    if np.isinf(values).any():
        raise ValueError(f"{name!r} has an infinite value; replace it with a finite one")
    return values


def as_floats(column: Column) -> Array:
    """A column of amounts as floats, with NaN where one is missing."""
    ordered = as_ordered(column)
    assert ordered is not None
    values = ordered.values.astype(np.float64)
    missing = column.missing()
    if missing is not None:
        values[missing] = np.nan
    return values


def autocorrelation(values: Array, times: Array) -> float:
    """The correlation of the values at `times` with those a step before, or NaN if it has none."""
    with np.errstate(all="ignore"):
        now, before = (part - part.mean() for part in (values[times], values[times - 1]))
        return float(now @ before / np.sqrt((now @ now) * (before @ before)))
