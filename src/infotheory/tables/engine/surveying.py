"""The first passes over a file or a Dask frame, which settle every column's plan.

What is handed to `Source.reduce` is sent to Dask's workers, so it holds no table and no source.
"""

import functools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.data.coding import ColumnPlan
from infotheory.data.columns import Column
from infotheory.data.frames import row_count
from infotheory.data.plan import complete_numbers, count_by_one
from infotheory.io.chunks import Chunk, Source
from infotheory.tables.engine import summaries
from infotheory.tables.engine.conditions import Condition, by_neighbors
from infotheory.tables.engine.roles import Layout, Roles, check_not_identifier
from infotheory.tables.engine.sketch import Sketch
from infotheory.tables.engine.summaries import Limits, Summary, plan_sketched, values_of
from infotheory.tables.engine.weighting import Weighting, WeightSums, class_sums, weights_in

#: Combinations of the given columns' levels.
MOST_STRATA = 2**20


class RoleEncoder(NamedTuple):
    """The target, the given columns and the weights, coded alike in every chunk."""

    roles: Roles
    weighting: Weighting | None
    #: None until it is planned, and in a job without one.
    target: ColumnPlan | None = None
    conditions: Mapping[Hashable, Condition] = {}

    def strata(self) -> int:
        return math.prod(condition.plan.size for condition in self.conditions.values())

    def encode(self, chunk: Chunk) -> list[Array]:
        """The codes of the target, if there is one, and then of the stratum, if any is given."""
        found = []
        if self.target is not None:
            found.append(self.target.encode(chunk[self.roles.target]))
        if self.conditions:
            stratum = np.zeros(row_count(chunk), np.int32)
            for name, condition in self.conditions.items():
                stratum = stratum * condition.plan.size + condition.plan.encode(chunk[name])
            found.append(stratum)
        return found

    def counts(self, chunk: Chunk) -> Array | None:
        """What each row adds to a count, if the rows are weighted."""
        if self.weighting is None:
            return None
        return self.weighting.counts(weights_in(chunk[self.roles.weights]))

    def is_sampled(self) -> bool:
        return self.weighting is not None and self.weighting.is_sampling


class Surveyed(NamedTuple):
    """What a pass has seen."""

    rows_read: int
    #: The rows that count. If there is none, there are no summaries.
    rows_kept: int
    summaries: Mapping[Hashable, Summary]
    #: The least and greatest value of each column that counts up by one in every chunk.
    runs: Mapping[Hashable, tuple[float, float]]
    #: The sum of all counts, and with sampling weights their `class_sums`.
    total: int
    class_sums: Array

    def numbers_the_rows(self, name: Hashable) -> bool:
        low, high = self.runs.get(name, (math.nan, math.nan))
        return low in (0, 1) and high - low + 1 == self.rows_read


def kept_part(chunk: Chunk, roles: Roles) -> Chunk:
    kept = roles.kept_rows(chunk)
    return {name: column.take(kept) for name, column in chunk.items()}


def plan_roles(source: Source, layout: Layout) -> RoleEncoder:
    """Read the columns that are no features alone, since features are counted by their codes."""
    roles = layout.roles
    weighting = None
    if roles.weights is not None:
        add_weights = functools.partial(_add_weights, roles)
        sums = source.reduce(roles.names(), add_weights, WeightSums.merge, "Adding up weights")
        if sums is None or not sums.total:
            raise roles.no_rows_error()
        weighting = Weighting.settle(sums, layout.weight_kind, layout.needs_size)
    encoder = RoleEncoder(roles, weighting)
    if not roles.encoded():
        return encoder

    found = survey(source, roles.encoded(), layout, encoder).summaries
    target = None if roles.target is None else _plan_target(found[roles.target], layout)
    conditions = {name: _plan_given(name, found[name], layout, weighting) for name in roles.given}
    encoder = RoleEncoder(roles, weighting, target, conditions)
    if encoder.strata() > MOST_STRATA:
        raise ValueError(
            f"the given columns' levels make {encoder.strata():,} combinations, and the limit for "
            f"files and Dask frames is {MOST_STRATA:,}; pass fewer columns or bins"
        )
    return encoder


