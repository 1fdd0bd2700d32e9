"""Rankings and matrices by the estimators that measure numbers without bins. In nats."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, unit
from infotheory._base.threads import thread_map
from infotheory.data.coding import CATEGORICAL
from infotheory.estimators.copula import copula_model, normal_scores
from infotheory.estimators.estimator import NoEstimateError
from infotheory.estimators.gaussian import Gaussian
from infotheory.estimators.parametric import CopulaEstimator, GaussianEstimator
from infotheory.estimators.registry import ESTIMATORS, get_estimator
from infotheory.inference.false_discovery import qvalues
from infotheory.inference.independence import IndependenceTest, independence_test
from infotheory.tables.unbinned import NUMBERS, UnbinnedTable

if TYPE_CHECKING:
    import pandas as pd

#: Features that a ranking fits together with the target. Their own correlations are wasted work.
_BLOCK = 128
#: The t test of a correlation holds if either column's tails are no heavier than this.
_MOST_KURTOSIS = 6
#: With fewer rows, that test leans on the data being normal.
_T_TEST_ROWS = 30
#: The share of the shuffles from which the tail beyond them is judged.
_TAIL = 0.05


def needs_no_bins(estimator: str) -> bool:
    """Check a table function's `estimator`, and say whether it takes numbers as they are."""
    unbinned = [name for name, entry in ESTIMATORS.items() if not entry.is_discrete]
    check_choice("estimator", estimator, ["chance", "plugin", *unbinned])
    return estimator in unbinned


class _Fitted(NamedTuple):
    """What one normal distribution says of many pairs. NaN marks a pair that it cannot serve."""

    information: Array
    pvalues: Array


class Pairs:
    """The information and the test of any two of a table's columns, on the rows that have both."""

    def __init__(self, table: UnbinnedTable, estimator: str, seed: int) -> None:
        self.table = table
        self._estimator = get_estimator(estimator)
        self._seed = seed

    def matrix(self, tested: bool) -> Array:
        """Every pair's information, or if `tested` its p-value. The diagonal is left open."""
        features = self.table.features
        fitted = self._fit(features, features, tested)
        matrix = fitted.pvalues if tested else fitted.information
        firsts, seconds = np.nonzero(np.triu(np.isnan(matrix), 1))
        one_pair = self.pvalue if tested else self.information
        pairs = [(features[i], features[j]) for i, j in zip(firsts, seconds, strict=True)]
        found = thread_map(lambda pair: one_pair(*pair), pairs, self.table.n_jobs, "Estimating")
        matrix[firsts, seconds] = found
        matrix[seconds, firsts] = found
        return matrix

    def against(self, target: Hashable) -> _Fitted:
        """Each feature's information on `target`, and its p-value."""
        features = self.table.features
        blocks = [
            self._fit(features[start : start + _BLOCK], [target], tested=True)
            for start in range(0, len(features), _BLOCK)
        ]
        information, pvalues = (
            np.concatenate(parts).ravel() for parts in zip(*blocks, strict=True)
        )

        def fill(j: int) -> None:
            if np.isnan(information[j]):
                information[j] = self.information(features[j], target)
            if np.isnan(pvalues[j]):
                pvalues[j] = self.pvalue(features[j], target)

        thread_map(fill, np.flatnonzero(np.isnan(pvalues)).tolist(), self.table.n_jobs, "Ranking")
        return _Fitted(information, pvalues)

    def information(self, first: Hashable, second: Hashable) -> float:
        """A pair that the estimator cannot fit, as two of labels, goes to "auto"; or else is 0."""
        if self.table.is_blank(first) or self.table.is_blank(second):
            return 0.0
        variables = self.table.variables(first, second)
        for estimator in self._estimator, get_estimator("auto"):
            try:
                return estimator.mutual_information(variables)
            except NoEstimateError:
                continue
        return 0.0

    def pvalue(self, first: Hashable, second: Hashable) -> float:
        columns = self.table.testable(first, second)
        if columns is None:
            return 1.0
        has_numbers = NUMBERS in (self.table.kinds[first], self.table.kinds[second])
        # A neighbor search for every shuffle of every pair would take too long.
        name = self._estimator.name if self._is_normal and has_numbers else "auto"
        given = list(range(2, len(columns)))
        test = independence_test(
            dict(enumerate(columns)), 0, 1, given=given, estimator=name, rng=self._seed, n_jobs=1
        )
        return _beyond_shuffles(test)

    @property
    def _is_normal(self) -> bool:
        return isinstance(self._estimator, GaussianEstimator | CopulaEstimator)

    def _fit(
        self, firsts: Sequence[Hashable], seconds: Sequence[Hashable], tested: bool
    ) -> _Fitted:
        """All the pairs of complete columns of numbers, by one matrix product."""
        table = self.table
        shape = len(firsts), len(seconds)
        fitted = _Fitted(np.full(shape, np.nan), np.full(shape if tested else 0, np.nan))
        given = table.layout.roles.given
        rows = [i for i, name in enumerate(firsts) if table.is_complete_numbers(name)]
        columns = [j for j, name in enumerate(seconds) if table.is_complete_numbers(name)]
        is_plain = all(table.is_complete_numbers(z) and not table.may_be_classes(z) for z in given)
        if not (self._is_normal and rows and columns and is_plain and table.rows > len(given) + 2):
            return fitted

        xs = [firsts[i] for i in rows]
        ys = [seconds[j] for j in columns]
        place = {name: i for i, name in enumerate(dict.fromkeys([*xs, *ys, *given]))}
        values = [table.floats(name) for name in place]
        is_copula = isinstance(self._estimator, CopulaEstimator)
        model = copula_model(values, table.n_jobs) if is_copula else Gaussian(values)
        x, y, z = ([place[name] for name in names] for names in (xs, ys, given))
        information = model.pairwise_information(x, y, z)

        # Few integers are classes once floats stand beside them, and then get a normal each.
        is_float = np.array([table.is_float(name) for name in place])
        is_float |= is_float[z].any()
        if is_float.any():
            is_coded = np.array([table.may_be_classes(name) for name in place])
            is_mixed = np.outer(is_coded[x], is_float[y]) | np.outer(is_float[x], is_coded[y])
            information[is_mixed] = np.nan
        fitted.information[np.ix_(rows, columns)] = information

        # Under a condition, only shuffles allow for its effects being curved.
        if tested and not given and table.rows >= _T_TEST_ROWS:
            is_mild = np.array([_has_mild_tails(column, is_copula) for column in values])
            holds = np.logical_or.outer(is_mild[x], is_mild[y]) & ~np.isnan(information)
            pvalues = _t_test(model.correlation[np.ix_(x, y)], table.rows)
            fitted.pvalues[np.ix_(rows, columns)] = np.where(holds, pvalues, np.nan)
        return fitted


