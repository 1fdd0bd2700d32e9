"""The Bayesian network that describes a table in the fewest bits."""

import graphlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, generator, is_collection, position, unit
from infotheory.data.columns import is_a
from infotheory.networks.equivalence import Arc, compelled_arcs
from infotheory.networks.families import CodeLength, Extension, Families, Parents
from infotheory.networks.limits import check_steps
from infotheory.networks.significance import check_alpha, tiles_for
from infotheory.networks.structure import Search
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.matrix import fill_matrix
from infotheory.tables.options import TableOptions
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd

#: Bins are chosen as for a table of this many columns: a child with two parents.
_DIMENSIONS = 3
#: Each restart costs about as much for each pair of columns as counting so many rows.
_ORDERING_ROWS = 5000


def bayesian_network(
    data: Any,
    *,
    max_parents: int | None = None,
    required: Any = None,
    forbidden: Any = None,
    alpha: float = 0.05,
    restarts: int = 2,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The directed acyclic graph with the least n·Σ H(column | parents) plus a code length.

    The code length is ¼ ln n nats for each free probability, plus a cost for each arc. An arc says
    that two columns depend on each other in a way that no other columns explain. It does not say
    that one causes the other. Missing is a category, numbers and dates with many values are binned,
    and identifiers count as constants. The search is a heuristic, and does not depend on the order
    of the columns.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    max_parents
        The most parents of one column. By default, only the code length limits them.
    required, forbidden
        Arcs that the graph must have, and must not have: pairs of names, the parent first, or a
        frame with `parent` and `child`. Forbid both directions to keep two columns apart.
    alpha
        The most chance of any arc if all columns are independent. It sets the cost of an arc.
    restarts
        How often the order of the columns is annealed in each round of the search. 0 only climbs.
    given
        A column's name, a list of names, or one value a row. These are then parents of every
        column, and their arcs are not listed. An empty list is no condition.
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole weights need
        their kind wherever chance is subtracted or tested, which then uses the effective sample.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fifth root of the
        rows. Or a mapping from names to a number of bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    rng
        A seed or a generator, for the annealing. None gives new draws on each call.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        The arcs, strongest first: `parent`, `child`, `information`, which is I(parent; child | its
        other parents) less chance, and `directed`. That is False where the arc could be turned
        around, with others, in a graph that fits equally well and keeps to the constraints.

    Raises
    ------
    ValueError
        If a name is not found, an option is invalid, the constraints contradict each other, or the
        search is too large to finish.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    Lam and Bacchus (1994), Learning Bayesian belief networks: an approach based on the MDL
    principle. Teyssier and Koller (2005), Ordering-based search. Meek (1995), Causal inference and
    causal explanation with background knowledge.

    Examples
    --------
    >>> lawn = {"rain": [0, 0, 1, 1] * 50, "hose": [0, 1, 0, 1] * 50, "wet": [0, 1, 1, 1] * 50}
    >>> bayesian_network(lawn).round(1)
      parent child  information  directed
    0   hose   wet          0.5      True
    1   rain   wet          0.5      True
    """
    unit(base)
    check_alpha(alpha)
    restarts = check_integer("restarts", restarts, 0)
    if max_parents is not None:
        check_integer("max_parents", max_parents)
    draws = generator(rng)
    options = TableOptions(
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=_DIMENSIONS,
    )
    table = encode_table(data, options, lambda width: _check_size(width, 0, restarts))
    _check_size(len(table.names), table.length, restarts)

    # Nodes are the columns in an order that their values settle, so their own order is lost.
    pairs = fill_matrix(table, Scorer(table.rows, subtracts_chance=False), None, 1)
    totals = np.sort(pairs).sum(axis=1)
    columns = np.array(sorted(table.features, key=lambda j: (totals[j], repr(table.names[j]))))
    names = [table.names[j] for j in columns]
    required_arcs = _read_arcs("required", required, names)
    forbidden_arcs = _read_arcs("forbidden", forbidden, names)
    most = len(names) if max_parents is None else max_parents
    least, order = _required_graph(required_arcs, forbidden_arcs, names, most)

    families = _new_families(table, columns, forbidden_arcs, alpha)
    for child, parents in enumerate(least):
        families.start(child, parents)
        if not parents:
            everything = Extension(child, parents, None)
            families.add(everything, table.features, pairs[columns[child], columns])
    graph = Search(families, least, order, most, draws).run(restarts)

    known = required_arcs | {(child, parent) for parent, child in forbidden_arcs}
    return _arc_frame(table, columns, graph, known, base)


def _check_size(columns: int, rows: int, restarts: int) -> None:
    check_steps(
        columns**2 * (rows + restarts * _ORDERING_ROWS),
        f"a network of {columns:,} columns",
        "pass fewer columns, such as the best from rank_features, or fewer rows or restarts",
    )


def _read_arcs(option: str, arcs: Any, names: Sequence[Any]) -> set[Arc]:
    if arcs is None:
        return set()
    if is_a(arcs, "pandas", "DataFrame") and {"parent", "child"} <= set(arcs.columns):
        arcs = list(zip(arcs["parent"], arcs["child"], strict=True))
    if not is_collection(arcs) or not all(is_collection(arc) and len(arc) == 2 for arc in arcs):
        raise ValueError(f"{option} is not a list of arcs; pass pairs of names, the parent first")
    what = f"in {option}, column"
    return {(position(what, parent, names), position(what, child, names)) for parent, child in arcs}


def _required_graph(
    required: set[Arc], forbidden: set[Arc], names: Sequence[Any], max_parents: int
) -> tuple[list[Parents], list[int]]:
    """Each node's required parents, and an order in which they precede it."""
    if both := required & forbidden:
        parent, child = min(both)
        raise ValueError(
            f"the arc from {names[parent]!r} to {names[child]!r} is both required and forbidden; "
            "leave it out of one"
        )
    graph: list[Parents] = [() for _ in names]
    for parent, child in sorted(required):
        graph[child] += (parent,)
        if len(graph[child]) > max_parents:
            raise ValueError(
                f"{names[child]!r} has more required parents than max_parents, which is "
                f"{max_parents}; raise it, or require fewer"
            )
    try:
        order = list(graphlib.TopologicalSorter(dict(enumerate(graph))).static_order())
    except graphlib.CycleError as error:
        cycle = " → ".join(repr(names[node]) for node in error.args[1])
        raise ValueError(f"the required arcs form a cycle, {cycle}; leave one out") from None
    return graph, order


def _new_families(table: Table, columns: Array, forbidden: set[Arc], alpha: float) -> Families:
    allowed = ~np.eye(len(columns), dtype=bool)
    for parent, child in forbidden:
        allowed[child, parent] = False
    # A code that no row has is no parameter.
    levels = np.minimum(table.levels, table.sizes[table.features]).clip(1)[columns]
    cost = CodeLength.holding(alpha, table.effective_rows, levels, int(table.sizes[table.given]))
    return Families(table, columns, levels, cost, allowed)


def _arc_frame(
    table: Table, columns: Array, graph: Sequence[Parents], known: set[Arc], base: float
) -> "pd.DataFrame":
    import pandas as pd

    arcs = [(parent, child) for child, parents in enumerate(graph) for parent in parents]
    compelled = compelled_arcs(graph, known.intersection(arcs))
    tiles = []
    for parent, child in arcs:
        others = [int(columns[node]) for node in graph[child] if node != parent]
        tiles += tiles_for(table, int(columns[child]), others, columns[[parent]])
    scorer = Scorer(table.rows, subtracts_chance=True)
    information = np.zeros(len(arcs))
    if arcs:
        information[:] = table.scan(tiles, lambda _, c: c.information(scorer).corrected().item())

    order = np.argsort(-information, kind="stable")
    parents, children = columns[np.array(arcs, np.int64).reshape(-1, 2)[order]].T
    names = table.index(table.features, None)
    frame = {
        "parent": names[parents],
        "child": names[children],
        "information": information[order] / unit(base),
        "directed": np.array([arc in compelled for arc in arcs], bool)[order],
    }
    return table.annotated(pd.DataFrame(frame), base)
