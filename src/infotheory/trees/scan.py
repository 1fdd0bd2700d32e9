"""The node loop: weigh a node's rows, find each column's best split, choose one and divide.

The kernel allocates nothing for columns of numbers and returns only counts, which keeps it quick to
compile. Uncompiled, it runs the same loop, and NumPy does the work on each node's entries.
"""

import math
import types
from typing import Any, NamedTuple

from infotheory._base.arrays import Array
from infotheory._base.kernels import Kernel, inner, kernel
from infotheory.trees.amounts import center, find_mean_shifts
from infotheory.trees.groupings import apply_grouping, best_grouping, count_levels, score_grouping
from infotheory.trees.impurities import VARIANCE, purity, term
from infotheory.trees.layout import (
    LEAF,
    MANY_CATEGORIES,
    NO_BRANCH,
    NUMBERS,
    PENDING,
    TIE,
    Rows,
    Rules,
    Scratch,
)
from infotheory.trees.partition import divide
from infotheory.trees.thresholds import apply_threshold, differ, find_thresholds

#: Uncompiled seconds for each entry and each row of a node; for a node; and for each of its
#: columns of categories.
_ENTRY_SECONDS = 1e-7
_ROW_SECONDS = 1e-6
_NODE_SECONDS = 2.5e-4
_GROUPING_SECONDS = 8e-5
#: On noisy data, a full tree of classes has about one split for this many rows.
_ROWS_A_SPLIT = 8


class Workspace(NamedTuple):
    """The small arrays of one call of the node loop."""

    #: Room for the uint64 codes of the classes that are present.
    present: Array
    #: A `CANDIDATE` for each column.
    candidates: Array
    #: One more int64 than the most branches, or levels, that a node can have.
    edges: Array
    #: The int64 places in `nodes` of those yet to be visited. It is as long as `nodes`.
    stack: Array
    #: For each column, a line of int64 with room for the branch of each level.
    groupings: Array


def uncompiled_seconds(rows: int, kinds: Array, levels: int, for_amounts: bool) -> float:
    """About how long the node loop takes in Python, to split `rows` to a depth of `levels`."""
    depth = min(levels, 1.5 * math.log2(rows + 1))
    splits = min(2**depth - 1, rows if for_amounts else 1 + rows / _ROWS_A_SPLIT)
    grouped = int((kinds != NUMBERS).sum())
    scanning = depth * rows * (_ROW_SECONDS + _ENTRY_SECONDS * len(kinds))
    return float(scanning + splits * (_NODE_SECONDS + _GROUPING_SECONDS * grouped))


