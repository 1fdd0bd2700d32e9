"""I(x; y | given) for numbers and labels of any width, with nothing to tune. In nats.

The rows are split in two. One half learns and chooses how to look at the data, the other half
gives the estimate, and then they change places. So no choice can inflate its own result. The
choice is between the Gaussian copula, which is the more precise where it holds, and KSG on the
best of the low-dimensional views that `views` searches.
"""

import math
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.estimators.gaussian import Gaussian, gaussian_information
from infotheory.estimators.kdtree import Space
from infotheory.estimators.projections import Canonical, Scores, residuals
from infotheory.estimators.sample import NOTHING, Sample, class_rows
from infotheory.estimators.screening import pair_surprise
from infotheory.estimators.views import NEIGHBORS, Search, jittered, ksg, noise

#: Each half needs a few rows for a neighbor search to mean anything.
_FEWEST_ROWS = 12
#: More rows than this are sampled. The standard error is by then about 0.003 nats.
_MOST_ROWS = 100_000
#: Learning and choosing take most of the time, and gain little from more rows than this.
_MOST_LEARNING_ROWS = 10_000
#: A wider variable is cut to its most promising columns,
_MOST_COLUMNS = 200
#: as is one with fewer learning rows than this for each column.
_ROWS_A_COLUMN = 5
#: A table of labels with this many rows a cell is counted, and not searched.
_ROWS_A_CELL = 5
#: A wider condition is replaced by the features of it that x and y depend on.
_MOST_CONDITIONS = 3
#: Directions whose joint normality is checked. Distances say little in more dimensions.
_MOST_CHECKED = 10
_COPULA = "Gaussian copula"


class Estimate(NamedTuple):
    #: In nats. Sampling error can take it a little below 0.
    value: float
    #: What was used, in words.
    method: str


def auto_information(
    x: Sample, y: Sample, given: Sample = NOTHING, n_jobs: int | None = None
) -> Estimate:
    """The best estimate of I(x; y | given) that these columns allow."""
    rows = len(x.columns[0])
    if not (len(x.numbers) or len(y.numbers) or len(given.numbers)):
        cells = len(class_rows([*x.labels, *y.labels, *given.labels]))
        if cells * _ROWS_A_CELL <= rows or rows < _FEWEST_ROWS:
            value = gaussian_information(x, y, given, corrected=True)
            return Estimate(value, "counts with the Miller-Madow correction")
    if rows < _FEWEST_ROWS:
        raise ValueError(
            f"there are {rows} rows, and choosing an estimate needs at least {_FEWEST_ROWS}; "
            "pass more rows"
        )

    first, second, condition = _shuffled_scores([x, y, given], rows, n_jobs)
    if not first.width or not second.width:
        return Estimate(0.0, "a constant has no information")
    middle = first.rows // 2
    halves = slice(0, middle), slice(middle, first.rows)

    def cross_fit(order: tuple[slice, ...]) -> _Fold:
        return _Fold(first, second, condition, *order)

    folds = thread_map(cross_fit, [halves, halves[::-1]], n_jobs)
    methods = list(dict.fromkeys(fold.method for fold in folds))
    if len(methods) == 1 and not any(fold.is_fitted for fold in folds):
        # With nothing to overfit and no dispute, all the rows can serve at once.
        value = folds[0].estimate(slice(None), n_jobs)
    else:
        value = sum(fold.estimate(fold.held_out, n_jobs) for fold in folds) / len(folds)
    method = ", averaged with ".join(methods)
    if first.rows < rows:
        method += f", from a sample of {first.rows:,} rows"
    return Estimate(value, method)


def _shuffled_scores(samples: list[Sample], rows: int, n_jobs: int | None) -> list[Scores]:
    """The scores of at most `_MOST_ROWS` rows, in a fixed order that looks random."""
    order = np.random.default_rng(0).choice(rows, min(rows, _MOST_ROWS), replace=False)
    shuffled = [
        Sample([column[order] for column in numbers], [column[order] for column in labels])
        for numbers, labels in samples
    ]
    return [Scores.of(sample, len(order), n_jobs) for sample in shuffled]


