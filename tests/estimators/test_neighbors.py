import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression
from support import case_inputs, cases, check_case

import infotheory as it
from infotheory.estimators.kdtree import Space

REFUSALS = {
    "knn-n-le-k": "3 samples, and k=3 needs at least 4",
    "knn-nan": "x has 1 missing value",
    "knn-inf": "x has an infinite value",
    "knn-singleton-classes": "every class of y has one sample",
}


def knn(x, y, **options):
    return it.mutual_information(x, y, estimator="knn", **options)


def gaussian(rows, rho, dimensions=1, seed=0):
    x, noise = np.random.default_rng(seed).normal(size=(2, rows, dimensions))
    return x.squeeze(), (rho * x + math.sqrt(1 - rho**2) * noise).squeeze()


@cases("mi_knn", "mi_knn_class", "knn_rerun")
def test_case(case, both_ways):
    inputs = case_inputs(case)
    x, y, k = inputs["x"], inputs["y"], inputs["k"]
    if case["id"] in REFUSALS:
        with pytest.raises(ValueError, match=REFUSALS[case["id"]]):
            knn(x, y, k=k)
    elif "expected" in case:
        check_case(case, knn(x, y, k=k))
    else:
        assert knn(x, y, k=k) == knn(x, y, k=k) == knn(x[::-1], y[::-1], k=k)


@given(st.integers(4, 300), st.integers(1, 4), st.sampled_from([2, 9, 10**9]), st.booleans())
def test_searches_meet_brute_force(rows, dimensions, levels, grouped):
    rng = np.random.default_rng(rows)
    points = rng.integers(levels, size=(dimensions, rows)).astype(float)
    groups = np.arange(rows) % 2 * grouped
    distances = abs(points[:, None] - points[:, :, None]).max(axis=0)
    distances[groups[:, None] != groups] = np.inf
    ranks = rng.integers(1, min(5, rows // 2), size=rows)
    space = Space(list(points), groups if grouped else None)
    radii = space.kth_distances(ranks, None)
    assert radii.tolist() == np.sort(distances)[np.arange(rows), ranks].tolist()
    for reach in (radii, 3 * radii):
        assert space.count_within(reach, None).tolist() == (reach >= distances.T).sum(0).tolist()


@pytest.mark.parametrize("dimensions", [1, 2, 5])
@pytest.mark.parametrize("rows", [33, 4200])
def test_both_routes_meet_brute_force(rows, dimensions, both_ways):
    rng = np.random.default_rng(rows)
    points = rng.integers(200, size=(dimensions, rows)).astype(float)
    groups = rng.integers(2, size=rows)
    ranks = rng.integers(5, size=rows)
    space = Space(list(points), groups if dimensions == 2 else None)
    radii = space.kth_distances(ranks, None)
    counts = space.count_within(3 * radii, None)
    for row in range(rows - 1, 0, -16):
        distances = abs(points - points[:, [row]]).max(axis=0)
        if dimensions == 2:
            distances = distances[groups == groups[row]]
        assert radii[row] == np.sort(distances)[ranks[row]]
        assert counts[row] == np.count_nonzero(distances <= 3 * radii[row])


def test_agrees_with_scikit_learn():
    x, y = gaussian(3000, 0.6)
    classes = np.digitize(y, [-1, 0.5])
    ksg, ross = mutual_info_regression(x[:, None], y), mutual_info_classif(x[:, None], classes)
    assert knn(x, y, base=math.e) == pytest.approx(ksg[0], abs=1e-5)
    assert knn(x, classes, base=math.e) == pytest.approx(ross[0], abs=1e-5)
    assert knn(x, np.array(list("abc"))[classes]) == knn(x, classes)


@pytest.mark.parametrize("dimensions", [1, 2])
@pytest.mark.parametrize("rho", [0, 0.5, 0.9])
def test_gaussian_information(rho, dimensions):
    exact = -dimensions / 2 * math.log2(1 - rho**2)
    assert knn(*gaussian(30_000, rho, dimensions)) == pytest.approx(exact, abs=0.03)


def test_gaussian_conditional_information():
    z, a, b = np.random.default_rng(1).normal(size=(3, 20_000))
    assert knn(z + a, z + b) > 0.15
    assert knn(z + a, z + b, given=z) == pytest.approx(0, abs=0.02)
    assert knn(z + a, z + a + b, given=z) == pytest.approx(0.5, abs=0.03)
    assert knn(a, a * np.sign(z) + b, given=z > 0) == pytest.approx(0.5, abs=0.03)


def test_gaussian_entropy():
    x, y = gaussian(20_000, 0.8)
    one = math.log2(2 * math.pi * math.e) / 2
    assert it.entropy(8 * x, estimator="knn") == pytest.approx(one + 3, abs=0.03)
    assert it.entropy(x.round(1), estimator="knn") == pytest.approx(one, abs=0.03)
    rest = one + math.log2(0.6)
    assert it.conditional_entropy(y, given=x, estimator="knn") == pytest.approx(rest, abs=0.04)
    both = it.joint_entropy(x.round(1), y.round(1), estimator="knn")
    assert both == pytest.approx(one + rest, abs=0.04)


@pytest.mark.parametrize("decimals", [0, 1, 2])
@pytest.mark.parametrize("rows", [500, 5000])
def test_rounding_invents_no_information(rows, decimals):
    values = [knn(*np.round(gaussian(rows, 0, seed=seed), decimals)) for seed in range(20)]
    assert np.mean(values) == pytest.approx(0, abs=0.03)


def test_mixed_discrete_and_continuous_values():
    x, y = gaussian(20_000, 0.8)
    zero = np.arange(len(x)) % 2 == 0
    exact = 1 - math.log2(0.6) / 2
    assert knn(np.where(zero, 0, x), np.where(zero, 0, y)) == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("decimals", [1, 12])
def test_units_offset_order_and_threads_do_not_matter(decimals):
    x, y = np.round(gaussian(25_000, 0.5), decimals)
    value = knn(x, y)
    assert knn(1.8 * x + 32, y * -1e-200) == pytest.approx(value, abs=1e-6)
    assert knn(y[::-1], x[::-1], n_jobs=1) == value


def test_an_outlier_does_not_hide_the_information():
    x, y = gaussian(5000, 0.9)
    assert knn(np.append(x, 1e15), np.append(y, 0)) == pytest.approx(knn(x, y), abs=0.05)


def test_dropping_rows_and_refusals():
    x, y = gaussian(100, 0.5)
    assert knn([None, *x], [0.0, *y], missing="drop") == knn(x, y)
    with pytest.raises(ValueError, match="no weights"):
        knn(x, y, weights=np.ones(100))
    with pytest.raises(ValueError, match="column of numbers"):
        knn(list("abab") * 2, list("aabb") * 2)


def test_skew_invents_no_information():
    z, a, b = np.random.default_rng(12).normal(size=(3, 2000))
    assert knn(z + a / 2, z + b / 2, given=np.exp(2 * z)) == pytest.approx(0, abs=0.05)
    assert knn(np.exp(3 * z), np.exp(z + a)) == pytest.approx(0.5, abs=0.06)


def test_values_that_differ_by_rounding_error_are_tied():
    level, noise = np.random.default_rng(0).normal(size=(2, 3000))
    before = (80 + 10 * level).round(1)
    change = (before + noise).round(1) - before
    exact = change.round(1)
    assert it.entropy(change, estimator="knn") == pytest.approx(
        it.entropy(exact, estimator="knn"), abs=0.02
    )
    assert knn(change, before) == pytest.approx(knn(exact, before), abs=0.02)
