"""Several sets side by side: the words × k matrix that every method reads, and that is never built.

Words are grouped by which sets know them. Within a group no entry is missing, so a group is read in
dense chunks and summed up by one Gram matrix.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from gensim.models import KeyedVectors

from ..progress_bar import progress
from ..vectors.vocabulary import folded_rows, row_lengths

CHUNK_NUMBERS = 2**21  # 8 MB of float32: wide enough for BLAS, small enough for the cache
RowMap = Callable[[np.ndarray], np.ndarray]


def normalize(chunk: np.ndarray) -> np.ndarray:
    """`unit_rows` in place, for chunks that are already copies."""
    lengths = row_lengths(chunk)
    chunk /= np.where(lengths > 0, lengths, 1)[:, None]
    return chunk


@dataclass(frozen=True, eq=False)
class Group:
    """The words known to exactly the sets in `members`."""

    members: tuple[int, ...]
    positions: np.ndarray  # their places in Stack.words
    columns: np.ndarray  # the members' columns among all k


class Stack:
    """Sets aligned on their union, or on their shared words alone. Vectors are read at unit length."""

    def __init__(
        self, sources: Mapping[str, KeyedVectors], *, union: bool = True, fold_case: bool = False
    ) -> None:
        self.names = list(sources)
        self.tables = [source.vectors for source in sources.values()]
        self.steps: list[list[RowMap]] = [[normalize] for _ in self.names]  # applied to each chunk read
        self.widths = np.array([table.shape[1] for table in self.tables])
        self.width = int(self.widths.sum())
        self.blocks = [slice(end - w, end) for w, end in zip(self.widths, self.widths.cumsum(), strict=True)]

        self.words, self.rows = _align(
            [folded_rows(s.index_to_key) if fold_case else s.key_to_index for s in sources.values()]
        )
        known = self.rows >= 0
        if not union:
            kept = np.flatnonzero(known.all(axis=0))
            self.words, self.rows, known = [self.words[i] for i in kept], self.rows[:, kept], known[:, kept]
        patterns = (1 << np.arange(len(sources))) @ known
        order = np.argsort(patterns, kind="stable")
        ends = np.flatnonzero(np.diff(patterns[order])) + 1
        self.groups = [self._group(positions) for positions in np.split(order, ends) if len(positions)]
        self.shared_count = int(known.all(axis=0).sum())
        self._shared_moments: tuple[np.ndarray, np.ndarray] | None = None

    def _group(self, positions: np.ndarray) -> Group:
        members = tuple(np.flatnonzero(self.rows[:, positions[0]] >= 0).tolist())
        return Group(members, positions, np.r_[tuple(self.blocks[i] for i in members)])

    @property
    def shared(self) -> Group:
        return self.groups[-1]

    def per_column(self, per_source: np.ndarray) -> np.ndarray:
        """(sources,) → (k,)"""
        return np.repeat(per_source, self.widths)

    def read(self, members: tuple[int, ...], positions: np.ndarray) -> np.ndarray:
        """Some sets' unit vectors, side by side, for words that they all know."""
        parts = []
        for i in members:
            part = np.asarray(self.tables[i][self.rows[i, positions]], dtype=np.float32)
            for step in self.steps[i]:
                part = step(part)
            parts.append(part)
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def chunks(self, group: Group, description: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        step = max(1024, CHUNK_NUMBERS // len(group.columns))
        for start in progress(range(0, len(group.positions), step), description):
            positions = group.positions[start : start + step]
            yield positions, self.read(group.members, positions)

    def _moments(self, group: Group) -> tuple[np.ndarray, np.ndarray]:
        """XᵀX and the mean row of a group, accumulated in float64. The shared words' are kept."""
        if group is self.shared and self._shared_moments is not None:
            return self._shared_moments
        gram, total = np.zeros((len(group.columns),) * 2), np.zeros(len(group.columns))
        for _, chunk in self.chunks(group, "Gram matrix"):
            gram += chunk.T @ chunk
            total += np.ones(len(chunk), dtype=np.float32) @ chunk
        moments = gram, total / len(group.positions)
        if group is self.shared:
            self._shared_moments = moments
        return moments

    def gram(self, group: Group) -> np.ndarray:
        return self._moments(group)[0]

    def covariance(self, group: Group) -> tuple[np.ndarray, np.ndarray]:
        """The covariance and the mean of a group's columns."""
        gram, mean = self._moments(group)
        return gram / len(group.positions) - np.outer(mean, mean), mean


def _align(indexes: list[dict[str, int]]) -> tuple[list[str], np.ndarray]:
    """The union's words, and each word's row in each set: (sets, words), -1 where a set lacks it."""
    place: dict[str, int] = {}
    places = []
    for index in indexes:
        found = np.fromiter(map(place.get, index, repeat(-1)), dtype=np.int64, count=len(index))
        new = np.flatnonzero(found < 0)
        found[new] = np.arange(len(place), len(place) + len(new))
        place.update(zip(np.array(list(index), dtype=object)[new].tolist(), found[new].tolist(), strict=True))
        places.append(found)
    rows = np.full((len(indexes), len(place)), -1, dtype=np.int32)
    for i, index in enumerate(indexes):
        rows[i, places[i]] = np.fromiter(index.values(), dtype=np.int32, count=len(index))
    return list(place), rows
