"""Greedy selection: its criteria, its passing over copies, and where it stops."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_selection import SelectFdr, SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import dataset, reference

import infotheory as it
from infotheory.io import readers

METHODS = ["mim", "mrmr", "jmi", "jmim", "cmim", "disr"]


def noisy(bits, flipped, rng):
    return bits ^ (rng.random(len(bits)) < flipped)


def logistic(logit, rng):
    return logit + rng.logistic(size=len(logit)) > 0


def four_causes(rows=3000):
    """Independent columns of different sizes, all of which matter, and a condition."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers([2, 3, 4, 5, 3], size=(rows, 5)), columns=list("abcdz"))
    return data.assign(y=(data.sum(axis=1) + rng.integers(4, size=rows)) // 5)


@pytest.mark.parametrize("condition", [[], ["z"]])
@pytest.mark.parametrize("estimator", ["plugin", "chance"])
@pytest.mark.parametrize("method", METHODS[1:])
def test_each_step_takes_the_best_by_its_formula(method, estimator, condition):
    data = four_causes()[[*"abcdy", *condition]]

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
    shown = {
        "jmi": lambda best, ws: (best - sum(i(w, "y") for w in ws)) / len(ws),
        "jmim": lambda best, ws: best - min(i(w, "y") for w in ws),
        "disr": lambda best, ws: best / len(ws),
    }
    chosen = it.select_features(data, "y", method=method, given=condition, estimator=estimator)
    order = list(chosen.index)
    for step in range(1, 4):
        best = max(formula(x, order[:step]) for x in order[step:])
        if estimator == "chance" and method in shown:
            best = shown[method](best, order[:step])
        assert chosen["score"].iloc[step] == pytest.approx(best, abs=1e-12)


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


@pytest.mark.parametrize("estimator", ["plugin", "chance"])
@pytest.mark.parametrize("method", ["jmi", "mim", "mrmr"])
def test_added_is_the_information_given_all_earlier_picks(method, estimator):
    data = four_causes(6000)
    chosen = it.select_features(data, "y", given="z", method=method, estimator=estimator)
    order = list(chosen.index)
    expected = [
        it.mutual_information(
            data[x], data["y"], given=data[["z", *order[:n]]], estimator=estimator
        )
        for n, x in enumerate(order)
    ]
    np.testing.assert_allclose(chosen["added"], expected, atol=1e-12)


def test_the_first_pvalue_pays_for_every_column():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(2000, 30))
    y = noisy(X[:, 4], 0.44, rng)
    paid = 30 * it.independence_test(X[:, 4], y).pvalue
    assert it.select_features(X, y, k=1)["pvalue"].item() == pytest.approx(paid)
    assert it.select_features(X, y, k=1, start=[4])["pvalue"].item() == pytest.approx(paid / 30)


@pytest.mark.parametrize("error", [0, 0.05, 0.3])
@pytest.mark.parametrize("method", METHODS[1:])
def test_no_pick_is_spent_on_a_copy(method, error):
    rng = np.random.default_rng(3)
    a, b, c, noise, *errors = rng.normal(size=(7, 3000))
    copies = {f"copy {n}": a + error * own for n, own in enumerate(errors)}
    data = {"a": a, **copies, "b": b, "c": c, "noise": noise}
    y = 2 * a + b + 0.7 * c + 0.5 * rng.normal(size=3000) > 0
    for k in (3, "auto"):
        assert set(it.select_features(data, y, k=k, method=method).index[1:]) == {"b", "c"}


def test_the_copy_of_a_column_that_tells_nothing_alone_is_passed_over():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(2, size=(3, 3000))
    data = {"a": a, "b": b, "near a": noisy(a, 0.02, rng), "c": c}
    y = logistic(3 * (a ^ b) + 0.6 * c - 2, rng)
    assert set(it.select_features(data, y, k=3, start=["a"]).index) == {"a", "b", "c"}


def test_a_copy_adds_nothing_however_many_picks_lie_between():
    heart = dataset("heart297").assign(again=lambda table: table["thal"])
    last = it.select_features(heart, "hd", k=14).iloc[-1]
    assert (last.name, last["added"], last["pvalue"]) == ("again", 0, 1)


def test_the_copy_of_a_column_of_many_levels_adds_nothing():
    rng = np.random.default_rng(0)
    site, a = rng.integers([[600], [2]], size=(2, 4000))
    y = site % 2 + a + rng.integers(2, size=4000) > 1
    data = {"site": site, "a": a, "copy": site}
    chosen = it.select_features(data, y, k="auto", categorical=list(data))
    assert set(chosen.index) == {"site", "a"}


def test_scores_fall_as_the_columns_matter_less():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 5))
    chosen = it.select_features(X, logistic(X @ [2, 1.2, 0.7, 0.4, 0], rng))
    assert list(chosen.index) == [0, 1, 2, 3, 4]
    assert chosen["score"].is_monotonic_decreasing


def test_nothing_is_picked_from_noise():
    rng = np.random.default_rng(0)
    tables = [(rng.normal(size=(300, 20)), rng.integers(2, size=300)) for _ in range(40)]
    results = [it.select_features(X, y, k="auto") for X, y in tables]
    assert sum(len(result) > 0 for result in results) <= 5  # 2 are expected
    assert list(min(results, key=len).columns) == ["score", "added", "pvalue", "treated_as"]


