import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st
from scipy import sparse, stats
from support import HEART, cases, check_case

import infotheory as it
from infotheory import testing
from infotheory.tables.engine import tiles


@cases("rank_discrete", "rank_default", "rank_rerun")
def test_ranking_case(case, both_ways):
    columns, y = case["input"]["columns"], case["input"]["y"]
    ranking = it.rank_features(columns, y)
    pd.testing.assert_frame_equal(ranking, it.rank_features(columns, y), check_exact=True)
    if "row_id" in columns:
        assert list(ranking.index) == ["signal", "row_id"]
        counts_the_rows = columns["row_id"] == list(range(len(y)))
        assert (ranking.treated_as["row_id"] == "identifier") == counts_the_rows


@cases("feature_score_default", "feature_score_discrete")
def test_score_case(case, both_ways):
    ranking = it.rank_features({"x": case["input"]["x"]}, case["input"]["y"])
    check_case(case, ranking.mutual_information["x"])


@pytest.mark.parametrize("most_cells", [tiles.MOST_CELLS, 4])
@given(testing.samples(variables=4), st.booleans())
def test_scores_are_the_measures(both_ways, monkeypatch, most_cells, columns, conditional):
    monkeypatch.setattr(tiles, "MOST_CELLS", most_cells)
    data = dict(zip("abyz", columns, strict=True))
    z = data["z"] if conditional else None
    ranking = it.rank_features(
        data, "y", given="z" if conditional else None, categorical=list(data)
    )
    for name, row in ranking.iterrows():
        for column, estimator in (("score", "chance"), ("mutual_information", "plugin")):
            expected = it.mutual_information(data[name], data["y"], given=z, estimator=estimator)
            assert row[column] == pytest.approx(expected, abs=1e-12)
    assert ranking.score.is_monotonic_decreasing
    np.testing.assert_allclose(ranking.qvalue, stats.false_discovery_control(ranking.pvalue))


def test_a_raw_table():
    rng = np.random.default_rng(0)
    n = 3000
    y, codes = rng.integers(2, size=n), rng.integers(100, size=n)
    data = pd.DataFrame(
        {
            "name": [f"row {i}" for i in range(n)],
            "row": np.arange(n) + 1,
            "amount": rng.normal(size=n) + y,
            "when": pd.Timestamp("2020")
            + pd.to_timedelta(rng.integers(900, size=n) + 300 * y, "D"),
            "code": 2 * (codes // 2) + np.where(rng.random(n) < 0.8, y, 1 - y),
            "age": pd.array(rng.normal(50 + y, 10).round().astype(int)),
            "gaps": np.where(y & (rng.random(n) < 0.5), np.nan, rng.normal(size=n)),
            "rare": np.where(np.arange(n) < 40, rng.random(n), 0),
            "empty": None,
            "flag": y > rng.random(n) * 3,
            "y": np.where(np.arange(n) % 100 == 99, None, y),
        }
    )
    before = data.copy()
    ranking = it.rank_features(data, "y")
    pd.testing.assert_frame_equal(data, before)
    kinds = ranking.groupby("treated_as").groups
    assert set(kinds["identifier"]) == {"name", "row"} == set(ranking.attrs["identifiers"])
    assert set(kinds["binned"]) == {"amount", "when", "age", "gaps", "rare"}
    assert ranking.score[["name", "row", "empty"]].tolist() == [0, 0, 0]
    assert ranking.score["code"] > 0.2 < ranking.score["gaps"]
    assert ranking.levels["rare"] > 1
    assert ranking.missing["gaps"] == data.gaps[data.y.notna()].isna().sum()
    assert (ranking.attrs["rows"], ranking.attrs["rows_without_target"]) == (2970, 30)
    shuffled = data.sample(frac=1, random_state=0).assign(row=np.arange(n))
    for other in (shuffled, pl.from_pandas(data), pa.Table.from_pandas(data), data.to_dict("list")):
        pd.testing.assert_frame_equal(it.rank_features(other, "y", n_jobs=3), ranking)
    forced = it.rank_features(data, "y", categorical="age", continuous=["code", "row"], bins=4)
    assert forced.levels[["amount", "code", "row"]].tolist() == [4, 4, 4]
    assert forced.levels["age"] == data.age[data.y.notna()].nunique()


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", ">i8", "u8", "f2", "f4", "f8"])
def test_arrays_in_any_form(dtype):
    rng = np.random.default_rng(0)
    X = (rng.integers(1, [3, 9, 100, 2] * 20, (700, 80)) * (rng.random((700, 80)) < 0.4)).astype(
        dtype
    )
    y = (X[:, 2] % 2 == 0) ^ (rng.random(700) < 0.1)
    expected = it.rank_features({j: X[:, j].tolist() for j in range(80)}, y)
    assert expected.index[0] == 2
    forms = [X, np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], pd.DataFrame(X)]
    for form in [*forms, sparse.csr_array(X.astype(float)), sparse.coo_matrix(X.astype(int))]:
        pd.testing.assert_frame_equal(it.rank_features(form, y), expected)


