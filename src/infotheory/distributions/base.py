"""What distributions of one variable and of many have in common."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from infotheory._base.arrays import Array, check_fits, read_only
from infotheory._base.checks import (
    check_flag,
    check_integer,
    check_number,
    check_unique,
    generator,
    plural,
    position,
)
from infotheory._base.display import html_table, text_table
from infotheory._base.pickling import Stored
from infotheory.counts.alphabet import Alphabet
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import join
from infotheory.data.columns import is_a, is_missing
from infotheory.data.encoding import Coded
from infotheory.data.frequencies import total_of
from infotheory.data.names import is_nothing, positions
from infotheory.data.variables import Tabulated
from infotheory.distributions.channels import extended, read_channel, rows_for
from infotheory.distributions.smoothing import smoothed_table

if TYPE_CHECKING:
    import pandas as pd

    from infotheory.distributions.joint import JointDistribution

D = TypeVar("D", bound="Discrete")
_SHOWN_ROWS = 20


class Discrete(Tabulated, Stored):
    """A contingency table whose axes have names.

    Attributes
    ----------
    names
        The names of the variables.
    table
        The `Contingency` that it wraps, which is the kind that every measure is computed from.
    is_counted
        Whether that holds counts or weights, and not probabilities.
    """

    names: tuple[Hashable, ...]
    table: Contingency
    is_counted: bool

    def __init__(self, *_: Any, **__: Any) -> None:
        kind = type(self).__name__
        raise TypeError(
            f"say what the data are: {kind}.from_samples, {kind}.from_counts or "
            f"{kind}.from_probabilities"
        )

    def __setattr__(self, name: str, value: Any = None) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable; build a new one")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name)

    def _state(self) -> dict[str, Any]:
        return {
            "names": self.names,
            "labels": [alphabet.labels for alphabet in self.table.alphabets],
            "codes": self.table.codes,
            "counts": self.table.counts,
            "is_counted": self.is_counted,
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        shape = tuple(map(len, state["labels"]))
        table = Contingency(state["codes"], state["counts"], shape, None)
        is_named = len(set(state["names"])) == len(state["names"]) == len(shape)
        if not (is_named and table.is_sound()):
            raise ValueError("the stored distribution is damaged; store it again")
        return wrap(cls, table.labeled(state["labels"]), state["names"], state["is_counted"])

    def __setstate__(self, state: Any) -> None:
        """Load a pickle of format 1, whose state was a tuple."""
        fields = dict(zip(("names", "labels", "codes", "counts", "is_counted"), state, strict=True))
        vars(self).update(vars(self._from_state(fields)))

    @property
    def total(self) -> int | float | None:
        """The sum of the counts, or None if it was built from probabilities."""
        return self.table.total if self.is_counted else None

    def _alphabets(self) -> Sequence[Alphabet]:
        return self.table.alphabets

    def _code(self, axis: int, label: Any) -> int | None:
        if not isinstance(label, Hashable):
            raise TypeError(f"an outcome is one label, not a {type(label).__name__}")
        return self._alphabets()[axis].codes.get(None if is_missing(label) else label)

    def _probability(self, codes: Sequence[Any]) -> float:
        table = self.table
        start = 0
        stop = len(table.counts)
        for row, code in zip(table.codes, codes, strict=True):  # the cells are sorted
            start, stop = start + np.searchsorted(row[start:stop], [code, code + 1])
        return float(total_of(table.counts[start:stop]) / table.total)

    def _draw(self, n: int, rng: Any) -> list[Array]:
        n = check_integer("n", n, 0)
        check_fits(16 * n * len(self.names), f"{n:,} samples", "draw fewer")
        table = self.table
        drawn = generator(rng).choice(len(table.counts), n, p=table.probabilities())
        pairs = zip(table.alphabets, table.codes, strict=True)
        return [alphabet.to_array()[codes[drawn]] for alphabet, codes in pairs]

    def merge(self, other: Self) -> Self:
        """The distribution of both sets of samples together: counts add, by name and label.

        Parameters
        ----------
        other
            A distribution of the same variables.

        Returns
        -------
        Distribution or JointDistribution
            Of the same kind as this one, with its labels sorted.

        Raises
        ------
        ValueError
            If either has only probabilities, or their variables differ.

        Examples
        --------
        >>> from infotheory import Distribution
        >>> Distribution.from_samples(["a", "b"]).merge(Distribution.from_samples(["a"])).counts
        array([2, 1])
        """
        check_distribution("other", other)
        if not (self.is_counted and other.is_counted):
            raise ValueError("merge adds counts; build both with from_counts or from_samples")
        merged = self.table.merge(other.table.marginal(matching_axes(self, other)))
        return wrap(type(self), merged.sorted(), self.names, True)

    def rename(self, mapping: Mapping[Hashable, Hashable] | Hashable) -> Self:
        """The same distribution with other names for its variables.

        Parameters
        ----------
        mapping
            From old names to new ones. Where there is one variable, its new name will do.

        Returns
        -------
        Distribution or JointDistribution
            Of the same kind as this one.

        Raises
        ------
        ValueError
            If an old name is not found, or two variables would share a name.

        Examples
        --------
        >>> from infotheory import JointDistribution
        >>> JointDistribution.from_counts([[1, 2], [3, 4]]).rename({0: "x", 1: "y"}).names
        ('x', 'y')
        """
        if not isinstance(mapping, Mapping):
            if len(self.names) > 1:
                raise TypeError("mapping is no mapping; pass old and new names, as in {'x': 'y'}")
            mapping = {self.names[0]: mapping}
        elif list(self.names) == [None] and any(old is not None for old in mapping):
            raise ValueError(
                "rename names variables, not outcomes, and this variable has no name yet; pass "
                "its new name alone"
            )
        names = list(self.names)
        for old, new in mapping.items():
            names[position("variable", old, self.names)] = new
        check_unique("the list of names", names)
        return self._renamed(names)

    def _renamed(self, names: Sequence[Hashable]) -> Self:
        return wrap(type(self), self.table, names, self.is_counted)

    def smoothed(self, alpha: float = 1, *, outcomes: Any = None) -> Self:
        """(count + α) / (total + α × cells): additive smoothing, which leaves no probability at 0.

        Parameters
        ----------
        alpha
            What is added to each count: 1 is Laplace's rule, and 0.5 Krichevsky and Trofimov's.
        outcomes
            Labels that are possible too, though they were not counted. For a joint, a mapping
            from names to such lists.

        Returns
        -------
        Distribution or JointDistribution
            Every combination of labels is in it. It has no counts, since the added ones would
            mislead a test.

        Raises
        ------
        ValueError
            If there are no counts to add to, or the cells would not fit in memory.

        Examples
        --------
        >>> from infotheory import Distribution
        >>> Distribution.from_counts({"a": 2}).smoothed(1, outcomes=["a", "b"]).probabilities
        array([0.75, 0.25])
        """
        if check_number("alpha", alpha) == math.inf:
            raise ValueError("alpha is inf; pass a finite number of at least 0")
        if not self.is_counted:
            raise ValueError(
                "smoothing adds to counts, and this distribution has only probabilities; build it "
                "with from_counts or from_samples, or take a mixture with a uniform distribution"
            )
        table = smoothed_table(self.table, self.names, float(alpha), outcomes)
        return wrap(type(self), table, self.names, False)

    def extend(self, name: Hashable, channel: Any, *, given: Any = None) -> "JointDistribution":
        """p(..., y) = p(...) p(y | given): add a variable that is drawn through a channel.

        Parameters
        ----------
        name
            The new variable's name.
        channel
            p(y | given), one row for each outcome of `given`, matched by label: a frame, or a
            mapping of mappings, with tuples for several variables. Or an array, with an axis for
            each variable given and a last one for y, whose labels are its positions.
        given
            The name or names of the channel's input. By default, those of a frame's index if it
            names variables, and else all the variables.

        Returns
        -------
        JointDistribution
            With the new variable last. It has no counts.

        Raises
        ------
        ValueError
            If a row does not sum to 1, or an outcome of `given` has no row.

        Examples
        --------
        >>> from infotheory import independent
        >>> noisy = [[0.9, 0.1], [0.1, 0.9]]
        >>> chain = independent(x=[0.5, 0.5]).extend("y", noisy).extend("z", noisy, given="y")
        >>> [round(chain.mutual_information("x", other), 4) for other in "yz"]
        [0.531, 0.3199]
        """
        from infotheory.distributions.joint import named_joint

        if given is not None and is_nothing(given):
            raise ValueError(
                "given is empty, so there is no channel; for a variable that depends on no other, "
                "use independent(joint, name=distribution)"
            )
        axes = self._input_axes(channel, given)
        matrix = read_channel("channel", channel, len(axes))
        table = extended(self.table, rows_for(self.table, axes, matrix), matrix)
        return named_joint(table, [*self.names, name], None, False)

    def _input_axes(self, channel: Any, given: Any) -> list[int]:
        """The axes that are given, in the order of a frame's index if that names them."""
        levels = channel.index.names if is_a(channel, "pandas", "DataFrame") else []
        named = [self.names.index(level) for level in levels if level in self.names]
        if len(named) < len(levels):
            named = []
        if given is None:
            return named or list(range(len(self.names)))
        axes = positions("variable", given, self.names)
        return named if sorted(named) == sorted(axes) else axes

    def isclose(self, other: "Discrete", *, tolerance: float = 1e-12) -> bool:
        """Whether another distribution gives every outcome about the same probability.

        Parameters
        ----------
        other
            A distribution. Variables are matched by name, and outcomes by label.
        tolerance
            The most that a probability may differ by.

        Returns
        -------
        bool
            False too if the variables differ.

        Examples
        --------
        >>> from infotheory import Distribution
        >>> Distribution.from_counts([1, 2]).isclose(Distribution.from_counts([10, 20]))
        True
        """
        check_number("tolerance", tolerance)
        check_distribution("other", other)
        if max(len(self.names), len(other.names)) > 1 and set(self.names) != set(other.names):
            return False
        p, q = side_by_side(self, other)
        return bool(np.all(abs(p / self.table.total - q / other.table.total) <= tolerance))

    def __eq__(self, other: object) -> bool:
        return self.isclose(other, tolerance=0) if isinstance(other, Discrete) else NotImplemented

    def __hash__(self) -> int:
        return hash((len(self.names), self.table.probabilities().max()))

    def _dense(self, counts: bool) -> Array:
        if not check_flag("counts", counts):
            return self.table._replace(counts=self.table.probabilities()).to_array()
        if not self.is_counted:
            raise ValueError(
                "this distribution has only probabilities, and an array of counts needs counts; "
                "build it with from_counts or from_samples"
            )
        return self.table.to_array()

    def _listed(self) -> Contingency:
        """The cells that frames and displays show."""
        return self.table

    def _header(self) -> list[Any]:
        figures = ["count", "probability"] if self.is_counted else ["probability"]
        names = ["outcome" if name is None else name for name in self.names]
        while set(figures) & set(names):
            figures = [f"{figure}_" for figure in figures]
        return [*names, *figures]

    def to_frame(self) -> "pd.DataFrame":
        """The distribution as a frame.

        Returns
        -------
        pandas.DataFrame
            One row an outcome: its labels, its `count` if known, and its `probability`.

        Examples
        --------
        >>> from infotheory import Distribution
        >>> Distribution.from_counts({"a": 3, "b": 1}).to_frame()
          outcome  count  probability
        0       a      3         0.75
        1       b      1         0.25
        """
        import pandas as pd

        table = self._listed()
        pairs = zip(table.alphabets, table.codes, strict=True)
        columns = [alphabet.to_array()[codes] for alphabet, codes in pairs]
        if self.is_counted:
            columns.append(table.counts)
        columns.append(table.probabilities())
        return pd.DataFrame(dict(zip(self._header(), columns, strict=True)))

    def _display(self) -> tuple[str, list[Any], list[list[Any]]]:
        table = self._listed()
        shown = table._replace(
            codes=table.codes[:, :_SHOWN_ROWS], counts=table.counts[:_SHOWN_ROWS]
        )
        rows = []
        for labels, count, p in zip(
            shown.outcomes(), shown.counts, shown.probabilities(), strict=True
        ):
            row = list(labels)
            if self.is_counted:
                row.append(f"{count:.6g}" if isinstance(count, float) else count)
            rows.append([*row, f"{p:.4g}"])
        if len(table.counts) > _SHOWN_ROWS:
            rows.append(["..."] * len(rows[0]))
        caption = f"{type(self).__name__}: {plural(len(table.counts), 'outcome')}"
        return caption, self._header(), rows

    def __repr__(self) -> str:
        caption, header, rows = self._display()
        return f"{caption}\n{text_table(header, rows, len(self.names))}"

    def _repr_html_(self) -> str:
        return html_table(*self._display())


