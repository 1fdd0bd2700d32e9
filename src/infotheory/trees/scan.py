"""The kernels that find each node's best split and divide its rows.

Every column is sorted once. An *entry* packs a value's rank above its row number, a node is the
same range of every column's entries, and splitting keeps their order. Scores are *purities*:
minus weight × impurity, in nats for entropy, so that a split's gain is a sum less the parent's.

All of it compiles into `grow_nodes`, so it stays in one file (see `_base.kernels`).
"""

import math
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner, kernel

#: Kinds of column.
NUMBERS, CATEGORIES, MANY_CATEGORIES = 0, 1, 2
#: Levels up to which every grouping is tried, and a column is not charged for its levels.
FEW_LEVELS = 8
#: The rank of a missing number, and the bits of an entry that hold the row.
MISSING, ROW = 2**31 - 1, 2**32 - 1
#: In place of a column: a leaf, and a node that is yet to be split.
LEAF, PENDING = -1, -2


class Rules(NamedTuple):
    """How to split and when to stop, in whole rows and absolute purities."""

    classes: int
    gini: bool
    ratio: bool
    multiway: bool
    max_depth: int
    min_split: int
    min_leaf: int
    min_weight: float
    min_gain: float


@inner
def _f(count: float, gini: bool, table: Array) -> float:
    """A class's term of the purity. `table` holds c ln c when counts are whole, or is empty."""
    if gini:
        return count * count
    if len(table):
        return table[np.uint64(count)]  # type: ignore[no-any-return]
    return count * math.log(count) if count > 0 else 0.0


@inner
def _purity(terms: float, weight: float, gini: bool, table: Array) -> float:
    if gini:  # bounded, since rounding in `terms` is magnified where the weight is tiny
        return min(max(terms / weight, 0.0), weight) - weight if weight > 0 else 0.0
    return terms - _f(weight, gini, table)


@inner
def _purity_of(counts: Array, gini: bool, table: Array) -> float:
    terms = weight = 0.0
    for count in counts:
        terms += _f(count, gini, table)
        weight += count
    return _purity(terms, weight, gini, table)


@inner
def _best_threshold(
    column: Array,
    y: Array,
    weights: Array,
    present: Array,
    totals: Array,
    weight: float,
    state: Array,
    rules: Rules,
    table: Array,
    best: float,
    slack: float,
) -> tuple[float, int, int, float]:
    """The first cut that beats `best`: purity, rows below it (or 0), missing side, left weight."""
    n = known = len(column)
    while column[known - 1] >> 32 == MISSING:
        known -= 1
    gini, cut, side, cut_weight = rules.gini, 0, -1, 0.0
    for missing_left in range(1 + (known < n)):
        moved, left, left_terms, right_terms = (n - known) * missing_left, 0.0, 0.0, 0.0
        for c in present:
            state[c, 0] = 0
        for i in range(n - moved, n):
            w = weights[column[i] & ROW] if len(weights) else 1.0
            state[y[column[i] & ROW], 0] += w
            left += w
        for c in present:  # the class's count on the left, and its term on each side
            state[c, 1] = _f(state[c, 0], gini, table)
            state[c, 2] = _f(totals[c] - state[c, 0], gini, table)
            left_terms += state[c, 1]
            right_terms += state[c, 2]
        for i in range(min(known - missing_left, n - moved - rules.min_leaf)):
            entry = column[np.uint64(i)]
            k = np.uint64(y[entry & ROW])
            w = weights[entry & ROW] if len(weights) else 1.0
            count = state[k, 0] + w
            on_left, on_right = _f(count, gini, table), _f(totals[k] - count, gini, table)
            left_terms += on_left - state[k, 1]
            right_terms += on_right - state[k, 2]
            state[k, 0], state[k, 1], state[k, 2] = count, on_left, on_right
            left += w
            if column[np.uint64(i + 1)] > entry | ROW:
                purity = _purity(left_terms, left, gini, table)
                purity += _purity(right_terms, weight - left, gini, table)
                if (
                    purity > best + slack
                    and i + 1 + moved >= rules.min_leaf
                    and min(left, weight - left) >= rules.min_weight - slack
                ):
                    best, cut, cut_weight = purity, i + 1, left
                    side = 1 - missing_left if known < n else -1
    return best, cut, side, cut_weight


