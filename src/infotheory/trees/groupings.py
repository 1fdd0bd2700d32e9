"""The best grouping of a column's categories into branches.

All of it works on a table of *counts*, with a line for each level in the node, or for each branch.
A line starts with its *sums*: the weight of each class that is present, or the one sum of residuals
of amounts. Then come its weight and its number of rows.

To keep compiling short, arrays are made in few places and shapes, and calls are not nested deeply:
Numba optimizes a function again within each of its callers.
"""

import math
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner
from infotheory.trees.impurities import ENTROPY, VARIANCE, entropy_term, purity, term
from infotheory.trees.layout import FEW_LEVELS, RANK_SHIFT, ROW, TIE, Rows, Rules
from infotheory.trees.stand_ins import inner_or
from infotheory.trees.thresholds import differ

#: Where a line of counts has its weight and its number of rows, and how many such places follow
#: its sums.
_WEIGHT = -2
_ROWS = -1
_TOTALS = 2
#: With over two classes, levels are ordered by each of this many of the largest classes, and the
#: best grouping is then refined this many times.
_STARTS = 4
_REFINEMENTS = 3
#: Moves from one side to the other that visit every grouping of up to `FEW_LEVELS` levels in two,
#: with the first level on the left (a Gray code). Those for fewer levels are its first ones.
_EVERY_GROUPING = np.array(
    [(step & -step).bit_length() for step in range(1, 2 ** (FEW_LEVELS - 1))]
)


def _count_levels_at_once(
    column: Array, node: Any, rows: Rows, tallies: Array | None, residuals: Array | None
) -> Array:
    positions = column & ROW
    levels = np.zeros(len(column), np.int64)
    differ(column[:-1], column[1:]).cumsum(out=levels[1:])
    weights = rows.weights[positions] if len(rows.weights) else None
    width = (1 if tallies is None else node["classes"]) + _TOTALS
    counts = np.zeros((levels[-1] + 1, width))
    if tallies is not None:
        cells = levels * width + tallies["slot"][rows.classes[positions]]
        counts.ravel()[:] = np.bincount(cells, weights, counts.size)
    if residuals is not None:
        counts[:, 0] = np.bincount(levels, residuals[positions])
    counts[:, _WEIGHT] = np.bincount(levels, weights)
    counts[:, _ROWS] = np.bincount(levels)
    return counts


@inner_or(_count_levels_at_once)
def count_levels(
    column: Array, node: Any, rows: Rows, tallies: Array | None, residuals: Array | None
) -> Array:
    """The counts of a node's levels, from its entries in one column."""
    codes, weights = rows.classes, rows.weights
    levels = 1
    for i in range(1, len(column)):
        levels += differ(column[i - 1], column[i])
    sums = 1 if tallies is None else node["classes"]
    counts = np.zeros((levels, sums + _TOTALS))
    level = -1
    start = 0
    while start < len(column):
        level += 1
        weight = 0.0
        stop = start
        while stop < len(column) and not differ(column[start], column[np.uint64(stop)]):
            position = column[np.uint64(stop)] & ROW
            share = weights[position] if len(weights) else 1.0
            if tallies is not None:
                counts[level, tallies[codes[position]]["slot"]] += share
            if residuals is not None:
                counts[level, 0] += residuals[position]
            weight += share
            stop += 1
        counts[level, _WEIGHT] = weight
        counts[level, _ROWS] = stop - start
        start = stop
    return counts


@inner
def _pool(counts: Array, grouping: Array, sides: Array) -> None:
    """Write the counts of the two `sides`, from those of the levels."""
    for slot in range(counts.shape[1]):
        sides[0, slot] = 0.0
        sides[1, slot] = 0.0
    for level in range(len(counts)):
        for slot in range(counts.shape[1]):
            sides[grouping[level], slot] += counts[level, slot]


