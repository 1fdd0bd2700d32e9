"""What all tables in memory share: they are encoded once, and counted from those codes."""

import abc
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.counts.counting import join
from infotheory.data.bins import survey
from infotheory.data.columns import Column
from infotheory.data.encoding import Coded
from infotheory.data.plan import IDENTIFIER, UNSETTLED, verdicts
from infotheory.tables.engine.codes import Codes
from infotheory.tables.engine.roles import Layout
from infotheory.tables.engine.table import R, Score, Table
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.treatment import choose_plan

#: A table is worth more than one thread from so many values, or so many features.
_THREADED_VALUES = 2**18
_THREADED_FEATURES = 100


class InMemory(NamedTuple):
    """The user's table, and the kind of `MemoryTable` that encodes its `columns`."""

    table_type: "type[MemoryTable]"
    columns: Any
    names: Sequence[Hashable]
    rows: int


class BlockPlan(NamedTuple):
    """The plans of many columns of numbers, with one entry for each."""

    edges: Array
    cuts: Array
    #: Whether it is coded as a constant.
    constant: Array
    #: Whether it must be planned again alone, where the target is looked at.
    unsettled: Array


class MemoryTable(Table):
    """`beside` holds the target or given columns that were passed as values and not by name."""

    def __init__(self, data: InMemory, layout: Layout, beside: Mapping[Hashable, Column]) -> None:
        self._source = data.columns
        self._overrides = layout.overrides
        position = {name: j for j, name in enumerate(data.names)}
        self._positions = np.array([position[name] for name in layout.features])
        roles = layout.roles
        columns = {
            name: beside[name] if name in beside else self._read_column(position[name])
            for name in roles.names()
        }
        self._kept = roles.rows_with_target(columns)
        rows = data.rows if isinstance(self._kept, slice) else len(self._kept)
        if not rows:
            raise roles.no_rows_error()
        width = len(layout.features)
        threaded = rows * width >= _THREADED_VALUES or width >= _THREADED_FEATURES
        super().__init__(layout.features, rows, data.rows - rows, layout.n_jobs if threaded else 1)

        constant = np.zeros(rows, np.uint8)
        self._role_codes = dict.fromkeys([self.nothing, self.target, self.given], constant)
        self._encode_roles(layout, columns)
        self.codes = self._encode_features()

    def scan(self, tiles: Sequence[Tile], score: Score[R], label: str | None = None) -> list[R]:
        def count_and_score(tile: Tile) -> R:
            return score(tile, self.codes.count(tile))

        return thread_map(count_and_score, tiles, self.n_jobs, label)

    @abc.abstractmethod
    def _read_column(self, position: int) -> Column:
        """All rows of one column of the source."""

    @abc.abstractmethod
    def _encode_features(self) -> Codes:
        """Record each feature's plan, and return their codes with those of the roles."""

    def _encode_roles(self, layout: Layout, columns: Mapping[Hashable, Column]) -> None:
        given = []
        for name, whole in columns.items():
            column = whole.take(self._kept)
            plan = layout.roles.plan(name, column, layout.overrides)
            if name == layout.roles.target:
                self._record_target(plan)
                self._role_codes[self.target] = plan.encode(column)
            else:
                given.append(Coded(plan.encode(column), 0, plan.size))
        if given:
            # Only the combinations that occur become strata.
            combinations = join(given).values
            occurs = np.bincount(combinations) > 0
            self._role_codes[self.given] = (occurs.cumsum() - 1).astype(np.int32)[combinations]
            self.sizes[self.given] = np.count_nonzero(occurs)

    def _encode_alone(self, j: int, column: Column) -> Array:
        target = None if self.target_plan is None else Column(self._role_codes[self.target])
        plan = choose_plan(self.names[j], column, self._overrides, target)
        self._record_plan(j, plan)
        return plan.encode(column)

    def _plan_block(
        self, features: Array, ordered: Array, repeats: Array | None, starts: Array
    ) -> BlockPlan:
        """Plan and record many features at once, from their sorted values laid end to end."""
        few = self._overrides.few_for(self.rows)
        found = survey(ordered, repeats, starts, self._overrides.bins_for(self.rows), few)
        treated_as = verdicts(found, self.rows, few)
        is_identifier = treated_as == IDENTIFIER
        bins = np.where(found.distinct > 0, found.cuts + 1, 0)
        sizes = np.where(found.missing > 0, bins + 1, bins)
        self.treated_as[features] = treated_as
        self.missing[features] = found.missing
        self.sizes[features] = np.where(is_identifier, 1, sizes)
        self.levels[features] = np.where(is_identifier, found.distinct, sizes)
        constant = is_identifier | (found.distinct == 0)
        cuts = np.where(constant, 0, found.cuts)
        return BlockPlan(found.edges, cuts, constant, treated_as == UNSETTLED)
