"""The one way in: whatever a measure is called with becomes `Variables`.

A call has one of four forms, and `given` and `weights` follow the same form:

- columns of samples, as in ``f(x, y)``;
- a table and names in it, as in ``f(frame, "a", "b")``;
- a distribution and names in it, as in ``f(joint, "a", "b")``;
- a crosstab and the names of its axes, as in ``f(crosstab, "a", "b")``.
"""

import operator
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from infotheory._base.arrays import Array
from infotheory._base.checks import (
    check_choice,
    check_flag,
    check_jobs,
    is_collection,
    plural,
    position,
)
from infotheory.data.columns import Column, Tabulated as Tabulated
from infotheory.data.crosstabs import check_not_crosstab, crosstab_names, crosstab_rows, is_crosstab
from infotheory.data.frames import (
    check_not_value_counts,
    column_title,
    columns_by_name,
    is_short_column,
    read_groups,
    read_short_pair,
    row_count,
)
from infotheory.data.names import are_known_names, are_names, is_name, is_nothing, positions
from infotheory.data.weights import WEIGHT_KINDS, read_weights

MISSING = ("raise", "drop", "category")


def missing_error(title: str, column: Column) -> ValueError:
    absent = column.missing()
    assert absent is not None
    return ValueError(
        f'{title} has {plural(int(absent.sum()), "missing value")}; pass missing="drop" or '
        'missing="category"'
    )


class SampleOptions(NamedTuple):
    """The options that say how rows are to be read. Every measure of samples takes them."""

    weights: Any = None
    weight_kind: str | None = None
    missing: str = "raise"
    categorical: bool = False
    n_jobs: int | None = None

    def check(self) -> None:
        if all(map(operator.is_, self, DEFAULT_OPTIONS)):
            return
        check_choice("missing", self.missing, MISSING)
        check_flag("categorical", self.categorical)
        check_jobs(self.n_jobs)
        if self.weight_kind is not None:
            check_choice("weight_kind", self.weight_kind, WEIGHT_KINDS)
            if self.weights is None:
                raise ValueError("weight_kind describes weights, and there are none; leave it out")

    def check_unused(self, instead: str) -> None:
        """Refuse the options that concern rows, for input that has only counts."""
        self.check()
        if self.weights is not None or self.missing != "raise":
            raise ValueError(
                f"weights and missing apply to samples, not to {instead}; leave them out, or "
                "build a distribution with from_samples"
            )


DEFAULT_OPTIONS = SampleOptions()


class Variables(NamedTuple):
    """The variables of one call, each a group of columns or of a distribution's axes."""

    #: The samples, under the titles that messages use. Empty if there is a `distribution`.
    columns: dict[str, Column]
    #: For each variable, its positions among the columns or the distribution's axes.
    groups: list[list[int]]
    #: The positions of what is conditioned on, which may be none.
    given: list[int]
    #: Checked, with the weights as an array.
    options: SampleOptions = DEFAULT_OPTIONS
    distribution: Tabulated | None = None
    #: The user's name for each column, where the columns were picked by name.
    names: Sequence[Hashable] | None = None

    @property
    def axes(self) -> list[list[int]]:
        """The groups, and then `given` if there is any: the axes of the table that is counted."""
        return [*self.groups, self.given] if self.given else self.groups

    @property
    def weights(self) -> Array | None:
        weights: Array | None = self.options.weights
        return weights

    @property
    def rows(self) -> int:
        return row_count(self.columns)


def read_variables(
    arguments: Mapping[str, Any], given: Any = None, options: SampleOptions = DEFAULT_OPTIONS
) -> Variables:
    """Read arguments that are each a column of samples, or a table of them taken as one."""
    options.check()
    for title, value in (("given", given), ("weights", options.weights)):
        if isinstance(value, str):
            raise TypeError(
                f"{title} is the name {value!r}, and the variables are not named in a table; pass "
                "that column itself, or a frame and then names"
            )
    is_conditional = not is_nothing(given)
    if is_conditional:
        arguments = {**arguments, "given": given}
    columns, groups = read_groups(arguments, options.n_jobs)
    if options.weights is not None:
        weights = read_weights(options.weights, arguments, row_count(columns))
        options = options._replace(weights=weights)
    given_columns = groups.pop() if is_conditional else []
    return Variables(columns, groups, given_columns, options)


