"""Vectors for the words that a set lacks: MutualLearning and its baselines (Yin & Schütze 2016, section 5).

A fitted fill's `completing(members)` maps the columns of the sets that know a word to all k columns.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from .linear import LinearMap, RowMap, normalize, ridge_solve
from .stack import Members, Stack, blocks_of, columns_of

MUTUAL_RIDGE = 0.1  # negligible beside thousands of unit vectors; it matters when two sets share few words


@dataclass(frozen=True)
class MutualFill:
    """A missing vector is the mean of its projections from the sets that know the word."""

    widths: np.ndarray
    projections: np.ndarray  # (k, k): block (i, j) takes set i's vectors to set j's

    def completing(self, members: Members) -> LinearMap:
        known = columns_of(self.widths, members)
        matrix = self.projections[known] / len(members)
        matrix[:, known] = np.eye(len(known), dtype=np.float32)
        return LinearMap(matrix)


def mutual_fill(stack: Stack) -> MutualFill:
    pairs = list(permutations(range(len(stack.names)), 2))
    own = {(i, j): np.zeros((stack.widths[i],) * 2) for i, j in pairs}  # XᵢᵀXᵢ over the words of both i and j
    cross = np.zeros((stack.width, stack.width))
    for group in stack.groups:
        if len(group.members) > 1:
            gram = stack.gram(group)
            cross[np.ix_(group.columns, group.columns)] += gram
            within = dict(zip(group.members, blocks_of(stack.widths[list(group.members)]), strict=True))
            for i, j in permutations(group.members, 2):
                own[i, j] += gram[within[i], within[i]]
    projections = np.eye(stack.width, dtype=np.float32)
    for i, j in pairs:
        block = stack.blocks[i], stack.blocks[j]
        projections[block] = ridge_solve(own[i, j], cross[block], MUTUAL_RIDGE)
    return MutualFill(stack.widths, projections)


@dataclass(frozen=True)
class AverageFill:
    """A missing vector is the mean of the set's known unit vectors."""

    widths: np.ndarray
    means: np.ndarray  # (k,)

    def completing(self, members: Members) -> RowMap:
        return lambda known: _with_known(np.tile(self.means, (len(known), 1)), known, self.widths, members)


def average_fill(stack: Stack) -> AverageFill:
    totals = np.zeros(stack.width)
    for group in stack.groups:
        for _, chunk in stack.chunks(group, "Averaging"):
            totals[group.columns] += chunk.sum(axis=0, dtype=np.float64)
    means = totals / stack.per_column((stack.rows >= 0).sum(axis=1))
    return AverageFill(stack.widths, means.astype(np.float32))


@dataclass(frozen=True)
class RandomFill:
    """A missing vector is a random unit vector."""

    widths: np.ndarray
    seed: int

    def completing(self, members: Members) -> RowMap:
        rng = np.random.default_rng([self.seed, *members])

        def complete(known: np.ndarray) -> np.ndarray:
            guesses = [
                normalize(rng.standard_normal((len(known), width), np.float32)) for width in self.widths
            ]
            return _with_known(np.hstack(guesses), known, self.widths, members)

        return complete


def random_fill(stack: Stack, *, seed: int = 0) -> RandomFill:
    return RandomFill(stack.widths, seed)


def _with_known(guesses: np.ndarray, known: np.ndarray, widths: np.ndarray, members: Members) -> np.ndarray:
    guesses[:, columns_of(widths, members)] = known
    return guesses


@dataclass(frozen=True)
class Filled:
    """A method's map from all k columns, with a fill before it for the words that some sets lack."""

    encoder: RowMap
    widths: np.ndarray
    fill: MutualFill | AverageFill | RandomFill | None  # None if only shared words will come

    def encode(self, stack: Stack) -> np.ndarray:
        return stack.mapped(self.for_members)

    def for_members(self, members: Members) -> RowMap:
        if len(members) == len(self.widths):
            return self.encoder
        assert self.fill is not None
        complete, encoder = self.fill.completing(members), self.encoder
        if isinstance(complete, LinearMap) and isinstance(encoder, LinearMap):
            return LinearMap(complete.matrix @ encoder.matrix, encoder.offset, encoder.unit)
        return lambda known: encoder(complete(known))
