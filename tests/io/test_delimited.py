"""Delimited text as people save it."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from support import HEART

from infotheory.io import delimited
from infotheory.io.files import File

CLEAN = "".join(HEART.read_text().splitlines(keepends=True)[:30])
HEADER, BODY = CLEAN.split("\n", 1)


def read(text, **options):
    return File(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options).read()


SAVED = {
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 9),
    "title": "Heart disease\n" + CLEAN,
    "padded title": "Heart disease" + "," * 13 + "\n" + "," * 13 + "\n" + CLEAN,
    "export notes": 'Exported,2024-01-31\n"Two\nlines"\nRows,29\n\n' + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n") + "," * 13 + "\n",
    "short empty rows": CLEAN.replace("\n", "\n  \n,,\n"),
    "padding": CLEAN.replace(",", "  ,  "),
    "padded quotes": "".join(f'"{s}"\n' for s in CLEAN.replace(",", '"  ,  "').splitlines()),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing commas on data": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n67,", f"\n{HEADER}\n67,"),
}


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize("way", SAVED)
def test_as_saved_equals_clean(way):
    pd.testing.assert_frame_equal(read(SAVED[way]), pd.read_csv(io.StringIO(CLEAN)))


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("63,1.5,?\n67,2.5,3\n", ["column1", "column2", "column3"], 2),
        ("39,a\n50,b\n38,a\n", ["column1", "column2"], 3),
        ("1,5;2,5\n3,5;0,5\n", ["column1", "column2"], 2),
        ("1,,,\n5,2,9,4\n6,3,8,1\n", ["column1", "column2", "column3", "column4"], 3),
        ("x y z\n1  5 3\n 4 0 6\n", ["x", "y", "z"], 2),
        (",a\n0,x\n1,y\n", ["column1", "a"], 2),
        ("land,2019,2020,2021\nUS,5,1,7\nDE,4,4,2\n", ["land", "2019", "2020", "2021"], 2),
        ("city\nNew York\nLos Angeles\n", ["city"], 2),
        ("Ages\n\nage\n1\n2\n", ["age"], 2),
        ("Ages, by name\n\nname,age\nann,1\nbob,2\n", ["name", "age"], 2),
        ("Votes\nparty,vote\nred,y\nblue,n\n", ["party", "vote"], 2),
        ("0,0\n0.5,0.25\n1.5,2.25\n", ["column1", "column2"], 3),
        ("-3.25\n1.5\n2e-05\n", ["column1"], 3),
        ("name,type,size\nann,type,big\nbob,call,big\n", ["name", "type", "size"], 2),
        ("blood type\n" + "A\nB\n" * 9, ["blood type"], 18),
        ("code,kind\n\nA7,x\n7,x\n8,y\n", ["code", "kind"], 3),
    ],
)
def test_the_header_is_found(text, names, rows):
    frame = read(text)
    assert (list(frame), len(frame)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "message", "option", "rows"),
    [
        ("y,n\nn,n\ny,y\n", "line 1 could be.*--no-header", {"header": False}, 3),
        ("ann,3\nbob,4\n", "line 1 could be", {"header": False}, 2),
        ("0,1,2\n5,3,4\n", "line 1 could be", {"header": True}, 1),
        ("0,1\n5,3\n4,4\n", "line 1 could be", {"header": True}, 2),
        ("0\n0.5\n1.5\n", "line 1 could be", {"header": True}, 2),
        ("2023,2024\n15,7\n4,12\n", "line 1 could be", {"header": True}, 2),
        ("400,450,500\n0.1,0.2,0.3\n0.4,0.5,0.6\n", "line 1 could be", {"header": True}, 2),
        ("".join(f"{name},red\n" for name in "abcdef"), "line 1 could be", {"header": False}, 6),
        ("u1,g4\nu2,g2\nu3,g3\n", "line 1 could be", {"header": False}, 3),
        ("A,T\nT,A\nT,A\n", "line 1 could be", {"header": False}, 3),
        ("Ages\nage\n1\n2\n", "lines 1 and 2", {"skip_lines": [1]}, 2),
        ("Our survey\ncolour\n" + "red\nblue\n" * 9, "lines 1 and 2", {"skip_lines": [1]}, 18),
        ("a,b\nkg,cm\n1,2\n3,4\n", "lines 1 and 2.*--skip-lines", {"skip_lines": [2]}, 2),
        ("a,b\n-,cm\n1,2\n3,4\n", "lines 1 and 2", {"skip_lines": [2]}, 2),
        ("a,b\n-,\n1,x\n3,y\n", "lines 1 and 2", {"header": True}, 3),
        ("By,me\nRows,2\n\nk,n\nx,1\ny,2\n", "lines 1 and 4", {"skip_lines": [1, 2]}, 2),
        ("k,n\nw,1\n\nx,absent\ny,2\nz,3\n", "lines 1 and 4", {"header": True}, 4),
        ("a,b\nx,1\ny,2\nTotal,3\n", "totals.*--footer", {"footer": 1}, 2),
        ("a,b\nx,1\ny,2\nTotal,3\n", "totals", {"footer": 0}, 3),
        ("x\n1,5\n2,5\n", "line 2 has 2 cells.*--delimiter", {"delimiter": ";"}, 2),
        ("a,b\n1,2\n3,4\n5\n", "line 4 has 1 cell", {"footer": 1}, 2),
        ('a,b\n"1\n1",2\n\n3,4,5\n6,7\n', "line 5 has 3 cells", {"skip_lines": [5]}, 2),
        ("a,b\n1,5,3\n4,0,6\n", "line 2 has 3 cells", {"skip_lines": 1}, 2),
        ('a,b\n1,"x\n2,y\n3,z\n', "line 2 has a quote", {"skip_lines": [2]}, 2),
        ("a,b\n1,é\n".encode("cp1252"), "encoding=.*--encoding", {"encoding": "cp1252"}, 1),
        ("a,b\n1,é\n".encode("utf-16"), "--encoding", {"encoding": "utf-16"}, 1),
        ("a,b\n1,e\n".encode("utf-16-le"), "--encoding", {"encoding": "utf-16-le"}, 1),
        ("a,b,a\nx,y,z\n", "has 'a' 2 times", {"header": False}, 2),
        ("a,b\n", "no rows", {"header": False}, 1),
    ],
)
@pytest.mark.usefixtures("either_size")
def test_doubt_is_an_error_that_an_option_settles(text, message, option, rows):
    with pytest.raises(ValueError, match=message) as caught:
        read(text)
    assert "\n" not in str(caught.value)
    assert len(read(text, **option)) == rows


@pytest.mark.parametrize("text", ["", "\n \n", ",,\n", "\ufeff"])
def test_an_empty_file(text):
    with pytest.raises(ValueError, match="is empty"):
        read(text)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (b"1\n", "line 30002 has 1 cell"),
        (b"1,2,3\n", "line 30002 has 3 cells"),
        (b'1,"x\n2,y\n', "line 30002 has a quote"),
        (b"1,\xe9\n", "--encoding"),
    ],
)
def test_a_late_fault_is_found_before_the_first_chunk(monkeypatch, last, message):
    monkeypatch.setattr(delimited, "SMALL_FILE", 100)
    with pytest.raises(ValueError, match=message):
        next(File(io.BytesIO(b"a,b\n" + b"1,x\n" * 30_000 + last)).chunks(["a"]))


CELL = st.text('ab ,;"\n', max_size=4).map("x{}y".format)


@settings(max_examples=20)
@given(st.lists(st.tuples(CELL, CELL, st.sampled_from(["\n", "\r\n", "\n \n"])), min_size=1))
def test_what_the_csv_module_writes_is_read_back(rows):
    text = io.StringIO("first,second\n")
    text.seek(0, io.SEEK_END)
    for *cells, end in rows:
        csv.writer(text, lineterminator=end).writerow(cells)
    frame = read(text.getvalue(), header=True, delimiter=",")
    assert frame.to_numpy().tolist() == [[a, b] for a, b, _ in rows]
