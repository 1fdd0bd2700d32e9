"""The atoms of up to four sources."""

import itertools
import re

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from support import reference

import infotheory as it

J = it.JointDistribution
CASES = {case["id"]: case for case in reference("distributions")}


def random_joint(seed, variables):
    counts = np.random.default_rng(seed).poisson(1.5, [2] * (variables - 1) + [3])
    counts.flat[0] += 1
    return J.from_counts(counts)


def collections(label):
    return [set(map(int, group.split(","))) for group in re.findall(r"{(.*?)}", label)]


@pytest.mark.parametrize(
    ("case", "method"), [("pid3-sum", "williams-beer"), ("pid3-mmi", "mmi"), ("pid-sx", "sx")]
)
def test_the_reference_atoms(case, method):
    parts = it.partial_information(J.from_counts(CASES[case]["input"]["counts"]), method=method)
    assert parts.atoms.to_dict() == pytest.approx(CASES[case]["value"], abs=1e-12)
    assert parts.unique[1] == parts.atoms["{1}"]
    assert (parts.redundancy, parts.synergy) == (parts.atoms.iloc[0], parts.atoms.iloc[-1])


@pytest.mark.parametrize("method", ["williams-beer", "mmi", "sx"])
@pytest.mark.parametrize(("sources", "size"), [(2, 4), (3, 18), (4, 166)])
@settings(max_examples=4, deadline=None)
@given(seed=st.integers(0, 2**32), is_conditional=st.booleans())
def test_atoms_sum_to_the_information_of_every_set(method, sources, size, seed, is_conditional):
    joint = random_joint(seed, sources + 2)
    condition = sources if is_conditional else None
    parts = it.partial_information(joint, sources=[*range(sources)], given=condition, method=method)
    atoms = parts.atoms
    assert len(atoms) == size
    for count in range(1, sources + 1):
        for chosen in map(set, itertools.combinations(range(sources), count)):
            below = [any(each <= chosen for each in collections(label)) for label in atoms.index]
            expected = joint.mutual_information(chosen, sources + 1, given=condition)
            assert atoms[below].sum() == pytest.approx(expected, abs=1e-12)
    assert parts.total == pytest.approx(expected, abs=1e-12)


def test_shared_exclusion_meets_its_definition_for_three_sources():
    joint = random_joint(0, 4)
    cells = np.array(joint.outcomes)
    p = joint.probabilities
    expected = 0
    for cell, mass in zip(cells, p, strict=True):
        either = (cells[:, :3] == cell[:3]).any(axis=1)
        same_target = cells[:, 3] == cell[3]
        expected += mass * np.log2(
            p[either & same_target].sum() / p[either].sum() / (p @ same_target)
        )
    assert it.partial_information(joint, method="sx").redundancy == pytest.approx(expected)


def test_parity_is_all_synergy():
    rows = [(*bits, sum(bits) % 2) for bits in itertools.product((0, 1), repeat=4)]
    atoms = it.partial_information(J.from_samples(rows, names=list("abcdt"))).atoms
    assert atoms[atoms != 0].to_dict() == {"{a,b,c,d}": pytest.approx(1)}


def test_grouped_and_repeated_sources_have_labels_of_their_own():
    joint = random_joint(0, 4)
    assert "{0+1}{2}" in it.partial_information(joint, sources=[[0, 1], 2]).atoms
    assert len(it.partial_information(joint, sources=[0, 0]).atoms) == 4
