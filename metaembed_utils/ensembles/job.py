"""What a method is given, and the pass that turns its fitted map into vectors."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .linear import LinearMap
from .stack import Group, RowMap, Stack, normalize

Fill = Callable[[Group], RowMap]  # gives the map from a group's known columns to all k


@dataclass(frozen=True)
class Training:
    """How to fit. None means the method's own default."""

    solver: str = "exact"
    epochs: int | None = None
    learning_rate: float | None = None
    ridge: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.solver not in ("exact", "adagrad"):
            raise ValueError(f'Unknown solver {self.solver!r}. Use "exact" or "adagrad".')
        for name in ("epochs", "learning_rate", "ridge"):
            value = getattr(self, name)
            if value is not None and not 0 < value < np.inf:
                raise ValueError(f"{name} is {value}. Give a positive number, or leave it out.")


@dataclass(frozen=True)
class Job:
    """One call of `combine`, checked and ready. A method is a function from a Job to (words, dim) vectors."""

    stack: Stack
    dim: int
    weights: np.ndarray  # (sources,)
    training: Training
    fill: Fill | None = None

    def encode(self, encoder: RowMap, unit: bool = False) -> np.ndarray:
        """Apply a map from k columns to `dim` to every word, first filling in the sets that lack the word."""
        vectors = np.empty((len(self.stack.words), self.dim), dtype=np.float32)
        for group in self.stack.groups:
            steps = [encoder]
            if group is not self.stack.shared:
                assert self.fill is not None
                complete = self.fill(group)
                steps = [complete, encoder]
                is_large = len(group.positions) > len(group.columns)
                if is_large and isinstance(complete, LinearMap) and isinstance(encoder, LinearMap):
                    steps = [LinearMap(complete.matrix @ encoder.matrix, encoder.offset)]
            for positions, chunk in self.stack.chunks(group, "Projecting"):
                for step in steps:
                    chunk = step(chunk)
                vectors[positions] = normalize(chunk) if unit else chunk
        return vectors
