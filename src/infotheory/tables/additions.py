"""What a column adds to those chosen before it, in nats, and whether chance explains that.

It is I(X; Y | S), where S is all the chosen columns for as long as the cells fill. After that S is
those most closely related to X, since only they can explain it away.
"""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.contingency import Contingency
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import Axis, TileCounts
from infotheory.tables.engine.tiles import MOST_CELLS, Tile, Within, tiles_against
from infotheory.tables.independence import pvalue
from infotheory.tables.resolution import Partitions, rank_by_shuffles
from infotheory.tables.singles import Singles

#: Rows that a cell must hold on average. With fewer, chance takes up most of what a column adds.
_ROWS_IN_A_CELL = 3
#: The most cells of X and Y for the pooled test, which inverts a matrix of that side.
_MOST_POOLED_CELLS = 500
#: Eigenvalues below this share of the largest are rounding error.
_RANK_TOLERANCE = 1e-10
#: In standard deviations of chance. The mean of 39 shuffles errs by a third of this.
_HARMLESS_LEAK = 0.5


class Step(NamedTuple):
    """A candidate, after some features were chosen."""

    feature: int
    chosen: Sequence[int]
    #: The candidates among which it was sought.
    tries: int


class Addition(NamedTuple):
    information: float
    pvalue: float


class Assessor:
    def __init__(self, table: Table, scorer: Scorer, singles: Singles, seed: int) -> None:
        self._table = table
        self._singles = singles
        self._seed = seed
        # A scorer keeps the terms of its latest strata, and the search still needs its own.
        self._scorer = Scorer(table.rows, scorer.subtracts_chance)
        self._plugin = Scorer(table.rows, False)
        self._room = min(table.effective_rows / _ROWS_IN_A_CELL, MOST_CELLS)

    def assess(self, steps: Sequence[Step]) -> list[Addition]:
        """What each step adds. The scans are as few for many steps as for one."""
        table = self._table
        conditions = self._conditions(steps)
        tiles = [
            Tile.of_pair(table.nothing, step.feature, Within((table.given, *own), table.target))
            for step, own in zip(steps, conditions, strict=True)
        ]
        step_of = {step.feature: step for step in steps}

        def assess_one(tile: Tile, counts: TileCounts) -> Addition:
            information = counts.information(self._scorer).corrected().item()
            step = step_of[tile.seconds.item()]
            return Addition(information, self._pvalue(step, tile, counts))

        additions = table.scan(tiles, assess_one, "Testing picks")
        return self._without_leaks(steps, additions) if table.shuffles else additions

    def _without_leaks(self, steps: Sequence[Step], additions: list[Addition]) -> list[Addition]:
        """Allow for what a candidate tells only through the bins of a continuous `given`."""
        table = self._table
        features = np.array([step.feature for step in steps], np.int64)
        tiles = [
            Tile.of_pair(table.nothing, feature, Within((table.given,), target))
            for feature in features
            for target in (table.target, *table.shuffles)
        ]

        def score(tile: Tile, counts: TileCounts) -> Array:
            return Partitions.of(table, tile.seconds).information(counts, self._plugin).plugin

        scores = table.scan(tiles, score, "Testing picks")
        each = 1 + len(table.shuffles)
        allowed = []
        for i, (step, addition) in enumerate(zip(steps, additions, strict=True)):
            plugin = np.array(scores[i * each : (i + 1) * each])
            ranked = rank_by_shuffles(Partitions.of(table, features[[i]]), plugin)
            chance = self._chance_alone[step.feature]
            leak = ranked.chance.item() - chance
            # Twice n·I is about χ², so the variance of n·I is about its mean.
            if leak <= _HARMLESS_LEAK * math.sqrt(chance / table.effective_rows):
                allowed.append(addition)
                continue
            information = addition.information - (leak if self._scorer.subtracts_chance else 0)
            by_neighbors = min(1.0, step.tries * ranked.pvalue.item())
            allowed.append(Addition(information, max(addition.pvalue, by_neighbors)))
        return allowed

    @functools.cached_property
    def _chance_alone(self) -> Array:
        if self._scorer.subtracts_chance:
            return self._singles.information.chance
        return Singles.of(self._table, self._scorer.with_chance()).information.chance

    def _conditions(self, steps: Sequence[Step]) -> list[list[int]]:
        crowded = [step for step in steps if not self._fills(step.feature, step.chosen)]
        closeness = self._closeness(crowded)
        conditions = []
        for step in steps:
            kept = list(step.chosen)
            if kept and step.feature in closeness:
                # The closest is always kept, or a copy of a column of many levels would add.
                first, *others = sorted(kept, key=closeness[step.feature].__getitem__, reverse=True)
                kept = [first]
                for other in others:
                    if self._fills(step.feature, [*kept, other]):
                        kept.append(other)
            conditions.append(kept)
        return conditions

    def _fills(self, feature: int, condition: Sequence[int]) -> bool:
        columns = [feature, *condition, *self._table.within_target.columns()]
        return math.prod(self._table.sizes[columns].tolist()) <= self._room

    def _closeness(self, steps: Sequence[Step]) -> dict[int, dict[int, float]]:
        """For each candidate X and chosen W, the larger of I(X; W) and I(X; W | Y), less bias."""
        table = self._table
        within = table.within_target
        found: dict[int, dict[int, float]] = {step.feature: {} for step in steps}

        def fill(tile: Tile, counts: TileCounts) -> None:
            feature = tile.firsts.item()
            joint = counts.information(self._plugin).plugin
            shared = self._singles.shared(tile, counts, joint, self._plugin)
            df = (table.sizes[feature] - 1) * (table.sizes[tile.seconds] - 1)
            df_a_row = df * table.sizes[table.given] / table.effective_rows
            closeness = np.maximum(
                shared.overall - _rough_chance(df_a_row),
                shared.within_target - _rough_chance(df_a_row * table.sizes[table.target]),
            )
            found[feature].update(zip(tile.seconds.tolist(), closeness.ravel(), strict=True))

        tiles = []
        for feature, chosen, _ in steps:
            if chosen:
                tiles += tiles_against(
                    feature, np.array(chosen), within, table.sizes, len(chosen), table.length
                )
        table.scan(tiles, fill)
        return found

    def _pvalue(self, step: Step, tile: Tile, counts: TileCounts) -> float:
        """The better of two tests, times all the tries that could have given it.

        G within strata finds any dependence, but its power fades as the strata multiply. The pooled
        test keeps its power, for an effect that has one direction in all strata.
        """
        cells = counts.contingency([[Axis.SECOND], [Axis.TARGET], [Axis.GIVEN]])
        kept = len(tile.within.given) - 1
        if not kept:
            return min(1.0, step.tries * pvalue(counts, cells, self._seed))
        tries = 2 * step.tries
        # Closeness saw the target, so choosing among the conditions is one more search.
        stratified_tries = tries if kept == len(step.chosen) else tries * len(step.chosen)
        if math.prod(cells.shape) > MOST_CELLS:
            return min(1.0, stratified_tries * pvalue(counts, cells, self._seed))

        strata = _Strata.of(cells, counts.count_per_row)
        pooled = tries * strata.pooled_pvalue()
        if pooled < 1:
            # χ² is too bold about rare levels and classes, so a test that is not must agree.
            pooled = max(pooled, tries * pvalue(counts, cells.marginal([0, 1]), self._seed))
        # Pearson's X² is a cheap screen, which spares most tables their shuffling.
        if stratified_tries * strata.pearson_pvalue() >= min(1.0, pooled):
            return min(1.0, pooled)
        return min(1.0, pooled, stratified_tries * pvalue(counts, cells, self._seed))


