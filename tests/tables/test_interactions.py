"""Pairs and triples: synergy, the interaction that no pairwise model explains, and their tests."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import sparse, stats

import infotheory as it
from infotheory.io import readers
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


def noisy(bits, flipped, rng):
    return bits ^ (rng.random(len(bits)) < flipped)


def logistic(logit, rng):
    return logit + rng.logistic(size=len(logit)) > 0


@settings(max_examples=8)
@given(frames(), ESTIMATORS, st.booleans())
def test_synergy_is_the_measure(engine, data, estimator, conditional):
    z = np.arange(len(data)) % 3 if conditional else None
    found = it.find_interactions(data, "y", given=z, estimator=estimator, categorical=list(data))
    varying = (data.drop(columns="y").nunique() > 1).sum()
    assert len(found) == varying * (varying - 1) // 2
    for a, b, synergy, joint in found.iloc[:, :4].itertuples(index=False):
        parts = [
            it.mutual_information(data[c], data.y, given=z, estimator=estimator, categorical=True)
            for c in ([a, b], a, b)
        ]
        assert [joint, synergy] == pytest.approx([parts[0], parts[0] - sum(parts[1:])], abs=1e-12)


@pytest.mark.parametrize("estimator", ["plugin", "chance"])
@pytest.mark.parametrize("conditional", [False, True])
def test_a_triple_is_scored_against_its_best_split(engine, estimator, conditional):
    rng = np.random.default_rng(0)
    X = rng.integers([3, 2, 5, 2, 1, 4], size=(2100, 6))
    y = (X[:, 0] * X[:, 1] + X[:, 2] + rng.integers(2, size=2100)) % 2
    z = np.arange(2100) % 2 if conditional else None

    def i(columns):
        return it.mutual_information(X[:, sorted(columns)], y, given=z, estimator=estimator)

    expected = {
        triple: (i(triple) - max(i({c}) + i(set(triple) - {c}) for c in triple), i(triple))
        for triple in itertools.combinations([0, 1, 2, 3, 5], 3)
    }
    found = it.find_interactions(X, y, order=3, top=4, given=z, estimator=estimator)
    triples = list(found[["first", "second", "third"]].itertuples(index=False, name=None))
    assert triples == sorted(expected, key=expected.get, reverse=True)[:4]
    values = found[["synergy", "joint_information"]]
    np.testing.assert_allclose(values, [expected[triple] for triple in triples], atol=1e-12)


def test_only_a_triple_that_no_pair_reveals_is_significant():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(3000, 60))
    y = logistic(2 * (X[:, 5] ^ X[:, 20] ^ X[:, 41]) + 2 * (X[:, 1] ^ X[:, 2]) - 2, rng)
    found = it.find_interactions(X, y, order=3, top=3, n_jobs=1)
    assert found.iloc[0, :3].tolist() == [5, 20, 41]
    assert found["qvalue"][0] < 1e-20 < 0.05 < found["qvalue"][1]
    turned = it.find_interactions(X[:, ::-1], y, order=3, top=3, n_jobs=2)
    assert turned.iloc[0, :3].tolist() == [59 - 41, 59 - 20, 59 - 5]
    assert turned["synergy"].tolist() == found["synergy"].tolist()


def test_a_search_too_large_is_refused_with_its_size():
    with pytest.raises(ValueError, match=r"5,000 columns make 20,820,835,000 triples.*exclude="):
        it.find_interactions(np.zeros((2, 5000)), [0, 1], order=3)
    X = np.random.default_rng(0).normal(size=(500, 300))
    with pytest.raises(ValueError, match=r"4,455,100 triples have .* cells.*fewer bins"):
        it.find_interactions(X, X[:, 0] > 0, order=3, bins=50)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 4}, "order is 4"),
        ({"order": 3}, "2 columns beside the target"),
        ({"order": 3, "sort_by": "interaction"}, "only pairs"),
        ({"sort_by": "qvalue"}, "sort_by"),
    ],
)
def test_options_that_do_not_apply_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        it.find_interactions(np.eye(2), [0, 1], **options)


@pytest.mark.parametrize("levels", [3, 15])
def test_interaction_is_the_deviance_of_a_logistic_model_of_main_effects(levels):
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss

    rng = np.random.default_rng(0)
    a, b = rng.integers(levels, size=(2, 20_000))
    y = logistic((a + b) / levels - 1 + 0.3 * (a == b), rng)
    indicators = np.hstack([np.eye(levels)[a], np.eye(levels)[b]])
    model = LogisticRegression(C=1e12, tol=1e-10, max_iter=1000).fit(indicators, y)
    saturated = it.conditional_entropy(y, given=np.column_stack([a, b]), base=np.e)
    nats = log_loss(y, model.predict_proba(indicators)) - saturated

    found = it.find_interactions({"a": a, "b": b}, y, estimator="plugin", base=np.e).iloc[0]
    assert found["interaction"] == pytest.approx(nats, abs=1e-8)
    tail = stats.chi2.sf(2 * len(y) * nats, (levels - 1) ** 2)
    assert np.log(found["interaction_qvalue"]) == pytest.approx(np.log(tail), rel=0.3)


def test_xor_is_all_interaction_and_conjunction_has_none():
    a, b = np.indices((2, 2)).reshape(2, -1).repeat(100, axis=1)
    for y, bits in [(a ^ b, 1), (a & b, 0)]:
        found = it.find_interactions({"a": a, "b": b}, y, estimator="plugin")
        assert found["interaction"].item() == pytest.approx(bits, abs=1e-8)


@pytest.mark.parametrize("estimator", ["plugin", "chance"])
def test_the_search_by_interaction_misses_no_pair(engine, estimator):
    rng = np.random.default_rng(0)
    X = rng.integers([2, 3, 2, 4, 2, 3, 5, 2], size=(2000, 8))
    y = logistic(X[:, :4].sum(axis=1) - 3 + 0.5 * X[:, 5] * X[:, 7], rng)
    options = {"estimator": estimator, "given": np.arange(2000) % 2}
    every = it.find_interactions(X, y, top=28, **options).nlargest(4, "interaction")
    found = it.find_interactions(X, y, top=4, sort_by="interaction", **options)
    columns = ["first", "second", "synergy", "interaction"]
    np.testing.assert_array_equal(found[columns], every[columns])


def test_effects_that_add_up_have_synergy_and_no_interaction():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100_000, 2))
    linear = X.sum(axis=1) + 0.5 * rng.normal(size=len(X))
    for y in (linear, logistic(3 * X.sum(axis=1) - 3, rng)):
        found = it.find_interactions(X, y, bins=3).iloc[0]
        assert found["qvalue"] < 1e-9
        assert found["interaction_qvalue"] > 0.05
    crossed = logistic(X.sum(axis=1) + 0.3 * X.prod(axis=1), rng)
    assert it.find_interactions(X, crossed)["interaction_qvalue"].item() < 1e-9


@pytest.mark.parametrize("rows_a_site", [2, 8])
def test_many_small_levels_make_no_interaction(rows_a_site):
    rng = np.random.default_rng(0)
    site = rng.permutation(16_000) // rows_a_site
    a = rng.integers(2, size=len(site))
    found = it.find_interactions({"site": site, "a": a}, logistic(a, rng), categorical="site")
    assert found["interaction_qvalue"].item() > 0.05


def test_a_weak_product_comes_first():
    wins = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1000, 50))
        best = it.find_interactions(X, logistic(0.5 * X[:, 0] * X[:, 1], rng), top=1)
        wins += best.iloc[0, :2].tolist() == [0, 1]
    assert wins >= 18


@pytest.mark.parametrize("options", [{}, {"order": 3}, {"sort_by": "interaction"}])
def test_a_file_and_a_sparse_array_give_the_result_in_memory(tmp_path, monkeypatch, options):
    monkeypatch.setattr(readers, "BATCH_BYTES", 2**12)
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers([2, 3, 2, 4, 2], size=(900, 5)), columns=list("abcdy"))
    data.to_csv(tmp_path / "table.csv", index=False)
    streamed = it.find_interactions(tmp_path / "table.csv", "y", **options)
    pd.testing.assert_frame_equal(streamed, it.find_interactions(data, "y", **options))
    X = data.drop(columns="y").to_numpy()
    both = (it.find_interactions(form, data["y"], **options) for form in (X, sparse.csr_array(X)))
    pd.testing.assert_frame_equal(*both)


@pytest.mark.parametrize("options", [{}, {"order": 3}, {"sort_by": "interaction"}])
def test_weights_of_both_kinds(options):
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(800, 7))
    y = rng.integers(2, size=800)
    weights = rng.integers(1, 9, size=800)
    weighted = it.find_interactions(X, y, weights=weights, weight_kind="frequency", **options)
    repeated = it.find_interactions(X.repeat(weights, axis=0), y.repeat(weights), **options)
    pd.testing.assert_frame_equal(weighted, repeated)
    assert weighted.filter(like="qvalue").min().max() < 0.05
    sampled = it.find_interactions(X, y, weights=weights, weight_kind="sampling", **options)
    assert sampled.filter(like="qvalue").min().min() > 0.05


def test_constants_make_no_group():
    for order in (2, 3):
        assert it.find_interactions(np.ones((4, 3)), [0, 1, 0, 1], order=order).empty


def test_a_useful_column_beside_noise_is_no_interaction():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(400, 21))
    pairs = it.find_interactions(X, noisy(X[:, 0], 0.1, rng), top=210)
    with_useful = pairs[pairs["first"] == 0]
    assert (with_useful["synergy"] > 0).sum() >= 4
    assert with_useful["qvalue"].min() > 0.05


def test_a_condition_reveals_a_pair_and_explains_another_away():
    a, b, c, z = np.random.default_rng(0).integers(2, size=(4, 2000))
    data = {"a": a, "b": b, "c": c, "c xor z": c ^ z, "z": z}
    best = it.find_interactions(data, a ^ b ^ z, given="z", top=1).iloc[0]
    assert (best["first"], best["second"]) == ("a", "b")
    assert best["qvalue"] < 1e-100
    assert it.find_interactions(data, "z", top=1).pvalue.item() < 1e-100
    assert (it.find_interactions(data, "z", given=z).pvalue == 1).all()
    chosen = it.select_features(data, a ^ b ^ z, given=["z"], start="pair", k=2)
    assert set(chosen.index) == {"a", "b"}


def test_a_noisy_xor_pair_among_a_thousand_columns():
    rng = np.random.default_rng(0)
    X = rng.integers(np.where(np.arange(1000) % 40 == 0, 60, 2), size=(2000, 1000))
    y = X[:, 123] ^ X[:, 777] ^ (rng.random(2000) < 0.25)
    data = pd.DataFrame(X).astype("category")
    found = it.find_interactions(data, y, top=3)
    assert found.iloc[0, :2].tolist() == [123, 777]
    assert found.qvalue[0] < 1e-9 < 0.05 < found.qvalue[1]
    assert set(it.select_features(data, y, k=3, start="pair").index[:2]) == {123, 777}
    assert not {123, 777} & set(it.select_features(data, y, k=3).index)
    assert list(it.select_features(data, y, k=2, start=[777]).index) == [777, 123]
