"""Stationary Markov chains, and the entropy of blocks of consecutive values."""

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_integer, plural, unit, unit_name
from infotheory._base.pickling import Stored
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.guards import check_groups_repeat
from infotheory.counts.tabulating import count_rows, tabulate_columns
from infotheory.data.variables import SampleOptions, Variables, read_variables
from infotheory.distributions.base import wrap
from infotheory.distributions.channels import extended, read_channel
from infotheory.distributions.joint import JointDistribution, named_joint
from infotheory.distributions.marginal import Distribution
from infotheory.estimators.discrete import continuous_remedy
from infotheory.estimators.registry import get_estimator
from infotheory.solvers.stationary import MOST_STATES, closed_classes, stationary

if TYPE_CHECKING:
    import pandas as pd

#: The most steps in a block, each of which is an axis of a table.
MOST_LENGTH = 1000
#: The most paths × steps in the joint of a chain. Each takes 8 bytes, and as many again to build.
MOST_CODES = 5 * 10**7


@dataclasses.dataclass(frozen=True, eq=False)
class MarkovChain(Stored):
    """A Markov chain in its stationary state. `markov_chain` makes one.

    Attributes
    ----------
    transition
        p(next | now), with the states in the same order on both axes.
    stationary
        The distribution π that a step leaves as it is.
    entropy_rate
        H(next | now) = Σ π(s) H(next | s): what is new in each step.
    excess_entropy
        I(past; future), which for a Markov chain is I(now; next).
    unit
        The unit of both figures, such as ``"bits"``.
    """

    transition: "pd.DataFrame"
    stationary: Distribution
    entropy_rate: float
    excess_entropy: float
    unit: str

    def __repr__(self) -> str:
        return (
            f"MarkovChain: {plural(len(self.stationary), 'state')}, entropy rate "
            f"{self.entropy_rate:.4f} {self.unit} a step, excess entropy "
            f"{self.excess_entropy:.4f} {self.unit}"
        )

    def joint(self, steps: int = 2) -> JointDistribution:
        """The distribution of the paths of some consecutive steps.

        Parameters
        ----------
        steps
            The number of states on a path.

        Returns
        -------
        JointDistribution
            Its variables are the times, numbered from 0. It stores only the possible paths.

        Raises
        ------
        ValueError
            Past 1,000 steps, or 50 million paths × steps.

        Examples
        --------
        >>> markov_chain([[0, 1], [1, 0]]).joint(3).outcomes
        ((0, 1, 0), (1, 0, 1))
        """
        _check_length("steps", steps)
        table = self.stationary.table
        channel = Contingency.from_array(self.transition.to_numpy())
        channel = channel._replace(alphabets=table.alphabets * 2)
        _check_paths(table, channel, steps)
        for _ in range(steps - 1):
            table = extended(table, table.codes[-1], channel)
        return named_joint(table, range(steps), None, False)


def markov_chain(transition: Any, *, base: float = 2) -> MarkovChain:
    """The stationary Markov chain with these transitions (Cover and Thomas, 2006, chapter 4).

    Parameters
    ----------
    transition
        p(next | now), one row for each present state: a square array, a sparse matrix, a frame,
        or a mapping from each state to a mapping of next states. Columns are matched to rows by
        label.
    base
        The unit: 2 for bits, ``math.e`` for nats.

    Returns
    -------
    MarkovChain
        With its `stationary` distribution, `entropy_rate`, `excess_entropy` and `joint(steps)`.

    Raises
    ------
    ValueError
        If a row is no distribution, a next state has no row, there is more than one stationary
        distribution, or there are over 3,000 states.

    Examples
    --------
    >>> chain = markov_chain({"sun": {"sun": 0.9, "rain": 0.1}, "rain": {"sun": 0.3, "rain": 0.7}})
    >>> chain
    MarkovChain: 2 states, entropy rate 0.5721 bits a step, excess entropy 0.2392 bits
    >>> round(chain.stationary["sun"], 4)
    0.75
    """
    import pandas as pd

    nats = unit(base)
    channel = read_channel("transition", transition)
    states = channel.alphabets[0]
    if states.size > MOST_STATES:
        raise ValueError(
            f"transition has {states.size:,} states and the limit is {MOST_STATES:,}; merge some"
        )
    for label in channel.alphabets[1].labels:
        if label not in states.codes:
            raise ValueError(f"transition has no row for the state {label!r}; pass one for each")
    matrix = np.zeros((states.size, states.size))
    columns = np.array([states.codes[label] for label in channel.alphabets[1].labels])
    matrix[channel.codes[0], columns[channel.codes[1]]] = channel.counts
    recurrent, *others = closed_classes(matrix)
    if others:
        first, second = (states.labels[each[0]] for each in (recurrent, others[0]))
        raise ValueError(
            f"the states {first!r} and {second!r} never reach each other, so there is more than "
            "one stationary distribution; pass the transitions of one closed class of states"
        )
    p = np.zeros(states.size)
    p[recurrent] = stationary(matrix[np.ix_(recurrent, recurrent)])
    pair = Contingency.from_array(p[:, None] * matrix)
    index = pd.Index(states.to_array(), tupleize_cols=False)
    return MarkovChain(
        pd.DataFrame(matrix, index, index),
        wrap(Distribution, Contingency.from_array(p).labeled([states.labels]), [None], False),
        formulas.conditional_entropy(pair.marginal([1, 0])) / nats,
        formulas.information(pair) / nats,
        unit_name(base),
    )


