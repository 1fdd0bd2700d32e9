"""The outcomes along one axis of a table."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column, label_array, read_column
from infotheory.data.encoding import Coded, concatenated, encode


class Alphabet:
    """Distinct outcomes in order, both as a short column and as Python labels.

    It is made from either form and works out the other on request, since most measures need no
    labels and there may be millions.
    """

    def __init__(self, outcomes: Column | Sequence[Any]) -> None:
        if isinstance(outcomes, Column):
            self.column = outcomes
            self.size = len(outcomes.values)
        else:
            self.labels = outcomes if isinstance(outcomes, range) else tuple(outcomes)
            self.size = len(outcomes)

    @classmethod
    def of(cls, column: Column, coded: Coded, codes: Array) -> "Alphabet":
        """The outcomes that `codes` stand for, where `coded` is the encoded `column`."""
        values = codes + coded.low
        if column.labels is not None:
            return cls(column._replace(values=values))
        absent = None
        if coded.labels is not None:
            if values[0] < 0:  # codes rise, so only the first can be the missing value's
                absent = values < 0
            values = np.append(coded.labels, np.zeros(1, coded.labels.dtype))[values]
        return cls(column._replace(values=values.astype(column.values.dtype), mask=absent))

    @functools.cached_property
    def column(self) -> Column:
        """One row an outcome, with the type of the column that was counted."""
        return read_column("the labels", self.labels)

    @functools.cached_property
    def labels(self) -> Sequence[Any]:
        """The outcomes as Python objects, with None for missing."""
        coded = encode(self.column)
        return tuple(coded.labels_of(coded.codes()))

    @functools.cached_property
    def codes(self) -> dict[Any, int]:
        """Each label's position."""
        return {label: code for code, label in enumerate(self.labels)}

    def to_array(self) -> Array:
        """The labels as an array: of numbers if that changes none of them, and else of objects."""
        return label_array(self.labels)

    def union(self, other: "Alphabet") -> tuple["Alphabet", Array]:
        """These outcomes and then those that only `other` has; and where each of `other`'s is."""
        both = concatenated(self.column, other.column)
        coded = encode(both)
        mine, theirs = np.split(coded.codes(), [self.size])
        place = np.full(coded.size, -1)
        place[mine] = np.arange(self.size)
        new = np.flatnonzero(place[theirs] < 0)
        place[theirs[new]] = self.size + np.arange(len(new))
        kept = np.concatenate([np.arange(self.size), self.size + new])
        return Alphabet(both.take(kept)), place[theirs]
