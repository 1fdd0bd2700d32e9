"""Shuffles that follow a fitted trend, and tests under continuous conditions."""

import numpy as np
import pytest

import infotheory as it
from infotheory.tables.engine.trend import fit_trend


def test_the_trend_gives_the_true_log_odds_of_a_step_and_a_slope():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(2, 20_000))
    log_odds = 0.5 * z[0] + (z[1] > 0.3) - 0.4
    target = (rng.logistic(size=20_000) < log_odds).astype(int)
    trend = fit_trend(target, list(z), np.zeros(20_000, int))
    error = (trend.scores[1] - trend.scores[0]) * trend.heights - log_odds
    assert error.std() < 0.25 * log_odds.std()


@pytest.mark.filterwarnings("error")
def test_a_target_that_the_conditions_decide_leaves_nothing():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(400, 1)).repeat(2, axis=1)
    X = z[:, :1] + rng.normal(size=(400, 20))
    assert it.rank_features(X, z[:, 0] > 0, given=z)["qvalue"].min() > 0.05


def test_local_values_merge_what_only_rounding_parts():
    assert it.local_entropy([0.1 + 0.2, 0.3, 1, 1]).tolist() == [1, 1, 1, 1]
