"""Graphs of the direct dependencies among columns, from their mutual-information matrix."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.checks import check_choice, check_number, unit
from infotheory._base.kernels import kernel
from infotheory._base.threads import thread_map
from infotheory.counts.norms import NORMS
from infotheory.networks.significance import (
    calibrated_pvalues,
    check_alpha,
    is_hopeless,
    pvalue_bound,
    tiles_for,
)
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.matrix import check_matrix_fits, fill_matrix
from infotheory.tables.options import TableOptions, subtracts_chance
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd

#: Columns from which pruning is worth more than one thread.
_THREADED_COLUMNS = 500


def chow_liu_tree(
    data: Any,
    *,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    norm: str | None = None,
    estimator: str = "chance",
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
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole weights need
        their kind wherever chance is subtracted or tested, which then uses the effective sample.
    norm
        Divide by a function of the two entropies, as `normalized_mutual_information` does:
        ``"arithmetic"``, ``"geometric"``, ``"min"``, ``"max"``, ``"joint"``.
        With ``estimator="chance"`` this is `adjusted_mutual_information`.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not, and makes a hub of any column with many levels.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fourth root of
        the rows. Or a mapping from names to a number of bins or to edges.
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
    >>> data = {"a": [0, 0, 1, 1] * 50, "b": [0, 1, 0, 1] * 50, "both": list("pqrr") * 50}
    >>> chow_liu_tree(data).round(2)
      first second  mutual_information
    0     a   both                0.99
    1     b   both                0.49
    """
    options = TableOptions(
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=2,
        needs_size=subtracts_chance(estimator),
    )
    pairs = _Pairs.read(data, options, estimator, norm, base)
    parents = _maximum_spanning_tree(pairs.matrix)
    return pairs.edge_frame(parents[1:], np.arange(1, len(parents)))


def aracne_network(
    data: Any,
    *,
    alpha: float | None = 0.05,
    tolerance: float = 0.0,
    threshold: float = 0.0,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    norm: str | None = None,
    estimator: str = "chance",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The significant edges between columns that no third column explains.

    By the data-processing inequality, the weakest edge of a triangle may be indirect. So A–B goes
    if some C has I(A; B) < (1 − tolerance) · min(I(A; C), I(C; B)). Missing is a category, numbers
    and dates with many values are binned, and identifiers count as constants.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    alpha
        The chance of any edge between independent columns: each pair is tested at `alpha` over the
        number of pairs. None keeps edges without a test.
    tolerance
        From 0 to 1: an edge stays unless it is weaker than both others by more than this share.
    threshold
        An edge needs more information than this.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole weights need
        their kind wherever chance is subtracted or tested, which then uses the effective sample.
    norm
        Divide by a function of the two entropies, as `normalized_mutual_information` does:
        ``"arithmetic"``, ``"geometric"``, ``"min"``, ``"max"``, ``"joint"``.
        With ``estimator="chance"`` this is `adjusted_mutual_information`.
    estimator
        ``"chance"`` subtracts the exact mean under shuffling, so a value may be a little below 0.
        ``"plugin"`` does not, and makes a hub of any column with many levels.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fourth root of
        the rows. Or a mapping from names to a number of bins or to edges.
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
    >>> aracne_network({name: values * 50 for name, values in chain.items()}).round(2)
      first second  mutual_information
    0     a      b                0.55
    1     b      c                0.47
    """
    discount = 1 - check_number("tolerance", tolerance, 0, 1)
    threshold = check_number("threshold", threshold)
    if alpha is not None:
        check_alpha(alpha)
    options = TableOptions(
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=2,
        needs_size=subtracts_chance(estimator) or alpha is not None,
        narrow_given=alpha is not None,
    )
    pairs = _Pairs.read(data, options, estimator, norm, base)
    firsts, seconds = _prune_indirect(pairs.matrix, discount, threshold, n_jobs)
    if alpha is not None:
        stays = _are_significant(pairs, firsts, seconds, alpha)
        firsts = firsts[stays]
        seconds = seconds[stays]
    return pairs.edge_frame(firsts, seconds)


class _Pairs(NamedTuple):
    """An encoded table with the information of all its pairs, in the unit that was asked for."""

    table: Table
    scorer: Scorer
    matrix: Array
    norm: str | None
    base: float

    @classmethod
    def read(
        cls, data: Any, options: TableOptions, estimator: str, norm: str | None, base: float
    ) -> "_Pairs":
        corrects = subtracts_chance(estimator)
        nats = unit(base)
        if norm is not None:
            check_choice("norm", norm, NORMS)
        table = encode_table(data, options, lambda width: check_matrix_fits(width, corrects))
        scorer = Scorer(table.rows, corrects)
        return cls(table, scorer, fill_matrix(table, scorer, norm, nats), norm, base)

    def nats(self, firsts: Array, seconds: Array) -> Array:
        if self.norm is None:
            return np.asarray(self.matrix[firsts, seconds] * unit(self.base))
        return np.asarray(fill_matrix(self.table, self.scorer, None, 1)[firsts, seconds])

    def edge_frame(self, ends: Array, other_ends: Array) -> "pd.DataFrame":
        import pandas as pd

        first = np.minimum(ends, other_ends)
        second = np.maximum(ends, other_ends)
        information = self.matrix[ends, other_ends]
        order = np.lexsort((second, first, -information))
        names = self.table.index(self.table.features, None)
        columns = {
            "first": names[first[order]],
            "second": names[second[order]],
            "mutual_information": information[order],
        }
        edges = self.table.annotated(pd.DataFrame(columns), self.base)
        if self.norm is not None:
            edges.attrs["unit"] = "normalised"
        return edges


def _are_significant(pairs: _Pairs, firsts: Array, seconds: Array, alpha: float) -> Array:
    """Which edges pass a test at the level that holds `alpha` over every pair (Bonferroni)."""
    table = pairs.table
    level = alpha / max(math.comb(np.count_nonzero(table.varies()), 2), 1)
    excess = 2 * table.effective_rows * pairs.nats(firsts, seconds)
    df = (table.sizes[firsts] - 1.0) * (table.sizes[seconds] - 1) * table.sizes[table.given]
    significant = pvalue_bound(excess, df) < level
    doubtful = np.flatnonzero(~significant & ~is_hopeless(excess, level))
    tiles = [tiles_for(table, int(firsts[edge]), [], seconds[[edge]])[0] for edge in doubtful]
    if tiles:
        significant[doubtful] = np.concatenate(calibrated_pvalues(table, tiles)) <= level
    return significant


def _prune_indirect(
    matrix: Array, discount: float, threshold: float, n_jobs: int | None
) -> tuple[Array, Array]:
    """The two ends of each edge that the data-processing inequality leaves."""
    weights = read_only(matrix)

    def later_neighbors(node: int) -> Array:
        stays = _direct_edges(weights, node, np.argsort(-weights[node]), discount, threshold)
        return node + 1 + np.flatnonzero(stays)

    threads = n_jobs if len(weights) > _THREADED_COLUMNS else 1
    seconds = thread_map(later_neighbors, range(len(weights)), threads, "Pruning edges")
    firsts = np.arange(len(weights)).repeat([len(neighbors) for neighbors in seconds])
    return firsts, np.concatenate(seconds)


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
