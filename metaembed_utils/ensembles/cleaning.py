"""Fitting the steps that clean each set before it is combined (lesson 08)."""

from collections.abc import Collection
from dataclasses import replace
from numbers import Integral

import numpy as np
from sklearn.utils.extmath import randomized_svd

from ..threads import on_all_cores
from ..vocabulary import check_choice
from .linear import Cleaner, top_eigen
from .stack import Members, Stack, spread_sample

EASY_WIDTH = 4096  # the summed width up to which fitting takes seconds
NARROWED_WIDTH = 1024
NARROWING_SAMPLE = 16_384


def with_dimensions_normalized(stack: Stack, names: bool | str | Collection[str]) -> Stack:
    """Scale each dimension of these sets to unit length across its vocabulary, as the paper does for GloVe."""
    if isinstance(names, bool):
        names = stack.names if names else []
    cleaners = list(stack.cleaners)
    for name in map(str, [names] if isinstance(names, str) else names):
        check_choice("set in normalize_dimensions", name, stack.names)
        i = stack.names.index(name)
        lengths = np.sqrt(np.einsum("ij,ij->j", stack.tables[i], stack.tables[i], dtype=np.float64))
        cleaners[i] = replace(cleaners[i], scales=(1 / np.where(lengths > 0, lengths, 1)).astype(np.float32))
    return stack.cleaned_by(cleaners)


def narrowed(stack: Stack, dim: int) -> Stack:
    """Cut very wide sets to their strongest directions, since fitting costs the cube of the summed width."""
    if stack.width <= EASY_WIDTH:
        return stack
    width = max(dim, min(NARROWED_WIDTH, EASY_WIDTH // len(stack.names)))
    cleaners = list(stack.cleaners)
    for i in np.flatnonzero(stack.widths > width).tolist():
        sample = stack.read((i,), spread_sample(stack.known_to((i,)), NARROWING_SAMPLE))
        directions = randomized_svd(sample, min(width, len(sample)), n_iter=2, random_state=0)[2]
        cleaners[i] = replace(cleaners[i], basis=np.ascontiguousarray(directions.T))
    return stack.cleaned_by(cleaners)


def with_top_removed(stack: Stack, count: bool | int, members: Members) -> Stack:
    """All-but-the-top (Mu & Viswanath 2018): remove the members' means and first `count` principal directions.

    True is the authors' rule, width / 100. They are estimated on the words that all the members know.
    """
    if count is False:
        return stack
    shared = stack.known_to(members)
    room = np.minimum(stack.widths, max(len(shared) - 1, 1)) - 1
    most = room[list(members)].min()
    if count is not True and not (isinstance(count, Integral) and 0 <= count <= most):
        raise ValueError(f"all_but_the_top is {count!r}. Use True, False or a count from 0 to {most}.")

    def cleaner(i: int) -> Cleaner:
        if i not in members:
            return stack.cleaners[i]
        gram, mean = stack.moments((i,), shared)
        own_count = min(stack.widths[i] // 100, room[i]) if count is True else count
        top = np.zeros((len(mean), 0))
        if own_count:
            top = top_eigen(gram / len(shared) - np.outer(mean, mean), own_count)[1]
        return replace(stack.cleaners[i], mean=mean.astype(np.float32), top=top.astype(np.float32))

    return stack.cleaned_by(on_all_cores(cleaner, stack.everyone, "Cleaning"))
