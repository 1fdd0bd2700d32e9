"""Confidence limits that hold near independence and near a uniform distribution too.

There the first-order variance vanishes and the bias is all that is left, so neither the delta
method nor the bootstrap covers. The limits are a bias-corrected estimate, widened by its sampling
error and by the bias that may remain. Private functions work in nats times the number of samples.
"""

import math
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.norms import share
from infotheory.estimators.chance import above_chance, expected_information, margins_by_stratum
from infotheory.estimators.corrections import Profile
from infotheory.estimators.entropy_sums import entropy_terms, information_terms, unconditional
from infotheory.estimators.estimator import Terms

#: If every outcome was seen this often, those seen are taken to be the whole alphabet.
_WELL_SEEN = 5
#: The jackknife counts the cells' χ² noise up to twice, so this share of it is taken off. Like
#: the next, it was set by benchmarks/calibration.py.
_RECOUNTED = 0.75
#: A rare cell's variance is underestimated. As in Wilson's interval, this many z² imaginary
#: samples are added to the cell with the largest effect.
_RARE_ROWS = 0.65
#: By the rule of three, an event that was never seen may be due this many times.
_UNSEEN_COINCIDENCES = 3
#: Keeps a mean count above 0 where the empty cells outnumber what a float can hold.
_LEAST_MEAN_COUNT = 1e-300


class Limits(NamedTuple):
    """An estimate between its confidence limits, in nats."""

    value: float
    low: float
    high: float


class _Term(NamedTuple):
    """One entropy in a signed sum. The first of a sum is that of the whole table."""

    sign: int
    axes: list[int]
    profile: Profile


class _Alphabets(NamedTuple):
    """What is known of the outcomes that could occur."""

    #: The most that the measure can be, in nats. It is infinite if no alphabet bounds it.
    ceiling: float
    #: For each variable, whether no outcome can lie outside the table's shape.
    are_known: list[bool]


class _Estimate(NamedTuple):
    """A signed sum of entropies, and how single samples move it."""

    #: The part from the outcomes that occur, and the correction for those that do not.
    seen: float
    unseen: float
    #: The signed sum of the entropies' degrees of freedom.
    df: float
    #: What one sample of each occupied cell adds, up to a constant: its jackknife influence.
    influences: Array
    #: The same for a sample in the empty cell where it would matter most.
    empty_cell_influence: float
    #: Whether each cell is the only sample of its outcome in some margin.
    is_alone: Array


def entropy_limits(cells: Contingency, level: float, is_declared: bool) -> Limits:
    """Limits for H of all the axes together. The shape `is_declared` if the user gave it."""
    alphabets = _alphabets(cells, [list(range(len(cells.shape)))], is_declared)
    terms = _terms(cells, entropy_terms(len(cells.shape)))
    return _limits(cells, terms, alphabets, level)


def information_limits(cells: Contingency, level: float, is_declared: bool) -> Limits:
    """Limits for I of the first two axes, given the third if there is one."""
    alphabets = _alphabets(cells, [[axis] for axis in range(len(cells.shape))], is_declared)
    given = frozenset(range(2, len(cells.shape)))
    terms = _terms(cells, unconditional(information_terms(2), given))
    coincidence = _coincidence_influence(cells, alphabets)
    return _limits(cells, terms, alphabets, level, _less_chance(cells), coincidence)


def _terms(cells: Contingency, formula: Terms) -> list[_Term]:
    terms = []
    for sign, variables in formula:
        axes = sorted(variables)
        size = math.prod(cells.shape[axis] for axis in axes)
        terms.append(_Term(sign, axes, Profile.of(cells.margin(axes), size)))
    return terms


def _alphabets(cells: Contingency, variables: list[list[int]], is_declared: bool) -> _Alphabets:
    """`variables` holds the axes of X, then of any Y and Z. Only X and Y bound the measure."""
    known = [is_declared or cells.margin(axes).min() >= _WELL_SEEN for axes in variables]
    ceiling = math.inf
    for variable, axes in enumerate(variables[:2]):
        size = math.prod(cells.shape[axis] for axis in axes)
        if size == 1 and not is_declared:  # a constant may well have a rare outcome, not yet seen
            known[variable] = False
        if known[variable]:
            ceiling = min(ceiling, math.log(size))
    return _Alphabets(ceiling, known)


