import math

import numpy as np
import pytest

from infotheory.estimators.auto import auto_information
from infotheory.estimators.sample import Sample

HALF_BIT = math.log(2) / 2


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_a_monotone_pair_takes_the_copula():
    x, noise = normal(2, 2000)
    value, method = auto_information(Sample([x]), Sample([np.exp(x + noise)]))
    assert value == pytest.approx(HALF_BIT, abs=0.04)
    assert method == "Gaussian copula"


def test_a_folded_column_is_found_among_noise_and_the_answer_repeats():
    x, y = normal(2, 6, 2000)
    y[1] += x[4]
    x[4] = np.where(abs(x[4]) < 1.5, -x[4], x[4])  # one to one, but hardly correlated
    estimate = auto_information(Sample(x), Sample(y))
    assert estimate.value == pytest.approx(HALF_BIT, abs=0.07)
    assert auto_information(Sample(x), Sample(y), n_jobs=1) == estimate


def test_independent_columns_share_nothing():
    x, y = normal(2, 10, 2000)
    assert auto_information(Sample(x), Sample(y**3)).value == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("width", [1, 6])
def test_a_nonlinear_confounder_is_screened_off(width):
    a, b, *z = normal(2 + width, 2000)
    shared = z[0] ** 2
    x = Sample([shared + a])
    assert auto_information(x, Sample([shared + b]), Sample(z)).value < 0.03
    linked = auto_information(x, Sample([shared + a + b]), Sample(z))
    assert linked.value == pytest.approx(HALF_BIT, abs=0.07)


def test_labels_on_either_side_and_as_the_condition():
    x, noise, coin = normal(3, 2000)
    heads = (coin > 0).astype(int)
    sign = Sample(labels=[heads])
    assert auto_information(Sample([coin, x]), sign).value == pytest.approx(math.log(2), abs=0.04)
    assert auto_information(sign, sign).value == pytest.approx(math.log(2), abs=0.01)
    flipped = Sample([np.where(heads, x, -x) + noise])
    assert auto_information(Sample([x]), flipped, sign).value == pytest.approx(HALF_BIT, abs=0.06)


def test_constants_and_too_few_rows():
    x, y = normal(2, 50)
    assert auto_information(Sample([x]), Sample([0 * y])).value == 0
    with pytest.raises(ValueError, match="at least 12"):
        auto_information(Sample([x[:5]]), Sample([y[:5]]))
