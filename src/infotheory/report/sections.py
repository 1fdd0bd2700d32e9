"""The sections of the page that set out one result each."""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory._base.display import amount, percent
from infotheory.report.markup import (
    element,
    folded,
    joined,
    label,
    number,
    probability,
    remark,
    span,
    table,
    track,
)
from infotheory.trees.fitted import FittedTree

if TYPE_CHECKING:
    import pandas as pd

    from infotheory.sklearn.evaluation import Evaluation

#: The q-value up to which a result is called more than chance.
LEVEL = 0.05
#: The lines of a table that are shown before the rest is folded away.
_OPEN_LINES = 30
#: The share of one column that another must tell, for the pair to be listed. Binned amounts share
#: about so much at a correlation of 0.8.
REDUNDANT = 0.25
_MOST_PAIRS = 10
_MAP_COLUMNS = 12
_SCORE_NAMES = {
    "accuracy": "Accuracy",
    "log_loss": "Log loss in bits (lower is better)",
    "auc": "Area under the ROC curve",
    "r2": "R²",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
}

Line = Sequence[Element | str]


def ranking(ranked: "pd.DataFrame", is_conditional: bool) -> list[Element]:
    best = max(ranked["score"].max(), 0) or 1
    lines: list[Line] = []
    for name, score, qvalue, how in ranked[["score", "qvalue", "treated_as"]].itertuples():
        bar = track(span(0, score / best, "solid" if qvalue <= LEVEL else "doubtful"))
        lines.append([label(name), f"{score:z.4f}", bar, probability(qvalue), how])
    header = ["Column", "Bits", "", "q‑value", "Read as"]
    how_far = "beyond what is given" if is_conditional else "by itself"
    return [
        remark(
            f"How much each column tells of the target {how_far}: their mutual information, less "
            "what chance alone would give. One bit settles a choice between two equally likely "
            f"outcomes. A gray bar, with a q-value above {LEVEL}, may be chance."
        ),
        *_long_table(header, lines, ["name", "figure", "bar", "figure", "optional"]),
    ]


def redundant_pairs(shares: "pd.DataFrame") -> list[tuple[Any, Any, float]]:
    """The pairs in which one column tells much of the other, the closest first."""
    names = list(shares.index)
    values = shares.to_numpy()
    pairs = [
        (names[i], names[j], float(values[i, j]))
        for i, j in itertools.combinations(range(len(names)), 2)
        if values[i, j] >= REDUNDANT
    ]
    return sorted(pairs, key=lambda pair: -pair[2])


def redundancy(shares: "pd.DataFrame") -> list[Element]:
    parts = [
        remark(
            f"How far the {len(shares)} leading columns repeat each other: the share of the "
            "simpler column's information that the other also holds, above chance. Near 100%, one "
            "of the two adds nothing to the other."
        )
    ]
    pairs = redundant_pairs(shares)
    lines: list[Line] = [
        [joined([a, b], " and "), percent(_as_share(share)), track(span(0, share, "solid"))]
        for a, b, share in pairs[:_MOST_PAIRS]
    ]
    if lines:
        parts.append(table(["Columns", "Shared", ""], lines, ["name", "figure", "bar"]))
    else:
        parts.append(element("p", "No two of them share as much as a quarter."))
    if len(pairs) > len(lines):
        parts.append(
            remark(f"Of {len(pairs)} pairs that share a quarter or more, these share most.")
        )
    return [*parts, _heat_map(shares.iloc[:_MAP_COLUMNS, :_MAP_COLUMNS])]


def _as_share(value: float) -> float:
    """Subtracting chance can leave a share a little below 0, and rounding one just off 1."""
    return min(max(round(value, 9), 0), 1)


def _heat_map(shares: "pd.DataFrame") -> Element:
    """The scale is the same in every report, so no one pair can wash out the others."""
    lines: list[Line] = []
    for i, (name, row) in enumerate(zip(shares.index, shares.to_numpy(), strict=True)):
        cells = [_heat_cell(_as_share(share)) for share in row[:i]]
        padding = [""] * (len(shares) - 1 - i)
        lines.append(
            [element("span", element("small", f"{i + 1} "), label(name)), *cells, *padding]
        )
    header = ["", *map(str, range(1, len(shares)))]
    kinds = ["name"] + ["cell"] * (len(shares) - 1)
    return element("div", table(header, lines, kinds), css="heat")


def _heat_cell(share: float) -> Element:
    strength = share**0.5  # most shares are small, and would be hard to tell apart
    ink = "white" if strength > 0.8 else "inherit"
    style = f"background:rgba(0,114,178,{strength:.2f});color:{ink}"
    return element("div", percent(share) if share >= 0.005 else "<1%", style=style)


