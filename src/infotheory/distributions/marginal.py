"""The distribution of one variable."""

import functools
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, read_only
from infotheory._base.checks import unit
from infotheory.counts.contingency import Contingency
from infotheory.counts.samples import Labelled, tabulate
from infotheory.data.frequencies import as_counts, as_probabilities
from infotheory.distributions.base import Discrete, counts_needed_by
from infotheory.distributions.tables import read_vector
from infotheory.estimators.decomposition import estimate_entropy


class Distribution(Discrete):
    """An immutable distribution of one discrete variable.

    Two are equal if they give each outcome the same probability.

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
    def from_samples(cls, x: Any, *, weights: Any = None, missing: str = "raise") -> "Distribution":
        """Count samples. The rows of a 2-D `x` become tuples; outcomes are sorted.

        `missing` is ``"raise"``, ``"drop"`` or ``"category"``, whose outcome is None.
        """
        counted, _ = tabulate({"x": x}, weights, missing, declared=True)
        table = counted.labelled().sorted()
        if len(table.labels) > 1:
            pairs = zip(table.labels, table.cells.codes.tolist(), strict=True)
            rows = zip(*([labels[code] for code in codes] for labels, codes in pairs), strict=True)
            table = Labelled(Contingency.from_array(table.cells.counts), [list(rows)])
        name = getattr(x, "name", None)
        return cls._new(table, [None if name == "" else name], True)

    @classmethod
    def from_counts(cls, c: Any) -> "Distribution":
        """From counts or weights: a sequence, a mapping or a Series. Zeros stay in the alphabet."""
        return cls._new(read_vector("c", c, as_counts), [None], True)

    @classmethod
    def from_probabilities(cls, p: Any) -> "Distribution":
        """From probabilities that sum to 1: a sequence, a mapping or a Series."""
        return cls._new(read_vector("p", p, as_probabilities), [None], False)

    @property
    def name(self) -> Hashable:
        """The variable's name, if it came from a joint or a named column."""
        return self.names[0]

    @property
    def outcomes(self) -> tuple[Any, ...]:
        """The alphabet, in the order of `probabilities` and `counts`."""
        return tuple(self._labels[0])

    @functools.cached_property
    def probabilities(self) -> Array:
        """The probability of each outcome."""
        return read_only(self._listed().probabilities())

    @property
    def counts(self) -> Array | None:
        """The count of each outcome, or None if it was built from probabilities."""
        return read_only(self._cells.to_array()) if self._counted else None

    def _listed(self) -> Contingency:
        return self._cells._replace(codes=np.arange(len(self))[None], counts=self._cells.to_array())

    def __getitem__(self, outcome: Any) -> float:
        code = self._code(0, outcome)
        if code is None:
            raise KeyError(f"{outcome!r} is not in the alphabet; see .outcomes")
        return float(self.probabilities[code])

    def __contains__(self, outcome: Any) -> bool:
        return self._code(0, outcome) is not None

    def __iter__(self) -> Iterator[Any]:
        return iter(self._labels[0])

    def __len__(self) -> int:
        return len(self._labels[0])

    def entropy(
        self, *, base: float = 2, estimator: str = "plugin", alphabet_size: int | None = None
    ) -> float:
        """H = −Σ p log p. The options are those of `infotheory.entropy`."""
        cells = self._grouped([[0]], counts_needed_by(estimator))
        return estimate_entropy(cells, estimator, alphabet_size) / unit(base)

    def sample(self, n: int, *, rng: Any = 0) -> Array:
        """Draw `n` outcomes. `rng` is a seed or a generator; None gives new draws on each call."""
        return self._draw(n, rng)[0]
