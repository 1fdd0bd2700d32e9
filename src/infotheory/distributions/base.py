"""What distributions of one variable and of many have in common."""

import functools
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from infotheory._base.arrays import Array, check_fits, read_only
from infotheory._base.checks import check_integer, check_number, check_text, generator, plural
from infotheory._base.display import html_table, text_table
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import join
from infotheory.counts.samples import Labelled
from infotheory.data.columns import is_missing
from infotheory.data.encoding import Coded
from infotheory.data.frequencies import total_of
from infotheory.estimators.corrections import CORRECTED

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_ROWS = 20


class Discrete:
    """Occupied cells with names and labels. Members with an underscore are for this package."""

    names: tuple[Hashable, ...]
    _cells: Contingency
    _labels: tuple[Sequence[Any], ...]
    #: False if the cells hold probabilities.
    _counted: bool

    def __init__(self, *_: Any, **__: Any) -> None:
        kind = type(self).__name__
        raise TypeError(
            f"say what the data are: {kind}.from_samples, {kind}.from_counts or "
            f"{kind}.from_probabilities"
        )

    @classmethod
    def _new(cls, table: Labelled, names: Sequence[Hashable], counted: bool) -> Self:
        self = cls.__new__(cls)
        self.__setstate__((tuple(names), table.labels, *table.cells[:2], counted))
        return self

    def __getstate__(self) -> Any:
        return self.names, self._labels, self._cells.codes, self._cells.counts, self._counted

    def __setstate__(self, state: Any) -> None:
        names, labels, codes, counts, counted = state
        labels = tuple(axis if isinstance(axis, range) else tuple(axis) for axis in labels)
        shape = tuple(map(len, labels))
        cells = Contingency(read_only(codes), read_only(counts), shape, total_of(counts))
        vars(self).update(names=names, _labels=labels, _cells=cells, _counted=counted)

    def __setattr__(self, name: str, value: Any = None) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable; build a new one")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name)

    @property
    def total(self) -> int | float | None:
        """The sum of the counts, or None if it was built from probabilities."""
        return self._cells.total if self._counted else None

    def _table(self, names: Sequence[Hashable] | None = None) -> Labelled:
        """The cells and labels, with the axes in the order of `names`."""
        axes = range(len(self.names)) if names is None else list(map(self.names.index, names))
        return Labelled(self._cells.marginal(axes), [self._labels[axis] for axis in axes])

    def _grouped(
        self, groups: Sequence[Sequence[int]], needs_counts: str | None = None
    ) -> Contingency:
        """The cells with one axis a group. `needs_counts` names what cannot use probabilities."""
        if needs_counts and not self._counted:
            raise ValueError(
                f"{needs_counts} needs counts, and this distribution has only probabilities; "
                "build it with from_counts or from_samples"
            )
        return self._cells.grouped(groups)

    def _order_for(self, other: "Discrete") -> Sequence[Hashable]:
        """The names of `other` in the order that matches this one's variables."""
        if len(self.names) == len(other.names) == 1:
            return other.names
        if set(self.names) != set(other.names):
            raise ValueError(
                f"the distributions have different variables, {list(self.names)} and "
                f"{list(other.names)}; take marginals or build them with the same names"
            )
        return self.names

    def _beside(self, other: "Discrete") -> tuple[Array, Array]:
        """Both distributions' counts on the cells that either has, matched by name and label."""
        mine, theirs = self._table(), other._table(self._order_for(other))
        if list(mine.labels) != list(theirs.labels):
            theirs = mine.aligned(theirs)
        p, q = mine.cells, theirs.cells
        if np.array_equal(p.codes, q.codes):
            return p.counts, q.counts
        both = np.concatenate([p.codes, q.codes], axis=1)
        cells = join([Coded(row, 0, size) for row, size in zip(both, q.shape, strict=True)])
        left, right = np.zeros(cells.size, p.counts.dtype), np.zeros(cells.size, q.counts.dtype)
        left[cells.values[: len(p.counts)]] = p.counts
        right[cells.values[len(p.counts) :]] = q.counts
        return left, right

    @functools.cached_property
    def _indexes(self) -> list[dict[Any, int]]:
        return [{label: code for code, label in enumerate(labels)} for labels in self._labels]

    def _code(self, axis: int, label: Any) -> int | None:
        if not isinstance(label, Hashable):
            raise TypeError(f"an outcome is one label, not a {type(label).__name__}")
        return self._indexes[axis].get(None if is_missing(label) else label)

    def _label_array(self, axis: int) -> Array:
        labels = self._labels[axis]
        objects = np.fromiter(labels, object, len(labels))
        if set(map(type, labels)) in ({int}, {float}, {bool}):
            native = np.array(labels)
            return native if native.tolist() == list(labels) else objects
        return objects

    def _draw(self, n: int, rng: Any) -> list[Array]:
        n = check_integer("n", n, 0)
        check_fits(16 * n * len(self.names), f"{n:,} samples", "draw fewer")
        cells = self._cells
        drawn = generator(rng).choice(len(cells.counts), n, p=cells.probabilities())
        return [self._label_array(axis)[codes[drawn]] for axis, codes in enumerate(cells.codes)]

    def merge(self, other: Self) -> Self:
        """The distribution of both sets of samples together: counts add, by name and label."""
        if not isinstance(other, Discrete):
            raise TypeError(f"other is of type {type(other).__name__}; pass a distribution")
        if not (self._counted and other._counted):
            raise ValueError("merge adds counts; build both with from_counts or from_samples")
        merged = self._table().merge(other._table(self._order_for(other)))
        return self._new(merged.sorted(), self.names, True)

    def isclose(self, other: "Discrete", *, tolerance: float = 1e-12) -> bool:
        """Whether the variables are the same and no probability differs by over `tolerance`."""
        check_number("tolerance", tolerance)
        if not isinstance(other, Discrete):
            raise TypeError(f"other is of type {type(other).__name__}; pass a distribution")
        if max(len(self.names), len(other.names)) > 1 and set(self.names) != set(other.names):
            return False
        p, q = self._beside(other)
        return bool(np.all(abs(p / self._cells.total - q / other._cells.total) <= tolerance))

    def __eq__(self, other: object) -> bool:
        return self.isclose(other, tolerance=0) if isinstance(other, Discrete) else NotImplemented

    def __hash__(self) -> int:
        return hash((len(self.names), self._cells.probabilities().max()))

    def _listed(self) -> Contingency:
        """The cells that tables show."""
        return self._cells

    def _header(self) -> list[Any]:
        figures = ["count", "probability"] if self._counted else ["probability"]
        names = ["outcome" if name is None else name for name in self.names]
        while set(figures) & set(names):
            figures = [f"{figure}_" for figure in figures]
        return [*names, *figures]

    def to_frame(self) -> "pd.DataFrame":
        """One row an outcome: its labels, its `count` if known, and its `probability`."""
        import pandas as pd

        cells = self._listed()
        columns = [self._label_array(axis)[codes] for axis, codes in enumerate(cells.codes)]
        columns += [cells.counts] * self._counted + [cells.probabilities()]
        return pd.DataFrame(dict(zip(self._header(), columns, strict=True)))

    def _display(self) -> tuple[str, list[Any], list[list[Any]]]:
        cells = self._listed()
        shown = cells._replace(counts=cells.counts[:_SHOWN_ROWS])
        rows = []
        for i, (count, p) in enumerate(zip(shown.counts, shown.probabilities(), strict=True)):
            labels = [
                axis[code] for axis, code in zip(self._labels, cells.codes[:, i], strict=True)
            ]
            figure = f"{count:.6g}" if isinstance(count, float) else count
            rows.append([*labels, *[figure] * self._counted, f"{p:.4g}"])
        if len(cells.counts) > _SHOWN_ROWS:
            rows.append(["..."] * len(rows[0]))
        return (
            f"{type(self).__name__}: {plural(len(cells.counts), 'outcome')}",
            self._header(),
            rows,
        )

    def __repr__(self) -> str:
        caption, header, rows = self._display()
        return f"{caption}\n{text_table(header, rows, len(self.names))}"

    def _repr_html_(self) -> str:
        return html_table(*self._display())


def counts_needed_by(estimator: Any) -> str | None:
    """How a refusal of probabilities names the estimator, if it is one that needs counts."""
    check_text("estimator", estimator)
    return f'estimator="{estimator}"' if estimator in (*CORRECTED, "chance") else None
