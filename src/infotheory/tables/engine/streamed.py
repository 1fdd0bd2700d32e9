"""Tables in files and Dask frames: one pass settles the codes, and later ones add up counts.

What is handed to `Source.reduce` is sent to Dask's workers, so it holds no table and no source.
"""

import functools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.counts.contingency import Contingency
from infotheory.data.columns import Column
from infotheory.data.frames import row_count
from infotheory.data.plan import ColumnPlan
from infotheory.io.chunks import Chunk, Source
from infotheory.tables.engine.codes import Codes
from infotheory.tables.engine.roles import Layout, Roles
from infotheory.tables.engine.sketch import Sketch
from infotheory.tables.engine.summaries import (
    Summary,
    merge_summaries,
    most_numbers,
    plan_feature,
    plan_role,
    summarize,
)
from infotheory.tables.engine.table import R, Score, Table
from infotheory.tables.engine.tile_counts import SparseCounts, TileCounts, dense_counts
from infotheory.tables.engine.tiles import Tile

#: Cells that one pass counts. More tiles than that take more passes.
_PASS_CELLS = 2**23
#: Combinations of the given columns' levels.
MOST_STRATA = 2**20
#: Occupied cells in the table of one pair.
MOST_OCCUPIED = 10**7


class RoleEncoder(NamedTuple):
    """The target and the given columns, coded alike in every chunk."""

    roles: Roles
    plans: Mapping[Hashable, ColumnPlan]

    def strata(self) -> int:
        return math.prod(self.plans[name].size for name in self.roles.given)

    def encode(self, chunk: Chunk) -> list[Array]:
        """The codes of the target, if there is one, and then of the stratum, if any is given."""
        found = []
        if self.roles.target is not None:
            found.append(self.plans[self.roles.target].encode(chunk[self.roles.target]))
        if self.roles.given:
            stratum = np.zeros(row_count(chunk), np.int32)
            for name in self.roles.given:
                stratum = stratum * self.plans[name].size + self.plans[name].encode(chunk[name])
            found.append(stratum)
        return found


class Surveyed(NamedTuple):
    """What a first pass has seen."""

    rows_read: int
    #: The rows with a target. If there is none, there are no summaries.
    rows_kept: int
    summaries: list[Summary]

    def merge(self, other: "Surveyed") -> "Surveyed":
        summaries = self.summaries or other.summaries
        if self.summaries and other.summaries:
            limit = most_numbers(len(summaries))
            pairs = zip(self.summaries, other.summaries, strict=True)
            summaries = [merge_summaries(first, second, limit) for first, second in pairs]
        return Surveyed(
            self.rows_read + other.rows_read, self.rows_kept + other.rows_kept, summaries
        )


class CountingPass(NamedTuple):
    """What is needed to count some tiles in any chunk."""

    tiles: Sequence[Tile]
    #: The name and the plan of each feature that the tiles need, by its number.
    features: Mapping[int, tuple[Hashable, ColumnPlan]]
    encoder: RoleEncoder
    #: The numbers of the columns that `encoder` gives, and of the first column after the features.
    role_columns: Sequence[int]
    nothing: int
    sizes: Array
    n_jobs: int | None

    def count_chunk(self, chunk: Chunk) -> list[TileCounts] | None:
        kept = _with_target(chunk, self.encoder.roles)
        rows = row_count(kept)
        if not rows:
            return None
        apart = dict.fromkeys(range(self.nothing, len(self.sizes)), np.zeros(rows, np.uint8))
        apart.update(zip(self.role_columns, self.encoder.encode(kept), strict=True))
        codes = Codes(np.zeros((self.nothing, rows), np.uint8), apart, self.sizes)

        def store(j: int) -> None:
            name, plan = self.features[j]
            codes.store(j, plan.encode(kept[name]))

        thread_map(store, list(self.features), self.n_jobs)
        pairs = sum(tile.pairs() for tile in self.tiles)
        codes.expect_pairs(self.tiles[0].within, pairs, self.n_jobs)
        return thread_map(codes.count, self.tiles, self.n_jobs)


