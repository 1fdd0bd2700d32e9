"""The stationary distribution of a Markov chain (Grassmann, Taksar and Heyman, 1985).

Their elimination never subtracts, so it keeps its digits where a chain almost falls apart, and
where some states are very rare. Solving π P = π loses them all there.
"""

import numpy as np

from infotheory._base.arrays import Array

#: Elimination takes a number of steps that is the cube of this: some seconds.
MOST_STATES = 3000


def closed_classes(transition: Array) -> list[Array]:
    """The sets of states that reach each other and are never left."""
    if transition.all():  # which spares most small chains the import
        return [np.arange(len(transition))]
    from scipy.sparse.csgraph import connected_components

    is_possible = transition > 0
    count, component = connected_components(is_possible, connection="strong")
    sources, targets = (component[states] for states in is_possible.nonzero())
    closed = np.setdiff1d(np.arange(count), sources[sources != targets])
    return [np.flatnonzero(component == each) for each in closed]


def stationary(transition: Array) -> Array:
    """For a chain in which every state reaches every other."""
    size = len(transition)
    # Once state k is reached, row and column k are those of the chain watched on states 0 to k,
    # with the row divided by the chance of leaving k.
    reduced = transition.copy()
    leaving = np.ones(size)
    for k in range(size - 1, 0, -1):
        later = slice(k + 1, size)
        reduced[k, :k] += reduced[k, later] @ reduced[later, :k]
        reduced[:k, k] += reduced[:k, later] @ reduced[later, k]
        leaving[k] = max(reduced[k, :k].sum(), np.finfo(float).smallest_normal)
        reduced[k, :k] /= leaving[k]
    p = np.zeros(size)
    p[0] = 1
    for k in range(1, size):
        # What flows into k flows out. Scaling the others down, and not k up, cannot overflow.
        p[k] = p[:k] @ reduced[:k, k]
        p[:k] *= leaving[k]
        p /= p.sum()
    return p
