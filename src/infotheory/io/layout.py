"""Where the table is in delimited text: its delimiter, its first row and whether that is names."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from infotheory.io.cells import BLANKS, clean
from infotheory.io.options import Options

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
    """The mark that splits most lines evenly; in a tie, the commonest, but for decimal commas."""
    text = re.sub(r"(?<=\d),(?=\d)", "", "".join(lines))

    def evenness(mark: str) -> float:
        widths = [len(row) for row in csv.reader(lines, delimiter=mark, skipinitialspace=True)]
        split = Counter(width for width in widths if width > 1)
        return max(split.values()) / len(widths) if 2 * split.total() >= len(widths) else 0

    best = max("\t;|,", key=lambda mark: (evenness(mark), mark == "\t", text.count(mark)))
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
        if header and not options.skip_lines and (second := _second_heading(rows)):
            raise ValueError(
                f"{title}: lines {first.line} and {second} both look like headings; leave out "
                "what is not the table with skip_lines= (--skip-lines), or pass header=True "
                f"(--header) if line {second} is data"
            )
    width = min(len(first.cells), max(map(Row.extent, rows))) if header else len(first.cells)
    names = [(header and cell) or f"column{i}" for i, cell in enumerate(first.cells[:width], 1)]
    certain = header and _words_over_figures(rows)
    return Layout(first.line, header, names, "".join(head[-len(rows)].cells) if certain else "")


def _title_rows(rows: Sequence[Row]) -> int:
    """How many rows stand above the header. Any doubt gives 0, so that no data is dropped."""
    extents = [row.extent() for row in rows]
    usual = Counter(extents + extents[len(rows) // 2 :]).most_common(1)[0][0]
    filled = [sum(map(bool, row.cells)) for row in rows]
    spans = [end >= usual and 2 * n >= usual for end, n in zip(extents, filled, strict=True)]
    start = spans.index(True) if any(spans) else 0
    if not start and len(rows) > 2 and _after_gap(rows, 1) and _is_heading(rows[1:]):
        return 1  # a title as wide as the table
    above, table = rows[:start], rows[start:]
    if not above or _is_header(table) is False or any(FIGURE.fullmatch(r.cells[0]) for r in above):
        return 0
    notes = _after_gap(rows, start) or max(filled[:start]) == 1 or _words_over_figures(table)
    return start if notes else 0


def _after_gap(rows: Sequence[Row], i: int) -> bool:
    return rows[i].line > rows[i - 1].line + 1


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
    low = int(figures[0]) if len(figures) > 2 and re.fullmatch(r"\d{1,4}", figures[0]) else -1
    counting = low >= 0 and figures == [str(low + i) for i in range(len(figures))]  # as years do
    if _words_over_figures(rows):
        return True if counting or len(figures) < len(recur) else None
    if not figures:
        return None if recur and _words_fit_in(rows) else bool(recur)
    if recur and not any(recur):
        return True if counting else None
    return None if not recur and (counting or _figures_stand_out(rows)) else False


def _form(cell: str) -> str:
    """What u17 and u20 share, or 1.5 and 2.25: all but the digits, the sign and the precision."""
    return re.sub(r"\d", "0", re.sub(r"^[-+−]|(?<=\d[.,])\d+([eE][-+]?\d+)?$", "", cell))


def _words_fit_in(rows: Sequence[Row]) -> bool:
    """Whether the first row's words are all common labels, or like those of most columns."""
    labels = Counter(cell for row in rows[1:] for cell in row.cells)
    if all(labels[cell] > 1 for cell in rows[0].cells if _is_word(cell)):
        return True
    columns = [list(map(_form, column)) for column in _columns(rows) if _is_word(column[0])]
    # A column in which nothing recurs, such as people's names, tells nothing.
    fits = [c[0] in c[1:] for c in columns if len(c) < 6 or len(set(c)) < len(c)]
    return 2 * sum(fits) > len(fits)


def _figures_stand_out(rows: Sequence[Row]) -> bool:
    """Whether the first row's figures could be names, as years are, or pandas' 0 and 1."""
    tops = [(top, below) for top, *below in _columns(rows) if FIGURE.fullmatch(top)]
    distinct = len(set(rows[0].cells)) == len(rows[0].cells)
    unlike = len(rows) > 2 and all(_form(top) not in map(_form, below) for top, below in tops)
    return distinct and (unlike or rows[0].cells == ["0", "1"])


def _is_heading(rows: Sequence[Row]) -> bool:
    """Whether the first row is names or units beyond doubt, wherever it stands in the file."""
    if any(map(FIGURE.fullmatch, rows[0].cells)):
        return False
    words = _words_over_figures(rows)
    new = [top not in below for top, *below in _columns(rows) if _is_word(top)]
    return words > 1 or (words == 1 and all(new))


def _second_heading(rows: Sequence[Row]) -> int | None:
    """The line of any units, dashes or further names below the header."""
    dashes = _words_over_figures(rows) and set("".join(rows[1].cells)) == {"-"}
    if dashes or _titles_one_column(rows):
        return rows[1].line
    for i in range(1, min(len(rows) - 1, 12)):
        # Straight below the header, a word over one column of numbers may be a label.
        lone = sum(map(_is_word, rows[i].cells)) == 1
        below = i == 1 and (lone or _words_over_figures(rows[1:]) > 1)
        repeated = rows[i].cells == rows[0].cells
        if (below or _after_gap(rows, i)) and not repeated and _is_heading(rows[i:]):
            return rows[i].line
    return None


def _titles_one_column(rows: Sequence[Row]) -> bool:
    """Whether a phrase stands over one column of labels, of which only the first never recurs."""
    seen = Counter(row.cells[0] for row in rows[1:])
    once = [label for label, times in seen.items() if times == 1]
    phrase = max(map(Row.extent, rows)) == 1 and " " in rows[0].cells[0]
    return phrase and len(rows) > 10 and once == rows[1].cells[:1]
