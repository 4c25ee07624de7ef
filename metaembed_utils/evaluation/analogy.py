"""Answering "a is to b as c is to ?" with the word nearest to b − a + c."""

import numpy as np

from ..progress_bar import progress
from ..vectors.vocabulary import unit_rows

CANDIDATES_AT_ONCE = 4096
QUESTIONS_AT_ONCE = 20_000
BATCH = 32  # questions × candidates scores then stay in the processor's cache


def answer_analogies(vectors: np.ndarray, questions: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """The best candidate row for each (a, b, c) row of `questions`. a, b and c are never the answer.

    Memory does not grow with the vocabulary: candidates are read a block at a time.
    """
    answers = np.full(len(questions), -1)
    for start in range(0, len(questions), QUESTIONS_AT_ONCE):
        part = slice(start, start + QUESTIONS_AT_ONCE)
        answers[part] = _answer(vectors, questions[part], candidates)
    return answers


def _answer(vectors: np.ndarray, questions: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    # Questions reuse a few hundred words. Their cosines with the candidates are computed once, and a
    # question then costs two additions per candidate instead of a dot product.
    words, inverse = np.unique(questions, return_inverse=True)
    a, b, c = inverse.reshape(questions.shape).T
    word_vectors = unit_rows(np.asarray(vectors[words], dtype=np.float32))
    best, answers = np.full(len(questions), -np.inf, dtype=np.float32), np.full(len(questions), -1)
    for start in progress(range(0, len(candidates), CANDIDATES_AT_ONCE), "Analogies"):
        block = candidates[start : start + CANDIDATES_AT_ONCE]
        plus = word_vectors @ unit_rows(np.asarray(vectors[block], dtype=np.float32)).T
        minus = -plus
        _, word, itself = np.intersect1d(words, block, return_indices=True)
        plus[word, itself] = minus[word, itself] = -np.inf
        top, score = np.empty(len(questions), dtype=int), np.empty_like(best)
        for first in range(0, len(questions), BATCH):
            batch = slice(first, first + BATCH)
            scores = plus[b[batch]]
            scores += minus[a[batch]]
            scores += plus[c[batch]]
            top[batch] = scores.argmax(axis=1)
            score[batch] = scores[np.arange(len(scores)), top[batch]]
        better = score > best
        best[better], answers[better] = score[better], block[top[better]]
    return answers
