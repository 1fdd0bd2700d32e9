"""Coding many columns of small whole numbers, a byte a value and with no sort."""

from typing import Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.kernels import kernel

#: The byte of 0, and of any value that is no whole number from -128 to 126.
ZERO = 128
_OTHER = 255
#: The widest range that `shift_to_zero` codes, since it marks the codes seen in one word.
MOST_SPAN = 64
#: The time that NumPy takes for either step.
_SECONDS_A_VALUE = 5e-9


def as_bytes(values: Array) -> Array:
    """Small whole numbers as bytes that keep their order."""
    if values.dtype.kind == "f" and values.dtype.itemsize not in (4, 8):
        values = values.astype(np.float64)
    values = np.ascontiguousarray(values.view(np.int8) if values.dtype == bool else values)
    out = np.empty(values.shape, np.uint8)
    _as_bytes(read_only(values.ravel()), out.ravel())
    return out


def expect_values(values: int) -> None:
    """Announce a table of so many values, to be encoded in blocks."""
    _as_bytes.expect(_SECONDS_A_VALUE * values)
    shift_to_zero.expect(_SECONDS_A_VALUE * values)


def _seconds_by_values(values: Array, *_: Any) -> float:
    return _SECONDS_A_VALUE * values.size


def _as_bytes_in_numpy(values: Array, out: Array) -> None:
    near = values.astype(np.int8)
    np.add(near.view(np.uint8), np.uint8(ZERO), out=out)
    out[near != values] = _OTHER


def _shift_in_numpy(codes: Array, span: int, sizes: Array, levels: Array) -> None:
    low = codes.min(axis=1)
    high = codes.max(axis=1)
    small = np.flatnonzero((high < _OTHER) & (high - low < span))
    codes[small] -= low[small, None]
    sizes[small] = (high - low)[small] + 1
    seen = np.bitwise_or.reduce(np.uint64(1) << codes[small], axis=1)
    levels[small] = np.bitwise_count(seen)


@kernel(python_seconds=_seconds_by_values, compile_seconds=1, plain=_as_bytes_in_numpy)
def _as_bytes(values: Array, out: Array) -> None:
    for i in range(len(values)):
        value = values[i]
        near = np.int64(value) if -129 < value < 127 else np.int64(127)
        out[i] = near + ZERO if near == value else _OTHER


@kernel(python_seconds=_seconds_by_values, compile_seconds=1, plain=_shift_in_numpy)
def shift_to_zero(codes: Array, span: int, sizes: Array, levels: Array) -> None:
    """Code from 0, in place, each row of `as_bytes` whose range is at most `span` values.

    That range goes to `sizes`, and the number of codes that occur to `levels`. Other rows keep 0.
    """
    for j in range(len(codes)):
        row = codes[j]
        low = high = row[0]
        for i in range(len(row)):
            low = min(low, row[i])
            high = max(high, row[i])
        if high < _OTHER and high - low < span:
            seen = np.uint64(0)
            for i in range(len(row)):
                row[i] -= low
                seen |= np.uint64(1) << np.uint64(row[i] & (MOST_SPAN - 1))
            sizes[j] = np.int64(high - low) + 1
            for code in range(sizes[j]):
                if (seen >> np.uint64(code)) & np.uint64(1):
                    levels[j] += 1
