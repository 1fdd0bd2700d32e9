"""The forward search of feature selection. Amounts are in nats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.progress import Progress
from infotheory.tables.additions import Addition, Assessor, Step
from infotheory.tables.copies import Copies
from infotheory.tables.criteria import Criterion, Pairs
from infotheory.tables.engine.scores import Information, Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.engine.tile_counts import TileCounts
from infotheory.tables.engine.tiles import Tile
from infotheory.tables.singles import Singles

#: The p-value up to which a pick is significant.
LEVEL = 0.05
#: Where the criterion's favorite adds nothing, this many are tested from the top of each of two
#: orders: the criterion's, and that of the least gain, in which redundant columns come last.
_SHORTLIST = 16


class Opening(NamedTuple):
    """Features that are chosen first."""

    features: Sequence[int]
    #: The alternatives among which they were sought.
    tries: int


class Picks(NamedTuple):
    """The chosen features in order, with one entry for each."""

    features: list[int]
    scores: list[float]
    additions: list[Addition]


class Search:
    """One run of forward selection, which will make about `picks` picks.

    One that `stops` is for `choose_significant`, and any other for `choose`.
    """

    def __init__(
        self, table: Table, scorer: Scorer, criterion: Criterion, seed: int, picks: int, stops: bool
    ) -> None:
        skips_copies = stops or (scorer.subtracts_chance and criterion.term is not None)
        own = table.within_target if criterion.needs_target else table.within_given
        #: Where the criterion's terms are counted, and all that each pick is counted within.
        self._within = None if criterion.term is None else own
        needed = [self._within, table.within_target if skips_copies else None]
        self._withins = [within for within in dict.fromkeys(needed) if within is not None]
        for within in self._withins:
            table.expect_pairs(within, picks - 1)

        singles = Singles.of(table, scorer)
        self._table = table
        self._scorer = scorer
        self._criterion = criterion
        self._assessor = Assessor(table, scorer, singles, seed)
        #: Each feature's I(X; Y), with its leak.
        self.alone = singles.information.corrected()
        self._leaks = singles.leaks(table, scorer)
        plugin, chance = singles.information
        singles = singles._replace(information=Information(plugin, chance + self._leaks))
        self._relevance = singles.information.corrected()
        # The plug-in criteria are the textbook's, in which a constant or a copy competes like any
        # column.
        self._useless = ~table.varies() if scorer.subtracts_chance else table.is_ignored()
        self._copies = Copies(table, scorer, singles) if skips_copies else None
        self._free = np.ones(len(table.names), bool)
        self._picks = Picks([], [], [])
        self._terms: Array | None = None
        self._scores = self._relevance

    def choose(self, k: int, opening: Opening) -> Picks:
        """Exactly `k` features."""
        steps = []
        with Progress("Selecting", k) as progress:
            for done in range(k):
                self._score_candidates()
                if done < len(opening.features):
                    steps.append(self._step(opening.features[done], opening.tries))
                else:
                    steps.append(self._step(self._best(self._candidates())))
                self._take(steps[-1].feature)
                progress.show(done + 1)
        self._picks.additions.extend(self._assessor.assess(steps))
        return self._picks

    def choose_significant(self, opening: Opening) -> Picks:
        """The opening, and then features for as long as one adds more than chance explains."""
        assert self._copies is not None
        picks = self.choose(len(opening.features), opening)
        with Progress("Selecting", len(self._free)) as progress:
            while self._free.any():
                self._score_candidates()
                found = self._next_significant(self._copies)
                if found is None:
                    break
                feature, addition = found
                self._take(feature)
                picks.additions.append(addition)
                progress.show(len(picks.features))
        return picks

    def _next_significant(self, copies: Copies) -> tuple[int, Addition] | None:
        eligible = self._free & self._table.varies() & ~copies.only_refine_bins()
        if not eligible.any():
            return None
        favorite = self._best(copies.preferred(eligible))
        eligible[favorite] = False
        others = eligible.nonzero()[0]
        shortlist = [
            feature
            for order in (self._scores, copies.least_gain)
            for feature in others[np.argsort(-order[others], kind="stable")[:_SHORTLIST]].tolist()
        ]
        for features in ([favorite], list(dict.fromkeys(shortlist))):
            additions = self._assessor.assess([self._step(feature) for feature in features])
            for feature, addition in zip(features, additions, strict=True):
                if addition.pvalue <= LEVEL:
                    return feature, addition
        return None

    def _candidates(self) -> Array:
        useful = self._free & ~self._useless
        candidates = useful if useful.any() else self._free
        return candidates if self._copies is None else self._copies.preferred(candidates)

    def _best(self, candidates: Array) -> int:
        return int(np.where(candidates, self._scores, -np.inf).argmax())

    def _step(self, feature: int, tries: int | None = None) -> Step:
        if tries is None:
            tries = max(1, int(np.count_nonzero(self._free & self._table.varies())))
        return Step(feature, tuple(self._picks.features), tries)

    def _take(self, feature: int) -> None:
        chosen = self._picks.features
        score = self._scores[feature]
        if chosen and self._scorer.subtracts_chance:
            score = self._criterion.per_pick(score, self._relevance[chosen])
        self._picks.scores.append(0.0 if self._useless[feature] else float(score))
        chosen.append(feature)
        self._free[feature] = False

    def _score_candidates(self) -> None:
        """Count every feature against the latest pick."""
        if not self._picks.features:
            return
        table = self._table
        criterion = self._criterion
        latest = self._picks.features[-1]
        new = np.zeros(len(self._free))

        def score(tile: Tile, counts: TileCounts) -> None:
            pairs = Pairs(counts, self._scorer, self._leaks[latest], self._leaks[tile.seconds])
            if criterion.term is not None and tile.within == self._within:
                new[tile.seconds] = criterion.term(pairs).ravel()
            if self._copies is not None and tile.within == table.within_target:
                self._copies.record(tile, counts, pairs.joint())

        tiles = [tile for within in self._withins for tile in table.tiles_against(latest, within)]
        table.scan(tiles, score)
        if criterion.term is not None:
            self._terms = new if self._terms is None else criterion.combine(self._terms, new)
            self._scores = criterion.score(self._relevance, self._terms, len(self._picks.features))
