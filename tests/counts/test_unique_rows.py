"""Many columns whose rows never repeat together: the refusal, and each of its remedies."""

import numpy as np
import pytest

import infotheory as it

#: Twelve columns of two bits. One copies another, and one is the sum of two others.
TABLE = np.random.default_rng(0).integers(4, size=(2000, 12))
TABLE[:, 1] = TABLE[:, 0]
TABLE[:, 2] = (TABLE[:, 3] + TABLE[:, 4]) % 4

MEASURES = [
    (it.entropy, 20),
    (it.total_correlation, 4),
    (it.dual_total_correlation, 6),
    (it.o_information, -2),
]


@pytest.mark.parametrize(("measure", "truth"), MEASURES)
def test_rows_that_never_repeat_are_refused_with_remedies_that_work(measure, truth):
    with pytest.raises(ValueError, match=r'unique on the 12 columns.*estimator="auto"'):
        measure(TABLE)
    assert measure(TABLE, estimator="auto") == pytest.approx(truth, abs=0.2)
    assert np.isfinite(measure(TABLE[:, :5]))
    assert np.isfinite(measure(TABLE, categorical=True))


def test_entropy_of_many_labels_goes_beyond_what_the_rows_could_show():
    letters = np.random.default_rng(1).choice(list("acgt"), size=(500, 25))
    assert it.entropy(letters, estimator="auto") == pytest.approx(50, abs=1)


@pytest.mark.parametrize("measure", [it.independence_test, it.mutual_information_interval])
def test_no_estimator_is_advised_where_none_would_help(measure):
    with pytest.raises(ValueError, match="rows are unique") as refusal:
        measure(TABLE[:, 0], TABLE[:, 1:])
    assert "estimator" not in str(refusal.value)


def test_a_truth_table_is_not_refused():
    bits = np.indices([2] * 8).reshape(8, -1).T
    assert it.total_correlation(bits) == pytest.approx(0)
    assert it.entropy(bits, estimator="auto") == pytest.approx(8, abs=0.1)


def test_some_copied_rows_do_not_hide_that_the_rest_are_unique():
    with_copies = np.vstack([TABLE, TABLE[:300]])
    assert it.entropy(with_copies, estimator="auto") == pytest.approx(20, abs=0.5)
