"""Delimited text.

Python's csv module defines what a file holds, and accounts for every line. What it parses is kept
as Arrow batches for later passes. DuckDB is a faster route for a long file with nothing in it but
a table; at the first sign of anything else, the file goes back to the csv module.
"""

import csv
import itertools
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from infotheory._base.checks import plural
from infotheory.io.layout import (
    Row,
    find_delimiter,
    find_layout,
    is_comment,
    is_totals,
    spaced,
    usual_width,
)
from infotheory.io.options import LAYOUT_OPTIONS, NOTATION_OPTIONS, Options
from infotheory.io.readers import (
    Batch,
    LeftOutLine,
    Reader,
    Scratch,
    UnreadableError,
    compression,
    not_text,
    open_text,
    reading,
)
from infotheory.io.sql import query

#: The layout is worked out from this many rows, or fewer if they are long, but not too few.
HEAD_ROWS = 200
HEAD_CHARACTERS = 2**18
_FEWEST_HEAD_ROWS = 16
#: A file of fewer bytes is parsed in less time than DuckDB takes to load, and is kept in memory.
SMALL_FILE = 2**21
#: DuckDB's time to plan a query grows faster than the columns, and past this outweighs its speed.
_MOST_SQL_COLUMNS = 1000
#: DuckDB holds several buffers for each thread, and by default each has 32 MB. A line that is too
#: long for it sends the file to the other parser.
_SQL_BUFFER_BYTES = 8_000_000
_SQL_LINE_BYTES = 2_000_000
#: The most characters in a cell. It bounds the memory that an unclosed quote can take.
_LONGEST_CELL = 2**27
#: The most rows of notes below a table.
_MOST_NOTES = 50
#: Files that were joined end to end each keep theirs.
_BYTE_ORDER_MARK = "\ufeff"


