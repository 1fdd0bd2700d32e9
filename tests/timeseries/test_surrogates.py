import numpy as np
import pytest

import infotheory as it
from infotheory.timeseries import surrogates
from infotheory.timeseries.embedding import read_record


def sticky(rng, steps, stay=0.95):
    return (rng.integers(2) + np.cumsum(rng.random(steps) > stay)) % 2


def test_a_short_series_gets_every_rotation_once():
    x, y, z = np.random.default_rng(0).integers(3, size=(3, 60))
    x[-1] = x[0]
    options = {"history": 2, "lag": 2, "given": z, "base": 10}
    values = np.array([it.transfer_entropy(np.roll(x, s), y, **options) for s in range(60)])
    result = it.transfer_entropy_test(x, y, **options)
    assert (result.statistic, result.resamples) == (values[0], 59)
    assert result.chance == pytest.approx(values[1:].mean())
    assert result.pvalue == pytest.approx(np.mean(values >= values[0] - 1e-12))


def test_values_rotate_within_their_trials_and_past_gaps(monkeypatch):
    seen = set()

    def watch(variables, *_):
        (column,) = variables[0].values()
        seen.add("".join(column.labels[column.values]))
        return 0.0

    monkeypatch.setattr(surrogates, "information", watch)
    x = [["a", None, "b", "c"], [None], ["d", "e"]]
    y = [[0, 1, 0, 1], [0], [1, 0]]
    it.lagged_mutual_information_test(x, y, lags=0, trials=True, missing="drop", resamples=99)
    assert seen == {first + second for first in ("abc", "bca", "cab") for second in ("de", "ed")}


def test_slow_independent_series_are_rarely_linked():
    rng = np.random.default_rng(0)
    pairs = [(sticky(rng, 400), sticky(rng, 400)) for _ in range(200)]
    transfer = [it.transfer_entropy_test(*pair, resamples=19, rng=rng).pvalue for pair in pairs]
    lagged = [
        it.lagged_mutual_information_test(*pair, lags=[1], resamples=19, rng=rng).pvalue[1]
        for pair in pairs
    ]
    for pvalues in (transfer, lagged):  # 5% and three standard errors
        assert 0 < np.mean(np.array(pvalues) <= 0.05) < 0.097
    shuffled = [it.independence_test(x[:-1], y[1:], method="g").pvalue for x, y in pairs]
    assert np.mean(np.array(shuffled) <= 0.05) > 0.3


@pytest.mark.parametrize("estimator", ["plugin", "chance", "knn"])
def test_a_link_is_found_whatever_the_threads(estimator, monkeypatch):
    monkeypatch.setattr(surrogates, "_THREADED", 0)
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    x, y = (v if estimator == "knn" else v > 0 for v in (x, np.roll(x, 1) + noise))
    options = {"estimator": estimator, "resamples": 19}
    assert it.transfer_entropy_test(x, y, **options).pvalue == 0.05
    one, two = (it.transfer_entropy_test(y, x, n_jobs=n, **options) for n in (1, 2))
    assert one == two


def test_lags_are_adjusted_by_each_surrogates_best():
    x, y = np.random.default_rng(0).integers(3, size=(2, 40))
    x[-1] = x[0]
    lags = [-1, 0, 2]
    values = np.array(
        [it.lagged_mutual_information(np.roll(x, s), y, lags=lags) for s in range(40)]
    )
    result = it.lagged_mutual_information_test(x, y, lags=lags)
    assert result.index.tolist() == lags
    assert result["mutual_information"].tolist() == values[0].tolist()
    assert result["chance"].tolist() == pytest.approx(values[1:].mean(axis=0))
    assert result["pvalue"].tolist() == pytest.approx((values >= values[0] - 1e-12).mean(axis=0))
    best = values.max(axis=1, keepdims=True)[1:]
    expected = (1 + (best >= values[0] - 1e-12).sum(axis=0)) / 40
    assert result["adjusted_pvalue"].tolist() == pytest.approx(expected)


def test_a_shared_drift_is_not_enough():
    """Each series has one lasting change."""
    x, y = np.repeat([0, 1], [70, 30]), np.repeat([0, 1], [71, 29])
    assert it.transfer_entropy(x, y) > 0.05
    assert it.transfer_entropy_test(x, y).pvalue == 1
    assert it.lagged_mutual_information_test(x, y, lags=[1]).loc[1, "pvalue"] == 1


@pytest.mark.parametrize("binned", [False, True])
def test_each_trial_is_cut_to_its_longest_loop(binned):
    trials = [[9, 0, 1, 2, 1, 3, 0, 8], [5, 5, 6, 7], [2, None, 3, 4, 2]]
    record = read_record({"x": trials}, True, "drop", not binned)
    kept = record.spread(~surrogates._closed(record, "x", binned).gaps["x"], slice(None))
    assert [list(k) for k in kept] == [[0, 1, 1, 1, 1, 1, 0, 0], [1, 1, 1, 1], [1, 0, 1, 1, 0]]


def test_a_constant_source_tells_nothing():
    result = it.transfer_entropy_test([1] * 20, [0, 1, 1, 0] * 5)
    assert (result.statistic, result.pvalue) == (0, 1)


@pytest.mark.parametrize("options", [{"resamples": 0}, {"rng": "seed"}, {"n_jobs": 0}])
def test_refusals(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        it.transfer_entropy_test([0, 1, 1], [1, 0, 1], **options)
