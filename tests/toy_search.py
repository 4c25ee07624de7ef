"""A synthetic search task for the tests, and small models that are trained on it once."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import metaembed_utils as mu
from metaembed_utils import multiview as mv

WIDTH = 16


def make_task(documents, clicks, queries=(), grades=None, **fields):
    """`clicks` are (text, document id), and `queries` (text, split, frequent)."""
    return mv.SearchTask(
        pd.Series(documents),
        pd.DataFrame(clicks, columns=["query", "document"]),
        pd.DataFrame(list(queries), columns=["text", "split", "frequent"]),
        csr_array(np.zeros((len(queries), len(documents))) if grades is None else np.array(grades)),
        **fields,
    )


@cache
def toy_task():
    """120 documents of 10 words out of 150. A query is four of a document's words, in a random order."""
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (150, 5))]
    texts = {f"d{i}": rng.choice(words, 10, replace=False) for i in range(120)}

    def query(name):
        return " ".join(rng.choice(texts[name], 4, replace=False))

    clicks = [(query(name), name) for name in texts for _ in range(8)]
    queries = [(query(name), split, True) for split in ("dev", "test") for name in texts]
    documents = {name: " ".join(text) for name, text in texts.items()}
    return make_task(documents, clicks, queries, np.vstack([np.eye(120)] * 2), free_text=[])


@cache
def toy_models():
    """The task, its views and its document vectors. The text view is random, and far longer than the other."""
    task = toy_task()
    documents = mv.train_dssm(task, dim=WIDTH, steps=30)
    click = mv.train_click_view(task, documents, steps=30)
    noise = np.random.default_rng(1).normal(1, 3, (len(click) - 10, WIDTH))
    return task, {"text": mu.make_vectors(click.index_to_key[10:], noise), "click": click}, documents


def score(task, ranker):
    queries, grades = task.split("test")
    return 100 * mv.ndcg(ranker(list(queries.text)), grades)["@5"].mean()
