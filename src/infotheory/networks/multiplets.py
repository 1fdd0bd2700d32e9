"""The groups of columns with the most synergy and the most redundancy."""

import math
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_choice, check_integer, unit
from infotheory.data.coding import BINNED
from infotheory.data.columns import is_sparse
from infotheory.estimators.copula import copula_model
from infotheory.estimators.gaussian import Gaussian
from infotheory.io.chunks import as_source
from infotheory.networks.extremes import Multiplet, extremes
from infotheory.networks.groups import BEAM, search_groups
from infotheory.networks.limits import check_steps
from infotheory.networks.numbers import read_numbers
from infotheory.networks.significance import check_alpha
from infotheory.networks.subsets import CountedSubsets, NormalSubsets, Subsets
from infotheory.tables.engine.table import Table
from infotheory.tables.options import TableOptions, listed
from infotheory.tables.reading import encode_table, read_raw

if TYPE_CHECKING:
    import pandas as pd

_NORMAL = ("gaussian", "copula")
_ESTIMATORS = ("auto", "grassberger", "plugin", *_NORMAL)
_USE_AUTO = 'pass estimator="auto"'
#: With fewer rows for each cell, a group's joint entropy saturates and passes for synergy.
_ROWS_PER_CELL = 2
#: All pairs are scored and held, which takes about 2 GB for so many columns.
_MOST_COLUMNS = 5000


