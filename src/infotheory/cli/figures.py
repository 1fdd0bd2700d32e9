"""The reports of the commands that give one figure."""

from typing import Any

import pandas as pd

import infotheory as it
from infotheory._base.checks import plural, unit_name
from infotheory._base.display import printable
from infotheory.cli.listings import given_text, listing
from infotheory.cli.output import Report
from infotheory.data.columns import as_ordered, read_column
from infotheory.inference.pvalues import pvalue
from infotheory.io.files import File


def is_ordered(column: pd.Series) -> bool:
    return as_ordered(read_column("the column", column)) is not None


def _joint(file: File, names: list[str], bins: int | None, missing: str) -> Any:
    """The joint of the columns: counted in chunks or, to bin them first, from memory."""
    data: Any = file
    if bins is not None:
        data = file.read(names)
        for name in filter(lambda name: is_ordered(data[name]), names):
            data[name] = pd.Series(it.discretize(data[name], bins=bins, missing="drop"))
    try:
        return it.JointDistribution.from_samples(
            data, columns=list(dict.fromkeys(names)), missing=missing
        )
    except ValueError as error:
        if "looks continuous" not in str(error):
            raise
        raise ValueError(
            f"{str(error).split('; bin it')[0]}; pass --bins N or --estimator knn"
        ) from None


def _figure(name: str, formula: str, value: float, base: float, **more: Any) -> tuple[Any, str]:
    row = {"measure": formula, name: value, "unit": unit_name(base), **more}
    return pd.DataFrame([row]), printable(f"{formula} = {value:.6f} {unit_name(base)}")


def entropy(
    file: File, columns: Any, given: Any, estimator: str, missing: str, bins: Any, base: float
) -> Report:
    if not columns:
        if estimator != "plugin" or missing == "drop":
            raise ValueError("--estimator and --missing apply to named columns; name at least one")
        frame = it.describe_columns(file, given=given, bins=bins, base=base)
        frame = frame.sort_values("entropy", ascending=False, kind="stable")
        return listing(frame, f"Entropy{given_text(given)}", "entropy", "ranking")
    x, z = ([file.resolve(name) for name in names or ()] for names in (columns, given))
    options: dict[str, Any] = {"estimator": estimator, "base": base}
    formula = f"H({', '.join(x)}{' | ' * bool(z)}{', '.join(z)})"
    if estimator == "knn":
        rows = file.read(x + z)
        measure = it.conditional_entropy if z else it.entropy
        value = measure(rows[x], missing=missing, **options, **({"given": rows[z]} if z else {}))
        return Report(*_figure("entropy", formula, value, base), None)
    joint = _joint(file, x + z, bins, missing)
    value = joint.conditional_entropy(x, given=z, **options) if z else joint.entropy(**options)
    return Report(
        *_figure("entropy", formula, value, base, rows=joint.total), _picture(joint, base)
    )


def _picture(joint: Any, base: float) -> Any:
    draw = {2: "joint", 3: "information_diagram"}.get(len(joint.names))
    return draw and (lambda: getattr(it.plot, draw)(joint, base=base))


def mi(
    file: File,
    columns: list[str],
    target: str | None,
    given: Any,
    estimator: str,
    missing: str,
    bins: int | None,
    base: float,
) -> Report:
    if target is None and len(columns) != 2:
        raise ValueError(
            f"mi has {plural(len(columns), 'column')}; name two, or one and a --target"
        )
    *x, y = map(file.resolve, columns if target is None else [*columns, target])
    z = [file.resolve(name) for name in given or ()]
    formula = f"I({', '.join(x)}; {y}{' | ' * bool(z)}{', '.join(z)})"
    options: dict[str, Any] = {"estimator": estimator, "base": base}
    if estimator == "knn":
        rows = file.read([*x, y, *z])
        strata = rows[z] if z else None
        value = it.mutual_information(rows[x], rows[y], given=strata, missing=missing, **options)
        return Report(*_figure("mutual_information", formula, value, base), None)
    joint = _joint(file, [*x, y, *z], bins, missing)
    value = joint.mutual_information(x, y, given=z, **options)
    test = pvalue(joint._grouped(joint._pair(x, y, z)))
    table, text = _figure("mutual_information", formula, value, base, pvalue=test, rows=joint.total)
    text += f"\np = {test:.3g} for independence, from {plural(joint.total, 'row')}"
    return Report(table, text, _picture(joint, base))