def survey(
    source: Source, names: Sequence[Hashable], layout: Layout, encoder: RoleEncoder
) -> Surveyed:
    """Summarize the named columns, each beside the codes of `encoder`."""
    found = _survey_once(source, names, layout, encoder, Limits.of_first_pass(len(names)))
    again = summaries.worth_recounting(found.summaries, layout.overrides)
    if not again:
        return found
    limits = Limits(summaries.MOST_LABELS, summaries.MOST_LABELS)
    exact = _survey_once(source, again, layout, encoder, limits).summaries
    return found._replace(summaries={**found.summaries, **exact})


def _plan_target(summary: Summary, layout: Layout) -> ColumnPlan:
    if not isinstance(summary, Sketch):
        return layout.plan_target(values_of(summary), summary.counts)
    plan = plan_sketched(layout.roles.target, summary, layout.target_overrides())
    check_not_identifier("target", layout.roles.target, plan)
    return plan


def _plan_given(
    name: Hashable, summary: Summary, layout: Layout, weighting: Weighting | None
) -> Condition:
    if not isinstance(summary, Sketch):
        column = values_of(summary)
        return layout.plan_given(name, column, summary.counts, weighting, in_chunks=True)
    plan = plan_sketched(name, summary, layout.given_overrides(name, weighting))
    check_not_identifier("given column", name, plan)
    return by_neighbors(plan) if layout.can_shuffle(name, weighting) else Condition(plan)


def _add_weights(roles: Roles, chunk: Chunk) -> WeightSums:
    return WeightSums.of(weights_in(chunk[roles.weights])[roles.kept_rows(chunk)])


def _survey_once(
    source: Source, names: Sequence[Hashable], layout: Layout, encoder: RoleEncoder, limits: Limits
) -> Surveyed:
    needed = list(dict.fromkeys([*names, *layout.roles.names()]))
    survey_chunk = functools.partial(_survey_chunk, names, encoder, limits, layout.n_jobs)
    merge = functools.partial(_merge, limits)
    surveyed: Surveyed | None = source.reduce(needed, survey_chunk, merge, "Surveying columns")
    if surveyed is None:
        raise ValueError("data has no rows; pass at least one")
    if not surveyed.rows_kept:
        raise layout.roles.no_rows_error()
    return surveyed


def _survey_chunk(
    names: Sequence[Hashable],
    encoder: RoleEncoder,
    limits: Limits,
    n_jobs: int | None,
    chunk: Chunk,
) -> Surveyed:
    runs = {name: run for name in names if (run := _run_of(chunk[name])) is not None}
    kept = kept_part(chunk, encoder.roles)
    rows = row_count(kept)
    classes = 1 if encoder.target is None else encoder.target.size
    sums = np.zeros((2, classes))
    if not rows:
        return Surveyed(row_count(chunk), 0, {}, runs, 0, sums)

    role_codes = encoder.encode(kept)
    counts = encoder.counts(kept)
    total = rows if counts is None else int(counts.sum())
    repeats = counts
    if counts is not None and encoder.is_sampled():
        target = np.zeros(rows, np.uint8) if encoder.target is None else role_codes[0]
        sums = class_sums(counts, target, classes)
        repeats = None
    beside = [Column(codes) for codes in role_codes]
    found = thread_map(
        lambda name: summaries.summarize(kept[name], beside, repeats, limits), names, n_jobs
    )
    return Surveyed(row_count(chunk), rows, dict(zip(names, found, strict=True)), runs, total, sums)


def _run_of(column: Column) -> tuple[float, float] | None:
    """The ends of a column that counts up by one."""
    if column.labels is not None and len(column.labels) < len(column.values):
        return None
    numbers = complete_numbers(column)
    if numbers is None or not count_by_one(numbers[None]).item():
        return None
    return float(numbers[0]), float(numbers[-1])


def _merge(limits: Limits, first: Surveyed, second: Surveyed) -> Surveyed:
    merged = first.summaries or second.summaries
    if first.summaries and second.summaries:
        merged = {
            name: summaries.merge_summaries(summary, second.summaries[name], limits)
            for name, summary in first.summaries.items()
        }
    runs = {}
    for name in first.runs.keys() & second.runs.keys():
        ends = (*first.runs[name], *second.runs[name])
        runs[name] = (min(ends), max(ends))
    return Surveyed(
        first.rows_read + second.rows_read,
        first.rows_kept + second.rows_kept,
        merged,
        runs,
        first.total + second.total,
        first.class_sums + second.class_sums,
    )
