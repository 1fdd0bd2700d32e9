"""A report as text, CSV, JSON or a picture, on standard output or in a file that appears whole."""

import contextlib
import csv
import dataclasses
import io
import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from infotheory._base.checks import check_choice, require
from infotheory._base.display import printable, text_table
from infotheory.data.columns import is_missing

if TYPE_CHECKING:
    import pandas as pd

_BAR = 12


@dataclasses.dataclass(frozen=True)
class Report:
    #: For CSV, and for JSON unless there is a `document`.
    table: "pd.DataFrame"
    text: str
    #: Draws a new figure, if there is one to draw.
    draw: Callable[[], Any] | None
    document: Any = None


class Destination(NamedTuple):
    format: str
    output: Path | None
    plot: Path | None

    @classmethod
    def checked(
        cls, source: str, format: str | None, output: Path | None, plot: Path | None
    ) -> "Destination":
        """Refuse what could not be written, before the work and not after."""
        if format is None:
            suffix = output.suffix.lower() if output else ""
            format = suffix[1:] if suffix in (".csv", ".json") else "table"
        check_choice("--format", format, ["table", "csv", "json"])
        for flag, path in (("--output", output), ("--plot", plot)):
            if path is not None and (path.is_dir() or not path.parent.is_dir()):
                raise ValueError(f"{flag} is {path}; pass a file's name in a folder that exists")
            if (
                path is not None
                and path.is_file()
                and os.path.isfile(source)
                and path.samefile(source)
            ):
                raise ValueError(f"{flag} is the input file; pass another name")
        if plot is not None:
            check_choice(
                "the ending of --plot", plot.suffix.lower(), [".png", ".svg", ".pdf", ".jpg"]
            )
            require("matplotlib", "matplotlib", "--plot").use("agg")
        return cls(format, output, plot)

    def write(self, report: Report) -> None:
        if self.plot is not None:
            if report.draw is None:
                raise ValueError("--plot has a picture only for two or three discrete columns here")
            figure = report.draw().figure
            with _whole(self.plot) as file:
                figure.savefig(file, format=self.plot.suffix[1:].lower(), dpi=150)
        if self.format == "json":
            document = records(report.table) if report.document is None else report.document
            text = json.dumps(document, indent=2, default=str) + "\n"
        elif self.format == "csv":
            text = _csv(report.table, self.output is None and sys.stdout.isatty())
        else:
            text = report.text + "\n"
        if self.output is not None:
            with _whole(self.output) as file:
                file.write(text.encode())
        else:
            encoding = sys.stdout.encoding or "utf-8"
            sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


@contextlib.contextmanager
def _whole(path: Path) -> Iterator[Any]:
    """A binary file that takes its name only once it is complete."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _rows(table: "pd.DataFrame") -> list[list[Any]]:
    rows = table.astype(object).to_numpy().tolist()
    return [[None if is_missing(cell) else cell for cell in row] for row in rows]


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Rows for JSON, which has no infinity."""
    rows = ([str(c) if c in (math.inf, -math.inf) else c for c in row] for row in _rows(table))
    return [dict(zip(table.columns, row, strict=True)) for row in rows]


def _csv(table: "pd.DataFrame", on_terminal: bool) -> str:
    def inert(cell: Any) -> Any:
        """A leading apostrophe keeps a spreadsheet from running text as a formula."""
        if not isinstance(cell, str):
            return cell
        formula = re.match(r"[\t\r\n]|\s*[=+\-@]", cell)
        return "'" * bool(formula) + (printable(cell) if on_terminal else cell)

    out = io.StringIO()
    rows = [[inert(cell) for cell in row] for row in (table.columns, *_rows(table))]
    # Quoting keeps a formula after a semicolon or a tab from starting a cell of its own.
    risky = any(isinstance(c, str) and re.search("[;\t\r]", c) for row in rows for c in row)
    quoting = csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
    csv.writer(out, lineterminator="\n", quoting=quoting).writerows(rows)  # type: ignore[arg-type]
    return out.getvalue()


def table_text(table: "pd.DataFrame", bar: str | None = None) -> str:
    """Aligned columns, with bars after them for the one named `bar`."""

    def shown(name: Any, cell: Any) -> Any:
        if not isinstance(cell, float):
            return "" if cell is None else cell
        return f"{cell:.2g}" if name in ("pvalue", "qvalue") else f"{cell:z.4f}"

    rows = [list(map(shown, table.columns, row)) for row in _rows(table)]
    header, *lines = text_table(list(table.columns), rows, 1 + ("second" in table)).split("\n")
    if bar is not None and len(table) and table[bar].max() > 0:
        mark = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
        lengths = (table[bar] / table[bar].max() * _BAR).round().astype(int)
        lines = [f"{line}  {mark * n}".rstrip() for line, n in zip(lines, lengths, strict=True)]
    return "\n".join([header, *lines])
