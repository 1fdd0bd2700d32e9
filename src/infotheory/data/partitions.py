"""Where to cut many columns of amounts into bins, without a look at any target.

A cut is the position, among all the `Levels`, of the first level of a bin. Partitions are nested:
each cut has a depth, and the partition at a depth has the cuts that are no deeper. So one count of
the finest gives the counts of all.
"""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.levels import Levels

#: Three bins, which show a weak trend best.
COARSE = 0
#: Bins of about equal count, with special values apart.
USUAL = 1
#: Those, with the end bins halved again and again, and every value that stands out apart.
FINE = 2
#: A bin for each value, in case the values are category codes.
VALUES = 3
_UNCUT = 4

#: Rows below which a value cannot stand out, and below which a tail is not halved off.
_LEAST_ROWS = 5
_LEAST_TAIL_ROWS = 3
#: The last halving leaves a 4,096th of an end bin.
_HALVINGS = 12
#: A value stands out if it is so many times as frequent as the median of those around it.
_SPIKE_FACTOR = 5
_SPIKE_WINDOW = 9
#: The share of rows from which a value may stand out, and from which it is a special value.
_SPIKE_SHARE = 0.0005
_SPECIAL_SHARE = 0.01
#: Among rounded measurements, luck alone makes a value of fewer rows stand out.
_LEAST_SPECIAL_ROWS = 10
_MOST_SPIKES = 12
#: Codes for "refused" or "not asked" are few. More such values come from people who round.
_MOST_SPECIAL = 4
#: The most cuts that depths `USUAL` and `FINE` add to those of equal count.
MOST_EXTRA_CUTS = 2 * (_HALVINGS + _MOST_SPIKES)


class Cuts(NamedTuple):
    """The cuts of many columns, end to end."""

    #: The greatest value of the bin before each cut.
    edges: Array
    depths: Array
    #: Where each column's cuts start, and where the last one's stop.
    starts: Array
    #: The positions of the special values among the levels.
    special: Array


def cut_columns(levels: Levels, bins: int, binned: Array, finest: Array, nested: bool) -> Cuts:
    """Cut the columns that are marked as `binned`, and part all values of the others.

    `finest` is each column's greatest depth. At `COARSE` it gets bins of equal count and no more.
    Unless `nested`, a column has one partition, and every depth is `COARSE`.
    """
    distinct = levels.distinct()
    default = np.where(finest == VALUES, VALUES, _UNCUT)
    depths = np.where(binned, default, COARSE).astype(np.int8).repeat(distinct)
    special = np.empty(0, np.int64)
    if binned.any():
        counts = levels.counts()
        equal = _equal_counts(levels, counts, np.flatnonzero(binned), bins)
        is_refined = binned & (finest > COARSE)
        spikes, special = _spikes(levels, counts, is_refined)
        if nested:
            refined = equal[is_refined[levels.column_of(equal)]]
            depths[_tails(levels, refined)] = FINE
            depths[_around(spikes, levels)] = FINE
            depths[_around(special, levels)] = USUAL
            depths[equal] = COARSE
            depths[refined] = USUAL
            depths[_thirds(levels, refined)] = COARSE
        else:
            depths[_around(special, levels)] = COARSE
            depths[equal] = COARSE
    depths[levels.starts[:-1][distinct > 0]] = _UNCUT
    cuts = np.flatnonzero(depths != _UNCUT)
    return Cuts(levels.values[cuts - 1], depths[cuts], cuts.searchsorted(levels.starts), special)


def _equal_counts(levels: Levels, counts: Array, columns: Array, bins: int) -> Array:
    """The rising cuts of `columns` into at most `bins` bins each. Ties are never split.

    A value that would fill a bin gets its own, so that a rare neighbor is not swallowed. The runs
    of light values between such heavy ones share the spare bins by their rows.
    """
    bounds, heavy = _parts(levels, counts, columns, bins)
    starts = bounds[:-1]
    column = levels.column_of(starts)
    light_rows = np.diff(levels.below[bounds])
    light_rows[starts.searchsorted(heavy)] = 0

    first_part = column.searchsorted(column)
    stop_part = column.searchsorted(column, "right")
    running = np.append(0, light_rows.cumsum())
    all_light = np.maximum(running[stop_part] - running[first_part], 1)
    spare = np.where(np.isin(column, columns), bins - (stop_part - first_part), 0)

    def spare_due(light_so_far: Array) -> Array:
        # Rounding the running share, and not each run's, gives away every spare bin.
        share = (light_so_far - running[first_part]).astype(np.float64) * spare / all_light
        return np.asarray(np.floor(share + 0.5), np.int64)

    own_cuts = spare_due(running[1:]) - spare_due(running[:-1])
    own_cuts[np.diff(bounds) == 1] = 0
    part = np.arange(len(starts)).repeat(own_cuts)
    quantile = 1 + np.arange(len(part)) - part.searchsorted(part)
    rows = light_rows[part].astype(np.float64) * quantile / (own_cuts[part] + 1)
    within_parts = _nearest_cuts(levels, starts[part], bounds[part + 1], rows)
    between_parts = starts[np.arange(len(starts)) > first_part]
    return _distinct(within_parts, between_parts)


