"""How many independent rows a table stands for, which tests, intervals and corrections need."""

import math
from typing import Literal, NamedTuple, TypeAlias, cast

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.contingency import Contingency
from infotheory.counts.tabulating import Counted, count_rows, tabulate
from infotheory.data.variables import Variables

Use: TypeAlias = Literal["estimate", "chance", "test", "interval"]

#: How far above its estimate a test takes the design effect. Set by
#: benchmarks/calibration_weights.py.
_STANDARD_ERRORS = 1.5
#: Keeps the reciprocals of shares, and their products, in range.
_LEAST_SHARE = 1e-100
#: A cell whose squared weights make up this share of its weight squared holds, in effect, one row.
_NEARLY_ALL = 0.999
#: Newton's method starts near the design effect of chance, and has three digits after this many.
_NEWTON_STEPS = 3
#: Whatever the weights, an effective sample stays well within the counts that floats hold exactly.
_MOST_ROWS = 2**40


class Sample(NamedTuple):
    """A table, and the table of independent rows that would be as precise."""

    table: Contingency
    #: Whole counts in about the same proportions. Without sampling weights, `table` itself.
    effective: Contingency
    is_weighted: bool = False
    #: How many times as much a test's statistic varies as that of `effective` would.
    dispersion: float = 1.0


def tabulate_sample(
    variables: Variables, purpose: str, estimator_remedy: str = "", *, use: Use = "estimate"
) -> Sample:
    """As `tabulate`, for a `purpose` whose result depends on the number of rows."""
    distribution = cast(Counted | None, variables.distribution)
    if distribution is not None and not distribution.is_counted:
        raise ValueError(
            f"{purpose} needs counts, and this distribution has only probabilities; build it "
            "with from_counts or from_samples"
        )
    table = tabulate(variables, estimator_remedy)
    if _has_sampling_weights(variables, purpose):
        design = _Design(variables, table)
        rows = design.total / design.effect(use)
        effective = _with_total(table, rows)
        dispersion = design.dispersion() if use == "test" else 1.0
        return Sample(table, effective, is_weighted=True, dispersion=dispersion)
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


