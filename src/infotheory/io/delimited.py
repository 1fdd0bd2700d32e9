"""Delimited text. DuckDB reads a regular file in place, and a tidy copy of any other."""

import csv
import itertools
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from infotheory._base.checks import plural
from infotheory.io.layout import FIGURE, Row, find_delimiter, find_layout
from infotheory.io.options import Options
from infotheory.io.scans import Scan, compression, not_text, open_text

#: Rows from which the layout is worked out, and roughly the most characters.
HEAD_ROWS, HEAD_SIZE = 200, 2**20
#: DuckDB's limit on a line, which Python's reader must not undercut.
LONGEST_LINE = 2_000_000


class Delimited(Scan):
    def __init__(self, path: str, title: str, options: Options, scratch: Callable[[], str]) -> None:
        super().__init__(path, title)
        self.original, self.options, self.scratch = path, options, scratch
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
        with open_text(path, title, options.encoding) as text:
            numbered = enumerate(text.readlines(HEAD_SIZE), 1)
        lines = [s for i, s in numbered if s.strip() and i not in options.skip_lines][:HEAD_ROWS]
        if lines and "\0" in lines[0]:
            raise not_text(title)
        self.delimiter = options.delimiter or (find_delimiter(lines) if lines else ",")
        head = list(itertools.islice(self.rows(), len(lines)))
        if not head:
            raise ValueError(f"{title} is empty; pass a file with a table in it")
        self.layout = find_layout(head, title, options)
        self.names = self.layout.names
        self.row_bytes = sum(map(len, lines)) / len(lines) + 16 * len(self.names)
        #: Whether DuckDB and Python's reader are sure to agree on the file, or DuckDB to refuse.
        self.regular = not (
            options.encoding
            or options.skip_lines
            or options.footer
            or self.layout.start > 1
            or self.delimiter == " "
            or any('  "' in line for line in lines)
        )
        if self.regular and compression(path):  # DuckDB may take a file cut short for a whole one
            with open_text(path, title, None) as text:
                while text.read(HEAD_SIZE):
                    pass

    def rows(self) -> Iterator[Row]:
        """The rows that hold something, less those that the options leave out."""
        mark = re.escape(self.delimiter)
        padded = re.compile(f'((?:^|{mark}) *"(?:[^"]|"")*") *(?={mark}|$)')  # a quoted cell
        skipped, held, line = self.options.skip_lines, deque[Row](), 1
        with open_text(self.original, self.title, self.options.encoding) as text:
            lines = (
                "" if i in skipped else padded.sub(r"\1", s) if '" ' in s else s
                for i, s in enumerate(text, 1)
            )
            reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
            try:
                for cells in reader:
                    if "".join(cells).strip():
                        held.append(Row(line, cells))
                        if len(held) > (self.options.footer or 0):
                            yield held.popleft()
                    line = reader.line_num + 1
            except csv.Error as error:
                raise ValueError(
                    f"{self.title}: line {line} has a quote that does not close its cell "
                    f"({error}); mend it, or leave it out with skip_lines=[{line}] (--skip-lines)"
                ) from None

    def tidy(self) -> None:
        """Read from a copy with nothing in it but the table, or say which line is at fault."""
        copy, width = self.scratch(), len(self.names)
        with open(copy, "w", encoding="utf-8", newline="") as out:
            writer = csv.writer(out, delimiter=self.delimiter, quoting=csv.QUOTE_ALL)
            for line, cells in self.rows():
                if line < self.layout.start:
                    continue
                if len(cells) < width or "".join(cells[width:]).strip():
                    raise ValueError(
                        f"{self.title}: line {line} has {plural(len(cells), 'cell')} where line "
                        f"{self.layout.start} has {width}; mend it, leave a line out with "
                        f"skip_lines= (--skip-lines), or if {self.delimiter!r} does not separate "
                        "the cells, pass delimiter= (--delimiter)"
                    )
                writer.writerow(cells[:width])
        self.path, self.regular = copy, True

    def query(self, names: Sequence[str]) -> tuple[str, list[Any]]:
        if not self.regular:
            self.tidy()
        cells = {name: f"c{i}" for i, name in enumerate(self.names)}
        selected = ", ".join(f"coalesce({cells[name]}, '')" for name in names)
        joined = f"concat({', '.join(cells.values())})"
        sql = f"""
            SELECT {selected} FROM read_csv(
                $1, columns = $2, delim = $3, header = $4, compression = $5, quote = '"',
                escape = '"', auto_detect = false, strict_mode = true, hive_partitioning = false
            ) WHERE regexp_matches({joined}, '[^\\s\\pZ]') AND {joined} <> $6"""
        columns = dict.fromkeys(cells.values(), "VARCHAR")
        packed = compression(self.path) or "none"
        return sql, [columns, self.delimiter, self.layout.header, packed, self.layout.heading]

    def check_last_row(self, cells: Sequence[str]) -> None:
        """Refuse a row of totals, which would count as a sample."""
        first, *rest = [cell.strip() for cell in cells if cell.strip()] or [""]
        named = re.fullmatch(r"((grand )?totals?|sum|summe|gesamt):?", first, re.IGNORECASE)
        if self.options.footer is None and named and rest and all(map(FIGURE.fullmatch, rest)):
            raise ValueError(
                f"{self.title} ends in a row of totals ({first!r}); pass footer=1 (--footer) to "
                "leave it out, or footer=0 if it is data"
            )
