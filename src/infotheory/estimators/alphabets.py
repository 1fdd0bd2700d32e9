"""Alphabets that the user declares to be larger than the outcomes that were seen."""

from typing import Any

import numpy as np

from infotheory._base.checks import check_integer, is_collection, plural
from infotheory.counts.contingency import Contingency


def as_one_axis(table: Contingency, alphabet_size: Any) -> Contingency:
    """The cells as one variable with `alphabet_size` outcomes, if that is given."""
    if alphabet_size is None:
        return table
    seen = len(table.counts)
    size = _checked_size(alphabet_size, seen, "the data")
    return Contingency(np.arange(seen)[None], table.counts, (size,), table.total)


def with_alphabets(table: Contingency, alphabet_size: Any, names: list[str]) -> Contingency:
    """The table with one of the sizes in `alphabet_size` for each axis, if that is given."""
    if alphabet_size is None:
        return table
    names = names[: len(table.shape)]
    if not is_collection(alphabet_size) or len(alphabet_size) != len(names):
        raise ValueError(
            f"alphabet_size is {alphabet_size!r}; pass one size for each of ({', '.join(names)})"
        )
    table, _ = table._replace(alphabets=()).compact()
    return table._replace(shape=tuple(map(_checked_size, alphabet_size, table.shape, names)))


def _checked_size(alphabet_size: Any, seen: int, where: str) -> int:
    size = check_integer("alphabet_size", alphabet_size)
    if size < seen:
        raise ValueError(
            f"alphabet_size allows {plural(size, 'outcome')}, and {seen:,} occur in {where}; "
            "count every possible outcome, seen or not"
        )
    return size
