"""Training examples for search: clicked pairs, and short spans of a document posing as its queries."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import numpy as np
from gensim.models import KeyedVectors
from scipy.sparse import csr_array

from ..datasets.search import SearchTask
from ..vectors.counts import count_matrix, numbered
from ..vectors.vocabulary import tokenize

LONGEST_SPAN = 4


def tokenize_all(texts: Iterable[str]) -> list[list[str]]:
    if isinstance(texts, str):
        raise TypeError(f"Expected a list of texts. For one, pass [{texts!r}].")
    return [tokenize(text) for text in texts]


@lru_cache(maxsize=4)  # every model of a notebook reads the same documents
def _counted_documents(documents: tuple[str, ...]) -> tuple[list[str], csr_array, np.ndarray]:
    """The documents' vocabulary and word counts, and how many documents have each word."""
    texts = tokenize_all(documents)
    index = numbered(chain(*texts))
    counts = count_matrix(texts, index)
    distinct = counts.copy()
    distinct.sum_duplicates()
    return list(index), counts, np.bincount(distinct.indices, minlength=len(index))


@lru_cache(maxsize=6)
def _counted(
    documents: tuple[str, ...], queries: tuple[str, ...]
) -> tuple[list[str], csr_array, csr_array, np.ndarray]:
    """The vocabulary, the documents' and queries' word counts, and each word's inverse document frequency."""
    words, counts, in_documents = _counted_documents(documents)
    asked = tokenize_all(queries)
    index = numbered(chain(words, *asked))
    widened = csr_array((counts.data, counts.indices, counts.indptr), shape=(len(documents), len(index)))
    idf = np.log((1 + len(documents)) / (0.5 + np.pad(in_documents, (0, len(index) - len(words)))))
    return list(index), widened, count_matrix(asked, index), idf.astype(np.float32)


class Examples:
    """A task's documents and training queries as word counts, and random batches drawn from them."""

    def __init__(self, task: SearchTask, seed: int = 0) -> None:
        self.click_query, queries = task.clicks["query"].factorize()
        self.click_document = task.documents.index.get_indexer(task.clicks["document"])
        if (self.click_document < 0).any():
            unknown = task.clicks["document"].iloc[self.click_document.argmin()]
            raise ValueError(
                f"A click names the document {unknown!r}, which the task lacks. Remove that click."
            )
        self.words, self.documents, self.queries, self.idf = _counted(tuple(task.documents), tuple(queries))
        # Each distinct query is equally likely, however many documents it led to.
        self._cumulative = np.cumsum(1 / np.bincount(self.click_query)[self.click_query])
        self._lengths = np.diff(self.documents.indptr)
        self._tokens = np.concatenate([self.documents.indices, self.queries.indices])
        self.rng = np.random.default_rng(seed)

    def batch(self, size: int, span_share: float) -> tuple[csr_array, np.ndarray]:
        """Word counts (size, words) of some queries, and the row of each one's document."""
        spans = round(size * span_share)
        documents = self.rng.choice(np.flatnonzero(self._lengths), spans)
        span_lengths = np.minimum(self.rng.integers(1, LONGEST_SPAN + 1, spans), self._lengths[documents])
        span_starts = self.documents.indptr[documents] + self.rng.integers(
            self._lengths[documents] - span_lengths + 1
        )
        clicks = np.searchsorted(self._cumulative, self.rng.random(size - spans) * self._cumulative[-1])
        queries = self.click_query[clicks]
        starts = np.r_[span_starts, self.documents.nnz + self.queries.indptr[queries]]
        lengths = np.r_[span_lengths, np.diff(self.queries.indptr)[queries]]
        ends = np.r_[0, np.cumsum(lengths)]
        words = self._tokens[np.repeat(starts - ends[:-1], lengths) + np.arange(ends[-1])]
        counts = csr_array(
            (np.ones(len(words), dtype=np.float32), words, ends), shape=(size, len(self.words))
        )
        return counts, np.r_[documents, self.click_document[clicks]]


def document_table(
    task: SearchTask, documents: KeyedVectors, click_view: KeyedVectors | None = None
) -> np.ndarray:
    """The fixed vectors in the order of the task's documents."""
    if missing := [name for name in task.documents.index if name not in documents.key_to_index]:
        raise ValueError(
            f"There is no vector for the document {missing[0]!r}. Use train_dssm on the same task."
        )
    if click_view is not None and click_view.vector_size != documents.vector_size:
        raise ValueError(
            f"The click view is {click_view.vector_size} wide and the documents {documents.vector_size}. "
            "Train the click view on these document vectors."
        )
    return documents.vectors[[documents.key_to_index[name] for name in task.documents.index]]
