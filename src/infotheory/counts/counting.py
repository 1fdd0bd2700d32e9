"""Codes become counts: in a table where the alphabets are small, and by sorting where not."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.kernels import inner, kernel
from infotheory._base.threads import thread_map
from infotheory.data.encoding import Coded
from infotheory.data.factorizing import factorize

#: Cells up to which a table is used however few the rows.
SMALL_TABLE = 4096
#: Rows that a thread counts at a time. It does not depend on the threads, so nor do float sums.
SEGMENT = 2**19
_BLOCK = 2048
_MOST_COLUMNS = 16


class OutOfRange(Exception):
    """A column has a value outside the range that was guessed for it."""


def count(
    columns: Sequence[Coded], weights: Array | None = None, n_jobs: int | None = None
) -> tuple[Array, Array]:
    """The occupied cells, in sorted order: their codes (one row a column) and their counts."""
    rows, shape = len(columns[0].values), [column.size for column in columns]
    size = math.prod(shape)
    exact = weights is not None and weights.dtype == object
    if size <= max(2 * rows, SMALL_TABLE) and len(columns) <= _MOST_COLUMNS and not exact:
        table = count_table(columns, weights, n_jobs)
        cells = np.flatnonzero(table != 0)
        return _unravel(cells, shape), table[cells]
    if size < 2**63 and weights is None:
        keys = _keys(columns)
        keys = keys.astype(np.int32) if size < 2**31 else keys
        keys.sort()
        starts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1], [True])))
        return _unravel(keys[starts[:-1]], shape), np.diff(starts)
    joined = join(columns)
    counts = sum_by(joined.values, joined.size, weights)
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
        if size * column.size >= 2**63:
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
    rows, size = len(columns[0].values), math.prod(column.size for column in columns)
    lows, sizes = tuple(c.low for c in columns), tuple(c.size for c in columns)
    dtype = np.result_type(*(column.values.dtype for column in columns))
    dtype = dtype if dtype.kind in "iu" and dtype != np.uint64 else np.dtype(np.int64)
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
    _tally.expect(1e-6 * (rows / 20))
    tables = thread_map(count_segment, range(0, rows, step), n_jobs)
    return sum(tables[1:], tables[0])


def _keys(columns: Sequence[Coded]) -> Array:
    """Each row's position in the flat table, as a new array."""
    keys = np.zeros(len(columns[0].values), np.int64)
    for index, column in enumerate(columns):
        codes = column.codes()
        if codes.view(np.uint64).max() >= column.size:
            raise OutOfRange
        if index:
            keys *= column.size
        keys += codes
    return keys


def _ranks(keys: Array) -> Coded:
    sample = keys[:: len(keys) // 1000 + 1]
    if len(keys) > 10_000 and 2 * len(np.unique(sample)) < len(sample):  # few keys: hash them
        codes, distinct = factorize(keys)
        return Coded(distinct.argsort().argsort()[codes], 0, len(distinct))
    distinct, codes = np.unique(keys, return_inverse=True)
    return Coded(codes, 0, len(distinct))


def _unravel(keys: Array, shape: Sequence[int]) -> Array:
    codes = np.empty((len(shape), len(keys)), np.int64)
    codes[-1] = keys
    for axis in range(len(shape) - 1):
        stride = math.prod(shape[axis + 1 :])
        np.floor_divide(codes[-1], stride, out=codes[axis])
        codes[-1] -= codes[axis] * stride
    return codes


def _tally_in_numpy(columns: Any, lows: Any, sizes: Any, weights: Any, table: Array) -> bool:
    table += sum_by(_keys(list(map(Coded, columns, lows, sizes))), len(table), weights)
    return True


@kernel(
    python_seconds=lambda columns, *_: 1e-6 * (len(columns[0]) / 20),
    compile_seconds=1,
    plain=_tally_in_numpy,
)
def _tally(columns: Any, lows: Any, sizes: Any, weights: Array | None, table: Array) -> bool:
    """Add the rows to `table` in one pass over memory. False if a value is out of range."""
    rows = len(columns[0])
    if len(columns) <= 2:  # row by row, counting overlaps with waiting for memory
        x, y, paired = columns[0], columns[-1], len(columns) == 2
        height, width = np.uint64(sizes[0]), np.uint64(sizes[-1] if paired else 1)
        for i in range(rows):
            # A value below the range wraps far above it.
            a, b = np.uint64(x[i] - lows[0]), np.uint64(y[i] - lows[-1] if paired else 0)
            if a >= height or b >= width:
                return False
            table[a * width + b] += 1 if weights is None else weights[i]
        return True
    buffer = np.empty(min(rows, _BLOCK), np.uint64)
    for start in range(0, rows, _BLOCK):
        keys = buffer[: rows - start]
        keys[:] = 0
        for axis in range(len(columns)):
            values, size, top = columns[axis][start:], np.uint64(sizes[axis]), np.uint64(0)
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


@inner
def _range(values: Array) -> tuple[int, int]:
    """The least value and the size of the range, capped just above `SMALL_TABLE`."""
    low = high = values[0]
    for i in range(len(values)):
        low, high = min(low, values[i]), max(high, values[i])
    return low, (high - low + 1 if 0 <= high - low < SMALL_TABLE else SMALL_TABLE + 1)


@kernel(
    python_seconds=lambda x, y: 1e-6 * (0), compile_seconds=1, plain=lambda x, y: (x[:0], x[:0])
)
def count_pair(x: Array, y: Array) -> tuple[Array, Array]:
    """`count` of two short int64 arrays in one compiled call, for loops that make many.

    It gives no cells if the ranges are wide or it is not yet compiled: use `count` then.
    """
    (x_low, x_size), (y_low, y_size) = _range(x), _range(y)
    table = np.zeros(x_size * y_size if x_size * y_size <= SMALL_TABLE else 0, np.int64)
    if len(table):
        _tally((x, y), (x_low, y_low), (x_size, y_size), None, table)
    codes = np.empty((2, np.count_nonzero(table)), np.int64)
    row = column = found = 0
    for cell in range(len(table)):
        if table[cell]:
            codes[0, found], codes[1, found], table[found] = row, column, table[cell]
            found += 1
        row, column = (row + 1, 0) if column + 1 == y_size else (row, column + 1)
    return codes, table[:found]
