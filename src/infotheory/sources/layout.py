"""Where the table is in delimited text: its delimiter, its first row and whether that is names."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from infotheory.sources.cells import BLANKS, clean
from infotheory.sources.options import Options

#: Loosely a number, a date or a time: what a column's name seldom is.
FIGURE = re.compile(r"[-+−(]?[$€£]?[.,]?\d([\d.,:/ T-]*\d)?([eE][-+]?\d+)?[%)Z]?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def extent(self) -> int:
        """The number of cells up to the last that holds something."""
        return max(i for i, cell in enumerate(self.cells, 1) if cell)


class Layout(NamedTuple):
    #: The line of the header, or without one, of the first row.
    start: int
    header: bool
    names: list[str]
    #: The header's cells joined, if no row of data could be mistaken for them; else empty.
    heading: str


def find_delimiter(lines: Sequence[str]) -> str:
    """The mark that splits most lines evenly. In a tie, commas are taken to be decimal."""

    def evenness(mark: str) -> float:
        widths = [len(row) for row in csv.reader(lines, delimiter=mark, skipinitialspace=True)]
        split = Counter(width for width in widths if width > 1)
        return max(split.values()) / len(widths) if 2 * split.total() >= len(widths) else 0

    best = max("\t;|,", key=evenness)
    if evenness(best):
        return best
    figures = sum(bool(FIGURE.fullmatch(cell)) for cell in lines[-1].split())
    return " " if figures > 1 and evenness(" ") == 1 else ","


def find_layout(head: Sequence[Row], title: str, options: Options) -> Layout:
    """The layout, from the first rows that are not empty."""
    rows = [Row(row.line, [clean(cell) for cell in row.cells]) for row in head]
    rows = rows[_title_rows(rows) if options.header is not False else 0 :]
    first, header = rows[0], options.header
    if header is None:
        header = _is_header(rows)
        if header is None:
            raise ValueError(
                f"{title}: line {first.line} could be column names or data; pass header=True "
                "or header=False (--header, --no-header)"
            )
        if header and not options.skip_lines and _has_second_heading(rows):
            raise ValueError(
                f"{title}: lines {first.line} and {rows[1].line} both look like headings; leave "
                f"one out, as in skip_lines=[{rows[1].line}] (--skip-lines), or pass header=True "
                "(--header) if the second is data"
            )
    width = min(len(first.cells), max(map(Row.extent, rows))) if header else len(first.cells)
    names = [(header and cell) or f"column{i}" for i, cell in enumerate(first.cells[:width], 1)]
    certain = header and _words_over_figures(rows)
    return Layout(first.line, header, names, "".join(head[-len(rows)].cells) if certain else "")


def _title_rows(rows: Sequence[Row]) -> int:
    """How many rows stand above the header. Any doubt gives 0, so that no data is dropped."""
    usual = Counter(row.extent() for row in rows[len(rows) // 2 :]).most_common(1)[0][0]
    filled = [sum(map(bool, row.cells)) for row in rows]
    spans = [row.extent() >= usual and 2 * n >= usual for row, n in zip(rows, filled, strict=True)]
    start = spans.index(True) if any(spans) else 0
    for i in range(start + 1, min(len(rows) - 1, 12)):  # a title may be as wide as the table
        if rows[i].line > rows[i - 1].line + 1:
            if spans[i] and _words_over_figures(rows[i:]) and _is_preamble(rows[:i], rows[i:]):
                return i
            break
    if not start or _is_header(rows[start:]) is False:
        return 0
    apart = rows[start].line > rows[start - 1].line + 1
    notes = apart or max(filled[:start]) == 1 or _words_over_figures(rows[start:])
    return start if notes and _is_preamble(rows[:start], rows[start:]) else 0


def _is_preamble(above: Sequence[Row], table: Sequence[Row]) -> bool:
    """Whether `above` is notes, and not a header with rows of its own."""
    if len(above[0].cells) == len(table[0].cells) > 2 and all(above[0].cells):
        return len(above) == 1
    return not any(FIGURE.fullmatch(row.cells[0]) for row in above)


def _is_word(cell: str) -> bool:
    return cell not in BLANKS and not FIGURE.fullmatch(cell) and cell.lstrip("-").lower() != "inf"


def _columns(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    return list(itertools.zip_longest(*(row.cells for row in rows), fillvalue=""))


def _words_over_figures(rows: Sequence[Row]) -> int:
    """How many columns have a word in the first row and mostly figures below it."""
    return sum(
        _is_word(top)
        and sum(bool(FIGURE.fullmatch(cell)) for cell in below) > 4 * sum(map(_is_word, below))
        for top, *below in _columns(rows)
    )


def _is_header(rows: Sequence[Row]) -> bool | None:
    """Whether the first row is names, or None if it could be either."""
    figures = [cell for cell in rows[0].cells if FIGURE.fullmatch(cell)]
    recur = [top in below for top, *below in _columns(rows) if _is_word(top)]
    whole = [int(cell) for cell in figures if cell.isdecimal() and len(cell) < 9]
    counting = len(figures) > 2 and whole[:1] != [] and whole == [*range(whole[0], whole[-1] + 1)]
    counting = counting and len(whole) == len(figures)  # 0, 1, 2 or 2019, 2020, 2021
    if _words_over_figures(rows):
        return True if counting or len(figures) < len(recur) else None
    if not figures:
        return None if 2 * sum(recur) > len(recur) else bool(recur)
    if recur and not any(recur):
        return True if counting else None
    return None if counting and not recur else False


def _has_second_heading(rows: Sequence[Row]) -> bool:
    """Whether the second row is units or more names, which would make labels of all numbers."""
    if len(rows) < 3 or any(map(FIGURE.fullmatch, rows[1].cells)):
        return False
    words = _words_over_figures(rows[1:])
    return words > 1 or words == sum(map(bool, rows[1].cells)) < len(rows[0].cells)
