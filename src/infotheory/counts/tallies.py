"""Distinct rows with their counts: a chunk of any size in brief, to merge with other chunks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.samples import count_encoded
from infotheory.data.columns import Column
from infotheory.data.encoding import concatenated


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
