"""A saved tree's predictions for a file of any size, written a chunk at a time."""

import contextlib
import datetime
import sys
from collections import Counter
from collections.abc import Sequence
from numbers import Number
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import infotheory as it
from infotheory._base.checks import check_unique, plural
from infotheory._base.display import printable
from infotheory._base.writing import check_writable, opened
from infotheory.cli.output import inert
from infotheory.data.coding import Amounts, split_text
from infotheory.data.columns import Column, read_column
from infotheory.data.encoding import encode
from infotheory.io.files import File, follow_conventions
from infotheory.io.labels import clean
from infotheory.trees.features import Feature
from infotheory.trees.fitted import FittedTree

#: Endings that promise something other than plain CSV.
_OTHER_FORMATS = (".json", ".jsonl", ".parquet", ".feather", ".xlsx", ".tsv", ".gz", ".zst")
#: Unseen labels that a note shows, and that are counted one by one to find the commonest.
_SHOWN = 3
_MOST_COUNTED = 1000
#: Cells that are written at a time. With many classes, a chunk of input makes far more.
_CELLS = 2**22
#: Those of a tree that was not fitted by the command.
_NO_CONVENTIONS: dict[str, Any] = {"missing_values": None, "keep_case": False, "precedents": {}}


def write(
    model_path: Path, file: File, inputs: list[str | int], keep: Sequence[str], output: Path | None
) -> None:
    """Write the CSV, and then the notes on standard error."""
    if output is not None:
        check_writable("--output", output, [*inputs, str(model_path.expanduser())])
        if output.suffix.lower() in _OTHER_FORMATS:
            raise ValueError(f"--output is {output}, but predictions are CSV; end its name in .csv")
    estimator = it.load(model_path)
    model = getattr(estimator, "model_", None)
    if not isinstance(model, FittedTree):
        raise ValueError(f"{model_path} holds no fitted tree; pass a file from tree --save")
    tree = model.tree
    names = _matched_names(model, file)
    kept = list(map(file.resolve, keep))
    conventions = getattr(estimator, "file_conventions_", _NO_CONVENTIONS)
    follow_conventions(file, conventions | {"precedents": _precedents(model, names, conventions)})
    matchers = {
        j: _LabelMatcher(labels, conventions["keep_case"])
        for j in names
        if (labels := _labels(tree.features[j])) is not None
    }

    on_terminal = output is None and sys.stdout.isatty()
    results = _node_results(model, on_terminal)
    header = [*kept, *results]
    check_unique("the output, among its column names,", header)
    header = [inert(name, on_terminal) for name in header]
    step = max(1, _CELLS // len(header))
    chunks = file.chunks([*names.values(), *kept] or file.names[:1])
    with _opened(output) as sink:
        for number, chunk in enumerate(chunks):
            # The tree reads only the columns that it uses, so any other will do for the rest.
            columns = [next(iter(chunk.values()))] * len(tree.features)
            for j, name in names.items():
                if j in matchers:
                    columns[j] = matchers[j].match(chunk[name])
                else:
                    known = conventions.get("strays", {}).get(tree.features[j].name, [])
                    columns[j] = _as_amounts(name, chunk[name], known)
            leaves = tree.apply(columns, check_labels=False)
            copied = [_cells(chunk[name], on_terminal) for name in kept]
            for start in range(0, len(leaves), step):
                part = slice(start, start + step)
                cells = [column[part] for column in copied]
                cells += [result.take(leaves[part]) for result in results.values()]
                options = pyarrow.csv.WriteOptions(include_header=number == start == 0)
                pyarrow.csv.write_csv(pa.table(cells, header), sink, options)

    notes = [matcher.note(names[j]) for j, matcher in matchers.items() if matcher.unseen_rows]
    for note in (*file.notes, *notes):
        print(printable(note), file=sys.stderr)


def _opened(output: Path | None) -> contextlib.AbstractContextManager[IO[bytes]]:
    return contextlib.nullcontext(sys.stdout.buffer) if output is None else opened(output)


def _matched_names(model: FittedTree, file: File) -> dict[int, str]:
    """The file's name for each column that the tree splits on."""
    return {
        j: file.resolve(str(model.tree.features[j].name), "the tree's column")
        for j in model.tree.used
    }


def _labels(feature: Feature) -> list[Any] | None:
    labels = feature.levels if feature.order is None else feature.order
    return None if labels is None else [label for label in labels if label is not None]


def _precedents(
    model: FittedTree, names: dict[int, str], conventions: dict[str, Any]
) -> dict[str, Any]:
    """How each of these columns was written at fit. Text stays text, whatever it looks like."""
    precedents = {}
    for j, name in names.items():
        feature = model.tree.features[j]
        labels = _labels(feature)
        if labels and all(isinstance(label, str) for label in labels):
            precedents[name] = {"labels": labels}
        elif feature.name in conventions["precedents"]:
            precedents[name] = conventions["precedents"][feature.name]
    return precedents


def _as_amounts(name: str, column: Column, known_strays: Sequence[str]) -> Column:
    """The column with gaps for the words that were taken for missing at fit. Others are refused."""
    if column.labels is None:
        return column
    amounts = split_text(column, most_strays=len(column.labels))
    if amounts is None:
        words = column.labels[np.unique(column.values[column.values >= 0])]
        amounts = Amounts(
            np.zeros(len(column.values)), np.ones(len(column.values), bool), list(words)
        )
    for word in amounts.strays:
        if word not in known_strays:
            raise ValueError(
                f"column {name!r} held numbers or dates when the tree was fitted and now has "
                f"{word!r}; mend such cells, or name them with --missing-values"
            )
    return Column(amounts.values, mask=amounts.absent)


class _LabelMatcher:
    """Turns a file's labels into those of the fit, and counts the rows that have none of them."""

    def __init__(self, known: Sequence[Any], keep_case: bool) -> None:
        self._known = set(known)
        self._keep_case = keep_case
        uses = Counter(map(self._spelling, known))
        self._by_spelling = {self._spelling(x): x for x in known if uses[self._spelling(x)] == 1}
        self._unseen: Counter[Any] = Counter()
        self.unseen_rows = 0

    def _spelling(self, label: Any) -> str:
        """What is alike in 7, 7.0 and "7", or in True and "true"."""
        if isinstance(label, datetime.date | np.datetime64):
            label = pd.Timestamp(label)
        if isinstance(label, bool):
            return str(label).lower()
        if isinstance(label, Number):
            return str(label).removesuffix(".0")
        return clean(str(label)) if self._keep_case else clean(str(label)).casefold()

    def match(self, column: Column) -> Column:
        coded = encode(column)
        codes = coded.codes()
        labels = list(coded.labels_of(np.arange(coded.size)))
        counts = np.bincount(codes, minlength=coded.size).tolist()
        for i, label in enumerate(labels):
            if label is None or label in self._known or not counts[i]:
                continue
            if (spelling := self._spelling(label)) in self._by_spelling:
                labels[i] = self._by_spelling[spelling]
                continue
            self.unseen_rows += counts[i]
            if label in self._unseen or len(self._unseen) < _MOST_COUNTED:
                self._unseen[label] += counts[i]
        return read_column("a column", labels).take(codes)

    def note(self, name: str) -> str:
        shown = [f"{label!r} ({rows:,})" for label, rows in self._unseen.most_common(_SHOWN)]
        if len(self._unseen) > _SHOWN:
            shown.append("and others")
        return (
            f"In {name!r}, {plural(self.unseen_rows, 'row')} had a label that the tree never saw: "
            f"{', '.join(shown)}"
        )


def _node_results(model: FittedTree, on_terminal: bool) -> dict[str, Any]:
    """The columns of the output, as Arrow arrays with a value for each node."""
    predictions = model.tree.nodes["prediction"].copy()
    if model.tree.has_amounts:
        return {"prediction": pa.array(predictions)}
    results = {"prediction": _as_arrow(model.classes, on_terminal).take(predictions)}
    names = [f"probability_{label}" for label in model.classes]
    check_unique("the output, among its column names,", names)
    shares = model.counts / model.counts.sum(axis=1, keepdims=True)
    return results | {name: pa.array(share) for name, share in zip(names, shares.T, strict=True)}


def _cells(column: Column, on_terminal: bool) -> Any:
    absent = column.missing()
    if column.labels is not None:
        return _as_arrow(column.labels.tolist(), on_terminal).take(
            pa.array(column.values, mask=absent)
        )
    if column.values.dtype.kind in "mM":  # pandas writes no time of day where there is none
        return pa.array(
            pd.Series(column.values).astype(str).to_numpy(object), pa.string(), mask=absent
        )
    return pa.array(column.values, mask=absent)


def _as_arrow(labels: Sequence[Any], on_terminal: bool) -> Any:
    """Labels as numbers or booleans if all are such, and else as text that cannot run."""
    if set(map(type, labels)) in ({int}, {float}, {bool}):
        with contextlib.suppress(OverflowError):
            return pa.array(labels)
    cells = [label if isinstance(label, Number) else str(label) for label in labels]
    return pa.array([str(inert(cell, on_terminal)) for cell in cells], pa.string())
