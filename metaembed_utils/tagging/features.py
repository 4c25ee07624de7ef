"""FLORS's features. They describe word types; a token is five references to types."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy.sparse import coo_array, csr_array, hstack
from sklearn.preprocessing import normalize

from ..vectors.counts import count_matrix, numbered
from ..vectors.vocabulary import unit_rows

BLOCKS = ("left", "right", "suffix", "shape")
INDICATORS = 500
WINDOW = 5
ENDINGS = ("ing", "ed", "ly", "ion", "ity", "est", "er", "al", "s", "y")
Sentences = Sequence[Sequence[str]]


class TypeFeatures(NamedTuple):
    sparse: csr_array  # (types, hand-made features); row 0 is the sentence boundary
    dense: np.ndarray  # (types, embedding width)
    windows: np.ndarray  # (tokens, 5): the rows of a token and of two neighbours on each side


def word_shape(word: str, first: bool) -> str:
    """Case, first in the sentence, digit, hyphen and common ending, as one label such as "Title-first-ing"."""
    if word.isupper():
        case = "UPPER"
    elif word.islower():
        case = "lower"
    elif word.lower() == word.upper():
        case = "none"
    else:
        case = "Title" if word[0].isupper() else "miXed"
    ending = next((ending for ending in ENDINGS if word.lower().endswith(ending)), "")
    has_digit = any(character.isdigit() for character in word)
    return "-".join(
        filter(None, [case, "first" * first, "digit" * has_digit, "hyphen" * ("-" in word), ending])
    )


def suffixes(word: str) -> list[str]:
    return [word.lower()[start:] for start in range(len(word.lower()))]


class FeatureSpace:
    """What FLORS learns before it sees any tag: neighbour counts, and which suffixes and shapes exist."""

    def __init__(self, labelled: Sentences, unlabelled: Sentences, blocks: Collection[str]) -> None:
        self.blocks = [block for block in BLOCKS if block in blocks]
        text = [[word.lower() for word in sentence] for sentence in (*labelled, *unlabelled)]
        frequencies = Counter(word for sentence in text for word in sentence)
        self.words = numbered(sorted(frequencies, key=lambda word: (-frequencies[word], word)))
        ids = np.array([i for sentence in text for i in (*map(self.words.__getitem__, sentence), -1)])
        adjacent = (ids[:-1] >= 0) & (ids[1:] >= 0)
        before, after = ids[:-1][adjacent], ids[1:][adjacent]
        self.neighbours = {"left": self._counts(after, before), "right": self._counts(before, after)}
        types = dict.fromkeys((word, i == 0) for sentence in labelled for i, word in enumerate(sentence))
        self.suffixes = numbered(suffix for word, _ in types for suffix in suffixes(word))
        self.shapes = numbered(word_shape(*one) for one in types)

    def _counts(self, words: np.ndarray, neighbours: np.ndarray) -> csr_array:
        """1 + ln(count) of each frequent neighbour, with one column for the rest and an empty last row."""
        places = (words, np.minimum(neighbours, INDICATORS))
        counts = coo_array(
            (np.ones(len(words), np.float32), places), (len(self.words) + 1, INDICATORS + 1)
        ).tocsr()
        counts.data = 1 + np.log(counts.data)
        return counts

    def _block(self, name: str, types: list[tuple[str, bool]]) -> csr_array:
        if name == "suffix":
            return count_matrix([[], *(suffixes(word) for word, _ in types)], self.suffixes)
        if name == "shape":
            return count_matrix([[], *([word_shape(*one)] for one in types)], self.shapes)
        return self.neighbours[name][[-1, *(self.words.get(word.lower(), -1) for word, _ in types)]]

    def describe(self, sentences: Sentences, embeddings: KeyedVectors | None) -> TypeFeatures:
        """Features for some sentences. Each block of a type has unit length, or is zero."""
        rows: dict[tuple[str, bool], int] = {}
        margin = [0] * (WINDOW // 2)
        stream = list(margin)
        for sentence in sentences:
            stream += [
                rows.setdefault((word, i == 0), len(rows) + 1) for i, word in enumerate(sentence)
            ] + margin
        types, tokens = list(rows), np.array(stream, dtype=np.int32)
        windows = tokens[np.flatnonzero(tokens)[:, None] + np.arange(WINDOW) - WINDOW // 2]

        boundary = csr_array(([1.0], ([0], [0])), shape=(len(types) + 1, 1))
        blocks = [normalize(self._block(name, types)) for name in self.blocks]
        dense = np.zeros(
            (len(types) + 1, 0 if embeddings is None else embeddings.vector_size), dtype=np.float32
        )
        if embeddings is not None:
            index = embeddings.key_to_index
            found = np.array([-1, *(index.get(word, index.get(word.lower(), -1)) for word, _ in types)])
            dense[found >= 0] = unit_rows(embeddings.vectors[found[found >= 0]])
        return TypeFeatures(
            csr_array(hstack([*blocks, boundary], format="csr", dtype=np.float32)), dense, windows
        )