class StreamedTable(Table):
    def __init__(self, source: Source, layout: Layout) -> None:
        features, roles, overrides, n_jobs = layout
        self._source = source
        self._encoder = _plan_roles(source, layout)
        surveyed = _survey(source, features, layout, self._encoder)
        left_out = surveyed.rows_read - surveyed.rows_kept
        super().__init__(features, surveyed.rows_kept, left_out, n_jobs)

        self._summaries = surveyed.summaries
        self._plans = [
            plan_feature(name, summary, overrides, has_target=roles.target is not None)
            for name, summary in zip(features, self._summaries, strict=True)
        ]
        for j, plan in enumerate(self._plans):
            self._record_plan(j, plan)
        self._role_columns: list[int] = []
        if roles.target is not None:
            self._record_target(self._encoder.plans[roles.target])
            self._role_columns.append(self.target)
        if roles.given:
            self.sizes[self.given] = self._encoder.strata()
            self._role_columns.append(self.given)

    def scan(self, tiles: Sequence[Tile], score: Score[R], label: str | None = None) -> list[R]:
        results: dict[int, R] = {}
        passes: list[list[int]] = []
        room = 0
        for i, tile in enumerate(tiles):
            known = self._count_from_summaries(tile)
            if known is not None:
                results[i] = score(tile, known)
                continue
            cells = tile.cells(self.sizes)
            if cells > room:
                passes.append([])
                room = _PASS_CELLS
            passes[-1].append(i)
            room -= cells
        for batch in passes:
            chosen = [tiles[i] for i in batch]
            counted = list(zip(chosen, self._count_in_one_pass(chosen, label), strict=True))
            scores = thread_map(lambda pair: score(*pair), counted, self.n_jobs)
            results.update(zip(batch, scores, strict=True))
        return [results[i] for i in range(len(tiles))]

    def _count_in_one_pass(self, tiles: Sequence[Tile], label: str | None) -> list[TileCounts]:
        used: set[int] = set()
        for tile in tiles:
            used.update(tile.firsts.tolist(), tile.seconds.tolist(), tile.within.columns())
        features = {
            j: (self.names[j], self._plans[j])
            for j in used
            if j < self.nothing and self.sizes[j] > 1
        }
        needed = [self.names[j] for j in features] + self._encoder.roles.names()
        job = CountingPass(
            tiles,
            features,
            self._encoder,
            self._role_columns,
            self.nothing,
            self.sizes,
            self.n_jobs,
        )
        # Even constants need one column to be read, for the number of rows.
        counts = self._source.reduce(
            needed or self.names[:1], job.count_chunk, _add_counts, label or "Counting"
        )
        assert counts is not None
        return counts

    def _count_from_summaries(self, tile: Tile) -> TileCounts | None:
        """The counts of features against the target and strata, if the first pass kept them."""
        if min(tile.firsts.min(), *tile.within.columns()) < self.nothing:
            return None
        pairs = []
        for j in tile.seconds.tolist():
            summary = self._summaries[j]
            if isinstance(summary, Sketch):
                return None
            pair = Tile.of_pair(tile.firsts.item(), j, tile.within)
            pairs.append(self._count_pair(pair, summary))
        if tile.is_sparse(self.sizes):
            return pairs[0]
        table = np.concatenate([pair.cells.to_array() for pair in pairs], axis=-1)
        return dense_counts(tile, self.sizes, table)

    def _count_pair(self, pair: Tile, exact: Contingency) -> SparseCounts:
        feature = pair.seconds.item()
        column, *beside = exact.columns()
        codes = {j: role.values for j, role in zip(self._role_columns, beside, strict=True)}
        codes[feature] = self._plans[feature].encode(column)
        constant = np.zeros(len(exact.counts), np.uint8)
        return SparseCounts.count(pair, lambda j: codes.get(j, constant), self.sizes, exact.counts)


def _plan_roles(source: Source, layout: Layout) -> RoleEncoder:
    """Read the target and the given columns alone, since features are counted by their codes."""
    roles = layout.roles
    names = roles.names()
    summaries = _survey(source, names, layout, None).summaries if names else []
    plans = {
        name: plan_role(name, summary, layout.overrides, roles)
        for name, summary in zip(names, summaries, strict=True)
    }
    encoder = RoleEncoder(roles, plans)
    if encoder.strata() > MOST_STRATA:
        raise ValueError(
            f"the given columns' levels make {encoder.strata():,} combinations, and the limit for "
            f"files and Dask frames is {MOST_STRATA:,}; pass fewer columns or bins"
        )
    return encoder


def _survey(
    source: Source, names: Sequence[Hashable], layout: Layout, encoder: RoleEncoder | None
) -> Surveyed:
    """Summarize the named columns, each beside the codes of `encoder` if there is one."""
    needed = list(dict.fromkeys([*names, *layout.roles.names()]))
    survey_chunk = functools.partial(_survey_chunk, names, layout.roles, encoder, layout.n_jobs)
    surveyed = source.reduce(needed, survey_chunk, Surveyed.merge, "Surveying columns")
    if surveyed is None:
        raise ValueError("data has no rows; pass at least one")
    if not surveyed.rows_kept:
        raise layout.roles.no_rows_error()
    return surveyed


def _survey_chunk(
    names: Sequence[Hashable],
    roles: Roles,
    encoder: RoleEncoder | None,
    n_jobs: int | None,
    chunk: Chunk,
) -> Surveyed:
    kept = _with_target(chunk, roles)
    if not row_count(kept):
        return Surveyed(row_count(chunk), 0, [])
    beside = [] if encoder is None else [Column(codes) for codes in encoder.encode(kept)]
    limit = most_numbers(len(names))
    summaries = thread_map(lambda name: summarize(kept[name], beside, limit), names, n_jobs)
    return Surveyed(row_count(chunk), row_count(kept), summaries)


def _with_target(chunk: Chunk, roles: Roles) -> Chunk:
    kept = roles.rows_with_target(chunk)
    return {name: column.take(kept) for name, column in chunk.items()}


def _add_counts(first: list[TileCounts], second: list[TileCounts]) -> list[TileCounts]:
    sums = [a.plus(b) for a, b in zip(first, second, strict=True)]
    if any(counts.stored_cells() > MOST_OCCUPIED for counts in sums):
        raise ValueError(
            f"two columns have more than {MOST_OCCUPIED:,} combinations of levels, the limit for "
            "files and Dask frames; leave out the columns with the most levels"
        )
    return sums
