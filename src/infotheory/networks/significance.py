"""Tests of conditional independence between a table's columns, at the small levels of a search.

A search makes thousands of tests, and nearly all are plain from their size. Only the others get
the calibrated p-value, which may take shuffling.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_number
from infotheory.tables.engine.scores import Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import DenseCounts, TileCounts
from infotheory.tables.engine.tiles import Tile, Within, tiles_against

#: Shuffling always starts from this seed, so that the same call gives the same graph.
SEED = 0
#: A bound is reported in place of a p-value only if it is this far below the level.
_OVERWHELMING = 1e-4
#: χ² with one degree of freedom has the lightest tail of any table, but for the steps in an exact
#: one. A statistic that it puts this many times above the level has no chance.
_HOPELESS = 10
#: Degrees of freedom that cover the heavy tail of a table with a few rare cells.
_SPARE_DF = 10
#: The mean of G is within about a fifth of the degrees of freedom while each has a few rows. Up to
#: so many of them, that error moves a `surprise` by 3 at most.
_MOST_ROUGH_DF = 300
_ROWS_PER_DF = 5


class Evidence(NamedTuple):
    """The outcome of one test."""

    #: In nats, less its bias.
    information: float
    pvalue: float


def check_alpha(alpha: float) -> float:
    if check_number("alpha", alpha, 0, 1) in (0, 1):
        raise ValueError(f"alpha is {alpha!r}; pass a rate between 0 and 1, such as alpha=0.05")
    return float(alpha)


def tiles_for(table: Table, target: int, given: Sequence[int], columns: Array) -> list[Tile]:
    """Tiles for I(column; target | given), where the table's own condition is given too."""
    within = Within((table.given, *given), target)
    return tiles_against(table.nothing, columns, within, table.sizes, len(columns), table.length)


def pvalue_bound(g: Array | float, df: Array | float) -> Array:
    """A p-value for G = 2n·I that is far too large, however sparse the table.

    `df` is the mean of G under independence, or the table's degrees of freedom.
    """
    from scipy.special import chdtrc

    return np.asarray(chdtrc(2 * df + _SPARE_DF, np.maximum(g, 0)))


def is_hopeless(excess: Array | float, level: float) -> Array:
    """Whether a G that is `excess` above its mean is too small for any table to be significant."""
    from scipy.special import chdtrc

    return np.asarray(chdtrc(1, np.maximum(excess, 0) + 1) > _HOPELESS * level)


def surprise(g: Array, df: Array | float) -> Array:
    """About −ln p of a χ² statistic, by Chernoff's bound, which cannot underflow as p does."""
    ratio = np.maximum(g / df, 1)
    return np.asarray(df * (ratio - 1 - np.log(ratio)) / 2)


def calibrated_pvalues(table: Table, tiles: Sequence[Tile]) -> list[Array]:
    """For each tile, the p-values of its second columns against its target."""
    scorer = Scorer(table.rows, subtracts_chance=False)

    def test(_: Tile, counts: TileCounts) -> Array:
        return counts.pvalues(counts.information(scorer).plugin.ravel(), SEED)

    return table.scan(tiles, test, "Testing edges")


class CountTests:
    """Tests from the counts of an encoded table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._plugin = Scorer(table.rows, subtracts_chance=False)
        self._scorer = self._plugin.with_chance()
        self._known: dict[tuple[int, frozenset[int], int], Information] = {}

    def surprises(self, target: int, given: Sequence[int], columns: Array) -> Array:
        tiles = tiles_for(self._table, target, given, columns)
        by_column = np.zeros((len(Information._fields), len(self._table.sizes)))
        for tile, part in zip(tiles, self._table.scan(tiles, self._roughly), strict=True):
            by_column[:, tile.seconds] = np.concatenate(part)
        information = Information(*by_column[:, columns])
        scale = 2 * self._table.effective_rows
        df = np.maximum(scale * information.chance, 1)
        return surprise(scale * information.corrected() + df, df)

    def test(self, target: int, given: Sequence[int], column: int, level: float) -> Evidence:
        columns = np.array([column])
        information = self._information(target, given, column)
        corrected = information.corrected().item()
        scale = 2 * self._table.effective_rows
        bound = pvalue_bound(scale * information.plugin, scale * information.chance).item()
        if bound < _OVERWHELMING * level or is_hopeless(scale * corrected, level):
            return Evidence(corrected, bound)
        [pvalues] = calibrated_pvalues(self._table, tiles_for(self._table, target, given, columns))
        return Evidence(corrected, pvalues.item())

    def _roughly(self, _: Tile, counts: TileCounts) -> Information:
        """With chance from the degrees of freedom, where that is near enough to order columns."""
        rows = self._table.effective_rows
        if isinstance(counts, DenseCounts):
            df = counts.degrees_of_freedom()
            if df.max() <= min(_MOST_ROUGH_DF, rows / _ROWS_PER_DF):
                return Information(counts.information(self._plugin).plugin, df / (2 * rows))
        return counts.information(self._scorer)

    def _information(self, target: int, given: Sequence[int], column: int) -> Information:
        key = (target, frozenset(given), column)
        if key not in self._known:
            tiles = tiles_for(self._table, target, given, np.array([column]))
            [found] = self._table.scan(tiles, lambda _, counts: counts.information(self._scorer))
            self._known[key] = found
        return self._known[key]
