"""A table in one or more local files."""

import dataclasses
import glob
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_unique, position
from infotheory._base.display import printable
from infotheory.data.columns import Column, read_column
from infotheory.data.encoding import concatenated
from infotheory.io.cells import Cells, clean
from infotheory.io.delimited import Delimited
from infotheory.io.options import Options
from infotheory.io.parquet import Parquet, share_types
from infotheory.io.records import Records
from infotheory.io.scans import Scan, UnreadableError, open_text, signature
from infotheory.io.spreadsheets import export_sheet

if TYPE_CHECKING:
    import pandas as pd


class File:
    """A table in delimited text, Parquet, JSON Lines or a workbook, read whole or in chunks.

    An option that is None is worked out from the file. Where the file could be read in two ways,
    a ValueError names the option that settles it.

    Parameters
    ----------
    path : str, path or binary file object
        A local file, or a glob of files with the same columns. Text may be gzip or zstd.
    encoding : str
        Of text that is not UTF-8.
    delimiter : str
        The character between cells.
    decimal : "." or ","
        The decimal mark.
    header : bool
        Whether the first row is names. Without, columns are column1, column2 and so on.
    missing_values : list of str
        The cells that are missing, beside empty ones. Replaces the usual markers.
    sheet : str or int
        A workbook's sheet, by name or by number from 1.
    date_order : "dmy" or "mdy"
        How to read 01/02/2024.
    skip_lines : list of int
        Lines to leave out, numbered from 1.
    footer : int
        How many rows at the end to leave out.

    Examples
    --------
    >>> import io
    >>> File(io.BytesIO(b"Doses\\n\\ndrug;mg\\nA;0,5\\nB;?\\n")).read()
      drug   mg
    0    A  0.5
    1    B  NaN
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | IO[bytes],
        *,
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        header: bool | None = None,
        missing_values: Iterable[str] | None = None,
        sheet: str | int | None = None,
        date_order: str | None = None,
        skip_lines: Iterable[int] | None = None,
        footer: int | None = None,
    ) -> None:
        markers = None if missing_values is None else [str(x) for x in _listed(missing_values)]
        self._options = Options(
            encoding=encoding,
            delimiter="\t" if delimiter in ("\\t", "tab") else delimiter,
            decimal=decimal,
            header=header,
            missing_values=markers,
            sheet=sheet,
            date_order=date_order,
            skip_lines=frozenset(() if skip_lines is None else _listed(skip_lines)),
            footer=footer,
        )
        self._scratch = _Scratch()
        if isinstance(path, str | os.PathLike):
            self._title = printable(os.fspath(path))
            self._paths = {printable(p): self._seekable(p) for p in _locate(os.fspath(path))}
        elif hasattr(path, "read") and isinstance(path.read(0), bytes):
            self._title = "the input"
            self._paths = {self._title: self._spool(path)}
        else:
            raise TypeError(
                f"path is of type {type(path).__name__}; pass a path or a binary file object"
            )

    def __repr__(self) -> str:
        return f"<File {self._title}>"

    @cached_property
    def names(self) -> list[str]:
        """The columns' names, in the order of the first file."""
        return list(self._scans[0].names)

    def resolve(self, name: Any, what: str = "column") -> str:
        """The column that `name` means, whatever its letter case and padding."""
        if isinstance(name, str) and name not in self.names:
            alike = [n for n in self.names if clean(n).casefold() == clean(name).casefold()]
            if len(alike) == 1:
                return alike[0]
        return self.names[position(what, name, self.names)]

    def chunks(self, names: Iterable[str] | None = None) -> Iterator[dict[str, Column]]:
        """The rows in order, a bounded number at a time. Each chunk has labels of its own."""
        chosen = (
            self.names if names is None else [*dict.fromkeys(map(self.resolve, _listed(names)))]
        )
        if not chosen:
            raise ValueError("names is empty; pass at least one column, or None for all")
        readers, empty = self._readers(chosen), True
        for scan in self._scans:
            for batch in scan.batches(chosen):
                empty = False
                yield {name: readers[i](batch[i]) for i, name in enumerate(chosen)}
        if empty:
            raise ValueError(f"{self._title} has column names but no rows; pass a file with data")

    def read(self, names: Iterable[str] | None = None) -> "pd.DataFrame":
        """The whole table in memory. Integers and booleans with gaps get nullable dtypes."""
        chunks = list(self.chunks(names))
        import pandas as pd

        return pd.DataFrame(
            {name: _for_pandas(concatenated(*(c[name] for c in chunks))) for name in chunks[0]}
        )

    def _spool(self, stream: IO[bytes]) -> str:
        with open(self._scratch(), "wb") as copy:
            shutil.copyfileobj(stream, copy)
        return copy.name

    def _seekable(self, path: str) -> str:
        if os.path.isfile(path):
            return os.path.abspath(path)
        with open(path, "rb") as pipe:
            return self._spool(pipe)

    def _open(self, path: str, title: str) -> Scan:
        options, start = self._options, signature(path)
        if start == b"PAR1":
            return Parquet(path, title)
        if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            export_sheet(path, title, options, copy := self._scratch())
            options = dataclasses.replace(options, encoding=None, delimiter=",")
            return Delimited(copy, title, options, self._scratch)
        with open_text(path, title, options.encoding) as text:
            json = re.match(r'\s*(\[\s*)?\{\s*("(\\.|[^"\\])*"\s*:|\})', text.read(4096))
        if json or re.search(r"\.(jsonl|ndjson)(\.\w+)?$", title, re.IGNORECASE):
            array = bool(json and json[1])
            return Records(path, title, options.encoding, self._scratch, array)
        return Delimited(path, title, options, self._scratch)

    @cached_property
    def _scans(self) -> list[Scan]:
        scans = [self._open(path, title) for title, path in self._paths.items()]
        first = scans[0]
        for scan in scans:
            if not scan.names:
                raise ValueError(f"{scan.title} is empty; pass a file with a table in it")
            check_unique(f"{scan.title}, among its column names,", scan.names)
            if isinstance(scan, Parquet) != isinstance(first, Parquet):
                raise ValueError(f"{self._title} matches Parquet and other files; pass one kind")
            if odd := sorted(set(scan.names) ^ set(first.names)):
                raise ValueError(
                    f"only one of {first.title} and {scan.title} has column {odd[0]!r}; pass "
                    "files with the same columns"
                )
        if typed := [scan for scan in scans if isinstance(scan, Parquet)]:
            share_types(typed)
        return scans

    @cached_property
    def _cells(self) -> dict[str, Cells]:
        """What each column of text holds, from one pass over all of it."""
        columns = {name: Cells(name, self._options) for name in self.names}

        def survey(scan: Scan) -> None:
            batch = None
            for batch in scan.batches(self.names):
                for column, cells in zip(columns.values(), batch.columns, strict=True):
                    column.see(cells)
            if batch is not None and isinstance(scan, Delimited):
                scan.check_last_row([cells[-1].as_py() for cells in batch.columns])

        for scan in self._scans:
            try:
                survey(scan)
            except UnreadableError:
                if not isinstance(scan, Delimited):
                    raise
                scan.tidy()
                survey(scan)
        return columns

    def _readers(self, names: Sequence[str]) -> list[Callable[[Any], Column]]:
        first = self._scans[0]
        if isinstance(first, Parquet):
            return [partial(read_column, f"column {name!r}") for name in names]
        styles = [list(column.styles()) for column in self._cells.values()]
        marks = [mark for mark in ".," if [mark] in styles]
        semicolons = isinstance(first, Delimited) and first.delimiter == ";"
        return [self._cells[name].reader(self._title, marks, semicolons) for name in names]


