import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, strategies as st
from scipy.signal import lfilter
from support import plain_entropy, plain_information, reference

import infotheory as it
from infotheory import testing

X, Y = np.random.default_rng(0).integers(3, size=(2, 200))
#: 200 trials of 50 steps.
WIDE = np.random.default_rng(1).integers(2, size=(200, 50))


@pytest.mark.parametrize("case", reference("series_pyinform"))
def test_agrees_with_pyinform(case):
    def read(name):
        return np.array([list(map(int, trial)) for trial in case[name]])

    x, y, history = read("source"), read("target"), case["history"]
    options = {"history": history, "trials": True}
    if "given" in case:
        value = it.transfer_entropy(x, y, given=read("given"), **options)
        assert value == pytest.approx(case["conditional"], 1e-12)
    for name, expected in case["local"].items():
        series = (x, y) if name == "transfer_entropy" else (y,)
        assert getattr(it, name)(*series, **options) == pytest.approx(case[name], 1e-12)
        local = getattr(it, name)(*series, local=True, **options)[-1]
        assert np.isnan(local[:history]).all()
        assert local[history : history + 6] == pytest.approx(expected, abs=1e-12)


@st.composite
def trials_with_gaps(draw):
    trials = draw(st.lists(testing.samples(variables=3, max_levels=3), min_size=1, max_size=3))
    for series in (series for trial in trials for series in trial):
        for step in draw(st.lists(st.integers(0, len(series) - 1), max_size=1)):
            series[step] = None
    return trials


@given(trials_with_gaps(), *[st.integers(1, 3)] * 4, st.sampled_from(["drop", "category"]))
def test_transfer_entropy_is_a_conditional_information(trials, history, lag, own, other, missing):
    windows = [
        (
            tuple(x[t - lag - own + 1 : t - lag + 1]),
            (y[t],),
            (*y[t - history : t], *z[t - other : t]),
        )
        for x, y, z in trials
        for t in range(max(history, lag + own - 1, other), len(x))
    ]
    windows = [w for w in windows if missing == "category" or None not in sum(w, ())]
    assume(windows)
    x, y, z = zip(*trials, strict=True)
    options = {"history": history, "lag": lag, "source_history": own, "given_history": other}
    options |= {"given": z, "trials": True, "missing": missing, "categorical": True}
    expected = pytest.approx(plain_information(*zip(*windows, strict=True)), abs=1e-12)
    assert it.transfer_entropy(x, y, **options) == expected
    local = it.transfer_entropy(x, y, local=True, **options)
    assert list(map(len, local)) == list(map(len, x))
    assert np.isfinite(np.concatenate(local)).sum() == len(windows)
    assert np.nanmean(np.concatenate(local)) == expected


@given(testing.samples(variables=1), st.integers(1, 10))
def test_storage_and_rate_sum_to_the_entropy(columns, history):
    (x,) = columns
    assume(len(x) > history)
    options = {"history": history, "categorical": True}
    total = it.active_information(x, **options) + it.entropy_rate(x, **options)
    assert total == pytest.approx(plain_entropy(x[history:]), abs=1e-12)


def test_trials_are_not_joined_and_gaps_are_not_closed():
    assert it.entropy_rate([[0, 1, 0], [0, 1], [1]], trials=True) == 0
    assert it.entropy_rate([0, 1, 0, np.nan, 0, 1], missing="drop") == 0
    assert it.entropy_rate([0, 1, 0, 0, 1]) > 0


def test_trials_of_mixed_containers_share_their_labels():
    mixed = [X[:50] + 5, (X[50:90] + 5).tolist(), pd.Series(X[90:] + 5, dtype="category")]
    expected = it.active_information(np.split(X, [50, 90]), trials=True)
    assert it.active_information(mixed, trials=True) == pytest.approx(expected, 1e-12)


def test_a_table_is_one_grouped_series():
    expected = it.transfer_entropy(3 * X + Y[::-1], Y)
    assert it.transfer_entropy(pd.DataFrame({"a": X, "b": Y[::-1]}), Y) == pytest.approx(expected)


def test_series_are_named_in_a_frame():
    z = X[::-1]
    frame = pd.DataFrame({"a": X, "b": Y, "c": z, "unused": np.linspace(0, 1, 200)})
    assert it.transfer_entropy(frame, "a", "b", given="c") == it.transfer_entropy(X, Y, given=z)
    assert it.transfer_entropy(frame, "a", "b", given=[]) == it.transfer_entropy(X, Y, given=[])
    assert it.active_information(frame, "a") == it.active_information(X)
    assert it.entropy_rate(frame, "a", "b") == it.entropy_rate(frame[["a", "b"]])
    assert it.lagged_mutual_information(frame, "a").equals(it.lagged_mutual_information(X))
    named = it.transfer_entropy([frame[:90], frame[90:]], "a", "b", trials=True)
    assert named == it.transfer_entropy(np.split(X, [90]), np.split(Y, [90]), trials=True)


@pytest.mark.parametrize("measure", [it.active_information, it.entropy_rate])
def test_k_is_not_taken_for_the_history(measure):
    with pytest.raises(ValueError, match="pass history=2"):
        measure(X, k=2)
    with pytest.raises(TypeError, match="by keyword"):
        measure(X, 2)


@pytest.mark.parametrize("times", [pd.date_range, pd.period_range])
def test_a_series_indexed_newest_first_is_refused(times):
    frame = pd.DataFrame({"a": X, "b": Y}, times("2020-01-01", periods=200, freq="D"))
    backwards = frame[::-1]
    for arguments in [(backwards["a"], backwards["b"]), (backwards, "a", "b")]:
        with pytest.raises(ValueError, match="newest first"):
            it.transfer_entropy(*arguments)
    reversed_value = it.transfer_entropy(X[::-1], Y[::-1])
    assert it.transfer_entropy(backwards, "a", "b", categorical=True) == reversed_value
    assert it.transfer_entropy(frame.reset_index()[::-1], "a", "b") == reversed_value
    assert it.transfer_entropy(backwards.sort_index(), "a", "b") == it.transfer_entropy(X, Y)


