"""What an estimator is: a name, its options, and the measures that it offers, all in nats."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar, NamedTuple, Self, TypeAlias

from infotheory._base.arrays import Array
from infotheory.data.variables import Variables

#: The fewest rows that "auto" can divide into some to choose on and others to estimate from.
FEWEST_ROWS = 12

#: Multiples of entropies, each conditional on what is given: the factor, and which variables.
Terms: TypeAlias = Iterable[tuple[int, frozenset[int]]]
#: A measure of many variables as such a sum, from their number.
Formula: TypeAlias = Callable[[int], Terms]


class NoEstimateError(ValueError):
    """The input is valid, but too small or too degenerate for this estimator."""


class Shares(NamedTuple):
    """H(X), H(Y) and I(X; Y), each conditional on anything given."""

    first: float
    second: float
    shared: float


class Estimate(NamedTuple):
    """An information, and how it was reached."""

    value: float
    method: str
    #: The rows that it stands on, or None for probabilities.
    rows: int | None = None
    #: For each column of numbers that was read as labels, which of its values were.
    labels: Mapping[str, str] = {}


@dataclasses.dataclass(frozen=True)
class Estimator:
    """A way from variables to measures. A subclass overrides the measures that it offers.

    Every measure takes `Variables`, and is conditional on whatever they give.
    """

    name: str
    #: The fields that users may set through `get_estimator`.
    options: tuple[str, ...] = dataclasses.field(default=(), kw_only=True)
    #: Whether it counts labels. Any other may read numbers as amounts.
    is_discrete: ClassVar[bool] = True

    def offers(self, measure: str) -> bool:
        return getattr(type(self), measure) is not getattr(Estimator, measure)

    def at_times(self, times: Array, trials: Array | None = None) -> Self:
        """The estimator for rows with these steps in these trials, which `theiler` needs."""
        return self

    def entropy(self, variables: Variables) -> float:
        """H(all the variables together | given)."""
        raise NotImplementedError

    def mutual_information(self, variables: Variables) -> float:
        """I(first; second | given)."""
        raise NotImplementedError

    def explained_information(self, variables: Variables) -> Estimate:
        """`mutual_information` with its choices, from an estimator that makes any."""
        raise NotImplementedError

    def shares(self, variables: Variables) -> Shares:
        """The information of two variables with the entropies that bound it."""
        raise NotImplementedError

    def distance(self, variables: Variables) -> float:
        """H(first | second, given) + H(second | first, given)."""
        raise NotImplementedError

    def entropy_sum(self, variables: Variables, formula: Formula) -> float:
        """A signed sum of joint entropies, such as the total correlation."""
        raise NotImplementedError

    def local_entropy(self, variables: Variables) -> Array:
        """Each row's term of `entropy`, or NaN for a row that is left out."""
        raise NotImplementedError

    def local_mutual_information(self, variables: Variables) -> Array:
        """Each row's term of `mutual_information`, or NaN for a row that is left out."""
        raise NotImplementedError
