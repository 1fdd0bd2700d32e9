"""The mutual information of every pair of columns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_choice, unit
from infotheory.counts.norms import NORMS, share
from infotheory.data.coding import BINNED
from infotheory.inference.false_discovery import qvalues
from infotheory.tables.continuous import Pairs, needs_no_bins, unbinned_matrix
from infotheory.tables.engine.margins import count_margins, expected_for_pairs
from infotheory.tables.engine.scores import ROUNDING, Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile, Within, tiles_against
from infotheory.tables.options import TableOptions, one_seed, subtracts_chance
from infotheory.tables.reading import encode_table
from infotheory.tables.unbinned import UnbinnedTable

if TYPE_CHECKING:
    import pandas as pd

CORRELATION = "correlation"


def mutual_information_matrix(
    data: Any,
    *,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    values: str = "information",
    norm: str | None = None,
    estimator: str = "plugin",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    rng: Any = 0,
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
    values
        ``"information"``; or ``"pvalue"`` for each pair's test of independence; or ``"qvalue"``
        for those adjusted over all the pairs (Benjamini and Hochberg, 1995).
    norm
        Divide by a function of the two entropies, as `normalized_mutual_information` does:
        ``"arithmetic"``, ``"geometric"``, ``"min"``, ``"max"``, ``"joint"``.
        With ``estimator="chance"`` this is `adjusted_mutual_information`. These need bins.
        ``"correlation"`` suits every estimator: √(1 − e^(−2I)) with I in nats, which for a normal
        pair is the size of its correlation (Linfoot, 1957).
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not. Both count bins. The rest use numbers as they are, in memory and
        without `weights` or `bins`: ``"gaussian"`` fits a normal distribution, ``"copula"`` fits
        one to the ranks, ``"knn"`` follows any shape, and ``"auto"`` chooses for each pair. It
        also takes the pairs that the others cannot, such as two columns of labels.
        With these, each pair uses the rows where neither number is missing.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fourth root of
        the rows, so that the cells of a pair fill. Or a mapping from names to bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    rng
        A seed or a ``numpy.random.Generator``, for the tests that resample.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Square and symmetric. The diagonal has each column's entropy, or infinity for unbinned
        numbers; with `norm` it has 1, or 0 for a constant; and for tests, NaN.
        ``attrs["identifiers"]`` lists the identifiers.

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

    is_unbinned = needs_no_bins(estimator)
    _check_scale(values, norm, is_unbinned)
    is_tested = values != "information"
    corrects = not is_unbinned and subtracts_chance(estimator)
    nats = unit(base)
    seed = one_seed(rng)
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
        needs_size=corrects or is_tested,
    )

    def check_width(features: int) -> None:
        check_matrix_fits(features, corrects or is_unbinned or is_tested)

    if is_unbinned:
        raw = UnbinnedTable(data, options, check_width)
        names = raw.features
        attrs = raw.attrs(base)
        if is_tested:
            matrix = Pairs(raw, estimator, seed).matrix(tested=True)
        else:
            matrix = unbinned_matrix(raw, estimator) / nats
    else:
        table = encode_table(data, options, check_width)
        names = list(table.names)
        attrs = table.annotated(pd.DataFrame(), base).attrs
        if not is_tested:
            share_of = None if norm == CORRELATION else norm
            matrix = fill_matrix(table, Scorer(table.rows, corrects), share_of, nats)
        elif any(role["treated_as"] == BINNED for role in attrs["roles"]):
            matrix = _pvalues_given_numbers(data, options, seed)
        else:
            matrix = _pvalues(table, seed)

    if is_tested:
        _finish_tests(matrix, adjusts=values == "qvalue")
        attrs["unit"] = values
    elif norm is not None:
        attrs["unit"] = "normalised"
    if norm == CORRELATION:
        matrix = _as_correlations(matrix * nats)
    labels = pd.Index(names, tupleize_cols=False)
    frame = pd.DataFrame(matrix, labels, labels, copy=False)
    frame.attrs = attrs
    return frame


def _check_scale(values: str, norm: str | None, is_unbinned: bool) -> None:
    check_choice("values", values, ["information", "pvalue", "qvalue"])
    if norm is None:
        return
    check_choice("norm", norm, [*NORMS, CORRELATION])
    if values != "information":
        raise ValueError(f"norm does not apply to a {values}; leave it out")
    if is_unbinned and norm != CORRELATION:
        raise ValueError(
            f"norm={norm!r} divides by entropies, which do not bound the information of numbers; "
            f'pass norm="{CORRELATION}"'
        )


def _as_correlations(nats: Array) -> Array:
    matrix: Array = np.sqrt(-np.expm1(-2 * np.maximum(nats, 0))) + 0.0
    np.fill_diagonal(matrix, matrix.diagonal() > 0)
    return matrix


def _pvalues(table: Table, seed: int) -> Array:
    """Above the diagonal, the test of each pair's counts."""
    scorer = Scorer(table.rows, subtracts_chance=False)
    matrix = np.ones((len(table.names), len(table.names)))

    def test(tile: Tile, counts: TileCounts) -> None:
        information = counts.information(scorer).plugin.ravel()
        matrix[tile.within.target, tile.seconds] = counts.pvalues(information, seed)

    tiles = []
    for first in table.features[:-1]:
        later = table.features[first + 1 :]
        within = Within((table.given,), int(first))
        tiles += tiles_against(table.nothing, later, within, table.sizes, len(later), table.length)
    if tiles:
        table.scan(tiles, test, "Testing pairs")
    return matrix


def _pvalues_given_numbers(data: Any, options: TableOptions, seed: int) -> Array:
    """Within a bin of the condition two columns still share it, so these tests use no bins."""
    if options.weights is not None or options.bins is not None:
        raise ValueError(
            "tests of pairs under a continuous condition take no weights and no bins; leave those "
            "out, or bin the condition with discretize"
        )
    return Pairs(UnbinnedTable(data, options), "auto", seed).matrix(tested=True)


def _finish_tests(matrix: Array, adjusts: bool) -> None:
    """Copy the p-values above the diagonal, or their q-values, to both sides of it."""
    above = np.triu_indices(len(matrix), 1)
    found = qvalues(matrix[above], len(above[0])) if adjusts else matrix[above]
    matrix[above] = found
    matrix.T[above] = found
    np.fill_diagonal(matrix, np.nan)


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