def _parts(levels: Levels, counts: Array, columns: Array, bins: int) -> tuple[Array, Array]:
    """The bounds of the parts, each one heavy value or a run of light ones, and the heavy values.

    The bar for being heavy rises until each part of a column can have a bin.
    """
    bar = np.full(len(levels.missing), np.inf)
    bar[columns] = levels.present()[columns] / bins
    heavy = np.flatnonzero(counts >= int(bar.min()))
    while True:
        heavy = heavy[counts[heavy] >= bar[levels.column_of(heavy)]]
        bounds = _distinct(levels.starts, heavy, heavy + 1)
        is_crowded = np.diff(bounds.searchsorted(levels.starts)) > bins
        if not is_crowded.any():
            return bounds, heavy
        bar[is_crowded] *= 1.5


def _nearest_cuts(levels: Levels, starts: Array, stops: Array, rows: Array) -> Array:
    """The cut inside each run of levels that leaves nearest to so many of its rows below."""
    below = levels.below
    level = below.searchsorted(below[starts] + rows.astype(np.int64), "right") - 1
    into_level = rows - (below[level] - below[starts])
    is_past_middle = 2 * into_level > below[level + 1] - below[level]
    return np.asarray(np.clip(level + is_past_middle, starts + 1, stops - 1))


def _thirds(levels: Levels, cuts: Array) -> Array:
    """Of each column's `cuts`, those nearest to a third and to two thirds of its rows."""
    column = levels.column_of(cuts)
    share = (levels.below[cuts] - levels.below[levels.starts[column]]) / levels.present()[column]
    firsts = np.flatnonzero(np.diff(column, prepend=-1))
    nearest = [np.lexsort((abs(share - third), column))[firsts] for third in (1 / 3, 2 / 3)]
    return np.asarray(cuts[np.concatenate(nearest)])


def _tails(levels: Levels, cuts: Array) -> Array:
    """Cuts that halve each column's first and last bin, again and again toward the ends."""
    column = levels.column_of(cuts)
    firsts = np.flatnonzero(np.diff(column, prepend=-1))
    lasts = np.flatnonzero(np.diff(column, append=-1))
    starts = np.concatenate([levels.starts[column[firsts]], cuts[lasts]])
    stops = np.concatenate([cuts[firsts], levels.starts[column[lasts] + 1]])
    bin_rows = levels.below[stops] - levels.below[starts]
    tail_rows = bin_rows[:, None] / 2 ** np.arange(1, _HALVINGS + 1)
    end, halving = np.nonzero((tail_rows >= _LEAST_TAIL_ROWS) & (stops - starts > 1)[:, None])
    rows = tail_rows[end, halving]
    is_upper = end >= len(firsts)
    rows_below = np.where(is_upper, bin_rows[end] - rows, rows)
    return _nearest_cuts(levels, starts[end], stops[end], rows_below)


def _spikes(levels: Levels, counts: Array, marked: Array) -> tuple[Array, Array]:
    """In the `marked` columns, the values that stand out, and the special ones among those."""
    present = levels.present()
    spikes = np.flatnonzero(counts >= _LEAST_ROWS)
    if not len(spikes):
        return spikes, spikes
    column = levels.column_of(spikes)
    is_frequent = marked[column] & (counts[spikes] >= _SPIKE_SHARE * present[column])
    spikes = spikes[is_frequent]
    column = column[is_frequent]

    # At either end of a column the window moves inward, so sentinels in a row stand out too.
    starts = levels.starts[column]
    stops = levels.starts[column + 1]
    window_starts = np.maximum(
        np.minimum(spikes - _SPIKE_WINDOW // 2, stops - _SPIKE_WINDOW), starts
    )
    window = np.minimum(window_starts[:, None] + np.arange(_SPIKE_WINDOW), stops[:, None] - 1)
    median = np.sort(counts[window])[:, _SPIKE_WINDOW // 2]
    spikes = spikes[counts[spikes] >= _SPIKE_FACTOR * median]

    spikes = spikes[np.lexsort((-counts[spikes], levels.column_of(spikes)))]
    column = levels.column_of(spikes)
    place = np.arange(len(spikes)) - column.searchsorted(column)
    is_large = counts[spikes] >= np.maximum(_SPECIAL_SHARE * present[column], _LEAST_SPECIAL_ROWS)
    are_few = np.bincount(column[is_large], minlength=len(present)) <= _MOST_SPECIAL
    return spikes[place < _MOST_SPIKES], np.sort(spikes[is_large & are_few[column]])


def _around(values: Array, levels: Levels) -> Array:
    """The cuts that set each of these levels apart."""
    cuts = np.concatenate([values, values + 1])
    return np.asarray(cuts[cuts < len(levels.values)])


def _distinct(*positions: Array) -> Array:
    """The positions in any of the arrays, rising. `np.unique` takes far longer on short ones."""
    merged = np.sort(np.concatenate(positions))
    return np.asarray(merged[np.diff(merged, prepend=-1) > 0])
