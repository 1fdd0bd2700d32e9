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


def ranking_estimators() -> Iterable[str]:
    from infotheory.estimators.registry import ESTIMATORS

    continuous = [name for name, entry in ESTIMATORS.items() if not entry.is_discrete]
    return [*table_estimators(), *continuous]


def criteria() -> Iterable[str]:
    from infotheory.tables.criteria import CRITERIA

    return CRITERIA


def norms() -> Iterable[str]:
    from infotheory.counts.norms import NORMS
    from infotheory.tables.matrix import CORRELATION

    return [*NORMS, CORRELATION]
