"""The default's fill: a linear guess at a word's meta-vector, mended by that guess's error on its neighbours.

Linear guesses alone lie in one narrow subspace, and so are nearer to each other than to the words that they
resemble. The neighbours are anchors: words that more sets know.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from .anchors import Anchors
from .linear import RowMap, normalize
from .stack import Group, Members, Stack, columns_of, spread_sample

MAX_ANCHORS = 16_384
DRIFT_SAMPLE = 1000


@dataclass(frozen=True)
class NeighbourFilled:
    """A method's map from all k columns, and guesses at its result for the words that some sets lack."""

    encoder: RowMap
    dim: int
    unit: bool  # whether meta-vectors have length 1
    weights: np.ndarray  # (sets,). A set with no weight is heard only on words that no other set knows.
    several: Anchors | None  # words that all the weighted sets know
    alone: list[Anchors | None]  # for each set, its words that another set knows too

    def encode(self, stack: Stack) -> np.ndarray:
        vectors = np.empty((stack.size, self.dim), dtype=np.float32)
        weighted = tuple(np.flatnonzero(self.weights).tolist())
        searches = defaultdict(list)  # groups that seek neighbours in the same way share one search
        for group in stack.groups:
            heard = self._heard(group.members)
            group = Group(heard, group.positions, columns_of(stack.widths, heard))
            if heard == weighted:
                self._encode_known(stack, group, vectors)
            else:
                leader = max(heard, key=self.weights.__getitem__)
                searches[leader, len(heard) > 1].append(group)
        for (leader, has_several), groups in searches.items():
            anchors = self.several if has_several else self.alone[leader]
            assert anchors is not None
            self._guess(stack, groups, anchors, leader, vectors)
        return vectors

    def _heard(self, members: Members) -> Members:
        """The members with a weight or, if none has, the one with the most anchors."""
        counts = [len(anchors.targets) if anchors else 0 for anchors in self.alone]
        return tuple(i for i in members if self.weights[i]) or (max(members, key=counts.__getitem__),)

    def _encode_known(self, stack: Stack, group: Group, vectors: np.ndarray) -> None:
        for positions, known in stack.chunks(group, "Projecting"):
            rows = known
            if len(group.columns) < stack.width:  # zeros stand in for the sets with no weight
                rows = np.zeros((len(known), stack.width), dtype=np.float32)
                rows[:, group.columns] = known
            vectors[positions] = self.encoder(rows)

    def _guess(
        self, stack: Stack, groups: list[Group], anchors: Anchors, leader: int, vectors: np.ndarray
    ) -> None:
        shares = anchors.neighbour_shares(stack, leader, np.concatenate([one.positions for one in groups]))
        done = 0
        for group in groups:
            self._fill(stack, group, anchors, shares[done : done + len(group.positions)], vectors)
            done += len(group.positions)

    def _fill(
        self, stack: Stack, group: Group, anchors: Anchors, shares: csr_array, vectors: np.ndarray
    ) -> None:
        def fill_part(part: slice, rows: np.ndarray) -> None:
            guesses = anchors.guess(group.members, rows, shares[part])
            vectors[group.positions[part]] = normalize(guesses) if self.unit else guesses

        anchors.regression(group.members)  # solved once here, and not by every thread
        stack.on_all_cores(group, fill_part, "Filling")


def neighbour_filled(
    stack: Stack, encoder: RowMap, dim: int, unit: bool, weights: np.ndarray
) -> NeighbourFilled:
    """Anchors are added from the best founded down, since each kind needs the meta-vectors of the one before."""
    weighted = tuple(np.flatnonzero(weights).tolist())
    knowers = (stack.rows[list(weighted)] >= 0).sum(axis=0)
    fitted = NeighbourFilled(encoder, dim, unit, weights, None, [None] * len(weights))
    if len(weighted) > 2:
        positions = spread_sample(np.flatnonzero(knowers == len(weighted)), MAX_ANCHORS)
        targets = fitted.encode(stack.only_words(positions))
        fitted = replace(fitted, several=Anchors.of(stack, weighted, positions, targets))
    if len(weighted) > 1:
        fitted = _with_anchors_for(weighted, fitted, stack, eligible=knowers > 1)
    if unweighted := tuple(np.flatnonzero(weights == 0).tolist()):
        fitted = _with_anchors_for(unweighted, fitted, stack, eligible=knowers > 0)
    return fitted


def _with_anchors_for(
    sets: Members, fitted: NeighbourFilled, stack: Stack, eligible: np.ndarray
) -> NeighbourFilled:
    samples = {i: spread_sample(np.flatnonzero(eligible & (stack.rows[i] >= 0)), MAX_ANCHORS) for i in sets}
    needed = np.unique(np.concatenate(list(samples.values())))
    targets, alone = fitted.encode(stack.only_words(needed)), list(fitted.alone)
    for i, positions in samples.items():
        anchors = Anchors.of(stack, (i,), positions, targets[np.searchsorted(needed, positions)])
        own_words = spread_sample(np.flatnonzero(~eligible & (stack.rows[i] >= 0)), DRIFT_SAMPLE)
        has_enough = len(own_words) >= DRIFT_SAMPLE / 2
        alone[i] = anchors.without_drift(stack, own_words) if has_enough else anchors
    return replace(fitted, alone=alone)
