"""Arrays and lists of columns. Plain ones are encoded a block at a time, and others one by one."""

import abc
import functools
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.threads import thread_map
from infotheory.data.bins import assign_bins, widened
from infotheory.data.coding import CATEGORICAL, DISCRETE
from infotheory.data.columns import Column
from infotheory.data.encoding import label_order
from infotheory.data.partitions import MOST_EXTRA_CUTS
from infotheory.data.plan import count_missing, number_the_rows, read_amounts
from infotheory.tables.engine.codes import Codes
from infotheory.tables.engine.memory import MemoryTable
from infotheory.tables.engine.small_integers import (
    MOST_SPAN,
    ZERO,
    as_bytes,
    expect_values,
    shift_to_zero,
)
from infotheory.tables.engine.tiles import BYTE_LEVELS, Within, starts_of

#: Values in a block, so that it stays in cache between its passes.
_BLOCK_VALUES = 2**19
#: Values in a tile against one column: few enough for threads to share the job and to stop soon.
_HISTOGRAM_TILE_VALUES = 2**22
_PLANE_TILE_VALUES = 2**24
#: Rows from which a call for each column costs less than copying the columns into one array.
_LONG_COLUMN = 8192


class BlockKind(NamedTuple):
    """What the columns of a block have in common."""

    dtype: np.dtype[Any]
    #: Whether the values are positions in a column's labels, with -1 for missing.
    labeled: bool


