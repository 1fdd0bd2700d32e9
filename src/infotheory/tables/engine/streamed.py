"""Tables in files and Dask frames: one pass settles the codes, and later ones add up counts."""

import functools
import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.counts.contingency import Contingency
from infotheory.counts.tallies import Tally
from infotheory.data.columns import Column
from infotheory.data.encoding import Coded
from infotheory.data.frames import row_count
from infotheory.io.chunks import Chunk, Source
from infotheory.tables.engine.pairs import Codes, Counts, Tile, is_sparse_tile, starts_of
from infotheory.tables.engine.roles import code_role, no_rows, with_target
from infotheory.tables.engine.summaries import (
    Sketch,
    Summary,
    binned_coder,
    coder_from,
    merge_summaries,
    most_numbers,
    summarize,
)
from infotheory.tables.engine.table import R, Score, Table
from infotheory.tables.treatment import Coder, Overrides

#: Cells that one pass counts. More tiles than that take more passes.
_PASS_CELLS = 2**23
#: Combinations of the given columns' levels, and occupied cells in the table of one pair.
MOST_STRATA, MOST_OCCUPIED = 2**20, 10**7


class Roles(NamedTuple):
    """The target and the given columns, with their coders once those are known."""

    target: Hashable | None
    given: Sequence[Hashable]
    coders: dict[Hashable, Coder]

    def names(self) -> list[Hashable]:
        return [*([] if self.target is None else [self.target]), *self.given]

    def rows(self, chunk: Chunk) -> Chunk | None:
        """The chunk's rows that have a target, or None if none has."""
        kept = with_target(chunk, self.target)
        chunk = {name: column.take(kept) for name, column in chunk.items()}
        return chunk if row_count(chunk) else None

    def codes(self, chunk: Chunk) -> tuple[Array, Array]:
        """The codes of the target and of the stratum."""
        target = strata = np.zeros(row_count(chunk), np.uint8)
        if self.target is not None:
            target = self.coders[self.target].codes(chunk[self.target])
        for name in self.given:
            strata = strata * np.int32(self.coders[name].size) + self.coders[name].codes(
                chunk[name]
            )
        return target, strata


class StreamedTable(Table):
    def __init__(
        self,
        source: Source,
        names: Sequence[Hashable],
        target: Hashable | None,
        given: Sequence[Hashable],
        overrides: Overrides,
        n_jobs: int | None,
    ) -> None:
        self._source, self._roles = source, Roles(target, given, {})
        if role_names := self._roles.names():
            _, _, found = self._summaries(role_names, False, n_jobs)
            for name, summary in zip(role_names, found, strict=True):
                what = "target" if name == target else "given column"
                self._roles.coders[name] = (
                    binned_coder(name, summary, overrides)
                    if isinstance(summary, Sketch)
                    else code_role(what, name, summary.columns[0], overrides, summary.counts)
                )
        strata = math.prod(self._roles.coders[name].size for name in given)
        if strata > MOST_STRATA:
            raise ValueError(
                f"the given columns' levels make {strata:,} combinations, and the limit for files "
                f"and Dask frames is {MOST_STRATA:,}; pass fewer columns or bins"
            )
        read, rows, self._found = self._summaries(names, True, n_jobs)
        super().__init__(names, rows, read - rows, n_jobs)
        pairs = zip(names, self._found, strict=True)
        self._coders = [coder_from(*pair, overrides, target is not None) for pair in pairs]
        for j, coder in enumerate(self._coders):
            self.record(j, coder)
        self.sizes[self.given] = strata
        if target is not None:
            self.target_treated_as, self.sizes[self.target] = self._roles.coders[target][:2]

    def _summaries(
        self, names: Sequence[Hashable], by_roles: bool, n_jobs: int | None
    ) -> tuple[int, int, list[Summary]]:
        first = functools.partial(_summarize, names, self._roles, by_roles, n_jobs)
        needed = list(dict.fromkeys([*names, *self._roles.names()]))
        found = self._source.reduce(needed, first, _merge_summaries, "Surveying columns")
        if found is None or not found[1]:
            raise no_rows(self._roles.target if found else None)
        return found[0], found[1], found[2]

    def scan(self, tiles: Sequence[Tile], score: Score[R], label: str | None = None) -> list[R]:
        results: dict[int, R] = {}
        passes: list[list[int]] = []
        cells = _PASS_CELLS
        for i, tile in enumerate(tiles):
            if (known := self._from_summaries(tile)) is not None:
                results[i] = score(tile, known)
                continue
            size = math.prod(int(np.sum(self.sizes[axis])) for axis in tile)
            if cells + size > _PASS_CELLS:
                passes, cells = [*passes, []], 0
            passes[-1].append(i)
            cells += size
        for batch in passes:
            chosen = [tiles[i] for i in batch]
            used = {j for tile in chosen for j in (*tile.firsts.tolist(), *tile.seconds.tolist())}
            coders = {
                j: (self.names[j], self._coders[j])
                for j in used
                if j < self.nothing and self.sizes[j] > 1
            }
            needed = [name for name, _ in coders.values()] + self._roles.names() or self.names[:1]
            count = functools.partial(_count, coders, self._roles, self.sizes, chosen, self.n_jobs)
            counts = self._source.reduce(needed, count, _add, label or "Counting")
            assert counts is not None
            scored = thread_map(
                lambda pair: score(*pair), list(zip(chosen, counts, strict=True)), self.n_jobs
            )
            results |= zip(batch, scored, strict=True)
        return [results[i] for i in range(len(tiles))]

    def _from_summaries(self, tile: Tile) -> Counts | Contingency | None:
        """The counts of features against the target and strata, if the first pass kept them."""
        found = [self._found[j] for j in tile.seconds]
        tallies = [summary for summary in found if isinstance(summary, Tally)]
        if tile.firsts[0] < self.nothing or len(tallies) < len(found):
            return None
        parts = []
        for j, (columns, counts) in zip(tile.seconds.tolist(), tallies, strict=True):
            roles = iter(column.values for column in columns[1:])
            codes = dict.fromkeys(
                range(self.nothing, self.given + 1), np.zeros(len(counts), np.uint8)
            )
            codes |= {role: next(roles) for role in (self.target, self.given) if self._has(role)}
            codes[j] = self._coders[j].codes(columns[0])
            axes = (int(tile.firsts[0]), tile.within, j)
            parts.append(
                Contingency.from_codes(
                    [Coded(codes[a], 0, int(self.sizes[a])) for a in axes], counts
                )
            )
        if is_sparse_tile(tile, self.sizes):
            return parts[0]
        table = np.concatenate([cells.to_array() for cells in parts], axis=2)
        return Counts(
            table, starts_of(self.sizes[tile.firsts]), starts_of(self.sizes[tile.seconds])
        )

    def _has(self, role: int) -> bool:
        return self._roles.target is not None if role == self.target else bool(self._roles.given)


