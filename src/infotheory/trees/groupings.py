"""The best grouping of a column's categories into branches.

All of it works on a table of *counts*, with a line for each level in the node, or for each branch.
A line holds the weight of each class that is present, and last the number of rows.

Constants are passed as ``np.int64``, since Numba would compile a function again for each bare one.
"""

import math
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner
from infotheory.trees.impurities import ENTROPY, entropy_term, purity, term
from infotheory.trees.layout import FEW_LEVELS, RANK_SHIFT, ROW, Rows, Rules
from infotheory.trees.stand_ins import inner_or
from infotheory.trees.thresholds import differ

#: Where a line of counts has its number of rows.
_ROWS = -1
#: With over two classes, levels are ordered by each of this many of the largest classes, and the
#: best grouping is then refined this many times.
_STARTS = 4
_REFINEMENTS = 3


def _count_levels_at_once(column: Array, rows: Rows, tallies: Array, classes: int) -> Array:
    positions = column & ROW
    levels = np.zeros(len(column), np.int64)
    differ(column[:-1], column[1:]).cumsum(out=levels[1:])
    cells = levels * (classes + 1) + tallies["slot"][rows.classes[positions]]
    weights = rows.weights[positions] if len(rows.weights) else None
    counts = np.bincount(cells, weights, (levels[-1] + 1) * (classes + 1))
    counts = counts.astype(float).reshape(-1, classes + 1)
    counts[:, _ROWS] = np.bincount(levels)
    return counts


@inner_or(_count_levels_at_once)
def count_levels(column: Array, rows: Rows, tallies: Array, classes: int) -> Array:
    """The counts of a node's levels, from its entries in one column."""
    codes, weights = rows.classes, rows.weights
    levels = 1
    for i in range(1, len(column)):
        levels += differ(column[i - 1], column[i])
    counts = np.zeros((levels, classes + 1))
    level = 0
    for i in range(len(column)):
        level += i > 0 and differ(column[i - 1], column[i])
        position = column[i] & ROW
        slot = tallies[codes[position]]["slot"]
        counts[level, slot] += weights[position] if len(weights) else 1.0
        counts[level, classes] += 1
    return counts


@inner
def _pooled(counts: Array, grouping: Array, branches: int | np.int64) -> Array:
    """The counts of the branches, from those of the levels."""
    pooled = np.zeros((branches, counts.shape[1]))
    for level in range(len(counts)):
        for slot in range(counts.shape[1]):
            pooled[grouping[level], slot] += counts[level, slot]
    return pooled


@inner
def _weight(counts: Array, line: int | np.int64) -> float:
    weight = 0.0
    for slot in range(counts.shape[1] - 1):
        weight += counts[line, slot]
    return weight


@inner
def _total_purity(counts: Array, impurity: int, table: Array) -> float:
    total = 0.0
    for line in range(len(counts)):
        terms = 0.0
        weight = 0.0
        for slot in range(counts.shape[1] - 1):
            terms += term(counts[line, slot], impurity, table)
            weight += counts[line, slot]
        total += purity(terms, weight, impurity, table)
    return total


@inner
def _large_enough(branches: Array, rules: Rules, tolerance: float) -> bool:
    for branch in range(len(branches)):
        if branches[branch, _ROWS] < rules.min_leaf:
            return False
        if rules.min_weight > 0 and _weight(branches, branch) < rules.min_weight - tolerance:
            return False
    return True


@inner
def _try_moves(
    counts: Array,
    moves: Array,
    to_beat: float,
    grouping: Array,
    rules: Rules,
    table: Array,
    tolerance: float,
) -> float:
    """Move the levels in `moves` to the other branch in turn, all starting on the left.

    A grouping on the way with a purity above `to_beat` goes in `grouping`. Returns the best purity.
    """
    sides = np.zeros(len(counts), np.int64)
    branches = _pooled(counts, sides, np.int64(2))
    best_moves = 0
    for step in range(len(moves)):
        level = moves[step]
        side = sides[level]
        for slot in range(counts.shape[1]):
            branches[side, slot] -= counts[level, slot]
            branches[1 - side, slot] += counts[level, slot]
        sides[level] = 1 - side
        if _large_enough(branches, rules, tolerance):
            score = _total_purity(branches, rules.impurity, table)
            if score > to_beat + tolerance:
                to_beat = score
                best_moves = step + 1
    if best_moves:
        for level in range(len(grouping)):
            grouping[level] = 0
        for step in range(best_moves):
            grouping[moves[step]] ^= 1
    return to_beat


@inner
def _gray_code(levels: int) -> Array:
    """Moves that visit every grouping of the levels in two, with the first level on the left."""
    moves = np.zeros((1 << (levels - 1)) - 1, np.int64)
    for step in range(len(moves)):
        level = 1
        while (step + 1) % (1 << level) == 0:
            level += 1
        moves[step] = level
    return moves


@inner_or(lambda keys: keys.argsort(kind="stable"))
def _stable_order(keys: Array) -> Array:
    """A merge sort from the bottom up. Numba's own `argsort` takes seconds to compile."""
    size = len(keys)
    order = np.zeros(size, np.int64)
    merged = np.zeros(size, np.int64)
    for i in range(size):
        order[i] = i
    run = 1
    while run < size:
        for start in range(0, size, 2 * run):
            middle = min(start + run, size)
            stop = min(middle + run, size)
            first = start
            second = middle
            for i in range(start, stop):
                if second == stop or (first < middle and keys[order[first]] <= keys[order[second]]):
                    merged[i] = order[first]
                    first += 1
                else:
                    merged[i] = order[second]
                    second += 1
        order, merged = merged, order
        run *= 2
    return order


