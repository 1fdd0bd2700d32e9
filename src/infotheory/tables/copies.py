"""Candidates that only repeat a chosen column, which a sum over the chosen ones would reward.

X is a candidate, W a column that was chosen, and Y the target. The gain of X over W is
I(X, W; Y) − I(W; Y). Amounts are in nats.
"""

import math

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.coding import BINNED
from infotheory.tables.engine.scores import ROUNDING, Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.singles import Singles

#: X is a near copy of W if it gains under this share of what it tells alone. Where X matters only
#: through a binned W, what the bins miss leaves it 2 or 3%.
_LEAST_GAIN = 0.05
#: Or if W fixes this share of its entropy, as a correlation of 0.85 does, and it gains under
#: `_LEAST_GAIN_IF_ALIKE` of the most that it tells. That also finds the copy of a column that
#: tells nothing alone, and allows for the error in a small sample's gain.
_ALIKE = 0.3
_LEAST_GAIN_IF_ALIKE = 0.2


class Copies:
    """What each feature gains over the columns that were chosen so far."""

    def __init__(self, table: Table, scorer: Scorer, singles: Singles) -> None:
        self._table = table
        self._scorer = scorer
        self._singles = singles
        self._alone = singles.information.corrected()
        self._entropy = singles.entropy()
        features = len(table.names)
        self._tells_alone = self._is_beyond_chance(singles.information, features)
        #: The least gain over any one chosen column.
        self.least_gain = np.full(features, np.inf)
        self._most_gain = self._alone.copy()
        self._is_promising = self._tells_alone.copy()
        self._is_exact = np.zeros(features, bool)
        self._is_near = np.zeros(features, bool)
        #: The least gain over a chosen column that is alike, and over one that is also binned.
        self._gain_if_alike = np.full(features, np.inf)
        self._gain_if_alike_binned = np.full(features, np.inf)
        self._is_near_binned = np.zeros(features, bool)

    def record(self, tile: Tile, counts: TileCounts, joint: Information) -> None:
        """Take in a tile of one chosen column. Threads may record different tiles at once."""
        chosen = tile.firsts.item()
        j = tile.seconds
        before = self._singles.information
        beyond = Information(
            joint.plugin.ravel() - before.plugin[chosen],
            np.maximum(joint.chance.ravel() - before.chance[chosen], 0),
        )
        gain = beyond.corrected()
        self.least_gain[j] = np.minimum(self.least_gain[j], gain)
        self._most_gain[j] = np.maximum(self._most_gain[j], gain)
        self._is_promising[j] |= self._is_beyond_chance(beyond, len(self._alone) ** 2)

        shared = self._singles.shared(tile, counts, joint.plugin, self._scorer).overall.ravel()
        self._is_exact[j] |= shared > self._entropy[j] - ROUNDING
        is_explained = self._tells_alone[j] & (gain < _LEAST_GAIN * self._alone[j])
        if_alike = np.where(shared >= _ALIKE * self._entropy[j], gain, np.inf)
        self._is_near[j] |= is_explained
        self._gain_if_alike[j] = np.minimum(self._gain_if_alike[j], if_alike)
        if self._table.treated_as[chosen] == BINNED:
            self._is_near_binned[j] |= is_explained
            self._gain_if_alike_binned[j] = np.minimum(self._gain_if_alike_binned[j], if_alike)

    def preferred(self, candidates: Array) -> Array:
        """The candidates but for copies, and but for near copies if another one shows promise."""
        fresh = candidates & ~self._is_exact
        is_near = self._is_near | (self._gain_if_alike < _LEAST_GAIN_IF_ALIKE * self._most_gain)
        novel = fresh & ~is_near
        if (novel & self._is_promising).any():
            return np.asarray(novel)
        return np.asarray(fresh if fresh.any() else candidates)

    def only_refine_bins(self) -> Array:
        """Those that gain no more over a binned column than its bins miss, which a test finds."""
        gains_little = self._gain_if_alike_binned < _LEAST_GAIN * self._most_gain
        return np.asarray(self._is_near_binned | gains_little)

    def _is_beyond_chance(self, information: Information, tries: int) -> Array:
        """A screen that under one of so many tries passes, by Laurent and Massart's χ² bound."""
        rarity = math.log(tries + 1) / self._table.effective_rows
        margin = np.sqrt(2 * information.chance * rarity) + rarity
        return np.asarray(information.plugin - information.chance > margin)