@inner
def _level_counts(column: Array, y: Array, weights: Array, slots: Array, classes: int) -> Array:
    """One row for each level in the node: the weight of each class present, then its rows."""
    levels = 1
    for i in range(1, len(column)):
        levels += column[i] > column[i - 1] | ROW
    counts, level = np.zeros((levels, classes + 1)), 0
    for i in range(len(column)):
        level += i > 0 and column[i] > column[i - 1] | ROW
        row = column[i] & ROW
        counts[level, slots[y[row]]] += weights[row] if len(weights) else 1.0
        counts[level, classes] += 1
    return counts


@inner
def _sums(counts: Array, branches: Array, size: int) -> Array:
    sums = np.zeros((size, counts.shape[1]))
    for level in range(len(counts)):
        for c in range(counts.shape[1]):
            sums[branches[level], c] += counts[level, c]
    return sums


@inner
def _allowed(branches: Array, rules: Rules, slack: float) -> bool:
    for branch in range(len(branches)):
        if branches[branch, -1] < rules.min_leaf:
            return False
        if rules.min_weight and branches[branch, :-1].sum() < rules.min_weight - slack:
            return False
    return True


@inner
def _best_moves(
    counts: Array, moves: Array, rules: Rules, table: Array, best: float, slack: float, out: Array
) -> float:
    """Move levels across in turn. If a grouping on the way beats `best`, write it to `out`."""
    side = np.zeros(len(counts), np.int64)
    sums, steps = _sums(counts, side, 2), 0
    for step in range(len(moves)):
        level = moves[step]
        for c in range(counts.shape[1]):
            sums[side[level], c] -= counts[level, c]
            sums[1 - side[level], c] += counts[level, c]
        side[level] ^= 1
        if _allowed(sums, rules, slack):
            purity = _purity_of(sums[0, :-1], rules.gini, table)
            purity += _purity_of(sums[1, :-1], rules.gini, table)
            if purity > best + slack:
                best, steps = purity, step + 1
    if steps:
        out[:] = 0
        for step in range(steps):
            out[moves[step]] ^= 1
    return best


@inner
def _best_grouping(counts: Array, rules: Rules, table: Array, slack: float) -> Array:
    """Each level's branch, the first level's being 0. All are 0 if no split is allowed."""
    levels, classes = len(counts), counts.shape[1] - 1
    branches, best = np.zeros(levels, np.int64), -math.inf
    if rules.multiway:
        return np.arange(levels) if _allowed(counts, rules, slack) else branches
    if levels <= 3 or (
        levels <= FEW_LEVELS and (classes > 2 or rules.min_leaf + rules.min_weight > 1)
    ):
        moves = np.ones(2 ** (levels - 1) - 1, np.int64)  # a Gray code visits every grouping
        for step in range(len(moves)):
            while (step + 1) % (1 << moves[step]) == 0:
                moves[step] += 1
        _best_moves(counts, moves, rules, table, best, slack, branches)
        return branches
    # With two classes the best grouping cuts the levels in order of one class's share (Breiman et
    # al., 1984). With more, try that for the largest classes, then reorder the levels by how much
    # better each fits one side than the other (Chou, 1991).
    sizes, keys, lean = _sums(counts, branches, 1)[0, :-1], np.empty(levels), np.empty(classes)
    starts = 1 if classes == 2 else min(classes, 4)
    for attempt in range(starts if classes == 2 else starts + 3):
        if attempt < starts:
            largest = sizes.argmax()
            lean[:] = 0
            lean[largest], sizes[largest] = 1, -1
        else:
            sums = _sums(counts, branches, 2)
            for c in range(classes):
                lean[c] = math.log((sums[0, c] + 0.5) / (sums[1, c] + 0.5))
        for level in range(levels):
            fit = weight = 0.0
            for c in range(classes):
                fit += lean[c] * counts[level, c]
                weight += counts[level, c]
            keys[level] = fit / weight
        best = _best_moves(
            counts, np.argsort(keys, kind="mergesort"), rules, table, best, slack, branches
        )
    for level in range(levels - 1, -1, -1):
        branches[level] ^= branches[0]
    return branches


