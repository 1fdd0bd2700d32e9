"""Channels: their capacity, their joint with an input, and the rate–distortion curve."""

import dataclasses
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_integer, check_number, position, unit, unit_name
from infotheory._base.pickling import Stored
from infotheory.counts.contingency import Contingency
from infotheory.data.columns import is_a
from infotheory.data.frequencies import as_numbers, as_probabilities
from infotheory.distributions.base import Discrete, wrap
from infotheory.distributions.channels import read_channel, read_matrix
from infotheory.distributions.from_counts import read_vector
from infotheory.distributions.joint import JointDistribution, named_joint
from infotheory.distributions.marginal import Distribution
from infotheory.solvers.blahut_arimoto import Curve, best_input

if TYPE_CHECKING:
    import pandas as pd

#: Each point of a curve is one run of a solver.
MOST_POINTS = 10_000


@dataclasses.dataclass(frozen=True)
class Capacity(Stored):
    """The capacity of a channel, and an input that reaches it.

    Attributes
    ----------
    capacity
        The information that `input` sends through the channel.
    input
        The best distribution of the input.
    upper_bound
        No input sends more than this.
    unit
        The unit of both figures, such as ``"bits"``.
    """

    capacity: float
    input: Distribution
    upper_bound: float
    unit: str

    def __repr__(self) -> str:
        return f"Capacity: {self.capacity:.6g} {self.unit} a use, with the input\n{self.input!r}"


def channel_capacity(
    channel: Any, *, base: float = 2, tolerance: float = 1e-9, max_iterations: int = 500
) -> Capacity:
    """C = max I(X; Y) over the distributions of the input (Blahut, 1972; Arimoto, 1972).

    Parameters
    ----------
    channel
        p(output | input), one row an input: a 2-D array, a sparse matrix, a frame, or a mapping
        from each input to a mapping of outputs.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    tolerance
        How far apart the bounds on C may end, in the unit of `base`. It shrinks in proportion
        for a channel that carries less than a nat.
    max_iterations
        The most steps that the solver may take.

    Returns
    -------
    Capacity
        The `capacity`, the `input` that reaches it, and an `upper_bound`.

    Raises
    ------
    ValueError
        If a row is no distribution.
    RuntimeError
        If the bounds have not met after `max_iterations`.

    Examples
    --------
    >>> channel_capacity([[1.0, 0.0], [0.5, 0.5]])
    Capacity: 0.321928 bits a use, with the input
    Distribution: 2 outcomes
    outcome  probability
    0                0.6
    1                0.4
    """
    nats = unit(base)
    table = read_channel("channel", channel)
    matrix = table.to_array()
    inputs = table.alphabets[0].labels
    p, value, gap = best_input(matrix, *_stopping(tolerance, max_iterations, nats))
    best = wrap(Distribution, Contingency.from_array(p).labeled([inputs]), [None], False)
    value = min(value, math.log(min(matrix.shape)))
    return Capacity(value / nats, best, (value + gap) / nats, unit_name(base))


def channel_joint(
    input: Any, channel: Any, *, names: Sequence[Hashable] = ("input", "output")
) -> JointDistribution:
    """p(x, y) = p(x) p(y | x): the joint of a channel's input and output.

    Parameters
    ----------
    input
        A `Distribution`, or a mapping or Series of probabilities, matched to the channel's
        inputs by label. Or a vector of probabilities, one for each row.
    channel
        p(output | input), one row an input: a 2-D array, a sparse matrix, a frame, or a mapping
        from each input to a mapping of outputs.
    names
        The names of the input and the output.

    Returns
    -------
    JointDistribution
        It has no counts.

    Raises
    ------
    ValueError
        If a row is no distribution, or an outcome of the input has no row.

    Examples
    --------
    >>> channel_joint([0.5, 0.5], [[0.75, 0.0, 0.25], [0.0, 0.75, 0.25]]).mutual_information()
    0.75
    """
    table = read_channel("channel", channel)
    p = _by_row("input", input, "channel", table.alphabets[0].labels)
    joint = p[table.codes[0]] * table.counts
    return named_joint(table._replace(counts=joint).where(joint > 0), [0, 1], names, False)


