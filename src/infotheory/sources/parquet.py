"""Parquet files, whose columns have types already."""

import re
from collections.abc import Sequence
from typing import Any

from infotheory.sources.scans import Scan, connect, reading

_SOURCE = "read_parquet($1, hive_partitioning = false)"


class Parquet(Scan):
    def __init__(self, path: str, title: str) -> None:
        super().__init__(path, title)
        with reading(title), open(path, "rb") as raw:
            import pyarrow.parquet as pq

            file = pq.ParquetFile(raw)  # DuckDB would rename "a" beside "A", and hide duplicates
        fields, metadata = list(file.schema_arrow), file.metadata
        self.names = [f.name for f in fields if not re.fullmatch(r"__index_level_\d+__", f.name)]
        self.positions = {field.name: i for i, field in enumerate(fields, 1)}
        described = self.run(f"SELECT column_type FROM (DESCRIBE FROM {_SOURCE})")
        stored = [kind for batch in described for kind in batch[0].to_pylist()]
        #: The SQL type to read each column as, but for columns of nothing but nulls.
        self.types = {
            field.name: _plain(kind)
            for field, kind in zip(fields, stored, strict=True)
            if str(field.type) != "null"
        }
        if metadata.num_rows:
            group = metadata.row_group(0)
            self.row_bytes = group.total_byte_size / max(group.num_rows, 1)

    def query(self, names: Sequence[str]) -> tuple[str, list[Any]]:
        columns = [f"#{self.positions[n]}::{self.types.get(n, 'VARCHAR')}" for n in names]
        return f"SELECT {', '.join(columns)} FROM {_SOURCE}", []


def _plain(kind: str) -> str:
    """The nearest type that NumPy or a label can hold. Lists and records become their text."""
    if decimal := re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", kind):
        digits, scale = map(int, decimal.groups())
        return "DOUBLE" if scale else "BIGINT" if digits <= 18 else "VARCHAR"
    return kind if re.fullmatch(r"[A-Z_ ]+", kind) and "HUGEINT" not in kind else "VARCHAR"


def share_types(files: Sequence[Parquet]) -> None:
    """Give each column the one type that holds its values in all the files."""
    shared = {}
    for name in files[0].names:
        kinds = sorted({file.types[name] for file in files if name in file.types})
        if len(kinds) > 1:
            with reading(f"column {name!r}, whose type differs between files,"), connect() as db:
                nulls = ", ".join(f"NULL::{kind}" for kind in kinds)
                kinds = [_plain(db.execute(f"SELECT typeof(coalesce({nulls}))").fetchone()[0])]
        if kinds:
            shared[name] = kinds[0]
    for file in files:
        file.types = shared
