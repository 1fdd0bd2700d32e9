"""Noise must not pass for an interaction, an opening pair or a column of category codes."""

import numpy as np

import infotheory as it


def noisy(bits, flipped, rng):
    return bits ^ (rng.random(len(bits)) < flipped)


def test_a_useful_column_beside_noise_is_no_interaction():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(400, 21))
    pairs = it.find_interactions(X, noisy(X[:, 0], 0.1, rng), top=210)
    with_useful = pairs[pairs["first"] == 0]
    assert (with_useful["synergy"] > 0).sum() >= 4
    assert with_useful["qvalue"].min() > 0.05


def test_selection_does_not_open_with_a_pair_that_chance_explains():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(400, 30))
    y = noisy(X[:, 0], 0.25, rng)
    best = it.find_interactions(X, y, top=1).iloc[0]
    assert best["synergy"] > 0
    assert best["qvalue"] > 0.05
    assert 0 not in (best["first"], best["second"])
    assert it.select_features(X, y, k=2, start="pair").index[0] == 0


def test_selection_opens_with_a_significant_pair_though_one_column_tells_more():
    rng = np.random.default_rng(0)
    y, first, noise = rng.integers(2, size=(3, 1000))
    table = {
        "strong": noisy(y, 0.1, rng),
        "first": first,
        "second": noisy(y ^ first, 0.3, rng),
        "noise": noise,
    }
    assert it.select_features(table, y, k=2).index[0] == "strong"
    assert set(it.select_features(table, y, k=2, start="pair").index) == {"first", "second"}


def test_repeating_integers_that_are_noise_do_not_become_codes_by_luck():
    # Reading a column as codes because that fits the target better would spoil its p-value.
    rng = np.random.default_rng(0)
    X = rng.integers(200, size=(1000, 300))
    ranking = it.rank_features(X, rng.integers(2, size=1000))
    as_codes = ranking[ranking["treated_as"] == "categorical"]
    assert len(as_codes) <= 2
