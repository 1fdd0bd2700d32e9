"""Supervised bins: the splits of one column that shorten the description of a class."""

import math

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.formulas import count_log_count
from infotheory.data.columns import Column
from infotheory.trees.features import fit_floats, midpoints
from infotheory.trees.growing import Growth, Training
from infotheory.trees.scan import grow_nodes


def description_length_cuts(values: Array, classes: Array) -> Array:
    """The sorted cuts of Fayyad and Irani (1993), for numbers or dates and class codes from 0."""
    labels = list(range(classes.max(initial=0) + 1))
    training = Training.prepare({"x": Column(values)}, (classes, labels), None, 1)
    ranked, y, table = training.ranked, training.y, count_log_count(len(values))
    rules = Growth().rules(len(labels), len(y), len(y))
    cuts, pending = [], [(0, len(y), 0)]
    while pending:
        node = pending.pop()
        found = grow_nodes(ranked.entries, ranked.kinds, y, np.empty(0), table, rules, node, 0)
        records = found[0].reshape(-1, 10)  # with no budget: the node, and any children unsplit
        if len(records) == 1:
            continue
        spans = [(int(start), int(stop), 0) for start, stop in records[:, :2]]
        n, entropies = np.diff(records[:, :2])[:, 0], records[:, 9]
        k = [len(np.unique(y[ranked.entries[-1, start:stop]])) for start, stop, _ in spans]
        signs = np.array([1, -1, -1])
        cost = math.log(n[0] - 1) + math.log(3 ** k[0] - 2) - signs @ (k * entropies)
        if signs @ (n * entropies) > cost:
            cuts.append(records[0, 4:6])
            pending += spans[1:]
    below, above = np.array(cuts, np.int64).reshape(-1, 2).T
    return np.sort(midpoints(values[below], values[above], not fit_floats(values)))
