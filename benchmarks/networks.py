"""How well the network functions recover known structure, and how often noise gives any.

    python -m benchmarks.networks [graphs] [blankets] [series] [noise]

The standard networks are read from INFOTHEORY_TEST_DATA. bnlearn is shown where it is installed.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import infotheory as it
from benchmarks import bnlearn

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from structures import blanket, f1, linked_series, random_network, skeleton, standard_networks

#: Nodes, rows and the most levels of the networks that are drawn.
DRAWN = [(20, 300, 3), (30, 1000, 2), (30, 1000, 5), (50, 2000, 4), (50, 20_000, 3), (80, 5000, 3)]
CURVED = (np.square, np.abs, np.tanh, lambda x: np.sin(2 * x), lambda x: np.exp(-(x**2)))
RUNS = 200


def networks():
    yield from standard_networks()
    for seed, (nodes, rows, levels) in enumerate(DRAWN, 100):
        yield (
            f"{nodes} nodes, {rows} rows, {levels} levels",
            *random_network(nodes, rows, levels, seed),
        )


def pairs(edges):
    return set(edges.iloc[:, :2].itertuples(index=False, name=None))


def all_blankets(rows):
    return {(node, member) for node in rows for member in it.markov_blanket(rows, node).index}


def graphs():
    """F1 of the skeleton."""
    scores = {}
    for name, rows, arcs in networks():
        found = {
            "bayesian_network": pairs(it.bayesian_network(rows)),
            "restarts=0": pairs(it.bayesian_network(rows, restarts=0)),
            "aracne_network": pairs(it.aracne_network(rows)),
            "chow_liu_tree": pairs(it.chow_liu_tree(rows)),
        }
        if bnlearn.available():
            found["bnlearn tabu"] = bnlearn.bnlearn(bnlearn.TABU, rows).answer
        scores[name] = {method: f1(skeleton(own), skeleton(arcs)) for method, own in found.items()}
    return pd.DataFrame(scores).T


def blankets():
    """F1 over the members of every node's blanket."""
    scores = {}
    for name, rows, arcs in networks():
        true = {(node, member) for node in rows for member in blanket(arcs, node)}
        scores[name] = {"markov_blanket": f1(all_blankets(rows), true)}
        if bnlearn.available():
            scores[name]["bnlearn iamb"] = f1(bnlearn.bnlearn(bnlearn.BLANKETS, rows).answer, true)
    return pd.DataFrame(scores).T


def series():
    """Mean F1 of (source, target, lag), and the share of runs with a false link."""
    designs = {
        "linear, gaussian": ((lambda x: x,), "gaussian"),
        "linear, auto": ((lambda x: x,), "auto"),
        "curved, gaussian": (CURVED, "gaussian"),
        "curved, auto": (CURVED, "auto"),
    }
    scores = {}
    for name, (shapes, estimator) in designs.items():
        runs = []
        for seed in range(40):
            values, true = linked_series(10, 2000, seed, shapes)
            links = it.transfer_entropy_network(values, estimator=estimator)
            found = set(zip(links.source, links.target, links.lag, strict=True))
            runs.append({"F1": f1(found, true), "any false": bool(found - true)})
        scores[name] = pd.DataFrame(runs).mean()
    return pd.DataFrame(scores).T


def autoregressive(rng, memory, shocks=None):
    from scipy.signal import lfilter

    shocks = rng.normal(size=(500, 5)) if shocks is None else shocks
    return lfilter([1], [1, -memory], shocks, axis=0)


def noise():
    """The share of runs with any result at all, where the target is 0.05."""
    tables = {
        "bits": lambda rng: rng.integers(2, size=(1000, 12)),
        "40 rows": lambda rng: rng.integers(3, size=(40, 12)),
        "rare": lambda rng: rng.random((1000, 12)) < 0.01,
        "15 levels": lambda rng: rng.integers(15, size=(400, 12)),
        "skewed numbers": lambda rng: rng.lognormal(size=(300, 12)),
    }
    searches = {
        "aracne_network": it.aracne_network,
        "bayesian_network": it.bayesian_network,
        "markov_blanket": lambda table: it.markov_blanket(table, 0),
        "find_multiplets": it.find_multiplets,
    }
    recordings = {
        "autoregressive": lambda rng: autoregressive(rng, 0.8),
        "random walks": lambda rng: autoregressive(rng, 1),
        "heavy tails": lambda rng: autoregressive(rng, 0.5, rng.standard_t(2, (500, 5))),
        "skewed": lambda rng: np.exp(0.6 * autoregressive(rng, 0.8)),
        "mostly zeros": lambda rng: rng.exponential(size=(500, 5)) * (rng.random((500, 5)) < 0.1),
        "sticky bits": lambda rng: (rng.random((500, 5)) < 0.2).cumsum(axis=0) % 2,
        "shared stimulus": lambda rng: rng.normal(size=(20, 50, 4)) + rng.normal(size=(50, 1)),
        "spikes, shared stimulus": lambda rng: rng.random((30, 40, 4)) < rng.random((40, 1)) ** 3,
    }

    def rate(search, draw):
        return np.mean([len(search(draw(np.random.default_rng(seed)))) > 0 for seed in range(RUNS)])

    def transfer(values):
        return it.transfer_entropy_network(values, lags=2, trials=values.ndim == 3)

    rates = {
        (function, name): rate(search, draw)
        for function, search in searches.items()
        for name, draw in tables.items()
    }
    for name, draw in recordings.items():
        rates["transfer_entropy_network", name] = rate(transfer, draw)
    return pd.Series(rates)


if __name__ == "__main__":
    for study in (graphs, blankets, series, noise):
        if study.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            print(study.__doc__, study().round(3).to_string(), sep="\n", end="\n\n", flush=True)
