"""The loops under the formulas: sums over cells that keep their precision.

Σ p ln(p/q) cancels where p is near q. There we sum q·φ(p/q), with φ(r) = r ln r − r + 1 ≥ 0, from
a series in r − 1 whose numerator is an exact integer. The Σ (p − q) that this leaves out equals
q's mass on the empty cells less Σ (p − q) on the others, which is exact too. Sums are
compensated, so the order of the cells does not show in the result.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from infotheory._base.arrays import Array, writable
from infotheory._base.kernels import Kernel, inner, kernel
from infotheory._base.threads import thread_map

R = TypeVar("R")
#: A sum, what rounding lost from it, and whatever else adds up over blocks of cells.
Sums: TypeAlias = tuple[float, float, Any]

#: Cells that are worked on at a time, few enough to stay in a core's cache.
_BLOCK = 2**16
#: Sums that are kept side by side, so that the processor can add to several at once.
_LANES = 64


def by_block(function: Callable[[slice], Sums], cells: int, least: int = 0) -> Sums:
    """The sums over blocks of cells, which are the same for any number of threads."""
    step = max(_BLOCK, least)
    if cells <= 2 * step:
        return function(slice(0, cells))
    blocks = [slice(start, min(start + step, cells)) for start in range(0, cells, step)]
    totals, losses, others = zip(*thread_map(function, blocks), strict=True)
    total = math.fsum(totals)
    return total, math.fsum([*totals, -total, *losses]) if total < math.inf else 0.0, sum(others)


def run(formula: Kernel[..., R], counts: Array, *others: Any) -> R:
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


@kernel(python_seconds=lambda a, b: 1e-6 * (len(a)), compile_seconds=1)
def log_ratios(a: Array, b: Array) -> Array:
    ratios = np.empty(len(a))
    for i in range(len(a)):
        ratios[i] = _log_ratio(a[i], b[i]) if b[i] else math.inf
    return ratios


def _dot_in_python(a: Array, b: Array) -> tuple[float, float]:
    terms = (a * b).tolist()
    total = math.fsum(terms)
    return total, math.fsum([-total, *terms])


@kernel(python_seconds=lambda a, b: 1e-6 * (len(a) / 20), compile_seconds=1, plain=_dot_in_python)
def dot(a: Array, b: Array) -> tuple[float, float]:
    """Σ a·b, and what rounding lost from it."""
    totals, losses = np.zeros(_LANES), np.zeros(_LANES)
    for start in range(0, len(a), _LANES):
        left, right = a[start : start + _LANES], b[start : start + _LANES]
        for i in range(len(left)):
            totals[i], losses[i] = _add(totals[i], losses[i], left[i] * right[i])
    total = lost = 0.0
    for i in range(_LANES):
        total, lost = _add(total, lost + losses[i], totals[i])
    return total, lost


@kernel(python_seconds=lambda p, *_: 1e-6 * (3 * len(p)), compile_seconds=1)
def divergence_terms(p: Array, q: Array, p_total: Any, q_total: Any) -> Sums:
    """The terms, and what they leave out, times both totals."""
    total = lost = 0.0
    rest = 0 * p_total
    for i in range(len(p)):
        a, b = p[i] * q_total, q[i] * p_total
        if a == 0:
            rest += b
        elif b == 0:
            return math.inf, 0.0, rest
        else:
            term, held = _term(a, b)
            total, lost = _add(total, lost, p[i] / p_total * term)
            rest -= held
    return total, lost, rest


@kernel(python_seconds=lambda counts, codes: 1e-6 * (2 * len(counts)), compile_seconds=1)
def margins_of(counts: Array, codes: Array) -> tuple[Array, Array, Array, Array]:
    """The totals of the rows, the columns and the strata, and which strata have no empty cell.

    `codes` has rows x and y, and perhaps a third of strata; no x or y code is in two strata.
    """
    sizes = np.ones(3, np.int64)
    for axis in range(len(codes)):
        top = 0
        for i in range(len(counts)):
            top = max(top, codes[axis, i])
        sizes[axis] += top
    rows, columns = np.zeros(sizes[0], counts.dtype), np.zeros(sizes[1], counts.dtype)
    strata = np.zeros(sizes[2], counts.dtype)
    extents = np.zeros((sizes[2], 3), np.int64)  # rows, columns, cells
    for i in range(len(counts)):
        x, y, z = codes[0, i], codes[1, i], codes[2, i] if len(codes) == 3 else 0
        if rows[x] == 0:
            extents[z, 0] += 1
        if columns[y] == 0:
            extents[z, 1] += 1
        extents[z, 2] += 1
        rows[x] += counts[i]
        columns[y] += counts[i]
        strata[z] += counts[i]
    full = np.empty(len(strata), np.bool_)
    for z in range(len(strata)):
        full[z] = extents[z, 0] * extents[z, 1] == extents[z, 2]
    return rows, columns, strata, full


@kernel(
    python_seconds=lambda counts, codes, start, stop, *_: 1e-6 * (3 * (stop - start)),
    compile_seconds=1,
)
def cell_terms(counts: Array, codes: Array, start: int, stop: int, margins: Any, n: Any) -> Sums:
    """The terms, and for each stratum Σ row·column and what the terms hold."""
    rows, columns, strata, _ = margins
    sums = np.zeros((len(strata), 2), counts.dtype)
    total = lost = 0.0
    for i in range(start, stop):
        z = codes[2, i] if len(codes) == 3 else 0
        a, b = counts[i] * strata[z], rows[codes[0, i]] * columns[codes[1, i]]
        if a and b:  # floats underflow only where the term does too
            term, held = _term(a, b)
            total, lost = _add(total, lost, counts[i] / n * term)
            sums[z, 0] += b
            sums[z, 1] += held
    return total, lost, sums


@kernel(python_seconds=lambda sums, *_: 1e-6 * (len(sums)), compile_seconds=1)
def add_left_out(sums: Array, margins: Any, n: Any, total: float, lost: float) -> float:
    """Mutual information, from the sum of `cell_terms` over all cells."""
    _, _, strata, full = margins
    for z in range(len(strata)):
        size = strata[z]
        if size:
            empty = size - size if full[z] else size * size - sums[z, 0]
            total, lost = _add(total, lost, (empty - sums[z, 1]) / (size * n))
    return max(0.0, float(total + lost))


@kernel(python_seconds=lambda counts, codes: 1e-6 * (5 * len(counts)), compile_seconds=1)
def pair_information(counts: Array, codes: Array) -> float:
    """`information` of a few int64 cells in one compiled call, for loops that make many."""
    margins, n = margins_of(counts, codes), counts.sum()
    total, lost, sums = cell_terms(counts, codes, 0, len(counts), margins, n)
    return add_left_out(sums, margins, n, total, lost)
