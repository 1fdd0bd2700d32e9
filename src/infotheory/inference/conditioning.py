"""Two defenses against a confounder: take out what it predicts, and shuffle only among its like.

Either alone finds links that are not there. A regression leaves behind what it failed to fit, and
a spread that varies with the condition. Shuffling among neighbors (Runge, 2018) fails wherever a
variable changes quickly from one neighbor to the next. Residuals change slowly, and neighbors
share what the fit missed, so shuffling residuals among neighbors holds where neither would.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.copula import normal_scores
from infotheory.estimators.sample import Sample, class_rows
from infotheory.inference.regression import (
    linear_indexes,
    orthonormal,
    regression_terms,
    standardized,
)

#: Rows are shuffled in blocks of at least this many neighbors, and under twice as many. Larger
#: blocks gain a little power, and mix rows whose conditions differ more.
_BLOCK_ROWS = 4
#: How much more a difference counts along a direction that predicts x or y than along a column.
_INDEX_STRETCH = 2
#: A column with less than this share of its spread left has only rounding error left.
EXPLAINED = 1e-7
#: A row whose fit keeps less of its variance than this has little noise left to restore.
_LEAST_KEPT = 0.05
#: Even noise seldom gives a block more than this many times the mean variance.
_NOISIEST_BLOCK = 2
#: A class gets a fit of its own if it has this many rows and this share of all. The rest share one.
_OWN_FIT_ROWS = 40
_OWN_FIT_SHARE = 0.02


class Condition:
    """What is given, as a regression and as blocks of rows that are alike.

    Its methods take and give rows in `order`, which keeps each class and each block together.
    """

    def __init__(self, given: Sample, outcomes: Array, rng: "np.random.Generator") -> None:
        """`outcomes` has a row for each column that is to be regressed on numbers in `given`."""
        rows = outcomes.shape[1]
        classes = class_rows(given.labels) if given.labels else [np.arange(rows)]
        classes.sort(key=len, reverse=True)
        self._class_sizes = np.array([len(members) for members in classes])
        self._class_starts = self._class_sizes.cumsum() - self._class_sizes
        self.order = np.concatenate(classes)
        self._block_sizes = self._class_sizes
        self._fits: list[tuple[slice, Array]] = []
        if not len(given.numbers):
            return

        numbers = np.array(given.numbers, float)
        # With several columns, rows are alike above all if they predict alike.
        indexes = linear_indexes(numbers, outcomes)
        scores = normal_scores([*indexes, *numbers])[:, self.order]
        scores[: len(indexes)] *= _INDEX_STRETCH
        by_block, self._block_sizes = _blocks(scores, self._class_sizes, rng)
        self.order = self.order[by_block]
        for span in self._spans(rows):
            members = self.order[span]
            terms = regression_terms(numbers[:, members], outcomes[:, members])
            padded = np.zeros((len(terms), rows))
            padded[:, span] = terms
            self._fits.append((span, orthonormal(self._centered(padded)[:, span])))

    @property
    def spare_rows(self) -> int:
        """The degrees of freedom of a residual."""
        terms = sum(len(basis) for _, basis in self._fits)
        return len(self.order) - len(self._class_sizes) - terms

    @property
    def is_nothing(self) -> bool:
        return len(self._class_sizes) == 1 and not self._fits

    def residuals(self, values: Array) -> Array:
        """The values, whose last axis is the rows, less their regression on the condition."""
        flat = self._centered(values.reshape(-1, values.shape[-1]))
        for span, basis in self._fits:
            flat[:, span] -= (flat[:, span] @ basis.T) @ basis
        return flat.reshape(values.shape)

    def shrinkage(self) -> Array:
        """The share of each row's noise that its residual keeps, √(1 − leverage)."""
        leverages = (1 / self._class_sizes).repeat(self._class_sizes)
        for span, basis in self._fits:
            leverages[span] += (basis**2).sum(axis=0)
        return np.asarray(np.sqrt(np.maximum(1 - leverages, _LEAST_KEPT)))

    def free_part(self, columns: Array) -> Array:
        """The residuals of the standardized columns, with 0 for a function of the condition.

        Blocks that are far noisier than usual are scaled down, or a few would decide the test.
        """
        residuals = self.residuals(standardized(columns))
        residuals[residuals.std(axis=1) < EXPLAINED] = 0
        if not self._fits:
            return residuals
        squares = residuals**2
        starts = self._block_sizes.cumsum() - self._block_sizes
        by_block = np.add.reduceat(squares, starts, axis=1) / self._block_sizes
        usual = np.maximum(squares.mean(axis=1, keepdims=True), EXPLAINED**2)
        excess = np.sqrt(np.maximum(by_block / (_NOISIEST_BLOCK * usual), 1))
        return self.residuals(residuals / excess.repeat(self._block_sizes, axis=1))

    def shuffles(self, count: int, rng: "np.random.Generator") -> Array:
        """`count` orders of the rows, each of which keeps every row in its block."""
        orders = np.empty((count, len(self.order)), np.intp)
        starts = self._block_sizes.cumsum() - self._block_sizes
        for size in np.unique(self._block_sizes).tolist():
            blocks = starts[self._block_sizes == size, np.newaxis] + np.arange(size)
            orders[:, blocks] = rng.permuted(np.tile(blocks, (count, 1, 1)), axis=2)
        return orders

    def _centered(self, values: Array) -> Array:
        means = np.add.reduceat(values, self._class_starts, axis=1) / self._class_sizes
        return np.asarray(values - means.repeat(self._class_sizes, axis=1))

    def _spans(self, rows: int) -> Iterator[slice]:
        """The rows of each fit."""
        is_large = self._class_sizes >= max(_OWN_FIT_ROWS, _OWN_FIT_SHARE * rows)
        bounds = sorted({0, *self._class_sizes[is_large].cumsum().tolist(), rows})
        return itertools.starmap(slice, itertools.pairwise(bounds))


def _blocks(scores: Array, sizes: Array, rng: "np.random.Generator") -> tuple[Array, Array]:
    """An order that cuts runs of rows of these `sizes` into blocks of neighbors, and their sizes.

    As in a k-d tree, every block is halved across its widest column until it is small.
    """
    rows = scores.shape[1]
    # Ties are broken at random, since the rows may have come sorted by x or y.
    order = np.lexsort((rng.permutation(rows), np.arange(len(sizes)).repeat(sizes)))
    while (is_large := sizes >= 2 * _BLOCK_ROWS).any():
        starts = sizes.cumsum() - sizes
        points = scores[:, order]
        highs = np.maximum.reduceat(points, starts, axis=1)
        lows = np.minimum.reduceat(points, starts, axis=1)
        widest = (highs - lows).argmax(axis=0).repeat(sizes)
        order = order[np.lexsort((points[widest, np.arange(rows)], starts.repeat(sizes)))]
        first_halves = np.where(is_large, sizes // 2, sizes)
        halves = np.column_stack([first_halves, sizes - first_halves]).ravel()
        sizes = halves[halves > 0]
    return order, sizes
