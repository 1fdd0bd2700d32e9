"""Columns as numbers, for the estimators that fit a normal distribution."""

from collections.abc import Hashable

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column
from infotheory.data.plan import read_amounts


def read_numbers(name: Hashable, column: Column, remedy: str) -> Array:
    """The column's amounts as floats, with NaN where one is missing."""
    amounts = read_amounts(column, few=1)
    if amounts is None:
        raise ValueError(f"{name!r} holds labels, and this estimator needs numbers; {remedy}")
    if amounts.strays:
        raise ValueError(
            f"{name!r} has text among its numbers, such as {next(iter(amounts.strays))!r}; replace "
            "it with a number or a missing value"
        )
    values = amounts.values.astype(np.float64)
    if amounts.absent is not None:
        values[amounts.absent] = np.nan
    if np.isinf(values).any():
        raise ValueError(f"{name!r} has an infinite value; replace it with a finite one")
    return values


def autocorrelation(values: Array, times: Array) -> float:
    """The correlation of the values at `times` with those a step before, or NaN if it has none."""
    with np.errstate(all="ignore"):
        now, before = (part - part.mean() for part in (values[times], values[times - 1]))
        return float(now @ before / np.sqrt((now @ now) * (before @ before)))
