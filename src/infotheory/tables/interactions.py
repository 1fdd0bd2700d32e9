"""Pairs and triples of columns that tell more of a target together than apart."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, plural, unit
from infotheory.data.coding import BINNED
from infotheory.inference.false_discovery import qvalues
from infotheory.tables import connected, groups
from infotheory.tables.engine.scores import Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.options import TableOptions, one_seed, subtracts_chance
from infotheory.tables.reading import encode_table
from infotheory.tables.singles import Singles

if TYPE_CHECKING:
    import pandas as pd

#: Sets the bins for each order. Every further bin multiplies the cells in which chance can imitate
#: an interaction, so there are few: at 1,000 rows, three for pairs and two for triples.
_DIMENSIONS = {2: 4, 3: 6}
_PLACES = ("first", "second", "third")


class _PairRow(NamedTuple):
    """Amounts are in nats."""

    synergy: float
    joint_information: float
    pvalue: float
    interaction: float
    interaction_pvalue: float


def find_interactions(
    data: Any,
    target: Any,
    *,
    top: int = 10,
    order: int = 2,
    sort_by: str = "synergy",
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
    """The `top` pairs or triples of columns that tell more of the target Y together than apart.

    A pair's synergy is I(A, B; Y) − I(A; Y) − I(B; Y), and is negative for a redundant pair. It is
    positive even where two effects merely add up. Its interaction is not: that is the information
    which no model of the three two-way margins explains (connected information of order 3).

    A triple's synergy is I(A, B, C; Y) less the most that it tells when split into a pair and a
    column, such as I(A, B; Y) + I(C; Y).

    Missing is a category, numbers and dates with many values are binned, and constants and
    identifiers are in no group.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    target
        A column's name, or one value a row. It may be continuous. Rows without one are left out.
    top
        How many groups to return. All are scored, and only these are held in memory.
    order
        2 for pairs, or 3 for triples.
    sort_by
        What all groups are searched for: ``"synergy"``, or for pairs ``"interaction"``.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole weights need
        their kind, since tests and chance use the effective sample.
    estimator
        ``"chance"`` subtracts from each information its exact mean under shuffling, and from the
        interaction that of the synergy. ``"plugin"`` does not.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the sixth root of
        the rows for pairs and the eighth for triples. Or a mapping from names to a number of bins
        or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    rng
        A seed or a ``numpy.random.Generator``, for the tests that resample.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Best first, with

        - `first`, `second`, and for triples `third`: the columns.
        - `synergy`, and `joint_information`, which is its first term.
        - `pvalue`: for no synergy. Synergy is at most each conditional information among Y and
          the two parts of a split, so this is the largest of those tests' p-values.
        - `qvalue`: the p-value adjusted for all the groups that were scored.
        - `interaction` and `interaction_qvalue`, for pairs. A pair whose table has over a million
          cells has NaN and 1, and ``sort_by="interaction"`` leaves it out.

    Raises
    ------
    ValueError
        If there are fewer columns than `order`, the search is too large to finish, a name is not
        found, no row has a target, the target or a given column is an identifier, or an option is
        invalid.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    McGill (1954), Multivariate information transmission. Schneidman, Still, Berry and Bialek
    (2003), Network information and connected correlations. Anastassiou (2007), Computational
    analysis of the synergy among multiple interacting genes.

    Examples
    --------
    >>> a, b, c = np.random.default_rng(0).integers(2, size=(3, 1000))
    >>> find_interactions({"a": a, "b": b, "c": c}, a ^ c, top=1).iloc[:, :3].round(1)
      first second  synergy
    0     a      c      1.0
    >>> triples = find_interactions({"a": a, "b": b, "c": c}, a ^ b ^ c, order=3)
    >>> triples.iloc[:, :4].round(1)
      first second third  synergy
    0     a      b     c      1.0
    """
    import pandas as pd

    corrects = subtracts_chance(estimator)
    top = check_integer("top", top)
    order = _check_search(order, sort_by)
    nats = unit(base)
    seed = one_seed(rng)

    def check_width(features: int) -> None:
        if features < order:
            raise ValueError(
                f"data has {plural(features, 'column')} beside the target; pass at least {order}"
            )
        groups.check_group_count(features, order)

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
        dimensions=_DIMENSIONS[order],
    )
    table = encode_table(data, options, check_width)
    scorer = Scorer(table.rows, corrects)
    alone = Singles.of(table, scorer).information
    if order == 3:
        found = groups.best_triples(table, scorer, alone.corrected(), top)
    elif sort_by == "interaction":
        found = connected.most_interacting(table, scorer, alone, top)
    else:
        found = groups.best_pairs(table, scorer, alone.corrected(), top)

    names = {place: table.index(own) for place, own in zip(_PLACES, found.members.T, strict=False)}
    if order == 3:
        columns = _describe_triples(table, scorer, found, nats, seed)
    else:
        columns = _describe_pairs(table, scorer, alone, found, nats, seed)
    return table.annotated(pd.DataFrame({**names, **columns}), base)


def _check_search(order: Any, sort_by: str) -> int:
    checked = check_integer("order", order)
    if checked not in _DIMENSIONS:
        raise ValueError(f"order is {checked}; pass order=2 for pairs or order=3 for triples")
    check_choice("sort_by", sort_by, ("synergy", "interaction"))
    if checked == 3 and sort_by == "interaction":
        raise ValueError('only pairs have an interaction; pass order=2, or sort_by="synergy"')
    return checked


def _describe_pairs(
    table: Table, scorer: Scorer, alone: Information, pairs: groups.Groups, nats: float, seed: int
) -> dict[str, Array]:
    relevance = alone.corrected()
    target_is_binned = table.target_plan is not None and table.target_plan.treated_as == BINNED

    def describe(tile: Tile, counts: TileCounts) -> _PairRow:
        pair = [tile.firsts.item(), tile.seconds.item()]
        joint = counts.information(scorer)
        together = joint.corrected().item()
        synergy = together - relevance[pair].sum()
        pvalue = groups.synergy_pvalue(counts, seed) if synergy > 0 else 1.0
        model = connected.PairwiseModel.fit(counts)
        if model is None:
            return _PairRow(synergy, together, pvalue, math.nan, 1.0)
        chance = connected.chance_of_interaction(joint.chance, *alone.chance[pair]).item()
        is_binned = target_is_binned or BINNED in table.treated_as[pair]
        interaction = model.interaction() - chance
        return _PairRow(synergy, together, pvalue, interaction, model.pvalue(is_binned))

    tiles = [tile for pair in pairs.members.tolist() for tile in groups.splits(table, pair)]
    rows = np.array(table.scan(tiles, describe, "Testing pairs"))
    synergy, joint, pvalues, interaction, interaction_pvalues = rows.reshape(
        -1, len(_PairRow._fields)
    ).T
    tests = groups.group_count(table, 2)
    return {
        "synergy": synergy / nats,
        "joint_information": joint / nats,
        "pvalue": pvalues,
        "qvalue": qvalues(pvalues, tests),
        "interaction": interaction / nats,
        "interaction_qvalue": qvalues(interaction_pvalues, tests),
    }


def _describe_triples(
    table: Table, scorer: Scorer, triples: groups.Groups, nats: float, seed: int
) -> dict[str, Array]:
    def describe(tile: Tile, counts: TileCounts) -> tuple[float, float]:
        split = groups.as_triples(table, tile, counts)
        return split.information(scorer).corrected().item(), groups.synergy_pvalue(split, seed)

    tiles = [tile for triple in triples.members.tolist() for tile in groups.splits(table, triple)]
    joint, pvalues = np.array(table.scan(tiles, describe, "Testing triples")).reshape(-1, 2).T
    # Each triple has three splits, which have the same joint information.
    pvalues = np.where(triples.scores > 0, pvalues.reshape(-1, 3).max(axis=1), 1.0)
    return {
        "synergy": triples.scores / nats,
        "joint_information": joint[::3] / nats,
        "pvalue": pvalues,
        "qvalue": qvalues(pvalues, groups.group_count(table, 3)),
    }
