"""An encoded table, wherever its rows are."""

import abc
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit_name
from infotheory.data.coding import ColumnPlan
from infotheory.data.plan import REASONS
from infotheory.tables.engine.roles import Unnamed
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile, Within, tiles_against, tiles_of_pairs

if TYPE_CHECKING:
    import pandas as pd

R = TypeVar("R")
Score = Callable[[Tile, TileCounts], R]


class Table(abc.ABC):
    """Features numbered from 0, then three more columns: `nothing`, `target` and `given`.

    `nothing` is constant, and so is either of the others in a job that lacks it. `given` has a code
    for each combination of the given columns' levels. After them come the `shuffles`.
    """

    def __init__(
        self, names: Sequence[Hashable], length: int, left_out: int, n_jobs: int | None, draws: int
    ) -> None:
        self.names = list(names)
        #: The rows of the source that are counted.
        self.length = length
        #: The total of every table of counts. With weights, it is their sum as whole numbers.
        self.rows = length
        #: The count that is as precise as one independent row. Only sampling weights raise it.
        self.count_per_row = 1.0
        #: The rows without a target or with a weight of 0.
        self.left_out = left_out
        self.n_jobs = n_jobs
        self.features = np.arange(len(names))
        self.nothing, self.target, self.given = range(len(names), len(names) + 3)
        self.within_given = Within((self.given,), self.nothing)
        self.within_target = Within((self.given,), self.target)
        #: Copies of the target, shuffled among rows that are alike in a continuous condition.
        #: Where there are any, shuffling within strata is no valid null, and these are.
        self.shuffles = range(self.given + 1, self.given + 1 + draws)
        #: The number of codes of every column. Some may not occur.
        self.sizes = np.ones(self.shuffles.stop, np.int64)
        # The features' plans are kept as arrays, since whole blocks are planned at once.
        self.treated_as = np.empty(len(names), object)
        self.levels = np.zeros(len(names), np.int64)
        self.missing = np.zeros(len(names), np.int64)
        #: Of the features that have them: `ColumnPlan.depths`, `special`, and an unusual reason.
        self.depths: dict[int, Array] = {}
        self.special: dict[int, tuple[Any, ...]] = {}
        self._reasons: dict[int, str] = {}
        self.target_plan: ColumnPlan | None = None
        self._role_plans: list[tuple[str, Hashable, ColumnPlan]] = []

    @property
    def effective_rows(self) -> float:
        """The number of independent rows that would be as precise as this table."""
        return self.rows / self.count_per_row

    @abc.abstractmethod
    def scan(self, tiles: Sequence[Tile], score: Score[R], label: str | None = None) -> list[R]:
        """`score` of each tile's counts, perhaps on many threads. `label` names the progress."""

    @abc.abstractmethod
    def with_squared_weights(self) -> "Table":
        """A table with sampling weights, as one that counts them `squared`."""

    def expect_pairs(self, within: Within, each: int) -> None:  # noqa: B027
        """Announce that every feature will be counted against about `each` others."""

    def given_plans(self) -> list[ColumnPlan]:
        """How each given column was read."""
        return [plan for role, _, plan in self._role_plans if role == "given"]

    def tiles_against(self, first: int, within: Within) -> list[Tile]:
        """Tiles that hold `first` against every feature."""
        most_columns = self._most_columns(first, within)
        return tiles_against(first, self.features, within, self.sizes, most_columns, self.length)

    def tiles_of_pairs(self, within: Within) -> list[Tile]:
        """Tiles that hold every pair of features. One with equal lists holds each pair twice."""
        self.expect_pairs(within, len(self.names) // 2)
        return tiles_of_pairs(self.features, within, self.sizes, self.length)

    def against(
        self,
        first: int,
        within: Within,
        score: Callable[[TileCounts], Array],
        label: str | None = None,
    ) -> Array:
        """One entry for each feature, from a `score` of `first` against each second column."""
        tiles = self.tiles_against(first, within)
        parts = self.scan(tiles, lambda _, counts: score(counts), label)
        order = np.concatenate([tile.seconds for tile in tiles]).argsort()
        return np.asarray(np.concatenate(parts, axis=None)[order])

    def varies(self) -> Array:
        """Which features have more than one code."""
        return self.sizes[self.features] > 1

    def is_ignored(self) -> Array:
        """Which features have many values, and are coded as constants all the same."""
        return ~self.varies() & (self.levels > 1)

    def treatments(self) -> dict[str, Array]:
        return {"treated_as": self.treated_as, "levels": self.levels, "missing": self.missing}

    def reason(self, j: int) -> str:
        """Why a feature is treated as it is."""
        return self._reasons.get(j) or REASONS[self.treated_as[j]]

    def index(self, columns: Array, name: str | None = "feature") -> "pd.Index":
        import pandas as pd

        return pd.Index([self.names[j] for j in columns], name=name, tupleize_cols=False)

    def annotated(self, frame: "pd.DataFrame", base: float) -> "pd.DataFrame":
        """`frame`, with what was done to the table in its `attrs`."""
        attrs: dict[Hashable, Any] = {"unit": unit_name(base), "rows": self.rows}
        if self.count_per_row != 1:
            attrs["rows"] = self.length
            attrs["effective_rows"] = round(self.effective_rows, 1)
        if self.target_plan is not None:
            attrs["rows_without_target"] = self.left_out
            attrs["target_treated_as"] = self.target_plan.treated_as
        attrs["roles"] = [_describe_role(*entry) for entry in self._role_plans]
        attrs["identifiers"] = [self.names[j] for j in np.flatnonzero(self.is_ignored())]
        frame.attrs = attrs
        return frame

    def _record_plan(self, j: int, plan: ColumnPlan) -> None:
        self.treated_as[j] = plan.treated_as
        self.sizes[j] = plan.size
        self.levels[j] = plan.levels
        self.missing[j] = plan.missing
        self._reasons[j] = plan.reason
        self.special[j] = plan.special
        self.depths.pop(j, None)
        if plan.depths is not None:
            self.depths[j] = plan.depths

    def _record_target(self, name: Hashable, plan: ColumnPlan) -> None:
        self.target_plan = plan
        self.sizes[[self.target, *self.shuffles]] = plan.size
        self._role_plans.append(("target", name, plan))

    def _record_given(self, name: Hashable, plan: ColumnPlan) -> None:
        self._role_plans.append(("given", name, plan))

    def _most_columns(self, first: int, within: Within) -> int:
        """The features that one tile may hold against `first`."""
        return len(self.names)


def _describe_role(role: str, name: Hashable, plan: ColumnPlan) -> dict[str, Any]:
    return {
        "column": name.title if isinstance(name, Unnamed) else name,
        "role": role,
        "treated_as": plan.treated_as,
        "levels": plan.levels,
        "reason": plan.reason,
    }
