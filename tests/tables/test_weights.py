"""Frequency weights repeat rows, and sampling weights do not add any."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import infotheory as it
from infotheory.tables.engine import tiles


@pytest.fixture(params=[tiles.MOST_CELLS, 1], ids=["dense cells", "sparse cells"])
def table(request, monkeypatch):
    """Columns of several kinds, of which the last is the target, and whole weights."""
    monkeypatch.setattr(tiles, "MOST_CELLS", request.param)
    rng = np.random.default_rng(0)
    X = rng.integers([3, 4, 60, 10**6, 2], size=(400, 5)).astype(float)
    X[::7, :4] *= X[::7, 4:]
    X[::11, 3] = np.nan
    return X, rng.integers(6, size=400)


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csc_array])
@pytest.mark.parametrize(
    "call",
    [
        lambda data, **options: it.rank_features(data, 4, **options),
        lambda data, **options: it.rank_features(data, 4, given=0, **options),
        lambda data, **options: it.mutual_information_matrix(data, estimator="chance", **options),
        it.describe_columns,
    ],
)
def test_frequency_weights_repeat_rows(table, container, call, both_ways):
    X, weights = table
    found = call(container(X), weights=weights, weight_kind="frequency")
    pd.testing.assert_frame_equal(found, call(X.repeat(weights, axis=0)), atol=1e-12)


def test_sampling_weights_give_the_weighted_measure_at_any_scale(table):
    X, weights = table
    weights = weights + 0.5
    ranking = it.rank_features(X, 4, weights=weights)
    expected = it.mutual_information(X[:, 1], X[:, 4], weights=weights)
    assert ranking.mutual_information[1] == pytest.approx(expected, abs=1e-9)
    matrix = it.mutual_information_matrix(X, weights=weights, estimator="chance")
    assert matrix.loc[1, 4] == pytest.approx(ranking.score[1], abs=1e-3)
    kish = weights.sum() ** 2 / (weights**2).sum()
    assert matrix.attrs["effective_rows"] == pytest.approx(kish, abs=0.1)
    scaled = it.rank_features(X, 4, weights=2000 * weights, weight_kind="sampling")
    pd.testing.assert_frame_equal(scaled, ranking, atol=1e-8)


def test_equal_sampling_weights_change_nothing(table):
    X, _ = table
    found = it.rank_features(X, 4, weights=np.full(400, 0.3))
    pd.testing.assert_frame_equal(found, it.rank_features(X, 4), atol=1e-8)


def test_survey_weights_make_no_noise_significant():
    rng = np.random.default_rng(0)
    weights = rng.integers(20_000, 400_000, 3000)
    X = rng.integers(4, size=(3000, 400))
    ranking = it.rank_features(X, 0, weights=weights, weight_kind="sampling")
    assert 0.02 < (ranking.pvalue < 0.05).mean() < 0.075


def test_a_rare_level_on_heavy_rows_is_not_significant_for_that():
    rng = np.random.default_rng(0)
    is_heavy = np.arange(5000) < 100
    X = is_heavy[:, None] & (rng.random((5000, 100)) < 0.5)
    weights = np.where(is_heavy, 9.5, 1)
    pvalues = [
        it.rank_features(X, rng.random(5000) < 0.5, weights=weights).pvalue for _ in range(20)
    ]
    assert (np.array(pvalues) < 0.05).mean() < 0.08


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 2, 3, 4]}, "weight_kind="),
        ({"weights": [1, 2, 3, 0.5], "weight_kind": "frequency"}, "whole numbers"),
        ({"weights": [1, 2, 3, -0.5]}, "negative"),
        ({"weights": [1, 2, 3, None]}, "missing"),
        ({"weights": [0, 0, 0, 0]}, "a weight above 0"),
        ({"weights": [1, 2, 3]}, "lengths 4 and 3"),
        ({"weight_kind": "sampling"}, "pass weights"),
    ],
)
def test_bad_weights(options, message):
    with pytest.raises(ValueError, match=message):
        it.rank_features({"x": [0, 0, 1, 1], "y": [0, 1, 1, 1]}, "y", **options)


def test_plug_in_results_need_no_kind():
    counted = {"x": ["a", "b"], "n": [3, 1]}
    assert it.describe_columns(counted, weights="n").entropy.tolist() == [it.entropy(list("aaab"))]


@pytest.mark.parametrize("given", [None, "group"])
def test_sampling_weights_give_the_same_in_memory_and_in_chunks(given):
    import dask.dataframe as dd

    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.choice([*"dcbae", None], size=(120, 8))).add_prefix("x")
    frame = frame.assign(y=rng.integers(2, size=120), group=[0, 1] * 60, w=rng.lognormal(size=120))
    found, expected = (
        it.rank_features(data, "y", given=given, weights="w")
        for data in (dd.from_pandas(frame, npartitions=2), frame)
    )
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame, sparse.csr_array])
@pytest.mark.parametrize("function", [it.rank_features, it.select_features])
def test_frequencies_repeat_rows_under_a_continuous_condition(function, container):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 4)).cumsum(axis=1).round(1)
    counts = rng.integers(4, size=200)
    found = function(container(X), 3, given=0, weights=counts, weight_kind="frequency")
    pd.testing.assert_frame_equal(found, function(container(X.repeat(counts, axis=0)), 3, given=0))
