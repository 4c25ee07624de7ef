"""Scoring rankers by NDCG against graded relevance."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, sparray

from ..datasets.search import SearchTask
from ..progress_bar import progress
from .intervals import compare, stacked

Ranker = Callable[[Sequence[str]], np.ndarray]  # queries → (queries, documents) scores
QUERIES_AT_ONCE = 256
_GAINS = {"exponential": lambda grades: np.exp2(grades) - 1, "linear": lambda grades: grades}


def ndcg(
    scores: np.ndarray, grades: np.ndarray | sparray, at: Sequence[int] = (1, 3, 5), gain: str = "exponential"
) -> pd.DataFrame:
    """NDCG per query, from (queries, documents) scores and grades: one column "@k" for each cut-off.

    The gain is "exponential", 2^grade − 1, or "linear", the grade itself. Documents with tied scores share
    their mean gain, so their order earns nothing. A query with no relevant document scores 0.
    """
    if gain not in _GAINS:
        raise ValueError(f"Unknown gain {gain!r}. Choose from {', '.join(_GAINS)}.")
    scores, judged = np.asarray(scores), csr_array(grades)
    if scores.ndim != 2 or scores.shape != judged.shape:
        raise ValueError(
            f"scores has shape {scores.shape} and grades {judged.shape}. Both must be (queries, documents)."
        )
    if np.isnan(scores).any() or min(at) < 1:
        raise ValueError("scores must not hold NaN, and each cut-off in `at` must be at least 1.")
    depth = min(max(at), scores.shape[1])
    found, ideal = np.zeros((2, len(scores), depth))
    for i, row in enumerate(scores):
        relevant = slice(judged.indptr[i], judged.indptr[i + 1])
        gains = _GAINS[gain](judged.data[relevant].clip(min=0).astype(float))
        best = np.sort(gains)[::-1][:depth]
        ideal[i, : len(best)] = best
        top = np.sort(np.partition(row, -depth)[-depth:])[::-1, None]
        found[i] = (row[judged.indices[relevant]] == top) @ gains / (row[row >= top[-1]] == top).sum(axis=1)
    discounts = 1 / np.log2(np.arange(depth) + 2)
    reached, possible = (np.cumsum(gains * discounts, axis=1) for gains in (found, ideal))
    ratios = reached / np.where(possible > 0, possible, 1)
    return pd.DataFrame({f"@{k}": ratios[:, min(k, depth) - 1] for k in at})


def evaluate_rankers(
    task: SearchTask, rankers: Mapping[str, Ranker], baseline: str, split: str = "test"
) -> pd.DataFrame:
    """NDCG@1, 3 and 5 times 100, with exponential gain, on frequent, long-tail and all queries.

    The rows are (ranker, measure), such as ("BM25", "all @5"); the columns are those of `compare`.
    """
    queries, grades = task.split(split)
    parts = [slice(start, start + QUERIES_AT_ONCE) for start in range(0, len(queries), QUERIES_AT_ONCE)]
    scores = {
        name: 100 * pd.concat([ndcg(rankers[name](list(queries["text"].iloc[p])), grades[p]) for p in parts])
        for name in progress(rankers, "Ranking")
    }
    frequent = queries["frequent"].to_numpy()
    tables = {
        f"{kind} {cut}": compare(
            {name: table[cut].to_numpy()[rows] for name, table in scores.items()}, baseline
        )
        for kind, rows in {"frequent": frequent, "long tail": ~frequent, "all": frequent | ~frequent}.items()
        for cut in ("@1", "@3", "@5")
    }
    return stacked(tables)


def top_results(task: SearchTask, rankers: Mapping[str, Ranker], query: str, count: int = 3) -> pd.DataFrame:
    """Each ranker's best document ids for a query. A ranker that scores all documents alike gives none."""
    rows = {}
    for name, ranker in rankers.items():
        scores = ranker([query])[0]
        best = [
            task.documents.index[i]
            for i in np.argsort(-scores, kind="stable")[:count]
            if scores[i] > scores.min()
        ]
        rows[name] = best + [""] * (count - len(best))
    return pd.DataFrame.from_dict(rows, orient="index", columns=range(1, count + 1)).rename_axis(
        columns=query
    )
