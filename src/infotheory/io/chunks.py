"""Tables that come a chunk at a time, and the one way to work on them: map, then merge."""

import os
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol, TypeVar

from infotheory._base.progress import Progress
from infotheory._base.threads import read_ahead
from infotheory.data.columns import Column, is_a

T = TypeVar("T")
Chunk = dict[Hashable, Column]


class Source(Protocol):
    @property
    def names(self) -> Sequence[Hashable]: ...

    def resolve(self, name: Any, what: str) -> Hashable:
        """The column that the user's `name` means."""

    def reduce(
        self,
        names: Sequence[Hashable],
        summarize: Callable[[Chunk], T | None],
        merge: Callable[[T, T], T],
        label: str,
    ) -> T | None:
        """Merge the summaries of the chunks that have rows. None is the summary of nothing."""


class FileSource:
    def __init__(self, file: Any) -> None:
        self._file = file
        self.names, self.resolve = file.names, file.resolve

    def reduce(
        self,
        names: Sequence[Hashable],
        summarize: Callable[[Chunk], T | None],
        merge: Callable[[T, T], T],
        label: str,
    ) -> T | None:
        # Merging equal numbers of chunks keeps the work near linear when summaries keep growing.
        merged: list[tuple[int, T]] = []
        with Progress(f"{label}, rows read", None) as progress:
            rows = 0
            for chunk in read_ahead(self._file.chunks(names)):
                chunks, summary = 1, summarize(chunk)
                rows += len(chunk[names[0]].values)
                progress.show(rows)
                if summary is None:
                    continue
                while merged and merged[-1][0] == chunks:
                    chunks, summary = 2 * chunks, merge(merged.pop()[1], summary)
                merged.append((chunks, summary))
        result = None
        for _, summary in reversed(merged):
            result = summary if result is None else merge(summary, result)
        return result


def as_source(data: Any) -> Source | None:
    """A path, a `File` or a Dask frame as a source of chunks; None for anything else."""
    if isinstance(data, str | os.PathLike):
        from infotheory.io.files import File

        return FileSource(File(data))
    if is_a(data, "infotheory.io.files", "File"):
        return FileSource(data)
    if is_a(data, "dask.dataframe", "DataFrame"):
        from infotheory.io.dask import DaskSource

        return DaskSource(data)
    return None
