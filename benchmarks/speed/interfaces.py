"""The same jobs through other containers and on other shapes, beside what a user would write."""

import math

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse, stats
from scipy.spatial.distance import jensenshannon
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import normalized_mutual_info_score

import infotheory as it
from benchmarks.harness import Job, Peer
from benchmarks.speed.measures import by_hand, factorized, related

ROWS = 2_000_000


def hand(run, tolerance=1e-9):
    return [Peer("by hand", run, 1, tolerance)]


def containers():
    x, y = related(ROWS, 10)
    words = np.array([f"label {i}" for i in range(10)])
    forms = {
        "uint8": (lambda c: c.astype("u1"), lambda a, b: by_hand(a.astype(int), b)),
        "booleans": (lambda c: c > 4, lambda a, b: by_hand(a.astype(int), b)),
        "floats": (lambda c: c / 4, factorized),
        "negative labels": (lambda c: c - 5, lambda a, b: by_hand(a - a.min(), b - b.min())),
        "huge labels": (lambda c: c * 10**17, factorized),
        "labels far apart": (lambda c: c * 10**4, factorized),
        "sorted": (np.sort, by_hand),
        "skewed": (lambda c: c * (np.arange(ROWS) % 1000 == 1), by_hand),
        "dates": (lambda c: c.astype("M8[D]").astype("M8[s]"), factorized),
        "NumPy text": (lambda c: words[c], factorized),
        "lists of integers": (np.ndarray.tolist, lambda a, b: by_hand(np.array(a), np.array(b))),
        "lists of text": (
            lambda c: words.astype(object)[c].tolist(),
            lambda a, b: factorized(np.array(a, object), np.array(b, object)),
        ),
        "pandas categoricals": (
            lambda c: pd.Series(pd.Categorical.from_codes(c, words)),
            lambda a, b: by_hand(a.cat.codes.to_numpy(int), b.cat.codes.to_numpy()),
        ),
        "pandas nullable, with gaps": (
            lambda c: pd.Series(c, dtype="Int64").where(c > 0),
            lambda a, b: by_hand(a.to_numpy(int, na_value=0), b.to_numpy(int, na_value=0)),
        ),
        "Polars text": (
            lambda c: pl.Series(words).gather(c),
            lambda a, b: by_hand(
                *(s.cast(pl.Categorical).to_physical().to_numpy() for s in (a, b))
            ),
        ),
    }
    for name, (convert, theirs) in forms.items():
        a, b = convert(x), convert(y)
        yield Job(
            f"MI, 2 million pairs: {name}",
            lambda a=a, b=b: it.mutual_information(a, b, missing="category"),
            hand(lambda a=a, b=b, theirs=theirs: theirs(a, b)),
        )


def entropy_by_hand(codes):
    return stats.entropy(np.bincount(codes), base=2)


def measures():
    x, y = related(ROWS, 10)
    z, weights = x[::-1].copy(), np.random.default_rng(0).random(ROWS)
    h = entropy_by_hand
    yield Job(
        "MI, 2 million pairs: weights",
        lambda: it.mutual_information(x, y, weights=weights),
        hand(lambda: by_hand(x, y, weights)),
    )
    yield Job(
        "MI, 2 million pairs: `given=`",
        lambda: it.mutual_information(x, y, given=z),
        hand(lambda: h(x * 10 + z) + h(y * 10 + z) - h(x * 100 + y * 10 + z) - h(z)),
    )
    a, b = related(ROWS, 1000)
    yield Job(
        "MI, 2 million pairs: 1,000 classes",
        lambda: it.mutual_information(a, b),
        hand(lambda: by_hand(a, b)),
    )
    yield Job("Entropy, 2 million", lambda: it.entropy(x), hand(lambda: h(x)))
    yield Job("Entropy, 1,000", lambda: it.entropy(x[:1000]), [Peer("SciPy", lambda: h(x[:1000]))])
    yield Job(
        "NMI, 2 million pairs",
        lambda: it.normalized_mutual_information(x, y),
        [Peer("scikit-learn", lambda: normalized_mutual_info_score(x, y), 1)],
    )
    frame = pd.DataFrame({"x": x, "y": y, "z": z})
    yield Job(
        "Joint of 3 columns, 2 million rows",
        lambda: it.JointDistribution.from_samples(frame).counts,
        [Peer("`value_counts`", lambda: frame.value_counts(sort=False).sort_index(), 1)],
    )
    yield Job(
        "`verify_gain`, 2 million rows, 1,000 branches",
        lambda: it.verify_gain(y, a).kl_divergence,
        [Peer("one route by hand", lambda: by_hand(y, a))],
    )
    p, q = np.random.default_rng(0).dirichlet(np.ones(ROWS), 2)
    peers = [Peer("SciPy", lambda: stats.entropy(p, q, base=2), 1)]
    yield Job("KL, 2 million probabilities", lambda: it.kl_divergence(p, q), peers)
    peers = [Peer("SciPy", lambda: jensenshannon(p, q, 2) ** 2, 1)]
    yield Job("Jensen–Shannon, 2 million probabilities", lambda: it.js_divergence(p, q), peers)
    peers = hand(lambda: -(p * np.log2(q)).sum())
    yield Job("Cross-entropy, 2 million probabilities", lambda: it.cross_entropy(p, q), peers)
    peers = [Peer("SciPy", lambda: stats.entropy(p, base=2), 1)]
    yield Job(
        "Entropy, 2 million probabilities",
        lambda: it.Distribution.from_probabilities(p).entropy(),
        peers,
    )
    peers = [Peer("pandas `qcut`", lambda: pd.qcut(weights, 50, labels=False), 1)]
    yield Job("`discretize`, 2 million floats", lambda: it.discretize(weights, bins=50), peers)


def ranking_job(name, X, y, numbers=None, **options):
    """On discrete columns the answers agree; on others scikit-learn has another estimator."""
    theirs = X if numbers is None else numbers
    peer = Peer(
        "scikit-learn",
        lambda: np.sort(mutual_info_classif(theirs, y, **options)) / math.log(2),
        1,
        1e-9 if options else None,
    )
    return Job(
        f"Ranking, {name}", lambda: np.sort(it.rank_features(X, y).mutual_information), [peer]
    )


def tables():
    rng, discrete = np.random.default_rng(0), {"discrete_features": True}
    yield ranking_job("60 × 20,000 floats", rng.normal(size=(60, 20_000)), np.arange(60) % 2)
    yield ranking_job(
        "60 × 20,000, 3 levels", rng.integers(3, size=(60, 20_000)), np.arange(60) % 2, **discrete
    )
    X, y = rng.integers(8, size=(100_000, 50)), rng.integers(1000, size=100_000)
    yield ranking_job("100,000 × 50, 1,000 classes", X, y, **discrete)
    yield ranking_job("100,000 × 50 text", pd.DataFrame(X).astype(str), y % 2, X, **discrete)
    yield ranking_job("100,000 × 20 floats", rng.normal(size=(100_000, 20)), y % 2)
    X = sparse.random_array((20_000, 5000), density=0.002, format="csc", rng=0).ceil().astype(int)
    yield ranking_job("20,000 × 5,000 sparse", X, y[:20_000] % 5, **discrete)


def jobs():
    yield from containers()
    yield from measures()
    yield from tables()
