import math

import matplotlib.pyplot as plt
import numpy as np
import pytest

import infotheory as it
from infotheory.plot.series import lagged_information

X = np.random.default_rng(0).integers(2, size=3000)


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_the_curve_is_drawn_in_order_of_lag_with_its_unit():
    result = it.lagged_mutual_information(X, np.roll(X, 2), lags=[2, -1, 0], base=math.e)
    _, ax = plt.subplots()
    assert lagged_information(result, ax=ax) is ax
    assert ax.lines[0].get_xydata().tolist() == [[lag, result[lag]] for lag in (-1, 0, 2)]
    assert ax.get_ylabel() == "Mutual information (nats)"


def test_significant_lags_are_ringed():
    result = it.lagged_mutual_information_test(X, np.roll(X, 2), lags=3, resamples=39)
    ax = lagged_information(result)
    assert ax.collections[0].get_offsets()[:, 0].tolist() == [2]
    assert not lagged_information(result, level=0.01).collections


def test_other_results_are_refused():
    with pytest.raises(TypeError, match="lagged_mutual_information"):
        lagged_information([0.1, 0.2])


def test_significant_runs_are_shaded_between_the_edges_of_their_bins():
    stimulus = np.arange(60) % 2
    responses = np.random.default_rng(0).normal(size=(60, 10))
    responses[:, [3, 4, 9]] += 5 * stimulus[:, np.newaxis]
    result = it.information_over_time(responses, stimulus, correction="max")
    ax = it.plot.information_over_time(result.set_axis(10 * result.index).rename_axis("$ms$"))
    spans = [(patch.get_x(), patch.get_x() + patch.get_width()) for patch in ax.patches]
    assert spans == [(25, 45), (85, 95)]
    assert ax.get_xlabel() == r"\$ms\$"
    named = it.plot.information_over_time(result.set_axis(list("abcdefghij")))
    assert named.get_xticklabels()[-1].get_text() == "j"
