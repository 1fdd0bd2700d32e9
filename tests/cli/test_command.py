import csv
import gc
import gzip
import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from support import HEART

import infotheory as it
from infotheory import cli
from infotheory._base import writing
from infotheory.cli import main

COMMANDS = {
    "rank": ["-t", "DISEASE"],
    "entropy": [],
    "mi": ["sex", "disease"],
    "gain": ["age", "-t", "disease"],
    "select": ["-t", "disease", "-k", "3", "--pair"],
    "interactions": ["-t", "disease", "--top", "2"],
    "matrix": ["--norm", "min"],
    "tree": ["-t", "disease"],
}
heart = pd.read_csv(HEART)


@pytest.fixture
def run(capsys):
    def call(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    return call


def process(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True, **options)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_in_every_format(command, run, tmp_path):
    arguments = [command, HEART, *COMMANDS[command]]
    assert "disease" in run(*arguments, "--plot", tmp_path / "p.png")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(run(*arguments, "--format", "json"), parse_constant=pytest.fail)
    assert run(*arguments, "-o", tmp_path / "out.csv") == ""
    assert len(pd.read_csv(tmp_path / "out.csv"))
    assert f"infotheory {command} " in run(command, "--help").split("Example")[1]


def test_figures_are_the_library_s(run):
    def first(*arguments):
        found = json.loads(run(arguments[0], HEART, *arguments[1:], "--format", "json"))
        return found[0] if isinstance(found, list) else found

    assert first("rank", "-t", "disease")["score"] == it.rank_features(heart, "disease").score.max()
    expected = it.mutual_information(heart.thal, heart.disease, given=heart.sex, missing="drop")
    options = ["--given", "sex", "--missing", "drop"]
    assert first("mi", "thal", "disease", *options)["mutual_information"] == expected
    expected = it.conditional_entropy(it.discretize(heart.age, bins=3), given=heart.sex, base=10)
    assert first("entropy", "age", *options, "--bins", 3, "--base", 10)["entropy"] == expected
    gain = first("gain", "age", "-t", "disease", "--threshold", 55)
    assert gain["holds"]
    assert gain["mutual_information"] == it.information_gain(heart.disease, heart.age <= 55)
    tree = first("tree", "-t", "disease")
    (a, b), (c, d) = tree["confusion_matrix"]
    assert 0.7 < tree["accuracy"] == (a + d) / (a + b + c + d)
    assert tree["nodes"][0]["n"] + tree["held_out_rows"] == 303


def test_standard_input_and_workbooks(run, tmp_path):
    expected = run("rank", HEART, "-t", "disease", "--format", "csv")
    saved = heart.to_csv(index=False, sep=";", decimal=",", na_rep="?").encode("utf-8-sig")
    arguments = ["-m", "infotheory", "rank", "-", "-t", "disease", "--format", "csv"]
    assert process(*arguments, input=gzip.compress(saved)).stdout.decode() == expected
    heart.to_excel(tmp_path / "my [1] heart.xlsx", index=False)
    assert (
        run("rank", tmp_path / "my [1] heart.xlsx", "-t", "disease", "--format", "csv") == expected
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rank", HEART], "--target"),
        (["rank", HEART, "-t", "desease"], "did you mean 'disease'"),
        (["rank", "absent.csv", "-t", "y"], "absent.csv is not found"),
        (["rank", HEART, "-t", "sex", "--format", "xml"], "--format is 'xml'"),
        (["rank", HEART, "-t", "sex", "--plot", "absent/p.png"], "folder that exists"),
        (["rank", HEART, "-t", "sex", "-o", HEART], "is the input file"),
        (["mi", HEART, "thal", "sex"], "--missing drop"),
        (["mi", HEART, "st_depression", "sex"], "--bins N or --estimator auto"),
        (["mi", HEART, "sex"], "name two"),
        (["gain", HEART, "sex", "-t", "disease", "--threshold", "1"], "holds labels"),
        (["gain", HEART, "age", "-t", "disease", "--threshold", "old"], "--threshold is 'old'"),
        (["fly"], "No such command"),
    ],
)
def test_a_mistake_is_one_line(arguments, message, capsys):
    assert main(list(map(str, arguments))) > 0
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error


