"""Chance correction and the permutation test."""

import numpy as np
from scipy import stats
from sklearn.metrics import adjusted_mutual_info_score

import infotheory as it
from benchmarks.harness import Job, Peer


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
