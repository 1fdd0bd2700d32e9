"""What trees and the selector do with unbalanced classes, typed columns and changed tables."""

import copy
import pickle
import signal
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.datasets import load_diabetes
from sklearn.pipeline import make_pipeline

import infotheory as it
from infotheory.trees import growing, validation

Tree = it.TreeClassifier


def test_pruning_keeps_a_risk_factor_that_changes_no_majority():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"noise": rng.normal(size=3000), "smoker": rng.random(3000) < 0.3})
    ill = rng.random(3000) < np.where(X["smoker"], 0.25, 0.02)
    tree = Tree(ccp_alpha="cv").fit(X, ill)
    assert tree.nodes_["feature"][0] == "smoker"
    assert tree.get_n_leaves() <= 4
    assert Tree(ccp_alpha="cv").fit(X[["noise"]], ill).get_n_leaves() == 1


@pytest.mark.parametrize("cells", [1, 2**21])
def test_held_out_scores_match_a_sum_by_hand(monkeypatch, cells):
    """Each fold trains on 4 rows of each class, and a leaf gets 4 more rows, shared evenly."""
    monkeypatch.setattr(validation, "_CELLS", cells)
    x = [0] * 5 + [1] * 5
    curve = Tree(ccp_alpha="cv").fit({"x": x}, x).pruning_curve_
    assert curve["log_loss"].tolist() == pytest.approx([-np.log2(6 / 8), 1])
    assert curve["accuracy"].tolist() == [1, 0.5]


def test_the_scale_of_the_weights_changes_no_score():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    y = X[:, 0] + rng.normal(size=100) > 0
    weights = rng.random(100)
    curves = [Tree(ccp_alpha="cv").fit(X, y, weights * k).pruning_curve_ for k in (1, 1024)]
    pd.testing.assert_frame_equal(*curves)


def test_a_random_state_seeds_the_folds():
    X = np.random.default_rng(0).normal(size=(80, 2))
    y = X.sum(axis=1) > 0

    def losses(seed):
        tree = Tree(ccp_alpha="cv", random_state=np.random.RandomState(seed))
        return tree.fit(X, y).pruning_curve_["log_loss"].tolist()

    assert losses(1) == losses(1) != losses(2)


def grades(codes):
    return pd.DataFrame({"grade": pd.Categorical.from_codes(codes, list("GFEDCBA"), ordered=True)})


def test_ordered_categories_are_cut_in_their_order():
    codes = np.array([0, 1, 2, 4, 6, -1] * 5)
    tree = pickle.loads(pickle.dumps(Tree(ccp_alpha="cv").fit(grades(codes), codes >= 4)))
    assert tree.rules().splitlines()[0] == "grade <= D or missing: False (20 of 20)"
    assert tree.nodes_["threshold"][0] == "D"
    assert tree.predict(grades([5, 3, -1])).tolist() == [True, False, False]
    assert tree.predict({"grade": ["B", "F"]}).tolist() == [True, False]
    assert it.best_split(grades(codes), codes >= 4).threshold == "D"
    assert Tree(categorical_split="multiway").fit(grades(codes), codes).get_depth() == 1


@pytest.mark.parametrize(
    ("fitted", "later"),
    [
        (["10", "20", "other"], [10]),
        (["10", "20", "other"], [10.0, None]),
        (["yes", "no"], [True]),
        (["yes", "no"], ["Y", "N"]),
        (["male", "female"], ["Male"]),
        (["male", "female"], [" male", " male", "female"]),
        ([True, False], ["True"]),
        (["1", "2"], ["1.0", "2.0"]),
        ([1.5, 2.5], ["1.5"]),
    ],
)
def test_a_recoded_column_is_refused(fitted, later):
    tree = Tree().fit({"x": fitted}, range(len(fitted)))
    with pytest.raises(ValueError, match=r"column 'x' .* when the tree was fitted"):
        tree.predict({"x": later})


@pytest.mark.parametrize(
    ("fitted", "later"),
    [
        (["Rome", "Oslo", "Bern"], ["Lima"] * 20),
        (["Rome", "Oslo", "Bern"], ["Lima", "Riga"]),
        (["Rome", "Oslo", "Bern"], ["Lima", "Riga", "Kyiv", "Baku"] * 10),
        (["Rome", "Oslo", "Bern"], ["rome", "Oslo", "Bern"]),
        (["Rome", "Oslo", "Bern"], [None]),
        (["AA", "Aa"], ["aa"]),
    ],
)
def test_new_labels_take_the_heaviest_branch(fitted, later):
    labels = fitted + fitted[1:2] * 5
    assert Tree().fit({"x": labels}, labels).predict({"x": later})[0] == fitted[1]


