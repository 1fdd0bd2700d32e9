"""The objects that tests/reference keeps as pickles from release 037c604, built afresh.

Run under that release, this file writes the second sample and how each object behaved there.
The samples must never be written again by later code: they stand for files that users hold.
"""

import json
import pickle

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from support import ROOT

import infotheory as it


def visits():
    """A table with each kind of column that a tree stores in its own way."""
    row = np.arange(120)
    day = row * 37 % 120
    table = pd.DataFrame(
        {
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "serial": 2**60 + row * 49 % 120,
            "dose": np.where(row % 7 == 0, np.nan, row * 11 % 30 / 4),
            "ward": np.array(["east", "west", "north", None], object)[row // 3 % 4],
            "smoker": row % 5 < 2,
        }
    )
    risk = (day > 70).astype(int) + (table["dose"].fillna(9) > 5) + table["ward"].isna()
    risk += (table["serial"] > 2**60 + 90) & table["smoker"]
    return table, np.array(["low", "middle", "high"])[np.minimum(risk, 2)]


def numbers():
    table, outcome = visits()
    return table[["dose", "smoker"]].fillna(9).to_numpy(float), outcome


def second_sample():
    table, outcome = visits()
    tuples = {(0, "a"): 3, (1, None): 2, None: 4, "b": 1}
    unusual = {"x": [None, "a", "a", 1, 1, 1], ("y", 0): [True, False, True, True, False, False]}
    return {
        "tree": it.TreeClassifier().fit(table, outcome),
        "pruned_tree": it.TreeClassifier(ccp_alpha="cv", cv=3).fit(table, outcome),
        "weighted_tree": it.TreeClassifier(
            criterion="gini", class_weight={"high": 2.5}, max_depth=3
        ).fit(table, outcome),
        "ratio_tree": it.TreeClassifier(
            criterion="gain_ratio", categorical_split="multiway", class_weight="balanced"
        ).fit(table, outcome),
        "array_tree": it.TreeClassifier(max_depth=2).fit(*numbers()),
        "unfitted_tree": it.TreeClassifier(max_depth=2),
        "selector": it.FeatureSelector(k=2, method="cmim").fit(table, outcome),
        "unfitted_selector": it.FeatureSelector(k=1),
        "k_best": SelectKBest(it.mutual_info_scores, k=1).fit(*numbers()),
        "tuples": it.Distribution.from_counts(tuples),
        "probabilities": it.Distribution.from_probabilities([0.5, 0.0, 0.25, 0.25]),
        "huge_counts": it.Distribution.from_counts([2**70, 2**69]),
        "weighted_joint": it.JointDistribution.from_samples(
            unusual, weights=[0.5, 1, 1.5, 2, 1, 0.25], missing="category"
        ),
        "array_joint": it.JointDistribution.from_counts([[5, 0, 1], [2, 7, 3]]),
        "date_split": it.best_split(table["day"], outcome),
        "category_split": it.best_split(table["ward"], outcome),
    }


def figures(stored):
    """What an object of the second sample computes, as a flat list of numbers."""
    if isinstance(stored, it.Split):
        return [stored.gain, stored.joint.entropy()]
    if isinstance(stored, it.Distribution | it.JointDistribution):
        return [stored.entropy(), *stored.to_frame()["probability"]]
    if not hasattr(stored, "n_features_in_"):
        return []
    if not hasattr(stored, "predict_proba"):
        return stored.get_support(indices=True).tolist()
    rows = visits()[0] if hasattr(stored, "feature_names_in_") else numbers()[0]
    return [*stored.predict_proba(rows[::4]).ravel(), *stored.feature_importances_]


if __name__ == "__main__":
    sample = second_sample()
    path = ROOT / "tests" / "reference" / "037c604_second"
    with path.with_suffix(".pickle").open("xb") as file:
        pickle.dump(sample, file)
    results = {name: figures(stored) for name, stored in sample.items()}
    path.with_suffix(".json").write_text(json.dumps({"results": results}) + "\n")
