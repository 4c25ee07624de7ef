"""The embedding sets and the text that are installed with the package."""

import lzma
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..vectors.vocabulary import make_vectors, tokenize

SOURCE_NAMES = ("word2vec", "spacy", "minilm", "t5", "cbow")


def bundled_path(name: str) -> Path:
    return Path(str(files("metaembed_data"))) / name


def bundled_lines(name: str) -> list[str]:
    return lzma.decompress(bundled_path(name).read_bytes()).decode("utf-8").rstrip("\n").split("\n")


def load_sources() -> dict[str, KeyedVectors]:
    """The five bundled sets: lower-cased, most frequent word first."""
    sources = {}
    for name in SOURCE_NAMES:
        with np.load(bundled_path(f"vectors/{name}.npz")) as stored:
            sources[name] = make_vectors(
                stored["words"].tolist(), stored["codes"] * stored["scales"][:, None]
            )
    return sources


def load_wikipedia() -> pd.DataFrame:
    """Summaries of 10,033 articles, with the columns title, description, text and topic."""
    return pd.read_json(bundled_path("text/wikipedia.jsonl.xz"), lines=True, dtype=False, encoding="utf-8")


def load_free_text() -> list[list[str]]:
    """The Wikipedia summaries and WordNet's glosses, each as a list of words."""
    return [tokenize(text) for text in [*load_wikipedia()["text"], *bundled_lines("text/wordnet.txt.xz")]]
