"""Anchors: words whose meta-vectors are well founded, and from which other words' are guessed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from ..vectors.vocabulary import unit_rows
from .linear import ridge_solve
from .nearest import Cells
from .stack import Group, Members, Stack, columns_of

RIDGE = 0.1  # as in MutualLearning
OVERSHOOT = 1.15  # a mean of vectors is shorter than one of them; this restores some of the length
SEARCH_ROWS = 120_000  # a search visits every cell once for each chunk, so its chunks are large


@dataclass(frozen=True)
class Anchors:
    """The vectors are kept in float16, which halves a model's file."""

    sets: list[int]  # the sets that know every anchor
    rows: list[np.ndarray]  # (n, d) for each of these
    cells: list[Cells]  # for a search in each of these
    targets: np.ndarray  # (n, dim): the meta-vectors
    drift: np.ndarray | None = None  # (d,): a unit direction that steps may not take
    _regressions: dict[Members, np.ndarray] = field(default_factory=dict, metadata={"saved": False})

    @classmethod
    def of(cls, stack: Stack, sets: Members, positions: np.ndarray, targets: np.ndarray) -> "Anchors":
        rows = [stack.read((i,), positions) for i in sets]
        cells = [Cells.around(one) for one in rows]
        return cls(list(sets), [one.astype(np.float16) for one in rows], cells, targets.astype(np.float16))

    def neighbour_shares(self, stack: Stack, i: int, positions: np.ndarray) -> csr_array:
        """(words, anchors): a matrix that averages each word's nearest anchors, as set i sees them."""
        words = Group((i,), positions, columns_of(stack.widths, (i,)))
        cells, anchors = self.cells[self.sets.index(i)], self._rows[i]

        def search(_: slice, rows: np.ndarray) -> csr_array:
            return cells.neighbour_shares(rows, anchors)

        return vstack(stack.on_all_cores(words, search, "Neighbours", SEARCH_ROWS), format="csr")

    def guess(self, members: Members, rows: np.ndarray, shares: csr_array) -> np.ndarray:
        """The neighbours' mean meta-vector, plus the linear image of the step from them to the word."""
        guesses = self._steps(members, rows, shares) @ self.regression(members)
        guesses += shares @ self._targets
        return guesses

    def without_drift(self, stack: Stack, positions: np.ndarray) -> "Anchors":
        """For anchors of one set. These words, which only that set knows, tend to step the same way.

        That way says "rare" or "foreign". Left in, it would draw all such words together.
        """
        [i] = self.sets
        steps = self._steps((i,), stack.read((i,), positions), self.neighbour_shares(stack, i, positions))
        return replace(self, drift=unit_rows(steps.mean(axis=0)), _regressions={})

    def _steps(self, members: Members, rows: np.ndarray, shares: csr_array) -> np.ndarray:
        stretched = OVERSHOOT * shares
        return rows - np.hstack([stretched @ self._rows[i] for i in members])

    def regression(self, members: Members) -> np.ndarray:
        """The ridge regression from the members' columns to the meta-vector."""
        if members not in self._regressions:
            widths = np.array([one.shape[1] for one in self.rows])
            columns = columns_of(widths, tuple(self.sets.index(i) for i in members))
            gram, cross = self._moments
            solved = ridge_solve(gram[np.ix_(columns, columns)], cross[columns], RIDGE)
            if self.drift is not None:
                solved -= np.outer(self.drift, self.drift @ solved)
            self._regressions[members] = solved.astype(np.float32)
        return self._regressions[members]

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
