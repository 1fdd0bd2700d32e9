"""Scoring a feature under each of its nested partitions, and paying for the choice among them.

Coarse bins show a weak trend best, and fine ones a tail or a special code. None of the partitions
saw the target, so each alone gives a valid test.
"""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.partitions import COARSE, FINE, VALUES
from infotheory.tables.engine.scores import ROUNDING, Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile, starts_of
from infotheory.tables.engine.weighting import level_effects
from infotheory.tables.treatment import KEPT_BY_BINS

#: For each depth, the standard deviations of chance that are taken from a score before the best is
#: chosen. Whole numbers are ordered unless there is evidence that they are codes.
_PENALTIES = np.array([1, 1, 1, 1.5])[:, None]
#: A partition that beats the coarsest by so many standard deviations did not win by luck.
_CLEAR_WIN = 3.5
#: Nested partitions tend to agree, so each after the first is only this much of a new test. Set by
#: benchmarks/calibration_tables.py.
_NEW_SHARE = 0.75


class Partitions(NamedTuple):
    """The partitions of a tile's second columns."""

    #: For each level of those columns, the least depth at which it is apart from the one before.
    depths: Array
    #: The columns' numbers of levels.
    sizes: Array
    #: One row a depth and one column a feature: whether it differs from the partition above.
    offered: Array

    @classmethod
    def of(cls, table: Table, features: Array) -> "Partitions":
        sizes = table.sizes[features]
        starts = starts_of(sizes)
        depths = np.zeros(starts[-1], np.int8)
        for i, j in enumerate(features.tolist() if table.depths else ()):
            if j in table.depths:
                depths[starts[i] : starts[i + 1]] = table.depths[j]
        offered = np.zeros((VALUES + 1, len(features)), bool)
        offered[depths, np.arange(len(features)).repeat(sizes)] = True
        return cls(depths, sizes, offered)

    def information(self, counts: TileCounts, scorer: Scorer) -> Information:
        """Each feature's information at each depth, or 0 at a depth that none of them offers."""
        found = Information(np.zeros(self.offered.shape), np.zeros(self.offered.shape))
        for depth in np.flatnonzero(self.offered.any(axis=1)):
            plugin, chance = counts.merged(self.depths <= depth).information(scorer)
            found.plugin[depth] = plugin
            found.chance[depth] = chance
        return found

    def inflation(self, plain: TileCounts, squares: TileCounts) -> Array:
        """At each depth, how many times more chance a feature has than sampling weights give any.

        It is great if a rare level stands on heavy rows. The counts are of the features alone, by
        the weights and by their squares. The estimate is noisy, so it never lessens chance.
        """
        found = np.ones(self.offered.shape)
        features = np.arange(len(self.sizes))
        for depth in np.flatnonzero(self.offered.any(axis=1)):
            is_apart = self.depths <= depth
            levels = plain.merged(is_apart).level_counts(features)
            level_squares = squares.merged(is_apart).level_counts(features).rows
            found[depth] = level_effects(levels.column, levels.stratum, levels.rows, level_squares)
        # A tail is a few rows, and one heavy row of a common class outweighs the rest of them.
        kish = level_squares.sum(dtype=float) / levels.rows.sum(dtype=float)
        found[FINE:] *= max(kish, 1)
        return np.maximum(found, 1)

    def apart_at(self, chosen: Array) -> Array:
        """Which levels are apart from the one before, with each feature at its `chosen` depth."""
        return np.asarray(self.depths <= chosen.repeat(self.sizes))

    def levels_at(self, chosen: Array) -> Array:
        return np.add.reduceat(self.apart_at(chosen).astype(np.int64), starts_of(self.sizes)[:-1])


class Ranked(NamedTuple):
    """What is found for some features, each under its best partition. Information is in nats."""

    plugin: Array
    #: The mean of `plugin` by chance, and what the choice of a partition adds to that.
    chance: Array
    pvalue: Array
    levels: Array
    #: Whether the values are clearly category codes.
    are_codes: Array


