"""What follows from each column's own counts within strata: entropies, and chance for pairs."""

import functools
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.estimators.chance import expected_by_level
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import LevelCounts, TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.engine.weighting import effective_counts

#: Rows of the matrix of terms that are held at once, and from which threads share them.
_BLOCK_ROWS = 1024
_THREADED_ROWS = 50


class Margins(NamedTuple):
    """Each feature's counts within the strata, with sums of c ln c in fixed point."""

    counts: LevelCounts
    #: For each feature, over its levels in every stratum.
    feature_sums: Array
    #: Over the sizes of the strata.
    strata_sum: int

    def entropies(self, scorer: Scorer) -> Array:
        """H(X | Z) of each feature, in nats."""
        return scorer.nats(self.strata_sum - self.feature_sums)


def count_margins(table: Table, scorer: Scorer) -> Margins:
    feature_sums = np.empty(len(table.names), np.int64)

    def read(tile: Tile, counts: TileCounts) -> LevelCounts:
        feature_sums[tile.seconds] = counts.cell_sums(scorer).ravel()
        return counts.level_counts(tile.seconds)

    parts = table.scan(table.tiles_against(table.nothing, table.within_given), read)
    counts = LevelCounts(*map(np.concatenate, zip(*parts, strict=True)))
    of_one_feature = counts.column == 0
    strata = np.bincount(counts.stratum[of_one_feature], counts.rows[of_one_feature])
    return Margins(counts, feature_sums, scorer.count_terms.total(strata.astype(np.int64)))


def expected_for_pairs(table: Table, scorer: Scorer, counts: LevelCounts) -> Array:
    """n·E[I] of every pair of features under shuffling within strata, in fixed point."""
    total = np.zeros((len(table.names), len(table.names)), np.int64)
    order = counts.stratum.argsort(kind="stable")
    for entries in np.split(order, np.flatnonzero(np.diff(counts.stratum[order])) + 1):
        # Each feature's levels are kept together and in order, for rounding to effective rows.
        rows = effective_counts(counts.rows[entries], table.count_per_row)
        _add_stratum(total, counts.column[entries], rows, scorer, table.n_jobs)
    return total if table.count_per_row == 1 else (total * table.count_per_row).astype(np.int64)


def _add_stratum(
    total: Array, columns: Array, rows: Array, scorer: Scorer, n_jobs: int | None
) -> None:
    """Add one stratum's share, which is a sum of one term for each pair of levels.

    A term depends only on the two levels' counts. With C the terms of the distinct counts, and M
    how often each feature has each, the sum is M C Mᵀ.
    """
    from scipy.sparse import csc_array

    features = len(total)
    distinct, which = np.unique(rows, return_inverse=True)
    times = csc_array((np.ones_like(which), (columns, which)), (features, len(distinct)))
    stratum_sizes = np.full(len(distinct), max(rows.sum() // features, distinct[-1]))
    row_of_terms = functools.partial(_row_of_terms, distinct, stratum_sizes, scorer.scale)

    # C is symmetric, so only its lower triangle is worked out, and used twice but for the diagonal.
    for start in range(0, len(distinct), _BLOCK_ROWS):
        block = range(start, min(start + _BLOCK_ROWS, len(distinct)))
        threads = n_jobs if len(block) > _THREADED_ROWS else 1
        lower = np.array(thread_map(row_of_terms, block, threads))
        own = times[:, block.start : block.stop]
        total += own @ (times @ lower.T).T
        lower[np.arange(len(block)), block] = 0
        total += times @ (own @ lower).T


def _row_of_terms(distinct: Array, stratum_sizes: Array, scale: float, row: int) -> Array:
    """A row of the lower triangle of C, in fixed point."""
    up_to_diagonal = distinct[: row + 1]
    terms = expected_by_level(
        up_to_diagonal, np.full(row + 1, row), distinct[:, None], stratum_sizes
    )
    return np.pad(np.rint(terms * scale).astype(np.int64), (0, len(distinct) - row - 1))
