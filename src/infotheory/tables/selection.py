"""Greedy selection of columns that are informative together."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, plural, position, unit
from infotheory._base.progress import Progress
from infotheory.tables.criteria import CRITERIA, Criterion
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Within
from infotheory.tables.interactions import best_pairs, pair_significance
from infotheory.tables.options import TableOptions, one_seed, subtracts_chance
from infotheory.tables.ranking import relevance
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd

_DEFAULT_K = 10
#: The q-value up to which the best pair counts as significant.
_PAIR_LEVEL = 0.05


class Picks(NamedTuple):
    """The chosen features in order, and the score at which each was chosen."""

    features: Array
    scores: Array


def select_features(
    data: Any,
    target: Any,
    *,
    k: int | None = None,
    method: str = "jmi",
    start: Any = None,
    given: Any = None,
    estimator: str = "chance",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """Choose `k` columns, one at a time, that are informative together about `target`.

    The first has the most I(X; Y). Then, with W running over those chosen, the next has the most

    - ``"mim"``: I(X; Y)
    - ``"mrmr"``: I(X; Y) − mean I(X; W) (Peng, Long and Ding, 2005)
    - ``"jmi"``: Σ I(X, W; Y) (Yang and Moody, 1999)
    - ``"jmim"``: min I(X, W; Y) (Bennasar, Hicks and Setchi, 2015)
    - ``"cmim"``: the least of I(X; Y) and each I(X; Y | W) (Fleuret, 2004)
    - ``"disr"``: Σ I(X, W; Y) / H(X, W, Y) (Meyer and Bontempi, 2006)

    Missing is a category, numbers and dates with many values are binned, and identifiers come last.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    target
        A column's name, or one value a row. It may be continuous. Rows without one are left out.
    k
        How many columns to choose. By default 10, or all if there are fewer.
    method
        One of the criteria above.
    start
        A list of columns to choose first. Or ``"pair"`` for the pair with the most synergy, if it
        is significant or tells more than any one column; greedy steps miss a pair such as XOR.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the cube root of the
        rows. Or a mapping from names to a number of bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    rng
        A seed or a ``numpy.random.Generator``, for the test of ``start="pair"``.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Indexed by column, in order of choice, with the `score` at which each was chosen and how it
        was `treated_as`. The scores of ``"disr"`` are ratios, but for the first.

    Raises
    ------
    ValueError
        If `k` is more than the columns, a name is not found, no row has a target, the target or a
        given column is an identifier, or an option is invalid.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    Brown, Pocock, Zhao and Luján (2012), Conditional likelihood maximisation: a unifying framework
    for information theoretic feature selection.

    Examples
    --------
    >>> a, b = np.random.default_rng(0).integers(2, size=(2, 1000))
    >>> data = {"a": a, "copy of a": a, "b": b, "y": 2 * a + (a & b)}
    >>> list(select_features(data, "y", k=2).index)
    ['a', 'b']
    """
    import pandas as pd

    check_choice("method", method, CRITERIA)
    criterion = CRITERIA[method]
    corrects = subtracts_chance(estimator)
    nats = unit(base)
    seed = one_seed(rng)
    if k is not None:
        k = check_integer("k", k)
    starts_with_pair = isinstance(start, str) and start == "pair"
    if not starts_with_pair and not isinstance(start, list | tuple | None):
        raise ValueError(f'start is {start!r}; pass a list of column names, or "pair"')

    def check_width(features: int) -> None:
        if k is not None and k > features:
            raise ValueError(
                f"k is {k} and there are {plural(features, 'column')}; pass a smaller k"
            )

    options = TableOptions(
        target=target,
        given=given,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
    )
    table = encode_table(data, options, check_width)
    scorer = Scorer(table.rows, corrects)
    wanted = k or min(_DEFAULT_K, len(table.names))
    if criterion.term is not None:
        table.expect_pairs(_within(table, criterion), wanted - 1)
    alone = relevance(table, scorer)
    if starts_with_pair:
        opening = _best_pair(table, scorer, alone, seed)
    else:
        named = (position("start column", name, table.names) for name in start or ())
        opening = list(dict.fromkeys(named))
    chosen, scores = _choose(table, scorer, criterion, alone, opening, wanted)

    if criterion.has_unit:
        scores /= nats
    else:
        scores[0] /= nats  # the first pick is always by I(X; Y)
    columns = {"score": scores, "treated_as": table.treated_as[chosen]}
    return table.annotated(pd.DataFrame(columns, table.index(chosen)), base)


def _within(table: Table, criterion: Criterion) -> Within:
    return table.within_target if criterion.needs_target else table.within_given


def _best_pair(table: Table, scorer: Scorer, alone: Array, seed: int) -> list[int]:
    """The pair with the most synergy, stronger column first, if it is worth opening with."""
    best = best_pairs(table, scorer, alone, top=1)
    if not len(best.synergy) or best.synergy.item() <= 0:
        return []
    beats_every_column = best.joint_information.item() > alone.max()
    if not beats_every_column and pair_significance(table, best, seed).qvalue.item() > _PAIR_LEVEL:
        return []
    return sorted([best.first.item(), best.second.item()], key=lambda j: -alone[j])


def _choose(
    table: Table, scorer: Scorer, criterion: Criterion, alone: Array, opening: list[int], k: int
) -> Picks:
    # The plug-in criteria are the textbook's, in which a true constant competes like any column.
    useless = ~table.varies() if scorer.subtracts_chance else table.is_ignored()
    picks = Picks(np.zeros(k, np.int64), np.zeros(k))
    free = np.ones(len(alone), bool)
    scores = alone
    terms = None
    with Progress("Selecting", k) as progress:
        for step in range(k):
            best = opening[step] if step < len(opening) else _best_free(scores, free, useless)
            picks.features[step] = best
            picks.scores[step] = 0 if useless[best] else scores[best]
            free[best] = False
            if criterion.term is not None and step < k - 1:
                new = _terms(table, scorer, criterion, best)
                terms = new if terms is None else criterion.combine(terms, new)
                scores = criterion.score(alone, terms, step + 1)
            progress.show(step + 1)
    return picks


def _best_free(scores: Array, free: Array, useless: Array) -> int:
    useful = free & ~useless
    candidates = useful if useful.any() else free
    return int(np.where(candidates, scores, -np.inf).argmax())


def _terms(table: Table, scorer: Scorer, criterion: Criterion, chosen: int) -> Array:
    """Every feature's term for one chosen feature."""

    def term(counts: TileCounts) -> Array:
        assert criterion.term is not None
        return criterion.term(counts, scorer)

    return table.against(chosen, _within(table, criterion), term)
