"""Of the groups of one size, the significant ones with the least and the most O-information."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.networks.groups import Groups
from infotheory.networks.significance import surprise
from infotheory.networks.subsets import Subsets

#: The entropy that is allowed for, for each unit of probability in outcomes that no row has.
_NATS_UNSEEN = 1.0
#: The most ways of cutting a group in two that are tried, the smallest parts first.
_MOST_CUTS = 255
#: Groups are examined from each end in batches that double. After so many, the rest are given up.
_BATCHES = 10


class Multiplet(NamedTuple):
    o_information: float
    total_correlation: float
    members: list[int]


def extremes(groups: Groups, subsets: Subsets, level: float | None, top: int) -> list[Multiplet]:
    """The `top` groups at each end, of those that pass their tests at `level` if there is one."""
    o_information = groups.o_information()
    kept = np.flatnonzero(~np.isnan(o_information))
    if level is not None:
        weakest = np.minimum(abs(o_information), groups.shared.min(axis=1))
        kept = kept[_are_significant(subsets, groups.members[kept], weakest[kept], level)]
    ascending = kept[np.argsort(o_information[kept], kind="stable")]
    synergistic = ascending[o_information[ascending] < 0]
    redundant = ascending[len(synergistic) :][::-1]

    found = []
    for waiting in (synergistic, redundant):
        passed: list[int] = []
        for doublings in range(_BATCHES):
            batch, waiting = np.split(waiting, [top * 2**doublings])
            if level is not None and len(batch):
                members = groups.members[batch]
                batch = batch[_are_whole(subsets, members, o_information[batch], level)]
            passed += batch.tolist()
            if len(passed) >= top or not len(waiting):
                break
        found += passed[:top]
    return [
        Multiplet(o_information[i], groups.total_correlation[i], groups.members[i].tolist())
        for i in found
    ]


def _are_significant(subsets: Subsets, members: Array, information: Array, level: float) -> Array:
    df = subsets.df(members)
    g = 2 * subsets.rows * information
    if subsets.corrected:
        g += df  # the bias that χ² expects
    return np.asarray(surprise(g, df) >= -math.log(level))


def _are_whole(subsets: Subsets, members: Array, o_information: Array, level: float) -> Array:
    """The tests that need more entropies: no cut leaves independent parts, and Ω is no artifact."""
    size = members.shape[1]
    # Unseen outcomes leave the joint entropy too low, and Ω holds it k − 2 times.
    weakest = abs(o_information) - (size - 2) * _NATS_UNSEEN * subsets.unseen(members)
    joint = subsets.entropies(members)
    cuts = itertools.chain.from_iterable(
        itertools.combinations(range(size), part) for part in range(2, size // 2 + 1)
    )
    for _, alike in itertools.groupby(itertools.islice(cuts, _MOST_CUTS), len):
        parts = np.array(list(alike))
        rests = np.array([np.delete(np.arange(size), part) for part in parts])
        apart = sum(
            subsets.entropies(members[:, sides].reshape(-1, sides.shape[1]))
            for sides in (parts, rests)
        )
        weakest = np.minimum(weakest, np.reshape(apart, (len(members), -1)).min(axis=1) - joint)
    return _are_significant(subsets, members, weakest, level)
