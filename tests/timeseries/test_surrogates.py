import itertools

import numpy as np
import pytest

import infotheory as it
from infotheory.data.variables import SampleOptions
from infotheory.estimators.registry import get_estimator
from infotheory.timeseries import resampling, surrogates
from infotheory.timeseries.record import Arguments, read_record


def record_of(trials, estimator="plugin"):
    options = SampleOptions(missing="drop")
    return read_record(Arguments({"x": trials}), True, get_estimator(estimator), options)


def spellings(found):
    """The distinct surrogates of a series of letters, with a dot for each gap."""
    words = set()
    for surrogate in map(found.build, found.draws):
        (column,) = surrogate.series["x"].values()
        words.add("".join(np.where(surrogate.gaps["x"], ".", column.labels[column.values])))
    return words


def sticky(rng, steps, stay=0.95):
    return (rng.integers(2) + np.cumsum(rng.random(steps) > stay)) % 2


def test_a_short_series_gets_every_rotation_once():
    x, y, z = np.random.default_rng(0).integers(3, size=(3, 60))
    x[-1] = x[0]
    options = {"history": 2, "lag": 2, "given": z, "base": 10, "categorical": True}
    values = np.array([it.transfer_entropy(np.roll(x, s), y, **options) for s in range(60)])
    result = it.transfer_entropy_test(x, y, **options)
    assert (result.statistic, result.resamples) == (values[0], 59)
    assert result.chance == pytest.approx(values[1:].mean())
    assert result.pvalue == pytest.approx(np.mean(values >= values[0] - 1e-12))


def test_values_rotate_within_their_trials_and_past_gaps():
    record = record_of([["a", None, "b", "c"], [None], ["d", "e"]])
    found = spellings(resampling.rotations(record, "x", 99, np.random.default_rng(0)))
    assert found == {x + y for x in ("a.bc.", "b.ca.", "c.ab.") for y in ("de", "ed")}


def test_trials_change_places_with_their_gaps_and_are_cut_to_one_length():
    record = record_of([["a", "b"], ["c", None], ["d", "e", "f"], ["g", "h"]])
    found = spellings(resampling.reordered_trials(record, "x", 999, np.random.default_rng(0)))
    orders = itertools.permutations(["ab", "c.", "de", "gh"])
    assert found == {f"{a}{b}{c}.{d}" for a, b, c, d in orders}


def test_a_short_trial_does_not_cut_the_long_ones():
    lengths = [100, 10, 104, 12, 11, 101, 30, 102, 500, 2]
    record = record_of([np.zeros(steps, int) for steps in lengths])
    cut = resampling.reordered_trials(record, "x", 1, np.random.default_rng(0)).original
    kept = np.add.reduceat(~cut.gaps["x"], record.starts)
    assert kept.tolist() == [100, 10, 100, 10, 10, 100, 10, 100, 100, 2]


@pytest.mark.parametrize("lengths", [[50] * 20, range(35, 75, 2)])
def test_a_shared_stimulus_is_no_link_and_hides_none(lengths):
    rng = np.random.default_rng(0)

    def responses():
        rates = (np.where(abs(np.arange(steps) - 25) < 8, 0.6, 0.05) for steps in lengths)
        return [rng.random(len(rate)) < rate for rate in rates]

    def pvalue(x, y, **options):
        return it.transfer_entropy_test(x, y, trials=True, resamples=19, rng=rng, **options).pvalue

    pairs = [(responses(), responses()) for _ in range(100)]
    assert np.mean([pvalue(x, y) <= 0.05 for x, y in pairs]) < 0.115  # 5% and 3 standard errors
    x, y = pairs[0]
    assert pvalue(x, y, surrogates="rotate") == 0.05
    driven = [own | np.roll(source, 1) for source, own in zip(x, y, strict=True)]
    result = it.transfer_entropy_test(x, driven, trials=True, resamples=99)
    assert (result.statistic, result.pvalue) == (it.transfer_entropy(x, driven, trials=True), 0.01)


def test_trials_that_stay_in_place_do_not_raise_the_chance_level():
    x = np.random.default_rng(0).integers(2, size=(4, 500))
    result = it.transfer_entropy_test(x, np.roll(x, 1, axis=1), trials=True, resamples=99)
    assert result.statistic > 0.99
    assert result.chance < 0.005


def test_three_trials_are_too_few_to_reorder():
    x = np.random.default_rng(0).integers(2, size=(3, 100))
    y = np.roll(x, 1, axis=1)
    with pytest.raises(ValueError, match='surrogates="rotate"'):
        it.transfer_entropy_test(x, y, trials=True)
    with pytest.raises(ValueError, match="only 3 trials can hold a window"):
        it.transfer_entropy_test([*x, [0]], [*y, [0]], trials=True)
    assert (
        it.transfer_entropy_test(x, y, trials=True, surrogates="rotate", resamples=19).pvalue < 0.1
    )


def test_a_column_that_is_also_given_moves_only_as_the_source():
    x, y = np.random.default_rng(0).integers(2, size=(2, 100))
    options = {"lag": 2, "resamples": 19}
    named = it.transfer_entropy_test({"a": x, "b": y}, "a", "b", given="a", **options)
    assert named == it.transfer_entropy_test(x, y, given=x, **options)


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
    record = record_of(trials, "knn" if binned else "plugin")
    kept = np.split(~resampling.closed_loops(record, "x", binned).gaps["x"], [8, 12])
    assert [list(k) for k in kept] == [[0, 1, 1, 1, 1, 1, 0, 0], [1, 1, 1, 1], [1, 0, 1, 1, 0]]


def test_a_constant_source_tells_nothing():
    result = it.transfer_entropy_test([1] * 20, [0, 1, 1, 0] * 5)
    assert (result.statistic, result.pvalue) == (0, 1)


@pytest.mark.parametrize(
    "options", [{"resamples": 0}, {"rng": "seed"}, {"n_jobs": 0}, {"surrogates": "shuffle"}]
)
def test_refusals(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        it.transfer_entropy_test([0, 1, 1], [1, 0, 1], **options)
