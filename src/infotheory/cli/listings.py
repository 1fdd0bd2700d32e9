"""The reports on a table function's result, which lists columns or pairs."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

import infotheory as it
from infotheory._base.checks import plural
from infotheory._base.display import printable
from infotheory.cli.output import Report, table_text
from infotheory.data.coding import CATEGORICAL
from infotheory.data.plan import REASONS


def ranking(frame: pd.DataFrame, title: str) -> Report:
    brief = frame.drop(columns=["pvalue", "levels"]).rename(columns={"mutual_information": "MI"})
    text = _text(frame, title, brief, bar="score")
    return Report(frame.reset_index(), text, lambda: it.plot.ranking(frame))


def entropies(frame: pd.DataFrame, title: str) -> Report:
    frame = frame.drop(columns=["special", "reason"])
    frame = frame.sort_values("entropy", ascending=False, kind="stable")
    text = _text(frame, title, frame, bar="entropy")
    return Report(frame.reset_index(), text, lambda: it.plot.ranking(frame))


def descriptions(frame: pd.DataFrame) -> Report:
    """In CSV and JSON, the target and the given columns are rows like the others."""
    special = [", ".join(map(str, values)) for values in frame["special"]]
    features = frame.assign(special=special, role="feature").rename_axis("column").reset_index()
    columns = ["column", "role", "treated_as", "reason", "special", "levels", "missing", "entropy"]
    rows = [*frame.attrs["roles"], *features.to_dict("records")]
    table = pd.DataFrame(rows, columns=columns, dtype=object)
    shown = features[columns].drop(columns=["role", "entropy"])
    text = _text(frame, "How each column is read", shown, explain_all=True)
    return Report(table, text, lambda: it.plot.ranking(frame))


def drift(frame: pd.DataFrame, title: str) -> Report:
    compared = frame.dropna(subset="js_divergence")
    brief = compared.drop(columns=["pvalue", "levels", "note"])
    lines = [_text(frame, title, brief, bar="js_divergence")]
    notes = [printable(f"{name}: {note}") for name, note in frame["note"].items() if note]
    if notes:
        lines += ["", *notes]
    return Report(frame.reset_index(), "\n".join(lines), lambda: it.plot.drift(frame))


def evidence(frame: pd.DataFrame, target: str) -> Report:
    value = frame["information_value"].sum()
    title = f"Evidence for {target} = {frame.attrs['event']}"
    table = frame.rename_axis("bin").reset_index()
    shown = table.drop(columns="non_events").rename(columns={"bin": frame.index.name})
    text = _text(frame, title, shown, bar="rate")
    # The unit in the title is that of the last column alone.
    text += f"\n\nInformation value: {value:.4f}. It and the weights use natural logarithms."
    return Report(table, text, lambda: it.plot.evidence(frame))


def edges(frame: pd.DataFrame, title: str, draw: Callable[[], Any]) -> Report:
    table = frame.reset_index() if frame.index.name else frame
    return Report(table, _text(frame, title, table), draw)


def selection(frame: pd.DataFrame, title: str) -> Report:
    text = _text(frame, title, frame, bar="added")
    return Report(frame.reset_index(), text, lambda: it.plot.ranking(frame))


def interactions(frame: pd.DataFrame, title: str, sort_by: str) -> Report:
    brief = frame.drop(columns=[name for name in frame if str(name).endswith("pvalue")])
    text = _text(frame, title, brief.rename(columns={"joint_information": "joint"}), bar=sort_by)
    return Report(frame, text, lambda: it.plot.interactions(frame))


def matrix(frame: pd.DataFrame, title: str) -> Report:
    """For a person, the columns go by number, since their names would make the table too wide."""
    pattern = "{:.2g}" if frame.attrs["unit"] in ("pvalue", "qvalue") else "{:z.3f}"
    cells = frame.map(pattern.format).astype(object).where(frame.notna(), "")
    numbered = cells.set_axis(range(1, len(frame) + 1), axis=1)
    numbered.index = pd.Index([f"{i:>2} {name}" for i, name in enumerate(frame.index, 1)], name=" ")
    corner = "column"
    while corner in frame:
        corner += "_"
    table = frame.rename_axis(corner).reset_index()
    return Report(table, _text(frame, title, numbered), lambda: it.plot.matrix(frame))


def given_text(names: Sequence[str] | None) -> str:
    return f", given {', '.join(names)}" if names else ""


def _text(
    frame: pd.DataFrame,
    title: str,
    shown: pd.DataFrame,
    bar: str | None = None,
    explain_all: bool = False,
) -> str:
    """The table `shown`, under a title and what `frame` says of how it was made."""
    facts = frame.attrs
    size = plural(facts["rows"], "row")
    if "effective_rows" in facts:
        size += f", which count as {facts['effective_rows']:,.0f}"
    notes = [f"{title} ({facts['unit']}; {size})"]
    if facts.get("rows_without_target"):
        notes.append(f"Left out: {plural(facts['rows_without_target'], 'row')} without a target")
    for role in facts.get("roles", []):
        if explain_all or role["reason"] != REASONS[CATEGORICAL]:  # which is no guess
            reading = f"{role['treated_as']}, with {plural(role['levels'], 'level')}"
            notes.append(
                f"{role['role'].capitalize()} {role['column']}: {reading}; {role['reason']}"
            )
    if facts.get("identifiers") and "treated_as" not in frame:
        notes.append(f"Ignored as identifiers: {', '.join(facts['identifiers'])}")
    if shown.index.name:
        shown = shown.reset_index(allow_duplicates=True)
    body = table_text(shown, bar) if len(shown) else "Nothing was found."
    return "\n".join([*map(printable, notes), "", body])
