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


def chow_liu_tree(data: Any, **options: Any) -> "pd.DataFrame":
    """The spanning tree with the most mutual information (Chow and Liu, 1968).

    Of all tree-shaped models it is the nearest to the data in KL divergence. `data` and the
    options are those of `mutual_information_matrix`.

    Returns
    -------
    pandas.DataFrame
        The edges, strongest first: `first`, `second` and `mutual_information`.

    Examples
    --------
    >>> chow_liu_tree({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "both": list("pqrr")}).round(2)
      first second  mutual_information
    0     a   both                 1.0
    1     b   both                 0.5
    """
    matrix = mutual_information_matrix(data, **options)
    values = matrix.to_numpy()
    # Prim's algorithm. SciPy's would copy the matrix, and read a weight of 0 as no edge.
    nearest, strength = np.zeros(len(values), np.int64), values[0].copy()
    outside = np.arange(len(values)) > 0
    for _ in range(len(values) - 1):
        node = np.where(outside, strength, -np.inf).argmax()
        outside[node] = False
        closer = outside & (values[node] > strength)
        nearest[closer], strength[closer] = node, values[node, closer]
    return _edges(matrix, nearest[1:], np.arange(1, len(values)))


def aracne_network(
    data: Any, *, tolerance: float = 0.0, threshold: float = 0.0, **options: Any
) -> "pd.DataFrame":
    """The edges that no third column explains (Margolin et al., 2006).

    By the data-processing inequality, the weakest edge of a triangle may be indirect, and goes.

    Parameters
    ----------
    tolerance
        From 0 to 1: an edge stays unless it is weaker than both others by more than this share.
    threshold
        An edge needs more information than this. Raise it to drop those that are only noise.
    data, options
        As in `mutual_information_matrix`.

    Returns
    -------
    pandas.DataFrame
        The edges, strongest first: `first`, `second` and `mutual_information`.
    """
    kept = 1 - check_number("tolerance", tolerance, 0, 1)
    threshold = check_number("threshold", threshold)
    matrix = mutual_information_matrix(data, **options)
    values = read_only(matrix.to_numpy())
    values = values if values.flags.c_contiguous else values.T

    def direct(i: int) -> Array:
        return i + 1 + np.flatnonzero(_direct(values, i, np.argsort(-values[i]), kept, threshold))

    jobs = options.get("n_jobs") if len(values) > 500 else 1
    seconds = thread_map(direct, range(len(values)), jobs, "Pruning edges")
    firsts = np.arange(len(values)).repeat(list(map(len, seconds)))
    return _edges(matrix, firsts, np.concatenate(seconds))


@kernel(python_seconds=lambda values, *_: 1e-6 * (3 * len(values)), compile_seconds=1)
def _direct(values: Array, i: int, order: Array, kept: float, threshold: float) -> Array:
    """Which edges from `i` to later columns stay. `order` lists i's neighbors, strongest first."""
    stays = values[i, i + 1 :] > threshold
    for j in range(i + 1, len(values)):
        for k in order:
            if not stays[j - i - 1] or kept * values[i, k] <= values[i, j]:
                break
            stays[j - i - 1] = k in (i, j) or kept * values[k, j] <= values[i, j]
    return stays


def _edges(matrix: "pd.DataFrame", a: Array, b: Array) -> "pd.DataFrame":
    import pandas as pd

    first, second, values = np.minimum(a, b), np.maximum(a, b), matrix.to_numpy()[a, b]
    order, names = np.lexsort((second, first, -values)), matrix.index
    edges = pd.DataFrame(
        {
            "first": names[first[order]],
            "second": names[second[order]],
            "mutual_information": values[order],
        }
    )
    edges.attrs = matrix.attrs
    return edges
