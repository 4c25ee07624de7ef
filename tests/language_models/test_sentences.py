"""The bundled sentence vectors, Banking77, and the real encoders behind both."""

import numpy as np
import pandas as pd
import pytest

import metaembed_utils as mu
from metaembed_utils import multiview as mv
from metaembed_utils.datasets.bundled import bundled_path
from metaembed_utils.datasets.tasks import smaller_task
from metaembed_utils.language_models import encoders


@pytest.fixture(scope="module", params=["dev", "test"])
def split(request):
    return request.param, mu.load_search_vectors(request.param)


def test_each_query_finds_its_own_article_so_rows_match_grades(split):
    _, search = split
    assert set(search.grades.max(axis=1).toarray().ravel()) == {3}
    assert list(search.documents) == list(search.queries) == ["minilm", "e5"]
    for name, documents in search.documents.items():
        assert documents.shape == (len(search.document_texts), 384)
        np.testing.assert_allclose(np.linalg.norm(documents, axis=1), 1, atol=1e-5)
        nearest = (search.queries[name] @ documents.T).argmax(axis=1)
        assert np.mean(nearest == search.grades.argmax(axis=1)) > 0.6


def test_the_vectors_cover_every_query_and_lesson_05s_documents(split):
    name, search = split
    task = mv.load_wikipedia_search()
    assert search.query_texts.equals(task.split(name)[0]["text"])
    assert smaller_task(task, 2500).documents.index.isin(search.document_texts.index).all()
    assert f"{len(search.document_texts):,} of" in bundled_path("README.md").read_text(encoding="utf-8")


def test_an_unknown_split_is_told_the_choices():
    with pytest.raises(ValueError, match='"dev" and "test"'):
        mu.load_search_vectors("train")


@pytest.mark.models
@pytest.mark.parametrize("name", ["minilm", "e5"])
def test_the_real_encoders_give_the_bundled_vectors(name, split):
    _, search = split
    queries = mu.encode_texts(search.query_texts[::100], name)
    documents = mu.encode_texts(search.document_texts[::400], name, role="document")
    assert (queries * search.queries[name][::100]).sum(axis=1).min() > 0.9995
    assert (documents * search.documents[name][::400]).sum(axis=1).min() > 0.9995


def test_banking77_keeps_every_second_training_question_and_encodes_only_what_is_asked(tmp_path, monkeypatch):
    (tmp_path / "banking77").mkdir()
    (tmp_path / "banking77/train.csv").write_text('text,category\n"\none ",a\ntwo,a\nthree,b\n')
    (tmp_path / "banking77/test.csv").write_text("text,category\nfour,b\n")
    monkeypatch.setattr(encoders, "fetch", tmp_path.joinpath)
    monkeypatch.setattr(encoders, "encode_texts", lambda texts, name, cache: (list(texts), cache))
    questions, vectors = mu.load_banking77()
    expected = {"text": ["one", "three", "four"], "intent": list("abb"), "split": ["train", "train", "test"]}
    assert questions.equals(pd.DataFrame(expected))
    assert vectors == dict.fromkeys(["minilm", "e5", "mpnet"], (expected["text"], True))
    assert list(mu.load_banking77("e5")[1]) == ["e5"] and mu.load_banking77([])[1] == {}


@pytest.mark.full_data
def test_banking77_has_its_stated_sizes():
    questions, _ = mu.load_banking77([])
    assert questions["split"].value_counts().to_dict() == {"train": 5002, "test": 3080}
    assert questions["intent"].nunique() == 77


@pytest.mark.full_data
@pytest.mark.models
def test_each_banking77_vector_belongs_to_its_question():
    questions, vectors = mu.load_banking77(["minilm"])
    X, intents = vectors["minilm"], questions["intent"].to_numpy()
    second_nearest = np.argsort(X[::40] @ X.T, axis=1)[:, -2]  # the nearest is the question itself
    assert (intents[second_nearest] == intents[::40]).mean() > 0.75
