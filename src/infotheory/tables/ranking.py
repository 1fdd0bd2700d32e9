"""Every column's information on a target, above chance and with a p-value."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, generator, unit
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.inference.false_discovery import qvalues
from infotheory.inference.pvalues import pvalue, pvalues_by_margins
from infotheory.tables.engine.pairs import Counts, Tile
from infotheory.tables.engine.scores import Scorer, corrected
from infotheory.tables.engine.table import Table
from infotheory.tables.reading import encode_table
from infotheory.tables.treatment import IDENTIFIER, TOO_MANY

if TYPE_CHECKING:
    import pandas as pd


def scorer_for(table: Table, estimator: str) -> Scorer:
    return Scorer(table.rows, estimator == "chance")


def check_estimator(estimator: str) -> None:
    check_choice("estimator", estimator, ["chance", "plugin"])


def one_seed(rng: Any) -> Any:
    """A seed that every test can start from, whichever thread runs it and when."""
    return rng if type(rng) is int and rng >= 0 else int(generator(rng).integers(2**63))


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

    Missing is a category, numbers and dates with many values are binned, identifiers score 0, and
    rows without a target are left out and counted in the result's ``attrs``.

    Parameters
    ----------
    data
        A frame, a mapping of columns, a 2-D or sparse array, a path, a `File` or a Dask frame.
    target
        A column's name, or one value a row. It may be continuous.
    given
        A name, a list of names, or an array: the information and the tests are then conditional.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a score may be a little below 0.
        ``"plugin"`` does not.
    categorical, continuous
        Columns to keep as they are, and columns to bin, whatever they look like.
    bins
        How many bins, by default about the cube root of the rows. Or a mapping from names to a
        number of bins or to edges.
    base, rng, n_jobs
        The unit, the seed for the tests that resample, and the threads.

    Returns
    -------
    pandas.DataFrame
        Indexed by column, best first: `score`, plug-in `mutual_information`, `pvalue`,
        Benjamini–Hochberg `qvalue`, `treated_as`, `levels` and `missing`.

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

    check_estimator(estimator)
    nats, seed = unit(base), one_seed(rng)
    table = encode_table(data, target, given, categorical, continuous, bins, n_jobs)
    scorer = scorer_for(table, estimator)

    def score(_: Tile, counts: Counts | Contingency) -> Array:
        scores = scorer.conditional(counts)
        first = counts if isinstance(counts, Contingency) else counts.cells(0, 0)
        ceiling = formulas.conditional_entropy(first.marginal([1, 0]))  # H(target | given)
        return np.vstack(
            [scores, _pvalues(counts, scores[0], seed), np.full(len(scores[0]), ceiling)]
        )

    found = table.against(table.given, table.target, score, "Ranking")
    scores, (information, _, pvalues, ceiling) = corrected(found), found
    information = np.where(
        table.treated_as == IDENTIFIER, ceiling, np.minimum(information, ceiling)
    )
    information[table.treated_as == TOO_MANY] = np.nan
    columns = {
        "score": (scores if scorer.chance else np.minimum(scores, ceiling)) / nats,
        "mutual_information": information / nats,
        "pvalue": pvalues,
        "qvalue": qvalues(pvalues, len(pvalues)),
        **table.treatments(),
    }
    order = np.argsort(-scores, kind="stable")
    frame = pd.DataFrame(
        {name: values[order] for name, values in columns.items()}, table.index(order)
    )
    return table.annotated(frame, base)


def _pvalues(counts: Counts | Contingency, information: Array, seed: int) -> Array:
    if isinstance(counts, Contingency):
        return np.array([pvalue(counts.marginal([2, 1, 0]), seed)])
    table, _, starts = counts
    if len(table) > 1:
        each = (counts.cells(0, j).marginal([2, 1, 0]) for j in range(len(information)))
        return np.array([pvalue(cells, seed) for cells in each])
    sizes = np.diff(starts)
    margins = np.zeros((len(sizes), sizes.max()), np.int64)
    margins[np.arange(sizes.max()) < sizes[:, None]] = table[0].sum(axis=0)
    return pvalues_by_margins(information, margins, table[0, :, : starts[1]].sum(axis=1), seed)