@inner
def _grouping_gain(
    counts: Array, branches: Array, many: bool, rules: Rules, table: Array
) -> tuple[float, float]:
    """The gain (−inf if it is no split) and weight × H(split).

    With `many` levels, the gain loses the share of its information that it would take to state
    the grouping. That is all of it for an identifier.
    """
    sums, whole = _sums(counts, branches, branches.max() + 1), _sums(counts, branches * 0, 1)[0]
    weight, rows, levels = whole[:-1].sum(), whole[-1], len(counts)
    entropy = -_purity_of(whole[:-1], False, table)
    gain, information = -_purity_of(whole[:-1], rules.gini, table), entropy
    spread, cost = _f(weight, False, table), 0.0
    for branch in range(len(sums)):
        gain += _purity_of(sums[branch, :-1], rules.gini, table)
        information += _purity_of(sums[branch, :-1], False, table)
        spread -= _f(sums[branch, :-1].sum(), False, table)
        if rules.multiway:
            cost += min(sums[branch, -1] * entropy / weight, len(whole) - 2.0)
    if not rules.multiway:  # ln (levels + 1)·C(levels, those on the right)
        cost = math.log(levels + 1)
        for i in range(branches.sum()):
            cost += math.log((levels - i) / (i + 1))
    information *= rows / weight
    if len(sums) == 1 or (many and information <= cost * (1 + 1e-9)):
        return -math.inf, 0.0
    return gain * (1 - cost / information) if many else gain, spread


@inner
def _choose(gains: Array, spreads: Array, ratio: bool, slack: float) -> int:
    """The first column with the best gain, or best ratio among those with half the mean gain."""
    total, usable = 0.0, 0
    for gain in gains:
        if gain > -math.inf:
            total += gain
            usable += 1
    chosen, best = LEAF, -math.inf
    for j in range(len(gains)):
        if gains[j] > -math.inf and (not ratio or gains[j] >= total / usable / 2 - slack):
            scale = max(spreads[j], slack) if ratio else 1.0
            if (gains[j] - slack) / scale > best:
                chosen, best = j, gains[j] / scale
    return chosen


@inner
def _divide(
    entries: Array, start: int, stop: int, branch: Array, ends: Array, spare: Array
) -> None:
    """Sort a node's entries by their row's branch, keeping their order within each."""
    for j in range(len(entries)):
        column = entries[j, start:stop]
        if j < len(entries) - 1 and column[-1] <= column[0] | ROW:
            continue  # constant here, so its rows are never read again
        if len(ends) == 2:
            left = right = np.uint64(0)
            for i in range(len(column)):
                entry = column[i]
                goes_right = np.uint64(branch[entry & ROW])
                column[left] = spare[right] = entry
                left, right = left + (np.uint64(1) - goes_right), right + goes_right
            rest = column[ends[0] :]
        else:
            free, rest = ends.copy(), column
            for i in range(len(column) - 1, -1, -1):
                free[branch[column[i] & ROW]] -= 1
                spare[free[branch[column[i] & ROW]]] = column[i]
        for i in range(len(rest)):
            rest[i] = spare[i]


