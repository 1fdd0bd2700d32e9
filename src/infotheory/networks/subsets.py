"""The joint entropies of many subsets of the columns at once, in nats."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.estimators.gaussian import Gaussian
from infotheory.tables.engine.scores import Scorer, Terms
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import Axis, TileCounts
from infotheory.tables.engine.tiles import Tile, Within, tiles_against

_LABEL = "Scoring groups"
#: Subsets whose determinants are taken in one call.
_BLOCK = 2**15
#: Noise, as a share of each column's variance, that keeps an exact relation's information finite.
_RIDGE = 1e-10
#: A determinant takes about as long as counting so many rows.
_DETERMINANT_STEPS = 400
#: The Python around a tile comes to about so many rows for each of its subsets.
_TILE_STEPS = 10_000


class Subsets(Protocol):
    """Each row of an array of `subsets` lists some columns, which are numbered from 0."""

    #: The sample size that tests may count on.
    rows: float
    #: Whether entropies are free of bias.
    corrected: bool
    #: The work for one subset.
    steps: int

    def entropies(self, subsets: Array) -> Array:
        """NaN for a subset that the rows are too few for."""

    def df(self, subsets: Array) -> Array:
        """At most the parameters of the dependence between two parts of each subset."""

    def unseen(self, subsets: Array) -> Array:
        """The probability of the outcomes that no row has, whose entropy no estimator can know."""


class NormalSubsets:
    """Subsets of a model's columns, given the last so many `conditions` of them."""

    steps = _DETERMINANT_STEPS

    def __init__(self, model: Gaussian, conditions: int, largest: int, n_jobs: int | None) -> None:
        model.correlation += _RIDGE * np.eye(len(model.correlation))
        self._model = model
        self._n_jobs = n_jobs
        self._given = np.arange(len(model.correlation) - conditions, len(model.correlation))
        # Fewer rows make χ² safe in a small sample.
        self.rows: float = model.rows - conditions - largest - 1
        self.corrected = model.corrected

    def entropies(self, subsets: Array) -> Array:
        blocks = [subsets[start : start + _BLOCK] for start in range(0, len(subsets), _BLOCK)]
        return np.concatenate(thread_map(self._entropies, blocks, self._n_jobs, _LABEL))

    def _entropies(self, subsets: Array) -> Array:
        if not len(self._given):
            return self._model.entropies(subsets)
        joint = np.hstack([np.tile(self._given, (len(subsets), 1)), subsets])
        return np.asarray(self._model.entropies(joint) - self._model.entropies(self._given[None]))

    def df(self, subsets: Array) -> Array:
        return np.full(len(subsets), subsets.shape[1] ** 2 // 4, np.float64)

    def unseen(self, subsets: Array) -> Array:
        return np.zeros(len(subsets))


class CountedSubsets:
    """Subsets of a table's `columns`, given its condition.

    Those with over `most_cells` in each stratum of the condition are not counted.
    """

    def __init__(self, table: Table, columns: Array, corrected: bool, most_cells: float) -> None:
        self._table = table
        self._columns = columns
        self._most_cells = most_cells
        self._entropy_terms = self._scorer(_grassberger_terms if corrected else None)
        self._strata = int(table.sizes[table.given])
        self.rows: float = table.effective_rows
        self.corrected = corrected
        self.steps = table.length + _TILE_STEPS
        [self._strata_terms] = table.scan(
            self._tiles([], columns[:1]), lambda _, counts: self._terms_of_strata(counts)
        )

    def entropies(self, subsets: Array) -> Array:
        return self._strata_terms - self._mean_terms(subsets, self._entropy_terms)

    def df(self, subsets: Array) -> Array:
        # (a − 1)(b − 1) is greatest where the two parts have equally many outcomes.
        return np.asarray(self._strata * (np.sqrt(self._cells(subsets)) - 1) ** 2)

    def unseen(self, subsets: Array) -> Array:
        """Good and Turing's estimate: the share of rows that are alone in their cell."""
        one_row = self._table.count_per_row
        return self._mean_terms(subsets, self._scorer(lambda counts: counts * (counts <= one_row)))

    def _terms_of_strata(self, counts: TileCounts) -> float:
        """The mean term of the condition alone. Without one, it is the logarithm of the rows."""
        if self._strata == 1:
            return math.log(self._table.rows)
        scorer = self._entropy_terms
        total = scorer.count_terms.total(counts.contingency([[Axis.GIVEN]]).counts)
        return total / (scorer.scale * self._table.rows)

    def _cells(self, subsets: Array) -> Array:
        return np.asarray(self._table.sizes[self._columns[subsets]].prod(axis=1, dtype=np.float64))

    def _scorer(self, term: Callable[[Array], Array] | None) -> Scorer:
        """A scorer that sums `term` of each count, or else c ln c."""
        scorer = Scorer(self._table.rows, subtracts_chance=False)
        if term is not None:
            scorer.count_terms = Terms(term, self._table.rows, scorer.scale)
        return scorer

    def _mean_terms(self, subsets: Array, scorer: Scorer) -> Array:
        """The sum of each subset's terms, over the rows.

        Subsets that differ only in their last column share a tile.
        """
        totals = np.full(len(subsets), np.nan)
        counted = np.flatnonzero(self._cells(subsets) <= self._most_cells)
        if not len(counted):
            return totals
        columns = self._columns[subsets]
        counted = counted[np.lexsort(columns[counted].T[::-1])]
        changes = np.flatnonzero(np.diff(columns[counted, :-1], axis=0).any(axis=1))
        runs = np.split(counted, changes + 1)
        tiles = [self._tiles(columns[run[0], :-1].tolist(), columns[run, -1]) for run in runs]

        def cell_sums(_: Tile, counts: TileCounts) -> Array:
            return counts.cell_sums(scorer).ravel()

        sums = iter(self._table.scan([tile for own in tiles for tile in own], cell_sums, _LABEL))
        by_column = np.empty(len(self._table.sizes))
        for run, own in zip(runs, tiles, strict=True):
            for tile in own:
                by_column[tile.seconds] = next(sums)
            totals[run] = by_column[columns[run, -1]]
        return np.asarray(totals / (scorer.scale * self._table.rows))

    def _tiles(self, others: Sequence[int], lasts: Array) -> list[Tile]:
        table = self._table
        within = Within((table.given, *others), table.nothing)
        return tiles_against(
            table.nothing, np.unique(lasts), within, table.sizes, len(lasts), table.length
        )


def _grassberger_terms(counts: Array) -> Array:
    """What Grassberger's estimator has in place of c ln c."""
    from scipy.special import digamma

    sign = np.where(counts % 2, -1, 1)
    return np.asarray(counts * (digamma(np.maximum(counts, 1)) + sign / (counts + 1)))
