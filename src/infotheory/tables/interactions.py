"""Pairs of columns that tell more of a target together than apart."""

import threading
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, unit
from infotheory.inference.false_discovery import qvalues
from infotheory.inference.pvalues import pvalue
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import Axis, TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.options import TableOptions, one_seed, subtracts_chance
from infotheory.tables.ranking import relevance
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd

#: Synergy is at most each of these conditional informations, so all three must be above 0.
_SYNERGY_BOUNDS = [
    [[Axis.FIRST], [Axis.TARGET], [Axis.GIVEN, Axis.SECOND]],
    [[Axis.SECOND], [Axis.TARGET], [Axis.GIVEN, Axis.FIRST]],
    [[Axis.FIRST], [Axis.SECOND], [Axis.GIVEN, Axis.TARGET]],
]


class Pairs(NamedTuple):
    """Pairs of features, with the lower number first. Amounts are in nats."""

    first: Array
    second: Array
    synergy: Array
    joint_information: Array

    @classmethod
    def empty(cls) -> "Pairs":
        return cls(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0), np.empty(0))

    def best_with(self, other: "Pairs", top: int) -> "Pairs":
        """The `top` of both by synergy. Ties go by column, so tiles' order leaves no trace."""
        both = Pairs(*map(np.append, self, other))
        order = np.lexsort((both.second, both.first, -both.synergy))[:top]
        return Pairs(*(values[order] for values in both))


class Significance(NamedTuple):
    pvalue: Array
    qvalue: Array


def find_interactions(
    data: Any,
    target: Any,
    *,
    top: int = 10,
    given: Any = None,
    estimator: str = "chance",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The `top` pairs of columns by synergy, I(A, B; Y) − I(A; Y) − I(B; Y), with Y the target.

    Synergy is negative for a redundant pair. Missing is a category, numbers and dates with many
    values are binned, and constants and identifiers are in no pair.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    target
        A column's name, or one value a row. It may be continuous. Rows without one are left out.
    top
        How many pairs to return. All are scored, and only these are held in memory.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    estimator
        ``"chance"`` subtracts from each of the three terms its exact mean under shuffling.
        ``"plugin"`` does not.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the cube root of the
        rows. Or a mapping from names to a number of bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    rng
        A seed or a ``numpy.random.Generator``, for the tests that resample.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Best first: `first`, `second`, `synergy`, `joint_information` (the first term), `pvalue` and
        `qvalue`. Synergy is at most each conditional information among A, B and Y, so the p-value
        is the largest of those three tests'. The q-value allows for all pairs.

    Raises
    ------
    ValueError
        If there are fewer than two columns to pair, a name is not found, no row has a target, the
        target or a given column is an identifier, or an option is invalid.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    McGill (1954), Multivariate information transmission.

    Examples
    --------
    >>> a, b, c = np.random.default_rng(0).integers(2, size=(3, 1000))
    >>> find_interactions({"a": a, "b": b, "c": c}, a ^ c, top=1).iloc[:, :3].round(1)
      first second  synergy
    0     a      c      1.0
    """
    import pandas as pd

    corrects = subtracts_chance(estimator)
    top = check_integer("top", top)
    nats = unit(base)
    seed = one_seed(rng)
    options = TableOptions(
        target=target,
        given=given,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
    )
    table = encode_table(data, options, _check_two)
    scorer = Scorer(table.rows, corrects)
    pairs = best_pairs(table, scorer, relevance(table, scorer), top)
    significance = pair_significance(table, pairs, seed)
    columns = {
        "first": table.index(pairs.first),
        "second": table.index(pairs.second),
        "synergy": pairs.synergy / nats,
        "joint_information": pairs.joint_information / nats,
        "pvalue": significance.pvalue,
        "qvalue": significance.qvalue,
    }
    return table.annotated(pd.DataFrame(columns), base)


def _check_two(features: int) -> None:
    if features < 2:
        raise ValueError("data has one column beside the target; a pair needs at least two")


def best_pairs(table: Table, scorer: Scorer, alone: Array, top: int) -> Pairs:
    """The pairs with the most synergy, where `alone` has each feature's own score."""
    varies = table.varies()
    kept = Pairs.empty()
    lock = threading.Lock()

    def keep_best(tile: Tile, counts: TileCounts) -> None:
        nonlocal kept
        firsts = tile.firsts[:, None]
        joint = counts.information(scorer).corrected()
        synergy = joint - (alone[firsts] + alone[tile.seconds])
        wanted = varies[firsts] & varies[tile.seconds]
        if np.array_equal(tile.firsts, tile.seconds):
            wanted &= firsts < tile.seconds
        # The bar only rises, so one that another thread has just passed is still safe to use.
        if len(kept.synergy) == top:
            wanted &= synergy >= kept.synergy[-1]
        i, j = wanted.nonzero()
        if not len(i):
            return
        found = Pairs(
            first=np.minimum(tile.firsts[i], tile.seconds[j]),
            second=np.maximum(tile.firsts[i], tile.seconds[j]),
            synergy=synergy[i, j],
            joint_information=joint[i, j],
        )
        with lock:
            kept = kept.best_with(found, top)

    table.scan(table.tiles_of_pairs(table.within_target), keep_best, "Scoring pairs")
    return kept


def pair_significance(table: Table, pairs: Pairs, seed: int) -> Significance:
    """Tests of positive synergy, with q-values that allow for every pair that was scored."""

    def test(_: Tile, counts: TileCounts) -> float:
        return max(pvalue(counts.contingency(groups), seed) for groups in _SYNERGY_BOUNDS)

    positive = np.flatnonzero(pairs.synergy > 0)
    tiles = [Tile.of_pair(pairs.first[i], pairs.second[i], table.within_target) for i in positive]
    pvalues = np.ones(len(pairs.synergy))
    pvalues[positive] = table.scan(tiles, test, "Testing pairs")
    varying = int(np.count_nonzero(table.varies()))
    return Significance(pvalues, qvalues(pvalues, varying * (varying - 1) // 2))
