"""The product of a joint's marginals, stored as those marginals."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import generator
from infotheory._base.pickling import Stored
from infotheory.counts.alphabet import Alphabet
from infotheory.counts.contingency import Contingency
from infotheory.distributions.joint import JointDistribution
from infotheory.distributions.marginal import Distribution
from infotheory.estimators.discrete import Plugin
from infotheory.estimators.registry import get_estimator

#: Cells up to which a product is shown as a list of them.
_SHOWN_CELLS = 10_000


class Product(JointDistribution):
    """A product of marginals. Its table is built only for a method that has to list the cells."""

    factors: list[Distribution]

    def _state(self) -> dict[str, Any]:
        return {"factors": self.factors}

    def _stored_as(self) -> type[Stored]:
        return JointDistribution

    def __setstate__(self, factors: Any) -> None:
        """Load a pickle of format 1, whose state was the factors."""
        vars(self).update(vars(product_of(factors)))

    def __len__(self) -> int:
        return math.prod(len(factor.table.counts) for factor in self.factors)

    def _alphabets(self) -> Sequence[Alphabet]:
        return [factor.table.alphabets[0] for factor in self.factors]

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
        shape = tuple(map(len, self.factors))
        return Contingency(codes, p, shape, None, tuple(self._alphabets())).where(p > 0)

    def _probability(self, codes: Sequence[Any]) -> float:
        pairs = zip(self.factors, codes, strict=True)
        return float(math.prod(factor.probabilities[code] for factor, code in pairs))

    def _draw(self, n: int, rng: Any) -> list[Array]:
        shared = generator(rng)
        return [factor.sample(n, rng=shared) for factor in self.factors]

    def _display(self) -> tuple[str, list[Any], list[list[Any]]]:
        if self.__len__() <= _SHOWN_CELLS:
            return super()._display()
        rows = [[factor.name, len(factor)] for factor in self.factors]
        return "Product of marginals", ["variable", "outcomes"], rows

    def marginal(self, *names: Any) -> Distribution | JointDistribution:
        factors = [self.factors[axis] for axis in self._axes(names or [[]])]
        return product_of(factors) if len(factors) > 1 else factors[0]

    def product_of_marginals(self) -> JointDistribution:
        return self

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
        return math.fsum(self.factors[axis].entropy(base=base) for axis in self._axes(names))


def product_of(factors: Sequence[Any]) -> Product:
    """The joint of independent, named distributions."""
    product = Product.__new__(Product)
    names = tuple(factor.name for factor in factors)
    vars(product).update(names=names, is_counted=False, factors=list(factors))
    return product
