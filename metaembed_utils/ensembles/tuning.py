"""Weights that are learnt from labels: rated pairs for sets, and judged queries or classes for arrays."""

from typing import Any

import numpy as np
import scipy.optimize
from scipy.sparse import csr_array
from sklearn.utils.multiclass import type_of_target

from ..feedback import progress
from ..lookup import Lookup
from ..vocabulary import as_array, unit_rows
from .paper import FoldIn
from .preparation import Prepared
from .stack import Stack, spread_sample

MIN_PAIRS = 20
MAX_DOCUMENTS = 10_000
MAX_QUERIES = 1000
SHARES = (0.1, 0.25, 0.5)  # to try for each further source. A few queries cannot tell finer steps apart
CUT_OFFS = (10, 30)  # NDCG@10 alone is too noisy on a few queries


def weights_from_queries(prepared: Prepared, queries: Stack, grades: Any) -> np.ndarray:
    """The weights with which the queries rank the documents best. `grades` is (queries, documents)."""
    shape = (queries.size, prepared.stack.size)
    if np.shape(grades) != shape:
        raise ValueError(
            f"grades has the shape {np.shape(grades)}, but there are {shape[0]:,} queries and {shape[1]:,} "
            "documents. Give one row for each query, and one column for each document."
        )
    grades = csr_array(grades if hasattr(grades, "tocsr") else as_array(grades), dtype=np.float32)
    if not np.isfinite(grades.data).all():
        raise ValueError("grades holds NaN or infinity. Give 0 to a document that was not judged.")
    asked = spread_sample(np.unique((grades > 0).nonzero()[0]), MAX_QUERIES)
    if not len(asked):
        raise ValueError("No query has a relevant document. Give those documents a grade above 0.")
    # A large collection is cut to the relevant documents, and a sample of the others.
    relevant = spread_sample(np.unique((grades[asked] > 0).nonzero()[1]), MAX_DOCUMENTS // 2)
    others = spread_sample(np.setdiff1d(np.arange(shape[1]), relevant), MAX_DOCUMENTS - len(relevant))
    searched = np.union1d(relevant, others)
    return _best_weights(prepared, searched, queries.only_words(asked), grades[asked][:, searched])


def are_classes(labels: Any) -> bool:
    """Whether there is one class for each row, and some two rows have the same."""
    if labels is None or type_of_target(labels) not in ("binary", "multiclass"):
        return False
    return 1 < len(np.unique(labels)) < len(labels)


def weights_from_labels(prepared: Prepared, labels: Any) -> np.ndarray:
    """Each row is a query, and the other rows of its class are its relevant documents."""
    if not are_classes(labels) or len(labels) != prepared.stack.size:
        raise ValueError(
            f"Give a class for each of the {prepared.stack.size:,} rows, with two or more classes that are not all "
            f"different. For search, give (queries, grades). These labels have the shape {np.shape(labels)}."
        )
    classes = np.unique(np.ravel(labels), return_inverse=True)[1]
    searched = spread_sample(np.argsort(classes, kind="stable"), MAX_DOCUMENTS // 2)  # from every class
    asked = spread_sample(searched, MAX_QUERIES)
    itself = asked[:, None] == searched
    grades = csr_array((classes[asked, None] == classes[searched]) & ~itself)
    return _best_weights(prepared, searched, prepared.stack.only_words(asked), grades, hidden=itself)


def _best_weights(
    prepared: Prepared, searched: np.ndarray, queries: Stack, grades: csr_array, hidden: Any = False
) -> np.ndarray:
    """Start from the best source alone, and give each of the others in turn the share that raises NDCG most."""
    from ..evaluation.tasks import ndcg  # here, so that combining does not wait for the readers

    documents = prepared.stack.only_words(searched)

    def score(shares: np.ndarray) -> float:
        weights = shares ** (1 / prepared.method.weight_power)
        candidate = prepared.for_weights(weights)
        asked, found = _encoded(candidate, weights, queries, documents)
        return ndcg(np.where(hidden, -2, asked @ found.T), grades, CUT_OFFS).to_numpy().mean()

    alone = np.eye(len(prepared.stack.names))[list(prepared.kept)]
    (best_score, best), *others = sorted(((score(one), one) for one in alone), key=lambda pair: -pair[0])
    for _, source in progress(others, "Weights"):
        for shares in [(1 - share) * best + share * source for share in SHARES]:
            if (new_score := score(shares)) > best_score:
                best_score, best = new_score, shares
    return (best / best.mean()) ** (1 / prepared.method.weight_power)


def _encoded(prepared: Prepared, weights: np.ndarray, *stacks: Stack) -> list[np.ndarray]:
    """The stacks' unit meta-vectors under these weights. A vector that a source lacks counts as zeros."""
    encoder, results = prepared.learn(weights).encoder, []
    encoder = encoder.map_for(prepared.core.everyone) if isinstance(encoder, FoldIn) else encoder
    for stack in stacks:
        core = stack.cleaned_by(prepared.stack.cleaners).only_sets(prepared.kept)
        is_known = np.repeat(core.rows.T >= 0, core.widths, axis=1)
        results.append(unit_rows(encoder(core.read(core.everyone, np.arange(core.size)) * is_known)))
    return results


def shares_from_ratings(stack: Stack, dev: Any) -> np.ndarray:
    """Non-negative least squares from cosines to ranks. Each table counts the same, whatever its size."""
    from ..datasets.benchmarks import benchmark_tables  # here, since the readers are slow to import
    from ..evaluation.words import pair_cosines

    shared = stack.only_words(stack.shared)
    lookup = Lookup(shared.words or [])
    vectors = [shared.read((i,), np.arange(shared.size)) for i in stack.everyone]
    # A little damping makes copies of a set split their weight evenly.
    inputs, targets = [1e-3 * np.eye(len(vectors))], [np.zeros(len(vectors))]
    for title, table in benchmark_tables(dev).items():
        if "similarity" not in table:
            raise ValueError(
                f"The dev table {title!r} holds no rated pairs. Analogies cannot choose weights."
            )
        cosines = np.column_stack([pair_cosines(one, lookup, table) for one in vectors])
        known = np.isfinite(cosines[:, 0])
        ranks = table["similarity"][known].rank(pct=True).to_numpy()
        if known.sum() < MIN_PAIRS or not np.isfinite(ranks).all():
            words = [*table["word1"], *table["word2"]]
            lookup.warn_if_unknown(words, "shared words", f"the dev table {title!r}")
            raise ValueError(
                f"A dev table needs at least {MIN_PAIRS} pairs of shared words, each with a rating; {title!r} has "
                f"{np.isfinite(ranks).sum()} of {len(table)}. Give more, or leave dev out for the label-free rule."
            )
        inputs.append((cosines[known] - cosines[known].mean(axis=0)) / np.sqrt(len(ranks)))
        targets.append((ranks - ranks.mean()) / np.sqrt(len(ranks)))
    shares = scipy.optimize.nnls(np.vstack(inputs), np.concatenate(targets))[0]
    if not shares.any():
        raise ValueError(
            "No set's cosines rise with the dev ratings. Are they distances? Higher must mean more similar."
        )
    return shares / shares.mean()
