"""Supervised bins: the splits of one column that shorten the description of a class."""

import math

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column
from infotheory.trees.features import fit_floats, midpoints
from infotheory.trees.growing import Grower, Growth, Training, spans_of


def description_length_cuts(values: Array, classes: Array) -> Array:
    """The sorted cuts of Fayyad and Irani (1993), for numbers or dates and class codes from 0."""
    labels = list(range(classes.max(initial=0) + 1))
    training = Training.prepare({"x": Column(values)}, (classes, labels), None, 1)
    grower = Grower(training, Growth())
    below, above = [], []
    pending = [grower.root]
    while pending:
        nodes, _ = grower.split(pending.pop(), budget=0)  # one split only
        if len(nodes) > 1 and _shortens_description(nodes):
            below.append(nodes[0]["below"])
            above.append(nodes[0]["above"])
            pending += spans_of(nodes[1:])
    return np.sort(midpoints(values[below], values[above], not fit_floats(values)))


def _shortens_description(nodes: Array) -> bool:
    """Whether the split of the first node into the other two gains more nats than it costs."""
    rows = nodes["stop"] - nodes["start"]
    entropies = -nodes["purity"] / rows
    gain = nodes["purity"][1:].sum() - nodes["purity"][0]
    class_codes = nodes["classes"] * entropies
    cost = math.log(rows[0] - 1) + math.log(3 ** int(nodes["classes"][0]) - 2)
    cost += class_codes[1:].sum() - class_codes[0]
    return bool(gain > cost)