def _call_seconds(
    entries: Array, kinds: Array, nodes: Array, rules: Rules, budget: int, *_: Any
) -> float:
    rows = int(nodes[0]["stop"] - nodes[0]["start"])
    levels = min(rules.max_depth - int(nodes[0]["depth"]), 1 + budget // (rows * len(kinds)))
    return uncompiled_seconds(rows, kinds, levels, rules.impurity == VARIANCE)


@inner
def _weigh(
    node: Any, rows: Rows, tallies: Array, present: Array, rules: Rules, table: Array
) -> None:
    """Sum the node's classes in `tallies`, list those `present`, and describe it as a leaf."""
    classes, weights = rows.classes, rows.weights
    for code in range(len(tallies)):
        tallies[code]["total"] = 0.0
    for position in range(node["start"], node["stop"]):
        tallies[classes[position]]["total"] += weights[position] if len(weights) else 1.0

    found = 0
    heaviest = 0
    weight = 0.0
    terms = 0.0
    for code in range(len(tallies)):
        total = tallies[code]["total"]
        if total > 0:
            present[found] = code
            tallies[code]["slot"] = found
            found += 1
            weight += total
            terms += term(total, rules.impurity, table)
            if total > tallies[heaviest]["total"]:
                heaviest = code
    node["prediction"] = heaviest
    node["classes"] = found
    node["weight"] = weight
    node["squares"] = 0.0
    node["purity"] = purity(terms, weight, rules.impurity, table) if found > 1 else 0.0


@inner
def _choose(candidates: Array, rules: Rules, tolerance: float) -> int:
    """The first column with the best gain or ratio, or LEAF if that gains too little.

    A lopsided split has a high ratio for a slight gain, so a ratio needs half the mean gain.
    """
    least_gain = -math.inf
    if rules.by_ratio:
        total = 0.0
        usable = 0
        for feature in range(len(candidates)):
            if candidates[feature]["gain"] > -math.inf:
                total += candidates[feature]["gain"]
                usable += 1
        if usable:
            least_gain = total / usable / 2 - tolerance

    chosen = LEAF
    best = -math.inf
    for feature in range(len(candidates)):
        gain = candidates[feature]["gain"]
        if gain == -math.inf or gain < least_gain:
            continue
        scale = max(candidates[feature]["split_entropy"], tolerance) if rules.by_ratio else 1.0
        if (gain - tolerance) / scale > best:
            chosen = feature
            best = gain / scale
    if chosen != LEAF and candidates[chosen]["gain"] + tolerance < rules.min_gain:
        return LEAF
    return chosen


def _grow_nodes(
    entries: Array,
    kinds: Array,
    nodes: Array,
    rules: Rules,
    budget: int,
    rows: Rows,
    table: Array,
    scratch: Scratch,
    workspace: Workspace,
    tallies: Array | None,
    residuals: Array | None,
    routes: Array | None,
) -> tuple[int, int]:
    """Split `nodes[0]` and those below it, depth-first, and count the nodes and routes written.

    Once `budget` entries are scanned, or `nodes` or `routes` may overflow, nodes that could be
    split are left PENDING. Classes need a `TALLY` each in `tallies`, amounts need a float a row in
    `residuals`, and columns of categories need `routes`. What is not needed is None, and Numba then
    leaves out the code for it.
    """
    present, candidates, edges, stack, groupings = workspace
    node_count = 1
    route_count = 0
    stack[0] = 0
    waiting = 1
    while waiting:
        waiting -= 1
        node = nodes[stack[waiting]]
        start, stop = node["start"], node["stop"]
        node["feature"] = LEAF
        node["missing_branch"] = NO_BRANCH
        varies = False
        if tallies is not None:
            _weigh(node, rows, tallies, present, rules, table)
            node["tolerance"] = TIE * node["weight"]
            varies = node["classes"] > 1
        if residuals is not None:
            center(node, rows, residuals)
            node["purity"] = 0.0
            node["tolerance"] = TIE * node["squares"]
            varies = node["squares"] > 0
        if not varies or node["depth"] >= rules.max_depth or stop - start < rules.min_split:
            continue
        has_room = node_count + len(edges) <= len(nodes)
        if routes is not None:
            has_room &= route_count + len(edges) <= len(routes)
        if budget < 0 or not has_room:
            node["feature"] = PENDING
            continue
        budget -= (stop - start) * len(kinds)

        for feature in range(len(kinds)):
            candidates[feature]["gain"] = -math.inf
        if tallies is not None:
            classes = present[: node["classes"]]
            find_thresholds(entries, kinds, node, rows, tallies, classes, rules, table, candidates)
        if residuals is not None:
            find_mean_shifts(entries, kinds, node, rows, residuals, rules, candidates)
        if routes is not None:
            for feature in range(len(kinds)):
                column = entries[feature, start:stop]
                if kinds[feature] == NUMBERS or not differ(column[0], column[-1]):
                    continue
                counts = count_levels(column, node, rows, tallies, residuals)
                grouping = groupings[feature][: len(counts)]
                pooled = best_grouping(counts, grouping, node, rules, table)
                charged = kinds[feature] == MANY_CATEGORIES
                score_grouping(pooled, grouping, charged, node, rules, table, candidates[feature])
        chosen = _choose(candidates, rules, node["tolerance"])
        if chosen == LEAF:
            continue

        node["feature"] = chosen
        column = entries[chosen, start:stop]
        branches = 2
        if kinds[chosen] == NUMBERS:
            apply_threshold(column, candidates[chosen], node, rows, scratch.branches)
        elif routes is not None:
            free = routes[route_count:]
            levels = apply_grouping(column, groupings[chosen], node, free, scratch.branches)
            route_count += levels
            if rules.multiway:
                branches = levels
        divide(entries, node, rows, scratch, edges[: branches + 1])
        for branch in range(branches):
            child = nodes[node_count]
            child["start"] = edges[branch]
            child["stop"] = edges[branch + 1]
            child["depth"] = node["depth"] + 1
            stack[waiting] = node_count
            waiting += 1
            node_count += 1
    return node_count, route_count


def _as_kernel(name: str, compile_seconds: float) -> Kernel[..., tuple[int, int]]:
    """`_grow_nodes` under a name of its own, so that it is priced and cached by itself."""
    function = types.FunctionType(_grow_nodes.__code__, globals(), name)
    return kernel(python_seconds=_call_seconds, compile_seconds=compile_seconds)(function)


#: By whether the target holds amounts, and whether any column holds categories.
_NODE_LOOPS = {
    (False, False): _as_kernel("grow_on_numbers", compile_seconds=2),
    (False, True): _as_kernel("grow_on_categories", compile_seconds=4.7),
    (True, False): _as_kernel("regress_on_numbers", compile_seconds=1.8),
    (True, True): _as_kernel("regress_on_categories", compile_seconds=4.4),
}


def node_loop(kinds: Array, for_amounts: bool) -> Kernel[..., tuple[int, int]]:
    """The kernel that runs `_grow_nodes` on columns of these `kinds`."""
    return _NODE_LOOPS[for_amounts, bool((kinds != NUMBERS).any())]
