"""What a column of text cells holds: numbers, booleans, dates or labels.

A column starts with every reading that its first value allows, and loses each one that a later
value rules out. All work is done on the distinct cells of a batch.
"""

import datetime
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from infotheory.data.columns import Column, read_column
from infotheory.io.options import Options

#: Cells that are missing among labels.
MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N"}
#: Cells that are missing among numbers, booleans and dates.
BLANKS = MISSING | {"na", "NAN", "NaT", "None", "-", "--", "–", "—", ".", "#DIV/0!", "#VALUE!"}
BLANKS |= {"#REF!", "#NUM!", "#NAME?", "#NULL!"}

_UNIT = re.compile(r"[-−(]?([$€£¥]) ?\d.*|.*\d(\s?[%$€£¥]|\s[^\W\d_][^\s\d]*|\s°[CF])")
_DATE = re.compile(r"(\d{4}|\d\d?)[-/. ]\w+[-/. ]\d\d|\d{4}/\d\d?/\d|[A-Za-z]{3,9} \d\d?, \d{4}")
_DAYS = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y"]
_DAYS += ["%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"]
_TIMES = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_ISO = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?"


def clean(cell: str) -> str:
    """Without padding, and with one spelling of a space and of each accented letter."""
    return unicodedata.normalize("NFC", cell.strip().replace("\xa0", " "))


class Reading(NamedTuple):
    """One way to read cells, all of which must match `pattern`."""

    kind: str  # an Arrow type's name, or "date"
    pattern: str
    #: The decimal mark of numbers; the format of dates.
    style: str = ""

    def convert(self, cells: Any) -> Any:
        """Arrow text as Arrow values. Raises ValueError for one that is out of range."""
        import pyarrow as pa
        import pyarrow.compute as pc

        if self.kind == "date":
            import pandas as pd

            dates = pd.to_datetime(cells.to_pylist(), format=self.style, utc=True)
            return pa.array(dates.tz_convert(None).as_unit("us"))
        if self.kind != "bool" and not _all_match(cells, f"-?[0-9{self.style}]+"):
            cells = pc.replace_substring_regex(cells, r"^\((.*)\)$|^(.*)-$", r"-\1\2")
            cells = pc.replace_substring(cells, "−", "-")
            cells = pc.replace_substring_regex(cells, f"[^0-9A-Za-z{self.style}-]", "")
        return pc.replace_substring(cells, ",", ".").cast(self.kind)

    def fits(self, cells: Any) -> bool:
        with suppress(ValueError):
            if _all_match(cells, self.pattern):
                if self.kind != "double":  # no other cast can fail
                    self.convert(cells)
                return True
        return False


def _all_match(cells: Any, pattern: str) -> bool:
    import pyarrow.compute as pc

    return not pc.match_substring_regex(cells, f"^(?:{pattern})$").false_count


def _numbers(point: str, thousands: str) -> list[Reading]:
    """Numbers have no leading zero, which marks a code, and no more digits than stay exact."""

    def signed(body: str) -> str:
        return rf"[-+−]?(?:{body})|\((?:{body})\)|(?:{body})-"

    group = rf"[{thousands} '’\xa0{chr(0x202F)}]\d{{3}}"
    whole = rf"(?:0|[1-9]\d*|[1-9]\d?\d?(?:{group})+)"
    short = rf"0|[1-9]\d{{0,14}}|[1-9]\d?\d?(?:{group}){{1,4}}"
    fraction = rf"{whole}[{point}]\d*|[{point}]\d+"
    real = rf"{short}|{fraction}|(?:{whole}|{fraction})[eE][-+]?\d+|(?i:inf|infinity)"
    kinds = {"int64": whole, "uint64": whole, "double": real}
    return [Reading(kind, signed(body), point) for kind, body in kinds.items()]


_READINGS = [*_numbers(".", ","), *_numbers(",", "."), Reading("bool", "(?i:true|false)")]
_READINGS += [Reading("date", _ISO, "ISO8601")]


def _readings_of(cell: str, options: Options) -> list[Reading]:
    """The readings that one cell allows, the narrowest first."""
    refused = {".": ",", ",": "."}.get(options.decimal or "")
    found = [r for r in _READINGS if r.style != refused and re.fullmatch(r.pattern, cell)]
    if not found and _DATE.match(cell):
        wrong = {"dmy": ("%m",), "mdy": ("%d/", "%d-%m")}.get(options.date_order or "", ())
        for style in (day + time for day in _DAYS for time in _TIMES if not day.startswith(wrong)):
            with suppress(ValueError):
                datetime.datetime.strptime(cell, style)
                found.append(Reading("date", r".*\d.*", style))
    return found


