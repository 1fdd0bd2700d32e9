"""The permutation test under sampling weights, for tables that are too sparse for χ².

An effective sample overstates the chance level of a sparse table, so far that a test on it can
find nothing. Shuffling y among the weighted rows is exact instead, provided that the weights say
nothing of y once x and the condition are known. The same holds with x and y exchanged.
"""

from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.counting import join
from infotheory.data.encoding import encode
from infotheory.data.variables import Variables
from infotheory.estimators.reading import complete_rows
from infotheory.estimators.sample import Sample
from infotheory.inference.conditioning import Condition
from infotheory.inference.permutation import Shuffled, Statistic, permutation_test

#: Weights are taken to depend on a variable if an F-test gives less than this p-value.
_DEPENDENCE_LEVEL = 0.01
#: Logarithms of weights with less variance than this are equal but for rounding.
_EQUAL_WEIGHTS = 1e-20
#: The most rows, and cells, that one shuffle may take.
_MOST_NUMBERS = 500_000


def shuffled_with_weights(
    variables: Variables, resamples: int | None, rng: "np.random.Generator"
) -> Shuffled | None:
    """The weighted information in nats, and its null. None if neither variable may be shuffled."""
    assert variables.weights is not None
    if variables.rows > _MOST_NUMBERS:
        return None
    weights = np.asarray(variables.weights / variables.weights.max(), float)
    kept = np.flatnonzero(complete_rows(variables, {}) & (weights > 0))
    weights = weights[kept]
    columns = [encode(column.take(kept)) for column in variables.columns.values()]

    def codes(positions: Sequence[int]) -> Array:
        if not positions:
            return np.zeros(len(kept), np.intp)
        joined = join([columns[position] for position in positions]).values
        return np.asarray(np.unique(joined, return_inverse=True)[1])

    x, y = variables.groups
    cells = codes([*x, *y, *variables.given])
    choices = [
        (codes(moved), codes([*fixed, *variables.given])) for moved, fixed in [(y, x), (x, y)]
    ]
    pvalues = [_dependence_pvalue(np.log(weights), *choice, cells) for choice in choices]
    moved, fixed = choices[int(np.argmax(pvalues))]
    numbers = max(len(kept), int(moved.max() + 1) * int(fixed.max() + 1))
    if max(pvalues) < _DEPENDENCE_LEVEL or numbers > _MOST_NUMBERS:
        return None

    strata = codes(variables.given)
    condition = Condition(Sample(labels=[strata]), np.empty((0, len(kept))), rng)
    ordered = (values[condition.order] for values in (moved, fixed, strata, weights))
    information = _WeightedInformation(*ordered)
    observed = information(np.arange(len(kept))[np.newaxis]).item()
    statistic = Statistic.of_arrays(observed, information, numbers)
    return permutation_test(statistic, condition, resamples, rng)


def _dependence_pvalue(log_weights: Array, moved: Array, fixed: Array, cells: Array) -> float:
    """For the weights' dependence on `moved`, given `fixed`: alone, or cell by cell."""
    from scipy.special import fdtrc

    def less_means(values: Array, groups: Array) -> Array:
        return np.asarray(values - (np.bincount(groups, values) / np.bincount(groups))[groups])

    residuals = less_means(log_weights, fixed)
    total = residuals @ residuals
    if total <= _EQUAL_WEIGHTS * len(residuals):
        return 1.0
    spare = len(residuals) - fixed.max() - 1
    pvalue = 1.0
    for groups, df in (moved, moved.max()), (cells, cells.max() - fixed.max()):
        if 0 < df < spare:
            within = max((less_means(residuals, groups) ** 2).sum(), _EQUAL_WEIGHTS)
            ratio = max(total - within, 0) / df / (within / (spare - df))
            pvalue = min(pvalue, float(fdtrc(df, spare - df, ratio)))
    return pvalue


class _WeightedInformation:
    """I(fixed; moved | strata) for orders of `moved`. Each code of `fixed` lies in one stratum."""

    def __init__(self, moved: Array, fixed: Array, strata: Array, weights: Array) -> None:
        self._moved = moved
        self._groups = (fixed, strata)
        self._shares = weights / weights.sum()
        self._unshuffled = self._entropy_gap(np.zeros((1, len(moved)), np.intp))

    def __call__(self, orders: Array) -> Array:
        information = self._entropy_gap(self._moved[orders]) - self._unshuffled
        return np.asarray(np.maximum(information, 0))

    def _entropy_gap(self, labels: Array) -> Array:
        """H(labels, strata) − H(labels, fixed), for each row of `labels`."""
        from scipy.special import entr

        draws = len(labels)
        levels = labels.max() + 1
        shares = np.tile(self._shares, draws)
        entropies = []
        for groups in self._groups:
            size = (groups.max() + 1) * levels
            cells = labels + groups * levels + np.arange(0, draws * size, size)[:, np.newaxis]
            totals = np.bincount(cells.ravel(), shares, draws * size)
            entropies.append(entr(totals).reshape(draws, size).sum(axis=1))
        with_fixed, with_strata = entropies
        return np.asarray(with_strata - with_fixed)
