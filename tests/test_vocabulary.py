import numpy as np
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
