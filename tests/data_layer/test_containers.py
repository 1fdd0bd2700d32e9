"""Every column type of Arrow, Polars and pandas reads as the values that were put in it."""

import datetime as dt
import os
import subprocess
import sys
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import infotheory as it
from infotheory.data.columns import as_ordered, read_column
from infotheory.data.encoding import encode

# Each list rises, and its neighbors are as close, or its ends as far apart, as the type allows.
SMALL = [0, 1, 2, 127]
FLOATS = [-np.inf, -0.5, 0.0, 1.5]
TEXT = ["", "A", "a", "é" * 20]
BYTES = [b"\0\0", b"\0a", b"a\0", b"aa"]
DAYS = [dt.date(1, 1, 1), dt.date(2020, 1, 1), dt.date(2020, 1, 2), dt.date(9999, 12, 31)]
MOMENTS = [dt.datetime(day.year, day.month, day.day, 12) for day in DAYS]
CENTS = [Decimal(text) for text in ("-1.00", "0.01", "0.02", "10.00")]
LONG = [Decimal(2**60 + step) for step in range(4)]
TICKS = [1000, 1001, 1002, 2000]
UUIDS = [uuid.UUID(int=n).bytes for n in range(4)]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
UNITS = ["s", "ms", "us", "ns"]

ARROW_AMOUNTS = [
    *(pa.array(SMALL, kind) for kind in INTEGERS),
    pa.array([2**64 - 4 + step for step in range(4)], pa.uint64()),
    *(pa.array(np.array(FLOATS, kind)) for kind in ("f2", "f4", "f8")),
    *(pa.array(DAYS, kind) for kind in (pa.date32(), pa.date64())),
    pa.array(MOMENTS, pa.timestamp("us")),
    *(pa.array(TICKS, pa.timestamp(unit, zone)) for unit in UNITS for zone in (None, "+01:00")),
    *(pa.array(TICKS, pa.duration(unit)) for unit in UNITS),
    *(pa.array(TICKS, pa.time32(unit)) for unit in ("s", "ms")),
    *(pa.array(TICKS, pa.time64(unit)) for unit in ("us", "ns")),
    *(pa.array(CENTS, getattr(pa, f"decimal{bits}")(5, 2)) for bits in (32, 64, 128, 256)),
    pa.array(LONG, pa.decimal128(38, 0)),
    pa.array(pd.period_range("2020-01", periods=4, freq="M")),
]
ARROW_LABELS = [
    pa.array([False, True]),
    *(pa.array(TEXT, kind) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *(pa.array(BYTES, t) for t in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(2))),
    pa.array(UUIDS, pa.uuid()),
    pa.array(["1", "[]", "{}", '"a"'], pa.json_()),
    pa.bool8().wrap_array(pa.array([0, 1], pa.int8())),
    pa.array([(0, 0, 1), (0, 0, 2), (0, 1, 0), (1, 0, 0)], pa.month_day_nano_interval()),
    pa.array(pd.interval_range(0, 4)),
    pa.array(TEXT).dictionary_encode(),
    pa.array(TICKS, pa.time64("ns")).dictionary_encode(),
    pa.array(TICKS, pa.timestamp("ns")).dictionary_encode(),
    pa.DictionaryArray.from_arrays(pa.array([3, 2, 1, 0], pa.uint64()), pa.array(FLOATS)),
]
POLARS_AMOUNTS = [
    *(pl.Series(SMALL, dtype=getattr(pl, k.title().replace("Ui", "UI"))) for k in INTEGERS),
    pl.Series(SMALL, dtype=pl.Int128),
    *(pl.Series(FLOATS, dtype=kind) for kind in (pl.Float16, pl.Float32, pl.Float64)),
    *map(pl.Series, (DAYS, MOMENTS, CENTS, LONG)),
    *(pl.Series(TICKS).cast(t) for t in (pl.Time, pl.Duration("ns"), pl.Datetime("ns", "UTC"))),
]
POLARS_LABELS = [
    *map(pl.Series, ([False, True], TEXT, BYTES)),
    *(pl.Series(TEXT, dtype=kind) for kind in (pl.Categorical, pl.Enum(TEXT[::-1]))),
    pl.Series([2**100 + step for step in range(4)], dtype=pl.Int128),
    pl.Series([uuid.UUID(bytes=each) for each in UUIDS], dtype=pl.Object),
]
PANDAS_AMOUNTS = [
    *(pd.Series(SMALL, dtype=kind) for kind in ("int8", "uint64", "Int8", "UInt64", object)),
    *(pd.Series(FLOATS, dtype=k) for k in ("f4", "Float64", "Sparse[float]", "double[pyarrow]")),
    *(pd.Series(TICKS, dtype=kind) for kind in ("M8[ns]", "m8[ns]", "datetime64[ns, UTC]")),
    *(pd.Series(TICKS, dtype=kind).astype(object) for kind in ("M8[ns]", "m8[ns]")),
    *(pd.Series(values, dtype=object) for values in (DAYS, MOMENTS, CENTS)),
    pd.Series([moment.replace(tzinfo=dt.UTC) for moment in MOMENTS], dtype=object),
    pd.Series([dt.time(0), dt.time(9, 30), dt.time(9, 30, 0, 1), dt.time(23)]),
    pd.Series([pd.Period(day, "D") for day in DAYS]),
    pd.Series(TICKS, dtype=pd.ArrowDtype(pa.time64("ns"))),
]
PANDAS_LABELS = [
    pd.Series([False, True], dtype="boolean"),
    *(pd.Series(TEXT, dtype=k) for k in (object, "string[python]", "string[pyarrow]", "category")),
    pd.Series(pd.interval_range(0.0, 4.0)),
    pd.cut(pd.Series(SMALL), [-1, 0, 1, 2, 200]),
]
AMOUNTS = ARROW_AMOUNTS + POLARS_AMOUNTS + PANDAS_AMOUNTS
LEVELS = AMOUNTS + ARROW_LABELS + POLARS_LABELS + PANDAS_LABELS


