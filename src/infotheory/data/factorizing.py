"""The distinct values of an array, by hashing where that repays loading pandas."""

import sys

import numpy as np

from infotheory._base.arrays import Array

_BLOCK = 2**14


def _worth_hashing(values: Array) -> bool:
    return len(values) > (2000 if "pandas" in sys.modules else 2_000_000)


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
        return np.where(absent, -1, (~absent).cumsum() - 1)[codes], labels[~absent]
    return codes, labels


def repeats(values: Array) -> tuple[Array, Array] | None:
    """Codes and a short array with ``short[codes] == values``, for text or objects that repeat.

    Rows are grouped by their bytes, which for an object are its address, so `short` may still hold
    equal labels. It gives None where that would save little.
    """
    if not _worth_hashing(values) or values.dtype.kind not in "OSU" or not values.itemsize:
        return None
    sample = _keys(values[:: len(values) // 1000])
    if len(np.unique(sample)) > 0.98 * len(sample):
        return None
    codes, keys = factorize(_keys(values))
    rows = np.empty(len(keys), np.int64)
    rows[codes] = np.arange(len(codes))
    short = values[rows]
    for start in range(0, len(values) * (values.dtype != object), _BLOCK):
        part = slice(start, start + _BLOCK)
        if short.take(codes[part]).tobytes() != values[part].tobytes():  # two texts share a hash
            return None
    return codes, short


def _keys(values: Array) -> Array:
    if values.dtype == object:
        return np.frombuffer(values.tobytes(), np.intp)
    words = np.ascontiguousarray(values)[:, None].view("u4" if values.dtype.kind == "U" else "u1")
    factors = np.full(words.shape[1], 0x9E3779B97F4A7C15, np.uint64).cumprod()
    return np.asarray(np.einsum("ij,j->i", words, factors))
