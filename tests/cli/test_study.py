"""The commands and options that finish a study, against the functions behind them."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import typer
from support import HEART

import infotheory as it
from infotheory.cli import listings, main
from infotheory.cli.commands import app
from infotheory.cli.remedies import flags_of, in_flags
from infotheory.estimators.registry import estimator_names
from infotheory.tables.criteria import CRITERIA

heart = pd.read_csv(HEART)


@pytest.fixture
def run(capsys):
    def call(*arguments):
        assert main(list(map(str, arguments))) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return call


@pytest.fixture
def frame(run):
    return lambda *arguments: pd.DataFrame(json.loads(run(*arguments, "--format", "json")))


@pytest.mark.parametrize(
    ("command", "function", "figure"),
    [
        (["rank", "-t", "disease"], it.rank_features, "score"),
        (["select", "-t", "disease"], it.select_features, "added"),
        (["interactions", "-t", "disease"], it.find_interactions, "synergy"),
        (["network", "-t", "disease"], it.markov_blanket, "information"),
        (["matrix"], it.mutual_information_matrix, "thal"),
        (["network"], it.bayesian_network, "information"),
        (["network", "--kind", "aracne"], it.aracne_network, "mutual_information"),
        (["network", "--kind", "chow-liu"], it.chow_liu_tree, "mutual_information"),
    ],
)
def test_table_commands_pass_on_the_shared_options(command, function, figure, frame, tmp_path):
    flags = ["--weights", "AGE", "--weight-kind", "sampling", "--exclude", "vessels"]
    found = frame(command[0], HEART, *command[1:], *flags, "--given", "sex")
    target = ["disease"] if "-t" in command else []
    options = {"weights": "age", "weight_kind": "sampling", "exclude": "vessels", "given": "sex"}
    expected = function(HEART, *target, **options)
    assert len(expected)
    assert found[figure].tolist() == expected[figure].tolist()


def test_selection_may_stop_at_nothing_and_interactions_may_be_triples(run, frame, tmp_path):
    a, b, c, noise = np.random.default_rng(0).integers(2, size=(4, 400))
    path = tmp_path / "t.csv"
    pd.DataFrame({"a": a, "b": b, "c": c, "noise": noise, "y": a ^ b ^ c}).to_csv(path, index=False)
    picture = ["--plot", tmp_path / "p.png"]
    assert "Nothing was found" in run("select", path, "-t", "noise", "-k", "auto", *picture)
    best = frame("interactions", path, "-t", "y", "--order", 3, *picture).iloc[0]
    assert {best["first"], best["second"], best["third"]} == {"a", "b", "c"}
    pairs = frame("interactions", HEART, "-t", "disease", "--sort-by", "interaction", *picture)
    assert pairs["interaction"].is_monotonic_decreasing


def test_a_transfer_network_reads_rows_in_order(frame, tmp_path):
    source = np.random.default_rng(0).normal(size=500)
    follower = np.roll(source, 2) + np.random.default_rng(1).normal(size=500)
    path = tmp_path / "t.csv"
    pd.DataFrame({"t": range(500), "a": source, "b": follower}).to_csv(path, index=False)
    options = ["--kind", "transfer", "--exclude", "t", "--plot", tmp_path / "p.png"]
    links = frame("network", path, *options)
    assert links[["source", "target", "lag"]].to_numpy().tolist() == [["a", "b", 2]]


def test_compare_names_what_only_one_table_has(run, frame, tmp_path):
    heart[heart.age >= 55].drop(columns="thal").to_csv(after := tmp_path / "old.csv", index=False)
    assert "thal: only in before" in run("compare", HEART, after, "--plot", tmp_path / "p.png")
    assert frame("compare", HEART, after)["feature"][0] == "age"
    assert main(["compare", str(HEART), str(after), "-o", str(after)]) == 1


def test_evidence_takes_a_typed_event(frame, tmp_path):
    options = ["-t", "vessels", "--event", "0", "--plot", tmp_path / "p.png"]
    expected = it.evidence_table(heart, "age", "vessels", event=0)
    assert frame("evidence", HEART, "age", *options)["rate"].tolist() == expected["rate"].tolist()


def test_the_information_value_is_not_said_to_be_in_bits(run):
    value = it.evidence_table(heart, "age", "disease")["information_value"].sum()
    lines = run("evidence", HEART, "age", "-t", "disease").splitlines()
    [line] = [line for line in lines if f"{value:.4f}" in line]
    assert "natural logarithms" in line
    assert "bits" not in line


def test_describe_gives_a_reason_for_every_column_whatever_its_role(run, frame):
    arguments = ["describe", HEART, "-t", "cholesterol", "--given", "sex"]
    found = frame(*arguments).set_index("column")
    assert sorted(found.index) == sorted(heart)
    assert found["reason"].all()
    assert found.loc["cholesterol", ["role", "treated_as"]].tolist() == ["target", "binned"]
    assert "Target cholesterol: binned" in run("rank", HEART, "-t", "cholesterol")


@pytest.mark.parametrize("estimator", estimator_names())
def test_mi_has_every_estimator_and_a_test(estimator, frame):
    is_for_amounts = estimator in ("knn", "gaussian", "copula", "auto")
    pair = ["age", "max_heart_rate"] if is_for_amounts else ["chest_pain", "disease"]
    [found] = frame("mi", HEART, *pair, "--estimator", estimator).to_dict("records")
    expected = it.mutual_information(heart, *pair, estimator=estimator)
    assert found["mutual_information"] == pytest.approx(expected)
    assert found["pvalue"] < 0.02


def test_mi_takes_weights(frame):
    found = frame("mi", HEART, "sex", "disease", "--weights", "age", "--weight-kind", "sampling")
    expected = it.mutual_information(heart, "sex", "disease", weights="age")
    assert found["mutual_information"][0] == pytest.approx(expected)


def test_a_report_never_replaces_a_file_unasked(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.html").write_text("mine")
    heart[["age", "sex", "disease"]].to_csv("t.csv", index=False)
    assert run("report", "t.csv", "-t", "DISEASE") == "Wrote report-2.html\n"
    assert (tmp_path / "report.html").read_text() == "mine"
    assert (tmp_path / "report-2.html").read_text("utf-8").startswith("<!doctype html>")
    assert main(["report", "t.csv", "-t", "disease", "-o", "t.csv"]) == 1


def test_help_lists_the_criteria(run):
    assert ", ".join(CRITERIA) in " ".join(run("select", "--help").split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rank", HEART, "-t", "sex", "--weights", "age"], "--weight-kind frequency"),
        (["select", HEART, "-t", "sex", "-k", "many"], "whole number, or auto"),
        (["network", HEART, "--kind", "aracne", "--lags", "2"], "--lags does not apply"),
        (["network", HEART, "--kind", "blanket"], "pass --target"),
        (["evidence", HEART, "age", "-t", "thal"], "--event"),
        (["compare", "-", "-"], "both -"),
    ],
)
def test_a_remedy_names_only_flags_of_its_command(arguments, message, run, capsys):
    assert main(list(map(str, arguments))) == 1
    error = capsys.readouterr().err
    assert message in error
    assert set(re.findall(r"--[\w-]+", error)) <= set(
        re.findall(r"--[\w-]+", run(arguments[0], "--help"))
    )


@pytest.mark.parametrize(
    ("remedy", "spelled"),
    [
        (
            "pass header=True or header=False (--header, --no-header)",
            "pass --header or --no-header",
        ),
        ('pass decimal="." or "," (--decimal)', 'pass --decimal "." or ","'),
        (
            "drop them with skip_lines=[2, 3] (--skip-lines)",
            "drop them with --skip-lines 2 --skip-lines 3",
        ),
        ("take fewer, or pass categorical=True", "take fewer, or pass --categorical COLUMN"),
        ('pass more rows, or pass missing="drop"', "pass more rows"),
        ("did you mean 'bins=3 '?", "did you mean 'bins=3 '?"),
    ],
)
def test_keywords_become_the_flags_that_rank_has(remedy, spelled):
    flags = flags_of(typer.main.get_command(app), ["rank"])
    assert in_flags(f"a fault; {remedy}", flags) == f"a fault; {spelled}"


@pytest.mark.parametrize("column", ["age", "thal", "vessels"])
def test_the_gain_of_weighted_rows_is_that_of_repeated_rows(run, tmp_path, column):
    counts = np.random.default_rng(0).integers(4, size=len(heart))
    heart.assign(n=counts).to_csv(tmp_path / "weighted.csv", index=False)
    heart.loc[heart.index.repeat(counts)].to_csv(tmp_path / "repeated.csv", index=False)
    asked = [column, "-t", "disease", "--format", "json"]
    weighted = json.loads(run("gain", tmp_path / "weighted.csv", *asked, "--weights", "n"))
    repeated = json.loads(run("gain", tmp_path / "repeated.csv", *asked))
    assert weighted["threshold"] == repeated["threshold"]
    assert weighted["mutual_information"] == pytest.approx(repeated["mutual_information"])


def test_a_report_takes_given_columns(run, tmp_path):
    run("report", HEART, "-t", "disease", "--given", "SEX", "-o", tmp_path / "r.html")
    expected = it.html_report(it.File(HEART), "disease", given="sex")
    assert (tmp_path / "r.html").read_text("utf-8") == expected


def test_a_matrix_shows_no_negative_zero():
    matrix = pd.DataFrame([[1, -1e-5], [-1e-5, 1]], ["a", "b"], ["a", "b"])
    matrix.attrs = {"unit": "bits", "rows": 10}
    assert "-0" not in listings.matrix(matrix, "Mutual information").text


def test_a_matrix_of_q_values_keeps_the_digits_of_small_ones(run):
    qvalue = it.mutual_information_matrix(heart, values="qvalue").at["thal", "disease"]
    assert qvalue < 1e-9
    text = run("matrix", HEART, "--values", "qvalue")
    assert f" {qvalue:.2g}" in text
    assert "nan" not in text
