"""A table's columns as numbers and labels, for the estimators that need no bins."""

import copy
from collections.abc import Hashable
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit_name
from infotheory.data.coding import CATEGORICAL, IDENTIFIER
from infotheory.data.columns import Column
from infotheory.data.encoding import encode
from infotheory.data.frames import column_title
from infotheory.data.plan import (
    FEW_VALUES,
    REASONS,
    candidate_plans,
    complete_numbers,
    number_the_rows,
    read_amounts,
)
from infotheory.data.variables import SampleOptions, Variables
from infotheory.estimators.reading import as_floats
from infotheory.tables.engine.roles import Layout, Unnamed
from infotheory.tables.options import TableOptions
from infotheory.tables.reading import WidthCheck, read_raw

#: How a column of amounts is treated here, beside `CATEGORICAL` and `IDENTIFIER`.
NUMBERS = "continuous"
_REASONS = {**REASONS, NUMBERS: "it holds amounts"}
#: A pair with fewer rows, beyond two for each given column, is not tested.
_FEWEST_TESTED_ROWS = 12
#: A test fits something for each label, so it merges those past this many,
_MOST_TESTED_LABELS = 100
#: and leaves each at least this many rows on average.
_ROWS_A_LABEL = 4


class UnbinnedTable:
    """Missing is one more label among labels. Among numbers it is a gap, as is stray text."""

    def __init__(
        self, data: Any, options: TableOptions, check_width: WidthCheck | None = None
    ) -> None:
        for option in ("bins", "weights"):
            if getattr(options, option) is not None:
                raise ValueError(
                    f"{option} cannot be used where numbers are measured without bins; leave it "
                    'out, or pass estimator="chance"'
                )
        self.layout: Layout
        self.layout, raw = read_raw(data, options, check_width)
        self.features = list(self.layout.features)
        self.n_jobs = options.n_jobs
        self.columns: dict[Hashable, Column] = {}
        self.kinds: dict[Hashable, str] = {}
        for name, column in raw.items():
            self._read(name, column)

        self._left_out = 0
        target = self.layout.roles.target
        if target is not None and (absent := raw[target].missing()) is not None:
            if absent.all():
                raise ValueError("no row has a target; pass a column with some values")
            self._left_out = int(absent.sum())
            raw = {name: column.take(~absent) for name, column in raw.items()}
            self.columns = {name: column.take(~absent) for name, column in self.columns.items()}
        self._raw = raw
        self.rows = len(raw[self.features[0]].values)
        self._every_row = np.ones(self.rows, bool)
        for name in self.layout.roles.encoded():
            if self.kinds[name] == IDENTIFIER:
                raise ValueError(
                    f"{column_title(name)} is different in every row, so it is an identifier; pass "
                    "another column, or name it in continuous if it is an amount"
                )

    def _read(self, name: Hashable, column: Column) -> None:
        overrides = self.layout.overrides
        is_declared = name in overrides.continuous
        amounts = None
        if name not in overrides.categorical:
            amounts = read_amounts(column, 0 if is_declared else FEW_VALUES)
        if amounts is None:
            coded = encode(column)
            self.kinds[name] = CATEGORICAL
            self.columns[name] = Column(coded.codes(), np.arange(coded.size), categorical=True)
        else:
            values = amounts.values
            if is_declared and values.dtype.kind in "iub":  # floats are never taken for classes
                values = values.astype(np.float64)
            self.kinds[name] = NUMBERS
            self.columns[name] = Column(values, mask=amounts.absent)
        if name not in overrides.names() and self._is_identifier(name, column):
            self.kinds[name] = IDENTIFIER

    def _is_identifier(self, name: Hashable, column: Column) -> bool:
        if self.kinds[name] == CATEGORICAL:
            return candidate_plans(name, column, self.layout.overrides)[0].treated_as == IDENTIFIER
        # A target or a condition that counts the rows is meant as an amount, such as the time.
        if len(column.values) <= FEW_VALUES or name in self.layout.roles.encoded():
            return False
        numbers = complete_numbers(column)
        return numbers is not None and bool(number_the_rows(numbers[np.newaxis]).item())

    def with_gaps_as_features(self) -> "UnbinnedTable":
        """The table in which each feature with gaps says only where they are."""
        table = copy.copy(self)
        table.columns = dict(self.columns)
        table.kinds = dict(self.kinds)
        for name in self.features:
            if (absent := self.columns[name].missing()) is not None:
                table.columns[name] = Column(absent)
                table.kinds[name] = CATEGORICAL
        return table

    def is_blank(self, name: Hashable) -> bool:
        """Whether the column can tell nothing: an identifier, a constant, or all gaps."""
        values = self._present(name)
        return self.kinds[name] == IDENTIFIER or bool((values == values[:1]).all())

    def is_complete_numbers(self, name: Hashable) -> bool:
        return self.kinds[name] == NUMBERS and self.columns[name].missing() is None

    def is_float(self, name: Hashable) -> bool:
        """Whether the numbers are no integers: floats, or dates."""
        return self.columns[name].values.dtype.kind not in "iu"

    def may_be_classes(self, name: Hashable) -> bool:
        return not self.is_float(name) and self.levels(name) <= FEW_VALUES

    def missing(self, name: Hashable) -> int:
        absent = self._raw[name].missing()
        return 0 if absent is None else int(absent.sum())

    def levels(self, name: Hashable) -> int:
        return len(np.unique(self._present(name)))

    def floats(self, name: Hashable) -> Array:
        return as_floats(column_title(name), self.columns[name], self._every_row)

    def variables(self, *names: Hashable) -> Variables:
        """These columns under the table's condition, for one thread."""
        every = [*names, *self.layout.roles.given]
        columns = {column_title(name): self.columns[name] for name in every}
        groups = [[i] for i in range(len(names))]
        given = list(range(len(names), len(every)))
        options = SampleOptions(missing="drop", n_jobs=1)
        return Variables(columns, groups, given, options, names=every)

    def testable(self, first: Hashable, second: Hashable) -> list[Column] | None:
        """The pair and the condition on their complete rows, or None if nothing can be tested."""
        if self.is_blank(first) or self.is_blank(second):
            return None
        given = self.layout.roles.given
        columns = [self.columns[name] for name in (first, second, *given)]
        used = self._every_row.copy()
        for column in columns:
            if (absent := column.missing()) is not None:
                used &= ~absent
        rows = int(used.sum())
        columns = [column.take(used) for column in columns]
        if all(self.kinds[name] != NUMBERS for name in (first, second, *given)):
            return columns
        if rows < _FEWEST_TESTED_ROWS + 2 * len(given):
            return None
        most = min(_MOST_TESTED_LABELS, rows // _ROWS_A_LABEL)
        return [*(_commonest(column, most) for column in columns[:2]), *columns[2:]]

    def attrs(self, base: float) -> dict[Hashable, Any]:
        """What was done to the table, as the binned functions report it."""
        roles = self.layout.roles
        attrs: dict[Hashable, Any] = {"unit": unit_name(base), "rows": self.rows}
        if roles.target is not None:
            attrs["rows_without_target"] = self._left_out
            attrs["target_treated_as"] = self.kinds[roles.target]
        attrs["roles"] = [
            {
                "column": name.title if isinstance(name, Unnamed) else name,
                "role": "given" if name in roles.given else "target",
                "treated_as": self.kinds[name],
                "levels": self.levels(name),
                "reason": _REASONS[self.kinds[name]],
            }
            for name in roles.encoded()
        ]
        attrs["identifiers"] = [name for name in self.features if self.kinds[name] == IDENTIFIER]
        return attrs

    def _present(self, name: Hashable) -> Array:
        column = self.columns[name]
        absent = column.missing()
        return column.values if absent is None else column.values[~absent]


def _commonest(column: Column, most: int) -> Column:
    """A column of labels with all but the commonest merged, so that it has `most` at most."""
    if column.labels is None or len(column.labels) <= most:
        return column
    places = (-np.bincount(column.values)).argsort(kind="stable").argsort()
    return Column(np.minimum(places, most - 1)[column.values], np.arange(most), categorical=True)
