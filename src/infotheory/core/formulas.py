"""Entropy, mutual information and divergence of counts, in nats.

None is defined through another, so the identities between them are checks that can fail.

Σ p ln(p/q) cancels where p is near q. There we sum q·φ(p/q), with φ(r) = r ln r − r + 1 ≥ 0, from
a series in r − 1 whose numerator is an exact integer. The Σ (p − q) that this leaves out equals
q's mass on the empty cells less Σ (p − q) on the others, which is exact too. Sums are
compensated, so the order of the cells does not show in the result.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from infotheory.core.arrays import Array, writable
from infotheory.core.cells import Cells
from infotheory.core.counting import sum_by
from infotheory.core.kernels import Kernel, inner, kernel
from infotheory.core.masses import as_integers, total_of
from infotheory.core.threads import thread_map

R = TypeVar("R")

#: The largest total whose square fits int64.
_EXACT_TOTAL = 3_000_000_000


def entropy(counts: Array) -> float:
    """H = −Σ p ln p."""
    total = total_of(counts)
    return min(_surprisal(counts, total, counts, total), math.log(len(counts)))


def conditional_entropy(cells: Cells) -> float:
    """H(first axis | second axis) = Σ p(x) H(Y | X = x)."""
    return _surprisal(cells.counts, cells.total, cells.counts, cells.margin_by_cell([1]))


def information(cells: Cells) -> float:
    """I(first axis; second axis), given the third if there is one."""
    codes, counts = cells.codes, cells.counts
    if len(codes) == 3:
        codes = np.array([cells.joined([2, 0]).values, cells.joined([2, 1]).values, codes[2]])
    return _run(pair_information, _multipliable(counts, cells.total), codes)


def pointwise_information(cells: Cells) -> Array:
    """ln p(x,y|z) / (p(x|z) p(y|z)) for each cell. Here a cell may be listed more than once."""
    cells = cells._replace(counts=_multipliable(cells.counts, cells.total))
    given = list(range(2, len(cells.shape)))
    both, x, y, z = (cells.margin_by_cell([*axes, *given]) for axes in ([0, 1], [0], [1], []))
    return _run(_log_ratios, both * z, x * y)


def divergence(p: Array, q: Array, q_total: Any, q_outside: Any) -> float:
    """KL(p ‖ q), from both counts on cells that cover p, and q's count on all other cells."""
    p_total = total_of(p)
    if type(p_total) is float or type(q_total) is float:
        p_scale, q_scale = _scale(p_total), _scale(q_total)
        p, q = np.ldexp(np.asarray(p, float), p_scale), np.ldexp(np.asarray(q, float), q_scale)
        p_total = math.ldexp(p_total, p_scale)
        q_total, q_outside = math.ldexp(q_total, q_scale), math.ldexp(q_outside, q_scale)
    else:
        dtype = np.int64 if p_total * q_total < 2**63 else object
        p, q = p.astype(dtype, copy=False), q.astype(dtype, copy=False)
    return _run(_divergence, p, q, p_total, q_total, q_outside)


def cross_entropy(p: Array, q: Array) -> float:
    """−Σ p ln q, from both counts on the same cells."""
    total = total_of(q)
    if q.min() == 0:
        if p[q == 0].any():
            return math.inf
        p, q = p[q > 0], q[q > 0]
    return _surprisal(p, total_of(p), q, total)


def jensen_shannon(p: Array, q: Array) -> float:
    """The mean divergence of p and q from their even mixture, from counts on the same cells."""
    p_total, q_total = total_of(p), total_of(q)
    if type(p_total) is float or type(q_total) is float:
        sides = [np.asarray(p / p_total, float), np.asarray(q / q_total, float)]
    else:
        dtype = np.int64 if 2 * p_total * q_total < 2**63 else object
        sides = [p.astype(dtype) * q_total, q.astype(dtype) * p_total]
    mixture = sides[0] + sides[1]
    total = total_of(mixture)
    jobs = None if len(p) > 100_000 else 1
    halves = thread_map(lambda side: divergence(side, mixture, total, 0 * total), sides, jobs)
    return min(sum(halves) / 2, math.log(2))


def product_divergence(cells: Cells, factors: Sequence[Array]) -> float:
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


def gini_gain(cells: Cells) -> float:
    """The fall in the first axis's impurity, as Σ p(b) (p(y|b) − p(y))², which cannot cancel."""
    cells = cells._replace(counts=_multipliable(cells.counts, cells.total))
    n, classes, branches = (
        total_of(cells.counts),
        cells.margin_by_cell([0]),
        cells.margin_by_cell([1]),
    )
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
    shares = np.asarray(parts / wholes, float)
    logs = np.log(shares if shares.min() else np.maximum(shares, 5e-324))
    if len(near := np.flatnonzero(shares > 0.9)):  # there the share has lost digits to rounding
        whole = wholes[near] if np.ndim(wholes) else wholes
        logs[near] = np.log1p(np.asarray((parts[near] - whole) / whole, float))
    logs *= shares if parts is counts and wholes is total else np.asarray(counts / total, float)
    return 0.0 - _sum(logs)


