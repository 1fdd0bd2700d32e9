"""The matrix of every pair of columns."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import sparse
from support import dataset

import infotheory as it
from infotheory.tables.engine import dense, tiles

ESTIMATORS = st.sampled_from(["plugin", "chance"])


@pytest.fixture(params=["planes", "histograms", "cells"])
def engine(request, monkeypatch):
    """Count every pair in one way, in tiles of a few columns."""
    monkeypatch.setattr(tiles, "TILE_CELLS", 64)
    monkeypatch.setattr(
        dense.DenseTable,
        "expect_pairs",
        lambda self, within, _: request.param == "planes" and self.codes.pack_planes(within, 1),
    )
    if request.param == "cells":
        monkeypatch.setattr(tiles, "MOST_CELLS", 1)


@st.composite
def frames(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = draw(st.sampled_from([9, 64, 700]))
    levels = draw(st.lists(st.sampled_from([1, 2, 3, 7, 30, 300]), min_size=4, max_size=4))
    columns = (rng.random((rows, 5)) ** 2 * [*levels, 3]).astype(int)
    return pd.DataFrame(columns, columns=list("abcdy"))


@settings(max_examples=25)
@given(frames(), ESTIMATORS, st.booleans())
def test_the_matrix_is_the_measure(engine, data, estimator, conditional):
    z = data.y if conditional else None
    matrix = it.mutual_information_matrix(
        data, given=z, estimator=estimator, categorical=list(data)
    )
    assert (matrix.to_numpy() == matrix.to_numpy().T).all()
    for a, b in itertools.combinations(data, 2):
        expected = it.mutual_information(
            data[a], data[b], given=z, estimator=estimator, categorical=True
        )
        assert matrix.loc[a, b] == pytest.approx(expected, abs=1e-12)
        own = (
            it.conditional_entropy(data[a], given=z, categorical=True)
            if conditional
            else it.entropy(data[a], categorical=True)
        )
        assert matrix.loc[a, a] == pytest.approx(own, abs=1e-12)


@pytest.mark.parametrize("norm", ["arithmetic", "geometric", "min", "max", "joint"])
def test_normalised_matrices(norm):
    heart = dataset("heart297")[["sex", "cp", "thal", "hd"]]
    for estimator, measure in (
        ("plugin", it.normalized_mutual_information),
        ("chance", it.adjusted_mutual_information),
    ):
        matrix = it.mutual_information_matrix(heart, norm=norm, estimator=estimator)
        expected = [[measure(heart[a], heart[b], norm=norm) for a in heart] for b in heart]
        np.testing.assert_allclose(matrix, expected, atol=1e-12)


def test_sparse_input_gives_the_dense_result():
    X = sparse.random_array((300, 12), density=0.3, random_state=0)
    y = X.toarray()[:, 0] > 0.2
    for call in (it.find_interactions, it.select_features):
        pd.testing.assert_frame_equal(call(X, y), call(X.toarray(), y))
    pd.testing.assert_frame_equal(*map(it.mutual_information_matrix, (X, X.toarray())))


def test_without_a_target_measurements_are_binned_and_codes_kept():
    treated = it.describe_columns(dataset("heart303")).treated_as
    assert set(treated[["age", "restbp", "chol", "thalach", "oldpeak"]]) == {"binned"}
    rng = np.random.default_rng(0)
    data = {
        "even": rng.integers(80, size=2000),
        "skewed": rng.permutation(80)[rng.zipf(1.3, 2000) % 80],
        "heaped": rng.normal(130, 15, 2000).round() // (step := rng.choice([1, 10], 2000)) * step,
    }
    assert it.describe_columns(data).treated_as.tolist() == ["categorical"] * 2 + ["binned"]


def test_limits():
    with pytest.raises(ValueError, match="matrix of 500,000 columns would take"):
        it.mutual_information_matrix(np.zeros((2, 500_000), bool))
    with pytest.raises(ValueError, match="k is 3 and there are 2 columns"):
        it.select_features(np.eye(2), [0, 1], k=3)
