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
