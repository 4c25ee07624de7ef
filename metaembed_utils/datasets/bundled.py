"""The embedding sets and texts that the course uses."""

import lzma
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..vocabulary import make_vectors, tokenize

SOURCE_NAMES = ("word2vec", "spacy", "minilm", "t5", "cbow")


def bundled_path(name: str) -> Path:
    return Path(str(files("metaembed_data"))) / name


def bundled_lines(name: str) -> list[str]:
    return lzma.decompress(bundled_path(name).read_bytes()).decode("utf-8").rstrip("\n").split("\n")


def bundled_set(name: str) -> KeyedVectors:
    with np.load(bundled_path(f"vectors/{name}.npz")) as stored:
        return make_vectors(stored["words"].tolist(), stored["codes"] * stored["scales"][:, None])


def load_sources() -> dict[str, KeyedVectors]:
    """Load the five bundled sets of English word vectors.

    Returns
    -------
    dict of KeyedVectors
        ``word2vec``, ``spacy`` (GloVe), the input tables of ``minilm`` and ``t5``, and our own ``cbow``. Words are
        lower-cased, and the most frequent come first.

    Examples
    --------
    >>> sources = mu.load_sources()
    >>> sources["spacy"].vectors.shape
    (40000, 300)
    """
    return {name: bundled_set(name) for name in SOURCE_NAMES}


def load_german() -> tuple[KeyedVectors, pd.DataFrame]:
    """Load the bundled German word vectors, and a dictionary from them to the English set ``spacy``.

    Returns
    -------
    vectors : KeyedVectors
        German words, with their capitals.
    dictionary : DataFrame
        Pairs from Wiktionary, in the columns ``german`` and ``english``. A word has a row for each of its
        translations, so score a translator against all of them.

    Examples
    --------
    >>> german, dictionary = mu.load_german()
    >>> dictionary.query("german == 'Bank'")["english"].tolist()
    ['bank', 'bench']
    """
    # pandas would read the word "null" as a missing value.
    dictionary = pd.read_table(bundled_path("benchmarks/german-dictionary.tsv"), keep_default_na=False)
    return bundled_set("german"), dictionary


def load_wikipedia() -> pd.DataFrame:
    """Summaries of 10,033 articles, with the columns title, description, text and topic."""
    return pd.read_json(bundled_path("text/wikipedia.jsonl.xz"), lines=True, dtype=False, encoding="utf-8")


def load_free_text() -> list[list[str]]:
    """Load the bundled English text: Wikipedia summaries, then WordNet's glosses.

    Returns
    -------
    list of list of str
        Each text as a list of lower-case words.

    Examples
    --------
    >>> texts = mu.load_free_text()
    >>> len(texts)
    127692
    """
    return [tokenize(text) for text in [*load_wikipedia()["text"], *bundled_lines("text/wordnet.txt.xz")]]
