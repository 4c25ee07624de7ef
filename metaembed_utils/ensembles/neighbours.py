"""The default's fill (lesson 08): a linear guess at a word's meta-vector, corrected by its neighbours' errors.

Linear guesses alone lie in one narrow subspace, and so are nearer to each other than to the words that they
resemble. The neighbours are *anchors*: words that more sets know, whose meta-vectors are well founded.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..threads import on_all_cores
from ..vocabulary import unit_rows
from .fills import REGRESSION_RIDGE
from .linear import RowMap, normalize, ridge_solve
from .stack import ROWS_IN_CACHE, LazyVectors, Members, Stack, blocks_of, columns_of, parts_of, spread_sample

NEIGHBOURS = 5
OVERSHOOT = 1.15  # a mean of vectors is shorter than one of them; this restores some of the length
FADE = 0.002  # in cosine
DRIFT_SAMPLE = 1000
MAX_ANCHORS = 16_384
ANCHORS_PER_CELL = 128  # a visit to a cell copies its list, so many small cells are slower
LIST_LENGTH = 1024
K_MEANS_STEPS = 3
ROWS_AT_ONCE = 128  # their cosines then stay in the processor's cache


@dataclass
class NeighbourFill:
    """Guesses the method's result itself, where the other fills guess the missing vectors."""

    widths: np.ndarray
    weights: np.ndarray  # (sets,). A set with no weight is used only for words that no other set knows.
    unit: bool  # whether meta-vectors have length 1
    several: "Anchors | None"  # for words in several sets: those that all the weighted sets know
    # For each set's one-source words: its words that another set knows too. None where `several` has enough.
    alone: "list[Anchors | None]"

    def map_for(self, members: Members, encoder: RowMap) -> RowMap:
        """From the members' columns to the meta-vector."""
        blocks = dict(zip(members, blocks_of(self.widths[list(members)]), strict=True))
        used = tuple(i for i in members if self.weights[i]) or (max(members, key=self._anchor_count),)

        def encode(known: np.ndarray) -> np.ndarray:
            if len(members) == len(self.widths):
                return encoder(known)
            rows = np.zeros((len(known), self.widths.sum()), dtype=np.float32)  # for the sets with no weight
            rows[:, columns_of(self.widths, members)] = known
            return encoder(rows)

        if used == tuple(np.flatnonzero(self.weights)):
            return encode
        anchors = self.several if len(used) > 1 else self.alone[used[0]] or self.several
        assert anchors is not None
        regression, searched = anchors.regression(used), max(used, key=self.weights.__getitem__)

        def guess(known: np.ndarray) -> np.ndarray:
            guesses = anchors.guess({i: known[:, blocks[i]] for i in used}, searched, regression)
            return normalize(guesses) if self.unit else guesses

        return guess

    def _anchor_count(self, i: int) -> int:
        anchors = self.alone[i]
        return len(anchors.targets) if anchors else 0


def neighbour_fill(
    stack: Stack, encoder: RowMap, weights: np.ndarray, unit: bool, known_vectors: LazyVectors
) -> NeighbourFill:
    """Anchors are added from the best founded down, since each kind needs the meta-vectors of the one before."""
    fill = NeighbourFill(stack.widths, weights, unit, None, [None] * len(weights))
    weighted, unweighted = tuple(np.flatnonzero(weights).tolist()), np.flatnonzero(weights == 0).tolist()
    set_counts = (stack.rows[list(weighted)] >= 0).sum(axis=0)

    def anchors_for(groups: list[Members], eligible: np.ndarray) -> list[Anchors]:
        """For each group of sets, anchors from the eligible words that it knows."""
        known = {sets: stack.known_to(sets) for sets in groups}
        samples = {sets: spread_sample(words[eligible[words]], MAX_ANCHORS) for sets, words in known.items()}
        needed = np.unique(np.concatenate(list(samples.values())))
        known_vectors.compute(stack, needed, lambda members: fill.map_for(members, encoder), in_threads=True)

        def build(sets: Members) -> Anchors:
            return Anchors.of(
                stack, sets, samples[sets], known_vectors.vectors[samples[sets]], to_guess=~eligible
            )

        return on_all_cores(build, groups, "Anchors")

    if len(weighted) > 2:
        [fill.several] = anchors_for([weighted], set_counts == len(weighted))
    if len(weighted) == 2 or (fill.several and len(fill.several.targets) < MAX_ANCHORS):
        for anchors in anchors_for([(i,) for i in weighted], set_counts > 1):
            fill.alone[anchors.sets[0]] = anchors
    if unweighted:
        for anchors in anchors_for([(i,) for i in unweighted], set_counts > 0):
            fill.alone[anchors.sets[0]] = anchors
    return fill


