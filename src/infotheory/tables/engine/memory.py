"""What all tables in memory share: they are encoded once, and counted from those codes."""

import abc
import copy
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.counts.counting import join
from infotheory.data.coding import BINNED, DISCRETE, IDENTIFIER, ColumnPlan, code_depths
from infotheory.data.columns import Column
from infotheory.data.encoding import Coded
from infotheory.data.levels import find_levels
from infotheory.data.partitions import Cuts
from infotheory.data.plan import REASONS, complete_numbers, number_the_rows, plan_block
from infotheory.tables.engine.codes import Codes, RowCounts
from infotheory.tables.engine.conditions import Condition, draws_for, shuffled_targets
from infotheory.tables.engine.roles import Layout
from infotheory.tables.engine.table import R, Score, Table
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.engine.weighting import (
    Weighting,
    WeightSums,
    class_sums,
    design_effect,
    squared,
    weights_in,
)
from infotheory.tables.treatment import choose_plan

#: A table is worth more than one thread from so many values, or so many features.
_THREADED_VALUES = 2**18
_THREADED_FEATURES = 100
#: The most values that frequency weights are written out to. Beyond it, fine strata take the
#: place of shuffles, and so many rows can fill them.
_MOST_REPEATED_VALUES = 2**22


class InMemory(NamedTuple):
    """The user's table, and the kind of `MemoryTable` that encodes its `columns`."""

    table_type: "type[MemoryTable]"
    columns: Any
    names: Sequence[Hashable]
    rows: int


def _must_repeat_rows(layout: Layout, columns: Mapping[Hashable, Column], repeats: Array) -> bool:
    """Whether a condition needs shuffles, which cannot part the rows that one weight stands for."""
    values = int(repeats.sum()) * len(layout.features)
    if layout.shuffle_seed is None or values > _MOST_REPEATED_VALUES:
        return False
    return any(
        layout.plan_given(name, columns[name], repeats, None, in_chunks=False).needs_shuffles()
        for name in layout.roles.given
    )


