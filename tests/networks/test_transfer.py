"""Networks of transfer entropy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from structures import linked_series

import infotheory as it


def links(series, **options):
    found = it.transfer_entropy_network(series, **options)
    return set(zip(found.source, found.target, found.lag, strict=True))


@pytest.mark.parametrize("estimator", ["gaussian", "copula", "auto"])
def test_linear_links_are_found_at_their_lags(estimator):
    values, true = linked_series(6, 1500, seed=0)
    assert links(values, estimator=estimator) == true


def test_the_gaussian_test_is_grangers():
    x, y = np.random.default_rng(0).normal(size=(2, 300))
    for t in range(1, 300):
        y[t] += 0.6 * y[t - 1] + 0.3 * x[t - 1]

    def squares(*columns):
        return np.linalg.lstsq(np.column_stack([np.ones(299), *columns]), y[1:])[1].item()

    ratio = squares(y[:-1]) / squares(y[:-1], x[:-1])
    found = it.transfer_entropy_network({"x": x, "y": y}, lags=1, estimator="gaussian", base=np.e)
    assert found.pvalue.item() == pytest.approx(stats.f.sf(296 * (ratio - 1), 1, 296))
    assert found.transfer_entropy.item() == pytest.approx(np.log(ratio) / 2 - 0.5 / 296, abs=1e-5)


def test_a_chain_and_a_common_driver_of_labels_make_no_link():
    rng = np.random.default_rng(0)

    def follower(values, lag):
        return np.roll(values, lag) ^ (rng.random(2000) < 0.1)

    a = rng.random(2000) < 0.5
    b = follower(a, 1)
    series = {"a": a, "b": b, "c": follower(b, 1), "d": np.where(follower(a, 3), "up", "down")}
    assert links(series) == {("a", "b", 1), ("b", "c", 1), ("a", "d", 3)}
    assert links(series, lags=[3]) == {("a", "d", 3)}
    found = it.transfer_entropy_network({"a": a, "b": b}, lags=1)
    expected = it.mutual_information(a[:-1], b[1:], estimator="chance")
    assert found.transfer_entropy.item() == pytest.approx(expected)


def test_curves_products_and_spreads_are_found():
    a, b, square, product, spread = np.random.default_rng(0).normal(size=(5, 2000))
    square[1:] += 0.4 * a[:-1] ** 2
    product[2:] += 1.5 * a[:-2] * b[1:-1]
    spread[1:] *= np.exp(0.4 * b[:-1])
    series = {"a": a, "b": b, "square": square, "product": product, "spread": spread}
    true = {("a", "square", 1), ("a", "product", 2), ("b", "product", 1), ("b", "spread", 1)}
    assert links(series, lags=2) == true


def test_labels_and_measurements_drive_each_other():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 1500))
    state = np.where(np.roll(x, 1) + rng.normal(size=1500) > 0, "high", "low")
    series = {"x": x, "state": state, "y": y + np.roll(state == "high", 1), "flat": np.ones(1500)}
    assert links(series) == {("x", "state", 1), ("state", "y", 1)}


@pytest.mark.parametrize("are_spikes", [False, True])
def test_a_shared_stimulus_is_no_link(are_spikes):
    rng = np.random.default_rng(0)
    trials = rng.normal(size=(60, 40, 3)) + np.sin(np.arange(40) / 2)[:, None]
    if are_spikes:
        trials = trials > 0
    trials[:, 1:, 2] = np.where(rng.random((60, 39)) < 0.4, trials[:, :-1, 0], trials[:, 1:, 2])
    assert links(trials, lags=1, trials=True) == {(0, 2, 1)}
    assert (0, 1, 1) in links(trials, lags=1, trials=True, time_locked=False)


def test_windows_cross_neither_gaps_nor_trials():
    values, true = linked_series(3, 900, seed=1)
    apart = it.transfer_entropy_network(
        [values[:400], values[401:]], trials=True, time_locked=False, estimator="gaussian"
    )
    values[400, 1] = np.nan
    with pytest.raises(ValueError, match='1 has missing values; pass missing="drop"'):
        links(values)
    dropped = it.transfer_entropy_network(values, missing="drop", estimator="gaussian")
    pd.testing.assert_frame_equal(dropped, apart)
    assert dropped.attrs["rows"] == 899 - 2 * 3
    assert links(values, missing="drop") == true


def test_random_walks_are_linked_by_their_changes():
    changes = np.random.default_rng(0).normal(size=(1000, 6))
    changes[2:, 1] += 0.3 * changes[:-2, 0]
    prices = pd.DataFrame(100 + changes.cumsum(axis=0)).assign(steady=changes[::-1, 0])
    assert links(prices) == {(0, 1, 2)}
    assert it.transfer_entropy_network(prices).attrs["differenced"] == list(range(6))


def test_series_of_mostly_zeros_are_not_linked():
    rng = np.random.default_rng(0)
    assert not links(rng.exponential(size=(500, 12)) * (rng.random((500, 12)) < 0.1), lags=2)


def test_column_order_and_threads_change_nothing():
    frame = pd.DataFrame(linked_series(4, 500, seed=2)[0]).add_prefix("s")
    frame["copy"] = frame.s0
    expected = it.transfer_entropy_network(frame, n_jobs=1)
    found = it.transfer_entropy_network(frame.iloc[:, ::-1], n_jobs=2)
    pd.testing.assert_frame_equal(found, expected)


def test_false_links_are_as_rare_as_stated():
    rng = np.random.default_rng(0)
    runs = [links(rng.normal(size=(100, 3)), alpha=0.2, estimator="gaussian") for _ in range(150)]
    assert 0.1 < np.mean([len(found) > 0 for found in runs]) < 0.28


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((100, 2), {"estimator": "chance"}, "looks continuous"),
        ((100, 2), {"lags": [0, 1]}, "a lag is 0"),
        ((100, 2), {"lags": 10**9}, "one window takes"),
        ((100, 2), {"time_locked": True}, "only to trials"),
        ((100, 1), {}, "one column"),
        ((3, 100), {}, "transpose"),
        ((2000, 1000), {"lags": 500}, "pass fewer series or shorter lags"),
    ],
)
def test_refusals(shape, options, message):
    with pytest.raises(ValueError, match=message):
        links(np.random.default_rng(0).normal(size=shape), **options)
