"""A task's three views and its document vectors, trained once and then cached."""

import hashlib
import json
import os
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pooch
import torch
from gensim.models import KeyedVectors

from ..datasets.bundled import load_free_text
from ..datasets.search import SearchTask
from ..vectors.vocabulary import make_vectors, tokenize
from .cbow import train_cbow
from .click import train_click_view
from .dssm import train_dssm

_PARTS = ("click", "query", "text", "documents")


def train_views(task: SearchTask) -> tuple[dict[str, KeyedVectors], KeyedVectors]:
    """The 192-wide "click", "query" and "text" views, and the DSSM vector of each document id.

    The text view reads the task's documents and the bundled free text. The result is kept in the folder
    METAEMBED_CACHE, or else the user's cache, and is reused while the training data and code are the same.
    """
    path = (
        Path(os.environ.get("METAEMBED_CACHE") or pooch.os_cache("metaembed"))
        / f"views-{_fingerprint(task)}.npz"
    )
    try:
        with np.load(path) as stored:
            words = json.loads(stored["words"].tobytes())
            parts = {name: make_vectors(words[name], stored[name]) for name in _PARTS}
    except (OSError, EOFError, ValueError, zipfile.BadZipFile):
        parts = _train(task)
        with suppress(OSError):  # a read-only disk only costs time
            _store(parts, path)
    documents = parts.pop("documents")
    return parts, documents


def _train(task: SearchTask) -> dict[str, KeyedVectors]:
    texts = list(dict.fromkeys(map(tuple, [*load_free_text(), *map(tokenize, task.documents)])))
    queries = [tokenize(query) for query in (*task.clicks["query"].unique(), *task.other_queries)]
    # gensim must use one core for its runs to repeat, so the rest is trained meanwhile on the other cores.
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, threads - 1))
    try:
        with ThreadPoolExecutor(1) as pool:
            text_view = pool.submit(train_cbow, texts, window=11, epochs=5)
            query_view = pool.submit(train_cbow, queries, window=3, pad=True, epochs=20, min_count=2)
            documents = train_dssm(task)
            click_view = train_click_view(task, documents)
    finally:
        torch.set_num_threads(threads)
    return dict(zip(_PARTS, (click_view, query_view.result(), text_view.result(), documents), strict=True))


def _fingerprint(task: SearchTask) -> str:
    data = [task.documents.to_dict(), task.clicks.to_numpy().tolist(), list(task.other_queries)]
    digest = hashlib.sha256(json.dumps(data).encode())
    for module in ("cbow", "click", "dssm", "examples", "losses", "views"):
        digest.update(Path(__file__).with_name(f"{module}.py").read_bytes())
    return digest.hexdigest()[:16]


def _store(parts: dict[str, KeyedVectors], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    words = json.dumps({name: part.index_to_key for name, part in parts.items()}).encode()
    arrays: dict = {name: part.vectors for name, part in parts.items()}
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        np.savez(Path(folder, path.name), words=np.frombuffer(words, dtype=np.uint8), **arrays)
        Path(folder, path.name).replace(path)
