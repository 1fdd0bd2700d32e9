"""The search over orders of the nodes (Teyssier and Koller, 2005).

In a given order each node takes its best family among the nodes before it, and no cycle can arise.
So only the order is searched, by annealing: each node in turn moves to a place that is drawn with
odds exp(gain / temperature).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner, kernel


class Choices(NamedTuple):
    """Every node's families, the best first. Each `starts` cuts a flat array into lists."""

    family_starts: Array
    gains: Array
    parent_starts: Array
    parents: Array
    child_starts: Array
    #: For each node, the nodes that have it in some family.
    children: Array


def best_families(choices: Choices, order: Array) -> Array:
    """The family that each node takes in `order`."""
    places = np.argsort(order)
    families = np.arange(len(choices.gains))
    child_of = np.arange(len(order)).repeat(np.diff(choices.family_starts))
    family_of = families.repeat(np.diff(choices.parent_starts))
    is_late = places[choices.parents] > places[child_of[family_of]]
    families[family_of[is_late]] = len(families)
    return np.asarray(np.minimum.reduceat(families, choices.family_starts[:-1]))


@inner
def _last_parent(choices: Choices, family: int, places: Array) -> int:
    """The place of a family's last parent, or -1 if it has none."""
    last = -1
    for k in range(choices.parent_starts[family], choices.parent_starts[family + 1]):
        last = max(last, places[choices.parents[k]])
    return last


@inner
def _best_gain(choices: Choices, child: int, places: Array) -> float:
    """The gain of the best family that precedes `child`. A required parent may leave it none."""
    for family in range(choices.family_starts[child], choices.family_starts[child + 1]):
        if _last_parent(choices, family, places) < places[child]:
            return float(choices.gains[family])
    return -math.inf


@inner
def _gains_by_slot(choices: Choices, node: int, places: Array, gains: Array) -> None:
    """The network's gain, up to a constant, with `node` put just before each place."""
    nodes = len(places)
    # Its own family improves as it moves later.
    gains[:] = -math.inf
    stop = nodes + 1
    for family in range(choices.family_starts[node], choices.family_starts[node + 1]):
        start = _last_parent(choices, family, places) + 1
        if start < stop:
            gains[start:stop] = choices.gains[family]
            stop = start
    # Each child loses it as a parent once it has moved past.
    own_place = places[node]
    for k in range(choices.child_starts[node], choices.child_starts[node + 1]):
        child = choices.children[k]
        places[node] = -1
        with_node = _best_gain(choices, child, places)
        places[node] = nodes
        loss = with_node - _best_gain(choices, child, places)
        if loss > 0:
            for slot in range(places[child] + 1, nodes + 1):
                gains[slot] -= loss
    places[node] = own_place


@inner
def _draw_slot(gains: Array, temperature: float, uniform: float) -> int:
    """A slot with odds exp(gain / temperature). It overwrites `gains`."""
    best = gains.max()
    total = 0.0
    odds = 0.0
    previous = math.nan
    for slot in range(len(gains)):
        if gains[slot] != previous:  # long runs of slots are alike
            previous = gains[slot]
            odds = math.exp((previous - best) / temperature)
        total += odds
        gains[slot] = total
    slot = 0
    while gains[slot] <= uniform * total:
        slot += 1
    return slot


def _annealing_seconds(choices: Choices, order: Array, temperatures: Array, *_: Any) -> float:
    return len(temperatures) * (1e-6 * len(order) ** 2 + 8e-6 * len(choices.parents))


@kernel(python_seconds=_annealing_seconds, compile_seconds=2)
def anneal(choices: Choices, order: Array, temperatures: Array, uniforms: Array) -> None:
    """Move every node of `order` once at each temperature. `uniforms` has a row for each."""
    places = np.empty(len(order), np.int64)
    for place in range(len(order)):
        places[order[place]] = place
    gains = np.empty(len(order) + 1)
    for sweep in range(len(temperatures)):
        for node in range(len(order)):
            _gains_by_slot(choices, node, places, gains)
            slot = _draw_slot(gains, temperatures[sweep], uniforms[sweep, node])
            old = places[node]
            new = slot - 1 if slot > old else slot
            step = 1 if new > old else -1
            for place in range(old, new, step):
                order[place] = order[place + step]
                places[order[place]] = place
            order[new] = node
            places[node] = new
