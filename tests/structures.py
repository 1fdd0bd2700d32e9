"""Networks and series whose true structure is known, and the scoring of what is found."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

STANDARD = ("asia", "child", "alarm", "andes")


def standard_networks():
    """Rows and arcs of the standard networks that are in INFOTHEORY_TEST_DATA/networks."""
    folder = Path(os.environ.get("INFOTHEORY_TEST_DATA", "."), "networks")
    for name in STANDARD:
        if (folder / f"{name}.csv.gz").exists():
            rows = pd.read_csv(folder / f"{name}.csv.gz", dtype=str, keep_default_na=False)
            arcs = pd.read_csv(folder / f"{name}.edges.csv", dtype=str)
            yield name, rows.astype("category"), set(zip(arcs.parent, arcs.child, strict=True))


def random_network(nodes, rows, most_levels, seed):
    """Each node has up to three earlier parents, and probabilities from a Dirichlet(½)."""
    rng = np.random.default_rng(seed)
    levels = rng.integers(2, most_levels + 1, nodes)
    values = np.zeros((nodes, rows), int)
    arcs = set()
    for child in range(nodes):
        parents = rng.choice(child, min(child, rng.choice(4, p=[0.1, 0.4, 0.35, 0.15])), False)
        strata = np.zeros(rows, int)
        for parent in parents:
            strata = strata * levels[parent] + values[parent]
            arcs.add((f"v{parent}", f"v{child}"))
        table = rng.dirichlet(np.full(levels[child], 0.5), levels[parents].prod())
        values[child] = (rng.random((rows, 1)) > table.cumsum(axis=1)[strata, :-1]).sum(axis=1)
    frame = pd.DataFrame({f"v{j}": values[j] for j in rng.permutation(nodes)})
    return frame.astype("category"), arcs


def linked_series(count, steps, seed, shapes=(lambda x: x,), lags=3):
    """Autoregressive series, each driven by up to two earlier ones, and (source, target, lag)."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(steps + 100, count))
    links = set()
    for target in range(count):
        for source in rng.choice(target, min(target, rng.choice([1, 1, 2])), False):
            lag = int(rng.integers(1, lags + 1))
            shape = shapes[rng.integers(len(shapes))]
            drive = shape(values[:-lag, source] / values[:, source].std())
            values[lag:, target] += rng.choice([-0.4, 0.4]) * (drive - drive.mean()) / drive.std()
            links.add((int(source), target, lag))
        memory = rng.uniform(0.2, 0.8)
        for step in range(1, len(values)):
            values[step, target] += memory * values[step - 1, target]
    return values[100:], links


def skeleton(arcs):
    return {frozenset(arc) for arc in arcs}


def blanket(arcs, node):
    children = {child for parent, child in arcs if parent == node}
    parents = {parent for parent, child in arcs if child == node or child in children}
    return (children | parents) - {node}


def f1(found, true):
    return 2 * len(found & true) / (len(found) + len(true)) if found or true else 1.0
