"""Everything that a report says, worked out from one reading of the table."""

import dataclasses
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.coding import BINNED, CATEGORICAL
from infotheory.data.columns import Column, read_column
from infotheory.data.encoding import encode
from infotheory.data.frames import check_indexes, check_lengths, row_count
from infotheory.data.names import are_names, is_name
from infotheory.data.plan import CODES_REASON, REASONS, Overrides
from infotheory.io.files import for_pandas
from infotheory.io.stacked import any_source, gather
from infotheory.report.sections import LEVEL
from infotheory.tables.description import describe_columns
from infotheory.tables.interactions import find_interactions
from infotheory.tables.matrix import mutual_information_matrix
from infotheory.tables.options import TableOptions, listed
from infotheory.tables.ranking import rank_features

if TYPE_CHECKING:
    import pandas as pd

    from infotheory.sklearn.evaluation import Evaluation

#: The leading columns that are compared with each other, and that are searched for pairs.
_COMPARED = 30
_PAIRED = 300
#: A tree with more leaves is no longer read.
_MOST_LEAVES = 16
#: So small a tree gains little from more rows than these, of which so many lack the target's
#: commonest value. Further rows serve better to test it.
_ENOUGH_ROWS = 8000
_ENOUGH_OTHERS = 1500


class Study(NamedTuple):
    target: Hashable
    given: list[Hashable]
    #: The rows that have a target.
    columns: dict[Hashable, Column]
    weights_name: Hashable | None
    #: One for each row, all 1 if none were given.
    weights: Array
    overrides: Overrides
    excluded: list[Hashable]
    ranked: "pd.DataFrame"
    described: "pd.DataFrame"
    #: None with fewer than two columns to pair.
    shares: "pd.DataFrame | None"
    pairs: "pd.DataFrame | None"
    #: How many of the leading columns were searched for `pairs`.
    paired: int
    #: The tree, or why there is none.
    evaluation: "Evaluation | str"

    def leading(self) -> "pd.DataFrame":
        """The ranking of the columns that tell more than chance would."""
        return self.ranked[(self.ranked["qvalue"] <= LEVEL) & (self.ranked["score"] > 0)]


def study(data: Any, options: TableOptions, seed: int) -> Study:
    source = any_source("data", data, options.n_jobs)
    columns = gather(source, source.names)
    resolve = source.resolve

    def name_of(role: str, passed: Any) -> Hashable:
        if is_name(passed):
            return resolve(passed, role)
        check_indexes({"data": data, role: passed})
        return _add_column(columns, role, passed)

    target = name_of("target", options.target)
    weights = None if options.weights is None else name_of("weights", options.weights)
    if options.given is None or are_names(options.given, source.names, row_count(columns)):
        given = [resolve(name, "given column") for name in listed(options.given)]
    else:
        given = [name_of("given", options.given)]
    names = list(columns)
    excluded = [resolve(name, "excluded column") for name in listed(options.exclude)]
    asked = options.overrides(resolve)

    def options_for(kept: list[Hashable], overrides: Overrides) -> dict[str, Any]:
        """The user's options, for a table of only these columns."""
        kept = list(dict.fromkeys([*kept, *given]))
        bins = options.bins
        if isinstance(bins, Mapping):
            bins = {name: own for name, own in overrides.continuous.items() if own is not None}
            bins = {name: own for name, own in bins.items() if name in kept}
        return {
            "data": {name: columns[name] for name in [*kept, weights] if name is not None},
            "given": given or None,
            "weights": weights,
            "weight_kind": options.weight_kind,
            "categorical": [name for name in kept if name in overrides.categorical],
            "continuous": [name for name in kept if name in overrides.continuous],
            "bins": bins,
            "n_jobs": options.n_jobs,
        }

    used = [name for name in names if name == target or name not in [*excluded, weights]]
    ranked = rank_features(target=target, rng=seed, **options_for(used, asked))
    described = describe_columns(target=target, **options_for(used, asked))
    # The ranking tried whole numbers both as amounts and as codes. The rest follows its verdict.
    overrides = asked
    verdicts = ranked["treated_as"].reindex(described.index)
    for verdict, reason in ((BINNED, REASONS[BINNED]), (CATEGORICAL, CODES_REASON)):
        is_overruled = (verdicts == verdict) & (described["treated_as"] != verdict)
        described.loc[is_overruled, ["treated_as", "reason"]] = [verdict, reason]
        overrides = _settled(overrides, described.index[is_overruled], verdict)
    absent = columns[target].missing()
    if absent is not None:
        columns = {name: column.take(~absent) for name, column in columns.items()}

    is_usable = (ranked["levels"] > 1) & ~ranked.index.isin(ranked.attrs["identifiers"])
    usable = list(ranked.index[is_usable])
    shares = None
    pairs = None
    if len(usable) >= 2:
        compared = options_for(usable[:_COMPARED], overrides)
        shares = mutual_information_matrix(norm="min", estimator="chance", **compared)
        pairs = find_interactions(
            target=target, rng=seed, **options_for([*usable[:_PAIRED], target], overrides)
        )
    # The ranking saw the held-out rows, so the tree follows neither its order nor its verdicts.
    for_tree = {name: columns[name] for name in [*used, weights] if name is not None}
    return Study(
        target=target,
        given=given,
        columns=columns,
        weights_name=weights,
        weights=_row_weights(columns[target], None if weights is None else columns[weights]),
        overrides=overrides,
        excluded=excluded,
        ranked=ranked,
        described=described,
        shares=shares,
        pairs=pairs,
        paired=min(len(usable), _PAIRED),
        evaluation=_evaluate(for_tree, target, weights, asked, seed),
    )


