"""Drift between two tables: the dependence between each column and the table that a row is in."""

import functools
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_jobs, position, unit
from infotheory.counts.contingency import Contingency
from infotheory.data.coding import CATEGORICAL
from infotheory.data.names import is_name
from infotheory.data.partitions import USUAL, VALUES
from infotheory.inference.false_discovery import qvalues
from infotheory.io.chunks import Chunk, Source
from infotheory.io.stacked import (
    ORIGIN,
    ColumnType,
    Part,
    SharedType,
    StackedSource,
    any_source,
    column_types,
)
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import Axis, TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.engine.weighting import weights_in
from infotheory.tables.evidence import log_ratios
from infotheory.tables.options import TableOptions, listed, one_seed
from infotheory.tables.ranking import rank_table
from infotheory.tables.reading import encode_table
from infotheory.tables.resolution import Partitions

if TYPE_CHECKING:
    import pandas as pd

_SIDES = ("before", "after")
#: Columns with a q-value up to this come first. A column of many rare labels has a large
#: divergence by chance alone, and must not lead the list.
_LEVEL = 0.05
#: What is found for each column. Divergences are in nats.
_COMPARED = np.dtype([("js", float), ("psi", float), ("unseen", float), ("bins", int)])


class _WeightSums(NamedTuple):
    total: float
    squares: float
    are_whole: bool

    def merge(self, other: "_WeightSums") -> "_WeightSums":
        are_whole = self.are_whole and other.are_whole
        return _WeightSums(self.total + other.total, self.squares + other.squares, are_whole)


