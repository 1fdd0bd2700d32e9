"""Files as they were when opened, read as one table."""

import dataclasses
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from infotheory._base.checks import check_unique, position
from infotheory.data.columns import Column, read_column
from infotheory.io.columnar import ColumnarReader, FeatherReader, ParquetReader, share_types
from infotheory.io.delimited import DelimitedReader
from infotheory.io.json_lines import JsonLinesReader
from infotheory.io.labels import clean, with_missing
from infotheory.io.options import LAYOUT_OPTIONS, NOTATION_OPTIONS, Options
from infotheory.io.paths import Part
from infotheory.io.readers import LeftOutLine, Reader, Scratch, open_text, signature, unpacked
from infotheory.io.spreadsheets import export_sheet
from infotheory.io.statistical import read_arff, read_stata_or_spss
from infotheory.io.survey import TypeSurvey

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SPSS = (b"$FL2", b"$FL3")
#: A tag since Stata 13; before, the format's number, the byte order and a 1.
_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01")
_JSON = re.compile(r'\s*(?P<array>\[\s*)?\{\s*("(\\.|[^"\\])*"\s*:|\})')
#: Characters that are read to tell the formats of text apart.
_TEXT_SAMPLE = 2**16
#: A note names no more lines than this.
_MOST_LINES_NAMED = 5


class Dataset:
    """The columns of some files, with one type for each column."""

    def __init__(
        self, parts: Sequence[Part], title: str, options: Options, scratch: Scratch
    ) -> None:
        self._parts = parts
        self._title = title
        self._options = options
        self._scratch = scratch  # which holds any copies for as long as they may be read
        self._versions = self._current_versions()
        self._readers = [_open(part, options, self._scratch) for part in parts]
        self._check_alike()
        self._stored_names = self._readers[0].names
        self._partitions = self._read_partitions()
        used = {name for reader in self._readers for name in reader.uses}
        options.check_unused(title, used.union(NOTATION_OPTIONS if self._partitions else ()))
        self.names = [*self._stored_names, *self._partitions]
        self._known = set(self.names)

    def _current_versions(self) -> list[tuple[int, ...]]:
        found = [os.stat(part.path) for part in self._parts]
        return [(status.st_ino, status.st_size, status.st_mtime_ns) for status in found]

    def is_stale(self) -> bool:
        """Whether a file has been written since it was opened."""
        return self._current_versions() != self._versions

    def _check_alike(self) -> None:
        first = self._readers[0]
        for reader in self._readers:
            if not reader.names:
                raise ValueError(f"{reader.title} is empty; pass a file with a table in it")
            check_unique(f"{reader.title}, among its column names,", reader.names)
            if (reader.typed or first.typed) and type(reader) is not type(first):
                raise ValueError(
                    f"{first.title} and {reader.title} are in different formats; pass one kind"
                )
            if odd := sorted(set(reader.names) ^ set(first.names)):
                raise ValueError(
                    f"only one of {first.title} and {reader.title} has column {odd[0]!r}; pass "
                    "files with the same columns"
                )
        if columnar := [reader for reader in self._readers if isinstance(reader, ColumnarReader)]:
            share_types(columnar)

    def _read_partitions(self) -> dict[str, Column]:
        """The columns that the folders' names give, with one value for each file."""
        import pyarrow as pa

        keys = dict.fromkeys(key for part in self._parts for key in part.partition)
        names = [key for key in keys if key not in self._stored_names]
        if not names:
            return {}
        cells = [pa.array([part.partition.get(key, "") for part in self._parts]) for key in names]
        survey = TypeSurvey(names, self._title, dataclasses.replace(self._options, keep_case=True))
        survey.see(cells)
        survey.conclude(semicolons=False)
        survey.check(names)
        return survey.convert(names, cells)

    @cached_property
    def _survey(self) -> TypeSurvey | None:
        """What each column of text holds, from one pass over all of it. None for typed files."""
        first = self._readers[0]
        if first.typed:
            return None
        survey = TypeSurvey(self._stored_names, self._title, self._options)
        for reader in self._readers:
            for batch in reader.first_pass(self._stored_names):
                survey.see(batch)
        survey.conclude(semicolons=isinstance(first, DelimitedReader) and first.delimiter == ";")
        return survey

    def resolve(self, name: Any, what: str = "column") -> str:
        if isinstance(name, str):
            if name in self._known:
                return name
            alike = [n for n in self.names if clean(n).casefold() == clean(name).casefold()]
            if len(alike) == 1:
                return alike[0]
        return self.names[position(what, name, self.names)]

    def chunks(self, names: Sequence[str]) -> Iterator[dict[str, Column]]:
        # The survey runs now, in the caller's thread, where Ctrl-C can stop it.
        if self._survey is not None:
            self._survey.check(names)
        return self._chunks(names)

    def _chunks(self, names: Sequence[str]) -> Iterator[dict[str, Column]]:
        # Some column must be read to count the rows.
        stored = [name for name in names if name not in self._partitions] or self._stored_names[:1]
        empty = True
        self._check_unchanged()
        for index, reader in enumerate(self._readers):
            for batch in reader.batches(stored):
                empty = False
                if self._survey is not None:
                    chunk = self._survey.convert(stored, batch)
                else:
                    chunk = {
                        name: self._typed_column(name, values)
                        for name, values in zip(stored, batch, strict=True)
                    }
                rows = len(chunk[stored[0]].values)
                for name in self._partitions.keys() & names:
                    chunk[name] = self._partitions[name].take(np.full(rows, index))
                yield {name: chunk[name] for name in names}
        self._check_unchanged()
        if empty:
            raise ValueError(f"{self._title} has column names but no rows; pass a file with data")

    def _typed_column(self, name: str, values: Any) -> Column:
        column = read_column(f"column {name!r}", values)
        markers = self._options.missing_values
        return with_missing(column, markers) if markers else column

    def _check_unchanged(self) -> None:
        if self.is_stale():
            raise ValueError(f"{self._title} changed while it was being read; try again")

    def precedents(self) -> dict[str, dict[str, Any]]:
        return {} if self._survey is None else self._survey.precedents()

    def left_out(self) -> list[LeftOutLine]:
        if self._survey is None:
            return []
        return [line for reader in self._readers for line in reader.left_out]

    def notes(self) -> list[str]:
        if self._survey is None:
            return []
        notes = []
        for title, lines in itertools.groupby(self.left_out(), lambda line: line.file):
            by_reason = defaultdict(list)
            for line in lines:
                by_reason[line.reason].append(line.line)
            listed = [f"{_line_list(numbers)} ({reason})" for reason, numbers in by_reason.items()]
            notes.append(f"Left out of {title}: {'; '.join(listed)}")
        notes += [note for reader in self._readers for note in reader.notes]
        return notes + self._survey.notes


