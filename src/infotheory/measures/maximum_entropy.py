"""The joint of most entropy with given marginals, and what each order of marginals adds."""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_integer, check_number, unit, unit_name
from infotheory.data.names import positions
from infotheory.distributions.joint import JointDistribution, check_groups, check_joint, named_joint
from infotheory.measures.divergences import kl_divergence
from infotheory.solvers.proportional_fitting import check_size, fit

if TYPE_CHECKING:
    import pandas as pd

#: A tolerance below this is lost in the rounding of a marginal's sums.
_LEAST_TOLERANCE = 1e-13


def maximum_entropy(
    joint: JointDistribution,
    *,
    order: int | None = None,
    marginals: Sequence[Any] | None = None,
    tolerance: float = 1e-10,
    max_iterations: int = 1000,
) -> JointDistribution:
    """The joint of most entropy among those that share some marginals with `joint` (Jaynes, 1957).

    It is also the likeliest log-linear model with those interactions. With ``order=2`` on binary
    variables it is the Ising model.

    Parameters
    ----------
    joint
        The distribution whose marginals are kept.
    order
        Keep the marginal of every set of this many variables.
    marginals
        Or keep these, each a name or a list of names. A variable in none becomes uniform.
    tolerance
        The most that the absolute errors of any kept marginal may sum to.
    max_iterations
        The most sweeps over the marginals.

    Returns
    -------
    JointDistribution
        With the same variables and labels, and no counts.

    Raises
    ------
    ValueError
        Unless exactly one of `order` and `marginals` is passed, or if the marginals times the
        cells of the full table exceed 50 million.
    RuntimeError
        If a marginal is still off after `max_iterations`.

    Examples
    --------
    >>> xor = JointDistribution.from_samples([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    >>> xor.entropy(), maximum_entropy(xor, order=2).entropy()
    (2.0, 3.0)
    """
    check_joint(joint)
    stopping = _stopping(tolerance, max_iterations)
    if (order is None) == (marginals is None):
        raise ValueError("say which marginals to keep; pass either order or marginals")
    variables = len(joint.names)
    kept: Sequence[Sequence[int]]
    if order is None:
        listed = check_groups(marginals, "marginals")
        kept = [positions("variable", marginal, joint.names) for marginal in listed]
    elif _check_order(order, variables, least=1) == 1:
        return joint.product_of_marginals()
    else:
        _check_size(joint, order)
        kept = list(itertools.combinations(range(variables), order))
    table = joint.table
    if max(map(len, kept)) == variables:
        table = table._replace(counts=table.probabilities())
    else:
        table = fit(table, kept, *stopping)
    return named_joint(table, joint.names, None, False)


def connected_information(
    joint: JointDistribution,
    *,
    order: int | None = None,
    base: float = 2,
    tolerance: float = 1e-10,
    max_iterations: int = 1000,
) -> "pd.Series":
    """H(qₖ₋₁) − H(qₖ), where qₖ is the joint of most entropy with the marginals of k variables.

    It is the dependence that first shows among k variables at a time. All orders sum to the
    total correlation (Schneidman, Still, Berry and Bialek, 2003).

    Parameters
    ----------
    joint
        The distribution of two or more variables.
    order
        The highest order to work out. By default, the number of variables.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    tolerance
        The most that the absolute errors of any fitted marginal may sum to.
    max_iterations
        The most sweeps over the marginals of one order.

    Returns
    -------
    pandas.Series
        Indexed by order, from 2. No value is negative.

    Raises
    ------
    ValueError
        If, at some order, the marginals times the cells of the full table exceed 50 million.
    RuntimeError
        If a marginal is still off after `max_iterations`.

    Examples
    --------
    >>> xor = JointDistribution.from_samples([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    >>> connected_information(xor).to_dict()
    {2: 0.0, 3: 1.0}
    """
    import pandas as pd

    check_joint(joint)
    nats = unit(base)
    _stopping(tolerance, max_iterations)
    variables = len(joint.names)
    if variables < 2:
        raise ValueError("joint has one variable; pass a joint of at least two")
    highest = variables if order is None else _check_order(order, variables, least=2)
    for each in range(2, highest + 1):
        _check_size(joint, each)
    # KL(p ‖ qₖ) equals H(qₖ) − H(p), and its error is only the square of the fit's.
    unexplained = np.zeros(highest)
    for each in range(1, min(highest + 1, variables)):
        model = maximum_entropy(
            joint, order=each, tolerance=tolerance, max_iterations=max_iterations
        )
        unexplained[each - 1] = kl_divergence(joint, model, base=math.e)
        if unexplained[each - 1] <= tolerance:  # nothing is left for higher orders
            unexplained[each - 1] = 0
            break
    values = np.maximum(unexplained[:-1] - unexplained[1:], 0) / nats
    index = pd.RangeIndex(2, highest + 1, name="order")
    series = pd.Series(values, index, name="connected_information")
    series.attrs["unit"] = unit_name(base)
    return series


def _stopping(tolerance: float, max_iterations: int) -> tuple[float, int]:
    tolerance = check_number("tolerance", tolerance, _LEAST_TOLERANCE, 1)
    return tolerance, check_integer("max_iterations", max_iterations)


def _check_order(order: int, variables: int, least: int) -> int:
    if check_integer("order", order, least) > variables:
        raise ValueError(f"order is {order} and joint has {variables} variables; pass no more")
    return int(order)


def _check_size(joint: JointDistribution, order: int) -> None:
    """Refuse an order before its subsets, or the cells of a product, are listed."""
    if order < len(joint.names):
        shape = [len(labels) for labels in joint.alphabets.values()]
        check_size(shape, math.comb(len(shape), order))
