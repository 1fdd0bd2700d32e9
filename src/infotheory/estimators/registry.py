"""The table of estimators. Checks, messages and the command's help take their names from it."""

import dataclasses
from typing import Any

from infotheory._base.checks import check_choice
from infotheory.estimators import corrections
from infotheory.estimators.auto.estimator import Auto
from infotheory.estimators.discrete import Chance, Correction, Plugin, Shrinkage
from infotheory.estimators.estimator import Estimator
from infotheory.estimators.knn import NearestNeighbors
from infotheory.estimators.parametric import CopulaEstimator, GaussianEstimator

ESTIMATORS: dict[str, Estimator] = {
    estimator.name: estimator
    for estimator in [
        Plugin("plugin"),
        Correction("miller-madow", corrections.miller_madow),
        Correction("grassberger", corrections.grassberger),
        Correction("chao-shen", corrections.chao_shen),
        Shrinkage("shrinkage", corrections.shrinkage),
        Correction("nsb", corrections.nsb),
        Chance("chance"),
        GaussianEstimator("gaussian"),
        CopulaEstimator("copula"),
        NearestNeighbors("knn", options=("k", "theiler")),
        Auto("auto", options=("theiler",)),
    ]
}

#: The measures of `Estimator`, as messages call them.
_MEASURES = {
    "entropy": "entropy",
    "mutual_information": "mutual information",
    "explained_information": "an account of its choices",
    "shares": "information as a share of entropy",
    "distance": "a distance between partitions",
    "entropy_sum": "a measure of many variables",
    "local_entropy": "an entropy for each row",
    "local_mutual_information": "information for each row",
}
_OFFERING = {
    measure: {name: entry for name, entry in ESTIMATORS.items() if entry.offers(measure)}
    for measure in _MEASURES
}


def estimator_names(measure: str = "mutual_information") -> list[str]:
    """The estimators that offer `measure`, which is a method of `Estimator`."""
    return list(_OFFERING[measure])


def get_estimator(name: Any, measure: str = "mutual_information", **options: Any) -> Estimator:
    """The named estimator, with those of its `options` set that are not None.

    It refuses one that does not offer `measure`, and an option that does not apply.
    """
    estimator = _OFFERING[measure].get(name) if type(name) is str else None
    if estimator is None:
        if isinstance(name, str) and name in ESTIMATORS and name not in _OFFERING[measure]:
            raise ValueError(
                f"the {name!r} estimator does not give {_MEASURES[measure]}; pass one of "
                f"{_listed(estimator_names(measure))}"
            )
        check_choice("estimator", name, estimator_names(measure))
        estimator = ESTIMATORS[name]
    for option, value in options.items():
        if value is None:
            continue
        if option not in estimator.options:
            takers = [n for n, entry in _OFFERING[measure].items() if option in entry.options]
            raise ValueError(
                f"{option} does not apply to the {name!r} estimator, only to {_listed(takers)}; "
                "leave it out"
            )
        estimator = dataclasses.replace(estimator, **{option: value})
    return estimator


def _listed(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names) or "others"
