"""The loops under the formulas: sums over cells that keep their precision.

Σ p ln(p/q) cancels where p is near q. There we sum q·φ(p/q), with φ(r) = r ln r − r + 1 ≥ 0, from
a series in r − 1 whose numerator is an exact integer. The Σ (p − q) that this leaves out equals
q's mass on the empty cells less Σ (p − q) on the others, which is exact too. Sums are
compensated, so the order of the cells does not show in the result.

Each loop has a NumPy stand-in, which applies the same formulas to whole arrays until compiling
repays, and gives the same answer.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from infotheory._base.arrays import Array, writable
from infotheory._base.kernels import Kernel, inner, kernel
from infotheory._base.threads import thread_map
from infotheory.counts.counting import sum_by
from infotheory.counts.terms import add, array_sum, array_terms, cell_term, log_ratio

R = TypeVar("R")
#: A sum, what rounding lost from it, and whatever else adds up over blocks of cells.
Sums: TypeAlias = tuple[float, float, Any]

#: Seconds a cell, uncompiled: for a term of a divergence, and for a product or a margin.
TERM_SECONDS = 1.5e-7
PRODUCT_SECONDS = 2e-8
#: Seconds a cell in a loop that has no stand-in.
_LOOP_SECONDS = 2e-6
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
    lost = math.fsum([*totals, -total, *losses]) if total < math.inf else 0.0
    return total, lost, sum(others)


def run(formula: Kernel[..., R], counts: Array, *others: Any) -> R:
    """Call a kernel, in Python if the counts are Python integers, which cannot overflow."""
    if counts.dtype == object:
        return formula.function(counts, *others)
    arguments = (counts, *others)
    return formula(*[writable(a) if isinstance(a, np.ndarray) else a for a in arguments])


def _loop_cost(cells: Array, *_: Any) -> float:
    return _LOOP_SECONDS * len(cells)


def _product_cost(cells: Array, *_: Any) -> float:
    return PRODUCT_SECONDS * len(cells)


def _term_cost(cells: Array, *_: Any) -> float:
    return TERM_SECONDS * len(cells)


def _block_cost(counts: Array, codes: Array, start: int, stop: int, *_: Any) -> float:
    return TERM_SECONDS * (stop - start)


@kernel(python_seconds=_loop_cost, compile_seconds=0.3)
def log_ratios(a: Array, b: Array) -> Array:
    """ln(a/b) for each cell."""
    ratios = np.empty(len(a))
    for i in range(len(a)):
        ratios[i] = log_ratio(a[i], b[i]) if b[i] else math.inf
    return ratios


def _dot_in_numpy(a: Array, b: Array) -> tuple[float, float]:
    return array_sum(a * b)


@kernel(python_seconds=_product_cost, compile_seconds=0.5, plain=_dot_in_numpy)
def dot(a: Array, b: Array) -> tuple[float, float]:
    """Σ a·b, and what rounding lost from it."""
    totals = np.zeros(_LANES)
    losses = np.zeros(_LANES)
    for start in range(0, len(a), _LANES):
        left = a[start : start + _LANES]
        right = b[start : start + _LANES]
        for i in range(len(left)):
            totals[i], losses[i] = add(totals[i], losses[i], left[i] * right[i])
    total = lost = 0.0
    for i in range(_LANES):
        total, lost = add(total, lost + losses[i], totals[i])
    return total, lost


def _divergence_terms_in_numpy(p: Array, q: Array, p_total: Any, q_total: Any) -> Sums:
    a = p * q_total
    b = q * p_total
    occupied = a != 0
    if not b[occupied].all():
        return math.inf, 0.0, 0 * p_total
    terms, held = array_terms(a[occupied], b[occupied])
    b[occupied] = -held  # each cell's part of the rest, summed in order as the loop does
    return *array_sum(p[occupied] / p_total * terms), b.cumsum()[-1].item()


@kernel(python_seconds=_term_cost, compile_seconds=0.4, plain=_divergence_terms_in_numpy)
def divergence_terms(p: Array, q: Array, p_total: Any, q_total: Any) -> Sums:
    """The terms, and what they leave out, times both totals."""
    total = lost = 0.0
    rest = 0 * p_total  # a zero of the counts' own type
    for i in range(len(p)):
        a = p[i] * q_total
        b = q[i] * p_total
        if a == 0:
            rest += b
        elif b == 0:
            return math.inf, 0.0, 0 * p_total
        else:
            term, held = cell_term(a, b)
            total, lost = add(total, lost, p[i] / p_total * term)
            rest -= held
    return total, lost, rest


#: The totals of the rows, the columns and the strata, and which strata have no empty cell.
Margins: TypeAlias = tuple[Array, Array, Array, Array]
#: The two sums that `cell_terms` keeps for a stratum: Σ row·column, and what the terms hold.
_EXPECTED = 0
_HELD = 1


def _strata_of(codes: Array) -> Array:
    return codes[2] if len(codes) == 3 else np.zeros(codes.shape[1], np.int64)


def _margins_in_numpy(counts: Array, codes: Array) -> Margins:
    z = _strata_of(codes)
    rows, columns, strata = (sum_by(a, a.max() + 1, counts) for a in (codes[0], codes[1], z))

    def extents(axis: Array, totals: Array) -> Array:
        stratum = np.zeros(len(totals), np.int64)
        stratum[axis] = z
        return np.bincount(stratum[totals != 0], minlength=len(strata))

    full = extents(codes[0], rows) * extents(codes[1], columns) == np.bincount(z)
    return rows, columns, strata, full


@inner
def _size(axis: Array) -> int:
    """One more than the largest code. As a loop, it compiles far sooner than `max` does."""
    largest = 0
    for i in range(len(axis)):
        largest = max(largest, axis[i])
    return largest + 1


@kernel(python_seconds=_product_cost, compile_seconds=1, plain=_margins_in_numpy)
def margins_of(counts: Array, codes: Array) -> Margins:
    """`codes` has rows x and y, and perhaps a third of strata; no x or y code is in two strata."""
    stratified = len(codes) == 3
    rows = np.zeros(_size(codes[0]), counts.dtype)
    columns = np.zeros(_size(codes[1]), counts.dtype)
    strata = np.zeros(_size(codes[2]) if stratified else 1, counts.dtype)
    heights = np.zeros(len(strata), np.int64)
    widths = np.zeros(len(strata), np.int64)
    cells = np.zeros(len(strata), np.int64)
    for i in range(len(counts)):
        x = codes[0, i]
        y = codes[1, i]
        z = codes[2, i] if stratified else 0
        if rows[x] == 0 and counts[i]:
            heights[z] += 1
        if columns[y] == 0 and counts[i]:
            widths[z] += 1
        cells[z] += 1
        rows[x] += counts[i]
        columns[y] += counts[i]
        strata[z] += counts[i]
    full = np.empty(len(strata), np.bool_)
    for z in range(len(strata)):
        full[z] = heights[z] * widths[z] == cells[z]
    return rows, columns, strata, full


def _cell_terms_in_numpy(
    counts: Array, codes: Array, start: int, stop: int, margins: Margins, n: Any
) -> Sums:
    rows, columns, strata, _ = margins
    counts = counts[start:stop]
    codes = codes[:, start:stop]
    z = _strata_of(codes)
    a = counts * strata[z]
    b = rows[codes[0]] * columns[codes[1]]
    if not (a.all() and b.all()):
        kept = (a != 0) & (b != 0)
        counts, z, a, b = (each[kept] for each in (counts, z, a, b))
    terms, held = array_terms(a, b)
    sums = np.empty((len(strata), 2), counts.dtype)
    sums[:, _EXPECTED] = sum_by(z, len(strata), b)
    sums[:, _HELD] = sum_by(z, len(strata), held)
    return *array_sum(counts / n * terms), sums


@kernel(python_seconds=_block_cost, compile_seconds=0.7, plain=_cell_terms_in_numpy)
def cell_terms(
    counts: Array, codes: Array, start: int, stop: int, margins: Margins, n: Any
) -> Sums:
    """The terms, and for each stratum Σ row·column and what the terms hold."""
    rows, columns, strata, _ = margins
    sums = np.zeros((len(strata), 2), counts.dtype)
    total = lost = 0.0
    for i in range(start, stop):
        z = codes[2, i] if len(codes) == 3 else 0
        a = counts[i] * strata[z]
        b = rows[codes[0, i]] * columns[codes[1, i]]
        if a and b:  # floats underflow only where the term does too
            term, held = cell_term(a, b)
            total, lost = add(total, lost, counts[i] / n * term)
            sums[z, _EXPECTED] += b
            sums[z, _HELD] += held
    return total, lost, sums


def _add_left_out_in_numpy(
    sums: Array, margins: Margins, n: Any, total: float, lost: float
) -> float:
    _, _, sizes, full = margins
    empty = np.where(full, 0, sizes * sizes - sums[:, _EXPECTED])
    parts = (empty - sums[:, _HELD]) / (sizes * n)
    return max(0.0, math.fsum([total, lost, *array_sum(parts[sizes != 0])]))


@kernel(python_seconds=_product_cost, compile_seconds=0.3, plain=_add_left_out_in_numpy)
def add_left_out(sums: Array, margins: Margins, n: Any, total: float, lost: float) -> float:
    """Mutual information, from the sum of `cell_terms` over all cells."""
    _, _, strata, full = margins
    for z in range(len(strata)):
        size = strata[z]
        if size:
            # With floats the difference is not exactly 0 where it should be, so `full` says so.
            empty = size - size if full[z] else size * size - sums[z, _EXPECTED]
            total, lost = add(total, lost, (empty - sums[z, _HELD]) / (size * n))
    return max(0.0, float(total + lost))


def _pair_information_in_numpy(counts: Array, codes: Array) -> float:
    """Whole counts in one stratum need few steps, and here each step costs more than its cells."""
    x = codes[0]
    y = codes[1]
    rows = np.bincount(x, counts).astype(np.int64)
    columns = np.bincount(y, counts).astype(np.int64)
    n = sum(rows.tolist())
    b = rows[x] * columns[y]
    terms, held = array_terms(counts * n, b)
    left_out = n * n - np.add.reduce(b + held)
    return max(0.0, math.fsum([*(counts / n * terms).tolist(), left_out / (n * n)]))


@kernel(python_seconds=_term_cost, compile_seconds=2, plain=_pair_information_in_numpy)
def pair_information(counts: Array, codes: Array) -> float:
    """`information` of a few int64 cells in one call, for loops that make many.

    The square of the counts' total must fit int64.
    """
    margins = margins_of(counts, codes)
    _, _, strata, _ = margins
    n = strata[0]
    total, lost, sums = cell_terms(counts, codes, np.int64(0), len(counts), margins, n)  # type: ignore[arg-type]
    return add_left_out(sums, margins, n, total, lost)
