"""Conditions that keep tests valid.

Within a bin of a continuous condition, a feature and the target still both follow the condition,
so shuffling within bins finds dependence that is not there. Strata fine enough to stop that are
too small to measure anything in. Double binning (Kim, Neykov, Balakrishnan and Wasserman, 2022)
measures within coarse strata, and shuffles only among rows that are neighbors in the condition.
Where neighbors still differ, each shuffle is drawn as often as a fitted trend makes it likely
(Berrett, Wang, Barber and Samworth, 2020), so the shuffles follow the condition as the target does.
"""

import dataclasses
import itertools
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.coding import BINNED, ColumnPlan, amounts_in
from infotheory.data.columns import Column
from infotheory.data.plan import (
    ROWS_PER_CODE,
    Overrides,
    candidate_plans,
    could_hold_codes,
    levels_of,
    plan_codes,
    read_amounts,
)
from infotheory.tables.engine.trend import Trend, fit_trend

#: The share of its values that must repeat for a column to be matched value by value. Site codes
#: with 0.75 rows a site reach it.
_REPEATING_SHARE = 1 / 3
#: A block of neighbors is halved while it has so many rows. Small blocks keep more of a true link
#: in the shuffles, so they are used only where neighbors lie far apart: in few rows a dimension.
_ROWS_TO_HALVE = 6
_SPARSE_ROWS_TO_HALVE = 4
_FEW_ROWS_A_SIDE = 200
#: Along one coordinate, so many rows lie too close for a trend to tell neighbors apart.
_ROWS_WITHOUT_TREND = 5000
#: Shuffles of a small table and of a large one. Each makes 0.05 a p-value that can occur.
_MANY_DRAWS = 99
_FEW_DRAWS = 39
_MOST_ROWS_FOR_MANY = 10_000


class Condition(NamedTuple):
    """The plan for a given column, and which rows may trade targets within one of its bins."""

    plan: ColumnPlan
    #: Whether only neighbors may.
    by_neighbors: bool = False
    #: If only rows with equal values may, the plan that tells those apart.
    by_values: ColumnPlan | None = None

    def needs_shuffles(self) -> bool:
        return self.by_neighbors or self.by_values is not None


def plan_condition(
    name: Hashable,
    column: Column,
    overrides: Overrides,
    repeats: Array | None,
    *,
    shuffles: bool,
    in_chunks: bool,
) -> Condition:
    """`shuffles` says whether the job can test by shuffling the target."""
    plan = candidate_plans(name, column, overrides, repeats)[0]
    if plan.treated_as != BINNED:
        return Condition(plan)
    amounts = read_amounts(column, 0)
    assert amounts is not None
    levels = levels_of(amounts, repeats)
    counts = levels.counts()
    may_be_codes = name not in overrides.continuous and could_hold_codes(amounts, levels)
    if not may_be_codes or np.mean(counts > 1) < _REPEATING_SHARE:
        return by_neighbors(plan) if shuffles else Condition(plan)

    # Matching equal values is valid whether they are site codes or measurements.
    reason = "its values repeat, so only rows with equal values are compared"
    exact = dataclasses.replace(plan_codes(amounts, levels, plan.missing), reason=reason)
    # Chunks would part the rows that share a value.
    if not shuffles or in_chunks or counts.mean() >= ROWS_PER_CODE:
        return Condition(exact)
    return _by_values(plan, exact)


def by_neighbors(plan: ColumnPlan) -> Condition:
    reason = f"{plan.reason}; chance is found by shuffling among its nearest rows"
    return Condition(dataclasses.replace(plan, reason=reason), by_neighbors=True)


def _by_values(plan: ColumnPlan, exact: ColumnPlan) -> Condition:
    reason = f"{plan.reason}; chance is found by shuffling among rows with equal values"
    return Condition(dataclasses.replace(plan, reason=reason), by_values=exact)


def draws_for(rows: int) -> int:
    return _MANY_DRAWS if rows <= _MOST_ROWS_FOR_MANY else _FEW_DRAWS


