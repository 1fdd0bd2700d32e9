"""The information of two short integer columns in two calls, for loops that ask for many."""

import numpy as np

from infotheory.counts import summing
from infotheory.counts.counting import count_pair
from infotheory.data.plan import FEW_VALUES
from infotheory.data.variables import Variables

#: Rows up to which building a `Contingency` would cost about as much as counting does.
_SHORT = 2**16


def short_pair_information(variables: Variables) -> float | None:
    """I(first; second) in nats, or None if the general route is needed."""
    if len(variables.columns) != 2 or variables.groups != [[0], [1]] or variables.given:
        return None
    x, y = variables.columns.values()
    rows = len(x.values)
    if rows > _SHORT or variables.options.weights is not None:
        return None
    for column in (x, y):
        if column.values.dtype.kind not in "iub" or column.mask is not None:
            return None
        if column.labels is not None and not (column.categorical and column.values.min() >= 0):
            return None
    codes, counts = count_pair(
        np.ascontiguousarray(x.values, np.int64), np.ascontiguousarray(y.values, np.int64)
    )
    needs_guards = len(counts) > max(FEW_VALUES, rows // 2)
    if not len(counts) or needs_guards:
        return None
    return summing.pair_information(counts, codes)
