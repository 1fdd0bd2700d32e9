"""`infotheory tree` and `infotheory predict`."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import load_diabetes
from support import HEART

import infotheory as it
from infotheory.cli import main
from infotheory.io import readers
from infotheory.sklearn import evaluation

heart = pd.read_csv(HEART)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return capsys.readouterr()

    return call


@pytest.fixture
def predict(run, tmp_path):
    """Fit on the text of one file, whose target is y, and predict that of another."""

    def call(fitted, later, *options):
        header, *rows = fitted.splitlines()
        (tmp_path / "fit.csv").write_text("\n".join([header, *rows * 20]))
        (tmp_path / "new.csv").write_text(later)
        run("tree", "fit.csv", "-t", "y", "--save", "model.json", *options)
        printed = run("predict", "model.json", "new.csv")
        return pd.read_csv(io.StringIO(printed.out))["prediction"].tolist(), printed.err

    return call


def test_a_saved_tree_predicts_a_file_in_many_chunks(run, monkeypatch):
    run("tree", HEART, "-t", "disease", "--save", "model.json")
    model = it.load("model.json")
    rows = pd.concat([heart] * 5, ignore_index=True)
    shuffled = rows[rows.columns[::-1]].rename(columns=str.upper).rename_axis("id")
    shuffled.to_csv("new.csv")
    monkeypatch.setattr(readers, "BATCH_BYTES", 2**13)
    assert len(list(it.File("new.csv").chunks())) > 3
    run("predict", "model.json", "new.csv", "--keep", "id", "-o", "out.csv")
    found = pd.read_csv("out.csv")
    X = rows.drop(columns="disease")
    assert list(found) == ["id", "prediction", "probability_no", "probability_yes"]
    assert found["id"].tolist() == list(range(len(rows)))
    assert found["prediction"].tolist() == model.predict(X).tolist()
    np.testing.assert_allclose(found.iloc[:, 2:], model.predict_proba(X))


@pytest.mark.parametrize(
    ("fitted", "later", "options"),
    [
        ("x,y\n1.1,a\n1.10,b\nother,c\nother,c", "x,z\n1.1,0\n1.10,0", []),
        ("x,y\ntrue,a\nfalse,b\nother,c\nother,c", "x,z\ntrue,0\nfalse,0", []),
        ("x,y\nMale,a\nFemale,b\nother,c\nother,c", "x,z\nMALE,0\nfemale,0", []),
        ("x,y\nEU,a\nNA,b\nAS,c\nAF,c\nOC,c\n,c", "x,z\nEU,0\nNA,0", []),
        ("x;y\n0,5;a\n1.500,5;b", "x;z\n1;0\n1.200;0", []),
        ("x,y\n13/01/2024,a\n25/06/2024,b", "x,z\n05/01/2024,0\n01/05/2024,0", []),
        (
            "x,y\n13/01/25,a\n13/01/60,b\n13/01/95,b",
            "x,z\n13/01/26,0\n13/01/70,0",
            ["--first-year", 1920],
        ),
        ("x,y\n1,a\n5,c\n-9,b", "x,z\n0,0\n-9,0", ["--missing-values", "-9"]),
        ("x,y\n1,a\n2,b\n3,c\n3,c", "x,z\n1.0,0\n2.0,0", ["--categorical", "x"]),
    ],
    ids=["numerals", "booleans", "case", "NA", "decimal", "day first", "century", "mark", "codes"],
)
def test_a_column_is_read_as_it_was_at_fit(predict, fitted, later, options):
    predictions, notes = predict(fitted, later, *options)
    assert predictions == ["a", "b"]
    assert "never saw" not in notes


def test_unseen_labels_are_counted(predict):
    predictions, notes = predict("x,y\np,a\nq,b\nq,b", "x,z\np,0\n7,0\n7,0\nr,0")
    assert predictions == ["a", "b", "b", "b"]
    assert "In 'x', 3 rows had a label that the tree never saw: '7' (2), 'r' (1)" in notes


def test_a_predicted_formula_stays_text(predict):
    assert predict("x,y\n1,=1+1\n2,b", "x,z\n1,0")[0] == ["'=1+1"]


def test_a_tree_saved_from_python_predicts_too(run):
    X = pd.DataFrame({"town": [" York", " Bath", "NA"], "unused": 0})
    it.save(it.TreeRegressor().fit(X, [0.1, 0.2, 0.3]), "model.json")
    X[["town"]].assign(z=1).to_csv("new.csv", index=False)
    assert run("predict", "model.json", "new.csv").out.split()[1:] == ["0.1", "0.2", "0.3"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "model.json", "data.csv", "-o", "model.json"], "is the input file"),
        (["predict", "model.json", "data.csv", "-o", "data.csv"], "is the input file"),
        (["predict", "model.json", "data.csv", "-o", "out.parquet"], "predictions are CSV"),
        (["predict", "model.json", "other.csv", "-o", "out.csv"], "the tree's column"),
        (["predict", "model.json", "words.csv", "-o", "out.csv"], "held numbers"),
        (["predict", "data.csv", "data.csv"], "damaged"),
        (["tree", "data.csv", "-t", "y", "--save", "data.csv"], "is the input file"),
        (["tree", "data.csv", "-t", "y", "--save", "out.csv", "-o", "out.csv"], "the same file"),
        (["tree", "data.csv", "-t", "y", "--class-weight", "7=2"], "one of the classes"),
        (["tree", "data.csv", "-t", "y", "--class-weight", "heavy"], "CLASS=WEIGHT"),
        (["tree", "data.csv", "-t", "y", "--weights", "y"], "both the target"),
    ],
)
def test_a_refusal_writes_nothing(run, tmp_path, arguments, message):
    files = {
        "data.csv": "x,y\n" + "1,0\n2,1\n" * 9,
        "other.csv": "a,b\n1,2\n",
        "words.csv": "x,y\nlow,1\n",
        "out.csv": "old",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    run("tree", "data.csv", "-t", "y", "--save", "model.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in run(*arguments, status=1).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_amounts_get_a_regression_tree(run):
    load_diabetes(as_frame=True).frame.to_csv("diabetes.csv", index=False)
    assert "A regression tree" in run("tree", "diabetes.csv", "-t", "target", "--plot", "p.png").out
    found = json.loads(run("tree", "diabetes.csv", "-t", "target", "--format", "json").out)
    assert found["r2"] > 0.2 > 0 >= found["baseline"]["r2"]


def test_class_weights_find_more_of_a_class(run):
    def predicted_ill(*options):
        found = json.loads(run("tree", HEART, "-t", "disease", "--format", "json", *options).out)
        return np.sum(found["confusion_matrix"], axis=0)[found["classes"].index("yes")]

    assert predicted_ill("--class-weight", "yes=10") > predicted_ill()


@pytest.mark.parametrize("target", ["disease", "max_heart_rate"])
def test_the_scores_are_those_of_scikit_learn(monkeypatch, target):
    held = np.arange(len(heart)) % 4 == 0
    monkeypatch.setattr(evaluation, "_held_out", lambda *_: held)
    weights = np.random.default_rng(0).random(len(heart))
    found = evaluation.evaluate_tree(heart.assign(w=weights), target, weights="w", max_depth=2)
    X, y = heart.drop(columns=target)[held], heart[target][held]
    weighted = {"sample_weight": weights[held]}
    predicted = found.model.predict(X)
    if target == "disease":
        model = found.model.model_
        prior = model.counts[0] / model.counts[0].sum()
        counts = model.counts[found.model.apply(X)] + 4 * weights[~held].mean() * prior
        shares = counts / counts.sum(axis=1, keepdims=True)
        expected = [
            metrics.accuracy_score(y, predicted, **weighted),
            metrics.log_loss(y, shares, **weighted) / np.log(2),
            metrics.roc_auc_score(y, shares[:, 1], **weighted),
        ]
        baseline = metrics.log_loss(y, [prior] * len(y), **weighted) / np.log(2)
    else:
        scores = metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error
        expected = [score(y, predicted, **weighted) for score in scores]
        mean = np.average(heart[target][~held], weights=weights[~held])
        baseline = metrics.root_mean_squared_error(y, [mean] * len(y), **weighted)
    np.testing.assert_allclose(found.scores["tree"], expected)
    assert found.scores["baseline"].iloc[1] == pytest.approx(baseline)


def test_amounts_with_a_stray_word_do_not_pass_for_classes():
    frame = pd.DataFrame({"x": np.arange(60) % 7, "y": ["<1", *np.linspace(1, 9, 59)]})
    with pytest.raises(ValueError, match="60 classes in 60 rows"):
        evaluation.evaluate_tree(frame, "y")


@pytest.mark.parametrize("dirty_rows", [1, 8])
@pytest.mark.parametrize(
    "values", [np.arange(80) * 1.5, pd.date_range("2024-01-01", periods=80).date], ids=["x", "day"]
)
def test_a_word_among_amounts_leaves_them_amounts(run, values, dirty_rows):
    table = pd.DataFrame({"x": values, "z": "same", "y": ["low"] * 40 + ["high"] * 40})
    table = table.sample(frac=1, random_state=0).astype({"x": object})
    table.loc[table.index < dirty_rows, "x"] = "<10"
    table.to_csv("fit.csv", index=False)
    printed = run("tree", "fit.csv", "-t", "y", "--save", "model.json").out
    assert "x <= " in printed
    assert "Taken for missing among the amounts in 'x': '<10'" in printed

    def predicted(rows, *options):
        rows.to_csv("new.csv", index=False)
        return pd.read_csv(io.StringIO(run("predict", "model.json", "new.csv", *options).out))

    gaps = table.replace("<10", None)
    expected = predicted(gaps)
    assert (expected["prediction"] == table["y"].to_numpy()).mean() > 0.9
    assert predicted(table).equals(expected)
    assert predicted(table.loc[[0]]).equals(predicted(gaps.loc[[0]]))
    assert predicted(table.loc[[0, 20, 70]]).equals(predicted(gaps.loc[[0, 20, 70]]))

    assert predicted(table.replace("<10", "tbd"), "--missing-values", "tbd").equals(expected)
    assert "now has 'tbd'" in run("predict", "model.json", "new.csv", status=1).err
