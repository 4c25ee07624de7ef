"""Regularised generalised CCA (Carroll 1968; for word vectors, Rastogi, Van Durme & Arora 2015)."""

import numpy as np

from .linear import LinearMap, power, top_eigen
from .stack import Stack


def gcca(stack: Stack, dim: int, weights: np.ndarray, *, ridge: float = 10.0) -> LinearMap:
    """Partly whiten each set, then keep the principal components: the directions that the sets agree on."""
    return agreed_directions(stack, dim, weights, ridge, emphasis=0)


def agreed_directions(
    stack: Stack, dim: int, weights: np.ndarray, ridge: float, emphasis: float
) -> LinearMap:
    """`ridge` is in units of the mean variance. Each direction is multiplied by its variance ** `emphasis`."""
    covariance, mean = stack.covariance()
    damping = ridge * covariance.diagonal().mean()
    whiteners = []
    for block, weight in zip(stack.blocks, weights, strict=True):
        values, vectors = np.linalg.eigh(covariance[block, block])
        whitener = np.sqrt(weight) * (vectors * power(values + damping, -0.5)) @ vectors.T
        covariance[block] = whitener @ covariance[block]
        covariance[:, block] = covariance[:, block] @ whitener
        whiteners.append(whitener)
    variances, directions = top_eigen(covariance, dim)
    parts = [whitener @ directions[block] for whitener, block in zip(whiteners, stack.blocks, strict=True)]
    # n centred words span only n - 1 directions. Any more are arbitrary, and `power` gives them no weight.
    variances[len(stack.shared.positions) - 1 :] = 0
    matrix = np.vstack(parts) * power(variances, emphasis)
    return LinearMap(matrix, -mean @ matrix, unit=True)
