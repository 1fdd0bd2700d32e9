"""Rows that were copied, as by resampling, oversampling or a join.

A copy is its original's nearest neighbor in every column at once, which passes for dependence.
"""

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.counting import join
from infotheory.data.encoding import encode
from infotheory.estimators.estimator import FEWEST_ROWS
from infotheory.estimators.reading import Reading

#: Fewer copies than this do no harm, and may be chance.
_FEWEST_COPIES = 5
#: A row that occurs more often than this is a common state, such as all zeros, and no copy.
_MOST_OCCURRENCES = 8
#: Rows are copies if at least this share of a measurement's repeats are repeats of the whole row.
_WHOLE_REPEATS = 0.95


def without_copies(reading: Reading) -> Reading:
    """The reading with each row once, if some measurement repeats only where a whole row does."""
    repeats = []
    for column in reading.amounts.values():
        values = column.values[reading.used]
        if values.dtype.kind == "f" and (values != np.floor(values)).any():
            repeats.append(_repeats(np.unique(values, return_counts=True)[1]))
            if repeats[-1] < _FEWEST_COPIES:
                return reading
    if not repeats:
        return reading
    variables = reading.variables
    titles = reading.titles(axis for group in variables.axes for axis in group)
    rows = join([encode(variables.columns[title].take(reading.used)) for title in titles]).values
    _, firsts, row, sizes = np.unique(
        rows, return_index=True, return_inverse=True, return_counts=True
    )
    copies = _repeats(sizes)
    is_common = sizes[row] > _MOST_OCCURRENCES
    # Where the common rows are most of the table, the rest are the tail of a discrete variable.
    if copies < _WHOLE_REPEATS * min(repeats) or 2 * is_common.sum() > len(rows):
        return reading

    # The common rows are thinned as much as the others, so that their share stays.
    kept_share = 1 - copies / np.count_nonzero(~is_common)
    is_kept = is_common & (np.random.default_rng(0).random(len(rows)) < kept_share)
    is_kept[firsts] = True
    if is_kept.sum() < FEWEST_ROWS:
        return reading
    used = reading.used.copy()
    used[reading.used] = is_kept
    return reading._replace(used=used)


def _repeats(sizes: Array) -> int:
    return int((sizes[sizes <= _MOST_OCCURRENCES] - 1).sum())
