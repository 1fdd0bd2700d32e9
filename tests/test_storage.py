"""`save` and `load` keep objects exactly, and refuse files that they cannot trust."""

import datetime
import decimal
import fractions
import json
import math
import uuid

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.model_selection import RepeatedKFold
from support import HEART

import infotheory as it
from infotheory.storage import documents
from infotheory.storage.values import from_json, to_json
from infotheory.testing import joint_distributions

COIN = it.Distribution.from_counts({"heads": 3, "tails": 1})
LABELS = [
    *[None, True, -(2**70), 2**53 + 1, 0.1, math.inf, "1", "", "\ud800é\0", b"\xff", (1, ("a",))],
    *[datetime.date(9999, 12, 31), datetime.datetime(2020, 1, 2, 3, tzinfo=datetime.UTC)],
    *[datetime.time(1, 2, 3, 4), datetime.timedelta(-1, 5, 7), np.datetime64(1, "ns")],
    *[decimal.Decimal("1.10"), fractions.Fraction(1, 3), uuid.UUID(int=5), frozenset({1}), 2j],
    *[pd.Interval(0, 1.5), pd.Period("2020Q3"), pd.Timestamp(7), pd.Timedelta(9)],
]


def reloaded(obj, folder):
    documents.save(obj, folder / "saved.json")
    return documents.load(folder / "saved.json")


def test_labels_keep_their_values_and_types(tmp_path):
    saved = it.Distribution.from_counts(dict(zip(LABELS, range(1, 99), strict=False)))
    loaded = reloaded(saved, tmp_path)
    assert loaded.outcomes == saved.outcomes
    assert list(map(type, loaded.outcomes)) == list(map(type, saved.outcomes))
    assert loaded.counts.tolist() == saved.counts.tolist()


@given(joint_distributions())
def test_joints_and_their_products_come_back_equal(tmp_path, joint):
    for saved in (joint, joint.product_of_marginals(), joint.marginal("y")):
        loaded = reloaded(saved, tmp_path)
        assert loaded == saved
        assert (loaded.names, loaded.total) == (saved.names, saved.total)


def test_fitted_estimators_predict_as_before(tmp_path):
    X = pd.read_csv(HEART)
    y = X.pop("disease")
    X["seen"] = pd.Timestamp("2020") + pd.to_timedelta(X["max_heart_rate"], "D")
    X["band"] = pd.cut(X["age"], 4)
    tree = it.TreeClassifier(ccp_alpha="cv", random_state=np.random.RandomState(0)).fit(X, y)
    loaded = reloaded(tree, tmp_path)
    assert loaded.rules() == tree.rules()
    np.testing.assert_array_equal(loaded.predict_proba(X), tree.predict_proba(X))
    selector = it.FeatureSelector(3).fit(X, y)
    loaded = reloaded(selector, tmp_path)
    pd.testing.assert_frame_equal(loaded.transform(X), selector.transform(X))
    pd.testing.assert_frame_equal(loaded.selection_, selector.selection_)


def test_results_come_back_equal(tmp_path):
    table = it.JointDistribution.from_counts([[98, 34], [20, 70]])
    for result in (it.verify_gain(table), it.mutual_information_interval(table)):
        assert reloaded(result, tmp_path) == result


def test_splitters_and_generators_go_on_where_they_were():
    splitter, rng = from_json(to_json([RepeatedKFold(random_state=1), np.random.default_rng(3)]))
    expected = next(RepeatedKFold(random_state=1).split(range(10)))
    np.testing.assert_array_equal(next(splitter.split(range(10)))[1], expected[1])
    assert rng.random() == np.random.default_rng(3).random()


def test_a_failed_save_leaves_the_earlier_file(tmp_path):
    documents.save(COIN, tmp_path / "saved.json")
    with pytest.raises(TypeError, match="JSON cannot keep"):
        documents.save(it.Distribution.from_counts({len: 1}), tmp_path / "saved.json")
    assert documents.load(tmp_path / "saved.json") == COIN
    assert [path.name for path in tmp_path.iterdir()] == ["saved.json"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace("[3, 1]", "[3, 2]"),
        lambda text: "",
        lambda text: "[1]",
        lambda text: "[" * 100_000,
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage):
    path = tmp_path / "saved.json"
    documents.save(COIN, path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match="damaged"):
        documents.load(path)


def test_an_indented_copy_loads_and_a_newer_one_is_refused(tmp_path):
    path = tmp_path / "saved.json"
    documents.save(COIN, path)
    document = json.loads(path.read_text())
    path.write_text(json.dumps(document, indent=2), encoding="utf-8-sig")
    assert documents.load(path) == COIN
    path.write_text(json.dumps(document | {"version": 99}))
    with pytest.raises(ValueError, match=r"version 99.*upgrade"):
        documents.load(path)


@pytest.mark.parametrize("name", ["__main__", "entropy", "cli", "Nothing"])
def test_only_stored_classes_are_built(name):
    with pytest.raises((ValueError, AttributeError)):
        from_json({"object": {"fields": {"class": name, "state": {"fields": {}}}}})


def test_frames_keep_their_dtypes_and_the_names_of_their_axes():
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["big", None, "small"], ["small", "big", "vast"], ordered=True),
            "band": pd.cut([1, 5, 9], 2),
            "count": pd.array([2**62 + 1, None, 3], "Int64"),
            "flag": pd.array([True, None, False]),
            "text": ["a", None, "c"],
            "objects": pd.Series(["a", "b", "c"], dtype=object),
            "when": pd.date_range("2020", periods=3, tz="Europe/Paris"),
            "quarter": pd.period_range("2020", periods=3, freq="Q"),
        }
    ).rename_axis(columns="field")
    pairs = frame.set_axis(pd.Index([(1, 2), (3, 4), (5, 6)], tupleize_cols=False))
    for saved in (frame, frame.set_index(["size", "count"]), frame[[]], frame[:0], pairs):
        pd.testing.assert_frame_equal(from_json(json.loads(json.dumps(to_json(saved)))), saved)
    series = frame.set_index(["text", "flag"])["size"]
    pd.testing.assert_series_equal(from_json(to_json(series)), series)


@pytest.mark.parametrize(
    "damage",
    [
        {"codes": np.array([[0, 2]])},
        {"codes": np.array([[-1, 0]])},
        {"codes": np.array([[1, 0]])},
        {"codes": np.array([[1, 1]])},
        {"codes": np.array([[0.0, 1.0]])},
        {"codes": np.array([[0, 1], [0, 1]])},
        {"codes": [[0, 1]]},
        {"counts": np.array([3])},
        {"counts": np.array([3, 0])},
        {"counts": np.array([3, np.nan])},
        {"counts": np.array([3, np.inf])},
        {"counts": np.array([3, "1"], object)},
        {"names": ("x", "y")},
    ],
    ids=str,
)
def test_a_damaged_state_never_becomes_a_distribution(damage):
    restore, (kind, version, state) = COIN.__reduce__()
    assert restore(kind, version, state) == COIN
    with pytest.raises(ValueError, match="damaged"):
        restore(kind, version, state | damage)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no folder .*absent"):
        documents.save(COIN, tmp_path / "absent" / "saved.json")
