"""Where the table is in delimited text: its delimiter, its header, and the notes around it."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from infotheory.io.labels import BLANKS, clean

#: Loosely a number, a date or a time: what a column's name seldom is.
FIGURE = re.compile(r"[-+−(]?[$€£]?[.,]?\d([\d.,:/ T-]*\d)?([eE][-+]?\d+)?[%)Z]?")
COMMENT_MARKS = ("#", "%")
#: A heading is looked for no further than this many rows below the first.
_DEEPEST_HEADING = 12
#: A column holds figures, or labels that recur, if those outnumber its other cells this many times.
_MOSTLY = 4
#: In fewer rows, a label that does not recur is nothing unusual.
_ENOUGH_ROWS = 10
#: A heading shows in this many columns, however many more there are.
_ENOUGH_COLUMNS = 200


class Row(NamedTuple):
    line: int
    #: Later than `line` if a quoted cell holds a line break.
    last_line: int
    cells: list[str]

    def extent(self) -> int:
        """The number of cells up to the last that holds something."""
        return next(i for i in range(len(self.cells), 0, -1) if self.cells[i - 1])

    def filled(self) -> int:
        return sum(map(bool, map(str.strip, self.cells)))

    def cleaned(self) -> "Row":
        tidy = str.strip if "".join(self.cells).isascii() else clean  # the same, but quicker
        return self._replace(cells=list(map(tidy, self.cells)))

    def follows_gap(self, previous: "Row") -> bool:
        return self.line > previous.last_line + 1


class Layout(NamedTuple):
    #: The line of the header, or without one, of the first row.
    start: int
    header: bool
    names: list[str]
    #: The header's cells joined, if no row of data could be mistaken for them; else empty.
    heading: str
    #: The fewest words that are out of place in the first column; None if it is free text.
    note_words: int | None
    #: Whether rows follow each other directly, so that a gap ends the table.
    compact: bool
    #: Lines below the header that look like headings too.
    more_headings: list[int]

    def could_be_note(self, row: Row) -> bool:
        """Whether a row starts with a word and is at least half empty."""
        width = len(self.names)
        if len(row.cells) == width and row.cells[-1]:  # the usual row, told quickly
            return False
        return 2 * row.filled() <= width and _is_word(clean(row.cells[0]))

    def starts_notes(self, row: Row, previous: Row) -> bool:
        """Whether a row that could be a note, with only such rows after it, is one."""
        if self.compact and row.follows_gap(previous):
            return True
        if self.note_words and len(row.cells[0].split()) >= self.note_words:
            return True
        return row.filled() == 1 and bool(re.match(r"\*|\w+: ", row.cells[0]))


def find_delimiter(lines: Sequence[str]) -> str:
    """The mark that splits most lines evenly; in a tie, the commonest, but for decimal commas."""
    lines = [line for line in lines if not line.startswith(COMMENT_MARKS)] or lines
    text = re.sub(r",(?<=\d,)(?=\d)", "", "".join(lines))

    def evenness(mark: str) -> float:
        if mark not in "".join(lines):
            return 0
        marked = map(spaced, lines) if mark == " " else lines
        widths = [len(row) for row in csv.reader(marked, delimiter=mark, skipinitialspace=True)]
        split = Counter(width for width in widths if width > 1)
        return max(split.values()) / len(widths) if 2 * split.total() >= len(widths) else 0

    best = max("\t;|,", key=lambda mark: (evenness(mark), mark == "\t", text.count(mark)))
    aligned_figures = best == "\t" and re.search(r"\d  +[-.]?\d", lines[-1])
    if evenness(best) and not aligned_figures:
        return best
    figures = sum(bool(FIGURE.fullmatch(cell)) for cell in lines[-1].split())
    if figures > 1 and evenness(" ") == 1:
        return " "
    return best if evenness(best) else ","


def spaced(line: str) -> str:
    """A line whose cells stand between blanks, with spaces for its tabs outside quotes."""
    if "\t" in line:
        line = re.sub(r'("[^"]*")|\t', lambda found: found[1] or " ", line)
    return line.rstrip() + "\n"


def is_comment(row: Row, width: int) -> bool:
    """Whether a row has a comment's mark and lacks the table's width, as "#1,red" would not."""
    return len(row.cells) != width and row.cells[0].startswith(COMMENT_MARKS)


def usual_width(head: Sequence[Row]) -> int:
    rows = [row for row in head if not row.cells[0].startswith(COMMENT_MARKS)] or head
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def is_totals(cells: Sequence[str]) -> bool:
    first, *rest = [cell.strip() for cell in cells if cell.strip()] or [""]
    named = re.fullmatch(r"((grand )?totals?|sum|summe|gesamt):?", first, re.IGNORECASE)
    return bool(named and rest and all(map(FIGURE.fullmatch, rest)))


def find_layout(head: Sequence[Row], title: str, header: bool | None) -> Layout:
    """The layout, from the first rows that are not empty."""
    rows = [row.cleaned() for row in head]
    if header is not False:
        rows = rows[_title_rows(rows) :]
        rows = rows[_form_rows(rows) :]
    first = rows[0]
    if header is None:
        header = _is_header(rows)
    if header is None:
        raise ValueError(
            f"{title}: line {first.line} could be column names or data; pass header=True "
            "or header=False (--header, --no-header)"
        )
    if header:
        width = min(len(first.cells), max(map(Row.extent, rows)))
        names = [cell or f"column{i}" for i, cell in enumerate(first.cells[:width], 1)]
    else:
        names = [f"column{i}" for i in range(1, len(first.cells) + 1)]
    certain = header and (_words_over_figures(rows) or _names_are_no_labels(rows))
    return Layout(
        start=first.line,
        header=header,
        names=names,
        heading="".join(head[-len(rows)].cells) if certain else "",
        note_words=_note_words([row.cells[0] for row in rows[1:-1]]),
        compact=len(rows) < 3 or not rows[2].follows_gap(rows[1]),
        more_headings=_more_headings(rows) if header else [],
    )


def _names_are_no_labels(rows: Sequence[Row]) -> bool:
    """Whether no name occurs in its column, but in rows that repeat the header whole."""
    others = [row for row in rows if row.cells != rows[0].cells]
    if len(others) < _ENOUGH_ROWS or len(rows[0].cells) < 2:
        return False
    return all(top not in below for top, *below in _columns([rows[0], *others]) if top)


def _note_words(cells: Sequence[str]) -> int | None:
    """A phrase is a note below figures, and below recurring labels if it is clearly longer."""
    if _mostly_figures(cells):
        return 2
    if _labels_recur(cells):
        return max(len(cell.split()) for cell in cells) + 2
    return None


def _title_rows(rows: Sequence[Row]) -> int:
    """How many rows stand above the header. Any doubt gives 0, so that no data is dropped."""
    marked = next(
        (i for i, row in enumerate(rows) if not row.cells[0].startswith(COMMENT_MARKS)), 0
    )
    if marked and _is_heading(rows[marked:]):
        return marked  # comments that happen to be as wide as the table
    extents = [row.extent() for row in rows]
    # The later rows count twice, since they are the likelier to be the table.
    usual = Counter(extents + extents[len(rows) // 2 :]).most_common(1)[0][0]
    full = (i for i, row in enumerate(rows) if extents[i] >= usual and 2 * row.filled() >= usual)
    start = next(full, 0)
    if start == 0:
        wide_title = len(rows) > 2 and rows[1].follows_gap(rows[0]) and _is_heading(rows[1:])
        return 1 if wide_title else 0
    above = rows[:start]
    table = rows[start:]
    if _is_header(table) is False or any(FIGURE.fullmatch(row.cells[0]) for row in above):
        return 0
    are_titles = all(row.filled() == 1 for row in above)
    if are_titles or table[0].follows_gap(above[-1]) or _words_over_figures(table):
        return start
    return 0


def _form_rows(rows: Sequence[Row]) -> int:
    """How many rows above the header are a form, such as "Prepared by, Ann, Status, Draft".

    Unlike a stack of headings, a form has partly filled rows before the full row of names.
    """
    count = _heading_rows(rows)
    if count < 2:
        return 0
    width = rows[-1].extent()
    names = rows[count].cells[:width]
    if len(set(filter(None, names))) == width and rows[count - 1].filled() < width:
        return count
    return 0


@lru_cache(maxsize=1024)
def _is_word(cell: str) -> bool:
    return cell not in BLANKS and not FIGURE.fullmatch(cell) and cell.lstrip("-").lower() != "inf"


def _columns(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    return list(itertools.zip_longest(*(row.cells for row in rows), fillvalue=""))


def _mostly_figures(cells: Sequence[str]) -> bool:
    figures = sum(map(bool, map(FIGURE.fullmatch, cells)))
    if figures == len(cells):
        return figures > 0
    return figures > _MOSTLY * sum(map(_is_word, cells))


def _words_over_figures(rows: Sequence[Row]) -> int:
    """Whether 0, 1, or 2 or more columns have a word in the first row and figures below it."""
    found = (top for top, *below in _columns(rows) if _is_word(top) and _mostly_figures(below))
    return len(list(itertools.islice(found, 2)))


def _is_header(rows: Sequence[Row]) -> bool | None:
    """Whether the first row is names, or None if it could be either."""
    figures = list(filter(FIGURE.fullmatch, rows[0].cells))
    counting = _count_up(figures)
    if _words_over_figures(rows):
        words = sum(map(_is_word, rows[0].cells))
        return True if counting or len(figures) < words else None
    recurs = [top in below for top, *below in _columns(rows) if _is_word(top)]
    if not figures:
        return None if recurs and _words_fit_in(rows) else bool(recurs)
    if recurs and not any(recurs):
        return True if counting else None
    if not recurs and (counting or _figures_stand_out(rows)):
        return None
    return False


def _count_up(figures: Sequence[str]) -> bool:
    """Whether three or more figures rise by one, as the years that name columns do."""
    if len(figures) < 3 or not re.fullmatch(r"\d{1,4}", figures[0]):
        return False
    return all(figure == str(i) for i, figure in enumerate(figures, int(figures[0])))


def _shape(cell: str) -> str:
    """What u17 and u20 share, or 1.5 and 2.25: all but the digits, the sign and the precision."""
    return re.sub(r"\d", "0", re.sub(r"^[-+−]|(?<=\d[.,])\d+([eE][-+]?\d+)?$", "", cell))


def _words_fit_in(rows: Sequence[Row]) -> bool:
    """Whether the first row's words are all common labels, or like those of most columns."""
    labels = Counter(cell for row in rows[1:] for cell in row.cells)
    if all(labels[cell] > 1 for cell in rows[0].cells if _is_word(cell)):
        return True
    shapes = {cell: _shape(cell) for cell in (*labels, *rows[0].cells)} | {"": ""}
    columns = [[shapes[cell] for cell in cells] for cells in _columns(rows) if _is_word(cells[0])]
    # A long column in which nothing recurs, such as people's names, tells nothing.
    telling = [cells for cells in columns if len(cells) < 6 or len(set(cells)) < len(cells)]
    return 2 * sum(top in below for top, *below in telling) > len(telling)


