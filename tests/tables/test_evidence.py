"""`evidence_table`: its figures, and the names of its bins."""

import math

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from support import HEART

import infotheory as it

heart = pd.read_csv(HEART)
rng = np.random.default_rng(0)


def test_figures_by_hand():
    x = ["a"] * 60 + ["b"] * 40
    y = [1] * 5 + [0] * 55 + [1] * 15 + [0] * 25
    table = it.evidence_table(x, y)
    evidence = [math.log((5 / 20) / (55 / 80)), math.log((15 / 20) / (25 / 80))]
    assert table[["count", "events", "non_events"]].to_numpy().tolist() == [
        [60, 5, 55],
        [40, 15, 25],
    ]
    assert table["rate"].tolist() == [5 / 60, 15 / 40]
    assert table["weight_of_evidence"].tolist() == pytest.approx(evidence)
    assert table["information_value"].sum() == pytest.approx(0.4375 * (evidence[1] - evidence[0]))
    assert table["information"].sum() == pytest.approx(it.mutual_information(x, y))
    other_way = it.evidence_table(x, y, event=0)
    assert other_way["weight_of_evidence"].tolist() == pytest.approx(-np.array(evidence))


def test_a_pure_bin_is_finite_and_points_the_right_way_for_a_rare_event():
    table = it.evidence_table(["a"] * 1000 + ["none"] * 2 + ["all"], [1] * 9 + [0] * 993 + [1])
    assert -2 < table.loc["none", "weight_of_evidence"] < 0
    assert 0 < table.loc["all", "weight_of_evidence"] < 6


def test_special_values_stray_text_and_missing_have_bins_of_their_own():
    x = [*rng.normal(50, 10, 900).tolist(), *[-999] * 60, *["<10"] * 15, *[None] * 25]
    table = it.evidence_table(x, rng.integers(2, size=1000))
    assert table["count"][["-999", "<10", "missing"]].tolist() == [60, 15, 25]
    assert table["count"].sum() == 1000


@pytest.mark.parametrize(
    ("x", "names"),
    [
        (np.arange(100) * 7, ["0 to 343", "350 to 693"]),
        (np.arange(100) / 3, ["0 to 16.33", "16.67 to 33"]),
        (1 + np.arange(100) / 1e7, ["1 to 1.0000049", "1.000005 to 1.00001"]),
        (
            pd.date_range("2024-01-01", periods=100),
            ["2024-01-01 to 2024-02-19", "2024-02-20 to 2024-04-09"],
        ),
    ],
)
def test_bins_are_named_by_what_is_in_them(x, names):
    assert it.evidence_table(x, [0, 1] * 50, bins=2).index.tolist() == names


def test_a_label_called_missing_is_not_the_missing_values():
    table = it.evidence_table(["missing", None] * 3, [0, 1] * 3)
    assert table["events"].to_dict() == {"missing": 0, "(missing)": 3}


def test_the_edges_bin_other_rows_alike():
    table = it.evidence_table(heart, "cholesterol", "disease")
    codes = it.discretize(heart.cholesterol, bins=table.attrs["edges"])
    assert np.bincount(codes).tolist() == table["count"].tolist()


def test_columns_names_files_and_dask_agree():
    expected = it.evidence_table(heart.thal, heart.disease)
    for data in (heart, HEART, dd.from_pandas(heart, npartitions=3)):
        pd.testing.assert_frame_equal(it.evidence_table(data, "thal", "disease"), expected)


def test_frequencies_repeat_rows_and_sampling_weights_have_no_scale():
    weighted = heart.assign(n=heart.age % 3)
    repeated = weighted.loc[weighted.index.repeat(weighted.n)]
    found = it.evidence_table(weighted, "age", "disease", weights="n", weight_kind="frequency")
    pd.testing.assert_frame_equal(found, it.evidence_table(repeated, "age", "disease"))
    small, large = (
        it.evidence_table(heart.age, heart.disease, categorical=True, weights=heart.age * scale)
        for scale in (0.001, 1000.1)
    )
    assert small["weight_of_evidence"].tolist() == pytest.approx(
        large["weight_of_evidence"].tolist()
    )


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (heart.age, heart.chest_pain, {}, "4 outcomes"),
        (heart.age, heart.disease, {"event": "maybe"}, "which no row has"),
        ([1, 2], [0, 0], {}, "every row has the outcome 0"),
        (list("abcdef"), [0, 1] * 3, {}, "identifier"),
        (heart.sex, heart.disease, {"bins": 3}, "holds labels"),
    ],
)
def test_mistakes_are_named(x, y, options, message):
    with pytest.raises(ValueError, match=message):
        it.evidence_table(x, y, **options)
