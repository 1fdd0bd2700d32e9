"""Row weights, and what they stand for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column, as_ordered, read_column
from infotheory.data.frames import check_indexes, check_lengths
from infotheory.data.frequencies import as_counts

#: A frequency weight repeats its row. A sampling weight is the part of a population it stands for.
WEIGHT_KINDS = ("frequency", "sampling")


def read_weights(
    weights: Any, beside: Mapping[str, Any], rows: int, name: str = "weights"
) -> Array | None:
    """One checked weight a row, lined up with the arguments in `beside`."""
    if weights is None:
        return None
    is_plain = isinstance(weights, list | tuple | np.ndarray) and not isinstance(weights, Column)
    if not is_plain and hasattr(weights, "__len__"):
        check_indexes({**beside, name: weights})
        column = as_ordered(read_column(name, weights))
        if column is not None and column.missing() is None:
            weights = column.values
    checked = as_counts(name, weights, "weight")
    if checked.ndim != 1:
        raise ValueError(f"{name} has shape {checked.shape}; pass one weight a row")
    check_lengths(next(iter(beside)), rows, name, len(checked))
    return checked
