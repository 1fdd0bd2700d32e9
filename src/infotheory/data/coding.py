"""A column's plan, once it is made: the rule that gives any chunk of the column its codes."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.amounts import amount_in, amounts_of, is_day_first
from infotheory.data.bins import bins_of
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import encode, label_order

#: Labels, each with its own code.
CATEGORICAL = "categorical"
#: Amounts with so few values that each has its own code.
DISCRETE = "discrete"
#: Amounts that are cut into bins.
BINNED = "binned"
#: A different value in every row, which says nothing of a new row. It is coded as a constant.
IDENTIFIER = "identifier"
#: After so many labels that are no dates, the order of day and month is sought no further.
_MOST_LEADING_STRAYS = 100


class Amounts(NamedTuple):
    """A column read as ordered values."""

    values: Array
    #: The rows that are missing or hold stray text, whose values are arbitrary.
    absent: Array | None
    #: The text that is no amount, such as "<0.1" or "n/a".
    strays: Sequence[str] = ()
    #: For ordered categories, their labels. The values are positions in these.
    order: Array | None = None
    #: Whether they were all written as text.
    is_text: bool = False
    #: For dates written as 04/01/2023, whether the day comes first.
    day_first: bool | None = None


def split_text(column: Column, most_strays: int, day_first: bool | None = None) -> Amounts | None:
    """A column of labels as amounts and stray text, or None if it is not that."""
    assert column.labels is not None
    if day_first is None:
        day_first = is_day_first(column.labels, min(most_strays, _MOST_LEADING_STRAYS))
    found = []
    strays = []
    for position, label in enumerate(column.labels.tolist()):
        amount = amount_in(label, day_first) if isinstance(label, str) else label
        if amount is not None:
            found.append(amount)
            continue
        strays.append(position)
        if len(strays) > most_strays:
            return None
    amounts = amounts_of(found) if found else None
    if amounts is None:
        return None
    is_amount = np.ones(len(column.labels) + 1, bool)
    is_amount[[*strays, -1]] = False  # a missing value's position is -1
    by_label = np.zeros(len(is_amount), amounts.dtype)
    by_label[is_amount] = amounts
    absent = ~is_amount[column.values]
    if absent.all():
        return None
    used = np.intersect1d(column.values[absent], strays).astype(np.int64)
    is_text = set(map(type, column.labels)) == {str}
    stray_text = sorted(column.labels[used])
    return Amounts(by_label[column.values], absent, stray_text, None, is_text, day_first)


@dataclasses.dataclass(frozen=True)
class ColumnPlan:
    """What was decided for one column. It gives the same codes to any chunk of that column.

    Codes run from 0 to ``size - 1``: first the bins, then the labels, and last missing values.
    """

    treated_as: str
    #: Why, in words for a user.
    reason: str
    #: The number of codes.
    size: int
    #: The levels to report. They differ from `size` for a column that is coded as a constant.
    levels: int
    #: The rows without a value.
    missing: int
    #: For amounts, the greatest value of each bin but the last.
    edges: Array | None = None
    #: The code of each label. Where there are no edges, None is the label of a missing value.
    labels: Mapping[Any, int] | None = None
    #: With several partitions, the least depth at which each code is apart from the one before.
    depths: Array | None = None
    #: Among amounts, the values and the text that have a code to themselves.
    special: tuple[Any, ...] = ()
    #: `Amounts.day_first` of the whole column, which one chunk may not show.
    day_first: bool | None = None

    @classmethod
    def from_edges(
        cls,
        treated_as: str,
        reason: str,
        amounts: Amounts,
        edges: Array,
        missing: int,
        edge_depths: Array | None = None,
        special_values: Sequence[Any] = (),
    ) -> "ColumnPlan":
        bins = len(edges) + 1
        size = bins + len(amounts.strays) + (1 if missing else 0)
        depths = None if edge_depths is None else code_depths(edge_depths, size)
        plan = cls(
            treated_as, reason, size, size, missing, depths=depths, day_first=amounts.day_first
        )
        if amounts.order is not None:  # a chunk may list the categories differently
            codes = edges.searchsorted(np.arange(len(amounts.order))).tolist()
            labels = dict(zip([*amounts.order, None], [*codes, size - 1], strict=True))
            special = tuple(amounts.order[position] for position in special_values)
            return dataclasses.replace(plan, labels=labels, special=special)
        strays = {text: bins + i for i, text in enumerate(amounts.strays)}
        special = (*special_values, *strays)
        return dataclasses.replace(plan, edges=edges, labels=strays, special=special)

    @classmethod
    def from_labels(cls, reason: str, labels: list[Any], missing: int) -> "ColumnPlan":
        codes = {labels[i]: code for code, i in enumerate(label_order(labels))}
        return cls(CATEGORICAL, reason, len(codes), len(codes), missing, labels=codes)

    @classmethod
    def constant(cls, treated_as: str, reason: str, levels: int, missing: int) -> "ColumnPlan":
        return cls(treated_as, reason, 1, levels, missing)

    def encode(self, column: Column) -> Array:
        """Each row's code, in bytes if they fit."""
        dtype = np.uint8 if self.size <= 256 else np.int32
        absent = column.missing()
        if self.size == 1 or (absent is not None and absent.all()):
            return np.full(len(column.values), self.size - 1, dtype)
        if self.edges is None:
            return self._label_codes(column).astype(dtype)
        amounts = amounts_in(column, self.day_first)
        if amounts is None:  # this chunk has nothing but stray text
            codes = self._label_codes(column).astype(dtype)
        else:
            codes = bins_of(amounts.values, self.edges).astype(dtype, copy=False)
            if amounts.strays:
                codes[amounts.absent] = self._label_codes(column)[amounts.absent]
        if absent is not None:
            codes[absent] = self.size - 1
        return codes

    def _label_codes(self, column: Column) -> Array:
        assert self.labels is not None
        coded = encode(column)
        # A container may list labels that no row has. Any code will do for those.
        known = [self.labels.get(label, 0) for label in coded.labels_of(np.arange(coded.size))]
        return np.asarray(np.array(known, np.int32)[coded.codes()])


def amounts_in(chunk: Column, day_first: bool | None = None) -> Amounts | None:
    """A chunk of a column that is known to hold amounts, or None if this part has none."""
    plain = as_ordered(chunk._replace(categorical=False))
    if plain is not None:
        return Amounts(plain.values, plain.missing())
    return None if chunk.labels is None else split_text(chunk, len(chunk.labels), day_first)


def code_depths(edge_depths: Array, size: int) -> Array | None:
    """`ColumnPlan.depths`, from those of the edges. Every partition keeps special labels apart."""
    if not edge_depths.any():
        return None
    depths = np.zeros(size, np.int8)
    depths[1 : len(edge_depths) + 1] = edge_depths
    return depths