def title(levels):
    kind = levels.type if isinstance(levels, pa.Array) else levels.dtype
    return f"{type(levels).__module__.split('.')[0]}-{kind}"


def sample(levels, rows, missing):
    """Seeded positions in `levels`, with -1 for missing, and a column of those values."""
    truth = np.random.default_rng(rows).integers(-1 if missing else 0, len(levels), rows)
    positions = pa.array(truth, mask=truth < 0)
    if isinstance(levels, pd.Series):
        return truth, levels.reindex(truth).reset_index(drop=True)
    if isinstance(levels, pl.Series):
        return truth, levels.gather(pl.Series(positions))
    if "view" in str(levels.type):  # Arrow cannot take from these
        values = [None if i < 0 else levels[i].as_py() for i in truth]
        column = pa.array(values, levels.type)
    else:
        column = levels.take(positions)
    return truth, pa.chunked_array([column[:7], column[7:]])


@pytest.mark.parametrize("levels", LEVELS, ids=title)
def test_rows_share_a_code_just_where_they_share_a_value(levels):
    for rows, missing in [(40, False), (40, True), (2500, True)]:
        truth, values = sample(levels, rows, missing)
        column = read_column("x", values)
        coded = encode(column)
        codes = coded.codes()
        assert 0 <= codes.min() <= codes.max() < coded.size
        assert len(set(zip(truth, codes, strict=True))) == len(set(truth)) == len(set(codes))
        assert len(set(coded.labels_of(np.unique(codes)))) == len(set(truth))
        np.testing.assert_array_equal(column.missing(), truth < 0 if missing else None)
        amounts = as_ordered(column)
        assert (amounts is not None) == any(levels is each for each in AMOUNTS)
        if amounts is not None:
            ranks = np.unique(amounts.values[truth >= 0], return_inverse=True)[1]
            np.testing.assert_array_equal(ranks, truth[truth >= 0])


def test_every_type_is_counted_within_bounds():
    code = f"""
import runpy, infotheory as it
cases = runpy.run_path({__file__!r})
for levels in cases["LEVELS"]:
    truth, values = cases["sample"](levels, 200, True)
    expected = it.entropy(truth)
    found = it.mutual_information(values, truth, missing="category")
    assert abs(found - expected) < 1e-12, cases["title"](levels)
    ranking = it.rank_features(dict(x=values), truth.astype(str))
    assert abs(ranking.mutual_information.iloc[0] - expected) < 1e-9, cases["title"](levels)
"""
    env = os.environ | {"NUMBA_BOUNDSCHECK": "1", "INFOTHEORY_COMPILE": "always"}
    subprocess.run([sys.executable, "-c", code], env=env, check=True)


def test_many_times_a_nanosecond_apart():
    ticks = np.arange(20_000) // 2
    ranking = it.rank_features({"x": pa.array(ticks, pa.time64("ns"))}, ticks < 5000)
    assert ranking.mutual_information.iloc[0] > 0.9


@pytest.mark.parametrize(
    "values",
    [
        pd.Categorical(["high", "low"], ["low", "high"], ordered=True),
        pa.DictionaryArray.from_arrays([1, 0], ["low", "high"], ordered=True),
        pl.Series(["high", "low"], dtype=pl.Enum(["low", "high"])),
    ],
)
def test_a_declared_order_is_kept(values):
    column = read_column("x", values).take(slice(2))
    assert column.ordered
    assert column.labels.tolist() == ["low", "high"]
    assert not read_column("x", pd.Categorical(["high", "low"])).ordered


@pytest.mark.parametrize("code", [2, -2])
def test_codes_outside_the_categories_are_refused(code):
    for values in (
        pd.Categorical.from_codes([0, code], ["a", "b"], validate=False),
        pa.DictionaryArray.from_arrays([0, code], ["a", "b"], safe=False),
    ):
        with pytest.raises(ValueError, match="outside its 2 categories"):
            it.entropy(values)


def test_dictionaries_that_repeat_labels_hold_nulls_or_differ_by_chunk():
    first = pa.DictionaryArray.from_arrays([0, 1, 2], ["a", "a", None])
    second = pa.DictionaryArray.from_arrays([0, 1], ["b", "a"])
    for values in (first, pa.chunked_array([first, second])):
        coded = encode(read_column("x", values))
        assert coded.labels_of(coded.codes()) == values.to_pylist()
        assert coded.labels.tolist().count("a") == 1


def test_polars_text_with_labels_that_a_sample_misses():
    values = [None if i % 7 == 0 else str(i if i % 2 else 0) for i in range(9000)]
    coded = encode(read_column("x", pl.Series(values)))
    assert coded.labels_of(coded.codes()) == values
    assert len(coded.labels) == len(set(values) - {None})


def test_run_ends_nulls_and_booleans_of_any_byte():
    assert it.entropy(pc.run_end_encode(pa.array(["a", "a", "b", "b"]))) == 1
    assert it.entropy(np.array([0, 0, 1, 255], np.uint8).view(bool)) == 1
    for nothing in (pa.nulls(3), pl.Series([None] * 3), pl.Series([None] * 3000, dtype=pl.String)):
        assert read_column("x", nothing).missing().all()


@pytest.mark.parametrize("container", [pa.array, pl.Series])
@pytest.mark.parametrize("values", [[[1], [2]], [{"a": 1}, {"a": 2}]])
def test_nested_values_are_refused(container, values):
    with pytest.raises(TypeError, match="cannot be labels"):
        read_column("x", container(values))