class DelimitedReader(Reader):
    uses: tuple[str, ...] = ("encoding", "delimiter", *NOTATION_OPTIONS, *LAYOUT_OPTIONS)

    def __init__(self, path: str, title: str, options: Options, scratch: Scratch) -> None:
        super().__init__(path, title)
        self._options = options
        self._scratch = scratch
        #: An Arrow file of the parsed cells, as a buffer or a path.
        self._parsed: Any = None
        csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))

        lines = self._head_lines()
        self.delimiter = options.delimiter or find_delimiter(lines)
        head = list(itertools.islice(self._rows(), len(lines)))
        if not head:
            raise ValueError(f"{title} is empty; pass a file with a table in it")
        self._usual_width = usual_width(head)
        table = [row for row in head if not is_comment(row, self._usual_width)]
        self._layout = find_layout(table, title, options.header)
        self._check_headings()
        self.names = self._layout.names
        self._positions = {name: i for i, name in enumerate(self.names)}
        self.row_bytes = sum(map(len, lines)) / len(lines) + 16 * len(self.names)

        size = os.path.getsize(path)
        self._small = size < (SMALL_FILE // 8 if compression(path) else SMALL_FILE)
        #: Whether DuckDB and the csv module are sure to agree on the file, or DuckDB to refuse.
        self._regular = not (
            options.encoding
            or options.skip_lines
            or options.footer
            or self._layout.start > 1
            or head[0].last_line > 1  # DuckDB takes a break in the header for the rows' ending
            or self.delimiter == " "
            or any('  "' in line for line in lines)
        )

    def _head_lines(self) -> list[str]:
        lines: list[str] = []
        characters = 0
        with open_text(self.path, self.title, self._options.encoding) as text:
            for number, line in enumerate(text, 1):
                if line.strip() and number not in self._options.skip_lines:
                    lines.append(line)
                    characters += len(line)
                enough = characters > HEAD_CHARACTERS and len(lines) >= _FEWEST_HEAD_ROWS
                if enough or len(lines) == HEAD_ROWS:
                    break
        if not lines:
            raise ValueError(f"{self.title} is empty; pass a file with a table in it")
        if "\0" in lines[0]:
            raise not_text(self.title)
        return lines

    def _check_headings(self) -> None:
        """Refuse further heading rows, each of which would make any two columns look dependent."""
        more = self._layout.more_headings
        if not more:
            return
        earlier = ", ".join(map(str, [self._layout.start, *more[:-1]]))
        skipped = sorted({*self._options.skip_lines, *more})
        flags = " ".join(f"--skip-lines {line}" for line in skipped)
        doubt = (
            f"{self.title}: lines {earlier} and {more[-1]} look like headings; leave out all but "
            f"the names, as with skip_lines={skipped} ({flags})"
        )
        if self._options.header is None:
            raise ValueError(f"{doubt}, or pass header=True (--header) if line {more[0]} is data")
        self.notes.append(doubt)

    def _leave_out(self, row: Row, reason: str) -> None:
        for line in range(row.line, row.last_line + 1):
            self.left_out.append(LeftOutLine(self.title, line, reason))

    def _lines(self, text: Iterable[str]) -> Iterator[str]:
        """Lines as the csv module needs them. One that is skipped stays, empty, to be counted."""
        mark = re.escape(self.delimiter)
        padded_quote = re.compile(f'((?:^|{mark}) *"(?:[^"]|"")*") *(?={mark}|$)')
        in_quotes = False
        for number, written in enumerate(text, 1):
            line = written.removeprefix(_BYTE_ORDER_MARK)
            if number in self._options.skip_lines:
                self.left_out.append(LeftOutLine(self.title, number, "in skip_lines"))
                yield ""
            elif self.delimiter == " ":
                yield spaced(line)
            elif '"' not in line:
                yield line
            else:
                yield padded_quote.sub(r"\1", line) if '" ' in line and not in_quotes else line
                in_quotes ^= line.count('"') % 2 == 1

    def _rows(self) -> Iterator[Row]:
        """The rows that hold something, less those that the options leave out."""
        self.left_out = []
        footer = self._options.footer or 0
        held = deque[Row]()
        line = 1
        with open_text(self.path, self.title, self._options.encoding) as text:
            parser = csv.reader(
                self._lines(text), delimiter=self.delimiter, skipinitialspace=True, strict=True
            )
            try:
                for cells in parser:
                    row = Row(line, parser.line_num, cells)
                    line = parser.line_num + 1
                    if any(map(str.strip, cells)):
                        held.append(row)
                    elif len(cells) > 1:
                        self._leave_out(row, "empty")
                    if len(held) > footer:
                        yield held.popleft()
            except csv.Error as error:
                raise ValueError(
                    f"{self.title}: line {line} has a quote that does not close its cell "
                    f"({error}); mend it, or leave it out with skip_lines=[{line}] (--skip-lines)"
                ) from None
        for row in held:
            self._leave_out(row, "in the footer")

    def _rows_below_header(self) -> Iterator[Row]:
        layout = self._layout
        for row in self._rows():
            if is_comment(row, self._usual_width) and row.line != layout.start:
                self._leave_out(row, "comment")
            elif row.line < layout.start:
                self._leave_out(row, "above the table")
            elif row.line == layout.start and layout.header:
                continue
            elif layout.heading.startswith(row.cells[0]) and "".join(row.cells) == layout.heading:
                self._leave_out(row, "repeated header")
            else:
                yield row

    def _data_rows(self) -> Iterator[Row]:
        """The rows below the header and above any closing notes."""
        seek_notes = self._options.footer is None
        held = deque[Row]()
        last = None
        for row in self._rows_below_header():
            held.append(row)
            undecided = last and seek_notes and self._layout.could_be_note(row)
            while len(held) > (_MOST_NOTES if undecided else 0):
                last = held.popleft()
                yield last
        while last and held and not self._layout.starts_notes(held[0], last):
            last = held.popleft()
            yield last
        for row in held:
            self._leave_out(row, "below the table")
        if last and seek_notes and is_totals(last.cells):
            raise ValueError(
                f"{self.title} ends in a row of totals, on line {last.line}; pass "
                f"footer={len(held) + 1} (--footer) to leave it out, or footer=0 if it is data"
            )

    def _cells(self, row: Row) -> list[str]:
        width = len(self.names)
        if len(row.cells) == width:
            return row.cells
        if len(row.cells) > width and not any(map(str.strip, row.cells[width:])):
            return row.cells[:width]
        raise ValueError(
            f"{self.title}: line {row.line} has {plural(len(row.cells), 'cell')} where line "
            f"{self._layout.start} has {width}; mend it, leave a line out with skip_lines= "
            f"(--skip-lines), or if {self.delimiter!r} does not separate the cells, pass "
            "delimiter= (--delimiter)"
        )

    def _parse(self) -> None:
        """Store each batch as one array, column after column, so that a column costs no call."""
        import pyarrow as pa

        width = len(self.names)
        rows = map(self._cells, self._data_rows())
        sink: Any = pa.BufferOutputStream() if self._small else self._scratch.new_path()
        schema = pa.schema({"cells": pa.string()})
        with reading(self.title), pa.ipc.new_stream(sink, schema) as writer:
            while cells := list(
                itertools.chain.from_iterable(itertools.islice(rows, self.batch_rows(width)))
            ):
                by_column = np.arange(len(cells)).reshape(-1, width).T.ravel()
                writer.write(
                    pa.record_batch([pa.array(cells, pa.string()).take(by_column)], schema)
                )
        self._parsed = sink.getvalue() if self._small else sink
        self.left_out.sort()

    def first_pass(self, names: Sequence[str]) -> Iterator[Batch]:
        if self._regular and not self._small and len(self.names) <= _MOST_SQL_COLUMNS:
            with suppress(UnreadableError):
                yield from self._checked_query(names)
                return
        self._parse()
        yield from self.batches(names)

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        """Only for use after `first_pass`, which chooses the route."""
        import pyarrow as pa

        if self._parsed is None:
            yield from self._query(names)
            return
        with pa.input_stream(self._parsed, compression=None) as source:
            for stored in pa.ipc.open_stream(source):
                cells = stored["cells"]
                rows = len(cells) // len(self.names)
                yield [cells.slice(self._positions[name] * rows, rows) for name in names]

    def _checked_query(self, names: Sequence[str]) -> Iterator[Batch]:
        """DuckDB's batches, or an UnreadableError if some line may not be a row."""
        if compression(self.path):  # DuckDB may take a file cut short for a whole one
            with open_text(self.path, self.title, None) as text:
                while text.read(SMALL_FILE):
                    pass
        joined = f"concat({', '.join(f'c{i}' for i in range(len(self.names)))})"
        is_row = f"regexp_matches({joined}, '[^\\s\\pZ]') AND {joined} <> getvariable('heading')"
        is_row += f" AND NOT starts_with({joined}, '{_BYTE_ORDER_MARK}')"
        check = f"WHERE CASE WHEN {is_row} THEN true ELSE error('not a row') END"
        held = None  # until it is known not to end in notes
        for batch in self._query(names, check):
            if held is not None:
                yield held
            held = batch
        if held is None:
            raise UnreadableError("no rows")
        last = Row(0, 0, [cells[-1].as_py() for cells in held])
        if is_totals(last.cells) or self._layout.could_be_note(last):
            raise UnreadableError("the last row may not be data")
        yield held

    def _query(self, names: Sequence[str], condition: str = "") -> Iterator[Batch]:
        selected = ", ".join(f"coalesce(c{self._positions[name]}, '')" for name in names)
        sql = f"""
            SELECT {selected} FROM read_csv(
                getvariable('path'), columns = getvariable('types'), delim = getvariable('mark'),
                header = getvariable('has_header'), compression = getvariable('codec'),
                quote = '"', escape = '"', auto_detect = false, strict_mode = true,
                hive_partitioning = false, buffer_size = {_SQL_BUFFER_BYTES},
                max_line_size = {_SQL_LINE_BYTES}
            ) {condition}"""
        variables = {
            "types": {f"c{i}": "VARCHAR" for i in range(len(self.names))},
            "mark": self.delimiter,
            "has_header": self._layout.header,
            "codec": compression(self.path) or "none",
            "heading": self._layout.heading,
        }
        return query(self, sql, variables, self.batch_rows(len(names)))
