"""Batches from a DuckDB query on one file.

Paths and keys enter a query as variables, and columns by position, so nothing in a file is SQL.
"""

import glob
from collections.abc import Iterator, Mapping
from typing import Any

from infotheory._base.checks import require
from infotheory._base.threads import thread_count
from infotheory.io import readers
from infotheory.io.readers import Batch, Reader, reading


def query(reader: Reader, sql: str, variables: Mapping[str, Any], rows: int) -> Iterator[Batch]:
    """Stream the result of `sql`, in which getvariable() gives `variables` and the 'path'."""
    duckdb = require("duckdb", "duckdb", "Reading this file")
    try:
        with reading(reader.title, duckdb.Error), connect() as connection:
            # Given parameters directly, sql() would hold the whole result in memory.
            for name, value in {"path": glob.escape(reader.path), **variables}.items():
                connection.execute(f"SET VARIABLE {name} = $1", [value])
            result = connection.sql(sql)
            stream = getattr(result, "to_arrow_reader", None) or result.fetch_arrow_reader
            for batch in stream(rows):
                if len(batch):
                    yield batch.columns
    except RuntimeError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):  # DuckDB wraps Ctrl-C
            raise KeyboardInterrupt from None
        raise


def connect() -> Any:
    """A database that fetches no extension, spills nothing and keeps no file in memory."""
    import duckdb

    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": "",
        "enable_external_file_cache": False,
        "threads": thread_count(None),
    }
    connection = duckdb.connect(config=settings)
    # Room for a batch lets DuckDB's threads read ahead while the caller works on the last one.
    connection.execute(f"SET streaming_buffer_size = '{readers.BATCH_BYTES}B'")
    return connection.execute("SET enable_progress_bar = false")