def compare_tables(
    before: Any,
    after: Any,
    *,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """Find the columns whose distribution differs between two tables.

    Each column is binned once, on the rows of both tables, with missing values as a bin. If p and
    q are the bins' shares before and after, and m is their mean, the Jensen–Shannon divergence is
    ½ Σ p log(p / m) + ½ Σ q log(q / m), and the population stability index is Σ (q − p) ln(q / p).
    The p-value tests whether the column is independent of which table a row is in. It tries coarser
    and finer bins too, so that it sees a change in a tail, and it pays for that choice.

    Parameters
    ----------
    before, after
        Each a pandas, Polars or Arrow table, a mapping of columns, a 2-D array, a path, a `File`
        or a Dask frame. Columns are matched by name.
    given
        A column's name, or a list of names. Rows are then compared within the levels of these, so
        a change that follows from a new mix of those levels is no drift.
    exclude
        The names of columns to leave out. They may be in either table.
    weights, weight_kind
        The name of a column of row weights in both tables; and whether each is a
        ``"frequency"``, which repeats its row, or a ``"sampling"`` weight.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fourth root of
        the rows. Or a mapping from names to a number of bins or to edges.
    base
        The unit of `js_divergence`: 2 for bits, ``math.e`` for nats. `psi` always uses the natural
        logarithm, as its customary limits of 0.1 and 0.25 do.
    rng
        A seed or a ``numpy.random.Generator``, for the tests that resample.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Indexed by column: `js_divergence`; `psi`, for which a bin that one table lacks gains one
        row, divided between the tables; `pvalue`; Benjamini–Hochberg `qvalue`; `unseen`, the share
        of `after` in bins that `before` lacks; `treated_as`; `levels`; and a `note` on a changed
        type. The most changed come first: those with a q-value up to 0.05 and then the rest, each
        by `js_divergence`. Last come the columns that only one table has, with only a `note`.

    Raises
    ------
    ValueError
        If a table has no rows, the tables share no column or no level of `given`, a name is not
        found, or an option is invalid.
    TypeError
        If `before` or `after` is no table, or `weights` is not a name.

    References
    ----------
    Lin (1991), Divergence measures based on the Shannon entropy.
    Jeffreys (1946), An invariant form for the prior probability in estimation problems.

    Examples
    --------
    >>> before = {"plan": ["basic"] * 30 + ["pro"] * 10, "paid": [0, 1] * 20}
    >>> after = {"plan": ["basic"] * 10 + ["pro"] * 20 + ["team"] * 10, "paid": [1, 0] * 20}
    >>> compare_tables(before, after)[["js_divergence", "psi", "unseen"]].round(2)
             js_divergence   psi  unseen
    feature
    plan              0.25  1.48    0.25
    paid              0.00  0.00    0.00
    """
    import pandas as pd

    nats = unit(base)
    seed = one_seed(rng)
    check_jobs(n_jobs)
    sources = [any_source("before", before, n_jobs), any_source("after", after, n_jobs)]
    shared, lone_notes = _match_names(sources, exclude)
    types = [_types(side, source, shared) for side, source in zip(_SIDES, sources, strict=True)]
    shared_types = {name: SharedType.of(*(own[name] for own in types)) for name in shared}
    scales: list[dict[Hashable, float]] = [{}, {}]
    if weights is not None:
        scales, weight_kind = _weight_scales(sources, weights, weight_kind)
    parts = [Part(origin, shared_types, own) for origin, own in enumerate(scales)]
    options = TableOptions(
        target=ORIGIN,
        given=given,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=2,
        nested=True,
        shuffle_seed=seed,
    )
    table = encode_table(StackedSource(sources, parts), options)
    tested, _ = rank_table(table, Scorer(table.rows, subtracts_chance=True), seed)
    # Divergences are not taken at the bins that did best, which would flatter every column.
    are_codes = tested.are_codes
    compared = _compare(table, np.where(are_codes, VALUES, USUAL))

    adjusted = qvalues(tested.pvalue, len(table.names))
    columns = {
        "js_divergence": compared["js"] / nats,
        "psi": compared["psi"],
        "pvalue": tested.pvalue,
        "qvalue": adjusted,
        "unseen": compared["unseen"],
        "treated_as": np.where(are_codes, CATEGORICAL, table.treated_as),
        "levels": pd.array(np.where(table.varies(), compared["bins"], table.levels), "Int64"),
        "note": [_type_note(*(own[name] for own in types)) for name in table.names],
    }
    frame = pd.DataFrame(columns, table.index(table.features))
    frame = frame.iloc[np.lexsort((-compared["js"], adjusted > _LEVEL))]
    if lone_notes:
        names = pd.Index([*frame.index, *lone_notes], name=frame.index.name, tupleize_cols=False)
        notes = [*frame["note"], *lone_notes.values()]
        frame = frame.reindex(names).assign(note=notes)
    frame = table.annotated(frame, base)
    # The table of origin is no target that the user knows of.
    del frame.attrs["rows_without_target"], frame.attrs["target_treated_as"]
    frame.attrs["roles"] = [role for role in frame.attrs["roles"] if role["role"] != "target"]
    return frame


def _match_names(
    sources: Sequence[Source], exclude: Any
) -> tuple[list[Hashable], dict[Hashable, str]]:
    """The names in both tables, and a note for each name in only one."""
    before, after = sources
    every_name = list(dict.fromkeys([*before.names, *after.names]))
    excluded = {every_name[position("excluded column", x, every_name)] for x in listed(exclude)}
    kept = [name for name in every_name if name not in excluded]
    in_before = set(before.names)
    in_both = in_before & set(after.names)
    shared = [name for name in kept if name in in_both]
    if not shared:
        raise ValueError("before and after share no column; pass tables whose names match")
    notes = {
        name: "only in before" if name in in_before else "only in after"
        for name in kept
        if name not in in_both
    }
    return shared, notes


def _types(side: str, source: Source, names: Sequence[Hashable]) -> Mapping[Hashable, ColumnType]:
    types = column_types(source, names)
    if types is None:
        raise ValueError(f"{side} has no rows; pass at least one")
    return types


def _type_note(before: ColumnType, after: ColumnType) -> str:
    if before.kind == after.kind:
        return ""
    if before.kind is None:
        return "empty in before"
    if after.kind is None:
        return "empty in after"
    return f"{before.kind} became {after.kind}"


def _weight_scales(
    sources: Sequence[Source], weights: Any, kind: str | None
) -> tuple[list[dict[Hashable, float]], str | None]:
    """What to multiply each table's weights by, and their kind.

    Two surveys may weight to very different totals. Scaled to sum to its own effective sample size
    (Kish 1965), each table counts in the test for what it knows.
    """
    if not is_name(weights):
        raise TypeError("weights holds values; pass the name of a column that is in both tables")
    sums = []
    for side, source in zip(_SIDES, sources, strict=True):
        name = source.resolve(weights, f"weights column of {side}")
        add_up = functools.partial(_sum_weights, name)
        found = source.reduce([name], add_up, _WeightSums.merge, "Reading weights")
        if found is None or not found.total:
            raise ValueError(f"the weights of {side} are all 0; pass some that are above 0")
        sums.append(found)
    if kind is None and not all(own.are_whole for own in sums):
        kind = "sampling"
    if kind != "sampling":
        return [{}, {}], kind
    return [{name: own.total / own.squares} for own in sums], kind


def _sum_weights(name: Hashable, chunk: Chunk) -> _WeightSums:
    weights = weights_in(chunk[name])
    return _WeightSums(weights.sum(), np.square(weights).sum(), not (weights % 1).any())


def _compare(table: Table, depths: Array) -> Array:
    """A `_COMPARED` record for each feature, under its partition at the given depth."""
    one_row = table.rows / table.effective_rows
    compared = np.empty(len(table.names), _COMPARED)

    def record(tile: Tile, counts: TileCounts) -> None:
        partitions = Partitions.of(table, tile.seconds)
        merged = counts.merged(partitions.apart_at(depths[tile.seconds]))
        for place, j in enumerate(tile.seconds):
            cells = merged.contingency([[Axis.GIVEN], [Axis.SECOND], [Axis.TARGET]], place)
            compared[j] = (*_divergences(cells, one_row), cells.shape[1])

    table.scan(table.tiles_against(table.nothing, table.within_target), record, "Comparing")
    return compared


def _divergences(cells: Contingency, one_row: float) -> tuple[float, float, float]:
    """The divergence, the stability index and the unseen share, from stratum × bin × table.

    The first two are means over the strata that both tables have, weighted by their rows.
    """
    strata, bins, origins = cells.codes
    keys, row_of_cell = np.unique(strata * cells.shape[1] + bins, return_inverse=True)
    counts = np.zeros((len(keys), 2))
    counts[row_of_cell, origins] = cells.counts
    stratum, level = np.divmod(keys, cells.shape[1])
    was_seen = np.bincount(level, counts[:, 0]) > 0
    unseen = counts[~was_seen[level], 1].sum() / counts[:, 1].sum()

    totals = np.column_stack([np.bincount(stratum, side)[stratum] for side in counts.T])
    in_both = totals.all(axis=1)
    if not in_both.any():
        raise ValueError("before and after share no level of given; pass other columns as given")
    counts = counts[in_both]
    totals = totals[in_both]
    stratum_share = totals.sum(axis=1) / counts.sum()
    shares = counts / totals
    mixture = shares.mean(axis=1, keepdims=True)
    js = (shares * np.log(np.where(shares > 0, shares / mixture, 1))).mean(axis=1)
    psi = (shares[:, 1] - shares[:, 0]) * log_ratios(counts, totals, one_row)
    # Rounding alone can take the divergence out of its range.
    return min(max(js @ stratum_share, 0.0), np.log(2)), psi @ stratum_share, unseen
