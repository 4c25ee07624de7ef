"""One-vs-rest squared-hinge SVMs on windows of types, without a tokens × features matrix.

The solver is dual coordinate descent (Hsieh et al. 2008) on an active set. Nearly all tokens are far on the
right side of a tag's boundary and need no visit. They are found for all tags at once from per-type scores.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from ..feedback import progress, warn
from ..threads import thread_count

WINDOW = 5
MAX_ROUNDS = 100
SWEEPS_PER_ROUND = 8
TAGS_AT_ONCE = 8


class TypeFeatures(NamedTuple):
    sparse: csr_array  # (types, hand-made features); row 0 is the sentence boundary
    dense: np.ndarray  # (types, embedding width)
    windows: np.ndarray  # (tokens, 5): the rows of a token and of two neighbours on each side


class Weights(NamedTuple):
    sparse: np.ndarray  # (tags, 5, hand-made features)
    dense: np.ndarray  # (tags, 5, embedding width)
    bias: np.ndarray  # (tags,)


def token_scores(features: TypeFeatures, weights: Weights) -> np.ndarray:
    """(tokens, tags): each type is scored once for each place in the window, and a token adds up five scores."""
    scores = np.tile(weights.bias, (len(features.windows), 1))
    for place in range(WINDOW):
        per_type = features.sparse @ weights.sparse[:, place].T + features.dense @ weights.dense[:, place].T
        scores += np.take(per_type, features.windows[:, place], axis=0)
    return scores


def train_svm(
    features: TypeFeatures, tags: np.ndarray, c: float, tolerance: float, duals: np.ndarray | None = None
) -> tuple[Weights, np.ndarray, float]:
    """Minimise ½|w|² + c Σ max(0, 1 − y·score)² for each tag; the bias is a feature of value 1.

    Returns the weights, the (tags, tokens) dual variables, which can start another run on the same tokens,
    and the summed objective. A tag is done when its objective is provably within `tolerance` of the least.
    """
    sparse, dense, windows = features
    count = int(tags.max()) + 1
    duals = np.zeros((count, len(tags)), dtype=np.float32) if duals is None else duals.copy()
    weights = Weights(
        sparse=np.zeros((count, WINDOW, sparse.shape[1]), dtype=np.float32),
        dense=np.zeros((count, WINDOW, dense.shape[1]), dtype=np.float32),
        bias=np.zeros(count, dtype=np.float32),
    )
    squared = sparse.multiply(sparse).sum(axis=1) + np.square(dense).sum(axis=1)
    curvature = (squared[windows].sum(axis=1) + 1 + 0.5 / c).astype(np.float32)
    # Unsigned indices spare numba a check for negative ones in its inner loops.
    data = (sparse.indptr.astype(np.uint32), sparse.indices.astype(np.uint32), sparse.data, dense, windows)
    objectives, unfinished = np.zeros(count), np.ones(count, dtype=bool)

    def solve(group: np.ndarray) -> None:
        signs = {tag: np.where(tags == tag, 1, -1).astype(np.float32) for tag in group}
        rngs = {tag: np.random.default_rng(tag) for tag in group}
        own = {tag: (weights.sparse[tag], weights.dense[tag], weights.bias[tag : tag + 1]) for tag in group}
        for tag in group:
            _add_tokens(data, own[tag], signs[tag] * duals[tag])
        for rounds_done in range(MAX_ROUNDS + 1):
            scores = token_scores(features, Weights(*(part[group] for part in weights))).T
            for tag, score in zip(group, scores, strict=True):
                alpha, slack = duals[tag], np.maximum(0, 1 - signs[tag] * score)
                objectives[tag], least = _objective_and_bound(own[tag], alpha, slack, c)
                unfinished[tag] = objectives[tag] - least > tolerance * objectives[tag]
                if unfinished[tag] and rounds_done < MAX_ROUNDS:
                    active = _active_set(alpha, slack, signs[tag], rngs[tag])
                    for _ in range(SWEEPS_PER_ROUND):
                        order = rngs[tag].permutation(active)
                        _sweep(data, own[tag], alpha, signs[tag], curvature, order, 0.5 / c)
                        active = active[alpha[active] > 0]
            group = group[unfinished[group]]
            if not len(group):
                break

    by_size = np.argsort(-np.bincount(tags), kind="stable")
    pieces = max(2, math.ceil(count / TAGS_AT_ONCE))
    groups = [by_size[i::pieces] for i in range(min(pieces, count))]
    with threadpool_limits(1), ThreadPoolExecutor(thread_count()) as pool:
        list(progress(pool.map(solve, groups), "SVM", total=len(groups)))
    if unfinished.any():
        warn(
            f"The SVM stopped after {MAX_ROUNDS} rounds without converging for {unfinished.sum()} of {count} "
            "tags, so the tagger may be less accurate than it could be. Lower C or raise tolerance.",
            ConvergenceWarning,
        )
    return weights, duals, float(objectives.sum())


def _objective_and_bound(own: tuple, alpha: np.ndarray, slack: np.ndarray, c: float) -> tuple[float, float]:
    """One tag's objective, and the dual objective, which no weights can get below."""
    half_norm = sum(float(np.square(part).sum()) for part in own) / 2
    return half_norm + c * float(slack @ slack), float(alpha.sum() - alpha @ alpha / (4 * c)) - half_norm


