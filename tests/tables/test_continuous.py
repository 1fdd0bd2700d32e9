"""Rankings and matrices without bins, and the matrix as correlations and as tests."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import infotheory as it

each_estimator = pytest.mark.parametrize("estimator", ["gaussian", "copula", "knn", "auto"])
ROWS = 240


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def mixed():
    y, *noise = normal(8, ROWS)
    return pd.DataFrame(
        {
            "y": y,
            "strong": y + noise[0] / 3,
            "gappy": np.where(noise[6] > 1, np.nan, y + noise[1]),
            "grade": np.digitize(y + noise[2], [-0.5, 0.5]),
            "side": np.where(y + noise[3] > 0, "high", "low"),
            "noise": noise[4],
            "count": np.round(30 * noise[5]).astype(int),
        }
    )


@each_estimator
@pytest.mark.parametrize("given", [None, "noise", "grade"])
def test_each_entry_is_the_measure_of_its_pair(estimator, given):
    data = mixed().drop(columns="side")
    matrix = it.mutual_information_matrix(data, given=given, estimator=estimator)
    for a, b in itertools.combinations(matrix.columns, 2):
        alone = it.mutual_information(data, a, b, given=given, estimator=estimator, missing="drop")
        assert matrix.loc[a, b] == matrix.loc[b, a] == pytest.approx(alone, abs=1e-10)
    assert np.isinf(np.diag(matrix)).all()


@each_estimator
def test_a_raw_table_is_ranked_with_its_tests(estimator):
    data = mixed().assign(
        id=[f"p{i}" for i in range(ROWS)],
        row=np.arange(ROWS),
        flat=1.5,
        empty=np.nan,
        town=[f"t{i % 170}" for i in range(ROWS)],
    )
    data["unasked"] = data["noise"].where(data["y"] > 0)
    data["dirty"] = data["strong"].astype(object).where(data["row"] != 5, "<0.1")
    data.loc[0, "y"] = np.nan
    ranking = it.rank_features(data, "y", estimator=estimator)
    assert set(ranking.index[:3]) == {"strong", "dirty", "unasked"}
    found = {"strong", "dirty", "unasked", "gappy", "grade", "side"}
    assert set(ranking.index[ranking["qvalue"] < 0.01]) == found
    assert (ranking.loc[["id", "row", "flat", "empty"], "score"] == 0).all()
    assert ranking.attrs["identifiers"] == ["id", "row"]
    assert (ranking.attrs["rows"], ranking.attrs["rows_without_target"]) == (ROWS - 1, 1)
    assert list(ranking.columns) == list(it.rank_features(data, "y").columns)


@each_estimator
def test_a_condition_explains_a_column_away(estimator):
    z, a, b = normal(3, 400)
    data = {"z": z, "y": z + a, "proxy": z + b / 2, "cause": a + b}
    ranking = it.rank_features(data, "y", given="z", estimator=estimator)
    assert ranking["score"].to_dict() == pytest.approx({"cause": 0.5, "proxy": 0}, abs=0.12)
    assert ranking.loc["cause", "pvalue"] < 1e-4 < 0.01 < ranking.loc["proxy", "pvalue"]


def test_the_gaussian_matrix_is_pearsons():
    data = mixed()[["y", "strong", "noise", "count"]]
    scaled = it.mutual_information_matrix(data, estimator="gaussian", norm="correlation")
    assert scaled.to_numpy() == pytest.approx(data.corr().abs().to_numpy())
    tests = it.mutual_information_matrix(data, estimator="gaussian", values="pvalue")
    assert tests.loc["noise", "y"] == pytest.approx(stats.pearsonr(data["noise"], data["y"]).pvalue)


def test_counts_are_scaled_like_a_correlation_in_any_base():
    data = {"a": [0, 0, 1, 1], "b": list("xxyy"), "c": [0, 1, 0, 1], "flat": [1] * 4}
    scaled = it.mutual_information_matrix(data, norm="correlation", base=10)
    assert scaled.loc["a"].tolist() == pytest.approx([1, math.sqrt(3 / 4), 0, 0], abs=1e-7)
    assert scaled.loc["flat", "flat"] == 0


def test_the_qvalues_of_counts_adjust_the_tests_of_the_pairs():
    data = pd.DataFrame(np.random.default_rng(0).integers(3, size=(900, 4)))
    data[3] = np.where(np.arange(900) < 120, data[0], data[3])
    pairs = list(itertools.combinations(range(4), 2))
    pvalues = [it.independence_test(data[a], data[b]).pvalue for a, b in pairs]
    matrix = it.mutual_information_matrix(data, values="qvalue")
    expected = stats.false_discovery_control(pvalues)
    assert [matrix.loc[b, a] for a, b in pairs] == pytest.approx(expected, rel=0.02)
    assert np.isnan(np.diag(matrix)).all()


def test_tests_of_counts_hold_under_a_continuous_condition():
    z, *noise = normal(5, 1000)
    data = {"z": z} | {i: z + column / 10 for i, column in enumerate(noise)}
    assert it.mutual_information_matrix(data, given="z", values="qvalue").min(axis=None) > 0.05


def test_two_rare_spikes_that_meet_once_are_no_certainty():
    spikes = np.zeros((100, 2))
    spikes[0] = 1
    tests = it.mutual_information_matrix(spikes, estimator="gaussian", values="pvalue")
    assert tests.loc[0, 1] == pytest.approx(1 / 100, rel=0.8)


@pytest.mark.parametrize(
    "options",
    [
        {"bins": 4},
        {"weights": "count"},
        {"norm": "min"},
        {"values": "qvalue", "norm": "correlation"},
    ],
)
def test_options_that_do_not_apply_are_refused(options):
    with pytest.raises(ValueError, match=list(options)[-1]):
        it.mutual_information_matrix(mixed(), estimator="copula", **options)


def test_a_file_gives_what_its_frame_does(tmp_path):
    mixed().to_csv(tmp_path / "table.csv", index=False)
    from_file = it.mutual_information_matrix(tmp_path / "table.csv", estimator="copula")
    pd.testing.assert_frame_equal(
        from_file, it.mutual_information_matrix(mixed(), estimator="copula")
    )
