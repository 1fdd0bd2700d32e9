"""Whole processes: the command, and the first large job with and without compiled kernels."""

import os
import subprocess
import sys
import tempfile

from benchmarks.harness import Job, Peer

SCRIPT = """
import pandas as pd
from sklearn.feature_selection import mutual_info_classif
heart = pd.read_csv("examples/heart.csv").dropna()
print(mutual_info_classif(pd.get_dummies(heart.drop(columns="disease")), heart["disease"]))
"""
FIRST = {
    "MI of 10 million pairs": "x = np.arange(10**7) % 9; it.mutual_information(x, x)",
    "ranking of 100,000 × 20 floats": "X = np.random.rand(10**5, 20); it.rank_features(X, X[:, 0])",
    "tree on 1,000 × 20": "X = np.random.rand(1000, 20); it.TreeClassifier().fit(X, X[:, 0] > 0.5)",
}


def python(*arguments, **env):
    subprocess.check_output([sys.executable, *arguments], env=os.environ | env)


def uncached(code):
    with tempfile.TemporaryDirectory() as cache:
        python("-c", code, NUMBA_CACHE_DIR=cache)


def jobs():
    yield Job("`infotheory --help`", lambda: python("-m", "infotheory", "--help"), [])
    rank = ["-m", "infotheory", "rank", "examples/heart.csv", "-t", "disease"]
    peer = Peer("a scikit-learn script", lambda: python("-c", SCRIPT), None, None)
    yield Job("`infotheory rank` on the heart table", lambda: python(*rank), [peer])
    for name, job in FIRST.items():
        code = f"import numpy as np, infotheory as it; {job}"
        yield Job(f"New process, {name}: first ever", lambda code=code: uncached(code), [])
        yield Job(f"New process, {name}: later", lambda code=code: python("-c", code), [])
