"""Selection, interactions, the matrix and networks."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import sparse
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.feature_selection import SelectFdr, SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import dataset, reference

import infotheory as it
from infotheory.tables.engine import dense, tiles

METHODS = ["mim", "mrmr", "jmi", "jmim", "cmim", "disr"]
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
        expected = it.mutual_information(data[a], data[b], given=z, estimator=estimator)
        assert matrix.loc[a, b] == pytest.approx(expected, abs=1e-12)
        own = it.conditional_entropy(data[a], given=z) if conditional else it.entropy(data[a])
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


@settings(max_examples=25)
@given(frames(), ESTIMATORS, st.booleans())
def test_synergy_is_the_measure(engine, data, estimator, conditional):
    z = np.arange(len(data)) % 3 if conditional else None
    found = it.find_interactions(data, "y", given=z, estimator=estimator, categorical=list(data))
    varying = (data.drop(columns="y").nunique() > 1).sum()
    assert len(found) == varying * (varying - 1) // 2
    for a, b, synergy, joint in found.iloc[:, :4].itertuples(index=False):
        parts = [
            it.mutual_information(data[c], data.y, given=z, estimator=estimator)
            for c in ([a, b], a, b)
        ]
        assert [joint, synergy] == pytest.approx([parts[0], parts[0] - sum(parts[1:])], abs=1e-12)


@settings(max_examples=10)
@given(frames(), ESTIMATORS, st.sampled_from([[], ["z"]]))
@pytest.mark.parametrize("method", METHODS[1:])
def test_each_step_takes_the_best_by_its_formula(engine, method, data, estimator, condition):
    data = data.assign(**{name: np.arange(len(data)) % 3 for name in condition})

    def i(x, y, *more):
        strata = data[[*condition, *more]] if condition or more else None
        return it.mutual_information(data[x], data[y], given=strata, estimator=estimator)

    def h(names):
        strata = it.entropy(data[condition]) if condition else 0
        return it.entropy(data[names + condition]) - strata

    formula = {
        "mrmr": lambda x, ws: i(x, "y") - np.mean([i(x, w) for w in ws]),
        "jmi": lambda x, ws: sum(i([x, w], "y") for w in ws),
        "jmim": lambda x, ws: min(i([x, w], "y") for w in ws),
        "cmim": lambda x, ws: min(i(x, "y"), *(i(x, "y", w) for w in ws)),
        "disr": lambda x, ws: sum(i([x, w], "y") / h([x, w, "y"]) for w in ws),
    }[method]
    chosen = it.select_features(
        data, "y", method=method, given=condition, estimator=estimator, categorical=list(data)
    )
    order = list(chosen.index)
    for step in range(1, 4):
        rest = [x for x in order[step:] if data[x].nunique() > 1 or estimator == "plugin"]
        if rest and data[order[0]].nunique() > 1:
            best = max(formula(x, order[:step]) for x in rest)
            assert chosen.score.iloc[step] == pytest.approx(best, abs=1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["heart297", "vote", "mushroom"])
def test_orders_match_praznik(name, method):
    known, data = reference("selection_praznik")[name], dataset(name)
    X = data.iloc[:, :-1] if known["features_used"] == "all" else data[known["features_used"]]
    chosen = it.select_features(
        X, data.iloc[:, -1], k=known["k"], method=method, estimator="plugin"
    )
    assert list(chosen.index) == known[method.upper()]["features"]
    np.testing.assert_allclose(chosen.score, known[method.upper()]["scores"], atol=1e-12)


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


def test_identifiers_are_chosen_last():
    heart = dataset("heart297").assign(id=lambda t: t.index.astype(str))
    for method in METHODS:
        assert it.select_features(heart, "hd", k=14, method=method).index[-1] == "id"


def test_sparse_input_gives_the_dense_result():
    X = sparse.random_array((300, 12), density=0.3, random_state=0)
    y = X.toarray()[:, 0] > 0.2
    for call in (it.find_interactions, it.select_features):
        pd.testing.assert_frame_equal(call(X, y), call(X.toarray(), y))
    pd.testing.assert_frame_equal(*map(it.mutual_information_matrix, (X, X.toarray())))


def test_networks():
    rng = np.random.default_rng(0)
    chain = np.cumsum(rng.random((20_000, 5)) < [0.5, 0.1, 0.15, 0.2, 0.25], axis=1) % 2
    for edges in (it.chow_liu_tree(chain), it.aracne_network(chain)):
        assert edges[["first", "second"]].to_numpy().tolist() == [[0, 1], [1, 2], [2, 3], [3, 4]]
    assert len(it.aracne_network(chain, tolerance=1)) == 10
    assert len(it.aracne_network(chain, threshold=0.3)) == 2

    noise = rng.integers(3, size=(200, 15))
    m = it.mutual_information_matrix(noise).to_numpy()
    best = -minimum_spanning_tree(-np.triu(m, 1)).sum()
    assert it.chow_liu_tree(noise).mutual_information.sum() == pytest.approx(best)
    direct = {
        (i, j)
        for i, j in itertools.combinations(range(15), 2)
        if all(m[i, j] >= 0.8 * min(m[i, k], m[k, j]) for k in set(range(15)) - {i, j})
    }
    edges = it.aracne_network(noise, tolerance=0.2)
    assert set(zip(edges["first"], edges["second"], strict=True)) == direct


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


@parametrize_with_checks([it.FeatureSelector(), it.FeatureSelector(3, method="cmim")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_pipelines():
    heart = dataset("heart303")
    X, y = heart.drop(columns="hd"), heart.hd
    selector = it.FeatureSelector(k=3).set_output(transform="pandas")
    pipeline = make_pipeline(selector, it.TreeClassifier(max_depth=3)).fit(X, y)
    assert list(pipeline[-1].feature_names_in_) == ["cp", "ca", "thal"]
    numbers = X.select_dtypes("number").fillna(0)
    assert list(
        SelectKBest(it.mutual_info_scores, k=1).fit(numbers, y).get_feature_names_out()
    ) == ["ca"]
    assert "chol" not in SelectFdr(it.mutual_info_scores).fit(numbers, y).get_feature_names_out()
