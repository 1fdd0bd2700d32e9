"""Parquet files, whose columns have types already.

Arrow reads them: it keeps text dictionary-encoded, and is several times faster than streaming the
same columns out of DuckDB.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from infotheory._base.threads import thread_count
from infotheory.io import scans
from infotheory.io.scans import Scan, reading


class Parquet(Scan):
    def __init__(self, path: str, title: str) -> None:
        super().__init__(path, title)
        with reading(title), self._open() as file:
            fields, metadata = list(file.schema_arrow), file.metadata
        self.names = [f.name for f in fields if not re.fullmatch(r"__index_level_\d+__", f.name)]
        #: The Arrow type to read each column as.
        self.types = {field.name: _plain(field.type) for field in fields}
        self._repetitive = []
        if metadata.num_rows:
            group = metadata.row_group(0)
            self.row_bytes = group.total_byte_size / max(group.num_rows, 1)
            columns = map(group.column, range(group.num_columns))
            small = (c for c in columns if c.total_uncompressed_size < 3 * c.num_values)
            self._repetitive = [c.path_in_schema for c in small if c.path_in_schema in self.types]

    def _open(self, dictionaries: Sequence[str] = ()) -> Any:
        import pyarrow as pa
        import pyarrow.parquet as pq

        # With a buffer, a large row group is not held whole.
        options = {"read_dictionary": dictionaries, "buffer_size": 2**16, "pre_buffer": False}
        return pq.ParquetFile(pa.OSFile(self.path), **options)

    def batches(self, names: Sequence[str]) -> Iterator[Any]:
        rows = max(1, int(scans.BATCH_BYTES / max(self.row_bytes, 8 * len(names), 32)))
        with reading(self.title), self._open(self._repetitive) as file:
            for batch in file.iter_batches(rows, columns=names, use_threads=thread_count(None) > 1):
                if len(batch):
                    yield [_cast(batch[name], self.types[name]) for name in names]


def _plain(kind: Any) -> Any:
    """The nearest type that NumPy or a label can hold. Lists and records become their text."""
    import pyarrow as pa

    types = pa.types
    kind = getattr(kind, "storage_type", kind)
    if types.is_dictionary(kind):
        return _plain(kind.value_type)
    if types.is_decimal(kind):
        return pa.float64() if kind.scale else pa.int64() if kind.precision <= 18 else pa.string()
    return pa.string() if types.is_nested(kind) or "string" in str(kind) else kind


def _cast(array: Any, kind: Any) -> Any:
    import pyarrow as pa

    array = getattr(array, "storage", array)
    if pa.types.is_nested(array.type):
        return pa.array([None if v is None else str(v) for v in array.to_pylist()], kind)
    if array.type == kind or (pa.types.is_dictionary(array.type) and kind == pa.string()):
        return array
    if pa.types.is_decimal(array.type) and pa.types.is_floating(kind):
        array = array.cast(
            pa.string()
        )  # parsing gives the nearest float, and a direct cast may not
    return array.cast(kind)


def share_types(files: Sequence[Parquet]) -> None:
    """Give each column the one type that holds its values in all the files."""
    import pyarrow as pa

    shared = {}
    for name in files[0].names:
        schemas = [pa.schema({name: kind}) for kind in {file.types[name] for file in files}]
        with reading(f"column {name!r}, whose type differs between files,"):
            shared[name] = pa.unify_schemas(schemas, promote_options="permissive")[0].type
    for file in files:
        file.types = shared
