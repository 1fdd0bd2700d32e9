"""Thresholds of time in a tree's rules."""

import numpy as np
import pytest

import infotheory as it


@pytest.mark.parametrize(
    ("values", "dtype", "text"),
    [
        (["2022-08-23", "2022-08-24"], "M8[us]", "2022-08-23 12:00"),
        (["2022-08-23", "2022-08-25"], "M8[ns]", "2022-08-24"),
        ([0, 2], "M8[ns]", "1970-01-01 00:00:00.000000001"),
        ([0, 3 * 3600 * 10**9], "m8[ns]", "1:30:00"),
        ([0, 2], "m8[ns]", "1 nanoseconds"),
        ([0, 4], "m8[D]", "2 days, 0:00:00"),
    ],
)
def test_a_rule_has_the_units_that_its_threshold_uses(values, dtype, text):
    tree = it.TreeClassifier().fit({"t": np.array(values, dtype)}, ["a", "b"])
    assert tree.rules().splitlines()[0] == f"t <= {text}: a (1 of 1)"