class Choice(NamedTuple):
    """Each feature's best partition."""

    depth: Array
    #: How much of its score may be the luck of having had a choice.
    luck: Array
    is_clear: Array

    @classmethod
    def among(cls, found: Information, deviation: Array, offered: Array) -> "Choice":
        """`deviation` is the standard deviation of each score by chance."""
        scores = found.corrected()
        merit = np.where(offered, scores - _PENALTIES * deviation, -np.inf)
        is_measurement = scores[:VALUES].max(axis=0) >= KEPT_BY_BINS * scores[VALUES]
        merit[VALUES, is_measurement] = -np.inf
        depth = merit.argmax(axis=0)
        is_clear = _at(scores - _CLEAR_WIN * deviation, depth) > scores[COARSE]
        luck = np.where(is_clear, 0, _at(deviation, depth) - deviation[COARSE])
        return cls(depth, np.maximum(luck, 0), is_clear)

    def ranked(self, found: Information, pvalues: Array, partitions: Partitions) -> Ranked:
        return Ranked(
            _at(found.plugin, self.depth),
            _at(found.chance, self.depth) + self.luck,
            pvalues,
            partitions.levels_at(self.depth),
            self.is_clear & (self.depth == VALUES),
        )


def rank_by_margins(
    table: Table,
    tile: Tile,
    counts: TileCounts,
    inflation: Array | None,
    scorer: Scorer,
    seed: int,
) -> Ranked:
    """Rank a tile against shuffling within strata, which follows from the margins.

    With sampling weights, `inflation` is `Partitions.inflation`.
    """
    partitions = Partitions.of(table, tile.seconds)
    has_choice = partitions.depths.any()
    plugin, chance = partitions.information(counts, scorer.with_chance() if has_choice else scorer)
    if inflation is None:
        inflation = np.ones(chance.shape)
    chance = chance * inflation
    # Twice n·I is about chi-squared, so the variance of n·I is about its mean.
    deviation = np.sqrt(chance * inflation / table.effective_rows)
    found = Information(plugin, chance)
    choice = Choice.among(found, deviation, partitions.offered)
    chosen = counts.merged(partitions.apart_at(choice.depth))
    # Ties give every column margins of its own, so fine bins would need shuffles for each.
    is_fine = choice.depth > COARSE
    pvalues = chosen.quick_pvalues(_at(plugin / inflation, choice.depth), seed, is_fine)
    return choice.ranked(found, _best_of(pvalues, partitions.offered.sum(axis=0)), partitions)


def rank_by_shuffles(partitions: Partitions, plugin: Array) -> Ranked:
    """Rank by `plugin`: the information at each depth, on the target and then on its shuffles."""
    null = plugin[1:]
    found = Information(plugin[0], null.mean(axis=0))
    choice = Choice.among(found, null.std(axis=0, ddof=1), partitions.offered)
    return choice.ranked(found, _shuffled_pvalues(plugin, partitions.offered), partitions)


def _at(by_depth: Array, depth: Array) -> Array:
    return np.asarray(by_depth[depth, np.arange(len(depth))])


def _best_of(pvalues: Array, choices: Array) -> Array:
    """Šidák's (1967) chance that any of so many tests does as well."""
    tests = 1 + _NEW_SHARE * (choices - 1)
    with np.errstate(divide="ignore"):
        return np.where(choices > 1, -np.expm1(tests * np.log1p(-pvalues)), pvalues)


def _shuffled_pvalues(plugin: Array, offered: Array) -> Array:
    """The share of the draws whose best partition does as well as the target's best.

    Where none does, the p-value comes from the spread of the draws.
    """
    from scipy.special import stdtr

    draws = len(plugin) - 1
    roots = np.cbrt(plugin)  # which makes chi-squared nearly normal (Wilson and Hilferty, 1931)
    standardized = (roots - roots.mean(axis=0)) / (roots.std(axis=0) + np.cbrt(ROUNDING))
    best = np.where(offered, standardized, -np.inf).max(axis=1)
    reached = np.count_nonzero(best[1:] >= best[0] - ROUNDING, axis=0)
    pvalues = (1 + reached) / (1 + draws)

    spread = roots[1:].std(axis=0, ddof=1) * np.sqrt(1 + 1 / draws)
    varies = offered & (spread > ROUNDING)
    t = (roots[0] - roots[1:].mean(axis=0)) / np.where(varies, spread, 1)
    least_tail = np.where(varies, stdtr(draws - 1, -t), 1).min(axis=0)
    fitted = _best_of(least_tail, offered.sum(axis=0))
    return np.asarray(np.where(reached == 0, np.minimum(pvalues, fitted), pvalues))