class DenseTable(MemoryTable):
    def expect_pairs(self, within: Within, each: int) -> None:
        self.codes.expect_pairs(within, each * len(self.names), self.n_jobs)

    @abc.abstractmethod
    def _block_kind(self, j: int) -> BlockKind | None:
        """The kind of block that a feature may join, or None if it must be encoded alone."""

    @abc.abstractmethod
    def _stack(self, positions: Array) -> Array:
        """Columns of the source as the rows of one array."""

    def _prepare_bytes(self) -> None:
        """A step before `_bytes` is first called."""

    def _bytes(self, features: Array) -> Array:
        return self._kept_of(as_bytes(self._stack(self._positions[features])))

    def _most_columns(self, first: int, within: Within) -> int:
        if self.codes.has_planes(first, within):
            return _PLANE_TILE_VALUES // self.length
        return _HISTOGRAM_TILE_VALUES // self.length

    def _encode_features(self) -> Codes:
        matrix = np.empty((len(self.names), self.length), np.uint8)
        self.codes = Codes(matrix, self._role_codes, self.sizes, self._weights)
        overridden = self._overrides.names()
        fits_bytes = self._few() + MOST_EXTRA_CUTS < BYTE_LEVELS
        by_kind: dict[BlockKind, list[int]] = defaultdict(list)
        tasks: list[Callable[[], None]] = []
        for j, name in enumerate(self.names):
            kind = self._block_kind(j) if fits_bytes and name not in overridden else None
            if kind is None:
                tasks.append(functools.partial(self._store_alone, j))
            else:
                by_kind[kind].append(j)
        step = max(1, _BLOCK_VALUES // self.length)
        for kind, features in by_kind.items():
            for start in range(0, len(features), step):
                block = np.array(features[start : start + step])
                tasks.append(functools.partial(self._store_block, block, kind))
        expect_values(matrix.size)
        self._prepare_bytes()
        thread_map(lambda task: task(), tasks, self.n_jobs, "Encoding columns")
        return self.codes

    def _kept_of(self, block: Array) -> Array:
        return block if isinstance(self._kept, slice) else block.take(self._kept, axis=1)

    def _store_alone(self, j: int) -> None:
        column = self._read_column(self._positions[j])
        self.codes.store(j, self._encode_alone(j, column))

    def _store_block(self, features: Array, kind: BlockKind) -> None:
        """Try the cheapest way first. Each returns the features that it could not settle."""
        features = self._store_small_integers(features, kind)
        if len(features):
            features = self._store_binned(features)
        for j in features.tolist():
            self._store_alone(j)

    def _store_small_integers(self, features: Array, kind: BlockKind) -> Array:
        codes = self._bytes(features)
        if kind.labeled:
            for i in np.flatnonzero(codes.min(axis=1) < ZERO):
                self.missing[features[i]] = count_missing(codes[i] < ZERO, self._repeats)
        are_labels = kind.labeled or kind.dtype.kind == "b"
        if kind.labeled and self.count_per_row != 1:
            for j, own in zip(features.tolist(), codes, strict=True):
                own[:] = _in_label_order(own, self._read_column(self._positions[j]))
        span = MOST_SPAN if are_labels else min(self._few(), MOST_SPAN)
        sizes = np.zeros(len(features), np.int64)
        levels = np.zeros(len(features), np.int64)
        shift_to_zero(codes, span, sizes, levels)
        self.treated_as[features] = CATEGORICAL if are_labels else DISCRETE
        self.sizes[features] = sizes
        self.levels[features] = levels
        self.codes.matrix[features] = codes
        return np.compress(sizes == 0, features)

    def _store_binned(self, features: Array) -> Array:
        whole = widened(self._stack(self._positions[features]))
        values = np.ascontiguousarray(self._kept_of(whole))
        starts = np.arange(len(features) + 1) * self.length
        if self._repeats is None:
            cuts, alone = self._plan_block(features, np.sort(values).ravel(), None, starts)
        else:
            order = values.argsort()
            ordered = np.take_along_axis(values, order, axis=1).ravel()
            cuts, alone = self._plan_block(features, ordered, self._repeats[order].ravel(), starts)
        codes = np.empty(values.shape, np.uint8)
        alone |= number_the_rows(whole) | (self.sizes[features] > BYTE_LEVELS)
        # A column whose codes are wider than bytes is given no edges here.
        cut_counts = np.diff(cuts.starts)
        edges = cuts.edges[(~alone).repeat(cut_counts)]
        edge_starts = starts_of(np.where(alone, 0, cut_counts))
        assign_bins(read_only(values.ravel()), starts, edges, edge_starts, codes.ravel())
        self.codes.matrix[features] = codes
        return np.compress(alone, features)


def _in_label_order(codes: Array, column: Column) -> Array:
    """A column's bytes in the order that a `ColumnPlan` gives them, with missing values last.

    Sampling weights are rounded to whole rows level by level, so the order must be that of a file.
    """
    assert column.labels is not None
    order = bytes(ZERO + position for position in [*label_order(column.labels.tolist()), -1])
    table = bytes.maketrans(order, bytes(range(ZERO, ZERO + len(order))))
    return np.frombuffer(codes.tobytes().translate(table), np.uint8)


class ColumnsTable(DenseTable):
    """The source is a list of `Column`."""

    _source: list[Column]

    def _read_column(self, position: int) -> Column:
        return self._source[position]

    def _block_kind(self, j: int) -> BlockKind | None:
        column = self._read_column(self._positions[j])
        dtype = column.values.dtype
        if column.labels is None:
            plain = column.mask is None and dtype.kind in "biuf"
            return BlockKind(dtype, labeled=False) if plain else None
        # Labels that are few cannot be identifiers, and with text among them cannot be amounts.
        few = len(column.labels) < min(MOST_SPAN, self.length // 2)
        has_text = len(column.labels) > 0 and type(column.labels[0]) is str
        are_labels = few and (column.categorical or has_text)
        if are_labels and read_amounts(column, self._few()) is None:
            return BlockKind(dtype, labeled=True)
        return None

    def _bytes(self, features: Array) -> Array:
        if self.length < _LONG_COLUMN:
            return super()._bytes(features)
        columns = [self._source[position].values for position in self._positions[features]]
        return self._kept_of(np.array([as_bytes(values) for values in columns]))

    def _stack(self, positions: Array) -> Array:
        columns = [self._source[position].values for position in positions.tolist()]
        return columns[0][None] if len(columns) == 1 else np.array(columns)


class ArrayTable(DenseTable):
    """The source is a 2-D array of numbers."""

    _source: Array

    def _read_column(self, position: int) -> Column:
        return Column(self._source[:, position])

    def _block_kind(self, j: int) -> BlockKind:
        return self._kind

    @functools.cached_property
    def _kind(self) -> BlockKind:
        return BlockKind(self._source.dtype, labeled=False)

    def _stack(self, positions: Array) -> Array:
        first, last = positions[[0, -1]]
        if last - first == len(positions) - 1:  # a slice is no copy
            return self._source.T[first : last + 1]
        return np.asarray(self._source.T[positions])

    def _prepare_bytes(self) -> None:
        """Read an array that is stored row by row in that order. Bytes are far quicker to turn."""
        if self._source.flags.f_contiguous:
            return
        step = max(64, _BLOCK_VALUES // 2 // len(self.names))
        parts = [slice(start, start + step) for start in range(0, self.length, step)]
        thread_map(self._transpose, parts, self.n_jobs)

    def _transpose(self, part: slice) -> None:
        rows = part if isinstance(self._kept, slice) else self._kept[part]
        columns = as_bytes(self._source[rows]).T
        all_are_features = len(columns) == len(self.names)
        self.codes.matrix[:, part] = columns if all_are_features else columns[self._positions]

    def _bytes(self, features: Array) -> Array:
        if self._source.flags.f_contiguous:
            return super()._bytes(features)
        return np.asarray(self.codes.matrix[features])
