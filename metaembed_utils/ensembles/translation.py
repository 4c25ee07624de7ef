"""Moving one source's vectors into another's space, as that space stands (lesson 11)."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from ..vocabulary import row_lengths
from .linear import Cleaner, LinearMap, whitener
from .overlap import check_enough_rows, check_rows_match
from .stack import Stack, blocks_of, spread_sample

MAX_ROWS = 20_000
NEGLIGIBLE = 1e-5  # of the strongest direction; the moments are stored as float32
WHITENING_RIDGE = 5.0  # in units of the mean variance


@dataclass
class Pair:
    """The moments of two sources' unit vectors, side by side, over the items that both know."""

    count: int
    mean: np.ndarray
    covariance: np.ndarray
    refusal: str | None = None  # why no map can be learnt from them


def affine_map(pair: Pair, source: slice, target: slice) -> LinearMap:
    """Centre and partly whiten the source, rotate it onto the target (Procrustes), and add the target's mean.

    It is made for searching the target's vectors. Regression comes closer to each true vector, but does so by
    shrinking the weak directions, which are the ones that tell near neighbours apart.
    """
    covariance = pair.covariance.astype(np.float64)
    own, cross = covariance[source, source], covariance[source, target]
    U, strengths, Vt = np.linalg.svd(cross, full_matrices=False)
    # Where the rows say nothing, or a column is always zero, the SVD's directions depend on the machine.
    rank = min(pair.count - 1, np.count_nonzero(strengths > NEGLIGIBLE * strengths[0]))
    matrix = whitener(own, WHITENING_RIDGE * own.diagonal().mean()) @ U[:, :rank] @ Vt[:rank]

    # Only part of a translation is right. It is scaled until that part is as long as a true vector, since the
    # target's mean, which is the same for every query, would otherwise outweigh it.
    agreement = np.sum(matrix * cross)
    matrix *= np.trace(covariance[target, target]) / agreement if agreement > 0 else 0
    return LinearMap(matrix, pair.mean[target] - pair.mean[source] @ matrix, unit=True)


@dataclass
class Translator:
    """Keeps moments and not maps, since most of the maps are never asked for."""

    readers: list[Cleaner]  # unit length, and fewer directions for a source that fitting narrowed
    widths: np.ndarray  # as they are read
    lengths: np.ndarray  # each source's mean length
    pairs: dict[str, Pair]  # by "i,j" with i < j
    _maps: dict[tuple[int, int], LinearMap] = field(default_factory=dict, init=False)  # not saved

    @classmethod
    def of(cls, stack: Stack) -> "Translator":
        stack = stack.cleaned_by([Cleaner(basis=cleaner.basis) for cleaner in stack.cleaners])
        pairs = {}
        for i, j in combinations(stack.everyone, 2):
            both = spread_sample(stack.known_to((i, j)), MAX_ROWS)
            if len(both):
                two = stack.only_sets((i, j)).only_words(both)
                covariance, mean = two.covariance()
                pairs[f"{i},{j}"] = Pair(len(both), mean, covariance.astype(np.float32))
                try:
                    check_enough_rows(two)
                    check_rows_match(two)
                except ValueError as error:  # it only matters if this pair is asked for
                    pairs[f"{i},{j}"].refusal = str(error)
        lengths = []
        for table, rows in zip(stack.tables, stack.rows, strict=True):
            sample = table[spread_sample(rows[rows >= 0], MAX_ROWS)]
            lengths.append(row_lengths(sample.astype(np.float32)).mean())
        return cls(stack.cleaners, stack.widths, np.array(lengths), pairs)

    def __call__(self, rows: np.ndarray, source: int, target: int) -> np.ndarray:
        if (source, target) not in self._maps:
            first, second = sorted((source, target))
            pair = self.pairs.get(f"{first},{second}")
            if pair is None:
                raise ValueError("These two sources shared no words to learn a map from.")
            if pair.refusal:
                raise ValueError(pair.refusal)
            blocks = dict(zip((first, second), blocks_of(self.widths[[first, second]]), strict=True))
            self._maps[source, target] = affine_map(pair, blocks[source], blocks[target])
        moved = self._maps[source, target](self.readers[source](np.array(rows, dtype=np.float32)))
        if (basis := self.readers[target].basis) is not None:
            moved = moved @ basis.T
        return moved * np.float32(self.lengths[target])

    def check_batch(self, stack: Stack) -> None:
        """Refuse new rows that do not match as the fitted ones did."""
        matched = {key: pair.covariance for key, pair in self.pairs.items() if not pair.refusal}
        fitted = {tuple(map(int, key.split(","))): covariance for key, covariance in matched.items()}
        check_rows_match(stack.cleaned_by(self.readers), fitted)
