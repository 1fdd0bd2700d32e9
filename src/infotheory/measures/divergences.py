"""Divergences between two distributions."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory.counts import formulas
from infotheory.counts.samples import Labelled
from infotheory.data.columns import is_a
from infotheory.data.frequencies import as_probabilities, total_of
from infotheory.distributions.base import Discrete
from infotheory.distributions.joint import JointDistribution
from infotheory.distributions.marginal import Distribution
from infotheory.distributions.product import Product
from infotheory.distributions.tables import read_vector


def kl_divergence(p: Any, q: Any, *, base: float = 2) -> float:
    """KL(p ‖ q) = Σ p log(p/q), or ``inf`` where q lacks support (Kullback and Leibler, 1951).

    Parameters
    ----------
    p, q
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or two arrays of probabilities with one shape, matched by position.
    base
        2 for bits, ``math.e`` for nats.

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
    """−Σ p log q: the cost of coding p with a code for q. Arguments are as in `kl_divergence`.

    Examples
    --------
    >>> cross_entropy([0.5, 0.5, 0.0], [0.25, 0.25, 0.5])
    2.0
    """
    if isinstance(q, Product) and isinstance(p, JointDistribution):
        pairs = zip(q._order_for(p), q._factors, strict=True)
        return sum(cross_entropy(p.marginal(name), factor, base=base) for name, factor in pairs)
    return formulas.cross_entropy(*matched(p, q)) / unit(base)


def js_divergence(p: Any, q: Any, *, base: float = 2) -> float:
    """The mean KL of p and q from their even mixture: from 0 to 1 bit (Lin, 1991).

    SciPy's ``jensenshannon`` is its square root. Arguments are as in `kl_divergence`.

    Examples
    --------
    >>> js_divergence([1.0, 0.0], [0.0, 1.0])
    1.0
    """
    return formulas.jensen_shannon(*matched(p, q)) / unit(base)


def matched(p: Any, q: Any) -> tuple[Array, Array]:
    """The counts or probabilities of p and q, outcome by outcome."""
    left, right = _read("p", p), _read("q", q)
    if isinstance(left, Discrete) and isinstance(right, Discrete):
        return left._beside(right)
    left, right = _by_position("p", left), _by_position("q", right)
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
        return Distribution._new(read_vector(name, values, as_probabilities), [None], False)
    return as_probabilities(name, values)


def _by_position(name: str, side: Discrete | Array) -> Array:
    if not isinstance(side, Discrete):
        return side
    if any(list(labels) != list(range(len(labels))) for labels in side._labels):
        raise ValueError(
            f"{name} has labels and the other distribution has none, so they cannot be matched; "
            "pass both as mappings or distributions"
        )
    return side._cells.to_array()


def _from_product(p: Discrete, q: Product) -> float:
    if isinstance(p, Product):
        pairs = zip(q._order_for(p), q._factors, strict=True)
        return sum(kl_divergence(p.marginal(name), factor, base=np.e) for name, factor in pairs)
    table = p._table(q._order_for(p))
    if list(table.labels) != list(q._labels):
        table = Labelled(table.cells, q._labels).aligned(table)
    factors = [factor._cells.to_array() for factor in q._factors]
    padded = [np.pad(f, (0, n - len(f))) for f, n in zip(factors, table.cells.shape, strict=True)]
    return formulas.product_divergence(table.cells, padded)
