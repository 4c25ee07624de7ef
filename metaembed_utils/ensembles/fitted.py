"""What fitting leaves behind, and the pass that turns it into vectors."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .adagrad import Trained
from .fills import Filled
from .linear import Cleaner
from .neighbour_fill import NeighbourFilled
from .one_to_n import FoldIn
from .stack import Stack


@dataclass(frozen=True)
class TrainedRows:
    """AdaGrad's own vectors. A word gets its row back when it comes with the sets that it was trained with."""

    words: list[str]
    patterns: np.ndarray
    vectors: np.ndarray
    targets: np.ndarray | None = field(default=None, metadata={"saved": False})  # for one_to_n_plus()

    @classmethod
    def of(cls, stack: Stack, trained: Trained) -> "TrainedRows":
        part = stack.only_words(trained.positions)
        return cls(list(map(str, part.words or [])), part.patterns, trained.vectors, trained.targets)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def put_into(self, vectors: np.ndarray, stack: Stack) -> None:
        rows = np.array([self._rows.get(str(word), -1) for word in stack.words or []], dtype=int)
        found = np.flatnonzero(rows >= 0)
        found = found[self.patterns[rows[found]] == stack.patterns[found]]
        vectors[found] = self.vectors[rows[found]]


@dataclass(frozen=True)
class Fitted:
    names: list[str]
    widths: np.ndarray  # of the sets as they come
    cleaners: list[Cleaner]
    weights: np.ndarray
    dim: int
    mapping: Filled | FoldIn | NeighbourFilled
    shared_only: bool
    trained: TrainedRows | None

    def encode(self, stack: Stack) -> np.ndarray:
        """(words, dim), from a stack with a place for every fitted set."""
        if stack.size == 0:
            return np.empty((0, self.dim), dtype=np.float32)
        vectors = self.mapping.encode(stack.cleaned_by(self.cleaners))
        if self.trained is not None:
            self.trained.put_into(vectors, stack)
        return vectors
