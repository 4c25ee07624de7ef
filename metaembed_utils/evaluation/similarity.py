"""Correlation between cosines and human ratings, for many resamples at once."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..vectors.vocabulary import unit_rows
from .intervals import ratio


def word_rows(index: dict[str, int], words: Iterable[object]) -> np.ndarray:
    """The row of each word, lower-cased, or -1."""
    return np.array([index.get(str(word).lower(), -1) for word in words], dtype=int)


def pair_cosines(vectors: np.ndarray, index: dict[str, int], pairs: pd.DataFrame) -> np.ndarray:
    """Each pair's cosine, or NaN if `index` lacks a lower-cased word. A zero vector has cosine 0 with all."""
    rows = np.stack([word_rows(index, pairs[side]) for side in ("word1", "word2")])
    known = (rows >= 0).all(axis=0)
    first, second = unit_rows(vectors[rows[:, known]].astype(np.float64))
    cosines = np.full(len(pairs), np.nan)
    # Rounding keeps true ties, such as a word paired with itself, tied on every machine.
    cosines[known] = np.einsum("ij,ij->i", first, second).round(10)
    return cosines


def resampled_ranks(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each item's rank, less the mean rank, in each resample: (resamples, n). Ties share their mean rank.

    One sort serves all resamples: an item's rank is the number of draws below it.
    """
    order = np.argsort(values, kind="stable")
    first = np.searchsorted(values[order], values, side="left")
    last = np.searchsorted(values[order], values, side="right")
    below = np.zeros((len(counts), len(values) + 1), dtype=np.float32)
    np.cumsum(np.take(counts, order, axis=1), axis=1, out=below[:, 1:])
    return (np.take(below, first, axis=1) + np.take(below, last, axis=1) - below[:, -1:]) / 2


def rank_correlation(x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Spearman's ρ in each resample, from two results of `resampled_ranks`."""
    xy, xx, yy = (np.einsum("ij,ij,ij->i", counts, a, b).astype(float) for a, b in ((x, y), (x, x), (y, y)))
    return ratio(xy, np.sqrt(xx * yy))


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r, or NaN where it is undefined."""
    return float(np.corrcoef(x, y)[0, 1]) if len(x) > 1 and np.ptp(x) > 0 and np.ptp(y) > 0 else np.nan
