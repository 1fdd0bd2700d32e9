"""A sheet of a workbook, as the delimited text that saving it would give."""

import csv
import datetime
import itertools
import re
from collections.abc import Iterable
from typing import Any
from warnings import catch_warnings

from infotheory._base.checks import position, require
from infotheory.io.notations import number_notations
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
        raise ValueError(
            f"{title} cannot be read as a workbook ({error}); if it is a zip archive, unpack it"
        ) from None
    marks = [options.decimal or _decimal_mark(column) for column in zip(*rows, strict=True)]
    # Only beside a comma among digits could 1.125 be taken for thousands.
    texts = {cell for row in rows for cell in row if isinstance(cell, str)}
    pad = "," in marks or any(re.search(r"\d,\d", text) for text in texts)
    with open(copy, "w", encoding="utf-8", newline="") as out:
        out.write("\r\n" * (sheet.start[0] if rows else 0))
        csv.writer(out).writerows(map(_text, row, marks, itertools.repeat(pad)) for row in rows)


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


def _decimal_mark(column: Iterable[Any]) -> str:
    """A comma if some number that was entered as text needs one, and else a point."""
    for cell in {cell for cell in column if isinstance(cell, str)}:
        if {notation.style for notation in number_notations(cell.strip())} == {","}:
            return ","
    return "."


def _text(cell: Any, decimal: str, pad: bool) -> str:
    if isinstance(cell, datetime.timedelta) and cell.days > 0:
        hours, rest = divmod(cell, datetime.timedelta(hours=1))
        return f"{hours}{str(rest).removeprefix('0')}"
    if not isinstance(cell, float):
        return " ".join(str(cell).splitlines())
    text = repr(cell).removesuffix(".0")  # a workbook keeps whole numbers as floats too
    if pad and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):
        text += "0"
    return text.replace(".", decimal)
