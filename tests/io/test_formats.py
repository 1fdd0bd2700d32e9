"""Formats that carry types of their own, and folders of files."""

import bz2
import datetime
import io
import lzma
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from support import HEART

import infotheory as it
from infotheory.io import readers
from infotheory.io.files import File


def values(file):
    frame = file.read()
    return {name: [None if pd.isna(x) else x for x in frame[name]] for name in frame}


@pytest.mark.parametrize("codec", [bz2, lzma])
def test_bz2_and_xz(codec):
    packed = codec.compress(HEART.read_bytes())
    assert values(File(io.BytesIO(packed))) == values(File(HEART))
    with pytest.raises(ValueError, match="cannot be read"):
        File(io.BytesIO(packed[:-20])).read()


def test_feather(tmp_path):
    File(HEART).read().to_feather(tmp_path / "heart", chunksize=100)
    assert values(File(tmp_path / "heart")) == values(File(HEART))


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_stata_and_spss_keep_types_and_value_labels(tmp_path, write):
    frame = pd.DataFrame({"sex": [1, 2, np.nan], "age": [30, 99, 41.5], "zip": ["1", "", "NA"]})
    labels = {"sex": {1: "male", 2: "female"}, "age": {99: "refused"}}
    write(frame, str(path := tmp_path / "survey"), variable_value_labels=labels)
    assert values(File(path)) == {
        "sex": ["male", "female", None],
        "age": [30, "refused", 41.5],
        "zip": ["1", None, "NA"],
    }
    assert it.describe_columns(path).attrs["rows"] == 3
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="cannot be read"):
        File(path).read()


def test_an_older_stata_file(tmp_path):
    frame = pd.DataFrame({"day": pd.to_datetime(["2024-01-31"]), "kind": pd.Categorical(["a"])})
    frame.to_stata(tmp_path / "old.dta", write_index=False, version=114)
    assert values(File(tmp_path / "old.dta")) == {"day": [frame["day"][0]], "kind": ["a"]}


def test_arff_keeps_declared_types():
    head = "% note\n@RELATION r\n@attribute 'the n' real\n@attribute k {1,2}\n"
    file = File(io.BytesIO(f"{head}@data\n1,2\n% note\n?,?\n".encode()))
    assert values(file) == {"the n": [1, None], "k": ["2", None]}
    text = f"{head}@attribute s string\n@data\n1,1,é\n{{0 3, 2 'x, y'}}\n"
    assert values(File(io.BytesIO(text.encode())))["s"] == ["é", "x, y"]
    with pytest.raises(ValueError, match=r"cannot be read as ARFF.*line 6"):
        File(io.BytesIO(f"{head}@data\n1,2,3\n".encode())).read()


def test_a_folder_of_hive_partitions(tmp_path):
    table = {"x": [1.5, 2.5, 3.5], "year": [2023, 2024, 2024], "city": ["a/b", "c", None]}
    pq.write_to_dataset(pa.table(table), tmp_path, partition_cols=["year", "city"])
    (tmp_path / "_SUCCESS").touch()
    found = values(File(tmp_path))
    assert sorted(zip(*found.values(), strict=True)) == list(zip(*table.values(), strict=True))
    assert File(tmp_path).read(["year"])["year"].tolist() == table["year"]


def test_parquet_as_databases_and_dask_write_it(tmp_path):
    forever = datetime.datetime(9999, 12, 31)
    table = {
        "n": pa.array([Decimal(7)], pa.decimal128(38, 0)),
        "until": pa.array([forever], pa.timestamp("us")),
        "__null_dask_index__": [0],
    }
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table(table), tmp_path / "t", **options)
    assert values(File(tmp_path / "t")) == {"n": [7], "until": [forever]}