def _less_chance(cells: Contingency) -> float:
    """I less its mean under shuffling, which is all taken at independence and none at the top."""
    given = list(range(2, len(cells.shape)))
    top = min(formulas.conditional_entropy(cells.grouped([[axis], given])) for axis in (0, 1))
    chance = expected_information(cells)
    excess = above_chance(formulas.information(cells), chance)
    return excess + chance * float(share(max(excess, 0), top - chance))


def _coincidence_influence(cells: Contingency, alphabets: _Alphabets) -> float:
    """The most by which a sample could add more than I to n·I, if a few fell in one cell.

    Two rare outcomes that go together can hold nearly all the information, and a sample may show
    them together once or never. The jackknife, which takes samples away, then sees nothing of it.
    """
    given = list(range(2, len(cells.shape)))
    _, stratum_of = np.unique(cells.joined(given).values, return_inverse=True)
    stratum_sizes = np.bincount(stratum_of, cells.counts)
    # One candidate is each occupied cell. Another is, in each stratum, an empty cell where the
    # rarest outcomes of X and Y meet.
    occupied = _growth(cells.counts) + _growth(stratum_sizes)[stratum_of]
    empty = _growth(np.zeros(1)) + _growth(stratum_sizes)
    for axis in (0, 1):
        occupied -= _growth(cells.margin_by_cell([axis, *given]))
        empty -= _growth(_rarest_counts(cells, axis, alphabets.are_known[axis]))
    greatest = max(occupied.max(), empty.max())
    return max(float(greatest) - formulas.information(cells), 0.0)


def _growth(counts: Array) -> Array:
    """How much c ln c grows a sample, when `_UNSEEN_COINCIDENCES` samples join each count."""
    added = _UNSEEN_COINCIDENCES
    return np.asarray(
        np.log(counts + added) + counts / added * np.log1p(added / np.maximum(counts, 1))
    )


def _rarest_counts(cells: Contingency, axis: int, is_known: bool) -> Array:
    """In each stratum, the count of the rarest outcome on `axis`: 0 if any may be unseen there."""
    counts, bounds = margins_by_stratum(cells, axis)
    has_every_outcome = is_known & (np.diff(bounds) == cells.shape[axis])
    return np.where(has_every_outcome, counts[bounds[:-1]], 0)


def _limits(
    cells: Contingency,
    terms: list[_Term],
    alphabets: _Alphabets,
    level: float,
    rival: float = math.inf,
    coincidence: float = 0.0,
) -> Limits:
    """The limits for a signed sum of entropies.

    `rival` is another estimate. It is preferred if lower, as it is near independence in a sparse
    table, where more bias remains than the counts can show. `coincidence` is an upward influence
    to allow for, beside those that the jackknife finds.
    """
    from scipy.special import ndtri

    n = cells.total
    z = float(-ndtri((1 - level) / 2))
    joint = terms[0]
    estimate = _estimate(cells, terms)
    total = min(max(0.0, estimate.seen + estimate.unseen), n * alphabets.ceiling)
    value = min(total, n * rival)

    below, above = _sampling_errors(cells, estimate, z, coincidence)
    # The variance grows with the distance from the null: upward from independence, and downward
    # from a uniform distribution. Solving for the limit, as Wilson does, adds z²/2 on that side.
    if joint.sign < 0:
        above += z * z / 2
    else:
        below += z * z / 2

    bias = _remaining_bias(cells, estimate, joint, alphabets)
    # A level seen once fixes the other variable whatever the truth, so it may be worth nothing.
    unproven = np.maximum(estimate.influences[estimate.is_alone], 0).sum()
    low = min(value, total + min(bias, 0) - unproven) - below
    high = total + max(bias, 0) + above
    return Limits(*(min(max(0.0, float(end) / n), alphabets.ceiling) for end in (value, low, high)))


