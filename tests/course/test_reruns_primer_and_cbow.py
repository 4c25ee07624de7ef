"""The primer and lesson 01, with other settings and with a user's own files."""

import pytest
from nbclient.exceptions import CellExecutionError
from reruns import rerun

from metaembed_utils.datasets.bundled import load_wikipedia

pytestmark = pytest.mark.slow


def shows(text, *phrases):
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "RuntimeWarning" not in text


def test_the_primer_with_an_unknown_word_and_its_experiments(tmp_path):
    text = rerun("primer", tmp_path, WORD=" Zzyzx", WINDOW=3, WIDTH=2, my_window=21, my_width=2)
    shows(text, "“zzyzx” is not in the vocabulary, so we go on with “painter”")


def test_01_with_other_words_and_sizes(tmp_path):
    groups = {"water": ["river", "lake", "Sea", "zzyzx"], "kin": "father, son"}
    sizes = {"WINDOW": 3, "WIDTH": 16, "DOCUMENTS": 300}
    text = rerun("01", tmp_path, WORD="Zzyzx", GROUPS=groups, **sizes, my_share=0, my_query="paintre")
    shows(text, "300 documents", "words: zzyzx\n", "we go on with “river”")


def test_01_with_a_users_eight_documents(tmp_path):
    """A title is clicked, and a description is a judged query."""
    articles = load_wikipedia().query("description != ''").head(8)
    ids = [f"shop/{i}" for i in range(8)]
    tables = {
        "documents.tsv": [ids, articles["text"].str.split().str.join(" ")],
        "clicks.tsv": [articles["title"], ids],
        "queries.tsv": [range(8), articles["description"]],
        "qrels.tsv": [range(8), [0] * 8, ids, [1] * 8],
    }
    for name, columns in tables.items():
        rows = ["\t".join(map(str, row)) for row in zip(*columns, strict=True)]
        (tmp_path / name).write_text("\n".join(rows), encoding="utf-8")
    shows(rerun("01", tmp_path, SEARCH_FILES=list(tables)), "8 documents", "shop/")


@pytest.mark.parametrize("lesson", ["primer", "01"])
def test_a_window_with_no_centre_is_refused_in_a_sentence(lesson, tmp_path):
    with pytest.raises(CellExecutionError, match=r"ValueError.*: WINDOW must be an odd number"):
        rerun(lesson, tmp_path, WINDOW=4)