@dataclass
class Anchors:
    """Words to guess from. Their vectors are kept in float16, which halves a model's file."""

    sets: list[int]  # the sets that know every anchor
    rows: list[np.ndarray]  # (n, d) for each of these
    cells: "list[Cells]"  # for a search in each of these
    targets: np.ndarray  # (n, dim): the meta-vectors
    drift: np.ndarray | None = None  # (all their d,): for each set, a direction that steps may not take
    _regressions: dict[Members, np.ndarray] = field(default_factory=dict, init=False)  # not saved

    @classmethod
    def of(
        cls, stack: Stack, sets: Members, positions: np.ndarray, targets: np.ndarray, to_guess: np.ndarray
    ) -> "Anchors":
        def indexed(i: int) -> tuple[np.ndarray, Cells, np.ndarray]:
            anchors = stack.read((i,), positions)
            sample = spread_sample(np.flatnonzero(to_guess & (stack.rows[i] >= 0)), DRIFT_SAMPLE)
            cells = Cells.around(anchors)
            return anchors.astype(np.float16), cells, _drift(stack.read((i,), sample), anchors, cells)

        rows, cells, drifts = zip(*on_all_cores(indexed, sets, "Anchors"), strict=True)
        return cls(list(sets), list(rows), list(cells), targets.astype(np.float16), np.concatenate(drifts))

    def guess(self, rows: dict[int, np.ndarray], searched: int, regression: np.ndarray) -> np.ndarray:
        """The linear guess plus the neighbours' mean error, rearranged so that no error need be stored.

        It is the neighbours' mean meta-vector, plus the linear image of the step from them to the word.
        `rows` has the words' vectors in each set that knows them. Neighbours are sought in the set `searched`.
        """
        shares = self.cells[self.sets.index(searched)].neighbour_shares(rows[searched], self._rows[searched])
        guesses = shares @ self._targets
        for start in range(0, len(guesses), ROWS_IN_CACHE):
            few = slice(start, start + ROWS_IN_CACHE)
            stretched = OVERSHOOT * shares[few]
            steps = np.hstack([one[few] - stretched @ self._rows[i] for i, one in rows.items()])
            guesses[few] += steps @ regression
        return guesses

    def regression(self, members: Members) -> np.ndarray:
        """The ridge regression from the members' columns to the meta-vector, blind to their drift."""
        if members in self._regressions:
            return self._regressions[members]
        widths = np.array([one.shape[1] for one in self.rows])
        places = tuple(self.sets.index(i) for i in members)
        columns = columns_of(widths, places)
        gram, cross = self._moments
        solved = ridge_solve(gram[np.ix_(columns, columns)], cross[columns], REGRESSION_RIDGE)
        if self.drift is not None:
            for block in blocks_of(widths[list(places)]):
                drift = self.drift[columns[block]]
                solved[block] -= np.outer(drift, drift @ solved[block])
        return self._regressions.setdefault(members, solved.astype(np.float32))

    @cached_property
    def _rows(self) -> dict[int, np.ndarray]:
        return {i: one.astype(np.float32) for i, one in zip(self.sets, self.rows, strict=True)}

    @cached_property
    def _targets(self) -> np.ndarray:
        return self.targets.astype(np.float32)

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        joined = np.hstack(list(self._rows.values()))
        return joined.T @ joined, joined.T @ self._targets