@inner
def _allowed_purity(branches: Array, impurity: int, rules: Rules, table: Array) -> float:
    """The total purity of the branches, or -inf if one is too small."""
    total = 0.0
    for line in range(len(branches)):
        weight = branches[line, _WEIGHT]
        if branches[line, _ROWS] < rules.min_leaf or weight <= rules.min_weight * (1 - TIE):
            return -math.inf
        terms = 0.0
        for slot in range(branches.shape[1] - _TOTALS):
            terms += term(branches[line, slot], impurity, table)
        total += purity(terms, weight, impurity, table)
    return total


def _order_by_mean_at_once(counts: Array, scores: Array, order: Array) -> None:
    totals = (counts[:, : len(scores)] * scores).cumsum(axis=1)[:, -1]  # adds in the loop's order
    order[:] = (totals / counts[:, _WEIGHT]).argsort(kind="stable")


@inner_or(_order_by_mean_at_once)
def order_by_mean(counts: Array, scores: Array, order: Array) -> None:
    """Write the levels in `order` of the mean of their sums, each sum having a score.

    It is a Shell sort, with ties going by level. Numba's own `argsort` takes seconds to compile.
    """
    means = np.zeros((1, len(counts)))[0]
    for level in range(len(counts)):
        for slot in range(len(scores)):
            means[level] += scores[slot] * counts[level, slot]
        means[level] /= counts[level, _WEIGHT]
        order[level] = level
    gap = 1
    while 3 * gap + 1 < len(order):  # Knuth's gaps: 1, 4, 13, 40, ...
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(order)):
            level = order[i]
            place = i
            while place >= gap:
                other = order[place - gap]
                if means[other] < means[level] or (means[other] == means[level] and other < level):
                    break
                order[place] = other
                place -= gap
            order[place] = level
        gap //= 3


@inner
def _next_scores(attempt: int, starts: int, sides: Array, scores: Array) -> None:
    """Score the classes for one more ordering of the levels. `sides` has the best grouping yet."""
    for slot in range(len(scores)):
        if attempt < starts:  # 1 for the class that has `attempt` larger ones before it
            own = sides[0, slot] + sides[1, slot]
            larger = 0
            for other in range(len(scores)):
                size = sides[0, other] + sides[1, other]
                larger += size > own or (size == own and other < slot)
                if larger > attempt:
                    break
            scores[slot] = 1.0 if larger == attempt else 0.0
        else:  # half a row keeps the log odds finite
            scores[slot] = math.log((sides[0, slot] + 0.5) / (sides[1, slot] + 0.5))


@inner
def best_grouping(counts: Array, grouping: Array, node: Any, rules: Rules, table: Array) -> Array:
    """Write each level's branch in `grouping`, the first's being 0, and give the branches' counts.

    With amounts or two classes, the best grouping cuts the levels in order of their mean, or of one
    class's share (Breiman et al., 1984). With more classes and many levels, that is tried for the
    largest classes, and then levels are reordered by how much better each fits one branch than the
    other (Chou, 1991). If no split is allowed, the second branch is empty.
    """
    levels = len(counts)
    if rules.multiway:
        for level in range(levels):
            grouping[level] = level
        return counts

    sums = counts.shape[1] - _TOTALS
    sides = np.zeros((2, counts.shape[1]))
    scores = np.zeros((1, sums))[0]
    order_is_exact = sums <= 2 and rules.min_leaf + rules.min_weight <= 1
    tries_all = levels <= 3 or (levels <= FEW_LEVELS and not order_is_exact)
    starts = 1
    attempts = 1
    if sums > 2 and not tries_all:
        starts = sums if sums < _STARTS else _STARTS
        attempts = starts + _REFINEMENTS
    moves = np.empty((1 << (levels - 1)) - 1 if tries_all else levels, np.int64)
    trial = np.empty(levels, np.int64)
    for level in range(levels):
        grouping[level] = 0

    best = -math.inf
    for attempt in range(attempts):
        if tries_all:
            for step in range(len(moves)):
                moves[step] = _EVERY_GROUPING[step]
        else:
            _pool(counts, grouping, sides)
            _next_scores(attempt, starts, sides, scores)
            order_by_mean(counts, scores, moves)

        # With all levels on the left, move those in `moves` to the other side in turn.
        for level in range(levels):
            trial[level] = 0
        _pool(counts, trial, sides)
        best_moves = 0
        for step in range(len(moves)):
            level = moves[step]
            side = trial[level]
            for slot in range(counts.shape[1]):
                sides[side, slot] -= counts[level, slot]
                sides[1 - side, slot] += counts[level, slot]
            trial[level] = 1 - side
            score = _allowed_purity(sides, rules.impurity, rules, table)
            if score > best + node["tolerance"]:
                best = score
                best_moves = step + 1
        if best_moves:
            for level in range(levels):
                grouping[level] = 0
            for step in range(best_moves):
                grouping[moves[step]] ^= 1

    first = grouping[0]
    for level in range(levels):
        grouping[level] ^= first
    _pool(counts, grouping, sides)
    return sides