@pytest.mark.parametrize(
    ("measure", "series", "options"),
    [
        (it.transfer_entropy, (WIDE, np.roll(WIDE, 1, axis=1)), {}),
        (it.transfer_entropy_test, (X, Y), {"history": 12, "resamples": 9}),
        (it.active_information, (X,), {"history": 10}),
        (it.entropy_rate, (WIDE.ravel(),), {"history": 30}),
        (it.lagged_mutual_information, (WIDE, Y), {}),
    ],
)
def test_windows_that_are_nearly_all_unique_are_refused(measure, series, options):
    with pytest.raises(ValueError, match="windows occur only once"):
        measure(*series, **options)
    measure(*series, categorical=True, **options)


def test_long_windows_that_repeat_are_counted():
    assert it.entropy_rate(np.tile(X[:50], 4), history=20) == 0


def test_floats_can_be_declared_labels():
    labels = np.arange(100).repeat(2)[np.random.default_rng(0).integers(200, size=100)]
    with pytest.raises(ValueError, match="looks continuous"):
        it.entropy_rate(labels / 7)
    assert it.entropy_rate(labels / 7, categorical=True) == pytest.approx(
        it.entropy_rate(labels, categorical=True)
    )


@pytest.mark.parametrize(
    "estimator", ["chance", "miller-madow", "grassberger", "chao-shen", "shrinkage", "nsb", "knn"]
)
def test_every_estimator_sees_the_same_windows(estimator):
    x, y = np.random.default_rng(1).normal(size=(2, 200)) if estimator == "knn" else (X, Y)
    past = np.column_stack([y[1:-1], y[:-2]])
    options = {"estimator": estimator, "k": 4 if estimator == "knn" else None, "base": 10}
    expected = it.mutual_information(x[1:-1], y[2:], given=past, **options)
    assert it.transfer_entropy(x, y, history=2, **options) == pytest.approx(expected, 1e-12)
    if estimator != "chance":
        expected = it.conditional_entropy(y[2:], given=past, **options)
        assert it.entropy_rate(y, history=2, **options) == pytest.approx(expected, 1e-12)


def test_knn_finds_the_values_of_a_gaussian_process():
    x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    y = lfilter([1], [1, -0.6], np.roll(x, 1) + noise)
    for measure, series, expected in [
        (it.transfer_entropy, (x, y), 0.5),
        (it.transfer_entropy, (y, x), 0),
        (it.active_information, (y,), -math.log2(1 - 0.6**2) / 2),
        (it.entropy_rate, (y,), math.log2(2 * math.pi * math.e * 2) / 2),
    ]:
        value = measure(*series, estimator="knn")
        assert value == pytest.approx(expected, abs=0.05)
        assert np.nanmean(measure(*series, estimator="knn", local=True)) == pytest.approx(value)


def test_lagged_information_at_either_sign():
    z = X[::-1]
    result = it.lagged_mutual_information(X, Y, lags=[-3, 0, 2], given=z)
    expected = {
        -3: plain_information(X[3:], Y[:-3], z[:-3]),
        0: plain_information(X, Y, z),
        2: plain_information(X[:-2], Y[2:], z[2:]),
    }
    assert result.to_dict() == pytest.approx(expected)
    assert it.lagged_mutual_information(X, np.roll(X, 4)).idxmax() == 4
    assert it.lagged_mutual_information(X, lags=0).to_dict() == pytest.approx({0: it.entropy(X)})
    split = it.lagged_mutual_information([X, Y], [Y, X], lags=[-1], trials=True)
    assert split[-1] == pytest.approx(plain_information([*X[1:], *Y[1:]], [*Y[:-1], *X[:-1]]))


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (X, Y[1:], {}, "lengths 200 and 199"),
        (X, Y, {"history": 0}, "history is 0"),
        (X, Y, {"lag": 0}, "lag is 0"),
        (X, Y, {"history": 10**12}, "shorter history"),
        (X, Y, {"trials": True}, "not a list of trials"),
        (X, Y, {"trials": [0, 1]}, "True or False"),
        ([X, X], [Y], {"trials": True}, "2 trials and target has 1"),
        ([X, X], [Y, Y[1:]], {"trials": True}, "in trial 1"),
        ([X, X], [Y, Y], {}, "trials=True"),
        (X, Y, {"local": True, "estimator": "nsb"}, "for each row"),
        (np.linspace(0, 5, 200), Y, {}, "source looks continuous"),
        (np.arange(200) * 7919 % 1000, Y, {}, "source at lag 1 looks continuous"),
        ([0.5, 1.5, np.nan] * 9, Y[:27], {"estimator": "knn"}, 'no distance; pass missing="drop"'),
        ([0, 1, None], [0, 1, 1], {}, "source has 1 missing value"),
        ([None, None, 1], [0, 1, 1], {"missing": "drop"}, "every window"),
        (it.Distribution.from_counts([1, 2]), Y, {}, "no order in time"),
    ],
)
def test_refusals(x, y, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        it.transfer_entropy(x, y, **options)


@pytest.mark.parametrize("lags", [-1, 1.5, [], [0.5], [1, 1], 10**15, [-200]])
def test_bad_lags_are_refused(lags):
    with pytest.raises(ValueError, match="lag"):
        it.lagged_mutual_information(X, Y, lags=lags)
