"""Parquet and Feather files, whose columns have Arrow types already."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from infotheory._base.threads import thread_count
from infotheory.io.readers import Batch, Reader, reading

#: What pandas and Dask call an index that has no name.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")
#: A decimal of no more digits always fits in 64 bits.
_INT64_DIGITS = 18
#: A column that takes fewer bytes a value on disk has few distinct values.
_REPETITIVE_BYTES = 3
#: The size of a decoded row is measured on this many, in each of a few row groups.
_PROBE_ROWS = 256
_PROBE_GROUPS = 4


class ColumnarReader(Reader):
    typed = True

    def _describe(self, schema: Any) -> None:
        self.names = [name for name in schema.names if not _UNNAMED_INDEX.fullmatch(name)]
        #: The Arrow type to read each column as.
        self.types = {field.name: self._plain_type(field.name, field.type) for field in schema}

    @abstractmethod
    def _stored(self, names: Sequence[str]) -> Iterator[Any]:
        """Arrow record batches that have at least these columns, as the file has them."""

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        with reading(self.title):
            for batch in filter(len, self._stored(names)):
                yield [_cast(batch[name], self.types[name]) for name in names]

    def _plain_type(self, name: str, kind: Any) -> Any:
        """The nearest type that NumPy or a label can hold. Lists and records become their text."""
        import pyarrow as pa

        kind = getattr(kind, "storage_type", kind)
        if pa.types.is_dictionary(kind):
            return self._plain_type(name, kind.value_type)
        if pa.types.is_decimal(kind):
            if kind.scale:
                return pa.float64()
            fits = kind.precision <= _INT64_DIGITS or self._fits_int64(name)
            return pa.int64() if fits else pa.string()
        return pa.string() if pa.types.is_nested(kind) or "string" in str(kind) else kind

    def _fits_int64(self, name: str) -> bool:
        """By the values, since databases declare 38 digits for any whole number."""
        import pyarrow as pa

        try:
            for batch in self._stored([name]):
                batch[name].cast(pa.int64())
        except pa.ArrowInvalid:
            return False
        return True


class ParquetReader(ColumnarReader):
    def __init__(self, path: str, title: str) -> None:
        super().__init__(path, title)
        #: Columns that stay dictionary-encoded, which spares decoding and encoding them again.
        self._repetitive: list[str] = []
        with reading(title):
            with self._open() as file:
                schema = file.schema_arrow
                metadata = file.metadata
            groups = range(metadata.num_row_groups)
            groups = groups[:: max(1, len(groups) // _PROBE_GROUPS)]
            if metadata.num_rows:
                # Asking for a dictionary where there is one already would drop its order.
                plain = {f.name for f in schema if not str(f.type).startswith("dictionary")}
                self._repetitive = _repetitive_columns(metadata.row_group(0), plain)
                self.row_bytes = max(map(self._decoded_row_bytes, groups))
            self._describe(schema)

    def _open(self) -> Any:
        import pyarrow as pa
        import pyarrow.parquet as pq

        return pq.ParquetFile(
            pa.OSFile(self.path),
            read_dictionary=self._repetitive,
            buffer_size=2**16,  # so that a large row group is not held whole
            pre_buffer=False,
            coerce_int96_timestamp_unit="us",  # nanoseconds wrap around after the year 2262
        )

    def _decoded_row_bytes(self, index: int) -> float:
        """The size on disk says little about text, which a dictionary can shrink a thousandfold."""
        with self._open() as file:
            group = file.metadata.row_group(index)
            size: float = group.total_byte_size / max(group.num_rows, 1)
            unsized = [
                field.name
                for field in file.schema_arrow
                if re.search("string|binary|list", str(field.type))
                and not str(field.type).startswith("dictionary")
            ]
            if unsized and group.num_rows:
                probe = next(file.iter_batches(_PROBE_ROWS, [index], unsized, use_threads=False))
                size = max(size, probe.nbytes / len(probe))
        return size

    def _stored(self, names: Sequence[str]) -> Iterator[Any]:
        threaded = thread_count(None) > 1
        with self._open() as file:
            rows = self.batch_rows(len(names))
            yield from file.iter_batches(rows, columns=names, use_threads=threaded)


def _repetitive_columns(group: Any, names: set[str]) -> list[str]:
    return [
        column.path_in_schema
        for column in map(group.column, range(group.num_columns))
        if column.total_uncompressed_size < _REPETITIVE_BYTES * column.num_values
        and column.path_in_schema in names
    ]


class FeatherReader(ColumnarReader):
    def __init__(self, path: str, title: str) -> None:
        import pyarrow as pa

        super().__init__(path, title)
        with reading(title), pa.OSFile(path) as source:
            self._describe(pa.ipc.open_file(source).schema)

    def _stored(self, names: Sequence[str]) -> Iterator[Any]:
        import pyarrow as pa

        rows = self.batch_rows(len(names))
        with pa.memory_map(self.path) as source:
            file = pa.ipc.open_file(source)
            for batch in map(file.get_batch, range(file.num_record_batches)):
                for start in range(0, len(batch), rows):
                    yield batch.slice(start, rows)


def _cast(array: Any, kind: Any) -> Any:
    import pyarrow as pa

    array = getattr(array, "storage", array)
    if pa.types.is_nested(array.type):
        return pa.array([None if v is None else str(v) for v in array.to_pylist()], kind)
    if array.type == kind:
        return array
    is_dictionary = pa.types.is_dictionary(array.type)
    if is_dictionary and kind in (array.type.value_type, pa.string(), pa.binary()):
        return array
    if pa.types.is_decimal(array.type) and pa.types.is_floating(kind):
        # Parsing gives the nearest float, and a direct cast may not.
        array = array.cast(pa.string())
    return array.cast(kind)


def share_types(files: Sequence[ColumnarReader]) -> None:
    """Give each column the one type that holds its values in all the files."""
    import pyarrow as pa

    for name in files[0].names:
        kinds = {file.types[name] for file in files}
        if len(kinds) > 1:
            schemas = [pa.schema({name: kind}) for kind in kinds]
            with reading(f"column {name!r}, whose type differs between files,"):
                shared = pa.unify_schemas(schemas, promote_options="permissive")[0].type
            for file in files:
                file.types[name] = shared
