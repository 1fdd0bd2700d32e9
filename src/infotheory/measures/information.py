"""Mutual information, and its parts by cell and by outcome."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory._base.threads import thread_limit
from infotheory.counts import formulas, summing
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import SMALL_TABLE, count_pair
from infotheory.counts.samples import tabulate
from infotheory.data.frequencies import total_of
from infotheory.distributions.base import counts_needed_by
from infotheory.distributions.joint import JointDistribution
from infotheory.estimators.decomposition import estimate_information
from infotheory.measures.arguments import check_samples, pair_cells, require_joint, wants_neighbors
from infotheory.measures.continuous import knn_information

if TYPE_CHECKING:
    import pandas as pd

_SHORT = 16 * SMALL_TABLE


def mutual_information(
    x: Any,
    y: Any = None,
    *,
    given: Any = None,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    estimator: str = "plugin",
    alphabet_size: Sequence[int] | None = None,
    k: int = 3,
    n_jobs: int | None = None,
) -> float:
    """I(X; Y) = Σ p(x,y) log [p(x,y) / (p(x) p(y))], or I(X; Y | Z).

    Parameters
    ----------
    x, y
        Samples, each 1-D or 2-D as one grouped variable. Or `x` alone: a joint of two variables,
        besides any that `given` names.
    given
        Samples of Z, or names in the joint.
    estimator
        As in `entropy`. Also ``"chance"``: the plug-in value less its exact mean under shuffling.
        All but ``"plugin"`` and ``"shrinkage"`` may give a negative estimate.
    alphabet_size
        The number of possible outcomes of X, of Y and, with `given`, of Z.
    base, weights, missing, k, n_jobs
        As in `entropy`.

    Examples
    --------
    >>> x, y = [0, 0, 1, 1], [0, 1, 0, 1]
    >>> mutual_information(x, y), mutual_information(x, y, given=[0, 1, 1, 0])
    (0.0, 1.0)
    """
    plain = given is weights is n_jobs is None and alphabet_size is None
    plain = plain and type(missing) is type(estimator) is str and missing == "raise"
    if plain and estimator == "plugin" and _are_short_integers(x, y):
        codes, counts = count_pair(x.astype(np.int64, copy=False), y.astype(np.int64, copy=False))
        if len(counts):
            return summing.pair_information(counts, codes) / unit(base)
    if wants_neighbors(estimator, x, alphabet_size):
        return knn_information(x, y, given, k, weights, missing, n_jobs) / unit(base)
    cells = pair_cells(x, y, given, weights, missing, counts_needed_by(estimator), n_jobs)
    with thread_limit(n_jobs):
        return estimate_information(cells, estimator, alphabet_size) / unit(base)


def _are_short_integers(x: Any, y: Any) -> bool:
    """Whether these need no checks or encoding, which would cost more than counting them."""
    return (
        type(x) is type(y) is np.ndarray
        and x.ndim == y.ndim == 1
        and 0 < len(x) == len(y) <= _SHORT
        and x.dtype.kind in "iub"
        and y.dtype.kind in "iub"
        and x.flags.c_contiguous
        and y.flags.c_contiguous
    )


def pointwise_mutual_information(
    x: Any, y: Any = None, *, base: float = 2, weights: Any = None, missing: str = "raise"
) -> "pd.Series":
    """log [p(x,y) / (p(x) p(y))] for each pair that occurs, as a Series indexed by the pair.

    Its mean is I(X; Y). It is negative where a pair is rarer than independence would make it.
    Arguments are as in `mutual_information`.

    Examples
    --------
    >>> float(pointwise_mutual_information(["a", "a", "b", "b"], [0, 0, 1, 1])["a", 0])
    1.0
    """
    joint, groups = _labelled_pair(x, y, weights, missing)
    cells = joint._cells
    rows = cells._replace(
        codes=np.array([cells.joined(group).values for group in groups]),
        shape=tuple(cells.joined(group).size for group in groups),
    )
    values = formulas.pointwise_information(rows) / unit(base)
    return _series(joint, values, "pointwise_mutual_information")


def specific_information(
    x: Any, y: Any = None, *, base: float = 2, weights: Any = None, missing: str = "raise"
) -> "pd.Series":
    """KL(p(x | y) ‖ p(x)) for each y that occurs: what seeing it tells of X.

    The result is a Series indexed by y, and its mean is I(X; Y). Arguments are as in
    `mutual_information`; of a joint, Y is the second variable.

    Examples
    --------
    >>> specific_information([0, 1, 2, 3], ["a", "b", "c", "c"]).to_dict()
    {'a': 2.0, 'b': 2.0, 'c': 1.0}
    """
    joint, groups = _labelled_pair(x, y, weights, missing)
    values = posterior_divergences(joint._grouped(groups)) / unit(base)
    return _series(joint._part(joint._cells, groups[1]), values, "specific_information")


def posterior_divergences(cells: Contingency) -> Array:
    """KL(p(first axis | y) ‖ p(first axis)) in nats, for each y that occurs on the second axis."""
    cells = cells.marginal([1, 0])
    prior = cells.margin_by_cell([1])
    levels = len(cells.margin([1]))
    values = []
    for part, counts in cells.slices():
        q = prior[part]
        outside = cells.total - total_of(q) if len(q) < levels else 0 * cells.total
        values.append(formulas.divergence(counts, q, cells.total, outside))
    return np.array(values)


def _labelled_pair(
    x: Any, y: Any, weights: Any, missing: str
) -> tuple[JointDistribution, list[list[int]]]:
    if y is None:
        joint = require_joint(x, "y", weights, missing)
        return joint, joint._pair(None, None, None)
    check_samples({"x": x, "y": y})
    counted, groups = tabulate({"x": x, "y": y}, weights, missing)
    names = [
        name if len(group) == 1 else f"{name}{i}"
        for name, group in zip("xy", groups, strict=True)
        for i in range(len(group))
    ]
    return JointDistribution._new(counted.labelled().sorted(), names, True), groups


def _series(distribution: Any, values: Array, name: str) -> "pd.Series":
    """`values`, one for each occupied cell, indexed by the cells' labels."""
    import pandas as pd

    codes, names = distribution._cells.codes, distribution.names
    levels = [distribution._label_array(axis)[row] for axis, row in enumerate(codes)]
    if len(levels) > 1:
        return pd.Series(values, pd.MultiIndex.from_arrays(levels, names=names), name=name)
    return pd.Series(values, pd.Index(levels[0], name=names[0], tupleize_cols=False), name=name)
