"""Filling the cache of compiled kernels ahead of time, with one small job of each kind."""

import importlib.util
from typing import Any

import numpy as np

import infotheory as it
from infotheory._base.kernels import compiling
from infotheory._base.threads import thread_map

#: Enough rows for every job to take the route that it takes on large input.
_ROWS = 12_000


def compile_kernels() -> None:
    """Compile the library's loops for the usual types of column, and keep them in the cache.

    Nothing needs this: a loop is compiled when a job is large enough to repay it. Call it, or run
    ``infotheory compile``, while building an image or setting up CI, so that no later job waits.
    It takes about half a minute. The cache is beside the package, or in ``NUMBA_CACHE_DIR``.

    Returns
    -------
    None
        The loops also run compiled in this process from now on.

    Examples
    --------
    >>> compile_kernels()  # doctest: +SKIP
    """
    jobs = [_pairs, _distributions, _continuous, _tables]
    if importlib.util.find_spec("sklearn") is not None:
        jobs.append(_trees)
    with compiling("always"):
        thread_map(lambda job: job(np.random.default_rng(0)), jobs, 1, "Compiling")


def _pairs(rng: np.random.Generator) -> None:
    x, y, z = rng.integers(5, size=(3, 10 * _ROWS))
    it.mutual_information(x[:100], y[:100])
    for dtype in (np.int64, np.int32, np.int8, np.uint8):
        it.entropy(x.astype(dtype))
        it.mutual_information(x.astype(dtype), y.astype(dtype))
    it.mutual_information(x, y, given=z, estimator="chance")
    it.mutual_information(x, y, weights=rng.random(len(x)))
    it.local_mutual_information(x[:100], y[:100])
    for rows in (100, 1000):
        it.independence_test(x[:rows], rng.integers(40, size=rows), given=z[:rows])


def _distributions(rng: np.random.Generator) -> None:
    it.verify_gain(children=[[3, 1], [1, 3]])
    it.kl_divergence([0.5, 0.5], [0.25, 0.75])


def _continuous(rng: np.random.Generator) -> None:
    x, y, z = rng.normal(size=(3, 500))
    it.mutual_information(x, y, estimator="knn")
    it.mutual_information(x, y, given=z, estimator="knn")


def _tables(rng: np.random.Generator) -> None:
    import pandas as pd
    from scipy.sparse import csc_array

    codes = rng.integers(3, size=(_ROWS, 12))
    y = codes[:, 0] == codes[:, 1]
    floats = rng.normal(size=codes.shape)
    tables: list[Any] = [codes, floats, rng.integers(1000, size=codes.shape), csc_array(codes)]
    tables.append(pd.DataFrame(codes).astype("category"))
    for table in tables:
        it.rank_features(table, y)
    it.select_features(codes, y, k=6)
    it.find_interactions(codes, y, order=3)
    it.aracne_network(codes)
    it.bayesian_network(codes)


def _trees(rng: np.random.Generator) -> None:
    numbers = {"amount": rng.normal(size=200)}
    mixed = numbers | {"label": rng.choice(list("abc"), 200)}
    y = numbers["amount"] + rng.normal(size=200)
    for X in (numbers, mixed):
        it.TreeClassifier(ccp_alpha="cv").fit(X, y > 0).predict(X)
        it.TreeRegressor(ccp_alpha="cv").fit(X, y).predict(X)
