"""Vectors for the words that a set lacks: MutualLearning and its baselines (Yin & Schütze, section 5; lesson 04).

A fitted fill's `completing(members)` maps the columns of the sets that know a word to all k columns.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from .linear import LinearMap, RowMap, normalize, ridge_solve
from .stack import Members, Stack, blocks_of, columns_of

REGRESSION_RIDGE = 0.1  # matters only when two sets share few words


@dataclass
class Fill(ABC):
    widths: np.ndarray

    @abstractmethod
    def completing(self, members: Members) -> RowMap: ...

    def map_for(self, members: Members, encoder: RowMap) -> RowMap:
        """From the members' columns to the meta-vector: complete the row, and then apply the method's map."""
        if len(members) == len(self.widths):
            return encoder
        complete = self.completing(members)
        if isinstance(complete, LinearMap) and isinstance(encoder, LinearMap):
            return LinearMap(complete.matrix @ encoder.matrix, encoder.offset, encoder.unit)
        return lambda known: encoder(complete(known))

    def _with_known(self, guesses: np.ndarray, known: np.ndarray, members: Members) -> np.ndarray:
        guesses[:, columns_of(self.widths, members)] = known
        return guesses


@dataclass
class MutualFill(Fill):
    projections: np.ndarray  # (k, k): block (i, j) takes set i's vectors to set j's

    def completing(self, members: Members) -> LinearMap:
        known = columns_of(self.widths, members)
        matrix = self.projections[known] / len(members)
        return LinearMap(self._with_known(matrix, np.eye(len(known), dtype=np.float32), members))


def mutual_fill(stack: Stack) -> MutualFill:
    """MutualLearning: a missing vector is the mean of its projections from the sets that know the word.

    Each projection is a ridge regression from one set to another, on the words that both know.
    """
    pairs = list(permutations(stack.everyone, 2))
    own = {(i, j): np.zeros((stack.widths[i],) * 2) for i, j in pairs}  # XᵢᵀXᵢ over the words of both i and j
    cross = np.zeros((stack.width, stack.width))
    for members in stack.groups:
        if len(members) > 1:
            gram, columns = stack.gram(members), columns_of(stack.widths, members)
            cross[np.ix_(columns, columns)] += gram
            within = dict(zip(members, blocks_of(stack.widths[list(members)]), strict=True))
            for i, j in permutations(members, 2):
                own[i, j] += gram[within[i], within[i]]
    projections = np.eye(stack.width, dtype=np.float32)
    for i, j in pairs:
        block = stack.blocks[i], stack.blocks[j]
        projections[block] = ridge_solve(own[i, j], cross[block], REGRESSION_RIDGE)
    return MutualFill(stack.widths, projections)


@dataclass
class AverageFill(Fill):
    means: np.ndarray  # (k,)

    def completing(self, members: Members) -> RowMap:
        return lambda known: self._with_known(np.tile(self.means, (len(known), 1)), known, members)


def average_fill(stack: Stack) -> AverageFill:
    """A missing vector is the mean of the set's known unit vectors."""
    means = []
    for i in stack.everyone:
        known = stack.known_to((i,))
        total = sum(chunk.sum(axis=0, dtype=np.float64) for _, chunk in stack.chunks((i,), known))
        means.append(total / len(known))
    return AverageFill(stack.widths, np.hstack(means).astype(np.float32))


@dataclass
class RandomFill(Fill):
    seed: int

    def completing(self, members: Members) -> RowMap:
        rng = np.random.default_rng([self.seed, *members])

        def complete(known: np.ndarray) -> np.ndarray:
            guesses = [normalize(rng.standard_normal((len(known), d), np.float32)) for d in self.widths]
            return self._with_known(np.hstack(guesses), known, members)

        return complete


def random_fill(stack: Stack, *, seed: int = 0) -> RandomFill:
    """A missing vector is a random unit vector."""
    return RandomFill(stack.widths, seed)
