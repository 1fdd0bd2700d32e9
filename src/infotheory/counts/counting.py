"""Codes become counts: in a table where the alphabets are small, and by sorting where not."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, read_only, writable
from infotheory._base.kernels import inner, kernel
from infotheory._base.threads import thread_map
from infotheory.data.encoding import Coded
from infotheory.data.factorizing import factorize

#: Cells up to which a table is used however few the rows.
SMALL_TABLE = 4096
#: Rows that a thread counts at a time. It does not depend on the threads, so nor do float sums.
SEGMENT = 2**19
#: Rows whose keys are built at a time, few enough to stay in a core's cache. NumPy's blocks are
#: longer, to spread the cost of each call.
_BLOCK = 2048
_NUMPY_BLOCK = 2**15
#: Each number of columns compiles anew, and a table of more is too large to be of use.
_MOST_COLUMNS = 16
#: Seconds to count one value of one column, uncompiled.
_VALUE_SECONDS = 2e-9


class OutOfRange(Exception):
    """A column has a value outside the range that was guessed for it."""


def count(
    columns: Sequence[Coded], weights: Array | None = None, n_jobs: int | None = None
) -> tuple[Array, Array]:
    """The occupied cells, in sorted order: their codes (one row a column) and their counts."""
    rows = len(columns[0].values)
    shape = [column.size for column in columns]
    size = math.prod(shape)
    exact = weights is not None and weights.dtype == object
    if size <= max(2 * rows, SMALL_TABLE) and len(columns) <= _MOST_COLUMNS and not exact:
        table = count_table(columns, weights, n_jobs)
        cells = np.flatnonzero(table != 0)
        return _unravel(cells, shape), table[cells]
    if size < 2**63 and weights is None:
        keys = _keys(columns)
        if size < 2**31:  # narrow keys sort twice as fast
            keys = keys.astype(np.int32)
        keys.sort()
        starts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1], [True])))
        return _unravel(keys[starts[:-1]], shape), np.diff(starts)
    joined = join(columns)
    counts = sum_by(joined.values, joined.size, weights)
    # Any one row of a cell shows that cell's codes.
    example = np.empty(joined.size, np.int64)
    example[joined.values] = np.arange(rows)
    cells = counts.nonzero()[0]
    chosen = example[cells]
    codes = np.array([c._replace(values=c.values[chosen]).codes() for c in columns])
    return codes, counts[cells]


def join(columns: Sequence[Coded]) -> Coded:
    """Several columns as one, whose int64 codes start at 0 and keep their sorted order."""
    done: list[Coded] = []
    size = 1
    for column in columns:
        if size * column.size >= 2**63:  # keys would overflow: number those that occur so far
            done = [_ranks(_keys(done))]
            size = done[0].size
        done.append(column)
        size *= column.size
    keys = _keys(done)
    return Coded(keys, 0, size) if size <= max(2 * len(keys), SMALL_TABLE) else _ranks(keys)


def sum_by(codes: Array, size: int, weights: Array | None) -> Array:
    """The rows, or their total weight, at each code. Integer weights stay exact."""
    if weights is None or weights.dtype.kind == "f":
        return np.bincount(codes, weights, size)
    totals = np.zeros(size, weights.dtype)
    np.add.at(totals, codes, weights)
    return totals


def count_table(
    columns: Sequence[Coded], weights: Array | None = None, n_jobs: int | None = None
) -> Array:
    """The count of every cell, flat in C order. The caller sees to it that the table fits."""
    rows = len(columns[0].values)
    lows = tuple(column.low for column in columns)
    sizes = tuple(column.size for column in columns)
    size = math.prod(sizes)
    dtype = np.result_type(*(column.values.dtype for column in columns))
    if dtype.kind not in "iu" or dtype == np.uint64:
        dtype = np.dtype(np.int64)
    step = max(SEGMENT, 16 * size)  # making and adding a table must cost little beside filling it

    def count_segment(start: int) -> Array:
        table = np.zeros(size, np.int64 if weights is None else weights.dtype)
        part = slice(start, start + step)
        values = tuple(read_only(np.ascontiguousarray(c.values[part], dtype)) for c in columns)
        shares = None if weights is None else read_only(np.ascontiguousarray(weights[part]))
        if not _tally(values, lows, sizes, shares, table):
            raise OutOfRange
        return table

    if rows <= step:
        return count_segment(0)
    if not _tally.expect(_VALUE_SECONDS * rows * len(columns)):
        n_jobs = 1  # NumPy's short calls would mostly wait for one another
    tables = thread_map(count_segment, range(0, rows, step), n_jobs)
    return sum(tables[1:], tables[0])


def _keys(columns: Sequence[Coded]) -> Array:
    """Each row's position in the flat table, as a new array."""
    first, *others = columns
    keys = _checked_codes(first)
    if not others:
        return keys.copy()
    for index, column in enumerate(others):
        # The first product makes the new array, since the codes may be the user's own.
        keys = np.multiply(keys, column.size, out=keys if index else None)
        keys += _checked_codes(column)
    return keys


def _checked_codes(column: Coded) -> Array:
    codes = column.codes()
    if codes.view(np.uint64).max() >= column.size:  # a code below 0 wraps far above the range
        raise OutOfRange
    return codes


