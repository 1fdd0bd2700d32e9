"""What several sources tell of a target, split into redundant, unique and synergistic parts."""

import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import check_choice, unit, unit_name
from infotheory._base.display import html_table, text_table
from infotheory._base.pickling import Stored
from infotheory.counts.contingency import Contingency
from infotheory.counts.tabulating import tabulate
from infotheory.data.crosstabs import check_not_crosstab
from infotheory.data.frequencies import total_of
from infotheory.data.variables import NamedData, SampleOptions, named_data
from infotheory.measures.redundancy import METHODS, MOST_SOURCES, Node, atoms, lattice

if TYPE_CHECKING:
    import pandas as pd


@dataclasses.dataclass(frozen=True)
class PartialInformation(Stored):
    """The parts of I(sources; target). Only ``"sx"`` gives negative ones.

    Attributes
    ----------
    redundancy
        What every source tells alone.
    unique
        For each of `sources`, what it tells and the others do not, even together.
    synergy
        What only all the sources together tell.
    sources, target
        The variables, as they were named.
    method
        The measure of redundancy.
    unit
        The unit of the parts, such as ``"bits"``.
    mixed
        The further parts that three or four sources have. `atoms` lists them with their names.
    """

    redundancy: float
    unique: tuple[float, ...]
    synergy: float
    sources: tuple[Any, ...]
    target: Any
    method: str
    unit: str
    mixed: tuple[float, ...] = ()

    @property
    def total(self) -> float:
        """The information of all the sources together."""
        return math.fsum([self.redundancy, *self.unique, self.synergy, *self.mixed])

    @property
    def atoms(self) -> "pd.Series":
        """Every part, from the redundancy up to the synergy.

        ``"{a}{b,c}"`` is what a tells alone and b and c tell together, and no lower atom has.
        """
        import pandas as pd

        return pd.Series(self._by_label(), name=self.unit).rename_axis("atom")

    def _by_label(self) -> dict[str, float]:
        count = len(self.sources)
        values = [self.redundancy, *self.unique, self.synergy, *self.mixed]
        value_of = dict(zip(_field_order(count), values, strict=True))
        names = [_source_label(source) for source in self.sources]
        if len(set(names)) < count:  # a source that is repeated is told apart by its place
            names = [f"{name}#{place}" for place, name in enumerate(names)]
        return {_node_label(node, names): value_of[node] for node in lattice(count)}

    def _display(self) -> tuple[str, list[str], list[list[str]]]:
        caption = f"Information on {self.target!r} ({self.method})"
        if self.mixed:
            caption += ", without the atoms that are 0"
            parts = [(label, value) for label, value in self._by_label().items() if value]
        else:
            titles = ["redundancy", *(f"unique to {s}" for s in self.sources), "synergy"]
            parts = list(zip(titles, [self.redundancy, *self.unique, self.synergy], strict=True))
        rows = [[part, f"{value:.4f}"] for part, value in [*parts, ("total", self.total)]]
        return caption, ["part", self.unit], rows

    def __repr__(self) -> str:
        caption, header, rows = self._display()
        return f"{caption}\n{text_table(header, rows)}"

    def _repr_html_(self) -> str:
        return html_table(*self._display())


def _field_order(sources: int) -> list[Node]:
    """The nodes of the redundancy, of each unique part, of the synergy and of the mixed parts."""
    nodes = lattice(sources)
    named = [nodes[0], *(((source,),) for source in range(sources)), nodes[-1]]
    return [*named, *(node for node in nodes if node not in named)]


def _source_label(source: Any) -> str:
    return "+".join(map(str, source)) if isinstance(source, list) else str(source)


def _node_label(node: Node, names: Sequence[str]) -> str:
    return "".join("{" + ",".join(names[source] for source in each) + "}" for each in node)


