"""The maximum of a concave function over the distributions on a finite alphabet.

With gradient g, the maximum is at most max g − p·g above the value at p, and that gap is the only
rule for stopping. The multiplicative step of Blahut and Arimoto needs millions of iterations where
rows are nearly alike, so a primal–dual interior-point method finishes what it leaves.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array

#: Multiplicative steps before Newton's take over. They are cheap, and finish easy problems.
_MULTIPLICATIVE_STEPS = 40
#: A multiplicative step could never revive a probability of 0, so none falls below this.
_LEAST_PROBABILITY = 1e-100
#: Newton's method leaves the boundary slowly, so it starts with this much of a uniform mixed in.
_UNIFORM_SHARE = 0.01
#: Each Newton step aims at a gap of this share of the present one.
_GAP_REDUCTION = 0.1
#: A step goes at most this share of the way to the boundary.
_FRACTION_TO_BOUNDARY = 0.99
#: After this many halvings a step is a billionth of its length, and harmless.
_MOST_HALVINGS = 30


class ConcaveProblem(NamedTuple):
    """A concave function of a distribution p over `size` outcomes."""

    size: int
    gradient: Callable[[Array], Array]
    #: The matrix B at p for which the Hessian is −B Bᵀ.
    hessian_factor: Callable[[Array], Array]
    #: What the multiplicative step multiplies p by, given the gradient.
    multiplier: Callable[[Array], Array]


def maximize(problem: ConcaveProblem, tolerance: float, max_iterations: int) -> tuple[Array, float]:
    """The best distribution, and how far above its value the maximum can be."""
    size = problem.size
    p = np.full(size, 1 / size)
    slack = None  # the dual variables of p ≥ 0
    barrier = np.inf
    for iteration in range(max_iterations + 1):
        gradient = problem.gradient(p)
        gap = max(0.0, float(gradient.max() - p @ gradient))
        if gap <= tolerance:
            return p, gap
        if iteration < _MULTIPLICATIVE_STEPS:
            p = np.maximum(p * problem.multiplier(gradient), _LEAST_PROBABILITY)
        elif iteration == _MULTIPLICATIVE_STEPS:
            p = p + _UNIFORM_SHARE / size
        else:
            # On the central path the gap is size · barrier.
            barrier = min(barrier, _GAP_REDUCTION * gap / size)
            barrier = max(barrier, _GAP_REDUCTION * tolerance / size)
            if slack is None:
                slack = gradient.max() - gradient + gap
            p, slack = _newton_step(problem, p, gradient - p @ gradient, slack, barrier)
        p /= p.sum()
    raise RuntimeError(
        f"Blahut–Arimoto did not converge: its bounds are {gap:.3g} nats apart after "
        f"{max_iterations:,} iterations; raise max_iterations or tolerance"
    )


def step_length(values: Array, step: Array) -> float:
    """The share of `step`, at most all of it, that leaves every one of `values` above 0."""
    steepest_fall = float((-step / values).max())
    return _FRACTION_TO_BOUNDARY / max(_FRACTION_TO_BOUNDARY, steepest_fall)


def _newton_step(
    problem: ConcaveProblem, p: Array, gradient: Array, slack: Array, barrier: float
) -> tuple[Array, Array]:
    """The next p and slack, toward the maximum of f + barrier·Σ ln p, where p·slack = barrier."""
    size = len(p)
    ascent = gradient + barrier / p - barrier * size  # centered, so that small terms keep digits

    # Solve (diag(slack / p) + B Bᵀ) step = ascent − multiplier, where the multiplier is that of
    # Σ step = 0. Scaling turns the diagonal into the identity.
    scale = np.sqrt(p / slack)
    factor = scale[:, None] * problem.hessian_factor(p)
    right_sides = scale[:, None] * np.column_stack([ascent, np.ones(size)])
    unconstrained, per_multiplier = scale * _solve_identity_plus(factor, right_sides).T
    multiplier = unconstrained.sum() / per_multiplier.sum()
    step = unconstrained - multiplier * per_multiplier
    slack_step = barrier / p - slack - slack * step / p

    # Shorten a step that runs so far past the top that it ends steeper than it began.
    length = step_length(p, step)
    first_slope = step @ (ascent - multiplier)
    for _ in range(_MOST_HALVINGS):
        moved = p + length * step
        moved_gradient = problem.gradient(moved)
        moved_ascent = moved_gradient - p @ moved_gradient + barrier / moved - barrier * size
        if step @ (moved_ascent - multiplier) >= -abs(first_slope):
            break
        length /= 2
    return moved, slack + step_length(slack, slack_step) * slack_step


def _solve_identity_plus(factor: Array, right_sides: Array) -> Array:
    """(I + B Bᵀ)⁻¹ `right_sides` for B = `factor`, in a system about as large as B's short side."""
    n_rows, n_columns = factor.shape
    if n_rows <= 2 * n_columns:
        return np.linalg.solve(np.eye(n_rows) + factor @ factor.T, right_sides)
    # Outside the span of B's columns the matrix is the identity.
    basis, triangle = np.linalg.qr(factor)
    inside = basis.T @ right_sides
    outside = right_sides - basis @ inside
    outside -= basis @ (basis.T @ outside)  # again, since the solution inside may be far smaller
    return np.asarray(outside + basis @ _solve_identity_plus(triangle, inside))
