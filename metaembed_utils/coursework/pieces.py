"""The bundled part of T5's tokenizer and input table: the pieces that lower-case words are spelled with."""

from collections.abc import Mapping

import numpy as np
from gensim.models import KeyedVectors

from ..datasets.bundled import bundled_path, bundled_set
from ..vocabulary import make_vectors


def load_t5_pieces() -> tuple[KeyedVectors, dict[str, float]]:
    """Each piece's row of the table, and its log-probability. "▁" marks the start of a word."""
    words, others = bundled_set("t5"), bundled_set("t5_pieces")  # a whole word's row is not stored twice
    rows = {f"▁{word}": words[word] for word in words.index_to_key}
    rows |= {piece: others[piece] for piece in others.index_to_key}
    with np.load(bundled_path("vectors/t5_pieces.npz")) as stored:
        log_p = dict(zip(stored["pieces"].tolist(), stored["log_p"].tolist(), strict=True))
    return make_vectors(list(log_p), np.stack([rows[piece] for piece in log_p])), log_p


def spellings(word: str, log_p: Mapping[str, float], count: int = 1, without: str = "") -> list[list[str]]:
    """Up to `count` of the most probable ways to spell a word, never using the piece `without`."""
    text = f"▁{word}"
    paths: list[list[list[str]]] = [[[]]]  # for each position, the best paths that end there
    for end in range(1, len(text) + 1):
        starts = [start for start in range(end) if text[start:end] in log_p and text[start:end] != without]
        longer = [[*path, text[start:end]] for start in starts for path in paths[start]]
        paths.append(sorted(longer, key=lambda path: -sum(log_p[piece] for piece in path))[:count])
    return paths[-1]
