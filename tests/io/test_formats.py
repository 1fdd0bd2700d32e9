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
