"""Every column's information on a target, above chance and with a p-value."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory.counts import formulas
from infotheory.data.coding import CATEGORICAL, IDENTIFIER
from infotheory.inference.false_discovery import qvalues
from infotheory.tables.continuous import needs_no_bins, unbinned_ranking
from infotheory.tables.engine.codes import expect_counting
from infotheory.tables.engine.scores import Information, Scorer
from infotheory.tables.engine.table import Score, Table
from infotheory.tables.engine.tile_counts import Axis, TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.options import TableOptions, one_seed, subtracts_chance
from infotheory.tables.reading import encode_table
from infotheory.tables.resolution import Partitions, Ranked, rank_by_margins, rank_by_shuffles
from infotheory.tables.unbinned import UnbinnedTable

if TYPE_CHECKING:
    import pandas as pd


def rank_features(
    data: Any,
    target: Any,
    *,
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
    """Rank the columns by their mutual information with `target`, less what chance gives.

    A column X scores I(X; Y | Z) − E[I(X; Y | Z)], where Y is the target, Z is `given`, and the
    mean is over all shuffles of Y within the levels of Z. If Z is continuous, Y is shuffled among
    rows that are neighbors in it. Missing is a category, and identifiers score 0.

    Numbers and dates with many values are cut in a few ways: into three bins, into about the cube
    root of the rows, and into those with the tails and any over-frequent values apart. Whole
    numbers that repeat are also read as category codes. The best reading gives the score. The
    p-value pays for the choice, and so does the score unless that reading wins clearly.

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
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole weights need
        their kind wherever chance is subtracted or tested, which then uses the effective sample.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not. Both count bins. The rest use numbers as they are, in memory and
        without `weights` or `bins`: ``"gaussian"`` fits a normal distribution, ``"copula"`` fits
        one to the ranks, ``"knn"`` follows any shape, and ``"auto"`` chooses for each pair. It
        also takes the pairs that the others cannot, such as two columns of labels.
        With these, `mutual_information` is that of the rows where a number is present, and
        `score` weighs it by their share and adds what its absence tells.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        One number of bins for every column of many numbers or dates, in place of the choice. Or a
        mapping from names to a number of bins or to edges.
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
        unit, the rows used, the rows without a target, the identifiers, and under ``"roles"`` how
        the target and each given column were read, and why.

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
    Kim, Neykov, Balakrishnan and Wasserman (2022), Local permutation tests for conditional
    independence.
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

    is_unbinned = needs_no_bins(estimator)
    nats = unit(base)
    seed = one_seed(rng)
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
        nested=True,
        shuffle_seed=seed,
    )
    if is_unbinned:
        return unbinned_ranking(UnbinnedTable(data, options), estimator, seed, base)

    corrects = subtracts_chance(estimator)
    table = encode_table(data, options)
    ranked, ceiling = rank_table(table, Scorer(table.rows, corrects), seed)

    # Rounding alone can lift a value past the ceiling.
    information = np.minimum(ranked.plugin, ceiling)
    score = Information(ranked.plugin, ranked.chance).corrected() if corrects else information
    # An identifier was counted as a constant, but on these rows it tells everything.
    information = np.where(table.treated_as == IDENTIFIER, ceiling, information)
    has_choice = np.isin(table.features, list(table.depths))
    columns = {
        "score": score / nats,
        "mutual_information": information / nats,
        "pvalue": ranked.pvalue,
        "qvalue": qvalues(ranked.pvalue, len(table.names)),
        "treated_as": np.where(ranked.are_codes, CATEGORICAL, table.treated_as),
        "levels": np.where(has_choice, ranked.levels, table.levels),
        "missing": table.missing,
    }
    order = np.argsort(-score, kind="stable")
    in_order = {name: values[order] for name, values in columns.items()}
    return table.annotated(pd.DataFrame(in_order, table.index(order)), base)


def relevance(table: Table, scorer: Scorer) -> Array:
    """Each feature's score, I(X; Y | Z)."""

    def score(counts: TileCounts) -> Array:
        return counts.information(scorer).corrected()

    return table.against(table.nothing, table.within_target, score)


def rank_table(table: Table, scorer: Scorer, seed: int) -> tuple[Ranked, float]:
    """What is found for each feature, and H(target | given), which no information can pass."""
    tiles = table.tiles_against(table.nothing, table.within_target)
    ceilings = []
    is_sampled = table.count_per_row != 1
    inflations = _inflations(table, tiles) if is_sampled and not table.shuffles else {}

    def note_ceiling(tile: Tile, counts: TileCounts) -> None:
        if tile is tiles[0]:
            target_by_stratum = counts.contingency([[Axis.TARGET], [Axis.GIVEN]])
            ceilings.append(formulas.conditional_entropy(target_by_stratum))

    def rank_tile(tile: Tile, counts: TileCounts) -> Ranked:
        note_ceiling(tile, counts)
        return rank_by_margins(table, tile, counts, inflations.get(tile.seconds[0]), scorer, seed)

    if table.shuffles:
        parts = _rank_by_shuffles(table, tiles, note_ceiling)
    else:
        parts = table.scan(tiles, rank_tile, "Ranking")
    order = np.concatenate([tile.seconds for tile in tiles]).argsort()
    ranked = Ranked(*(np.concatenate(field)[order] for field in zip(*parts, strict=True)))
    return ranked, ceilings[0]


def _inflations(table: Table, tiles: Sequence[Tile]) -> dict[int, Array]:
    """`Partitions.inflation` of each tile, by its first feature."""
    alone = [tile._replace(within=table.within_given) for tile in tiles]
    plain = table.scan(alone, lambda _, counts: counts)
    squares = table.with_squared_weights().scan(alone, lambda _, counts: counts)
    return {
        tile.seconds[0]: Partitions.of(table, tile.seconds).inflation(*counts)
        for tile, *counts in zip(tiles, plain, squares, strict=True)
    }


def _rank_by_shuffles(table: Table, tiles: Sequence[Tile], inspect: Score[None]) -> list[Ranked]:
    """Count each tile against the target and against every shuffle. `inspect` sees all counts."""
    scorer = Scorer(table.rows, subtracts_chance=False)
    partitions = {tile.seconds[0]: Partitions.of(table, tile.seconds) for tile in tiles}

    def score(tile: Tile, counts: TileCounts) -> Array:
        inspect(tile, counts)
        return partitions[tile.seconds[0]].information(counts, scorer).plugin

    shuffled = [
        tile._replace(within=tile.within._replace(target=shuffle))
        for shuffle in table.shuffles
        for tile in tiles
    ]
    pairs = len(table.names) * len(table.shuffles)
    expect_counting(pairs * table.length, pairs)
    plugin = table.scan([*tiles, *shuffled], score, "Ranking")
    return [
        rank_by_shuffles(own, np.array(plugin[i :: len(tiles)]))
        for i, own in enumerate(partitions.values())
    ]
