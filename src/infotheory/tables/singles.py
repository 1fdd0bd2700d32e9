"""What each feature tells alone, from which what two features share follows. All is in nats."""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.tables.engine.scores import Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import Axis, TileCounts
from infotheory.tables.engine.tiles import Tile

#: Shuffles that measure every feature's leak. Their mean errs by a third of chance's deviation,
#: so a leak under one deviation is not told from none.
_LEAK_DRAWS = 9


class Shared(NamedTuple):
    """Plug-in values for each pair of a tile."""

    #: I(W; X | Z)
    overall: Array
    #: I(W; X | Y, Z)
    within_target: Array


class Singles(NamedTuple):
    """Arrays have one entry for each feature."""

    #: I(X; Y | Z)
    information: Information
    #: H(X | Y, Z)
    unexplained: Array
    #: Σ c ln c over the combinations of Y and Z, in fixed point.
    target_sum: int

    @classmethod
    def of(cls, table: Table, scorer: Scorer) -> "Singles":
        plugin, chance, unexplained = np.zeros((3, len(table.names)))

        def fill(tile: Tile, counts: TileCounts) -> int:
            margins = counts.contingency([[Axis.TARGET], [Axis.GIVEN]])
            target_sum = scorer.count_terms.total(margins.counts)
            information = counts.information(scorer)
            plugin[tile.seconds] = information.plugin.ravel()
            chance[tile.seconds] = information.chance.ravel()
            unexplained[tile.seconds] = scorer.nats(target_sum - counts.cell_sums(scorer)).ravel()
            return target_sum

        target_sum, *_ = table.scan(table.tiles_against(table.nothing, table.within_target), fill)
        return cls(Information(plugin, chance), unexplained, target_sum)

    def leaks(self, table: Table, scorer: Scorer) -> Array:
        """What each feature tells beyond chance only through the bins of a continuous `given`.

        It tells as much about a target that is shuffled among neighbors.
        """
        shuffles = table.shuffles[:_LEAK_DRAWS]
        if not shuffles or not scorer.subtracts_chance:
            return np.zeros(len(table.names))
        plain = Scorer(table.rows, subtracts_chance=False)
        tiles = [
            tile._replace(within=tile.within._replace(target=shuffle))
            for tile in table.tiles_against(table.nothing, table.within_target)
            for shuffle in shuffles
        ]
        parts = table.scan(tiles, lambda _, counts: counts.information(plain).plugin)
        features = np.concatenate([tile.seconds for tile in tiles])
        shuffled = np.bincount(features, np.concatenate(parts, axis=None)) / len(shuffles)
        chance = self.information.chance
        # Twice n·I is about χ², so the variance of n·I is about its mean.
        deviation = np.sqrt(chance / table.effective_rows)
        return np.where(shuffled - chance > deviation, shuffled - chance, 0)

    def entropy(self) -> Array:
        """H(X | Z)"""
        return np.asarray(self.unexplained + self.information.plugin)

    def shared(self, tile: Tile, counts: TileCounts, joint: Array, scorer: Scorer) -> Shared:
        """From a tile within the target, and its plug-in I(W, X; Y | Z)."""
        firsts = tile.firsts[:, None]
        together = scorer.nats(self.target_sum - counts.cell_sums(scorer))
        within_target = self.unexplained[firsts] + self.unexplained[tile.seconds] - together
        alone = self.information.plugin
        synergy = joint - alone[firsts] - alone[tile.seconds]
        return Shared(within_target - synergy, within_target)
