"""Every column's information on a target, above chance and with a p-value."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory.counts import formulas
from infotheory.data.plan import IDENTIFIER, TOO_MANY
from infotheory.inference.false_discovery import qvalues
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import Axis, TileCounts
from infotheory.tables.options import TableOptions, one_seed, subtracts_chance
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd


#: What is found for each feature, in nats. No information can pass the ceiling, H(target | given).
_RANKED = np.dtype([("score", float), ("plugin", float), ("pvalue", float), ("ceiling", float)])


def rank_features(
    data: Any,
    target: Any,
    *,
    given: Any = None,
    estimator: str = "chance",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """Rank the columns by their mutual information with `target`, less what chance gives.

    A column X scores I(X; Y | Z) − E[I(X; Y | Z)], where Y is the target, Z is `given`, and the
    mean is over all shuffles of Y within the levels of Z. Missing is a category, numbers and dates
    with many values are binned, and identifiers score 0.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    target
        A column's name, or one value a row. It may be continuous. Rows without one are left out.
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
        A seed or a ``numpy.random.Generator``, for the tests that resample.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Indexed by column, best first: `score`, plug-in `mutual_information`, `pvalue`,
        Benjamini–Hochberg `qvalue`, `treated_as`, `levels` and `missing`. Its ``attrs`` hold the
        unit, the rows used, the rows without a target, and the identifiers.

    Raises
    ------
    ValueError
        If a name is not found, no row has a target, the target or a given column is an identifier,
        or an option is invalid.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    Vinh, Epps and Bailey (2010), Information theoretic measures for clusterings comparison.
    Benjamini and Hochberg (1995), Controlling the false discovery rate.

    Examples
    --------
    >>> data = {"id": list("abcdefgh"), "sky": [0, 0, 0, 0, 1, 1, 1, 1], "rain": list("nnnnyyyy")}
    >>> rank_features(data, "rain")[["score", "mutual_information", "treated_as"]].round(2)
             score  mutual_information  treated_as
    feature
    sky       0.89                 1.0    discrete
    id        0.00                 1.0  identifier
    """
    import pandas as pd

    corrects = subtracts_chance(estimator)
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
    table = encode_table(data, options)
    ranked = _rank(table, Scorer(table.rows, corrects), seed)

    # Rounding alone can lift a value past the ceiling.
    information = np.minimum(ranked["plugin"], ranked["ceiling"])
    score = ranked["score"] if corrects else np.minimum(ranked["score"], ranked["ceiling"])
    # An identifier was counted as a constant, but on these rows it tells everything.
    information = np.where(table.treated_as == IDENTIFIER, ranked["ceiling"], information)
    information[table.treated_as == TOO_MANY] = np.nan
    columns = {
        "score": score / nats,
        "mutual_information": information / nats,
        "pvalue": ranked["pvalue"],
        "qvalue": qvalues(ranked["pvalue"], len(table.names)),
        **table.treatments(),
    }
    order = np.argsort(-ranked["score"], kind="stable")
    in_order = {name: values[order] for name, values in columns.items()}
    return table.annotated(pd.DataFrame(in_order, table.index(order)), base)


def relevance(table: Table, scorer: Scorer) -> Array:
    """Each feature's score, I(X; Y | Z)."""

    def score(counts: TileCounts) -> Array:
        return counts.information(scorer).corrected()

    return table.against(table.nothing, table.within_target, score)


def _rank(table: Table, scorer: Scorer, seed: int) -> Array:
    """A `_RANKED` record for each feature."""

    def score(counts: TileCounts) -> Array:
        information = counts.information(scorer)
        plugin = information.plugin.ravel()
        target_by_stratum = counts.contingency([[Axis.TARGET], [Axis.GIVEN]])
        ranked = np.empty(len(plugin), _RANKED)
        ranked["score"] = information.corrected().ravel()
        ranked["plugin"] = plugin
        ranked["pvalue"] = counts.pvalues(plugin, seed)
        ranked["ceiling"] = formulas.conditional_entropy(target_by_stratum)
        return ranked

    return table.against(table.nothing, table.within_target, score, "Ranking")
