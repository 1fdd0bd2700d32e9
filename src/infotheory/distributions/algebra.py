"""Distributions made of others: independent variables, and mixtures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_unique, is_collection, plural
from infotheory.counts.contingency import Contingency
from infotheory.data.columns import is_a
from infotheory.data.frequencies import as_counts, as_probabilities, total_of
from infotheory.distributions.base import Discrete, matching_axes, wrap
from infotheory.distributions.from_counts import read_vector
from infotheory.distributions.joint import JointDistribution
from infotheory.distributions.marginal import Distribution
from infotheory.distributions.product import product_of


def independent(*parts: Any, **named: Any) -> JointDistribution:
    """p(x, y, ...) = p(x) p(y) ...: the joint of independent variables.

    Parameters
    ----------
    *parts
        Joints, or distributions that have a name already.
    **named
        For each further variable, a `Distribution`, or a mapping, Series or sequence of
        probabilities. The keyword is its name.

    Returns
    -------
    JointDistribution
        It stores only the parts, so it may have any number of cells.

    Raises
    ------
    ValueError
        If a variable has no name or two have the same, or probabilities do not sum to 1.

    Examples
    --------
    >>> independent(coin={"heads": 0.5, "tails": 0.5}, die=[0.25] * 4)["heads", 3]
    0.125
    """
    factors: list[Discrete] = []
    for part in parts:
        if not isinstance(part, Discrete) or None in part.names:
            raise ValueError("a variable has no name; pass it by keyword, as in independent(x=p)")
        factors.append(part)
    for name, values in named.items():
        factor = values
        if not isinstance(factor, Discrete):
            factor = wrap(Distribution, read_vector(name, values, as_probabilities), [None], False)
        if len(factor.names) > 1:
            raise ValueError(f"{name} is a joint, which has its own names; pass it with no keyword")
        factors.append(wrap(Distribution, factor.table, [name], factor.is_counted))
    if not factors:
        raise ValueError("there are no variables; pass at least one, as in independent(x=p)")
    check_unique("the list of variables", [name for factor in factors for name in factor.names])
    return product_of(factors)


def mixture(components: Sequence[Any], *, weights: Any = None) -> Distribution | JointDistribution:
    """Σ wᵢ pᵢ: the distribution of a draw from a component that is itself drawn at random.

    Parameters
    ----------
    components
        Distributions, or mappings or Series of probabilities, matched by variable name and
        label. Or arrays of probabilities with one shape, matched by position.
    weights
        The share of each component, in any unit. By default they are equal.

    Returns
    -------
    Distribution or JointDistribution
        With the variables of the first component, and the labels of all. It has no counts.

    Raises
    ------
    ValueError
        If the components cannot be matched, or there is not one weight for each.

    Examples
    --------
    >>> mixture([{"a": 1.0}, {"a": 0.5, "b": 0.5}], weights=[1, 3])["b"]
    0.375
    """
    is_list = is_collection(components) and not isinstance(components, Mapping | Discrete)
    if not is_list or is_a(components, "pandas", "DataFrame") or not len(components):
        raise TypeError("components is no list of distributions; pass a list of one or more")
    parts = read_alike({f"component {i}": part for i, part in enumerate(components)})
    table = stacked(parts, weights)
    kind = JointDistribution if isinstance(parts[0], JointDistribution) else Distribution
    mixed = table.marginal(range(1, len(table.shape)))
    return wrap(kind, mixed, parts[0].names, False)  # type: ignore[return-value]


def stacked(parts: Sequence[Discrete], weights: Any) -> Contingency:
    """The joint of which part is drawn, on the first axis, and of the outcome drawn from it."""
    shares = np.ones(len(parts)) if weights is None else as_counts("weights", weights, "weight")
    if shares.shape != (len(parts),):
        raise ValueError(
            f"weights has shape {shares.shape} for {plural(len(parts), 'distribution')}; pass one "
            "weight for each"
        )
    shares = np.asarray(shares / total_of(shares), float)
    table = parts[0].table
    codes = []
    masses = []
    for i, (part, share) in enumerate(zip(parts, shares, strict=True)):
        # Each alignment only adds labels at the end, so the earlier codes stay true.
        table = table.aligned(part.table.marginal(matching_axes(parts[0], part)))
        codes.append(np.vstack([np.full(len(table.counts), i), table.codes]))
        masses.append(share * table.probabilities())
    p = np.concatenate(masses)
    joint = Contingency(np.hstack(codes), p, (len(parts), *table.shape), None)
    labels = [range(len(parts)), *(alphabet.labels for alphabet in table.alphabets)]
    return joint.labeled(labels).where(p > 0)


def read_distribution(name: str, values: Any) -> Discrete | Array:
    """A distribution if the probabilities have labels, and else their array."""
    if isinstance(values, Discrete):
        return values
    if is_a(values, "pandas", "DataFrame"):
        return JointDistribution.from_probabilities(values)
    if isinstance(values, Mapping) or is_a(values, "pandas", "Series"):
        return wrap(Distribution, read_vector(name, values, as_probabilities), [None], False)
    return as_probabilities(name, values)


def by_position(sides: Mapping[str, Discrete | Array]) -> list[Array]:
    """Counts or probabilities as arrays of one shape. Any labels must be the positions."""
    arrays = {}
    for name, side in sides.items():
        if not isinstance(side, Discrete):
            arrays[name] = side
        elif all(list(a.labels) == list(range(a.size)) for a in side.table.alphabets):
            arrays[name] = side.table.to_array()
        else:
            raise ValueError(
                f"{name} has labels and the other distribution has none, so they cannot be "
                "matched; pass both as mappings or distributions"
            )
    first, *others = arrays
    for name in others:
        if arrays[name].shape != arrays[first].shape:
            sizes = [" × ".join(map(str, arrays[key].shape)) for key in (first, name)]
            raise ValueError(
                f"{first} has {sizes[0]} outcomes and {name} has {sizes[1]}; pass arrays of one "
                "shape, or mappings to match them by label"
            )
    return list(arrays.values())


def read_alike(arguments: Mapping[str, Any]) -> list[Discrete]:
    """Distributions that are all matched by label, or else all by position."""
    sides = {name: read_distribution(name, values) for name, values in arguments.items()}
    labeled = [side for side in sides.values() if isinstance(side, Discrete)]
    if len(labeled) == len(sides):
        return labeled
    arrays = by_position(sides)
    kind = Distribution if arrays[0].ndim == 1 else JointDistribution
    names: Sequence[Any] = [None] if kind is Distribution else range(arrays[0].ndim)
    if labeled:
        names = labeled[0].names
    return [wrap(kind, Contingency.from_array(a).labeled(), names, False) for a in arrays]
