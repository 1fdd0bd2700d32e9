"""New columns matched to those that a tree was fitted on, as the floats that rows are routed by."""

from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.coding import split_text
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import encode
from infotheory.trees.features import Feature

#: Labels that a message shows.
_SHOWN = 3


def as_floats(
    feature: Feature, column: Column, thresholds: Array | None, check_labels: bool
) -> Array:
    """A column as floats, with NaN for a missing number or an unseen category.

    Categories become their position in the feature's. Exact columns become the number of the tree's
    sorted `thresholds` that lie below each value. `check_labels` refuses labels that were recoded.
    """
    labels = feature.levels if feature.order is None else feature.order
    if labels is not None:
        return _positions(feature, labels, column, check_labels)
    if feature.strays is not None and column.labels is not None:
        column = _without_words(column, feature.strays)
    absent = column.missing()
    if absent is not None and absent.all():
        return np.full(len(absent), np.nan)
    values = _amounts(feature, column)
    if thresholds is not None:
        if {values.dtype.kind, thresholds.dtype.kind} == {"i", "u"}:  # would meet as floats
            values, thresholds = values.astype(object), thresholds.astype(object)
        values = np.searchsorted(thresholds, values)
    return values if absent is None else np.where(absent, np.nan, values)


def _without_words(column: Column, known_words: Sequence[str]) -> Column:
    """The numbers in text, with gaps for words. New words with no number among them stay text."""
    assert column.labels is not None
    written = split_text(column, most_strays=len(column.labels))
    if written is not None:
        return Column(written.values, mask=written.absent)
    words = column.labels[column.values[column.values >= 0]]
    return Column(np.full(len(column.values), np.nan)) if set(words) <= set(known_words) else column


def _amounts(feature: Feature, column: Column) -> Array:
    """The column's numbers, dates or durations, whichever `feature` held."""
    held = "numbers" if feature.exact is None else _noun(feature.exact)
    amounts = as_ordered(column._replace(categorical=False))
    if amounts is None or _noun(amounts.values.dtype) != held:
        raise ValueError(
            f"column {feature.name!r} held {held} when the tree was fitted and now holds something "
            f"else; convert it to {held}"
        )
    return amounts.values


def _noun(dtype: np.dtype[Any]) -> str:
    return {"M": "dates", "m": "durations"}.get(dtype.kind, "numbers")


def _positions(feature: Feature, fitted: Sequence[Any], column: Column, check: bool) -> Array:
    coded = encode(column)
    codes = coded.codes()
    labels = coded.labels_of(np.arange(coded.size))
    index = {label: position for position, label in enumerate(fitted)}
    positions = np.array([index.get(label, np.nan) for label in labels], float)
    if check and any(label is not None and label not in index for label in labels):
        counts = np.bincount(codes, minlength=coded.size).tolist()
        rows = {label: n for label, n in zip(labels, counts, strict=True) if n}
        rows.pop(None, None)
        known = [label for label in fitted if label is not None]
        unseen = [label for label in rows if label not in index]
        if unseen and _is_recoded(known, unseen, rows):
            raise ValueError(
                f"column {feature.name!r} had labels such as {known[:_SHOWN]} when the tree was "
                f"fitted and now has {unseen[:_SHOWN]}; give it the same type and spelling, or "
                "set labels that are really new to None"
            )
    return np.asarray(positions[codes])


def _is_recoded(known: list[Any], unseen: list[Any], rows: dict[Any, int]) -> bool:
    """Whether a column is written in another way than at fit, and does not just have new labels.

    `rows` has the number of rows of each label in the column.
    """
    if len(unseen) == len(rows) > 1 and (
        _are_initials(known, unseen) or _are_initials(unseen, known)
    ):
        return True
    types = set(map(_type_of, known))
    spellings = set(map(_spelling, known))
    if len(spellings) < len(known):  # case tells these labels apart, as in AA, Aa and aa
        spellings = set()
    altered = [x for x in unseen if _type_of(x) not in types or _spelling(x) in spellings]
    # A stray typo is only unseen.
    return 2 * sum(rows[label] for label in altered) > sum(rows.values())


def _are_initials(letters: list[Any], words: list[Any]) -> bool:
    """Whether some labels abbreviate the others one for one, as Y and N do yes and no."""
    initials = sorted(_spelling(word)[:1] for word in words)
    return all(map(str.isalpha, initials)) and initials == sorted(map(_spelling, letters))


def _type_of(label: Any) -> type:
    return Number if isinstance(label, Number) else type(label)


def _spelling(label: Any) -> str:
    # Whole numbers gain a point when they pass through floats on their way to text.
    return str(label).strip().casefold().removesuffix(".0")