def test_names_and_labels_stay_text(run, tmp_path):
    names = ["=1+1", "[red]a[/red]", "\x1b[2Jb", 'c"; DROP TABLE t; --', r"$\frac$", "x;@SUM(1)"]
    table = pd.DataFrame({name: [name, "plain"] * 10 for name in names} | {"y": [0, 1] * 10})
    table.to_parquet(path := tmp_path / "t.parquet")
    for command in (
        ["rank", "-t", "y"],
        ["matrix"],
        ["tree", "-t", "y"],
        ["gain", names[2], "-t", "y"],
    ):
        text = run(command[0], path, *command[1:], "--plot", tmp_path / "p.svg")
        assert "\x1b" not in text
        cells = csv.reader(io.StringIO(run(command[0], path, *command[1:], "--format", "csv")))
        assert not any(cell.startswith(("=", "@")) for row in cells for cell in row)
    assert "[red]a[/red]" in run("rank", path, "-t", "y")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), writing.opened(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [p.read_text() for p in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["--help"], {"numpy"}),
        (["rank", str(HEART), "-t", "disease"], {"numba", "scipy.stats", "sklearn", "matplotlib"}),
    ],
)
def test_a_small_job_loads_little(arguments, heavy):
    code = f"import sys, infotheory.cli as c; c.main({arguments}); print(*sys.modules)"
    assert not heavy & set(process("-c", code, text=True).stdout.split())


@pytest.mark.parametrize("source", ["*.csv", "."])
def test_output_never_replaces_an_input(tmp_path, capsys, source):
    (path := tmp_path / "a.csv").write_bytes(HEART.read_bytes())
    assert main(["rank", str(tmp_path / source), "-t", "sex", "-o", str(path)]) == 1
    assert "is the input file" in capsys.readouterr().err
    assert path.read_bytes() == HEART.read_bytes()


@pytest.mark.parametrize("output", [[], ["-o", "/dev/stdout"]])
def test_csv_goes_on_from_a_log_s_end_in_utf8(tmp_path, output):
    (table := tmp_path / "t.csv").write_text("größe→,y\n1,a\n2,b\n", encoding="utf-8")
    (log := tmp_path / "log").write_text("earlier\n")
    command = [sys.executable, "-m", "infotheory", "entropy", table, "--format", "csv", *output]
    with log.open("ab") as stream:
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        subprocess.run(command, stdout=stream, env=environment, check=True)
    text = log.read_text(encoding="utf-8")
    assert text.startswith("earlier\n")
    assert "größe→" in text


def test_lines_left_out_are_printed_apart_from_data(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text("Heart disease\n\n" + HEART.read_text())
    main(["entropy", str(path)])
    assert "line 1 (above the table)" in capsys.readouterr().out
    main(["entropy", str(path), "--format", "json"])
    out, error = capsys.readouterr()
    assert json.loads(out)
    assert "line 1 (above the table)" in error


def test_the_process_keeps_collecting_garbage(monkeypatch):
    usual = gc.get_threshold()
    monkeypatch.setattr(cli, "main", lambda: (gc.isenabled(), gc.get_threshold()))
    monkeypatch.setattr(gc, "freeze", lambda: None)
    assert cli.run() == (True, usual)


def test_help_lists_the_estimators_that_each_command_takes(run):
    assert "chance" in run("mi", "--help")
    assert "knn" in run("entropy", "--help")
    assert "chance" not in run("entropy", "--help")


def test_a_continuous_estimator_reads_the_rows(run):
    arguments = ["mi", HEART, "age", "max_heart_rate", "--estimator", "knn", "--format", "json"]
    expected = it.mutual_information(heart.age, heart.max_heart_rate, estimator="knn")
    assert json.loads(run(*arguments))[0]["mutual_information"] == expected
