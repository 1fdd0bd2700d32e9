"""Entropy and information of labels, with the bias of a small sample taken off. In nats."""

from typing import cast

from infotheory.counts.sample_size import tabulate_sample
from infotheory.counts.tabulating import Counted
from infotheory.data.variables import Variables
from infotheory.estimators import corrections
from infotheory.estimators.chance import above_chance, expected_information
from infotheory.estimators.discrete import Correction, Plugin, plugin_shares
from infotheory.estimators.estimator import Estimate

#: Rows × nats of agreement that luck can bring about. A few repeated labels then prove nothing.
_LUCK = 5


def is_exact(variables: Variables) -> bool:
    """Whether these are probabilities, which have no bias to correct."""
    distribution = cast(Counted | None, variables.distribution)
    return distribution is not None and not distribution.is_counted


def counted_information(variables: Variables) -> Estimate:
    """The plug-in information less its bias.

    Between independent variables that bias is the exact mean under shuffling, however sparse the
    table. Where one variable fixes the other there is none. Between the two it is taken to fall
    with the square of the adjusted information, so that noise about 0 is not magnified.
    """
    if is_exact(variables):
        return Estimate(Plugin("auto").mutual_information(variables), "the exact probabilities")
    sample = tabulate_sample(variables, "the 'auto' estimator", use="chance")
    first, second, shared = plugin_shares(sample.table)
    rows = int(sample.effective.total)
    chance = expected_information(sample.effective)
    excess = above_chance(shared, chance)
    room = max(min(first, second) - chance, 0)
    adjusted = max(excess, 0) / (room + _LUCK / rows)
    return Estimate(excess + chance * adjusted**2, "counts, less their bias", rows)


def counted_entropy(variables: Variables) -> float:
    """The entropy of all the variables together, with an allowance for unseen labels."""
    if is_exact(variables):
        return Plugin("auto").entropy(variables)
    return Correction("auto", corrections.chao_shen).entropy(variables)