def read_one(
    x: Any,
    names: Sequence[Any] = (),
    given: Any = None,
    options: SampleOptions = DEFAULT_OPTIONS,
    title: str = "x",
) -> Variables:
    """Read one variable: `x` itself, or the `names` in it, or all of it that is not `given`."""
    may_be_named = not is_nothing(given) or _is_column_name(options.weights)
    table = None
    if names or may_be_named or isinstance(x, Tabulated):
        table = named_data(title, x, given, options, names)
    if table is not None:
        named = [axis for name in names for axis in table.find("variable", name)]
        group = list(dict.fromkeys(named)) or table.rest()
        if not group:
            raise ValueError(f"every variable of {title} is given; leave one out of given")
        return table.variables([group])
    if names:
        raise TypeError(
            f"{title} is one column, so nothing can be named in it; pass options by keyword, as in "
            "base=10, a frame or a joint before names, or several columns to joint_entropy"
        )
    variables = read_variables({title: x}, given, options)
    if options.weights is None and not options.categorical and not variables.given:
        check_not_value_counts(title, x)
        check_not_crosstab(title, x)
    return variables


def read_together(
    arguments: Sequence[Any], given: Any = None, options: SampleOptions = DEFAULT_OPTIONS
) -> Variables:
    """Read one variable from several columns of samples, or from a table and names in it."""
    first, *others = arguments
    if all(_is_named_in(first, other) for other in others):
        return read_one(first, others, given, options)
    return read_variables(_numbered(arguments), given, options)


def read_explained(y: Any, by: Any, options: SampleOptions, titles: tuple[str, str]) -> Variables:
    """Read Y and X from their samples, or from a table and X's name in it, Y being the rest."""
    variables = read_one(y, (), by, options, titles[0])
    if not variables.given:
        raise ValueError(f"{titles[1]} is empty; pass samples, or a name in the frame or the joint")
    return variables._replace(groups=variables.axes, given=[])


def read_each(
    data: Any,
    names: Sequence[Any] = (),
    given: Any = None,
    options: SampleOptions = DEFAULT_OPTIONS,
) -> Variables:
    """Read many variables: each of the `names` in `data`, or each column that is not `given`."""
    table = named_data("data", data, given, options, names)
    if table is None:
        samples = _numbered([data, *names]) if names else {"data": data}
        return read_variables(samples, given, options)
    if not names and is_nothing(given) and not options.categorical:
        check_not_crosstab("data", data)
    groups = [table.find("variable", name) for name in names] or [table.rest()]
    if len(groups) == 1:  # one list of names is the variables themselves
        groups = [[axis] for axis in groups[0]]
    return table.variables(groups)


def read_pair(
    x: Any,
    y: Any,
    second: Any = None,
    given: Any = None,
    options: SampleOptions = DEFAULT_OPTIONS,
    titles: tuple[str, str] = ("x", "y"),
) -> Variables:
    """Read two variables: the samples `x` and `y`, or those that `y` and `second` name in `x`.

    A name may be left out where only one variable could be meant.
    """
    if second is given is options.weights is None and is_short_column(x) and is_short_column(y):
        options.check()
        return Variables(read_short_pair(titles, x, y), [[0], [1]], [], options)
    first_title, second_title = titles
    if second is None and y is not None and not _is_named_in(x, y):
        return read_variables({first_title: x, second_title: y}, given, options)
    names = [name for name in (y, second) if name is not None]
    if not names and is_crosstab(x):  # two columns of samples would need their names
        crosstab = _counted_rows(first_title, x, given, options)
        return crosstab.variables(crosstab.pair(None, None))
    if not names and not isinstance(x, Tabulated):
        raise TypeError(
            f"{second_title} is not given; pass two columns of samples, a table and two names, "
            "or JointDistribution.from_counts(table) for a table of counts"
        )
    table = named_data(first_title, x, given, options, names)
    if table is None:
        raise TypeError(
            f"{first_title} is no table, so nothing can be named in it; pass two columns of "
            "samples, or a frame or a joint and then two names"
        )
    return table.variables(table.pair(y, second))


def _numbered(arguments: Sequence[Any]) -> dict[str, Any]:
    return {f"variable {i}": values for i, values in enumerate(arguments, 1)}


def _is_column_name(weights: Any, names: Sequence[Hashable] = ()) -> bool:
    """A tuple is a column's name only if it is among `names`, and is else the weights."""
    if isinstance(weights, tuple):
        return not isinstance(weights, Column) and weights in names
    return weights is not None and is_name(weights)


def _is_named_in(data: Any, value: Any) -> bool:
    """Whether `value`, which follows `data` in a call, is names in it rather than more samples."""
    if isinstance(data, Tabulated):
        return are_names(value, data.names, -1)
    if is_name(value) and not isinstance(value, tuple):
        return are_names(value, (), -1)
    has_rows = is_collection(data) and not isinstance(data, Mapping)
    if has_rows and is_collection(value) and len(value) == len(data):
        return False  # one value a row is samples, and most calls end here
    columns = data if isinstance(data, Mapping) else columns_by_name("the first argument", data)
    return columns is not None and are_known_names(value, list(columns))


