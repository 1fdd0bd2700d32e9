"""Names of columns and variables, told from samples by one rule."""

from collections.abc import Hashable, Sequence, Set
from typing import Any

from infotheory._base.checks import is_collection, position
from infotheory.data.columns import Column, is_a


def is_name(value: Any) -> bool:
    """Whether `value` is one name, such as text, a number or a tuple, and not a column."""
    if isinstance(value, Column):
        return False
    return isinstance(value, str | tuple) or not hasattr(value, "__len__")


def is_nothing(value: Any) -> bool:
    """Whether `value` is None, lists no names or has no columns, as a loop's first `given` may."""
    if value is None:
        return True
    shape: Sequence[int] = getattr(value, "shape", ())
    return shape[1] == 0 if len(shape) == 2 else _is_list(value) and len(value) == 0


def are_names(value: Any, names: Sequence[Hashable], rows: int) -> bool:
    """Whether `value` is meant as one or more of a table's `names`, and not as samples.

    A list with one entry a row could be either. It is names only if it lists different columns.
    """
    if not _is_list(value):
        is_single = not (hasattr(value, "__iter__") or hasattr(value, "__len__"))
        return is_single or isinstance(value, str)
    if len(value) == rows and rows > len(names) and not isinstance(value, tuple):
        return False  # without a pass over the samples
    if not all(isinstance(item, Hashable) and is_name(item) for item in value):
        return False
    if isinstance(value, tuple) and value in names:
        return True
    if len(value) > max(len(names), len(set(value))):
        return False  # samples of the wrong length, which may be numbers as the names are
    known = len(set(value) & set(names))
    if is_a(value, "numpy", "ndarray"):  # far more often samples, of whatever length
        return known == len(value) != rows
    return len(value) != rows or known == rows


def are_known_names(value: Any, names: Sequence[Hashable]) -> bool:
    """Whether `value` is a tuple among `names` or lists some of them, each once."""
    if not _is_list(value):
        return False
    if isinstance(value, tuple) and value in names:
        return True
    is_short = 0 < len(value) <= len(names)
    return is_short and are_names(value, names, -1) and len(set(value) & set(names)) == len(value)


def _is_list(value: Any) -> bool:
    """Whether `value` is of a type that names are listed in. A Series is always samples."""
    if is_a(value, "numpy", "ndarray"):
        return is_collection(value) and value.ndim == 1
    is_builtin = isinstance(value, list | tuple | Set | range) and not isinstance(value, Column)
    return is_builtin or is_a(value, "pandas", "Index")


def positions(what: str, variable: Any, names: Sequence[Hashable]) -> list[int]:
    """Where one name, or each of a list of names, stands in `names`. Repeats count once."""
    is_tuple_name = isinstance(variable, tuple) and variable in names
    listed = list(variable) if _is_list(variable) and not is_tuple_name else [variable]
    if not listed and what != "given":
        raise ValueError(f"{what} is an empty list; name at least one of {list(names)}")
    return list(dict.fromkeys(position(what, name, names) for name in listed))
