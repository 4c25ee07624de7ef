"""Several sets side by side: the words × k matrix that every method reads, and that is never built.

k is the sum of the sets' widths. Words are grouped by which sets know them. Within a group no entry is
missing, so a group is read in dense chunks and summed up by one Gram matrix, XᵀX.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..feedback import progress
from ..threads import on_all_cores
from .linear import Cleaner, RowMap

CHUNK_NUMBERS = 2**21  # 8 MB of float32: wide enough for BLAS
ROWS_IN_CACHE = 512  # cleaning makes several passes, which are quickest over a few rows at a time
Members = tuple[int, ...]  # some of the sets, by number, in rising order


def blocks_of(widths: np.ndarray) -> list[slice]:
    """Each set's columns among all k."""
    return [slice(end - width, end) for width, end in zip(widths, np.cumsum(widths), strict=True)]


def columns_of(widths: np.ndarray, members: Members) -> np.ndarray:
    """The members' columns among all k."""
    owners = np.repeat(np.arange(len(widths)), widths)
    return np.flatnonzero(np.isin(owners, members))


def spread_sample(positions: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the positions, evenly spaced, so that rare words are there beside frequent ones."""
    count = min(most, len(positions))
    return positions[np.arange(count) * len(positions) // max(count, 1)]


def parts_of(positions: np.ndarray, size: int) -> list[np.ndarray]:
    return [positions[start : start + size] for start in range(0, len(positions), size)]


@dataclass(frozen=True, eq=False)
class Stack:
    """Sets aligned on their union. Vectors are read through their set's cleaner, and so at unit length."""

    names: list[str]
    tables: list[np.ndarray]
    cleaners: list[Cleaner]
    rows: np.ndarray  # (sets, words): each word's row in each table, or -1
    words: list[str] | None  # None for plain arrays

    @property
    def size(self) -> int:
        return self.rows.shape[1]

    @property
    def everyone(self) -> Members:
        return tuple(range(len(self.names)))

    @cached_property
    def widths(self) -> np.ndarray:
        """The sets' widths as they are read."""
        pairs = zip(self.tables, self.cleaners, strict=True)
        return np.array([(table if one.basis is None else one.basis).shape[1] for table, one in pairs])

    @property
    def width(self) -> int:
        return int(self.widths.sum())

    @cached_property
    def blocks(self) -> list[slice]:
        return blocks_of(self.widths)

    def per_column(self, per_set: np.ndarray) -> np.ndarray:
        """(sets,) → (k,)"""
        return np.repeat(per_set, self.widths)

    @property
    def patterns(self) -> np.ndarray:
        """For each word, a number whose bit i says that set i knows it."""
        return (1 << np.arange(len(self.names))) @ (self.rows >= 0)

    @cached_property
    def groups(self) -> dict[Members, np.ndarray]:
        """The words' positions, by exactly which sets know them."""
        patterns = self.patterns.astype(np.uint16)
        order = np.argsort(patterns, kind="stable")
        groups = {}
        for positions in np.split(order, np.flatnonzero(np.diff(patterns[order])) + 1):
            if len(positions) and patterns[positions[0]]:
                groups[tuple(np.flatnonzero(self.rows[:, positions[0]] >= 0).tolist())] = positions
        return groups

    def known_to(self, members: Members) -> np.ndarray:
        """The positions of the words that all of `members` know, whoever else does."""
        return np.flatnonzero((self.rows[list(members)] >= 0).all(axis=0))

    @cached_property
    def shared(self) -> np.ndarray:
        return self.known_to(self.everyone)

    def cleaned_by(self, cleaners: Sequence[Cleaner]) -> Self:
        return replace(self, cleaners=list(cleaners))

    def only_sets(self, members: Members) -> Self:
        """Some of the sets. Every word keeps its place, even if none of these knows it."""
        if members == self.everyone:
            return self
        return replace(
            self,
            names=[self.names[i] for i in members],
            tables=[self.tables[i] for i in members],
            cleaners=[self.cleaners[i] for i in members],
            rows=self.rows[list(members)],
        )

    def only_words(self, positions: np.ndarray) -> Self:
        words = None if self.words is None else [self.words[place] for place in positions.tolist()]
        return replace(self, rows=self.rows[:, positions], words=words)

    def read(self, members: Members, positions: np.ndarray) -> np.ndarray:
        """Some sets' cleaned vectors, side by side, for words that they all know."""
        widths = self.widths[list(members)]
        result = np.empty((len(positions), widths.sum()), dtype=np.float32)
        for i, block in zip(members, blocks_of(widths), strict=True):
            rows = self.rows[i, positions]
            for start in range(0, len(rows), ROWS_IN_CACHE):
                few = slice(start, start + ROWS_IN_CACHE)
                result[few, block] = self.cleaners[i](np.asarray(self.tables[i][rows[few]], dtype=np.float32))
        return result

    def chunks(self, members: Members, positions: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The positions and what `read` gives for them, a part at a time."""
        rows_at_once = max(1024, CHUNK_NUMBERS // self.widths[list(members)].sum())
        for part in progress(parts_of(positions, rows_at_once), "Reading"):
            yield part, self.read(members, part)

    def moments(self, members: Members, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """XᵀX and the mean row, accumulated in float64."""
        width = self.widths[list(members)].sum()
        gram, total = np.zeros((width, width)), np.zeros(width)
        for _, chunk in self.chunks(members, positions):
            gram += chunk.T @ chunk
            total += np.ones(len(chunk), dtype=np.float32) @ chunk
        return gram, total / len(positions)

    @cached_property
    def _shared_moments(self) -> tuple[np.ndarray, np.ndarray]:
        return self.moments(self.everyone, self.shared)

    def gram(self, members: Members | None = None) -> np.ndarray:
        """XᵀX of one of `groups`, or of the shared words. Theirs is needed several times, so it is kept."""
        if members is None or members == self.everyone:
            return self._shared_moments[0]
        return self.moments(members, self.groups[members])[0]

    def covariance(self) -> tuple[np.ndarray, np.ndarray]:
        """The covariance (k, k) and the mean (k,) of the shared words."""
        gram, mean = self._shared_moments
        return gram / len(self.shared) - np.outer(mean, mean), mean


class LazyVectors:
    """The meta-vectors of a stack's words, filled in as they are needed, so that none is worked out twice."""

    def __init__(self, size: int, dim: int) -> None:
        self.vectors = np.zeros((size, dim), dtype=np.float32)  # takes no memory until it is written
        self._is_done = np.zeros(size, dtype=bool)

    def compute(
        self,
        stack: Stack,
        positions: np.ndarray | slice,
        map_for: Callable[[Members], RowMap],
        in_threads: bool = False,
    ) -> None:
        """Put each of these words through the map for the sets that know it. One that none knows stays zero.

        `in_threads` is for maps that are more than a matrix product, which BLAS spreads over the cores itself.
        """
        is_due = np.zeros_like(self._is_done)
        is_due[positions] = ~self._is_done[positions]
        self._is_done |= is_due
        all_are_due = is_due.all()
        jobs = []
        for members, group in stack.groups.items():
            due = group if all_are_due else group[is_due[group]]  # spares a copy of a long list
            if not len(due):
                continue
            row_map, width = map_for(members), max(stack.widths[list(members)].sum(), self.vectors.shape[1])
            if in_threads:
                jobs += [(members, part, row_map) for part in parts_of(due, 4 * CHUNK_NUMBERS // width)]
            else:
                for part, chunk in stack.chunks(members, due):
                    self.vectors[part] = row_map(chunk)

        def work(job: tuple[Members, np.ndarray, RowMap]) -> None:
            members, part, row_map = job
            self.vectors[part] = row_map(stack.read(members, part))

        on_all_cores(work, sorted(jobs, key=lambda job: -len(job[1])), "Filling")  # so that they end together
