"""Rankings keep their size under conditions that bins only approximate."""

import numpy as np
import pandas as pd
import pytest

import infotheory as it
from infotheory.io import readers


def confounded(kind, rng, rows=300):
    """A condition, and columns and a target that follow it. Only the last column tells more."""
    z = rng.normal(size=rows)
    site = rng.integers(rows // 4, size=rows)
    other = rng.normal(size=rows)
    given, effect = {
        "normal": (z, z),
        "skewed": (np.exp(3 * z), z),
        "sites": (site, z[site]),
        "two": (np.column_stack([z + other, z - other]), z / 3),
    }[kind]
    noise = rng.normal(size=(rows, 61)) / 5
    noise[:, -2] += noise[:, -1]
    columns = effect[:, None] + noise
    return given, columns[:, :-1], columns[:, -1]


@pytest.mark.parametrize("kind", ["normal", "skewed", "sites", "two"])
def test_size_and_power(kind):
    pvalues = []
    for rng in np.random.default_rng(0).spawn(10):
        given, X, y = confounded(kind, rng)
        pvalues.append(it.rank_features(X, y, given=given).pvalue.sort_index())
    is_significant = np.array(pvalues) <= 0.05
    assert 0.02 < is_significant[:, :-1].mean() < 0.08
    assert is_significant[:, -1].mean() >= 0.9


def test_site_codes_as_the_condition_of_binary_columns():
    rng = np.random.default_rng(0)
    site = rng.integers(500, size=2000)
    columns = rng.random((2000, 201)) < rng.random(500)[site, None]
    ranking = it.rank_features(columns, 0, given=site)
    assert (ranking.pvalue <= 0.05).mean() < 0.08
    matrix = it.mutual_information_matrix(columns[:, :9], given=site, estimator="chance")
    assert abs(matrix.iloc[0, 1:].mean()) < 0.005


def test_a_file_in_chunks_is_shuffled_too(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "BATCH_BYTES", 2**16)
    z, X, y = confounded("normal", np.random.default_rng(0), 4000)
    frame = pd.DataFrame(X[:, -8:], columns=list("abcdefgh")).assign(y=y, z=z)
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=1000)
    ranking = it.rank_features(tmp_path / "t.parquet", "y", given="z")
    assert list(ranking.index[ranking.qvalue < 0.01]) == ["h"]
    in_memory = it.rank_features(frame, "y", given="z")
    np.testing.assert_allclose(ranking.score, in_memory.score[ranking.index], rtol=0.1, atol=0.01)


def test_named_bins_are_the_condition():
    z, X, y = confounded("normal", np.random.default_rng(0))
    data = {"x": X[:, 0] > 0, "y": y > 0, "z": z}
    ranking = it.rank_features(data, "y", given="z", bins={"z": [-1, 1]})
    strata = it.discretize(z, bins=[-1, 1])
    expected = it.mutual_information(data["x"], data["y"], given=strata, estimator="chance")
    assert ranking.score["x"] == pytest.approx(expected)
