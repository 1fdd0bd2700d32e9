"""Stepwise selection of the columns that tell about a target, whatever kind of test is used."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from infotheory._base.arrays import Array
from infotheory.networks.significance import Evidence


class Tests(Protocol):
    """Tests of I(column; target | given), with columns known by number."""

    def surprises(self, target: int, given: Sequence[int], columns: Array) -> Array:
        """Roughly −ln p for each of `columns`. It only decides which is tested first."""

    def test(self, target: int, given: Sequence[int], column: int, level: float) -> Evidence:
        """One test. Its p-value need be accurate only near `level`."""


class Candidates(NamedTuple):
    """Columns that may be chosen, and the p-value that one of them needs. Ties go to the first."""

    columns: Array
    level: float


def select_stepwise(tests: Tests, target: int, groups: Sequence[Candidates]) -> dict[int, Evidence]:
    """The columns that each tell about `target` given the others, while no further column does.

    A column that only stood in for later ones is dropped, which may give the tests the power to
    find another. So adding and dropping alternate until a choice repeats.
    """
    levels = {column: group.level for group in groups for column in group.columns.tolist()}
    chosen: list[int] = []
    seen: set[frozenset[int]] = set()
    while True:
        for group in groups:
            chosen = _add_columns(tests, target, chosen, group)
        evidence = _drop_columns(tests, target, chosen, levels)
        is_settled = len(groups) == 1 and len(evidence) == len(chosen)
        if is_settled or frozenset(evidence) in seen:
            return evidence
        seen.add(frozenset(evidence))
        chosen = list(evidence)


def _add_columns(tests: Tests, target: int, chosen: list[int], group: Candidates) -> list[int]:
    left = group.columns[~np.isin(group.columns, chosen)]
    while len(left):
        best = int(left[tests.surprises(target, chosen, left).argmax()])
        if tests.test(target, chosen, best, group.level).pvalue > group.level:
            break
        chosen = [*chosen, best]
        left = left[left != best]
    return chosen


def _drop_columns(
    tests: Tests, target: int, chosen: list[int], levels: dict[int, float]
) -> dict[int, Evidence]:
    """Drop the weakest column until each is significant given the rest."""
    while True:
        evidence = {
            column: tests.test(target, [j for j in chosen if j != column], column, levels[column])
            for column in chosen
        }
        failed = [column for column in chosen if evidence[column].pvalue > levels[column]]
        if not failed:
            return evidence
        weakest = min(failed, key=lambda column: evidence[column].information)
        chosen = [column for column in chosen if column != weakest]
