"""Weights for the sets: checking the user's, and a rule that needs no labels."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import cast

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
    if weights is None:
        return np.ones(len(names))
    if has_labels(weights):
        given = {str(name): weight for name, weight in cast(Mapping[str, float], weights).items()}
    elif len(weights) == len(names):
        given = dict(zip(map(str, names), cast(Sequence[float], weights), strict=True))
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


def has_labels(weights: object) -> bool:
    """A dict has, and so has a pandas Series unless it is only numbered 0, 1, 2 and so on."""
    if isinstance(weights, Mapping):
        return True
    return hasattr(weights, "keys") and list(weights.keys()) != list(range(len(weights.keys())))


def label_free_shares(stack: Stack) -> np.ndarray:
    """Each set's part in a dot product, with a mean of 1, from how the sets' cosines correlate.

    Each set's cosines are read as a noisy measurement of the true similarity. Generalised least squares then
    gives less to sets that repeat each other, and nothing to a set that agrees with no other. The result
    is multiplied by the set's effective rank, since the cosines of a set with many directions are small.
    """
    correlation, ranks = cosine_agreement(stack)
    # The damping rows make copies split their weight evenly.
    inputs = np.vstack([correlation, 1e-2 * np.eye(len(ranks))])
    targets = np.concatenate([trust(correlation), np.zeros(len(ranks))])
    shares = scipy.optimize.nnls(inputs, targets)[0] * ranks
    return shares / shares.mean() if shares.any() else np.ones(len(shares))


def cosine_agreement(stack: Stack) -> tuple[np.ndarray, np.ndarray]:
    """How the sets' cosines between random shared words correlate (linear CKA), and the effective ranks."""
    covariance, _ = stack.covariance()
    spread = np.array([np.trace(covariance[block, block]) for block in stack.blocks])
    together = np.array([[np.square(covariance[a, b]).sum() for a in stack.blocks] for b in stack.blocks])
    together -= np.outer(spread, spread) / len(stack.shared.positions)  # what unrelated sets reach by chance
    variance = np.maximum(together.diagonal(), 1e-12)
    correlation = np.clip(together / np.sqrt(np.outer(variance, variance)), 0, 1)
    np.fill_diagonal(correlation, 1)
    return correlation, np.minimum(spread**2 / variance, stack.widths)


def trust(correlation: np.ndarray) -> np.ndarray:
    """From 0 for noise to nearly 1 for a set that some other set agrees with."""
    # A copy vouches for nothing. This factor is about 1 up to a correlation of 0.9, and falls to 0 at 1.
    not_a_copy = 1 - correlation**32
    best_agreement = (correlation * not_a_copy).max(axis=1)
    best_agreement += 1e-4  # keeps every set when no two agree
    return best_agreement / (best_agreement + HALF_TRUST)
