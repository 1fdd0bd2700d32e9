"""One file streamed as Arrow batches, by default from a DuckDB query.

Paths and keys enter a query as parameters and columns by position, so nothing in a file is SQL.
"""

import glob
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from infotheory._base.checks import require
from infotheory._base.display import printable
from infotheory._base.threads import thread_count

#: The size to aim for in a batch.
BATCH_BYTES = 2**25


class UnreadableError(ValueError):
    """DuckDB, Arrow or a decompressor refused a file."""


class Scan:
    """The columns of one file."""

    names: list[str]
    #: About how much memory a whole row takes.
    row_bytes: float = 0

    def __init__(self, path: str, title: str) -> None:
        self.path = path
        #: What messages call the file.
        self.title = title

    def query(self, names: Sequence[str]) -> tuple[str, list[Any]]:
        """SQL that selects these columns, and its parameters from $2 on. $1 is the path."""
        raise NotImplementedError

    def batches(self, names: Sequence[str]) -> Iterator[Any]:
        rows = max(1, int(BATCH_BYTES / max(self.row_bytes, 8 * len(names), 32)))
        return self.run(*self.query(names), rows)

    def run(self, sql: str, parameters: Sequence[Any] = (), rows: int = 2048) -> Iterator[Any]:
        with reading(self.title), connect() as connection:
            # Given parameters directly, sql() would hold the whole result in memory.
            for i, value in enumerate([glob.escape(self.path), *parameters], 1):
                connection.execute(f"SET VARIABLE v{i} = $1", [value])
            result = connection.sql(re.sub(r"\$(\d)", r"getvariable('v\1')", sql))
            reader = getattr(result, "to_arrow_reader", None) or result.fetch_arrow_reader
            yield from filter(len, reader(rows))


def connect() -> Any:
    """A database that fetches no extension, spills nothing and keeps no file in memory."""
    settings = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": "",
        "enable_external_file_cache": False,
        "threads": thread_count(None),
    }
    connection = require("duckdb", "duckdb", "Reading a file").connect(config=settings)
    # Room for a batch lets DuckDB's threads read ahead while the caller works on the last one.
    connection.execute(f"SET streaming_buffer_size = '{BATCH_BYTES}B'")
    return connection.execute("SET enable_progress_bar = false")


@contextmanager
def reading(title: str) -> Iterator[None]:
    """Turn the readers' errors into one line about the file."""
    duckdb, arrow = (require(name, name, "Reading a file") for name in ("duckdb", "pyarrow"))
    try:
        yield
    except UnicodeError:
        raise not_text(title) from None
    except (duckdb.Error, arrow.ArrowException, OSError) as error:
        cause = printable(re.sub(r"\n.*| Try auto.*", "", str(error), flags=re.DOTALL))
        raise UnreadableError(f"{title} cannot be read: {cause}") from None


def not_text(title: str) -> ValueError:
    return ValueError(
        f"{title} is not text in the expected encoding (UTF-8 by default); name the right one, "
        'such as encoding="cp1252" or "utf-16" (--encoding)'
    )


def signature(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(4)


def compression(path: str) -> str | None:
    """Told by content, since standard input has no name."""
    start = signature(path)
    return "gzip" if start[:2] == b"\x1f\x8b" else "zstd" if start == b"\x28\xb5\x2f\xfd" else None


@contextmanager
def open_text(path: str, title: str, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    with reading(title):
        import pyarrow as pa

        with open(path, "rb") as raw:
            yield io.TextIOWrapper(pa.input_stream(raw, compression(path)), encoding or "utf-8-sig")
