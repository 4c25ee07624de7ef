"""Weights for the sets: checking the user's, and a rule that needs no labels."""

from collections.abc import Mapping, Sequence
from numbers import Real

import numpy as np
import scipy.optimize

from .stack import Stack

Weights = Mapping[str, float] | Sequence[float]
HALF_TRUST = 0.03  # a set whose best correlation with another is this low counts as half noise


def checked_weights(weights: Weights | str | None, names: list[str]) -> np.ndarray:
    """One weight per set. A set that is not named gets 1."""
    if isinstance(weights, str | Real):
        raise ValueError(
            f'weights is {weights!r}. Give a dict such as {{{names[0]!r}: 2}}, a list, or "auto".'
        )
    if weights is None or isinstance(weights, Mapping):
        given = {str(name): weight for name, weight in (weights or {}).items()}
    elif len(weights) == len(names):
        given = dict(zip(names, weights, strict=True))
    else:
        raise ValueError(
            f"Got {len(weights)} weights for {len(names)} sets. Give one each, or a dict by name."
        )
    for name, weight in given.items():
        if name not in map(str, names):
            raise ValueError(
                f"weights names {name!r}, which is not a set. Choose from {', '.join(map(str, names))}."
            )
        if not isinstance(weight, Real) or not 0 <= float(weight) < np.inf:
            raise ValueError(
                f"The weight of {name!r} is {weight!r}. Use a finite number that is not negative."
            )
    result = np.array([given.get(str(name), 1) for name in names], dtype=float)
    if not result.any():
        raise ValueError("Every weight is zero. Give at least one set a positive weight.")
    return result


def label_free_shares(stack: Stack) -> np.ndarray:
    """Each set's part in a dot product, with a mean of 1, from how the sets' cosines correlate.

    Each set's cosines are read as a noisy measurement of the true similarity. Generalised least squares then
    gives less to sets that repeat each other, and nothing to a set that agrees with no other. The result
    is multiplied by the set's effective rank, 1 / the variance of its cosines between random words.
    """
    covariance, _ = stack.covariance(stack.shared)
    spread = np.array([np.trace(covariance[block, block]) for block in stack.blocks])
    together = np.array([[np.square(covariance[a, b]).sum() for a in stack.blocks] for b in stack.blocks])
    together -= np.outer(spread, spread) / stack.shared_count  # what unrelated sets reach by chance
    variance = np.maximum(together.diagonal(), 1e-12)
    correlation = np.clip(together / np.sqrt(np.outer(variance, variance)), 0, 1)  # linear CKA
    np.fill_diagonal(correlation, 1)
    # A copy vouches for nothing. The small constant keeps every set when no two agree.
    agreement = (correlation * (1 - correlation**32)).max(axis=1) + 1e-4
    signal = agreement / (agreement + HALF_TRUST)
    # The damping rows make copies split their weight evenly.
    damping = 1e-2 * np.eye(len(signal))
    solved = scipy.optimize.nnls(np.vstack([correlation, damping]), np.r_[signal, np.zeros_like(signal)])[0]
    shares = solved * np.minimum(spread**2 / variance, stack.widths)
    return shares / shares.mean() if shares.any() else np.ones(len(shares))
