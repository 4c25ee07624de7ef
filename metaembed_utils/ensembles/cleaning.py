"""Fitting the optional steps that clean each set before it is combined. Each returns a new stack."""

from collections.abc import Collection
from dataclasses import replace
from numbers import Integral

import numpy as np

from .linear import top_eigen
from .stack import Stack, spread_sample

NARROWING_SAMPLE = 16_384


def normalize_dimensions(stack: Stack, names: Collection[str]) -> Stack:
    """Scale each dimension of these sets to unit length across its vocabulary, as the paper does for GloVe."""
    cleaners = list(stack.cleaners)
    for i in (stack.names.index(name) for name in names):
        lengths = np.sqrt(np.einsum("ij,ij->j", stack.tables[i], stack.tables[i], dtype=np.float64))
        scales = 1 / np.where(lengths > 0, lengths, 1)
        cleaners[i] = replace(cleaners[i], scales=scales.astype(np.float32))
    return stack.cleaned_by(cleaners)


def narrow(stack: Stack, width: int) -> Stack:
    """Cut each wider set to its `width` strongest directions. Fitting costs the cube of the summed width."""
    cleaners = list(stack.cleaners)
    for i in np.flatnonzero(stack.widths > width).tolist():
        from sklearn.utils.extmath import randomized_svd  # slow to import, and rarely needed

        sample = stack.read((i,), spread_sample(np.flatnonzero(stack.rows[i] >= 0), NARROWING_SAMPLE))
        directions = randomized_svd(sample, min(width, len(sample)), n_iter=2, random_state=0)[2]
        cleaners[i] = replace(cleaners[i], basis=np.ascontiguousarray(directions.T))
    return stack.cleaned_by(cleaners)


def all_but_the_top(stack: Stack, request: bool | int) -> Stack:
    """Remove each set's mean and first principal directions (Mu & Viswanath 2018).

    They are estimated on the shared words, so that every set is judged on the same sample.
    """
    cleaners, shared = [], stack.only_words(stack.shared.positions)
    for i, count in enumerate(_top_counts(request, stack)):
        covariance, mean = shared.only_sets((i,)).covariance()
        top = top_eigen(covariance, count)[1] if count else np.zeros((len(mean), 0))
        cleaners.append(replace(stack.cleaners[i], mean=mean.astype(np.float32), top=top.astype(np.float32)))
    return stack.cleaned_by(cleaners)


def _top_counts(request: bool | int, stack: Stack) -> np.ndarray:
    """How many directions to remove from each set. True is the authors' rule: width / 100."""
    room = np.minimum(stack.widths, max(len(stack.shared.positions) - 1, 1)) - 1
    if request is True:
        return np.minimum(stack.widths // 100, room)
    if not isinstance(request, Integral) or not 0 <= request <= room.min():
        raise ValueError(
            f"all_but_the_top is {request!r}. Use True, False or a count from 0 to {room.min()}."
        )
    return np.full(len(room), request)
