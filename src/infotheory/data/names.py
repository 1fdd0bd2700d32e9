"""Names of columns and variables, told from samples by one rule."""

from collections.abc import Hashable, Sequence
from typing import Any

from infotheory._base.checks import position
from infotheory.data.columns import Column, is_a


def is_name(value: Any) -> bool:
    """Whether `value` is one name, such as text, a number or a tuple, and not a column."""
    if isinstance(value, Column):
        return False
    return isinstance(value, str | tuple) or not hasattr(value, "__len__")


def are_names(value: Any, names: Sequence[Hashable], rows: int) -> bool:
    """Whether `value` is meant as one or more of a table's `names`, and not as samples.

    A list with one entry a row could be either. It is names only if it lists different columns.
    """
    if isinstance(value, Column):
        return False
    if isinstance(value, list | tuple | set | range) or is_a(value, "pandas", "Index"):
        if not all(map(_could_be_name, value)):
            return False
        if isinstance(value, tuple) and value in names:
            return True
        return len(value) != rows or len(set(value) & set(names)) == rows
    return isinstance(value, str) or not (hasattr(value, "__iter__") or hasattr(value, "__len__"))


def _could_be_name(value: Any) -> bool:
    return isinstance(value, Hashable) and is_name(value)


def positions(what: str, variable: Any, names: Sequence[Hashable]) -> list[int]:
    """Where one name, or each of a list of names, stands in `names`. Repeats count once."""
    is_list = isinstance(variable, list | set | range) or is_a(variable, "pandas", "Index")
    if isinstance(variable, tuple):  # a tuple may itself be a name
        is_list = variable not in names
    listed = list(variable) if is_list else [variable]
    if not listed and what != "given":
        raise ValueError(f"{what} is an empty list; name at least one of {list(names)}")
    return list(dict.fromkeys(position(what, name, names) for name in listed))
