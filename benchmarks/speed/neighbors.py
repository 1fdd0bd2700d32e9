"""Mutual information of continuous variables, in nats."""

import math

import ennemi
import infomeasure
import numpy as np
from scipy.special import digamma, ndtri
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

import infotheory as it
from benchmarks.harness import Job, Peer


def ours(x, y, given=None):
    return lambda: it.mutual_information(x, y, given=given, estimator="knn", base=math.e)


def by_infomeasure(x, y, **given):
    options = {"approach": "ksg", "k": 3, "noise_level": 0, **given}
    return Peer("infomeasure", lambda: infomeasure.mutual_information(x, y, **options), 1, 0.01)


def by_gcmi_formula(x, y):
    rows = len(x)
    scores = ndtri((np.argsort(np.argsort([x, y])) + 1) / (rows + 1))
    bias = (digamma((rows - 1) / 2) - digamma((rows - 2) / 2)) / 2
    return -math.log(1 - np.corrcoef(scores)[0, 1] ** 2) / 2 - bias


def copula_jobs():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 1_000_000)).cumsum(axis=0)
    peer = Peer("gcmi's formula", lambda: by_gcmi_formula(x, y), 2, 1e-9)
    options = {"estimator": "copula", "base": math.e}
    yield Job("Copula, a million pairs", lambda: it.mutual_information(x, y, **options), [peer])

    columns = rng.normal(size=(500, 200))
    pairs = np.triu_indices(len(columns), 1)

    def matrix():
        return it.mutual_information_matrix(columns.T, **options).to_numpy()[pairs].sum()

    def loop():
        return sum(by_gcmi_formula(columns[i], columns[j]) for i, j in zip(*pairs, strict=True))

    yield Job("Copula, all pairs of 500 columns", matrix, [Peer("gcmi's formula", loop, 20, 1e-6)])


def jobs():
    yield from copula_jobs()
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 200_000))
    x, y, classes = a, 0.6 * a + 0.8 * b, np.digitize(a + b, [-1, 1])
    peer = Peer("scikit-learn", lambda: mutual_info_regression(x[:, None], y)[0], 8, 1e-5)
    yield Job("KSG, 200,000 scalar pairs", ours(x, y), [peer])
    peer = Peer("scikit-learn", lambda: mutual_info_classif(x[:, None], classes)[0], None, 1e-5)
    yield Job("Ross, 200,000 numbers against 3 classes", ours(x, classes), [peer])

    u, v, z = x[:50_000], y[:50_000], np.column_stack([0.6 * a + 0.8 * c, d])[:50_000]
    for given in (z[:, 0], z):
        by_ennemi = Peer("ennemi", lambda g=given: ennemi.estimate_mi(u, v, cond=g)[0, 0], 1, 1e-3)
        peers = [by_ennemi, by_infomeasure(u, v, cond=given)]
        yield Job(f"KSG, 50,000 scalar pairs given {given.ndim}-D", ours(u, v, given), peers)
    pair = np.column_stack([u, v])
    yield Job("KSG, 50,000 pairs of 2-D points", ours(pair, z), [by_infomeasure(pair, z)])
