"""Whole tables: all pairs, selection, interactions and ranking."""

import math

import numpy as np
import pandas as pd
from fast_select import calculate_mi_matrices
from sklearn.feature_selection import mutual_info_classif

import infotheory as it
from benchmarks.harness import Job, Peer
from benchmarks.praznik import praznik


def table(rows, columns, levels):
    rng = np.random.default_rng(0)
    X = rng.integers(levels, size=(rows, columns))
    return X, (X[:, :10].sum(axis=1) + rng.normal(0, levels, rows) > 5 * (levels - 1)).astype(int)


def first_row(matrix):
    size = math.isqrt(matrix.size)
    return matrix.ravel()[1:size]


def all_pairs(rows, columns, levels, against_praznik, against_fast_select):
    X, y = table(rows, columns, levels)
    peers = [
        *praznik("miMatrix(X)", X, y, against_praznik, first_row),
        Peer(
            "fast-select",
            lambda: first_row(calculate_mi_matrices(X, y, backend="cpu")[1]),
            against_fast_select,
        ),
    ]
    name = f"All pairs, {rows:,} × {columns:,}, {levels} levels"
    return Job(name, lambda: first_row(it.mutual_information_matrix(X).to_numpy()), peers, True)


def selection():
    X, y = table(20_000, 2000, 4)
    peers = praznik("JMI(X, Y, 30)$score", X, y, 10)
    name = "JMI, 30 of 2,000 columns, 20,000 rows, 4 levels"
    yield Job(name, lambda: it.select_features(X, y, k=30, estimator="plugin").score, peers, True)
    others = [Peer(peer.name, peer.run, 10, None) for peer in peers]
    yield Job(f"{name}, less chance", lambda: it.select_features(X, y, k=30), others)
    frame = pd.DataFrame(X).astype("category")
    yield Job(
        f"{name}, less chance, categoricals", lambda: it.select_features(frame, y, k=30), others
    )


def interactions():
    X, y = table(10_000, 500, 3)
    single = it.rank_features(X, y).mutual_information.sort_index().to_numpy()

    def most_synergy(joint):
        """praznik gives I(A; B, Y), and synergy is that less I(A; Y) and I(A; B)."""
        pairs = it.mutual_information_matrix(X).to_numpy()
        return np.triu(joint.reshape(500, 500) - single[:, None] - pairs, 1).max()

    peers = praznik("jmiMatrix(X, Y)", X, y, 10, most_synergy)
    name = "Interactions, 10,000 × 500, 3 levels"
    yield Job(name, lambda: it.find_interactions(X, y, estimator="plugin").synergy[0], peers, True)
    others = [Peer(peer.name, peer.run, 10, None) for peer in peers]
    yield Job(f"{name}, less chance", lambda: it.find_interactions(X, y), others)


def ranking():
    X, y = table(100_000, 200, 8)
    peers = [
        Peer(
            "scikit-learn",
            lambda: mutual_info_classif(X, y, discrete_features=True) / math.log(2),
            40,
        ),
        *praznik("miScores(X, Y)", X, y, 1),
    ]
    for form, data in (("array", X), ("categoricals", pd.DataFrame(X).astype("category"))):
        yield Job(
            f"Ranking with p-values, 100,000 × 200, 8 levels, {form}",
            lambda data=data: it.rank_features(data, y).mutual_information.sort_index(),
            peers,
            True,
        )


def ranking_amounts():
    rng = np.random.default_rng(0)
    for rows, columns, digits in ((20_000, 50, 12), (200, 2000, 2)):
        X = rng.normal(size=(rows, columns)).round(digits)
        y = X[:, 0] + rng.normal(size=rows) > 0
        peer = Peer("scikit-learn", lambda X=X, y=y: mutual_info_classif(X, y), 40, None)
        name = f"Ranking with p-values, {rows:,} × {columns:,} floats of {digits} decimals"
        yield Job(name, lambda X=X, y=y: it.rank_features(X, y).score, [peer], True)


def jobs():
    yield all_pairs(10_000, 1000, 3, 30, 40)
    yield all_pairs(10_000, 500, 16, 5, 6)
    yield from selection()
    yield from interactions()
    yield from ranking()
    yield from ranking_amounts()
