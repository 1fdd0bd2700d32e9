"""The scan's steps for a target of amounts: a node's residuals, and the cuts that explain most.

Each node is centered on its own mean. Sums of residuals then lose no digits to an offset, whether
the whole target has it or only this node. They add up to 0, so a cut with the sum S and the weight
L on its left, and the weight R on its right, lowers the sum of squares by S² (L + R) / (L R).
"""

import math
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.trees.layout import (
    LEFT,
    MISSING,
    NO_BRANCH,
    NUMBERS,
    RANK_SHIFT,
    RIGHT,
    ROW,
    TIE,
    Rows,
    Rules,
)
from infotheory.trees.stand_ins import inner_or
from infotheory.trees.thresholds import differ, find_thresholds_at_once


def _center_at_once(node: Any, rows: Rows, residuals: Array) -> None:
    span = slice(node["start"], node["stop"])
    amounts = rows.amounts[span]
    weights = rows.weights[span] if len(rows.weights) else np.ones(len(amounts))
    # Running sums add in the order of the compiled loop, so both round alike.
    weight = weights.cumsum()[-1]
    rough = amounts[0] + (weights * (amounts - amounts[0])).cumsum()[-1] / weight
    rest = (weights * (amounts - rough)).cumsum()[-1] / weight
    deviations = amounts - rough - rest
    residuals[span] = weights * deviations
    node["weight"] = weight
    node["mean"] = rough + rest
    node["squares"] = (residuals[span] * deviations).cumsum()[-1]


@inner_or(_center_at_once)
def center(node: Any, rows: Rows, residuals: Array) -> None:
    """Note the node's weight, mean and sum of squares, and each row's weighted residual.

    The mean is found as a rough one and a rest, which together have more digits than one float.
    """
    amounts, weights = rows.amounts, rows.weights
    start, stop = np.uint64(node["start"]), np.uint64(node["stop"])
    weight = 0.0
    total = 0.0
    for position in range(start, stop):
        share = weights[position] if len(weights) else 1.0
        weight += share
        total += share * (amounts[position] - amounts[start])
    rough = amounts[start] + total / weight
    total = 0.0
    for position in range(start, stop):
        share = weights[position] if len(weights) else 1.0
        total += share * (amounts[position] - rough)
    rest = total / weight
    squares = 0.0
    for position in range(start, stop):
        share = weights[position] if len(weights) else 1.0
        deviation = amounts[position] - rough - rest
        residuals[position] = share * deviation
        squares += share * deviation * deviation
    node["weight"] = weight
    node["mean"] = rough + rest
    node["squares"] = squares


def _find_mean_shifts_at_once(
    entries: Array,
    kinds: Array,
    node: Any,
    rows: Rows,
    residuals: Array,
    rules: Rules,
    candidates: Array,
) -> None:
    def purities(positions: Array) -> tuple[Array, Array]:
        moved = positions[:, :-1]
        weights = rows.weights[moved] if len(rows.weights) else np.ones(moved.shape)
        left = weights.cumsum(axis=1)
        spread = left * (node["weight"] - left)
        explained = residuals[moved].cumsum(axis=1) ** 2 * node["weight"] / spread
        return np.where(spread > 0, explained, -math.inf), left

    find_thresholds_at_once(entries, kinds, node, purities, rules, candidates)


@inner_or(_find_mean_shifts_at_once)
def find_mean_shifts(
    entries: Array,
    kinds: Array,
    node: Any,
    rows: Rows,
    residuals: Array,
    rules: Rules,
    candidates: Array,
) -> None:
    """Write each column's best threshold in `candidates`, unless it cannot beat an earlier one."""
    weights = rows.weights
    size = node["stop"] - node["start"]
    weight = node["weight"]
    least_weight = rules.min_weight - TIE * weight
    to_beat = -math.inf
    for feature in range(len(entries)):
        if to_beat >= node["squares"]:
            break  # nothing is left to explain, as soon happens in the many nodes of two rows
        column = entries[feature, node["start"] : node["stop"]]
        if kinds[feature] != NUMBERS or not differ(column[0], column[size - 1]):
            continue
        known = size
        while column[known - 1] >> RANK_SHIFT == MISSING:
            known -= 1

        for missing_left in range(2 if known < size else 1):
            # Start with nothing on the left, or with the missing numbers.
            moved = size - known if missing_left else 0
            left = 0.0
            total = 0.0
            for i in range(size - moved, size):
                left += weights[column[i] & ROW] if len(weights) else 1.0
                total += residuals[column[i] & ROW]

            # Nearly every cut fails the first test, which is multiplied out to need no division.
            cut = 0
            gain = 0.0
            bar = to_beat / weight
            for i in range(min(known - missing_left, size - moved - rules.min_leaf)):
                entry = column[np.uint64(i)]
                left += weights[entry & ROW] if len(weights) else 1.0
                total += residuals[entry & ROW]
                spread = left * (weight - left)
                if (
                    total * total > bar * spread
                    and differ(entry, column[np.uint64(i + 1)])
                    and spread > 0
                    and i + 1 + moved >= rules.min_leaf
                    and left >= least_weight
                    and weight - left >= least_weight
                ):
                    gain = total * total * weight / spread
                    to_beat = gain + node["tolerance"]
                    bar = to_beat / weight
                    cut = i + 1

            if cut:
                candidate = candidates[feature]
                candidate["gain"] = gain
                candidate["cut"] = cut
                candidate["missing_branch"] = LEFT if missing_left else RIGHT
                if known == size:
                    candidate["missing_branch"] = NO_BRANCH
