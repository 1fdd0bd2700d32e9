"""Time series and many variables."""

import dit
import numpy as np
import pyinform

import infotheory as it
from benchmarks.harness import Job, Peer


def by_hand(table):
    """Total correlation as a careful user writes it in NumPy."""

    def entropy(values):
        p = np.unique(values, axis=0, return_counts=True)[1] / len(values)
        return -(p * np.log2(p)).sum()

    return sum(map(entropy, table.T)) - entropy(table)


def jobs():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=1_000_000)
    y = np.roll(x, 1) ^ (rng.random(len(x)) < 0.2)
    for history, target in ((3, 1), (8, 1)):
        yield Job(
            f"Transfer entropy, 1 million binary steps, history {history}",
            lambda history=history: it.transfer_entropy(x, y, history=history),
            [Peer("pyinform", lambda k=history: pyinform.transfer_entropy(x, y, k), target)],
        )

    table = rng.dirichlet(np.ones(4**6)).reshape([4] * 6)
    ours = it.JointDistribution.from_probabilities(table)
    theirs = dit.Distribution.from_ndarray(table)
    yield Job(
        "Total correlation, a full 4^6 joint",
        lambda: it.total_correlation(ours),
        [Peer("dit", lambda: dit.multivariate.total_correlation(theirs), 5)],
    )
    yield Job(
        "Co-information, a full 4^6 joint",
        lambda: it.coinformation(ours),
        [Peer("dit", lambda: dit.multivariate.coinformation(theirs), 5)],
    )

    samples = rng.integers(4, size=(10_000, 100))
    yield Job(
        "Total correlation, 100 columns of 10,000 rows",
        lambda: it.total_correlation(samples, categorical=True),
        [Peer("`unique` by hand", lambda: by_hand(samples))],
        memory=True,
    )
