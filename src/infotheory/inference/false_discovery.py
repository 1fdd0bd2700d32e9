"""Control of the false discovery rate among many tests."""

import numpy as np

from infotheory._base.arrays import Array


def qvalues(pvalues: Array, tests: int) -> Array:
    """Benjamini and Hochberg's (1995) adjusted p-values. Any of the `tests` not listed count as 1.

    SciPy has this for a full list only, in a module that takes longer to import than most rankings.
    """
    descending = np.argsort(pvalues)[::-1]
    ranks = np.arange(len(pvalues), 0, -1)
    adjusted = np.empty(len(pvalues))
    # The running minimum keeps a smaller p-value from getting a larger q-value.
    adjusted[descending] = np.minimum.accumulate(pvalues[descending] * tests / ranks)
    return np.minimum(adjusted, 1.0)