@pytest.mark.parametrize("distinct", [4, 400])
def test_batches_of_long_text_are_sized_as_decoded(tmp_path, monkeypatch, distinct):
    monkeypatch.setattr(readers, "BATCH_BYTES", 2**20)
    labels = [f"{i:2000}" for i in range(distinct)]
    pq.write_table(pa.table({"t": labels * (8000 // distinct)}), tmp_path / "t")
    (reader,) = File(tmp_path / "t")._current()._readers
    assert max(batch[0].nbytes for batch in reader.batches(["t"])) < 2 * 2**20


def test_a_workbook_s_numbers_are_not_read_again_as_text():
    book = openpyxl.Workbook()
    for row in (["a", "b", "c"], [1.125, 1.125, "0,5"], ["2,5", 2, "1,5"], [3.375, 3, "2,5"]):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    found = values(File(io.BytesIO(saved.getvalue())))
    assert found == {"a": [1.125, 2.5, 3.375], "b": [1.125, 2, 3], "c": [0.5, 1.5, 2.5]}


GRADES = pd.Categorical(["high", "low", None, "mid"] * 15, ["low", "mid", "high"], ordered=True)


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
def test_ordered_categories_keep_their_order_across_chunks(tmp_path, monkeypatch, write):
    monkeypatch.setattr(readers, "BATCH_BYTES", 256)
    write(pd.DataFrame({"grade": GRADES}), tmp_path / "table")
    assert len(list(File(tmp_path / "table").chunks())) > 1
    grades = File(tmp_path / "table").read()["grade"]
    assert grades.cat.ordered
    assert grades.cat.categories.tolist() == ["low", "mid", "high"]
    assert grades.cat.codes.tolist() == GRADES.codes.tolist()


def test_numbered_categories_of_a_feather_file_stay_categories(tmp_path):
    frame = pd.DataFrame({"zip": pd.Categorical(np.arange(600) % 60), "y": np.arange(600) % 2})
    frame.to_feather(path := tmp_path / "table")
    for data in (path, File(path).read()):
        assert it.rank_features(data, "y").equals(it.rank_features(frame, "y"))


def test_an_ordinal_spss_variable_is_in_the_order_of_its_codes(tmp_path):
    labels = {1: "low", 2: "mid", 3: "high"}
    pyreadstat.write_sav(
        pd.DataFrame({"rank": [3, 1, None, 2], "kind": [3, 1, None, 2]}),
        str(path := tmp_path / "table"),
        variable_value_labels={"rank": labels, "kind": labels},
        variable_measure={"rank": "ordinal", "kind": "nominal"},
    )
    (chunk,) = File(path).chunks()
    assert (chunk["rank"].ordered, chunk["kind"].ordered) == (True, False)
    assert chunk["rank"].labels.tolist() == ["low", "mid", "high"]
    assert chunk["rank"].values.tolist() == [2, 0, -1, 1]


def test_markers_of_missing_values_apply_to_typed_files(tmp_path):
    columns = {"n": [1, -99, 3], "x": np.float32([-9.9, 2, 3]), "word": ["a", "b", "refused"]}
    pd.DataFrame(columns).to_parquet(path := tmp_path / "table")
    frame = File(path, missing_values=[-99, -9.9, "refused"]).read()
    assert [frame[name].isna().to_numpy().nonzero()[0].tolist() for name in frame] == [
        [1],
        [0],
        [2],
    ]


@pytest.mark.parametrize(
    ("write", "option"),
    [
        ("to_parquet", {"delimiter": ";"}),
        ("to_parquet", {"skip_lines": [1]}),
        ("to_feather", {"header": False}),
        ("to_stata", {"decimal": ","}),
        ("to_csv", {"sheet": 2}),
        ("to_json", {"footer": 1}),
    ],
)
def test_an_option_that_the_format_cannot_use_is_refused(tmp_path, write, option):
    getattr(pd.DataFrame({"a": [1, 2]}), write)(tmp_path / "table")
    with pytest.raises(ValueError, match=f"{next(iter(option))} .* does not apply"):
        File(tmp_path / "table", **option).read()


def test_a_glob_gives_the_partitions_that_its_wildcards_match(tmp_path):
    table = pa.table({"site": ["a", "b"], "year": [2023, 2024], "value": [1, 2]})
    pq.write_to_dataset(table, tmp_path / "run=1", partition_cols=["site", "year"])
    assert File(tmp_path / "run=1/**/*.parquet").read().to_dict("list") == table.to_pydict()


def test_arff_dates_are_dates_and_its_integers_are_not_cut():
    text = """@relation visits
@attribute 'first date' DATE "dd/MM/yyyy HH:mm"
@attribute kind {date, integer}
@attribute dose integer
@attribute seen date
@attribute stamp date "yyyy-MM-dd'T'HH"
@data
"02/01/2020 09:30",date,1.5,2021-03-04T05:06:07,2022-01-02T03
?,integer,2,?,?
"""
    frame = File(io.BytesIO(text.encode())).read()
    dates = map(pd.Timestamp, ["2020-01-02 09:30", "2021-03-04 05:06:07", "2022-01-02 03:00"])
    assert frame.iloc[0].tolist() == [next(dates), "date", 1.5, *dates]
    assert frame.iloc[1].isna().tolist() == [True, False, False, True, True]
    with pytest.raises(ValueError, match="'first date' cannot be read as dates"):
        File(io.BytesIO(text.replace("02/01", "31/02").encode())).read()


def test_a_workbook_s_labels_and_durations_are_as_entered(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["label", "duration"])
    spans = [datetime.timedelta(hours=20 + 3 * i, seconds=i) for i in range(30)]
    for i, span in enumerate(spans):
        book.active.append([[1.125, "low", "high"][i % 3], span])
    book.save(tmp_path / "book.xlsx")
    frame = File(tmp_path / "book.xlsx").read()
    assert set(frame["label"]) == {"1.125", "low", "high"}
    assert frame["duration"].tolist() == spans
