"""The methods and fills by name. To add one, write a function that returns a fitted map, and list it here."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import default
from .adagrad import one_to_n_by_adagrad, one_to_n_plus_by_adagrad
from .autoencoder import autoencoder
from .average import average
from .conc import conc, svd
from .fills import average_fill, mutual_fill, random_fill
from .gcca import gcca
from .one_to_n import one_to_n, one_to_n_plus
from .procrustes import procrustes
from .recipe import Recipe

METHODS = {
    "default": default.FOR_WORDS,
    "conc": Recipe(conc, dim=None, fill="none", weight_power=2),
    "svd": Recipe(svd, dim=200, unit=True, fill="none", weight_power=2),
    "1ton": Recipe(one_to_n, one_to_n_by_adagrad, dim=200, fill="none"),
    "1ton+": Recipe(one_to_n_plus, one_to_n_plus_by_adagrad, dim=200, fill=None),
    "average": Recipe(average, dim=None, max_dim=np.max, weight_power=2),
    "procrustes": Recipe(procrustes, max_dim=np.max, weight_power=2),
    "gcca": Recipe(gcca, unit=True),
    "autoencoder": Recipe(autoencoder, unit=True),
}
# These guess the missing vectors, before the method. "neighbours" guesses the method's result instead.
FILLS: dict[str, Callable[..., Any]] = {"mutual": mutual_fill, "average": average_fill, "random": random_fill}
FILL_NAMES = (*FILLS, "neighbours", "none")


def method_name(method: str | None) -> str:
    name = "default" if method is None else str(method).lower()
    if name not in METHODS:
        raise ValueError(f"Unknown method {method!r}. Choose from {', '.join(METHODS)}, or leave it out.")
    return name


def recipe_for(name: str, has_words: bool) -> Recipe:
    return default.FOR_ARRAYS if name == "default" and not has_words else METHODS[name]