def _figures_stand_out(rows: Sequence[Row]) -> bool:
    """Whether the first row's figures could be names, as years are, or pandas' 0 and 1."""
    cells = rows[0].cells
    if len(set(cells)) < len(cells):
        return False
    tops = [(top, below) for top, *below in _columns(rows) if FIGURE.fullmatch(top)]
    unlike = len(rows) > 2 and all(_shape(top) not in map(_shape, below) for top, below in tops)
    return unlike or cells == ["0", "1"]


def _is_heading(rows: Sequence[Row]) -> bool:
    """Whether the first row is names or units beyond doubt, wherever it stands in the file."""
    if any(map(FIGURE.fullmatch, rows[0].cells)):
        return False
    words = _words_over_figures(rows)
    all_new = all(top not in below for top, *below in _columns(rows) if _is_word(top))
    return words > 1 or (words == 1 and all_new)


def _more_headings(rows: Sequence[Row]) -> list[int]:
    """The lines of any units, types, dashes or further names below the header."""
    if len(rows) < 2:
        return []
    if count := _heading_rows(rows):
        return [row.line for row in rows[1 : count + 1]]
    dashes = set("".join(rows[1].cells)) == {"-"} and _words_over_figures(rows)
    if dashes or _titles_one_column(rows):
        return [rows[1].line]
    for i in range(1, min(len(rows) - 1, _DEEPEST_HEADING)):
        if rows[i].cells == rows[0].cells:
            continue
        suspect = rows[i].follows_gap(rows[i - 1])
        if i == 1 and not suspect:
            # A word over one column of numbers may be a label, if the row has other labels.
            words = sum(map(_is_word, rows[1].cells))
            suspect = words == 1 or _words_over_figures(rows[1:]) > 1
        if suspect and _is_heading(rows[i:]):
            return [rows[i].line]
    return []