def _summarize(
    names: Sequence[Hashable], roles: Roles, by_roles: bool, n_jobs: int | None, chunk: Chunk
) -> tuple[int, int, list[Summary]]:
    """The rows read and kept, and each column's summary."""
    kept, beside = roles.rows(chunk), []
    if kept is None:
        return row_count(chunk), 0, []
    if by_roles:
        wanted = (roles.target is not None, bool(roles.given))
        beside = [
            Column(codes) for codes, want in zip(roles.codes(kept), wanted, strict=True) if want
        ]
    found = thread_map(
        lambda name: summarize(kept[name], beside, most_numbers(len(names))), names, n_jobs
    )
    return row_count(chunk), row_count(kept), found


def _merge_summaries(a: Any, b: Any) -> tuple[int, int, list[Summary]]:
    merge = functools.partial(merge_summaries, limit=most_numbers(len(a[2]) or 1))
    both = list(map(merge, a[2], b[2])) if a[1] and b[1] else a[2] or b[2]
    return a[0] + b[0], a[1] + b[1], both


def _count(
    coders: dict[int, tuple[Hashable, Coder]],
    roles: Roles,
    sizes: Array,
    tiles: Sequence[Tile],
    n_jobs: int | None,
    chunk: Chunk,
) -> list[Counts | Contingency] | None:
    kept = roles.rows(chunk)
    if kept is None:
        return None
    features, rows = len(sizes) - 3, row_count(kept)
    matrix = np.zeros((features, rows), np.uint8)
    apart = dict(enumerate([np.zeros(rows, np.uint8), *roles.codes(kept)], features))
    codes = Codes(matrix, apart, sizes)
    thread_map(
        lambda j: codes.store(j, coders[j][1].codes(kept[coders[j][0]])), list(coders), n_jobs
    )
    if sum(len(tile.firsts) * len(tile.seconds) for tile in tiles) * rows > max(
        4 * matrix.size, 500_000
    ):
        codes.prepare_planes(tiles[0].within, n_jobs)
    return thread_map(codes.count, tiles, n_jobs)


def _add(first: list[Any], second: list[Any]) -> list[Any]:
    sums = [a.plus(b) for a, b in zip(first, second, strict=True)]
    if any(isinstance(part, Contingency) and len(part.counts) > MOST_OCCUPIED for part in sums):
        raise ValueError(
            f"two columns have more than {MOST_OCCUPIED:,} combinations of levels, the limit for "
            "files and Dask frames; leave out the columns with the most levels"
        )
    return sums
