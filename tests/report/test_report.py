"""What the HTML report says, and that it holds nothing but its own markup."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import HEART

import infotheory as it

heart = pd.read_csv(HEART)


class Page(HTMLParser):
    """A page's tags and attributes, and the words of each section with | between elements."""

    def __init__(self, text):
        super().__init__()
        self.tags = set()
        self.attributes = []
        self.words = {"header": "|"}
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes
        if tag == "section":
            self.words[dict(attributes)["id"]] = "|"

    def handle_data(self, data):
        self.words[list(self.words)[-1]] += f"{data}|"


def test_the_figures_are_the_library_s(tmp_path):
    table = heart.assign(years=heart.age, patient=[f"p{i}" for i in range(303)])
    text = it.html_report(table, "disease", tmp_path / "r.html", exclude="vessels")
    assert (tmp_path / "r.html").read_text("utf-8") == text
    words = Page(text).words
    for name, score in it.rank_features(table, "disease", exclude="vessels")["score"].items():
        assert f"|{name}|{score:z.4f}|" in words["ranking"]
    rate = (heart.disease[heart.thal == "normal"] == heart.disease.value_counts().idxmin()).mean()
    assert f"|normal|{(heart.thal == 'normal').sum()}|{rate:.1%}|" in words["leading"]
    assert "|age| and |years|100%|" in words["redundancy"]
    assert "|patient|identifier|no label occurs twice|" in words["columns"]
    tree, baseline = re.search(r"\|Accuracy\|(.*?)%\|(.*?)%\|", words["tree"]).groups()
    assert float(tree) > float(baseline) + 10
    assert [part for part in words if "vessels" in words[part]] == ["header"]


def test_amounts_get_weighted_medians_and_a_regression_tree():
    rng = np.random.default_rng(0)
    price = np.concatenate([np.arange(101.0), 1000 + np.arange(101.0)])
    table = {"shop": ["a"] * 101 + ["b"] * 101, "noise": rng.random(202), "price": price}
    assert "|a|101|50|b|101|1,050|" in Page(it.html_report(table, "price")).words["leading"]
    heavy = pl.DataFrame(table | {"w": np.where(price > 75, 1.5, 1)})
    words = Page(it.html_report(heavy, "price", weights="w")).words
    assert "|a|101|56|" in words["leading"]
    assert "|R²|" in words["tree"]


def test_a_pair_that_no_ranking_shows_is_found():
    a, b, c = np.random.default_rng(0).integers(2, size=(3, 400))
    words = Page(it.html_report(np.column_stack([a, b, c, a ^ b]), 3)).words
    assert "No column" in words["leading"]
    assert re.search(r"\|[01]\| and \|[01]\|(0\.9|1\.0)", words["interactions"])


def test_users_text_stays_text_and_nothing_is_loaded():
    names = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "</title>&amp;\u202e"]
    table = pd.DataFrame(dict.fromkeys(names, names * 30))
    page = Page(it.html_report(table, names[2], title=names[0]))
    assert not page.tags & {"script", "img", "link", "iframe", "object"}
    plain = {"class", "style", "title", "id", "lang", "charset", "name", "content", "http-equiv"}
    assert all(name in plain or value.startswith("#") for name, value in page.attributes)
    for part in ("ranking", "leading", "redundancy", "columns"):
        assert f"|{names[0]}|" in page.words[part]
    everything = "".join(page.words.values())
    assert not re.search("url\\(|@import|\u202e", everything)


@pytest.mark.parametrize(
    "table",
    [
        {"x": [1, 2], "y": ["a", "b"]},
        {"x": [1] * 20, "e": [None] * 20, "y": [0] * 20},
        {"x": np.arange(90) // 9 * 1.5, "y": pd.date_range("2024", periods=90)},
        {"x": np.arange(200) % 10, "y": [f"class {i % 10}" for i in range(199)] + [None]},
    ],
    ids=["two rows", "constants", "dates", "ten classes"],
)
def test_odd_tables_get_a_whole_page(table):
    text = it.html_report(table, "y")
    assert {"ranking", "leading", "tree", "columns"} <= set(Page(text).words)
    assert not re.search(r"\bnan\b", text)


def test_a_target_passed_as_values_is_no_feature_too():
    table = heart[["sex", "thal", "disease"]]
    assert it.html_report(table, table["disease"]) == it.html_report(table, "disease")


def test_the_input_is_never_written_over(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(HEART.read_bytes())
    with pytest.raises(ValueError, match="is the input file"):
        it.html_report(path, "disease", path)


def test_a_report_given_a_column_ranks_what_the_others_add():
    table = heart.assign(copy=heart.thal)
    words = Page(it.html_report(table, "disease", given="thal", bins={"age": 3})).words
    ranked = it.rank_features(table, "disease", given="thal", bins={"age": 3})
    assert f"|chest_pain|{ranked.score['chest_pain']:.4f}|" in words["ranking"]
    assert "|copy|0.0000|" in words["ranking"]
    assert "|thal|" not in words["ranking"]
    assert "by itself" not in words["ranking"]
    assert "beyond |thal|" in words["header"]
    assert "|thal| (given)|categorical|" in words["columns"]


def test_what_is_given_may_be_values():
    by_values = it.html_report(heart, "disease", given=heart.sex)
    assert by_values == it.html_report(heart, "disease", given="sex")
