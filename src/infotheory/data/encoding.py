"""Samples become integer codes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column
from infotheory.data.factorizing import factorize

#: Rows from which a sample is worth taking to guess the range of an integer column.
GUESS_FROM = 2**17


class Coded(NamedTuple):
    """Integers in ``low <= values < low + size``. A row's code is its value less `low`.

    With `labels`, a value is a position in them and -1 is missing. Without, it is the label
    itself. Not every code need occur.
    """

    values: Array
    low: int
    size: int
    labels: Array | None = None

    def codes(self) -> Array:
        """Each row's code as int64. This may be the user's own array: do not write to it."""
        values = self.values.astype(np.int64, copy=False)
        return values - self.low if self.low else values

    def labels_of(self, codes: Array) -> list[Any]:
        """The Python objects that `codes` stand for, with None for missing."""
        if self.labels is None:
            return list((codes + self.low).tolist())
        present = codes + self.low >= 0
        found = iter(python_labels(self.labels[codes[present] + self.low]))
        return [next(found) if there else None for there in present.tolist()]


def python_labels(labels: Array) -> list[Any]:
    """Labels as Python objects that are equal whatever dtype they came from."""
    if labels.dtype.kind in "mM" and np.datetime_data(labels.dtype)[0] in ("ns", "ps", "fs", "as"):
        rounded = labels.astype(f"{labels.dtype.kind}8[us]")
        return [r.item() if r == exact else exact for r, exact in zip(rounded, labels, strict=True)]
    return list(labels.tolist())


def encode(column: Column, guess: bool = False) -> Coded:
    """Codes for a column. Integers in a narrow range are their own codes, and are not copied.

    With `guess`, that range comes from a sample, which saves a pass. Only `count` may be given
    such codes: it raises `OutOfRange` if the guess was wrong.
    """
    values, labels, mask = column[:3]
    if labels is not None:
        return Coded(values, -1, len(labels) + 1, labels)
    if mask is not None:
        inside = encode(Column(values))
        if inside.labels is None:
            codes, labels = inside.codes(), np.arange(inside.size) + inside.low
        else:
            codes, labels = inside.values, inside.labels
        narrow = codes.astype(np.min_scalar_type(-len(labels) - 1))
        return encode(Column(narrow | -mask.view(np.int8), labels))  # all bits set is -1
    if values.dtype.kind == "b":
        return Coded(values.view(np.uint8), 0, 2, np.array([False, True]))
    if values.dtype.kind in "iu":
        ends = _guess_ends(values) if guess and len(values) >= GUESS_FROM else None
        low, high = ends or (int(values.min()), int(values.max()))
        if high - low < max(len(values), 256) and -(2**62) < low <= high < 2**62:
            signed = values.view(np.int64) if values.dtype == np.uint64 else values
            return Coded(signed, low, high - low + 1)
    codes, labels = factorize(values)
    return Coded(codes, -1, len(labels) + 1, labels)


def _guess_ends(values: Array) -> tuple[int, int] | None:
    """The range of a sample, if it is narrow. Where its ends are rare, more may lie beyond."""
    sample = np.append(values[:: len(values) // 1021], values[-1])
    low, high = int(sample.min()), int(sample.max())
    if high - low > 100:
        return None
    if low == high or min(np.count_nonzero(sample == end) for end in (low, high)) < 10:
        margin = (high - low) // 2 + 10
        return max(low - margin, min(low, 0)), high + margin
    return low, high


def label_order(labels: Sequence[Any]) -> list[int]:
    """Positions that sort `labels`: missing last, and by type where they cannot be compared."""
    present = [i for i, label in enumerate(labels) if label is not None]
    absent = [i for i, label in enumerate(labels) if label is None]
    try:
        return sorted(present, key=labels.__getitem__) + absent
    except TypeError:
        return sorted(present, key=lambda i: (type(labels[i]).__name__, repr(labels[i]))) + absent


def match_labels(labels: Sequence[Any], index: dict[Any, int]) -> Array:
    """Each label's position in `index`, which gains the labels that it lacks."""
    return np.array([index.setdefault(label, len(index)) for label in labels], np.int64)


def sorted_codes(column: Column) -> tuple[Array, list[Any]]:
    """Each row's position in the sorted labels that occur, and those labels, None last."""
    coded = encode(column)
    codes = coded.codes()
    used = np.flatnonzero(np.bincount(codes))
    labels = coded.labels_of(used)
    order = label_order(labels)
    positions = np.zeros(coded.size, np.int64)
    positions[used[order]] = np.arange(len(used))
    return positions[codes], [labels[i] for i in order]


def concatenated(*parts: Column) -> Column:
    """Columns end to end. They may differ in dtype; if no dtype holds them all, labels do."""
    if all(p.labels is None for p in parts) and len({p.values.dtype.kind for p in parts}) == 1:
        masks = [np.zeros(len(p.values), bool) if p.mask is None else p.mask for p in parts]
        mask = None if all(p.mask is None for p in parts) else np.concatenate(masks)
        return Column(np.concatenate([p.values for p in parts]), mask=mask)
    index: dict[Any, int] = {None: 0}
    codes = []
    for coded in map(encode, parts):
        used, inverse = np.unique(coded.codes(), return_inverse=True)
        codes.append(match_labels(coded.labels_of(used), index)[inverse] - 1)
    labels = np.fromiter(index, object, len(index))[1:]
    return Column(np.concatenate(codes), labels, categorical=any(p.categorical for p in parts))
