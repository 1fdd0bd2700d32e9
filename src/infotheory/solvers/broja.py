"""The least I(T; X, Y) among joints with given (T, X) and (T, Y) marginals, in nats.

This program (Bertschinger, Rauh, Olbrich, Jost and Ay, 2014) maximizes H(T | X, Y), which is
concave. A primal–dual interior-point method solves it, with a constraint and a dual variable for
each cell of the two marginals. Any dual variables bound the maximum from above, and any joint with
the right marginals bounds it from below. So the gap certifies the answer, whatever rounding did.
"""

import math

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.solvers.simplex import step_length

#: The duality gap, in nats, at which the solver stops.
TOLERANCE = 1e-9
ROUNDS = 200
#: Each step solves a dense system with a row for each occupied cell of the two marginals.
MOST_CONSTRAINTS = 2000
#: Each step also passes over every cell of the joint several times.
MOST_CELLS = 1_000_000
#: Lighter cells are left out. Together they move no entropy by a hundredth of the tolerance.
_NEGLIGIBLE_MASS = 1e-20
#: The share of the gap that the next step aims at. A step shorter than `_LONG_STEP` shows that
#: the iterate is near the boundary, so the next is cautious.
_BOLD_REDUCTION = 0.2
_CAUTIOUS_REDUCTION = 0.7
_LONG_STEP = 0.5
#: Every marginal cell is taken to lack this share of its mass, so that no 0 is divided by 0.
_LEAST_DEFICIT = 1e-17
#: Dual variables are fixed only up to a constant for each t, which this ridge settles.
_RIDGE = 1e-14
#: Passes of iterative refinement. Each mends what rounding left of the last.
_REFINEMENTS = 3


def least_information(cells: Contingency) -> float:
    """The minimum, for cells with the axes T, X and Y and no unused outcomes."""
    n_constraints = len(cells.margin([0, 1])) + len(cells.margin([0, 2]))
    n_cells = math.prod(cells.shape)
    if n_constraints > MOST_CONSTRAINTS or n_cells > MOST_CELLS:
        raise ValueError(
            f'method="broja" would solve for {n_cells:,} cells under {n_constraints:,} '
            f"constraints, and the limits are {MOST_CELLS:,} and {MOST_CONSTRAINTS:,}; merge rare "
            'outcomes, or pass method="williams-beer"'
        )
    joint = cells._replace(counts=cells.probabilities()).to_array()
    program = _Program(np.where(joint > _NEGLIGIBLE_MASS, joint, 0))
    best = program.solve()
    codes = np.array([program.target, program.pair])
    shape = tuple(codes.max(axis=1) + 1)
    return formulas.information(Contingency(codes, best, shape, float(best.sum())))