def test_a_sparse_matrix_stays_sparse():
    rng, n = np.random.default_rng(0), 1_000_000
    X = sparse.coo_array((np.ones(50_000), (rng.integers(n, size=50_000), np.arange(50_000))))
    y = rng.integers(2, size=X.shape[0])
    X = sparse.hstack([X, sparse.coo_array((y * (np.arange(len(y)) < 500))[:, None])])
    assert it.rank_features(X, y).index[0] == 50_000


def test_a_continuous_target_and_given():
    z, a, b = np.random.default_rng(0).normal(size=(3, 5000))
    data = {"cause": a, "proxy": np.sign(z) + b, "z": z > 0, "y": a + 2 * np.sign(z)}
    assert it.rank_features(data, "y").qvalue["proxy"] < 1e-9
    ranking = it.rank_features(data, "y", given="z")
    assert ranking.attrs["target_treated_as"] == "binned"
    assert ranking.qvalue["cause"] < 1e-9 < 0.01 < ranking.qvalue["proxy"]
    beside = it.rank_features(
        {"cause": a, "proxy": data["proxy"]}, data["y"], given=list(data["z"])
    )
    pd.testing.assert_frame_equal(beside, ranking)


def test_pvalues_are_calibrated_on_noise():
    rng = np.random.default_rng(0)
    X = np.hstack([rng.normal(size=(200, 600)), rng.integers(50, size=(200, 400))])
    ranking = it.rank_features(X, rng.integers(3, size=200))
    assert 0.03 < (ranking.pvalue < 0.05).mean() < 0.07
    assert ranking.qvalue.min() > 0.05


@pytest.mark.parametrize("rows", [2**20 + 1, 2**22 + 1])
def test_more_rows_than_the_table_of_terms_holds(rows):
    x, y = np.arange(rows) % 5, np.arange(rows) % 10 > 6
    ranking = it.rank_features({"x": x}, y)
    expected = it.mutual_information(x, y, estimator="chance")
    assert ranking.score["x"] == pytest.approx(expected, abs=1e-12)


def test_equal_columns_tie_to_the_first():
    x = np.random.default_rng(0).integers(7, size=500)
    ranking = it.rank_features({"b": 6 - x, "a": x, "c": x.astype(str)}, x % 3)
    assert list(ranking.index) == ["b", "a", "c"]
    assert ranking.score.nunique() == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": "desease"}, "did you mean 'disease'"),
        ({"target": [0, 1]}, "lengths 303 and 2"),
        ({"target": [None] * 303}, "no row has a value"),
        ({"target": [f"id {i}" for i in range(303)]}, "identifier"),
        ({"target": "disease", "given": "disease"}, "both the target and given"),
        ({"target": "disease", "continuous": "sex"}, "holds labels"),
        ({"target": "disease", "bins": {"age": [60, 50]}}, "do not rise"),
        ({"target": "disease", "estimator": "nsb"}, '"chance", "plugin"'),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        it.rank_features(pd.read_csv(HEART), **arguments)


def test_the_target_passed_as_its_own_column_is_no_feature():
    for heart in (pd.read_csv(HEART), pl.read_csv(HEART)):
        assert it.rank_features(heart, heart["disease"]).equals(it.rank_features(heart, "disease"))


def test_duplicate_names():
    with pytest.raises(ValueError, match="'a' 2 times"):
        it.rank_features(pd.DataFrame([[1, 2, 3]], columns=list("aay")), "y")
