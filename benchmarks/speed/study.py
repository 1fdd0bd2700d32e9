"""Drift and evidence, against the loops that people write with pandas and SciPy."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon
from scipy.stats import chi2_contingency

import infotheory as it
from benchmarks.harness import Job, Peer


def drift():
    rng = np.random.default_rng(0)
    before, after = (pd.DataFrame(rng.normal(shift, size=(100_000, 50))) for shift in (0, 0.05))

    def by_hand():
        divergences = []
        for name in before:
            bins = pd.qcut(pd.concat([before[name], after[name]]), 10, labels=False).to_numpy()
            counts = [np.bincount(side) for side in np.split(bins, [len(before)])]
            chi2_contingency(counts)
            divergences.append(jensenshannon(*counts, base=2) ** 2)
        return np.array(divergences)

    return Job(
        "Drift with p-values, two tables of 100,000 × 50",
        lambda: it.compare_tables(before, after, bins=10).js_divergence.sort_index(),
        [Peer("pandas and SciPy", by_hand, 3, 1e-6)],
        True,
    )


def evidence():
    rng = np.random.default_rng(0)
    x = rng.normal(size=1_000_000)
    y = (x + rng.logistic(size=len(x)) > 2).astype(int)

    def by_hand():
        shares = pd.crosstab(pd.qcut(x, 10), y, normalize="columns")
        return np.log(shares[1] / shares[0]).to_numpy()

    return Job(
        "Weight of evidence, 1,000,000 rows",
        lambda: it.evidence_table(x, y, bins=10).weight_of_evidence,
        [Peer("pandas", by_hand, 2, 1e-4)],
    )


def jobs():
    yield drift()
    yield evidence()
