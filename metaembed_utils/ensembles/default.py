"""The recommended recipes, for words and for plain arrays. docs/results.md shows how they were chosen."""

import numpy as np

from .gcca import agreed_directions
from .linear import LinearMap
from .recipe import Recipe
from .stack import Stack
from .weights import cosine_agreement, label_free_shares, trust

FLOOR = 0.5  # the part of the weight that is handed out by one-source words


def for_words(stack: Stack, dim: int, weights: np.ndarray, *, ridge: float = 4.0) -> LinearMap:
    """GCCA that stresses the directions on which the sets agree most."""
    return agreed_directions(stack, dim, weights, ridge, emphasis=0.25)


def shares_with_a_floor(stack: Stack) -> np.ndarray:
    """The label-free shares, raised for a set that many words depend on alone.

    Those words can keep only as much of their meaning as the meta-embedding keeps of their one set.
    """
    known = stack.rows >= 0
    only_here = (known & (known.sum(axis=0) == 1)).sum(axis=1)
    # A handful of one-source words should not decide the weights.
    dependence = only_here / max(only_here.sum(), 0.1 * known.any(axis=0).sum())
    floors = FLOOR * dependence * trust(cosine_agreement(stack)[0])
    shares = label_free_shares(stack)
    shares = np.maximum(shares / shares.sum(), floors)
    return shares / shares.mean()


def for_arrays(stack: Stack, dim: int, weights: np.ndarray, *, ridge: float = 5.0) -> LinearMap:
    """Plain GCCA. Stressing the agreed directions, as for words, costs accuracy in search."""
    return agreed_directions(stack, dim, weights, ridge, emphasis=0)


FOR_WORDS = Recipe(
    for_words,
    unit=True,
    fill="neighbours",
    all_but_the_top=True,
    weights="auto",
    auto_shares=shares_with_a_floor,
    screens_sets=True,
)
# A sentence encoder's top directions hold topics, which matter, so it is only centred.
FOR_ARRAYS = Recipe(
    for_arrays, dim=1024, default_max_dim=np.max, unit=True, all_but_the_top=0, screens_sets=True
)
