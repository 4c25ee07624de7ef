"""Averaging (Coates & Bollegala 2018). A weight multiplies a set's vectors."""

import numpy as np

from .linear import LinearMap
from .stack import Stack


def average(stack: Stack, dim: int, weights: np.ndarray) -> LinearMap:
    """Narrower sets are padded with zeros at the end."""
    shares = weights / weights.sum()
    padding = [share * np.eye(width, dim) for share, width in zip(shares, stack.widths, strict=True)]
    return LinearMap(np.vstack(padding))
