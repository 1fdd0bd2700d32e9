"""Cells as labels: which are missing, and which are spellings of the same one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

import numpy as np

from infotheory.data.columns import Column, read_column

#: Cells that are missing among labels.
MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", "\\N"}
#: Cells that are missing among numbers, booleans and dates.
BLANKS = MISSING | {"na", "NAN", "NaT", "None", "-", "--", "–", "—", ".", "#DIV/0!", "#VALUE!"}
BLANKS |= {"#REF!", "#NUM!", "#NAME?", "#NULL!"}

#: Two capitals, other than a blood group or a pair of bases.
_PLACE_CODE = re.compile(r"(?![ABO]{2}|[ACGT]{2})[A-Z]{2}")
#: Beside YES or OK, no more codes than this are answers, such as NO and KO, rather than places.
_FEW_ANSWERS = 3
#: Letters in runs, as in Aa and AaBb, where the case tells the allele.
_GENOTYPE = re.compile(r"(?:([a-z])/?\1+)+")


def clean(cell: str) -> str:
    """Without padding, and with one spelling of a space and of each accented letter."""
    return unicodedata.normalize("NFC", cell.strip().replace("\xa0", " "))


def with_missing(column: Column, markers: Collection[str]) -> Column:
    """A typed column in which the labels or numbers that `markers` spell are missing."""
    numbers = []
    for marker in markers:
        with suppress(ValueError):
            numbers.append(float(marker))
    if column.labels is not None:
        marked = {*markers, *numbers}
        kept = [None if label in marked else label for label in column.labels]
        relabeled = read_column("a column", [*kept, None]).take(column.values)  # -1 is the last
        return relabeled._replace(categorical=column.categorical, ordered=column.ordered)
    if column.values.dtype.kind == "f":
        with np.errstate(over="ignore"):  # in the column's precision, where -99.9 was rounded
            absent = np.isin(column.values, np.array(numbers, column.values.dtype))
        return column._replace(values=np.where(absent, np.nan, column.values))
    if column.values.dtype.kind in "iu":
        absent = np.isin(column.values, numbers)
        if absent.any():
            return column._replace(mask=absent if column.mask is None else absent | column.mask)
    return column


def na_is_a_place(labels: Collection[str]) -> bool:
    """Whether NA, among these other labels, is Namibia or North America."""
    codes = sum(bool(_PLACE_CODE.fullmatch(label)) for label in labels)
    if "YES" in labels or "OK" in labels:
        return codes > _FEW_ANSWERS
    return codes > 0


def case_variants(labels: Collection[str]) -> list[list[str]]:
    """The groups of labels that differ only in letter case, other than genotypes."""
    groups = defaultdict(list)
    for label in labels:
        groups[label.casefold()].append(label)
    return [group for key, group in groups.items() if group[1:] and not _GENOTYPE.fullmatch(key)]


def are_typed_words(variants: Collection[list[str]]) -> bool:
    """Whether case variants are words as people type them, and not codes such as Mb and MB."""
    labels = [label for group in variants for label in group]
    usual = all(x in (x.lower(), x.upper(), x.title(), x.capitalize()) for x in labels)
    return usual and any(map(_has_a_word, labels))


def _has_a_word(label: str) -> bool:
    """Whether there are three different letters, or one of the shorter words that forms ask for."""
    letters = set(filter(str.isalpha, label.casefold()))
    return len(letters) >= 3 or label.casefold() in ("no", "ok", "on", "off")
