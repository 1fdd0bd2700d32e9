"""The distribution of many named variables."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.checks import check_flag, check_unique, is_collection, position, unit
from infotheory.counts.contingency import Contingency
from infotheory.counts.samples import Labelled, check_discrete, count_columns
from infotheory.data.columns import read_column
from infotheory.data.encoding import encode
from infotheory.data.frames import column_title
from infotheory.data.frequencies import as_counts, as_probabilities, total_of
from infotheory.distributions.base import Discrete, counts_needed_by
from infotheory.distributions.marginal import Distribution
from infotheory.distributions.rows import read_rows
from infotheory.distributions.tables import read_grid
from infotheory.estimators.decomposition import (
    estimate_conditional_entropy,
    estimate_entropy,
    estimate_information,
)

if TYPE_CHECKING:
    import pandas as pd


class JointDistribution(Discrete):
    """An immutable, sparse distribution of named discrete variables.

    Variables without names are numbered from 0. Wherever a method takes a variable, a list of
    names is one grouped variable. Two joints are equal if they give each outcome the same
    probability, in whatever order they list variables and labels.

    Examples
    --------
    >>> joint = JointDistribution.from_counts([[98, 34], [20, 70]], names=["split", "disease"])
    >>> round(joint.mutual_information("split", "disease"), 4)
    0.1979
    >>> joint.condition(split=1).counts
    array([20, 70])
    """

    @classmethod
    def from_samples(
        cls,
        data: Any,
        *,
        columns: Sequence[Hashable] | None = None,
        names: Sequence[Hashable] | None = None,
        weights: Any = None,
        missing: str = "raise",
        n_jobs: int | None = None,
    ) -> "JointDistribution":
        """Count the rows of a frame, a mapping of columns, a 2-D array, a file or a Dask frame.

        `columns` picks some by name. `weights` has one a row, or is the name of a column.
        `missing` is ``"raise"``, ``"drop"`` or ``"category"``, whose label is None.
        """
        table, shares = read_rows(data, columns, weights, n_jobs)
        titled = {column_title(name): column for name, column in table.items()}
        counted = count_columns(titled, shares, missing, n_jobs)
        check_discrete(titled, counted, shares, declared=True)
        return named_joint(counted.labelled().sorted(), list(table), names, True)

    @classmethod
    def from_counts(
        cls, table: Any, *, names: Sequence[Hashable] | None = None
    ) -> "JointDistribution":
        """From counts or weights: an N-d array, a crosstab, a sparse matrix or tuples to counts."""
        return named_joint(*read_grid("table", table, as_counts), names, True)

    @classmethod
    def from_probabilities(
        cls, table: Any, *, names: Sequence[Hashable] | None = None
    ) -> "JointDistribution":
        """From probabilities that sum to 1, in any form that `from_counts` takes."""
        return named_joint(*read_grid("table", table, as_probabilities), names, False)

    @property
    def alphabets(self) -> dict[Hashable, tuple[Any, ...]]:
        """Each variable's labels, in the order of the axes of `to_array`."""
        return dict(zip(self.names, map(tuple, self._labels), strict=True))

    @property
    def outcomes(self) -> tuple[tuple[Any, ...], ...]:
        """The outcomes that occur, in the order of `probabilities` and `counts`."""
        pairs = zip(self._labels, self._cells.codes.tolist(), strict=True)
        return tuple(zip(*([labels[c] for c in codes] for labels, codes in pairs), strict=True))

    @property
    def probabilities(self) -> Array:
        """The probability of each outcome that occurs."""
        return read_only(self._cells.probabilities())

    @property
    def counts(self) -> Array | None:
        """The count of each outcome that occurs, or None if it was built from probabilities."""
        return self._cells.counts if self._counted else None

    def __len__(self) -> int:
        return len(self._cells.counts)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.outcomes)

    def __getitem__(self, outcome: tuple[Any, ...]) -> float:
        fits = isinstance(outcome, tuple) and len(outcome) == len(self.names)
        codes = [self._code(axis, label) for axis, label in enumerate(outcome)] if fits else [None]
        if None in codes:
            raise KeyError(f"{outcome!r} is not a label for each of {list(self.names)}")
        return self._probability(codes)

    def _probability(self, codes: Sequence[Any]) -> float:
        cells = self._cells
        low, high = 0, len(cells.counts)
        for row, code in zip(cells.codes, codes, strict=True):  # the cells are sorted
            low, high = low + np.searchsorted(row[low:high], [code, code + 1])
        return float(total_of(cells.counts[low:high]) / cells.total)

    def _axes(self, variable: Any, what: str = "variable") -> list[int]:
        """The axes of one name or of a list of names."""
        many = isinstance(variable, list | tuple) and variable not in self.names
        if many and not variable and what != "given":
            raise ValueError(f"{what} is an empty list; name at least one of {list(self.names)}")
        names = variable if many else [variable]
        return list(dict.fromkeys(position(what, name, self.names) for name in names))

    def _all_or(self, names: Sequence[Any]) -> list[int]:
        axes = [axis for name in names for axis in self._axes(name)]
        return list(dict.fromkeys(axes or range(len(self.names))))

    def _pair(self, x: Any, y: Any, given: Any) -> list[list[int]]:
        """The axes of x, y and `given`. Left out, x and y are the two variables that remain."""
        strata = [] if given is None else self._axes(given, "given")
        named = [self._axes(v, what) for what, v in (("x", x), ("y", y)) if v is not None]
        taken = {axis for group in (*named, strata) for axis in group}
        rest = [[axis] for axis in range(len(self.names)) if axis not in taken]
        if len(named) < 2 and len(named) + len(rest) != 2:
            raise ValueError(
                f"this needs two variables and the joint has {list(self.names)}; name the two, "
                "or pass joint.marginal(x, y)"
            )
        pair = (named + rest if x is not None else rest + named)[:2]
        return [*pair, strata] if strata else pair

    def _given(self, y: Any, given: Any) -> list[list[int]]:
        """The axes of y and `given`. Left out, y is all the variables that remain."""
        strata = self._axes(given, "given")
        rest = [axis for axis in range(len(self.names)) if axis not in strata]
        return [rest if y is None else self._axes(y, "y"), strata]

    def _part(self, cells: Contingency, axes: Sequence[int]) -> Any:
        table = Labelled(cells.marginal(axes), [self._labels[axis] for axis in axes])
        kind = Distribution if len(axes) == 1 else JointDistribution
        return kind._new(table, [self.names[axis] for axis in axes], self._counted)

    def marginal(self, *names: Any) -> Any:
        """The `JointDistribution` of the named variables, or the `Distribution` of one."""
        return self._part(self._cells, self._all_or(names or [[]]))

    def condition(self, values: Mapping[Hashable, Any] | None = None, /, **named: Any) -> Any:
        """The distribution of the other variables where these take the given values."""
        if not isinstance(values, Mapping | None) or not (values or named):
            raise TypeError("say which values to hold: condition(x=1) or condition({'x': 1})")
        held: dict[Any, Any] = dict(values or {}) | named
        keep = np.ones(len(self), bool)
        for name, label in held.items():
            axis = position("variable", name, self.names)
            code = self._code(axis, label)
            if code is None:
                code = position(f"the label of {name!r},", label, self._labels[axis])
            keep &= self._cells.codes[axis] == code
        rest = [axis for axis, name in enumerate(self.names) if name not in held]
        if not rest:
            raise ValueError("no variable is left; use joint[outcome] for one probability")
        if not keep.any():
            raise ValueError(f"{held} has probability 0; condition on values that occur together")
        return self._part(self._cells.where(keep), rest)

    def product_of_marginals(self) -> "JointDistribution":
        """The joint that the variables would have if independent. It stores only the marginals."""
        from infotheory.distributions.product import Product

        return Product._of([self._part(self._cells, [axis]) for axis in range(len(self.names))])

    def derive(
        self, name: Hashable, function: Callable[..., Any], *, of: Any = None
    ) -> "JointDistribution":
        """Add the variable ``name = function(*of)``. `of` is all the variables by default.

        >>> bits = JointDistribution.from_counts([[1, 1], [1, 1]], names=["a", "b"])
        >>> xor = bits.derive("c", lambda a, b: a ^ b)
        >>> xor.mutual_information("a", "c"), xor.mutual_information(["a", "b"], "c")
        (0.0, 1.0)
        """
        if not callable(function):
            raise TypeError(f"function is {function!r}; pass a function of the labels")
        axes = self._all_or([] if of is None else [of])
        cells = self._cells
        _, first, inverse = np.unique(cells.joined(axes).values, True, True)
        inputs = ([self._labels[a][code] for code in cells.codes[a, first].tolist()] for a in axes)
        results = encode(read_column("the function's result", list(map(function, *inputs))))
        used, codes = np.unique(results.codes(), return_inverse=True)
        wider = cells._replace(
            codes=np.vstack([cells.codes, codes[inverse]]), shape=(*cells.shape, len(used))
        )
        table = Labelled(wider, [*self._labels, results.labels_of(used)])
        return named_joint(
            table.sorted([len(self.names)]), [*self.names, name], None, self._counted
        )

    def sample(self, n: int, *, rng: Any = 0) -> "pd.DataFrame":
        """Draw `n` rows. `rng` is a seed or a generator; None gives new draws on each call."""
        import pandas as pd

        return pd.DataFrame(dict(zip(self.names, self._draw(n, rng), strict=True)))

    def to_array(self, *, counts: bool = False) -> Array:
        """The dense table of probabilities, or of counts, with one axis a variable."""
        needs = "counts=True" if check_flag("counts", counts) else None
        cells = self._grouped([[axis] for axis in range(len(self.names))], needs)
        return (cells if counts else cells._replace(counts=cells.probabilities())).to_array()

    def entropy(
        self,
        *names: Any,
        base: float = 2,
        estimator: str = "plugin",
        alphabet_size: int | None = None,
    ) -> float:
        """The joint entropy of the named variables, or of all."""
        cells = self._grouped([[a] for a in self._all_or(names)], counts_needed_by(estimator))
        return estimate_entropy(cells, estimator, alphabet_size) / unit(base)

    def conditional_entropy(
        self,
        y: Any = None,
        *,
        given: Any,
        base: float = 2,
        estimator: str = "plugin",
        alphabet_size: Sequence[int] | None = None,
    ) -> float:
        """H(y | given). `y` is all the other variables by default."""
        cells = self._grouped(self._given(y, given), counts_needed_by(estimator))
        return estimate_conditional_entropy(cells, estimator, alphabet_size) / unit(base)

    def mutual_information(
        self,
        x: Any = None,
        y: Any = None,
        *,
        given: Any = None,
        base: float = 2,
        estimator: str = "plugin",
        alphabet_size: Sequence[int] | None = None,
    ) -> float:
        """I(x; y | given). The names are optional where only two variables remain."""
        cells = self._grouped(self._pair(x, y, given), counts_needed_by(estimator))
        return estimate_information(cells, estimator, alphabet_size) / unit(base)


def named_joint(
    table: Labelled, own: Sequence[Hashable], names: Sequence[Hashable] | None, counted: bool
) -> JointDistribution:
    """A joint named by `names` or else by the data's `own` names, with numbers for any None."""
    if names is None:
        names = [axis if name is None else name for axis, name in enumerate(own)]
    elif not is_collection(names) or len(names) != len(own):
        raise ValueError(f"names is {names!r}; pass a list with {len(own)} names, one a variable")
    check_unique("names", list(names))
    return JointDistribution._new(table, list(names), counted)
