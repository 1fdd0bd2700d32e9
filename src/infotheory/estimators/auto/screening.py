"""Quick looks at many columns, to tell which few deserve a full estimate."""

import itertools

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.auto.projections import LABEL_SPACING, Scores

#: Normal scores are cut into fifths. Labels are folded into as many classes.
_EDGES = np.array([-0.84, -0.25, 0.25, 0.84])
_BINS = len(_EDGES) + 1
#: Triples are counted one by one, so only this many are tried.
_MOST_TRIPLES = 1000
#: Columns whose indicators are held at once, which bounds the memory for wide variables.
_BLOCK = 256
#: Neighbors that each row is compared with.
_NEIGHBORS = 3


def _binned(scores: Scores) -> Array:
    bins = _EDGES.searchsorted(scores.values)
    is_label = scores.levels > 0
    bins[is_label] = scores.values[is_label] // LABEL_SPACING % _BINS
    return bins


def _surprise(counts: Array) -> Array:
    """Pearson's χ² of the tables on the last two axes, in standard deviations above chance."""
    row_sums = counts.sum(axis=-1, keepdims=True)
    column_sums = counts.sum(axis=-2, keepdims=True)
    expected = row_sums * column_sums / row_sums.sum(axis=-2, keepdims=True)
    # A floor on the expected count keeps one row in a rare cell from deciding the matter.
    statistic = ((counts - expected) ** 2 / np.maximum(expected, 1)).sum(axis=(-2, -1))
    degrees = ((row_sums > 0).sum(axis=(-2, -1)) - 1) * ((column_sums > 0).sum(axis=(-2, -1)) - 1)
    return np.asarray((statistic - degrees) / np.sqrt(2 * np.maximum(degrees, 1)))


def pair_surprise(x: Scores, y: Scores) -> Array:
    """How far from independent each column of x is from each column of y."""

    def indicators(bins: Array, start: int) -> Array:
        found = bins[start : start + _BLOCK, np.newaxis] == np.arange(_BINS)[:, np.newaxis]
        return np.asarray(found.reshape(-1, x.rows), np.float32)

    x_bins = _binned(x)
    y_bins = _binned(y)
    surprise = np.empty((x.width, y.width))
    for i, j in itertools.product(range(0, x.width, _BLOCK), range(0, y.width, _BLOCK)):
        counts = indicators(x_bins, i) @ indicators(y_bins, j).T
        tables = counts.reshape(len(counts) // _BINS, _BINS, -1, _BINS).swapaxes(1, 2)
        surprise[i : i + _BLOCK, j : j + _BLOCK] = _surprise(tables)
    return surprise


def starting_columns(x: Scores, y: Scores) -> tuple[list[int], list[int]]:
    """The most dependent pair of columns, or triple: two may tell together what neither does."""
    pairs = pair_surprise(x, y)
    i, j = np.unravel_index(pairs.argmax(), pairs.shape)
    x_bins = _binned(x)
    y_bins = _binned(y)
    found = [(float(pairs[i, j]), [int(i)], [int(j)])]
    found += _triples(x_bins, y_bins)
    found += [(surprise, one, two) for surprise, two, one in _triples(y_bins, x_bins)]
    _, x_columns, y_columns = max(found)
    return x_columns, y_columns


def _triples(first: Array, second: Array) -> list[tuple[float, list[int], list[int]]]:
    """The surprise of each two columns of `first` against each one of `second`."""
    if not 0 < len(first) * (len(first) - 1) // 2 * len(second) <= _MOST_TRIPLES:
        return []
    tables = []
    members = []
    for a, b in itertools.combinations(range(len(first)), 2):
        cells = (first[a] * _BINS + first[b]) * _BINS
        for c, bins in enumerate(second):
            tables.append(np.bincount(cells + bins, minlength=_BINS**3))
            members.append(([a, b], [c]))
    surprises = _surprise(np.reshape(tables, (-1, _BINS**2, _BINS)))
    return [(surprise, *columns) for surprise, columns in zip(surprises, members, strict=True)]


def promise(candidates: Scores, own: Array, other: Array) -> Array:
    """How much each candidate column seems to tell of `other`, beyond what `own` tells.

    Such a column is more alike among rows that are neighbors in both than among neighbors in
    `own` alone (after Azadkia and Chatterjee, 2021). Two searches thus serve every candidate.
    """
    from scipy.spatial import KDTree

    def unlikeness(space: Array) -> Array:
        _, neighbors = KDTree(space.T).query(space.T, np.arange(2, _NEIGHBORS + 2))
        gaps = [abs(candidates.values - candidates.values[:, rows]) for rows in neighbors.T]
        # Two different labels count as two numbers that are well apart.
        return np.asarray(np.minimum(gaps, 2).mean(axis=(0, 2)))

    return np.asarray(unlikeness(own) - unlikeness(np.vstack([own, other])))
