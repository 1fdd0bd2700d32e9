"""The parts of a page. It is built as a tree, so users' text can never become markup."""

from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from infotheory._base.display import printable

#: Characters of a label that are shown. Free text may run to pages.
_LONGEST_LABEL = 120


def element(tag: str, *children: Element | str, css: str = "", **attributes: str) -> Element:
    """An element with these children in order, and with `css` as its class."""
    parent = Element(tag, {"class": css} if css else {}, **attributes)
    for child in children:
        if not isinstance(child, str):
            parent.append(child)
        elif len(parent):
            parent[-1].tail = (parent[-1].tail or "") + printable(child)
        else:
            parent.text = (parent.text or "") + printable(child)
    return parent


def label(value: Any) -> Element:
    """A user's name or label. It is isolated, so right-to-left text leaves its neighbors alone."""
    text = str(value)
    if len(text) > _LONGEST_LABEL:
        text = text[:_LONGEST_LABEL].rsplit(" ", 1)[0] + "…"
    return element("bdi", text)


def joined(values: Iterable[Any], separator: str = ", ") -> Element:
    parts: list[Element | str] = []
    for value in values:
        parts += [separator, label(value)]
    return element("span", *parts[1:])


def remark(*children: Element | str) -> Element:
    return element("p", *children, css="remark")


def table(
    header: Sequence[Element | str], rows: Iterable[Sequence[Element | str]], kinds: Sequence[str]
) -> Element:
    """A table that scrolls by itself if too wide. `kinds` has the class of each column."""

    def line(tag: str, cells: Sequence[Element | str]) -> Element:
        return element("tr", *(element(tag, c, css=k) for c, k in zip(cells, kinds, strict=True)))

    head = element("thead", line("th", header))
    body = element("tbody", *(line("td", row) for row in rows))
    return element("div", element("table", head, body), css="scroll")


def track(*spans: Element) -> Element:
    """The full length against which bars are drawn."""
    return element("div", *spans, css="track")


def span(start: float, stop: float, css: str, title: str = "") -> Element:
    """A bar from one share of its track to another."""
    start = min(max(start, 0), 1)
    width = min(max(stop, start), 1) - start
    mark = element("i", css=css, style=f"left:{start:.2%};width:{width:.2%}")
    if title:
        mark.set("title", printable(title))
    return mark


def folded(summary: str, *children: Element) -> Element:
    return element("details", element("summary", summary), *children)


def number(value: float) -> str:
    """An amount to about four digits, without an exponent where that can be avoided."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:z.4g}"


def probability(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"
