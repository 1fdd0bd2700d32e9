"""Greedy selection of columns that are informative together (see Brown et al., 2012)."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, plural, position, unit
from infotheory._base.progress import Progress
from infotheory.counts.norms import share
from infotheory.tables.engine.scores import Scorer, corrected
from infotheory.tables.engine.table import Table
from infotheory.tables.interactions import best_pairs, pair_tests, relevance
from infotheory.tables.ranking import check_estimator, scorer_for
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd


# Each gives one term for every candidate X, from the column W that was just chosen.


def _redundancy(table: Table, scorer: Scorer, w: int) -> Array:
    """I(X; W)"""
    return corrected(table.against(w, table.nothing, lambda _, counts: scorer.between(counts)))


def _joint(table: Table, scorer: Scorer, w: int) -> Array:
    """I(X, W; Y)"""
    return corrected(table.against(w, table.target, lambda _, counts: scorer.joint(counts)[:, 0]))


def _conditional(table: Table, scorer: Scorer, w: int) -> Array:
    """I(X; Y | W)"""
    return corrected(table.against(w, table.target, lambda _, counts: scorer.conditional(counts)))


def _symmetrical(table: Table, scorer: Scorer, w: int) -> Array:
    """I(X, W; Y) / H(X, W, Y)"""
    found = table.against(w, table.target, lambda _, counts: scorer.joint(counts)[:, 0])
    return np.asarray(share(corrected(found), found[2]))


class Criterion(NamedTuple):
    term: Callable[[Table, Scorer, int], Array] | None
    #: How the terms of the chosen columns combine.
    fold: Callable[[Array, Array], Array] = np.add
    #: The score, from I(X; Y), the combined terms and the number chosen.
    score: Callable[[Array, Array, int], Array] = lambda single, terms, chosen: terms


CRITERIA = {
    "mim": Criterion(None),
    "mrmr": Criterion(_redundancy, np.add, lambda single, terms, chosen: single - terms / chosen),
    "jmi": Criterion(_joint),
    "jmim": Criterion(_joint, np.minimum),
    "cmim": Criterion(_conditional, np.minimum, lambda single, terms, _: np.minimum(single, terms)),
    "disr": Criterion(_symmetrical),
}


def select_features(
    data: Any,
    target: Any,
    *,
    k: int | None = None,
    method: str = "jmi",
    start: Any = None,
    estimator: str = "chance",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """Choose `k` columns (10 by default, or all if fewer), one at a time.

    The first has the most I(X; Y). Then, with W running over those chosen, the next has the most

    - ``"mim"``: I(X; Y)
    - ``"mrmr"``: I(X; Y) − mean I(X; W) (Peng, Long and Ding, 2005)
    - ``"jmi"``: Σ I(X, W; Y) (Yang and Moody, 1999)
    - ``"jmim"``: min I(X, W; Y) (Bennasar, Hicks and Setchi, 2015)
    - ``"cmim"``: the least of I(X; Y) and each I(X; Y | W) (Fleuret, 2004)
    - ``"disr"``: Σ I(X, W; Y) / H(X, W, Y) (Meyer and Bontempi, 2006)

    Parameters
    ----------
    start
        A list of columns to choose first. Or ``"pair"`` for the pair with the most synergy, if it
        is significant or tells more than any one column; greedy steps miss a pair such as XOR.
    data, target, estimator, categorical, continuous, bins, base, n_jobs
        As in `rank_features`. Identifiers come last.

    Returns
    -------
    pandas.DataFrame
        Indexed by column, in order of choice, with the `score` at which each was chosen and how it
        was `treated_as`.

    Examples
    --------
    >>> a, b = np.random.default_rng(0).integers(2, size=(2, 1000))
    >>> data = {"a": a, "copy of a": a, "b": b, "y": 2 * a + (a & b)}
    >>> list(select_features(data, "y", k=2).index)
    ['a', 'b']
    """
    import pandas as pd

    check_choice("method", method, CRITERIA)
    check_estimator(estimator)
    nats, wanted = unit(base), None if k is None else check_integer("k", k)
    if not (
        start is None
        or isinstance(start, list | tuple)
        or (isinstance(start, str) and start == "pair")
    ):
        raise ValueError(f'start is {start!r}; pass a list of column names, or "pair"')

    def check_width(features: int) -> None:
        if wanted is not None and wanted > features:
            raise ValueError(
                f"k is {k} and there are {plural(features, 'column')}; pass a smaller k"
            )

    table = encode_table(data, target, None, categorical, continuous, bins, n_jobs, check_width)
    scorer, criterion = scorer_for(table, estimator), CRITERIA[method]
    wanted = wanted or min(10, len(table.names))
    if criterion.term is not None:
        table.expect_pairs(table.nothing if method == "mrmr" else table.target, wanted - 1)
    single = relevance(table, scorer)
    chosen, scores = _choose(
        table, scorer, criterion, single, _opening(table, scorer, single, start), wanted
    )
    scores[: 1 if method == "disr" else None] /= nats  # a ratio has no unit
    columns = {"score": scores, "treated_as": table.treated_as[chosen]}
    return table.annotated(pd.DataFrame(columns, table.index(chosen)), base)


def _opening(table: Table, scorer: Scorer, single: Array, start: Any) -> list[int]:
    if not isinstance(start, str):
        return list(
            dict.fromkeys(position("start column", name, table.names) for name in start or ())
        )
    best = best_pairs(table, scorer, single, 1)
    if not len(best.synergy) or best.synergy[0] <= 0:
        return []
    if best.joint_information[0] <= single.max() and pair_tests(table, best, 0)[1][0] > 0.05:
        return []
    return sorted([int(best.first[0]), int(best.second[0])], key=lambda j: -single[j])


def _choose(
    table: Table, scorer: Scorer, criterion: Criterion, single: Array, opening: list[int], k: int
) -> tuple[Array, Array]:
    chosen, scores = np.zeros(k, np.int64), np.zeros(k)
    useless = table.sizes[table.features] == 1
    useless &= True if scorer.chance else table.levels > 1  # the textbook lets a constant compete
    free, current, terms = np.ones(len(single), bool), single, None
    with Progress("Selecting", k) as progress:
        for step in range(k):
            candidates = free & ~useless if (free & ~useless).any() else free
            best = (
                opening[step]
                if step < len(opening)
                else np.where(candidates, current, -np.inf).argmax()
            )
            chosen[step], scores[step], free[best] = (
                best,
                0 if useless[best] else current[best],
                False,
            )
            if criterion.term is not None and step < k - 1:
                new = criterion.term(table, scorer, int(best))
                terms = new if terms is None else criterion.fold(terms, new)
                current = criterion.score(single, terms, step + 1)
            progress.show(step + 1)
    return chosen, scores
