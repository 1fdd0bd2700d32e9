"""The search for a few features of each variable that keep the information between them.

Neighbor searches fail in many dimensions. But no function of x and of y shares more information
than they do themselves, so among such views of the data the one that shows the most is the best.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory.estimators.auto.critic import train_critic
from infotheory.estimators.auto.projections import Canonical, Scores, Transform
from infotheory.estimators.auto.screening import promise, starting_columns
from infotheory.estimators.copula import normal_scores
from infotheory.estimators.neighbors import Axis, Points, ksg_terms
from infotheory.estimators.theiler import Window

#: More neighbors lower the variance of KSG, and fewer follow finer structure.
NEIGHBORS = 5
#: KSG's advice for ties: noise far below the gaps between scores, and far above rounding error.
_JITTER = 1e-6
#: Past this many dimensions a side, KSG loses more than another one brings.
_MOST_DIMENSIONS = 4
#: Past this many columns in all, KSG on all of them is slow and never the best.
_MOST_COLUMNS = 7
#: Networks need this many rows to learn anything that simpler views do not.
_CRITIC_ROWS = 500


class View(NamedTuple):
    """A function of each variable, and words for them."""

    description: str
    x: Transform
    y: Transform
    #: The nats by which fitting inflates the estimate on the rows that were fitted.
    optimism: float = 0.0
    is_fitted: bool = True


class Scored(NamedTuple):
    score: float
    view: View


def jittered(values: Array, rng: np.random.Generator) -> Array:
    return np.asarray(values + rng.uniform(-_JITTER, _JITTER, values.shape))


def ksg(x: Array, y: Array, given: Array, window: Window | None = None) -> float:
    """The KSG estimate of I(x; y | given), for features of about unit scale."""
    return float(local_ksg(x, y, given, window, n_jobs=1).mean())


def local_ksg(x: Array, y: Array, given: Array, window: Window | None, n_jobs: int | None) -> Array:
    rows = x.shape[1]
    rng = np.random.default_rng(0)
    first, second, condition = (
        Points([Axis(column, 0.0, 0.0, 0.0) for column in jittered(features, rng)], [], window)
        for features in (x, y, given)
    )
    k = min(NEIGHBORS, 2 + rows // 20)
    return ksg_terms(first, second, condition, rows, k, n_jobs)


def noise(rows: int) -> float:
    """About two standard errors of a difference between estimates on the same rows."""
    return 1 / math.sqrt(rows)


class Search:
    """The views of x and y, learned from these rows and scored on them by KSG."""

    def __init__(self, x: Scores, y: Scores, given: Array, window: Window | None) -> None:
        self._x = x
        self._y = y
        self._given = given
        self._window = window
        self._noise = noise(x.rows)
        self.linear = Canonical.fit(x, y, Scores.linear, Scores.linear)

    def best(self) -> Scored:
        """The best view. Each must beat the simpler ones before it by more than half the noise."""
        views = self._views()
        best = next(views)
        for candidate in views:
            if candidate.score > best.score + self._noise / 2:
                best = candidate
        return best

    def _views(self) -> Iterator[Scored]:
        x = self._x
        y = self._y
        if x.width + y.width <= _MOST_COLUMNS:
            yield self._score(View("all columns", _values, _values, is_fitted=False))
        if x.width == y.width == 1:
            return
        yield self._columns()
        # Columns that swell and shrink together, as in heavy-tailed data, share only their size.
        yield self._score(View("the size of each variable", _size, _size, is_fitted=False))
        yield from self._directions(self.linear, "linear")
        additive = Canonical.fit(x, y, Scores.additive, Scores.additive)
        yield from self._directions(additive, "additive")
        if x.rows >= _CRITIC_ROWS:
            yield from self._learned(additive)

    def _score(self, view: View) -> Scored:
        value = ksg(view.x(self._x), view.y(self._y), self._given, self._window)
        return Scored(value - view.optimism, view)

    def _climb(self, views: Iterable[View]) -> Iterator[Scored]:
        """Ever larger views, for as long as each beats the last."""
        last = -math.inf
        for view in views:
            scored = self._score(view)
            if scored.score <= last:
                return
            last = scored.score
            yield scored

    def _directions(
        self, pairs: Canonical, kind: str, optimism: float | None = None
    ) -> Iterator[Scored]:
        """Views of the first canonical directions. A variable of one column stays as it is."""

        def view(count: int) -> View:
            sides: list[Transform] = []
            weights = 0
            for scores, projection in (self._x, pairs.x), (self._y, pairs.y):
                if scores.width == 1:
                    sides.append(_values)
                else:
                    sides.append(projection.first(count))
                    weights += projection.first(count).weights.size
            # As in Akaike's criterion, each weight that is fitted flatters by 1 / rows.
            flattery = weights / self._x.rows if optimism is None else optimism
            of_x, of_y = sides
            return View(plural(count, f"{kind} direction"), of_x, of_y, flattery)

        return self._climb(map(view, range(1, min(pairs.rank, _MOST_DIMENSIONS) + 1)))

    def _learned(self, additive: Canonical) -> Iterator[Scored]:
        """Views of the outputs of two networks, which start from the directions found so far."""

        def inputs(*projections: Transform) -> Transform:
            return lambda scores: np.vstack(
                [part(scores) for part in (Scores.linear, *projections)]
            )

        linear_rank = min(self.linear.rank, _MOST_DIMENSIONS)
        additive_rank = min(additive.rank, _MOST_DIMENSIONS)
        of_x = inputs(self.linear.x.first(linear_rank), additive.x.first(additive_rank), _spread)
        of_y = inputs(self.linear.y.first(linear_rank), additive.y.first(additive_rank), _spread)
        critic = train_critic(of_x(self._x), of_y(self._y), np.random.default_rng(0))
        if critic.validated > self._noise:
            pairs = Canonical.fit(
                self._x, self._y, lambda x: critic.f(of_x(x)), lambda y: critic.g(of_y(y))
            )
            yield from self._directions(pairs, "learned", critic.optimism)

    def _columns(self) -> Scored:
        """A few columns of each variable, added one or two at a time while the estimate rises."""
        x_columns, y_columns = starting_columns(self._x, self._y)
        best = self._score(_column_view(x_columns, y_columns))
        while len(x_columns) + len(y_columns) < _MOST_COLUMNS:
            more_x = self._extend(self._x, x_columns, self._y.values[y_columns])
            more_y = self._extend(self._y, y_columns, self._x.values[x_columns])
            steps = [(more_x, y_columns), (x_columns, more_y)]
            steps = [step for step in steps if step != (x_columns, y_columns)]
            if not steps:
                break
            tried = [self._score(_column_view(*step)) for step in steps]
            winner = int(np.argmax([scored.score for scored in tried]))
            if tried[winner].score < best.score + self._noise:
                break
            best = tried[winner]
            x_columns, y_columns = steps[winner]
        return best

    def _extend(self, scores: Scores, chosen: list[int], other: Array) -> list[int]:
        """The chosen columns and the most promising of the rest, if there is any."""
        if len(chosen) == scores.width:
            return chosen
        own = np.vstack([scores.values[chosen], self._given])
        promises = promise(scores, jittered(own, np.random.default_rng(0)), other)
        promises[chosen] = -np.inf
        return sorted([*chosen, int(promises.argmax())])


def _values(scores: Scores) -> Array:
    return scores.values


def _size(scores: Scores) -> Array:
    return normal_scores(scores.radius(), n_jobs=1)


def _spread(scores: Scores) -> Array:
    return np.asarray((scores.radius() - 1) * math.sqrt(2 * scores.width))


def _column_view(x_columns: list[int], y_columns: list[int]) -> View:
    return View(
        f"{plural(len(x_columns), 'column')} of x and {len(y_columns)} of y",
        lambda x: x.values[x_columns],
        lambda y: y.values[y_columns],
    )
