"""An encoded table, wherever its rows are, and the tiles that its pairs are counted in."""

import abc
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit_name
from infotheory.counts.contingency import Contingency
from infotheory.tables.engine.pairs import MOST_CELLS, TILE_CELLS, Counts, Tile, groups_of
from infotheory.tables.treatment import Coder

if TYPE_CHECKING:
    import pandas as pd

R = TypeVar("R")
Score = Callable[[Tile, Counts | Contingency], R]


class Table(abc.ABC):
    """Features numbered from 0, then three more columns: `nothing`, `target` and `given`.

    Each of those that is not in use is constant.
    """

    def __init__(
        self, names: Sequence[Hashable], rows: int, left_out: int, n_jobs: int | None
    ) -> None:
        self.names, self.rows, self.left_out, self.n_jobs = list(names), rows, left_out, n_jobs
        self.nothing, self.target, self.given = range(len(names), len(names) + 3)
        self.features = np.arange(len(names))
        #: The number of codes of every column. Some may not occur.
        self.sizes = np.ones(len(names) + 3, np.int64)
        self.treated_as = np.empty(len(names), object)
        self.levels, self.missing = np.zeros((2, len(names)), np.int64)
        self.target_treated_as: str | None = None

    def record(self, j: int, coder: Coder) -> None:
        self.treated_as[j], self.sizes[j], self.levels[j], self.missing[j] = coder[:4]

    @abc.abstractmethod
    def scan(self, tiles: Sequence[Tile], score: Score[R], label: str | None = None) -> list[R]:
        """`score` of each tile's counts."""

    def expect_pairs(self, within: int, each: int) -> None:  # noqa: B027
        """Announce that every feature will be counted against about `each` others."""

    def against(
        self, first: int, within: int, score: Score[Any], label: str | None = None
    ) -> Array:
        """The arrays that `score` gives for `first` against every feature, with features last."""
        levels = TILE_CELLS // int(self.sizes[first] * self.sizes[within])
        groups = groups_of(self.features, self.sizes, levels, self._most_columns(first, within))
        tiles = list(self._small(Tile(np.array([first]), group, within) for group in groups))
        scores = np.concatenate(self.scan(tiles, score, label), axis=-1)
        return np.asarray(scores[..., np.concatenate([tile.seconds for tile in tiles]).argsort()])

    def _most_columns(self, first: int, within: int) -> int:
        return len(self.names)

    def all_pairs(self, within: int) -> list[Tile]:
        """Tiles that hold every pair of features. One with equal lists holds each pair twice."""
        self.expect_pairs(within, len(self.names) // 2)
        levels = int(math.sqrt(TILE_CELLS / math.sqrt(self.sizes[within])))
        groups = list(groups_of(self.features, self.sizes, levels, len(self.names)))
        return list(
            self._small(Tile(a, b, within) for i, a in enumerate(groups) for b in groups[i:])
        )

    def _small(self, tiles: Iterable[Tile]) -> Iterator[Tile]:
        """The tiles, with any that is too large for one table taken apart into its pairs."""
        for firsts, seconds, within in tiles:
            cells = float(self.sizes[firsts].sum()) * self.sizes[seconds].sum() * self.sizes[within]
            if cells <= MOST_CELLS:
                yield Tile(firsts, seconds, within)
                continue
            for i in range(len(firsts)):
                for j in range(i if firsts is seconds else 0, len(seconds)):
                    yield Tile(firsts[i : i + 1], seconds[j : j + 1], within)

    def treatments(self) -> dict[str, Array]:
        return {"treated_as": self.treated_as, "levels": self.levels, "missing": self.missing}

    def index(self, columns: Array, name: str | None = "feature") -> "pd.Index":
        import pandas as pd

        return pd.Index([self.names[j] for j in columns], name=name, tupleize_cols=False)

    def annotated(self, frame: "pd.DataFrame", base: float) -> "pd.DataFrame":
        """`frame`, with what was done to the table in its `attrs`."""
        frame.attrs = {"unit": unit_name(base), "rows": self.rows}
        if self.target_treated_as is not None:
            frame.attrs["rows_without_target"] = self.left_out
            frame.attrs["target_treated_as"] = self.target_treated_as
        unusual = np.flatnonzero((self.sizes[: len(self.names)] == 1) & (self.levels > 1))
        frame.attrs["identifiers"] = [self.names[j] for j in unusual]
        return frame