def interactions(pairs: "pd.DataFrame", searched: str, best_alone: float) -> list[Element]:
    about = remark(
        f"Pairs that tell more of the target together than the sum of what each tells, among "
        f"{searched}. A ranking of single columns cannot show these."
    )
    found = pairs[(pairs["qvalue"] <= LEVEL) & (pairs["synergy"] > 0)]
    if found.empty:
        return [about, element("p", "No pair does so by more than chance would explain.")]
    # On the ranking's scale, so that a slight interaction looks slight.
    best = max(found["synergy"].max(), best_alone)
    lines: list[Line] = [
        [
            joined([pair["first"], pair["second"]], " and "),
            f"{pair['synergy']:.4f}",
            track(span(0, pair["synergy"] / best, "solid")),
            f"{pair['joint_information']:.4f}",
            probability(pair["qvalue"]),
        ]
        for pair in found.to_dict("records")
    ]
    header = ["Columns", "Extra bits", "", "Bits together", "q‑value"]
    return [about, table(header, lines, ["name", "figure", "bar", "figure optional", "figure"])]


def tree(evaluation: "Evaluation") -> list[Element]:
    scores: list[Line] = [
        [_SCORE_NAMES.get(name, name), score_text(name, own), score_text(name, baseline)]
        for name, own, baseline in evaluation.scores[["tree", "baseline"]].itertuples()
    ]
    tested = table(["On held-out rows", "Tree", "Baseline"], scores, ["words", "figure", "figure"])
    return [
        remark(
            f"A small decision tree, grown on {amount(evaluation.training_rows)} rows, pruned by "
            f"cross-validation and tested on {amount(evaluation.held_out_rows)} others. The "
            "baseline looks at no column and gives every row the same answer."
        ),
        element("div", tested, css="brief"),
        _rules(evaluation.model.nodes_, evaluation.model.model_),
        *map(remark, evaluation.notes),
    ]


def score_text(name: str, value: float) -> str:
    if value != value:
        return "undefined"
    if name == "accuracy":
        return percent(value, 1)
    return number(value) if name in ("rmse", "mae") else f"{value:z.3f}"


def _rules(nodes: "pd.DataFrame", model: FittedTree) -> Element:
    """The branches as nested lists. A parent always comes before its children."""
    root = element("ul", css="tree")
    lists = {0: root}
    parents = set(nodes["parent"].iloc[1:])
    for node, row in enumerate(nodes.to_dict("records")):
        if node == 0 and parents:
            continue
        item = element("li", element("bdi", row["condition"] if node else "Every row"), " ")
        if node in parents:
            lists[node] = element("ul")
            item.append(lists[node])
        else:
            item.extend(_verdict(row, None if model.tree.has_amounts else model.counts[node]))
        lists[row["parent"] if node else 0].append(item)
    return root


def _verdict(leaf: dict[Any, Any], class_counts: Array | None) -> list[Element]:
    rows = plural(leaf["n"], "row")
    if class_counts is None:
        answer: Element | str = number(leaf["prediction"])
        support = f" mean of {rows}"
    else:
        answer = label(leaf["prediction"])
        support = f" {percent(class_counts.max() / class_counts.sum())} of {rows}"
    return [element("span", answer, css="leaf"), element("small", support)]


def columns(described: "pd.DataFrame", notes: Sequence[str]) -> list[Element]:
    lines: list[Line] = []
    for role in described.attrs["roles"]:
        part = " (the target)" if role["role"] == "target" else " (given)"
        title = element("span", element("b", label(role["column"])), part)
        lines.append([title, role["treated_as"], role["reason"]])
    for name, row in zip(described.index, described.to_dict("records"), strict=True):
        why: list[Element | str] = [row["reason"]]
        if row["special"]:
            why += ["; kept apart: ", joined(row["special"])]
        if row["missing"]:
            why.append(f"; {amount(row['missing'])} missing")
        lines.append([label(name), row["treated_as"], element("span", *why)])
    return [
        remark(
            "Labels are categorical. Amounts are discrete if they have few values, and otherwise "
            "binned. Missing values are a level of their own, and identifiers are ignored."
        ),
        *_long_table(["Column", "Read as", "Why"], lines, ["name", "", "words"]),
        *map(remark, notes),
    ]


def _long_table(header: Line, lines: Sequence[Line], kinds: Sequence[str]) -> list[Element]:
    parts = [table(header, lines[:_OPEN_LINES], kinds)]
    if rest := lines[_OPEN_LINES:]:
        parts.append(folded(f"{len(rest):,} more", table(header, rest, kinds)))
    return parts
