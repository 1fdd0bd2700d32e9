"""Divergences between two distributions."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory.counts import formulas
from infotheory.data.columns import is_a
from infotheory.data.frequencies import as_probabilities, total_of
from infotheory.distributions.base import Discrete, matching_axes, side_by_side, wrap
from infotheory.distributions.from_counts import read_vector
from infotheory.distributions.joint import JointDistribution
from infotheory.distributions.marginal import Distribution
from infotheory.distributions.product import Product


def kl_divergence(p: Any, q: Any, *, base: float = 2) -> float:
    """KL(p ‖ q) = Σ p log(p/q), or ``inf`` where q lacks support (Kullback and Leibler, 1951).

    Parameters
    ----------
    p, q
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or two arrays of probabilities with one shape, matched by position.
    base
        The unit: 2 for bits, ``math.e`` for nats.

    Returns
    -------
    float
        At least 0, and 0 only where p equals q.

    Raises
    ------
    ValueError
        If the probabilities do not sum to 1, or the outcomes cannot be matched.

    Examples
    --------
    >>> kl_divergence({"a": 1.0}, {"b": 0.75, "a": 0.25})
    2.0
    >>> kl_divergence([0.5, 0.5], [1.0, 0.0])
    inf
    """
    if isinstance(q, Product) and isinstance(p, Discrete):
        return _from_product(p, q) / unit(base)
    left, right = matched(p, q)
    total = total_of(right)
    return formulas.divergence(left, right, total, 0 * total) / unit(base)


def cross_entropy(p: Any, q: Any, *, base: float = 2) -> float:
    """−Σ p log q: the cost of coding p with a code for q.

    Parameters
    ----------
    p, q
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or two arrays of probabilities with one shape, matched by position.
    base
        The unit: 2 for bits, ``math.e`` for nats.

    Returns
    -------
    float
        H(p) + KL(p ‖ q), which is ``inf`` where q lacks support.

    Raises
    ------
    ValueError
        If the probabilities do not sum to 1, or the outcomes cannot be matched.

    Examples
    --------
    >>> cross_entropy([0.5, 0.5, 0.0], [0.25, 0.25, 0.5])
    2.0
    """
    if isinstance(q, Product) and isinstance(p, JointDistribution):
        return sum(cross_entropy(*pair, base=base) for pair in _factor_pairs(p, q))
    return formulas.cross_entropy(*matched(p, q)) / unit(base)


def js_divergence(p: Any, q: Any, *, base: float = 2) -> float:
    """The mean KL of p and q from their even mixture: from 0 to 1 bit (Lin, 1991).

    SciPy's ``jensenshannon`` is its square root.

    Parameters
    ----------
    p, q
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or two arrays of probabilities with one shape, matched by position.
    base
        The unit: 2 for bits, ``math.e`` for nats.

    Returns
    -------
    float
        It is symmetric and always finite.

    Raises
    ------
    ValueError
        If the probabilities do not sum to 1, or the outcomes cannot be matched.

    Examples
    --------
    >>> js_divergence([1.0, 0.0], [0.0, 1.0])
    1.0
    """
    return formulas.jensen_shannon(*matched(p, q)) / unit(base)


def matched(p: Any, q: Any) -> tuple[Array, Array]:
    """The counts or probabilities of p and q, outcome by outcome."""
    left = _read("p", p)
    right = _read("q", q)
    if isinstance(left, Discrete) and isinstance(right, Discrete):
        return side_by_side(left, right)
    left = _by_position("p", left)
    right = _by_position("q", right)
    if left.shape != right.shape:
        sizes = [" × ".join(map(str, side.shape)) for side in (left, right)]
        raise ValueError(
            f"p has {sizes[0]} outcomes and q has {sizes[1]}; pass arrays of one shape, or "
            "mappings to match them by label"
        )
    return left.ravel(), right.ravel()


def _read(name: str, values: Any) -> Discrete | Array:
    if isinstance(values, Discrete):
        return values
    if is_a(values, "pandas", "DataFrame"):
        return JointDistribution.from_probabilities(values)
    if isinstance(values, Mapping) or is_a(values, "pandas", "Series"):
        return wrap(Distribution, read_vector(name, values, as_probabilities), [None], False)
    return as_probabilities(name, values)


def _by_position(name: str, side: Discrete | Array) -> Array:
    if not isinstance(side, Discrete):
        return side
    if any(list(a.labels) != list(range(a.size)) for a in side.table.alphabets):
        raise ValueError(
            f"{name} has labels and the other distribution has none, so they cannot be matched; "
            "pass both as mappings or distributions"
        )
    return side.table.to_array()


def _factor_pairs(p: JointDistribution, q: Product) -> list[tuple[Discrete, Discrete]]:
    """Each factor of q, after the marginal of p that matches it."""
    pairs = zip(matching_axes(q, p), q.factors, strict=True)
    return [(p.marginal(p.names[axis]), factor) for axis, factor in pairs]


def _from_product(p: Discrete, q: Product) -> float:
    """KL in nats, without listing the cells of the product."""
    if isinstance(p, Product):
        return sum(kl_divergence(*pair, base=np.e) for pair in _factor_pairs(p, q))
    table = p.table.marginal(matching_axes(q, p))
    # Only the alphabets of the table that it is aligned with matter.
    alphabets = tuple(factor.table.alphabets[0] for factor in q.factors)
    table = table._replace(alphabets=alphabets).aligned(table)
    factors = [factor.table.to_array() for factor in q.factors]
    padded = [np.pad(f, (0, n - len(f))) for f, n in zip(factors, table.shape, strict=True)]
    return formulas.product_divergence(table, padded)
