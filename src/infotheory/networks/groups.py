"""The search for groups of columns by O-information: all of a size, or the best ones grown."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.networks.subsets import Subsets

#: Every group of a size is scored while that takes at most so many steps: some seconds.
EXHAUSTIVE_STEPS = 2 * 10**9
#: Past that, so many groups from each end are grown by every column.
BEAM = 50


class Groups(NamedTuple):
    """Groups of one size, with quantities in nats."""

    #: One row a group.
    members: Array
    total_correlation: Array
    #: I(member; the others) for each member.
    shared: Array
    is_exhaustive: bool

    @classmethod
    def from_entropies(
        cls, members: Array, alone: Array, joint: Array, without: Array, is_exhaustive: bool
    ) -> "Groups":
        """`alone` and `without` have each member's entropy, and that of the others."""
        shared = alone + without - joint[:, None]
        return cls(members, alone.sum(axis=1) - joint, shared, is_exhaustive)

    def o_information(self) -> Array:
        """Total correlation less dual total correlation, whose sum is that of `shared`."""
        return np.asarray(2 * self.total_correlation - self.shared.sum(axis=1))


def search_groups(subsets: Subsets, columns: int, largest: int) -> Iterator[Groups]:
    """The groups of each size from 2 to `largest`. It stops if none is left to grow."""
    members = np.arange(columns)[:, None]
    singles = subsets.entropies(members)
    smaller = singles
    groups = None
    for size in range(2, largest + 1):
        is_affordable = math.comb(columns, size) * subsets.steps <= EXHAUSTIVE_STEPS
        if groups is None or (groups.is_exhaustive and is_affordable):
            members = _all_one_larger(members, columns)
            joint = subsets.entropies(members)
            without = smaller[_ranks_without_each(members, columns)]
            smaller = joint
            groups = Groups.from_entropies(members, singles[members], joint, without, True)
        else:
            members = _grown(_most_promising(groups), columns)
            if not len(members):
                return
            joint = subsets.entropies(members)
            fewer = np.concatenate([np.delete(members, place, axis=1) for place in range(size)])
            without = subsets.entropies(fewer).reshape(size, -1).T
            groups = Groups.from_entropies(members, singles[members], joint, without, False)
        yield groups


def _all_one_larger(members: Array, columns: int) -> Array:
    """From all subsets of a size, all of the next. Both are in colexicographic order.

    In that order the subsets of the first j columns come first, so they are those that j extends.
    """
    extended = [math.comb(last, members.shape[1]) for last in range(columns)]
    starts = np.concatenate([members[:count] for count in extended])
    return np.column_stack([starts, np.arange(columns).repeat(extended)])


def _ranks_without_each(members: Array, columns: int) -> Array:
    """Where each subset stands in colexicographic order, once each member in turn is left out.

    The rank of ascending c₁, c₂, … is Σ C(cᵢ, i), and those after the gap move down one place.
    """
    size = members.shape[1]
    choose = np.array([[math.comb(c, i) for c in range(columns)] for i in range(size + 1)])
    ranks = np.zeros(members.shape[::-1], np.int64)
    for place, member in enumerate(members.T):
        ranks[:place] += choose[place, member]
        ranks[place + 1 :] += choose[place + 1, member]
    return ranks.T


def _most_promising(groups: Groups) -> Array:
    """The groups at both ends. Every pair has an O-information of 0, so the closest are taken."""
    are_pairs = groups.members.shape[1] == 2
    scores = groups.total_correlation if are_pairs else groups.o_information()
    scored = np.flatnonzero(~np.isnan(scores))
    ascending = scored[np.argsort(scores[scored], kind="stable")]
    ends = ascending[-2 * BEAM :] if are_pairs else np.union1d(ascending[:BEAM], ascending[-BEAM:])
    return np.asarray(groups.members[ends])


def _grown(seeds: Array, columns: int) -> Array:
    """Each distinct group of a seed and one more column, which comes last."""
    added = np.tile(np.arange(columns), len(seeds))
    members = np.column_stack([seeds.repeat(columns, axis=0), added])
    members = members[(members[:, :-1] != added[:, None]).all(axis=1)]
    _, firsts = np.unique(np.sort(members), axis=0, return_index=True)
    return np.asarray(members[firsts])
