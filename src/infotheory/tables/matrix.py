"""The mutual information of every pair of columns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_choice, unit
from infotheory.counts.norms import NORMS, share
from infotheory.tables.engine.margins import count_margins, expected_for_pairs
from infotheory.tables.engine.scores import ROUNDING, Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.options import TableOptions, subtracts_chance
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd


def mutual_information_matrix(
    data: Any,
    *,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    norm: str | None = None,
    estimator: str = "plugin",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The mutual information of every pair of columns, I(A; B) = H(A) + H(B) − H(A, B).

    Missing is a category, numbers and dates with many values are binned, and identifiers count as
    constants.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole weights need
        their kind wherever chance is subtracted or tested, which then uses the effective sample.
    norm
        Divide by a function of the two entropies, as `normalized_mutual_information` does:
        ``"arithmetic"``, ``"geometric"``, ``"min"``, ``"max"``, ``"joint"``.
        With ``estimator="chance"`` this is `adjusted_mutual_information`.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fourth root of
        the rows, so that the cells of a pair fill. Or a mapping from names to bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Square and symmetric. The diagonal has each column's entropy; with `norm` it has 1, or 0
        for a constant. ``attrs["identifiers"]`` lists the identifiers.

    Raises
    ------
    ValueError
        If a name is not found, a given column is an identifier, an option is invalid, or the
        matrix would not fit in memory.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    Cover and Thomas (2006), Elements of Information Theory, chapter 2.

    Examples
    --------
    >>> mutual_information_matrix({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "c": list("xxyy")})
         a    b    c
    a  1.0  0.0  1.0
    b  0.0  1.0  0.0
    c  1.0  0.0  1.0
    """
    import pandas as pd

    corrects = subtracts_chance(estimator)
    nats = unit(base)
    if norm is not None:
        check_choice("norm", norm, NORMS)

    options = TableOptions(
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=2,
        needs_size=corrects,
    )
    table = encode_table(data, options, lambda features: check_matrix_fits(features, corrects))
    matrix = fill_matrix(table, Scorer(table.rows, corrects), norm, nats)
    labels = table.index(table.features, None)
    frame = table.annotated(pd.DataFrame(matrix, labels, labels, copy=False), base)
    if norm is not None:
        frame.attrs["unit"] = "normalised"
    return frame


def check_matrix_fits(features: int, corrects: bool) -> None:
    matrices = 3 if corrects else 1  # the result, the chance terms, and a product among those
    check_fits(
        8 * features**2 * matrices,
        f"a matrix of {features:,} columns",
        "keep fewer, such as the best from rank_features",
    )


def fill_matrix(table: Table, scorer: Scorer, norm: str | None, nats: float) -> Array:
    """Every pair's information in units of `nats`, or as a share by `norm`."""
    margins = count_margins(table, scorer)
    sums = margins.feature_sums
    entropies = margins.entropies(scorer)
    expected = None
    if scorer.subtracts_chance:
        expected = expected_for_pairs(table, scorer, margins.counts)
    matrix = np.empty((len(table.names), len(table.names)))

    def fill(tile: Tile, counts: TileCounts) -> None:
        a = tile.firsts[:, None]
        b = tile.seconds
        # I(A; B) = H(B) − H(B | A), which rounding alone can lift past either entropy.
        plugin = scorer.nats((margins.strata_sum - sums[b]) - (sums[a] - counts.cell_sums(scorer)))
        plugin = np.minimum(plugin, np.minimum(entropies[a], entropies[b]))
        values = plugin
        chance = np.zeros(())
        if expected is not None:
            chance = scorer.nats(expected[a, b])
            values = Information(plugin, chance).corrected()
        if norm is None:
            values = values / nats
        else:
            room = NORMS[norm](entropies[a], entropies[b], plugin) - chance
            values = share(values, np.where(room > ROUNDING, room, 0))
        matrix[a, b] = values
        matrix[tile.seconds[:, None], tile.firsts] = values.T

    table.scan(table.tiles_of_pairs(table.within_given), fill, "Counting pairs")
    np.fill_diagonal(matrix, entropies / nats if norm is None else entropies > 0)
    return matrix
