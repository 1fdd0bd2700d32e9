"""What no pairwise model explains of two columns and a target: connected information of order 3.

It is the divergence, in nats, of the table of A, B and Y from the table of most entropy with the
same three two-way margins, fitted within each stratum (Schneidman, Still, Berry and Bialek, 2003).
Arrays of counts have the axes (..., stratum, A, B, Y).
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.solvers import proportional_fitting
from infotheory.tables.engine.scores import ROUNDING, Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import Axis, DenseCounts, TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.groups import Groups, Leaders, distinct_pairs

#: The cells of the largest table that is fitted.
MOST_FITTED_CELLS = 10**6
#: Cells up to which a fit is finished by Newton's method, which takes milliseconds there.
_SOLVED_CELLS = 400
_TOLERANCE = 1e-11
_MOST_ITERATIONS = 2000
#: A larger table gets this many sweeps, or as many as its share of `_SWEPT_CELLS` allows. Only
#: where cells are on their way to 0 does that leave an error, and it is far below chance.
_SWEEPS = 200
_SWEPT_CELLS = 2 * 10**7
#: Sweeps that bring a bound close enough to rule out nearly every pair.
_BOUNDING_SWEEPS = 6
#: Bins leave a little interaction in an additive model. In linear and logistic models with 2 to 7
#: bins it reached this share of the model's middle conditional information.
_BINNING_SHARE = 0.02

_VARIABLES = (-3, -2, -1)
_MARGINS = [(0, 1, 2), (0, 1, 3), (0, 2, 3)]
#: Each two variables, given the third and the stratum.
_CONDITIONALS = [[[1], [2], [0, 3]], [[1], [3], [0, 2]], [[2], [3], [0, 1]]]


class PairwiseModel(NamedTuple):
    """One pair's counts in independent rows, and what the best pairwise model expects."""

    observed: Array
    expected: Array

    @classmethod
    def fit(cls, counts: TileCounts) -> "PairwiseModel | None":
        """The model for a tile of one pair, or None if its table is too large."""
        axes = [[Axis.GIVEN], [Axis.FIRST], [Axis.SECOND], [Axis.TARGET]]
        cells, _ = counts.contingency(axes).compact()
        size = math.prod(cells.shape)
        if size > MOST_FITTED_CELLS:
            return None
        observed = cells.to_array() / counts.count_per_row
        if size > _SOLVED_CELLS:
            return cls(observed, _swept(observed, min(_SWEEPS, _SWEPT_CELLS // size)))
        fitted = proportional_fitting.fit(cells, _MARGINS, _TOLERANCE, _MOST_ITERATIONS)
        return cls(observed, fitted.to_array() * observed.sum())

    def interaction(self) -> float:
        divergence = float(_divergence(self.observed, self.expected))
        return divergence if divergence > ROUNDING else 0.0

    def pvalue(self, is_binned: bool) -> float:
        """A test that the model holds, but for what bins leave if any of the three has them."""
        from scipy.special import chdtrc

        df = self._degrees_of_freedom()
        if not df:
            return 1.0
        rows = self.observed.sum()
        possible = self.expected > 0
        expected = self.expected[possible]
        pearson = ((self.observed[possible] - expected) ** 2 / expected).sum()
        pearson /= self._pearson_inflation()
        # G is too large where cells expect a few rows, and Pearson's X² where they expect far less.
        statistic = min(2 * rows * self.interaction(), pearson)
        noncentrality = 2 * rows * self._left_by_bins() if is_binned else 0.0
        # A noncentral χ² is close to a scaled χ² with its mean and variance (Patnaik, 1949).
        scale = (df + 2 * noncentrality) / (df + noncentrality)
        return float(chdtrc((df + noncentrality) / scale, statistic / scale))

    def _degrees_of_freedom(self) -> int:
        """Exact where every cell is possible, and otherwise on the safe side."""
        possible = self.expected > 0
        margins = [np.asarray(possible.any(axis=axis)) for axis in _VARIABLES]
        of_b_y, of_a_y, of_a_b = margins
        levels = [of_a_b.any(axis=2), of_b_y.any(axis=2), of_a_y.any(axis=1)]
        if_full = np.prod([occurs.sum(axis=1) - 1 for occurs in levels], axis=0)
        fixed = np.max([margin.sum(axis=(1, 2)) for margin in margins], axis=0)
        return int(np.minimum(if_full, possible.sum(axis=_VARIABLES) - fixed).sum())

    def _pearson_inflation(self) -> float:
        """Fitting a level of m rows raises the mean of its X² by m / (m − 1) (Haldane, 1940)."""
        inflation = 1.0
        for others in itertools.combinations(_VARIABLES, 2):
            rows = self.observed.sum(axis=others)
            rows = np.maximum(rows[rows > 1], 2)  # weights can make a level a row and a half
            if len(rows):
                inflation *= float(np.mean(rows / (rows - 1)))
        return inflation

    def _left_by_bins(self) -> float:
        model = Contingency.from_array(self.expected)
        links = [formulas.information(model.grouped(groups)) for groups in _CONDITIONALS]
        return _BINNING_SHARE * float(np.median(links))


def chance_of_interaction(joint: Array, first: Array, second: Array) -> Array:
    """From the means under shuffling of I(A, B; Y), I(A; Y) and I(B; Y).

    Where the target is unrelated to both columns, interaction and synergy agree to first order.
    """
    return np.asarray(np.maximum(joint - (first + second), 0))


def most_interacting(table: Table, scorer: Scorer, alone: Information, top: int) -> Groups:
    """The pairs with the most interaction. Only those that bounds cannot rule out are fitted."""
    varies = table.varies()
    leaders = Leaders(2, top)

    def offer(tile: Tile, counts: TileCounts) -> None:
        firsts = tile.firsts[:, None]
        joint = counts.information(scorer)
        chance = chance_of_interaction(
            joint.chance, alone.chance[firsts], alone.chance[tile.seconds]
        )
        # A model that ignores one of the columns is pairwise, so it fits no better than the best.
        bound = joint.plugin - np.maximum(alone.plugin[firsts], alone.plugin[tile.seconds])
        may_lead = bound - chance + ROUNDING >= leaders.bar()
        i, j = distinct_pairs(tile, varies[firsts] & varies[tile.seconds] & may_lead)
        if len(i) > 1 and isinstance(counts, DenseCounts):
            observed = _stacked(counts, i, j)
            swept = _divergence(observed, _swept(observed, _BOUNDING_SWEEPS))
            bound[i, j] = np.minimum(bound[i, j], swept)
        reach = bound - chance + ROUNDING
        for place in np.argsort(-reach[i, j]).tolist():
            pair = (i[place], j[place])
            if reach[pair] < leaders.bar():
                break
            model = PairwiseModel.fit(counts.of_pair(*pair))
            if model is not None:
                members = [tile.firsts[i[[place]]], tile.seconds[j[[place]]]]
                leaders.offer(members, np.array([model.interaction() - chance[pair]]))

    table.scan(table.tiles_of_pairs(table.within_target), offer, "Scoring pairs")
    return leaders.groups


def _stacked(counts: DenseCounts, i: Array, j: Array) -> Array:
    """The tables of some pairs of a tile, padded with empty levels to one shape."""
    by_level = counts.table.transpose(Axis.FIRST, Axis.SECOND, Axis.GIVEN, Axis.TARGET)
    padded = np.pad(by_level.astype(float), [(0, 1), (0, 1), (0, 0), (0, 0)])

    def levels(starts: Array, places: Array) -> Array:
        found = starts[places, None] + np.arange(np.diff(starts)[places].max())
        return np.where(found < starts[places + 1, None], found, starts[-1])

    of_first = levels(counts.first_starts, i).T
    of_second = levels(counts.second_starts, j).T
    tables = padded[of_first[:, None], of_second]  # with the axes (A, B, pair, stratum, Y)
    # Pairs lie side by side in memory, since NumPy is slow to sum along short contiguous axes.
    return np.ascontiguousarray(tables.transpose(3, 0, 1, 4, 2)).transpose(4, 0, 1, 2, 3)


def _swept(observed: Array, sweeps: int) -> Array:
    """Pairwise models of a stack of tables, each sweep closer to the best ones."""
    margins = {axis: observed.sum(axis=axis, keepdims=True) for axis in _VARIABLES}
    expected = np.ones_like(observed)
    for _ in range(sweeps):
        for axis, margin in margins.items():
            found = expected.sum(axis=axis, keepdims=True)
            expected *= margin / np.maximum(found, np.finfo(float).tiny)
    return expected


def _divergence(observed: Array, expected: Array) -> Array:
    """Of each table of a stack from its model."""
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=observed > 0)
    cells = (-4, *_VARIABLES)
    return np.asarray((observed * np.log(ratios)).sum(axis=cells) / observed.sum(axis=cells))
