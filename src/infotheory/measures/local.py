"""Values by row: each sample's own term of a measure, whose mean is the measure."""

from typing import Any

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory.data.variables import SampleOptions, Variables, read_one, read_pair
from infotheory.estimators.registry import get_estimator


def local_entropy(
    x: Any,
    *names: Any,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    k: int | None = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> Array:
    """−log p(x), or −log p(x | z), of each row: how surprising that row is (Lizier, 2014).

    Parameters
    ----------
    x
        Samples: 1-D, or 2-D as one grouped variable.
    *names
        The columns of it to use. By default, all that are not `given`.
    given
        What to condition on: samples, or names in the frame.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. For numbers, ``"gaussian"`` fits a normal
        distribution, and ``"knn"`` uses the distances to neighbors.
    k
        The number of neighbors for ``"knn"``, 3 by default.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    numpy.ndarray
        One value a row, or NaN for one that is dropped or has no weight. Their weighted mean is
        the entropy.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> local_entropy(["a", "a", "b", "c"])
    array([1., 1., 2., 2.])
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    chosen = get_estimator(estimator, "local_entropy", k=k)
    return chosen.local_entropy(_with_rows(read_one(x, names, given, options), options)) / unit(
        base
    )


def local_mutual_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    k: int | None = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> Array:
    """log [p(x,y) / (p(x) p(y))] of each row, or the same given z (Fano, 1961; Lizier, 2014).

    It is negative in a row where one variable misleads about the other.

    Parameters
    ----------
    x, y, second
        Two columns of samples, each 1-D or 2-D as one grouped variable. Or a frame, then two
        names or lists of names in it.
    given
        What to condition on: samples, or names in the frame.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares.
        For numbers, with or without labels: ``"gaussian"`` fits a normal distribution,
        ``"copula"`` fits one to the ranks, and ``"knn"`` follows any shape in a few dimensions.
        ``"auto"`` suits its estimate to any columns.
    k
        The number of neighbors for ``"knn"``, 3 by default.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which
        repeats its row, or a ``"sampling"`` weight. Only the sample size depends on the kind.
    missing
        ``"raise"``, ``"drop"`` (leave the row out) or ``"category"`` (one more label).
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    numpy.ndarray
        One value a row, or NaN for one that is dropped or has no weight. Their weighted mean is
        the mutual information.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> local_mutual_information([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 0]).round(3)
    array([ 0.415,  0.415, -0.585,  0.415,  0.415, -0.585])
    """
    if y is None and second is None:
        raise TypeError(
            "y is not given; pass two columns of samples, or a frame and two names. For a table "
            "of counts use pointwise_mutual_information"
        )
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    chosen = get_estimator(estimator, "local_mutual_information", k=k)
    variables = _with_rows(read_pair(x, y, second, given, options), options)
    return chosen.local_mutual_information(variables) / unit(base)


def _with_rows(variables: Variables, passed: SampleOptions) -> Variables:
    """Refuse a crosstab, which is read as its cells with weights that the caller did not pass."""
    if variables.weights is not None and passed.weights is None:
        raise TypeError("a crosstab has no rows to give values for; pass the samples")
    return variables
