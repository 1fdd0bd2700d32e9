"""Tests and intervals under sampling weights."""

import numpy as np
import pytest

import infotheory as it

SAMPLING = {"weight_kind": "sampling"}


def survey(rng, p, cell_weights, rows):
    """A sample of a population `p` in which heavy cells are drawn less often."""
    chances = (p / cell_weights).ravel()
    cells = rng.choice(p.size, rows, p=chances / chances.sum())
    weights = cell_weights.ravel()[cells] * rng.lognormal(0, 0.3, rows)
    return *np.unravel_index(cells, p.shape), weights


def test_survey_weights_are_no_rows():
    rng = np.random.default_rng(0)
    x, y = rng.integers(4, size=3000), rng.integers(2, size=3000)
    weights = rng.integers(20_000, 400_000, 3000)
    with pytest.raises(ValueError, match="weight_kind"):
        it.independence_test(x, y, weights=weights)
    result = it.independence_test(x, y, weights=weights, **SAMPLING)
    assert result.pvalue > 0.001
    assert it.independence_test(x, y, weights=weights / 7).pvalue == pytest.approx(result.pvalue)


def test_sparse_tables_keep_their_size_and_their_power():
    rng = np.random.default_rng(1)

    def rejects(link):
        x, other = rng.integers(10, size=(2, 200))
        y = np.where(rng.random(200) < link, x, other)
        weights = rng.lognormal(0, 0.8, 200)
        return it.independence_test(x, y, weights=weights, resamples=99, rng=rng).pvalue <= 0.05

    assert 2 <= sum(rejects(0) for _ in range(200)) <= 17
    assert sum(rejects(0.25) for _ in range(40)) >= 24


def test_weighted_shuffles_measure_the_weighted_information():
    rng = np.random.default_rng(2)
    x, y, z = rng.integers(3, size=(3, 60))
    weights = rng.lognormal(0, 1, 60)
    result = it.independence_test(x, y, given=z, weights=weights, resamples=1999)

    def shuffled():
        moved = y.copy()
        for stratum in range(3):
            moved[z == stratum] = rng.permutation(y[z == stratum])
        return it.mutual_information(x, moved, given=z, weights=weights)

    assert result.null.mean() == pytest.approx(np.mean([shuffled() for _ in range(400)]), rel=0.06)
    assert result.pvalue == (1 + np.sum(result.null >= result.statistic)) / 2000


def test_weights_that_undo_a_biased_sample_show_no_link():
    rng = np.random.default_rng(3)
    cell_weights = 3.0 ** abs(np.subtract(*np.indices((3, 3))))
    samples = [survey(rng, np.full((3, 3), 1 / 9), cell_weights, 600) for _ in range(300)]
    assert it.independence_test(*samples[0][:2]).pvalue < 1e-6
    pvalues = [it.independence_test(x, y, weights=w, resamples=99).pvalue for x, y, w in samples]
    assert np.mean(np.less_equal(pvalues, 0.05)) <= 0.075


def test_intervals_cover_where_the_exceptions_weigh_most():
    rng = np.random.default_rng(4)
    p = np.array([[0.425, 0.075], [0.075, 0.425]])
    truth = it.JointDistribution.from_probabilities(p).mutual_information()
    samples = [survey(rng, p, np.array([[1.0, 8], [8, 1]]), 1000) for _ in range(200)]
    found = [it.mutual_information_interval(x, y, weights=w) for x, y, w in samples]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.92


@pytest.mark.parametrize(("levels", "strata", "rows"), [(15, 1, 300), (40, 1, 1000), (3, 10, 600)])
@pytest.mark.parametrize("estimator", ["chance", "auto"])
def test_noise_in_a_sparse_table_is_not_overcorrected(levels, strata, rows, estimator):
    rng = np.random.default_rng(3)

    def found():
        x, y = rng.integers(levels, size=(2, rows))
        options = {"given": rng.integers(strata, size=rows), "weights": rng.lognormal(0, 1.2, rows)}
        return [it.mutual_information(x, y, estimator=e, **options) for e in ("plugin", estimator)]

    bias, left = np.mean([found() for _ in range(12)], axis=0)
    assert abs(left) < 0.15 * bias


@pytest.mark.parametrize("spread", [1e-300, 1e-30, 1e-8, 1])
def test_chance_is_finite_however_uneven_the_weights(spread):
    rng = np.random.default_rng(4)
    x, y, z = rng.integers(4, size=(3, 60))
    for heavy in (1, 2, 30):
        weights = np.where(np.arange(60) < heavy, 1.5, 1.5 * spread)
        found = it.mutual_information(x, y, given=z, weights=weights, estimator="chance")
        assert abs(found) <= 2
        if spread == 1:
            assert found == pytest.approx(it.mutual_information(x, y, given=z, estimator="chance"))
