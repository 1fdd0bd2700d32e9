"""Formats, paths and chunks."""

import gc
import gzip
import io
import subprocess
import sys
import tempfile
import threading
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import DATA, HEART

import infotheory as it
from infotheory.io import readers, sql
from infotheory.io.chunks import as_source
from infotheory.io.files import File
from infotheory.io.survey import TypeSurvey

EXPECTED = pd.read_csv(HEART)


def assert_heart(frame):
    assert list(values(frame).items()) == list(values(EXPECTED).items())


def values(frame):
    return {name: [None if pd.isna(x) else x for x in frame[name]] for name in frame}


WRITERS = {
    "csv": lambda path: path.write_bytes(HEART.read_bytes()),
    "tsv": lambda path: EXPECTED.to_csv(path, sep="\t", index=False),
    "csv.gz": lambda path: path.write_bytes(gzip.compress(HEART.read_bytes())),
    "csv.zst": lambda path: path.write_bytes(pa.compress(HEART.read_bytes(), "zstd", True)),
    "parquet": lambda path: EXPECTED.set_axis(EXPECTED.index.map(str)).to_parquet(path),
    "jsonl": lambda path: EXPECTED.to_json(path, orient="records", lines=True),
    "jsonl.gz": lambda path: EXPECTED.to_json(path, orient="records", lines=True),
    "json": lambda path: EXPECTED.to_json(path, orient="records", indent=1),
    "xlsx": lambda path: EXPECTED.to_excel(path, index=False, startrow=2, startcol=1),
}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.usefixtures("either_size")
def test_each_format_by_path_and_as_a_stream(tmp_path, suffix):
    path = tmp_path / f"it's [1] (copy).{suffix}"
    WRITERS[suffix](path)
    (tmp_path / f"it's 1 (copy).{suffix}").write_text("what,the\npattern,matches\n")
    assert_heart(File(path).read())
    assert_heart(File(io.BytesIO(path.read_bytes())).read())