def wrap(kind: type[D], table: Contingency, names: Sequence[Hashable], is_counted: bool) -> D:
    """A distribution of the given kind around a labeled table."""
    # Summed afresh, so that the total of floats does not depend on where the table came from.
    total = total_of(table.counts)
    frozen = table._replace(
        codes=read_only(table.codes), counts=read_only(table.counts), total=total
    )
    distribution = kind.__new__(kind)
    vars(distribution).update(names=tuple(names), table=frozen, is_counted=is_counted)
    return distribution


def check_distribution(name: str, value: Any) -> None:
    if not isinstance(value, Discrete):
        raise TypeError(f"{name} is of type {type(value).__name__}; pass a distribution")


def matching_axes(p: Discrete, q: Discrete) -> list[int]:
    """For each variable of p, its axis in q. Lone variables match whatever their names."""
    if len(p.names) == len(q.names) == 1:
        return [0]
    if set(p.names) != set(q.names):
        raise ValueError(
            f"the distributions have different variables, {list(p.names)} and "
            f"{list(q.names)}; take marginals or build them with the same names"
        )
    return [q.names.index(name) for name in p.names]


def side_by_side(p: Discrete, q: Discrete) -> tuple[Array, Array]:
    """Both distributions' counts on the cells that either has, matched by name and label."""
    first = p.table
    second = first.aligned(q.table.marginal(matching_axes(p, q)))
    if np.array_equal(first.codes, second.codes):
        return first.counts, second.counts
    both = np.concatenate([first.codes, second.codes], axis=1)
    cells = join([Coded(row, 0, size) for row, size in zip(both, second.shape, strict=True)])
    left = np.zeros(cells.size, first.counts.dtype)
    right = np.zeros(cells.size, second.counts.dtype)
    left[cells.values[: len(first.counts)]] = first.counts
    right[cells.values[len(first.counts) :]] = second.counts
    return left, right


def cells_in(table: Contingency, axes: Sequence[int], other: Contingency) -> Array:
    """For each cell, the cell of `other` with its labels on `axes`, or -1 if there is none."""
    columns = []
    for axis, alphabet, codes in zip(axes, other.alphabets, other.codes, strict=True):
        own = table.codes[axis]
        if alphabet is not table.alphabets[axis]:
            alphabet, place = alphabet.union(table.alphabets[axis])
            own = place[own]
        columns.append(Coded(np.concatenate([codes, own]), 0, alphabet.size))
    outcomes = join(columns)
    theirs, mine = np.split(outcomes.values, [len(other.counts)])
    cell_of = np.full(outcomes.size, -1)
    cell_of[theirs] = np.arange(len(theirs))
    return np.asarray(cell_of[mine])
