"""The information bottleneck: the summary of X that keeps the most information on Y."""

import dataclasses
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, check_number, generator, plural, unit, unit_name
from infotheory._base.pickling import Stored
from infotheory.counts.contingency import Contingency
from infotheory.data.frequencies import as_numbers
from infotheory.data.variables import NamedData, SampleOptions
from infotheory.distributions.channels import dense_pair, outcome_index
from infotheory.distributions.joint import JointDistribution, check_joint
from infotheory.measures.channels import check_points
from infotheory.solvers.bottleneck import Curve, Solver, check_size

if TYPE_CHECKING:
    import pandas as pd

#: Beyond this β, the compression is lost in the rounding of β × the relevance.
MOST_BETA = 1e12
#: Every start is held in memory at once.
MOST_RESTARTS = 100


@dataclasses.dataclass(frozen=True, eq=False)
class Bottleneck(Stored):
    """A summary T of X, with what it costs and what it keeps.

    Attributes
    ----------
    compression
        I(X; T): how much of X the summary holds.
    relevance
        I(T; Y): how much it tells of Y.
    encoder
        p(t | x), one row for each outcome of X and one column for each cluster in use.
        `JointDistribution.extend` takes it.
    beta
        The weight that relevance was given.
    unit
        The unit of both informations, such as ``"bits"``.
    """

    compression: float
    relevance: float
    encoder: "pd.DataFrame"
    beta: float
    unit: str

    def __repr__(self) -> str:
        return (
            f"Bottleneck at beta {self.beta:.6g}: {plural(self.encoder.shape[1], 'cluster')}, "
            f"compression {self.compression:.4f} {self.unit}, "
            f"relevance {self.relevance:.4f} {self.unit}"
        )


def information_bottleneck(
    joint: JointDistribution,
    x: Any = None,
    y: Any = None,
    *,
    beta: float,
    size: int | None = None,
    base: float = 2,
    restarts: int = 7,
    rng: Any = 0,
    tolerance: float = 1e-9,
    max_iterations: int = 2000,
) -> Bottleneck:
    """The encoder p(t | x) with the least I(X; T) − β I(T; Y) (Tishby, Pereira and Bialek, 1999).

    Parameters
    ----------
    joint
        A `JointDistribution`.
    x, y
        The variable to compress and the one to keep information on, each a name or a list of
        names. They are optional where the joint has only two.
    beta
        The worth of a bit on Y, in bits kept of X. Up to 1, nothing is worth keeping.
    size
        The most clusters, which are the outcomes of T. By default, as many as X has outcomes.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    restarts
        Random starts, beside the one that keeps X whole. The problem is not convex, and the best
        optimum that is found is returned.
    rng
        A seed or a generator. None gives new draws on each call.
    tolerance
        A start has converged once an update moves the encoder by no more than this, or 25
        cycles lower the objective by no more than this many nats.
    max_iterations
        The most cycles of three updates for one start.

    Returns
    -------
    Bottleneck
        The `compression` I(X; T), the `relevance` I(T; Y) and the `encoder`.

    Raises
    ------
    ValueError
        Past 100,000 inputs × clusters, or 10 million inputs × clusters × outputs.
    RuntimeError
        If the best start has not converged after `max_iterations`.

    Examples
    --------
    >>> joint = JointDistribution.from_counts([[9, 1], [9, 1], [1, 9], [1, 9]])
    >>> information_bottleneck(joint, beta=3)
    Bottleneck at beta 3: 2 clusters, compression 0.9490 bits, relevance 0.5166 bits
    """
    nats = unit(base)
    beta = check_number("beta", beta, 0, MOST_BETA)
    problem = _read(joint, x, y, size, restarts, rng, tolerance, max_iterations)
    best = problem.solver.solve(beta)
    encoder = _as_frame(best.encoder, outcome_index(problem.inputs, problem.names))
    return Bottleneck(
        best.compression / nats, best.relevance / nats, encoder, beta, unit_name(base)
    )


