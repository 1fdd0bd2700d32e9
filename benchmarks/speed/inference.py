"""Chance correction and the permutation test."""

import numpy as np
from scipy import special, stats
from sklearn.metrics import adjusted_mutual_info_score

import infotheory as it
from benchmarks.harness import Job, Peer


def conditional_g_test(x, y, z):
    """The G-test by hand, whose χ² tail is right only where every cell is well filled."""
    table = np.zeros((z.max() + 1, x.max() + 1, y.max() + 1))
    np.add.at(table, (z, x, y), 1)
    expected = table.sum(2, keepdims=True) * table.sum(1, keepdims=True)
    expected /= table.sum((1, 2), keepdims=True)
    df = len(table) * (table.shape[1] - 1) * (table.shape[2] - 1)
    return stats.chi2.sf(2 * special.rel_entr(table, expected).sum(), df)


def correlations_over_time(responses, stimulus, shuffles):
    """The largest Gaussian information over the bins, for the stimulus and each shuffle of it."""
    rng = np.random.default_rng(0)
    orders = [stimulus, *(rng.permutation(stimulus) for _ in range(shuffles))]
    best = [abs(stats.pearsonr(responses.T, each, axis=1).statistic).max() for each in orders]
    return -np.log2(1 - best[0] ** 2) / 2


def jobs():
    rng = np.random.default_rng(0)
    x, noise = rng.integers(300, size=(2, 100_000))
    y = np.where(rng.random(len(x)) < 0.3, x, noise)
    peer = Peer("scikit-learn", lambda: adjusted_mutual_info_score(x, y), 30)
    yield Job("AMI, 100,000 rows, 300 levels", lambda: it.adjusted_mutual_information(x, y), [peer])

    table = rng.multinomial(100_000, np.full(25, 1 / 25)).reshape(5, 5)
    joint, method = it.JointDistribution.from_counts(table), stats.MonteCarloMethod(9999, rng=0)
    # SciPy resamples Pearson's statistic, which is close to G here. The rest is sampling error.
    peer = Peer(
        "SciPy's `chi2_contingency`",
        lambda: stats.chi2_contingency(table, correction=False, method=method).pvalue,
        target=1,
        tolerance=0.03,
    )
    yield Job(
        "9,999 permutations, 5 × 5 table of 100,000 rows",
        lambda: it.independence_test(joint, method="permutation").pvalue,
        [peer],
    )

    first, second = rng.choice(3, (2, 5000), p=[0.7, 0.2, 0.1])
    strata = rng.integers(27, size=5000)
    peer = Peer(
        "A G-test in NumPy and SciPy",
        lambda: conditional_g_test(first, second, strata),
        tolerance=None,
    )
    yield Job(
        "Conditional test, 5,000 rows in 27 strata",
        lambda: it.independence_test(first, second, given=strata).pvalue,
        [peer],
    )

    responses = rng.normal(size=(200, 500))
    stimulus = rng.normal(size=200)

    def over_time():
        found = it.information_over_time(responses, stimulus, estimator="gaussian")
        return found["mutual_information"].max()

    peer = Peer("SciPy's `pearsonr`", lambda: correlations_over_time(responses, stimulus, 999), 5)
    yield Job("200 trials × 500 bins × 999 shuffles", over_time, [peer])
