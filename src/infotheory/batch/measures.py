"""The public measures of batches."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, cast

import numpy as np

from infotheory._base.arrays import check_fits
from infotheory._base.checks import check_flag, check_jobs, unit
from infotheory.batch import formulas
from infotheory.batch.blocks import by_block
from infotheory.batch.operands import (
    Operand,
    Tensor,
    Values,
    batch_shape,
    check_not_probabilities,
    check_rows,
    outcomes_last,
    read_arrays,
)


def entropy(
    p: Any, *, axis: int = -1, logits: bool = False, base: float = 2, n_jobs: int | None = None
) -> Values:
    """H = −Σ p log p of each distribution along an axis (Shannon, 1948).

    Parameters
    ----------
    p
        An array of probabilities, which sum to 1 along `axis`, or of logits.
    axis
        The axis of the outcomes. The others are the batch.
    logits
        Whether the values are logits or log-probabilities, in nats, with -inf for a masked
        outcome. The softmax is taken stably, however large they are.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    n_jobs
        Threads for large NumPy arrays. None uses every allowed core.

    Returns
    -------
    array
        Of the kind of `p`, without `axis`.

    Raises
    ------
    ValueError
        If a row is no distribution. The message names the row.

    Examples
    --------
    >>> entropy([[0.5, 0.5], [1.0, 0.0]])
    array([1., 0.])
    >>> entropy([[1e30, 1e30, -math.inf]], logits=True)
    array([1.])
    """
    xp, operands = _read({"p": p}, [axis], logits)
    return _evaluate(formulas.entropy, xp, operands, base, n_jobs)


def kl_divergence(
    p: Any,
    q: Any,
    *,
    axis: int = -1,
    logits: bool | Literal["q"] = False,
    base: float = 2,
    n_jobs: int | None = None,
) -> Values:
    """KL(p ‖ q) = Σ p log(p/q) of each pair of rows (Kullback and Leibler, 1951).

    Parameters
    ----------
    p, q
        Arrays of probabilities, which sum to 1 along `axis`, or of logits.
    axis
        The axis of the outcomes, in each array. The other axes broadcast.
    logits
        Whether the values are logits or log-probabilities, in nats, with -inf for a masked
        outcome. The softmax is taken stably, however large they are.
        ``"q"`` says that only `q` is logits, as beside one-hot or smoothed targets.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    n_jobs
        Threads for large NumPy arrays. None uses every allowed core.

    Returns
    -------
    array
        Of the arguments' kind, without `axis`. It is ``inf`` where q lacks support.

    Raises
    ------
    ValueError
        If a row is no distribution. The message names the row.

    Examples
    --------
    >>> kl_divergence([[1.0, 0.0], [0.5, 0.5]], [0.5, 0.5])
    array([1., 0.])
    """
    xp, operands = _read({"p": p, "q": q}, [axis], logits)
    return _evaluate(formulas.kl_divergence, xp, operands, base, n_jobs)


def cross_entropy(
    p: Any,
    q: Any,
    *,
    axis: int = -1,
    logits: bool | Literal["q"] = False,
    base: float = 2,
    n_jobs: int | None = None,
) -> Values:
    """−Σ p log q of each pair of rows, or −log q(label) of each label.

    In bits, 2 to the power of its mean over tokens is a language model's perplexity.

    Parameters
    ----------
    p
        Integer labels, such as token ids, with fewer axes than `q`. Or else distributions, in
        the same form as `q`.
    q
        An array of probabilities, which sum to 1 along `axis`, or of logits.
    axis
        The axis of the outcomes, in each array. The other axes broadcast.
    logits
        Whether the values are logits or log-probabilities, in nats, with -inf for a masked
        outcome. The softmax is taken stably, however large they are.
        ``"q"`` says that only `q` is logits, as beside one-hot or smoothed targets.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    n_jobs
        Threads for large NumPy arrays. None uses every allowed core.

    Returns
    -------
    array
        Of the arguments' kind, without `axis`. It is ``inf`` where q lacks support.

    Raises
    ------
    ValueError
        If a row is no distribution. The message names the row.

    Examples
    --------
    >>> q = [[0.5, 0.25, 0.25], [0.125, 0.125, 0.75]]
    >>> cross_entropy([1, 0], q)
    array([2., 3.])
    >>> cross_entropy([0.5, 0.5, 0.0], q)
    array([1.5, 3. ])
    """
    xp, (first, second) = read_arrays({"p": p, "q": q})
    if not (xp.isdtype(first.dtype, "integral") and first.ndim < second.ndim):
        xp, operands = _read({"p": first, "q": second}, [axis], logits)
        result = _evaluate(formulas.cross_entropy, xp, operands, base, n_jobs)
        if operands[0].kind == "logits":
            check_not_probabilities(xp, operands[0])
        return result
    xp, operands = _read({"q": second}, [axis], logits)
    labels = Operand("p", first[..., None], "labels")
    return _evaluate(formulas.surprisal, xp, [labels, *operands], base, n_jobs)


def js_divergence(
    p: Any,
    q: Any,
    *,
    axis: int = -1,
    logits: bool | Literal["q"] = False,
    base: float = 2,
    n_jobs: int | None = None,
) -> Values:
    """The mean KL of p and q from their even mixture, for each pair of rows (Lin, 1991).

    Parameters
    ----------
    p, q
        Arrays of probabilities, which sum to 1 along `axis`, or of logits.
    axis
        The axis of the outcomes, in each array. The other axes broadcast.
    logits
        Whether the values are logits or log-probabilities, in nats, with -inf for a masked
        outcome. The softmax is taken stably, however large they are.
        ``"q"`` says that only `q` is logits.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    n_jobs
        Threads for large NumPy arrays. None uses every allowed core.

    Returns
    -------
    array
        Of the arguments' kind, without `axis`: from 0 to 1 bit.

    Raises
    ------
    ValueError
        If a row is no distribution. The message names the row.

    Examples
    --------
    >>> js_divergence([[1.0, 0.0], [0.0, 1.0]], [0.0, 1.0])
    array([1., 0.])
    """
    xp, operands = _read({"p": p, "q": q}, [axis], logits)
    return _evaluate(formulas.js_divergence, xp, operands, base, n_jobs)


def mutual_information(
    p: Any,
    *,
    axis: tuple[int, int] = (-2, -1),
    logits: bool = False,
    base: float = 2,
    n_jobs: int | None = None,
) -> Values:
    """I(X; Y) = Σ p(x,y) log [p(x,y) / (p(x) p(y))] of each joint table (Shannon, 1948).

    Parameters
    ----------
    p
        An array of probabilities, which sum to 1 over both axes together, or of logits.
    axis
        The axes of X and Y. The others are the batch.
    logits
        Whether the values are logits or log-probabilities, in nats, with -inf for a masked
        outcome. The softmax is taken stably, however large they are.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    n_jobs
        Threads for large NumPy arrays. None uses every allowed core.

    Returns
    -------
    array
        Of the kind of `p`, without those two axes.

    Raises
    ------
    ValueError
        If a row is no distribution. The message names the row.

    Examples
    --------
    >>> mutual_information([[[0.5, 0.0], [0.0, 0.5]], [[0.25, 0.25], [0.25, 0.25]]])
    array([1., 0.])
    """
    if not isinstance(axis, tuple | list) or len(axis) != 2:
        raise ValueError(f"axis is {axis!r}; pass the axes of both variables, such as (-2, -1)")
    xp, operands = _read({"p": p}, axis, logits)
    return _evaluate(formulas.mutual_information, xp, operands, base, n_jobs, outcome_axes=2)


def _read(
    arguments: Mapping[str, Any], axes: Sequence[int], logits: bool | str
) -> tuple[Any, list[Operand]]:
    """The array library, and the arguments with their outcomes last."""
    if isinstance(logits, str) and logits == "q" and "q" in arguments:
        are_logits = {"q"}
    else:
        are_logits = set(arguments) if check_flag("logits", logits) else set()
    xp, arrays = read_arrays(arguments)
    operands = []
    for name, array in zip(arguments, arrays, strict=True):
        kind = "logits" if name in are_logits else "probabilities"
        operands.append(Operand(name, outcomes_last(xp, name, array, axes), kind))
    return xp, operands


def _evaluate(
    formula: Callable[..., Tensor],
    xp: Any,
    operands: Sequence[Operand],
    base: float,
    n_jobs: int | None,
    outcome_axes: int = 1,
) -> Values:
    nats = unit(base)
    check_jobs(n_jobs)
    batch = batch_shape(operands, outcome_axes)
    axes = tuple(range(-outcome_axes, 0))

    def as_argument(kind: str, values: Tensor) -> Any:
        if kind == "labels":
            return values
        return (formulas.Logits if kind == "logits" else formulas.Probabilities)(xp, values, axes)

    def of_arrays(*arrays: Tensor) -> Tensor:
        kinds = [operand.kind for operand in operands]
        return xp.squeeze(formula(*map(as_argument, kinds, arrays)) / nats, axis=axes)

    arrays = [operand.values for operand in operands]
    result: Tensor
    if xp is np:
        check_fits(8 * math.prod(batch), "the result", "pass fewer rows at a time")
        # Indexing by () makes a number of an array with no axes, as NumPy's own reductions do.
        result = by_block(of_arrays, arrays, batch, outcome_axes, n_jobs)[()]
    else:
        result = of_arrays(*arrays)
    check_rows(xp, result, operands, outcome_axes)
    return cast(Values, result)
