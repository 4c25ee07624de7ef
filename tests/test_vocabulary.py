import io

import numpy as np
import pandas as pd
import pytest

import metaembed_utils as mu
from metaembed_utils.vectors.vocabulary import folded_rows


def test_shared_union_and_overlap(toy):
    assert mu.shared_words(toy) == [f"w{i}" for i in range(100, 300)]
    assert mu.union_words(toy) == [f"w{i}" for i in range(400)]
    assert mu.overlap(toy).loc["a"].tolist() == [350, 300, 200]


def test_folding_prefers_lower_case_then_title_case_then_the_first():
    words = ["US", "Us", "us", "NATO", "Nato", "iPhone", "IPHONE", "cat", "Cat"]
    assert {word: words[row] for word, row in folded_rows(words).items()} == {
        "us": "us",
        "nato": "Nato",
        "iphone": "iPhone",
        "cat": "cat",
    }


def test_make_vectors_refuses_repeats_and_wrong_shapes():
    with pytest.raises(ValueError, match="'a' appears more than once"):
        mu.make_vectors(["a", "b", "a"], np.ones((3, 2)))
    with pytest.raises(ValueError, match="one row per word"):
        mu.make_vectors(["a"], np.ones((3, 2)))


def test_neighbours_equal_gensim_and_leave_unknown_words_empty(toy):
    table = mu.neighbours(toy, "w10", 4)
    assert list(table["a"]) == [word for word, _ in toy["a"].most_similar("w10", topn=4)]
    assert list(table["b"]) == [""] * 4


def test_words_stay_text_in_plots_and_tables():
    words = ["<s>", "$x$", r"$\nosuch{$", "=1+1", "_x"]  # the third would raise if read as a formula
    table = pd.DataFrame(np.arange(25.0).reshape(5, 5), index=words, columns=words)
    spans = pd.DataFrame({"score": 1, "low": 0, "high": 2}, index=words)
    for figure in (
        mu.plots.lines(table.reset_index(drop=True), words[2], "x", "y"),
        mu.plots.bars(table["_x"], "t", "x"),
        mu.plots.heatmap(table, "t", "x"),
        mu.plots.scatter(table, "t", "x", "y"),
        mu.plots.intervals(spans, "t", "x"),
    ):
        figure.savefig(io.BytesIO())
        assert set(words) <= {text.get_text() for text in figure.findobj(lambda o: hasattr(o, "get_text"))}
    mu.plots.use_course_style()
    assert "&lt;s&gt;" in table._repr_html_() and "mathjax_ignore" in table._repr_html_()
