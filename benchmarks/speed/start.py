"""Whole scripts, from start to exit: with an empty cache of kernels, and then with its own."""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks.harness import Job, Peer, Timed

PRELUDE = "import numpy as np\nrng = np.random.default_rng(0)\n"
BY_HAND = """
def information(x, y):
    p = np.bincount(x * 10 + y, minlength=100).reshape(10, 10) / len(x)
    q = np.outer(p.sum(1), p.sum(0))
    return (p[p > 0] * np.log2(p[p > 0] / q[p > 0])).sum()
"""
HEART = """
import pandas as pd
X = pd.read_csv("examples/heart.csv")
y = X.pop("disease")
"""
GRID_SEARCH = """
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
X = pd.get_dummies(X)
tree = DecisionTreeClassifier(criterion="entropy")
GridSearchCV(tree, {"ccp_alpha": tree.cost_complexity_pruning_path(X, y).ccp_alphas}).fit(X, y)
"""
RANK = "from sklearn.feature_selection import mutual_info_classif as rank\n"


def floats(rows, columns):
    return (
        f"X = rng.normal(size=({rows}, {columns}))\n"
        f"y = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size={rows}) > 0\n"
    )


def scripts():
    """Each script's name, its data, our lines, the peer's name and the peer's lines."""
    for rows in (100, 3_000_000, 10_000_000):
        data = f"x, y = rng.integers(10, size=(2, {rows}))\n"
        theirs = BY_HAND + "information(x, y)"
        yield f"MI of {rows:,} pairs", data, "it.mutual_information(x, y)", "NumPy", theirs
    data = "pairs = rng.integers(10, size=(600, 2, 3000))\n"
    ours = "[it.mutual_information(x, y) for x, y in pairs]"
    theirs = BY_HAND + "[information(x, y) for x, y in pairs]"
    yield "600 MIs of 3,000 pairs", data, ours, "NumPy", theirs
    ours = 'it.TreeClassifier(ccp_alpha="cv").fit(X, y)'
    yield "The pruned heart tree", HEART, ours, "scikit-learn", GRID_SEARCH
    for rows, columns in ((100, 5), (2000, 15), (10_000, 20), (60_000, 25)):
        theirs = (
            "from sklearn.tree import DecisionTreeClassifier as Tree\n"
            'Tree(criterion="entropy").fit(X, y)'
        )
        name = f"A tree on {rows:,} × {columns}"
        yield name, floats(rows, columns), "it.TreeClassifier().fit(X, y)", "scikit-learn", theirs
    for rows, columns in ((100, 5), (5000, 30), (100_000, 20)):
        name = f"Ranking {rows:,} × {columns} floats"
        theirs = RANK + "rank(X, y)"
        yield name, floats(rows, columns), "it.rank_features(X, y)", "scikit-learn", theirs
    for rows, columns in ((1000, 10), (10_000, 60)):
        data = f"X = rng.integers(4, size=({rows}, {columns}))\n"
        theirs = (
            "from itertools import combinations\n"
            "from sklearn.metrics import mutual_info_score\n"
            "[mutual_info_score(a, b) for a, b in combinations(X.T, 2)]"
        )
        name = f"All pairs of {rows:,} × {columns}"
        yield name, data, "it.mutual_information_matrix(X)", "scikit-learn", theirs
    for rows in (100, 8000, 300_000):
        data = f"x = rng.normal(size={rows})\ny = x + rng.normal(size={rows})\n"
        theirs = (
            "from sklearn.feature_selection import mutual_info_regression\n"
            "mutual_info_regression(x[:, None], y)"
        )
        ours = 'it.mutual_information(x, y, estimator="knn")'
        yield f'`"knn"` on {rows:,} pairs', data, ours, "scikit-learn", theirs
    data = "x, y = rng.integers(5, size=(2, 10_000))\n"
    theirs = (
        "from scipy.stats import chi2_contingency, contingency\n"
        "chi2_contingency(contingency.crosstab(x, y).count)"
    )
    yield "A test on 10,000 pairs", data, "it.independence_test(x, y)", "SciPy", theirs


def python(*arguments, **environment):
    start = time.perf_counter()
    subprocess.check_output([sys.executable, *arguments], env=os.environ | environment)
    return time.perf_counter() - start


def first_and_later(name, arguments, peer_name, peer_code):
    """Two jobs. The first run is the better of two, each with an empty cache."""
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:

        def best(*caches):
            return Timed(None, min(python(*arguments, NUMBA_CACHE_DIR=c) for c in caches))

        peer_times = []

        def peer():
            peer_times[:] = peer_times or [python("-c", peer_code) for _ in range(2)]
            return Timed(None, min(peer_times))

        # At most 1.5 times bare NumPy's time; beside a library, twice at first and 1.25 later.
        first, later = (1 / 1.5, 1 / 1.5) if peer_name == "NumPy" else (1 / 2, 1 / 1.25)
        for when, caches, target in (
            ("first run", (one, other), first),
            ("later", (one, one), later),
        ):
            peers = [Peer(peer_name, peer, round(target, 2), None)]
            yield Job(f"{name}: {when}", lambda caches=caches: best(*caches), peers)


def jobs():
    for name, data, ours, peer_name, theirs in scripts():
        code = f"{PRELUDE}import infotheory as it\n{data}{ours}"
        yield from first_and_later(name, ["-c", code], peer_name, PRELUDE + data + theirs)
    rank = ["-m", "infotheory", "rank", "examples/heart.csv", "-t", "disease"]
    theirs = HEART + RANK + "X = pd.get_dummies(X).fillna(0)\nrank(X, y)"
    yield from first_and_later("`infotheory rank` on heart", rank, "scikit-learn", theirs)
    tree = ["-m", "infotheory", "tree", "examples/heart.csv", "-t", "disease"]
    yield from first_and_later(
        "`infotheory tree` on heart", tree, "scikit-learn", HEART + GRID_SEARCH
    )
