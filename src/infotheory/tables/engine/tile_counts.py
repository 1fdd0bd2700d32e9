"""The counts of a tile, dense or sparse, behind one interface.

Each pair has a table over four variables: its first column W, the strata Z, the target Y and its
second column X. One that a job does not need is constant, so I(W, X; Y | Z) is every measure.
"""

import abc
import dataclasses
import enum
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.data.encoding import Coded
from infotheory.estimators.chance import expected_information
from infotheory.inference.null_distributions import ChiSquared, Gamma
from infotheory.inference.pvalues import automatic, pvalues_by_margins
from infotheory.inference.shuffling import Shuffler, Stratum
from infotheory.inference.stratified import Strata
from infotheory.tables.engine.scores import Information, Scorer
from infotheory.tables.engine.tiles import Tile, starts_of
from infotheory.tables.engine.weighting import effective_counts

#: With fewer degrees of freedom, or further out, a statistic is too lumpy for a gamma fit.
_LEAST_DF_TO_FIT = 4
_LEAST_FITTED_PVALUE = 0.01


class Axis(enum.IntEnum):
    """The variables of a pair's table, in the order of a dense array's axes."""

    FIRST = 0
    GIVEN = 1
    TARGET = 2
    SECOND = 3


class LevelCounts(NamedTuple):
    """How often columns' levels occur in strata. Each level and stratum that meet is an entry."""

    column: Array
    stratum: Array
    rows: Array


class TileCounts(abc.ABC):
    """A result for pairs has one row for each first column and one column for each second."""

    #: The count that is as precise as one independent row. Chance and tests allow for it.
    count_per_row: float

    @abc.abstractmethod
    def stored_cells(self) -> int:
        """The cells that are held in memory."""

    @abc.abstractmethod
    def plus(self, other: Self) -> Self:
        """The counts of the same tile over the rows of both."""

    @abc.abstractmethod
    def contingency(self, groups: Sequence[Sequence[Axis]], second: int = 0) -> Contingency:
        """One pair's table, with an axis for each group. `second` is its place in the tile."""

    @abc.abstractmethod
    def cell_sums(self, scorer: Scorer) -> Array:
        """Σ c ln c over the cells of each pair's table, in fixed point."""

    @abc.abstractmethod
    def information(self, scorer: Scorer) -> Information:
        """I(W, X; Y | Z) of each pair."""

    @abc.abstractmethod
    def first_as_given(self) -> Self:
        """The counts with the only first column among the strata, for I(X; Y | W, Z)."""

    @abc.abstractmethod
    def first_as_target(self) -> Self:
        """The counts with the only first column in place of a constant target, for I(X; W | Z)."""

    @abc.abstractmethod
    def merged(self, is_apart: Array) -> Self:
        """The counts with each level of the seconds joined to the one before, unless `is_apart`."""

    @abc.abstractmethod
    def given_as_first(self, size: int) -> Self:
        """The counts with the first given column, of `size` codes, joined to each first column."""

    @abc.abstractmethod
    def of_pair(self, first: int, second: int) -> Self:
        """The counts of one pair, by its columns' places in the tile."""

    @abc.abstractmethod
    def level_counts(self, seconds: Array) -> LevelCounts:
        """The counts of the tile's `seconds` within strata, where W and Y are constant."""

    def pvalues(self, information: Array, seed: int) -> Array:
        """Tests of each second column's plug-in I(X; Y | Z), where W is constant."""
        groups = [[Axis.SECOND], [Axis.TARGET], [Axis.GIVEN]]
        tables = (self.contingency(groups, second) for second in range(len(information)))
        shuffler = Shuffler(np.random.default_rng(seed))
        pvalues = []
        for table, nats in zip(map(self.effective, tables), information, strict=True):
            pvalues.append(automatic(table.total * nats, Strata.of(table), table, shuffler).values)
        return np.concatenate(pvalues)

    def quick_pvalues(self, information: Array, seed: int, may_fit: Array) -> Array:
        """As `pvalues`, but the columns marked `may_fit` may get a fit in place of shuffles."""
        return self.pvalues(information, seed)

    def effective(self, table: Contingency) -> Contingency:
        """One of these tables in independent rows, whose margins give chance and tests."""
        if self.count_per_row == 1:
            return table
        counts = effective_counts(table.counts, self.count_per_row)
        return table._replace(counts=counts).where(counts > 0)


