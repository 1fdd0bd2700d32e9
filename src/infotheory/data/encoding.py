"""Samples become integer codes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column
from infotheory.data.factorizing import factorize

#: Rows from which a sample is worth taking to guess the range of an integer column.
GUESS_FROM = 2**17
#: Rows in that sample: a prime, so that it seldom falls in step with a pattern in the rows.
_SAMPLE_ROWS = 1021
#: Over a wider range, the sample has too few rows a value to show where the range ends.
_WIDEST_GUESS = 100
#: An end of the range that the sample holds this often is taken to be the true end.
_COMMON = 10
#: Values allowed for beyond an end that is not. Spare codes cost little, and a miss costs a pass.
_LEAST_MARGIN = 10
#: A range this narrow is cheap to count however few the rows.
_NARROW_RANGE = 256
#: Integers within this size can be subtracted from one another in int64.
_LARGEST_CODE = 2**62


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
        if self.low:
            return np.asarray(np.subtract(self.values, np.int64(self.low), dtype=np.int64))
        return self.values.astype(np.int64, copy=False)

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
    values = column.values
    if column.labels is not None:
        return _labeled(values, column.labels)
    if column.mask is not None:
        return _encode_masked(values, column.mask)
    if values.dtype.kind == "b":
        codes = values.view(np.uint8)
        if codes.max(initial=0) > 1:  # any byte but 0 is true, and image libraries use 255
            codes = np.minimum(codes, 1)
        return Coded(codes, 0, 2, np.array([False, True]))
    if values.dtype.kind in "iu":
        ends = _guess_ends(values) if guess and len(values) >= GUESS_FROM else None
        low, high = ends or (int(values.min()), int(values.max()))
        narrow = high - low < max(len(values), _NARROW_RANGE)
        if narrow and low > -_LARGEST_CODE and high < _LARGEST_CODE:
            signed = values.view(np.int64) if values.dtype == np.uint64 else values
            return Coded(signed, low, high - low + 1)
    return _labeled(*factorize(values))


def _labeled(positions: Array, labels: Array) -> Coded:
    """The range starts at -1, so that missing rows have code 0."""
    return Coded(positions, -1, len(labels) + 1, labels)


def _encode_masked(values: Array, mask: Array) -> Coded:
    coded = encode(Column(values))
    if coded.labels is None:
        positions = coded.codes()
        labels = np.arange(coded.size) + coded.low
    else:
        positions = coded.values
        labels = coded.labels
    positions = positions.astype(np.min_scalar_type(-len(labels) - 1))
    # -1 has all bits set. Scattered missing rows make this far quicker than assigning by mask.
    positions |= -mask.view(np.int8)
    return _labeled(positions, labels)


def _guess_ends(values: Array) -> tuple[int, int] | None:
    """The range of a sample, if it is narrow. Where its ends are rare, more may lie beyond."""
    sample = np.append(values[:: len(values) // _SAMPLE_ROWS], values[-1])
    low = int(sample.min())
    high = int(sample.max())
    if high - low > _WIDEST_GUESS:
        return None
    rarer_end = min(np.count_nonzero(sample == end) for end in (low, high))
    if low == high or rarer_end < _COMMON:
        margin = (high - low) // 2 + _LEAST_MARGIN
        return max(low - margin, min(low, 0)), high + margin  # counts do not go below 0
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
    first = parts[0]
    orders = {tuple(p.labels) if p.ordered and p.labels is not None else None for p in parts}
    if len(orders) == 1 and first.ordered:
        return first._replace(values=np.concatenate([p.values for p in parts]))
    index: dict[Any, int] = {None: 0}
    codes = []
    for coded in map(encode, parts):
        used, inverse = np.unique(coded.codes(), return_inverse=True)
        codes.append(match_labels(coded.labels_of(used), index)[inverse] - 1)
    labels = np.fromiter(index, object, len(index))[1:]
    return Column(np.concatenate(codes), labels, categorical=any(p.categorical for p in parts))
