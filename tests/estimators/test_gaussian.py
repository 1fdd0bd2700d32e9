import itertools
import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import infotheory as it
from infotheory.estimators.copula import copula_model, normal_scores
from infotheory.estimators.gaussian import CollinearError, Gaussian
from infotheory.estimators.mixture import (
    gaussian_entropy,
    gaussian_information,
)
from infotheory.estimators.sample import Sample

# fmt: off
X = np.array([
    1.4376, 0.1365, -0.317, -2.5833, 3.5499, -0.8002, -1.4576, -1.0196, 1.596, -0.3994, 1.4323,
    1.3348, 0.0753, -1.0636, 0.2239, 0.2311, -2.0874, -1.7836, -2.3084, -0.8117, -0.3322,
    -0.7835, 1.3593, -1.5922, -0.8338, -2.9103, -1.3925, -0.6415, -1.1125, 1.3256,
])
Y = np.array([
    0.4277, 0.1493, -0.7954, -5.2452, 4.4912, 0.0848, -0.457, -2.2117, 0.6019, -1.6838, 1.6085,
    0.3384, -1.6383, -1.0782, -2.1046, 1.6091, -3.3265, -1.626, -1.2977, -1.3726, -0.4514,
    2.993, 3.9576, -0.6758, -0.4816, -4.1013, -2.6467, 0.6935, 0.4986, 3.7882,
])
Z = np.array([
    0.1109, -0.0838, -0.8042, -2.1522, 1.2119, -0.482, -0.1948, -0.8828, -0.5833, -1.0455,
    -0.074, 0.1099, -0.2579, 0.5993, -1.4281, 0.9088, -0.9984, -0.4145, -0.9018, -0.5302,
    -0.4544, 0.4616, 2.427, -1.0221, -0.1383, -2.0733, -0.1115, 0.1671, 1.2498, 1.4623,
])
CLASSES = np.array([
    1, 1, 0, 0, 2, 0, 1, 0, 0, 0, 1, 1, 1, 2, 0, 2, 0, 0, 0, 0, 0, 1, 2, 0, 1, 0, 1, 1, 2, 2,
])
# fmt: on
BIT = math.log(2)


def copula_information(x, y, given=None):
    x, y = np.transpose(x), np.transpose(y)
    return it.mutual_information(x, y, given=given, estimator="copula", base=math.e)


def numbers(*columns):
    return Sample(columns)


def labels(*columns):
    return Sample(labels=[column.astype(int) for column in columns])


def normal(columns, rows, seed=0):
    return np.random.default_rng(seed).normal(size=(columns, rows))


def test_agrees_with_jidt():
    joint = gaussian_information(numbers(X, Z), numbers(Y))
    conditional = gaussian_information(numbers(X), numbers(Y), numbers(Z))
    assert joint / BIT == pytest.approx(1.2588546673992338, abs=1e-9)
    assert conditional / BIT == pytest.approx(0.33169164024614617, abs=1e-9)


def test_agrees_with_gcmi():
    pair = copula_information(X, np.exp(Y))
    classes = copula_information(X, np.array(CLASSES, str))
    assert pair / BIT == pytest.approx(0.5303056625444298, abs=1e-9)
    assert classes / BIT == pytest.approx(0.060393261884249844, abs=1e-9)


def test_entropy_agrees_with_scipy():
    both = stats.multivariate_normal(cov=np.cov([X, Y])).entropy()
    one = stats.norm(scale=Y.std(ddof=1)).entropy()
    assert gaussian_entropy(numbers(X, Y)) == pytest.approx(both)
    assert gaussian_entropy(numbers(X), numbers(Y, 2 * Y)) == pytest.approx(both - one)
    assert gaussian_entropy(numbers(Y * 1e200)) == pytest.approx(one + 200 * math.log(10))


@given(
    st.lists(st.floats(allow_nan=False) | st.sampled_from([0.0, -0.0, 1, 1 + 2e-16]), min_size=1)
)
def test_normal_scores_meet_scipy(values):
    expected = stats.norm.ppf(stats.rankdata(values) / (len(values) + 1))
    assert normal_scores([np.array(values)])[0] == pytest.approx(expected, abs=1e-12)


