"""1TON and 1TON+ (Yin & Schütze 2016, sections 4.3 and 4.4). A weight multiplies a set's squared error."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from ..progress_bar import progress
from .job import Job
from .linear import LinearMap, left_singular_map, ridge_solve, top_eigen
from .stack import Group, Stack

RIDGE = 0.3  # as a share of the dim-th singular value
MAX_SWEEPS = 200
TOLERANCE = 1e-4  # stop when a sweep removes less than this share of the loss


def one_to_n(job: Job) -> np.ndarray:
    """U·S^½ of the weighted concatenation: of all least-error solutions, the one with the smallest factors."""
    stack, scales = job.stack, job.stack.per_column(np.sqrt(job.weights))
    if job.training.solver == "exact":
        return job.encode(
            LinearMap(left_singular_map(stack.gram(stack.shared), scales, job.dim, exponent=0.5))
        )

    from .adagrad import train_one_to_n

    trained, projections, _ = train_one_to_n(job, union=False)
    # Words outside the training set get the vector that the trained projections fit best.
    vectors = job.encode(LinearMap(scales[:, None] * np.linalg.pinv(projections.T * scales)))
    vectors[stack.shared.positions] = trained
    return vectors


def one_to_n_plus(job: Job) -> np.ndarray:
    return fit_one_to_n_plus(job)[0]


def fit_one_to_n_plus(job: Job) -> tuple[np.ndarray, Callable[[int, np.ndarray], np.ndarray]]:
    """The (union, dim) vectors, and a function that gives set i's learnt vectors at some positions."""
    stack = job.stack
    if job.training.solver == "adagrad":
        from .adagrad import train_one_to_n

        vectors, _, targets = train_one_to_n(job, union=True)
        return vectors, lambda i, positions: targets[positions, stack.blocks[i]]

    encoders, projections = _alternate(job)
    vectors = np.empty((len(stack.words), job.dim), dtype=np.float32)
    for group in stack.groups:
        encoder = LinearMap(encoders(group))
        for positions, chunk in stack.chunks(group, "Projecting"):
            vectors[positions] = encoder(chunk)
    return (
        vectors,
        lambda i, positions: vectors[positions] @ projections[stack.blocks[i]].T.astype(np.float32),
    )


@dataclass
class _Summary:
    """A group's Gram matrix, or its rows where those take less room. float32 halves a sweep's time."""

    group: Group
    matrix: np.ndarray
    is_gram: bool

    @classmethod
    def of(cls, stack: Stack, group: Group) -> "_Summary":
        if len(group.positions) < len(group.columns):
            return cls(group, stack.read(group.members, group.positions), is_gram=False)
        return cls(group, stack.gram(group).astype(np.float32), is_gram=True)

    def gram(self) -> np.ndarray:
        return self.matrix if self.is_gram else self.matrix.T @ self.matrix

    def products(self, factor: np.ndarray, inverse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """XᵀW and WᵀW for the group's meta-embeddings W = X @ factor @ inverse."""
        if self.is_gram:
            encoder = (factor @ inverse).astype(np.float32)
            cross = self.matrix @ encoder
            return cross, encoder.T @ cross
        meta = self.matrix @ factor.astype(np.float32) @ inverse.astype(np.float32)
        return self.matrix.T @ meta, meta.T @ meta


def _alternate(job: Job) -> tuple[Callable[[Group], np.ndarray], np.ndarray]:
    """Minimise Σᵢ weightᵢ |Xᵢ − W Mᵢᵀ|² over known entries + λ(|W|² + Σᵢ weightᵢ |Mᵢ|²), by turns in W and M.

    Returns each group's map from its known columns to W, and the stacked (k, dim) projections M.
    W is only ever seen through Gram matrices, so a sweep costs the same for any vocabulary.
    """
    stack, dim = job.stack, job.dim
    weights = stack.per_column(job.weights)
    summaries = [_Summary.of(stack, group) for group in stack.groups]
    zero_filled = np.zeros((stack.width, stack.width))
    for summary in summaries:
        zero_filled[np.ix_(summary.group.columns, summary.group.columns)] += summary.gram()
    energy = weights @ zero_filled.diagonal()
    scales = np.sqrt(weights)
    values, directions = top_eigen(zero_filled * np.outer(scales, scales), dim)
    # The floor keeps the solves defined when the data has fewer than dim directions.
    ridge = (job.training.ridge or RIDGE) * max(np.sqrt(values[-1]), 1e-3 * np.sqrt(values[0]), 1e-9)
    projections = directions * values**0.25 / np.where(scales > 0, scales, np.inf)[:, None]

    def normal_equations(group: Group) -> tuple[np.ndarray, np.ndarray]:
        known = projections[group.columns]
        factor = known * weights[group.columns, None]
        return factor, np.linalg.inv(known.T @ factor + ridge * np.eye(dim))

    def sweep(pool: ThreadPoolExecutor) -> float:
        """Update the projections, and return the loss before the update."""
        cross, meta_grams = np.zeros((stack.width, dim)), np.zeros((len(stack.names), dim, dim))
        meta_gram = np.zeros((dim, dim))
        products = pool.map(lambda summary: summary.products(*normal_equations(summary.group)), summaries)
        for group, (group_cross, group_gram) in zip(stack.groups, products, strict=True):
            cross[group.columns] += group_cross
            meta_grams[list(group.members)] += group_gram
            meta_gram += group_gram
        loss = energy + weights @ (projections * (ridge * projections - cross)).sum(axis=1)
        for block, gram in zip(stack.blocks, meta_grams, strict=True):
            projections[block] = ridge_solve(gram, cross[block].T, ridge).T
        projections[:] = projections @ _balance(meta_gram, projections.T @ (projections * weights[:, None]))
        return loss

    previous = np.inf
    # The matrices are too small for BLAS to share between cores, so each core takes whole groups.
    with threadpool_limits(1), ThreadPoolExecutor(os.cpu_count()) as pool:
        for _ in progress(range(job.training.epochs or MAX_SWEEPS), "1TON+"):
            loss = sweep(pool)
            if job.training.epochs is None and previous - loss <= TOLERANCE * abs(loss):
                break
            previous = loss
    return lambda group: np.matmul(*normal_equations(group)), projections


def _balance(meta_gram: np.ndarray, projection_gram: np.ndarray) -> np.ndarray:
    """The T for which W T⁻ᵀ and M T have the same product as W and M, and the least penalty.

    Alternation alone creeps towards this balance, the more slowly the smaller the ridge.
    """
    jitter = (1e-6 * np.trace(meta_gram) / len(meta_gram) + 1e-30) * np.eye(len(meta_gram))
    values, vectors = np.linalg.eigh(meta_gram + jitter)
    root = vectors * np.sqrt(np.abs(values))
    values, vectors = top_eigen(root.T @ (projection_gram + jitter) @ root, len(root))
    return root @ vectors * np.maximum(values, 1e-20 * values[0] + 1e-300) ** -0.25
