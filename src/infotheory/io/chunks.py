"""Tables that come a chunk at a time, and the one way to work on them: map, then merge."""

import itertools
import os
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

from infotheory._base.progress import Progress
from infotheory._base.threads import read_ahead
from infotheory.data.columns import Column, is_a

if TYPE_CHECKING:
    from infotheory.io.files import File

T = TypeVar("T")
Chunk = dict[Hashable, Column]


class Source(Protocol):
    @property
    def names(self) -> Sequence[Hashable]: ...

    def resolve(self, name: Any, what: str) -> Hashable:
        """The column that the user's `name` means."""

    def whole(self) -> Chunk | None:
        """All the columns, if the table is small enough to be a single chunk."""

    def reduce(
        self,
        names: Sequence[Hashable],
        summarize: Callable[[Chunk], T | None],
        merge: Callable[[T, T], T],
        label: str,
    ) -> T | None:
        """Merge the summaries of the chunks that have rows. None is the summary of nothing."""


class FileSource:
    """A file's chunks, read one ahead. With `warn`, its notes are given as a warning."""

    def __init__(self, file: "File", warn: bool = False) -> None:
        self._file = file
        self._warn = warn
        self.names = file.names

    def resolve(self, name: Any, what: str) -> Hashable:
        return self._file.resolve(name, what)

    def _chunks(self, names: Sequence[Hashable]) -> Iterator[Chunk]:
        chunks = self._file.chunks(map(str, names))
        if self._warn and self._file.notes:
            warnings.warn(". ".join(self._file.notes), stacklevel=2)
        self._warn = False
        return cast(Iterator[Chunk], chunks)

    def whole(self) -> Chunk | None:
        from infotheory.io import readers

        if sum(map(os.path.getsize, self._file.paths)) > readers.BATCH_BYTES // 2:
            return None
        first, *more = itertools.islice(self._chunks(self.names), 2)
        return None if more else first

    def reduce(
        self,
        names: Sequence[Hashable],
        summarize: Callable[[Chunk], T | None],
        merge: Callable[[T, T], T],
        label: str,
    ) -> T | None:
        stream = self._chunks(names)
        # Merging equal numbers of chunks keeps the work near linear when summaries keep growing.
        merged: list[tuple[int, T]] = []
        with Progress(f"{label}, rows read", None) as progress:
            rows = 0
            for chunk in read_ahead(stream):
                summary = summarize(chunk)
                rows += len(chunk[names[0]].values)
                progress.show(rows)
                if summary is None:
                    continue
                chunks = 1
                while merged and merged[-1][0] == chunks:
                    _, earlier = merged.pop()
                    summary = merge(earlier, summary)
                    chunks *= 2
                merged.append((chunks, summary))
        result = None
        for _, summary in reversed(merged):
            result = summary if result is None else merge(summary, result)
        return result


def as_source(data: Any) -> Source | None:
    """A path, a `File` or a Dask frame as a source of chunks; None for anything else."""
    if is_a(data, "infotheory.io.stacked", "StackedSource"):
        return cast(Source, data)
    if isinstance(data, str | os.PathLike):
        from infotheory.io.files import File

        return FileSource(File(data), warn=True)  # the caller has no File to ask for its notes
    if is_a(data, "infotheory.io.files", "File"):
        return FileSource(data)
    if is_a(data, "dask.dataframe", "DataFrame"):
        from infotheory.io.dask import DaskSource

        return DaskSource(data)
    return None