def test_normal_scores_tell_apart_integers_that_floats_cannot():
    steps = np.random.default_rng(0).integers(500, size=30_000)
    far, near = normal_scores([2**62 + steps, steps])
    assert far.tolist() == near.tolist()


def test_ties_in_sorted_rows_are_no_dependence():
    x, y = np.where(normal(2, 3000) > 0.8, 1.5, 0.5)
    assert copula_information(x, y) == pytest.approx(0, abs=0.002)


def test_correction_removes_the_bias_of_small_samples():
    models = [Gaussian(normal(7, 20, seed), corrected=True) for seed in range(400)]
    values = [model.information([0, 1, 2], [3, 4], [5, 6]) for model in models]
    assert np.mean(values) == pytest.approx(0, abs=0.02)  # 0.2 without it


@pytest.mark.parametrize("condition", [[], [4], [4, 5, 3]])
def test_batches_meet_single_calls(condition):
    columns = normal(4, 40).cumsum(axis=0)
    model = copula_model([*columns, columns[0], np.ones(40)])
    everything = range(6)
    expected = [[model.information([x], [y], condition) for y in everything] for x in everything]
    found = model.pairwise_information(everything, everything, condition)
    np.testing.assert_allclose(found, expected, atol=1e-10)
    triples = np.array(list(itertools.combinations(range(4), 3)))
    assert model.entropies(triples) == pytest.approx([model.entropy(row) for row in triples])


def test_collinear_columns_give_the_limit():
    plain = gaussian_information(numbers(X, Z), numbers(Y))
    padded = numbers(X, np.full(30, 0.1), Z, 3 * X - Z + 7)
    assert gaussian_information(padded, numbers(Y)) == pytest.approx(plain)
    assert gaussian_information(numbers(X + Z), numbers(Y), numbers(X, Z)) == 0
    assert gaussian_information(numbers(X, Z), numbers(Y, X - Z)) == math.inf
    with pytest.raises(CollinearError, match="linear function"):
        gaussian_entropy(numbers(X, Z, X + Z))


def test_labels_as_a_condition_and_as_a_variable():
    x, noise, coin = normal(3, 20_000)
    heads = coin > 0
    y = np.where(heads, np.exp(x + noise), -x - noise)
    assert copula_information(x, y, heads.astype(str)) == pytest.approx(BIT / 2, abs=0.01)
    assert gaussian_information(numbers(x + 100 * heads), labels(heads)) == pytest.approx(
        BIT, abs=1e-3
    )
    shifted = noise + heads
    screened = gaussian_information(numbers(shifted + x), labels(heads), numbers(shifted))
    assert screened == pytest.approx(0, abs=0.002)


def test_refusals():
    with pytest.raises(ValueError, match="needs at least 5 rows, not 4"):
        gaussian_information(Sample(normal(3, 4)), Sample(normal(1, 4)))
    with pytest.raises(ValueError, match="a class has 1 row"):
        gaussian_information(numbers(X), labels(np.arange(30) == 0))
    with pytest.raises(CollinearError, match="within one class"):
        gaussian_information(numbers(np.maximum(X, 0)), labels(X > 0))


def test_a_column_that_is_mostly_zero_does_not_overstate_what_it_tells_of_labels():
    rng = np.random.default_rng(0)
    is_rich = rng.random(4000) < 0.5
    has_gain = rng.random(4000) < np.where(is_rich, 0.2, 0.02)
    table = {"gain": np.where(has_gain, rng.lognormal(size=4000), 0), "rich": is_rich}
    with pytest.raises(ValueError, match=r'one value in .*estimator="auto"'):
        it.mutual_information(table, "gain", "rich", estimator="copula")
    score = it.rank_features(table, "rich", estimator="copula").loc["gain", "score"]
    assert score == pytest.approx(it.mutual_information(has_gain, is_rich), abs=0.03)