class _Strata(NamedTuple):
    """Tables of X and Y, with one stratum on the first axis of each array."""

    rows: Array
    x_shares: Array
    y_shares: Array
    expected: Array
    residuals: Array

    @classmethod
    def of(cls, cells: Contingency, count_per_row: float) -> "_Strata":
        observed = cells.to_array().transpose(2, 0, 1) / count_per_row
        rows = observed.sum(axis=(1, 2))
        observed = observed[rows > 0]
        rows = rows[rows > 0]
        x_shares = observed.sum(axis=2) / rows[:, None]
        y_shares = observed.sum(axis=1) / rows[:, None]
        expected = np.einsum("s,sx,sy->sxy", rows, x_shares, y_shares)
        return cls(rows, x_shares, y_shares, expected, observed - expected)

    def _inflation(self) -> Array:
        """n / (n − 1), since the margins are fixed. Weights can make n less than a row."""
        rows = np.maximum(self.rows, 2)
        return np.asarray(rows / (rows - 1))

    def pearson_pvalue(self) -> float:
        possible = self.expected > 0
        statistic = (self.residuals[possible] ** 2 / self.expected[possible]).sum()
        x_df = np.count_nonzero(self.x_shares, axis=1) - 1
        y_df = np.count_nonzero(self.y_shares, axis=1) - 1
        mean = (x_df * y_df * self._inflation()).sum()
        return _chi_squared_tail(mean, statistic)

    def pooled_pvalue(self) -> float:
        """The test of general association of Mantel and Haenszel (Landis et al., 1978)."""
        total = self.residuals.sum(axis=0).ravel()
        if len(total) > _MOST_POOLED_CELLS:
            return 1.0
        weights = self.rows * self._inflation()
        of_x = _multinomial_covariances(self.x_shares) * weights[:, None, None]
        of_y = _multinomial_covariances(self.y_shares)
        covariance = np.tensordot(of_x, of_y, (0, 0)).transpose(0, 2, 1, 3)
        variances, directions = np.linalg.eigh(covariance.reshape(len(total), len(total)))
        free = variances > _RANK_TOLERANCE * max(variances[-1], 1)
        statistic = ((total @ directions[:, free]) ** 2 / variances[free]).sum()
        return _chi_squared_tail(free.sum(), statistic)


def _rough_chance(df_a_row: Array) -> Array:
    """Plug-in information by chance is df / 2n in a full table, and ln(df / n) in an empty one."""
    return np.asarray(np.arcsinh(df_a_row / 2))


def _multinomial_covariances(shares: Array) -> Array:
    return np.asarray(shares[:, :, None] * (np.eye(shares.shape[1]) - shares[:, None, :]))


def _chi_squared_tail(df: float, statistic: float) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, statistic)) if df else 1.0
