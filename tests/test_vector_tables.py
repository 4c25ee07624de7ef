"""Vectors saved as tables, by pandas, R or a spreadsheet."""

import csv

import numpy as np
import pandas as pd
import pytest

import metaembed_utils as mu

WORDS = ["the", "nan", "12", '"', ",", "new york", "a;b", '5"']
TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 5)).round(3), index=WORDS)


@pytest.fixture
def load(tmp_path):
    def run(text, **options):
        (tmp_path / "v.csv").write_text(text, encoding="utf-8")
        loaded = mu.load_vectors(tmp_path / "v.csv", **options)
        return loaded.index_to_key, np.float64(loaded.vectors).round(3).tolist()

    return run


RIGHT = (WORDS, TABLE.to_numpy().tolist())
SHAPES = {
    "words as the index": (TABLE, {}),
    "a named index": (TABLE.rename_axis("Wort"), {}),
    "named columns": (TABLE.add_prefix("dim_").rename_axis("word"), {}),
    "no header": (TABLE, {"header": False}),
    "no corner, as from R": (TABLE.add_prefix("V"), {"index_label": False}),
    "row numbers": (TABLE.reset_index(names="word"), {}),
    "row numbers and no header": (TABLE.reset_index(names="word"), {"header": False}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), ("\t", "."), (";", ","), (" ", ".")])
def test_every_way_that_pandas_saves_vectors(load, shape, quoting, sep, decimal):
    table, options = SHAPES[shape]
    if (quoting, sep) == (csv.QUOTE_ALL, " "):
        quoting = csv.QUOTE_NONNUMERIC
    text = table.to_csv(sep=sep, decimal=decimal, quoting=quoting, **options)
    assert load(text) == RIGHT
    assert load(text, limit=2) == (RIGHT[0][:2], RIGHT[1][:2])


@pytest.mark.parametrize("sep", [",", "\t", " "])
@pytest.mark.parametrize("header", [True, False])
def test_a_matrix_with_no_words_does_not_lose_its_first_column(load, sep, header):
    with pytest.raises(ValueError, match="has no words"):
        load(TABLE.to_csv(sep=sep, index=False, header=header))


def test_ids_may_be_words(load):
    assert load("17 0.5 1.5\n4 2.5 3.5\n") == (["17", "4"], [[0.5, 1.5], [2.5, 3.5]])
    with pytest.warns(UserWarning, match="row numbers stand for them"):
        load(TABLE.reset_index(drop=True).to_csv())


def test_the_user_names_the_column_of_words_where_there_are_two_of_text(load):
    text = TABLE.set_index(pd.Index(["NOUN"] * 8), append=True).swaplevel().to_csv(header=False)
    with pytest.raises(ValueError, match=r"2 columns before its numbers.*word_column="):
        load(text)
    assert load(text, word_column=1) == RIGHT


def test_the_user_says_whether_a_doubtful_first_row_is_a_header(load):
    text = "Wort,1,2\ncat,0.5,1.5\n"
    with pytest.warns(UserWarning, match="header=True"):
        assert load(text)[0] == ["Wort", "cat"]
    assert load(text, header=True)[0] == ["cat"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "words", [['"', "a"], ['""', '"a"'], ['"a"', "b"], ['"a', 'b"'], ["word", "0"], ["1,000", "a,b"]]
)
def test_glove_rows_are_not_mistaken_for_a_table(load, words):
    assert load(f"{words[0]} 0.5 1.5\n{words[1]} 2.5 3.5\n") == (words, [[0.5, 1.5], [2.5, 3.5]])