def _ranks(keys: Array) -> Coded:
    """Each key's position among the sorted keys that occur."""
    sample = keys[:: len(keys) // 1000 + 1]
    if len(keys) > 10_000 and 2 * len(np.unique(sample)) < len(sample):  # few keys: hash them
        codes, distinct = factorize(keys)
        return Coded(distinct.argsort().argsort()[codes], 0, len(distinct))
    distinct, codes = np.unique(keys, return_inverse=True)
    return Coded(codes, 0, len(distinct))


def _unravel(keys: Array, shape: Sequence[int]) -> Array:
    """`np.unravel_index`, but quicker, as NumPy vectorizes division by one number."""
    codes = np.empty((len(shape), len(keys)), np.int64)
    codes[-1] = keys
    for axis in range(len(shape) - 1):
        stride = math.prod(shape[axis + 1 :])
        np.floor_divide(codes[-1], stride, out=codes[axis])
        codes[-1] -= codes[axis] * stride
    return codes


def _tally_in_numpy(columns: Any, lows: Any, sizes: Any, weights: Any, table: Array) -> bool:
    for start in range(0, len(columns[0]), _NUMPY_BLOCK):
        block = slice(start, start + _NUMPY_BLOCK)
        keys = _keys(list(map(Coded, [column[block] for column in columns], lows, sizes)))
        if weights is not None:
            np.add.at(table, keys, weights[block])  # row by row, so floats round as in the loop
        elif len(table) <= _NUMPY_BLOCK:
            table += np.bincount(keys, minlength=len(table))
        else:
            np.add.at(table, keys, 1)
    return True


def _tally_cost(columns: Any, *_: Any) -> float:
    return _VALUE_SECONDS * len(columns) * len(columns[0])


@kernel(python_seconds=_tally_cost, compile_seconds=0.8, plain=_tally_in_numpy)
def _tally(columns: Any, lows: Any, sizes: Any, weights: Array | None, table: Array) -> bool:
    """Add the rows to `table` in one pass over memory. False if a value is out of range."""
    rows = len(columns[0])
    if len(columns) <= 2:  # row by row, counting overlaps with waiting for memory
        x = columns[0]
        y = columns[-1]
        paired = len(columns) == 2
        height = np.uint64(sizes[0])
        width = np.uint64(sizes[-1] if paired else 1)
        for i in range(rows):
            # A value below the range wraps far above it.
            a = np.uint64(x[i] - lows[0])
            b = np.uint64(y[i] - lows[-1] if paired else 0)
            if a >= height or b >= width:
                return False
            table[a * width + b] += 1 if weights is None else weights[i]
        return True
    buffer = np.empty(min(rows, _BLOCK), np.uint64)
    for start in range(0, rows, _BLOCK):
        keys = buffer[: rows - start]
        keys[:] = 0
        for axis in range(len(columns)):
            values = columns[axis][start:]
            size = np.uint64(sizes[axis])
            top = np.uint64(0)
            low = lows[axis]
            for i in range(len(keys)):
                code = np.uint64(values[i] - low)
                top = max(top, code)
                keys[i] = keys[i] * size + code
            if top >= size:
                return False
        if weights is None:
            for i in range(len(keys)):
                table[keys[i]] += 1
        else:
            shares = weights[start:]
            for i in range(len(keys)):
                table[keys[i]] += shares[i]
    return True


def count_pair(x: Array, y: Array) -> tuple[Array, Array]:
    """`count` of two int64 arrays in one call, for loops that make many.

    The arrays have the same length, of at least 1. Codes start at each one's least value. It gives
    no cells if the ranges are wide: use `count` then.
    """
    return _count_pair(writable(x), writable(y))


def _count_pair_in_numpy(x: Array, y: Array) -> tuple[Array, Array]:
    # On short arrays, finding a position is several times quicker than `min` and `max`.
    x_low = x.item(x.argmin())
    y_low = y.item(y.argmin())
    height = x.item(x.argmax()) - x_low + 1
    width = y.item(y.argmax()) - y_low + 1
    if height * width > SMALL_TABLE:
        return np.empty((2, 0), np.int64), np.empty(0, np.int64)
    keys = (x - x_low if x_low else x) * width
    keys += y - y_low if y_low else y
    table = np.bincount(keys)
    (cells,) = table.nonzero()
    return np.array(divmod(cells, width)), table[cells]


def _pair_cost(x: Array, y: Array) -> float:
    return _tally_cost((x, y))


@inner
def _range(values: Array) -> tuple[int, int]:
    """The least value and the size of the range, capped just above `SMALL_TABLE`."""
    low = high = values[0]
    for i in range(len(values)):
        low = min(low, values[i])
        high = max(high, values[i])
    narrow = 0 <= high - low < SMALL_TABLE  # the difference is negative if it overflows
    return low, (high - low + 1 if narrow else SMALL_TABLE + 1)


@kernel(python_seconds=_pair_cost, compile_seconds=1.5, plain=_count_pair_in_numpy)
def _count_pair(x: Array, y: Array) -> tuple[Array, Array]:
    x_low, height = _range(x)
    y_low, width = _range(y)
    if height * width > SMALL_TABLE:
        return np.empty((2, 0), np.int64), np.empty(0, np.int64)
    table = np.zeros(height * width, np.int64)
    _tally((x, y), (x_low, y_low), (height, width), None, table)
    codes = np.empty((2, np.count_nonzero(table)), np.int64)
    found = 0
    for row in range(height):
        for column in range(width):
            if table[row * width + column]:
                codes[0, found] = row
                codes[1, found] = column
                table[found] = table[row * width + column]  # that cell has been read already
                found += 1
    return codes, table[:found]