def information_curve(
    joint: JointDistribution,
    x: Any = None,
    y: Any = None,
    *,
    at: Any = None,
    points: int = 33,
    size: int | None = None,
    base: float = 2,
    restarts: int = 7,
    rng: Any = 0,
    tolerance: float = 1e-9,
    max_iterations: int = 2000,
) -> "pd.DataFrame":
    """The most I(T; Y) of any encoder with I(X; T) ≤ R, by R (Tishby, Pereira and Bialek, 1999).

    The curve is concave, and its slope is 1 / β. Where it is straight, its points are reached by
    sharing time between the encoders at the two ends.

    Parameters
    ----------
    joint
        A `JointDistribution`.
    x, y
        The variable to compress and the one to keep information on, each a name or a list of
        names. They are optional where the joint has only two.
    at
        The values of R to evaluate, in the unit of `base`.
    points
        Without `at`, how many points to spread along the curve, from keeping nothing to keeping
        all that is relevant.
    size
        The most clusters, which are the outcomes of T. By default, as many as X has outcomes.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    restarts
        Random starts, beside the one that keeps X whole. The problem is not convex, and the best
        optimum that is found is returned.
    rng
        A seed or a generator. None gives new draws on each call.
    tolerance
        A start has converged once an update moves the encoder by no more than this, or 25
        cycles lower the objective by no more than this many nats.
    max_iterations
        The most cycles of three updates for one start.

    Returns
    -------
    pandas.DataFrame
        The columns `beta`, `compression` and `relevance`.

    Raises
    ------
    ValueError
        Past 100,000 inputs × clusters, or 10 million inputs × clusters × outputs.
    RuntimeError
        If the best start has not converged after `max_iterations`.

    Examples
    --------
    >>> joint = JointDistribution.from_counts([[9, 1], [1, 9]])
    >>> information_curve(joint, at=[0.25, 0.5]).round(2)
       beta  compression  relevance
    0  1.64         0.25       0.16
    1  1.79         0.50       0.30
    """
    import pandas as pd

    nats = unit(base)
    points = check_points(points)
    problem = _read(joint, x, y, size, restarts, rng, tolerance, max_iterations)
    if at is None:
        spread = Curve(problem.solver, tolerance).spread(points)
        rows = [(point.beta, point.compression / nats, point.relevance / nats) for point in spread]
    else:
        rates = as_numbers("at", [at] if np.isscalar(at) else at).astype(float)
        if rates.ndim != 1 or not (rates >= 0).all():
            raise ValueError("at must list values of the compression; pass numbers of at least 0")
        curve = Curve(problem.solver, tolerance)
        rows = []
        for rate in rates.tolist():
            relevance, beta = curve.at(rate * nats)
            rows.append((beta, rate, relevance / nats))
    frame = pd.DataFrame(rows, columns=["beta", "compression", "relevance"])
    frame.attrs["unit"] = unit_name(base)
    return frame


def _as_frame(encoder: Array, inputs: "pd.Index") -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(encoder, inputs).rename_axis(columns="cluster")


class _Problem(NamedTuple):
    solver: Solver
    #: The marginal of X, whose cells are the rows of an encoder.
    inputs: Contingency
    names: list[Hashable]


def _read(
    joint: JointDistribution,
    x: Any,
    y: Any,
    size: int | None,
    restarts: int,
    rng: Any,
    tolerance: float,
    max_iterations: int,
) -> _Problem:
    check_joint(joint)
    if check_integer("restarts", restarts) > MOST_RESTARTS:
        raise ValueError(f"restarts is {restarts:,} and the limit is {MOST_RESTARTS}; pass fewer")
    tolerance = check_number("tolerance", tolerance, 1e-12, 1)
    max_iterations = check_integer("max_iterations", max_iterations)
    x_axes, y_axes = NamedData("joint", joint, None, SampleOptions()).pair(x, y)
    inputs = joint.table.marginal(x_axes)
    clusters = len(inputs.counts)
    if size is not None:
        clusters = min(clusters, check_integer("size", size))
    check_size(len(inputs.counts), len(joint.table.margin(y_axes)), clusters)
    table = dense_pair(joint.table, x_axes, y_axes)
    solver = Solver(table, clusters, restarts, generator(rng), tolerance, max_iterations)
    return _Problem(solver, inputs, [joint.names[axis] for axis in x_axes])
