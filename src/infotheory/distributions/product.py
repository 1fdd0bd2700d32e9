"""A product of independent factors, stored as those factors."""

import functools
import math
from collections.abc import Hashable, Sequence
from typing import Any, Self

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import generator
from infotheory._base.pickling import Stored
from infotheory.counts.alphabet import Alphabet
from infotheory.counts.contingency import Contingency
from infotheory.distributions.base import Discrete
from infotheory.distributions.joint import JointDistribution
from infotheory.distributions.marginal import Distribution
from infotheory.estimators.discrete import Plugin
from infotheory.estimators.registry import get_estimator

#: Cells up to which a product is shown as a list of them.
_SHOWN_CELLS = 10_000


class Product(JointDistribution):
    """A product of marginals. Its table is built only for a method that has to list the cells."""

    #: Each has one or more of the variables, and none is itself a product.
    factors: list[Distribution | JointDistribution]

    def _state(self) -> dict[str, Any]:
        return {"factors": self.factors, "names": self.names}

    def _stored_as(self) -> type[Stored]:
        return JointDistribution

    def __setstate__(self, factors: Any) -> None:
        """Load a pickle of format 1, whose state was the factors."""
        vars(self).update(vars(product_of(factors)))

    def __len__(self) -> int:
        return math.prod(len(factor.table.counts) for factor in self.factors)

    def __bool__(self) -> bool:
        return True  # without asking len(), which may overflow

    def _in_order(self, by_factor: Sequence[Sequence[Any]]) -> list[Any]:
        """One item for each variable of each factor, rearranged to follow `names`."""
        by_name: dict[Hashable, Any] = {}
        for factor, items in zip(self.factors, by_factor, strict=True):
            by_name.update(zip(factor.names, items, strict=True))
        return [by_name[name] for name in self.names]

    def _alphabets(self) -> Sequence[Alphabet]:
        return self._in_order([factor.table.alphabets for factor in self.factors])

    @functools.cached_property
    def table(self) -> Contingency:  # type: ignore[override]
        check_fits(
            24 * self.__len__() * (len(self.names) + 1),  # len() itself overflows
            "listing the cells of this product",
            "kl_divergence, cross_entropy, entropy, marginal and sample work without listing them",
        )
        codes = np.zeros((0, 1), np.int64)
        p = np.ones(1)
        for factor in self.factors:
            part = factor.table
            codes = np.vstack([codes.repeat(len(part.counts), 1), np.tile(part.codes, len(p))])
            p = np.outer(p, part.probabilities()).ravel()
        listed = [name for factor in self.factors for name in factor.names]
        alphabets = tuple(a for factor in self.factors for a in factor.table.alphabets)
        table = Contingency(codes, p, tuple(a.size for a in alphabets), None, alphabets)
        return table.where(p > 0).marginal([listed.index(name) for name in self.names])

    def _probability(self, codes: Sequence[Any]) -> float:
        code_of = dict(zip(self.names, codes, strict=True))
        return math.prod(
            factor._probability([code_of[name] for name in factor.names]) for factor in self.factors
        )

    def _draw(self, n: int, rng: Any) -> list[Array]:
        shared = generator(rng)
        return self._in_order([factor._draw(n, shared) for factor in self.factors])

    def _display(self) -> tuple[str, list[Any], list[list[Any]]]:
        if self.__len__() <= _SHOWN_CELLS:
            return super()._display()
        rows = [[", ".join(map(str, factor.names)), len(factor)] for factor in self.factors]
        return "Product of marginals", ["variable", "outcomes"], rows

    def _renamed(self, names: Sequence[Hashable]) -> Self:
        new = dict(zip(self.names, names, strict=True))
        factors = [factor._renamed([new[old] for old in factor.names]) for factor in self.factors]
        return product_of(factors, names)  # type: ignore[return-value]

    def _marginal(self, axes: Sequence[int]) -> Distribution | JointDistribution:
        kept = [self.names[axis] for axis in axes]
        parts = []
        for factor in self.factors:
            own = [name for name in kept if name in factor.names]
            if own and isinstance(factor, JointDistribution):
                parts.append(factor.marginal(own))
            elif own:
                parts.append(factor)
        parts.sort(key=lambda part: kept.index(part.names[0]))
        return product_of(parts, kept) if len(parts) > 1 else parts[0]

    def entropy(
        self,
        *names: Any,
        given: Any = None,
        base: float = 2,
        estimator: str = "plugin",
        alphabet_size: int | Sequence[int] | None = None,
    ) -> float:
        chosen = get_estimator(estimator, "entropy", alphabet_size=alphabet_size)
        if given is not None or not isinstance(chosen, Plugin):
            return super().entropy(
                *names, given=given, base=base, estimator=estimator, alphabet_size=alphabet_size
            )
        kept = self._marginal(self._axes(names))
        factors = kept.factors if isinstance(kept, Product) else [kept]
        return math.fsum(factor.entropy(base=base) for factor in factors)


def product_of(parts: Sequence[Discrete], names: Sequence[Hashable] | None = None) -> Product:
    """The joint of independent, named distributions, with its variables in the order of `names`."""
    factors: list[Discrete] = []
    for part in parts:
        factors.extend(part.factors if isinstance(part, Product) else [part])
    if names is None:
        names = [name for part in parts for name in part.names]
    product = Product.__new__(Product)
    vars(product).update(names=tuple(names), is_counted=False, factors=factors)
    return product
