"""The default's fill: a linear guess at a word's meta-vector, mended by that guess's error on its neighbours.

Linear guesses alone lie in one narrow subspace, and so are nearer to each other than to the words that they
resemble. The neighbours are anchors: words that more sets know, whose meta-vectors are better founded.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .linear import RowMap, normalize
from .nearest import Cells
from .stack import Members, Stack, blocks_of, columns_of, spread_sample

MAX_ANCHORS = 16_384
CHUNK_SCALE = 16  # a search visits every cell once for each chunk, so its chunks are large
RIDGE = 0.1  # as in MutualLearning
OVERSHOOT = 1.15  # an average of errors is shorter than one error; this restores some of the length


@dataclass(frozen=True)
class NeighbourGuess:
    """For words that the same sets know: the anchors' mean meta-vector, plus the step from them to the word."""

    regression: np.ndarray  # (known columns, dim)
    anchors: np.ndarray  # (n, known columns)
    targets: np.ndarray  # (n, dim)
    searched: slice  # the columns in which neighbours are sought
    cells: Cells

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        shares = self.cells.neighbour_shares(rows[:, self.searched], self.anchors[:, self.searched])
        step = (OVERSHOOT * shares) @ self.anchors
        np.subtract(rows, step, out=step)
        guesses = step @ self.regression
        guesses += shares @ self.targets
        return guesses


@dataclass(frozen=True)
class Anchors:
    """Words with both their vectors in some sets and their meta-vectors, in float16 to halve a model's file."""

    widths: np.ndarray
    rows: np.ndarray  # (n, these sets' columns)
    targets: np.ndarray  # (n, dim)
    cells: list[Cells]  # for a search by each of these sets

    @cached_property
    def _unpacked(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        rows, targets = self.rows.astype(np.float32), self.targets.astype(np.float32)
        return rows, targets, rows.T @ rows, rows.T @ targets

    def guess(self, members: Members, leader: int) -> NeighbourGuess:
        """The guess from the members' columns, with neighbours by the set `leader`."""
        rows, targets, gram, cross = self._unpacked
        columns = columns_of(self.widths, members)
        gram = gram[np.ix_(columns, columns)] + RIDGE * np.eye(len(columns), dtype=np.float32)
        searched = blocks_of(self.widths[list(members)])[members.index(leader)]
        anchors = np.hstack([rows[:, blocks_of(self.widths)[i]] for i in members])
        regression = np.linalg.solve(gram, cross[columns])
        return NeighbourGuess(regression, anchors, targets, searched, self.cells[leader])

    @classmethod
    def of(cls, stack: Stack, members: Members, positions: np.ndarray, targets: np.ndarray) -> "Anchors":
        widths = stack.widths[list(members)]
        rows = stack.read(members, positions).astype(np.float16)
        cells = [Cells.around(rows[:, block].astype(np.float32)) for block in blocks_of(widths)]
        return cls(widths, rows, targets.astype(np.float16), cells)


@dataclass(frozen=True)
class NeighbourFilled:
    """A method's map from all k columns, and guesses at its result for the words that some sets lack."""

    encoder: RowMap
    unit: bool  # whether meta-vectors have length 1
    widths: np.ndarray
    weights: np.ndarray  # (sets,). A set with no weight is heard only on words that no other set knows.
    several: Anchors | None  # words that all the weighted sets know
    alone: list[Anchors | None]  # for each set, its words that another set knows too

    def for_members(self, members: Members) -> RowMap:
        weighted = np.flatnonzero(self.weights).tolist()
        heard = tuple(i for i in members if i in weighted)
        if len(heard) == len(weighted):
            return self._exact(members)
        if len(heard) > 1:
            assert self.several is not None
            leader = max(heard, key=self.weights.__getitem__)
            guess = self.several.guess(tuple(map(weighted.index, heard)), weighted.index(leader))
        else:
            heard = heard or (max(members, key=self._anchor_count),)
            anchors = self.alone[heard[0]]
            assert anchors is not None
            guess = anchors.guess((0,), 0)
        columns = columns_of(self.widths[list(members)], tuple(map(members.index, heard)))

        def encode(known: np.ndarray) -> np.ndarray:
            guesses = guess(known if heard == members else known[:, columns])
            return normalize(guesses) if self.unit else guesses

        return encode

    def _exact(self, members: Members) -> RowMap:
        """Only sets with no weight are missing, so zeros can stand in for them."""
        if len(members) == len(self.widths):
            return self.encoder

        def encode(known: np.ndarray) -> np.ndarray:
            rows = np.zeros((len(known), self.widths.sum()), dtype=np.float32)
            rows[:, columns_of(self.widths, members)] = known
            return self.encoder(rows)

        return encode

    def _anchor_count(self, i: int) -> int:
        anchors = self.alone[i]
        return 0 if anchors is None else len(anchors.rows)


def neighbour_filled(stack: Stack, encoder: RowMap, weights: np.ndarray, unit: bool) -> NeighbourFilled:
    """Anchors are added from the best founded down, since each kind needs the meta-vectors of the one before."""
    weighted = tuple(np.flatnonzero(weights).tolist())
    known = stack.rows >= 0
    knowers = known[list(weighted)].sum(axis=0)
    fitted = NeighbourFilled(encoder, unit, stack.widths, weights, None, [None] * len(weights))

    if len(weighted) > 2:
        positions = spread_sample(np.flatnonzero(knowers == len(weighted)), MAX_ANCHORS)
        targets = stack.only_words(positions).mapped(fitted.for_members)
        fitted = replace(fitted, several=Anchors.of(stack, weighted, positions, targets))

    unweighted = tuple(np.flatnonzero(weights == 0).tolist())
    for sets, least in ((weighted if len(weighted) > 1 else (), 2), (unweighted, 1)):
        samples = {i: spread_sample(np.flatnonzero(known[i] & (knowers >= least)), MAX_ANCHORS) for i in sets}
        if samples:
            needed = np.unique(np.concatenate(list(samples.values())))
            targets = stack.only_words(needed).mapped(fitted.for_members, CHUNK_SCALE)
            alone = list(fitted.alone)
            for i, positions in samples.items():
                alone[i] = Anchors.of(stack, (i,), positions, targets[np.searchsorted(needed, positions)])
            fitted = replace(fitted, alone=alone)
    return fitted
