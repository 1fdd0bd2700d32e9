"""The part that each column plays in a job: feature, target or given."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column
from infotheory.data.plan import IDENTIFIER, ColumnPlan, Overrides, candidate_plans


@dataclasses.dataclass(frozen=True)
class Unnamed:
    """The name of a column that was passed beside the table. It equals no name in the table."""

    title: str

    def __repr__(self) -> str:
        return self.title


class Roles(NamedTuple):
    """The names of the columns that are no features."""

    target: Hashable | None
    given: Sequence[Hashable]

    def names(self) -> list[Hashable]:
        return list(self.given) if self.target is None else [self.target, *self.given]

    def rows_with_target(self, columns: Mapping[Hashable, Column]) -> Array | slice:
        absent = None if self.target is None else columns[self.target].missing()
        return slice(None) if absent is None else np.flatnonzero(~absent)

    def no_rows_error(self) -> ValueError:
        if self.target is None:
            return ValueError("data has no rows; pass at least one")
        return ValueError(
            f"no row has a value for the target {self.target!r}; pass rows that have one"
        )

    def plan(
        self, name: Hashable, column: Column, overrides: Overrides, repeats: Array | None = None
    ) -> ColumnPlan:
        """The plan for the target or for a given column."""
        plan = candidate_plans(name, column, overrides, repeats, is_feature=False)[0]
        if plan.treated_as == IDENTIFIER:
            role = "target" if name == self.target else "given column"
            raise ValueError(
                f"{role} {name!r} has a different label in every row, so it is an identifier; pass "
                "a column whose values repeat"
            )
        return plan


class Layout(NamedTuple):
    """What to encode: a table function's options, with every name resolved."""

    features: Sequence[Hashable]
    roles: Roles
    overrides: Overrides
    n_jobs: int | None