def _scale(total: float) -> int:
    """The power of two that keeps products of two floats clear of overflow and underflow."""
    return 500 - math.frexp(total)[1]


def _multipliable(counts: Array, total: Any) -> Array:
    """Counts in the same proportions, in a dtype that holds the product of any two sums."""
    if type(total) is float:
        return np.asarray(np.ldexp(counts, _scale(total)))
    return counts if total <= _EXACT_TOTAL else counts.astype(object)


def _run(formula: Kernel[..., R], counts: Array, *others: Any) -> R:
    """Call a kernel, in Python if the counts are Python integers, which cannot overflow."""
    if counts.dtype == object:
        return formula.plain(counts, *others)
    arguments = (counts, *others)
    return formula(*[writable(a) if isinstance(a, np.ndarray) else a for a in arguments])


@inner
def _add(total: float, lost: float, term: float) -> tuple[float, float]:
    """One step of a compensated sum: the new total, and all that rounding has lost so far."""
    new = total + term
    part = new - total
    return new, lost + ((total - (new - part)) + (term - part))


@inner
def _log_ratio(a: Any, b: Any) -> float:
    """ln(a/b) for positive numbers of any size, with full precision near a = b."""
    small, large, sign = min(a, b), max(a, b), 1.0 if a < b else -1.0
    ratio = small / large
    if ratio > 0.9:
        return sign * math.log1p((small - large) / large) + 0.0
    return sign * (math.log(ratio) if ratio > 1e-300 else math.log(small) - math.log(large))


@inner
def _term(a: Any, b: Any) -> tuple[float, Any]:
    """For a cell with p/q = a/b: its term as a multiple of p, and the a − b that the term holds."""
    if min(a, b) / max(a, b) <= 0.9:
        return _log_ratio(a, b), a - b
    # With u = (r − 1)/(r + 1), φ(r)/r = 2u²/(1 + u) + 2(u³/3 + u⁵/5 + ...).
    u = (a - b) / b
    u /= 2 + u
    s = u * u
    tail = 1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * (1 / 11 + s / 13))))
    return 2 * s * (1 / (1 + u) + u * tail), a - a


@kernel(lambda a, b: len(a))
def _log_ratios(a: Array, b: Array) -> Array:
    ratios = np.empty(len(a))
    for i in range(len(a)):
        ratios[i] = _log_ratio(a[i], b[i]) if b[i] else math.inf
    return ratios


@kernel(lambda terms: len(terms) / 20, plain=math.fsum)
def _sum(terms: Array) -> float:
    total = lost = 0.0
    for term in terms:
        total, lost = _add(total, lost, term)
    return total + lost


@kernel(lambda p, *_: 3 * len(p))
def _divergence(p: Array, q: Array, p_total: Any, q_total: Any, q_outside: Any) -> float:
    total = lost = 0.0
    rest = q_outside * p_total
    for i in range(len(p)):
        a, b = p[i] * q_total, q[i] * p_total
        if a == 0:
            rest += b
        elif b == 0:
            return math.inf
        else:
            term, held = _term(a, b)
            total, lost = _add(total, lost, p[i] / p_total * term)
            rest -= held
    return max(0.0, float(total + (lost + rest / (p_total * q_total))))


@kernel(lambda counts, codes: 5 * len(counts))
def pair_information(counts: Array, codes: Array) -> float:
    """Mutual information of cells whose total can be squared in the counts' dtype.

    `codes` has rows x and y, and perhaps a third of strata; no x or y code is in two strata.
    """
    sizes = np.ones(3, np.int64)
    for axis in range(len(codes)):
        sizes[axis] = codes[axis].max() + 1
    rows, columns = np.zeros(sizes[0], counts.dtype), np.zeros(sizes[1], counts.dtype)
    strata = np.zeros((sizes[2], 3), counts.dtype)  # total, Σ row·column, what the terms hold
    extents = np.zeros((sizes[2], 3), np.int64)  # rows, columns, cells
    for i in range(len(counts)):
        x, y, z = codes[0, i], codes[1, i], codes[2, i] if len(codes) == 3 else 0
        extents[z, 0] += rows[x] == 0
        extents[z, 1] += columns[y] == 0
        extents[z, 2] += 1
        rows[x] += counts[i]
        columns[y] += counts[i]
        strata[z, 0] += counts[i]
    n = counts.sum()
    total = lost = 0.0
    for i in range(len(counts)):
        z = codes[2, i] if len(codes) == 3 else 0
        a, b = counts[i] * strata[z, 0], rows[codes[0, i]] * columns[codes[1, i]]
        if a and b:  # floats underflow only where the term does too
            term, held = _term(a, b)
            total, lost = _add(total, lost, counts[i] / n * term)
            strata[z, 1] += b
            strata[z, 2] += held
    for z in range(len(strata)):
        size = strata[z, 0]
        if size:
            full = extents[z, 0] * extents[z, 1] == extents[z, 2]
            empty = size - size if full else size * size - strata[z, 1]
            total, lost = _add(total, lost, (empty - strata[z, 2]) / (size * n))
    return max(0.0, float(total + lost))