def rate_distortion(
    source: Any,
    distortion: Any = None,
    *,
    at: Any = None,
    points: int = 33,
    base: float = 2,
    tolerance: float = 1e-9,
    max_iterations: int = 500,
) -> "pd.DataFrame":
    """R(D) = min I(X; Y) over the codes with mean distortion at most D (Blahut, 1972).

    Parameters
    ----------
    source
        The distribution of X: a `Distribution`, or a mapping or Series of probabilities, matched
        to the rows of `distortion` by label. Or a vector of probabilities, one for each row.
    distortion
        The finite cost of each reproduction, one row for each outcome of X: a 2-D array, a frame
        or a mapping of mappings. By default every error costs 1.
    at
        The distortions to evaluate.
    points
        Without `at`, how many distortions to spread along the curve, from the least that can be
        reached to the least that needs no information.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    tolerance
        How far from the curve a rate may be, in the unit of `base`.
    max_iterations
        The most steps that the solver may take for one point.

    Returns
    -------
    pandas.DataFrame
        The columns `distortion` and `rate`.

    Raises
    ------
    ValueError
        If a cost is negative, infinite or absent, or no code reaches a distortion in `at`.
    RuntimeError
        If a point has not converged after `max_iterations`.

    Examples
    --------
    >>> rate_distortion([0.5, 0.5], at=[0, 0.11, 0.5]).round(4)
       distortion    rate
    0        0.00  1.0000
    1        0.11  0.5001
    2        0.50  0.0000
    """
    import pandas as pd

    nats = unit(base)
    points = check_points(points)
    if distortion is None:
        p = _read_vector("source", source).probabilities()
        check_fits(40 * len(p) ** 2, "the table of distortions", "merge rare outcomes")
        costs = 1 - np.eye(len(p))
    else:
        table, stated = read_matrix("distortion", distortion)
        if stated < math.prod(table.shape):
            raise ValueError(
                "distortion leaves out some pairs; pass a finite cost for each pair, and a large "
                "one to forbid it"
            )
        costs = table.to_array()
        p = _by_row("source", source, "distortion", table.alphabets[0].labels)
    curve = Curve(p, costs.astype(float), *_stopping(tolerance, max_iterations, nats))
    if at is None:
        distortions, rates = np.transpose(curve.spread(points))
    else:
        distortions = as_numbers("at", [at] if np.isscalar(at) else at).astype(float)
        if distortions.ndim != 1 or not (distortions >= curve.least * (1 - 1e-12)).all():
            raise ValueError(
                f"at must list distortions that a code can reach; pass numbers of at least "
                f"{curve.least:.12g}"
            )
        rates = np.array([curve.rate(level) for level in distortions])
    return pd.DataFrame({"distortion": distortions, "rate": rates / nats})


def check_points(points: int) -> int:
    if check_integer("points", points, 2) > MOST_POINTS:
        raise ValueError(f"points is {points:,} and the limit is {MOST_POINTS:,}; pass fewer")
    return int(points)


def _stopping(tolerance: float, max_iterations: int, nats: float) -> tuple[float, int]:
    tolerance = check_number("tolerance", tolerance, 1e-12, 1)
    return tolerance * nats, check_integer("max_iterations", max_iterations)


def _read_vector(name: str, values: Any) -> Contingency:
    if isinstance(values, JointDistribution):
        raise TypeError(f"{name} is a joint; pass the marginal of one variable")
    if isinstance(values, Discrete):
        return values.table
    return read_vector(name, values, as_probabilities)


def _by_row(name: str, values: Any, matrix: str, rows: Sequence[Any]) -> Array:
    """The probability of each of `rows`."""
    cells = _read_vector(name, values)
    labels = cells.alphabets[0].labels
    if isinstance(values, Discrete | Mapping) or is_a(values, "pandas", "Series"):
        index = {label: i for i, label in enumerate(rows)}
        used = [labels[code] for code in cells.codes[0]]
        what = f"{name} has an outcome that is no row of {matrix}:"
        where = [index[label] if label in index else position(what, label, rows) for label in used]
    elif len(labels) == len(rows):
        where = cells.codes[0].tolist()
    else:
        raise ValueError(
            f"{name} has {len(labels)} probabilities and {matrix} has {len(rows)} rows; pass one "
            "probability for each row"
        )
    return np.bincount(where, cells.probabilities(), len(rows))