def test_it_goes_on_when_the_strata_of_all_picks_would_be_single_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 30))
    chosen = it.select_features(X, logistic(0.6 * X[:, :10].sum(axis=1), rng), k="auto")
    assert set(chosen.index) == set(range(10))
    assert (chosen["pvalue"] <= 0.05).all()


def test_it_looks_past_a_favorite_that_two_picks_explain_together():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(2, size=(3, 4000))
    data = {"a": a, "b": b, "either": a | b, "c": c}
    y = logistic(3 * a + 3 * b + 0.7 * c - 3, rng)
    assert it.select_features(data, y, k=3, start=["a", "b"]).index[2] == "either"
    assert list(it.select_features(data, y, k="auto", start=["a", "b"]).index) == ["a", "b", "c"]


def test_it_finds_a_column_that_matters_only_beside_a_pick():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(2000, 20))
    y = noisy(X[:, 3] ^ X[:, 7], 0.2, rng)
    assert list(it.select_features(X, y, k="auto", start=[3]).index) == [3, 7]
    assert set(it.select_features(X, y, k="auto", start="pair").index) == {3, 7}


def test_a_file_and_a_sparse_array_give_the_result_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(readers, "BATCH_BYTES", 2**12)
    data = four_causes(1000)
    data.to_csv(tmp_path / "table.csv", index=False)
    X = data.drop(columns="y").to_numpy()
    for k in (5, "auto"):
        streamed = it.select_features(tmp_path / "table.csv", "y", k=k)
        pd.testing.assert_frame_equal(streamed, it.select_features(data, "y", k=k))
        both = (it.select_features(form, data["y"], k=k) for form in (X, sparse.csr_array(X)))
        pd.testing.assert_frame_equal(*both)


def test_frequencies_repeat_rows_and_excluded_columns_are_never_picked():
    data = four_causes(600)
    repeats = np.arange(600) % 4
    weighted = it.select_features(data, "y", exclude="d", weights=repeats, weight_kind="frequency")
    repeated = it.select_features(data.drop(columns="d").iloc[np.arange(600).repeat(repeats)], "y")
    pd.testing.assert_frame_equal(weighted, repeated)


def test_sampling_weights_are_not_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 40))
    y = logistic(X[:, :3].sum(axis=1), rng)
    weights = rng.integers(100, 5000, size=3000)
    chosen = it.select_features(X, y, k="auto", weights=weights, weight_kind="sampling")
    assert set(chosen.index) == {0, 1, 2}


def test_what_a_continuous_condition_explains_is_not_picked():
    rng = np.random.default_rng(0)
    z, cause, *errors = rng.normal(size=(4, 3000))
    data = {"z": z, "cause": cause, "proxy": z + 0.05 * errors[0]}
    y = z + 0.05 * errors[1] + 0.03 * cause
    chosen = it.select_features(data, y, given="z", k="auto", bins=8)
    assert list(chosen.index) == ["cause"]


def test_k_is_checked():
    with pytest.raises(ValueError, match="k is 3 and there are 2 columns"):
        it.select_features(np.eye(2), [0, 1], k=3)
    with pytest.raises(ValueError, match='k="auto"'):
        it.select_features(np.eye(2), [0, 1], k="all")


def test_selection_does_not_open_with_a_pair_that_chance_explains():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(400, 30))
    y = noisy(X[:, 0], 0.25, rng)
    best = it.find_interactions(X, y, top=1).iloc[0]
    assert best["synergy"] > 0
    assert best["qvalue"] > 0.05
    assert 0 not in (best["first"], best["second"])
    assert it.select_features(X, y, k=2, start="pair").index[0] == 0


def test_selection_opens_with_a_significant_pair_though_one_column_tells_more():
    rng = np.random.default_rng(0)
    y, first, noise = rng.integers(2, size=(3, 1000))
    table = {
        "strong": noisy(y, 0.1, rng),
        "first": first,
        "second": noisy(y ^ first, 0.3, rng),
        "noise": noise,
    }
    assert it.select_features(table, y, k=2).index[0] == "strong"
    assert set(it.select_features(table, y, k=2, start="pair").index) == {"first", "second"}


def test_identifiers_are_chosen_last():
    heart = dataset("heart297").assign(id=lambda t: t.index.astype(str))
    for method in METHODS:
        assert it.select_features(heart, "hd", k=14, method=method).index[-1] == "id"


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


def test_the_selector_stops_and_keeps_what_is_given():
    data = four_causes().assign(noise=lambda table: table.index % 2)
    X = data.drop(columns="y")
    selector = it.FeatureSelector("auto", given="z").fit(X, data["y"])
    assert set(selector.selection_.index) == set("abcd")
    assert list(selector.transform(X).columns) == list("abcdz")
    assert pickle.loads(pickle.dumps(selector)).get_params() == selector.get_params()


@pytest.mark.parametrize("method", METHODS)
def test_no_pick_goes_to_a_proxy_of_a_continuous_condition(method):
    rng = np.random.default_rng(0)
    z, a, b, *noise = rng.normal(size=(6, 3000))
    table = {"z": z, "a": a, "b": b, "y": z + 0.1 * (a + b) + 0.3 * noise[0]}
    table |= {"proxy": z + 0.3 * noise[1], "close": z + 0.05 * noise[2]}
    assert set(it.select_features(table, "y", k=2, method=method, given="z").index) == {"a", "b"}
