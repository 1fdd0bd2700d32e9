"""A command's result, and its text as a table, CSV or JSON."""

import csv
import dataclasses
import io
import itertools
import json
import math
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from infotheory._base.display import printable, text_table
from infotheory.data.columns import is_missing

if TYPE_CHECKING:
    import pandas as pd

#: Characters in the longest bar.
_BAR = 12


@dataclasses.dataclass(frozen=True)
class Report:
    #: For CSV, and for JSON unless there is a `document`.
    table: "pd.DataFrame"
    text: str
    #: Draws a new figure and returns its axes, if there is one to draw.
    draw: Callable[[], Any] | None = None
    document: Any = None


def _rows(table: "pd.DataFrame") -> list[list[Any]]:
    rows = table.astype(object).to_numpy().tolist()
    return [[None if is_missing(cell) else cell for cell in row] for row in rows]


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Rows for JSON, which has no infinity."""
    rows = ([str(c) if c in (math.inf, -math.inf) else c for c in row] for row in _rows(table))
    return [dict(zip(table.columns, row, strict=True)) for row in rows]


def json_text(report: Report) -> str:
    document = records(report.table) if report.document is None else report.document
    return json.dumps(document, indent=2, default=str) + "\n"


def inert(cell: Any, on_terminal: bool) -> Any:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell) if on_terminal else cell
    return f"'{text}" if re.match(r"[\t\r\n]|\s*[=+\-@]", cell) else text


def csv_text(table: "pd.DataFrame", on_terminal: bool) -> str:
    out = io.StringIO()
    rows = [[inert(cell, on_terminal) for cell in row] for row in (table.columns, *_rows(table))]
    # Quoting keeps a formula after a semicolon or a tab from starting a cell of its own.
    risky = any(isinstance(c, str) and re.search("[;\t\r]", c) for row in rows for c in row)
    quoting: Any = csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
    csv.writer(out, lineterminator="\n", quoting=quoting).writerows(rows)
    return out.getvalue()


def table_text(table: "pd.DataFrame", bar: str | None = None) -> str:
    """Aligned columns, with bars after them for the one named `bar`."""

    def shown(name: Any, cell: Any) -> Any:
        if not isinstance(cell, float):
            return "" if cell is None else cell
        is_probability = str(name).endswith(("pvalue", "qvalue"))
        return f"{cell:.2g}" if is_probability else f"{cell:z.4f}"

    rows = [list(map(shown, table.columns, row)) for row in _rows(table)]
    # Text at the start of a line, such as the names of a pair, is set to the left.
    is_text = [
        all(isinstance(cell, str) for cell in table.iloc[:, j]) for j in range(table.shape[1])
    ]
    name_columns = max(1, len(list(itertools.takewhile(bool, is_text))))
    header, *lines = text_table(list(table.columns), rows, name_columns).split("\n")
    if bar is not None and len(table) and table[bar].max() > 0:
        mark = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
        lengths = (table[bar].fillna(0) / table[bar].max() * _BAR).round().astype(int)
        lines = [f"{line}  {mark * n}".rstrip() for line, n in zip(lines, lengths, strict=True)]
    return "\n".join([header, *lines])
