"""Any estimator of entropy as one of conditional entropy and mutual information, in nats."""

from infotheory.core import formulas
from infotheory.core.cells import Cells
from infotheory.core.checks import check_choice
from infotheory.estimators.chance import expected_information


def estimate_entropy(cells: Cells, estimator: str) -> float:
    """H of all the axes together."""
    check_choice("estimator", estimator, ["plugin"])
    return formulas.entropy(cells.counts)


def estimate_conditional_entropy(cells: Cells, estimator: str) -> float:
    """H(first axis | second axis)."""
    check_choice("estimator", estimator, ["plugin"])
    return formulas.conditional_entropy(cells)


def estimate_information(cells: Cells, estimator: str) -> float:
    """I(first axis; second axis), given the third if there is one."""
    check_choice("estimator", estimator, ["plugin", "chance"])
    value = formulas.information(cells)
    if estimator == "plugin":
        return value
    chance = expected_information(cells)
    return 0.0 if abs(value - chance) <= 1e-13 * chance else value - chance