def _length(columns: Mapping[Hashable, Any]) -> int:
    first = next(iter(columns.values()))
    return len(first.values if isinstance(first, Column) else first)


class NamedData:
    """A table or a distribution in which variables are named, with `given` found in it."""

    def __init__(self, title: str, data: Any, given: Any, options: SampleOptions) -> None:
        """`data` is a distribution, or a table's columns by name."""
        self._title = title
        self._data = data
        self._options = options
        self._given_samples = None
        self._weight_column: list[int] = []
        if is_nothing(given):
            given = None
        if isinstance(data, Tabulated):
            options.check_unused("a distribution")
            self.names = list(data.names)
        else:
            self.names = list(data)
            if given is not None and not are_names(given, self.names, _length(data)):
                self._given_samples = given
                given = None
            if _is_column_name(options.weights, self.names):
                self._weight_column = [position("weights column", options.weights, self.names)]
        self.given = [] if given is None else positions("given", given, self.names)

    def find(self, what: str, variable: Any) -> list[int]:
        """The positions of one name, or of a list of names that act as one variable."""
        return positions(what, variable, self.names)

    def rest(self, *taken: Sequence[int]) -> list[int]:
        """The positions that are not given, not the weights and in none of `taken`."""
        used = {axis for group in (*taken, self.given, self._weight_column) for axis in group}
        return [axis for axis in range(len(self.names)) if axis not in used]

    def pair(self, x: Any, y: Any) -> list[list[int]]:
        """The positions of two variables. One that is None must be all that remains."""
        first = [] if x is None else self.find("variable", x)
        second = [] if y is None else self.find("variable", y)
        rest = self.rest(first, second)
        unnamed = [first, second].count([])
        if unnamed and len(rest) != unnamed:
            raise ValueError(
                f"this needs two variables and there are {self.names}; name the two, as in "
                "f(data, 'a', 'b')"
            )
        return [first or [rest[0]], second or [rest[-1]]]

    def variables(self, groups: list[list[int]]) -> Variables:
        if isinstance(self._data, Tabulated):
            return Variables({}, groups, self.given, self._options, self._data, self.names)
        # Columns that take no part are never read, so they may be continuous or incomplete.
        used = list(dict.fromkeys(axis for group in (*groups, self.given) for axis in group))
        if not used:
            raise ValueError(f"{self._title} has no column but the weights; pass at least one more")
        names = [self.names[axis] for axis in used]
        options = self._options
        if self._weight_column:
            options = options._replace(weights=self._data[self.names[self._weight_column[0]]])
        arguments = {column_title(name): self._data[name] for name in names}
        read = read_variables(arguments, self._given_samples, options)
        if len(read.columns) - len(read.given) != len(used):
            raise ValueError(f"{self._title} has a column with several values a row; flatten it")
        place = {axis: i for i, axis in enumerate(used)}
        return read._replace(
            groups=[[place[axis] for axis in group] for group in groups],
            given=read.given or [place[axis] for axis in self.given],
            names=[*names, *list(read.columns)[len(used) :]],
        )


def named_data(
    title: str, data: Any, given: Any, options: SampleOptions, names: Sequence[Any] = ()
) -> NamedData | None:
    """`data` as something that variables can be named in, or None if it is a single column.

    A frame is read as counts where `names` or `given` refer to its axes and not to its columns.
    """
    options.check()
    if isinstance(data, Tabulated):
        return NamedData(title, data, given, options)
    if is_crosstab(data) and any(_names_an_axis(data, name) for name in (*names, given)):
        return _counted_rows(title, data, given, options)
    columns = columns_by_name(title, data)
    return None if columns is None else NamedData(title, columns, given, options)


def _names_an_axis(frame: Any, value: Any) -> bool:
    listed = value if isinstance(value, list) else [value]
    axes = set(crosstab_names(frame)) - set(frame.columns)
    return any(isinstance(name, str | int) and name in axes for name in listed)


def _counted_rows(title: str, crosstab: Any, given: Any, options: SampleOptions) -> NamedData:
    """A crosstab as a table with one row a cell, weighted by its count."""
    options.check_unused("a crosstab")
    cells, counts = crosstab_rows(title, crosstab)
    counted = options._replace(
        weights=counts, weight_kind="frequency", missing="category", categorical=True
    )
    return NamedData(title, cells, given, counted)
