"""Greedy selection of columns that are informative together."""

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, plural, position, unit
from infotheory.tables import groups
from infotheory.tables.criteria import CRITERIA
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.greedy import LEVEL, Opening, Search
from infotheory.tables.options import TableOptions, one_seed, subtracts_chance
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd

_DEFAULT_K = 10
#: Sets the bins, which are those of a pair. In benchmarks/selection.py, 1 and 3 both chose worse.
_DIMENSIONS = 2


def select_features(
    data: Any,
    target: Any,
    *,
    k: int | Literal["auto"] | None = None,
    method: str = "jmi",
    start: Any = None,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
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

    Unless the method is ``"mim"`` or the estimator ``"plugin"``, a copy or near copy of a chosen
    column is passed over while another column adds information. Missing is a category, numbers and
    dates with many values are binned, and identifiers come last.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    target
        A column's name, or one value a row. It may be continuous. Rows without one are left out.
    k
        How many columns to choose. By default 10, or all if there are fewer. ``"auto"`` goes on
        until no column adds information with a p-value of 0.05 or less, and may choose none.
    method
        One of the criteria above.
    start
        A list of columns to choose first. Or ``"pair"`` for the pair with the most synergy, if it
        is significant or tells more than any one column; greedy steps miss a pair such as XOR.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition. With ``"chance"``, what a column tells only by
        following a continuous condition within its bins is subtracted too.
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole weights need
        their kind, since tests and chance use the effective sample.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not, and gives the textbook's criteria as they stand above.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fourth root of
        the rows. Or a mapping from names to a number of bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    rng
        A seed or a ``numpy.random.Generator``, for the tests that resample.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Indexed by column, in order of choice, with

        - `score`: the criterion's value. With ``"chance"``, sums become means and what the chosen
          columns tell alone is taken out, so that ``"jmi"`` shows the mean of I(X; Y | W). The
          scores of ``"disr"`` are ratios, but for the first.
        - `added`: I(X; Y | the columns before it). Once their combinations are too many for the
          rows, the condition is as many of them as fit, the most closely related to X first.
        - `pvalue`: for adding nothing. It allows for the search among all remaining columns.
        - `treated_as`: how the column was read.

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
    >>> select_features(data, "y", k="auto")["added"].round(1).tolist()
    [1.0, 0.5]
    """
    import pandas as pd

    check_choice("method", method, CRITERIA)
    criterion = CRITERIA[method]
    corrects = subtracts_chance(estimator)
    nats = unit(base)
    seed = one_seed(rng)
    count = check_k(k)
    stops = isinstance(k, str)
    starts_with_pair = isinstance(start, str) and start == "pair"
    if not starts_with_pair and not isinstance(start, list | tuple | None):
        raise ValueError(f'start is {start!r}; pass a list of column names, or "pair"')

    def check_width(features: int) -> None:
        if count is not None and count > features:
            raise ValueError(
                f"k is {count} and there are {plural(features, 'column')}; pass a smaller k"
            )
        if starts_with_pair:
            groups.check_group_count(features, 2)

    options = TableOptions(
        target=target,
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=_DIMENSIONS,
        shuffle_seed=seed,
    )
    table = encode_table(data, options, check_width)
    scorer = Scorer(table.rows, corrects)
    search = Search(table, scorer, criterion, seed, count or _DEFAULT_K, stops)
    if starts_with_pair:
        opening = _best_pair(table, scorer, search.alone, seed, must_be_significant=stops)
    else:
        named = (position("start column", name, table.names) for name in start or ())
        opening = Opening(list(dict.fromkeys(named)), tries=1)
    if stops:
        picks = search.choose_significant(opening)
    else:
        picks = search.choose(count or min(_DEFAULT_K, len(table.names)), opening)

    chosen = np.array(picks.features, np.int64)
    scores = np.array(picks.scores)
    if criterion.has_unit:
        scores /= nats
    else:
        scores[:1] /= nats  # the first pick is always by I(X; Y)
    columns = {
        "score": scores,
        "added": np.array([addition.information for addition in picks.additions]) / nats,
        "pvalue": np.array([addition.pvalue for addition in picks.additions]),
        "treated_as": table.treated_as[chosen],
    }
    return table.annotated(pd.DataFrame(columns, table.index(chosen)), base)


def check_k(k: Any) -> int | None:
    """The number of columns that `k` asks for, or None if it leaves that open."""
    if isinstance(k, str) and k != "auto":
        raise ValueError(f'k is {k!r}; pass a whole number, or k="auto"')
    return None if k is None or isinstance(k, str) else check_integer("k", k)


def _best_pair(
    table: Table, scorer: Scorer, alone: Array, seed: int, must_be_significant: bool
) -> Opening:
    """The pair with the most synergy, stronger column first, if it is worth opening with."""
    tries = groups.group_count(table, 2)
    best = groups.best_pairs(table, scorer, alone, top=1)
    if not tries or best.scores.item() <= 0:
        return Opening([], tries)
    pair = sorted(best.members[0].tolist(), key=lambda j: -alone[j])
    beats_every_column = best.scores.item() + alone[pair].sum() > alone.max()
    if beats_every_column and not must_be_significant:
        return Opening(pair, tries)
    [pvalue] = table.scan(
        groups.splits(table, sorted(pair)), lambda _, counts: groups.synergy_pvalue(counts, seed)
    )
    return Opening(pair if pvalue * tries <= LEVEL else [], tries)
