"""How many independent rows a table stands for, which tests, intervals and corrections need."""

from typing import NamedTuple, cast

import numpy as np

from infotheory.counts.contingency import Contingency
from infotheory.counts.tabulating import Counted, count_rows, tabulate
from infotheory.data.variables import Variables


class Sample(NamedTuple):
    """A table, and the table of independent rows that would be as precise."""

    table: Contingency
    #: Whole counts in about the same proportions. Without sampling weights, `table` itself.
    effective: Contingency
    is_weighted: bool = False


def tabulate_sample(variables: Variables, purpose: str, estimator_remedy: str = "") -> Sample:
    """As `tabulate`, for a `purpose` whose result depends on the number of rows."""
    distribution = cast(Counted | None, variables.distribution)
    if distribution is not None and not distribution.is_counted:
        raise ValueError(
            f"{purpose} needs counts, and this distribution has only probabilities; build it "
            "with from_counts or from_samples"
        )
    table = tabulate(variables, estimator_remedy)
    if _has_sampling_weights(variables, purpose):
        return Sample(
            table, _with_total(table, _effective_rows(variables, table)), is_weighted=True
        )
    if type(table.total) is not int or table.total >= 2**53:
        raise ValueError(
            f"{purpose} depends on the number of rows, so it needs whole counts with a total "
            "below 2**53; pass the samples with their weights, or build a distribution from counts "
            "or from weights that are declared to be frequencies"
        )
    return Sample(table, table)


def _has_sampling_weights(variables: Variables, purpose: str) -> bool:
    weights = variables.weights
    if weights is None:
        return False
    if variables.options.weight_kind is not None:
        return variables.options.weight_kind == "sampling"
    if weights.dtype.kind == "f":  # no row is seen half a time
        return True
    if weights.max() == 1:  # both kinds then mean the same
        return False
    raise weight_kind_error(purpose)


def weight_kind_error(purpose: str) -> ValueError:
    return ValueError(
        f"{purpose} depends on the sample size, and whole weights could be repeats or a survey's; "
        'pass weight_kind="frequency" if each repeats its row, or weight_kind="sampling" if it '
        "says how many in a population the row stands for"
    )


def _effective_rows(variables: Variables, table: Contingency) -> float:
    """The total weight over the design effect, which is the larger of two.

    Kish's (1965) holds where the weights are unrelated to the variables. Rao and Scott's (1981)
    gives each cell its share of Pearson's statistic, and so notices a rare group that stands on
    a few heavy rows.
    """
    assert variables.weights is not None
    scale = variables.weights.max()  # keeps the squares in range
    squares = np.asarray(variables.weights / scale, float) ** 2
    squares[(squares == 0) & (variables.weights > 0)] = np.finfo(float).tiny
    squared = variables._replace(options=variables.options._replace(weights=squares))
    cell_squares = count_rows(squared).grouped(variables.axes).counts
    cell_weights = np.asarray(table.counts / scale, float)

    given = [len(variables.groups)] if variables.given else []
    leverage = np.ones(len(cell_weights))
    if len(variables.groups) <= 2:
        for axis in range(len(variables.groups)):
            odds = table.margin_by_cell(given) / table.margin_by_cell([axis, *given]) - 1
            leverage *= np.clip(odds.astype(float), 0, 1e100)
    design_effect = cell_squares.sum() / cell_weights.sum()
    if leverage @ cell_weights > 0:
        design_effect = max(design_effect, (leverage @ cell_squares) / (leverage @ cell_weights))
    return float(cell_weights.sum() / design_effect)


def _with_total(table: Contingency, rows: float) -> Contingency:
    """Whole counts that add up to about `rows`. The largest remainders are rounded up."""
    total = max(1, round(rows))
    exact = table.probabilities() * total
    counts = np.floor(exact + 1e-9).astype(np.int64)
    # Equal remainders go in a fixed shuffled order, which is unrelated to the labels.
    lots = np.random.default_rng(0).random(len(counts))
    counts[np.lexsort((lots, counts - exact))[: total - counts.sum()]] += 1
    return table._replace(counts=counts).where(counts > 0)
