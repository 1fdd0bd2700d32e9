"""The options that table functions share, and their checks."""

import dataclasses
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from infotheory._base.checks import check_choice, check_jobs, generator, is_collection
from infotheory.data.bins import check_bins
from infotheory.data.plan import Overrides
from infotheory.data.weights import WEIGHT_KINDS
from infotheory.estimators.discrete import Chance, Plugin
from infotheory.estimators.registry import ESTIMATORS

#: Takes a name as the user wrote it, and what it is for. Returns the column's own name.
Resolver = Callable[[Any, str], Hashable]

#: The target of a function that has none.
NO_TARGET: Any = object()

#: The estimators that a whole tile can be scored by, and whether each subtracts chance.
TILE_ESTIMATORS = {
    name: kind is Chance
    for kind in (Chance, Plugin)
    for name, estimator in ESTIMATORS.items()
    if type(estimator) is kind
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read a table, as the user passed it."""

    target: Any = NO_TARGET
    given: Any = None
    exclude: Any = None
    weights: Any = None
    weight_kind: str | None = None
    categorical: Any = None
    continuous: Any = None
    bins: Any = None
    n_jobs: int | None = None
    #: Set by the function: how many columns meet in one of its tables. A column of many values
    #: gets about rows^(1 / (dimensions + 2)) bins, so that the cells fill.
    dimensions: int = 1
    #: Set by the function: whether it subtracts chance or tests, so that the rows' number matters.
    needs_size: bool = True
    #: Set by the function: whether it scores the partitions in `Table.depths`.
    nested: bool = False
    #: Set by a function that tests by `Table.shuffles` where a condition needs them.
    shuffle_seed: int | None = None
    #: Set by a function that tests within strata: whether a continuous condition gets √rows bins.
    narrow_given: bool = False

    def __post_init__(self) -> None:
        check_jobs(self.n_jobs)
        if self.weight_kind is not None:
            check_choice("weight_kind", self.weight_kind, WEIGHT_KINDS)
            if self.weights is None:
                raise ValueError(
                    "weight_kind says what weights mean; pass weights, or leave it out"
                )
        if self.target is None:
            raise TypeError("target is None; pass a column's name, or one value a row")

    def overrides(self, resolve: Resolver) -> Overrides:
        categorical = frozenset(
            resolve(name, "categorical column") for name in listed(self.categorical)
        )
        continuous: dict[Hashable, Any] = {
            resolve(name, "continuous column"): None for name in listed(self.continuous)
        }
        usual_bins = None
        if isinstance(self.bins, Mapping):
            for name, own in self.bins.items():
                column = resolve(name, "bins column")
                continuous[column] = own if is_collection(own) else check_bins(own)
        elif self.bins is not None:
            usual_bins = check_bins(self.bins)
        if both := categorical & set(continuous):
            raise ValueError(f"{min(both, key=str)!r} is both categorical and binned; choose one")
        return Overrides(categorical, continuous, usual_bins, self.dimensions, self.nested)


def listed(names: Any) -> list[Any]:
    """None, one name or several, as a list."""
    if names is None:
        return []
    return list(names) if is_collection(names) else [names]


def subtracts_chance(estimator: str) -> bool:
    """Check `estimator`, and say whether it subtracts the mean under shuffling."""
    check_choice("estimator", estimator, TILE_ESTIMATORS)
    return TILE_ESTIMATORS[estimator]


def one_seed(rng: Any) -> int:
    """A seed that every test can start from, whichever thread runs it and when."""
    if type(rng) is int and rng >= 0:
        return rng
    return int(generator(rng).integers(2**63))
