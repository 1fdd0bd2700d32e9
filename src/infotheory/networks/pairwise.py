"""Graphs of the direct dependencies among columns, from their mutual-information matrix."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.checks import check_number
from infotheory._base.kernels import kernel
from infotheory._base.threads import thread_map
from infotheory.tables.matrix import mutual_information_matrix

if TYPE_CHECKING:
    import pandas as pd

#: Columns from which pruning is worth more than one thread.
_THREADED_COLUMNS = 500


def chow_liu_tree(
    data: Any,
    *,
    given: Any = None,
    norm: str | None = None,
    estimator: str = "plugin",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The spanning tree of the columns with the most mutual information, Σ I(A; B) over its edges.

    Of all tree-shaped models it is the nearest to the data in KL divergence. Missing is a category,
    numbers and dates with many values are binned, and identifiers count as constants.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    norm
        Divide by a function of the two entropies, as `normalized_mutual_information` does:
        ``"arithmetic"``, ``"geometric"``, ``"min"``, ``"max"``, ``"joint"``.
        With ``estimator="chance"`` this is `adjusted_mutual_information`.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the cube root of the
        rows. Or a mapping from names to a number of bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        The edges, strongest first: `first`, `second` and `mutual_information`.

    Raises
    ------
    ValueError
        If a name is not found, a given column is an identifier, an option is invalid, or the
        matrix of all pairs would not fit in memory.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    Chow and Liu (1968), Approximating discrete probability distributions with dependence trees.

    Examples
    --------
    >>> chow_liu_tree({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "both": list("pqrr")}).round(2)
      first second  mutual_information
    0     a   both                 1.0
    1     b   both                 0.5
    """
    matrix = mutual_information_matrix(
        data,
        given=given,
        norm=norm,
        estimator=estimator,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        base=base,
        n_jobs=n_jobs,
    )
    parents = _maximum_spanning_tree(matrix.to_numpy())
    return _edge_frame(matrix, parents[1:], np.arange(1, len(matrix)))


def aracne_network(
    data: Any,
    *,
    tolerance: float = 0.0,
    threshold: float = 0.0,
    given: Any = None,
    norm: str | None = None,
    estimator: str = "plugin",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The edges between columns that no third column explains.

    By the data-processing inequality, the weakest edge of a triangle may be indirect. So A–B goes
    if some C has I(A; B) < (1 − tolerance) · min(I(A; C), I(C; B)). Missing is a category, numbers
    and dates with many values are binned, and identifiers count as constants.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    tolerance
        From 0 to 1: an edge stays unless it is weaker than both others by more than this share.
    threshold
        An edge needs more information than this. Raise it to drop those that are only noise.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    norm
        Divide by a function of the two entropies, as `normalized_mutual_information` does:
        ``"arithmetic"``, ``"geometric"``, ``"min"``, ``"max"``, ``"joint"``.
        With ``estimator="chance"`` this is `adjusted_mutual_information`.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the cube root of the
        rows. Or a mapping from names to a number of bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        The edges, strongest first: `first`, `second` and `mutual_information`.

    Raises
    ------
    ValueError
        If a name is not found, a given column is an identifier, an option is invalid, or the
        matrix of all pairs would not fit in memory.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    Margolin et al. (2006), ARACNE: an algorithm for the reconstruction of gene regulatory networks
    in a mammalian cellular context.

    Examples
    --------
    >>> chain = {"a": list("00001111"), "b": list("00011111"), "c": list("00111111")}
    >>> aracne_network(chain).round(2)
      first second  mutual_information
    0     a      b                0.55
    1     b      c                0.47
    """
    discount = 1 - check_number("tolerance", tolerance, 0, 1)
    threshold = check_number("threshold", threshold)
    matrix = mutual_information_matrix(
        data,
        given=given,
        norm=norm,
        estimator=estimator,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        base=base,
        n_jobs=n_jobs,
    )
    weights = read_only(matrix.to_numpy())
    if not weights.flags.c_contiguous:
        weights = weights.T  # it is symmetric, and the kernel reads rows

    def later_neighbors(node: int) -> Array:
        stays = _direct_edges(weights, node, np.argsort(-weights[node]), discount, threshold)
        return node + 1 + np.flatnonzero(stays)

    threads = n_jobs if len(weights) > _THREADED_COLUMNS else 1
    seconds = thread_map(later_neighbors, range(len(weights)), threads, "Pruning edges")
    firsts = np.arange(len(weights)).repeat([len(neighbors) for neighbors in seconds])
    return _edge_frame(matrix, firsts, np.concatenate(seconds))


def _maximum_spanning_tree(weights: Array) -> Array:
    """Each node's parent in the tree rooted at node 0, by Prim's algorithm.

    SciPy's would copy the matrix, and read a weight of 0 as no edge.
    """
    parents = np.zeros(len(weights), np.int64)
    strongest = weights[0].copy()
    outside = np.arange(len(weights)) > 0
    for _ in range(len(weights) - 1):
        node = np.where(outside, strongest, -np.inf).argmax()
        outside[node] = False
        stronger = outside & (weights[node] > strongest)
        parents[stronger] = node
        strongest[stronger] = weights[node, stronger]
    return parents


def _pruning_seconds(weights: Array, *_: Any) -> float:
    return 3e-6 * len(weights)


@kernel(python_seconds=_pruning_seconds, compile_seconds=1)
def _direct_edges(
    weights: Array, node: int, strongest_first: Array, discount: float, threshold: float
) -> Array:
    """Which edges from `node` to the later nodes stay."""
    stays = weights[node, node + 1 :] > threshold
    for place in np.flatnonzero(stays):
        other = node + 1 + place
        weight = weights[node, other]
        for third in strongest_first:
            if discount * weights[node, third] <= weight:
                break  # and the rest are weaker still
            if third not in (node, other) and discount * weights[third, other] > weight:
                stays[place] = False
                break
    return stays


def _edge_frame(matrix: "pd.DataFrame", ends: Array, other_ends: Array) -> "pd.DataFrame":
    import pandas as pd

    first = np.minimum(ends, other_ends)
    second = np.maximum(ends, other_ends)
    weights = matrix.to_numpy()[ends, other_ends]
    order = np.lexsort((second, first, -weights))
    columns = {
        "first": matrix.index[first[order]],
        "second": matrix.index[second[order]],
        "mutual_information": weights[order],
    }
    edges = pd.DataFrame(columns)
    edges.attrs = matrix.attrs
    return edges
