"""Taking what a condition predicts out of a variable.

That leaves I(x; y | given) as it was, and removes most of the dependence on the condition, which
an estimator would mistake for dependence between x and y. The fit sees one variable at a time and
never how the two relate, so it may use every row.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.auto.projections import Scores
from infotheory.estimators.copula import normal_scores

#: A column with no value on more than this share of the rows is as good as continuous.
_FEW_TIES = 0.1
#: The widths of the bumps that a curved surface is built of, in normal scores,
_BUMP_WIDTHS = (0.25, 0.6, 1.5)
#: and their number.
_BUMPS = 80
#: Past this many columns of the condition, bumps cover too little and products are too many.
_MOST_CURVED = 8
#: Ridge penalties, as shares of the features' largest variance. The first is all but none.
_PENALTIES = (1e-10, 1e-6, 1e-4, 1e-2)
#: A richer fit must gain this many times its share 1 / rows of the error, or it may be luck.
_MARGIN = 4
#: A column of the condition may be codes, such as of sites, if each value has this many rows.
_ROWS_A_CODE = 3
#: The least variance that a residual is taken to have.
_FLAT = 1e-6


class Residuals:
    """A variable less what the condition predicts of it."""

    def __init__(self, x: Scores, given: Scores) -> None:
        #: For a normal model: every number, and every indicator of a label.
        self.linear = x.linear()
        #: For a neighbor search. Labels stay as they are, and so do columns with heavy ties,
        #: whose residuals would lie on thin curves.
        self.scores = x
        if not given.width:
            return
        numbers = np.flatnonzero(x.levels == 0)
        most_ties = max(1, _FEW_TIES * x.rows)
        is_smooth = [
            np.unique(x.values[i], return_counts=True)[1].max() <= most_ties for i in numbers
        ]
        smooth = np.flatnonzero(is_smooth)
        targets = self.linear
        if len(smooth):
            # Breaking the remaining ties at random loses no information.
            noise = np.random.default_rng(0).uniform(0, 1e-9, (len(smooth), x.rows))
            targets = np.vstack([targets, normal_scores(targets[smooth] + noise, n_jobs=1)])
        left = _unexplained(targets, given)
        left /= np.sqrt(np.maximum(left.var(axis=1, keepdims=True), _FLAT))
        self.linear, untied = np.split(left, [len(self.linear)])
        self.scores = Scores(x.values.copy(), x.levels)
        self.scores.values[numbers[smooth]] = untied


def _unexplained(targets: Array, given: Scores) -> Array:
    """Each target less a smooth function of the condition, and less an effect of each code."""
    codes = [np.unique(column, return_inverse=True)[1] for column in given.values]
    codes = [column for column in codes if (column.max() + 1) * _ROWS_A_CODE <= given.rows]
    left: Array = targets - targets.mean(axis=1, keepdims=True)
    # The two kinds of effect overlap, so a second round mends what the first left.
    for _ in range(2 if codes else 1):
        left = _best_fit(left, _surface_fits(left, given))
        for column in codes:
            left = _best_fit(left, _code_fits(left, column))
    return left


def _best_fit(targets: Array, fits: Iterator[tuple[Array, float]]) -> Array:
    """For each target, the residuals that are best by generalized cross-validation.

    Each fit comes with its degrees of freedom, and the simplest come first.
    """
    rows = targets.shape[1]
    best = targets.copy()
    least_error = targets.var(axis=1)
    for left, degrees in fits:
        if 2 * degrees > rows:
            continue
        error = left.var(axis=1) / (1 - degrees / rows) ** 2
        is_better = error * (1 + _MARGIN / rows) < least_error
        best[is_better] = left[is_better]
        least_error[is_better] = error[is_better]
    return best


def _code_fits(targets: Array, codes: Array) -> Iterator[tuple[Array, float]]:
    sizes = np.bincount(codes)
    means = np.array([np.bincount(codes, target) / sizes for target in targets])
    yield targets - means[:, codes], len(sizes) - 1


def _surface_fits(targets: Array, given: Scores) -> Iterator[tuple[Array, float]]:
    """Ridge regressions on ever richer features of the condition."""
    for features in _feature_sets(given):
        features -= features.mean(axis=1, keepdims=True)
        variances, directions = np.linalg.eigh(features @ features.T)
        if variances[-1] <= 0:
            continue
        projections = targets @ features.T @ directions
        for penalty in _PENALTIES:
            inverse = 1 / (variances + penalty * variances[-1])
            weights = (projections * inverse) @ directions.T
            yield targets - weights @ features, float(variances @ inverse)


def _feature_sets(given: Scores) -> Iterator[Array]:
    yield given.linear()
    numbers = given.values[given.levels == 0]
    if not len(numbers):
        return
    yield given.additive()
    if given.width > _MOST_CURVED:
        return
    if given.width > 1:
        products = [a * b for a, b in itertools.combinations(numbers, 2)]
        yield np.vstack([given.additive(), *products])
    # The rows are in shuffled order, so the first are a fair choice of centers.
    squares = np.zeros((min(_BUMPS, given.rows), given.rows))
    for column in given.values:
        squares += (column[:_BUMPS, np.newaxis] - column) ** 2
    for width in _BUMP_WIDTHS:
        yield np.vstack([given.linear(), np.exp(squares / (-2 * width**2 * len(numbers)))])
