"""I(x; y | given) for numbers and labels of any width, with nothing to tune. In nats.

The rows are split in two. One half learns and chooses how to look at the data, the other half
gives the estimate, and then they change places. So no choice can inflate its own result. The
choice is between the Gaussian copula, which is the more precise where it holds, a classifier for
labels, and KSG on the best of the low-dimensional views that `views` searches.
"""

import math

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory._base.threads import thread_map
from infotheory.estimators.auto.classifier import Classifier
from infotheory.estimators.auto.confounding import Residuals
from infotheory.estimators.auto.projections import LABEL_SPACING, Canonical, Scores
from infotheory.estimators.auto.screening import pair_surprise
from infotheory.estimators.auto.views import NEIGHBORS, Search, jittered, ksg, local_ksg, noise
from infotheory.estimators.estimator import FEWEST_ROWS, Estimate, NoEstimateError
from infotheory.estimators.kdtree import Space
from infotheory.estimators.mixture import gaussian_entropy, local_information
from infotheory.estimators.sample import NOTHING, Sample
from infotheory.estimators.theiler import Window

#: More rows than this are sampled. The standard error is by then about 0.003 nats.
_MOST_ROWS = 100_000
#: Learning and choosing take most of the time, and gain little from more rows than this.
_MOST_LEARNING_ROWS = 10_000
#: A wider variable is cut to its most promising columns,
_MOST_COLUMNS = 200
#: as is one with fewer learning rows than this for each column.
_ROWS_A_COLUMN = 5
#: A wider condition is replaced by the features of it that x and y depend on.
_MOST_CONDITIONS = 3
#: Directions whose joint normality is checked. Distances say little in more dimensions.
_MOST_CHECKED = 10
#: A normal stands in for labels only while the information is below this share of their entropy.
#: For two equal classes it overstates by 3% there, and soon by far more.
_WEAK = 0.5
_COPULA = "Gaussian copula"


