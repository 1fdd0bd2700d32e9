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
from infotheory.distributions.from_counts import checked_labels, read_vector
from infotheory.distributions.joint import JointDistribution, named_joint
from infotheory.distributions.marginal import Distribution
from infotheory.solvers.blahut_arimoto import Curve, best_input

if TYPE_CHECKING:
    import pandas as pd


@dataclasses.dataclass(frozen=True)
class Capacity(Stored):
    """The information that `input` sends through a channel. No input exceeds `upper_bound`."""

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
        p(output | input), one row an input: a 2-D array, a frame, or a mapping from each input
        to a mapping of outputs.
    tolerance
        How far apart the bounds on C may end, in the unit of `base`. It shrinks in proportion
        for a channel that carries less than a nat.
    max_iterations
        `RuntimeError` is raised if the bounds have not met by then.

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
    matrix, inputs, _ = _read_channel(channel)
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
        As in `channel_capacity`.

    Examples
    --------
    >>> channel_joint([0.5, 0.5], [[0.75, 0.0, 0.25], [0.0, 0.75, 0.25]]).mutual_information()
    0.75
    """
    matrix, inputs, outputs = _read_channel(channel)
    table = _by_row("input", input, "channel", inputs)[:, None] * matrix
    return named_joint(
        Contingency.from_array(table).labeled([inputs, outputs]), [0, 1], names, False
    )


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

    The result has the columns `distortion` and `rate`.

    Parameters
    ----------
    source
        The distribution of X, in any form that `channel_joint` takes as its input.
    distortion
        The finite cost of each reproduction, one row for each outcome of X, in any form that a
        channel takes. By default every error costs 1.
    at
        The distortions to evaluate. By default, `points` of them are spread along the curve,
        from the least that can be reached to the least that needs no information.
    tolerance, max_iterations
        As in `channel_capacity`, but `tolerance` does not shrink.

    Examples
    --------
    >>> rate_distortion([0.5, 0.5], at=[0, 0.11, 0.5]).round(4)
       distortion    rate
    0        0.00  1.0000
    1        0.11  0.5001
    2        0.50  0.0000
    """
    import pandas as pd

    nats, points = unit(base), check_integer("points", points, 2)
    if points > 10_000:
        raise ValueError(f"points is {points:,} and the limit is 10,000; pass fewer")
    if distortion is None:
        p = _read_vector("source", source).probabilities()
        check_fits(40 * len(p) ** 2, "the table of distortions", "merge rare outcomes")
        costs = 1 - np.eye(len(p))
    else:
        costs, outcomes, _ = _read_matrix("distortion", distortion, math.nan)
        if not (np.isfinite(costs) & (costs >= 0)).all():
            raise ValueError(
                "distortion has a cost that is negative, infinite or absent; pass a finite cost of "
                "at least 0 for each pair, and a large one to forbid it"
            )
        p = _by_row("source", source, "distortion", outcomes)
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


def _stopping(tolerance: float, max_iterations: int, nats: float) -> tuple[float, int]:
    tolerance = check_number("tolerance", tolerance, 1e-12, 1)
    return tolerance * nats, check_integer("max_iterations", max_iterations)


def _read_matrix(
    name: str, table: Any, absent: float
) -> tuple[Array, Sequence[Any], Sequence[Any]]:
    """A matrix, and the labels of its rows and columns. A mapping may leave cells `absent`."""
    labels = None
    if is_a(table, "pandas", "DataFrame"):
        labels, table = [axis.tolist() for axis in table.axes], table.to_numpy()
    elif isinstance(table, Mapping):
        rows = [r if isinstance(r, Mapping) else _numbered(name, r) for r in table.values()]
        labels = [list(table), list(dict.fromkeys(label for row in rows for label in row))]
        table = [[row.get(label, absent) for label in labels[1]] for row in rows]
    elif isinstance(table, Discrete):
        raise TypeError(f"{name} is a distribution; pass a matrix with one row for each input")
    matrix = as_numbers(name, table)
    if matrix.ndim != 2 or not matrix.size:
        raise ValueError(f"{name} has shape {matrix.shape}; pass a matrix, one row for each input")
    if labels is None:
        return matrix, range(matrix.shape[0]), range(matrix.shape[1])
    return matrix, checked_labels(name, labels[0]), checked_labels(name, labels[1])


def _numbered(name: str, row: Any) -> dict[Any, Any]:
    if is_a(row, "pandas", "Series"):
        return dict(row.items())
    return dict(enumerate(as_numbers(f"a row of {name}", row)))


def _read_channel(channel: Any) -> tuple[Array, Sequence[Any], Sequence[Any]]:
    matrix, inputs, outputs = _read_matrix("channel", channel, 0.0)
    rows = []
    for label, row in zip(inputs, matrix, strict=True):
        try:
            rows.append(as_probabilities(f"row {label!r} of channel", row))
        except ValueError as error:
            raise ValueError(
                f"{str(error).rpartition(';')[0]}; each row must be the distribution of the output "
                "for one input, so transpose the matrix or divide each row by its sum"
            ) from None
    return np.array([row / row.sum() for row in rows]), inputs, outputs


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
