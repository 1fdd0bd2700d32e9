"""Every way of counting agrees with a Counter."""

from collections import Counter

import numpy as np
import pytest

from infotheory._base import kernels
from infotheory.counts import counting
from infotheory.data.encoding import Coded


def as_counter(codes, counts):
    return dict(zip(map(tuple, codes.T.tolist()), counts.tolist(), strict=True))


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("low", [0, -3, 2**63 - 6, -(2**63)])
def test_a_pair(low):
    x, y = np.random.default_rng(0).integers(6, size=(2, 200))
    found = counting.count_pair(x + low, y[::-1] + low)
    assert as_counter(*found) == Counter(zip(x.tolist(), y[::-1].tolist(), strict=True))


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("ends", [(0, 64), (-(2**63), 2**63 - 1)])
def test_a_wide_pair_gives_no_cells(ends):
    codes, counts = counting.count_pair(np.array(ends), np.array(ends))
    assert (codes.shape, counts.shape) == ((2, 0), (0,))


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("block", [7, 300])
def test_blocks_of_rows(width, block, monkeypatch):
    monkeypatch.setattr(counting, "_NUMPY_BLOCK", block)
    codes = np.random.default_rng(0).integers(5, size=(width, 1000))
    values = codes - 2
    with kernels.compiling("never"):
        found = counting.count([Coded(row, -2, 5) for row in values])
        assert as_counter(*found) == Counter(map(tuple, codes.T.tolist()))
        for low in (-3, -1):
            with pytest.raises(counting.OutOfRange):
                counting.count([Coded(row, low, 5) for row in values])


def test_fractional_weights_round_alike_compiled_or_not(monkeypatch):
    monkeypatch.setattr(counting, "_NUMPY_BLOCK", 64)
    rng = np.random.default_rng(0)
    columns = [Coded(row, 0, 3) for row in rng.integers(3, size=(2, 1000))]
    weights = rng.random(1000)
    with kernels.compiling("never"):
        plain = counting.count_table(columns, weights)
    with kernels.compiling("always"):
        assert plain.tolist() == counting.count_table(columns, weights).tolist()
