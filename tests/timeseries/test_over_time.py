"""Information about a stimulus in each time bin."""

import itertools

import numpy as np
import pandas as pd
import pytest

import infotheory as it
from infotheory.timeseries.over_time import _cluster_pvalues


def experiment(seed, effect, trials=60, bins=20):
    """Responses with memory, which follow the stimulus in bins 8 to 12."""
    rng = np.random.default_rng(seed)
    stimulus = rng.normal(size=trials)
    noise = rng.normal(size=(trials, bins + 1))
    responses = noise[:, 1:] + noise[:, :-1]
    responses[:, 8:13] += effect * stimulus[:, np.newaxis]
    return responses, stimulus


def coarse(values):
    return np.digitize(values, [-0.5, 0.5])


@pytest.mark.parametrize(
    ("estimator", "counts", "labels"),
    [
        ("copula", False, False),
        ("copula", False, True),
        ("gaussian", False, False),
        ("gaussian", False, True),
        ("plugin", True, True),
    ],
)
def test_each_bin_has_the_estimate(estimator, counts, labels):
    responses, stimulus = experiment(0, 1)
    responses = coarse(responses) if counts else responses
    stimulus = np.array(list("abc"))[coarse(stimulus)] if labels else stimulus
    found = it.information_over_time(responses, stimulus, estimator=estimator, resamples=9)
    expected = [it.mutual_information(bin, stimulus, estimator=estimator) for bin in responses.T]
    assert found["mutual_information"].tolist() == pytest.approx(np.maximum(expected, 0), abs=1e-9)


def test_two_labels_against_numbers_is_their_correlation():
    responses, stimulus = experiment(1, 2)
    spikes = responses > 0
    as_labels = it.information_over_time(spikes, stimulus)
    as_numbers = it.information_over_time(spikes * 1.0, stimulus, estimator="copula")
    pd.testing.assert_frame_equal(as_labels, as_numbers, atol=1e-9)


def test_cluster_pvalues_match_a_loop():
    rng = np.random.default_rng(2)
    excess = rng.random((200, 30))
    is_high = excess > 0.5

    def masses(row):
        for high, run in itertools.groupby(row, lambda value: value > 0.5):
            run = list(run)
            yield from [sum(run) * high] * len(run)

    heaviest = np.array([max(masses(row)) for row in excess])
    expected = [np.mean(heaviest >= mass) for mass in masses(excess[0])]
    assert _cluster_pvalues(excess, is_high) == pytest.approx(expected)


@pytest.mark.parametrize("correction", ["cluster", "max"])
@pytest.mark.parametrize("discrete", [False, True])
def test_the_family_wise_rate_holds_and_the_effect_is_found(correction, discrete):
    def significant(seed, effect):
        data = experiment(seed, effect)
        data = map(coarse, data) if discrete else data
        found = it.information_over_time(*data, correction=correction, resamples=99, rng=seed)
        return set(found.query("adjusted_pvalue <= 0.05").index)

    assert sum(bool(significant(seed, 0)) for seed in range(100)) <= 11
    assert set(range(8, 13)) <= significant(0, 3) <= set(range(7, 14))


def test_silent_and_mostly_silent_bins_hide_nothing():
    responses, stimulus = experiment(3, 2)
    responses[:, 0] = 0
    responses[3:, 1] = 0
    found = it.information_over_time(responses, stimulus > 0, correction="max")
    assert found.loc[0].tolist() == [0, 0, 1, 1]
    assert found.loc[1, "mutual_information"] < 0.2
    assert (found.loc[8:12, "adjusted_pvalue"] <= 0.01).all()


def test_a_frame_names_the_bins_and_gaps_may_be_dropped():
    responses, stimulus = experiment(4, 1)
    frame = pd.DataFrame(responses, columns=pd.Index(np.arange(20) / 100, name="seconds"))
    frame.iloc[0, 5] = np.nan
    found = it.information_over_time(frame, stimulus, missing="drop", base=np.e)
    assert found.index.equals(frame.columns)
    assert (found.index.name, found.attrs["unit"]) == ("seconds", "nats")
    assert (
        found.values == it.information_over_time(responses[1:], stimulus[1:], base=np.e).values
    ).all()
    with pytest.raises(ValueError, match="missing"):
        it.information_over_time(frame, stimulus)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stimulus": np.zeros(60)}, "same in every trial"),
        ({"stimulus": np.arange(20)}, "20"),
        ({"stimulus": np.ones((60, 2))}, "several columns"),
        ({"estimator": "plugin"}, 'estimator="auto"'),
        ({"estimator": "copula", "categorical": True}, "needs responses that are numbers"),
        ({"correction": "max", "cluster_level": 0.1}, "does not apply"),
        ({"responses": np.full((60, 3), np.inf)}, "infinite"),
    ],
)
def test_refusals(change, message):
    responses, stimulus = experiment(5, 0)
    with pytest.raises(ValueError, match=message):
        it.information_over_time(**{"responses": responses, "stimulus": stimulus} | change)
