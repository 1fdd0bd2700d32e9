"""Two tables as one, with a column that says which table each row came from.

Either may be in memory, in files or in Dask. Columns are brought to one type as they are read.
"""

import dataclasses
import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from infotheory._base.checks import position
from infotheory.data.columns import Column, as_ordered, is_a, read_column
from infotheory.data.encoding import concatenated, encode
from infotheory.data.frames import read_table, row_count
from infotheory.io.chunks import Chunk, Source, as_source

T = TypeVar("T")

#: What amounts are called, by the kind of their dtype.
_AMOUNTS = {"i": "numbers", "u": "numbers", "f": "numbers", "M": "dates", "m": "durations"}


@dataclasses.dataclass(frozen=True)
class _Origin:
    def __repr__(self) -> str:
        return "the table of origin"


#: The name of the added column, which is 0 in the first table. It equals no name of a user's.
ORIGIN = _Origin()


class MemorySource:
    """Columns in memory, as a source of one chunk."""

    def __init__(
        self, columns: Chunk, resolve: Callable[[Any, str], Hashable] | None = None
    ) -> None:
        self._columns = columns
        self._resolve = resolve
        self.names = list(columns)

    def resolve(self, name: Any, what: str) -> Hashable:
        if self._resolve is not None:
            return self._resolve(name, what)
        return self.names[position(what, name, self.names)]

    def whole(self) -> Chunk:
        return self._columns

    def reduce(
        self,
        names: Sequence[Hashable],
        summarize: Callable[[Chunk], T | None],
        merge: Callable[[T, T], T],
        label: str,
    ) -> T | None:
        if not row_count(self._columns):
            return None
        return summarize({name: self._columns[name] for name in names})


class ColumnType(NamedTuple):
    """How a column is held in one table."""

    #: "numbers", "dates", "durations" or "labels". None if every value is missing.
    kind: str | None
    #: None if it is held as positions in a list of labels.
    dtype: np.dtype[Any] | None
    categorical: bool

    @classmethod
    def of(cls, column: Column) -> "ColumnType":
        dtype = column.values.dtype if column.labels is None else None
        absent = column.missing()
        if absent is not None and absent.all():
            return cls(None, dtype, column.categorical)
        return cls(_kind(column), dtype, column.categorical)


class SharedType(NamedTuple):
    """How a column is held in both tables."""

    dtype: np.dtype[Any] | None
    categorical: bool
    #: Whether values are compared as they are written, since their kinds differ.
    as_text: bool

    @classmethod
    def of(cls, first: ColumnType, second: ColumnType) -> "SharedType":
        types = [own for own in (first, second) if own.kind is not None] or [first]
        categorical = any(own.categorical for own in types)
        as_text = len({own.kind for own in types}) > 1
        dtypes = [own.dtype for own in types if own.dtype is not None]
        if as_text or len(dtypes) < len(types):
            return cls(None, categorical, as_text)
        return cls(np.result_type(*dtypes), categorical, as_text)

    def convert(self, column: Column) -> Column:
        if self.dtype is None:
            if column.labels is None or self.as_text:
                column = _as_labels(column, self.as_text)
            return column._replace(categorical=self.categorical)
        absent = column.missing()
        if absent is not None and absent.all():
            return Column(np.zeros(len(absent), self.dtype), mask=absent)
        return column._replace(values=column.values.astype(self.dtype, copy=False))


class Part(NamedTuple):
    """What turns a chunk of one table into a chunk of both. Dask sends it to its workers."""

    origin: int
    types: Mapping[Hashable, SharedType]
    #: What to multiply the named columns by.
    scales: Mapping[Hashable, float]

    def convert(self, chunk: Chunk) -> Chunk:
        converted = {}
        for name, column in chunk.items():
            if name in self.scales:
                amounts = as_ordered(column) or column
                converted[name] = amounts._replace(values=amounts.values * self.scales[name])
            else:
                converted[name] = self.types[name].convert(column)
        converted[ORIGIN] = Column(np.full(row_count(chunk), self.origin, np.uint8))
        return converted


