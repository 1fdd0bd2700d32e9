"""Values as JSON and back, exactly. What JSON lacks becomes ``{"type name": contents}``.

Reading builds only the types in `_KINDS`, each from plain data, so a file can run nothing.
"""

import base64
import datetime
import decimal
import fractions
import importlib
import math
import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.pickling import Stored, from_record, to_record
from infotheory.data.columns import is_a, is_missing

#: Larger integers are written as text, since many readers of JSON would round them.
_SAFE_INTEGER = 2**53


class Kind(NamedTuple):
    """How one type is written. Its contents may be any values that can be written in turn."""

    matches: Callable[[Any], bool]
    contents: Callable[[Any], Any]
    rebuild: Callable[[Any], Any]


def to_json(value: Any) -> Any:
    """`value` in the types that `json.dumps` takes."""
    kind = type(value)
    if value is None or kind in (bool, str):
        return value
    if (kind is int and abs(value) <= _SAFE_INTEGER) or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return [to_json(item) for item in value]
    if kind is dict and all(type(key) is str for key in value):
        return {"fields": {key: to_json(item) for key, item in value.items()}}
    for name, entry in _KINDS.items():
        if entry.matches(value):
            return {name: to_json(entry.contents(value))}
    raise TypeError(
        f"the object holds a {kind.__name__}, which JSON cannot keep; use text, numbers or dates "
        "for labels and names for functions, or pickle the object"
    )


def from_json(written: Any) -> Any:
    """The value that `to_json` was given."""
    if isinstance(written, list):
        return [from_json(item) for item in written]
    if not isinstance(written, dict):
        return written
    ((name, contents),) = written.items()
    if name == "fields":
        return {key: from_json(item) for key, item in contents.items()}
    return _KINDS[name].rebuild(from_json(contents))


def _array_contents(array: Array) -> dict[str, Any]:
    flat = array.ravel()
    if array.dtype.kind in "mM":
        flat = flat.astype(np.int64)
    # Wider floats have no Python type, and their text keeps every digit.
    is_wide = array.dtype.kind == "f" and array.dtype.itemsize > 8
    values = flat.astype(str).tolist() if is_wide else flat.tolist()
    return {"dtype": array.dtype.str, "shape": list(array.shape), "values": values}


def _array(contents: dict[str, Any]) -> Array:
    values = contents["values"]
    return np.fromiter(values, contents["dtype"], len(values)).reshape(contents["shape"])


def _column_contents(column: Any) -> Any:
    """The values of a Series or of one level of an index, with their dtype."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return np.asarray(column)
    if is_a(dtype, "pandas", "CategoricalDtype"):
        codes = column.array.codes
        return {"codes": codes, "categories": dtype.categories, "ordered": dtype.ordered}
    values = [None if is_missing(value) else value for value in column.tolist()]
    return {"dtype": str(dtype), "values": values}


def _column(contents: Any) -> Any:
    """A Series, whose dtype pandas will not infer anew as it would an array's."""
    pandas = _pandas()
    if isinstance(contents, np.ndarray):
        return pandas.Series(contents, dtype=contents.dtype)
    if "codes" in contents:
        return pandas.Series(pandas.Categorical.from_codes(**contents))
    return pandas.Series(contents["values"], dtype=contents["dtype"])


def _index_contents(index: Any) -> dict[str, Any]:
    if is_a(index, "pandas", "RangeIndex"):
        return {"range": range(index.start, index.stop, index.step), "names": [index.name]}
    levels = [_column_contents(index.get_level_values(level)) for level in range(index.nlevels)]
    return {"levels": levels, "names": list(index.names)}


def _index(contents: dict[str, Any]) -> Any:
    pandas = _pandas()
    names = contents["names"]
    if "range" in contents:
        return pandas.Index(contents["range"], name=names[0])
    levels = [_column(level) for level in contents["levels"]]
    if len(levels) > 1:
        return pandas.MultiIndex.from_arrays(levels, names=names)
    return pandas.Index(levels[0], dtype=levels[0].dtype, name=names[0], tupleize_cols=False)


def _frame_contents(frame: Any) -> dict[str, Any]:
    return {
        "index": frame.index,
        "columns": frame.columns,
        "values": [_column_contents(column) for _, column in frame.items()],
        "attrs": frame.attrs,
    }


def _frame(contents: dict[str, Any]) -> Any:
    columns = dict(enumerate(map(_column, contents["values"])))
    frame = _pandas().DataFrame(columns, range(len(contents["index"])))
    frame.index = contents["index"]
    frame.columns = contents["columns"]
    frame.attrs = contents["attrs"]
    return frame


