"""The rows that each tree of a cross-validation is grown on, and those that it is scored on."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, generator
from infotheory.trees.growing import Training
from infotheory.trees.layout import RANK_SHIFT, ROW

#: Amounts are dealt within this many quantile bins, so that each fold has some of every size.
_STRATA = 5


class Division(NamedTuple):
    """A mask of the training rows to grow on, and the numbers of those that are held out."""

    seen: Array
    held: Array


def dealt(training: Training, folds: int, rng: Any) -> list[Division]:
    """Folds that are stratified by class, or by size of amount. A single row has none."""
    folds = min(check_integer("cv", folds, 2), len(training.y))
    if folds == 1:
        return []
    assigned = _deal(training, folds, rng)
    return [Division(assigned != fold, np.flatnonzero(assigned == fold)) for fold in range(folds)]


def from_splits(training: Training, splits: Iterable[Any], rows: int) -> list[Division]:
    """The user's pairs of training and test rows, which count all `rows`, even weightless ones."""
    kept = slice(None) if training.kept is None else training.kept
    divisions = []
    for split in splits:
        try:
            train, test = split
        except (TypeError, ValueError):
            raise ValueError(
                "cv holds something that is no pair; pass pairs of training and test rows"
            ) from None
        seen = _as_mask(train, rows)[kept]
        held = np.flatnonzero(_as_mask(test, rows)[kept])
        if not seen.any() or not len(held):
            raise ValueError(
                "cv has a split with no training rows, or no test rows, of any weight; give every "
                "split some of both"
            )
        divisions.append(Division(seen, held))
    if not divisions:
        raise ValueError("cv has no splits; pass a splitter or a list, as a generator is used up")
    return divisions


def _as_mask(chosen: Any, rows: int) -> Array:
    positions = np.asarray(chosen)
    if positions.dtype == bool and positions.shape == (rows,):
        return positions
    mask = np.zeros(rows, bool)
    if not positions.size:
        return mask
    are_positions = positions.ndim == 1 and positions.dtype.kind in "iu"
    if not are_positions or not 0 <= positions.min() <= positions.max() < rows:
        raise ValueError(f"cv names rows that X lacks; pass positions from 0 to {rows - 1}")
    mask[positions] = True
    if np.count_nonzero(mask) < len(positions):
        raise ValueError("cv has a row twice on one side of a split; name each row once")
    return mask


def size_strata(amounts: Array) -> Array:
    """The quantile bin of each amount."""
    return np.asarray(np.sort(amounts).searchsorted(amounts) * _STRATA // len(amounts))


def _deal(training: Training, folds: int, rng: Any) -> Array:
    """Each row's fold.

    Rows are shuffled by a hash of their values, so the order of rows and columns does not matter.
    """
    if training.has_amounts:
        y = np.unique(training.y, return_inverse=True)[1].astype(np.uint64)
        strata = size_strata(training.y)
    else:
        y = strata = training.y.astype(np.uint64)
    seed = generator(rng).integers(2**63, dtype=np.uint64)
    hashes = np.zeros(len(y), np.uint64)
    ranks = np.empty(len(y), np.uint64)
    for column in training.ranked.entries:
        ranks[column & ROW] = column >> RANK_SHIFT
        cells = _scrambled((ranks << np.uint64(RANK_SHIFT)) + y + seed)
        hashes += _scrambled(cells + cells.sum())  # the sum tells this column from the others
    keys = [hashes, strata] if training.weights is None else [training.weights, hashes, strata]
    assigned = np.empty(len(y), np.int64)
    assigned[np.lexsort(keys)] = np.arange(len(y)) % folds
    return assigned


def _scrambled(values: Array) -> Array:
    """Two rounds of Fibonacci hashing, which multiplies by 2**64 over the golden ratio."""
    for _ in range(2):
        values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return values