class StackedSource:
    """The rows of two sources, in the columns that `parts` have types for."""

    def __init__(self, sources: Sequence[Source], parts: Sequence[Part]) -> None:
        self._sources = sources
        self._parts = parts
        self._shared = list(parts[0].types)
        self.names = [*self._shared, ORIGIN]

    def resolve(self, name: Any, what: str) -> Hashable:
        if isinstance(name, _Origin):
            return ORIGIN
        own = self._sources[0].resolve(name, what)
        if own not in self._shared:
            raise ValueError(f"{what} {own!r} is excluded, or not in both tables; leave it out")
        return own

    def whole(self) -> Chunk | None:
        chunks = []
        for source, part in zip(self._sources, self._parts, strict=True):
            columns = source.whole()
            if columns is None:
                return None
            chunks.append(part.convert({name: columns[name] for name in self._shared}))
        return _one_after_another(*chunks)

    def reduce(
        self,
        names: Sequence[Hashable],
        summarize: Callable[[Chunk], T | None],
        merge: Callable[[T, T], T],
        label: str,
    ) -> T | None:
        # Even the origin alone needs one column to be read, for the number of rows.
        own_names = [name for name in names if name != ORIGIN] or self._shared[:1]
        summaries = []
        for source, part in zip(self._sources, self._parts, strict=True):
            summarize_part = functools.partial(_summarize_part, summarize, part)
            summary = source.reduce(own_names, summarize_part, merge, label)
            if summary is not None:
                summaries.append(summary)
        return functools.reduce(merge, summaries) if summaries else None


def any_source(name: str, data: Any, n_jobs: int | None = None) -> Source:
    """Any table as a source of chunks. A Polars query is run, and a small file parsed, once."""
    if is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    source = as_source(data)
    if source is None:
        return MemorySource(read_table(name, data, n_jobs))
    columns = source.whole()
    return source if columns is None else MemorySource(columns, source.resolve)


def column_types(source: Source, names: Sequence[Hashable]) -> dict[Hashable, ColumnType] | None:
    """The types of the named columns, or None if there are no rows."""
    return source.reduce(names, _types_in, _merge_types, "Reading types")


def gather(source: Source, names: Sequence[Hashable]) -> Chunk:
    """The named columns of a source, whole and in memory."""
    columns = source.reduce(list(dict.fromkeys(names)), dict, _one_after_another, "Reading")
    if columns is None:
        raise ValueError("data has no rows; pass at least one")
    return columns


def _types_in(chunk: Chunk) -> dict[Hashable, ColumnType]:
    return {name: ColumnType.of(column) for name, column in chunk.items()}


def _merge_types(
    first: dict[Hashable, ColumnType], second: dict[Hashable, ColumnType]
) -> dict[Hashable, ColumnType]:
    merged = {}
    for name, own in first.items():
        shared = SharedType.of(own, second[name])
        kind = "labels" if shared.as_text else own.kind or second[name].kind
        merged[name] = ColumnType(kind, shared.dtype, shared.categorical)
    return merged


def _summarize_part(summarize: Callable[[Chunk], T], part: Part, chunk: Chunk) -> T:
    return summarize(part.convert(chunk))


def _kind(column: Column) -> str:
    if column.labels is None:
        return _AMOUNTS.get(column.values.dtype.kind, "labels")
    # A few words among numbers, such as "<10", leave them numbers.
    others = [label for label in column.labels.tolist() if not isinstance(label, str)]
    amounts = as_ordered(read_column("labels", others)) if others else None
    return "labels" if amounts is None else _AMOUNTS[amounts.values.dtype.kind]


def _as_labels(column: Column, as_text: bool) -> Column:
    coded = encode(column)
    codes = coded.codes()
    used = np.flatnonzero(np.bincount(codes))
    labels = coded.labels_of(used)
    if as_text:
        labels = [None if label is None else _written(label) for label in labels]
    return read_column("labels", labels).take(used.searchsorted(codes))


def _written(label: Any) -> str:
    """The label as a file would have it, so that the code 7.0 is the code "7"."""
    is_whole_float = isinstance(label, float) and label.is_integer()
    if is_whole_float:
        return str(int(label))
    return str(label).removesuffix("T00:00:00").removesuffix(" 00:00:00")


def _one_after_another(first: Chunk, second: Chunk) -> Chunk:
    return {name: _concatenate(column, second[name]) for name, column in first.items()}


def _concatenate(first: Column, second: Column) -> Column:
    if first.labels is None or second.labels is None:
        return concatenated(first, second)
    if first.labels.tolist() != second.labels.tolist():
        return concatenated(first, second)
    return first._replace(values=np.concatenate([first.values, second.values]))  # keeps any order