@pytest.mark.parametrize(
    "y",
    [
        load_diabetes().target,
        np.random.default_rng(0).integers(50_000, 900_000, size=400),
        np.random.default_rng(0).normal(45, 10, size=2000).round().astype(int),
        np.arange("2020-01", "2020-06", dtype="M8[D]"),
        np.arange(100),
        np.random.default_rng(0).poisson(12, size=5000),
        np.random.default_rng(0).geometric(0.1, size=5000).clip(max=40) - 1,
        np.arange(1, 81).repeat(np.where(np.arange(1, 81) % 5, 5, 100)),
    ],
    ids=["scores", "prices", "ages", "dates", "row numbers", "counts", "waits", "hours"],
)
def test_a_target_of_amounts_is_refused_until_it_is_declared(y):
    X = {"x": np.arange(len(y))}
    with pytest.raises(ValueError, match="y looks continuous"):
        Tree().fit(X, y)
    assert Tree(max_depth=1).fit(X, pd.Categorical(y)).n_classes_ == len(set(y))


def test_many_numbered_classes_are_no_amounts():
    unbalanced = np.repeat(np.arange(60), np.arange(60, 0, -1))
    product_codes = np.repeat(np.arange(1000, 9000, 200), 10)
    for y in (unbalanced, product_codes):
        assert Tree(max_depth=1).fit({"x": y}, y).n_classes_ == len(set(y))


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_the_selector_keeps_the_container(container):
    columns = {"noise": [0.5, 1.5] * 10, "sky": ["sun"] * 10 + ["rain"] * 10}
    X = container(columns)
    kept = it.FeatureSelector(1).fit_transform(X, [0] * 10 + [1] * 10)
    expected = container({"sky": columns["sky"]})
    assert type(kept) is type(X)
    assert kept == expected if container is dict else kept.equals(expected)


def test_categories_stay_categories_through_a_pipeline():
    rng = np.random.default_rng(0)
    code = rng.integers(6, size=300)
    X = pd.DataFrame({"code": pd.Categorical(code), "noise": rng.normal(size=300)})
    pipeline = make_pipeline(it.FeatureSelector(1), Tree(max_depth=1)).fit(X, code % 2)
    assert pipeline.score(X, code % 2) == 1
    with pytest.raises(ValueError, match="feature names should match"):
        pipeline.predict(X[["noise", "code"]])


class Guarded(Tree):
    """A user's subclass, with state that it must leave out of a pickle."""

    def __getstate__(self):
        return {name: value for name, value in super().__getstate__().items() if name != "lock"}


def test_a_subclass_is_copied_with_its_own_state():
    X = {"when": np.array(["2020", "2021", "2022"], "M8[s]")}
    tree = Guarded(max_depth=3).fit(X, [0, 1, 1])
    tree.lock = threading.Lock()
    for other in (pickle.loads(pickle.dumps(tree)), copy.deepcopy(tree)):
        assert type(other) is Guarded
        assert other.rules() == tree.rules()
        assert other.predict(X).tolist() == [0, 1, 1]
    assert clone(tree).max_depth == 3


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_does_not_wait_for_a_very_large_node(monkeypatch):
    heard = threading.Event()
    callers = []

    def long_call(*_):
        callers.append(threading.current_thread())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        heard.wait(10)

    monkeypatch.setattr(growing, "_LONG_CALL", 2)
    monkeypatch.setattr(growing.Grower, "split", long_call)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            Tree().fit([[0], [1]], [0, 1])
        assert callers[0] is not threading.main_thread()
        assert callers[0].is_alive()
    finally:
        heard.set()
        signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize("as_text", [False, True])
def test_one_word_among_numbers_leaves_them_numbers(as_text, tmp_path):
    level = np.random.default_rng(2).normal(size=600).round(4)
    cells = ["<0.1", *(map(str, level[1:]) if as_text else level[1:])]
    X = pd.DataFrame({"level": pd.Series(cells, dtype=object)})
    tree = it.TreeClassifier(ccp_alpha="cv").fit(X[:400], level[:400] > 0)
    it.save(tree, tmp_path / "tree.json")
    tree = it.load(tmp_path / "tree.json")
    assert tree.score(X[400:], level[400:] > 0) > 0.98
    gap = tree.predict(pd.DataFrame({"level": [np.nan]}))
    assert tree.predict(X[:1]) == gap
    with pytest.raises(ValueError, match="held numbers"):
        tree.predict(pd.DataFrame({"level": ["high", "low"]}))
    with pytest.raises(ValueError, match="to_numeric"):
        tree.to_sql()
