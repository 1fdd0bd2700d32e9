"""The criteria of greedy selection, one entry each (see Brown, Pocock, Zhao and Luján, 2012).

X is a candidate, W a column that was chosen, and Y the target. All is conditional on `given`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.norms import share
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.tile_counts import Axis, TileCounts


def _redundancy(counts: TileCounts, scorer: Scorer) -> Array:
    """I(X; W)"""
    return counts.first_as_target().information(scorer).corrected()


def _joint(counts: TileCounts, scorer: Scorer) -> Array:
    """I(X, W; Y)"""
    return counts.information(scorer).corrected()


def _conditional(counts: TileCounts, scorer: Scorer) -> Array:
    """I(X; Y | W)"""
    return counts.first_as_given().information(scorer).corrected()


def _symmetrical_relevance(counts: TileCounts, scorer: Scorer) -> Array:
    """I(X, W; Y) / H(X, W, Y)"""
    strata_sum = scorer.count_terms.total(counts.contingency([[Axis.GIVEN]]).counts)
    entropy = scorer.nats(strata_sum - counts.cell_sums(scorer))
    return np.asarray(share(_joint(counts, scorer), entropy))


def _terms_alone(relevance: Array, terms: Array, chosen: int) -> Array:
    return terms


def _relevance_less_mean(relevance: Array, terms: Array, chosen: int) -> Array:
    return np.asarray(relevance - terms / chosen)


def _at_most_relevance(relevance: Array, terms: Array, chosen: int) -> Array:
    return np.asarray(np.minimum(relevance, terms))


class Criterion(NamedTuple):
    #: Each candidate's term for one W, from a tile of W against candidates. With None, the score
    #: stays I(X; Y).
    term: Callable[[TileCounts, Scorer], Array] | None
    #: How the terms of the chosen columns combine.
    combine: Callable[[Array, Array], Array] = np.add
    #: The score, from I(X; Y), the combined terms and the number chosen.
    score: Callable[[Array, Array, int], Array] = _terms_alone
    #: Whether the term is counted within the target's levels.
    needs_target: bool = True
    #: Whether the score is an amount of information, and not a ratio.
    has_unit: bool = True


CRITERIA = {
    "mim": Criterion(None),
    "mrmr": Criterion(_redundancy, score=_relevance_less_mean, needs_target=False),
    "jmi": Criterion(_joint),
    "jmim": Criterion(_joint, combine=np.minimum),
    "cmim": Criterion(_conditional, combine=np.minimum, score=_at_most_relevance),
    "disr": Criterion(_symmetrical_relevance, has_unit=False),
}