def _t_test(correlations: Array, rows: int) -> Array:
    from scipy.special import betainc

    return np.asarray(betainc((rows - 2) / 2, 0.5, np.clip(1 - correlations**2, 0, 1)))


def _has_mild_tails(values: Array, is_ranked: bool) -> bool:
    if is_ranked:
        values = normal_scores([values], n_jobs=1)[0]
    if values.min() == values.max():
        return True
    values = values / abs(values).max()
    squares = np.square(values - values.mean())
    return bool(np.square(squares).mean() <= _MOST_KURTOSIS * squares.mean() ** 2)


def _beyond_shuffles(test: IndependenceTest) -> float:
    """The p-value, carried on below 1 / shuffles so that it can survive many comparisons.

    Such statistics have exponential tails. This one falls half as fast as the shuffles' does.
    """
    if test.null is None or len(test.null) * _TAIL < 1 / _TAIL or test.statistic <= test.null.max():
        return test.pvalue
    threshold = np.quantile(test.null, 1 - _TAIL)
    excesses = test.null[test.null > threshold] - threshold
    if not len(excesses):
        return test.pvalue
    tail = _TAIL * np.exp((threshold - test.statistic) / (2 * excesses.mean()))
    return min(test.pvalue, float(tail))


def unbinned_ranking(
    table: UnbinnedTable, estimator: str, seed: int, base: float
) -> "pd.DataFrame":
    """The frame of `rank_features`."""
    import pandas as pd

    target = table.layout.roles.target
    information, pvalues = Pairs(table, estimator, seed).against(target)

    # By the chain rule, a number tells what its absence does, and then what its values do.
    score = information.copy()
    gaps = Pairs(table.with_gaps_as_features(), "auto", seed)
    for j, name in enumerate(table.features):
        if table.kinds[name] == NUMBERS and (absent := table.columns[name].missing()) is not None:
            score[j] = gaps.information(name, target) + (1 - absent.mean()) * information[j]
            pvalues[j] = min(2 * pvalues[j], 2 * gaps.pvalue(name, target), 1)

    columns = {
        "score": score / unit(base),
        "mutual_information": information / unit(base),
        "pvalue": pvalues,
        "qvalue": qvalues(pvalues, len(pvalues)),
        "treated_as": [table.kinds[name] for name in table.features],
        "levels": [table.levels(name) for name in table.features],
        "missing": [table.missing(name) for name in table.features],
    }
    frame = pd.DataFrame(columns, pd.Index(table.features, name="feature", tupleize_cols=False))
    frame = frame.iloc[np.argsort(-score, kind="stable")]
    frame.attrs = table.attrs(base)
    return frame


def unbinned_matrix(table: UnbinnedTable, estimator: str) -> Array:
    """Every pair's information. Of itself a number tells all, and a label its entropy."""
    matrix = Pairs(table, estimator, seed=0).matrix(tested=False)
    counter = get_estimator("auto")
    for j, name in enumerate(table.features):
        if table.is_blank(name):
            matrix[j, j] = 0
        elif table.kinds[name] == CATEGORICAL:
            matrix[j, j] = counter.entropy(table.variables(name))
        else:
            matrix[j, j] = np.inf
    return matrix
