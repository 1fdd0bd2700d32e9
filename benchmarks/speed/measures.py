"""Mutual information of one pair of columns."""

import math
import os
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd
import pyinform
from fast_select import calculate_mi_single_pair
from sklearn.metrics import mutual_info_score

import infotheory as it
from benchmarks.harness import Job, Peer


def related(rows, levels, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.integers(levels, size=rows)
    return x, np.where(rng.random(rows) < 0.3, x, rng.integers(levels, size=rows))


def by_hand(x, y, weights=None):
    """What a careful user writes in NumPy, for codes from 0."""
    columns = int(y.max()) + 1
    table = np.bincount(x * columns + y, weights, (int(x.max()) + 1) * columns).reshape(-1, columns)
    p = table / table.sum()
    q = np.outer(p.sum(axis=1), p.sum(axis=0))
    return (p[p > 0] * np.log2(p[p > 0] / q[p > 0])).sum()


def factorized(x, y):
    return by_hand(pd.factorize(x)[0], pd.factorize(y)[0])


def scikit_learn(x, y, target=None):
    return Peer("scikit-learn", lambda: mutual_info_score(x, y) / math.log(2), target)


def first_result(module, function):
    """A new process with an empty Numba cache, to its first result in nats."""
    code = f"import math, {module}; print({module}.{function})"
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"NUMBA_CACHE_DIR": cache}
        return float(subprocess.check_output([sys.executable, "-c", code], env=env))


def pair_job(name, x, y, peers, memory=False):
    return Job(name, lambda: it.mutual_information(x, y), peers, memory)


def small_alphabet(name, rows, target):
    x, y = related(rows, 10)
    peers = [
        Peer("`bincount` by hand", lambda: by_hand(x, y), target),
        Peer("fast-select", lambda: calculate_mi_single_pair(x, y, backend="cpu"), target),
        Peer("pyinform", lambda: pyinform.mutual_info(x, y), target),
        scikit_learn(x, y),
    ]
    return pair_job(name, x, y, peers, memory=rows > 1e6)


def jobs():
    yield small_alphabet("MI, 10 million int64 pairs, 10 levels", 10_000_000, 4)
    yield small_alphabet("MI, 1,000 pairs, warm", 1000, 1)

    x, y = related(2_000_000, 100_000)
    yield pair_job("MI, 2 million pairs, 100,000 levels", x, y, [scikit_learn(x, y, 10)], True)

    words = np.array([f"label {i}" for i in range(10)], object)
    for dtype in ("str", "object"):
        x, y = (pd.Series(words[codes], dtype=dtype) for codes in related(1_000_000, 10))
        peer = Peer("`factorize` and `bincount`", lambda x=x, y=y: factorized(x, y), 1)
        yield pair_job(f"MI, 1 million text pairs in pandas, dtype {dtype}", x, y, [peer])

    pair = "[0, 0, 1, 1, 2], [0, 1, 1, 1, 0]"
    peer = Peer(
        "scikit-learn", lambda: first_result("sklearn.metrics", f"mutual_info_score({pair})"), 5
    )
    yield Job(
        "A new process to its first result, with no compiled cache",
        lambda: first_result("infotheory", f"mutual_information({pair}, base=math.e)"),
        [peer],
    )