@inner
def _cost(branches: Array, grouping: Array, entropy: float, rules: Rules) -> float:
    """The nats that it takes to state a split, in a node whose classes have this `entropy`."""
    cost = 0.0
    if rules.multiway and rules.impurity == VARIANCE:  # a nat for each free mean
        cost = len(branches) - 1.0
    elif rules.multiway:  # each branch states its rows' classes, or a nat for each free share
        free_shares = branches.shape[1] - _TOTALS - 1.0
        for branch in range(len(branches)):
            stated = branches[branch, _ROWS] * entropy
            cost += stated if stated < free_shares else free_shares
    else:  # how many levels go right, and which: ln (levels + 1) + ln C(levels, right)
        levels = len(grouping)
        cost = math.log(levels + 1.0)
        right = 0
        for level in range(levels):
            if grouping[level]:
                cost += math.log((levels - right) / (right + 1))
                right += 1
    return cost


@inner
def score_grouping(
    branches: Array,
    grouping: Array,
    charged: bool,
    node: Any,
    rules: Rules,
    table: Array,
    candidate: Any,
) -> None:
    """Write the gain of these `branches` in `candidate`, if they are allowed and cover any charge.

    A `charged` split loses the share of its information that it takes to state it, which leaves
    nothing for an identifier.
    """
    gain = _allowed_purity(branches, rules.impurity, rules, table) - node["purity"]
    if gain == -math.inf:
        return
    weight = node["weight"]
    split_entropy = entropy_term(weight, table)
    for branch in range(len(branches)):
        split_entropy -= entropy_term(branches[branch, _WEIGHT], table)
    if charged:
        rows = node["stop"] - node["start"]
        entropy = 0.0
        if rules.impurity == VARIANCE:
            # Half the share explained is the Gaussian information of a weak split, and stays
            # finite for a perfect one. No split tells more than its own entropy.
            information = gain / node["squares"] / 2 * weight
            information = information if information < split_entropy else split_entropy
        else:
            entropy = entropy_term(weight, table)
            for slot in range(branches.shape[1] - _TOTALS):
                total = 0.0
                for branch in range(len(branches)):
                    total += branches[branch, slot]
                entropy -= entropy_term(total, table)
            by_entropy: Any = np.int64(ENTROPY)  # Numba would compile again for a bare constant
            information = entropy + _allowed_purity(branches, by_entropy, rules, table)
        information *= rows / weight
        cost = _cost(branches, grouping, entropy / weight, rules)
        if information <= cost * (1 + 1e-9):  # equal but for rounding
            return
        gain *= 1 - cost / information
    candidate["gain"] = gain
    candidate["split_entropy"] = split_entropy


@inner
def apply_grouping(
    column: Array, grouping: Array, node: Any, routes: Array, branches: Array
) -> int:
    """Note each level's branch in `routes` and each row's in `branches`; count the levels."""
    level = -1
    for i in range(len(column)):
        if i == 0 or differ(column[i - 1], column[i]):
            level += 1
            route = routes[level]
            route["start"] = node["start"]
            route["depth"] = node["depth"]
            route["level"] = column[i] >> RANK_SHIFT
            route["branch"] = grouping[level]
        branches[column[i] & ROW] = grouping[level]
    return level + 1