class _Fold:
    """What one half of the rows chooses, ready to be measured on the other."""

    def __init__(self, x: Scores, y: Scores, given: Scores, half: slice, held_out: slice) -> None:
        self.held_out = held_out
        learning = slice(half.start, min(half.stop, half.start + _MOST_LEARNING_ROWS))
        self._x, self._y = _narrowed(x, y, learning)
        _, self._given = _narrowed(self._x.beside(self._y), given, learning, keep_first=True)

        rng = np.random.default_rng(0)
        self._x_residuals = residuals(self._x, self._given, learning, rng)
        self._y_residuals = residuals(self._y, self._given, learning, rng)
        self._summary = self._summarize_condition(learning)

        known_x = self._x_residuals.take(learning)
        known_y = self._y_residuals.take(learning)
        summary = self._summary[:, learning]
        search = Search(known_x, known_y, summary)
        score, self._view = search.best()
        self._discount = _non_normality(search.linear, known_x, known_y, summary)
        copula = self._copula(learning)
        self._takes_copula = copula is not None and copula + noise(known_x.rows) > score

        widths = [self._x.width, self._y.width, self._given.width]
        self.is_fitted = widths != [x.width, y.width, given.width]
        if self._takes_copula:
            self.method = _COPULA + (", less its non-normality" if self._discount else "")
            self.is_fitted |= self._discount > 0
        else:
            self.method = f"KSG on {self._view.description}"
            self.is_fitted |= self._view.is_fitted or given.width > _MOST_CONDITIONS

    def estimate(self, rows: slice, n_jobs: int | None) -> float:
        if self._takes_copula and (copula := self._copula(rows)) is not None:
            # A discount is an upper bound, and must not take the estimate far below 0.
            return max(copula, -noise(self._x.rows))
        x = self._view.x(self._x_residuals.take(rows))
        y = self._view.y(self._y_residuals.take(rows))
        return ksg(x, y, self._summary[:, rows], n_jobs)

    def _summarize_condition(self, learning: slice) -> Array:
        """A few features of the condition, given which the rest of it says nothing of x and y."""
        if self._given.width <= _MOST_CONDITIONS:
            return self._given.values
        both = self._x_residuals.beside(self._y_residuals).take(learning)
        search = Search(both, self._given.take(learning), np.empty((0, both.rows)))
        return search.best().view.y(self._given)

    def _copula(self, rows: slice) -> float | None:
        """The copula's estimate less its discount, if a normal distribution can be fitted."""
        x = self._x.take(rows).linear()
        y = self._y.take(rows).linear()
        given = self._given.take(rows).additive()
        if _ROWS_A_COLUMN * len(given) > self._x.rows // 2:
            given = self._given.take(rows).linear()
        features = np.vstack([x, y, given])
        if len(features) >= features.shape[1] - 1:
            return None
        positions = np.split(np.arange(len(features)), np.cumsum([len(x), len(y)]))
        value = Gaussian(features, corrected=True).information(*(p.tolist() for p in positions))
        return None if math.isinf(value) else value - self._discount


def _narrowed(
    x: Scores, y: Scores, learning: slice, *, keep_first: bool = False
) -> tuple[Scores, Scores]:
    """Each variable cut to the columns that depend most on the other, if it has too many."""
    most = min(_MOST_COLUMNS, max((learning.stop - learning.start) // _ROWS_A_COLUMN, 2))
    if y.width <= most and (keep_first or x.width <= most):
        return x, y
    surprise = pair_surprise(x.take(learning), y.take(learning))
    x_columns = np.sort((-surprise.max(axis=1)).argsort()[:most])
    y_columns = np.sort((-surprise.max(axis=0)).argsort()[:most])
    return x.select(x_columns), y.select(y_columns)


def _non_normality(pairs: Canonical, x: Scores, y: Scores, given: Array) -> float:
    """The most by which the Gaussian estimate can overstate the information, if clearly above 0.

    No distribution has more entropy than the normal of its covariance. So the Gaussian estimate
    overstates h(x | z) − h(x | y, z) by at most the entropy that x lacks, given z, beside a normal.
    The same holds for y. Only the directions that are correlated matter.
    """
    count = min(max(pairs.rank, 1), _MOST_CHECKED)
    threshold = 3 * noise(x.rows)
    least = math.inf
    for variates in pairs.x.first(count)(x), pairs.y.first(count)(y):
        if not len(variates):
            continue
        lack = _negentropy(variates) + (ksg(variates, given, given[:0]) if len(given) else 0)
        if lack < threshold:
            return 0.0
        least = min(least, lack)
    return least


def _negentropy(variates: Array) -> float:
    """The entropy that uncorrelated features of variance 1 lack, beside normal ones.

    Both entropies come from distances to neighbors, so that most of that method's bias cancels.
    """
    dimensions, rows = variates.shape
    rng = np.random.default_rng(1)
    ranks = np.full(rows, min(NEIGHBORS, rows - 1))

    def log_volume(points: Array) -> float:
        return float(dimensions * np.log(Space(list(points), None).kth_distances(ranks, 1)).mean())

    normal = rng.standard_normal(variates.shape)
    normal /= normal.std(axis=1, keepdims=True)
    return log_volume(normal) - log_volume(jittered(variates, rng))
