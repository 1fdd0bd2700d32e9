"""The distribution of many named variables."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.checks import check_unique, is_collection, position, unit
from infotheory.counts.alphabet import Alphabet
from infotheory.counts.contingency import Contingency
from infotheory.data.columns import read_column
from infotheory.data.encoding import sorted_codes
from infotheory.data.frequencies import as_counts, as_probabilities
from infotheory.data.names import positions
from infotheory.data.variables import SampleOptions, read_one, read_pair
from infotheory.distributions.base import Discrete, wrap
from infotheory.distributions.channels import dense_pair, outcome_index
from infotheory.distributions.from_counts import read_grid
from infotheory.distributions.from_samples import count_samples, read_rows
from infotheory.distributions.marginal import Distribution
from infotheory.estimators.registry import get_estimator

if TYPE_CHECKING:
    import pandas as pd


class JointDistribution(Discrete):
    """An immutable, sparse distribution of named discrete variables.

    Build one with `from_samples`, `from_counts` or `from_probabilities`. Variables without names
    are numbered from 0. Wherever a method takes a variable, a list of names is one grouped
    variable. Two joints are equal if they give each outcome the same probability, in whatever
    order they list variables and labels.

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
        weight_kind: str | None = None,
        missing: str = "raise",
        categorical: bool = False,
        n_jobs: int | None = None,
    ) -> "JointDistribution":
        """Count the rows of a table.

        Parameters
        ----------
        data
            A frame, a mapping of columns, a 2-D array, a path, a `File` or a Dask frame.
        columns
            The names of the columns to use. By default, all.
        names
            New names for the variables.
        weights, weight_kind
            One weight a row, or a column's name; and whether each is a ``"frequency"`` or a
            ``"sampling"`` weight.
        missing
            ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
        categorical
            True says that the values are labels, whatever they look like.
        n_jobs
            Threads for large input. None uses every allowed core.

        Returns
        -------
        JointDistribution
            With its labels sorted, and None for missing.

        Raises
        ------
        ValueError
            If values are missing, or if a column looks like a measurement.

        Examples
        --------
        >>> JointDistribution.from_samples({"sky": ["sun", "fog"], "dry": [1, 0]})["sun", 1]
        0.5
        """
        options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
        variables = read_rows(data, columns, options)
        return named_joint(count_samples(variables), variables.names or (), names, True)

    @classmethod
    def from_counts(
        cls, table: Any, *, names: Sequence[Hashable] | None = None
    ) -> "JointDistribution":
        """Normalize a table of counts or weights.

        Parameters
        ----------
        table
            An N-d array, a crosstab, a sparse matrix, or a mapping or Series keyed by tuples.
        names
            A name for each variable. By default, the table's own, or else numbers.

        Returns
        -------
        JointDistribution
            Labels with a count of 0 stay in its alphabets.

        Raises
        ------
        ValueError
            If a count is negative or not finite, or all are 0.

        Examples
        --------
        >>> JointDistribution.from_counts([[3, 0], [0, 1]])[0, 0]
        0.75
        """
        return named_joint(*read_grid("table", table, as_counts), names, True)

    @classmethod
    def from_probabilities(
        cls, table: Any, *, names: Sequence[Hashable] | None = None
    ) -> "JointDistribution":
        """Take a table of probabilities as it is.

        Parameters
        ----------
        table
            An N-d array, a crosstab, a sparse matrix, or a mapping or Series keyed by tuples.
        names
            A name for each variable. By default, the table's own, or else numbers.

        Returns
        -------
        JointDistribution
            It has no counts, so tests and bias corrections refuse it.

        Raises
        ------
        ValueError
            If a probability is negative, or they do not sum to 1.

        Examples
        --------
        >>> JointDistribution.from_probabilities({(0, 0): 0.5, (1, 1): 0.5}).mutual_information()
        1.0
        """
        return named_joint(*read_grid("table", table, as_probabilities), names, False)

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        if "factors" in state:
            from infotheory.distributions.product import product_of

            return product_of(state["factors"], state.get("names"))  # type: ignore[return-value]
        return super()._from_state(state)

    @property
    def alphabets(self) -> dict[Hashable, tuple[Any, ...]]:
        """Each variable's labels, in the order of the axes of `to_array`."""
        pairs = zip(self.names, self._alphabets(), strict=True)
        return {name: tuple(alphabet.labels) for name, alphabet in pairs}

    @property
    def outcomes(self) -> tuple[tuple[Any, ...], ...]:
        """The outcomes that occur, in the order of `probabilities` and `counts`."""
        return tuple(self.table.outcomes())

    @property
    def probabilities(self) -> Array:
        """The probability of each outcome that occurs."""
        return read_only(self.table.probabilities())

    @property
    def counts(self) -> Array | None:
        """The count of each outcome that occurs, or None if it was built from probabilities."""
        return self.table.counts if self.is_counted else None

    def __len__(self) -> int:
        return len(self.table.counts)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.outcomes)

    def __getitem__(self, outcome: tuple[Any, ...]) -> float:
        if isinstance(outcome, tuple) and len(outcome) == len(self.names):
            codes = [self._code(axis, label) for axis, label in enumerate(outcome)]
            if None not in codes:
                return self._probability(codes)
        raise KeyError(f"{outcome!r} is not a label for each of {list(self.names)}")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        # Without this NumPy would iterate, and take the labels for numbers.
        raise TypeError(
            "a joint is no array; pass its to_array() for the dense table, or its probabilities "
            "for those of the outcomes that occur"
        )

    def _axes(self, variables: Sequence[Any]) -> list[int]:
        """The axes of these names or lists of names, each once; or all, if there are none."""
        axes = [axis for name in variables for axis in positions("variable", name, self.names)]
        return list(dict.fromkeys(axes or range(len(self.names))))

    def _part(self, table: Contingency, axes: Sequence[int]) -> "Distribution | JointDistribution":
        kind = Distribution if len(axes) == 1 else JointDistribution
        names = [self.names[axis] for axis in axes]
        return wrap(kind, table.marginal(axes), names, self.is_counted)  # type: ignore[return-value]

    def marginal(self, *names: Any) -> "Distribution | JointDistribution":
        """The distribution of some variables, with the others summed out.

        Parameters
        ----------
        *names
            The variables to keep, in the order wanted.

        Returns
        -------
        Distribution or JointDistribution
            A `Distribution` if one variable is kept.

        Examples
        --------
        >>> JointDistribution.from_counts([[1, 2], [3, 4]], names=["x", "y"]).marginal("y").counts
        array([4, 6])
        """
        return self._marginal(self._axes(names or [[]]))

    def _marginal(self, axes: Sequence[int]) -> "Distribution | JointDistribution":
        return self._part(self.table, axes)

    def condition(
        self, values: Mapping[Hashable, Any] | None = None, /, **named: Hashable
    ) -> "Distribution | JointDistribution":
        """The distribution of the other variables where these take the given values.

        Parameters
        ----------
        values, **named
            A label for each variable to hold: as a mapping, or as keywords.

        Returns
        -------
        Distribution or JointDistribution
            A `Distribution` if one variable is left.

        Raises
        ------
        ValueError
            If those values have probability 0, or no variable is left.

        Examples
        --------
        >>> JointDistribution.from_counts([[1, 2], [3, 4]], names=["x", "y"]).condition(x=1).counts
        array([3, 4])
        """
        if not isinstance(values, Mapping | None) or not (values or named):
            raise TypeError("say which values to hold: condition(x=1) or condition({'x': 1})")
        held: dict[Any, Any] = dict(values or {}) | named
        keep = np.ones(len(self), bool)
        for name, label in held.items():
            axis = position("variable", name, self.names)
            code = self._code(axis, label)
            if code is None:  # `position` raises, and suggests the nearest label
                code = position(f"the label of {name!r},", label, self._alphabets()[axis].labels)
            keep &= self.table.codes[axis] == code
        rest = [axis for axis, name in enumerate(self.names) if name not in held]
        if not rest:
            raise ValueError("no variable is left; use joint[outcome] for one probability")
        if not keep.any():
            raise ValueError(f"{held} has probability 0; condition on values that occur together")
        return self._part(self.table.where(keep), rest)

    def conditional(self, y: Any, *, given: Any = None) -> "pd.DataFrame":
        """p(y | x) = p(x, y) / p(x): the channel from some variables to others.

        Parameters
        ----------
        y
            The name or names of the output.
        given
            The name or names of the input. By default, all the other variables.

        Returns
        -------
        pandas.DataFrame
            One row for each input that occurs, which sums to 1, and one column for each output
            that does. `extend` and `channel_capacity` take it.

        Raises
        ------
        ValueError
            If nothing is given, or the frame would not fit in memory.

        Examples
        --------
        >>> JointDistribution.from_counts([[3, 1], [0, 2]], names=["x", "y"]).conditional("y")
        y     0     1
        x
        0  0.75  0.25
        1  0.00  1.00
        """
        import pandas as pd

        outputs = self._axes([y])
        inputs = [axis for axis in range(len(self.names)) if axis not in outputs]
        if given is not None:
            inputs = positions("given", given, self.names)
        if not inputs:
            raise ValueError("no variable is given; name one in given, or use marginal")
        joint = dense_pair(self.table, inputs, outputs)
        index, columns = (
            outcome_index(self.table.marginal(axes), [self.names[axis] for axis in axes])
            for axes in (inputs, outputs)
        )
        return pd.DataFrame(joint / joint.sum(axis=1, keepdims=True), index, columns)

    def product_of_marginals(self, *, groups: Sequence[Any] | None = None) -> "JointDistribution":
        """The joint that the variables would have if they, or groups of them, were independent.

        Parameters
        ----------
        groups
            Lists of names, each of which keeps its own joint. A variable in none stands alone.

        Returns
        -------
        JointDistribution
            It stores only the marginals, so it may have any number of cells.

        Raises
        ------
        ValueError
            If a variable is in two groups.

        Examples
        --------
        >>> JointDistribution.from_counts([[1, 0], [0, 1]]).product_of_marginals()[0, 1]
        0.25
        """
        from infotheory.distributions.product import product_of

        listed = [self._axes([group]) for group in ([] if groups is None else check_groups(groups))]
        grouped = [axis for axes in listed for axis in axes]
        check_unique("groups", [self.names[axis] for axis in grouped])
        listed += [[axis] for axis in range(len(self.names)) if axis not in grouped]
        return product_of([self._marginal(axes) for axes in listed], self.names)

    def derive(
        self, name: Hashable, function: Callable[..., Any], *, of: Any = None
    ) -> "JointDistribution":
        """Add a variable that is a function of others.

        Parameters
        ----------
        name
            The new variable's name.
        function
            It takes one label for each of `of`, and returns a label.
        of
            The names of its arguments. By default, all the variables.

        Returns
        -------
        JointDistribution
            With the new variable last.

        Examples
        --------
        >>> bits = JointDistribution.from_counts([[1, 1], [1, 1]], names=["a", "b"])
        >>> xor = bits.derive("c", lambda a, b: a ^ b)
        >>> xor.mutual_information("a", "c"), xor.mutual_information(["a", "b"], "c")
        (0.0, 1.0)
        """
        if not callable(function):
            raise TypeError(f"function is {function!r}; pass a function of the labels")
        axes = self._axes([] if of is None else [of])
        table = self.table
        _, input_of_cell = np.unique(table.joined(axes).values, return_inverse=True)
        results = [function(*labels) for labels in table.marginal(axes).outcomes()]
        codes, labels = sorted_codes(read_column("the function's result", results))
        wider = table._replace(
            codes=np.vstack([table.codes, codes[input_of_cell]]),
            shape=(*table.shape, len(labels)),
            alphabets=(*table.alphabets, Alphabet(labels)),
        )
        return named_joint(wider, [*self.names, name], None, self.is_counted)

    def sample(self, n: int, *, rng: Any = 0) -> "pd.DataFrame":
        """Draw independent rows.

        Parameters
        ----------
        n
            How many.
        rng
            A seed or a generator. None gives new draws on each call.

        Returns
        -------
        pandas.DataFrame
            One column a variable.

        Examples
        --------
        >>> JointDistribution.from_counts([[1, 0], [0, 1]]).sample(100).shape
        (100, 2)
        """
        import pandas as pd

        return pd.DataFrame(dict(zip(self.names, self._draw(n, rng), strict=True)))

    def to_array(self, *, counts: bool = False) -> Array:
        """The dense table.

        Parameters
        ----------
        counts
            Whether to give the counts, and not the probabilities.

        Returns
        -------
        numpy.ndarray
            One axis a variable, in the order of `alphabets`.

        Raises
        ------
        ValueError
            If it would not fit in memory, or there are no counts to give.

        Examples
        --------
        >>> JointDistribution.from_counts([[3, 1]]).to_array()
        array([[0.75, 0.25]])
        """
        return self._dense(counts)

    def entropy(
        self,
        *names: Any,
        given: Any = None,
        base: float = 2,
        estimator: str = "plugin",
        alphabet_size: int | Sequence[int] | None = None,
    ) -> float:
        """H(X, Y, ...) = −Σ p log p, the joint entropy of some variables.

        Parameters
        ----------
        *names
            The variables. By default, all that are not `given`.
        given
            Names to condition on.
        base
            The unit: 2 for bits, ``math.e`` for nats.
        estimator
            ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
            ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        alphabet_size
            The number of possible outcomes, for a bias correction. With `given`, one
            number for the variables and one for what is given.

        Returns
        -------
        float
            The entropy.

        Examples
        --------
        >>> JointDistribution.from_counts([[1, 1], [1, 1]], names=["x", "y"]).entropy("x")
        1.0
        """
        chosen = get_estimator(estimator, "entropy", alphabet_size=alphabet_size)
        return chosen.entropy(read_one(self, names, given)) / unit(base)

    def conditional_entropy(
        self,
        y: Any = None,
        *,
        given: Any,
        base: float = 2,
        estimator: str = "plugin",
        alphabet_size: Sequence[int] | None = None,
    ) -> float:
        """H(Y | X) = Σ p(x) H(Y | X = x).

        Parameters
        ----------
        y
            A name or a list of names. By default, all the variables that are not `given`.
        given
            The name or names of X.
        base
            The unit: 2 for bits, ``math.e`` for nats.
        estimator
            ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
            ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        alphabet_size
            The numbers of possible outcomes of Y and of X, for a bias correction.

        Returns
        -------
        float
            The entropy that is left in Y once X is known.

        Examples
        --------
        >>> JointDistribution.from_counts([[1, 1], [0, 2]]).conditional_entropy(given=0)
        0.5
        """
        names = [] if y is None else [y]
        return self.entropy(
            *names, given=given, base=base, estimator=estimator, alphabet_size=alphabet_size
        )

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
        """I(X; Y) = Σ p(x,y) log [p(x,y) / (p(x) p(y))], or I(X; Y | Z).

        Parameters
        ----------
        x, y
            Each a name or a list of names. They are optional where only two variables remain.
        given
            The name or names of Z.
        base
            The unit: 2 for bits, ``math.e`` for nats.
        estimator
            ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
            ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
            ``"chance"`` subtracts the mean under shuffling.
        alphabet_size
            The numbers of possible outcomes of X, Y and any Z, for a bias correction.

        Returns
        -------
        float
            The mutual information.

        Examples
        --------
        >>> JointDistribution.from_counts([[1, 0], [0, 1]]).mutual_information()
        1.0
        """
        chosen = get_estimator(estimator, alphabet_size=alphabet_size)
        return chosen.mutual_information(read_pair(self, x, y, given)) / unit(base)


def check_groups(groups: Any, name: str = "groups") -> list[Any]:
    """An option that lists variables, each a name or a list of names."""
    if not isinstance(groups, list | tuple) or not groups:
        raise ValueError(f"{name} is {groups!r}; pass a list of names or of lists of names")
    return list(groups)


def check_joint(joint: Any) -> None:
    if not isinstance(joint, JointDistribution):
        raise TypeError(
            f"joint is of type {type(joint).__name__}; pass a JointDistribution, built with "
            "from_samples, from_counts or from_probabilities"
        )


def named_joint(
    table: Contingency, own: Sequence[Hashable], names: Sequence[Hashable] | None, is_counted: bool
) -> JointDistribution:
    """A joint named by `names` or else by the data's `own` names, with numbers for any None."""
    if names is None:
        names = [axis if name is None else name for axis, name in enumerate(own)]
    elif not is_collection(names) or len(names) != len(own):
        raise ValueError(f"names is {names!r}; pass a list with {len(own)} names, one a variable")
    check_unique("names", list(names))
    return wrap(JointDistribution, table, list(names), is_counted)