@dataclasses.dataclass(frozen=True)
class DenseCounts(TileCounts):
    """The pairs' tables side by side in one array."""

    #: The first columns' levels lie end to end on `Axis.FIRST`, and the seconds' on `Axis.SECOND`.
    table: Array
    first_starts: Array
    second_starts: Array
    count_per_row: float = 1.0

    def stored_cells(self) -> int:
        return self.table.size

    def plus(self, other: Self) -> Self:
        return dataclasses.replace(self, table=self.table + other.table)

    def contingency(self, groups: Sequence[Sequence[Axis]], second: int = 0) -> Contingency:
        return Contingency.from_array(self._pair(second)).grouped(groups)

    def cell_sums(self, scorer: Scorer) -> Array:
        _, strata, classes, second_levels = self.table.shape
        row_starts = self.first_starts * (strata * classes)
        cells = self.table.reshape(-1, second_levels)
        return scorer.count_terms.block_sums(cells, row_starts, self.second_starts)

    def information(self, scorer: Scorer) -> Information:
        terms = scorer.count_terms
        margins = self._target_margins()
        strata = len(margins)
        levels = self.table.sum(axis=Axis.TARGET)
        flat = (-1, levels.shape[-1])
        blocks = (self.first_starts * strata, self.second_starts)

        # I(W, X; Y | Z) = H(Y | Z) − H(Y | W, X, Z)
        before = terms.total(margins.sum(axis=1)) - terms.total(margins)
        after = terms.block_sums(levels.reshape(flat), *blocks) - self.cell_sums(scorer)
        plugin = scorer.nats(before - after)
        if not scorer.subtracts_chance:
            return Information(plugin, np.zeros(plugin.shape))

        if self.count_per_row != 1:
            margins = effective_counts(margins, self.count_per_row)
            levels = self._effective_levels(levels, margins.sum(axis=1))
        shuffle = scorer.shuffle_terms(margins)
        keys = levels + shuffle.offsets[:, None] if strata > 1 else levels
        chance = scorer.nats(shuffle.terms.block_sums(keys.reshape(flat), *blocks))
        return Information(plugin, chance * self.count_per_row)

    def degrees_of_freedom(self) -> Array:
        """Those of I(X; Y | Z), from the levels that occur in each stratum. W must be constant."""
        has_level = self.table.any(axis=Axis.TARGET)
        levels = np.add.reduceat(has_level, self.second_starts[:-1], axis=-1, dtype=np.int64)
        classes = np.count_nonzero(self._target_margins(), axis=1)
        return np.asarray(np.maximum(classes - 1, 0) @ (levels - 1))

    def first_as_given(self) -> Self:
        _, _, classes, second_levels = self.table.shape
        return self._without_first(self.table.reshape(1, -1, classes, second_levels))

    def first_as_target(self) -> Self:
        return self._without_first(self.table.swapaxes(Axis.FIRST, Axis.TARGET))

    def merged(self, is_apart: Array) -> Self:
        kept = np.flatnonzero(is_apart)
        if len(kept) == len(is_apart):
            return self
        table = np.add.reduceat(self.table, kept, axis=Axis.SECOND)
        starts = kept.searchsorted(self.second_starts)
        return dataclasses.replace(self, table=table, second_starts=starts)

    def given_as_first(self, size: int) -> Self:
        first_levels, _, classes, second_levels = self.table.shape
        table = self.table.reshape(first_levels * size, -1, classes, second_levels)
        return dataclasses.replace(self, table=table, first_starts=self.first_starts * size)

    def of_pair(self, first: int, second: int) -> Self:
        rows = self.first_starts[first : first + 2]
        columns = self.second_starts[second : second + 2]
        return dataclasses.replace(
            self,
            table=self.table[slice(*rows), :, :, slice(*columns)],
            first_starts=rows - rows[0],
            second_starts=columns - columns[0],
        )

    def level_counts(self, seconds: Array) -> LevelCounts:
        by_stratum = self.table.squeeze((Axis.FIRST, Axis.TARGET))
        stratum, level = by_stratum.nonzero()
        column = seconds[self.second_starts.searchsorted(level, "right") - 1]
        return LevelCounts(column, stratum, by_stratum[stratum, level])

    def pvalues(self, information: Array, seed: int) -> Array:
        if self.table.shape[Axis.GIVEN] > 1:
            return super().pvalues(information, seed)
        # With one stratum the margins settle the null distribution, so all are tested at once.
        return pvalues_by_margins(information, *self._effective_margins(), seed)

    def quick_pvalues(self, information: Array, seed: int, may_fit: Array) -> Array:
        if self.table.shape[Axis.GIVEN] > 1 or not may_fit.any():
            return self.pvalues(information, seed)
        margins, classes = self._effective_margins()
        chi_squared = ChiSquared.of_margins(margins, classes)
        fits = may_fit & (chi_squared.df >= _LEAST_DF_TO_FIT) & ~chi_squared.is_accurate()
        pvalues = np.empty(len(margins))
        pvalues[~fits] = pvalues_by_margins(information[~fits], margins[~fits], classes, seed)
        sorted_classes = np.sort(classes).tolist()
        columns_with = defaultdict(list)
        for i in np.flatnonzero(fits):
            columns_with[Stratum.of(np.sort(margins[i]).tolist(), sorted_classes)].append(i)
        for stratum, columns in columns_with.items():
            pvalues[columns] = _fitted_pvalues(information[columns] * stratum.n, stratum)
        return pvalues

    def _effective_margins(self) -> tuple[Array, Array]:
        """The counts of each second column's levels, padded with zeros, and of the classes."""
        sizes = np.diff(self.second_starts)
        margins = np.zeros((len(sizes), sizes.max()), np.int64)
        is_level = np.arange(sizes.max()) < sizes[:, None]
        margins[is_level] = self.table.sum(axis=(Axis.FIRST, Axis.GIVEN, Axis.TARGET))
        classes = self._target_margins().ravel()
        per_row = self.count_per_row
        return effective_counts(margins, per_row), effective_counts(classes, per_row)

    def _effective_levels(self, levels: Array, strata_rows: Array) -> Array:
        """`effective_counts` of each pair's levels, so that no pair depends on the others."""
        running = levels.cumsum(axis=-1)
        before = (running - levels)[..., self.second_starts[:-1]]
        running -= before.repeat(np.diff(self.second_starts), axis=-1)
        rows = np.rint(running / self.count_per_row) - np.rint(
            (running - levels) / self.count_per_row
        )
        return np.asarray(np.minimum(rows.astype(np.int64), strata_rows[:, None]))

    def _pair(self, second: int) -> Array:
        start, stop = self.second_starts[second : second + 2]
        return self.table[: self.first_starts[1], :, :, start:stop]

    def _target_margins(self) -> Array:
        """The target's counts in each stratum. Every pair has the same, so one is summed."""
        return np.asarray(self._pair(0).sum(axis=(Axis.FIRST, Axis.SECOND)))

    def _without_first(self, table: Array) -> Self:
        return dataclasses.replace(self, table=table, first_starts=np.array([0, 1]))