class MemoryTable(Table):
    """`beside` holds the target, given columns or weights that were passed as values."""

    def __init__(self, data: InMemory, layout: Layout, beside: Mapping[Hashable, Column]) -> None:
        self._source = data.columns
        self._overrides = layout.overrides
        position = {name: j for j, name in enumerate(data.names)}
        self._positions = np.array([position[name] for name in layout.features])
        roles = layout.roles
        whole = {
            name: beside[name] if name in beside else self._read_column(position[name])
            for name in roles.names()
        }
        self._kept = roles.kept_rows(whole)
        length = data.rows if isinstance(self._kept, slice) else len(self._kept)
        if not length:
            raise roles.no_rows_error()
        left_out = data.rows - length
        columns = {name: column.take(self._kept) for name, column in whole.items()}

        weighting = None
        #: How many rows each stands for in a plan, and how many they are in all.
        self._repeats: Array | None = None
        if roles.weights is not None:
            weights = weights_in(columns[roles.weights])
            weighting = Weighting.settle(
                WeightSums.of(weights), layout.weight_kind, layout.needs_size
            )
            self._repeats = weighting.repeats(weights)
        if self._repeats is not None and _must_repeat_rows(layout, columns, self._repeats):
            self._kept = np.arange(data.rows)[self._kept].repeat(self._repeats)
            length = len(self._kept)
            columns = {name: column.take(self._kept) for name, column in whole.items()}
            weighting = None
            self._repeats = None
        self._planned_rows = length if self._repeats is None else int(self._repeats.sum())
        conditions = {
            name: layout.plan_given(name, columns[name], self._repeats, weighting, in_chunks=False)
            for name in roles.given
        }

        width = len(layout.features)
        threaded = length * width >= _THREADED_VALUES or width >= _THREADED_FEATURES
        n_jobs = layout.n_jobs if threaded else 1
        draws = draws_for(length) if any(map(Condition.needs_shuffles, conditions.values())) else 0
        super().__init__(layout.features, length, left_out, n_jobs, draws)

        constant = np.zeros(length, np.uint8)
        self._role_codes = dict.fromkeys([self.nothing, self.target, self.given], constant)
        self._encode_roles(layout, columns, conditions)
        self._weights = None if weighting is None else self._weigh(weighting, weights)
        self.codes = self._encode_features()

    def scan(self, tiles: Sequence[Tile], score: Score[R], label: str | None = None) -> list[R]:
        def count_and_score(tile: Tile) -> R:
            return score(tile, self.codes.count(tile))

        return thread_map(count_and_score, tiles, self.n_jobs, label)

    def with_squared_weights(self) -> Table:
        assert self._weights is not None
        other = copy.copy(self)
        other.codes = copy.copy(self.codes)
        other.codes.weights = self._weights._replace(counts=squared(*self._weights))
        return other

    @abc.abstractmethod
    def _read_column(self, position: int) -> Column:
        """All rows of one column of the source."""

    @abc.abstractmethod
    def _encode_features(self) -> Codes:
        """Record each feature's plan, and return their codes with those of the roles."""

    def _encode_roles(
        self,
        layout: Layout,
        columns: Mapping[Hashable, Column],
        conditions: Mapping[Hashable, Condition],
    ) -> None:
        target = layout.roles.target
        if target is not None:
            plan = layout.plan_target(columns[target], self._repeats)
            self._record_target(target, plan)
            self._role_codes[self.target] = plan.encode(columns[target])
        given = []
        for name, condition in conditions.items():
            self._record_given(name, condition.plan)
            given.append(Coded(condition.plan.encode(columns[name]), 0, condition.plan.size))
        if given:
            # Only the combinations that occur become strata.
            combinations = join(given).values
            occurs = np.bincount(combinations) > 0
            self._role_codes[self.given] = (occurs.cumsum() - 1).astype(np.int32)[combinations]
            self.sizes[self.given] = np.count_nonzero(occurs)
        if self.shuffles:
            assert layout.shuffle_seed is not None
            copies = shuffled_targets(
                self._role_codes[self.target],
                self._role_codes[self.given],
                [(condition, columns[name]) for name, condition in conditions.items()],
                len(self.shuffles),
                layout.shuffle_seed,
            )
            self._role_codes.update(zip(self.shuffles, copies, strict=True))

    def _weigh(self, weighting: Weighting, weights: Array) -> RowCounts:
        counts = weighting.counts(weights)
        self.rows = int(counts.sum())
        if weighting.is_sampling:
            sums = class_sums(counts, self._role_codes[self.target], self.sizes[self.target])
            self.count_per_row = design_effect(sums)
        return RowCounts(counts, self.count_per_row)

    def _encode_alone(self, j: int, whole: Column) -> Array:
        """Plan and record one feature, from all the rows of the source."""
        column = whole.take(self._kept)
        if self._numbers_the_rows(j, whole):
            plan = ColumnPlan.constant(IDENTIFIER, REASONS[IDENTIFIER], self.length, 0)
        else:
            target = None if self.target_plan is None else Column(self._role_codes[self.target])
            plan = choose_plan(self.names[j], column, self._overrides, target, self._repeats)
        self._record_plan(j, plan)
        return plan.encode(column)

    def _few(self) -> int:
        return self._overrides.few_for(self._planned_rows)

    def _numbers_the_rows(self, j: int, whole: Column) -> bool:
        if self.names[j] in self._overrides.names() or self.length <= self._few():
            return False
        if whole.labels is not None and len(whole.labels) < len(whole.values):
            return False
        numbers = complete_numbers(whole)
        return numbers is not None and bool(number_the_rows(numbers[None]).item())

    def _plan_block(
        self, features: Array, ordered: Array, repeats: Array | None, starts: Array
    ) -> tuple[Cuts, Array]:
        """Plan and record many features at once, from their sorted values laid end to end.

        Returns their cuts, and which must be planned again alone, where the target is looked at.
        """
        levels = find_levels(ordered, repeats, starts)
        cuts, binned, may_be_codes = plan_block(
            levels, self._planned_rows, self._overrides, levels.are_whole()
        )
        sizes = np.diff(cuts.starts) + np.where(levels.missing > 0, 2, 1)
        self.treated_as[features] = np.array([DISCRETE, BINNED], object)[binned.astype(int)]
        self.missing[features] = levels.missing
        self.sizes[features] = sizes
        self.levels[features] = sizes
        if self._overrides.nested:
            self._record_depths(features, cuts, sizes, binned)
        owners = features[levels.column_of(cuts.special)].tolist()
        for j, value in zip(owners, levels.values[cuts.special].tolist(), strict=True):
            self.special[j] = (*self.special.get(j, ()), value)
        return cuts, may_be_codes | (levels.distinct() == 0)

    def _record_depths(self, features: Array, cuts: Cuts, sizes: Array, binned: Array) -> None:
        """Features without ties are all cut alike, so they share one array of depths."""
        known: dict[tuple[bytes, int], Array | None] = {}
        starts = cuts.starts.tolist()
        for i in np.flatnonzero(binned).tolist():
            edge_depths = cuts.depths[starts[i] : starts[i + 1]]
            key = (edge_depths.tobytes(), sizes.item(i))
            if key not in known:
                known[key] = code_depths(edge_depths, sizes.item(i))
            if (depths := known[key]) is not None:
                self.depths[features.item(i)] = depths
