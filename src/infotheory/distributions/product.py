"""The product of a joint's marginals, stored as those marginals."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_text, generator
from infotheory.counts.contingency import Contingency
from infotheory.distributions.joint import JointDistribution
from infotheory.distributions.marginal import Distribution


class Product(JointDistribution):
    """A product of marginals. Its cells are built only for a method that has to list them."""

    _factors: list[Distribution]

    @classmethod
    def _of(cls, factors: list[Distribution]) -> "Product":
        self = cls.__new__(cls)
        self.__setstate__(factors)
        return self

    def __getstate__(self) -> Any:
        return self._factors

    def __setstate__(self, factors: Any) -> None:
        names, labels = tuple(f.name for f in factors), tuple(f._labels[0] for f in factors)
        vars(self).update(names=names, _labels=labels, _counted=False, _factors=factors)

    def __len__(self) -> int:
        return math.prod(len(factor._cells.counts) for factor in self._factors)

    @functools.cached_property
    def _cells(self) -> Contingency:  # type: ignore[override]
        check_fits(
            24 * self.__len__() * (len(self.names) + 1),
            "listing the cells of this product",
            "kl_divergence, cross_entropy, entropy, marginal and sample work without listing them",
        )
        parts = [factor._cells for factor in self._factors]
        codes, p = np.zeros((0, 1), np.int64), np.ones(1)
        for part in parts:
            codes = np.vstack([codes.repeat(len(part.counts), 1), np.tile(part.codes, len(p))])
            p = np.outer(p, part.probabilities()).ravel()
        return Contingency(codes, p, tuple(part.shape[0] for part in parts), None).where(p > 0)

    def _probability(self, codes: Sequence[Any]) -> float:
        pairs = zip(self._factors, codes, strict=True)
        return float(math.prod(factor.probabilities[code] for factor, code in pairs))

    def _draw(self, n: int, rng: Any) -> list[Array]:
        shared = generator(rng)
        return [factor.sample(n, rng=shared) for factor in self._factors]

    def _display(self) -> tuple[str, list[Any], list[list[Any]]]:
        if self.__len__() <= 10_000:
            return super()._display()
        rows = [[factor.name, len(factor)] for factor in self._factors]
        return "Product of marginals", ["variable", "outcomes"], rows

    def marginal(self, *names: Any) -> Any:
        factors = [self._factors[axis] for axis in self._all_or(names or [[]])]
        return self._of(factors) if len(factors) > 1 else factors[0]

    def product_of_marginals(self) -> "JointDistribution":
        return self

    def entropy(
        self,
        *names: Any,
        base: float = 2,
        estimator: str = "plugin",
        alphabet_size: int | None = None,
    ) -> float:
        if check_text("estimator", estimator) != "plugin" or alphabet_size is not None:
            return super().entropy(
                *names, base=base, estimator=estimator, alphabet_size=alphabet_size
            )
        return math.fsum(self._factors[axis].entropy(base=base) for axis in self._all_or(names))
