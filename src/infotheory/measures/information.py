"""Mutual information."""

from collections.abc import Sequence
from typing import Any

from infotheory._base.checks import unit
from infotheory.data.variables import SampleOptions, read_pair
from infotheory.estimators.registry import get_estimator


def mutual_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    base: float = 2,
    estimator: str = "plugin",
    alphabet_size: Sequence[int] | None = None,
    k: int | None = None,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """I(X; Y) = Σ p(x,y) log [p(x,y) / (p(x) p(y))], or I(X; Y | Z) (Shannon, 1948).

    It is what either variable tells of the other: 0 exactly where they are independent.

    Parameters
    ----------
    x, y, second
        Two columns of samples, each 1-D or 2-D as one grouped variable. Or a frame or a joint,
        then two names or lists of names in it. Or a crosstab or a joint of two, alone.
    given
        What to condition on: samples, or names in the frame or the joint.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        ``"chance"`` subtracts the exact mean under shuffling. ``"knn"`` is for continuous
        samples (Kraskov, Stögbauer and Grassberger, 2004).
    alphabet_size
        The numbers of possible outcomes of X, Y and any Z, for a bias correction.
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
    float
        From 0 to the lesser entropy. An estimate that corrects for bias may be a little below 0.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> x, y = [0, 0, 1, 1], [0, 1, 0, 1]
    >>> mutual_information(x, y), mutual_information(x, y, given=[0, 1, 1, 0])
    (0.0, 1.0)
    >>> mutual_information({"sky": ["sun", "fog"], "dry": [True, False]}, "sky", "dry")
    1.0
    """
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    chosen = get_estimator(estimator, alphabet_size=alphabet_size, k=k)
    variables = read_pair(x, y, second, given, options)
    return chosen.mutual_information(variables) / unit(base)
