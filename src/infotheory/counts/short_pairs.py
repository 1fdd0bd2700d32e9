"""Short integer columns, counted in one call, for loops that ask for many measures."""

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas, summing
from infotheory.counts.counting import count_pair
from infotheory.data.columns import Column
from infotheory.data.plan import FEW_VALUES
from infotheory.data.variables import Variables

#: Rows up to which building a `Contingency` would cost about as much as counting does.
_SHORT = 2**16
#: Whole floats up to this size are exact in every float type.
_SMALL_FLOAT = 2048


def short_pair_information(variables: Variables) -> float | None:
    """I(first; second) in nats, or None if the general route is needed."""
    if len(variables.columns) != 2 or variables.groups != [[0], [1]] or variables.given:
        return None
    x, y = variables.columns.values()
    cells = _count(x, y) if variables.options.weights is None else None
    return None if cells is None else summing.pair_information(*cells)


def short_entropy(variables: Variables) -> float | None:
    """The entropy of one column in nats, or None if the general route is needed."""
    if len(variables.columns) != 1 or variables.given or variables.options.weights is not None:
        return None
    (x,) = variables.columns.values()
    cells = _count(x, x)
    return None if cells is None else formulas.entropy(cells[0])


def _count(x: Column, y: Column) -> tuple[Array, Array] | None:
    """The counts and the codes of the cells, if neither missing values nor guards are in play."""
    rows = len(x.values)
    if rows > _SHORT:
        return None
    first = _integers(x)
    second = first if y is x else _integers(y)
    if first is None or second is None:
        return None
    codes, counts = count_pair(first, second)
    needs_guards = len(counts) > max(FEW_VALUES, rows // 2)
    return None if not len(counts) or needs_guards else (counts, codes)


def _integers(column: Column) -> Array | None:
    """The values as int64, unless some are missing or they might be amounts or probabilities."""
    values = column.values
    if column.mask is not None or values.dtype.kind not in "iubf":
        return None
    if column.labels is not None:
        are_plain = column.categorical or set(map(type, column.labels)) <= {str, int, bool}
        if not are_plain or values[values.argmin()] < 0:
            return None
    if values.dtype.kind != "f":
        return np.ascontiguousarray(values, np.int64)
    sizes = abs(values)
    if not sizes[sizes.argmax()] <= _SMALL_FLOAT:  # true of NaN too
        return None
    integers = values.astype(np.int64)
    return integers if (integers == values).all() and integers.sum() != 1 else None
