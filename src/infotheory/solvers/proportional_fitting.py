"""The distribution of most entropy with given marginals (Deming and Stephan, 1940).

Proportional fitting scales the table to each marginal in turn. Where the answer has zeros that no
marginal shows, as sparse samples often do, its error falls only as 1 / sweeps. So Newton's method
on the same log-linear model finishes what it leaves, at a geometric rate even there.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory.counts.contingency import Contingency

#: The most cells × marginals. Each takes 8 bytes, and a step in every sweep.
MOST_STEPS = 5 * 10**7
#: Sweeps that finish an easy problem, and are always tried first.
_FIRST_SWEEPS = 30
#: Multiplications in a matrix product that take as long as one cell of one marginal in a sweep.
_PRODUCTS_IN_A_STEP = 100
#: Cells that take as long as the calls that fit one marginal.
_CALL_OVERHEAD = 2000
#: Newton's method needs about this many steps where the answer has zeros.
_NEWTON_STEPS = 20
#: The most cells × parameters, and parameters, with which a Newton step takes a second or two.
_MOST_DESIGN = 2 * 10**7
_MOST_PARAMETERS = 3000
#: Added to a Hessian with a unit diagonal, which is singular if parameters are redundant.
_RIDGE = 1e-13
#: After this many halvings a step is a billionth of its length, and harmless.
_MOST_HALVINGS = 30
#: A probability of 0 could never be scaled back up, so none falls below this.
_LEAST_PROBABILITY = 1e-300


def check_size(shape: Sequence[int], marginals: int) -> None:
    cells = math.prod(shape)
    if cells * marginals > MOST_STEPS:
        raise ValueError(
            f"this fits {marginals:,} marginals on {cells:,} cells, and the limit is "
            f"{MOST_STEPS:,} marginals × cells; use fewer variables or labels, or a lower order"
        )
    # The codes of every cell and its place in each marginal are held twice over at the peak.
    check_fits(16 * cells * (len(shape) + marginals), "the fit", "use fewer variables or labels")


def fit(
    table: Contingency, marginals: Sequence[Sequence[int]], tolerance: float, max_iterations: int
) -> Contingency:
    """The table of most entropy whose `marginals` are each within `tolerance` of `table`'s."""
    check_size(table.shape, len(marginals))
    model = _Model(table, marginals)
    q = np.full(len(model.cells), 1 / len(model.cells))
    sweeps = min(model.sweeps_before_newton(), max_iterations // 2)
    design = None
    for iteration in range(max_iterations):
        if iteration == sweeps:
            design = model.design()
        if design is not None:
            q = _newton_step(design, model.observed, q)
        # The error that a sweep meets on its way is free, and the true one is then rarely needed.
        if model.sweep(q) <= tolerance and model.error(q) <= tolerance:
            return model.table(_without_remnants(model, q, tolerance))
    raise RuntimeError(
        f"proportional fitting did not converge: a marginal is off by {model.error(q):.2g} after "
        f"{max_iterations:,} iterations; raise max_iterations or tolerance, or smooth the joint"
    )


class _Model:
    """The cells that no marginal rules out, and where each falls in every marginal."""

    def __init__(self, table: Contingency, marginals: Sequence[Sequence[int]]) -> None:
        self._source = table
        self._marginals = marginals
        is_possible = np.ones(math.prod(table.shape), bool)
        observed = self._flat(table.codes, range(len(table.shape)))
        self.cells = np.arange(len(is_possible))
        codes = self._codes()
        self._places = [self._flat(codes, axes) for axes in marginals]
        p = table.probabilities()
        self._targets = []
        for axes, places in zip(marginals, self._places, strict=True):
            size = math.prod(table.shape[axis] for axis in axes)
            self._targets.append(np.bincount(places[observed], p, size))
            is_possible &= (self._targets[-1] > 0)[places]
        self.observed = np.bincount(observed, p, len(is_possible))[is_possible]
        self.cells = self.cells[is_possible]
        for i, places in enumerate(self._places):
            self._places[i] = places[is_possible]

    def _codes(self) -> Array:
        shape = self._source.shape
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        return np.array([self.cells // step % n for step, n in zip(strides, shape, strict=True)])

    def _flat(self, codes: Array, axes: Sequence[int]) -> Array:
        """Each cell's position in the dense marginal on `axes`."""
        places = np.zeros(codes.shape[1], np.int64)
        for axis in axes:
            places = places * self._source.shape[axis] + codes[axis]
        return places

    def sweep(self, q: Array) -> float:
        """Scale q in place to each marginal in turn, and give the largest error that was met."""
        error = 0.0
        for places, target in zip(self._places, self._targets, strict=True):
            found = np.bincount(places, q, len(target))
            error = max(error, abs(found - target).sum())
            q *= (target / np.maximum(found, _LEAST_PROBABILITY)).take(places)
        np.maximum(q, _LEAST_PROBABILITY, out=q)
        return error

    def error(self, q: Array) -> float:
        """The largest sum of the absolute errors of a marginal."""
        pairs = zip(self._places, self._targets, strict=True)
        return float(max(abs(np.bincount(at, q, len(p)) - p).sum() for at, p in pairs))

    def sweeps_before_newton(self) -> int:
        """Sweeps that cost about what Newton's method will, so that little is lost either way."""
        shape = self._source.shape
        cells = len(self.cells)
        # The highest interactions stand for all the parameters, which are costly to count.
        parameters = sum(math.prod(shape[axis] - 1 for axis in axes) for axes in self._marginals)
        newton = _NEWTON_STEPS * cells * min(parameters, cells) ** 2 // _PRODUCTS_IN_A_STEP
        return _FIRST_SWEEPS + newton // (len(self._marginals) * (cells + _CALL_OVERHEAD))

    def design(self) -> Array | None:
        """The model's indicators, one column a parameter. None if they are too many to be of use.

        Each subset of a marginal's axes has one for every outcome without a code of 0.
        """
        most = min(_MOST_PARAMETERS, _MOST_DESIGN // len(self.cells))
        codes = self._codes()
        columns: list[Array] = []
        seen: set[tuple[int, ...]] = set()
        for marginal in self._marginals:
            varying = sorted(axis for axis in marginal if self._source.shape[axis] > 1)
            for size in range(1, len(varying) + 1):
                for axes in sorted(set(itertools.combinations(varying, size)) - seen):
                    seen.add(axes)
                    places = self._flat(codes, axes)
                    outcomes = np.unique(places[codes[list(axes)].all(axis=0)])
                    if len(columns) + len(outcomes) > most:
                        return None
                    columns.extend(places == outcome for outcome in outcomes)
        return np.array([np.ones(len(self.cells)), *columns], float).T

    def table(self, q: Array) -> Contingency:
        return self._source._replace(codes=self._codes(), counts=q / q.sum()).where(q > 0)


def _newton_step(design: Array, p: Array, q: Array) -> Array:
    """A step up the likelihood Σ p ln q − Σ q, in which ln q moves along the design's columns."""
    weighted = design * np.sqrt(q)[:, None]
    hessian = weighted.T @ weighted
    scale = np.sqrt(hessian.diagonal())
    hessian = hessian / scale / scale[:, None] + _RIDGE * np.eye(len(scale))
    direction = design @ (np.linalg.solve(hessian, (p - q) @ design / scale) / scale)
    for _ in range(_MOST_HALVINGS):
        with np.errstate(over="ignore"):
            gain = p @ direction - q @ np.expm1(direction)
        if gain > 0:
            return np.asarray(np.maximum(q * np.exp(direction), _LEAST_PROBABILITY))
        direction /= 2
    return q


def _without_remnants(model: _Model, q: Array, tolerance: float) -> Array:
    """q with 0 in the cells that were on their way there, if the marginals allow it."""
    pruned = np.where((model.observed == 0) & (q < tolerance), 0, q)
    return pruned if model.error(pruned) <= tolerance else q
