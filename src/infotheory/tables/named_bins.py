"""One column's bins, with names for a reader: "17 to 22", "Private", "missing"."""

import dataclasses
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.coding import CATEGORICAL, ColumnPlan, amounts_in
from infotheory.data.columns import Column
from infotheory.data.plan import ROWS_PER_CODE, Overrides, candidate_plans

#: Significant digits in a bin's name, unless more are needed to tell the bins apart.
_DIGITS = 4
#: With so many, every float has a text of its own.
_ALL_DIGITS = 17
_DATE_UNITS = ("D", "m", "s", "ms", "us", "ns")


class NamedBins(NamedTuple):
    plan: ColumnPlan
    #: Each row's bin.
    codes: Array
    #: Each bin's name. A label is its own name, and no two names are equal.
    names: list[Any]
    #: The bin of the missing values, if there are any.
    missing: int | None


def bin_and_name(
    name: Hashable, column: Column, overrides: Overrides, repeats: Array | None = None
) -> NamedBins:
    """Bin a column by its plan, which sees no target. Each row stands for `repeats` rows."""
    plan = candidate_plans(name, column, overrides, repeats)[0]
    codes = plan.encode(column)
    passes_for_codes = plan.treated_as == CATEGORICAL and plan.edges is not None
    if passes_for_codes and np.median(np.bincount(codes, repeats)) < ROWS_PER_CODE:
        # Most values would have too few rows for a rate, so ranges tell a reader more.
        as_amounts = dataclasses.replace(overrides, continuous={name: None})
        return bin_and_name(name, column, as_amounts, repeats)
    names = _label_names(plan)
    amounts = None if plan.edges is None else amounts_in(column, plan.day_first)
    if amounts is not None:
        present = slice(None) if amounts.absent is None else ~amounts.absent
        names |= _range_names(amounts.values[present], codes[present])
    missing = plan.size - 1 if plan.missing else None
    if missing is not None:
        names.pop(missing, None)
        word = "missing"
        while word in names.values():
            word = f"({word})"
        names[missing] = word
    return NamedBins(plan, codes, [names.get(code) for code in range(plan.size)], missing)


def _label_names(plan: ColumnPlan) -> dict[int, Any]:
    """A name for each code that stands for labels. Ordered categories may share a code."""
    by_code: dict[int, list[Any]] = {}
    for label, code in (plan.labels or {}).items():
        if label is not None:
            by_code.setdefault(code, []).append(label)
    return {
        code: labels[0] if len(labels) == 1 else f"{labels[0]} to {labels[-1]}"
        for code, labels in by_code.items()
    }


def _range_names(values: Array, codes: Array) -> dict[int, Any]:
    """The least and the greatest value of each bin. Unlike edges, these occur in the data."""
    ordered = np.sort(values)
    sizes = np.bincount(codes)
    used = np.flatnonzero(sizes)
    stops = sizes[used].cumsum()  # codes rise with the values
    lows = ordered[stops - sizes[used]]
    highs = ordered[stops - 1]
    if np.array_equal(lows, highs) and values.dtype.kind in "iuf":
        return dict(zip(used.tolist(), lows.tolist(), strict=True))
    ends = np.unique(np.concatenate([lows, highs]))
    texts = np.array(_distinct_texts(ends), object)
    pairs = zip(texts[ends.searchsorted(lows)], texts[ends.searchsorted(highs)], strict=True)
    names = [low if low == high else f"{low} to {high}" for low, high in pairs]
    return dict(zip(used.tolist(), names, strict=True))


def _distinct_texts(values: Array) -> Sequence[str]:
    """Distinct values, each written as briefly as keeps it apart from its neighbors."""
    if values.dtype.kind == "M":
        for unit in _DATE_UNITS:
            texts = np.char.replace(np.datetime_as_string(values, unit), "T", " ").tolist()  # type: ignore[call-overload]
            if len(set(texts)) == len(values):
                break
        return list(texts)
    if values.dtype.kind == "m":
        import pandas as pd

        return [str(value).removeprefix("0 days ") for value in pd.to_timedelta(values)]
    if values.dtype.kind != "f":
        return [str(value) for value in values.tolist()]
    numbers = values.tolist()
    return [
        _shortest(number, [*numbers[max(i - 1, 0) : i], *numbers[i + 1 : i + 2]])
        for i, number in enumerate(numbers)
    ]


def _shortest(number: float, neighbors: Sequence[float]) -> str:
    for digits in range(_DIGITS, _ALL_DIGITS + 1):
        text = _written(number, digits)
        if all(_written(neighbor, digits) != text for neighbor in neighbors):
            break
    return text


def _written(number: float, digits: int) -> str:
    """A number to so many significant digits, but with all those before the point."""
    if 10**digits <= abs(number) < 2**53:
        return f"{number:.0f}"
    return f"{number:z.{digits}g}"