def _add_column(columns: dict[Hashable, Column], role: str, values: Any) -> Hashable:
    """Put a column that was passed as values into the table, and give its name.

    A Series takes the place of the column that it is named after, which would give it away.
    """
    column = read_column(role, values)
    check_lengths("data", row_count(columns), role, len(column.values))
    name: Hashable = getattr(values, "name", None)
    if name is None or name == "":
        name = _unused(role, columns)
    columns[name] = column
    return name


def _unused(name: str, taken: Collection[Hashable]) -> str:
    while name in taken:
        name = f"({name})"
    return name


def _settled(overrides: Overrides, names: Iterable[Hashable], treated_as: str) -> Overrides:
    if treated_as == CATEGORICAL:
        return dataclasses.replace(overrides, categorical=overrides.categorical.union(names))
    return dataclasses.replace(
        overrides, continuous={**dict.fromkeys(names), **overrides.continuous}
    )


def _row_weights(target: Column, weights: Column | None) -> Array:
    if weights is None:
        return np.ones(len(target.values))
    values = weights.values if weights.labels is None else weights.labels[weights.values]
    return np.asarray(values, np.float64)


def _evaluate(
    columns: dict[Hashable, Column],
    target: Hashable,
    weights: Hashable | None,
    overrides: Overrides,
    seed: int,
) -> "Evaluation | str":
    from infotheory.sklearn.evaluation import evaluate_tree

    # scikit-learn takes only text for names. Beside the name "1", the name 1 is written (1).
    texts: dict[Hashable, str] = {name: name for name in columns if isinstance(name, str)}
    for name in [name for name in columns if name not in texts]:
        texts[name] = _unused(str(name), texts.values())
    try:
        return evaluate_tree(
            _as_frame({texts[name]: column for name, column in columns.items()}),
            texts[target],
            weights=None if weights is None else texts[weights],
            categorical=[texts[name] for name in columns if name in overrides.categorical],
            max_leaf_nodes=_MOST_LEAVES,
            test_size=_held_out_share(columns[target]),
            seed=seed,
        )
    except ValueError as error:  # such as too few rows: the other sections still stand
        return str(error)


def _held_out_share(target: Column) -> float:
    """A quarter of a small table, and up to three quarters of a large one."""
    rows = len(target.values)
    others = rows - np.bincount(encode(target).codes()).max()
    needed = max(_ENOUGH_ROWS / rows, _ENOUGH_OTHERS / max(others, 1))
    return float(np.clip(1 - needed, 0.25, 0.75))


def _as_frame(columns: dict[str, Column]) -> "pd.DataFrame":
    import pandas as pd

    def values(column: Column) -> Any:
        if column.mask is not None and column.values.dtype.kind in "fmM":
            return pd.Series(column.values).mask(column.mask)
        return for_pandas(column)

    return pd.DataFrame({name: values(column) for name, column in columns.items()})
