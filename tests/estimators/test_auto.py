"""The "auto" estimator, through the public functions."""

import math

import numpy as np
import pytest

import infotheory as it


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def auto(*variables, **options):
    return it.mutual_information(*variables, estimator="auto", **options)


def test_a_monotone_pair_takes_the_copula():
    x, noise = normal(2, 2000)
    estimate = it.explain_information(x, np.exp(x + noise))
    assert estimate.value == pytest.approx(0.5, abs=0.05)
    assert (estimate.method, estimate.rows, estimate.labels) == ("Gaussian copula", 2000, {})


def test_a_folded_column_is_found_among_noise_and_the_answer_repeats():
    x, y = normal(2, 6, 2000)
    y[1] += x[4]
    x[4] = np.where(abs(x[4]) < 1.5, -x[4], x[4])  # one to one, but hardly correlated
    value = auto(x.T, y.T)
    assert value == pytest.approx(0.5, abs=0.1)
    assert auto(x.T, y.T, n_jobs=1) == value


def test_independent_columns_share_nothing():
    x, y = normal(2, 10, 2000)
    assert auto(x.T, y.T**3) == pytest.approx(0, abs=0.028)


@pytest.mark.parametrize("width", [1, 6])
def test_a_nonlinear_confounder_is_screened_off(width):
    a, b, *z = normal(2 + width, 2000)
    shared = z[0] ** 2
    assert auto(shared + a, shared + b, given=np.transpose(z)) < 0.043
    assert auto(shared + a, shared + a + b, given=np.transpose(z)) == pytest.approx(0.5, abs=0.1)


def test_labels_on_either_side_and_as_the_condition():
    x, noise, coin = normal(3, 2000)
    heads = (coin > 0).astype(int)
    assert auto(np.column_stack([coin, x]), heads) == pytest.approx(1, abs=0.057)
    assert auto(heads, heads) == pytest.approx(1, abs=0.01)
    assert auto(x, np.where(heads, x, -x) + noise, given=heads) == pytest.approx(0.5, abs=0.086)


def test_constants_and_too_few_rows():
    x, y = normal(2, 50)
    assert auto(x, 0 * y) == 0
    with pytest.raises(ValueError, match="at least 12"):
        auto(x[:5], y[:5])


@pytest.mark.parametrize("levels", [(2, 2), (40, 40), (300, 2), (300, 300)])
def test_sparse_tables_do_not_pass_bias_for_information(levels):
    rng = np.random.default_rng(0)
    pairs = [[rng.integers(size, size=400).astype(str) for size in levels] for _ in range(20)]
    assert np.mean([auto(*pair) for pair in pairs]) == pytest.approx(0, abs=0.02)


def test_a_sparse_copy_keeps_its_information_and_an_identifier_has_none():
    x = np.random.default_rng(0).integers(64, size=400).astype(str)
    assert auto(x, x) == pytest.approx(6, abs=0.2)
    assert auto(x, np.arange(400).astype(str)) == 0


def test_weights_and_distributions_of_labels():
    joint = it.JointDistribution.from_counts([[30, 10], [10, 30]])
    x = [0, 0, 1, 1]
    y = [0, 1, 0, 1]
    counts = [30, 10, 10, 30]
    expected = auto(np.repeat(x, counts), np.repeat(y, counts))
    assert (
        it.mutual_information(joint, estimator="chance") < expected < it.mutual_information(joint)
    )
    assert auto(joint) == pytest.approx(expected)
    assert auto(x, y, weights=counts, weight_kind="frequency") == pytest.approx(expected)
    exact = it.JointDistribution.from_probabilities([[0.5, 0], [0, 0.5]])
    assert auto(exact) == 1
    with pytest.raises(ValueError, match="weights only with labels"):
        auto(*normal(2, 50), weights=np.ones(50))


def test_entropy_of_labels_of_numbers_and_of_both():
    x, noise, coin = normal(3, 4000)
    unit_normal = math.log2(2 * math.pi * math.e) / 2
    assert it.entropy(coin > 0, estimator="auto") == pytest.approx(1, abs=0.01)
    assert it.entropy(x + noise, given=x, estimator="auto") == pytest.approx(unit_normal, abs=0.06)
    mixed = it.joint_entropy(x, x + noise, coin > 0, estimator="auto")
    assert mixed == pytest.approx(2 * unit_normal + 1, abs=0.1)


def test_copied_rows_are_no_dependence():
    x, y = normal(2, 500)
    resampled = np.random.default_rng(1).integers(500, size=500)
    estimate = it.explain_information(x[resampled], y[resampled])
    assert estimate.value == pytest.approx(0, abs=0.05)
    assert estimate.rows == len(set(resampled))
    assert it.explain_information(x.round(2), y > 0).rows == 500  # ties by chance are no copies


@pytest.mark.parametrize("kind", ["wave", "product", "sites"])
def test_a_curved_condition_is_screened_off_in_a_small_sample(kind):
    a, b, *z = normal(4, 200)
    sites = np.arange(200) % 30
    given, shared = {
        "wave": (z[0], 3 * np.sin(3 * z[0])),
        "product": (np.transpose(z), 2 * z[0] * z[1]),
        "sites": (sites, 3 * z[0][sites]),
    }[kind]
    assert auto(shared + a, shared + b, given=given) == pytest.approx(0, abs=0.05)


def test_many_weak_columns_add_up_and_never_pass_the_classes_entropy():
    classes = np.arange(600) % 2
    # The means lie four standard deviations apart, which carries 0.913 bits.
    assert auto(normal(600, 16) + classes[:, None], classes) == pytest.approx(0.913, abs=0.07)
    assert auto(normal(600, 16) + 9 * classes[:, None], classes) == pytest.approx(1, abs=0.01)
