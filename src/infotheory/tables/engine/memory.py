"""Tables in memory, encoded once: plain numbers a block at a time, and other columns one by one."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.threads import thread_map
from infotheory.data.bins import Survey, as_bytes, assign, expect, narrow, survey, widened
from infotheory.data.columns import Column
from infotheory.tables.engine.pairs import Codes, Tile
from infotheory.tables.engine.roles import code_role, no_rows, strata, with_target
from infotheory.tables.engine.table import R, Score, Table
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
        for columns in blocks.values():
            tasks += [(True, np.array(columns[i : i + step])) for i in range(0, len(columns), step)]
        expect(self._matrix.size)
        self._transposed = isinstance(source, np.ndarray) and not source.flags.f_contiguous
        if self._transposed:
            rows = max(64, _BLOCK // 2 // len(self.names))
            parts = [slice(start, start + rows) for start in range(0, self.rows, rows)]
            thread_map(self._transpose, parts, self.n_jobs)
        thread_map(lambda task: self._encode(*task), tasks, self.n_jobs, "Encoding columns")
        return self

    def expect_pairs(self, within: int, each: int) -> None:
        if each >= 4 and each * self._matrix.size > 500_000:
            self.codes.prepare_planes(within, self.n_jobs)

    def _most_columns(self, first: int, within: int) -> int:
        return (2**24 if self.codes.has_planes(first, within) else 2**22) // self.rows

    def _transpose(self, part: slice) -> None:
        """Read an array stored row by row in that order. Bytes are far quicker to turn around."""
        assert isinstance(self._source, np.ndarray)
        found = as_bytes(
            self._source[part if isinstance(self._kept, slice) else self._kept[part]]
        ).T
        self._matrix[:, part] = found if len(found) == len(self.names) else found[self._positions]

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
        return block if isinstance(self._kept, slice) else block.take(self._kept, axis=1)

    def _encode(self, stacked: bool, columns: Array) -> None:
        if stacked:
            columns = self._encode_block(columns)
        for j in columns.tolist():
            self.codes.store(j, self._encode_one(j, self._column(j)))

    def _encode_block(self, columns: Array) -> Array:
        """Encode columns of one dtype, and return those that need a closer look."""
        kind, (bins, few) = self._dtype(columns[0]), self._overrides.limits(self.rows)
        labelled = isinstance(kind, tuple)
        categories = labelled or kind.kind == "b"
        codes = self._matrix[columns] if self._transposed else as_bytes(self._block(columns))
        for i in np.flatnonzero(codes.min(axis=1) < 128) if labelled else ():
            self.missing[columns[i]] = np.count_nonzero(codes[i] < 128)
        sizes, levels = np.zeros((2, len(columns)), np.int64)
        narrow(codes, 64 if categories else min(few, 64), sizes, levels)
        self.treated_as[columns] = CATEGORICAL if categories else DISCRETE
        self.sizes[columns], self.levels[columns], self._matrix[columns] = sizes, levels, codes
        columns = np.compress(sizes == 0, columns)
        if not len(columns):
            return columns
        values, starts = widened(self._block(columns)), np.arange(len(columns) + 1) * self.rows
        found = survey(np.sort(values).ravel(), None, starts, bins, few)
        treated, codes = self._record_survey(columns, found, few), codes[: len(columns)]
        cuts = np.maximum(found.cuts, 0)
        assign(read_only(values.ravel()), starts, found.edges, cuts, codes.ravel())
        codes[found.cuts < 0] = 0
        self._matrix[columns] = codes
        return np.asarray(columns[treated == UNSETTLED])
