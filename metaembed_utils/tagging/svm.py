"""One-vs-rest squared-hinge SVMs on windows of types, without a tokens × features matrix.

The solver is dual coordinate descent (Hsieh et al. 2008) on an active set. Nearly all tokens are far on the
right side of a tag's boundary and need no visit. They are found for all tags at once from per-type scores.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numba
import numpy as np
from threadpoolctl import threadpool_limits

from ..progress_bar import progress
from .features import WINDOW, TypeFeatures

MAX_ROUNDS = 100
SWEEPS_PER_ROUND = 8
TAGS_AT_ONCE = 8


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
        *(
            np.zeros((count, *shape), np.float32)
            for shape in ((WINDOW, sparse.shape[1]), (WINDOW, dense.shape[1]), ())
        )
    )
    squared = sparse.multiply(sparse).sum(axis=1) + np.square(dense).sum(axis=1)
    curvature = (squared[windows].sum(axis=1) + 1 + 0.5 / c).astype(np.float32)
    # Unsigned indices spare numba a check for negative ones in its inner loops.
    data = (sparse.indptr.astype(np.uint32), sparse.indices.astype(np.uint32), sparse.data, dense, windows)

    def solve(group: np.ndarray) -> float:
        objectives = {}
        signs = {tag: np.where(tags == tag, 1, -1).astype(np.float32) for tag in group}
        rngs = {tag: np.random.default_rng(tag) for tag in group}
        own = {tag: (weights.sparse[tag], weights.dense[tag], weights.bias[tag : tag + 1]) for tag in group}
        for tag in group:
            _start(data, own[tag], signs[tag] * duals[tag])
        for _ in range(MAX_ROUNDS):
            scores = token_scores(features, Weights(*(part[group] for part in weights))).T
            unfinished = []
            for tag, score in zip(group, scores, strict=True):
                alpha, slack = duals[tag], np.maximum(0, 1 - signs[tag] * score)
                half_norm = sum(float(np.square(part).sum()) for part in own[tag]) / 2
                objectives[tag] = half_norm + c * float(slack @ slack)
                lower_bound = float(alpha.sum() - alpha @ alpha / (4 * c)) - half_norm
                if objectives[tag] - lower_bound > tolerance * objectives[tag]:
                    unfinished.append(tag)
                    active = _active_set(alpha, slack, signs[tag], rngs[tag])
                    _descend(data, own[tag], alpha, signs[tag], curvature, active, 0.5 / c, rngs[tag])
            if not len(group := np.array(unfinished)):
                break
        return sum(objectives.values())

    by_size = np.argsort(-np.bincount(tags), kind="stable")
    pieces = max(2, -(-count // TAGS_AT_ONCE))
    groups = [by_size[i::pieces] for i in range(min(pieces, count))]
    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
        objective = sum(progress(pool.map(solve, groups), "SVM", total=len(groups)))
    return weights, duals, objective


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


@numba.njit(nogil=True, fastmath=True, cache=True)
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


@numba.njit(nogil=True, fastmath=True, cache=True)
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


@numba.njit(nogil=True, cache=True)
def _start(data: tuple, weights: tuple, amounts: np.ndarray) -> None:
    for token in range(len(amounts)):
        if amounts[token] != 0:
            _add(data, weights, token, amounts[token])


@numba.njit(nogil=True, cache=True)
def _sweep(
    data: tuple,
    weights: tuple,
    alpha: np.ndarray,
    signs: np.ndarray,
    curvature: np.ndarray,
    order: np.ndarray,
    damping: float,
) -> None:
    for token in order:
        gradient = signs[token] * _score(data, weights, token) - 1 + damping * alpha[token]
        change = max(-alpha[token], -gradient / curvature[token])
        if change != 0:
            alpha[token] += change
            _add(data, weights, token, change * signs[token])


def _descend(
    data: tuple,
    weights: tuple,
    alpha: np.ndarray,
    signs: np.ndarray,
    curvature: np.ndarray,
    active: np.ndarray,
    damping: float,
    rng: np.random.Generator,
) -> None:
    for _ in range(SWEEPS_PER_ROUND):
        _sweep(data, weights, alpha, signs, curvature, rng.permutation(active), damping)
        active = active[alpha[active] > 0]
