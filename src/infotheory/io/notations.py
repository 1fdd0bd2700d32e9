"""The ways in which text writes numbers, booleans, dates and times of day."""

import datetime
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from infotheory._base.arrays import Array

_DAY_FORMATS = [
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%Y"),
    *("%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
]
_TIME_FORMATS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
#: How the formats start that each `date_order` rules out.
_RULED_OUT = {None: (), "dmy": ("%m",), "mdy": ("%d/", "%d-%m")}
#: What is worth trying the formats on.
_DATE = re.compile(r"(\d{4}|\d\d?)[-/. ]\w+[-/. ]\d\d|\d{4}/\d\d?/\d|[A-Za-z]{3,9} \d\d?,? \d{4}")
_UNIT = re.compile(
    r"[-−(]?(?P<before>[$€£¥]) ?\d.*|.*\d(?P<after>\s?[%$€£¥]|\s[^\W\d_][^\s\d]*|\s°[CF])"
)
#: An integer of fewer characters always fits in 64 bits.
_LONG_INTEGER = 19
#: Years of two digits are placed so that the middle of their span is no later than this.
_LATEST_MIDDLE_YEAR = 2045
_HALF_CENTURY = 50
#: Fixed, so that a file is read the same way on any day.
_LATEST_PAST_YEAR = 2030


class Notation(NamedTuple):
    """One way to write values, all of which match `pattern`."""

    kind: str  # "int64", "uint64", "double", "bool", "date" or "time"
    pattern: str
    #: The decimal mark of numbers; the format of dates.
    style: str = ""
    #: Where years have two digits, the first of the hundred that they stand for.
    first_year: int | None = None

    @property
    def is_number(self) -> bool:
        return self.style in (".", ",")

    def convert(self, cells: Any) -> Any:
        """Arrow text as Arrow values. Raises ValueError for one that is out of range."""
        import pyarrow.compute as pc

        if self.kind == "date":
            return self._dates(cells)
        if self.kind == "time":
            return _since_midnight(cells)
        if self.is_number and not matches(cells, f"-?[0-9{self.style}]+").all():
            cells = pc.replace_substring_regex(cells, r"^\((.*)\)$|^(.*)-$", r"-\1\2")
            cells = pc.replace_substring(cells, "−", "-")
            cells = pc.replace_substring_regex(cells, f"[^0-9A-Za-z{self.style}-]", "")
        if self.style == ",":
            cells = pc.replace_substring(cells, ",", ".")
        return cells.cast(self.kind)

    def in_range(self, cells: Any) -> bool:
        """Whether cells that match the pattern can be converted, as 31 February cannot."""
        import pyarrow.compute as pc

        if self.kind in ("int64", "uint64"):
            cells = cells.filter(pc.binary_length(cells).to_numpy() >= _LONG_INTEGER)
        elif self.kind != "date":
            return True
        try:
            self.convert(cells)
        except ValueError:
            return False
        return True

    def _dates(self, cells: Any) -> Any:
        import pandas as pd
        import pyarrow as pa

        dates = pd.to_datetime(cells.to_pylist(), format=self.style, utc=True)
        dates = dates.tz_convert(None).as_unit("us")
        if self.first_year is not None:
            centuries_late = (dates.year - self.first_year) // 100
            for late in centuries_late.dropna().unique():
                moved = dates - pd.DateOffset(years=100 * int(late))
                dates = dates.where(centuries_late != late, moved)
        return pa.array(dates)


def _since_midnight(cells: Any) -> Any:
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc

    with_seconds = pc.replace_substring_regex(cells, r"^(\d+:\d+)$", r"\1:00")
    return pa.array(pd.to_timedelta(with_seconds.to_pylist()).as_unit("ns"))


def matches(cells: Any, pattern: str) -> Array:
    """Which Arrow strings match as a whole. A null does."""
    import pyarrow.compute as pc

    matched = pc.match_substring_regex(cells, f"^(?:{pattern})$")
    if matched.null_count:
        matched = matched.fill_null(True)
    found: Array = matched.to_numpy(zero_copy_only=False)
    return found


def _numbers(point: str, thousands: str) -> list[Notation]:
    """Numbers have no leading zero, which marks a code, and no more digits than stay exact."""

    def signed(body: str) -> str:
        return rf"[-+−]?(?:{body})|\((?:{body})\)|(?:{body})-"

    group = rf"[{thousands} '’\xa0{chr(0x202F)}]\d{{3}}"
    whole = rf"(?:0|[1-9]\d*|[1-9]\d?\d?(?:{group})+)"
    short = rf"0|[1-9]\d{{0,14}}|[1-9]\d?\d?(?:{group}){{1,4}}"
    fraction = rf"{whole}[{point}]\d*|[{point}]\d+"
    real = rf"{short}|{fraction}|(?:{whole}|{fraction})[eE][-+]?\d+|(?i:inf|infinity)"
    return [
        Notation("int64", signed(whole), point),
        Notation("uint64", rf"\+?{whole}", point),
        Notation("double", signed(real), point),
    ]


_NUMBERS = [*_numbers(".", ","), *_numbers(",", ".")]
_OTHERS = [
    Notation("bool", "(?i:true|false)"),
    Notation("date", r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?", "ISO8601"),
    # With seconds it may be a duration, whose hours go on past a day.
    Notation("time", r"([01]?\d|2[0-3]):[0-5]\d|\d{1,5}:[0-5]\d:[0-5]\d(\.\d{1,9})?"),
]
_COMPILED = {notation: re.compile(notation.pattern) for notation in _NUMBERS + _OTHERS}
#: A number in any notation, or a code of digits such as 007.
NUMERAL = "|".join([r"[-+]?\d+([.,]\d+)?", *(notation.pattern for notation in _NUMBERS)])


def number_notations(cell: str, decimal: str | None = None) -> tuple[Notation, ...]:
    """The notations in which a cell is a number, the narrowest first for each decimal mark."""
    allowed = (notation for notation in _NUMBERS if decimal in (None, notation.style))
    return tuple(notation for notation in allowed if _COMPILED[notation].fullmatch(cell))


def other_notations(cell: str, date_order: str | None) -> tuple[Notation, ...]:
    """The notations in which a cell is a boolean, a date or a time of day."""
    found = [notation for notation in _OTHERS if _COMPILED[notation].fullmatch(cell)]
    if not found and _DATE.match(cell):
        days = [day for day in _DAY_FORMATS if not day.startswith(_RULED_OUT[date_order])]
        for style in (day + time for day in days for time in _TIME_FORMATS):
            with suppress(ValueError):
                datetime.datetime.strptime(cell, style)
                found.append(Notation("date", r".*\d.*", style))
    return tuple(found)


def unit_of(cell: str) -> str:
    """The currency sign or unit beside a number, or nothing."""
    found = _UNIT.fullmatch(cell)
    if not found or _DATE.match(cell):
        return ""
    return found["before"] or found["after"]


def first_year(short_years: Collection[int]) -> int:
    """The earliest of some years of two digits, in full.

    They are taken to span as little time as they can, so that a column keeps its order across the
    turn of a century: 55, 99 and 04 run from 1955 to 2004. Those that span over half a century are
    taken to lie in the past, as births do: 31, 68, 99 and 04 run from 1931 to 2004.
    """
    years = sorted(short_years)
    last_before = dict(zip(years, [years[-1], *years[:-1]], strict=True))
    spans = {first: (last - first) % 100 for first, last in last_before.items()}
    first = min(spans, key=spans.__getitem__)
    if spans[first] <= _HALF_CENTURY:
        middle = 2000 + first + spans[first] / 2
        return 2000 + first if middle <= _LATEST_MIDDLE_YEAR else 1900 + first
    past = [first for first in years if 1900 + first + spans[first] <= _LATEST_PAST_YEAR]
    return 1900 + min(past, key=spans.__getitem__)
