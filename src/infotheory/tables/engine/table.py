"""An encoded table, wherever its rows are."""

import abc
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit_name
from infotheory.data.plan import ColumnPlan
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile, Within, tiles_against, tiles_of_pairs

if TYPE_CHECKING:
    import pandas as pd

R = TypeVar("R")
Score = Callable[[Tile, TileCounts], R]


class Table(abc.ABC):
    """Features numbered from 0, then three more columns: `nothing`, `target` and `given`.

    `nothing` is constant, and so is either of the others in a job that lacks it. `given` has a code
    for each combination of the given columns' levels.
    """

    def __init__(
        self, names: Sequence[Hashable], rows: int, left_out: int, n_jobs: int | None
    ) -> None:
        self.names = list(names)
        self.rows = rows
        #: The rows without a target, which are not among `rows`.
        self.left_out = left_out
        self.n_jobs = n_jobs
        self.features = np.arange(len(names))
        self.nothing, self.target, self.given = range(len(names), len(names) + 3)
        self.within_given = Within((self.given,), self.nothing)
        self.within_target = Within((self.given,), self.target)
        #: The number of codes of every column. Some may not occur.
        self.sizes = np.ones(self.given + 1, np.int64)
        # The features' plans are kept as arrays, since whole blocks are planned at once.
        self.treated_as = np.empty(len(names), object)
        self.levels = np.zeros(len(names), np.int64)
        self.missing = np.zeros(len(names), np.int64)
        self.target_plan: ColumnPlan | None = None

    @abc.abstractmethod
    def scan(self, tiles: Sequence[Tile], score: Score[R], label: str | None = None) -> list[R]:
        """`score` of each tile's counts, perhaps on many threads. `label` names the progress."""

    def expect_pairs(self, within: Within, each: int) -> None:  # noqa: B027
        """Announce that every feature will be counted against about `each` others."""

    def tiles_against(self, first: int, within: Within) -> list[Tile]:
        """Tiles that hold `first` against every feature."""
        most_columns = self._most_columns(first, within)
        return tiles_against(first, self.features, within, self.sizes, most_columns)

    def tiles_of_pairs(self, within: Within) -> list[Tile]:
        """Tiles that hold every pair of features. One with equal lists holds each pair twice."""
        self.expect_pairs(within, len(self.names) // 2)
        return tiles_of_pairs(self.features, within, self.sizes)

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

    def index(self, columns: Array, name: str | None = "feature") -> "pd.Index":
        import pandas as pd

        return pd.Index([self.names[j] for j in columns], name=name, tupleize_cols=False)

    def annotated(self, frame: "pd.DataFrame", base: float) -> "pd.DataFrame":
        """`frame`, with what was done to the table in its `attrs`."""
        attrs: dict[Hashable, Any] = {"unit": unit_name(base), "rows": self.rows}
        if self.target_plan is not None:
            attrs["rows_without_target"] = self.left_out
            attrs["target_treated_as"] = self.target_plan.treated_as
        attrs["identifiers"] = [self.names[j] for j in np.flatnonzero(self.is_ignored())]
        frame.attrs = attrs
        return frame

    def _record_plan(self, j: int, plan: ColumnPlan) -> None:
        self.treated_as[j] = plan.treated_as
        self.sizes[j] = plan.size
        self.levels[j] = plan.levels
        self.missing[j] = plan.missing

    def _record_target(self, plan: ColumnPlan) -> None:
        self.target_plan = plan
        self.sizes[self.target] = plan.size

    def _most_columns(self, first: int, within: Within) -> int:
        """The features that one tile may hold against `first`."""
        return len(self.names)
