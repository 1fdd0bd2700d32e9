"""What the plots draw, and that their labels stay apart, whole and literal."""

import functools
import itertools
import math
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.cbook import is_math_text
from matplotlib.text import Text
from support import HEART, exact_entropy, plain_entropy, plain_information

import infotheory as it
from infotheory import plot
from infotheory._base.display import percent

heart = pd.read_csv(HEART).dropna()
X, y = heart.drop(columns="disease"), heart["disease"]
rng = np.random.default_rng(0)
NAMES = [f"_$5 to $9 WHOLESALE price of a very long name {i}" for i in range(200)]
LEVELS = pd.Series(rng.choice(NAMES[:40], 900), name=NAMES[0])
CLASSES = pd.Series(
    [NAMES[(NAMES.index(level) + rng.integers(3)) % 19] for level in LEVELS], name=NAMES[1]
)
SCORES = np.sort(rng.exponential(0.05, 200))[::-1]
RANKS = pd.DataFrame(
    {"score": SCORES - 0.01, "mutual_information": SCORES, "qvalue": np.linspace(0, 2, 200) / 2},
    NAMES,
)
PAIRS = pd.DataFrame({"first": [NAMES[i // 3] for i in range(199)], "second": NAMES[1:]})
NOISE = rng.random((200, 200)) ** 9


def joint_of(*columns):
    return it.JointDistribution.from_samples(pd.concat(columns, axis=1))


@functools.cache
def fitted(kind):
    if kind == "deep":
        return it.TreeClassifier().fit(np.arange(2001.0)[:, None], np.arange(2001) % 2)
    if kind == "multiway":
        return it.TreeClassifier(categorical_split="multiway").fit(LEVELS.to_frame(), CLASSES)
    return it.TreeClassifier(ccp_alpha={"full": 0, "small": 0.04, "cv": "cv"}[kind]).fit(X, y)


AWKWARD = {
    "entropy": lambda ax: plot.entropy_curve(range(2, 21), ax=ax),
    "gain": lambda ax: plot.gain_curve(X["age"].rename(NAMES[0]) * 1e4, y, ax=ax),
    "dates": lambda ax: plot.gain_curve(pd.to_datetime(X["age"], unit="D"), y, ax=ax),
    "pruning": lambda ax: plot.pruning_curve(fitted("cv"), ax=ax),
    "split": lambda ax: plot.split(CLASSES, LEVELS, ax=ax),
    "full tree": lambda ax: plot.tree(fitted("full"), ax=ax),
    "deep tree": lambda ax: plot.tree(fitted("deep"), ax=ax),
    "multiway": lambda ax: plot.tree(fitted("multiway"), ax=ax),
    "joint": lambda ax: plot.joint(joint_of(LEVELS, CLASSES), ax=ax),
    "diagram": lambda ax: plot.information_diagram(
        joint_of(LEVELS, CLASSES, LEVELS.str[-1].rename(NAMES[2])), ax=ax
    ),
    "ranking": lambda ax: plot.ranking(RANKS, ax=ax),
    "interactions": lambda ax: plot.interactions(PAIRS.assign(synergy=SCORES[1:]), ax=ax),
    "matrix": lambda ax: plot.matrix(pd.DataFrame(NOISE + NOISE.T, NAMES, NAMES), ax=ax),
    "network": lambda ax: plot.network(PAIRS.assign(mutual_information=SCORES[1:]), ax=ax),
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def texts(ax):
    return [text.get_text() for text in ax.texts]


@pytest.mark.parametrize("small", [False, True], ids=["new", "small"])
@pytest.mark.parametrize("name", AWKWARD)
def test_labels_are_apart_whole_and_literal(name, small, monkeypatch):
    given = plt.subplots(figsize=(3, 2.4))[1] if small else None
    ax, drawn = AWKWARD[name](given), {}
    assert given in (None, ax)

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            drawn[text] = text.get_window_extent(renderer).padded(-0.5)

    monkeypatch.setattr(Text, "draw", record)
    ax.figure.draw_without_rendering()
    assert len(drawn) > 4
    for text, box in drawn.items():
        assert all(ax.figure.bbox.contains(*corner) for corner in box.corners()), text
        assert not any(map(is_math_text, text.get_text().splitlines())), text
    assert not [(a, b) for a, b in itertools.combinations(drawn, 2) if drawn[a].overlaps(drawn[b])]
    if name not in ("gain", "dates", "pruning", "diagram"):
        assert "Showing" in ax.get_title()


def test_entropy_curves_hold_the_entropy_and_peak_at_log_k():
    for line, k in zip(plot.entropy_curve([2, 6]).lines, [2, 6], strict=True):
        p, h = line.get_xydata()[40]
        assert h == pytest.approx(float(exact_entropy([p] + [(1 - p) / (k - 1)] * (k - 1))))
        assert line.get_ydata().max() == pytest.approx(math.log2(k))


@pytest.mark.parametrize("gaps", [False, True])
def test_gain_curve_matches_each_split_worked_alone(gaps):
    x, classes = X["age"].mask(gaps & (X["cholesterol"] > 300)), X["chest_pain"]
    curve, _, mark = plot.gain_curve(x, classes).lines
    assert len(curve.get_xdata()) == x.nunique() - 1
    for cut, gain in curve.get_xydata():
        sides = plain_information(x <= cut, classes), plain_information(x > cut, classes)
        assert gain == pytest.approx(max(sides), abs=1e-12)
    best = it.best_split(x, classes)
    assert mark.get_xydata().tolist() == [[best.threshold, best.gain]]


def test_gain_curve_says_when_missingness_is_the_best_split():
    assert "x is missing" in plot.gain_curve([1, 2, None, None], [0, 0, 1, 1]).get_title()


def test_split_takes_rows_counts_a_joint_or_a_best_split():
    table = [[98, 34], [20, 70]]
    branch, label = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], np.ravel(table), axis=1)
    for ax in (
        plot.split(label, branch),
        plot.split(children=table),
        plot.split(it.JointDistribution.from_counts(table)),
        plot.split(it.best_split(branch, label)),
    ):
        assert ax.get_title().endswith("0.1979 bits")
        assert {"118 | 104", "98 | 34", "20 | 70", "H = 0.7642"} <= set(texts(ax))


def test_a_legend_keeps_underscores_and_dollars():
    legend = plot.split(["_a", "$1-$2"], [0, 1]).get_legend()
    assert [text.get_text() for text in legend.get_texts()] == [r"\$1-\$2", "_a"]


def test_tree_shows_every_count_and_gain():
    tree = fitted("small")
    shown = texts(plot.tree(tree))
    splits = tree.nodes_.dropna(subset="feature")
    assert [t for t in shown if t.startswith("gain")] == [f"gain {g:.3f}" for g in splits["gain"]]
    assert [t for t in shown if "|" in t] == [f"{a:.0f} | {b:.0f}" for a, b in tree.model_.counts]
    assert f"3 of {len(tree.nodes_)} nodes" in plot.tree(tree, max_depth=1).get_title()


def test_pruning_curve_marks_the_fitted_tree():
    tree = fitted("cv")
    curve, _, mark = plot.pruning_curve(tree).lines
    assert curve.get_ydata() == pytest.approx(tree.pruning_curve_["log_loss"].to_numpy())
    assert mark.get_xydata().tolist() == [[tree.get_n_leaves(), curve.get_ydata().min()]]


def test_joint_shows_cells_and_marginals():
    ax = plot.joint(it.JointDistribution.from_counts([[1, 2, 3], [4, 0, 10]]))
    assert ax.images[0].get_array().tolist() == [[0.05, 0.1, 0.15], [0.2, 0, 0.5]]
    assert texts(ax)[6:] == ["0.300", "0.700", "0.250", "0.100", "0.650"]
    assert ax.patches[0].get_width() / ax.patches[1].get_width() == pytest.approx(3 / 7)


def test_information_diagram_regions():
    a, b, c = X["thal"], X["sex"], y
    regions = dict(map(str.split, texts(plot.information_diagram(joint_of(a, b, c)))))
    expected = {
        "H(Y|X,Z)": plain_entropy(a, b, c) - plain_entropy(a, c),
        "I(X;Z|Y)": plain_information(a, c, b),
        "I(X;Y;Z)": plain_information(a, b) - plain_information(a, b, c),
    }
    assert {name: float(regions[name]) for name in expected} == pytest.approx(expected, abs=5e-4)


def test_ranking_shows_scores_plugin_values_and_doubt():
    frame = RANKS.copy()
    frame.attrs["unit"] = "nats"
    ax = plot.ranking(frame, top=12)
    scores, plugin = ax.containers
    assert scores.datavalues == pytest.approx(SCORES[:12] - 0.01)
    assert plugin.datavalues == pytest.approx(SCORES[:12])
    assert [bool(bar.get_hatch()) for bar in scores] == [False] * 10 + [True] * 2
    assert ax.get_xlabel() == "Score (nats)"
    assert len(plot.ranking(frame[["score"]]).containers) == 1


def test_interactions_name_their_pairs():
    ax = plot.interactions(pd.DataFrame({"first": ["a"], "second": [2], "synergy": [0.5]}))
    assert (ax.get_yticklabels()[0].get_text(), ax.patches[0].get_width()) == ("a × 2", 0.5)


def test_matrix_clusters_and_scales_without_the_diagonal():
    values = [[9, 0, 0.5, 0], [0, 9, 0, 0.4], [0.5, 0, 9, 0], [0, 0.4, 0, 9]]
    frame = pd.DataFrame(values, list("abcd"), list("abcd"))
    ax = plot.matrix(frame)
    order = [label.get_text() for label in ax.get_yticklabels()]
    assert set(order[:2]) in ({"a", "c"}, {"b", "d"})
    assert ax.images[0].get_clim() == (0, 0.5)
    assert np.array_equal(ax.images[0].get_array().filled(9), frame.loc[order, order])


def test_network_joins_the_right_columns():
    edges = pd.DataFrame({"first": [*"abb"], "second": [*"bcd"], "mutual_information": [1, 3, 2]})
    ax = plot.network(edges)
    names = {tuple(dot.get_xydata()[0]): t for dot, t in zip(ax.lines, texts(ax), strict=True)}
    widest = sorted(ax.patches, key=lambda patch: -patch.get_linewidth())
    ends = ["".join(names[tuple(end)] for end in p.get_path().vertices[::2]) for p in widest]
    assert ends == ["bc", "bd", "ab"]


def test_empty_results_say_so():
    assert "No edges" in plot.network(PAIRS.assign(mutual_information=0.0)[:0]).get_title()
    assert plot.interactions(PAIRS.assign(synergy=0.0)[:0]).get_title() == "No pairs"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: plot.entropy_curve(1), ValueError, "classes is 1"),
        (lambda: plot.entropy_curve([]), ValueError, "classes is empty"),
        (lambda: plot.entropy_curve(ax=3), TypeError, "ax is of type int"),
        (lambda: plot.gain_curve(X["thal"], y), TypeError, "x holds categories"),
        (lambda: plot.gain_curve([1, 1], [0, 1]), ValueError, "one value only"),
        (lambda: plot.split(children=[[1, 2], [3, 4]], parent=[3, 7]), ValueError, "branch sizes"),
        (lambda: plot.tree(it.TreeClassifier()), ValueError, "not fitted"),
        (lambda: plot.tree(X), TypeError, "fitted TreeClassifier"),
        (lambda: plot.tree(fitted("small"), max_depth=-1), ValueError, "max_depth"),
        (lambda: plot.pruning_curve(fitted("small")), ValueError, 'ccp_alpha="cv"'),
        (lambda: plot.joint([[1, 2]]), TypeError, "JointDistribution"),
        (lambda: plot.joint(joint_of(y, X["sex"], X["thal"])), ValueError, "marginal"),
        (lambda: plot.ranking(X), ValueError, "no column 'score'"),
        (lambda: plot.ranking(RANKS, top=0), ValueError, "top is 0"),
        (lambda: plot.matrix(X), ValueError, "same labels"),
        (lambda: plot.network([]), TypeError, "edges is of type list"),
    ],
)
def test_bad_input_is_refused_before_a_figure_opens(call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert not plt.get_fignums()


def test_importing_plots_leaves_scikit_learn_out():
    code = "import sys, infotheory.plot; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_label_loses_whole_words_and_keeps_its_end():
    names = [f"average monthly balance over the last twelve months in account {i}" for i in (1, 2)]
    names.append("NumberOfTimesThirtyToFiftyNineDaysPastDueNotWorseInTheLastTwoYears")
    ax = plot.ranking(pd.DataFrame({"score": [3, 2, 1]}, names))
    for name, label in zip(names, ax.get_yticklabels(), strict=True):
        head, tail = label.get_text().split("…")
        assert name.startswith(head)
        assert name[len(head)] == " " or name[len(head)].isupper()
        assert tail in ("1", "2", "Years")


def test_a_long_list_on_a_branch_shows_whole_labels_and_counts_the_rest():
    jobs = [f"Machine-op-{number}" for number in range(10, 20)]
    frame = pd.DataFrame({"job": [*jobs, "Clerk"] * 10})
    shown = texts(plot.tree(it.TreeClassifier().fit(frame, frame["job"] == "Clerk")))
    *whole, rest = next(text for text in shown if "more" in text).replace("\n", " ").split(", ")
    assert set(whole) < set(jobs)
    assert rest == f"+{len(jobs) - len(whole)} more"


def test_weights_in_boxes_are_rounded():
    shown = texts(plot.split(children=[[1234.5678, 2.34567], [0.5, 23_456_789.1]]))
    assert {"1,235 | 2.35", "0.5 | 23.5M"} <= set(shown)


@pytest.mark.parametrize(
    ("share", "text"),
    [(519 / 521, "99.6%"), (2 / 521, "0.4%"), (1, "100%"), (0, "0%"), (1 - 1e-9, ">99.999%")],
)
def test_only_all_is_100_percent(share, text):
    assert percent(share) == text


def test_a_copied_column_does_not_set_the_colour_scale():
    plain = plot.matrix(it.mutual_information_matrix(heart)).images[0]
    copied = it.mutual_information_matrix(heart.assign(years=heart["age"]))
    image = plot.matrix(copied).images[0]
    assert image.get_clim() == pytest.approx(plain.get_clim())
    assert (plain.colorbar.extend, image.colorbar.extend) == ("neither", "max")


@pytest.mark.parametrize(("estimator", "is_shown"), [("chance", True), ("copula", False)])
def test_a_ranking_shows_the_plugin_value_only_beside_a_corrected_score(estimator, is_shown):
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    ranked = it.rank_features({"x": x, "noise": noise, "y": x + noise}, "y", estimator=estimator)
    assert len(it.plot.ranking(ranked).patches) == (4 if is_shown else 2)


def test_a_tiny_q_value_leaves_a_significant_one_dark():
    qvalues = pd.DataFrame([[np.nan, 0, 1e-4], [0, np.nan, 0.5], [1e-4, 0.5, np.nan]])
    qvalues.attrs["unit"] = "qvalue"
    [image] = plot.matrix(qvalues).images
    shades = np.unique(image.norm(image.get_array()).compressed())
    np.testing.assert_allclose(shades, [np.log10(2) / 6, 4 / 6, 1])


def test_a_mean_is_not_written_as_a_part_of_the_rows():
    tree = it.TreeRegressor().fit({"x": [0, 0, 1, 1]}, [100.0, 100.0, 300.0, 300.0])
    assert {"200, n=4", "n=2"} <= set(texts(plot.tree(tree)))
