"""The best threshold on each column of numbers: a compiled scan, and NumPy's form of it.

Cuts are tried from the lowest up, first with missing numbers on the right and then with them on the
left. A later cut wins only if it is better by more than a tie.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner
from infotheory.trees.impurities import entropy_term, purity, term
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

#: From lines of positions: the purity of each cut, and the weight on its left.
Purities = Callable[[Array], tuple[Array, Array]]


@inner
def differ(lower: Any, higher: Any) -> Any:
    """Whether the entry `higher` has a greater rank than the entry `lower`."""
    return higher > lower | ROW


@inner
def _split_entropy(left: Any, weight: float, table: Array) -> Any:
    """Weight × H(branch), for a cut that has the weight `left` on its left."""
    whole = entropy_term(weight, table)
    return whole - entropy_term(left, table) - entropy_term(weight - left, table)


def cut_purities(
    classes: Array, weights: Array | None, impurity: int, table: Array
) -> tuple[Array, Array]:
    """The purity of cutting after each row but the last, and the weight on the left of that cut.

    Each line of `classes` and of `weights` holds the same rows, in the order of another column.
    """
    narrow = classes.astype(np.min_scalar_type(classes[0].max()))  # these sort by radix
    by_class = narrow.argsort(axis=1, kind="stable")
    lines = np.arange(len(classes))[:, None]
    if weights is None:
        weights = np.ones(classes.shape)
        moved = weights[:1]
    else:
        moved = weights[lines, by_class]

    # In order of class, a running sum gives each class's weight on the left as its rows cross.
    in_order = classes[0, by_class[0]]
    totals = np.bincount(in_order, moved[0])
    after = moved.cumsum(axis=1) - (totals.cumsum() - totals)[in_order]
    before = after - moved
    total = totals[in_order]
    left_steps = np.empty(classes.shape)
    right_steps = np.empty(classes.shape)
    left_steps[lines, by_class] = term(after, impurity, table) - term(before, impurity, table)
    right_steps[lines, by_class] = term(total - before, impurity, table) - term(
        total - after, impurity, table
    )

    left = weights[:, :-1].cumsum(axis=1)
    left_terms = left_steps[:, :-1].cumsum(axis=1)
    right_terms = right_steps[:, :0:-1].cumsum(axis=1)[:, ::-1]
    purities = purity(left_terms, left, impurity, table)
    purities += purity(right_terms, totals.sum() - left, impurity, table)
    return purities, left


def missing_first(columns: Array) -> tuple[Array, Array]:
    """The lines of entries with their missing numbers moved to the front, and how many each has."""
    absent = np.count_nonzero(columns >> RANK_SHIFT == MISSING, axis=1)
    return np.take_along_axis(columns, np.arange(columns.shape[1]) - absent[:, None], 1), absent


def _best_cuts(
    columns: Array, node: Any, purities_of: Purities, rules: Rules
) -> tuple[Array, Array, Array]:
    """For each line of entries: the best purity, the rows on its left, and their weight."""
    purities, left = purities_of(columns & ROW)
    allowed = differ(columns[:, :-1], columns[:, 1:])
    allowed[:, : rules.min_leaf - 1] = False
    allowed[:, columns.shape[1] - rules.min_leaf :] = False
    if rules.min_weight:
        least_weight = rules.min_weight - TIE * node["weight"]
        allowed &= np.minimum(left, node["weight"] - left) >= least_weight
    purities[~allowed] = -math.inf
    first = (purities >= purities.max(axis=1, keepdims=True) - node["tolerance"]).argmax(axis=1)
    lines = np.arange(len(columns))
    return purities[lines, first], first + 1, left[lines, first]


def find_thresholds_at_once(
    entries: Array, kinds: Array, node: Any, purities_of: Purities, rules: Rules, candidates: Array
) -> tuple[Array, Array]:
    """Write each column's best threshold in `candidates`.

    Returns the columns that have one, and the weight on the left of each.
    """
    columns = entries[:, node["start"] : node["stop"]]
    (features,) = np.nonzero((kinds == NUMBERS) & differ(columns[:, 0], columns[:, -1]))
    if not len(features):
        return features, np.empty(0)
    columns = columns[features]
    best, cuts, left = _best_cuts(columns, node, purities_of, rules)
    sides = np.full(len(features), NO_BRANCH)

    (gapped,) = np.nonzero(columns[:, -1] >> RANK_SHIFT == MISSING)
    if len(gapped):
        rotated, absent = missing_first(columns[gapped])
        other, other_cuts, other_left = _best_cuts(rotated, node, purities_of, rules)
        wins = other > best[gapped] + node["tolerance"]
        sides[gapped] = np.where(wins, LEFT, RIGHT)
        best[gapped[wins]] = other[wins]
        cuts[gapped[wins]] = (other_cuts - absent)[wins]
        left[gapped[wins]] = other_left[wins]

    candidates["gain"][features] = best - node["purity"]
    candidates["cut"][features] = cuts
    candidates["missing_branch"][features] = sides
    return features, left


def _find_class_thresholds_at_once(
    entries: Array,
    kinds: Array,
    node: Any,
    rows: Rows,
    tallies: Array,
    present: Array,
    rules: Rules,
    table: Array,
    candidates: Array,
) -> None:
    def purities(positions: Array) -> tuple[Array, Array]:
        weights = rows.weights[positions] if len(rows.weights) else None
        return cut_purities(rows.classes[positions], weights, rules.impurity, table)

    features, left = find_thresholds_at_once(entries, kinds, node, purities, rules, candidates)
    if rules.by_ratio:
        candidates["split_entropy"][features] = _split_entropy(left, node["weight"], table)


@inner_or(_find_class_thresholds_at_once)
def find_thresholds(
    entries: Array,
    kinds: Array,
    node: Any,
    rows: Rows,
    tallies: Array,
    present: Array,
    rules: Rules,
    table: Array,
    candidates: Array,
) -> None:
    """Write each column's best threshold in `candidates`, unless it cannot beat an earlier one.

    `tallies` has the node's class totals, and `present` lists the classes that have some.
    """
    classes, weights = rows.classes, rows.weights
    impurity = rules.impurity
    size = node["stop"] - node["start"]
    weight = node["weight"]
    tolerance = TIE * weight
    to_beat = -math.inf
    for feature in range(len(entries)):
        column = entries[feature, node["start"] : node["stop"]]
        if kinds[feature] != NUMBERS or not differ(column[0], column[size - 1]):
            continue
        if rules.by_ratio:  # a smaller gain may have the better ratio
            to_beat = -math.inf
        known = size
        while column[known - 1] >> RANK_SHIFT == MISSING:
            known -= 1

        for missing_left in range(2 if known < size else 1):
            # Start with nothing on the left, or with the missing numbers.
            moved = size - known if missing_left else 0
            left = 0.0
            for code in present:
                tallies[code]["left"] = 0.0
            for i in range(size - moved, size):
                share = weights[column[i] & ROW] if len(weights) else 1.0
                tallies[classes[column[i] & ROW]]["left"] += share
                left += share
            left_terms = 0.0
            right_terms = 0.0
            for code in present:
                tally = tallies[code]
                tally["left_term"] = term(tally["left"], impurity, table)
                tally["right_term"] = term(tally["total"] - tally["left"], impurity, table)
                left_terms += tally["left_term"]
                right_terms += tally["right_term"]

            # Move the rows across in order. Unsigned indexes spare a test for negative ones.
            cut = 0
            cut_weight = 0.0
            for i in range(min(known - missing_left, size - moved - rules.min_leaf)):
                entry = column[np.uint64(i)]
                tally = tallies[np.uint64(classes[entry & ROW])]
                share = weights[entry & ROW] if len(weights) else 1.0
                count = tally["left"] + share
                left_term = term(count, impurity, table)
                right_term = term(tally["total"] - count, impurity, table)
                left_terms += left_term - tally["left_term"]
                right_terms += right_term - tally["right_term"]
                tally["left"] = count
                tally["left_term"] = left_term
                tally["right_term"] = right_term
                left += share
                if differ(entry, column[np.uint64(i + 1)]):
                    score = purity(left_terms, left, impurity, table)
                    score += purity(right_terms, weight - left, impurity, table)
                    if (
                        score > to_beat + tolerance
                        and i + 1 + moved >= rules.min_leaf
                        and left >= rules.min_weight - tolerance
                        and weight - left >= rules.min_weight - tolerance
                    ):
                        to_beat = score
                        cut = i + 1
                        cut_weight = left

            if cut:
                candidate = candidates[feature]
                candidate["gain"] = to_beat - node["purity"]
                candidate["split_entropy"] = _split_entropy(cut_weight, weight, table)
                candidate["cut"] = cut
                candidate["missing_branch"] = LEFT if missing_left else RIGHT
                if known == size:
                    candidate["missing_branch"] = NO_BRANCH


@inner
def apply_threshold(column: Array, candidate: Any, node: Any, rows: Rows, branches: Array) -> None:
    """Note the threshold in `node`, and the branch of each of its rows in `branches`."""
    cut = candidate["cut"]
    missing_branch = candidate["missing_branch"]
    node["below"] = rows.numbers[column[cut - 1] & ROW]
    node["above"] = rows.numbers[column[cut] & ROW]
    node["missing_branch"] = missing_branch
    for i in range(len(column)):
        entry = column[i]
        if entry >> RANK_SHIFT == MISSING:
            branches[entry & ROW] = missing_branch
        else:
            branches[entry & ROW] = LEFT if i < cut else RIGHT
