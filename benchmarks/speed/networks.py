"""Structure: Bayesian networks, blankets, networks of series, and groups of columns.

The peers answer with other methods, so benchmarks/networks.py compares how right the answers are.
"""

import functools
import importlib.util

import numpy as np

import infotheory as it
from benchmarks import bnlearn
from benchmarks.harness import Job, Peer
from benchmarks.networks import all_blankets, linked_series, random_network, standard_networks


def in_r(name, call, rows, target):
    run = functools.partial(bnlearn.bnlearn, call, rows)
    return [Peer(f"bnlearn {name}", run, target, None)] if bnlearn.available() else []


def graphs():
    drawn = ("50 drawn nodes", *random_network(50, 5000, 3, seed=0))
    for name, rows, _ in (*standard_networks(), drawn):
        if name in ("asia", "child"):  # too small to time
            continue
        for restarts, target in (0, 5), (2, None):
            search = functools.partial(it.bayesian_network, rows, restarts=restarts)
            peers = in_r("tabu", bnlearn.TABU, rows, target)
            yield Job(f"Bayesian network, {name}, restarts={restarts}", search, peers)
        peers = in_r("iamb", bnlearn.BLANKETS, rows, 2)
        yield Job(f"Every Markov blanket, {name}", functools.partial(all_blankets, rows), peers)


def pcmci(values):
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    return PCMCI(DataFrame(values), ParCorr()).run_pcmci(tau_min=1, tau_max=3)


def series():
    for count in (10, 100):
        values, _ = linked_series(count, 2000, seed=0)
        for estimator, target in ("gaussian", 10), ("auto", None):
            peers = []
            if count == 10 and importlib.util.find_spec("tigramite"):
                peers = [Peer("tigramite", functools.partial(pcmci, values), target, None)]
            search = functools.partial(it.transfer_entropy_network, values, estimator=estimator)
            yield Job(f"Transfer-entropy network, {count} × 2,000, {estimator}", search, peers)


def multiplets():
    rng = np.random.default_rng(0)
    mixed = rng.normal(size=(1000, 20)) @ rng.normal(size=(20, 20))
    for name, data in ("measurements", mixed), ("bits", mixed > 0):
        search = functools.partial(it.find_multiplets, data, sizes=[3, 4, 5])
        yield Job(f"Multiplets of 3 to 5, 1,000 × 20 {name}", search, [])


def jobs():
    yield from graphs()
    yield from series()
    yield from multiplets()
