"""Entropy, mutual information and divergence of counts, in nats.

None is defined through another, so the identities between them are checks that can fail.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, writable
from infotheory.counts import summing
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import sum_by
from infotheory.data.frequencies import as_integers, total_of

#: The largest total whose square fits int64.
_EXACT_TOTAL = 3_000_000_000


def entropy(counts: Array) -> float:
    """H = −Σ p ln p."""
    total = total_of(counts)
    return min(_surprisal(counts, total, counts, total), math.log(len(counts)))


def conditional_entropy(cells: Contingency) -> float:
    """H(first axis | second axis) = Σ p(x) H(Y | X = x)."""
    return _surprisal(cells.counts, cells.total, cells.counts, cells.margin_by_cell([1]))


def information(cells: Contingency) -> float:
    """I(first axis; second axis), given the third if there is one."""
    codes = writable(cells.codes)
    counts = writable(_multipliable(cells.counts, cells.total))
    if len(codes) == 3:  # recode x and y, so that no code is in two strata
        codes = np.array([cells.joined([2, 0]).values, cells.joined([2, 1]).values, codes[2]])
    n = total_of(counts)
    margins = summing.run(summing.margins_of, counts, codes)
    _, _, strata, _ = margins

    def of_block(block: slice) -> summing.Sums:
        return summing.run(summing.cell_terms, counts, codes, block.start, block.stop, margins, n)

    summing.cell_terms.expect(summing.TERM_SECONDS * len(counts))
    # Each block has sums of its own for every stratum, so many strata call for long blocks.
    total, lost, sums = summing.by_block(of_block, len(counts), least=16 * len(strata))
    return summing.run(summing.add_left_out, sums, margins, n, total, lost)


def pointwise_information(cells: Contingency) -> Array:
    """ln p(x,y|z) / (p(x|z) p(y|z)) for each cell. Here a cell may be listed more than once."""
    cells = cells._replace(counts=_multipliable(cells.counts, cells.total))
    given = list(range(2, len(cells.shape)))
    both, x, y, z = (cells.margin_by_cell([*axes, *given]) for axes in ([0, 1], [0], [1], []))
    return summing.run(summing.log_ratios, both * z, x * y)


def divergence(p: Array, q: Array, q_total: Any, q_outside: Any) -> float:
    """KL(p ‖ q), from both counts on cells that cover p, and q's count on all other cells."""
    p_total = total_of(p)
    are_floats = type(p_total) is float or type(q_total) is float
    dtype: Any
    if are_floats:
        dtype = float
        p_scale = _scale(p_total)
        q_scale = _scale(q_total)
        p_total = math.ldexp(p_total, p_scale)
        q_total = math.ldexp(q_total, q_scale)
        q_outside = math.ldexp(q_outside, q_scale)
    else:
        dtype = np.int64 if p_total * q_total < 2**63 else object

    def of_block(block: slice) -> summing.Sums:
        a = p[block].astype(dtype, copy=False)
        b = q[block].astype(dtype, copy=False)
        if are_floats:
            a = np.ldexp(a, p_scale)
            b = np.ldexp(b, q_scale)
        return summing.run(summing.divergence_terms, a, b, p_total, q_total)

    summing.divergence_terms.expect(summing.TERM_SECONDS * len(p))
    total, lost, rest = summing.by_block(of_block, len(p))
    return max(0.0, float(total + (lost + (rest + q_outside * p_total) / (p_total * q_total))))


def posterior_divergences(cells: Contingency) -> Array:
    """KL(p(first axis | y) ‖ p(first axis)) for each y that occurs on the second axis."""
    cells = cells.marginal([1, 0])
    prior = cells.margin_by_cell([1])
    levels = len(cells.margin([1]))
    values = []
    for part, counts in cells.slices():
        q = prior[part]
        # Where every level occurs, nothing lies outside, and subtracting would only add rounding.
        outside = cells.total - total_of(q) if len(q) < levels else 0 * cells.total
        values.append(divergence(counts, q, cells.total, outside))
    return np.array(values)


def cross_entropy(p: Array, q: Array) -> float:
    """−Σ p ln q, from both counts on the same cells."""
    total = total_of(q)
    if q.min() == 0:
        if p[q == 0].any():
            return math.inf
        p = p[q > 0]
        q = q[q > 0]
    return _surprisal(p, total_of(p), q, total)


