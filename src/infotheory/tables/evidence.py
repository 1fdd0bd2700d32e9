"""One column's bins against an event: rates, weight of evidence and information value."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_flag, unit, unit_name
from infotheory.data.coding import IDENTIFIER
from infotheory.data.columns import Column, is_a
from infotheory.data.encoding import encode, label_order
from infotheory.data.names import is_name
from infotheory.data.plan import Overrides
from infotheory.data.variables import SampleOptions, read_pair
from infotheory.io.chunks import as_source
from infotheory.io.stacked import gather
from infotheory.tables.named_bins import bin_and_name
from infotheory.tables.options import TableOptions

if TYPE_CHECKING:
    import pandas as pd

#: Outcomes that an error lists.
_MOST_LISTED = 6


class _Rows(NamedTuple):
    """The rows that have an outcome and a weight above 0."""

    name: Hashable
    column: Column
    outcomes: Column
    weights: Array | None
    without_outcome: int


def evidence_table(
    x: Any,
    y: Any,
    second: Any = None,
    *,
    event: Any = None,
    bins: Any = None,
    categorical: bool = False,
    weights: Any = None,
    weight_kind: str | None = None,
    base: float = 2,
) -> "pd.DataFrame":
    """A column's bins, each with its rate of an event and its weight of evidence for it.

    If a bin has a share e of all events and a share n of all other rows, its weight of evidence is
    ln(e / n) and its part of the information value is (e − n) ln(e / n). So that both stay finite,
    a bin with no events, or nothing else, is given one more row, divided as all the rows are.

    The bins are chosen without a look at the outcome. Missing values, stray text among numbers,
    and values far more frequent than their neighbors, such as 0 or −999, get bins of their own.

    Parameters
    ----------
    x, y, second
        A column of labels, numbers or dates, and each row's outcome. Or a frame, a path, a `File`
        or a Dask frame, and then the names of those two columns, which are read into memory. Rows
        without an outcome are left out.
    event
        The outcome to weigh the evidence for, against all others. Of two outcomes it is by default
        the later in order, such as 1, True or "yes".
    bins
        How many bins a column of many numbers or dates gets, by default about the fourth root of
        the rows. Or their inner edges. A value on an edge is in the lower bin.
    categorical
        True gives every value a bin, whatever the column looks like.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Only frequencies move the bins.
    base
        The unit of `information`: 2 for bits, ``math.e`` for nats. The weight of evidence and the
        information value always use the natural logarithm, as scorecards do.

    Returns
    -------
    pandas.DataFrame
        One row for each bin, in order: its `count`, `events` and `non_events`, which are weighted;
        the `rate` of events; `weight_of_evidence`; and its parts of the `information_value` and of
        the mutual `information` with the event. Each of the last two sums to the column's own.
        ``attrs`` holds the `event` and, for amounts, the `edges` to bin other rows by.

    Raises
    ------
    ValueError
        If every row has the same outcome, there are more than two and `event` names none, the
        column is an identifier, or an option is invalid.

    References
    ----------
    Good (1950), Probability and the weighing of evidence.
    Siddiqi (2006), Credit risk scorecards.

    Examples
    --------
    >>> home = ["own"] * 6 + ["rent"] * 4 + [None] * 2
    >>> default = [0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 0, 1]
    >>> evidence_table(home, default)[["count", "rate", "weight_of_evidence"]].round(2)
             count  rate  weight_of_evidence
    x
    own          6  0.17               -1.27
    rent         4  0.75                1.44
    missing      2  0.50                0.34
    """
    import pandas as pd

    nats = unit(base)
    rows = _read_rows(x, y, second, weights, weight_kind)
    event, is_event = _find_events(rows.outcomes, event)
    overrides = _overrides(rows.name, bins, check_flag("categorical", categorical))
    repeats = rows.weights if weight_kind == "frequency" else None
    binned = bin_and_name(rows.name, rows.column, overrides, repeats)
    if binned.plan.treated_as == IDENTIFIER:
        raise ValueError(
            f"{rows.name!r} is an identifier, as {binned.plan.reason}; pass categorical=True to "
            "give each value a bin all the same"
        )

    cells = 2 * binned.codes.astype(np.int64) + is_event
    masses = None if rows.weights is None else rows.weights.astype(np.float64)
    counts = np.bincount(cells, masses, 2 * binned.plan.size).reshape(-1, 2)
    used = np.flatnonzero(counts.any(axis=1))
    are_whole = rows.weights is None or rows.weights.dtype.kind in "iu"
    counts = counts[used].astype(np.int64 if are_whole else np.float64)
    is_sampled = weight_kind == "sampling" or not are_whole
    one_row = counts.sum() / len(is_event) if is_sampled else 1

    names = [binned.names[code] for code in used]
    index = pd.Index(names, dtype=object, name=rows.name, tupleize_cols=False)
    frame = pd.DataFrame(_figures(counts, one_row, nats), index)
    frame.attrs = {
        "unit": unit_name(base),
        "rows": len(is_event),
        "rows_without_target": rows.without_outcome,
        "event": event,
        "treated_as": binned.plan.treated_as,
        "edges": None if binned.plan.edges is None else list(binned.plan.edges),
    }
    return frame


def log_ratios(counts: Array, totals: Array, one_row: float) -> Array:
    """ln(q / p) for each row of `counts`, whose two entries are shares p and q of `totals`.

    A row with an empty entry gains `one_row`, divided as the totals are. Half a row on each side
    would do too, but for a rare event it turns a small bin without events into evidence for it.
    """
    is_pure = ~counts.all(axis=1, keepdims=True)
    added_share = np.where(is_pure, one_row / totals.sum(axis=-1, keepdims=True), 0)
    first, second = (counts / totals + added_share).T
    return np.asarray(np.log(second / first))


def _figures(counts: Array, one_row: float, nats: float) -> dict[str, Array]:
    non_events, events = counts.T
    sizes = non_events + events
    totals = counts.sum(axis=0)
    shares = counts / totals
    evidence = log_ratios(counts, totals, one_row)
    lift = shares / (sizes / totals.sum())[:, None]
    information = (counts * np.log(np.where(counts > 0, lift, 1))).sum(axis=1) / totals.sum()
    return {
        "count": sizes,
        "events": events,
        "non_events": non_events,
        "rate": events / sizes,
        "weight_of_evidence": evidence,
        "information_value": (shares[:, 1] - shares[:, 0]) * evidence,
        "information": np.maximum(information, 0) / nats,
    }


def _read_rows(x: Any, y: Any, second: Any, weights: Any, weight_kind: str | None) -> _Rows:
    if is_a(x, "polars", "LazyFrame"):
        x = x.collect()
    source = None if second is None else as_source(x)
    if source is not None:
        if not is_name(weights):
            raise TypeError("weights must name a column when the table is a file or a Dask frame")
        y = source.resolve(y, "column")
        second = source.resolve(second, "outcome")
        weights = None if weights is None else source.resolve(weights, "weights column")
        x = gather(source, [y, second] if weights is None else [y, second, weights])
    options = SampleOptions(weights, weight_kind, missing="category", categorical=True)
    variables = read_pair(x, y, second, options=options)
    if variables.distribution is not None or any(len(group) > 1 for group in variables.groups):
        raise ValueError("the evidence is of one column of samples on another; pass two columns")
    [first], [last] = variables.groups
    columns = list(variables.columns.values())
    name = variables.names[first] if variables.names else getattr(x, "name", None) or "x"

    absent = columns[last].missing()
    kept = np.ones(len(columns[last].values), bool) if absent is None else ~absent
    without_outcome = len(kept) - int(kept.sum())
    weights = variables.weights
    if weights is not None:
        kept &= weights > 0
        weights = weights[kept]
    if not kept.any():
        raise ValueError("no row has an outcome; pass rows that have one")
    return _Rows(
        name, columns[first].take(kept), columns[last].take(kept), weights, without_outcome
    )


def _find_events(outcomes: Column, event: Any) -> tuple[Any, Array]:
    """The outcome that counts as the event, and which rows have it."""
    if not isinstance(event, Hashable):
        raise TypeError(f"event is of type {type(event).__name__}; pass one of the outcomes")
    coded = encode(outcomes)
    codes = coded.codes()
    used = np.flatnonzero(np.bincount(codes))
    labels = coded.labels_of(used)
    in_order = [labels[i] for i in label_order(labels)]
    listed = ", ".join(map(repr, in_order[:_MOST_LISTED]))
    if len(labels) == 1:
        raise ValueError(
            f"every row has the outcome {listed}; pass rows with and without the event"
        )
    if event is None and len(labels) > 2:
        raise ValueError(
            f"there are {len(labels):,} outcomes, and the evidence is for one against the rest; "
            f"name it with event=, such as {listed}"
        )
    if event is None:
        event = in_order[-1]
    # An event that was typed, as at a command line, is text whatever the outcomes are.
    matches = [i for i, label in enumerate(labels) if label == event] or [
        i for i, label in enumerate(labels) if str(label) == event
    ]
    if not matches:
        raise ValueError(f"event is {event!r}, which no row has; pass an outcome such as {listed}")
    return labels[matches[0]], codes == used[matches[0]]


def _overrides(name: Hashable, bins: Any, categorical: bool) -> Overrides:
    options = TableOptions(
        categorical=[name] if categorical else None,
        bins=None if bins is None else {name: bins},
        dimensions=2,
    )
    return options.overrides(lambda own, _: own)
