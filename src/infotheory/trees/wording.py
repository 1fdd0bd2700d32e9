"""Thresholds as people read them."""

import datetime
from typing import Any

import numpy as np


def exact_text(value: Any) -> str:
    """`value` in full, but with no more of a date's or a duration's units than it uses."""
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, "auto")).replace("T", " ")
    if isinstance(value, np.timedelta64):
        in_nanoseconds = np.datetime_data(value.dtype)[0] == "ns"
        if in_nanoseconds and value == value.astype("m8[us]"):
            value = value.astype("m8[us]")  # the finest unit that Python's own durations have
        if isinstance(value.item(), datetime.timedelta):
            return str(value.item())
    return str(value)
