"""What `MetaEmbedding` needs to know about a method: the function that fits it, and its defaults."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .stack import Stack
from .weights import label_free_shares


@dataclass(frozen=True)
class Recipe:
    """`fit(stack, dim, weights, *, its own options)` returns a fitted map."""

    fit: Callable[..., Any]
    adagrad: Callable[..., Any] | None = None  # the paper's trainer, used in place of `fit` on request
    dim: int | None = 300  # the default width; None if the method always has its greatest
    max_dim: Callable[[np.ndarray], int] = np.sum  # from the sets' widths
    default_max_dim: Callable[[np.ndarray], int] = np.sum  # the same, when the width is left to the method
    unit: bool = False  # whether its vectors have length 1
    fill: str | None = "mutual"  # None if the method covers the union by itself
    all_but_the_top: bool | int = False
    weights: str | None = None
    auto_shares: Callable[[Stack], np.ndarray] = label_free_shares
    weight_power: int = 1  # a set's part in a dot product grows as weight ** weight_power
    screens_sets: bool = False  # whether it narrows very wide sets, and leaves out those that share few words
