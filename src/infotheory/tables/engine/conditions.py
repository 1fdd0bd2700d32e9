"""Conditions that keep tests valid.

Within a bin of a continuous condition, a feature and the target still both follow the condition,
so shuffling within bins finds dependence that is not there. Strata fine enough to stop that are
too small to measure anything in. Double binning (Kim, Neykov, Balakrishnan and Wasserman, 2022)
measures within coarse strata, and shuffles only among rows that are neighbors in the condition.
"""

import dataclasses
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

#: The share of its values that must repeat for a column to be matched value by value. Site codes
#: with 0.75 rows a site reach it.
_REPEATING_SHARE = 1 / 3
#: A block of neighbors is halved while it has so many rows.
_ROWS_TO_HALVE = 6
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
    order, starts = _blocks(strata, given, rng)
    sizes = np.diff(starts)
    # Rows are in random order where they tie, so turning each block like a wheel will do.
    block_starts = starts[:-1].repeat(sizes)
    block_sizes = sizes.repeat(sizes)
    places = np.arange(len(order)) - block_starts
    in_order = target[order]
    copies = []
    for _ in range(draws):
        turned = places + rng.integers(sizes).repeat(sizes)
        turned -= np.where(turned >= block_sizes, block_sizes, 0)
        copy = np.empty_like(target)
        copy[order] = in_order[block_starts + turned]
        copies.append(copy)
    return copies


def _blocks(
    strata: Array, given: Sequence[tuple[Condition, Column]], rng: "np.random.Generator"
) -> tuple[Array, Array]:
    """An order of the rows that has each block in one run, and the bounds of those runs."""
    keys = [strata]
    coordinates = []
    for condition, column in given:
        if condition.by_values is not None:
            keys.append(condition.by_values.encode(column))
        elif condition.by_neighbors:
            amounts = None if column.ordered else amounts_in(column)
            coordinates.append((amounts or column).values)
    order = rng.permutation(len(strata))
    order = order[np.lexsort([key[order] for key in [*coordinates[:1], *keys]])]
    differs = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
    starts = np.concatenate([[0], np.flatnonzero(differs) + 1, [len(order)]])

    # As in a k-d tree, blocks are halved along each coordinate in turn.
    turn = 0
    while coordinates and (sizes := np.diff(starts)).max() >= _ROWS_TO_HALVE:
        if turn and len(coordinates) > 1:
            coordinate = coordinates[turn % len(coordinates)]
            order = order[np.lexsort((coordinate[order], np.arange(len(sizes)).repeat(sizes)))]
        middles = (starts[:-1] + sizes // 2)[sizes >= _ROWS_TO_HALVE]
        starts = np.sort(np.concatenate([starts, middles]))
        turn += 1
    return order, starts
