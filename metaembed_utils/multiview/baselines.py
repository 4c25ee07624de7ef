"""The rankers that MVWE is compared with. A ranker maps a list of queries to (queries, documents) scores."""

from collections.abc import Callable, Mapping, Sequence

import bm25s
import numpy as np
from gensim.models import KeyedVectors

from ..datasets.search import SearchTask
from ..evaluation.ranking import Ranker, ndcg
from ..vectors.vocabulary import unit_rows
from .examples import Examples, document_table, tokenize_all
from .inputs import ViewInputs

REG_PENALTY = 1e-3
HYBRID_SHARES = (0.0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def baseline_rankers(
    task: SearchTask, views: Mapping[str, KeyedVectors], documents: KeyedVectors
) -> dict[str, Ranker]:
    """Each view alone, CONCAT, AVG and REG (Luo et al., Table 2), and "click, both sides".

    "click", AVG and REG compare a query with the fixed document vectors. The other views live in spaces of
    their own, so there a document is the mean of its words; "click, both sides" does the same.
    """
    examples = Examples(task)
    inputs, fixed = ViewInputs(views, examples), document_table(task, documents, views.get("click"))
    if any(table.shape[1] != fixed.shape[1] for table in inputs.tables):
        raise ValueError(
            f"AVG and REG add views together, so every view must be {fixed.shape[1]} wide. Leave out the others."
        )
    as_words = inputs.of_counts(examples.documents)
    alpha = _regression_weights(inputs, examples, fixed)

    def ranker(merge: Callable[[list[np.ndarray]], np.ndarray], targets: np.ndarray) -> Ranker:
        targets = unit_rows(targets)
        return lambda queries: unit_rows(merge(inputs.of_texts(queries))) @ targets.T

    def single(i: int, targets: np.ndarray) -> Ranker:
        return ranker(lambda z: z[i], targets)

    return {
        **{name: single(i, as_words[i] if i else fixed) for i, name in enumerate(inputs.names)},
        "CONCAT": ranker(np.hstack, np.hstack([fixed, *as_words[1:]])),
        "AVG": ranker(lambda z: np.mean(z, axis=0), fixed),
        "REG": ranker(lambda z: np.tensordot(alpha, z, axes=1), fixed),
        "click, both sides": single(0, as_words[0]),
    }


def _regression_weights(inputs: ViewInputs, examples: Examples, fixed: np.ndarray) -> np.ndarray:
    """The α that minimises mean |Z α − y|² + γ|α|² over clicks, where Z has a query's views as columns."""
    z = np.stack(inputs.of_counts(examples.queries))  # (views, queries, dim)
    clicks, clicked = np.bincount(examples.click_query), np.zeros_like(z[0])
    np.add.at(clicked, examples.click_query, fixed[examples.click_document])
    gram = np.einsum("aqd,bqd->abq", z, z) @ clicks / clicks.sum()
    cross = np.einsum("aqd,qd->aq", z, clicked).sum(axis=1, dtype=float) / clicks.sum()
    return np.linalg.solve(gram + REG_PENALTY * np.eye(len(z)), cross).astype(np.float32)


def bm25_ranker(task: SearchTask) -> Ranker:
    """BM25 from the bm25s library, with its default settings and the same tokens as the other rankers."""
    index = bm25s.BM25()
    index.index(tokenize_all(task.documents), show_progress=False)

    def rank(queries: Sequence[str]) -> np.ndarray:
        scores = np.zeros((len(queries), len(task.documents)), dtype=np.float32)
        for row, words in zip(scores, tokenize_all(queries), strict=True):
            if words:
                row[:] = index.get_scores(words)
        return scores

    return rank


def hybrid_ranker(task: SearchTask, lexical: Ranker, dense: Ranker) -> Ranker:
    """A mix of BM25's scores, scaled to a maximum of 1 per query, and cosines. Dev queries choose the mix."""

    def both(queries: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        words = lexical(queries)
        return words / np.maximum(words.max(axis=1, keepdims=True), 1e-9), dense(queries)

    def mixed(share: float, words: np.ndarray, cosines: np.ndarray) -> np.ndarray:
        return (1 - share) * words + share * cosines

    dev, grades = task.split("dev")
    on_dev = both(list(dev["text"]))
    share = max(HYBRID_SHARES, key=lambda share: ndcg(mixed(share, *on_dev), grades, at=[5])["@5"].mean())
    return lambda queries: mixed(share, *both(queries))
