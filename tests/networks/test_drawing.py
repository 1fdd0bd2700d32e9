"""The plot of directed graphs."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import FancyArrowPatch
from structures import random_network

import infotheory as it
from infotheory.plot.layers import lay_out


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def frame(arcs):
    arcs = pd.DataFrame(sorted(arcs), columns=["parent", "child"])
    return arcs.assign(information=np.linspace(1, 0.1, len(arcs)), directed=True)


@pytest.mark.parametrize(
    "arcs",
    [
        random_network(50, 1, 2, seed=0)[1],
        {("hub", f"a rather long name {i}") for i in range(49)},
        {(i, (i + 1) % 50) for i in range(50)},
    ],
    ids=["random", "star", "cycle"],
)
def test_fifty_nodes_are_legible(arcs):
    ax = it.plot.directed_network(frame(arcs))
    ax.figure.canvas.draw()
    assert len(ax.texts) == len(set().union(*arcs))
    assert sum(isinstance(patch, FancyArrowPatch) for patch in ax.patches) == len(arcs)
    assert min(text.get_size() for text in ax.texts) >= 7
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_arcs_run_down_one_layer_at_a_time():
    arcs = [(0, 1), (1, 2), (0, 2), (2, 3), (0, 3), (4, 3)]
    layout = lay_out([10] * 5, arcs, room=100, lane=2)
    for arc, route in zip(arcs, layout.routes, strict=True):
        assert (route[0], route[-1]) == arc
        assert (np.diff(layout.layer[route]) == 1).all()


def test_links_show_their_lags_and_names_stay_text():
    links = pd.DataFrame({"source": "$a$", "target": "b", "lag": [3, 1], "transfer_entropy": 0.1})
    ax = it.plot.directed_network(links)
    assert {text.get_text() for text in ax.texts} == {r"\$a\$", "b", "1,3"}


def test_no_arcs_and_too_many_are_said():
    assert "No arcs" in it.plot.directed_network(frame([])).get_title()
    pairs = {(i, -i) for i in range(1, 101)}
    assert "Showing 30 of 100 arcs" in it.plot.directed_network(frame(pairs)).get_title()
    with pytest.raises(ValueError, match="pass the result of bayesian_network"):
        it.plot.directed_network(pd.DataFrame({"first": [1]}))
