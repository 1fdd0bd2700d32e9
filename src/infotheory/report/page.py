"""The whole page: what was studied, the findings in brief, and then each section."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

from infotheory._base.checks import check_integer, check_text, plural
from infotheory._base.display import amount
from infotheory._base.writing import check_writable, opened
from infotheory.data.columns import is_a
from infotheory.report import sections
from infotheory.report.markup import element, joined, label, remark
from infotheory.report.profiles import card, profile_of
from infotheory.report.study import Study, study
from infotheory.report.style import STYLE
from infotheory.tables.options import TableOptions, one_seed

#: Tells the browser to fetch nothing and to run nothing.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
#: The columns that the findings name.
_NAMED = 3


def html_report(
    data: Any,
    target: Any,
    path: str | os.PathLike[str] | None = None,
    *,
    title: str | None = None,
    top: int = 8,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    rng: Any = 0,
    n_jobs: int | None = None,
) -> str:
    """A study of what tells of `target`, as one HTML page that needs no other file.

    The page ranks the columns, sets the leading ones against the target, shows which repeat each
    other and which interact, gives a small tree with its held-out score, and says how each column
    was read. It has no script and loads nothing. It needs scikit-learn.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D array, a path, a `File` or a
        Dask frame. It is read into memory.
    target
        A column's name, or one value a row: classes or amounts. Rows without one are left out.
    path
        Where to write the page, whole or not at all. By default it is only returned.
    title
        The page's heading. By default it names the target.
    top
        How many of the leading columns to set against the target.
    given
        What is known already: a column's name, a list of names, or one value a row. The ranking,
        the redundancy and the interactions are then conditional on it, and the tree may use it.
    exclude
        The names of columns to leave out, such as those that are known only after the target.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets. Or a mapping from names to a number
        of bins or to edges.
    rng
        A seed or a ``numpy.random.Generator``, for the held-out rows and the tests that resample.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    str
        The page.

    Raises
    ------
    ValueError
        If a name is not found, no row has a target, the target is an identifier, `path` is an
        input file, or an option is invalid.
    TypeError
        If `data` is no table.

    Examples
    --------
    >>> days = {"sky": ["sun", "cloud"] * 30, "rain": ["no", "yes"] * 30}
    >>> "<title>What predicts rain</title>" in html_report(days, "rain")
    True
    """
    check_text("title", title)
    top = check_integer("top", top)
    if isinstance(data, str | os.PathLike):
        from infotheory.io.files import File

        data = File(data)
    is_file = is_a(data, "infotheory.io.files", "File")
    if path is not None:
        check_writable("path", Path(path), data.paths if is_file else [])
    options = TableOptions(
        target=target,
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=2,
    )
    found = study(data, options, one_seed(rng) % 2**32)  # scikit-learn's seeds have 32 bits
    page = _page(
        found, title or f"What predicts {found.target}", top, data.notes if is_file else []
    )
    text = f"<!doctype html>\n{tostring(page, 'unicode', 'html')}\n"
    if path is not None:
        with opened(Path(path)) as file:
            file.write(text.encode())
    return text


def _page(found: Study, title: str, top: int, notes: Sequence[str]) -> Element:
    style = element("style")
    style.text = STYLE
    head = element(
        "head",
        element("meta", charset="utf-8"),
        Element("meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", title),
        style,
    )
    links = []
    body = []
    for anchor, heading, parts in _sections(found, top, notes):
        links.append(element("a", heading, href=f"#{anchor}"))
        body.append(element("section", element("h2", heading), *parts, id=anchor))
    findings = element("ul", *(element("li", *words) for words in _findings(found)))
    header = element(
        "header", element("h1", title), _scope(found), findings, element("nav", *links)
    )
    return element("html", head, element("body", header, element("main", *body)), lang="en")


def _sections(
    found: Study, top: int, notes: Sequence[str]
) -> Iterator[tuple[str, str, list[Element]]]:
    """The anchor, the heading and the contents of each section."""
    yield "ranking", "Ranking", sections.ranking(found.ranked, bool(found.given))
    yield "leading", "Leading columns", _leading(found, top)
    if found.shares is not None:
        yield "redundancy", "Redundancy", sections.redundancy(found.shares)
    if found.pairs is not None:
        is_all = found.paired == len(found.ranked)
        searched = "all columns" if is_all else f"the {found.paired:,} leading columns"
        parts = sections.interactions(found.pairs, searched, found.ranked["score"].max())
        yield "interactions", "Interactions", parts
    if isinstance(found.evaluation, str):
        yield "tree", "Tree", [remark(f"No tree could be grown: {found.evaluation}")]
    else:
        yield "tree", "Tree", sections.tree(found.evaluation)
    yield "columns", "How each column was read", sections.columns(found.described, notes)


def _leading(found: Study, top: int) -> list[Element]:
    names = found.leading().index[:top]
    if names.empty:
        return [element("p", "No column tells more by itself than chance would explain.")]
    profile = profile_of(found.target, found.columns[found.target], found.overrides, found.weights)
    cards = [card(name, found.columns[name], found.overrides, profile) for name in names]
    return [*profile.explanation(), element("div", *cards, css="cards")]


def _scope(found: Study) -> Element:
    facts = found.ranked.attrs
    size = f"{plural(len(found.weights), 'row')} and {plural(len(found.ranked), 'column')}"
    words: list[Element | str] = [f"{size}, beside the target ", label(found.target), ". "]
    if facts["rows_without_target"]:
        words.append(f"Left out: {plural(facts['rows_without_target'], 'row')} without a target. ")
    if found.weights_name is not None:
        worth = amount(round(facts.get("effective_rows", facts["rows"])))
        words += ["Weighted by ", label(found.weights_name), f", they count as {worth} rows. "]
    if found.given:
        words += [
            "The ranking, redundancy and interactions count only what a column tells beyond ",
            joined(found.given),
            "; the charts of the leading columns and the tree count all that it tells. ",
        ]
    if found.excluded:
        words += ["Excluded: ", joined(found.excluded), "."]
    return remark(*words)


def _findings(found: Study) -> Iterator[list[Element | str]]:
    leading = found.leading()
    if leading.empty:
        yield ["No column by itself tells more than chance would explain."]
    else:
        count = (
            f"Columns that tell more than chance would: {len(leading):,} of {len(found.ranked):,}"
        )
        yield [f"{count}, led by ", element("b", joined(leading.index[:_NAMED])), "."]
    if found.shares is not None and (pairs := sections.redundant_pairs(found.shares)):
        first, second, _ = pairs[0]
        yield [
            element("b", label(first)),
            " and ",
            element("b", label(second)),
            " repeat each other the most.",
        ]
    if not isinstance(found.evaluation, str):
        scores = found.evaluation.scores
        name, words = ("accuracy", "an accuracy") if "accuracy" in scores.index else ("r2", "an R²")
        own = sections.score_text(name, scores.at[name, "tree"])
        baseline = sections.score_text(name, scores.at[name, "baseline"])
        yield [
            f"On rows that it never saw, a small tree has {words} of ",
            element("b", own),
            f", against {baseline} without any column.",
        ]