def block_entropy(
    x: Any,
    *,
    length: int,
    base: float = 2,
    estimator: str = "plugin",
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> float:
    """H(x[t], ..., x[t + length − 1]): the entropy of overlapping blocks (Shannon, 1948).

    Its growth with `length` tends to the entropy rate. From samples it can never exceed the log
    of their number, so it is too low once most blocks are seen only once.

    Parameters
    ----------
    x
        A series, 1-D or with one row a step. Or a `MarkovChain`, whose value is exact.
    length
        The number of steps in a block: for a series, at most 1,000.
    base
        The unit: 2 for bits, ``math.e`` for nats.
    estimator
        ``"plugin"`` uses the observed shares. ``"miller-madow"``, ``"grassberger"``,
        ``"chao-shen"``, ``"shrinkage"`` and ``"nsb"`` correct its bias.
        ``"gaussian"`` and ``"knn"`` give the differential entropy of a continuous series, and
        ``"auto"`` suits its estimate to either kind.
    missing
        ``"raise"``, ``"drop"`` (leave out the blocks with a gap) or ``"category"``.
    categorical
        True says that the values are labels, whatever they look like.
    n_jobs
        Threads for large input. None uses every allowed core.

    Returns
    -------
    float
        The entropy of a whole block, not of one step.

    Raises
    ------
    ValueError
        If the series is shorter than a block, has missing values or looks like measurements, or
        if the blocks are so long that hardly any repeats.

    Examples
    --------
    >>> block_entropy([0, 0, 1, 1, 0, 0, 1, 1, 0], length=2)
    2.0
    >>> block_entropy(markov_chain([[0.5, 0.5], [0.5, 0.5]]), length=100)
    100.0
    """
    nats = unit(base)
    options = SampleOptions(missing=missing, categorical=categorical, n_jobs=n_jobs)
    chosen = get_estimator(estimator, "entropy")
    if not isinstance(x, MarkovChain):
        _check_length("length", length)
        series = read_variables({"x": x}, None, options)
        blocks = _blocks(series, length)
        if chosen.is_discrete and not categorical:
            # It is the series that must look like labels. Its blocks are then labels too.
            symbols = tabulate_columns(series, continuous_remedy(series))
            if len(symbols.counts) ** length > blocks.rows:  # or else blocks are bound to repeat
                check_groups_repeat(blocks, count_rows(blocks))
            blocks = blocks._replace(options=options._replace(categorical=True))
        return chosen.entropy(blocks) / nats
    options.check_unused("a Markov chain")
    if estimator != "plugin":
        raise ValueError("a Markov chain's entropy is exact; leave out estimator")
    steps = check_integer("length", length)
    rate = x.joint(2).conditional_entropy(given=0, base=base)
    return x.stationary.entropy(base=base) + (steps - 1) * rate


def _blocks(series: Variables, length: int) -> Variables:
    """The overlapping blocks as rows of one variable. Each column is a view of the series."""
    count = series.rows - length + 1
    if count < 1:
        raise ValueError(f"x has {plural(series.rows, 'step')}; pass a length of no more than that")
    columns = {}
    for offset in range(length):
        for title, column in series.columns.items():
            shifted = f"{title} from step {offset}" if offset else title
            columns[shifted] = column.take(slice(offset, offset + count))
    return series._replace(columns=columns, groups=[list(range(len(columns)))])


def _check_length(name: str, length: int) -> None:
    if check_integer(name, length) > MOST_LENGTH:
        raise ValueError(f"{name} is {length:,} and the limit is {MOST_LENGTH:,}; pass less")


def _check_paths(start: Contingency, channel: Contingency, steps: int) -> None:
    """Count the paths that end in each state, so as to refuse before any is listed."""
    paths = np.bincount(start.codes[0], minlength=start.shape[0])
    for _ in range(steps - 1):
        paths = np.bincount(channel.codes[1], paths[channel.codes[0]], start.shape[0])
        if paths.sum() * steps > MOST_CODES:
            raise ValueError(
                f"{steps} steps have over {MOST_CODES // steps:,} paths, and the limit is "
                f"{MOST_CODES:,} paths × steps; pass fewer steps, or use block_entropy"
            )
