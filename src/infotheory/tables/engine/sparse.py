"""SciPy sparse matrices, encoded and counted in time and memory that follow their stored values."""

from typing import Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.kernels import kernel
from infotheory.data.bins import assign, survey, widened
from infotheory.data.columns import Column
from infotheory.tables.engine.memory import MemoryTable
from infotheory.tables.engine.pairs import Codes
from infotheory.tables.treatment import UNSETTLED


class SparseCodes(Codes):
    """The codes of the stored values, column after column, and the code of each column's zeros."""

    def __init__(
        self, stored: Any, codes: Array, zeros: Array, apart: dict[int, Array], sizes: Array
    ) -> None:
        super().__init__(np.empty((0, stored.shape[0]), np.uint8), apart, sizes)
        self._rows, self._starts = stored.indices.astype(np.int64), stored.indptr.astype(np.int64)
        self._codes, self._zeros = codes, zeros

    def column(self, j: int) -> Array:
        if j in self.apart:
            return self.apart[j]
        dense, part = np.full(self.rows, self._zeros[j]), slice(*self._starts[j : j + 2])
        dense[self._rows[part]] = self._codes[part]
        return dense

    def _count_against(self, anchor: Array, seconds: Array, starts: Array, out: Array) -> None:
        totals = np.bincount(anchor, minlength=len(out))
        _count_stored(
            anchor, totals, self._rows, self._codes, self._starts, self._zeros, seconds, starts, out
        )


class SparseTable(MemoryTable):
    def encode(self, matrix: Any) -> "SparseTable":
        """Encode the columns of a CSC array that is ours to change."""
        matrix = matrix if isinstance(self._kept, slice) else matrix[self._kept]
        matrix.sum_duplicates()
        values, starts = widened(matrix.data), matrix.indptr.astype(np.int64)
        bins, few = self._overrides.limits(self.rows)
        codes, zeros = np.zeros(len(values), np.int32), np.zeros(len(self.names), np.int32)
        special = self._overrides.names()
        alone = np.array([name in special for name in self.names])
        step = max(1, 2**22 // max(bins, few))
        for first in range(0, len(self.names), step):
            columns = self.features[first : first + step]
            bounds = starts[first : first + step + 1]
            part, bounds = slice(bounds[0], bounds[-1]), bounds - bounds[0]
            # One more value in each column stands for all of its zeros.
            padded, each = np.insert(values[part], bounds[1:], 0), np.arange(len(bounds))
            weights = np.insert(
                np.ones(bounds[-1], np.int64), bounds[1:], self.rows - np.diff(bounds)
            )
            order = np.lexsort((padded, columns.repeat(np.diff(bounds + each))))
            found = survey(padded[order], weights[order], bounds + each, bins, few)
            alone[columns] |= self._record_survey(columns, found, few) == UNSETTLED
            cuts = np.maximum(found.cuts, 0)
            assign(read_only(values[part]), bounds, found.edges, cuts, codes[part])
            assign(
                read_only(np.zeros(len(columns), values.dtype)),
                each,
                found.edges,
                cuts,
                zeros[first:],
            )
            codes[part][(found.cuts < 0).repeat(np.diff(bounds))] = 0
        for j in np.flatnonzero(alone).tolist():
            dense, part = np.zeros(self.rows, values.dtype), slice(*starts[j : j + 2])
            dense[matrix.indices[part]] = values[part]
            own = self._encode_one(j, Column(dense))
            codes[part], zeros[j] = own[matrix.indices[part]], own[np.argmax(dense == 0)]
        self.codes = SparseCodes(matrix, codes, zeros, self._apart, self.sizes)
        return self


@kernel(
    python_seconds=lambda anchor, totals, rows, *rest: 1e-6 * (len(rows) + rest[-1].size),
    compile_seconds=1,
)
def _count_stored(
    anchor: Array,
    totals: Array,
    rows: Array,
    codes: Array,
    bounds: Array,
    zeros: Array,
    columns: Array,
    starts: Array,
    out: Array,
) -> None:
    """Put every row at its column's code for zero, then move the rows that have a stored value."""
    for k in range(len(columns)):
        zero = starts[k] + zeros[columns[k]]
        for level in range(len(totals)):
            out[level, zero] = totals[level]
        for i in range(bounds[columns[k]], bounds[columns[k] + 1]):
            out[anchor[rows[i]], zero] -= 1
            out[anchor[rows[i]], starts[k] + codes[i]] += 1
