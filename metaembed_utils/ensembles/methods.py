"""The methods that `combine` knows. To add one, write a function from a Job to vectors and list it here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .autoencoder import autoencoder
from .average import average
from .conc import conc, svd
from .gcca import gcca
from .job import Job
from .one_to_n import one_to_n, one_to_n_plus
from .procrustes import procrustes


@dataclass(frozen=True)
class Method:
    fit: Callable[[Job], np.ndarray]
    dim: int | None = 300  # the default width; None if the method always has its greatest
    max_dim: Callable[[np.ndarray], int] = np.sum  # from the sets' widths
    fill: str | None = "mutual"  # the default; None if the method covers the union by itself
    weight_power: int = 1  # a set's part in a dot product grows as weight ** weight_power
    has_adagrad: bool = False


METHODS = {
    "conc": Method(conc, dim=None, fill="none", weight_power=2),
    "svd": Method(svd, dim=200, fill="none", weight_power=2),
    "1ton": Method(one_to_n, dim=200, fill="none", has_adagrad=True),
    "1ton+": Method(one_to_n_plus, dim=200, fill=None, has_adagrad=True),
    "average": Method(average, dim=None, max_dim=np.max, weight_power=2),
    "procrustes": Method(procrustes, max_dim=np.max, weight_power=2),
    "gcca": Method(gcca),
    "autoencoder": Method(autoencoder),
}


def find_method(name: str) -> Method:
    if str(name).lower() not in METHODS:
        raise ValueError(f"Unknown method {name!r}. Choose from {', '.join(METHODS)}, or leave it out.")
    return METHODS[name.lower()]