class _Program:
    """The unknown `q` lists the cells (t, x, y) that can have mass.

    The constraints, and their dual variables, list the occupied cells (t, x) and then (t, y).
    """

    def __init__(self, joint: Array) -> None:
        tx_marginal = joint.sum(axis=2)
        ty_marginal = joint.sum(axis=1)
        has_tx = tx_marginal > 0
        has_ty = ty_marginal > 0
        t, x, y = np.nonzero(has_tx[:, :, None] & has_ty[:, None, :])

        #: The mass that each constraint requires.
        self.required = np.concatenate([tx_marginal[has_tx], ty_marginal[has_ty]])
        # For each cell: its outcome of T, its pair (x, y), and its two constraints.
        self.target = t
        _, self.pair = np.unique(x * joint.shape[2] + y, return_inverse=True)
        self.tx = _number_occupied(has_tx)[t, x]
        self.ty = _number_occupied(has_ty)[t, y] + has_tx.sum()
        #: The most that each cell can hold. It weighs the barrier, so light cells keep pace.
        self.ceiling = np.minimum(tx_marginal[t, x], ty_marginal[t, y])

    def solve(self) -> Array:
        """The q with the greatest H(T | X, Y)."""
        q = self._made_feasible(np.zeros(len(self.ceiling)))  # X and Y independent given T
        duals = np.zeros(len(self.required))
        slack = self.ceiling / q  # the dual variables of q ≥ 0
        best = q
        lower_bound = -math.inf
        upper_bound = math.inf
        length = 1.0
        for _ in range(ROUNDS):
            feasible = self._made_feasible(q)
            entropy = -float(feasible @ self._log_posterior(feasible))
            if entropy > lower_bound:
                lower_bound = entropy
                best = feasible
            upper_bound = min(upper_bound, self._upper_bound(duals))
            if upper_bound - lower_bound <= TOLERANCE:
                return best

            reduction = _BOLD_REDUCTION if length > _LONG_STEP else _CAUTIOUS_REDUCTION
            next_gap = max(reduction * (q @ slack), _BOLD_REDUCTION * TOLERANCE)
            barrier = next_gap * self.ceiling / self.ceiling.sum()
            step, dual_step = self._newton_step(q, duals, slack, barrier)
            slack_step = barrier / q - slack - slack * step / q
            length = min(step_length(q, step), step_length(slack, slack_step))
            q = q + length * step
            duals = duals + length * dual_step
            slack = slack + length * slack_step
        raise RuntimeError(
            f'method="broja" did not converge: its bounds are {upper_bound - lower_bound:.3g} nats '
            f"apart after {ROUNDS} iterations; merge rare outcomes, or pass "
            'method="williams-beer"'
        )

    def _marginals(self, q: Array) -> Array:
        """For each constraint, the mass that `q` gives it."""
        size = len(self.required)
        return np.bincount(self.tx, q, size) + np.bincount(self.ty, q, size)

    def _by_cell(self, duals: Array) -> Array:
        """For each cell, the sum of its two dual variables."""
        return np.asarray(duals[self.tx] + duals[self.ty])

    def _sum_over_target(self, values: Array) -> Array:
        """For each cell, the sum over the cells that share its (x, y)."""
        return np.bincount(self.pair, values)[self.pair]

    def _log_posterior(self, q: Array) -> Array:
        """ln q(t | x, y)."""
        return np.asarray(np.log(q / self._sum_over_target(q)))

    def _upper_bound(self, duals: Array) -> float:
        """H ≤ Σ q(x, y) ln Σ_t exp(the cell's duals) − Σ dual·required, by Gibbs' inequality."""
        log_sums = np.full(self.pair.max() + 1, -np.inf)
        np.logaddexp.at(log_sums, self.pair, self._by_cell(duals))
        return float(self.ceiling @ np.maximum(log_sums, 0)[self.pair] - duals @ self.required)

    def _made_feasible(self, q: Array) -> Array:
        """`q` with the right marginals: cut where it has too much, then filled in as a product."""
        kept_share = self.required / np.maximum(self._marginals(q), self.required)
        q = q * np.minimum(kept_share[self.tx], kept_share[self.ty])
        deficit = np.maximum(self.required - self._marginals(q), _LEAST_DEFICIT * self.required)
        _, cell_of_tx = np.unique(self.tx, return_index=True)
        target_deficit = np.bincount(self.target[cell_of_tx], deficit[: len(cell_of_tx)])
        return np.asarray(q + deficit[self.tx] * deficit[self.ty] / target_deficit[self.target])

    def _newton_step(
        self, q: Array, duals: Array, slack: Array, barrier: Array
    ) -> tuple[Array, Array]:
        """The steps in q and in the duals toward ln q(t | x, y) = the cell's duals + barrier/q."""
        from scipy import linalg

        # For each pair the Hessian is diagonal less rank one, so its inverse is diag(d) + u uᵀ.
        d = q / (1 + slack)
        u = d / np.sqrt(self._sum_over_target(d * slack))

        def inverse_hessian(vector: Array) -> Array:
            return np.asarray(d * vector + u * self._sum_over_target(u * vector))

        system = self._schur_complement(d, u)
        scale = system.diagonal() ** -0.5  # masses span many orders of magnitude
        factors = linalg.lu_factor(scale * system * scale[:, None] + _RIDGE * np.eye(len(system)))

        step = inverse_hessian(self._by_cell(duals) + barrier / q - self._log_posterior(q))
        dual_step = np.zeros(len(duals))
        for _ in range(_REFINEMENTS):
            residual = self.required - self._marginals(q + step)
            correction = scale * linalg.lu_solve(factors, scale * residual)
            step = step + inverse_hessian(self._by_cell(correction))
            dual_step = dual_step + correction
        return step, dual_step

    def _schur_complement(self, d: Array, u: Array) -> Array:
        """A (diag(d) + u uᵀ) Aᵀ, where A sums cells into constraints, from a sparse square root."""
        from scipy import sparse

        # The root has a column for each cell, which holds √d, then one for each pair, with u.
        cell_columns = np.arange(len(d))
        pair_columns = len(d) + self.pair
        values = np.concatenate([np.sqrt(d), np.sqrt(d), u, u])
        rows = np.concatenate([self.tx, self.ty, self.tx, self.ty])
        columns = np.concatenate([cell_columns, cell_columns, pair_columns, pair_columns])
        root = sparse.csr_array((values, (rows, columns)))
        return np.asarray((root @ root.T).toarray())


def _number_occupied(is_occupied: Array) -> Array:
    """For each occupied cell of a table, its position among those that are."""
    return np.asarray((np.cumsum(is_occupied) - 1).reshape(is_occupied.shape))
