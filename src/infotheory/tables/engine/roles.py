"""The part that each column plays in a job: feature, target, given or weights."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.coding import IDENTIFIER, ColumnPlan
from infotheory.data.columns import Column
from infotheory.data.plan import FEW_VALUES, Overrides, candidate_plans
from infotheory.tables.engine.conditions import Condition, plan_condition
from infotheory.tables.engine.weighting import Weighting, weights_in

#: A target always shares its table with a feature.
_TARGET_DIMENSIONS = 2
#: The most strata of continuous conditions, where fine ones must stand in for shuffling.
_MOST_FINE_STRATA = 2000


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
    weights: Hashable | None = None

    def encoded(self) -> list[Hashable]:
        """The columns that get a plan."""
        return list(self.given) if self.target is None else [self.target, *self.given]

    def names(self) -> list[Hashable]:
        weights = [] if self.weights is None else [self.weights]
        return list(dict.fromkeys([*self.encoded(), *weights]))

    def kept_rows(self, columns: Mapping[Hashable, Column]) -> Array | slice:
        """The rows that have a target, and a weight above 0."""
        absent = None if self.target is None else columns[self.target].missing()
        if self.weights is not None:
            weightless = weights_in(columns[self.weights]) == 0
            absent = weightless if absent is None else absent | weightless
        return slice(None) if absent is None or not absent.any() else np.flatnonzero(~absent)

    def no_rows_error(self) -> ValueError:
        needs = [] if self.target is None else [f"a value for the target {self.target!r}"]
        if self.weights is not None:
            needs.append("a weight above 0")
        if not needs:
            return ValueError("data has no rows; pass at least one")
        return ValueError(f"no row has {' and '.join(needs)}; pass rows that have one")


class Layout(NamedTuple):
    """What to encode: a table function's options, with every name resolved."""

    features: Sequence[Hashable]
    roles: Roles
    overrides: Overrides
    n_jobs: int | None
    weight_kind: str | None
    needs_size: bool
    shuffle_seed: int | None
    narrow_given: bool

    def target_overrides(self) -> Overrides:
        dimensions = max(self.overrides.dimensions, _TARGET_DIMENSIONS)
        return dataclasses.replace(self.overrides, nested=False, dimensions=dimensions)

    def given_overrides(self, name: Hashable, weighting: Weighting | None) -> Overrides:
        # Several conditions at ∛rows bins each are already as fine as the rows allow.
        dimensions = 0 if self.narrow_given and len(self.roles.given) == 1 else 1
        overrides = dataclasses.replace(self.overrides, nested=False, dimensions=dimensions)
        if self.shuffle_seed is None or self._has_own_bins(name):
            return overrides
        if self.can_shuffle(name, weighting):
            dimensions = _TARGET_DIMENSIONS + len(self.roles.given)
            return dataclasses.replace(overrides, dimensions=dimensions)
        # Fine strata keep the test valid too, at a cost in power.
        assert weighting is not None
        strata = min(weighting.total ** (2 / 3), _MOST_FINE_STRATA)
        bins = max(round(strata ** (1 / len(self.roles.given))), FEW_VALUES)
        return dataclasses.replace(overrides, bins=overrides.bins or bins)

    def can_shuffle(self, name: Hashable, weighting: Weighting | None) -> bool:
        """Whether the target may be shuffled among rows that are alike in this given column."""
        # A row with a frequency weight is many rows, which no shuffle could part.
        are_single_rows = weighting is None or weighting.is_sampling
        return self.shuffle_seed is not None and are_single_rows and not self._has_own_bins(name)

    def plan_target(self, column: Column, repeats: Array | None) -> ColumnPlan:
        name = self.roles.target
        plan = candidate_plans(name, column, self.target_overrides(), repeats)[0]
        check_not_identifier("target", name, plan)
        return plan

    def plan_given(
        self,
        name: Hashable,
        column: Column,
        repeats: Array | None,
        weighting: Weighting | None,
        in_chunks: bool,
    ) -> Condition:
        overrides = self.given_overrides(name, weighting)
        shuffles = self.can_shuffle(name, weighting)
        condition = plan_condition(
            name, column, overrides, repeats, shuffles=shuffles, in_chunks=in_chunks
        )
        check_not_identifier("given column", name, condition.plan)
        return condition

    def _has_own_bins(self, name: Hashable) -> bool:
        """Whoever names a given column's bins means to condition on those bins."""
        return self.overrides.continuous.get(name) is not None


def check_not_identifier(role: str, name: Hashable, plan: ColumnPlan) -> None:
    if plan.treated_as == IDENTIFIER:
        raise ValueError(
            f"{role} {name!r} has a different label in every row, so it is an identifier; pass "
            "a column whose values repeat"
        )
