"""A task's three views and its document vectors, trained once and then cached."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any

import torch
from gensim.models import KeyedVectors

from ..datasets.bundled import load_free_text
from ..datasets.search import SearchTask
from .cache import cache_path, read_views, write_views
from .cbow import train_cbow
from .click import train_click_view
from .dssm import train_dssm
from .texts import tokenize_all


def train_views(
    task: SearchTask, *, dim: int = 192, dssm_steps: int = 300, click_steps: int = 800
) -> tuple[dict[str, KeyedVectors], KeyedVectors]:
    """The "click", "query" and "text" views, and the DSSM vector of each document id.

    The text view reads the task's documents and its `free_text`, which by default is the bundled English. The
    result is kept in the folder METAEMBED_CACHE, or else the user's cache, and is reused while the words, clicks,
    settings and code are the same.
    """
    free_text = load_free_text() if task.free_text is None else list(task.free_text)
    if any(isinstance(words, str) for words in free_text):
        raise TypeError(
            "Each text of the task's free_text must be a list of words. Use task.tokenizer(text)."
        )
    documents = tokenize_all(task.documents, task.tokenizer)
    texts = list(dict.fromkeys(map(tuple, [*free_text, *documents])))
    queries = tokenize_all([*task.clicks["query"].unique(), *task.other_queries], task.tokenizer)
    clicks = task.clicks[["query", "document"]].to_numpy().tolist()
    settings = [int(dim), int(dssm_steps), int(click_steps)]
    path = cache_path([task.documents.index.tolist(), documents, texts, queries, clicks, settings])
    with suppress(OSError, ValueError):  # there is no file yet, or it is damaged
        return read_views(path)
    trained = _train(task, texts, queries, *settings)
    with suppress(OSError):  # a read-only disk only costs time
        write_views(path, *trained)
    return trained


def _train(
    task: SearchTask,
    texts: list[tuple],
    queries: list[list[str]],
    dim: int,
    dssm_steps: int,
    click_steps: int,
) -> tuple[dict[str, KeyedVectors], KeyedVectors]:
    # gensim must use one core for its runs to repeat, so the rest is trained meanwhile on the other cores.
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, threads - 1))
    try:
        with ThreadPoolExecutor(1) as pool:
            text_view = pool.submit(_cbow_view, texts, 3, window=11, dim=dim, epochs=5)
            query_view = pool.submit(_cbow_view, queries, 2, window=3, dim=dim, pad=True, epochs=20)
            documents = train_dssm(task, dim=dim, steps=dssm_steps)
            click_view = train_click_view(task, documents, steps=click_steps)
    finally:
        torch.set_num_threads(threads)
    return {"click": click_view, "query": query_view.result(), "text": text_view.result()}, documents


def _cbow_view(texts: Sequence[Sequence[str]], min_count: int, **settings: Any) -> KeyedVectors:
    """In a task so small that no word occurs `min_count` times, the view keeps every word."""
    most = max(Counter(chain.from_iterable(texts)).values(), default=0)
    return train_cbow(texts, min_count=min_count if most >= min_count else 1, **settings)
