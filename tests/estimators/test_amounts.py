"""What the estimators of amounts have in common, through the public functions."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import digamma

import infotheory as it
from infotheory.data.variables import read_pair
from infotheory.estimators.registry import get_estimator

each_estimator = pytest.mark.parametrize("estimator", ["gaussian", "copula", "knn", "auto"])
COVARIANCE = np.array([[4, 2, 2, 1], [2, 4, 1, 0], [2, 1, 4, 2], [1, 0, 2, 4]])


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def log2_volume(columns):
    return np.linalg.slogdet(COVARIANCE[np.ix_(columns, columns)])[1] / 2 / math.log(2)


@each_estimator
def test_measures_of_many_variables_meet_the_normal_formulas(estimator):
    data = normal(3000, 4) @ np.linalg.cholesky(COVARIANCE).T
    whole = log2_volume(range(4))
    total = sum(log2_volume([i]) for i in range(4)) - whole
    dual = sum(log2_volume(np.delete(range(4), i)) for i in range(4)) - 3 * whole
    assert it.total_correlation(data, estimator=estimator) == pytest.approx(total, abs=0.08)
    assert it.dual_total_correlation(data, estimator=estimator) == pytest.approx(dual, abs=0.08)
    assert it.o_information(data, estimator=estimator) == pytest.approx(total - dual, abs=0.08)


@each_estimator
@pytest.mark.parametrize("is_conditional", [False, True])
def test_local_values_average_to_the_measure_and_skip_missing_rows(estimator, is_conditional):
    x, noise, z = normal(3, 300)
    y = np.where(np.arange(300) == 7, np.nan, x + noise)
    options = {"given": z > 0 if is_conditional else None, "estimator": estimator}
    terms = it.local_mutual_information(x, y, missing="drop", **options)
    assert np.flatnonzero(np.isnan(terms)).tolist() == [7]
    assert np.nanmean(terms) == pytest.approx(
        it.mutual_information(x, y, missing="drop", **options)
    )
    assert np.nanmean(terms[x * y > 1]) > np.nanmean(terms[x * y < 0]) + 0.5


def test_gaussian_entropies_are_those_of_the_fitted_density():
    data = normal(5000, 4) @ np.linalg.cholesky(COVARIANCE).T
    fitted = stats.multivariate_normal(data.mean(axis=0), np.cov(data.T))
    assert it.entropy(data, estimator="gaussian", base=math.e) == pytest.approx(fitted.entropy())
    terms = it.local_entropy(data, estimator="gaussian", base=math.e)
    assert terms == pytest.approx(-fitted.logpdf(data), abs=1e-3)


@pytest.mark.parametrize("estimator", ["gaussian", "copula"])
def test_collinear_columns_get_the_limit_or_a_clear_error(estimator):
    x, noise = normal(2, 200)
    alone = it.mutual_information(x, x + noise, estimator=estimator)
    twice = it.mutual_information(np.column_stack([x, 2 * x]), x + noise, estimator=estimator)
    assert twice == pytest.approx(alone)
    assert it.mutual_information(x, 2 * x, estimator=estimator) == math.inf
    with pytest.raises(ValueError, match="linear function of the others"):
        it.total_correlation({"a": x, "b": 2 * x, "c": noise}, estimator=estimator)


@each_estimator
def test_integer_classes_are_labels_and_that_is_said(estimator):
    stimulus = np.arange(600) % 3
    frame = pd.DataFrame({"stimulus": stimulus, "response": 2.0 * (stimulus == 1) + normal(600)})
    estimate = it.explain_information(frame, "response", "stimulus", estimator=estimator)
    assert list(estimate.labels.values()) == ["each of its 3 values"]
    assert estimate.value == pytest.approx(0.44, abs=0.08)
    assert estimate.value == it.mutual_information(
        frame, "response", "stimulus", estimator=estimator
    )


def test_integers_with_a_rare_value_stay_amounts_for_a_normal():
    x, noise = normal(2, 300)
    counts = np.round(x + noise).astype(int)
    estimate = it.explain_information(x, counts, estimator="gaussian")
    assert estimate.labels == {}
    assert estimate.value == pytest.approx(-math.log2(1 - np.corrcoef(x, counts)[0, 1] ** 2) / 2)


def smooth_noise(series, steps, width):
    white = normal(series, steps + width - 1)
    return [np.convolve(row, np.hanning(width), "valid") for row in white]


def test_the_theiler_window_is_a_search_over_the_other_rows():
    x, y, z = smooth_noise(3, 120, 9)
    times = np.tile(np.delete(np.arange(45), [3, 4, 20, 30, 31]), 3)
    trials = np.repeat([0, 1, 2], 40)
    is_candidate = (abs(times - times[:, None]) > 4) | (trials != trials[:, None])
    dx, dy, dz = (np.where(is_candidate, abs(v - v[:, None]) / v.std(), np.inf) for v in (x, y, z))
    radii = np.sort(np.maximum(np.maximum(dx, dy), dz))[:, [2]]
    xz, yz, alone = ((d < radii).sum(1) + 1 for d in (np.maximum(dx, dz), np.maximum(dy, dz), dz))
    expected = digamma(3) - digamma(xz) - digamma(yz) + digamma(alone)
    estimator = get_estimator("knn", theiler=4).at_times(times, trials)
    assert estimator.local_mutual_information(read_pair(x, y, given=z)) == pytest.approx(expected)


@pytest.mark.parametrize("estimator", ["knn", "auto"])
def test_the_theiler_window_takes_off_what_smoothness_alone_shares(estimator):
    series = np.transpose(smooth_noise(4, 2000, 30))
    x, y = series[:, :2], series[:, 2:]
    assert it.mutual_information(x, y, estimator=estimator) > 0.5
    assert it.mutual_information(x, y, estimator=estimator, theiler=30) < 0.1
    with pytest.raises(ValueError, match="smaller theiler"):
        it.mutual_information(x[:50], y[:50], estimator=estimator, theiler=50)
