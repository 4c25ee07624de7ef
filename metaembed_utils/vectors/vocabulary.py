"""Building embedding sets, and the words that several of them know."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

Sets = Mapping[str, KeyedVectors] | Sequence[KeyedVectors]

_WORD = re.compile(r"[^\W_]+")


def tokenize(text: str) -> list[str]:
    """Lower-cased runs of letters and digits."""
    return _WORD.findall(text.lower())


def make_vectors(words: Sequence[str], vectors: np.ndarray) -> KeyedVectors:
    """An embedding set from n distinct words and an (n, d) array, which is not copied if float32."""
    vectors = np.asarray(vectors, dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(words):
        raise ValueError(
            f"Give one row per word: got {len(words)} words and an array of shape {vectors.shape}."
        )
    result = KeyedVectors(vectors.shape[1])
    result.index_to_key = list(words)
    result.key_to_index = dict(zip(result.index_to_key, range(len(words)), strict=True))
    if len(result.key_to_index) != len(words):
        repeated = next(word for row, word in enumerate(words) if result.key_to_index[word] != row)
        raise ValueError(f"The word {repeated!r} appears more than once. Keep one vector for it.")
    result.vectors = vectors
    result.next_index = len(words)
    return result


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """A copy of an (..., d) array with rows of length 1. Zero rows stay zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def row_lengths(vectors: np.ndarray) -> np.ndarray:
    """(n, d) → (n,). Unlike numpy's norm this makes no copy, which matters for a whole set."""
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def named_sets(sets: Sets | KeyedVectors) -> dict[str, KeyedVectors]:
    """Sets by name. Those in a list are called "0", "1" and so on."""
    if isinstance(sets, KeyedVectors | str):
        sets = [sets]
    named = dict(sets) if isinstance(sets, Mapping) else {str(i): one for i, one in enumerate(sets)}
    for name, vectors in named.items():
        if not isinstance(vectors, KeyedVectors):
            raise TypeError(
                f"Set {name!r} is a {type(vectors).__name__}, not gensim KeyedVectors. Use load_vectors(path) "
                "for a file, make_vectors(words, array) for an array, or model.wv for a gensim model."
            )
    if not named:
        raise ValueError("No embedding sets were given. Pass a dict or a list of KeyedVectors.")
    return named


def shared_words(sets: Sets) -> list[str]:
    """The words that every set knows, in the first set's order."""
    first, *others = named_sets(sets).values()
    words = list(first.index_to_key)
    for other in sorted(others, key=len):
        words = list(filter(other.key_to_index.__contains__, words))
    return words


def union_words(sets: Sets) -> list[str]:
    """The words that any set knows, in order of first appearance."""
    return list(dict.fromkeys(chain.from_iterable(one.index_to_key for one in named_sets(sets).values())))


def restrict(vectors: KeyedVectors, words: Iterable[str]) -> KeyedVectors:
    """A copy of a set with only those of `words` that it knows."""
    kept = [word for word in dict.fromkeys(words) if word in vectors.key_to_index]
    return make_vectors(kept, vectors.vectors[[vectors.key_to_index[word] for word in kept]])


def folded_rows(words: Sequence[str]) -> dict[str, int]:
    """The row that stands for each lower-cased word: the lower-case entry, else title case, else the first."""
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        lower = word.lower()
        held = rows.setdefault(lower, row)
        if held != row and (word == lower or (word == lower.capitalize() and words[held] != lower)):
            rows[lower] = row
    return rows


def overlap(sets: Sets) -> pd.DataFrame:
    """How many words each two sets share. The diagonal holds their sizes."""
    keys = {name: one.key_to_index.keys() for name, one in named_sets(sets).items()}
    return pd.DataFrame({a: {b: len(keys[a] & keys[b]) for b in keys} for a in keys})


def neighbours(sets: Sets, word: str, count: int = 8) -> pd.DataFrame:
    """The nearest words by cosine, one column per set. A set without the word has an empty column."""
    columns = {}
    for name, one in named_sets(sets).items():
        nearest: list[str] = []
        if word in one.key_to_index:
            # gensim's most_similar would give NaN for a zero vector and cache norms on the caller's set.
            lengths = row_lengths(one.vectors)
            order = np.argsort(-(one.vectors @ one[word]) / np.where(lengths > 0, lengths, 1), kind="stable")
            nearest = [one.index_to_key[row] for row in order[: count + 1] if row != one.key_to_index[word]]
        columns[name] = (nearest + [""] * count)[:count]
    return pd.DataFrame(columns, index=pd.RangeIndex(1, count + 1, name=word))


def check_finite(name: str, vectors: KeyedVectors) -> None:
    """Refuse a set with NaN, infinity, or values so large that a vector's length overflows."""
    finite = np.isfinite(
        np.einsum("ij,ij->i", vectors.vectors, vectors.vectors, dtype=np.float32, casting="unsafe")
    )
    if not finite.all():
        raise ValueError(
            f"Set {name!r} has NaN, infinity or a huge value in the vector of "
            f"{vectors.index_to_key[finite.argmin()]!r}. Mend that vector, or drop the word with restrict()."
        )
