"""The least I(T; X, Y) among joints with given (T, X) and (T, Y) marginals, in nats.

This programme (Bertschinger, Rauh, Olbrich, Jost and Ay, 2014) maximises H(T | X, Y), which is
concave. A primal–dual interior-point method solves it, with a price on each cell of the two
marginals. Any prices bound the maximum from above and any joint with the right marginals bounds
it from below, so the answer is certified by the gap, whatever rounding did on the way.
"""

import math

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.solvers.blahut_arimoto import step_inside

#: The duality gap, in nats, at which the solver stops.
TOLERANCE = 1e-9
ROUNDS = 200
#: Limits on the occupied cells of the two marginals together, and on the cells of the joint.
MOST_PRICES, MOST_CELLS = 2000, 1_000_000
#: Lighter cells are left out. Together they move no entropy by a hundredth of the tolerance.
_LIGHT = 1e-20


def least_information(cells: Contingency) -> float:
    """The minimum, for cells with the axes T, X and Y and no unused outcomes."""
    prices, size = len(cells.margin([0, 1])) + len(cells.margin([0, 2])), math.prod(cells.shape)
    if prices > MOST_PRICES or size > MOST_CELLS:
        raise ValueError(
            f'method="broja" would solve for {size:,} cells under {prices:,} constraints, and the '
            f"limits are {MOST_CELLS:,} and {MOST_PRICES:,}; merge rare outcomes, or pass "
            'method="williams-beer"'
        )
    joint = cells._replace(counts=cells.probabilities()).to_array()
    programme = _Programme(np.where(joint > _LIGHT, joint, 0))
    best = programme.solve()
    codes = np.array([programme.target, programme.pair])
    return formulas.information(
        Contingency(codes, best, tuple(codes.max(axis=1) + 1), float(best.sum()))
    )


class _Programme:
    """`q` lists the cells that can have mass. Prices list the (t, x) cells, then the (t, y)."""

    def __init__(self, joint: Array) -> None:
        left, right = joint.sum(axis=2), joint.sum(axis=1)
        t, x, y = np.nonzero((left > 0)[:, :, None] & (right > 0)[:, None])
        self.mass = np.concatenate([left[left > 0], right[right > 0]])
        # Each cell's outcome of T, its pair (x, y), and its two prices.
        self.target = t
        self.pair = np.unique(x * joint.shape[2] + y, return_inverse=True)[1]
        self.first = (np.cumsum(left > 0) - 1).reshape(left.shape)[t, x]
        self.second = (np.cumsum(right > 0) - 1).reshape(right.shape)[t, y] + self.first[-1] + 1
        #: The most that each cell can hold. It weighs the barrier, so light cells keep pace.
        self.room = np.minimum(left[t, x], right[t, y])

    def solve(self) -> Array:
        q = self._repaired(np.zeros(len(self.room)))  # X and Y independent given T
        prices, slack = np.zeros(len(self.mass)), self.room / q
        low, high, best, length = -math.inf, math.inf, q, 1.0
        for _ in range(ROUNDS):
            feasible = self._repaired(q)
            entropy = -float(feasible @ self._log_posterior(feasible))
            low, best = (entropy, feasible) if entropy > low else (low, best)
            high = min(high, self._bound(prices))
            if high - low <= TOLERANCE:
                return best
            aim = max((0.2 if length > 0.5 else 0.7) * (q @ slack), 0.2 * TOLERANCE)
            barrier = aim * self.room / self.room.sum()
            move, rise = self._newton(q, prices, slack, barrier)
            change = barrier / q - slack - slack * move / q
            length = min(step_inside(q, move), step_inside(slack, change))
            q, prices, slack = q + length * move, prices + length * rise, slack + length * change
        raise RuntimeError(
            f'method="broja" did not converge: its bounds are {high - low:.3g} nats apart after '
            f'{ROUNDS} iterations; merge rare outcomes, or pass method="williams-beer"'
        )

    def _marginals(self, q: Array) -> Array:
        size = len(self.mass)
        return np.bincount(self.first, q, size) + np.bincount(self.second, q, size)

    def _by_pair(self, values: Array) -> Array:
        return np.bincount(self.pair, values)[self.pair]

    def _log_posterior(self, q: Array) -> Array:
        return np.asarray(np.log(q / self._by_pair(q)))

    def _bound(self, prices: Array) -> float:
        """H ≤ −Σ price·mass + Σ q(x,y) ln Σ_t exp(the cell's prices), by Gibbs' inequality."""
        sums = np.full(self.pair.max() + 1, -np.inf)
        np.logaddexp.at(sums, self.pair, prices[self.first] + prices[self.second])
        return float(self.room @ np.maximum(sums, 0)[self.pair] - prices @ self.mass)

    def _repaired(self, q: Array) -> Array:
        """`q` with the right marginals: cut where it has too much, then filled in as a product."""
        fit = self.mass / np.maximum(self._marginals(q), self.mass)
        q = q * np.minimum(fit[self.first], fit[self.second])
        lack = np.maximum(self.mass - self._marginals(q), 1e-17 * self.mass)
        one = np.unique(self.first, return_index=True)[1]
        totals = np.bincount(self.target[one], lack[: len(one)])
        return np.asarray(q + lack[self.first] * lack[self.second] / totals[self.target])

    def _newton(self, q: Array, prices: Array, slack: Array, barrier: Array) -> tuple[Array, Array]:
        """The step in q and in the prices towards ln q(t|x,y) = prices + barrier/q."""
        from scipy import linalg, sparse

        # For each pair the Hessian is diagonal less rank one, so its inverse is diag(d) + u uᵀ.
        d = q / (1 + slack)
        u = d / np.sqrt(self._by_pair(d * slack))

        def inverse(force: Array) -> Array:
            return np.asarray(d * force + u * self._by_pair(u * force))

        size, cells = len(self.mass), np.arange(len(q))
        rows = np.concatenate([self.first, self.second])
        root = sparse.csr_array(
            (
                np.concatenate([np.sqrt(d), np.sqrt(d), u, u]),
                (np.tile(rows, 2), np.concatenate([cells, cells, *[self.pair + len(q)] * 2])),
            )
        )
        system = (root @ root.T).toarray()
        scale = system.diagonal() ** -0.5
        # Prices are fixed only up to a constant for each t, which the ridge settles.
        factors = linalg.lu_factor(scale * system * scale[:, None] + 1e-14 * np.eye(size))
        move = inverse(
            prices[self.first] + prices[self.second] + barrier / q - self._log_posterior(q)
        )
        rise = np.zeros(size)
        for _ in range(3):  # each pass mends what rounding left of the last
            more = scale * linalg.lu_solve(factors, scale * (self.mass - self._marginals(q + move)))
            move, rise = move + inverse(more[self.first] + more[self.second]), rise + more
        return move, rise
