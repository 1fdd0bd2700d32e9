"""What two sources tell of a target, split into redundant, unique and synergistic parts."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from infotheory._base.checks import check_choice, position, unit, unit_name
from infotheory._base.display import html_table, text_table
from infotheory._base.pickling import Stored
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.tabulating import tabulate
from infotheory.data.variables import SampleOptions, find_source
from infotheory.solvers.broja import least_information


@dataclasses.dataclass(frozen=True)
class PartialInformation(Stored):
    """The parts of I(sources; target), none negative. `unique` has one for each of `sources`."""

    redundancy: float
    unique: tuple[float, float]
    synergy: float
    sources: tuple[Any, Any]
    target: Any
    method: str
    unit: str

    @property
    def total(self) -> float:
        """The information of both sources together."""
        return math.fsum([self.redundancy, *self.unique, self.synergy])

    def _display(self) -> tuple[str, list[str], list[list[str]]]:
        parts = ["redundancy", *(f"unique to {s}" for s in self.sources), "synergy", "total"]
        values = [self.redundancy, *self.unique, self.synergy, self.total]
        rows = [[part, f"{value:.4f}"] for part, value in zip(parts, values, strict=True)]
        return f"Information on {self.target!r} ({self.method})", ["part", self.unit], rows

    def __repr__(self) -> str:
        caption, header, rows = self._display()
        return f"{caption}\n{text_table(header, rows)}"

    def _repr_html_(self) -> str:
        return html_table(*self._display())


def _williams_beer(cells: Contingency, alone: list[float]) -> float:
    specific = [formulas.posterior_divergences(cells.marginal([source, 0])) for source in (1, 2)]
    return math.fsum(cells.marginal([0]).probabilities() * np.minimum(*specific))


#: The redundancy of cells with axes target, source and source, given each source's information.
_REDUNDANCIES: dict[str, Callable[[Contingency, list[float]], float]] = {
    "williams-beer": _williams_beer,
    "mmi": lambda cells, alone: min(alone),
    "broja": lambda cells, alone: sum(alone) - least_information(cells),
}


def partial_information(
    joint: Any,
    *,
    sources: Any = None,
    target: Any = None,
    method: str = "williams-beer",
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> PartialInformation:
    """I(X, Y; T) = redundancy + unique to X + unique to Y + synergy.

    Each source's own information is the redundancy plus its unique part.

    Parameters
    ----------
    joint
        A `JointDistribution`, or a table of samples.
    sources, target
        Two sources and a target, each a name or a list of names. By default the target is the
        last variable that is no source, and the sources are the two that remain.
    method
        What counts as redundant. ``"williams-beer"``: the lesser information on each outcome of
        T (Williams and Beer, 2010). ``"mmi"``: the lesser mutual information (Barrett, 2015).
        ``"broja"``: the most co-information that the two (source, T) marginals allow
        (Bertschinger, Rauh, Olbrich, Jost and Ay, 2014), to within 1e-9 nats.
    base
        The unit: 2 for bits, ``math.e`` for nats.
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
    PartialInformation
        The `redundancy`, what is `unique` to each source, and the `synergy`.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.

    Examples
    --------
    >>> partial_information({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "and": [0, 0, 0, 1]})
    Information on 'and' (williams-beer)
    part           bits
    redundancy   0.3113
    unique to a  0.0000
    unique to b  0.0000
    synergy      0.5000
    total        0.8113
    """
    check_choice("method", method, _REDUNDANCIES)
    nats = unit(base)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    table = find_source("joint", joint, None, options)
    if table is None:
        raise TypeError("joint is one column; pass a JointDistribution, or a table of samples")
    sources, target = _roles([table.names[axis] for axis in table.rest()], sources, target)
    groups = [table.find("variable", variable) for variable in (target, *sources)]
    cells, _ = tabulate(table.variables(groups)).compact()
    alone = [formulas.information(cells.marginal([0, source])) for source in (1, 2)]
    together = formulas.information(cells.grouped([[0], [1, 2]]))
    # Every method lies between these bounds, which rounding must not cross.
    least = max(0.0, sum(alone) - together)
    redundancy = min(max(least, _REDUNDANCIES[method](cells, alone)), *alone)
    first, second = (value - redundancy for value in alone)
    synergy = max(0.0, redundancy - (sum(alone) - together))
    unique = first / nats, second / nats
    return PartialInformation(
        redundancy / nats, unique, synergy / nats, sources, target, method, unit_name(base)
    )


def _roles(names: Sequence[Any], sources: Any, target: Any) -> tuple[tuple[Any, Any], Any]:
    """The sources and the target with their defaults filled in."""

    def members(what: str, variable: Any) -> list[Any]:
        many = isinstance(variable, list | tuple) and variable not in names
        if many and not variable:
            raise ValueError(f"{what} is an empty list; name at least one variable")
        return [names[position(what, name, names)] for name in (variable if many else [variable])]

    if sources is not None and (not isinstance(sources, list | tuple) or len(sources) != 2):
        raise ValueError(
            f"sources is {sources!r}; pass a list of two, each a name or a list of names that "
            "acts as one source"
        )
    used = [name for source in sources or () for name in members("source", source)]
    if target is None:
        target = next((name for name in reversed(names) if name not in used), None)
        if target is None:
            raise ValueError("every variable is a source; add the target, or name it in target")
    used += members("target", target)
    if sources is None:
        sources = [name for name in names if name not in used]
        if len(sources) != 2:
            raise ValueError(
                f"this needs two sources, and the variables beside the target are {sources}; "
                "name the two in sources"
            )
    return (sources[0], sources[1]), target
