"""Tables in memory, encoded once: plain numbers a block at a time, and other columns one by one."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from infotheory.core.arrays import Array, read_only
from infotheory.core.columns import Column
from infotheory.core.threads import thread_map
from infotheory.tables.bins import Survey, assign, narrow, survey, widened
from infotheory.tables.pairs import Codes, Tile
from infotheory.tables.roles import code_role, no_rows, strata, with_target
from infotheory.tables.table import R, Score, Table
from infotheory.tables.treatment import (
    CATEGORICAL,
    DISCRETE,
    IDENTIFIER,
    UNSETTLED,
    Overrides,
    choose_coder,
    verdicts,
)

#: Values in a block, and in a table that is worth more than one thread.
_BLOCK, _THREADED = 2**19, 2**18


class MemoryTable(Table):
    """`roles` holds the columns that `target` and `given` name. Subclasses supply the features."""

    codes: Codes

    def __init__(
        self,
        names: Sequence[Hashable],
        rows: int,
        roles: Mapping[Hashable, Column],
        target: Hashable | None,
        given: Sequence[Hashable],
        overrides: Overrides,
        n_jobs: int | None,
    ) -> None:
        self._kept = with_target(roles, target)
        kept = rows if isinstance(self._kept, slice) else len(self._kept)
        if not kept:
            raise no_rows(target)
        small = kept * len(names) < _THREADED and len(names) < 100
        super().__init__(names, kept, rows - kept, 1 if small else n_jobs)
        self._overrides, self._target = overrides, None
        self._apart = dict.fromkeys(range(self.nothing, self.given + 1), np.zeros(kept, np.uint8))
        if target is not None:
            column = roles[target].take(self._kept)
            coder = code_role("target", target, column, overrides)
            self._apart[self.target], self.sizes[self.target] = coder.codes(column), coder.size
            self.target_treated_as, self._target = (
                coder.treated_as,
                Column(self._apart[self.target]),
            )
        if given:
            columns = [roles[name].take(self._kept) for name in given]
            coders = [
                code_role("given column", *pair, overrides)
                for pair in zip(given, columns, strict=True)
            ]
            self._apart[self.given], self.sizes[self.given] = strata(coders, columns)

    def scan(self, tiles: Sequence[Tile], score: Score[R], label: str | None = None) -> list[R]:
        return thread_map(
            lambda tile: score(tile, self.codes.count(tile)), tiles, self.n_jobs, label
        )

    def _encode_one(self, j: int, column: Column) -> Array:
        coder = choose_coder(self.names[j], column, self._overrides, self._target)
        self.record(j, coder)
        return coder.codes(column)

    def _record_survey(self, columns: Array, found: Survey, few: int) -> Array:
        """Note the verdicts on these columns, and return them."""
        treated = verdicts(found, self.rows, few)
        sizes = found.cuts + (found.distinct > 0) + (found.missing > 0)
        identifiers = treated == IDENTIFIER
        self.treated_as[columns], self.missing[columns] = treated, found.missing
        self.sizes[columns] = np.where(identifiers, 1, sizes)
        self.levels[columns] = np.where(identifiers, found.distinct, sizes)
        found.cuts[identifiers | (found.distinct == 0)] = -1
        return treated


class DenseTable(MemoryTable):
    def encode(self, source: Array | Sequence[Column], positions: Array) -> "DenseTable":
        """Encode the features, at `positions` in a 2-D array of numbers or a list of columns."""
        self._source, self._matrix = source, np.empty((len(self.names), self.rows), np.uint8)
        self.codes = Codes(self._matrix, self._apart, self.sizes)
        self._positions = positions
        special = self._overrides.names()
        fits = self._overrides.limits(self.rows)[1] < 255
        blocks: dict[Any, list[int]] = defaultdict(list)
        for j, name in enumerate(self.names):
            blocks[self._dtype(j) if fits and name not in special else None].append(j)
        tasks = [(False, np.array([j])) for j in blocks.pop(None, [])]
        step = max(1, _BLOCK // self.rows)
        if isinstance(source, np.ndarray) and not source.flags.f_contiguous:
            step = max(step, 32)  # whole cache lines of each row
        for columns in blocks.values():
            tasks += [(True, np.array(columns[i : i + step])) for i in range(0, len(columns), step)]
        narrow.expect(self._matrix.size)
        thread_map(lambda task: self._encode(*task), tasks, self.n_jobs, "Encoding columns")
        return self

    def expect_pairs(self, within: int, each: int) -> None:
        if each >= 4 and each * self._matrix.size > 500_000:
            self.codes.prepare_planes(within, self.n_jobs)

    def _most_columns(self, first: int, within: int) -> int:
        return (2**26 if self.codes.has_planes(first, within) else 2**22) // self.rows

    def _dtype(self, j: int) -> Any:
        """What the column is stacked by, or None if it must be encoded alone."""
        if isinstance(self._source, np.ndarray):
            return self._source.dtype
        values, labels, mask, categorical = self._source[self._positions[j]]
        if labels is not None:  # by its codes, if they are few and plainly categories
            few = len(labels) < min(64, self.rows // 2)
            plain = categorical or (len(labels) and type(labels[0]) is str)
            return (CATEGORICAL, values.dtype) if few and plain else None
        return values.dtype if mask is None and values.dtype.kind in "biuf" else None

    def _column(self, j: int) -> Column:
        source, j = self._source, self._positions[j]
        return (Column(source[:, j]) if isinstance(source, np.ndarray) else source[j]).take(
            self._kept
        )

    def _block(self, columns: Array) -> Array:
        source, columns = self._source, self._positions[columns]
        if isinstance(source, np.ndarray):
            in_a_row = columns[-1] - columns[0] == len(columns) - 1
            block = source.T[slice(columns[0], columns[-1] + 1) if in_a_row else columns]
        elif len(columns) == 1:
            block = source[columns[0]].values[None]
        else:
            block = np.array([source[j].values for j in columns.tolist()])
        block = block if isinstance(self._kept, slice) else block.take(self._kept, axis=1)
        if block.dtype.kind == "f" and block.dtype.itemsize not in (4, 8):
            return block.astype(np.float64)
        return block.view(np.uint8) if block.dtype == bool else block

    def _encode(self, stacked: bool, columns: Array) -> None:
        if stacked:
            columns = self._encode_block(columns)
        for j in columns.tolist():
            self.codes.store(j, self._encode_one(j, self._column(j)))

    def _encode_block(self, columns: Array) -> Array:
        """Encode columns of one dtype, and return those that need a closer look."""
        block, kind = self._block(columns), self._dtype(columns[0])
        bins, few = self._overrides.limits(self.rows)
        categories = isinstance(kind, tuple) or kind.kind == "b"
        codes, (sizes, levels) = (
            np.empty(block.shape, np.uint8),
            np.zeros((2, len(block)), np.int64),
        )
        tile = 2**13 if block.flags.c_contiguous else 2**7
        narrow(read_only(block), tile, 64 if categories else min(few, 64), codes, sizes, levels)
        self.treated_as[columns] = CATEGORICAL if categories else DISCRETE
        self.sizes[columns], self.levels[columns] = sizes, levels
        if isinstance(kind, tuple):
            for i in np.flatnonzero(block.min(axis=1) < 0):
                self.missing[columns[i]] = np.count_nonzero(block[i] < 0)
        rest, unsettled = np.flatnonzero(sizes == 0), []
        step = max(1, _BLOCK // self.rows)
        for part in (rest[i : i + step] for i in range(0, len(rest), step)):
            values, starts = widened(block[part]), np.arange(len(part) + 1) * self.rows
            found = survey(np.sort(values).ravel(), None, starts, bins, few)
            treated = self._record_survey(columns[part], found, few)
            binned = np.empty(values.shape, np.uint8)
            assign(
                read_only(values.ravel()),
                starts,
                found.edges,
                np.maximum(found.cuts, 0),
                binned.ravel(),
            )
            binned[found.cuts < 0] = 0
            codes[part] = binned
            unsettled.append(columns[part][treated == UNSETTLED])
        self._matrix[columns] = codes
        return np.fromiter(itertools.chain(*unsettled), np.int64)
