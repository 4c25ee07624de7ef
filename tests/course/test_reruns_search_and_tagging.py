"""Lessons 05, 06 and 07 with other settings and with a user's own files, and the code that only they use."""

import numpy as np
import pandas as pd
import pytest
from reruns import rerun
from scipy.sparse import csr_array

import metaembed_utils as mu
from metaembed_utils.datasets.bundled import load_wikipedia
from metaembed_utils.datasets.tasks import smaller_task
from metaembed_utils.figures import combining, learning
from metaembed_utils.files.search import SearchTask


def numbered_task(size):
    """Query i has grade 3 for document i, and grade 1 for every other."""
    ids = [f"d{i}" for i in range(size)]
    return SearchTask(
        documents=pd.Series(ids, index=ids),
        clicks=pd.DataFrame({"query": ids, "document": ids}),
        queries=pd.DataFrame({"text": ids, "split": ["dev", "test"] * (size // 2)}),
        grades=csr_array(1 + 2 * np.eye(size)),
    )


def test_a_smaller_task_keeps_only_the_queries_and_clicks_of_its_documents():
    small = smaller_task(numbered_task(40), 10)
    kept = list(small.documents.index)
    assert len(kept) == 10 and list(small.queries["text"]) == list(small.clicks["document"]) == kept
    assert np.array_equal(small.grades.toarray(), 1 + 2 * np.eye(10))


def test_a_task_that_is_too_small_to_score_is_refused():
    with pytest.raises(ValueError, match="Keep more"):
        smaller_task(numbered_task(40), 1)


def test_a_querys_path_names_its_steps_so_far_and_its_documents_place():
    documents = mu.make_vectors(["$a$", "b", "c"], np.eye(3))
    snapshots = {0: np.array([[0.0, 0.6, 0.8]]), 5: np.array([[0.8, 0.6, 0.0]])}
    for step, labels, place in ((0, [], 3), (5, ["5"], 1)):
        texts = learning.query_paths(snapshots, {"q": "$a$"}, documents, step).axes[0].texts
        assert [text.get_text() for text in texts if text.get_text()] == [
            *labels,
            f"$a$\n(result no. {place})",
        ]


def test_cosines_that_are_shifted_and_shrunk_ratings_leave_no_error_in_the_last_panel():
    pairs, ratings = pd.DataFrame({"word1": ["a", "b"], "word2": ["c", "d"]}), np.array([0.0, 1.0])
    figure = learning.three_targets(pairs, ratings, 0.2 * ratings)
    assert [axes.get_title().split()[-1] for axes in figure.axes] == ["0.320", "0.160", "0.000"]


def test_the_tag_map_falls_back_on_the_treebanks_own_tags(capsys):
    vectors = mu.make_vectors(["cat", "runs", "red"], np.eye(3))
    figure = combining.tag_map(vectors, [[("Cat", "N"), ("runs", "V"), ("red", "A")]], ["NNS"], "zzz")
    assert [text.get_text() for text in figure.legends[0].texts] == ["N", "V", "A"]
    assert "lack “zzz”" in capsys.readouterr().out


def search_files(folder, count):
    """Some articles as a user's four tables: a title is clicked, and a description is a judged query."""
    articles = load_wikipedia().query("description != ''").head(count)
    ids = [f"shop/{i}" for i in range(count)]
    tables = {
        "documents.tsv": [ids, articles["text"].str.split().str.join(" ")],
        "clicks.tsv": [articles["title"], ids],
        "queries.tsv": [range(count), articles["description"]],
        "qrels.tsv": [range(count), [0] * count, ids, [1] * count],
    }
    for name, columns in tables.items():
        rows = ["\t".join(map(str, row)) for row in zip(*columns, strict=True)]
        (folder / name).write_text("\n".join(rows), encoding="utf-8")
    return list(tables)


def write_treebank(path, sentences):
    blocks = [
        "".join(f"{i}\t{word}\t_\t{tag}\t_\t_\t_\t_\t_\t_\n" for i, (word, tag) in enumerate(tokens, 1))
        for tokens in sentences
    ]
    path.write_text("\n".join(blocks) + "\n", encoding="utf-8")
    return path.name


def shows(text, *phrases):
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert "RuntimeWarning" not in text


@pytest.mark.slow
def test_05_with_other_views_and_unknown_words(tmp_path):
    settings = {"QUERY": "zzyzx", "EXTRA_VIEWS": "spacy, text", "FOLLOW": ["zzyzx"], "STEPS": 10}
    shows(
        rerun("05", tmp_path, **settings, HIDDEN=16, DOCUMENTS=300),
        "300 documents",
        "FOLLOW does not name three",
        "The row for two towers is empty",
    )


@pytest.mark.slow
@pytest.mark.parametrize("count", [8, 150])
def test_05_with_a_users_files(count, tmp_path):
    shows(rerun("05", tmp_path, SEARCH_FILES=search_files(tmp_path, count)), f"{count} documents", "shop/")


@pytest.mark.slow
def test_06_with_a_users_ratings_and_other_sources(tmp_path):
    pairs = mu.load_benchmark("RG65")[["word1", "word2", "similarity"]]
    pairs.assign(word1=pairs["word1"].str.title()).to_csv(tmp_path / "mine.csv", index=False)
    known = pairs[["word1", "word2"]].isin(mu.load_sources()["cbow"].index_to_key).all(axis=1)
    settings = {"RATINGS_FILE": "mine.csv", "SOURCES": "cbow", "WIDTH": 900, "RATE": 1}
    (tmp_path / "notebooks").mkdir()  # the file is in the folder above the notebook's
    shows(
        rerun("06", tmp_path / "notebooks", **settings, LARGE_BENCHMARK="analogies", shuffle=True),
        f"We use {known.sum()} pairs",
        "we go on with MEN",
    )


@pytest.mark.slow
def test_06_groups_the_pairs_of_a_tiny_benchmark_by_words_seen(tmp_path):
    shows(rerun("06", tmp_path, SOURCES=["spacy"], LARGE_BENCHMARK="RG65"), "neither seen", " items)")


@pytest.mark.slow
def test_07_with_a_users_treebank_and_domain_names(tmp_path):
    masc = mu.load_masc()
    domains = {
        name: write_treebank(tmp_path / f"{i}.conllu", masc["jokes"][i:60:2])
        for i, name in enumerate(["$my$ jokes", "all"])
    }
    treebank = write_treebank(tmp_path / "train.conllu", masc["fiction"][:60])
    text = rerun("07", tmp_path, TREEBANK=treebank, DOMAINS=domains, SOURCES=["t5", "cbow"], WORD="zzyzx")
    shows(text, "60 sentences", "$my$ jokes", "t5 alone", "“zzyzx” is not in the sentence")


@pytest.mark.slow
def test_07_with_a_made_up_language_of_two_tags_and_its_own_vectors(tmp_path):
    rng = np.random.default_rng(0)
    words = [f"wörd{i}" for i in range(80)]
    sentences = [[(words[i], "AB"[i % 2]) for i in rng.integers(80, size=5)] for _ in range(30)]
    rows = rng.normal(size=(80, 6)) + 2 * (np.arange(80) % 2)[:, None]
    mu.save_vectors(mu.make_vectors(words, rows), tmp_path / "mine.txt")
    files = {
        "TREEBANK": write_treebank(tmp_path / "a.conllu", sentences),
        "VECTOR_FILES": {"mine": "mine.txt"},
    }
    shows(rerun("07", tmp_path, **files, SENTENCE="wörd1 wörd2", WORD="wörd2"), "27 sentences", "mine alone")
