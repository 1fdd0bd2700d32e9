"""The test of independence for numbers, alone or beside labels."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import infotheory as it
from infotheory.estimators.sample import Sample
from infotheory.inference.canonical import FeatureInformation, Features
from infotheory.inference.conditioning import Condition

ESTIMATORS = ["gaussian", "copula", "auto", "knn"]


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def rejections(design, runs, **options):
    results = [
        it.independence_test(**design(*normal(seed, 3, 100)), resamples=39, rng=seed, **options)
        for seed in range(runs)
    ]
    return sum(result.pvalue <= 0.05 for result in results)


@pytest.mark.parametrize("estimator", ["gaussian", "copula", "knn"])
@pytest.mark.parametrize("kind", ["numbers", "wide", "labels", "codes", "given labels"])
def test_the_statistic_is_the_estimate(estimator, kind):
    a, b, c = normal(0, 3, 150)
    x = np.column_stack([a, c]) if kind == "wide" else a
    y = {"labels": np.where(a + b > 0, "u", "v"), "codes": (a + b > 0) * 1}.get(kind, a + b)
    options = {"estimator": estimator, "given": c > 0 if kind == "given labels" else None}
    result = it.independence_test(x, y, resamples=19, **options)
    assert result.statistic == pytest.approx(it.mutual_information(x, y, **options))
    assert (result.pvalue, result.method, result.df) == (0.05, "permutation", None)
    assert result.null.shape == (19,)


def test_the_gaussian_test_is_that_of_a_correlation():
    a, b = normal(1, 2, 200)
    result = it.independence_test(a, 0.1 * a + b, estimator="gaussian", resamples=9999)
    assert result.pvalue == pytest.approx(stats.pearsonr(a, 0.1 * a + b).pvalue, abs=0.015)
    assert result.pvalue == (1 + np.sum(result.null >= result.statistic)) / 10_000


def test_products_match_least_squares_on_each_shuffle():
    rng = np.random.default_rng(2)
    values = rng.normal(size=(6, 120))
    given = Sample(values[5:], [np.arange(120) % 2])
    condition = Condition(given, values[:0], rng)
    x, y = (
        Features.of([part[:, condition.order]], condition) for part in (values[:2], values[2:5])
    )
    orders = condition.shuffles(5, rng)
    expected = []
    for order in orders:
        moved = condition.residuals((x.values / condition.shrinkage())[:, order]).T
        left = moved - y.values.T @ np.linalg.lstsq(y.values.T, moved, rcond=None)[0]
        expected.append(np.log(np.linalg.det(moved.T @ moved) / np.linalg.det(left.T @ left)) / 2)
    assert FeatureInformation(x, y, condition, False).shuffled(orders) == pytest.approx(expected)


def test_shuffles_stay_among_neighbors_of_one_class():
    rng = np.random.default_rng(3)
    z = rng.permutation(200)
    condition = Condition(Sample([z.astype(float)], [z % 2]), np.empty((0, 200)), rng)
    ordered = z[condition.order]
    orders = condition.shuffles(50, rng)
    assert (np.sort(orders) == np.arange(200)).all()
    steps = ordered[orders] - ordered
    assert (steps % 2 == 0).all()
    assert 4 <= abs(steps).max() <= 12


def test_the_copula_test_has_power():
    def design(a, b, _):
        return {"x": np.exp(a), "y": 0.29 * a + (1 - 0.29**2) ** 0.5 * b}

    pvalues = [
        it.independence_test(**design(*normal(seed, 3, 100)), estimator="copula").pvalue
        for seed in range(300)
    ]
    assert np.mean(np.less_equal(pvalues, 0.05)) >= 0.78


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_a_nonlinear_confounder_is_no_link_and_hides_none(estimator):
    def design(link):
        return lambda a, b, z: {
            "x": np.sin(3 * z) + 0.3 * a,
            "y": np.sin(3 * z) + 0.3 * (b + link * a),
            "given": z,
        }

    runs = 20 if estimator == "knn" else 100
    assert rejections(design(0), runs, estimator=estimator) <= stats.binom.ppf(0.99, runs, 0.05)
    assert rejections(design(2), 5, estimator=estimator) == 5


def test_site_codes_are_labels():
    def design(a, b, z):
        site = np.arange(100) % 20
        return {"x": 3 * z[site] + a, "y": 3 * z[site] + b, "given": site}

    assert rejections(design, 100, estimator="copula") <= 11


@pytest.mark.parametrize("shape", ["parabola", "sine", "spread", "product"])
def test_auto_finds_what_is_not_monotone(shape):
    a, b, noise = normal(4, 3, 400)
    x = np.column_stack([a, b]) if shape == "product" else a
    y = {"parabola": a**2 + noise, "sine": np.cos(4 * a) + noise, "spread": a * noise}
    assert it.independence_test(x, y.get(shape, a * b + noise), estimator="auto").pvalue == 0.001


def test_auto_counts_labels():
    x, y = np.random.default_rng(5).integers(3, size=(2, 200))
    assert it.independence_test(x, y, estimator="auto") == it.independence_test(x, y)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_constants_copies_and_functions_of_the_condition(estimator):
    a, z = normal(6, 2, 60)
    options = {"estimator": estimator, "resamples": 19}
    assert it.independence_test(a, np.full(60, 0.5), **options).pvalue == 1
    assert it.independence_test(a, a, **options).pvalue == 0.05
    assert it.independence_test(z, z, given=z, **options).pvalue == 1


def test_frames_gaps_seeds_and_threads():
    frame = pd.DataFrame(normal(7, 80, 3), columns=list("abc"))
    frame.loc[3, "c"] = np.nan
    options = {"estimator": "knn", "resamples": 19}
    named = it.independence_test(frame, "a", "b", given="c", missing="drop", n_jobs=2, **options)
    a, b, c = frame.dropna().to_numpy().T
    assert (it.independence_test(a, b, given=c, n_jobs=1, **options).null == named.null).all()
    assert (it.independence_test(a, b, given=c, rng=1, **options).null != named.null).any()
    assert (pickle.loads(pickle.dumps(named)).null == named.null).all()


def test_shuffling_stops_once_the_answer_is_plain():
    a, b = normal(8, 2, 100)
    assert len(it.independence_test(a, a + b, estimator="copula").null) == 999
    residual = b - np.polyval(np.polyfit(a, b, 1), a)
    assert len(it.independence_test(a, residual, estimator="gaussian").null) == 99


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, 'estimator="auto"'),
        ({"estimator": "nsb"}, "estimator"),
        ({"estimator": "copula", "k": 3}, "k does not apply"),
        ({"estimator": "auto", "method": "g"}, "G-test is for labels"),
        ({"estimator": "copula", "weights": np.full(50, 0.5)}, "takes no weights"),
        ({"estimator": "gaussian", "given": normal(0, 50, 48)}, "rows are left"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        it.independence_test(*normal(9, 2, 50), **options)
