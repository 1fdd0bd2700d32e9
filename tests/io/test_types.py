"""The types of columns of text."""

import io
import math

import pandas as pd
import pytest

from infotheory.io.files import File

DAYS = [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]


def column(cells, beside="0", **options):
    text = "x;other\n" + "".join(f"{cell};{beside}\n" for cell in cells.split("|"))
    frame = File(io.BytesIO(text.encode()), header=True, **options).read()
    return [None if pd.isna(x) else x for x in frame["x"].tolist()]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1| -2 |+3|?|NA|#DIV/0!|-|", [1, -2, 3] + [None] * 5),
        (f"{2**63 - 1}|", [2**63 - 1, None]),
        (f"{2**63}|{2**63 + 1}|", [2**63, 2**63 + 1, None]),
        ("1|.5|1e-3|-inf|NaN", [1.0, 0.5, 0.001, -math.inf, None]),
        ("0,5|1.234,5|1\xa0234,5|2,5E+2", [0.5, 1234.5, 1234.5, 250.0]),
        ("1,234|1,234,567", [1234, 1234567]),
        ("−1.5|(2.5)|3.5-|４.５", [-1.5, -2.5, -3.5, 4.5]),
        ("$1,234.50|-$2", [1234.5, -2.0]),
        ("12 kg|7 kg|?", [12, 7, None]),
        ("TRUE|false|", [True, False, None]),
        ("2024-01-31|2024-02-01T02:00:00+02:00|?", [*DAYS, None]),
        ("31/01/2024|01/02/2024", DAYS),
        ("1/31/24 12:00 AM|2/1/24 12:00 AM", DAYS),
        ("31.01.2024|01.02.2024", DAYS),
        ("31 Jan 2024|1 Feb 2024", DAYS),
        ("yes|NA|?|N/A|None|-", ["yes", None, None, None, "None", "-"]),
        ("YES|NO|NA", ["YES", "NO", None]),
        ("caf\xe9 noir|cafe\u0301\xa0noir ", ["caf\xe9 noir"] * 2),
    ],
)
def test_values(cells, expected):
    found = column(cells)
    assert found == expected
    assert list(map(type, found)) == list(map(type, expected))


@pytest.mark.parametrize(
    "cells",
    [
        "US|NA|DE",
        "NA|NO",
        "007|7",
        f"{2**64}|{2**64 + 1}",
        f"-1|{2**63}|{2**63 + 1}",
        f"0.5|{2**60}|{2**60 + 1}",
        "1.0|1|x",
        "3 plus|3",
        "1 kg|1 lb",
        "2024-01-31|2024-02-31",
        "31/01/2024|today",
        "0x10|16",
    ],
)
def test_labels_stay_as_written(cells):
    assert column(cells) == cells.split("|")


def test_missing_values_replace_the_usual_markers():
    assert column("1|-999|", missing_values=[-999]) == [1, None, None]
    assert column("US|NA|?", missing_values="NA") == ["US", None, "?"]


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_decimals_or_thousands(mark, other):
    cells = f"1{mark}250|2"
    with pytest.raises(ValueError, match=f"'1{mark}250' in column 'x'.*--decimal"):
        column(cells)
    assert column(cells, decimal=mark) == column(cells, beside=f"0{mark}5") == [1.25, 2]
    assert column(cells, decimal=other) == column(cells, beside=f"0{other}5") == [1250, 2]


def test_a_point_is_decimal_between_commas_unless_another_column_says_otherwise():
    assert File(io.BytesIO(b"x,y\n1.250,a\n")).read()["x"].tolist() == [1.25]
    with pytest.raises(ValueError, match="--decimal"):
        File(io.BytesIO(b'x,y\n1.250,"1,2"\n')).read()


def test_day_or_month_first():
    with pytest.raises(ValueError, match=r"'01/02/2024' in column 'x'.*--date-order"):
        column("01/02/2024")
    assert column("01/02/2024", date_order="dmy") == [pd.Timestamp("2024-02-01")]
    assert column("01/02/2024", date_order="mdy") == [pd.Timestamp("2024-01-02")]
    assert len(File(io.BytesIO(b"x,y\n01/02/2024,1\n")).read(["y"])) == 1


def test_a_few_words_among_many_numbers_leave_the_numbers_numbers():
    numbers = [i + 0.5 for i in range(12)]
    cells = "|".join(map(str, numbers))
    assert column(f"<10|{cells}|?| see note") == ["<10", *numbers, None, "see note"]
    assert column(f"{cells}|007") == [*map(str, numbers), "007"]
    words = [f"code {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    assert column("|".join([*map(str, range(40)), *words]))[0] == "0"


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("Male|MALE|male|Female", 2),
        ("Yes|yes|No|NO", 2),
        ("New York|new york|NEW YORK", 1),
        ("AA|Aa|aa", 3),
        ("AABB|Aabb|aabb", 3),
        ("Mb|MB", 2),
        ("xKcd|XkcD", 2),
    ],
)
def test_letter_case_merges_words_and_not_codes(cells, labels):
    assert len(set(column(cells))) == labels
    assert column(cells, keep_case=True) == cells.split("|")


def test_the_commonest_spelling_stands_for_the_others():
    assert column("MALE|male|male") == ["male"] * 3


def test_case_variants_are_named():
    notes = File(io.BytesIO(b"sex,unit,gene\nMale,Mb,Aa\nMALE,MB,aa\n"), header=True).notes
    assert len(notes) == 2
    assert "'Male' and 'MALE' were read as one" in notes[0]
    assert "'Mb' and 'MB' differ only in letter case" in notes[1]


@pytest.mark.parametrize("cells", ["A|B|AB|O|NA", "OK|FAIL|NA", "OK|KO|NA", "CC|CT|TT|NA"])
def test_na_is_missing_beside_capitals_that_are_not_places(cells):
    assert column(cells)[-1] is None


@pytest.mark.parametrize(
    "years",
    [
        [1955],
        [2024],
        [*range(1931, 2005, 8)],
        [2019, 2030, 2049],
        [1969, 1970],
        [1931, 1968, 1999, 2004],
        [1935, 1940, 1975, 1990, 2008],
        [*range(1926, 2025)],
    ],
)
def test_years_of_two_digits_keep_their_order(years):
    cells = "|".join(f"31/01/{year % 100:02}" for year in years)
    assert [day.year for day in column(cells)] == years
    assert [day.year for day in column(cells, first_year=1900)] == [1900 + y % 100 for y in years]


def test_times_of_day_are_ordered():
    expected = [pd.Timedelta(hours=9, minutes=5), pd.Timedelta(hours=23, seconds=1.5), None]
    assert column("9:05|23:00:01.5|") == expected


def test_columns_that_share_their_calls_keep_their_own_types():
    columns = ["1|2", "1|?", "1|2.5", f"1|{2**63}", f"1|{2**64}", "1|x", "1|-1", "1|007"]
    columns += ["2024-01-31|2024-02-31", "2024-01-31|2024-02-01"]
    rows = zip(*(cells.split("|") for cells in columns), strict=True)
    frame = File(io.BytesIO("\n".join(map(";".join, rows)).encode()), header=False).read()
    for name, cells in zip(frame, columns, strict=True):
        assert [None if pd.isna(x) else x for x in frame[name].tolist()] == column(cells)
    assert [str(dtype) for dtype in frame.dtypes[:4]] == ["int64", "Int64", "float64", "uint64"]
