"""The distribution of one variable."""

import functools
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.checks import unit
from infotheory.counts.contingency import Contingency
from infotheory.data.frequencies import as_counts, as_probabilities
from infotheory.data.variables import SampleOptions, read_one, read_variables
from infotheory.distributions.base import Discrete, wrap
from infotheory.distributions.from_counts import read_vector
from infotheory.distributions.from_samples import count_samples
from infotheory.estimators.registry import get_estimator


class Distribution(Discrete):
    """An immutable distribution of one discrete variable.

    Build one with `from_samples`, `from_counts` or `from_probabilities`. Indexing by an outcome
    gives its probability, and two are equal if they give each outcome the same one.

    Examples
    --------
    >>> coin = Distribution.from_samples(["heads", "tails", "heads", "heads"])
    >>> coin
    Distribution: 2 outcomes
    outcome  count  probability
    heads        3         0.75
    tails        1         0.25
    >>> coin["tails"], round(coin.entropy(), 4)
    (0.25, 0.8113)
    """

    @classmethod
    def from_samples(
        cls,
        x: Any,
        *,
        weights: Any = None,
        weight_kind: str | None = None,
        missing: str = "raise",
        categorical: bool = False,
        n_jobs: int | None = None,
    ) -> "Distribution":
        """Count samples.

        Parameters
        ----------
        x
            A column of samples. The rows of a 2-D `x` become tuples.
        weights, weight_kind
            One weight a row; and whether each is a ``"frequency"`` or a ``"sampling"`` weight.
        missing
            ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
        categorical
            True says that the values are labels, whatever they look like.
        n_jobs
            Threads for large input. None uses every allowed core.

        Returns
        -------
        Distribution
            With its outcomes sorted, and None for missing.

        Raises
        ------
        ValueError
            If values are missing, or if the samples look like measurements.

        Examples
        --------
        >>> Distribution.from_samples(["b", "a", "b"]).counts
        array([1, 2])
        """
        options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
        table = count_samples(read_variables({"x": x}, None, options))
        if len(table.shape) > 1:
            table = Contingency.from_array(table.counts).labeled([table.outcomes()])
        name = getattr(x, "name", None)
        return wrap(cls, table, [None if name == "" else name], True)

    @classmethod
    def from_counts(cls, c: Any) -> "Distribution":
        """Normalize counts or weights.

        Parameters
        ----------
        c
            A mapping or a Series by outcome, or a sequence whose outcomes are its positions.

        Returns
        -------
        Distribution
            Outcomes with a count of 0 stay in its alphabet.

        Raises
        ------
        ValueError
            If a count is negative or not finite, or all are 0.

        Examples
        --------
        >>> Distribution.from_counts({"heads": 3, "tails": 1})["heads"]
        0.75
        """
        return wrap(cls, read_vector("c", c, as_counts), [None], True)

    @classmethod
    def from_probabilities(cls, p: Any) -> "Distribution":
        """Take probabilities as they are.

        Parameters
        ----------
        p
            A mapping or a Series by outcome, or a sequence whose outcomes are its positions.

        Returns
        -------
        Distribution
            It has no counts, so tests and bias corrections refuse it.

        Raises
        ------
        ValueError
            If a probability is negative, or they do not sum to 1.

        Examples
        --------
        >>> Distribution.from_probabilities([0.5, 0.25, 0.25]).entropy()
        1.5
        """
        return wrap(cls, read_vector("p", p, as_probabilities), [None], False)

    @property
    def name(self) -> Hashable:
        """The variable's name, if it came from a joint or a named column."""
        return self.names[0]

    @property
    def outcomes(self) -> tuple[Any, ...]:
        """The alphabet, in the order of `probabilities` and `counts`."""
        return tuple(self)

    @functools.cached_property
    def probabilities(self) -> Array:
        """The probability of each outcome."""
        return read_only(self._listed().probabilities())

    @property
    def counts(self) -> Array | None:
        """The count of each outcome, or None if it was built from probabilities."""
        return read_only(self.table.to_array()) if self.is_counted else None

    def _listed(self) -> Contingency:
        return self.table._replace(codes=np.arange(len(self))[None], counts=self.table.to_array())

    def __getitem__(self, outcome: Any) -> float:
        code = self._code(0, outcome)
        if code is None:
            raise KeyError(f"{outcome!r} is not in the alphabet; see .outcomes")
        return float(self.probabilities[code])

    def __contains__(self, outcome: Any) -> bool:
        return self._code(0, outcome) is not None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.table.alphabets[0].labels)

    def __len__(self) -> int:
        return self.table.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        # Without this NumPy would iterate, and take the labels for numbers.
        return np.array(self.probabilities, dtype, copy=copy)

    def to_array(self, *, counts: bool = False) -> Array:
        """The probabilities as a new array, which is also what NumPy and SciPy see.

        Parameters
        ----------
        counts
            Whether to give the counts, and not the probabilities.

        Returns
        -------
        numpy.ndarray
            In the order of `outcomes`.

        Raises
        ------
        ValueError
            If there are no counts to give.

        Examples
        --------
        >>> Distribution.from_counts({"a": 3, "b": 1}).to_array()
        array([0.75, 0.25])
        """
        return self._dense(counts)

    def entropy(
        self, *, base: float = 2, estimator: str = "plugin", alphabet_size: int | None = None
    ) -> float:
        """H = −Σ p log p.

        Parameters
        ----------
        base
            The unit: 2 for bits, ``math.e`` for nats.
        estimator
            ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
            ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        alphabet_size
            The number of possible outcomes, for a bias correction.

        Returns
        -------
        float
            The entropy.

        Examples
        --------
        >>> Distribution.from_counts([1, 1]).entropy()
        1.0
        """
        chosen = get_estimator(estimator, "entropy", alphabet_size=alphabet_size)
        return chosen.entropy(read_one(self)) / unit(base)

    def sample(self, n: int, *, rng: Any = 0) -> Array:
        """Draw independent outcomes.

        Parameters
        ----------
        n
            How many.
        rng
            A seed or a generator. None gives new draws on each call.

        Returns
        -------
        numpy.ndarray
            Their labels.

        Examples
        --------
        >>> Distribution.from_counts({7: 1, 8: 0}).sample(3)
        array([7, 7, 7])
        """
        return self._draw(n, rng)[0]