def shuffled_targets(
    target: Array,
    strata: Array,
    given: Sequence[tuple[Condition, Column]],
    draws: int,
    seed: int,
) -> list[Array]:
    """Copies of the target's codes, each shuffled within blocks of rows that are alike."""
    rng = np.random.default_rng(seed)
    order, starts, trend = _blocks(target, strata, given, rng)
    sizes = np.diff(starts)
    # Rows are in random order where they tie, so turning each block like a wheel will do.
    block_starts = starts[:-1].repeat(sizes)
    block_sizes = sizes.repeat(sizes)
    places = np.arange(len(order)) - block_starts
    in_order = target[order]

    def turned_by(turns: Array) -> Array:
        turned = places + turns.repeat(sizes)
        turned -= np.where(turned >= block_sizes, block_sizes, 0)
        copy = np.empty_like(target)
        copy[order] = in_order[block_starts + turned]
        return copy

    if trend is None:
        return [turned_by(rng.integers(sizes)) for _ in range(draws)]

    log_odds = np.empty((sizes.max(), len(sizes)))
    for turn in range(len(log_odds)):
        by_row = trend.scores[turned_by(turn % sizes)] * trend.heights
        by_block = np.add.reduceat(by_row[order], starts[:-1])
        log_odds[turn] = np.where(turn < sizes, by_block, -np.inf)
    cumulative = np.exp(log_odds - log_odds.max(axis=0)).cumsum(axis=0)
    cumulative /= cumulative[-1]
    return [turned_by((cumulative < rng.random(len(sizes))).sum(axis=0)) for _ in range(draws)]


def _blocks(
    target: Array,
    strata: Array,
    given: Sequence[tuple[Condition, Column]],
    rng: "np.random.Generator",
) -> tuple[Array, Array, Trend | None]:
    """An order that has each block in one run, the runs' bounds, and any trend left within them."""
    keys = []
    coordinates = []
    for condition, column in given:
        if condition.by_values is not None:
            keys.append(condition.by_values.encode(column))
        elif condition.by_neighbors:
            amounts = None if column.ordered else amounts_in(column, condition.plan.day_first)
            coordinates.append((amounts or column).values)
            keys.append(_special_codes(condition.plan, column))
        else:
            keys.append(condition.plan.encode(column))
    group_keys = list(keys)
    if len(coordinates) == 1:  # then blocks within its bins are no wider, and keep the margins
        keys.append(strata)
    order = rng.permutation(len(strata))
    order = order[np.lexsort([key[order] for key in [*coordinates[:1], *keys]])]
    differs = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
    starts = np.concatenate([[0], np.flatnonzero(differs) + 1, [len(order)]])

    if not coordinates:
        return order, starts, None

    trend = None
    if len(coordinates) > 1 or len(order) < _ROWS_WITHOUT_TREND:
        trend = fit_trend(target, coordinates, _groups(group_keys))
    is_sparse = len(order) < _FEW_ROWS_A_SIDE ** len(coordinates)
    least = _SPARSE_ROWS_TO_HALVE if is_sparse else _ROWS_TO_HALVE
    # As in a k-d tree, blocks are halved along each coordinate in turn. A lone one stays sorted.
    axes = itertools.cycle(map(_places, coordinates))
    while np.diff(starts).max() >= least:
        if len(coordinates) > 1:
            order = _sorted_within(order, starts, next(axes))
        starts = _halved(starts, least)
    return order, starts, trend


def _groups(keys: Sequence[Array]) -> Array:
    """Codes from 0, with no gaps, for the combinations of the keys."""
    groups = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        _, groups = np.unique(groups * (int(key.max()) + 1) + key, return_inverse=True)
    return groups


def _special_codes(plan: ColumnPlan, column: Column) -> Array:
    """The codes of the rows that are missing or hold stray text, and 0 for amounts."""
    codes = plan.encode(column)
    return codes if plan.edges is None else np.where(codes > len(plan.edges), codes, 0)


def _places(coordinate: Array) -> Array:
    """Each row's place among the distinct values, so that one whole number can sort the blocks."""
    return np.unique(coordinate, return_inverse=True)[1]


def _sorted_within(order: Array, starts: Array, places: Array) -> Array:
    block = np.arange(len(starts) - 1).repeat(np.diff(starts))
    return np.asarray(order[np.argsort(block * len(order) + places[order], kind="stable")])


def _halved(starts: Array, least: int) -> Array:
    """The bounds, with each block of at `least` so many rows cut in two."""
    sizes = np.diff(starts)
    return np.sort(np.concatenate([starts, (starts[:-1] + sizes // 2)[sizes >= least]]))