def _line_list(numbers: Sequence[int]) -> str:
    text = ", ".join(map(str, numbers[:_MOST_LINES_NAMED]))
    if len(numbers) > _MOST_LINES_NAMED:
        text += f" and {len(numbers) - _MOST_LINES_NAMED:,} more"
    return f"lines {text}" if len(numbers) > 1 else f"line {text}"


def _open(part: Part, options: Options, scratch: Scratch) -> Reader:
    """The reader for a file's format, which is told from its content."""
    title = part.title
    path = unpacked(part.path, title, scratch)
    start = signature(path)
    if start.startswith(b"PAR1"):
        return ParquetReader(path, title)
    if start.startswith(b"ARROW1\0"):
        return FeatherReader(path, title)
    if start.startswith(_SPSS) or _STATA.match(start):
        return read_stata_or_spss(path, title, options.encoding, bool(_STATA.match(start)))
    if start.startswith(_WORKBOOK):
        copy = scratch.new_path()
        export_sheet(path, title, options, copy)
        exported = dataclasses.replace(options, encoding=None, delimiter=",")
        sheet = DelimitedReader(copy, title, exported, scratch)
        sheet.uses = ("sheet", *NOTATION_OPTIONS, *LAYOUT_OPTIONS)
        return sheet
    with open_text(path, title, options.encoding) as text:
        sample = text.read(_TEXT_SAMPLE)
    statements = (line.lstrip() for line in sample.splitlines())
    first_statement = next((line for line in statements if line and line[0] != "%"), "")
    if re.match(r"@relation\s", first_statement, re.IGNORECASE):
        return read_arff(path, title, options.encoding)
    json = _JSON.match(sample)
    if json or re.search(r"\.(jsonl|ndjson)(\.\w+)?$", title, re.IGNORECASE):
        is_array = bool(json and json["array"])
        return JsonLinesReader(path, title, options.encoding, scratch, is_array)
    return DelimitedReader(path, title, options, scratch)