def partial_information(
    joint: Any,
    *,
    sources: Any = None,
    target: Any = None,
    given: Any = None,
    method: str = "williams-beer",
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> PartialInformation:
    """I(X, Y; T) = redundancy + unique to X + unique to Y + synergy.

    Each source's own information is the redundancy plus its unique part. Three sources have 18
    parts and four have 166, one for each node of the redundancy lattice.

    Parameters
    ----------
    joint
        A `JointDistribution`, or a table of samples.
    sources, target
        Two to four sources and a target, each a name or a list of names. By default the target is
        the last variable that is no source, and the sources are those that remain.
    given
        What to condition on: samples, or names in the frame or the joint. Each part is then its
        mean over the outcomes of that, and the parts sum to I(sources; T | given).
    method
        What counts as redundant. ``"williams-beer"``: the lesser information on each outcome of
        T (Williams and Beer, 2010). ``"mmi"``: the lesser mutual information (Barrett, 2015).
        ``"broja"``: the most co-information that the two (source, T) marginals allow
        (Bertschinger, Rauh, Olbrich, Jost and Ay, 2014), to within 1e-9 nats, for two sources.
        ``"sx"``: what is learned from hearing that at least one source has its value (Makkeh,
        Gutknecht and Wibral, 2021). Its parts may be negative, where that misleads.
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
        The `redundancy`, what is `unique` to each source, the `synergy`, and all the `atoms`.

    Raises
    ------
    ValueError
        If values are missing, or if the samples look like measurements, counts or probabilities.
        If there are more sources than the method takes.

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
    check_choice("method", method, METHODS)
    nats = unit(base)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    listed = sources if isinstance(sources, list | tuple) else ()
    if target is None and sources is None and not categorical:
        check_not_crosstab("joint", joint)
    table = named_data("joint", joint, given, options, [target, *listed])
    if table is None:
        raise TypeError("joint is one column; pass a JointDistribution, or a table of samples")
    sources, target = _sources_and_target(table, sources, target)
    count = len(sources)
    if count > METHODS[method].most_sources:
        raise ValueError(
            f"{method!r} is defined for two sources and there are {count}; group them into two, "
            'or pass method="williams-beer"'
        )
    variables = table.variables([table.find("variable", each) for each in (target, *sources)])
    cells = tabulate(variables)
    strata = _strata(cells) if variables.given else [cells]
    parts = sum(
        each.total / cells.total * atoms(each.compact()[0], METHODS[method]) for each in strata
    )
    value_of = dict(zip(lattice(count), (np.asarray(parts) / nats).tolist(), strict=True))
    redundancy, *others = (value_of[node] for node in _field_order(count))
    unique = tuple(others[:count])
    synergy, *mixed = others[count:]
    return PartialInformation(
        redundancy, unique, synergy, sources, target, method, unit_name(base), tuple(mixed)
    )


def _strata(cells: Contingency) -> Iterator[Contingency]:
    """The table of the other axes at each outcome of the last."""
    last = len(cells.shape) - 1
    by_stratum = cells.marginal([last, *range(last)])
    for part, counts in by_stratum.slices():
        yield Contingency(
            by_stratum.codes[1:, part].copy(), counts, cells.shape[:-1], total_of(counts)
        )


def _sources_and_target(table: NamedData, sources: Any, target: Any) -> tuple[tuple[Any, ...], Any]:
    """The sources and the target, with their defaults filled in."""
    is_listed = isinstance(sources, list | tuple) and 2 <= len(sources) <= MOST_SOURCES
    if sources is not None and not is_listed:
        raise ValueError(
            f"sources is {sources!r}; pass a list of two to four, each a name or a list of names "
            "that acts as one source"
        )
    taken = [table.find("source", source) for source in sources or ()]
    if target is None:
        rest = table.rest(*taken)
        if not rest:
            raise ValueError("every variable is a source; add the target, or name it in target")
        target = table.names[rest[-1]]
    taken.append(table.find("target", target))
    if sources is None:
        sources = [table.names[axis] for axis in table.rest(*taken)]
        if not 2 <= len(sources) <= MOST_SOURCES:
            raise ValueError(
                f"this needs two to four sources, and the variables beside the target are "
                f"{sources}; name them in sources"
            )
    return tuple(sources), target
