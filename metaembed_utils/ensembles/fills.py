"""Vectors for the words that a set lacks: MutualLearning and its baselines (Yin & Schütze 2016, section 5)."""

from collections.abc import Callable
from itertools import permutations

import numpy as np

from ..progress_bar import progress
from ..vectors.vocabulary import unit_rows
from .job import Fill, Training
from .linear import LinearMap, ridge_solve
from .stack import Group, RowMap, Stack

MUTUAL_RIDGE = 0.1  # negligible beside thousands of unit vectors; it matters when two sets share few words
Projections = dict[tuple[int, int], np.ndarray]  # (i, j) → (dᵢ, dⱼ)


def mutual_fill(stack: Stack, training: Training) -> Fill:
    """A missing vector is the mean of its projections from the sets that know the word."""
    learn = _exact_projections if training.solver == "exact" else _adagrad_projections
    projections = learn(stack, training)

    def for_group(group: Group) -> RowMap:
        matrix = np.zeros((len(group.columns), stack.width), dtype=np.float32)
        matrix[np.arange(len(group.columns)), group.columns] = 1
        for j, block in enumerate(stack.blocks):
            if j not in group.members:
                matrix[:, block] = np.vstack([projections[i, j] for i in group.members]) / len(group.members)
        return LinearMap(matrix)

    return for_group


def _exact_projections(stack: Stack, training: Training) -> Projections:
    pairs = list(permutations(range(len(stack.names)), 2))
    own = {(i, j): np.zeros((stack.widths[i],) * 2) for i, j in pairs}  # XᵢᵀXᵢ over the words of both i and j
    cross = np.zeros((stack.width, stack.width))
    for group in stack.groups:
        if len(group.members) > 1:
            gram = stack.gram(group)
            cross[np.ix_(group.columns, group.columns)] += gram
            for i, j in permutations(group.members, 2):
                start = int(np.searchsorted(group.columns, stack.blocks[i].start))
                block = slice(start, start + stack.widths[i])
                own[i, j] += gram[block, block]
    return {
        (i, j): ridge_solve(own[i, j], cross[stack.blocks[i], stack.blocks[j]], MUTUAL_RIDGE)
        for i, j in pairs
    }


def _adagrad_projections(stack: Stack, training: Training) -> Projections:
    from .adagrad import train_projection

    projections = {}
    for i, j in progress(list(permutations(range(len(stack.names)), 2)), "MutualLearning"):
        both = np.flatnonzero((stack.rows[[i, j]] >= 0).all(axis=0))
        projections[i, j] = train_projection(stack.read((i,), both), stack.read((j,), both), training)
    return projections


def average_fill(stack: Stack, training: Training) -> Fill:
    """A missing vector is the mean of the set's known unit vectors."""
    totals = np.zeros(stack.width)
    for group in stack.groups:
        for _, chunk in stack.chunks(group, "Averaging"):
            totals[group.columns] += chunk.sum(axis=0, dtype=np.float64)
    means = (totals / stack.per_column((stack.rows >= 0).sum(axis=1))).astype(np.float32)
    return _overwritten_by_known(lambda count: np.tile(means, (count, 1)))


def random_fill(stack: Stack, training: Training) -> Fill:
    """A missing vector is a random unit vector."""
    rng = np.random.default_rng(training.seed)
    return _overwritten_by_known(
        lambda count: np.hstack(
            [unit_rows(rng.standard_normal((count, w), np.float32)) for w in stack.widths]
        )
    )


def _overwritten_by_known(guess: Callable[[int], np.ndarray]) -> Fill:
    def for_group(group: Group) -> RowMap:
        def complete(known: np.ndarray) -> np.ndarray:
            rows = guess(len(known))
            rows[:, group.columns] = known
            return rows

        return complete

    return for_group


FILLS = {"mutual": mutual_fill, "average": average_fill, "random": random_fill}


def find_fill(name: str) -> Callable[[Stack, Training], Fill]:
    if name not in FILLS:
        raise ValueError(f'Unknown fill {name!r}. Choose from {", ".join(FILLS)}, or in combine "none".')
    return FILLS[name]
