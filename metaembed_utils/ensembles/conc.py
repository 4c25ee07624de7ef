"""CONC and SVD (Yin & Schütze 2016, sections 4.1 and 4.2). A weight multiplies a set's vectors."""

from dataclasses import dataclass

import numpy as np

from .linear import LinearMap, left_singular_map
from .stack import Stack


@dataclass(frozen=True)
class Scaling:
    scales: np.ndarray  # (k,)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return rows * self.scales


def conc(stack: Stack, dim: int, weights: np.ndarray) -> Scaling:
    return Scaling(stack.per_column(weights).astype(np.float32))


def svd(stack: Stack, dim: int, weights: np.ndarray) -> LinearMap:
    """The first columns of U, from the uncentred concatenation, with rows of unit length."""
    return LinearMap(left_singular_map(stack.gram(), stack.per_column(weights), dim, exponent=0), unit=True)
