"""Groups under a condition and under weights."""

import numpy as np
import pandas as pd
import pytest

import infotheory as it


@pytest.fixture
def bits():
    """Noisy copies of `z`, and an exclusive or that only shows given `z`."""
    rng = np.random.default_rng(0)
    z, d, e = rng.integers(2, size=(3, 2000))
    copies = {name: z ^ (rng.random(2000) < 0.1) for name in "abc"}
    return pd.DataFrame({**copies, "d": d, "e": e, "f": d ^ e ^ z, "z": z})


def test_a_condition_removes_one_group_and_reveals_another(bits):
    alone = it.find_multiplets(bits, sizes=3, exclude="z")
    assert list(alone["columns"]) == [("a", "b", "c")]
    found = it.find_multiplets(bits, sizes=3, given="z")
    assert list(found["columns"]) == [("d", "e", "f")]
    assert found["o_information"][0] == pytest.approx(-1, abs=0.01)


def test_conditional_values_are_means_over_the_strata(bits):
    options = {"sizes": 3, "estimator": "plugin", "alpha": None}
    found = it.find_multiplets(bits[list("abcz")], given="z", **options)
    parts = [
        len(part) / len(bits) * it.find_multiplets(part[list("abc")], **options).total_correlation
        for _, part in bits.groupby("z")
    ]
    assert found.total_correlation[0] == pytest.approx(sum(parts)[0], abs=1e-8)


def test_a_common_cause_among_measurements_is_removed():
    rng = np.random.default_rng(0)
    z = rng.normal(size=1000)
    X = z[:, None] + 0.5 * rng.normal(size=(1000, 4))
    assert len(it.find_multiplets(X, sizes=3)) == 4
    found = it.find_multiplets(X, sizes=3, given=z)
    assert found.empty
    assert found.attrs["estimator"] == "copula"


def test_frequency_weights_repeat_rows(bits):
    repeats = np.random.default_rng(1).integers(1, 4, len(bits))
    found = it.find_multiplets(bits, sizes=3, given="z", weights=repeats, weight_kind="frequency")
    repeated = it.find_multiplets(bits.loc[bits.index.repeat(repeats)], sizes=3, given="z")
    pd.testing.assert_frame_equal(found, repeated)


def test_sampling_weights_are_tested_by_the_effective_rows(bits):
    weights = np.random.default_rng(1).lognormal(3, 1, len(bits))
    found = it.find_multiplets(bits, sizes=3, given="z", weights=weights)
    assert list(found["columns"]) == [("d", "e", "f")]
    for estimator in ("grassberger", "copula"):
        with pytest.raises(ValueError, match='estimator="auto"'):
            it.find_multiplets(bits, weights=weights, estimator=estimator)