@dataclasses.dataclass(frozen=True)
class SparseCounts(TileCounts):
    """The occupied cells of one pair."""

    #: One axis for each column that was counted.
    cells: Contingency
    #: The axes of `cells` that make up each variable.
    axes: Mapping[Axis, Sequence[int]]
    count_per_row: float = 1.0

    @classmethod
    def count(
        cls,
        tile: Tile,
        codes_of: Callable[[int], Array],
        sizes: Array,
        repeats: Array | None = None,
        count_per_row: float = 1.0,
    ) -> "SparseCounts":
        """Count a tile of one pair, from each column's codes."""
        columns = [tile.firsts.item(), *tile.within.columns(), tile.seconds.item()]
        coded = [Coded(codes_of(j), 0, int(sizes[j])) for j in columns]
        first, *given, target, second = range(len(columns))
        axes = {
            Axis.FIRST: [first],
            Axis.GIVEN: given,
            Axis.TARGET: [target],
            Axis.SECOND: [second],
        }
        return cls(Contingency.from_codes(coded, repeats), axes, count_per_row)

    def stored_cells(self) -> int:
        return len(self.cells.counts)

    def plus(self, other: Self) -> Self:
        return dataclasses.replace(self, cells=self.cells.plus(other.cells))

    def contingency(self, groups: Sequence[Sequence[Axis]], second: int = 0) -> Contingency:
        return self.cells.grouped([self._axes_of(group) for group in groups])

    def cell_sums(self, scorer: Scorer) -> Array:
        return np.array([[scorer.count_terms.total(self.cells.counts)]])

    def information(self, scorer: Scorer) -> Information:
        table = self.contingency([[Axis.FIRST, Axis.SECOND], [Axis.TARGET], [Axis.GIVEN]])
        chance = expected_information(self.effective(table)) if scorer.subtracts_chance else 0.0
        return Information(np.array([[formulas.information(table)]]), np.array([[chance]]))

    def first_as_given(self) -> Self:
        return self._move_first(Axis.GIVEN)

    def first_as_target(self) -> Self:
        return self._move_first(Axis.TARGET)

    def merged(self, is_apart: Array) -> Self:
        *others, second = map(self.cells.axis, range(len(self.cells.shape)))
        codes = is_apart.cumsum() - 1
        coarse = Coded(codes[second.values], 0, int(codes[-1]) + 1)
        cells = Contingency.from_codes([*others, coarse], self.cells.counts)
        return dataclasses.replace(self, cells=cells)

    def given_as_first(self, size: int) -> Self:
        moved, *given = self.axes[Axis.GIVEN]
        axes = {**self.axes, Axis.FIRST: [*self.axes[Axis.FIRST], moved], Axis.GIVEN: given}
        return dataclasses.replace(self, axes=axes)

    def of_pair(self, first: int, second: int) -> Self:
        return self

    def level_counts(self, seconds: Array) -> LevelCounts:
        stratum = self.cells.joined(self.axes[Axis.GIVEN]).values
        return LevelCounts(seconds.repeat(len(stratum)), stratum, self.cells.counts)

    def _axes_of(self, variables: Sequence[Axis]) -> list[int]:
        """Their axes in `cells`, but for constant ones, which would only slow a grouping."""
        axes = (axis for variable in variables for axis in self.axes[variable])
        return [axis for axis in axes if self.cells.shape[axis] > 1]

    def _move_first(self, to: Axis) -> Self:
        axes = {**self.axes, Axis.FIRST: [], to: self._axes_of([Axis.FIRST, to])}
        return dataclasses.replace(self, axes=axes)


def _fitted_pvalues(statistics: Array, stratum: Stratum) -> Array:
    """By the gamma fit where that is good, and by its bound further out."""
    gamma = Gamma.fit([stratum])
    if not gamma.shape > 0:  # every shuffle gives the same table
        return np.ones(len(statistics))
    tails = gamma.tail(statistics)
    is_far = tails < _LEAST_FITTED_PVALUE
    if is_far.any():
        bounds = gamma.bound(statistics[is_far], stratum.df)
        tails[is_far] = np.minimum(bounds, _LEAST_FITTED_PVALUE)
    return tails


def dense_counts(tile: Tile, sizes: Array, table: Array, count_per_row: float) -> DenseCounts:
    """A tile's counts, from an array that has its cells in the order of `Axis`."""
    first_starts = starts_of(sizes[tile.firsts])
    second_starts = starts_of(sizes[tile.seconds])
    shape = (first_starts[-1], tile.within.strata(sizes), -1, second_starts[-1])
    return DenseCounts(table.reshape(shape), first_starts, second_starts, count_per_row)
