"""The reports on a table function's result, which lists columns or pairs."""

from collections.abc import Sequence

import pandas as pd

import infotheory as it
from infotheory._base.checks import plural
from infotheory._base.display import printable
from infotheory.cli.output import Report, table_text


def ranking(frame: pd.DataFrame, title: str) -> Report:
    brief = frame.drop(columns=["pvalue", "levels"]).rename(columns={"mutual_information": "MI"})
    text = _text(frame, title, brief, bar="score")
    return Report(frame.reset_index(), text, lambda: it.plot.ranking(frame))


def entropies(frame: pd.DataFrame, title: str) -> Report:
    frame = frame.sort_values("entropy", ascending=False, kind="stable")
    text = _text(frame, title, frame, bar="entropy")
    return Report(frame.reset_index(), text, lambda: it.plot.ranking(frame))


def selection(frame: pd.DataFrame, title: str) -> Report:
    return Report(frame.reset_index(), _text(frame, title, frame), lambda: it.plot.ranking(frame))


def interactions(frame: pd.DataFrame, title: str) -> Report:
    text = _text(frame, title, frame, bar="synergy")
    return Report(frame, text, lambda: it.plot.interactions(frame))


def matrix(frame: pd.DataFrame, title: str) -> Report:
    """For a person, the columns go by number, since their names would make the table too wide."""
    numbered = frame.set_axis(range(1, len(frame) + 1), axis=1).map("{:.3f}".format).astype(object)
    numbered.index = pd.Index([f"{i:>2} {name}" for i, name in enumerate(frame.index, 1)], name=" ")
    corner = "column"
    while corner in frame:
        corner += "_"
    table = frame.rename_axis(corner).reset_index()
    return Report(table, _text(frame, title, numbered), lambda: it.plot.matrix(frame))


def given_text(names: Sequence[str] | None) -> str:
    return f", given {', '.join(names)}" if names else ""


def _text(frame: pd.DataFrame, title: str, shown: pd.DataFrame, bar: str | None = None) -> str:
    """The table `shown`, under a title and what `frame` says of how it was made."""
    facts = frame.attrs
    notes = [f"{title} ({facts['unit']}; {plural(facts['rows'], 'row')})"]
    if facts.get("rows_without_target"):
        notes.append(f"Left out: {plural(facts['rows_without_target'], 'row')} without a target")
    if facts.get("target_treated_as") == "binned":
        notes.append("The target was binned")
    if facts["identifiers"] and "treated_as" not in frame:
        notes.append(f"Ignored as identifiers: {', '.join(facts['identifiers'])}")
    if shown.index.name:
        shown = shown.reset_index()
    return "\n".join([*map(printable, notes), "", table_text(shown, bar)])
