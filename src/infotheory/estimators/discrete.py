"""The estimators that count labels: plug-in, its corrections, and plug-in less chance."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_limit
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import join
from infotheory.counts.sample_size import Sample, tabulate_sample
from infotheory.counts.short_pairs import short_entropy, short_pair_information
from infotheory.counts.tabulating import tabulate, tabulate_columns
from infotheory.data.encoding import encode
from infotheory.data.frequencies import total_of
from infotheory.data.levels import rounded_together
from infotheory.data.variables import Variables
from infotheory.estimators.alphabets import as_one_axis, with_alphabets
from infotheory.estimators.chance import above_chance, expected_information
from infotheory.estimators.corrections import Profile, shrinkage, shrinkage_intensity
from infotheory.estimators.entropy_sums import Margin, entropy_terms, information_terms, margins
from infotheory.estimators.estimator import FEWEST_ROWS, Estimator, Formula, Shares

#: A signed sum is 0 if it is smaller than this share of its terms, which is all rounding.
_ROUNDING = 4e-16


@dataclasses.dataclass(frozen=True)
class Plugin(Estimator):
    """The measure of the observed shares."""

    def entropy(self, variables: Variables) -> float:
        quick = short_entropy(variables)
        if quick is not None:
            return quick
        table = _tabulate_together(variables)
        with thread_limit(variables.options.n_jobs):
            if variables.given:
                return formulas.conditional_entropy(table)
            return formulas.entropy(table.counts)

    def mutual_information(self, variables: Variables) -> float:
        quick = short_pair_information(variables)
        if quick is not None:
            return quick
        table = tabulate(variables, continuous_remedy(variables))
        with thread_limit(variables.options.n_jobs):
            return formulas.information(table)

    def shares(self, variables: Variables) -> Shares:
        with thread_limit(variables.options.n_jobs):
            return plugin_shares(tabulate(variables))

    def distance(self, variables: Variables) -> float:
        table = tabulate(variables)
        given = [2] if variables.given else []
        both_ways = [table.grouped([[axis], [1 - axis, *given]]) for axis in (0, 1)]
        return sum(map(formulas.conditional_entropy, both_ways))

    def entropy_sum(self, variables: Variables, formula: Formula) -> float:
        return _plugin_sum(tabulate(variables, continuous_remedy(variables)), variables, formula)

    def local_entropy(self, variables: Variables) -> Array:
        everything = [axis for group in variables.groups for axis in group]
        # What a variable tells of itself is its entropy.
        return self._pointwise(variables._replace(groups=[everything, everything]), "knn")

    def local_mutual_information(self, variables: Variables) -> Array:
        return self._pointwise(variables, "auto")

    def _pointwise(self, variables: Variables, for_amounts: str) -> Array:
        if variables.distribution is not None:
            raise TypeError("a distribution has no rows to give values for; pass the samples")
        if not variables.options.categorical or variables.options.missing != "category":
            remedy = continuous_remedy(variables, for_amounts)
            tabulate_columns(variables, remedy)  # for its refusals
        columns = list(variables.columns.values())
        if not variables.options.categorical:
            columns = [rounded_together(column) for column in columns]
        weights = variables.weights
        if weights is None:
            weights = np.ones(variables.rows, np.int64)
        used = weights > 0
        if variables.options.missing != "category":
            for column in columns:
                if (absent := column.missing()) is not None:
                    used &= ~absent
        if not used.all():
            columns = [column.take(used) for column in columns]
            weights = weights[used]
        coded = [join([encode(columns[axis]) for axis in group]) for group in variables.axes]
        codes = np.array([axis.values for axis in coded])
        rows = Contingency(codes, weights, tuple(axis.size for axis in coded), total_of(weights))
        terms = np.full(len(used), np.nan)
        terms[used] = formulas.pointwise_information(rows)
        return terms


@dataclasses.dataclass(frozen=True)
class Correction(Estimator):
    """An estimator of entropy from whole counts. Any measure is then a sum of its estimates."""

    entropy_of: Callable[[Profile], float]
    alphabet_size: Any = None
    options: tuple[str, ...] = dataclasses.field(default=("alphabet_size",), kw_only=True)

    def entropy(self, variables: Variables) -> float:
        if variables.given:
            variables = _as_one_variable(variables)
        sample = self._sample(variables, continuous_remedy(variables))
        if variables.given:
            effective = with_alphabets(sample.effective, self.alphabet_size, ["y", "given"])
        else:
            effective = as_one_axis(sample.effective, self.alphabet_size)
        return self._estimate(sample._replace(effective=effective), variables, entropy_terms)

    def mutual_information(self, variables: Variables) -> float:
        sample = self._sample(variables, continuous_remedy(variables))
        effective = with_alphabets(sample.effective, self.alphabet_size, ["x", "y", "given"])
        return self._estimate(sample._replace(effective=effective), variables, information_terms)

    def shares(self, variables: Variables) -> Shares:
        sample = self._sample(variables)
        return Shares(
            self._estimate(sample, variables, lambda _: [(1, frozenset({0}))]),
            self._estimate(sample, variables, lambda _: [(1, frozenset({1}))]),
            self._estimate(sample, variables, information_terms),
        )

    def distance(self, variables: Variables) -> float:
        first, second, shared = self.shares(variables)
        return first + second - 2 * shared

    def entropy_sum(self, variables: Variables, formula: Formula) -> float:
        sample = self._sample(variables, continuous_remedy(variables))
        return self._estimate(sample, variables, formula)

    def _sample(self, variables: Variables, remedy: str = "") -> Sample:
        if self.alphabet_size is not None:  # to count a variable's outcomes is to call them labels
            variables = variables._replace(options=variables.options._replace(categorical=True))
        return tabulate_sample(variables, f"the {self.name!r} estimator", remedy)

    def _estimate(self, sample: Sample, variables: Variables, formula: Formula) -> float:
        entropy_of = self._entropy_of_margins(sample.effective)
        terms = [
            margin.factor * entropy_of(Profile.of(margin.counts, margin.alphabet_size))
            for margin in _margins(sample.effective, variables, formula)
            if margin.alphabet_size > 1
        ]
        if sample.is_weighted:  # only the correction comes from the effective sample
            terms.append(_plugin_sum(sample.table, variables, formula))
            terms.append(-_plugin_sum(sample.effective, variables, formula))
        return _signed_sum(terms)

    def _entropy_of_margins(self, table: Contingency) -> Callable[[Profile], float]:
        return self.entropy_of


@dataclasses.dataclass(frozen=True)
class Shrinkage(Correction):
    """The joint is shrunk once, so all the terms of a measure describe one distribution."""

    def _entropy_of_margins(self, table: Contingency) -> Callable[[Profile], float]:
        # The margins of the shrunk joint are the margins shrunk as much.
        intensity = shrinkage_intensity(Profile.of(table.counts, math.prod(table.shape)))
        return functools.partial(shrinkage, intensity=intensity)

    def entropy(self, variables: Variables) -> float:
        return max(0.0, super().entropy(variables))

    def mutual_information(self, variables: Variables) -> float:
        return max(0.0, super().mutual_information(variables))


@dataclasses.dataclass(frozen=True)
class Chance(Estimator):
    """The plug-in information less its exact mean under shuffling, which leaves entropies alone."""

    def mutual_information(self, variables: Variables) -> float:
        remedy = continuous_remedy(variables)
        sample = tabulate_sample(variables, "chance correction", remedy, use="chance")
        with thread_limit(variables.options.n_jobs):
            information = formulas.information(sample.table)
        return above_chance(information, expected_information(sample.effective))


def plugin_shares(table: Contingency) -> Shares:
    """Of the first two axes, given any third. I is exactly H where one variable fixes the other."""
    if len(table.shape) == 2:
        sides = [table.margin([axis]) for axis in (0, 1)]
        entropies = [formulas.entropy(counts) for counts in sides]
    else:
        with_given = [table.marginal([axis, 2]) for axis in (0, 1)]
        sides = [side.counts for side in with_given]
        entropies = [formulas.conditional_entropy(side) for side in with_given]
    one_fixes_the_other = len(table.counts) in map(len, sides)
    shared = min(entropies) if one_fixes_the_other else formulas.information(table)
    return Shares(entropies[0], entropies[1], shared)


def continuous_remedy(variables: Variables, name: str = "auto") -> str:
    """The estimator to recommend for continuous columns, if one takes these arguments."""
    if variables.weights is not None:
        return ""
    if name == "auto" and variables.columns and variables.rows < FEWEST_ROWS:
        name = "knn"
    return f'pass estimator="{name}"'


def _as_one_variable(variables: Variables) -> Variables:
    together = [axis for group in variables.groups for axis in group]
    return variables._replace(groups=[together])


def _tabulate_together(variables: Variables) -> Contingency:
    """The table of all the variables: against what is given, or else with an axis a column."""
    remedy = continuous_remedy(variables)
    if variables.given:
        return tabulate(_as_one_variable(variables), remedy)
    each = [[axis] for group in variables.groups for axis in group]
    return tabulate_columns(variables, remedy).grouped(each)


def _margins(table: Contingency, variables: Variables, formula: Formula) -> Iterator[Margin]:
    is_conditional = bool(variables.given)
    count = len(table.shape) - 1 if is_conditional else len(table.shape)
    return margins(table, formula(count), is_conditional)


def _plugin_sum(table: Contingency, variables: Variables, formula: Formula) -> float:
    parts = _margins(table, variables, formula)
    return _signed_sum([margin.factor * formulas.entropy(margin.counts) for margin in parts])


def _signed_sum(terms: list[float]) -> float:
    total = math.fsum(terms)
    return total if abs(total) > _ROUNDING * math.fsum(map(abs, terms)) else 0.0
