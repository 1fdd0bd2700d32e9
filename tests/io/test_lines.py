"""Every line of a file ends as a row, the header, or a line that is said to be left out."""

import csv
import io
import random
from pathlib import Path

import numpy as np
import pytest

import infotheory as it
from infotheory.io.files import File

FILES = Path(__file__).parent / "files"
BODY = "".join(f"{i % 7},{'xy'[i % 2]},{i % 5}\n" for i in range(30))

pytestmark = pytest.mark.usefixtures("either_size")


def file_of(text, **options):
    return File(io.BytesIO(text.encode()), **options)


@pytest.mark.parametrize(
    ("name", "first_name", "kinds", "left_out"),
    [
        ("footnote_below_table.xlsx", "age", "ifOO", [82, 83]),
        ("notes_around_table.xlsx", "age", "ifOO", [1, 2, 3]),
        ("percent_comments.txt", "column1", "ifi", [1, 2]),
        ("spaces_then_tab.data", "column1", "ifiO", []),
        ("month_day_year.csv", "day", "MOO", []),
        ("small.arff", "age", "ffOO", []),
    ],
)
def test_files_as_they_arrive(name, first_name, kinds, left_out):
    file = File(FILES / name)
    frame = file.read()
    assert (len(frame), frame.columns[0]) == (80, first_name)
    assert "".join(dtype.kind for dtype in frame.dtypes) == kinds
    assert [line.line for line in file.left_out] == left_out


@pytest.mark.parametrize(
    ("name", "lines", "rows"),
    [("survey_second_header.csv", [2], 60), ("orange_three_headers.tab", [2, 3], 80)],
)
def test_more_heading_rows_are_refused_with_a_remedy_that_works(name, lines, rows):
    with pytest.raises(ValueError, match="look like headings") as caught:
        File(FILES / name).read()
    assert f"skip_lines={lines}" in str(caught.value)
    assert len(File(FILES / name, skip_lines=lines).read()) == rows
    assert "look like headings" in File(FILES / name, header=True).notes[0]


def test_a_second_heading_is_found_among_boxes_to_tick():
    rows = ["Yes,No,tea,,milk\n", "No,Yes,,juice,\n"] * 20
    with pytest.raises(ValueError, match="lines 1 and 2"):
        file_of("Q1,Q2,Q3,,\nResponse,Response,tea,juice,milk\n" + "".join(rows)).read()


def test_a_first_row_of_data_is_not_taken_for_a_heading():
    rng = np.random.default_rng(0)
    for _ in range(10):
        ranks = rng.zipf(rng.uniform(1.3, 3), (40, rng.integers(2, 6)))
        lines = [",".join(f"level {rank}" for rank in row) for row in ranks]
        names = ",".join("abcde"[: ranks.shape[1]])
        assert len(file_of("\n".join([names, *lines])).read()) == 40


@pytest.mark.parametrize(
    ("text", "options", "left_out"),
    [
        ("Title\n\na,b,c\n" + BODY, {}, [(1, "above the table")]),
        ("a,b,c\n" + BODY + "a,b,c\n,,\n", {}, [(32, "repeated header"), (33, "empty")]),
        ("# by me, today, here\na,b,c\n" + BODY, {}, [(1, "above the table")]),
        ("a,b,c\n" + BODY + "From the till,,\n", {}, [(32, "below the table")]),
        ("a,b,c\n# a remark\n" + BODY, {}, [(2, "comment")]),
        ("a,b,c\n" + BODY + "Source: us,,\n", {}, [(32, "below the table")]),
        ("a,b,c\n" + BODY + '\n"Two\nlines"\n', {}, [(n, "below the table") for n in (33, 34)]),
        ("a,b,c\n" + BODY + "1,x,1\n", {"footer": 1}, [(32, "in the footer")]),
        ("a,b,c\n1,x,1\n" + BODY, {"skip_lines": [2]}, [(2, "in skip_lines")]),
    ],
)
def test_lines_left_out_are_listed(text, options, left_out):
    file = file_of(text, **options)
    assert file.read().equals(file_of("a,b,c\n" + BODY).read())
    assert [(line.line, line.reason) for line in file.left_out] == left_out
    assert all(reason in file.notes[0] for _, reason in left_out)


@pytest.mark.parametrize("last", ["#00f,1,x", "New York,,", ",,x"])
def test_rows_that_only_resemble_notes_are_kept(last):
    file = file_of("a,b,c\n" + "red,1,x\nblue,2,y\n" * 9 + last)
    assert (len(file.read()), file.left_out) == (19, [])


def test_a_stray_word_in_the_last_row_is_data():
    assert len(file_of("a,b,c\n" + BODY + "<10,,\n").read()) == 31


def test_a_header_wrapped_with_another_line_ending():
    frame = file_of('"Weight\n(kg)",y\r\n1,p\r\n2,q\r\n').read()
    assert frame.to_dict("list") == {"Weight\n(kg)": [1, 2], "y": ["p", "q"]}


def test_a_bare_path_warns_of_what_was_left_out():
    with pytest.warns(UserWarning, match=r"lines 1, 2, 3 \(above the table\)"):
        it.rank_features(FILES / "notes_around_table.xlsx", "target")


def test_a_huge_cell():
    text = "a,b\n" + "1,x\n" * 300 + f"2,{'y' * 2_100_000}\n"
    assert len(file_of(text).read()["b"].iloc[-1]) == 2_100_000


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_are_read_as_the_csv_module_reads_them(seed):
    rng = random.Random(seed)
    delimiter = rng.choice(",;\t|")
    ending = rng.choice(["\n", "\r\n"])
    width = rng.randint(2, 5)

    def word(start):
        return start + "".join(rng.choices('ab ,;|\t"\n#é', k=rng.randint(0, 4))) + "z"

    names = [word(f"name {letter}") for letter in "pqrst"[:width]]
    labels = [word("x") for _ in range(3)]
    count = rng.randint(1, 40)
    rows = [[*rng.choices(labels, k=width - 1), rng.randint(0, 99)] for _ in range(count)]
    out = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    writer = csv.writer(out, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    for row in [names, *rows]:
        writer.writerow(row)
        if rng.random() < 0.03:
            out.write(ending)
    title = rng.choice(["", "", f"A title{ending}{ending}"])

    file = file_of(title + out.getvalue())
    frame = file.read().astype(str)
    parsed = csv.reader(io.StringIO(out.getvalue(), newline=""), delimiter=delimiter)
    assert [list(frame), *frame.to_numpy().tolist()] == list(filter(None, parsed))
    assert [line.line for line in file.left_out] == ([1] if title else [])


LABELS = "first,second\n" + "yes,no\nno,no\nyes,yes\nnot sure,yes\n" * 60


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("text", [LABELS, "a,b,c\n" + BODY, '"a","b","c"\n' + BODY])
def test_files_joined_end_to_end_lose_their_repeated_header(text, mark):
    file = file_of(2 * (mark + text))
    assert file.read().equals(file_of(text + text.partition("\n")[2]).read())
    assert [line.reason for line in file.left_out] == ["repeated header"]


def test_a_row_of_ticked_boxes_is_no_repeated_header():
    file = file_of("tea,milk\n" + "tea,\n,milk\ntea,milk\n" * 20, header=True)
    assert len(file.read()) == 60


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize(
    ("last", "rows"), [("Exported by the survey tool,", 240), ("not at all,", 241)]
)
def test_a_sentence_below_short_labels_is_a_note(last, rows):
    file = file_of(f"{LABELS}{last}\n")
    assert len(file.read()) == rows
    assert len(file.left_out) == 241 - rows
