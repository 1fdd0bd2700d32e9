"""Distinct rows with their counts: a chunk of any size in brief, to merge with other chunks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory.core.arrays import Array
from infotheory.core.columns import Column
from infotheory.core.encoding import encode, match_labels
from infotheory.core.samples import count_encoded


class Tally(NamedTuple):
    """Short columns which, with each row repeated `counts` times, hold what the long ones did."""

    columns: Sequence[Column]
    counts: Array

    @classmethod
    def of(cls, columns: Sequence[Column], weights: Array | None = None) -> "Tally":
        coded, codes, counts = count_encoded(columns, weights, 1)
        short = []
        for column, (_, low, _, labels), row in zip(columns, coded, codes, strict=True):
            values = row + low
            if column.labels is not None:
                short.append(column._replace(values=values))
            elif labels is None:
                short.append(Column(values.astype(column.values.dtype)))
            else:
                found = np.append(labels, np.zeros(1, labels.dtype))[values]
                absent = values < 0 if values.min(initial=0) < 0 else None
                short.append(Column(found.astype(column.values.dtype), mask=absent))
        return cls(short, counts)

    def merge(self, other: "Tally") -> "Tally":
        columns = list(map(concatenated, self.columns, other.columns))
        return Tally.of(columns, np.concatenate([self.counts, other.counts]))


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
