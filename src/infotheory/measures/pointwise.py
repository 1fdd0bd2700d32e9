"""The parts of mutual information: by pair of outcomes, and by outcome of one variable."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_flag, check_number, unit
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.tabulating import tabulate_labeled
from infotheory.data.variables import SampleOptions, Variables, read_pair
from infotheory.distributions.base import Discrete
from infotheory.distributions.channels import outcome_index

if TYPE_CHECKING:
    import pandas as pd


def pointwise_mutual_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    normalized: bool = False,
    min_count: float = 0,
    counts: bool = False,
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> "pd.Series | pd.DataFrame":
    """log [p(x,y) / (p(x) p(y))] for each pair of outcomes that occurs (Fano, 1961).

    Its mean is I(X; Y). It is negative where a pair is rarer than independence would make it.

    Parameters
    ----------
    x, y, second
        Two columns of samples, each 1-D or 2-D as one grouped variable. Or a frame or a joint,
        then two names or lists of names in it. Or a crosstab or a joint of two, alone.
    given
        What to condition on: samples, or names in the frame or the joint.
    normalized
        Whether to divide by −log p(x,y) (Bouma, 2009). That has no unit, favors rare pairs less,
        and is 1 for outcomes that occur only together. A pair that is certain gets 0.
    min_count
        List only the pairs that occur this often. The others still count in the probabilities.
    counts
        Whether to return a frame with each pair's `count` beside its value.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    pandas.Series or pandas.DataFrame
        Indexed by the labels of x, y and anything given.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> float(pointwise_mutual_information(["a", "a", "b", "b"], [0, 0, 1, 1])["a", 0])
    1.0
    >>> words = "new york is not new but new york is big".split()
    >>> pointwise_mutual_information(words[:-1], words[1:], min_count=2, counts=True).round(3)
               count  pointwise_mutual_information
    x    y
    new  york      2                         1.585
    york is        2                         2.170
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    nats = unit(base)
    check_flag("normalized", normalized)
    check_flag("counts", counts)
    check_number("min_count", min_count)
    variables = read_pair(x, y, second, given, options)
    if (counts or min_count) and isinstance(x, Discrete) and not x.is_counted:
        raise ValueError(
            "this distribution has only probabilities, and counts and min_count need counts; "
            "build it with from_counts or from_samples"
        )
    table = tabulate_labeled(variables)
    used = sorted({axis for group in variables.axes for axis in group})
    table = table.marginal(used)
    joined = [table.joined([used.index(axis) for axis in group]) for group in variables.axes]
    cells = Contingency(
        np.array([axis.values for axis in joined]),
        table.counts,
        tuple(axis.size for axis in joined),
        table.total,
    )
    values = formulas.pointwise_information(cells)
    values = _normalized(values, cells) if normalized else values / nats
    is_listed = table.counts >= min_count
    table = table.where(is_listed)
    title = "normalized_" if normalized else ""
    title += "pointwise_mutual_information"
    series = _by_outcome(table, _names(variables, used), values[is_listed], title)
    if not counts:
        return series
    frame = series.to_frame()
    frame.insert(0, "count", table.counts)
    return frame


def _normalized(pointwise: Array, cells: Contingency) -> Array:
    """Each cell's value as a share of its surprisal, given any third axis."""
    stratum = cells.margin_by_cell(range(2, len(cells.shape)))
    surprisal = -np.log(np.asarray(cells.counts / stratum, float))
    shares = np.divide(pointwise, surprisal, np.zeros(len(pointwise)), where=surprisal > 0)
    return np.asarray(np.clip(shares, -1, 1))


def specific_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> "pd.Series":
    """KL(p(x | y) ‖ p(x)) for each y that occurs: what seeing that y tells of X.

    Its mean is I(X; Y), and no value is negative (DeWeese and Meister, 1999).

    Parameters
    ----------
    x, y, second
        Two columns of samples, each 1-D or 2-D as one grouped variable. Or a frame or a joint,
        then two names or lists of names in it. Or a crosstab or a joint of two, alone.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    pandas.Series
        Indexed by the labels of the second variable.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> specific_information([0, 1, 2, 3], ["a", "b", "c", "c"]).to_dict()
    {'a': 2.0, 'b': 2.0, 'c': 1.0}
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    nats = unit(base)
    variables = read_pair(x, y, second, None, options)
    table = tabulate_labeled(variables)
    values = formulas.posterior_divergences(table.grouped(variables.groups)) / nats
    seen = variables.groups[1]
    names = _names(variables, seen)
    return _by_outcome(table.marginal(seen), names, values, "specific_information")


def _names(variables: Variables, axes: Sequence[int]) -> list[Hashable]:
    """The user's names for these axes, or else x, y and given, numbered within a group."""
    if variables.names is not None:
        return [variables.names[axis] for axis in axes]
    names = {}
    for name, group in zip(("x", "y", "given"), variables.axes, strict=False):
        for i, axis in enumerate(group):
            names[axis] = name if len(group) == 1 else f"{name}{i}"
    return [names[axis] for axis in axes]


def _by_outcome(
    table: Contingency, names: Sequence[Hashable], values: Array, title: str
) -> "pd.Series":
    """`values`, one for each occupied cell, indexed by the cells' labels."""
    import pandas as pd

    return pd.Series(values, outcome_index(table, names), name=title)