def _drift(rows: np.ndarray, anchors: np.ndarray, cells: "Cells") -> np.ndarray:
    """The way in which these words tend to step from their neighbours: a unit vector, or zeros if they are few.

    That way says "rare" or "foreign". Left in, it would draw all such words together.
    """
    if len(rows) < DRIFT_SAMPLE / 2:
        return np.zeros(rows.shape[1], dtype=np.float32)
    steps = rows - OVERSHOOT * cells.neighbour_shares(rows, anchors) @ anchors
    return unit_rows(steps.mean(axis=0))


@dataclass
class Cells:
    """An index for finding nearest anchors: space split into cells, each listing the anchors near its centre.

    A vector is compared with the centres, and then only with its own cell's list.
    """

    centres: np.ndarray  # (cells, d)
    lists: np.ndarray  # (cells, anchors / 8): one bit for each anchor, set if the cell lists it

    @classmethod
    def around(cls, anchors: np.ndarray) -> "Cells":
        if len(anchors) <= 2 * LIST_LENGTH:  # few enough to compare with all
            return cls(anchors[:1].copy(), np.packbits(np.ones((1, len(anchors)), dtype=bool), axis=1))
        every_anchor, centres = np.arange(len(anchors)), anchors[::ANCHORS_PER_CELL]
        for _ in range(K_MEANS_STEPS):
            owners = (anchors @ centres.T).argmax(axis=1)
            members = csr_array((np.ones(len(anchors), np.float32), (owners, every_anchor)))
            centres = normalize(members @ anchors)
        cosines = centres @ anchors.T
        listed = cosines >= np.partition(cosines, -LIST_LENGTH, axis=1)[:, [-LIST_LENGTH]]
        listed[cosines.argmax(axis=0), every_anchor] = True  # even an anchor that is far from every centre
        return cls(centres, np.packbits(listed, axis=1))

    def neighbour_shares(self, rows: np.ndarray, anchors: np.ndarray) -> csr_array:
        """(rows, anchors): a matrix that averages each row's five nearest anchors."""
        cell_of_row = (rows @ self.centres.T).argmax(axis=1)
        found = np.zeros((len(rows), NEIGHBOURS), dtype=np.int32)
        shares = np.zeros((len(rows), NEIGHBOURS), dtype=np.float32)
        for cell in np.unique(cell_of_row):
            listed = np.flatnonzero(np.unpackbits(self.lists[cell]).view(bool))
            candidates = anchors.take(listed, axis=0).T
            for part in parts_of(np.flatnonzero(cell_of_row == cell), ROWS_AT_ONCE) if len(listed) else []:
                places, shares[part] = _nearest(rows[part] @ candidates)
                found[part] = listed[places]
        ends = np.arange(0, found.size + 1, NEIGHBOURS)
        return csr_array((shares.ravel(), found.ravel(), ends), shape=(len(rows), len(anchors)))


def _nearest(cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's five greatest cosines, and their shares in an average."""
    every_row = np.arange(len(cosines))
    places = np.empty((len(cosines), NEIGHBOURS + 1), dtype=np.int32)
    best = np.empty(places.shape, dtype=np.float32)
    for rank in range(NEIGHBOURS + 1):  # for so few, argmax is much faster than a partition
        places[:, rank] = cosines.argmax(axis=1)
        best[:, rank] = cosines[every_row, places[:, rank]]
        cosines[every_row, places[:, rank]] = -2
    # A neighbour fades out as it nears the sixth, so that rounding cannot change the result by swapping them.
    shares = np.minimum((best[:, :-1] - best[:, -1:]) / FADE, 1)
    return places[:, :-1], shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)
