"""The reports of the commands that list columns or pairs."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import pandas as pd

import infotheory as it
from infotheory._base.checks import plural
from infotheory._base.display import printable
from infotheory.cli.output import Report, table_text
from infotheory.io.files import File


def listing(
    frame: pd.DataFrame, title: str, bar: str | None, plot: str, brief: pd.DataFrame | None = None
) -> Report:
    """The report of a table function's result, which a person sees as `brief` if that is given."""
    facts = frame.attrs
    notes = [f"{title} ({facts['unit']}; {plural(facts['rows'], 'row')})"]
    if facts.get("rows_without_target"):
        notes.append(f"Left out: {plural(facts['rows_without_target'], 'row')} without a target")
    if facts.get("target_treated_as") == "binned":
        notes.append("The target was binned")
    if facts["identifiers"] and "treated_as" not in frame:
        notes.append(f"Ignored as identifiers: {', '.join(facts['identifiers'])}")
    flat, shown = (
        table.reset_index() if table.index.name else table
        for table in (frame, frame if brief is None else brief)
    )
    text = "\n".join([*map(printable, notes), "", table_text(shown, bar)])
    return Report(flat, text, lambda: getattr(it.plot, plot)(frame))


def given_text(names: Sequence[str] | None) -> str:
    return f", given {', '.join(names)}" if names else ""


def rank(file: File, target: str, top: int | None, **options: Any) -> Report:
    frame = it.rank_features(file, target, **options)[:top]
    title = f"Information on {file.resolve(target)}{given_text(options['given'])}"
    title += ", less chance" if options["estimator"] == "chance" else ""
    brief = frame.drop(columns=["pvalue", "levels"]).rename(columns={"mutual_information": "MI"})
    return listing(frame, title, "score", "ranking", brief)


def select(file: File, target: str, pair: bool, **options: Any) -> Report:
    frame = it.select_features(file, target, start="pair" if pair else None, **options)
    title = f"Chosen for {file.resolve(target)} by {options['method']}, in order"
    return listing(frame, title, None, "ranking")


def interactions(file: File, target: str, **options: Any) -> Report:
    frame = it.find_interactions(file, target, **options)
    return listing(frame, f"Synergy about {file.resolve(target)}", "synergy", "interactions")


def matrix(file: File, **options: Any) -> Report:
    frame = it.mutual_information_matrix(file, **options)
    numbered = frame.set_axis(range(1, len(frame) + 1), axis=1).map("{:.3f}".format).astype(object)
    numbered.index = pd.Index([f"{i:>2} {name}" for i, name in enumerate(frame.index, 1)], name=" ")
    report = listing(
        frame, f"Mutual information{given_text(options['given'])}", None, "matrix", numbered
    )
    corner = "column" + "_" * max(len(name) for name in frame) * ("column" in frame)
    return dataclasses.replace(report, table=frame.rename_axis(corner).reset_index())
