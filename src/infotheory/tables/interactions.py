"""Pairs of columns that tell more of a target together than apart."""

import threading
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, unit
from infotheory.counts.contingency import Contingency
from infotheory.inference.false_discovery import qvalues
from infotheory.inference.pvalues import pvalue
from infotheory.tables.engine.pairs import Counts, Tile
from infotheory.tables.engine.scores import Scorer, corrected
from infotheory.tables.engine.table import Table
from infotheory.tables.ranking import check_estimator, one_seed, scorer_for
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd


class Pairs(NamedTuple):
    first: Array
    second: Array
    synergy: Array
    joint_information: Array

    def best(self, top: int) -> "Pairs":
        order = np.lexsort((self.second, self.first, -self.synergy))[:top]
        return Pairs(*(values[order] for values in self))


def find_interactions(
    data: Any,
    target: Any,
    *,
    top: int = 10,
    estimator: str = "chance",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The `top` pairs by synergy, I(A, B; Y) − I(A; Y) − I(B; Y), each term less its chance value.

    Synergy is negative for a redundant pair. Other arguments are as in `rank_features`.

    Returns
    -------
    pandas.DataFrame
        Best first: `first`, `second`, `synergy`, `joint_information` (the first term), `pvalue` and
        `qvalue`. Synergy is at most each conditional information among A, B and Y, so the p-value
        is the largest of those three tests'. The q-value allows for all pairs.

    Examples
    --------
    >>> a, b, c = np.random.default_rng(0).integers(2, size=(3, 1000))
    >>> find_interactions({"a": a, "b": b, "c": c}, a ^ c, top=1).iloc[:, :3].round(1)
      first second  synergy
    0     a      c      1.0
    """
    import pandas as pd

    check_estimator(estimator)
    top, nats, seed = check_integer("top", top), unit(base), one_seed(rng)
    table = encode_table(data, target, None, categorical, continuous, bins, n_jobs, _check_two)
    scorer = scorer_for(table, estimator)
    pairs = best_pairs(table, scorer, relevance(table, scorer), top)
    pvalues, adjusted = pair_tests(table, pairs, seed)
    columns = {
        "first": table.index(pairs.first),
        "second": table.index(pairs.second),
        "synergy": pairs.synergy / nats,
        "joint_information": pairs.joint_information / nats,
        "pvalue": pvalues,
        "qvalue": adjusted,
    }
    return table.annotated(pd.DataFrame(columns), base)


def _check_two(features: int) -> None:
    if features < 2:
        raise ValueError("data has one column beside the target; a pair needs at least two")


def relevance(table: Table, scorer: Scorer) -> Array:
    """Each feature's information on the target."""
    return corrected(table.against(table.nothing, table.target, lambda _, c: scorer.conditional(c)))


def best_pairs(table: Table, scorer: Scorer, single: Array, top: int) -> Pairs:
    """The pairs with the most synergy. Constants and identifiers are in none."""
    kept, lock = Pairs(*np.empty((2, 0), np.int64), *np.empty((2, 0))), threading.Lock()

    def keep(tile: Tile, counts: Counts | Contingency) -> None:
        nonlocal kept
        joint = corrected(scorer.joint(counts))
        a, b = tile.firsts[:, None], tile.seconds
        synergy = joint - (single[a] + single[b])
        wanted = (
            (table.sizes[a] > 1)
            & (table.sizes[b] > 1)
            & (a < b if np.array_equal(a[:, 0], b) else True)
        )
        if len(kept.synergy) == top:
            wanted &= synergy >= kept.synergy[-1]
        i, j = wanted.nonzero()
        new = Pairs(
            np.minimum(a[i, 0], b[j]), np.maximum(a[i, 0], b[j]), synergy[i, j], joint[i, j]
        )
        with lock:
            kept = Pairs(*map(np.append, kept, new)).best(top) if len(i) else kept

    table.scan(table.all_pairs(table.target), keep, "Scoring pairs")
    return kept


def pair_tests(table: Table, pairs: Pairs, seed: int) -> tuple[Array, Array]:
    """The pairs' p-values and q-values."""

    def test(_: Tile, counts: Counts | Contingency) -> float:
        cells = counts if isinstance(counts, Contingency) else counts.cells(0, 0)
        return max(pvalue(cells.marginal(axes), seed) for axes in ([0, 1, 2], [2, 1, 0], [0, 2, 1]))

    pvalues, positive = np.ones(len(pairs.synergy)), np.flatnonzero(pairs.synergy > 0)
    tiles = [Tile(pairs.first[i : i + 1], pairs.second[i : i + 1], table.target) for i in positive]
    pvalues[positive] = table.scan(tiles, test, "Testing pairs")
    varying = int(np.count_nonzero(table.sizes[table.features] > 1))
    return pvalues, qvalues(pvalues, varying * (varying - 1) // 2)
