"""The SVM solver's inner loops, compiled by numba.

`data` is (row starts, columns, values, dense, windows) of the types' features, and `weights` is one tag's
(sparse, dense, bias).
"""

from collections.abc import Callable

import numba
import numpy as np

from .features import WINDOW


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
def add_tokens(data: tuple, weights: tuple, amounts: np.ndarray) -> None:
    """Add each token's features to the weights, times its amount."""
    for token in range(len(amounts)):
        if amounts[token] != 0:
            _add(data, weights, token, np.float64(amounts[token]))  # one type of argument, so one compilation


@compiled
def sweep(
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
