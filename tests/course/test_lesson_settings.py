"""A slip in a lesson's settings gets a sentence that lists the choices."""

import ast

import nbformat
import numpy as np
import pytest
from notebook_parts import NOTEBOOKS

import metaembed_utils as mu
from metaembed_utils.coursework.settings import choose, choose_one, weights_of, word_list

SETS = {"minilm": 1, "t5": 2, "cbow": 3}


def test_sources_come_in_the_order_of_the_setting():
    assert list(choose(SETS, ["cbow", "minilm"]).items()) == [("cbow", 3), ("minilm", 1)]
    assert choose(SETS, "t5", at_least=1) == {"t5": 2}


@pytest.mark.parametrize("names", [["t5", "MiniLM"], ["t5"], "t5", ["t5", "t5"], [], "t5, MiniLM"])
def test_unknown_or_too_few_sources_get_the_choices(names):
    with pytest.raises(ValueError, match=r"SOURCES .* minilm, t5, cbow"):
        choose(SETS, names)


def test_a_single_choice_is_called_by_its_settings_name():
    with pytest.raises(ValueError, match=r"TARGET name \['t5'\]\. Choose from minilm, t5, cbow"):
        choose_one(SETS, ["t5"], "TARGET")


def test_a_weight_is_one_unless_given_and_may_outlast_its_source():
    assert weights_of(SETS, {"minilm": 8, "t5": 0}, ["t5", "cbow"]) == {"t5": 0, "cbow": 1}


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"MiniLM": 8}, "WEIGHTS name 'MiniLM'. Choose from minilm, t5, cbow"),
        ([8, 1], "must be a dict"),
        ({"t5": -1}, "from 0 upwards"),
        ({"t5": "8"}, "from 0 upwards"),
        ({"t5": 0, "cbow": 0}, "above 0 to one of t5, cbow"),
    ],
)
def test_weights_that_would_be_ignored_or_mean_nothing_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        weights_of(SETS, weights, ["t5", "cbow"])


@pytest.fixture
def compare_own_texts(monkeypatch):
    """Lesson 11's function for a student's texts, with word vectors for encoders."""
    cells = [cell.source for cell in nbformat.read(NOTEBOOKS / "11_sentence_vectors.ipynb", 4).cells]
    words = [f"w{n}" for n in range(40)]
    rng = np.random.default_rng(0)
    sets = {name: mu.make_vectors(words, rng.normal(size=(40, 8))) for name in "ab"}
    encode = mu.encode_texts
    monkeypatch.setattr(mu, "encode_texts", lambda texts, name, **_: encode(texts, sets[name]))

    names = {}
    for mark in ("import find_spec", "def cka", "def with_control", "def compare_models"):
        [cell] = [cell for cell in cells if mark in cell]
        kinds = (ast.Import, ast.ImportFrom, ast.FunctionDef)
        definitions = [node for node in ast.parse(cell).body if isinstance(node, kinds)]
        exec("\n".join(map(ast.unparse, definitions)), names)
    return lambda texts: names["compare_models"](texts, list(sets))


def test_too_few_texts_are_told_how_many_are_needed(compare_own_texts):
    with pytest.raises(ValueError, match="at least 30 different TEXTS"):
        compare_own_texts(["w1", "w2"] * 20)


def test_a_path_copied_in_jupyterlab_gives_what_a_list_gives(compare_own_texts, tmp_path, monkeypatch):
    texts = [f"w{n}" for n in range(40)]
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks/mine.txt").write_text("\r\n".join([*texts, "", "w1 "]), encoding="utf-8-sig")
    monkeypatch.chdir(tmp_path / "notebooks")
    assert compare_own_texts("notebooks/mine.txt").equals(compare_own_texts(texts))


@pytest.mark.parametrize("typed", ["cello, new york", ["cello", " new york", "cello", ""], "cello,new york,"])
def test_a_list_of_words_may_be_typed_in_any_usual_way(typed):
    assert word_list(typed) == ["cello", "new york"]


def test_one_string_is_never_read_letter_by_letter():
    assert word_list("cello") == ["cello"] and word_list("cello  viola\n") == ["cello", "viola"]
