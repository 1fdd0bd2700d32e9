"""What distributions of one variable and of many have in common."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from infotheory._base.arrays import Array, check_fits, read_only
from infotheory._base.checks import check_integer, check_number, generator, plural
from infotheory._base.display import html_table, text_table
from infotheory._base.pickling import Stored
from infotheory.counts.alphabet import Alphabet
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import join
from infotheory.data.columns import is_missing
from infotheory.data.encoding import Coded
from infotheory.data.frequencies import total_of
from infotheory.data.variables import Tabulated

if TYPE_CHECKING:
    import pandas as pd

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
        counts = state["counts"]
        shape = tuple(map(len, state["labels"]))
        table = Contingency(state["codes"], counts, shape, None)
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
