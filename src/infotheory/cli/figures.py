"""The reports of the commands that give one figure."""

from collections.abc import Callable, Sequence
from typing import Any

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


def entropy(
    file: File,
    columns: Sequence[str],
    given: Sequence[str],
    *,
    estimator: str,
    missing: str,
    bins: int | None,
    base: float,
) -> Report:
    x = [file.resolve(name) for name in columns]
    z = [file.resolve(name) for name in given]
    formula = f"H({', '.join(x)}{_condition(z)})"
    if not _counts_labels(estimator, "entropy", bins):
        rows = file.read(x + z)
        value = it.entropy(rows, x, given=z, estimator=estimator, base=base, missing=missing)
        return Report(_row("entropy", formula, value, base), _equation(formula, value, base))

    joint = _joint(file, x + z, bins, missing)
    value = it.entropy(joint, x, given=z, estimator=estimator, base=base)
    table = _row("entropy", formula, value, base).assign(rows=joint.total)
    return Report(table, _equation(formula, value, base), _picture(joint, base))


def mutual_information(
    file: File,
    first: Sequence[str],
    second: str,
    given: Sequence[str],
    *,
    estimator: str,
    missing: str,
    bins: int | None,
    base: float,
) -> Report:
    x = [file.resolve(name) for name in first]
    y = file.resolve(second)
    z = [file.resolve(name) for name in given]
    formula = f"I({', '.join(x)}; {y}{_condition(z)})"
    if not _counts_labels(estimator, "mutual_information", bins):
        rows = file.read([*x, y, *z])
        value = it.mutual_information(
            rows, x, y, given=z, estimator=estimator, base=base, missing=missing
        )
        table = _row("mutual_information", formula, value, base)
        return Report(table, _equation(formula, value, base))

    joint = _joint(file, [*x, y, *z], bins, missing)
    value = it.mutual_information(joint, x, y, given=z, estimator=estimator, base=base)
    p = it.independence_test(joint, x, y, given=z).pvalue
    table = _row("mutual_information", formula, value, base).assign(pvalue=p, rows=joint.total)
    text = (
        f"{_equation(formula, value, base)}\n"
        f"p = {p:.3g} for independence, from {plural(int(joint.total or 0), 'row')}"
    )
    return Report(table, text, _picture(joint, base))


def is_ordered(column: pd.Series) -> bool:
    return as_ordered(read_column("the column", column)) is not None


def _counts_labels(estimator: str, measure: str, bins: int | None) -> bool:
    """Whether the estimator works on a table of counts, which a file gives in chunks."""
    is_discrete = get_estimator(estimator, measure).is_discrete
    if bins is not None and not is_discrete:
        raise ValueError(f"--bins does not apply to --estimator {estimator}; leave it out")
    return is_discrete


def _joint(file: File, names: list[str], bins: int | None, missing: str) -> JointDistribution:
    """The joint of the columns: counted in chunks or, to bin them first, from memory."""
    names = list(dict.fromkeys(names))
    data: File | pd.DataFrame = file
    if bins is not None:
        rows = file.read(names)
        for name in names:
            if is_ordered(rows[name]):
                rows[name] = pd.Series(it.discretize(rows[name], bins=bins, missing="drop"))
        data = rows
    try:
        return JointDistribution.from_samples(data, columns=names, missing=missing)
    except ContinuousColumnError as error:
        raise ContinuousColumnError(error.cause, "pass --bins N or --estimator knn") from None


def _condition(given: Sequence[str]) -> str:
    return f" | {', '.join(given)}" if given else ""


def _row(measure: str, formula: str, value: float, base: float) -> pd.DataFrame:
    return pd.DataFrame([{"measure": formula, measure: value, "unit": unit_name(base)}])


def _equation(formula: str, value: float, base: float) -> str:
    return printable(f"{formula} = {value:.6f} {unit_name(base)}")


def _picture(joint: JointDistribution, base: float) -> Callable[[], Any] | None:
    if len(joint.names) == 2:
        return lambda: it.plot.joint(joint, base=base)
    if len(joint.names) == 3:
        return lambda: it.plot.information_diagram(joint, base=base)
    return None