def _heading_rows(rows: Sequence[Row]) -> int:
    """How many rows straight below the first are foreign to the columns that they stand in.

    Only columns of figures, or of labels that recur, can tell. A heading has new words in most of
    those that it fills, and one such word in a single row is too little to go by.
    """
    count = 0
    foreign_cells = 0
    for i in range(1, min(len(rows) - _ENOUGH_ROWS, _DEEPEST_HEADING)):
        if rows[i].cells == rows[0].cells:
            break
        foreign = [
            _is_word(top) and top not in below
            for top, *below in _columns(rows[i:])[:_ENOUGH_COLUMNS]
            if top not in BLANKS
            and set(below) != {top, ""}  # a box to tick repeats its own heading
            and (_labels_recur(below) or _mostly_figures(below))
        ]
        if 2 * sum(foreign) <= len(foreign):
            break
        count += 1
        foreign_cells += sum(foreign)
    return count if foreign_cells > 1 else 0


def _labels_recur(cells: Sequence[str]) -> bool:
    """Whether so few labels occur only once that a new one would be a surprise."""
    counts = Counter(cell for cell in cells if cell)
    once = sum(count == 1 for count in counts.values())
    return counts.total() >= _ENOUGH_ROWS and counts.total() - once > 2 * _MOSTLY * once


def _titles_one_column(rows: Sequence[Row]) -> bool:
    """Whether a phrase stands over one column of labels, of which only the first never recurs."""
    if len(rows) <= _ENOUGH_ROWS or " " not in rows[0].cells[0] or max(map(Row.extent, rows)) > 1:
        return False
    counts = Counter(row.cells[0] for row in rows[1:])
    return [label for label, count in counts.items() if count == 1] == rows[1].cells[:1]
