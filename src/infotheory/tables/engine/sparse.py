"""SciPy sparse matrices, encoded and counted in time and memory that follow their stored values."""

from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.kernels import kernel
from infotheory.data.bins import assign_bins, widened
from infotheory.data.columns import Column
from infotheory.tables.engine.codes import Codes, RowCounts
from infotheory.tables.engine.memory import MemoryTable
from infotheory.tables.engine.tiles import starts_of

#: Edges that are held at once, over all the columns of a block.
_BLOCK_EDGES = 2**22


class StoredCodes(NamedTuple):
    """Codes in the layout of a CSC matrix."""

    #: The code and the row of each stored value, column after column.
    codes: Array
    rows: Array
    #: Where each column's stored values start.
    starts: Array
    #: The code of each column's other rows.
    zero_codes: Array

    def part(self, j: int) -> slice:
        return slice(self.starts[j], self.starts[j + 1])


class SparseCodes(Codes):
    def __init__(
        self,
        stored: StoredCodes,
        rows: int,
        apart: dict[int, Array],
        sizes: Array,
        weights: RowCounts | None,
    ) -> None:
        super().__init__(np.empty((0, rows), np.uint8), apart, sizes, weights)
        self._stored = stored

    def column(self, j: int) -> Array:
        if j in self.apart:
            return self.apart[j]
        part = self._stored.part(j)
        codes = np.full(self.rows, self._stored.zero_codes[j])
        codes[self._stored.rows[part]] = self._stored.codes[part]
        return codes

    def _count_against(self, anchor: Array, seconds: Array, starts: Array, out: Array) -> None:
        repeats = self._repeats()
        totals = np.bincount(anchor, repeats if len(repeats) else None, len(out)).astype(np.int64)
        _count_stored(self._stored, anchor, repeats, totals, seconds, starts, out)


class SparseTable(MemoryTable):
    """The source is a CSC array."""

    def _read_column(self, position: int) -> Column:
        return Column(self._source[:, [position]].toarray().ravel())

    def _encode_features(self) -> Codes:
        matrix = self._source[:, self._positions]  # a copy, and so ours to change
        if not isinstance(self._kept, slice):
            matrix = matrix[self._kept]
        matrix.sum_duplicates()
        values = widened(matrix.data)
        stored = StoredCodes(
            codes=np.zeros(len(values), np.int32),
            rows=matrix.indices.astype(np.int64),
            starts=matrix.indptr.astype(np.int64),
            zero_codes=np.zeros(len(self.names), np.int32),
        )
        overridden = self._overrides.names()
        alone = np.array([name in overridden for name in self.names])
        step = max(1, _BLOCK_EDGES // self._few())
        alone |= self._may_number_the_rows()
        for first in range(0, len(self.names), step):
            block = slice(first, first + step)
            alone[block] |= self._store_block(block, values, stored)
        for j in np.flatnonzero(alone).tolist():
            self._store_alone(j, stored)
        return SparseCodes(stored, self.length, self._role_codes, self.sizes, self._weights)

    def _store_block(self, block: slice, values: Array, stored: StoredCodes) -> Array:
        """Encode a run of features, and return which of them must be planned alone."""
        features = self.features[block]
        starts = stored.starts[block.start : block.stop + 1]
        part = slice(starts[0], starts[-1])
        starts = starts - starts[0]
        lengths = np.diff(starts)

        # One more value at the end of each column stands for all of its zeros.
        padded = np.insert(values[part], starts[1:], 0)
        ones = np.ones(starts[-1], np.int64)
        stored_repeats = ones if self._repeats is None else self._repeats[stored.rows[part]]
        zeros = self._planned_rows - np.diff(starts_of(stored_repeats)[starts])
        repeats = np.insert(stored_repeats, starts[1:], zeros)
        one_each = np.arange(len(starts))
        order = np.lexsort((padded, features.repeat(lengths + 1)))
        cuts, alone = self._plan_block(features, padded[order], repeats[order], starts + one_each)

        assign_bins(read_only(values[part]), starts, cuts.edges, cuts.starts, stored.codes[part])
        zero_values = read_only(np.zeros(len(features), values.dtype))
        assign_bins(zero_values, one_each, cuts.edges, cuts.starts, stored.zero_codes[block])
        return alone

    def _may_number_the_rows(self) -> Array:
        """Which features have at most one 0, and start low and end high as row numbers do."""
        rows = self._source.shape[0]
        is_full = np.diff(self._source.indptr)[self._positions] >= rows - 1
        if is_full.any():
            last = self._source[[rows - 1], :].toarray().ravel()[self._positions]
            is_full &= (last == rows) | (last == rows - 1)
        return np.asarray(is_full)

    def _store_alone(self, j: int, stored: StoredCodes) -> None:
        part = stored.part(j)
        whole = self._read_column(self._positions[j])
        codes = self._encode_alone(j, whole)
        stored.codes[part] = codes[stored.rows[part]]
        # With no zero, any code will do.
        stored.zero_codes[j] = codes[np.argmax(whole.values[self._kept] == 0)]


def _count_seconds(stored: StoredCodes, *rest: Any) -> float:
    *_, out = rest
    return float(1e-6 * (len(stored.codes) + out.size))


@kernel(python_seconds=_count_seconds, compile_seconds=1)
def _count_stored(
    stored: StoredCodes,
    anchor: Array,
    repeats: Array,
    totals: Array,
    columns: Array,
    starts: Array,
    out: Array,
) -> None:
    """Put every row at its column's code for zero, then move the rows that have a stored value."""
    codes, rows, column_starts, zero_codes = stored
    for k in range(len(columns)):
        j = columns[k]
        zero = starts[k] + zero_codes[j]
        for level in range(len(totals)):
            out[level, zero] = totals[level]
        for i in range(column_starts[j], column_starts[j + 1]):
            level = anchor[rows[i]]
            count = repeats[rows[i]] if len(repeats) else 1
            out[level, zero] -= count
            out[level, starts[k] + codes[i]] += count
