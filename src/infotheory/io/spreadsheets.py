"""A sheet of a workbook, as the delimited text that saving it would give."""

import csv
from typing import Any
from warnings import catch_warnings

from infotheory._base.checks import position, require
from infotheory.io.options import Options


def export_sheet(path: str, title: str, options: Options, copy: str) -> None:
    """Write the sheet to `copy` with commas, each row on the line of its number."""
    calamine = require("python_calamine", "python-calamine", "Reading a workbook")
    try:
        # Some versions warn about a default for merged cells, which are not looked at here.
        with open(path, "rb") as raw, catch_warnings(action="ignore", category=DeprecationWarning):
            book = calamine.CalamineWorkbook.from_filelike(raw)
            sheet = book.get_sheet_by_name(_choose(book, title, options.sheet))
        rows = sheet.to_python()
    except calamine.CalamineError as error:
        raise ValueError(f"{title} cannot be read as a workbook: {error}") from None
    with open(copy, "w", encoding="utf-8", newline="") as out:
        out.write("\r\n" * (sheet.start[0] if rows else 0))
        csv.writer(out).writerows([_text(cell, options.decimal) for cell in row] for row in rows)


def _choose(book: Any, title: str, sheet: str | int | None) -> str:
    names: list[str] = book.sheet_names
    if sheet is None:
        filled = [name for name in names if book.get_sheet_by_name(name).start] or names[:1]
        if len(filled) > 1:
            listed = ", ".join(map(repr, filled))
            raise ValueError(f"{title} has the sheets {listed}; choose one with sheet= (--sheet)")
        return filled[0]
    if str(sheet) not in names and str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    return names[position("sheet", str(sheet), names)]


def _text(cell: Any, decimal: str | None) -> str:
    if isinstance(cell, float):  # a workbook keeps whole numbers as floats too
        return repr(cell).removesuffix(".0").replace(".", decimal or ".")
    return " ".join(str(cell).splitlines())
