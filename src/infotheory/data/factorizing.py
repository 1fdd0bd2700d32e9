"""The distinct values of an array, by hashing where that repays loading pandas."""

import sys

import numpy as np

from infotheory._base.arrays import Array

#: Rows of text compared at a time, few enough to stay in a core's cache.
_BLOCK = 2**14
#: Rows from which hashing beats sorting; and from which it also repays importing pandas.
_HASH_FROM = 2000
_IMPORT_FROM = 2_000_000
#: Where a sample of this many rows has over this share of distinct values, few rows repeat.
_SAMPLE_ROWS = 1000
_MOSTLY_DISTINCT = 0.98
#: 2⁶⁴ over the golden ratio, whose powers spread the characters of a text over all bits.
_HASH_FACTOR = 0x9E3779B97F4A7C15


def _worth_hashing(values: Array) -> bool:
    return len(values) > (_HASH_FROM if "pandas" in sys.modules else _IMPORT_FROM)


def factorize(values: Array) -> tuple[Array, Array]:
    """Each row's position among the distinct numbers or dates, or -1; and those, unsorted."""
    if _worth_hashing(values) and (values.dtype.kind != "f" or values.dtype.itemsize in (4, 8)):
        import pandas as pd

        dated = values.dtype.kind in "mM"
        codes, labels = pd.factorize(values.view(np.int64) if dated else values, size_hint=1024)
        labels = labels.view(values.dtype)
    else:
        labels, codes = np.unique(values, return_inverse=True)
    if labels.dtype.kind in "fmM" and (absent := np.isnan(labels)).any():
        positions = np.where(absent, -1, (~absent).cumsum() - 1)
        return positions[codes], labels[~absent]
    return codes, labels


def repeats(values: Array) -> tuple[Array, Array] | None:
    """Codes and a short array with ``short[codes] == values``, for text or objects that repeat.

    Rows are grouped by their bytes, which for an object are its address, so `short` may still hold
    equal labels. It gives None where that would save little.
    """
    if not _worth_hashing(values) or values.dtype.kind not in "OSU" or not values.itemsize:
        return None
    sample = _keys(values[:: len(values) // _SAMPLE_ROWS])
    if len(np.unique(sample)) > _MOSTLY_DISTINCT * len(sample):
        return None
    codes, keys = factorize(_keys(values))
    rows = np.empty(len(keys), np.int64)
    rows[codes] = np.arange(len(codes))
    short = values[rows]
    if values.dtype == object:  # an address is no hash: two objects cannot share one
        return codes, short
    for start in range(0, len(values), _BLOCK):
        part = slice(start, start + _BLOCK)
        if short.take(codes[part]).tobytes() != values[part].tobytes():  # two texts share a hash
            return None
    return codes, short


def _keys(values: Array) -> Array:
    if values.dtype == object:
        return np.frombuffer(values.tobytes(), np.intp)
    words = np.ascontiguousarray(values)[:, None].view("u4" if values.dtype.kind == "U" else "u1")
    factors = np.full(words.shape[1], _HASH_FACTOR, np.uint64).cumprod()
    return np.asarray(np.einsum("ij,j->i", words, factors))
