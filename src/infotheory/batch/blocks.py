"""NumPy works out each step in full before the next, so it is given blocks that fit the cache."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_count, thread_map

#: Values in a block: its temporaries stay in cache, and each step outlasts a handover of the GIL.
BLOCK = 2**16
#: Values that all threads may work on at once. At ten float64 temporaries each, that is 42 MB.
_MOST_IN_PROGRESS = 2**19

Block = tuple[slice, ...]


def by_block(
    formula: Callable[..., Array],
    arrays: Sequence[Array],
    batch: tuple[int, ...],
    outcome_axes: int,
    n_jobs: int | None,
) -> Array:
    """`formula` of arrays whose first axes broadcast to `batch`, a few whole rows at a time."""
    dimensions = len(batch) + outcome_axes
    arrays = [array[(None,) * (dimensions - array.ndim)] for array in arrays]
    row_size = math.prod(arrays[-1].shape[len(batch) :])

    def of_block(block: Block) -> Array:
        parts = [_laid_out(_part(array, block), len(batch)) for array in arrays]
        with np.errstate(all="ignore"):  # a row that is no distribution is reported afterwards
            return formula(*parts)

    first, *others = blocks = _blocks(batch, max(1, BLOCK // row_size))
    values = of_block(first)
    if len(blocks) == 1:
        return values
    result = np.empty(batch, values.dtype)
    result[first] = values

    def fill(block: Block) -> None:
        result[block] = of_block(block)

    most_threads = max(1, _MOST_IN_PROGRESS // max(BLOCK, row_size))
    thread_map(fill, others, min(thread_count(n_jobs), most_threads))
    return result


def _blocks(batch: tuple[int, ...], rows: int) -> list[Block]:
    """Boxes of at most `rows` rows that cover `batch`, taking the last axes whole if they fit."""
    if math.prod(batch) <= rows:
        return [()]
    by_axis = []
    for size in reversed(batch):
        step = min(size, rows)
        by_axis.append([slice(start, start + step) for start in range(0, size, step)])
        rows //= step
    return list(itertools.product(*reversed(by_axis)))


def _part(array: Array, block: Block) -> Array:
    """The block of an array. An axis that broadcasts stays at length 1, and is worked on once."""
    pairs = zip(block, array.shape, strict=False)
    return array[tuple(slice(None) if size == 1 else part for part, size in pairs)]


def _laid_out(part: Array, batch_axes: int) -> Array:
    """The same values with their longer side adjacent in memory, where NumPy's loops are quick."""
    if math.prod(part.shape[:batch_axes]) > math.prod(part.shape[batch_axes:]):
        order = [*range(batch_axes, part.ndim), *range(batch_axes)]
        return np.ascontiguousarray(part.transpose(order)).transpose(np.argsort(order))
    return np.ascontiguousarray(part)
