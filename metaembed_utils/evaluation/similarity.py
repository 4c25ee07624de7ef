"""Correlation between cosines and human ratings, for many resamples at once."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..vectors.lookup import Lookup
from ..vectors.vocabulary import unit_rows
from .intervals import ratio

PAIRS_AT_ONCE = 4096


def pair_cosines(vectors: np.ndarray, index: Lookup | Mapping[str, int], pairs: pd.DataFrame) -> np.ndarray:
    """Each pair's cosine, or NaN if `index` lacks a word. A zero vector has cosine 0 with all."""
    lookup = index if isinstance(index, Lookup) else Lookup(index)
    return row_cosines(vectors, np.column_stack([lookup.rows(pairs["word1"]), lookup.rows(pairs["word2"])]))


def row_cosines(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The cosine of each of (pairs, 2) rows, or NaN where one is -1."""
    known = np.flatnonzero((rows >= 0).all(axis=1))
    cosines = np.full(len(rows), np.nan)
    for start in range(0, len(known), PAIRS_AT_ONCE):
        part = known[start : start + PAIRS_AT_ONCE]
        first, second = unit_rows(vectors[rows[part].T].astype(np.float64))
        cosines[part] = np.einsum("ij,ij->i", first, second)
    # Rounding keeps true ties, such as a word paired with itself, tied on every machine.
    return cosines.round(10)


class Ranks:
    """One sort serves all resamples: an item's rank is the number of draws below it."""

    def __init__(self, values: np.ndarray) -> None:
        self.order = np.argsort(values, kind="stable")
        self.first = np.searchsorted(values[self.order], values, side="left")
        self.last = np.searchsorted(values[self.order], values, side="right")

    def resampled(self, counts: np.ndarray) -> np.ndarray:
        """Each item's rank, less the mean rank, in each resample: (resamples, n). Ties share their mean rank."""
        below = np.zeros((len(counts), len(self.order) + 1), dtype=np.float32)
        np.cumsum(np.take(counts, self.order, axis=1), axis=1, out=below[:, 1:])
        return (np.take(below, self.first, axis=1) + np.take(below, self.last, axis=1) - below[:, -1:]) / 2


def rank_correlation(x: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Spearman's ρ in each resample, from two arrays of resampled ranks."""

    def total(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (counts * a * b).sum(axis=1).astype(float)

    return ratio(total(x, y), np.sqrt(total(x, x) * total(y, y)))


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """Pearson's r, or NaN where it is undefined."""
    return float(np.corrcoef(x, y)[0, 1]) if len(x) > 1 and np.ptp(x) > 0 and np.ptp(y) > 0 else np.nan