class Cells:
    """What is known of one column from the batches shown to it."""

    def __init__(self, name: str, options: Options) -> None:
        self.name, self.options = name, options
        given = options.missing_values
        self.blanks = BLANKS if given is None else {"", *given}
        #: None until there has been a value.
        self.readings: list[Reading] | None = None
        #: A currency sign or a unit that every number has.
        self.unit = ""
        #: A cell that the two decimal marks, or the two orders of dates, would read differently.
        self.example = ""
        #: Labels that tell whether NA is a code.
        self.capitals: set[str] = set()

    def _values(self, distinct: Any) -> Any:
        """Cells without padding or unit, and null where missing."""
        import pyarrow as pa
        import pyarrow.compute as pc

        cells = pc.utf8_trim_whitespace(distinct)
        cells = pc.if_else(pc.is_in(cells, pa.array(list(self.blanks))), None, cells)
        if self.unit:  # a cell without it must not pass for the same number
            bare = pc.utf8_trim_whitespace(pc.replace_substring(cells, self.unit, ""))
            cells = pc.if_else(pc.equal(pc.count_substring(cells, self.unit), 1), bare, "no unit")
        if pc.string_is_ascii(cells).false_count and not _all_match(cells, "[^０-９]*"):
            cells = pc.utf8_normalize(cells, "NFKC")
        return cells

    def see(self, batch: Any) -> None:
        import pyarrow.compute as pc

        distinct = batch.unique()
        if self.readings != [] and len(cells := self._values(distinct).drop_null()):
            if self.readings is None:
                if unit := _UNIT.fullmatch(cells[0].as_py()):
                    self.unit = "" if _DATE.match(unit[0]) else unit[1] or unit[2]
                    cells = self._values(distinct).drop_null()
                self.readings = _readings_of(cells[0].as_py(), self.options)
            self.readings = [reading for reading in self.readings if reading.fits(cells)]
            if self.readings and not self.example:
                marked = cells.filter(pc.match_substring_regex(cells, r"[.,]|\d[/-]\d"))
                self.example = marked[0].as_py() if len(marked) else ""
        if not self.readings:
            codes = distinct.filter(pc.match_substring_regex(distinct, r"^\s*([A-Z]{2}|YES)\s*$"))
            self.capitals.update(map(clean, codes.to_pylist()))

    def styles(self) -> dict[str, Reading]:
        """The narrowest reading that is left for each decimal mark or format of dates."""
        return {reading.style: reading for reading in reversed(self.readings or [])}

    def reader(self, title: str, marks: list[str], semicolons: bool) -> Callable[..., Column]:
        """The function from a batch to a column, given the `marks` that other columns prove."""
        styles = self.styles()
        if not styles:
            return self._labels
        reading = (self.readings or [])[0]
        where = f"{title}: {self.example!r} in column {self.name!r}"
        if styles.keys() == {".", ","} and self.example:
            if marks == ["."] or (marks == [","] and (semicolons or "," in self.example)):
                reading = styles[marks[0]]
            elif semicolons or "," in self.example or marks == [","]:
                raise ValueError(
                    f'{where} could have decimals or thousands; pass decimal="." or "," (--decimal)'
                )
        elif {"%d", "%m"} <= {style[:2] for style in styles}:
            raise ValueError(
                f'{where} could have the day or the month first; pass date_order="dmy" or "mdy" '
                "(--date-order)"
            )

        def read(batch: Any) -> Column:
            coded = batch.dictionary_encode()
            values = reading.convert(self._values(coded.dictionary))
            return read_column(self.name, values.take(coded.indices))

        return read

    def _labels(self, batch: Any) -> Column:
        missing = self.blanks
        if self.options.missing_values is None:
            codes = self.capitals - ({"NA", "YES", "NO"} if "YES" in self.capitals else {"NA"})
            missing = MISSING - {"NA"} if codes else MISSING
        coded = batch.dictionary_encode()
        labels = map(clean, coded.dictionary.to_pylist())
        distinct = read_column(self.name, [None if x in missing else x for x in labels])
        return Column(distinct.values.astype(np.int32)[coded.indices.to_numpy()], distinct.labels)