def _estimate(cells: Contingency, terms: list[_Term]) -> _Estimate:
    """Each entropy is Σ c [ψ(n) − ψ(c)] plus a term for unseen outcomes (Chao et al., 2013)."""
    from scipy.special import digamma

    seen = unseen = df = empty_cell_influence = 0.0
    influences = np.zeros(len(cells.counts))
    is_alone = np.zeros(len(cells.counts), bool)
    for sign, axes, margin in terms:
        counts = cells.margin_by_cell(axes)
        seen += sign * margin.sum(margin.counts * (digamma(cells.total) - digamma(margin.counts)))
        unseen += sign * _unseen(margin.having(1), margin.having(2))
        df += sign * (margin.seen - 1)
        influences += sign * _influences(counts, margin)
        if len(axes) == len(cells.shape):
            empty_cell_influence -= sign * digamma(1)
        else:
            # An empty cell matters most where it lies in the commonest outcome of every margin.
            empty_cell_influence -= sign * digamma(counts.max())
            is_alone |= counts == 1
    return _Estimate(seen, unseen, df, influences, empty_cell_influence, is_alone)


def _influences(counts: Array, margin: Profile) -> Array:
    """What one sample of an outcome with each count adds to n·H, up to a constant."""
    from scipy.special import digamma

    singletons = margin.having(1)
    doubletons = margin.having(2)
    # The term for unseen outcomes without one sample of an outcome seen 1, 2, 3 or more times.
    without_one = np.array(
        [
            _unseen(singletons - 1, doubletons),
            _unseen(singletons + 1, doubletons - 1),
            _unseen(singletons, doubletons + 1),
            _unseen(singletons, doubletons),
        ]
    )
    on_unseen = _unseen(singletons, doubletons) - without_one
    # This is c ψ(c) − (c − 1) ψ(c − 1) without its last term, 1 / (c − 1).
    on_seen = digamma(np.maximum(counts - 1, 1)) + np.where(counts > 1, 1, 0)
    return np.asarray(on_unseen[np.minimum(counts, len(without_one)) - 1] - on_seen)


def _sampling_errors(
    cells: Contingency, estimate: _Estimate, z: float, coincidence: float
) -> tuple[float, float]:
    """How far below and above the estimate the truth may lie by chance."""
    mean_influence = cells.probabilities() @ estimate.influences
    deviations = estimate.influences - mean_influence
    jackknife = float(cells.counts @ deviations**2)
    noise = abs(estimate.df) / 2  # the variance of χ²/2, which remains even at the null
    variance = max(jackknife - _RECOUNTED * noise, noise)

    is_full = 1 < len(cells.counts) == math.prod(cells.shape)
    if not is_full:
        deviations = np.append(deviations, estimate.empty_cell_influence - mean_influence)
    below = z * math.sqrt(variance + _RARE_ROWS * (z * deviations.min()) ** 2)
    above = z * math.sqrt(variance + _RARE_ROWS * (z * max(deviations.max(), coincidence)) ** 2)
    return below, above


def _remaining_bias(
    cells: Contingency, estimate: _Estimate, joint: _Term, alphabets: _Alphabets
) -> float:
    """How far the term for unseen cells may fall short, with its sign."""
    singletons = joint.profile.having(1)
    doubletons = joint.profile.having(2)
    # The fewer rare cells repeat, the less they tell of the unseen ones.
    bias = estimate.unseen * singletons / (singletons + 2 * doubletons + 2)
    if all(alphabets.are_known) and bias * joint.sign > 0:
        empty_cells = math.prod(cells.shape) - len(cells.counts)
        room = max(_most_unseen(singletons, empty_cells) - _unseen(singletons, doubletons), 0)
        return math.copysign(min(abs(bias), room), bias)
    return bias


def _shortfall(singletons: int, mean_count: float) -> float:
    """The bias that ψ leaves, Σ λ E₁(λ), if the rare outcomes share the mean count λ."""
    from scipy.special import hyperu

    return float(singletons * hyperu(1, 1, mean_count))


def _unseen(singletons: int, doubletons: int) -> float:
    """The shortfall, with λ judged from the outcomes seen once and twice."""
    if singletons <= 0:
        return 0.0
    return _shortfall(singletons, 2 * max(doubletons + 1, 1) / singletons)


def _most_unseen(singletons: int, empty_cells: int) -> float:
    """The most the shortfall can be: by Jensen's inequality, if the empty cells are all alike."""
    if not singletons or not empty_cells:
        return 0.0
    return _shortfall(singletons, max(singletons / empty_cells, _LEAST_MEAN_COUNT))
