"""A first guess at a new word's row, from word vectors or from the word's pieces."""

from collections.abc import Collection
from typing import Any

import numpy as np
import torch
from gensim.models import KeyedVectors
from sklearn.neighbors import NearestNeighbors

from ..ensembles.combine import combine
from ..ensembles.linear import ridge_solve
from ..lookup import Lookup
from ..vocabulary import Sets, finite_sets, unit_rows
from .token_tables import whole_words

RIDGE = 0.1  # times the mean variance of the regression's inputs
NEIGHBOURS = 5
MIN_ANCHORS = 20  # an anchor is a word that has both a vector in the source and a token in the model


def guess_from_pieces(
    pieces: list[list[int]], table: torch.Tensor, vocabulary: dict[str, int]
) -> torch.Tensor:
    """Each word's mean piece. That lies among fragments, so it is moved by the step from those to long words."""
    long = [i for token, i in vocabulary.items() if token.startswith("Ġ") and len(token) > 8]  # Ġ is a space
    short = [i for token, i in vocabulary.items() if token.isalpha() and len(token) <= 4]
    step = table[sorted(long)].float().mean(dim=0) - table[sorted(short)].float().mean(dim=0) if long else 0
    return torch.stack([table[ids].float().mean(dim=0) for ids in pieces]) + step


def guess_from_sources(
    words: Collection[str], sources: Sets | KeyedVectors, tables: list[torch.Tensor], tokenizer: Any
) -> dict[str, list[torch.Tensor]]:
    """A row in each table, for those of the words that the sources know."""
    sets = finite_sets(sources)
    source = combine(sets) if len(sets) > 1 else next(iter(sets.values()))
    tokens = whole_words(tokenizer.backend_tokenizer)
    anchors, known = _in_source(tokens, source), _in_source(words, source)
    if len(anchors) < MIN_ANCHORS:
        raise ValueError(
            f"The sources and the model have only {len(anchors)} words in common, and a map between them needs "
            f"at least {MIN_ANCHORS}. Give a source that also knows everyday words of the model's language."
        )
    guesses: dict[str, list[torch.Tensor]] = {}
    # A source may have one vector for "Bush" and "bush", but the model's rows differ. So each case has its map.
    for lower in (True, False):
        alike = [word for word in anchors if word.islower() == lower]
        examples = alike if len(alike) >= len(anchors) / 10 + MIN_ANCHORS else list(anchors)
        if asked := [word for word in known if word.islower() == lower]:
            X = np.array([anchors[word] for word in examples])
            X_new = np.array([known[word] for word in asked])
            ids = [tokens[word] for word in examples]
            rows = [_guess(X, table[ids].float().cpu().numpy(), X_new) for table in tables]
            guesses |= {word: [torch.tensor(one[i]) for one in rows] for i, word in enumerate(asked)}
    return guesses


def _guess(X: np.ndarray, Y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """A ridge regression from X (anchors, d) to Y (anchors, width), plus its mean error on the nearest anchors.

    Y keeps its lengths, because a row's length is part of how likely the model finds the word.
    """
    x_mean, y_mean = X.mean(axis=0), Y.mean(axis=0)
    centred = X - x_mean
    gram = centred.T @ centred
    M = ridge_solve(gram, centred.T @ (Y - y_mean), RIDGE * np.trace(gram) / len(gram)).astype(np.float32)
    errors = Y - y_mean - centred @ M
    nearest = NearestNeighbors(n_neighbors=NEIGHBOURS, metric="cosine").fit(X).kneighbors(X_new)[1]
    return y_mean + (X_new - x_mean) @ M + errors[nearest].mean(axis=1)


def _in_source(words: Collection[str], source: KeyedVectors) -> dict[str, np.ndarray]:
    """The unit vector of each word that the source knows, as written or else in another case."""
    rows = Lookup(source.key_to_index).rows(words)
    found = {word: source.vectors[row] for word, row in zip(words, rows, strict=True) if row >= 0}
    return {word: unit_rows(vector) for word, vector in found.items() if vector.any()}
