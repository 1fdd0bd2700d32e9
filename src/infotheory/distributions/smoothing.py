"""Additive smoothing of a table of counts."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import check_fits
from infotheory._base.checks import is_collection, position
from infotheory.counts.contingency import Contingency
from infotheory.distributions.from_counts import checked_labels


def smoothed_table(
    table: Contingency, names: Sequence[Any], alpha: float, outcomes: Any
) -> Contingency:
    """The probabilities once `alpha` is added to every cell, those of new `outcomes` included."""
    labels = [list(alphabet.labels) for alphabet in table.alphabets]
    for axis, added in _by_axis(names, outcomes).items():
        if not is_collection(added):
            raise TypeError(f"outcomes has {added!r} for a variable; pass a list of its labels")
        labels[axis] = list(dict.fromkeys([*labels[axis], *checked_labels("outcomes", [*added])]))
    shape = tuple(map(len, labels))
    check_fits(
        24 * math.prod(shape) * (len(shape) + 1),
        "smoothing, which fills every cell,",
        "smooth a marginal of fewer variables",
    )
    # Both terms are scaled first, so that no sum overflows.
    scale = max(alpha, table.total)
    masses = np.full(shape, alpha / scale)
    masses[tuple(table.codes)] += np.asarray(table.counts / scale, float)
    return Contingency.from_array(masses / masses.sum()).labeled(labels)


def _by_axis(names: Sequence[Any], outcomes: Any) -> dict[int, Any]:
    if outcomes is None:
        return {}
    if isinstance(outcomes, Mapping):
        return {position("variable", name, names): added for name, added in outcomes.items()}
    if len(names) > 1:
        raise TypeError(
            f"outcomes is of type {type(outcomes).__name__}; for a joint, pass a mapping from "
            "names to lists of labels, such as another joint's alphabets"
        )
    return {0: outcomes}
