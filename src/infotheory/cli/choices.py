"""The names that options take, from the library's own tables. They are loaded only for help."""

from collections.abc import Iterable


def entropy_estimators() -> Iterable[str]:
    from infotheory.estimators.registry import estimator_names

    return estimator_names("entropy")


def information_estimators() -> Iterable[str]:
    from infotheory.estimators.registry import estimator_names

    return estimator_names("mutual_information")


def table_estimators() -> Iterable[str]:
    from infotheory.tables.options import TILE_ESTIMATORS

    return TILE_ESTIMATORS


def criteria() -> Iterable[str]:
    from infotheory.tables.criteria import CRITERIA

    return CRITERIA


def norms() -> Iterable[str]:
    from infotheory.counts.norms import NORMS

    return NORMS
