"""Tables in files and Dask frames: one pass settles the codes, and later ones add up counts.

What is handed to `Source.reduce` is sent to Dask's workers, so it holds no table and no source.
"""

import copy
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.counts.contingency import Contingency
from infotheory.data.coding import IDENTIFIER, ColumnPlan
from infotheory.data.frames import row_count
from infotheory.data.plan import REASONS, Overrides
from infotheory.io.chunks import Chunk, Source
from infotheory.tables.engine.codes import Codes, RowCounts
from infotheory.tables.engine.conditions import Condition, draws_for, shuffled_targets
from infotheory.tables.engine.roles import Layout
from infotheory.tables.engine.sketch import Sketch
from infotheory.tables.engine.summaries import plan_feature
from infotheory.tables.engine.surveying import RoleEncoder, Surveyed, kept_part, plan_roles, survey
from infotheory.tables.engine.table import R, Score, Table
from infotheory.tables.engine.tile_counts import SparseCounts, TileCounts, dense_counts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.engine.weighting import design_effect, squared

#: Cells that one pass counts. More tiles than that take more passes.
_PASS_CELLS = 2**23
#: Occupied cells in the table of one pair.
MOST_OCCUPIED = 2 * 10**7


class CountingPass(NamedTuple):
    """What is needed to count some tiles in any chunk."""

    tiles: Sequence[Tile]
    #: The name and the plan of each feature that the tiles need, by its number.
    features: Mapping[int, tuple[Hashable, ColumnPlan]]
    encoder: RoleEncoder
    #: The numbers of the columns that `encoder` gives, and of the first column after the features.
    role_columns: Sequence[int]
    nothing: int
    #: The numbers of the shuffled targets, if the tiles need any, and their seed.
    shuffles: Sequence[int]
    seed: int | None
    sizes: Array
    count_per_row: float
    squares_weights: bool
    n_jobs: int | None

    def count_chunk(self, chunk: Chunk) -> list[TileCounts] | None:
        kept = kept_part(chunk, self.encoder.roles)
        rows = row_count(kept)
        if not rows:
            return None
        apart = dict.fromkeys(range(self.nothing, len(self.sizes)), np.zeros(rows, np.uint8))
        role_codes = self.encoder.encode(kept)
        apart.update(zip(self.role_columns, role_codes, strict=True))
        if self.shuffles:  # a row's neighbors are found within its chunk
            assert self.seed is not None
            target, strata = role_codes
            given = [(condition, kept[name]) for name, condition in self.encoder.conditions.items()]
            copies = shuffled_targets(target, strata, given, len(self.shuffles), self.seed)
            apart.update(zip(self.shuffles, copies, strict=True))
        counts = self.encoder.counts(kept)
        if counts is not None and self.squares_weights:
            counts = squared(counts, self.count_per_row)
        weights = None if counts is None else RowCounts(counts, self.count_per_row)
        codes = Codes(np.zeros((self.nothing, rows), np.uint8), apart, self.sizes, weights)

        def store(j: int) -> None:
            name, plan = self.features[j]
            codes.store(j, plan.encode(kept[name]))

        thread_map(store, list(self.features), self.n_jobs)
        within = self.tiles[0].within
        pairs = sum(tile.pairs() for tile in self.tiles if tile.within == within)
        codes.expect_pairs(within, pairs, self.n_jobs)
        return thread_map(codes.count, self.tiles, self.n_jobs)


class StreamedTable(Table):
    squares_weights = False

    def __init__(self, source: Source, layout: Layout) -> None:
        self._source = source
        self._seed = layout.shuffle_seed
        self._encoder = encoder = plan_roles(source, layout)
        surveyed = survey(source, layout.features, layout, encoder)
        length = surveyed.rows_kept
        is_shuffled = any(map(Condition.needs_shuffles, encoder.conditions.values()))
        draws = draws_for(length) if is_shuffled else 0
        super().__init__(layout.features, length, surveyed.rows_read - length, layout.n_jobs, draws)
        self.rows = surveyed.total
        if encoder.is_sampled():
            self.count_per_row = design_effect(surveyed.class_sums)

        self._summaries = [surveyed.summaries[name] for name in self.names]
        self._plans = [self._plan(name, surveyed, layout.overrides) for name in self.names]
        for j, plan in enumerate(self._plans):
            self._record_plan(j, plan)
        self._role_columns: list[int] = []
        if encoder.target is not None:
            self._record_target(layout.roles.target, encoder.target)
            self._role_columns.append(self.target)
        for name, condition in encoder.conditions.items():
            self._record_given(name, condition.plan)
        if encoder.conditions:
            self.sizes[self.given] = encoder.strata()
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
            if tile.is_sparse(self.sizes):  # a row occupies one cell at most
                cells = min(cells, self.length)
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

    def with_squared_weights(self) -> Table:
        other = copy.copy(self)
        other.squares_weights = True
        return other

    def _plan(self, name: Hashable, surveyed: Surveyed, overrides: Overrides) -> ColumnPlan:
        may_number = name not in overrides.names() and self.length > overrides.few_for(self.length)
        if may_number and surveyed.numbers_the_rows(name):
            return ColumnPlan.constant(IDENTIFIER, REASONS[IDENTIFIER], self.length, 0)
        has_target = self._encoder.target is not None
        return plan_feature(name, surveyed.summaries[name], overrides, has_target)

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
            () if used.isdisjoint(self.shuffles) else self.shuffles,
            self._seed,
            self.sizes,
            self.count_per_row,
            self.squares_weights,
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
        if tile.within.target in self.shuffles or self._encoder.is_sampled():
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
        return dense_counts(tile, self.sizes, table, self.count_per_row)

    def _count_pair(self, pair: Tile, exact: Contingency) -> SparseCounts:
        feature = pair.seconds.item()
        column, *beside = exact.columns()
        codes = {j: role.values for j, role in zip(self._role_columns, beside, strict=True)}
        codes[feature] = self._plans[feature].encode(column)
        constant = np.zeros(len(exact.counts), np.uint8)
        return SparseCounts.count(pair, lambda j: codes.get(j, constant), self.sizes, exact.counts)


def _add_counts(first: list[TileCounts], second: list[TileCounts]) -> list[TileCounts]:
    sums = [a.plus(b) for a, b in zip(first, second, strict=True)]
    if any(counts.stored_cells() > MOST_OCCUPIED for counts in sums):
        raise ValueError(
            f"two columns have more than {MOST_OCCUPIED:,} combinations of levels, the limit for "
            "files and Dask frames; leave out the columns with the most levels"
        )
    return sums
