"""The distinct values of many sorted columns at once. Floats that rounding alone parts are one.

Columns lie end to end in one array, bounded by `starts`.
"""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column, as_ordered

#: Rounding error is at most this many units in the last binary place that a float uses. After a
#: subtraction that is the last place of the operands, and so far more than the result's own.
_LAST_PLACES = 8
#: It is also less than this, the least step between two floats that hold seconds since 1970,
_MOST_ERROR = 1e-7
#: and less than this share of the value,
_MOST_RELATIVE_ERROR = 1e-8
#: unless the true value is 0. Then it lies in this range, as 0.1 + 0.2 - 0.3 does.
_RESIDUES = (1e-19, 1e-11)
#: Rounding gives a value few forms. A longer run of close values is a fine measurement.
_MOST_FORMS = 64
_MANTISSA_BITS = 53


class Levels(NamedTuple):
    """Each column's distinct values in rising order, end to end."""

    #: Where several floats are one level, the greatest.
    values: Array
    #: The rows of all the levels before each, and last the rows of all.
    below: Array
    #: Where each column's levels start, and where the last one's stop.
    starts: Array
    #: For each column, the rows that are NaN.
    missing: Array

    def distinct(self) -> Array:
        return np.diff(self.starts)

    def present(self) -> Array:
        """For each column, the rows that have a value."""
        return np.diff(self.below[self.starts])

    def counts(self) -> Array:
        return np.diff(self.below)

    def column_of(self, levels: Array) -> Array:
        return np.asarray(self.starts.searchsorted(levels, "right") - 1)

    def are_whole(self) -> Array:
        """For each column, whether all its values are whole numbers."""
        if self.values.dtype.kind != "f":
            return np.ones(len(self.missing), bool)
        fractions = np.flatnonzero(self.values != np.floor(self.values))
        return np.asarray(np.diff(fractions.searchsorted(self.starts)) == 0)


def find_levels(ordered: Array, repeats: Array | None, starts: Array) -> Levels:
    """The levels of columns that are each sorted, NaN last. A value stands for `repeats` rows."""
    missing = np.zeros(len(starts) - 1, np.int64)
    is_dropped = ordered != ordered
    if repeats is not None:
        is_dropped |= repeats == 0
    if is_dropped.any():
        dropped = np.flatnonzero(is_dropped)
        columns = starts.searchsorted(dropped, "right") - 1
        np.add.at(missing, columns, 1 if repeats is None else repeats[dropped])
        ordered = ordered[~is_dropped]
        repeats = None if repeats is None else repeats[~is_dropped]
        starts = starts - dropped.searchsorted(starts)

    is_first = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:-1])
    is_first[starts] = True
    firsts = np.flatnonzero(is_first)
    values = ordered if len(firsts) > len(ordered) else ordered[firsts[:-1]]
    if values.dtype.kind == "f" and len(same := rounding_ties(values)):
        is_first[firsts[same]] = False
        is_first[starts] = True
        firsts = np.flatnonzero(is_first)
        values = ordered[firsts[1:] - 1]
    below = firsts if repeats is None else np.append(0, repeats.cumsum())[firsts]
    return Levels(values, below, firsts.searchsorted(starts), missing)


def rounded_together(column: Column) -> Column:
    """The column, with floats that only rounding error parts replaced by one of them."""
    if column.labels is not None:
        leaders = rounding_leaders(column._replace(values=np.arange(len(column.labels))))
        if leaders is None:
            return column
        return column._replace(values=np.append(leaders, -1)[column.values])
    if column.values.dtype.kind != "f":
        return column
    distinct, positions = np.unique(column.values, return_inverse=True)
    leaders = rounding_leaders(Column(distinct))
    return column if leaders is None else column._replace(values=distinct[leaders][positions])


def rounding_leaders(outcomes: Column) -> Array | None:
    """For distinct outcomes, the position of the one that stands for each. None if all stand alone.

    Of floats that only rounding error parts, that is the shortest in decimal digits.
    """
    if outcomes.labels is None:
        has_floats = outcomes.values.dtype.kind == "f"
    else:
        has_floats = len(outcomes.labels) > 1 and isinstance(outcomes.labels[-1], float | int)
    amounts = as_ordered(outcomes) if has_floats else None
    if amounts is None or amounts.values.dtype.kind != "f":
        return None
    values = (
        amounts.values if amounts.mask is None else np.where(amounts.mask, np.nan, amounts.values)
    )
    ties = rounding_ties(np.sort(values))
    if not len(ties):
        return None
    order = values.argsort()
    leaders = np.arange(len(values))
    for run in np.split(ties, np.flatnonzero(np.diff(ties) > 1) + 1):
        forms = order[run[0] - 1 : run[-1] + 1]
        leaders[forms] = min(forms, key=lambda position: len(repr(float(values[position]))))
    return leaders


def rounding_ties(values: Array) -> Array:
    """The positions of the rising floats that only rounding error parts from the one before."""
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = values[1:] - values[:-1]
    close = np.flatnonzero(gaps < _MOST_ERROR)
    close = close[gaps[close] > 0]  # the step from one column to the next may fall
    # Among millions of values many are close, and this spares working out most of their errors.
    sizes = np.abs(values[close]) + gaps[close]
    most_error = np.maximum(2 * _MOST_RELATIVE_ERROR * sizes, _LAST_PLACES * max(_RESIDUES))
    close = close[gaps[close] <= most_error]
    if not len(close):
        return np.asarray(close)
    errors = np.maximum(_rounding_error(values[close]), _rounding_error(values[close + 1]))
    ties = close[gaps[close] <= errors] + 1
    runs = ties - np.arange(len(ties))  # constant along each run of consecutive positions
    lengths = runs.searchsorted(runs, "right") - runs.searchsorted(runs)
    return np.asarray(ties[lengths < _MOST_FORMS])


def _rounding_error(values: Array) -> Array:
    """The most that each float may be off, or 0 if it looks exact, as 0.5 does."""
    sizes = np.abs(values, dtype=np.float64)
    fractions, exponents = np.frexp(sizes)
    mantissas = np.ldexp(fractions, _MANTISSA_BITS).astype(np.int64)
    last_place = np.ldexp(mantissas & -mantissas, exponents - _MANTISSA_BITS)
    errors = _LAST_PLACES * last_place
    least_residue, most_residue = _RESIDUES
    is_residue = (sizes > least_residue) & (sizes < most_residue)
    return np.where(is_residue | (errors <= _MOST_RELATIVE_ERROR * sizes), errors, 0)
