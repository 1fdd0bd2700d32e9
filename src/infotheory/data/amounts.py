"""Labels that have a size and an order, as an array that can be sorted and cut into bins."""

import datetime
import re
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
_ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*"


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


def amount_in(text: str) -> Any:
    """The number or the ISO 8601 date that `text` spells, or None."""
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
    return None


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
