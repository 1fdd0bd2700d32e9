"""Any estimator of entropy as one of conditional entropy and mutual information, in nats."""

import functools
import math
from typing import Any

import numpy as np

from infotheory._base.checks import check_choice, check_integer, is_collection, plural
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.estimators.chance import above_chance, check_whole, expected_information
from infotheory.estimators.corrections import CORRECTED, Profile, shrinkage, shrinkage_intensity

#: A quantity as a sum of entropies: the sign and the axes of each. The first has all the axes.
Terms = list[tuple[int, list[int]]]


def entropy_terms(cells: Contingency) -> Terms:
    return [(1, list(range(len(cells.shape))))]


def information_terms(cells: Contingency) -> Terms:
    """I(X; Y | Z) = −H(X, Y, Z) + H(X, Z) + H(Y, Z) − H(Z)."""
    z = list(range(2, len(cells.shape)))
    return [(-1, [0, 1, *z]), (1, [0, *z]), (1, [1, *z]), (-1, z)]


def estimate_entropy(cells: Contingency, estimator: str, alphabet_size: Any = None) -> float:
    """H of all the axes together, which have `alphabet_size` outcomes between them."""
    _check_estimator(estimator)
    cells = as_one_axis(cells, alphabet_size)
    if estimator == "plugin":
        return formulas.entropy(cells.counts)
    return _combine(cells, estimator, entropy_terms(cells))


def estimate_conditional_entropy(
    cells: Contingency, estimator: str, alphabet_size: Any = None
) -> float:
    """H(first axis | second axis). `alphabet_size` has one size an axis."""
    _check_estimator(estimator)
    cells = with_alphabets(cells, alphabet_size, ["y", "given"])
    if estimator == "plugin":
        return formulas.conditional_entropy(cells)
    return _combine(cells, estimator, [(1, [0, 1]), (-1, [1])])


def estimate_information(cells: Contingency, estimator: str, alphabet_size: Any = None) -> float:
    """I(first axis; second axis), given the third if there is one."""
    _check_estimator(estimator, "chance")
    cells = with_alphabets(cells, alphabet_size, ["x", "y", "given"])
    if estimator == "plugin":
        return formulas.information(cells)
    if estimator == "chance":
        return above_chance(formulas.information(cells), expected_information(cells))
    return _combine(cells, estimator, information_terms(cells))


def profiles(cells: Contingency, terms: Terms) -> list[Profile]:
    sizes = (math.prod(cells.shape[axis] for axis in axes) for _, axes in terms)
    return list(map(Profile.of, (cells.margin(axes) for _, axes in terms), sizes))


def _combine(cells: Contingency, estimator: str, terms: Terms) -> float:
    check_whole(cells, f'estimator="{estimator}"')
    parts, estimate, least = profiles(cells, terms), CORRECTED[estimator], -math.inf
    if estimator == "shrinkage":
        # The margins of the shrunk joint are the margins shrunk as much, so all the terms describe
        # one distribution, and only rounding could make their sum negative.
        estimate, least = functools.partial(shrinkage, intensity=shrinkage_intensity(parts[0])), 0.0
    signed = zip(terms, parts, strict=True)
    return max(least, math.fsum(sign * estimate(p) for (sign, _), p in signed if p.size > 1)) + 0.0


def _check_estimator(estimator: Any, *others: str) -> None:
    if estimator == "knn":
        raise ValueError(
            'estimator="knn" measures distances between samples, and a distribution keeps only '
            "counts; pass the samples to entropy or mutual_information"
        )
    if estimator == "chance" and not others:
        raise ValueError(
            'estimator="chance" applies to mutual information, since shuffling leaves an entropy '
            'as it is; pass another, such as "miller-madow" or "nsb"'
        )
    check_choice("estimator", estimator, ["plugin", *CORRECTED, *others, "knn"])


def as_one_axis(cells: Contingency, alphabet_size: Any) -> Contingency:
    """The cells as one variable with `alphabet_size` outcomes, if that is given."""
    if alphabet_size is None:
        return cells
    seen = len(cells.counts)
    size = _checked_size(alphabet_size, seen, "the data")
    return cells._replace(codes=np.arange(seen)[None], shape=(size,))


def with_alphabets(cells: Contingency, alphabet_size: Any, names: list[str]) -> Contingency:
    """The cells with one of the sizes in `alphabet_size` for each axis, if that is given."""
    if alphabet_size is None:
        return cells
    names = names[: len(cells.shape)]
    if not is_collection(alphabet_size) or len(alphabet_size) != len(names):
        raise ValueError(
            f"alphabet_size is {alphabet_size!r}; pass one size for each of ({', '.join(names)})"
        )
    cells, _ = cells.compact()
    return cells._replace(shape=tuple(map(_checked_size, alphabet_size, cells.shape, names)))


def _checked_size(alphabet_size: Any, seen: int, where: str) -> int:
    size = check_integer("alphabet_size", alphabet_size)
    if size < seen:
        raise ValueError(
            f"alphabet_size allows {plural(size, 'outcome')}, and {seen:,} occur in {where}; "
            "count every possible outcome, seen or not"
        )
    return size