@pytest.mark.parametrize("suffix", ["csv.gz", "csv.zst", "parquet", "jsonl", "jsonl.gz", "xlsx"])
def test_a_file_cut_short_is_refused_in_one_line(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(
        ValueError, match=r"^\S+cut\.\S+( cannot be read|: line 303 is not JSON)[^\n]+$"
    ):
        File(path).read()


@pytest.mark.parametrize("codec", ["gzip", "zstd"])
@pytest.mark.usefixtures("either_size")
def test_a_long_compressed_file_cut_short_loses_no_rows_silently(codec):
    text = "".join(f"{i}{'x' * 50}\n" for i in range(60_000)).encode()
    whole = pa.compress(text, codec, True)
    with pytest.raises(ValueError, match="cannot be read"):
        File(io.BytesIO(whole[: len(whole) * 9 // 10]), header=False).read()


def test_the_headerless_cleveland_file_loses_no_row():
    if not (path := DATA / "processed.cleveland.data").exists():
        pytest.skip("processed.cleveland.data is not in INFOTHEORY_TEST_DATA")
    expected = pd.read_csv(path, names=[f"column{i}" for i in range(1, 15)], na_values="?")
    pd.testing.assert_frame_equal(File(path).read(), expected)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
@pytest.mark.usefixtures("either_size")
def test_chunks_are_small_ordered_and_alike(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(readers, "BATCH_BYTES", 2**17)
    n = 12_000
    frame = pd.DataFrame(
        {
            "late_text": [*map(str, range(n - 1)), "007"],
            "late_gap": pd.array([*range(2**60, 2**60 + n - 1), None], "Int64"),
            "late_value": [None] * (n - 1) + [0.5],
        }
    )
    path = tmp_path / f"t.{suffix}"
    if suffix == "jsonl":
        path.write_text("\n".join(map(pd.io.json.ujson_dumps, frame.to_dict("records"))))
    else:
        getattr(frame, f"to_{suffix}")(path, index=False)
    file = File(path)
    chunks = list(file.chunks())
    assert max(len(chunk["late_gap"].values) for chunk in chunks) < n / 2
    for name, dtype in zip(frame, [np.int32, np.int64, np.float64], strict=True):
        assert {chunk[name].values.dtype for chunk in chunks} == {np.dtype(dtype)}
    assert values(file.read()) == values(frame)
    assert list(next(file.chunks(["LATE_GAP", "late_text"]))) == ["late_gap", "late_text"]


def test_a_glob_is_matched_by_name_and_typed_as_a_whole(tmp_path):
    (folder := tmp_path / "[old]").mkdir()
    (folder / "1.csv").write_text("a,b\n7,1\n")
    (folder / "2.csv").write_text("a,b\n")
    (folder / "3.csv").write_text("b;a\n2.5;007\n")
    assert values(File(folder / "*.csv").read()) == {"a": ["7", "007"], "b": [1, 2.5]}
    (folder / "4.csv").write_text("a,c\n1,2\n")
    with pytest.raises(ValueError, match=r"1\.csv and .*4\.csv has column 'b'"):
        File(folder / "*.csv").read()


def test_parquet_files_share_their_types(tmp_path):
    pq.write_table(pa.table({"a": [1], "A": [None]}), tmp_path / "1.parquet")
    pq.write_table(pa.table({"A": ["x"], "a": [0.5]}), tmp_path / "2.parquet")
    file = File(tmp_path / "*.parquet")
    assert [chunk["a"].values.dtype for chunk in file.chunks()] == [float, float]
    assert values(file.read()) == {"a": [1, 0.5], "A": [None, "x"]}
    pq.write_table(pa.table({"a": ["1"], "A": ["y"]}), tmp_path / "3.parquet")
    with pytest.raises(ValueError, match="column 'a', whose type differs between files"):
        File(tmp_path / "*.parquet").read()


def test_parquet_values_are_kept(tmp_path):
    moment = pd.Timestamp("2024-01-01 12:00:00.000000001")
    kept = {"u": [2**64 - 1, None], "t": ["NA", " ?"], "b": [True, None], "d": [moment, None]}
    table = pa.table(
        kept
        | {"u": pa.array(kept["u"], pa.uint64()), "d": pa.array(kept["d"], pa.timestamp("ns"))}
        | {"price": [Decimal("1.50"), None], "id": [Decimal(2**70), Decimal(2**70 + 1)]}
        | {"list": [[1, 2], None], "zoned": [pd.Timestamp("2024-01-01 12:00+02:00"), None]}
    )
    pq.write_table(table, tmp_path / "t.parquet")
    assert values(File(tmp_path / "t.parquet").read()) == kept | {
        "price": [1.5, None],
        "id": [str(2**70), str(2**70 + 1)],
        "list": ["[1, 2]", None],
        "zoned": [pd.Timestamp("2024-01-01 10:00"), None],
    }


def test_json_keys_may_come_late_and_long_integers_stay_distinct():
    lines = f'{{"id": {2**70}}}\n\n{{"a/b": [1], "id": {2**70 + 1}, "ID": true}}\n'
    assert values(File(io.BytesIO(lines.encode("utf-8-sig"))).read()) == {
        "id": [str(2**70), str(2**70 + 1)],
        "a/b": [None, "[1]"],
        "ID": [None, True],
    }
    with pytest.raises(ValueError, match="not a JSON object"):
        File(io.BytesIO(b'{"a": 1}\n[2]\n')).read()
    with pytest.raises(ValueError, match="--encoding"):
        File(io.BytesIO(b'{"a": 1}\n' * 5000 + b'{"a": "\xe9"}\n')).read()


def test_a_sheet_must_be_chosen_among_several(tmp_path):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for name in ("north", "south"):
        sheet = book.create_sheet(name)
        for row in (["code", "day", name], ["007", pd.Timestamp("2024-02-01"), 1.125], [7]):
            sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    with pytest.raises(ValueError, match=r"sheets 'north', 'south'.*--sheet"):
        File(path).read()
    with pytest.raises(ValueError, match="did you mean 'south'"):
        File(path, sheet="sout").read()
    for sheet in ("south", 3):
        assert values(File(path, sheet=sheet, decimal=",").read()) == {
            "code": ["007", "7"],
            "day": [pd.Timestamp("2024-02-01"), None],
            "south": [1.125, None],
        }


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json"])
@pytest.mark.usefixtures("either_size")
def test_names_and_labels_are_never_sql(tmp_path, suffix):
    odd = ["x'); SELECT 1; --", 'a"b', "$1$", "*", "#1", "$.a", "select", "SELECT"]
    frame = pd.DataFrame([odd[1:] + odd[:1]], columns=odd)
    options = {"orient": "records"} if suffix == "json" else {"index": False}
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"$1'.{suffix}", **options)
    assert values(File(path).read()) == values(frame)


def test_resolve():
    file = File(io.BytesIO(b"Age,id,ID\n1,5,3\n"))
    assert [file.resolve(name) for name in (" age", "id", "ID")] == ["Age", "id", "ID"]
    with pytest.raises(ValueError, match="target 'Id' is not found"):
        file.resolve("Id", "target")


def test_temporary_files_go_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    file = File(io.BytesIO(b"Title\n\na,b\n1,5\n"))
    file.read()
    assert len(list(tmp_path.iterdir())) == 1
    del file
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_paths_that_are_not_local_files(tmp_path):
    with pytest.raises(ValueError, match="is a URL"):
        File(tmp_path.as_uri())
    with pytest.raises(ValueError, match="is a folder"):
        File(tmp_path)
    with pytest.raises(FileNotFoundError, match="is not found"):
        File(tmp_path / "*.csv")
    with pytest.raises(TypeError, match="binary file object"):
        File(io.StringIO("a"))


@pytest.mark.parametrize(
    "option",
    [
        {"encoding": "klingon"},
        {"delimiter": "::"},
        {"decimal": ";"},
        {"header": 0},
        {"date_order": "ymd"},
        {"skip_lines": [0]},
        {"footer": -1},
    ],
)
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        File(HEART, **option)


def test_duckdb_fetches_and_spills_nothing():
    settings = dict(sql.connect().execute("SELECT name, value FROM duckdb_settings()").fetchall())
    assert settings["autoinstall_known_extensions"] == "false"
    assert settings["autoload_known_extensions"] == "false"
    assert not settings["temp_directory"]


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    assert_heart(File(HEART).read())  # a small CSV does without it
    with pytest.raises(ImportError, match="pip install duckdb"):
        File(io.BytesIO(b'{"a": 1}')).read()


def test_importing_loads_no_reader():
    code = "import sys, infotheory.io.files; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"duckdb", "pandas", "pyarrow"} & set(loaded)


def test_a_rewritten_file_is_read_afresh(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b\n1,x\n")
    file = File(path)
    begun = file.chunks()
    path.write_text("c,d\nyes,2.5\n")
    assert values(file.read()) == {"c": ["yes"], "d": [2.5]}
    with pytest.raises(ValueError, match="changed while it was being read"):
        list(begun)


def test_a_path_through_a_link_is_the_system_s(tmp_path):
    (tmp_path / "far" / "inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "far" / "inner")
    (tmp_path / "x.csv").write_text("near\n1\n")
    (tmp_path / "far" / "x.csv").write_text("far\n1\n")
    assert File(f"{tmp_path}/link/../x.csv").names == ["far"]


def test_the_type_pass_runs_where_ctrl_c_arrives(monkeypatch):
    def interrupted(self, batch):
        assert threading.current_thread() is threading.main_thread()
        raise KeyboardInterrupt

    monkeypatch.setattr(TypeSurvey, "see", interrupted)
    with pytest.raises(KeyboardInterrupt):
        it.rank_features(File(HEART), "disease")


def test_only_a_table_of_one_chunk_is_given_whole(monkeypatch):
    assert len(as_source(HEART).whole()["age"].values) == 303
    monkeypatch.setattr(readers, "BATCH_BYTES", 2 * HEART.stat().st_size)
    assert as_source(HEART).whole() is None
