"""Delays, lists of lags and the Theiler window."""

import numpy as np
import pytest

import infotheory as it

X, Y, Z = np.random.default_rng(0).integers(2, size=(3, 3000))


def at(series, lags, reach):
    return np.column_stack([series[reach - lag : len(series) - lag] for lag in lags])


@pytest.mark.parametrize(
    ("options", "source", "target", "given"),
    [
        ({"history": 2, "delay": 3, "given_history": 2}, [1], [1, 4], [1, 4]),
        ({"lag": 2, "source_history": 3, "source_delay": 2}, [2, 4, 6], [1], [1]),
        ({"lag": [5, 2], "history": (3,), "given_history": np.array([2, 7])}, [2, 5], [3], [2, 7]),
        ({"source_history": range(6, 0, -3)}, [3, 6], [1], [1]),
    ],
)
def test_transfer_entropy_reads_the_lags(options, source, target, given):
    reach = max(*source, *target, *given)
    past = np.hstack([at(Y, target, reach), at(Z, given, reach)])
    expected = it.mutual_information(at(X, source, reach), Y[reach:], given=past)
    assert it.transfer_entropy(X, Y, given=Z, **options) == pytest.approx(expected)
    found = it.transfer_entropy_test(X, Y, given=Z, resamples=3, **options)
    assert found.statistic == pytest.approx(expected)


@pytest.mark.parametrize("options", [{"history": 2, "delay": 4}, {"history": [1, 5]}])
def test_measures_of_one_series_read_the_lags(options):
    past = at(X, [1, 5], 5)
    assert it.active_information(X, **options) == pytest.approx(it.mutual_information(X[5:], past))
    assert it.entropy_rate(X, **options) == pytest.approx(it.conditional_entropy(X[5:], given=past))


def test_a_theiler_window_removes_what_smoothness_adds():
    noise = np.random.default_rng(1).normal(size=(2, 1200))
    x, y = (np.convolve(each, np.hanning(80), "valid") for each in noise)
    plain = it.lagged_mutual_information(x, y, lags=0, estimator="knn")[0]
    windowed = it.lagged_mutual_information(x, y, lags=0, estimator="knn", theiler=40)[0]
    assert plain > 1
    assert windowed < plain / 3


def test_the_theiler_window_counts_steps_and_not_windows():
    """With every other step missing, no two windows are one step apart."""
    a, b = np.random.default_rng(2).normal(size=(2, 200))
    y = a + b
    a[::2] = np.nan

    def information(theiler):
        options = {"lags": 0, "estimator": "knn", "missing": "drop", "theiler": theiler}
        return it.lagged_mutual_information(a, y, **options)[0]

    assert information(1) == pytest.approx(information(None))
    assert information(2) != pytest.approx(information(None))


def test_the_theiler_window_ends_with_its_trial():
    a, b = np.random.default_rng(3).normal(size=(2, 100, 2))  # one window a trial
    options = {"trials": True, "estimator": "knn"}
    plain = it.transfer_entropy(a, b + a[:, ::-1], **options)
    assert it.transfer_entropy(a, b + a[:, ::-1], theiler=9, **options) == pytest.approx(plain)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"given_history": 2}, "nothing is given"),
        ({"history": [1, 2], "delay": 2}, "delay does not apply"),
        ({"lag": [1, 2], "source_history": 2}, "leave source_history out"),
        ({"lag": 2, "source_history": [1, 3]}, "leave lag out"),
        ({"lag": [0, 1]}, "each lag in lag"),
        ({"history": []}, "empty"),
        ({"history": [2, 2]}, "history"),
        ({"history": range(1, 10**12)}, "one window takes"),
        ({"delay": 0}, "delay"),
        ({"theiler": 3}, "theiler does not apply"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        it.transfer_entropy(X, Y, **options)


def test_trials_passed_as_one_series_are_refused():
    trials = np.random.default_rng(0).integers(2, size=(200, 50))
    with pytest.raises(ValueError, match="trials=True"):
        it.transfer_entropy(trials, np.roll(trials, 1, axis=1))
