"""The reports of the commands that give one figure."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd

import infotheory as it
from infotheory._base.checks import plural, unit_name
from infotheory._base.display import printable
from infotheory._base.errors import ContinuousColumnError
from infotheory.cli.output import Report
from infotheory.data.columns import as_ordered, read_column
from infotheory.distributions.joint import JointDistribution
from infotheory.estimators.registry import get_estimator
from infotheory.io.files import File


class Request(NamedTuple):
    """The options of a command that gives one figure."""

    estimator: str
    missing: str
    bins: int | None
    categorical: bool
    weights: str | None
    weight_kind: str | None
    base: float


class _Samples(NamedTuple):
    """What a measure is called on: a joint, or else rows with the options that go with them."""

    data: JointDistribution | pd.DataFrame
    options: dict[str, Any]
    #: The rows that are used.
    rows: int


def entropy(file: File, columns: Sequence[str], given: Sequence[str], request: Request) -> Report:
    x = [file.resolve(name) for name in columns]
    z = [file.resolve(name) for name in given]
    formula = f"H({', '.join(x)}{_condition(z)})"
    base = request.base
    with _remedies_for_a_command():
        data, options, rows = _read(file, x + z, "entropy", request)
        value = it.entropy(data, x, given=z, estimator=request.estimator, base=base, **options)
    table = _row("entropy", formula, value, base).assign(rows=rows)
    return Report(table, _equation(formula, value, base), _picture(data, base))


def mutual_information(
    file: File, first: Sequence[str], second: str, given: Sequence[str], request: Request
) -> Report:
    x = [file.resolve(name) for name in first]
    y = file.resolve(second)
    z = [file.resolve(name) for name in given]
    formula = f"I({', '.join(x)}; {y}{_condition(z)})"
    estimator = request.estimator
    base = request.base
    with _remedies_for_a_command():
        data, options, rows = _read(file, [*x, y, *z], "mutual_information", request)
        value = it.mutual_information(
            data, x, y, given=z, estimator=estimator, base=base, **options
        )
    # A correction of bias changes the estimate, and not the test of the counts.
    if not get_estimator(estimator).is_discrete:
        options["estimator"] = estimator
    p = it.independence_test(data, x, y, given=z, **options).pvalue
    table = _row("mutual_information", formula, value, base).assign(pvalue=p, rows=rows)
    test = f"p = {p:.3g} for independence, from {plural(rows, 'row')}"
    return Report(table, f"{_equation(formula, value, base)}\n{test}", _picture(data, base))


def is_ordered(column: pd.Series) -> bool:
    return as_ordered(read_column("the column", column)) is not None


def _read(file: File, names: list[str], measure: str, request: Request) -> _Samples:
    """Counts, which a file gives in chunks; or rows in memory, for whatever needs them."""
    names = list(dict.fromkeys(names))
    is_discrete = get_estimator(request.estimator, measure).is_discrete
    if request.bins is not None and not is_discrete:
        raise ValueError(f"--bins does not apply to --estimator {request.estimator}; leave it out")
    options: dict[str, Any] = {"missing": request.missing, "categorical": request.categorical}
    is_weighted = request.weights is not None or request.weight_kind is not None
    if is_discrete and request.bins is None and not is_weighted:
        return _counted(file, names, options)

    weights = None if request.weights is None else file.resolve(request.weights, "weights column")
    rows = file.read(names if weights is None else list(dict.fromkeys([*names, weights])))
    if request.bins is not None:
        for name in names:
            if is_ordered(rows[name]):
                rows[name] = pd.Series(it.discretize(rows[name], bins=request.bins, missing="drop"))
    if is_discrete and not is_weighted:
        return _counted(rows, names, options)
    used = len(rows[names].dropna() if request.missing == "drop" else rows)
    return _Samples(rows, {**options, "weights": weights, "weight_kind": request.weight_kind}, used)


def _counted(data: File | pd.DataFrame, names: list[str], options: dict[str, Any]) -> _Samples:
    joint = JointDistribution.from_samples(data, columns=names, **options)
    return _Samples(joint, {}, int(joint.total or 0))


@contextlib.contextmanager
def _remedies_for_a_command() -> Iterator[None]:
    try:
        yield
    except ContinuousColumnError as error:
        remedy = "pass --bins N or --estimator auto, or --categorical if these are labels"
        raise ContinuousColumnError(error.cause, remedy) from None


def _condition(given: Sequence[str]) -> str:
    return f" | {', '.join(given)}" if given else ""


def _row(measure: str, formula: str, value: float, base: float) -> pd.DataFrame:
    return pd.DataFrame([{"measure": formula, measure: value, "unit": unit_name(base)}])


def _equation(formula: str, value: float, base: float) -> str:
    return printable(f"{formula} = {value:.6f} {unit_name(base)}")


def _picture(joint: Any, base: float) -> Callable[[], Any] | None:
    if not isinstance(joint, JointDistribution):
        return None
    if len(joint.names) == 2:
        return lambda: it.plot.joint(joint, base=base)
    if len(joint.names) == 3:
        return lambda: it.plot.information_diagram(joint, base=base)
    return None
