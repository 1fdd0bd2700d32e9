"""Tests whose condition holds binned amounts.

Within a bin an amount still varies, so any column that follows it seems to tell more than it does.
What such a column tells vanishes as the bins narrow, and what a true one tells does not.
"""

import dataclasses
import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.coding import BINNED
from infotheory.networks.significance import CountTests, Evidence
from infotheory.tables.engine.table import Table
from infotheory.tables.options import TableOptions
from infotheory.tables.reading import encode_table

#: Bins are narrowed until strata have about so many rows. Narrower ones would leave no power.
_ROWS_PER_STRATUM = 10
#: Bins are halved at most so many times.
_MOST_HALVINGS = 5


class RefinedTests:
    """`CountTests` that a column must pass again with each binned condition in narrower bins."""

    def __init__(self, data: Any, options: TableOptions, table: Table) -> None:
        self._data = data
        self._options = options
        self._table = table
        self._coarse = CountTests(table)
        self._narrowed: dict[tuple[int, int], CountTests] = {}

    def surprises(self, target: int, given: Sequence[int], columns: Array) -> Array:
        each = [self._coarse, *self._finer(given)]
        return np.asarray(np.min([tests.surprises(target, given, columns) for tests in each], 0))

    def test(self, target: int, given: Sequence[int], column: int, level: float) -> Evidence:
        found = self._coarse.test(target, given, column, level)
        for tests in self._finer(given):
            if found.pvalue > level:
                break
            again = tests.test(target, given, column, level)
            found = max(found, again, key=lambda evidence: evidence.pvalue)
        return found

    def _finer(self, given: Sequence[int]) -> list[CountTests]:
        # Whoever names bins means to condition on those bins.
        if self._options.bins is not None:
            return []
        table = self._table
        binned = [j for j in given if table.treated_as[j] == BINNED]
        strata = math.prod(int(table.sizes[j]) for j in (table.given, *given))
        room = table.effective_rows / _ROWS_PER_STRATUM / strata
        halvings = min(int(math.log2(room)), _MOST_HALVINGS)
        finer = [self._with_halvings(j, halvings) for j in binned] if halvings > 0 else []
        # Each of √rows bins has √rows rows, which the members' strata must share.
        within_bin = strata / table.sizes[table.given]
        has_room = math.sqrt(table.effective_rows) >= _ROWS_PER_STRATUM * within_bin
        if has_room and [plan.treated_as for plan in table.given_plans()] == [BINNED]:
            finer.append(self._with_narrow_given)
        return finer

    @functools.cached_property
    def _with_narrow_given(self) -> CountTests:
        options = dataclasses.replace(self._options, narrow_given=True)
        return CountTests(encode_table(self._data, options))

    def _with_halvings(self, column: int, halvings: int) -> CountTests:
        if (column, halvings) not in self._narrowed:
            bins = {self._table.names[column]: int(self._table.sizes[column]) * 2**halvings}
            table = encode_table(self._data, dataclasses.replace(self._options, bins=bins))
            self._narrowed[column, halvings] = CountTests(table)
        return self._narrowed[column, halvings]
