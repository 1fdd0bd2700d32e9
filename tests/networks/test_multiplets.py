"""Groups of columns by O-information."""

import itertools

import numpy as np
import pandas as pd
import pytest

import infotheory as it
from infotheory.networks import groups


@pytest.fixture(scope="module")
def measurements():
    """A sum with its terms, three readings of one quantity, and noise."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(1000, 12)), columns=list("abcdefghijkl"))
    data["c"] = 0.5 * data.c + data.a + data.b
    data[["d", "e", "f"]] += 2 * rng.normal(size=(1000, 1))
    return data


@pytest.mark.parametrize("estimator", ["plugin", "grassberger"])
def test_every_counted_group_meets_the_measures(estimator):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers([2, 4, 3, 2, 5, 3], size=(300, 6)), columns=list("fedcba"))
    found = it.find_multiplets(data, sizes=[3, 5], top=99, alpha=None, estimator=estimator)
    every = [*itertools.combinations(data, 3), *itertools.combinations(data, 5)]
    assert sorted(found["columns"]) == sorted(every)
    assert found.o_information.is_monotonic_increasing
    for names, o_information, total_correlation in found.itertuples(index=False):
        joint, *alone = (
            it.entropy(data[list(some)], estimator=estimator) for some in [names, *names]
        )
        fewer = itertools.combinations(names, len(names) - 1)
        without = sum(it.entropy(data[list(some)], estimator=estimator) for some in fewer)
        assert o_information == pytest.approx((len(names) - 2) * joint + sum(alone) - without)
        assert total_correlation == pytest.approx(sum(alone) - joint)


def test_gaussian_groups_meet_the_precision_matrix(measurements):
    found = it.find_multiplets(measurements, sizes=4, alpha=None, estimator="gaussian")
    assert len(found) == 20
    for names, o_information, _ in found.itertuples(index=False):
        correlation = measurements[list(names)].corr()
        precisions = np.linalg.inv(correlation).diagonal()
        expected = -np.log2(np.linalg.det(correlation)) - np.log2(precisions).sum() / 2
        assert o_information == pytest.approx(expected, abs=1e-7)


def test_no_group_is_padded_with_noise(measurements):
    found = it.find_multiplets(measurements, sizes=range(3, 6))
    assert list(found["columns"]) == [tuple("abc"), tuple("def")]
    assert found.attrs["estimator"] == "copula"
    assert found.attrs["exhaustive"]


def test_growing_finds_the_same_groups(measurements, monkeypatch):
    expected = it.find_multiplets(measurements, sizes=[3, 4], top=5, alpha=None)
    monkeypatch.setattr(groups, "EXHAUSTIVE_STEPS", 0)
    found = it.find_multiplets(measurements, sizes=[3, 4], top=5, alpha=None)
    assert not found.attrs["exhaustive"]
    pd.testing.assert_frame_equal(found, expected)


def test_parity_is_found_in_a_mixed_table_in_any_order():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(2, size=(2000, 6)), columns=list("abcdef"))
    data["parity"] = np.where((data.a + data.b + data.c) % 2, "odd", "even")
    data["amount"] = np.where(rng.random(2000) < 0.1, np.nan, rng.lognormal(size=2000))
    for table in (data, data.iloc[:, ::-1]):
        found = it.find_multiplets(table)
        assert [set(names) for names in found["columns"]] == [{"a", "b", "c", "parity"}]
        assert found.o_information.item() == pytest.approx(-2, abs=0.02)


def test_rare_labels_are_no_synergy():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(6, size=(30_000, 3)))
    is_common = rng.random(30_000) < 0.9
    data["country"] = np.where(is_common, 0, rng.integers(60, size=30_000)).astype(str)
    assert it.find_multiplets(data).empty


def test_an_exact_sum_is_the_most_synergistic(measurements):
    data = measurements.assign(total=measurements.g + measurements.h)
    found = it.find_multiplets(data, sizes=3, estimator="gaussian")
    assert found["columns"][0] == ("g", "h", "total")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": 2}, "at least 3"),
        ({"sizes": 13}, "need as many columns"),
        ({"estimator": "copula", "bins": 3}, "only to counting"),
    ],
)
def test_refusals(measurements, options, message):
    with pytest.raises(ValueError, match=message):
        it.find_multiplets(measurements, **options)


def test_a_vast_search_is_refused():
    with pytest.raises(ValueError, match="pass smaller sizes"):
        it.find_multiplets(np.random.default_rng(0).normal(size=(300, 1000)), sizes=200)
