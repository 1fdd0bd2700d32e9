"""Hypothesis strategies for counts, samples and distributions. Needs the `test` extra.

They lean on the hard cases: zeros, extreme skew, sparse tables and labels of mixed types.

Examples
--------
>>> from hypothesis import given
>>> @given(joint_distributions())
... def test_information_is_at_most_entropy(joint):
...     assert joint.mutual_information() <= joint.entropy("x") + 1e-12
>>> test_information_is_at_most_entropy()
"""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import require
from infotheory.distributions.joint import JointDistribution
from infotheory.distributions.marginal import Distribution

require("hypothesis", "hypothesis", "infotheory.testing")

from hypothesis import strategies as st  # noqa: E402

__all__ = [
    "count_tables",
    "counts",
    "distribution_pairs",
    "distributions",
    "joint_distributions",
    "labels",
    "probabilities",
    "samples",
]


@st.composite
def counts(
    draw: st.DrawFn, *, min_size: int = 1, max_size: int = 8, max_count: int = 10**15
) -> Array:
    """Vectors of whole counts, at least one of them above 0."""
    top = min(max_count, draw(st.sampled_from([3, 50, max_count])))
    cell = st.integers(0, top) | st.integers(0, min(top, 2))
    cell = st.just(0) | cell if draw(st.booleans()) else cell
    values = draw(st.lists(cell, min_size=min_size, max_size=max_size))
    if not any(values):
        values[draw(st.integers(0, len(values) - 1))] = 1
    return np.array(values)


@st.composite
def count_tables(
    draw: st.DrawFn, *, variables: int = 2, max_levels: int = 4, max_count: int = 10**15
) -> Array:
    """Tables of whole counts with one axis a variable."""
    shape = [draw(st.integers(1, max_levels)) for _ in range(variables)]
    size = math.prod(shape)
    return draw(counts(min_size=size, max_size=size, max_count=max_count)).reshape(shape)


def probabilities(*, min_size: int = 1, max_size: int = 8) -> st.SearchStrategy[Array]:
    """Vectors that sum to 1."""
    return counts(min_size=min_size, max_size=max_size).map(lambda c: c / c.sum())


def distributions(*, min_size: int = 1, max_size: int = 8) -> st.SearchStrategy[Distribution]:
    """Distributions on the outcomes 0, 1, ..., built from counts or from probabilities."""
    counted = counts(min_size=min_size, max_size=max_size).map(Distribution.from_counts)
    shares = probabilities(min_size=min_size, max_size=max_size)
    return counted | shares.map(Distribution.from_probabilities)


@st.composite
def distribution_pairs(draw: st.DrawFn, *, max_size: int = 8) -> tuple[Distribution, Distribution]:
    """Two distributions on one alphabet. Either may lack support where the other has it."""
    size = draw(st.integers(1, max_size))
    one = distributions(min_size=size, max_size=size)
    return draw(one), draw(one)


@st.composite
def joint_distributions(
    draw: st.DrawFn, *, names: Sequence[Hashable] = ("x", "y"), max_levels: int = 4
) -> JointDistribution:
    """Joints of the named variables, built from counts or from probabilities."""
    table = draw(count_tables(variables=len(names), max_levels=max_levels))
    if draw(st.booleans()):
        return JointDistribution.from_probabilities(table / table.sum(), names=names)
    return JointDistribution.from_counts(table, names=names)


def labels() -> st.SearchStrategy[Hashable]:
    """Labels that careless conversion merges: negative and huge integers, and text like them."""
    edges = st.sampled_from([-1, 2**63, 2**63 + 1, -(2**63), "1", "-1", "nan", "", "a\0b", "a\0c"])
    return st.integers(-3, 9) | st.integers() | st.text(max_size=3) | edges


@st.composite
def samples(
    draw: st.DrawFn, *, variables: int = 2, max_rows: int = 40, max_levels: int = 5
) -> list[list[Any]]:
    """Columns of labels, all of one length."""
    rows = draw(st.integers(1, max_rows))
    alphabet = st.lists(labels(), min_size=1, max_size=max_levels, unique=True)
    return [
        draw(st.lists(st.sampled_from(draw(alphabet)), min_size=rows, max_size=rows))
        for _ in range(variables)
    ]
