"""Optional steps on each set before it is combined. They act on chunks, so the sets are never copied."""

from functools import partial

import numpy as np

from .linear import top_eigen
from .stack import Group, Stack, normalize


def normalize_dimensions(stack: Stack, i: int) -> None:
    """Scale each of set i's dimensions to unit length across its vocabulary, as the paper does for GloVe."""
    lengths = np.sqrt(np.einsum("ij,ij->j", stack.tables[i], stack.tables[i], dtype=np.float64))
    scales = (1 / np.where(lengths > 0, lengths, 1)).astype(np.float32)
    stack.steps[i].insert(0, lambda chunk: chunk * scales)


def all_but_the_top(stack: Stack, i: int, count: int) -> None:
    """Remove set i's mean and first `count` principal directions (Mu & Viswanath 2018).

    They are estimated on the shared words, so that every set is judged on the same sample.
    """
    covariance, mean = stack.covariance(Group((i,), stack.shared.positions, np.arange(stack.widths[i])))
    top = top_eigen(covariance, count)[1] if count else np.zeros((len(mean), 0))
    stack.steps[i] += [partial(_remove, mean.astype(np.float32), top.astype(np.float32)), normalize]


def _remove(mean: np.ndarray, top: np.ndarray, chunk: np.ndarray) -> np.ndarray:
    chunk -= mean
    chunk -= (chunk @ top) @ top.T
    return chunk
