"""Surrogate records, in which one series keeps its memory and loses its alignment with the others.

Shuffling destroys a series' memory, and so finds links between any two that change slowly.
Rotation keeps it. Every rotation is allowed, however small: the p-value is valid because the
observed alignment is one of them all.

That holds only if the series' end could be followed by its start. A slow one that ends far from
where it began gets a jump in every surrogate, and the test rejects too often. So it is run again
on a stretch whose ends match (after Schreiber and Schmitz, 2000), and the larger p-value stands.

Trials are seldom stationary: whatever starts them drives every series at once, and rotation would
take that for a link. Pairing each trial of one series with another trial of the rest keeps the
common time course, and breaks only what the series share within a trial.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory.counts.counting import join
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import Coded, encode
from infotheory.timeseries.record import Record

#: About how many quantile bins decide whether a continuous series has returned to a value.
_LOOP_BINS = 10
#: Ends that match once this share of the steps is cut make too small a jump to matter.
_NEGLIGIBLE_CUT = 0.01
#: Three trials have six orders, so no p-value could be below 1/6. Four have 24.
FEWEST_TRIALS = 4
#: A group of trials takes in more for as long as that keeps this share of its length.
_SIMILAR_LENGTH = 0.9
#: The memory of one surrogate's Python objects, in numbers of 8 bytes.
_OVERHEAD = 30


class Surrogates(NamedTuple):
    """A record and a way to make its surrogates, one at a time."""

    #: What the surrogates are to be compared with, which may be less than was passed.
    original: Record
    #: A row of random numbers for each surrogate.
    draws: Array
    #: From such a row to the surrogate.
    build: Callable[[Array], Record]
    #: The surrogates that keep least of any link, from which the chance level is taken.
    unlinked: Array | slice = slice(None)


def rotations(record: Record, role: str, resamples: int, rng: "np.random.Generator") -> Surrogates:
    """Surrogates that rotate one series in time, each trial on its own."""
    # Gaps stay where they are and the values rotate past them, so the windows never change.
    present, sizes = _present_steps(record, role)
    total = record.total

    def rotated(shifts: Array) -> Record:
        # Each trial becomes two runs: its last `shift` values, then the others.
        others = sizes - shifts
        run_lengths = np.column_stack([shifts, others]).ravel()
        run_offsets = np.column_stack([others, -shifts]).ravel()
        order = run_offsets.repeat(run_lengths)
        order += np.arange(len(order))
        if len(present) == total:
            return record.rearranged(role, order)
        with_gaps = np.arange(total)
        with_gaps[present] = present[order]
        return record.rearranged(role, with_gaps)

    if len(sizes) == 1 and sizes[0] > 1:  # one series has few rotations, so none is drawn twice
        possible = int(sizes[0]) - 1
        shifts = 1 + rng.choice(possible, (min(resamples, possible), 1), replace=False)
    else:
        _check_draws_fit(resamples, len(sizes))
        shifts = rng.integers(sizes, size=(resamples, len(sizes)))
    return Surrogates(record, shifts, rotated)


def reordered_trials(
    record: Record, role: str, resamples: int, rng: "np.random.Generator"
) -> Surrogates:
    """Surrogates in which the trials of one series change places, aligned at their starts.

    A trial moves only among those of similar length, and the series is cut to the shortest of
    them. It is cut in the original too, so that every order has the same windows.
    """
    n_trials = len(record.lengths)
    _check_draws_fit(resamples, n_trials)
    draws = np.empty((resamples, n_trials), np.int64)
    kept_lengths = np.empty(n_trials, np.int64)
    for group in _similar_trials(record.lengths):
        draws[:, group] = rng.permuted(np.tile(group, (resamples, 1)), axis=1)
        kept_lengths[group] = record.lengths[group].min()

    since_start = record.since_start()
    is_cut = since_start >= kept_lengths.repeat(record.lengths)
    own_gaps = record.gaps.get(role)
    if is_cut.any():
        gaps = is_cut if own_gaps is None else is_cut | own_gaps
        record = record._replace(gaps=record.gaps | {role: gaps})
    offsets = np.where(is_cut, 0, since_start)  # a cut step is never read, so any offset serves
    starts = record.starts

    def reordered(trials: Array) -> Record:
        order = starts[trials].repeat(record.lengths) + offsets
        surrogate = record.rearranged(role, order)
        if own_gaps is None:
            return surrogate
        return surrogate._replace(gaps=record.gaps | {role: is_cut | own_gaps[order]})

    # A valid p-value needs every order, but a trial that stays in place keeps its link.
    in_place = np.count_nonzero(draws == np.arange(n_trials), axis=1)
    return Surrogates(record, draws, reordered, unlinked=in_place == in_place.min())


def _similar_trials(lengths: Array) -> list[Array]:
    """The trials in groups of similar length. Only the group of the shortest may be small.

    Groups are made from the longest down, so that a trial that was broken off cuts few others.
    """
    by_length = np.argsort(lengths, kind="stable")
    ascending = lengths[by_length]
    groups = []
    stop = len(lengths)
    while stop > 0:
        shortest_needed = ascending[max(stop - FEWEST_TRIALS, 0)]
        start = int(ascending.searchsorted(_SIMILAR_LENGTH * shortest_needed))
        groups.append(by_length[start:stop])
        stop = start
    return groups


def closed_loops(record: Record, role: str, binned: bool) -> Record | None:
    """One series cut, in each trial, to its longest stretch that returns to its first value.

    A trial stays whole if that would lose half of it. None if next to nothing would be cut.
    """
    present, sizes = _present_steps(record, role)
    trial_of = np.arange(len(sizes)).repeat(sizes)
    columns = [column.take(present) for column in record.series[role].values()]
    if binned:
        bins = max(2, round(_LOOP_BINS ** (1 / len(columns))))
        columns = [_quantile_bins(column, bins) for column in columns]
    states = join([Coded(trial_of, 0, len(sizes)), *map(encode, columns)]).values
    start, stop = _longest_loops(states, trial_of)

    is_cut = 2 * (stop - start) > sizes
    lost = sizes - 1 - (stop - start)
    if lost[is_cut].sum() <= _NEGLIGIBLE_CUT * len(present):
        return None
    step = np.arange(len(present))
    is_outside = (step < start[trial_of]) | (step >= stop[trial_of])
    gaps = np.ones(record.total, bool)
    gaps[present] = is_cut[trial_of] & is_outside
    return record._replace(gaps=record.gaps | {role: gaps})


def _longest_loops(states: Array, trial_of: Array) -> tuple[Array, Array]:
    """For each trial, the two steps with the same state that lie farthest apart."""
    _, first = np.unique(states, return_index=True)
    _, from_end = np.unique(states[::-1], return_index=True)
    last = len(states) - 1 - from_end
    # By trial, then the longest first, then the earliest.
    ranked = np.lexsort((first, first - last, trial_of[first]))
    _, top_of_trial = np.unique(trial_of[first[ranked]], return_index=True)
    best = ranked[top_of_trial]
    return first[best], last[best]


def _quantile_bins(column: Column, bins: int) -> Column:
    """Amounts never return exactly, so their bins are compared. Labels stay as they are."""
    amounts = as_ordered(column)
    if amounts is None:
        return column
    ranks = np.sort(amounts.values).searchsorted(amounts.values)
    return Column(ranks * bins // len(ranks))


def _present_steps(record: Record, role: str) -> tuple[Array, Array]:
    """The steps at which the series has a value, and their number in each trial that has any."""
    gaps = record.gaps.get(role)
    present = np.arange(record.total) if gaps is None else np.flatnonzero(~gaps)
    sizes = np.diff(present.searchsorted(record.lengths.cumsum()), prepend=0)
    return present, sizes[sizes > 0]


def _check_draws_fit(resamples: int, trials: int) -> None:
    n_bytes = 8 * resamples * (trials + _OVERHEAD)
    check_fits(n_bytes, f"{resamples:,} surrogates", "lower resamples")
