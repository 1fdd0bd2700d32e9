"""Samples or a distribution object, as the cells that a measure needs."""

from collections.abc import Mapping
from typing import Any

from infotheory._base.checks import check_text
from infotheory.counts.contingency import Contingency
from infotheory.counts.samples import tabulate
from infotheory.distributions.base import Discrete
from infotheory.distributions.joint import JointDistribution


def check_samples(variables: Mapping[str, Any]) -> None:
    for name, values in variables.items():
        if isinstance(values, Discrete):
            raise TypeError(
                f"{name} is a distribution, which cannot be paired row by row with other "
                "arguments; pass samples for each, or one JointDistribution alone"
            )


def sample_cells(
    variables: Mapping[str, Any], weights: Any, missing: str, n_jobs: int | None = None
) -> Contingency:
    """The counts of samples, with one axis for each argument."""
    check_samples(variables)
    counted, groups = tabulate(variables, weights, missing, n_jobs)
    return counted.cells.grouped(groups)


def wants_neighbors(estimator: str, first: Any, alphabet_size: Any) -> bool:
    """Whether to measure distances between samples. A distribution is left to refuse that."""
    if check_text("estimator", estimator) != "knn" or isinstance(first, Discrete):
        return False
    if alphabet_size is not None:
        raise ValueError('alphabet_size does not apply to estimator="knn"; leave it out')
    return True


def check_no_sample_options(weights: Any, missing: str) -> None:
    if weights is not None or check_text("missing", missing) != "raise":
        raise ValueError(
            "weights and missing apply to samples, not to a distribution; pass them to from_samples"
        )


def single_cells(
    x: Any, weights: Any, missing: str, needs_counts: str | None = None, n_jobs: int | None = None
) -> Contingency:
    """The cells of samples or a distribution, with an axis for each column or variable."""
    if isinstance(x, Discrete):
        check_no_sample_options(weights, missing)
        return x._grouped([[axis] for axis in range(len(x.names))], needs_counts)
    return tabulate({"x": x}, weights, missing, n_jobs)[0].cells


def pair_cells(
    x: Any,
    y: Any,
    given: Any,
    weights: Any,
    missing: str,
    needs_counts: str | None = None,
    n_jobs: int | None = None,
) -> Contingency:
    """Cells with axes x, y and perhaps `given`: from samples, or from a joint passed as `x`."""
    if y is not None:
        variables = {"x": x, "y": y} if given is None else {"x": x, "y": y, "given": given}
        return sample_cells(variables, weights, missing, n_jobs)
    joint = require_joint(x, "y", weights, missing)
    return joint._grouped(joint._pair(None, None, given), needs_counts)


def given_cells(
    y: Any,
    given: Any,
    weights: Any,
    missing: str,
    needs_counts: str | None = None,
    n_jobs: int | None = None,
) -> Contingency:
    """Cells with axes y and `given`: from samples, or from a joint and a name in it."""
    if not isinstance(y, JointDistribution):
        return sample_cells({"y": y, "given": given}, weights, missing, n_jobs)
    check_no_sample_options(weights, missing)
    return y._grouped(y._given(None, given), needs_counts)


def require_joint(first: Any, absent: str, weights: Any, missing: str) -> JointDistribution:
    """The first argument of a call that left out the second, which only a joint allows."""
    if not isinstance(first, JointDistribution):
        raise TypeError(
            f"{absent} is not given; pass two columns of samples, or one JointDistribution, such "
            "as JointDistribution.from_counts(table)"
        )
    check_no_sample_options(weights, missing)
    return first
