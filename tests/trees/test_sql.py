"""`to_sql` predicts as the tree does, in SQLite and in DuckDB."""

import datetime
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies as st

from infotheory import TreeClassifier, TreeRegressor
from infotheory.trees.sql import _float

DUCKDB = duckdb.connect()


def in_sqlite(expression, frame):
    with sqlite3.connect(":memory:") as connection:
        frame.to_sql("t", connection, index=False)
        return [row[0] for row in connection.execute(f"SELECT {expression} FROM t ORDER BY rowid")]


def in_duckdb(expression, frame, keep_nan=False):
    table = pa.Table.from_pandas(frame, preserve_index=False)
    for i, name in enumerate(frame):
        if keep_nan and frame[name].dtype.kind == "f":
            table = table.set_column(i, table.column_names[i], pa.array(frame[name].to_numpy()))
    connection = DUCKDB.cursor()
    connection.register("t", table)
    return [row[0] for row in connection.execute(f"SELECT {expression} FROM t").fetchall()]


def assert_agrees(tree, frame, **options):
    expression = tree.to_sql(**options)
    expected = tree.predict(frame).tolist()
    assert in_sqlite(expression, frame) == expected
    assert in_duckdb(expression, frame) == expected
    assert in_duckdb(expression, frame, keep_nan=True) == expected


def optional(values):
    return st.none() | values


WORDS = st.sampled_from(["it's", 'a "b"', "x); --", "", "ü", "\\", "%", "?", "line\nbreak", "new"])
GRADES = pd.CategoricalDtype(["low", "o'k", "high", "top"], ordered=True)
MOMENTS = st.datetimes(datetime.datetime(2020, 1, 1), datetime.datetime(2020, 1, 2))
COLUMNS = {
    "float": (st.floats(), "float64"),
    "single": (st.floats(width=32), "float32"),
    "tenths": (optional(st.integers(-30, 30).map(lambda n: n / 10)), "float64"),
    'it\'s "big"': (optional(st.integers(-(2**63), 2**63 - 1)), "Int64"),
    "true": (optional(st.booleans()), "boolean"),
    "select": (optional(WORDS), "string"),
    "grade": (optional(st.sampled_from(list(GRADES.categories))), GRADES),
    "code": (optional(st.sampled_from([0.1, 2.0, -7.5])), "float64"),
    "when": (optional(MOMENTS), "M8[us]"),
    "day": (optional(st.dates(datetime.date(1960, 1, 1), datetime.date(1960, 1, 9))), "M8[s]"),
}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.data())
def test_any_table(data):
    names = data.draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=3, unique=True))
    rows = 16
    frame = pd.DataFrame(
        {
            name: pd.Series(
                data.draw(st.lists(COLUMNS[name][0], min_size=rows, max_size=rows)),
                dtype=COLUMNS[name][1],
            )
            for name in names
        }
    )
    # The later rows bring unseen labels, and missing values to nodes that had none.
    fitted = frame[:10].astype({"code": "category"} if "code" in names else {})
    if fitted.isna().all().any():
        return
    split = data.draw(st.sampled_from(["binary", "multiway"]))
    if data.draw(st.booleans()):
        y = data.draw(st.lists(st.floats(-1e300, 1e300), min_size=10, max_size=10))
        tree = TreeRegressor(categorical_split=split)
    else:
        y = data.draw(
            st.lists(data.draw(st.sampled_from([WORDS, st.booleans()])), min_size=10, max_size=10)
        )
        tree = TreeClassifier(categorical_split=split)
    assert_agrees(tree.fit(fitted, y), frame)


def test_both_engines_read_a_float_to_the_last_bit():
    rng = np.random.default_rng(0)
    anything = rng.integers(2**64, size=300, dtype=np.uint64).view(float)
    decimals = [round(x, places) for places in range(17) for x in 100 * rng.normal(size=20)]
    edges = [0.0, 5e-324, np.finfo(float).max, 2.0**53, 2.0**53 + 2, 1e22, 1e23, -np.inf]
    values = [float(x) for x in (*anything[~np.isnan(anything)], *decimals, *edges)]
    query = "SELECT " + ", ".join(map(_float, values))
    assert list(sqlite3.connect(":memory:").execute(query).fetchone()) == values
    assert list(DUCKDB.cursor().execute(query).fetchone()) == values


def test_neighboring_floats_are_told_apart():
    low = np.random.default_rng(0).normal(size=40)
    frame = pd.DataFrame({"x": np.append(low, np.nextafter(low, np.inf))})
    assert_agrees(TreeClassifier().fit(frame, np.arange(80) // 40), frame)


def test_neighboring_nanoseconds_are_told_apart():
    frame = pd.DataFrame({"when": np.datetime64("1969-12-31T23:59:59.999999998") + np.arange(4)})
    tree = TreeRegressor().fit(frame, [0, 1, 2, 3])
    assert in_duckdb(tree.to_sql(), frame) == [0, 1, 2, 3]


def test_a_tree_deeper_than_either_engine_can_nest():
    frame = pd.DataFrame({"x": np.arange(1100)})
    tree = TreeClassifier().fit(frame, frame["x"] % 2)
    assert tree.get_depth() > 1000
    assert_agrees(tree, frame)


def test_a_bushy_tree():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 3)), columns=list("abc"))
    assert_agrees(TreeRegressor().fit(frame, rng.normal(size=1000)), frame)


def test_it_reads_as_the_rules_do():
    X = {"age": [20, 30, 40, 50], "town": ["York", "York", "Bath", "York"]}
    tree = TreeClassifier().fit(X, ["no", "no", "no", "yes"])
    assert (
        tree.to_sql()
        == """CASE\n  WHEN "age" > 45e0 AND "age" <= 9e999 THEN 'yes'\n  ELSE 'no'\nEND"""
    )


def test_probabilities_other_names_and_a_table():
    tree = TreeClassifier(max_depth=1).fit([[1], [1], [1], [2]], ["a", "b", "b", "a"])
    expression = tree.to_sql(columns=["size"], table="t", probability_of="b")
    frame = pd.DataFrame({"size": [1, 2]})
    assert in_sqlite(expression, frame) == in_duckdb(expression, frame) == [2 / 3, 0]
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(expression, frame.rename(columns={"size": "other"}))


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ({"x": [1, "1"]}, {}, "mix of types"),
        ({"x": np.array([1, 2], "m8[s]")}, {}, "durations"),
        ({"x": [1, 2], "X": [1, 1]}, {}, "but for its case"),
        ({"x\0": [1, 2]}, {}, "NUL"),
        ({"x": [1, 2]}, {"columns": ["a", "b"]}, "list of 1 names"),
        ({"x": [1, 2]}, {"probability_of": 2}, "one of the classes"),
    ],
)
def test_what_sql_cannot_say_is_refused(X, options, message):
    with pytest.raises(ValueError, match=message):
        TreeClassifier().fit(X, [0, 1]).to_sql(**options)
