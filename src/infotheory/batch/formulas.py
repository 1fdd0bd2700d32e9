"""The formulas in nats, on the array API standard, with the outcomes along the last axes.

None branches on a value, so each can be traced and compiled. A row that is no distribution gives
NaN. An infinity is replaced before it meets a product, and not after, which keeps gradients finite.
"""

import math
from typing import Any

from infotheory.batch.operands import Tensor, device_of, sum_tolerance

#: A logit this far below the largest has a probability of exactly 0, even in float64.
_NEGLIGIBLE_LOGIT = -800.0


class Rows:
    """Distributions as `masses`, which their `total` normalizes. Reductions keep their axes."""

    masses: Tensor
    total: Tensor
    #: Whether each row is a distribution.
    is_valid: Tensor
    #: The value that marks an impossible outcome.
    impossible: float

    def __init__(self, xp: Any, values: Tensor, axes: tuple[int, ...]) -> None:
        self.xp = xp
        self.axes = axes
        if not xp.isdtype(values.dtype, "real floating"):
            values = xp.astype(values, xp.asarray(0.0).dtype)  # the library's default float
        elif xp.finfo(values.dtype).bits < 32:  # half precision cannot hold a long sum
            values = xp.astype(values, xp.float32)
        self.values = values

    def sum(self, terms: Tensor) -> Tensor:
        return self.xp.sum(terms, axis=self.axes, keepdims=True)

    def logs(self, values: Tensor) -> Tensor:
        """ln p of the values, or of some from each row. An impossible one gets a finite number."""
        raise NotImplementedError

    def entropy(self) -> Tensor:
        raise NotImplementedError


class Probabilities(Rows):
    impossible = 0.0

    def __init__(self, xp: Any, values: Tensor, axes: tuple[int, ...]) -> None:
        super().__init__(xp, values, axes)
        self.masses = self.values
        self.total = self.sum(self.masses)
        tolerance = sum_tolerance(xp, values.dtype, math.prod(values.shape[a] for a in axes))
        least = xp.min(self.masses, axis=axes, keepdims=True)
        self.is_valid = (least >= 0) & (xp.abs(self.total - 1) <= tolerance)

    def logs(self, values: Tensor) -> Tensor:
        return _log_or_zero(self.xp, values) - self.xp.log(self.total)

    def entropy(self) -> Tensor:
        xp = self.xp
        # Adding the least float is quicker than masking the zeros, and changes no term that counts.
        logs = xp.log(self.masses + float(xp.finfo(self.masses.dtype).smallest_normal))
        return xp.log(self.total) - self.sum(self.masses * logs) / self.total


class Logits(Rows):
    impossible = -math.inf

    def __init__(self, xp: Any, values: Tensor, axes: tuple[int, ...]) -> None:
        super().__init__(xp, values, axes)
        self._largest = xp.max(self.values, axis=axes, keepdims=True)
        self.is_valid = xp.isfinite(self._largest)
        floor = xp.full_like(self._largest, _NEGLIGIBLE_LOGIT)
        self._shifted = xp.maximum(self.values - self._largest, floor)
        self.masses = xp.exp(self._shifted)
        self.total = self.sum(self.masses)

    def logs(self, values: Tensor) -> Tensor:
        xp = self.xp
        shifted = xp.where(values > -math.inf, values, self._largest) - self._largest
        # Two finite logits may differ by more than the largest float.
        floor = xp.full_like(self._largest, float(xp.finfo(shifted.dtype).min))
        return xp.maximum(shifted, floor) - xp.log(self.total)

    def entropy(self) -> Tensor:
        return self.xp.log(self.total) - self.sum(self.masses * self._shifted) / self.total


def entropy(p: Rows) -> Tensor:
    return _finished(p.entropy(), p.is_valid, p.xp, math.log(p.values.shape[-1]))


def kl_divergence(p: Rows, q: Rows) -> Tensor:
    divergence = p.sum(p.masses * (p.logs(p.values) - q.logs(q.values))) / p.total
    return _finished(_infinite_off_support(divergence, p, q), p.is_valid & q.is_valid, p.xp)


def cross_entropy(p: Rows, q: Rows) -> Tensor:
    cost = -p.sum(p.masses * q.logs(q.values)) / p.total
    return _finished(_infinite_off_support(cost, p, q), p.is_valid & q.is_valid, p.xp)


def surprisal(labels: Tensor, q: Rows) -> Tensor:
    """−ln q(label). `labels` has a last axis of length 1."""
    xp = q.xp
    labels = xp.astype(labels, xp.asarray(0).dtype)
    is_known = (labels >= 0) & (labels < q.values.shape[-1])
    values, labels = xp.broadcast_arrays(
        q.values, xp.where(is_known, labels, xp.zeros_like(labels))
    )
    picked = xp.take_along_axis(values, labels[..., :1], axis=-1)
    cost = _replaced(xp, -q.logs(picked), picked == q.impossible, math.inf)
    return _finished(cost, is_known & q.is_valid, xp)


def js_divergence(p: Rows, q: Rows) -> Tensor:
    xp = p.xp
    sides = [side.masses / side.total for side in (p, q)]
    log_mixture = _log_or_zero(xp, (sides[0] + sides[1]) / 2)
    from_p, from_q = (p.sum(side * (_log_or_zero(xp, side) - log_mixture)) for side in sides)
    return _finished((from_p + from_q) / 2, p.is_valid & q.is_valid, xp, math.log(2))


def mutual_information(p: Rows) -> Tensor:
    xp = p.xp
    joint = p.masses / p.total
    log_y, log_x = (_log_or_zero(xp, xp.sum(joint, axis=a, keepdims=True)) for a in p.axes)
    information = p.sum(joint * (_log_or_zero(xp, joint) - log_x - log_y))
    return _finished(information, p.is_valid, xp, math.log(min(joint.shape[-2:])))


def _log_or_zero(xp: Any, masses: Tensor) -> Tensor:
    return xp.log(_replaced(xp, masses, masses == 0, 1.0))


def _infinite_off_support(value: Tensor, p: Rows, q: Rows) -> Tensor:
    # The values are compared, since the mass of a finite logit may have underflowed to 0.
    is_uncovered = (p.values != p.impossible) & (q.values == q.impossible)
    return _replaced(p.xp, value, p.xp.any(is_uncovered, axis=p.axes, keepdims=True), math.inf)


def _finished(value: Tensor, is_valid: Tensor, xp: Any, most: float = math.inf) -> Tensor:
    """`value` within the range that rounding may have crossed, and NaN where it is not valid."""
    value = _replaced(xp, value, value <= 0, 0.0)
    value = _replaced(xp, value, value > most, most)
    return _replaced(xp, value, ~is_valid, math.nan)


def _replaced(xp: Any, values: Tensor, where: Tensor, by: float) -> Tensor:
    return xp.where(where, xp.asarray(by, dtype=values.dtype, device=device_of(values)), values)
