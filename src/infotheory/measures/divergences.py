"""Divergences between distributions."""

import math
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory.counts import formulas
from infotheory.data.frequencies import total_of
from infotheory.distributions.algebra import by_position, read_alike, read_distribution, stacked
from infotheory.distributions.base import Discrete, cells_in, matching_axes, side_by_side
from infotheory.distributions.joint import JointDistribution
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


def js_divergence(p: Any, q: Any, *more: Any, weights: Any = None, base: float = 2) -> float:
    """Σ wᵢ KL(pᵢ ‖ Σ wⱼ pⱼ): the mean divergence from the mixture (Lin, 1991).

    It is what one draw tells of which distribution it came from. For two with equal weights it
    is at most 1 bit, and SciPy's ``jensenshannon`` is its square root.

    Parameters
    ----------
    p, q
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or two arrays of probabilities with one shape, matched by position.
    *more
        Further distributions, in the same form.
    weights
        The share of each distribution, in any unit. By default they are equal.
    base
        The unit: 2 for bits, ``math.e`` for nats.

    Returns
    -------
    float
        From 0 to the entropy of the weights.

    Raises
    ------
    ValueError
        If the probabilities do not sum to 1, or the outcomes cannot be matched.

    Examples
    --------
    >>> js_divergence([1.0, 0.0], [0.0, 1.0])
    1.0
    >>> js_divergence({"a": 1.0}, {"b": 1.0}, {"c": 1.0}, weights=[2, 1, 1])
    1.5
    """
    if not more and weights is None:  # this route keeps whole counts exact
        return formulas.jensen_shannon(*matched(p, q)) / unit(base)
    others = {f"distribution {i}": other for i, other in enumerate(more, 3)}
    table = stacked(read_alike({"p": p, "q": q, **others}), weights)
    information = formulas.information(table.grouped([[0], range(1, len(table.shape))]))
    return min(information, formulas.entropy(table.margin([0]))) / unit(base)


def matched(p: Any, q: Any) -> tuple[Array, Array]:
    """The counts or probabilities of p and q, outcome by outcome."""
    left = read_distribution("p", p)
    right = read_distribution("q", q)
    if isinstance(left, Discrete) and isinstance(right, Discrete):
        return side_by_side(left, right)
    left, right = by_position({"p": left, "q": right})
    return left.ravel(), right.ravel()


def _factor_axes(p: Discrete, q: Product) -> list[list[int]]:
    """For each factor of q, the axes of p that match its variables."""
    axis_of = dict(zip(q.names, matching_axes(q, p), strict=True))
    return [[axis_of[name] for name in factor.names] for factor in q.factors]


def _factor_pairs(p: JointDistribution, q: Product) -> list[tuple[Discrete, Discrete]]:
    """Each factor of q, after the marginal of p that matches it."""
    marginals = [p.marginal([p.names[axis] for axis in axes]) for axes in _factor_axes(p, q)]
    return list(zip(marginals, q.factors, strict=True))


def _from_product(p: Discrete, q: Product) -> float:
    """KL in nats, without listing the cells of the product."""
    if isinstance(p, Product):
        terms = [kl_divergence(*pair, base=math.e) for pair in _factor_pairs(p, q)]
        # What remains is the dependence within p's factors that q's factors cut through.
        terms += [_dependence_across(f, q) for f in p.factors if isinstance(f, JointDistribution)]
        return math.fsum(terms)
    pairs = zip(_factor_axes(p, q), q.factors, strict=True)
    cells = np.array([cells_in(p.table, axes, factor.table) for axes, factor in pairs])
    if cells.min() < 0:
        return math.inf
    counts = [factor.table.counts for factor in q.factors]
    return formulas.product_divergence(p.table._replace(codes=cells), counts)


def _dependence_across(joint: JointDistribution, q: Product) -> float:
    groups = [[name for name in factor.names if name in joint.names] for factor in q.factors]
    apart = joint.product_of_marginals(groups=[group for group in groups if group])
    return kl_divergence(joint, apart, base=math.e)
