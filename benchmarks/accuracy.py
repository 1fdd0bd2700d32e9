"""Rankings and trees beside scikit-learn's: ``python -m benchmarks.accuracy [FOLDER]``.

FOLDER holds heart303.csv, vote.csv, soybean.csv, splice.csv and adult.csv from the UCI repository,
with a header, the class last and ``?`` for missing. Without it, only the simulation runs.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

import infotheory as it


def mixed_table(rows, rng):
    """Eight kinds of column, each once weakly useful and three times noise."""
    y = rng.integers(2, size=rows)

    def levels(count, link):
        half = rng.permutation(count).reshape(2, -1)
        side = np.where(rng.random(rows) < 0.25 * link, y, rng.integers(2, size=rows))
        return half[side, rng.integers(count // 2, size=rows)]

    def shifted(link):
        return rng.normal(size=rows) + 0.4 * link * y

    kinds = [
        shifted,
        lambda link: np.exp(2 * shifted(link)),
        lambda link: rng.normal(size=rows) * (1 + 0.4 * link * y),
        lambda link: (50 + 10 * shifted(link)).round().astype(int),
        lambda link: np.maximum(shifted(link), 0),
        *(lambda link, count=count: levels(count, link) for count in (2, 6, 30)),
    ]
    X = pd.DataFrame(dict(enumerate(kind(link) for link in (1, 0, 0, 0) for kind in kinds)))
    return X, y, np.arange(32) < 8, np.arange(32) % 8 >= 5


def rankings():
    print("| Rows | AUC | `mutual_info_classif` | Told which are discrete | Error ratio (≤ 0.5) |")
    print("|---|---|---|---|---|")
    for rows in (300, 1000):
        found = []
        for seed in range(100):
            X, y, useful, discrete = mixed_table(rows, np.random.default_rng(seed))
            scores = [
                it.rank_features(X, y).score.sort_index(),
                mutual_info_classif(X, y, random_state=seed),
                mutual_info_classif(X, y, discrete_features=discrete, random_state=seed),
            ]
            found.append([roc_auc_score(useful, score) for score in scores])
        ours, *theirs = np.mean(found, axis=0)
        ratio = (1 - ours) / (1 - max(theirs))
        print(f"| {rows:,} | {ours:.3f} | {theirs[0]:.3f} | {theirs[1]:.3f} | {ratio:.2f} |")


def trees(folder):
    print('\n| Table | `ccp_alpha="cv"` | scikit-learn, one-hot, defaults |\n|---|---|---|')
    folds, found = StratifiedKFold(5, shuffle=True, random_state=0), []
    for name in ("heart303", "vote", "soybean", "splice", "adult"):
        table = pd.read_csv(folder / f"{name}.csv", na_values="?")
        X, y = table.iloc[:, :-1], table.iloc[:, -1]
        ours = cross_val_score(it.TreeClassifier(ccp_alpha="cv"), X, y, cv=folds).mean()
        plain = DecisionTreeClassifier(random_state=0)
        found.append([ours, cross_val_score(plain, pd.get_dummies(X), y, cv=folds).mean()])
        print("| {} | {:.1%} | {:.1%} |".format(name, *found[-1]))
    print("| Mean (target 88.6%) | {:.1%} | {:.1%} |".format(*np.mean(found, axis=0)))


if __name__ == "__main__":
    rankings()
    for folder in sys.argv[1:]:
        trees(Path(folder))
