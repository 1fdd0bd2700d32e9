"""What the readers of all formats share: their interface, their errors and temporary files."""

import bz2
import io
import lzma
import os
import re
import shutil
import tempfile
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from infotheory._base.checks import require
from infotheory._base.display import printable

#: The memory to aim for in a batch.
BATCH_BYTES = 2**25

#: Some rows of a file, as one array for each column.
Batch = Sequence[Any]


class UnreadableError(ValueError):
    """A library refused a file."""


class LeftOutLine(NamedTuple):
    """A line that holds something and is neither a row nor the header."""

    file: str
    line: int
    reason: str


class Reader(ABC):
    """The columns of one file."""

    #: Whether values come with their types. If not, batches are Arrow text without nulls.
    typed = False
    #: The options that its format has a use for, beside `missing_values` and `keep_case`.
    uses: tuple[str, ...] = ()
    names: list[str]
    #: About how much memory a whole row takes.
    row_bytes: float = 0

    def __init__(self, path: str, title: str) -> None:
        self.path = path
        #: What messages call the file.
        self.title = title
        #: Complete once `first_pass` has ended.
        self.left_out: list[LeftOutLine] = []
        #: Doubts about the file, as sentences for the user.
        self.notes: list[str] = []

    @abstractmethod
    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        """These columns of every row, in order. No batch is empty."""

    def first_pass(self, names: Sequence[str]) -> Iterator[Batch]:
        """Like `batches`, but checks the whole file on the way, and may give a row twice."""
        return self.batches(names)

    def batch_rows(self, columns: int) -> int:
        """How many rows fit in a batch, counting at least 8 bytes a value and 32 a row."""
        return max(1, int(BATCH_BYTES / max(self.row_bytes, 8 * columns, 32)))


class Scratch:
    """Makes temporary files, which last as long as it does."""

    def new_path(self) -> str:
        handle, path = tempfile.mkstemp(prefix="infotheory-")
        os.close(handle)
        weakref.finalize(self, _remove, path, os.getpid())
        return path

    def copy_of(self, stream: Any) -> str:
        with open(self.new_path(), "wb") as copy:
            shutil.copyfileobj(stream, copy)
        return copy.name


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner and os.path.exists(path):  # a forked child must leave it alone
        os.remove(path)


@contextmanager
def reading(title: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn the errors of Arrow and the system, and any other `errors`, into one line."""
    arrow = require("pyarrow", "pyarrow", "Reading a file")
    try:
        yield
    except UnicodeError:
        raise not_text(title) from None
    except (arrow.ArrowException, OSError, *errors) as error:
        cause = printable(re.sub(r"\n.*| Try auto.*", "", str(error), flags=re.DOTALL))
        raise UnreadableError(f"{title} cannot be read: {cause}") from None


def not_text(title: str) -> ValueError:
    return ValueError(
        f"{title} is not text in the expected encoding (UTF-8 by default); name the right one, "
        'such as encoding="cp1252" or "utf-16" (--encoding). If it is not text, unpack it or save '
        "it as CSV or Parquet"
    )


def signature(path: str) -> bytes:
    """The first bytes, which tell a format even where there is no name, as on standard input."""
    with open(path, "rb") as file:
        return file.read(16)


def compression(path: str) -> str | None:
    """The codec, if it is one that Arrow and DuckDB undo as they read."""
    start = signature(path)
    if start.startswith(b"\x1f\x8b"):
        return "gzip"
    return "zstd" if start.startswith(b"\x28\xb5\x2f\xfd") else None


def unpacked(path: str, title: str, scratch: Scratch) -> str:
    """The path itself or, for bz2 and xz, which are too slow to undo on each pass, a plain copy."""
    start = signature(path)
    is_bz2 = re.match(rb"BZh[1-9]1AY&SY", start)
    if not is_bz2 and not start.startswith(b"\xfd7zXZ\0"):
        return path
    unpack = bz2.BZ2File if is_bz2 else lzma.LZMAFile
    with reading(title, EOFError, lzma.LZMAError), unpack(path) as stream:
        return scratch.copy_of(stream)


@contextmanager
def open_text(path: str, title: str, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    with reading(title), open(path, "rb") as raw:
        import pyarrow as pa

        yield io.TextIOWrapper(pa.input_stream(raw, compression(path)), encoding or "utf-8-sig")
