import dataclasses
import math

import pytest
from support import dataset, reference

import infotheory as it


@pytest.mark.parametrize("name", reference("gain_weka"))
def test_gains_match_weka(name):
    data = dataset(name)
    y = data.iloc[:, -1]
    for column, known in reference("gain_weka")[name].items():
        found = {
            "info_gain": it.information_gain(y, data[column], missing="category"),
            "gain_ratio": it.gain_ratio(y, data[column], missing="category"),
            "symmetric_uncertainty": it.normalized_mutual_information(
                y, data[column], missing="category"
            ),
        }
        assert found == pytest.approx(known, abs=1e-12)


def test_the_class_of_a_joint_is_its_last_variable_or_the_target():
    children = [[5, 0], [1, 3], [0, 9]]
    joint = it.JointDistribution.from_counts(children, names=["split", "y"])
    for gain in (it.gain_ratio, it.gini_gain):
        assert (
            gain(joint) == gain(children=children) == gain(joint.marginal("y", "split"), target="y")
        )
        assert gain(joint, target="split") != gain(joint)


def test_the_check_shows_its_working_and_can_fail():
    check = it.verify_gain(
        list("aabb"), ["left", "left", None, "left"], missing="category", base=math.e
    )
    assert all(text in str(check) for text in ("left", "missing", "nats", "routes agree"))
    broken = dataclasses.replace(check, kl_divergence=check.kl_divergence + 1e-9)
    assert not broken.holds
    assert "DISAGREE" in str(broken)


def test_one_branch_gains_nothing():
    assert it.gain_ratio(children=[[3, 4]]) == it.information_gain(children=[[3, 4], [0, 0]]) == 0
