"""One cell's term of a divergence, and the compensated sum of such terms. See `summing`."""

import math
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner

#: A ratio above this is near 1: its logarithm loses digits, and `_series` is exact to rounding.
_NEAR = 0.9
#: A ratio below this has lost digits to underflow, or soon will.
_TINY = 1e-300
#: Terms up to which `math.fsum` is quicker than several passes of NumPy.
_FEW_TERMS = 200


@inner
def add(total: Any, lost: Any, term: Any) -> tuple[Any, Any]:
    """One step of a compensated sum: the new total, and all that rounding has lost so far."""
    new = total + term
    part = new - total
    return new, lost + ((total - (new - part)) + (term - part))


def array_sum(terms: Array) -> tuple[float, float]:
    """The sum of finite terms, and what rounding lost from it."""
    if len(terms) <= _FEW_TERMS:
        listed = terms.tolist()
        total = math.fsum(listed)
        return total, math.fsum([-total, *listed])
    totals = terms.cumsum()
    _, losses = add(totals[:-1], 0.0, terms[1:])
    return float(totals[-1]), float(losses.sum())


@inner
def log_ratio(a: Any, b: Any) -> float:
    """ln(a/b) for positive numbers of any size, with full precision near a = b."""
    small = min(a, b)
    large = max(a, b)
    sign = 1.0 if a < b else -1.0
    ratio = small / large
    if ratio > _NEAR:
        return sign * math.log1p((small - large) / large) + 0.0  # adding 0.0 turns -0.0 into 0.0
    if ratio > _TINY:
        return sign * math.log(ratio)
    return sign * (math.log(small) - math.log(large))


@inner
def _series(a: Any, b: Any) -> Any:
    """φ(r)/r for r = a/b near 1, where φ(r) = r ln r − r + 1.

    With u = (r − 1)/(r + 1), that is 2u²/(1 + u) + 2(u³/3 + u⁵/5 + ...).
    """
    u = (a - b) / b
    u /= 2 + u
    s = u * u
    tail = 1 / 3 + s * (1 / 5 + s * (1 / 7 + s * (1 / 9 + s * (1 / 11 + s / 13))))
    return 2 * s * (1 / (1 + u) + u * tail)


@inner
def cell_term(a: Any, b: Any) -> tuple[float, Any]:
    """For a cell with p/q = a/b: its term as a multiple of p, and the a − b that the term holds."""
    if min(a, b) / max(a, b) <= _NEAR:
        return log_ratio(a, b), a - b
    return _series(a, b), a - a  # a zero of the counts' own type


def array_terms(a: Array, b: Array) -> tuple[Array, Array]:
    """`cell_term` of each cell, to the last bit."""
    ratios = np.minimum(a, b) / np.maximum(a, b)
    far = ratios <= _NEAR
    held = np.where(far, a - b, 0)
    distant = ratios[far].tolist()
    terms = _series(a, b) if len(distant) < len(a) else np.empty(len(a))
    if distant and min(distant) <= _TINY:
        terms[far] = list(map(log_ratio, a[far], b[far]))
    elif distant:
        # NumPy's logarithm may differ in the last bit from the system's, which kernels use.
        logs = np.fromiter(map(math.log, distant), float, len(distant))
        terms[far] = np.copysign(logs, held[far])
    return terms, held
