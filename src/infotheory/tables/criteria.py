"""The criteria of greedy selection, one entry each (see Brown, Pocock, Zhao and Luján, 2012).

X is a candidate, W a column that was chosen, and Y the target. All is conditional on `given`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.norms import share
from infotheory.tables.engine.scores import Information, Scorer
from infotheory.tables.engine.tile_counts import Axis, TileCounts


class Pairs:
    """A tile of W against candidates, and the `Singles.leaks` of W and of each candidate."""

    def __init__(self, counts: TileCounts, scorer: Scorer, first_leak: float, leaks: Array) -> None:
        self.leaks = leaks
        self._first_leak = first_leak
        self.counts = counts
        self.scorer = scorer
        self._joint: Information | None = None

    def joint(self) -> Information:
        """I(X, W; Y), which is worked out once for a criterion and for the search for copies."""
        if self._joint is None:
            plugin, chance = self.counts.information(self.scorer)
            self._joint = Information(plugin, chance + self._first_leak + self.leaks)
        return self._joint


def _redundancy(pairs: Pairs) -> Array:
    """I(X; W)"""
    return pairs.counts.first_as_target().information(pairs.scorer).corrected()


def _joint(pairs: Pairs) -> Array:
    """I(X, W; Y)"""
    return pairs.joint().corrected()


def _conditional(pairs: Pairs) -> Array:
    """I(X; Y | W)"""
    plugin, chance = pairs.counts.first_as_given().information(pairs.scorer)
    return Information(plugin, chance + pairs.leaks).corrected()


def _symmetrical_relevance(pairs: Pairs) -> Array:
    """I(X, W; Y) / H(X, W, Y)"""
    scorer = pairs.scorer
    strata_sum = scorer.count_terms.total(pairs.counts.contingency([[Axis.GIVEN]]).counts)
    entropy = scorer.nats(strata_sum - pairs.counts.cell_sums(scorer))
    return np.asarray(share(_joint(pairs), entropy))


def _terms_alone(relevance: Array, terms: Array, chosen: int) -> Array:
    return terms


def _relevance_less_mean(relevance: Array, terms: Array, chosen: int) -> Array:
    return np.asarray(relevance - terms / chosen)


def _at_most_relevance(relevance: Array, terms: Array, chosen: int) -> Array:
    return np.asarray(np.minimum(relevance, terms))


def _unchanged(score: float, chosen_relevance: Array) -> float:
    return score


def _mean(score: float, chosen_relevance: Array) -> float:
    return score / len(chosen_relevance)


def _mean_gain(score: float, chosen_relevance: Array) -> float:
    return float(score - chosen_relevance.sum()) / len(chosen_relevance)


def _beyond_weakest(score: float, chosen_relevance: Array) -> float:
    return float(score - chosen_relevance.min())


class Criterion(NamedTuple):
    #: Each candidate's term for one W, from a tile of W against candidates. With None, the score
    #: stays I(X; Y).
    term: Callable[[Pairs], Array] | None
    #: How the terms of the chosen columns combine.
    combine: Callable[[Array, Array], Array] = np.add
    #: The score, from I(X; Y), the combined terms and the number chosen.
    score: Callable[[Array, Array, int], Array] = _terms_alone
    #: The score without what it owes to the chosen columns, from their I(W; Y). Unlike a sum, it
    #: does not grow from pick to pick.
    per_pick: Callable[[float, Array], float] = _unchanged
    #: Whether the term is counted within the target's levels.
    needs_target: bool = True
    #: Whether the score is an amount of information, and not a ratio.
    has_unit: bool = True


CRITERIA = {
    "mim": Criterion(None),
    "mrmr": Criterion(_redundancy, score=_relevance_less_mean, needs_target=False),
    "jmi": Criterion(_joint, per_pick=_mean_gain),
    "jmim": Criterion(_joint, combine=np.minimum, per_pick=_beyond_weakest),
    "cmim": Criterion(_conditional, combine=np.minimum, score=_at_most_relevance),
    "disr": Criterion(_symmetrical_relevance, per_pick=_mean, has_unit=False),
}
