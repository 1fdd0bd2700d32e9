"""The choice among a feature's candidate plans: the one rule that looks at the target."""

import math
from collections.abc import Hashable

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.data.coding import ColumnPlan
from infotheory.data.columns import Column
from infotheory.data.encoding import Coded, encode
from infotheory.data.plan import ROWS_PER_CODE, Overrides, candidate_plans
from infotheory.estimators.chance import expected_information

#: How far above chance a finer plan must score: in standard deviations, and then in nats over all
#: rows, for the long tail of a small table. Noise almost never does, so p-values need not pay.
_DEVIATIONS = 5
_MARGIN = 3
#: Amounts whose bins keep this share of what their values tell are measurements, however many rows
#: there are to show the rest.
KEPT_BY_BINS = 0.75


def choose_plan(
    name: Hashable,
    column: Column,
    overrides: Overrides,
    target: Column | None,
    repeats: Array | None = None,
) -> ColumnPlan:
    """The plan for a feature whose rows stand for `repeats` rows each. `target` holds codes."""
    plan, *finer = candidate_plans(name, column, overrides, repeats, ROWS_PER_CODE)
    for candidate in finer:
        if target is not None and _tells_more(candidate, plan, column, target, repeats):
            plan = candidate
    return plan


def _tells_more(
    fine: ColumnPlan, coarse: ColumnPlan, column: Column, target: Column, repeats: Array | None
) -> bool:
    """Whether I(fine; target | coarse) is far above chance, so that bins would blur a signal."""
    distinct_rows = Contingency.from_columns([column, target], repeats, n_jobs=1)
    values, classes = distinct_rows.columns()
    variables = [
        Coded(fine.encode(values), 0, fine.size),
        encode(classes),
        Coded(coarse.encode(values), 0, coarse.size),
    ]
    cells = Contingency.from_codes(variables, distinct_rows.counts)
    observed = cells.total * formulas.information(cells)
    chance = cells.total * expected_information(cells)
    # Twice n·I is about chi-squared, so the variance of n·I is about its mean.
    if observed <= chance + _DEVIATIONS * math.sqrt(chance) + _MARGIN:
        return False
    in_bins = cells.total * formulas.information(cells.marginal([2, 1]))
    return bool(in_bins < KEPT_BY_BINS * (in_bins + observed - chance))
