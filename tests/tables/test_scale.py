"""Files in many chunks, and Dask frames on a real cluster, give what the rows in memory give."""

import os

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import infotheory as it
from infotheory.distributions import from_samples
from infotheory.io import readers
from infotheory.tables.engine import sketch, streamed, summaries, tiles

CALLS = [
    lambda data: it.rank_features(data, "y"),
    lambda data: it.rank_features(data, "amount", given=["late", "y"]),
    lambda data: it.select_features(data, "y", k=3),
    lambda data: it.select_features(data, "y", k=2, method="mrmr"),
    lambda data: it.find_interactions(data, "y", top=2),
    lambda data: it.mutual_information_matrix(data),
    lambda data: it.rank_features(data, "y", weights="code", weight_kind="frequency", exclude="id"),
    lambda data: it.rank_features(data, "y", weights="code", weight_kind="sampling", given="late"),
    lambda data: it.mutual_information_matrix(data, given="late", estimator="chance"),
    lambda data: it.select_features(data, "y", k=2, method="cmim", given="late"),
    lambda data: it.find_interactions(data, "y", top=2, given=["late", "gaps"]),
    lambda data: it.JointDistribution.from_samples(
        data, columns=["late", "gaps", "y"], weights="code", missing="category"
    ).to_frame(),
]


@pytest.fixture(scope="module")
def frame():
    rng, n = np.random.default_rng(0), 6000
    y = rng.integers(3, size=n)
    return pd.DataFrame(
        {
            "id": [f"row {i}" for i in range(n)],
            "row": np.arange(n),
            "late": np.where(np.arange(n) > 5000, "only at the end", np.where(y > 1, "p", "q")),
            "gaps": pd.array(np.where(np.arange(n) < 2500, None, y + rng.integers(2, size=n))),
            "amount": rng.normal(size=n) + y,
            "when": pd.Timestamp("2020") + pd.to_timedelta(rng.integers(99, size=n) + 9 * y, "D"),
            "code": 3 * rng.integers(30, size=n) + y,
            "y": np.where((np.arange(n) > 2000) & (np.arange(n) < 4200), None, y.astype(str)),
        }
    ).astype({"gaps": "Int64"})


@pytest.fixture
def parquet(frame, tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "BATCH_BYTES", 2**16)
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=1000)
    assert len(list(it.File(tmp_path / "t.parquet").chunks())) > 3
    return tmp_path / "t.parquet"


@pytest.fixture(scope="module")
def cluster():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, processes=True, **options) as local, Client(local) as client:
        yield client


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-12)
    assert found.attrs == expected.attrs


@pytest.mark.parametrize("call", CALLS)
def test_a_file_in_chunks(call, frame, parquet):
    assert_same(call(parquet), call(frame))


@pytest.mark.parametrize("call", CALLS[::2])
def test_sparse_tiles_in_many_passes(call, frame, parquet, monkeypatch):
    expected = call(frame)
    monkeypatch.setattr(streamed, "_PASS_CELLS", 2000)
    monkeypatch.setattr(tiles, "MOST_CELLS", 300)
    assert_same(call(parquet), expected)


def test_past_the_limit_on_levels(frame, parquet, monkeypatch):
    monkeypatch.setattr(summaries, "MOST_LEVELS", 600)
    monkeypatch.setattr(sketch, "QUANTILES", 200)
    edges = {"amount": it.bin_edges(frame.amount)}
    assert_same(
        it.rank_features(parquet, "y", bins=edges), it.rank_features(frame, "y", bins=edges)
    )
    for target in ("y", "amount"):
        sketched, exact = it.rank_features(parquet, target), it.rank_features(frame, target)
        np.testing.assert_allclose(sketched.score, exact.score[sketched.index], atol=0.01)
    with pytest.raises(ValueError, match="identifier"):
        it.rank_features(parquet, "id")
    monkeypatch.setattr(from_samples, "MOST_VALUES", 8000)
    with pytest.raises(ValueError, match="more than 1,000 distinct rows"):
        it.JointDistribution.from_samples(parquet)


@pytest.mark.parametrize("label", [str, int])
def test_many_labels_keep_their_score(label, tmp_path, monkeypatch):
    """No label repeats within a chunk, so each chunk alone looks like an identifier."""
    monkeypatch.setattr(readers, "BATCH_BYTES", 2**12)
    monkeypatch.setattr(summaries, "MOST_LEVELS", 300)
    users = np.tile(np.arange(2000), 4)
    y = np.random.default_rng(0).integers(2, size=2000)[users]
    data = pd.DataFrame({"user": [label(7 * user) for user in users], "y": y})
    data.to_parquet(tmp_path / "t.parquet", row_group_size=500)
    ranking = it.rank_features(tmp_path / "t.parquet", "y")
    assert ranking.score["user"] > 0.7
    assert_same(ranking, it.rank_features(data, "y"))
    monkeypatch.setattr(summaries, "MOST_LABELS", 1000)
    with pytest.raises(ValueError, match="more than 1,000 labels"):
        it.rank_features(tmp_path / "t.parquet", "y", categorical="user")


def test_what_needs_rows_in_memory_says_so(frame, parquet):
    lazy = dd.from_pandas(frame, npartitions=2)
    for data in (parquet, str(parquet), lazy):
        with pytest.raises(TypeError, match="needs the rows in memory"):
            it.TreeClassifier().fit(data, frame.late)
        with pytest.raises(TypeError, match="needs the rows in memory"):
            it.discretize(data)
        with pytest.raises(TypeError, match="target must name a column"):
            it.rank_features(data, frame.late)


@pytest.mark.xdist_group("cluster")
@pytest.mark.parametrize("call", CALLS)
def test_a_cluster(call, frame, cluster):
    parts = [frame[:0], frame[:2100], frame[2100:4000], frame[:0], frame[4000:5500], frame[5500:]]
    lazy = dd.from_map(lambda i: parts[i], range(len(parts)), meta=frame[:0])
    assert_same(call(lazy), call(frame))


@pytest.mark.xdist_group("cluster")
def test_a_worker_stopped_mid_job(frame, cluster, tmp_path):
    marker = tmp_path / "stopped"

    def part(i):
        if i == 7 and not marker.exists():
            marker.touch()
            os._exit(1)
        return frame[500 * i : 500 * (i + 1)]

    lazy = dd.from_map(part, range(12), meta=frame[:0])
    assert_same(it.rank_features(lazy, "y"), it.rank_features(frame, "y"))
    assert marker.exists()
