"""Searches of a table for triples and for interactions, and selection that stops."""

import numpy as np

import infotheory as it
from benchmarks.harness import Job


def jobs():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 200))
    noise = rng.logistic(size=len(X))
    of_triple = X[:, :3].prod(axis=1) + noise > 0
    yield Job(
        "Triples, 5,000 × 200, 2 bins (target 0.2 s)",
        lambda: it.find_interactions(X, of_triple, order=3, bins=2),
        [],
        True,
    )
    # Where all columns are related, the cheapest bound rules out few pairs.
    related = X + rng.normal(size=(len(X), 1))
    of_ten = X[:, :10].sum(axis=1) + noise > 0
    of_all = related.mean(axis=1) + noise > 0
    yield Job(
        "Pairs by interaction, 5,000 × 200 correlated columns",
        lambda: it.find_interactions(related, of_all, sort_by="interaction"),
        [],
    )
    yield Job(
        "Selection that stops, 10 of 200 columns, 5,000 rows",
        lambda: it.select_features(X, of_ten, k="auto"),
        [],
    )
