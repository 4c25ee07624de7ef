"""The network's frozen first layer: a text becomes the mean of its word vectors in each view."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from gensim.models import KeyedVectors
from scipy.sparse import csr_array

from ..vectors.counts import count_matrix, numbered
from ..vectors.vocabulary import check_finite, named_sets, unit_rows
from .examples import Examples, tokenize_all


class ViewInputs:
    """All views on one vocabulary, with "click" first. A view adds nothing for a word that it lacks.

    With `weighted`, each view's mean has unit length, and the words of views other than "click" are centred
    and weighted by inverse document frequency. The click view has learnt its own weights, as lengths.
    """

    def __init__(self, views: Mapping[str, KeyedVectors], examples: Examples, weighted: bool = True) -> None:
        views = named_sets(views)
        if "click" not in views:
            raise ValueError(
                'One view must be called "click" and share the documents\' space. Use train_views(task).'
            )
        self.names = sorted(views, key=lambda name: name != "click")
        self.index = numbered(chain(examples.words, *(views[name].index_to_key for name in self.names)))
        self.words, self.weighted = list(self.index), weighted
        idf = examples.idf
        idf = np.pad(idf, (0, len(self.words) - len(idf)), constant_values=idf.max())
        self.tables: list[np.ndarray] = []
        self.known: list[np.ndarray] = []
        for name in self.names:
            check_finite(name, views[name])
            rows, vectors = [self.index[word] for word in views[name].index_to_key], views[name].vectors
            if weighted and name != "click":
                vectors = unit_rows(vectors - vectors.mean(axis=0)) * idf[rows, None]
            self.tables.append(np.zeros((len(self.words), vectors.shape[1]), dtype=np.float32))
            self.tables[-1][rows] = vectors
            self.known.append(np.asarray(self.tables[-1].any(axis=1), dtype=np.float32))

    def of_counts(self, counts: csr_array) -> list[np.ndarray]:
        """One (texts, width) array per view. The columns of `counts` are the first of `words`."""
        size = counts.shape[1]
        sums = [counts @ table[:size] for table in self.tables]
        if self.weighted:
            return [unit_rows(total) for total in sums]
        return [
            total / np.maximum(counts @ known[:size], 1)[:, None]
            for total, known in zip(sums, self.known, strict=True)
        ]

    def of_texts(self, texts: Sequence[str]) -> list[np.ndarray]:
        return self.of_counts(count_matrix(tokenize_all(texts), self.index))
