"""A test of independence on any table that a tile's counts can be grouped into."""

import numpy as np

from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.inference.pvalues import automatic
from infotheory.inference.shuffling import Shuffler
from infotheory.inference.stratified import Strata
from infotheory.tables.engine.tile_counts import TileCounts


def pvalue(counts: TileCounts, cells: Contingency, seed: int) -> float:
    """For the first two axes of `cells`, given the third if there is one.

    Under sampling weights only the margins are rounded to whole rows, since rounded cells would
    add information of their own.
    """
    effective = counts.effective(cells)
    statistic = effective.total * formulas.information(cells)
    shuffler = Shuffler(np.random.default_rng(seed))
    return float(automatic(statistic, Strata.of(effective), effective, shuffler).values[0])
