"""Noise must not pass for a column of category codes."""

import numpy as np

import infotheory as it


def test_repeating_integers_that_are_noise_do_not_become_codes_by_luck():
    # Reading a column as codes because that fits the target better would spoil its p-value.
    rng = np.random.default_rng(0)
    X = rng.integers(200, size=(1000, 300))
    ranking = it.rank_features(X, rng.integers(2, size=1000))
    as_codes = ranking[ranking["treated_as"] == "categorical"]
    assert len(as_codes) <= 2
