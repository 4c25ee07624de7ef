"""Search tasks, NDCG, and the rankers on a synthetic task."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import ndcg_score

import metaembed_utils as mu
from metaembed_utils import multiview as mv
from metaembed_utils.multiview import views as views_module
from metaembed_utils.multiview.baselines import _regression_weights
from metaembed_utils.multiview.examples import Examples
from metaembed_utils.multiview.inputs import ViewInputs


@pytest.mark.parametrize("gain", ["exponential", "linear"])
def test_ndcg_equals_scikit_learn_with_ties(gain):
    rng = np.random.default_rng(0)
    scores, grades = rng.integers(4, size=(50, 12)).astype(float), rng.integers(4, size=(50, 12))
    grades[0] = 0
    gains = 2**grades - 1 if gain == "exponential" else grades
    table = mv.ndcg(scores, grades, at=(1, 5, 20), gain=gain)
    for k in (1, 5, 20):
        np.testing.assert_allclose(
            table[f"@{k}"], [ndcg_score([g], [s], k=k) for g, s in zip(gains, scores, strict=True)]
        )


def test_ndcg_does_not_profit_from_ties():
    assert mv.ndcg(np.zeros((2, 4)), np.array([[1, 0, 0, 0], [0, 0, 0, 1]]))["@1"].tolist() == [0.25, 0.25]


def write_task(folder):
    """Synthetic: 40 documents, each with three words of its own among common ones."""
    rng = np.random.default_rng(0)
    own = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (120, 6))]
    files = {
        "documents": [f"d{i}\tthe {own[3 * i]} of {own[3 * i + 1]} and {own[3 * i + 2]}" for i in range(40)],
        "clicks": [
            "query\tdocument",
            *(f"{own[3 * i]} {own[3 * i + j]}\td{i}" for i in range(40) for j in (1, 2)),
        ],
        "queries": [f"q{i}\t{own[3 * i + 2]} {own[3 * i + 1]}" for i in range(40)],
        "qrels": [f"q{i} 0 d{i} 2" for i in range(40)],
    }
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return {name: folder / name for name in files}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    task = mv.load_search_task(**write_task(tmp_path_factory.mktemp("task")))
    documents = mv.train_dssm(task, dim=24, steps=20)
    text = mv.train_cbow([mu.tokenize(text) for text in task.documents], dim=24, min_count=1)
    return task, {"text": text, "click": mv.train_click_view(task, documents, steps=20)}, documents


def score(task, ranker):
    return mv.evaluate_rankers(task, {"it": ranker}, "it").score["it", "all @5"]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"recipe": "mended", "hidden": 32},
        {"recipe": "mended", "hidden": None, "squash": True, "steps": 300},
        {"recipe": "mended", "hidden": 32, "query_side": "fixed", "document_side": "tower"},
        {"recipe": "mended", "hidden": 32, "document_side": "tower"},
        {"recipe": "mended", "hidden": 32, "optimiser": "sgd", "learning_rate": 0.05, "steps": 300},
    ],
)
def test_every_form_of_the_network_learns_and_leaves_its_inputs_frozen(trained, changes):
    task, views, documents = trained
    before = [one.vectors.copy() for one in (*views.values(), documents)]
    ranker = mv.MVWERanker(**{"steps": 60, "batch": 64, **changes}).fit(task, views, documents)
    assert score(task, ranker) > 60  # chance is 7
    assert all(
        np.array_equal(a, b.vectors) for a, b in zip(before, (*views.values(), documents), strict=True)
    )


def test_an_untrained_random_network_is_near_chance(trained):
    assert score(trained[0], mv.MVWERanker("mended", steps=0).fit(*trained)) < 30


def test_unified_word_vectors_are_the_query_tower_on_one_word(trained):
    ranker = mv.MVWERanker("mended", steps=5).fit(*trained)
    np.testing.assert_allclose(
        ranker.word_vectors()["the"] @ trained[2].vectors.T, ranker(["the"])[0], atol=1e-5
    )


def test_reg_is_least_squares(trained):
    task, views, documents = trained
    examples = Examples(task)
    inputs = ViewInputs(views, examples)
    z = np.stack(inputs.of_texts(list(task.clicks["query"])), axis=2).reshape(-1, 2)
    expected = np.linalg.lstsq(z, documents[list(task.clicks.document)].ravel())[0]
    np.testing.assert_allclose(_regression_weights(inputs, examples, documents.vectors), expected, atol=3e-3)


def test_empty_and_unknown_queries_get_no_results(trained):
    task = trained[0]
    rankers = mv.baseline_rankers(*trained) | {
        "BM25": mv.bm25_ranker(task),
        "MVWE": mv.MVWERanker(steps=3).fit(*trained),
    }
    rankers["hybrid"] = mv.hybrid_ranker(task, rankers["BM25"], rankers["MVWE"])
    for ranker in rankers.values():
        assert not ranker(["", "?!", "zzz"]).any()
        with pytest.raises(TypeError, match="list of texts"):
            ranker("the")
    assert mv.top_results(task, rankers, "zzz").eq("").all(axis=None)
    assert mv.top_results(task, rankers, task.queries.text["q7"]).loc["hybrid", 1] == "d7"


def test_misuse_of_the_ranker(trained):
    task, views, documents = trained
    with pytest.raises(ValueError, match="Call fit"):
        mv.MVWERanker()(["the"])
    with pytest.raises(ValueError, match="nothing to train"):
        mv.MVWERanker("paper", query_side="fixed")
    with pytest.raises(ValueError, match="no vector for the document 'd1'"):
        mv.MVWERanker().fit(task, views, mu.restrict(documents, ["d0"]))
    with pytest.raises(ValueError, match="'d99'"):
        mv.train_dssm(task._replace(clicks=pd.DataFrame({"query": ["a"], "document": ["d99"]})))


def test_views_are_cached_by_their_data_and_survive_a_broken_cache(trained, tmp_path, monkeypatch):
    task, views, documents = trained
    calls = []
    parts = {**views, "query": views["text"], "documents": documents}
    monkeypatch.setattr(views_module, "_train", lambda task: calls.append(1) or dict(parts))
    monkeypatch.setenv("METAEMBED_CACHE", str(tmp_path))
    mv.train_views(task)
    again, _ = mv.train_views(task)
    assert len(calls) == 1 and np.array_equal(again["click"]["the"], views["click"]["the"])
    next(tmp_path.iterdir()).write_bytes(b"PK\x03\x04 cut")
    mv.train_views(task)
    mv.train_views(task._replace(clicks=task.clicks[1:]))
    assert len(calls) == 3


@pytest.mark.parametrize(
    ("file", "line", "message"),
    [
        ("clicks", "word\td99", "clicks, line 82: the document id 'd99'"),
        ("qrels", "q1 0 d99 1", "qrels, line 41: the document id 'd99'"),
        ("qrels", "q99 0 d1 1", "the query id 'q99'"),
        ("qrels", "q1 0 d1 1", "a second, different grade"),
        ("documents", "d1\tagain", "'d1' is used twice"),
    ],
)
def test_a_users_task_is_checked(tmp_path, file, line, message):
    paths = write_task(tmp_path)
    paths[file].write_text(f"{paths[file].read_text()}{line}\n")
    with pytest.raises(ValueError, match=message):
        mv.load_search_task(**paths)


def test_clicks_on_a_test_query_are_not_trained_on(tmp_path):
    paths = write_task(tmp_path)
    leaked = paths["queries"].read_text().split("\n")[0].split("\t")[1].upper()
    paths["clicks"].write_text(f"{paths['clicks'].read_text()}{leaked}!\td0\n")
    assert len(mv.load_search_task(**paths).clicks) == 80


def test_the_wikipedia_task_is_graded_by_its_rule():
    task = mv.load_wikipedia_search()
    assert not {tuple(mu.tokenize(q)) for q in task.queries.text} & {
        tuple(mu.tokenize(q)) for q in task.clicks["query"]
    }
    assert ((task.grades == 3).sum(axis=1) == 1).all()
    own = task.documents.index[task.grades[[0]].toarray().argmax()]
    assert own == task.queries.text[0] and own not in set(task.clicks.document)


@pytest.mark.full_data
def test_nfcorpus_targets(tmp_path, monkeypatch):
    monkeypatch.setenv("METAEMBED_CACHE", str(tmp_path))
    task = mv.load_nfcorpus()
    rankers = {"BM25": mv.bm25_ranker(task), "MVWE": mv.MVWERanker().fit(task, *mv.train_views(task))}
    rankers["hybrid"] = mv.hybrid_ranker(task, *rankers.values())
    report = mv.evaluate_rankers(task, rankers, "BM25").xs("all @5", level=1)
    assert len(task.other_queries) > 59_000
    assert report.score["MVWE"] >= 31 and report.gain_low["hybrid"] > 0