@kernel(
    python_seconds=lambda entries, *rest: 1e-6 * (8 * len(entries) * (rest[-2][1] - rest[-2][0])),
    compile_seconds=1,
)
def grow_nodes(
    entries: Array,
    kinds: Array,
    y: Array,
    weights: Array,
    table: Array,
    rules: Rules,
    root: tuple[int, int, int],
    budget: int,
) -> tuple[Array, Array]:
    """Split the node `root` = (start, stop, depth) and those below, for about `budget` entries.

    The last row of `entries` lists the rows alone. `weights` is empty if all are 1. Returns

    - nodes: start, stop, depth, column, the rows either side of the threshold, the branch of
      missing numbers (-1 if there were none), the largest class, weight and impurity;
    - routes: a node's start and depth, a level and its branch.
    """
    columns, stack = len(kinds), [root]
    nodes, routes = [0.0][:0], [0.0][:0]
    totals, state = np.zeros(rules.classes), np.zeros((rules.classes, 3))
    classes, slots = np.zeros(rules.classes, np.uint64), np.zeros(rules.classes, np.int64)
    gains, spreads = np.zeros(columns), np.zeros(columns)
    cuts, sides = np.zeros(columns, np.int64), np.zeros(columns, np.int64)
    branch, spare = np.empty(len(y), np.int32), np.empty(root[1] - root[0], np.int64)
    while len(stack):
        start, stop, depth = stack.pop()
        n, chosen, below, above, side = stop - start, LEAF, 0, 0, -1
        totals[:] = 0
        for entry in entries[-1, start:stop]:
            totals[y[entry]] += weights[entry] if len(weights) else 1.0
        found, weight, terms = 0, 0.0, 0.0
        for c in range(rules.classes):
            if totals[c] > 0:
                classes[found], slots[c] = c, found
                found, weight = found + 1, weight + totals[c]
                terms += _f(totals[c], rules.gini, table)
        parent = _purity(terms, weight, rules.gini, table) if found > 1 else 0.0
        slack = 1e-12 * weight  # gains that differ by less are ties
        splittable = found > 1 and depth < rules.max_depth and n >= rules.min_split
        if splittable and budget < 0:
            chosen = PENDING
        elif splittable:
            budget -= n * columns
            floor = -math.inf
            for j in range(columns):
                column, gains[j] = entries[j, start:stop], -math.inf
                if column[-1] <= column[0] | ROW:
                    continue
                if kinds[j] != NUMBERS:
                    counts = _level_counts(column, y, weights, slots, found)
                    grouping = _best_grouping(counts, rules, table, slack)
                    many = kinds[j] == MANY_CATEGORIES
                    gains[j], spreads[j] = _grouping_gain(counts, grouping, many, rules, table)
                    continue
                purity, cuts[j], sides[j], left = _best_threshold(
                    column, y, weights, classes[:found], totals, weight, state, rules, table,
                    floor, slack,
                )  # fmt: skip
                if cuts[j]:
                    gains[j], floor = purity - parent, floor if rules.ratio else purity
                    spreads[j] = _f(weight, False, table) - _f(left, False, table)
                    spreads[j] -= _f(weight - left, False, table)
            chosen = _choose(gains, spreads, rules.ratio, slack)
            if chosen >= 0 and gains[chosen] + slack < rules.min_gain:
                chosen = LEAF
        if chosen >= 0:
            column = entries[chosen, start:stop]
            if kinds[chosen] == NUMBERS:
                cut, side, ends = cuts[chosen], sides[chosen], np.zeros(2, np.int64)
                below, above = column[cut - 1] & ROW, column[cut] & ROW
                for i in range(n):
                    to = side if column[i] >> 32 == MISSING else int(i >= cut)
                    branch[column[i] & ROW] = to
                    ends[to] += 1
            else:
                counts = _level_counts(column, y, weights, slots, found)
                grouping, first = _best_grouping(counts, rules, table, slack), 0
                ends = np.zeros(grouping.max() + 1, np.int64)
                for level in range(len(counts)):
                    to, size = grouping[level], int(counts[level, -1])
                    for whole in (start, depth, column[first] >> 32, to):
                        routes.append(float(whole))
                    for i in range(first, first + size):
                        branch[column[i] & ROW] = to
                    first, ends[to] = first + size, ends[to] + size
            edge = 0
            for to in range(len(ends)):
                stack.append((start + edge, start + edge + ends[to], depth + 1))
                ends[to] = edge = edge + ends[to]
            _divide(entries, start, stop, branch, ends, spare)
        for whole in (start, stop, depth, chosen, below, above, side, totals.argmax()):
            nodes.append(float(whole))
        nodes.append(weight)
        nodes.append(max(0.0, -parent / weight))
    return np.array(nodes), np.array(routes)
