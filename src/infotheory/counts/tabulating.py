"""Variables become a contingency table, under the default refusals."""

from typing import Protocol, cast

from infotheory.counts import guards
from infotheory.counts.contingency import Contingency
from infotheory.data.encoding import Coded
from infotheory.data.levels import rounding_leaders
from infotheory.data.variables import Variables, missing_error


class Counted(Protocol):
    """What counting asks of a distribution object."""

    @property
    def table(self) -> Contingency: ...

    @property
    def is_counted(self) -> bool: ...


def tabulate(variables: Variables, estimator_remedy: str = "") -> Contingency:
    """The table with one axis for each variable, and a last one for anything given.

    `estimator_remedy` is what a refusal of continuous columns may recommend in this function.
    """
    return tabulate_columns(variables, estimator_remedy).grouped(variables.axes)


def tabulate_columns(variables: Variables, estimator_remedy: str = "") -> Contingency:
    """The labeled table with one axis for each column, to which `variables.groups` refer."""
    if variables.distribution is not None:
        return cast(Counted, variables.distribution).table
    if variables.options.categorical:
        return count_rows(variables)
    table = count_rows(variables)
    guards.check_not_sideways(variables, table)
    guards.check_not_probabilities(variables, table)
    guards.check_discrete(variables, table, estimator_remedy)
    guards.check_groups_repeat(variables, table, estimator_remedy)
    return table


def tabulate_labeled(variables: Variables) -> Contingency:
    """As `tabulate_columns`, for results that list outcomes: those of samples are sorted."""
    table = tabulate_columns(variables)
    return table.sorted() if variables.distribution is None else table


def count_rows(variables: Variables) -> Contingency:
    """Count the columns as they are, with missing values treated as the options say."""
    missing = variables.options.missing
    columns = variables.columns
    table = Contingency.from_columns(
        list(columns.values()), variables.weights, variables.options.n_jobs
    )
    if not variables.options.categorical:
        table = without_rounding_error(table)
    if missing == "category":
        return table
    complete = table
    for axis, (title, column) in enumerate(columns.items()):
        absent = table.alphabets[axis].column.missing()
        if absent is None:
            continue
        if missing == "raise":
            raise missing_error(title, column)
        complete = complete.where(~absent[complete.codes[axis]])
    if not len(complete.counts):
        raise ValueError('no rows are left once missing values are dropped; try missing="category"')
    return table if complete is table else complete.compact()[0]


def without_rounding_error(table: Contingency) -> Contingency:
    """The labeled table, with floats that only rounding error parts as one outcome."""
    merged = {
        axis: leaders[table.codes[axis]]
        for axis, alphabet in enumerate(table.alphabets)
        if (leaders := rounding_leaders(alphabet.column)) is not None
    }
    if not merged:
        return table
    axes = [
        Coded(merged.get(axis, codes), 0, size)
        for axis, (codes, size) in enumerate(zip(table.codes, table.shape, strict=True))
    ]
    recounted = Contingency.from_codes(axes, table.counts)
    return recounted._replace(alphabets=table.alphabets).compact()[0]
