"""The entry points: from several sets to one, or to the same sets with more words."""

from collections.abc import Collection
from typing import Literal

import numpy as np
from gensim.models import KeyedVectors

from ..vectors.vocabulary import Sets, make_vectors, row_lengths
from .checks import checked_stack
from .fills import find_fill
from .job import Training
from .methods import find_method
from .one_to_n import fit_one_to_n_plus
from .prepare import prepare
from .stack import Stack
from .weights import Weights


def combine(
    sources: Sets,
    method: str | None = None,
    *,
    dim: int | None = None,
    weights: Weights | Literal["auto"] | None = None,
    fill: str | None = None,
    fold_case: bool = False,
    normalize_dimensions: bool | str | Collection[str] = False,
    all_but_the_top: bool | int | None = None,
    solver: str = "exact",
    epochs: int | None = None,
    learning_rate: float | None = None,
    ridge: float | None = None,
    seed: int = 0,
) -> KeyedVectors:
    """One meta-embedding from a dict or list of sets, which are not changed.

    method: left out, the recommended recipe: "gcca" with all_but_the_top=True and weights="auto". The
        paper's are "conc", "svd", "1ton" (shared words) and "1ton+" (union). "average", "procrustes",
        "gcca" and "autoencoder" cover the union.
    dim: the width; 200 for the paper's methods and 300 for later ones, or less if the sets allow no more.
    weights: by name (1 if not named), a list, or "auto" for the label-free rule.
    fill: how a word gets the vectors it lacks: "mutual", "average", "random", or "none" for shared words only.
    fold_case: lower-case all words first. normalize_dimensions: the sets to treat as the paper does GloVe.
    all_but_the_top: remove each set's mean and this many principal directions (True: width / 100).
    solver: "exact", or the paper's "adagrad" for 1TON, 1TON+ and MutualLearning.
    epochs, learning_rate, ridge, seed: override the defaults of the methods that use them.
    """
    if method is None:
        method, weights = "gcca", "auto" if weights is None else weights
        all_but_the_top = True if all_but_the_top is None else all_but_the_top
    job = prepare(
        sources,
        method,
        Training(solver, epochs, learning_rate, ridge, seed),
        dim=dim,
        weights=weights,
        fill=fill,
        fold_case=fold_case,
        normalize_dimensions=normalize_dimensions,
        all_but_the_top=all_but_the_top,
    )
    return make_vectors(job.stack.words, find_method(method).fit(job))


def one_to_n_plus(
    sources: Sets,
    *,
    dim: int | None = None,
    weights: Weights | Literal["auto"] | None = None,
    fold_case: bool = False,
    solver: str = "exact",
    epochs: int | None = None,
    learning_rate: float | None = None,
    ridge: float | None = None,
    seed: int = 0,
) -> tuple[KeyedVectors, dict[str, KeyedVectors]]:
    """Both products of 1TON+: the meta-embedding, and each source extended to the union as by `extend`."""
    training = Training(solver, epochs, learning_rate, ridge, seed)
    job = prepare(sources, "1ton+", training, dim=dim, weights=weights, fold_case=fold_case)
    vectors, predict = fit_one_to_n_plus(job)
    tables = [np.empty((len(vectors), width), dtype=np.float32) for width in job.stack.widths]
    for i, table in enumerate(tables):
        missing = np.flatnonzero(job.stack.rows[i] < 0)
        table[missing] = predict(i, missing)
    return make_vectors(job.stack.words, vectors), _with_known_vectors(job.stack, tables)


def extend(
    sources: Sets,
    fill: str = "mutual",
    *,
    fold_case: bool = False,
    solver: str = "exact",
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
) -> dict[str, KeyedVectors]:
    """Each set with a vector for every word of the union, by "mutual" (MutualLearning), "average" or "random".

    Known words keep their vectors. New ones are guessed at unit scale and multiplied by the set's mean length.
    """
    make_fill = find_fill(fill)
    stack = checked_stack(sources, union=True, fold_case=fold_case)
    complete_group = make_fill(stack, Training(solver, epochs, learning_rate, seed=seed))
    tables = [np.empty((len(stack.words), width), dtype=np.float32) for width in stack.widths]
    for group in stack.groups[:-1]:
        complete = complete_group(group)
        for positions, chunk in stack.chunks(group, "Extending"):
            rows = complete(chunk)
            for table, block in zip(tables, stack.blocks, strict=True):
                table[positions] = rows[:, block]
    return _with_known_vectors(stack, tables)


def _with_known_vectors(stack: Stack, tables: list[np.ndarray]) -> dict[str, KeyedVectors]:
    for table, rows, source in zip(tables, stack.rows, stack.tables, strict=True):
        table[rows < 0] *= row_lengths(source).mean()
        table[rows >= 0] = source[rows[rows >= 0]]
    return {name: make_vectors(stack.words, table) for name, table in zip(stack.names, tables, strict=True)}