class CrossFit:
    """The choices of each half of the rows, and the estimate that the other half makes of them."""

    def __init__(
        self,
        x: Sample,
        y: Sample,
        given: Sample = NOTHING,
        n_jobs: int | None = None,
        window: Window | None = None,
        *,
        every_row: bool = False,
    ) -> None:
        self._rows = len(x.columns[0])
        self._n_jobs = n_jobs
        if self._rows < FEWEST_ROWS:
            raise NoEstimateError(
                f"there are {plural(self._rows, 'row')}, and an estimate for numbers needs "
                f"at least {FEWEST_ROWS}; pass more rows"
            )
        size = self._rows if every_row else min(self._rows, _MOST_ROWS)
        self._order = _shuffled(self._rows, size, window)
        if window is not None:
            window = window.take(self._order)
        first, second, condition = (
            Scores.of(sample.take(self._order), size, n_jobs) for sample in (x, y, given)
        )
        halves = slice(0, size // 2), slice(size // 2, size)

        def fit(order: tuple[slice, ...]) -> _Fold:
            return _Fold(first, second, condition, window, *order)

        self._ceiling = _ceiling(first, second)
        is_constant = not first.width or not second.width
        self._folds = [] if is_constant else thread_map(fit, [halves, halves[::-1]], n_jobs)
        self._methods = list(dict.fromkeys(fold.method for fold in self._folds))

    def estimate(self) -> Estimate:
        method = "; and on the other half, ".join(self._methods) or "a constant has no information"
        if any(fold.is_narrowed for fold in self._folds):
            method += ", after keeping only the most promising columns"
        if len(self._order) < self._rows:
            method += f", from a sample of {len(self._order):,} rows"
        value = min(float(self._shuffled_terms().mean()), self._ceiling)
        return Estimate(value, method, len(self._order))

    def terms(self) -> Array:
        """Each row's term of the estimate, or NaN for a row that was not sampled."""
        terms = np.full(self._rows, np.nan)
        terms[self._order] = self._shuffled_terms()
        return terms

    def _shuffled_terms(self) -> Array:
        if len(self._methods) == 1 and not any(fold.is_fitted for fold in self._folds):
            # With nothing to overfit and no dispute, all the rows can serve at once.
            return self._folds[0].terms(slice(None), self._n_jobs)
        terms = np.zeros(len(self._order))
        for fold in self._folds:
            terms[fold.held_out] = fold.terms(fold.held_out, self._n_jobs)
        return terms


def _shuffled(rows: int, size: int, window: Window | None) -> Array:
    """`size` of the rows, in a fixed order that looks random."""
    order = np.random.default_rng(0).choice(rows, size, replace=False)
    if window is None:
        return order
    # Rows close in time are near copies, so the earlier half must not learn from the later.
    is_late = window.times[order] > np.median(window.times[order])
    return np.asarray(order[is_late.argsort(kind="stable")])


class _Fold:
    """What one half of the rows chooses, ready to be measured on the other."""

    def __init__(
        self,
        x: Scores,
        y: Scores,
        given: Scores,
        window: Window | None,
        half: slice,
        held_out: slice,
    ) -> None:
        self._window = window
        self.held_out = held_out
        learning = slice(half.start, min(half.stop, half.start + _MOST_LEARNING_ROWS))
        self._x, self._y = _narrowed(x, y, learning)
        _, self._given = _narrowed(self._x.beside(self._y), given, learning, keep_first=True)

        x_residuals = Residuals(self._x, self._given)
        y_residuals = Residuals(self._y, self._given)
        self._x_residuals = x_residuals.scores
        self._y_residuals = y_residuals.scores
        self._linear = x_residuals.linear, y_residuals.linear
        self._summary = self._summarize_condition(learning)

        known_x = self._x_residuals.take(learning)
        known_y = self._y_residuals.take(learning)
        summary = self._summary[:, learning]
        search = Search(known_x, known_y, summary, self._window_on(learning))
        score, self._view = search.best()
        self._discount = _non_normality(search.linear, known_x, known_y, summary)
        copula = self._copula(learning)
        if copula is not None and copula.mean() > _WEAK * _ceiling(x, y):
            copula = None
        self._takes_copula = copula is not None and copula.mean() + noise(known_x.rows) > score

        self._classifier = None
        if not self._takes_copula and not given.width:
            classifier = Classifier.of(self._x, self._y, learning)
            # The search's score is the best of many on the same rows, so it flatters.
            if classifier is not None and classifier.score + noise(known_x.rows) > score:
                self._classifier = classifier

        widths = [self._x.width, self._y.width, self._given.width]
        self.is_narrowed = widths != [x.width, y.width, given.width]
        self.is_fitted = self.is_narrowed
        if self._takes_copula:
            self.method = _COPULA + (", less its non-normality" if self._discount else "")
            self.is_fitted |= self._discount > 0
        elif self._classifier is not None:
            self.method = "a logistic regression"
            self.is_fitted = True
        else:
            self.method = f"KSG on {self._view.description}"
            self.is_fitted |= self._view.is_fitted or given.width > _MOST_CONDITIONS

    def terms(self, rows: slice, n_jobs: int | None) -> Array:
        if self._takes_copula and (copula := self._copula(rows)) is not None:
            # A discount is an upper bound, and must not take the estimate far below 0.
            return copula + max(0, -noise(self._x.rows) - float(copula.mean()))
        if self._classifier is not None:
            return self._classifier.terms(rows)
        x = self._view.x(self._x_residuals.take(rows))
        y = self._view.y(self._y_residuals.take(rows))
        return local_ksg(x, y, self._summary[:, rows], self._window_on(rows), n_jobs)

    def _window_on(self, rows: slice) -> Window | None:
        return None if self._window is None else self._window.take(rows)

    def _summarize_condition(self, learning: slice) -> Array:
        """A few features of the condition, given which the rest of it says nothing of x and y."""
        if self._given.width <= _MOST_CONDITIONS:
            return self._given.values
        both = self._x_residuals.beside(self._y_residuals).take(learning)
        search = Search(
            both, self._given.take(learning), np.empty((0, both.rows)), self._window_on(learning)
        )
        return search.best().view.y(self._given)

    def _copula(self, rows: slice) -> Array | None:
        """The copula's terms less its discount, if a normal distribution can be fitted."""
        x, y = (features[:, rows] for features in self._linear)
        given = self._given.take(rows).additive()
        if _ROWS_A_COLUMN * len(given) > self._x.rows // 2:
            given = self._given.take(rows).linear()
        if len(x) + len(y) + len(given) >= x.shape[1] - 1:
            return None
        terms = local_information(Sample(x), Sample(y), Sample(given), corrected=True)
        return None if np.isinf(terms[0]) else terms - self._discount


def _ceiling(x: Scores, y: Scores) -> float:
    """The entropy of a variable that has only labels, which no information can pass."""
    entropies = [
        gaussian_entropy(
            Sample(labels=list((side.values / LABEL_SPACING).astype(int))), corrected=True
        )
        for side in (x, y)
        if side.width and side.levels.all()
    ]
    return min(entropies, default=math.inf)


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