def _active_set(
    alpha: np.ndarray, slack: np.ndarray, signs: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The tokens that hold up the boundary now, and a share of those that violate it."""
    held, violating = np.flatnonzero(alpha), np.flatnonzero((slack > 0) & (alpha == 0))
    room = 2000 + 2 * len(held)
    if len(violating) > room:  # early on, almost every token violates: a sample moves the boundary as well
        positive = signs[violating] > 0
        violating = np.r_[
            rng.permutation(violating[positive])[:room], rng.permutation(violating[~positive])[:room]
        ]
    return np.r_[held, violating]


# The inner loops, compiled by numba. `data` is (row starts, columns, values, dense, windows) of the types'
# features, and `weights` is one tag's (sparse, dense, bias).


def compiled(function: Callable) -> Callable:
    """Keep the machine code on disk if there is anywhere to write it; otherwise compile it in each process."""
    try:
        return numba.njit(function, nogil=True, fastmath=True, cache=True)
    except RuntimeError:  # both the install and the home folder are read-only
        return numba.njit(function, nogil=True, fastmath=True)


@compiled
def _add(data: tuple, weights: tuple, token: int, amount: float) -> None:
    starts, columns, values, dense, windows = data
    step = np.float32(amount)
    for place in range(WINDOW):
        row = windows[token, place]
        sparse_weights, dense_weights, vector = weights[0][place], weights[1][place], dense[row]
        for entry in range(starts[row], starts[row + 1]):
            sparse_weights[columns[entry]] += step * values[entry]
        for column in range(len(vector)):
            dense_weights[column] += step * vector[column]
    weights[2][0] += step


@compiled
def _score(data: tuple, weights: tuple, token: int) -> float:
    starts, columns, values, dense, windows = data
    total = weights[2][0]
    for place in range(WINDOW):
        row = windows[token, place]
        sparse_weights, dense_weights, vector = weights[0][place], weights[1][place], dense[row]
        for entry in range(starts[row], starts[row + 1]):
            total += sparse_weights[columns[entry]] * values[entry]
        for column in range(len(vector)):
            total += dense_weights[column] * vector[column]
    return total


@compiled
def _add_tokens(data: tuple, weights: tuple, amounts: np.ndarray) -> None:
    """Add each token's features to the weights, times its amount."""
    for token in range(len(amounts)):
        if amounts[token] != 0:
            _add(data, weights, token, np.float64(amounts[token]))  # one type of argument, so one compilation


@compiled
def _sweep(
    data: tuple,
    weights: tuple,
    alpha: np.ndarray,
    signs: np.ndarray,
    curvature: np.ndarray,
    order: np.ndarray,
    damping: float,
) -> None:
    """Give each token in `order` its best dual variable, with the others held still."""
    for token in order:
        gradient = signs[token] * _score(data, weights, token) - 1 + damping * alpha[token]
        change = max(-alpha[token], -gradient / curvature[token])
        if change != 0:
            alpha[token] += change
            _add(data, weights, token, change * signs[token])
