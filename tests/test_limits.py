"""Stated limits and safeguards that ordinary input never reaches."""

import numpy as np
import pytest

import infotheory as it


def test_the_default_bins_stop_at_64():
    assert len(it.bin_edges(np.arange(27_000) / 2)) + 1 == 30
    assert len(it.bin_edges(np.arange(400_000) / 2)) + 1 == 64


@pytest.mark.parametrize("excess", [1e-3, -1e-3, 1e-9])
def test_probabilities_may_miss_one_by_rounding_only(excess):
    assert it.Distribution.from_probabilities([0.1] * 10).entropy() == pytest.approx(np.log2(10))
    with pytest.raises(ValueError, match="sum to"):
        it.Distribution.from_probabilities([0.5, 0.5 + excess])


def test_a_name_in_the_caption_of_a_result_stays_text():
    table = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "<b>y</b>": [0, 1, 1, 0]}
    page = it.partial_information(table)._repr_html_()
    assert "&lt;b&gt;y&lt;/b&gt;" in page
    assert "<b>" not in page
