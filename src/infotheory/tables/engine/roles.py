"""The target and the given columns: found by name, then coded so that any chunk codes alike."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.counting import join
from infotheory.data.columns import Column
from infotheory.data.encoding import Coded
from infotheory.tables.treatment import IDENTIFIER, Coder, Overrides, choose_coder


class Unnamed(NamedTuple):
    """The name of a column that was passed beside the table."""

    title: str

    def __repr__(self) -> str:
        return self.title


def is_name(value: Any) -> bool:
    return (isinstance(value, str | tuple) and not isinstance(value, Column)) or not hasattr(
        value, "__len__"
    )


def with_target(columns: Mapping[Hashable, Column], target: Hashable | None) -> Array | slice:
    """The rows that have a target."""
    absent = None if target is None else columns[target].missing()
    return slice(None) if absent is None else np.flatnonzero(~absent)


def no_rows(target: Hashable | None) -> ValueError:
    if target is None:
        return ValueError("data has no rows; pass at least one")
    return ValueError(f"no row has a value for the target {target!r}; pass rows that have one")


def code_role(
    what: str, name: Hashable, column: Column, overrides: Overrides, weights: Array | None = None
) -> Coder:
    coder = choose_coder(name, column, overrides, None, weights, is_feature=False)
    if coder.treated_as == IDENTIFIER:
        raise ValueError(
            f"{what} {name!r} has a different label in every row, so it is an identifier; pass "
            "a column whose values repeat"
        )
    return coder


def strata(coders: Sequence[Coder], columns: Sequence[Column]) -> tuple[Array, int]:
    """One code for each combination of the given columns that occurs, and how many do."""
    pairs = zip(coders, columns, strict=True)
    codes = join([Coded(coder.codes(column), 0, coder.size) for coder, column in pairs]).values
    used = np.bincount(codes) > 0
    return (used.cumsum() - 1).astype(np.int32)[codes], int(used.sum())