class _Scratch:
    """Makes temporary files, which last as long as it does."""

    def __call__(self) -> str:
        handle, path = tempfile.mkstemp(prefix="infotheory-")
        os.close(handle)
        weakref.finalize(self, _remove, path, os.getpid())
        return path


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner and os.path.exists(path):  # a forked child must leave it alone
        os.remove(path)


def _listed(values: Any) -> list[Any]:
    return [values] if np.isscalar(values) else list(values)


def _locate(path: str) -> list[str]:
    title = printable(path)
    if re.match(r"[A-Za-z][\w+.-]+://", path):
        raise ValueError(f"{title} is a URL, and only local files are read; download it first")
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        example = os.path.join(title, "*.parquet")
        raise ValueError(f"{title} is a folder; pass a file, or a pattern such as {example}")
    if os.path.exists(path):
        return [path]
    folder, pattern = os.path.split(path)
    if os.path.isdir(folder):  # its brackets are part of its name
        path = os.path.join(glob.escape(folder), pattern)
    if found := sorted(filter(os.path.isfile, glob.glob(path, recursive=True))):
        return found
    raise FileNotFoundError(f"{title} is not found; check the path")


def _for_pandas(column: Column) -> Any:
    import pandas as pd

    values, labels, mask, _ = column
    if labels is not None:
        return np.append(labels, [None])[values]
    if mask is None:
        return values
    return (pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray)(
        values, mask
    )
