"""Dependence among many variables. Each measure is a signed sum of joint entropies."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from infotheory._base.checks import check_text, check_unique, plural, position, unit
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import join
from infotheory.counts.samples import tabulate
from infotheory.data.encoding import Coded
from infotheory.data.frames import split_columns
from infotheory.distributions.base import Discrete, counts_needed_by
from infotheory.distributions.joint import JointDistribution
from infotheory.estimators.chance import check_whole
from infotheory.estimators.corrections import Profile, shrinkage, shrinkage_intensity
from infotheory.estimators.decomposition import estimate_entropy
from infotheory.measures.arguments import check_no_sample_options

#: Co-information sums over every subset: limits on the variables, and on subsets × cells.
MOST_VARIABLES, MOST_STEPS = 18, 10**9


def total_correlation(
    data: Any,
    *,
    given: Any = None,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    estimator: str = "plugin",
) -> float:
    """Σ H(Xᵢ) − H(X): the divergence of the variables from independence (Watanabe, 1960).

    Parameters
    ----------
    data
        A `JointDistribution`, or a table of samples with one column a variable.
    given
        A name or a list of names in `data`, which are then left out of X; or, beside a table,
        samples. Every entropy becomes conditional on it.
    base, weights, missing, estimator
        As in `entropy`, but for ``"knn"``. A bias-corrected estimate may be negative.

    Examples
    --------
    >>> total_correlation({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": [0, 1, 1, 0]})
    1.0
    """
    return _measure(_total, data, given, weights, missing, estimator) / unit(base)


def dual_total_correlation(
    data: Any,
    *,
    given: Any = None,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    estimator: str = "plugin",
) -> float:
    """H(X) − Σ H(Xᵢ | the others): the entropy that variables share (Han, 1978).

    Arguments are as in `total_correlation`.

    Examples
    --------
    >>> dual_total_correlation({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": [0, 1, 1, 0]})
    2.0
    """
    return _measure(_dual, data, given, weights, missing, estimator) / unit(base)


def coinformation(
    data: Any,
    *,
    given: Any = None,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    estimator: str = "plugin",
) -> float:
    """−Σ (−1)^|S| H(S) over the subsets S of up to 18 variables (McGill, 1954; Bell, 2003).

    For three it is I(X; Y) − I(X; Y | Z). Arguments are as in `total_correlation`.

    Examples
    --------
    >>> coinformation({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "xor": [0, 1, 1, 0]})
    -1.0
    """
    return _measure(_alternating, data, given, weights, missing, estimator) / unit(base)


def o_information(
    data: Any,
    *,
    given: Any = None,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    estimator: str = "plugin",
) -> float:
    """Total correlation less its dual (Rosas, Mediano, Gastpar and Jensen, 2019).

    It is positive where redundancy prevails and negative where synergy does. Arguments are as in
    `total_correlation`.

    Examples
    --------
    >>> o_information({"a": [0, 1], "b": [0, 1], "c": [0, 1]})
    1.0
    """
    return _measure(_balance, data, given, weights, missing, estimator) / unit(base)


class _Group(NamedTuple):
    """Some variables as one: each cell's outcome on them, and how many outcomes they allow."""

    coded: Coded
    alphabet: int

    @classmethod
    def of(cls, cells: Contingency, axes: Sequence[int]) -> "_Group":
        return cls(cells.joined(axes), math.prod(cells.shape[axis] for axis in axes))

    def beside(self, other: "_Group") -> "_Group":
        return _Group(join([self.coded, other.coded]), self.alphabet * other.alphabet)


#: Multiples of entropies. A formula yields them from the cells, the variables and what is given.
_Terms = Iterator[tuple[int, _Group]]
_Formula = Callable[[Contingency, list[int], list[int]], _Terms]


def _total(cells: Contingency, axes: list[int], given: list[int]) -> _Terms:
    for axis in axes:
        yield 1, _Group.of(cells, [*given, axis])
    yield -1, _Group.of(cells, given + axes)
    yield 1 - len(axes), _Group.of(cells, given)


def _dual(cells: Contingency, axes: list[int], given: list[int]) -> _Terms:
    def all_but_one(outside: _Group, inside: list[int]) -> _Terms:
        if len(inside) == 1:
            yield 1, outside
            return
        first, second = inside[::2], inside[1::2]  # halving keeps the work to n log n columns
        yield from all_but_one(outside.beside(_Group.of(cells, first)), second)
        yield from all_but_one(outside.beside(_Group.of(cells, second)), first)

    yield from all_but_one(_Group.of(cells, given), axes)
    yield 1 - len(axes), _Group.of(cells, given + axes)
    yield -1, _Group.of(cells, given)


def _balance(cells: Contingency, axes: list[int], given: list[int]) -> _Terms:
    dual = ((-times, group) for times, group in _dual(cells, axes, given))
    return itertools.chain(_total(cells, axes, given), dual)


def _alternating(cells: Contingency, axes: list[int], given: list[int]) -> _Terms:
    def supersets(sign: int, group: _Group, rest: list[int]) -> _Terms:
        yield sign, group
        for i, axis in enumerate(rest, 1):
            yield from supersets(-sign, group.beside(_Group.of(cells, [axis])), rest[i:])

    if len(axes) > MOST_VARIABLES or 2 ** len(axes) * len(cells.counts) > MOST_STEPS:
        raise ValueError(
            f"co-information of {len(axes)} variables sums over 2^{len(axes)} subsets of "
            f"{len(cells.counts):,} cells, and the limits are {MOST_VARIABLES} variables and "
            f"{MOST_STEPS:,} subsets × cells; pass fewer variables, or use o_information"
        )
    return supersets(-1, _Group.of(cells, given), axes)


def _measure(
    formula: _Formula, data: Any, given: Any, weights: Any, missing: str, estimator: str
) -> float:
    if check_text("estimator", estimator) == "knn":
        raise ValueError('estimator="knn" is for one or two variables; bin these with discretize')
    cells, strata = _read(data, given, weights, missing, counts_needed_by(estimator))
    axes = [axis for axis in range(len(cells.shape)) if axis not in strata]
    if len(axes) < 2:
        raise ValueError(
            f"data has {plural(len(axes), 'variable')} beside any that are given; pass a table or "
            "a joint with at least two"
        )
    groups, entropy = formula(cells, axes, strata), _entropy_of_margins(cells, estimator)
    terms = [
        times * entropy(Contingency.from_codes([coded], cells.counts)._replace(shape=(alphabet,)))
        for times, (coded, alphabet) in groups
    ]
    value = math.fsum(terms)
    rounding = 4e-16 * math.fsum(map(abs, terms))
    signed = estimator != "plugin" or (len(axes) > 2 and formula in (_balance, _alternating))
    return value if (abs(value) if signed else value) > rounding else 0.0


def _entropy_of_margins(cells: Contingency, estimator: str) -> Callable[[Contingency], float]:
    if estimator != "shrinkage":
        return lambda margin: estimate_entropy(margin, estimator)
    # As in mutual information, the joint is shrunk once and every term is a margin of that.
    check_whole(cells, 'estimator="shrinkage"')
    intensity = shrinkage_intensity(Profile.of(cells.counts, math.prod(cells.shape)))
    return lambda margin: shrinkage(Profile.of(margin.counts, margin.shape[0]), intensity)


def _read(
    data: Any, given: Any, weights: Any, missing: str, needs_counts: str | None
) -> tuple[Contingency, list[int]]:
    """The cells, with an axis for each variable, and the axes that are given."""
    if isinstance(data, Discrete):
        check_no_sample_options(weights, missing)
        cells = data._grouped([[axis] for axis in range(len(data.names))], needs_counts)
        if given is not None and isinstance(data, JointDistribution):
            return cells, data._axes(given, "given")
        return cells, []
    if given is None:
        return tabulate({"data": data}, weights, missing)[0].cells, []
    if isinstance(data, list) and all(hasattr(column, "name") for column in data):
        check_unique("data, among its column names,", [column.name for column in data])
        data = {column.name: column for column in data}
    columns = split_columns("data", data) or {}
    names = list(columns)
    many = isinstance(given, list | tuple | range) and given not in names
    listed = given if many else [given]
    if columns and _are_names(listed, columns):
        strata = sorted({position("given", name, names) for name in listed})
        return tabulate({"data": data}, weights, missing)[0].cells, strata
    counted, groups = tabulate({"data": data, "given": given}, weights, missing)
    return counted.cells, groups[1]


def _are_names(listed: Sequence[Any], columns: dict[Hashable, Any]) -> bool:
    """Whether these are meant as names: a value for each row is, only if each is a column."""
    if not all(isinstance(n, Hashable) and not hasattr(n, "to_numpy") for n in listed):
        return False
    rows = len(next(iter(columns.values())))
    return len(listed) != rows or len(columns.keys() & set(listed)) == rows