def jensen_shannon(p: Array, q: Array) -> float:
    """The mean divergence of p and q from their even mixture, from counts on the same cells."""
    p_total = total_of(p)
    q_total = total_of(q)
    if type(p_total) is float or type(q_total) is float:
        sides = [np.asarray(p / p_total, float), np.asarray(q / q_total, float)]
    else:
        dtype = np.int64 if 2 * p_total * q_total < 2**63 else object
        sides = [p.astype(dtype) * q_total, q.astype(dtype) * p_total]
    mixture = sides[0] + sides[1]
    total = total_of(mixture)
    halves = [divergence(side, mixture, total, 0 * total) for side in sides]
    return min(sum(halves) / 2, math.log(2))


def product_divergence(cells: Contingency, factors: Sequence[Array]) -> float:
    """KL(cells ‖ the product of one vector of counts an axis), without building the product."""
    if any(f.dtype != np.int64 for f in factors) or math.prod(map(total_of, factors)) >= 2**63:
        factors = list(map(as_integers, factors))
    q: Any = math.prod(factor[codes] for factor, codes in zip(factors, cells.codes, strict=True))
    total = math.prod(map(total_of, factors))
    p = as_integers(cells.counts) if cells.counts.dtype.kind == "f" else cells.counts
    return divergence(p, q, total, total - total_of(q))


def gini(counts: Array) -> float:
    """Σ p (1 − p)."""
    total = total_of(counts)
    return math.fsum(counts / total * ((total - counts) / total))


def conditional_gini(cells: Contingency) -> float:
    """The mean impurity of the first axis within each outcome of the second."""
    sizes = cells.margin_by_cell([1])
    return math.fsum(cells.counts / cells.total * ((sizes - cells.counts) / sizes))


def gini_gain(cells: Contingency) -> float:
    """The fall in the first axis's impurity, as Σ p(b) (p(y|b) − p(y))², which cannot cancel."""
    cells = cells._replace(counts=_multipliable(cells.counts, cells.total))
    n = total_of(cells.counts)
    classes = cells.margin_by_cell([0])
    branches = cells.margin_by_cell([1])
    gaps = ((cells.counts * n - classes * branches) / (branches * n)).astype(float)
    # A class adds p(y)² for the share of the rows in branches that lack it.
    axis = cells.axis(0)
    sizes, covered = (sum_by(axis.values, axis.size, c) for c in (cells.counts, branches))
    lacking = np.bincount(axis.values, minlength=axis.size) < len(cells.margin([1]))
    absent = (sizes / n) ** 2 * np.maximum((n - covered) / n, 0)
    return math.fsum([*(branches / n * gaps**2), *absent[lacking]])


def count_log_count(largest: int) -> Array:
    """c ln c for c = 0 to `largest`, for kernels that score many tables."""
    counts = np.arange(largest + 1.0)
    return np.asarray(counts * np.log(np.maximum(counts, 1)))


def _surprisal(counts: Array, total: Any, parts: Array, wholes: Any) -> float:
    """Σ counts/total · ln(wholes/parts)."""
    by_cell = isinstance(wholes, np.ndarray)
    is_entropy = parts is counts and wholes is total

    def of_block(block: slice) -> summing.Sums:
        part = parts[block]
        whole = wholes[block] if by_cell else wholes
        shares = np.asarray(part / whole, float)
        logs = np.log(shares if shares.all() else np.maximum(shares, math.ulp(0)))
        if shares[shares.argmax()] > 0.9:  # there the share has lost digits to rounding
            near = shares > 0.9
            whole = whole[near] if by_cell else whole
            logs[near] = np.log1p(np.asarray((part[near] - whole) / whole, float))
        probabilities = shares if is_entropy else np.asarray(counts[block] / total, float)
        return *summing.dot(probabilities, logs), 0

    summing.dot.expect(summing.PRODUCT_SECONDS * len(counts))
    found, lost, _ = summing.by_block(of_block, len(counts))
    return 0.0 - (found + lost)


def _scale(total: float) -> int:
    """The power of two that keeps products of two floats clear of overflow and underflow."""
    return 500 - math.frexp(total)[1]


def _multipliable(counts: Array, total: Any) -> Array:
    """Counts in the same proportions, in a dtype that holds the product of any two sums."""
    if type(total) is float:
        return np.asarray(np.ldexp(counts, _scale(total)))
    return counts if total <= _EXACT_TOTAL else counts.astype(object)