def find_multiplets(
    data: Any,
    *,
    sizes: Any = (3, 4),
    top: int = 10,
    estimator: str = "auto",
    alpha: float | None = 0.05,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The groups with the least and the most O-information, Ω = (k − 2) H(X) + Σ [H(Xᵢ) − H(X₋ᵢ)].

    Ω is negative where the k columns together tell what their parts do not (synergy), and positive
    where they repeat each other (redundancy). Every group of a size is scored if that takes some
    seconds. Otherwise the best groups of the size below are grown by one column.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns or a 2-D array. For an estimator that
        counts, also a sparse array, a path, a `File` or a Dask frame.
    sizes
        How many columns a group has: a number of at least 3, or several.
    top
        The most groups to return of each kind, synergistic and redundant.
    estimator
        ``"plugin"`` counts, and ``"grassberger"`` corrects its bias. For those, missing is a
        category and numbers with many values are binned. ``"gaussian"`` fits a normal distribution,
        and ``"copula"`` fits one to normal scores; both see only monotone dependence. ``"auto"`` is
        ``"copula"`` for complete, unweighted measurements in memory, ``"plugin"`` under sampling
        weights, and else ``"grassberger"``.
    alpha
        The most chance of any group among independent columns. Ω must differ significantly from 0,
        and no part of a group may be independent of the rest, so none is padded with noise. Counted
        groups with under two rows a cell are passed over. None keeps all groups.
    given
        A column's name, a list of names, or one value a row. Every entropy is then conditional on
        these. The normal fits need numbers. An empty list is no condition.
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        For counting, one weight a row, or a column's name; and whether each is a ``"frequency"``,
        which repeats its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole
        weights need their kind, unless the estimator is ``"plugin"`` and `alpha` is None.
    categorical, continuous
        For counting, the names of columns to keep as they are, and of columns to bin.
    bins
        For counting, how many bins a column of many numbers or dates gets; by default few enough to
        fill the cells of the largest group. Or a mapping from names to bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        The most synergistic first and the most redundant last: `columns` (a tuple of names),
        `o_information` and `total_correlation`. `attrs` has the ``"estimator"`` that was used,
        whether the search was ``"exhaustive"``, and how many groups were ``"too_sparse"``.

    Raises
    ------
    ValueError
        If the columns are too few or do not suit the estimator, an option is invalid or does not
        apply, or the search is too large to finish.

    References
    ----------
    Rosas, Mediano, Gastpar and Jensen (2019), Quantifying high-order interdependencies via
    multivariate extensions of the mutual information.

    Examples
    --------
    >>> bits = {"a": [0, 0, 1, 1] * 100, "b": [0, 1, 0, 1] * 100, "xor": [0, 1, 1, 0] * 100}
    >>> find_multiplets(bits, sizes=3).round(1)
           columns  o_information  total_correlation
    0  (a, b, xor)           -1.0                1.0
    """
    import pandas as pd

    nats = unit(base)
    check_integer("top", top)
    check_choice("estimator", estimator, _ESTIMATORS)
    if alpha is not None:
        check_alpha(alpha)
    sizes = sorted({check_integer("a size in sizes", size, 3) for size in listed(sizes)})
    if not sizes:
        raise ValueError("sizes is empty; pass a number of columns, such as sizes=3")
    is_counting = any(option is not None for option in (weights, categorical, continuous, bins))
    if is_counting and estimator in _NORMAL:
        raise ValueError(
            f"weights, categorical, continuous and bins apply only to counting; {_USE_AUTO}"
        )
    options = TableOptions(
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=sizes[-1],
        needs_size=estimator != "plugin" or alpha is not None,
    )
    table = encode_table(data, options, _check_width)
    # Names settle ties, so that the order of the columns cannot.
    columns = np.array(sorted(np.flatnonzero(table.varies()), key=lambda j: repr(table.names[j])))
    if len(columns) < sizes[0]:
        raise ValueError(
            f"groups of {sizes[0]} need as many columns that vary, and data has {len(columns)}; "
            "pass more columns or smaller sizes"
        )
    largest = min(sizes[-1], len(columns))
    is_sampled = table.count_per_row != 1
    if estimator == "auto":
        counter = "plugin" if is_sampled else "grassberger"
        estimator = "copula" if not is_counting and _are_measured(data, table) else counter
    if is_sampled and estimator == "grassberger":
        raise ValueError(f"'grassberger' needs whole counts, not sampling weights; {_USE_AUTO}")

    subsets: Subsets
    if estimator in _NORMAL:
        model = _fit_normal(data, options, [table.names[j] for j in columns], estimator)
        subsets = NormalSubsets(model, len(model.correlation) - len(columns), largest, n_jobs)
    else:
        rows_per_stratum = table.effective_rows / table.sizes[table.given]
        most_cells = math.inf if alpha is None else rows_per_stratum / _ROWS_PER_CELL
        subsets = CountedSubsets(table, columns, estimator == "grassberger", most_cells)
    _check_search(subsets, len(columns), largest)

    possible = sum(math.comb(len(columns), size) for size in sizes)
    level = None if alpha is None else alpha / possible
    found: list[Multiplet] = []
    is_exhaustive = True
    too_sparse = 0
    for groups in search_groups(subsets, len(columns), largest):
        is_exhaustive = groups.is_exhaustive
        if groups.members.shape[1] in sizes:
            found += extremes(groups, subsets, level, top)
            too_sparse += int(np.isnan(groups.total_correlation).sum())

    found.sort()
    synergistic = [group for group in found if group.o_information < 0][:top]
    redundant = [group for group in found if group.o_information >= 0][-top:]
    kept = synergistic + redundant
    names = [tuple(table.names[j] for j in np.sort(columns[group.members])) for group in kept]
    frame = {
        "columns": pd.Series(names, dtype=object),
        "o_information": np.array([group.o_information for group in kept]) / nats,
        "total_correlation": np.array([group.total_correlation for group in kept]) / nats,
    }
    multiplets = table.annotated(pd.DataFrame(frame), base)
    multiplets.attrs.update(estimator=estimator, exhaustive=is_exhaustive, too_sparse=too_sparse)
    return multiplets


def _check_width(columns: int) -> None:
    if columns > _MOST_COLUMNS:
        raise ValueError(
            f"data has {columns:,} columns, and the limit is {_MOST_COLUMNS:,}; pass fewer, such "
            "as the best from rank_features"
        )


def _check_search(subsets: Subsets, columns: int, largest: int) -> None:
    # A grown group needs its own entropy and one for each member, and larger ones cost more.
    grown = sum(2 * BEAM * columns * (size + 1) * size // 3 for size in range(3, largest + 1))
    check_steps(
        (math.comb(columns, 2) + grown) * subsets.steps,
        f"a search of {columns:,} columns for groups of {largest}",
        "pass smaller sizes, or fewer columns or rows",
    )


def _are_measured(data: Any, table: Table) -> bool:
    varies = table.varies()
    are_complete = (table.treated_as[varies] == BINNED).all() and not table.missing[varies].any()
    has_special_values = any(table.special.values())
    if not are_complete or has_special_values or not _is_dense_in_memory(data):
        return False
    return all(plan.treated_as == BINNED and not plan.missing for plan in table.given_plans())


def _is_dense_in_memory(data: Any) -> bool:
    return not is_sparse(data) and as_source(data) is None


def _fit_normal(
    data: Any, options: TableOptions, names: Sequence[Hashable], estimator: str
) -> Gaussian:
    """A model of the named columns, and after them the given ones."""
    if not _is_dense_in_memory(data):
        raise ValueError(f"the {estimator!r} estimator needs a dense table in memory; {_USE_AUTO}")
    layout, columns = read_raw(data, options)
    names = [*names, *layout.roles.given]
    numbers = [read_numbers(name, columns[name], _USE_AUTO) for name in names]
    for name, values in zip(names, numbers, strict=True):
        if np.isnan(values).any():
            raise ValueError(f"{name!r} has missing values; drop those rows, or {_USE_AUTO}")
    return copula_model(numbers) if estimator == "copula" else Gaussian(numbers)