@inner
def _ordered_by_mean(counts: Array, class_scores: Array) -> Array:
    """The levels in order of the mean score of their rows' classes."""
    means = np.zeros(len(counts))
    for level in range(len(counts)):
        total = 0.0
        for slot in range(len(class_scores)):
            total += class_scores[slot] * counts[level, slot]
        means[level] = total / _weight(counts, level)
    return _stable_order(means)


@inner
def best_grouping(counts: Array, rules: Rules, table: Array, tolerance: float) -> Array:
    """Each level's branch, the first level's being 0. All are 0 if no split is allowed.

    With two classes, the best grouping cuts the levels in order of one class's share (Breiman et
    al., 1984). With more classes and many levels, that is tried for the largest classes, and then
    levels are reordered by how much better each fits one branch than the other (Chou, 1991).
    """
    levels = len(counts)
    classes = counts.shape[1] - 1
    grouping = np.zeros(levels, np.int64)
    if rules.multiway:
        if _large_enough(counts, rules, tolerance):
            for level in range(levels):
                grouping[level] = level
        return grouping

    best = -math.inf
    order_is_exact = classes == 2 and rules.min_leaf + rules.min_weight <= 1
    if levels <= 3 or (levels <= FEW_LEVELS and not order_is_exact):
        _try_moves(counts, _gray_code(levels), best, grouping, rules, table, tolerance)
        return grouping

    untried = _pooled(counts, grouping, np.int64(1))
    starts = 1 if classes == 2 else min(classes, _STARTS)
    refinements = 0 if classes == 2 else _REFINEMENTS
    for attempt in range(starts + refinements):
        class_scores = np.zeros(classes)
        if attempt < starts:
            largest = 0
            for slot in range(classes):
                if untried[0, slot] > untried[0, largest]:
                    largest = slot
            class_scores[largest] = 1
            untried[0, largest] = -1
        else:
            branches = _pooled(counts, grouping, np.int64(2))
            for slot in range(classes):  # half a row keeps the log odds finite
                class_scores[slot] = math.log((branches[0, slot] + 0.5) / (branches[1, slot] + 0.5))
        moves = _ordered_by_mean(counts, class_scores)
        best = _try_moves(counts, moves, best, grouping, rules, table, tolerance)
    if grouping[0]:
        for level in range(levels):
            grouping[level] ^= 1
    return grouping


@inner
def _branch_count(grouping: Array) -> int:
    last = 0
    for branch in grouping:
        last = max(last, branch)
    return last + 1


@inner
def _share_left_after_charge(branches: Array, grouping: Array, rules: Rules, table: Array) -> float:
    """The share of a split's information that is left after paying to state the split.

    Nothing is left for an identifier.
    """
    entropy: Any = np.int64(ENTROPY)
    whole = _pooled(branches, np.zeros(len(branches), np.int64), np.int64(1))
    weight = _weight(whole, np.int64(0))
    node_purity = _total_purity(whole, entropy, table)
    information: float = (
        (_total_purity(branches, entropy, table) - node_purity) * whole[0, _ROWS] / weight
    )
    cost = 0.0
    if rules.multiway:  # each branch states its rows' classes, or a nat for each free share
        free_shares = branches.shape[1] - 2.0
        for branch in range(len(branches)):
            cost += min(branches[branch, _ROWS] * -node_purity / weight, free_shares)
    else:  # how many levels go right, and which: ln (levels + 1) + ln C(levels, right)
        levels = len(grouping)
        right = 0
        for branch in grouping:
            right += branch
        cost = math.log(levels + 1)
        for i in range(right):
            cost += math.log((levels - i) / (i + 1))
    if information <= cost * (1 + 1e-9):  # equal but for rounding
        return 0.0
    return 1 - cost / information


@inner
def score_grouping(
    counts: Array,
    grouping: Array,
    charged: bool,
    node: Any,
    rules: Rules,
    table: Array,
    candidate: Any,
) -> None:
    """Write the grouping's gain in `candidate`, if it is a split and covers any charge."""
    branches = _pooled(counts, grouping, _branch_count(grouping))
    if len(branches) == 1:
        return
    share = _share_left_after_charge(branches, grouping, rules, table) if charged else 1.0
    if share == 0:
        return
    candidate["gain"] = share * (_total_purity(branches, rules.impurity, table) - node["purity"])
    if rules.by_ratio:
        candidate["split_entropy"] = entropy_term(node["weight"], table)
        for branch in range(len(branches)):
            candidate["split_entropy"] -= entropy_term(_weight(branches, branch), table)


@inner
def apply_grouping(
    column: Array, counts: Array, grouping: Array, node: Any, routes: Array, branches: Array
) -> int:
    """Note each level's branch in `routes` and each row's in `branches`; count the branches."""
    first = 0
    for level in range(len(counts)):
        route = routes[level]
        route["start"] = node["start"]
        route["depth"] = node["depth"]
        route["level"] = column[first] >> RANK_SHIFT
        route["branch"] = grouping[level]
        last = first + int(counts[level, _ROWS])
        for i in range(first, last):
            branches[column[i] & ROW] = grouping[level]
        first = last
    return _branch_count(grouping)
