"""Labels that have a size and an order, as an array that can be sorted and cut into bins."""

import datetime
import re
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.containers import is_a

#: The microseconds on either side of zero that can also be held as 64-bit nanoseconds.
_NANOSECOND_RANGE = 2**63 // 1000
#: Digits that start with a needless 0 are a code, such as a postal one.
_WHOLE = r"[-+]?(0|[1-9][0-9]{0,17})"
_DECIMAL = r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9](?=[eE][-+]))([eE][-+]?[0-9]+)?"
#: As $1,234.50, 12% or 1,234.5. Bare 1,234 is left alone, since its comma may be a decimal mark.
_FORMATTED = (
    r"(?=.*[$£¥%.])(?P<sign>-?)[$£¥]?"
    r"(?P<digits>-?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]+)?) ?%?"
)
#: A time of day, or a duration as pandas writes it.
_ELAPSED = (
    r"((?P<days>-?[0-9]{1,6}) days?,? \+?)?"
    r"(?P<hours>[0-9]{1,2}):(?P<minutes>[0-5][0-9])(:(?P<seconds>[0-5][0-9](\.[0-9]+)?))?"
)
_ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*"
_CLOCK = (
    r"(,? (?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(:(?P<second>[0-9]{2}(\.[0-9]+)?))?"
    r" ?(?P<half>[AaPp][Mm])?)?"
)
_YEAR = r"(?P<year>[12][0-9]{3})"
_DAY = r"(?P<day>[0-9]{1,2})"
_MONTH_NAME = r"(?P<month>[A-Za-z]{3,9})"
_PLAIN_DATES = (
    rf"{_MONTH_NAME} {_DAY},? {_YEAR}{_CLOCK}",
    rf"{_DAY}[- ]{_MONTH_NAME}[- ]{_YEAR}{_CLOCK}",
    rf"{_YEAR}/(?P<month>[0-9]{{1,2}})/{_DAY}{_CLOCK}",
)
#: As 04/01/2023, in which the day and the month may be the other way round.
_NUMERIC_DATE = rf"{_DAY}[-/.](?P<month>[0-9]{{1,2}})[-/.]{_YEAR}{_CLOCK}"
_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES, 1)
    for spelling in (name, name[:3], str(number), f"{number:02}")
}
_HALF_DAY = 12


def amounts_of(labels: list[Any]) -> Array | None:
    """The labels as numbers, dates or durations, or None unless all are of one such kind.

    A period stands for its start, and a time of day for the time since midnight.
    """
    examples = dict(zip(map(type, labels), labels, strict=True)).values()  # one of each type
    if all(map(_is_number, examples)):
        return _numbers(labels)
    if all(map(_is_date, examples)):
        days_only = all(type(example) is datetime.date for example in examples)
        return np.array(labels, "M8[s]") if days_only else _finest(list(map(_date, labels)), "M8")
    if all(isinstance(x, datetime.timedelta | datetime.time | np.timedelta64) for x in examples):
        return _finest(list(map(_duration, labels)), "m8")
    return None


def amount_in(text: str, day_first: bool | None = None) -> Any:
    """The number, date or time that `text` spells, or None. 04/01/2023 needs `day_first`."""
    text = text.strip()
    if re.fullmatch(_DECIMAL, text):
        return float(text)
    if re.fullmatch(_WHOLE, text):
        return int(text)
    if re.fullmatch(_ISO_DATE, text):
        try:
            return datetime.datetime.fromisoformat(text)
        except ValueError:
            return None
    if found := re.fullmatch(_FORMATTED, text):
        number = float(found["digits"].replace(",", ""))
        return -number if found["sign"] else number
    if found := re.fullmatch(_ELAPSED, text):
        return datetime.timedelta(**{unit: float(n) for unit, n in found.groupdict("0").items()})
    if day_first is not None and (found := re.fullmatch(_NUMERIC_DATE, text)):
        fields = found.groupdict()
        if not day_first:
            fields.update(day=found["month"], month=found["day"])
        return _date_from(fields)
    for pattern in _PLAIN_DATES:
        if found := re.fullmatch(pattern, text):
            return _date_from(found.groupdict())
    return None


def is_day_first(labels: Iterable[Any], most_strays: int) -> bool | None:
    """Whether dates such as 04/01/2023 start with the day, or None if no label shows it."""
    strays = 0
    for label in labels:
        found = re.fullmatch(_NUMERIC_DATE, label.strip()) if isinstance(label, str) else None
        if found is None:
            strays += 1
            if strays > most_strays:
                break
        elif (found["day"] in _MONTHS) != (found["month"] in _MONTHS):
            return found["month"] in _MONTHS
    return None


def _date_from(fields: dict[str, Any]) -> datetime.datetime | None:
    hour = int(fields["hour"] or 0)
    if fields["half"]:
        hour = hour % _HALF_DAY + (_HALF_DAY if fields["half"].lower() == "pm" else 0)
    try:
        day = (int(fields["year"]), _MONTHS[fields["month"].lower()], int(fields["day"]))
        minute = datetime.datetime(*day, hour, int(fields["minute"] or 0))
    except (KeyError, ValueError):
        return None
    return minute + datetime.timedelta(seconds=float(fields["second"] or 0))


def _is_number(label: Any) -> bool:
    return isinstance(label, Real | Decimal) and not isinstance(label, bool | np.timedelta64)


def _is_date(label: Any) -> bool:
    return isinstance(label, datetime.date | np.datetime64) or is_a(label, "pandas", "Period")


def _is_whole(label: Any) -> bool:
    """Whether it is an integer by type. The decimal 2.00 is a measurement, like the float 2.0."""
    if isinstance(label, Decimal):
        return label.is_finite() and int(label.as_tuple().exponent) >= 0
    return isinstance(label, int | Integral)


def _numbers(labels: list[Any]) -> Array | None:
    whole = all(map(_is_whole, labels))
    for dtype in (np.int64, np.uint64) if whole else (np.float64,):
        try:
            return np.array(list(map(int, labels)) if whole else labels, dtype)
        except OverflowError:
            continue
    return None  # too wide for any dtype, so these are hashes, not amounts


def _date(label: Any) -> np.datetime64:
    """In UTC. NumPy converts it, since the dates of pandas 2 end in the year 2262."""
    if hasattr(label, "to_datetime64"):  # a pandas Timestamp, which may hold nanoseconds
        return np.datetime64(label.to_datetime64())
    if hasattr(label, "asfreq"):  # a pandas Period
        return np.datetime64(int(label.asfreq("us", "start").ordinal), "us")
    if isinstance(label, datetime.datetime) and (offset := label.utcoffset()) is not None:
        return np.datetime64(label.replace(tzinfo=None)) - np.timedelta64(offset)
    return np.datetime64(label)


def _duration(label: Any) -> np.timedelta64:
    if hasattr(label, "to_timedelta64"):  # a pandas Timedelta, which may hold nanoseconds
        return np.timedelta64(label.to_timedelta64())
    if isinstance(label, datetime.time):
        label = datetime.datetime.combine(datetime.date.min, label, None) - datetime.datetime.min
    return np.timedelta64(label)


def _finest(times: list[Any], kind: str) -> Array:
    """In nanoseconds if some need them and all fit, and else in microseconds."""
    coarse = np.array(times, f"{kind}[us]")
    if np.abs(coarse.view(np.int64)).max() >= _NANOSECOND_RANGE:
        return coarse
    fine = np.array(times, f"{kind}[ns]")
    return coarse if np.array_equal(fine, coarse) else fine