def _is_splitter_class(kind: Any) -> bool:
    is_theirs = isinstance(kind, type) and kind.__module__.startswith("sklearn.model_selection.")
    return is_theirs and hasattr(kind, "split")


def _splitter_class(name: str) -> Any:
    kind = getattr(importlib.import_module("sklearn.model_selection"), name)
    if not _is_splitter_class(kind):
        raise ValueError(f"{name} is no splitter")
    return kind


def _splitter(contents: dict[str, Any]) -> Any:
    splitter = object.__new__(_splitter_class(contents["class"]))
    vars(splitter).update(contents["settings"])
    return splitter


def _bit_generator(state: dict[str, Any]) -> Any:
    kind = getattr(np.random, state["bit_generator"])
    if not issubclass(kind, np.random.BitGenerator):
        raise ValueError(f"{state['bit_generator']} is no generator")
    bits = kind()
    bits.state = state
    return bits


def _pandas() -> Any:
    return importlib.import_module("pandas")


def _of(kind: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, kind)


def _of_pandas(name: str) -> Callable[[Any], bool]:
    return lambda value: is_a(value, "pandas", name)


def _as_text(kind: Any) -> Kind:
    return Kind(_of(kind), str, kind)


def _as_iso(kind: Any) -> Kind:
    return Kind(_of(kind), kind.isoformat, kind.fromisoformat)


# A subclass stands before its base: a Timestamp is a datetime, which is a date.
_KINDS = {
    "object": Kind(_of(Stored), to_record, from_record),
    "array": Kind(_of(np.ndarray), _array_contents, _array),
    "scalar": Kind(_of(np.generic), np.asarray, lambda array: array[()]),
    "index": Kind(_of_pandas("Index"), _index_contents, _index),
    "frame": Kind(_of_pandas("DataFrame"), _frame_contents, _frame),
    "series": Kind(
        _of_pandas("Series"),
        lambda series: [series.name, series.to_frame("values")],
        lambda parts: parts[1]["values"].rename(parts[0]),
    ),
    "timestamp": Kind(
        _of_pandas("Timestamp"), lambda time: time.isoformat(), lambda t: _pandas().Timestamp(t)
    ),
    "duration": Kind(
        _of_pandas("Timedelta"), lambda span: span.asm8, lambda span: _pandas().Timedelta(span)
    ),
    "period": Kind(
        _of_pandas("Period"),
        lambda period: [period.ordinal, period.freqstr],
        lambda parts: _pandas().Period(ordinal=parts[0], freq=parts[1]),
    ),
    "interval": Kind(
        _of_pandas("Interval"),
        lambda interval: [interval.left, interval.right, interval.closed],
        lambda parts: _pandas().Interval(*parts),
    ),
    "datetime": _as_iso(datetime.datetime),
    "date": _as_iso(datetime.date),
    "time": _as_iso(datetime.time),
    "timedelta": Kind(
        _of(datetime.timedelta),
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda parts: datetime.timedelta(*parts),
    ),
    "integer": Kind(lambda value: type(value) is int, str, int),
    "float": _as_text(float),
    "complex": _as_text(complex),
    "decimal": _as_text(decimal.Decimal),
    "fraction": _as_text(fractions.Fraction),
    "uuid": _as_text(uuid.UUID),
    "bytes": Kind(_of(bytes), lambda raw: base64.b64encode(raw).decode(), base64.b64decode),
    "range": Kind(_of(range), lambda r: [r.start, r.stop, r.step], lambda parts: range(*parts)),
    "tuple": Kind(_of(tuple), list, tuple),
    "set": Kind(_of(set), list, set),
    "frozenset": Kind(_of(frozenset), list, frozenset),
    "mapping": Kind(_of(dict), lambda mapping: [list(pair) for pair in mapping.items()], dict),
    "splitter_class": Kind(_is_splitter_class, lambda kind: kind.__name__, _splitter_class),
    "splitter": Kind(
        lambda value: _is_splitter_class(type(value)),
        lambda splitter: {"class": type(splitter).__name__, "settings": vars(splitter)},
        _splitter,
    ),
    "generator": Kind(
        _of(np.random.Generator),
        lambda rng: rng.bit_generator.state,
        lambda state: np.random.Generator(_bit_generator(state)),
    ),
    "random_state": Kind(
        _of(np.random.RandomState),
        lambda rng: rng.get_state(legacy=False),
        lambda state: np.random.RandomState(_bit_generator(state)),
    ),
}