class _Design:
    """The weights of each cell, from which follow the design effects of statistics.

    A design effect is the weight that stands for one independent row. It is a mean weight, over
    rows that count by their own weight and by their cell's leverage on the statistic.
    """

    def __init__(self, variables: Variables, table: Contingency) -> None:
        assert variables.weights is not None
        scale = variables.weights.max()  # keeps the squares in range
        squares = np.asarray(variables.weights / scale, float) ** 2
        squares[(squares == 0) & (variables.weights > 0)] = np.finfo(float).tiny
        squared = variables._replace(options=variables.options._replace(weights=squares))
        self._squares = count_rows(squared).grouped(variables.axes).counts
        self._weights = np.asarray(table.counts / scale, float)
        self.total = float(self._weights.sum())

        given = [len(variables.groups)] if variables.given else []
        strata = table.margin_by_cell(given)
        #: For each cell, its share of its stratum, and that of its level of each variable.
        self._cell_shares = _shares(table.counts, strata)
        axes = range(len(variables.groups)) if len(variables.groups) <= 2 else ()
        self._level_shares = [_shares(table.margin_by_cell([i, *given]), strata) for i in axes]

    def effect(self, use: Use) -> float:
        """The design effect of chance, or else the largest of those that matter for this `use`.

        Kish's (1965) has equal leverages, and holds where the weights are unrelated to the
        variables. Rao and Scott's (1981) gives each cell its share of Pearson's statistic, and so
        notices a rare group that stands on a few heavy rows. A test takes it a little
        higher, since a sample tends to miss the heaviest cells. The variance of an interval goes
        by each cell's squared influence on the measure (Binder, 1983), and its bias by the cells
        that were missed, which are like those that hold a single row.
        """
        pearson = self._pearson()
        if use == "chance" and pearson.any():
            return self._chance_effect(self._mean_weight(pearson))
        effects = [self._mean_weight(np.ones(len(pearson))), self._mean_weight(pearson)]
        if use == "test":
            margin = _STANDARD_ERRORS * self._standard_error(pearson)
            effects.append(self._mean_weight(pearson) + margin)
        if use == "interval":
            terms = -np.log(self._level_shares).sum(axis=0)
            if len(self._level_shares) == 2:
                terms += np.log(self._cell_shares)
            influences = terms - self._weights @ terms / self.total
            is_single = self._squares >= self._weights**2 * _NEARLY_ALL
            effects += [
                self._mean_weight(influences**2),
                self._mean_weight(is_single.astype(float)),
            ]
        return max(effects)

    def dispersion(self) -> float:
        """1 plus the squared coefficient of variation of the cells' own design effects."""
        leverages = self._pearson() * self._weights
        if not leverages.any():
            return 1.0
        ratios = self._cell_effects() / np.average(self._cell_effects(), weights=leverages)
        return max(float(np.average(ratios**2, weights=leverages)), 1.0)

    def _chance_effect(self, rao_scott: float) -> float:
        """The weight at which equal rows would find as much information by chance as these do.

        In a dense table a row adds in proportion to its weight, which gives Rao and Scott's
        effect. One that outweighs its whole cell adds only a logarithm, so in a sparse table
        that effect would take off far too much.
        """
        first, second = self._level_shares
        strata = self._weights / self._cell_shares
        expected = np.maximum(strata * first * second, _LEAST_SHARE)
        row_weights = self._cell_effects()
        # A heavy row makes its own levels look common, so it is judged against the other rows.
        others = np.maximum(1 - row_weights / np.maximum(strata, _LEAST_SHARE), _LEAST_SHARE)
        leverages = self._weights
        for shares in (first, second):
            leverages = leverages * np.clip((1 - shares) / others, 0, 1)
        target = leverages @ np.log1p(_surplus(row_weights / expected))
        least = self.total / _MOST_ROWS
        effect = max(rao_scott, least)
        for _ in range(_NEWTON_STEPS):  # on the logarithm of the effect, in which chance is convex
            ratios = effect / expected
            surplus = _surplus(ratios)
            slope = leverages @ (ratios * (1 - 0.5 / (1 + ratios) ** 2) / (1 + surplus))
            if not slope > 0:
                break
            step = float(target - leverages @ np.log1p(surplus)) / float(slope)
            # No row weighs more than 1, so neither can their effect.
            effect = max(math.exp(min(math.log(effect) + step, 0)), least)
        return effect

    def _cell_effects(self) -> Array:
        return np.asarray(self._squares / np.maximum(self._weights, _LEAST_SHARE))

    def _standard_error(self, leverages: Array) -> float:
        """That of `_mean_weight`, as the number of rows in each cell varies."""
        weight = leverages @ self._weights
        if not weight > 0:
            return 0.0
        deviations = leverages / weight * (self._cell_effects() - self._mean_weight(leverages))
        return float(np.sqrt(deviations**2 @ self._squares))

    def _pearson(self) -> Array:
        odds = [np.maximum(1 / shares - 1, 0) for shares in self._level_shares]
        return np.asarray(np.prod([np.ones(len(self._weights)), *odds], axis=0))

    def _mean_weight(self, leverages: Array) -> float:
        weight = leverages @ self._weights
        return float(leverages @ self._squares / weight) if weight > 0 else 0.0


def _surplus(ratios: Array) -> Array:
    """How far a row's own cell outweighs its mean, for rows that weigh `ratios` of that mean.

    For Poisson counts N with mean 1 / ratio, ln(1 + this) is within 6% of E ln(ratio · (1 + N)).
    """
    return np.asarray(ratios * ((0.5 + ratios) / (1 + ratios)))


def _shares(parts: Array, wholes: Array) -> Array:
    return np.asarray(np.maximum((parts / wholes).astype(float), _LEAST_SHARE))


def _with_total(table: Contingency, rows: float) -> Contingency:
    """Whole counts that add up to about `rows`. The largest remainders are rounded up."""
    total = max(1, round(rows))
    exact = table.probabilities() * total
    counts = np.floor(exact + 1e-9).astype(np.int64)
    # Equal remainders go in a fixed shuffled order, which is unrelated to the labels.
    lots = np.random.default_rng(0).random(len(counts))
    counts[np.lexsort((lots, counts - exact))[: total - counts.sum()]] += 1
    return table._replace(counts=counts).where(counts > 0)
