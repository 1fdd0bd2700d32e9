"""What each categorical column tells of heart disease, and one split's gain worked through."""

from pathlib import Path

import pandas as pd

import infotheory as it

heart = pd.read_csv(Path(__file__).with_name("heart.csv"))
columns = [name for name in heart if heart[name].nunique() <= 4 and name != "disease"]
bits = {c: it.mutual_information(heart[c], heart["disease"], missing="category") for c in columns}

print("Mutual information with the disease, in bits")
print(pd.Series(bits).sort_values(ascending=False).round(4).to_string())
print("\nThe gain of splitting on chest_pain")
print(it.verify_gain(heart["disease"], heart["chest_pain"]))
