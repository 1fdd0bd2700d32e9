"""What a column is taken to be, on the kinds of column that real tables have."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, strategies as st
from scipy import sparse

import infotheory as it
from infotheory.data.columns import read_column
from infotheory.data.levels import find_levels, rounded_together
from infotheory.data.partitions import COARSE, FINE, USUAL, cut_columns
from infotheory.io import readers

rng = np.random.default_rng


def score(x, y):
    return it.rank_features({"x": x}, y)["score"].iloc[0]


def test_a_tail_decides_a_rare_class():
    amount = rng(0).lognormal(4, 1, 2000)
    fraud = amount > np.quantile(amount, 0.99)
    assert score(amount, fraud) > 0.75 * it.entropy(fraud)


def test_special_codes_keep_their_meaning():
    r = rng(1)
    code = r.choice(4, 3000, p=[0.94, 0.02, 0.02, 0.02])
    balance = np.where(code > 0, -6.0 - code, r.gamma(3, 900, 3000).round(2))
    late = r.random(3000) < np.array([0.3, 0.98, 0.02, 0.3])[code]
    assert score(balance, late) > 0.75 * it.mutual_information(code, late)
    assert it.describe_columns({"x": balance}).special["x"] == (-9, -8, -7)
    matrix = it.mutual_information_matrix({"balance": balance, "code": code})
    assert matrix.loc["balance", "code"] == pytest.approx(it.entropy(code))


@pytest.mark.parametrize("form", [float, str])
def test_one_text_cell_among_numbers(form):
    level = rng(2).normal(size=5000)
    dirty = pd.Series(["<0.1", *map(form, level[1:].tolist())], dtype=object)
    assert score(dirty, level > 0) > 0.8
    described = it.describe_columns({"x": dirty}).loc["x"]
    assert (described.treated_as, described.special) == ("binned", ("<0.1",))


@pytest.mark.parametrize("batch_bytes", [readers.BATCH_BYTES, 2**10])
def test_a_dirty_cell_and_spelled_dates_in_a_file(batch_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "BATCH_BYTES", batch_bytes)
    cost = rng(0).uniform(10, 500, 300).round(2)
    days = pd.date_range("2023-01-04", periods=300, freq="3D")
    columns = {"day": days.strftime("%b %d %Y"), "cost": ["<10", *cost[1:]]}
    targets = {"day": days > days[150], "cost": cost > 250}
    for name, target in targets.items():
        pd.DataFrame({**columns, "y": target}).to_csv(tmp_path / "t.csv", index=False)
        ranking = it.rank_features(tmp_path / "t.csv", "y")
        assert ranking.score[name] > 0.7
        assert set(ranking.treated_as) == {"binned"}


@pytest.mark.parametrize(
    "ordered",
    [
        np.arange(1960, 2024),
        [Decimal(i) / 7 for i in range(64)],
        [datetime.time(i // 4, i % 4) for i in range(64)],
        pd.date_range("2020", periods=64),
        pd.date_range("2020", periods=64).strftime("%Y-%m-%d"),
        pd.Categorical.from_codes(range(64), [f"grade {i}" for i in range(64)], ordered=True),
    ],
    ids=["years", "decimals", "times", "dates", "ISO text", "grades"],
)
def test_ordered_values_that_never_repeat_are_no_identifier(ordered):
    assert score(ordered, np.arange(64) > 30) > 0.8


@pytest.mark.parametrize("container", [pd.DataFrame, np.asarray, sparse.csc_array])
def test_only_row_numbers_from_0_or_1_are_identifiers(container):
    rows = np.arange(60)
    X = np.column_stack([rows, rows + 1, rows + 2, rows[::-1], np.roll(rows, 1), 2 * rows])
    y = np.where(rows % 10 == 0, np.nan, rows > 30)
    assert it.rank_features(container(X), y).attrs["identifiers"] == [0, 1]


def test_digits_made_text_on_purpose_stay_labels():
    codes = rng(0).integers(100, size=300)
    data = {"plain": codes.astype(str), "padded": ["none", *(f"{c:05d}" for c in codes[1:])]}
    assert set(it.describe_columns(data).treated_as) == {"categorical"}


def test_ranks_are_no_identifier():
    a, b = rng(3).normal(size=(2, 500))
    assert it.mutual_information_matrix(pd.DataFrame({"a": a, "b": a + b}).rank()).iloc[0, 1] > 0.25


def test_measurements_stay_ordered_as_rows_grow():
    r = rng(4)
    leaves = r.exponential(30, 200_000) * (r.random(200_000) < 0.4) + r.normal(0, 5, 200_000)
    data = {"x": leaves.astype(int), "y": (leaves + r.normal(0, 12, 200_000)).astype(int)}
    assert it.rank_features(data, "y").treated_as["x"] == "binned"
    assert it.describe_columns(data, "y").treated_as["x"] == "binned"


def test_rounding_error_is_no_signal():
    price = rng(7).integers(100, 9999, 1000) / 100
    fee = (price + 0.1).round(2) - price
    assert len(set(fee)) > 5
    assert score(fee, price > 64) == 0
    assert it.mutual_information(fee, price > 64) == 0
    assert it.mutual_information(fee, price > 64, categorical=True) > 0.1


@pytest.mark.parametrize("form", [list, np.array])
@pytest.mark.parametrize(
    ("pair", "bits"),
    [
        ((0.1 + 0.2, 0.3), 0),
        ((0.1 + 0.2 - 0.3, 0.0), 0),
        ((1e6 + 0.1 + 0.2, 1e6 + 0.3), 0),
        ((1.7e9 + 0.125, 1.7e9 + 0.126), 1),
        ((1.7e12, 1.7e12 + 1), 1),
        ((1e-30, 2e-30), 1),
        ((0.0, 1e-12), 1),
        ((0.5, 0.50000001), 1),
    ],
)
def test_floats_are_one_value_only_if_rounding_parts_them(pair, bits, form):
    x = form(pair * 20)
    assert it.entropy(x) == bits
    assert len(set(rounded_together(read_column("x", x)).values)) == 2**bits
    assert it.describe_columns({"x": x}).entropy["x"] == pytest.approx(bits)


def test_uniform_edges_on_round_values():
    found = it.discretize(np.arange(31) / 10, method="uniform", bins=10)
    assert np.bincount(found).tolist() == [4] + [3] * 9


def test_whole_amounts_are_no_labels():
    salary, price = rng(10).integers(20_000, 900_000, (2, 400))
    with pytest.raises(ValueError, match="looks continuous"):
        it.mutual_information(salary, price)
    assert it.mutual_information_matrix({"a": salary, "b": price}).iloc[0, 1] < 0.05


def test_declared_labels_pass_every_guard():
    windows = pd.Series([0, 0, 1, 0, 0, 1]).rolling(5)
    found = windows.apply(lambda window: it.entropy(window, categorical=True))
    assert found[4] == pytest.approx(0.7219280948873623)


def test_the_plans_of_the_target_and_given_are_shown():
    x, y, z = rng(0).normal(size=(3, 256))
    described = it.describe_columns({"x": x, "y": y}, "y", given=z > 0)
    assert [tuple(role.values()) for role in described.attrs["roles"]] == [
        ("y", "target", "binned", 4, "it has many values, which are ordered"),
        ("given", "given", "categorical", 2, "it holds labels"),
    ]


def test_excluded_columns_and_lazy_frames():
    frame = pl.DataFrame(rng(0).integers(3, size=(99, 4)), schema=list("abcy"))
    expected = it.rank_features(frame.drop("b"), "y")
    for data in (frame, frame.lazy()):
        pd.testing.assert_frame_equal(it.rank_features(data, "y", exclude="b"), expected)
    with pytest.raises(ValueError, match="excluded column"):
        it.mutual_information_matrix(frame, exclude=["d"])


def cuts_of(columns, bins, finest):
    starts = np.cumsum([0, *map(len, columns)])
    levels = find_levels(np.concatenate([np.sort(column) for column in columns]), None, starts)
    marked = levels.distinct() > bins
    return cut_columns(levels, bins, marked, np.full(len(columns), finest), nested=True)


@given(st.integers(0, 10**6), st.integers(2, 12))
def test_columns_are_cut_together_as_they_are_alone(seed, bins):
    r = rng(seed)
    columns = [(r.random(r.integers(200)) ** 4 * r.choice([3, 40, 1e4])).round() for _ in range(5)]
    columns[2][::3] = np.nan
    together = cuts_of(columns, bins, FINE)
    for j, column in enumerate(columns):
        alone = cuts_of([column], bins, FINE)
        part = slice(*together.starts[j : j + 2])
        np.testing.assert_array_equal(together.edges[part], alone.edges)
        np.testing.assert_array_equal(together.depths[part], alone.depths)
        assert len(cuts_of([column], bins, COARSE).edges) < bins


def test_the_partitions_of_distinct_values():
    cuts = cuts_of([np.arange(1.0, 145)], 6, FINE)
    assert cuts.edges[cuts.depths == COARSE].tolist() == [48, 96]
    assert cuts.edges[cuts.depths == USUAL].tolist() == [24, 72, 120]
    assert cuts.edges[cuts.depths == FINE].tolist() == [3, 6, 12, 132, 138, 141]


@pytest.mark.parametrize(
    "style",
    ["%b %d %Y", "%B %d, %Y", "%d-%b-%Y", "%Y/%m/%d", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M:%S %p"],
)
def test_dates_in_words_are_the_dates_that_they_spell(style):
    import dask.dataframe as dd

    dates = pd.Series(pd.date_range("2022-12-01", periods=400, freq="29h"))
    frame = pd.DataFrame({"x": dates, "y": (dates.dt.quarter == 2) ^ (rng(0).random(400) < 0.1)})
    expected = it.rank_features(frame, "y")
    frame["x"] = dates.dt.strftime(style)
    pd.testing.assert_frame_equal(it.rank_features(frame, "y"), expected)
    # The first part has no day past the 12th, and so cannot show which field is the day.
    parts = dd.concat([dd.from_pandas(part, npartitions=1) for part in (frame[:8], frame[8:])])
    found, whole = (it.mutual_information_matrix(table) for table in (parts, frame))
    pd.testing.assert_frame_equal(found, whole)


def test_dates_that_may_be_read_either_way_stay_labels():
    dates = [f"{day}/{month}/2023" for day in range(1, 13) for month in range(1, 13)] * 2
    assert it.describe_columns({"x": dates}).loc["x", "treated_as"] == "categorical"


@pytest.mark.filterwarnings("error")
def test_infinities_at_the_ends_of_columns_are_amounts():
    X = rng(0).normal(size=(200, 3))
    y = X[:, 0] > 0
    expected = it.rank_features(np.clip(X, -1, 1), y)
    found = it.rank_features(np.where(abs(X) > 1, np.copysign(np.inf, X), X), y)
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize(
    "write",
    [
        lambda n: f"${n * 7.5:,.2f}",
        lambda n: f"{'-' if n < 700 else ''}£{abs(n - 700) * 3:,}",
        lambda n: f"{n / 10 - 50:.1f}%",
        lambda n: f"{n // 60}:{n % 60:02}",
        lambda n: str(pd.Timedelta(hours=n - 700)),
    ],
)
def test_prices_shares_and_times_in_text_keep_their_order(write):
    x = rng(0).permutation(1400)[:300]
    y = (x > 900) ^ (rng(1).random(300) < 0.1)
    found = it.rank_features({"x": [write(n) for n in x.tolist()]}, y)
    pd.testing.assert_frame_equal(found, it.rank_features({"x": x}, y))
