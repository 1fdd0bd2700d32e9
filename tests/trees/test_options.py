"""What both trees share: best-first growth, ways to validate, paths, and being stored."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification, make_friedman1
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.tree import DecisionTreeClassifier

import infotheory as it
from infotheory import TreeRegressor, load, save

X, CLASSES = make_classification(200, 4, flip_y=0.2, random_state=0)
AMOUNTS = X[:, 0] + np.random.default_rng(0).normal(size=len(X))
both_trees = pytest.mark.parametrize(
    ("Tree", "y"), [(it.TreeClassifier, CLASSES), (TreeRegressor, AMOUNTS)], ids=["class", "amount"]
)


@pytest.mark.parametrize("leaves", [2, 3, 9])
def test_best_first_growth_and_paths_are_those_of_scikit_learn(both_ways, leaves):
    ours = it.TreeClassifier(max_leaf_nodes=leaves).fit(X, CLASSES)
    theirs = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves, random_state=0)
    theirs.fit(X, CLASSES)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
    paths, expected = ours.decision_path(X), theirs.decision_path(X)
    assert ((paths @ paths.T) != (expected @ expected.T)).nnz == 0  # whatever the nodes' numbers
    assert paths.sum(axis=0).tolist() == [ours.nodes_["n"].tolist()]


def test_a_split_with_too_many_branches_for_the_limit_is_not_made():
    table = {"half": [0] * 4 + [1] * 4, "town": list("abcdaaaa"), "x": [0] * 6 + [1] * 2}
    y = [0, 10, 20, 30, 100, 100, 101, 101]
    tree = TreeRegressor(categorical_split="multiway", max_leaf_nodes=3).fit(table, y)
    assert tree.predict(table).tolist() == [15] * 4 + [100, 100, 101, 101]


def refitted_scores(tree, X, y, curve, weights=None, **validation):
    """The obvious way: fit again for each fold, at the middle of each range of alphas."""
    alphas = curve["ccp_alpha"].to_numpy()
    middles = np.append(np.sqrt(alphas[:-1] * alphas[1:]), 1e9)
    return [
        cross_val_score(tree.set_params(ccp_alpha=a), X, y, **validation).mean() for a in middles
    ]


@pytest.mark.parametrize(
    ("Tree", "y", "scoring"),
    [
        (it.TreeClassifier, CLASSES, "accuracy"),
        (it.TreeClassifier, np.array(["no", "yes"])[CLASSES], "roc_auc"),
        (TreeRegressor, AMOUNTS, "neg_mean_absolute_error"),
        (TreeRegressor, AMOUNTS, None),
    ],
)
@pytest.mark.parametrize("cv", [KFold(4), TimeSeriesSplit(3)], ids=["folds", "time"])
def test_the_curve_has_the_scores_of_fitting_again(Tree, y, scoring, cv):
    tree = Tree(max_depth=3, ccp_alpha="cv", cv=cv, scoring=scoring).fit(X, y)
    curve = tree.pruning_curve_
    scores = -curve["squared_error"] if scoring is None else curve["score"]
    name = scoring or "neg_mean_squared_error"
    np.testing.assert_allclose(
        scores, refitted_scores(Tree(max_depth=3), X, y, curve, cv=cv, scoring=name)
    )
    assert tree.get_n_leaves() == curve["leaves"][np.isclose(scores, scores.max())].min()


def test_a_scorer_sees_the_right_rows_when_some_have_no_weight():
    weights = np.random.default_rng(0).integers(3, size=len(X))
    frame = pd.DataFrame(X, index=np.arange(len(X))[::-1])
    tree = TreeRegressor(ccp_alpha="cv", cv=KFold(3), scoring="neg_mean_squared_error")
    curve = tree.fit(frame, AMOUNTS, weights).pruning_curve_
    assert 20 < len(curve) <= 50
    assert curve["leaves"].iloc[-1] == 1
    np.testing.assert_allclose(curve["score"], -curve["squared_error"])


@both_trees
@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_groups_keep_repeated_rows_from_passing_for_signal(Tree, y, cv):
    groups = np.arange(60).repeat(5)
    noise = np.random.default_rng(1).normal(size=(60, 2))[groups]
    assert Tree(ccp_alpha="cv").fit(noise, y[groups]).get_n_leaves() > 10
    assert Tree(ccp_alpha="cv", cv=cv).fit(noise, y[groups], groups=groups).get_n_leaves() <= 2


def test_a_column_whose_labels_are_all_new_in_a_fold_is_no_obstacle():
    site = np.arange(12).repeat(10)
    table = pd.DataFrame({"site": [f"site {i}" for i in site]})
    scores = cross_val_score(
        it.TreeClassifier(), table, site % 2, groups=site, cv=GroupKFold(3), error_score="raise"
    )
    assert len(scores) == 3


def test_one_standard_error_takes_the_smallest_tree_that_is_about_as_good():
    table, y = make_friedman1(300, noise=1, random_state=0)
    best = TreeRegressor(ccp_alpha="cv", max_depth=6).fit(table, y)
    small = clone(best).set_params(one_standard_error=True).fit(table, y)
    curve = best.pruning_curve_
    least = curve.loc[curve["squared_error"].idxmin()]
    close = curve[curve["squared_error"] <= least["squared_error"] + least["standard_error"]]
    assert small.get_n_leaves() == close["leaves"].min() < best.get_n_leaves()
    assert (
        TreeRegressor(ccp_alpha=small.ccp_alpha_, max_depth=6).fit(table, y).rules()
        == small.rules()
    )


@pytest.mark.parametrize(
    ("options", "groups", "message"),
    [
        ({"max_leaf_nodes": 1}, None, "max_leaf_nodes"),
        ({"scoring": "r2", "ccp_alpha": 0}, None, "scoring only serves"),
        ({"ccp_alpha": 0}, CLASSES, "groups only serves"),
        ({"scoring": "best"}, None, "scoring is 'best'"),
        ({"scoring": lambda *_: np.nan}, None, "no finite score"),
        ({"one_standard_error": "yes"}, None, "True or False"),
        ({"one_standard_error": True, "cv": ShuffleSplit(1)}, None, "one split"),
        ({"cv": []}, None, "no splits"),
        ({"cv": [1, 2]}, None, "no pair"),
        ({"cv": [([0, 1], [200])]}, None, "X lacks"),
        ({"cv": [([0, 0], [1])]}, None, "twice"),
        ({"cv": [([0, 1], [])]}, None, "no test rows"),
        ({"cv": [([0, 1], [2])]}, CLASSES, "groups has no use"),
        ({"cv": "five"}, None, "cv is 'five'"),
        ({}, np.zeros(200), "one group"),
        ({}, [1, 2], "groups"),
    ],
)
def test_invalid_options_are_refused(options, groups, message):
    with pytest.raises(ValueError, match=message):
        TreeRegressor(**{"ccp_alpha": "cv", "max_depth": 2} | options).fit(
            X, AMOUNTS, groups=groups
        )


def every_kind_of_column():
    rng = np.random.default_rng(0)
    codes = rng.integers(4, size=(4, len(X)))
    return pd.DataFrame(
        {
            "x": np.where(codes[0], X[:, 0].round(1), np.nan),
            "town": np.array(["York", "Bath", None, "Ely"])[codes[1]],
            "grade": pd.Categorical.from_codes(codes[2], list("dcba"), ordered=True),
            "when": np.datetime64("2020-01-01", "s") + codes[3],
        }
    )


@both_trees
@pytest.mark.parametrize(
    "options",
    [
        {"categorical_split": "multiway", "min_samples_leaf": 0.02},
        {"max_leaf_nodes": 20, "ccp_alpha": 1e-4},
        {
            "ccp_alpha": "cv",
            "cv": KFold(3, shuffle=True, random_state=1),
            "one_standard_error": True,
        },
        {"ccp_alpha": "cv", "cv": list(KFold(2).split(X)), "scoring": "neg_mean_squared_error"},
        {"ccp_alpha": "cv", "random_state": np.random.default_rng(0)},
    ],
)
def test_a_saved_tree_loads_whole(tmp_path, Tree, y, options):
    table = every_kind_of_column()
    tree = Tree(**options).fit(table, y, np.linspace(1, 2, len(y)))
    save(tree, tmp_path / "tree.json")
    loaded = load(tmp_path / "tree.json")
    pd.testing.assert_frame_equal(loaded.nodes_, tree.nodes_, check_exact=True)
    assert loaded.predict(table).tolist() == tree.predict(table).tolist()
    assert loaded.to_sql() == tree.to_sql()
    assert clone(loaded).fit(table, y).rules() == clone(tree).fit(table, y).rules()


def test_an_older_state_gains_the_new_options():
    state = it.TreeClassifier(max_depth=2).fit(X, CLASSES).__getstate__()
    for name in ("max_leaf_nodes", "scoring", "one_standard_error"):
        del state[name]
    tree = it.restore("TreeClassifier", 2, state)
    assert tree.get_params() == it.TreeClassifier(max_depth=2).get_params()


@both_trees
def test_a_damaged_state_is_refused_or_is_still_a_tree(Tree, y):
    table = every_kind_of_column()
    whole = Tree(max_depth=6).fit(table, y).__getstate__()
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(200):
        state = copy.deepcopy(whole)
        parts = state["model_"]["tree"]
        field = rng.choice(["parent", "depth", "feature", "cut", "fallback", "routes"])
        values = parts["routes"].ravel() if field == "routes" else parts["nodes"][field]
        values[rng.integers(len(values))] = rng.choice([-2, -1, 0, 1, 3, 7, 10**6])
        try:
            tree = it.restore(Tree.__name__, 2, state)
        except ValueError as error:
            assert "damaged" in str(error)
            refused += 1
        else:
            assert tree.nodes_["feature"][tree.apply(table)].isna().all()  # every row finds a leaf
            tree.to_sql()
    assert refused > 100


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state["model_"].pop("counts"),
        lambda state: state["model_"].update(counts=np.ones((1, 2))),
        lambda state: state["model_"]["tree"]["nodes"].update(cut=np.zeros(1)),
        lambda state: state["model_"]["tree"]["nodes"]["prediction"].fill(2),
        lambda state: state["model_"]["tree"].update(routes=None),
        lambda state: state.update(model_=[]),
        lambda state: state.update(n_features_in_=1),
        lambda state: state.update(classes_=np.array([0])),
    ],
)
def test_a_state_with_a_wrong_part_is_refused(damage):
    state = pickle.loads(
        pickle.dumps(it.TreeClassifier(max_depth=2).fit(X, CLASSES).__getstate__())
    )
    damage(state)
    with pytest.raises(ValueError, match="damaged"):
        it.restore("TreeClassifier", 2, state)
