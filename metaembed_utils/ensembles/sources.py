"""From a user's sets, arrays or data frames to a Stack and back, refusing what cannot be combined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from gensim.models import KeyedVectors

from ..vocabulary import Sets, as_array, check_choice, checked_lengths, make_vectors, named_sets
from .linear import Cleaner
from .matching import Matching, is_uncased
from .stack import Stack

MAX_SOURCES = 16
MAX_TOTAL_WIDTH = 16_384
Sources = Sets | Mapping[str, Any] | Sequence[Any]


@dataclass
class Inputs:
    """A user's sources, checked. Those in a list are called "0", "1" and so on."""

    names: list[str]
    tables: list[np.ndarray]
    lengths: list[np.ndarray]  # of each table's rows
    keys: list[dict[str, int]] | None  # each set's row for each word; None for arrays
    indexes: list[Any]  # those of the sources that are data frames
    columns: dict[str, list[str]]  # likewise, by source

    @classmethod
    def of(cls, sources: Sources) -> "Inputs":
        named = cls.named(sources)
        if not named or any(isinstance(one, KeyedVectors | str) for one in named.values()):
            sets = named_sets(named)
            tables, keys = [s.vectors for s in sets.values()], [s.key_to_index for s in sets.values()]
            lengths = [checked_lengths(name, one.vectors, one.index_to_key) for name, one in sets.items()]
            return cls(list(sets), tables, lengths, keys, [], {})
        arrays = {name: _checked_array(name, one) for name, one in named.items()}
        lengths = [checked_lengths(name, array) for name, array in arrays.items()]
        frames = {name: one for name, one in named.items() if isinstance(one, pd.DataFrame)}
        columns = {name: _checked_columns(name, frame) for name, frame in frames.items()}
        indexes = [frame.index for frame in frames.values()]
        return cls(list(arrays), list(arrays.values()), lengths, None, indexes, columns)

    @staticmethod
    def named(sources: Any) -> dict[str, Any]:
        if hasattr(sources, "shape") and len(sources.shape) < 3:
            raise TypeError("Got one array. Say which source it is, as in {name: array}.")
        if isinstance(sources, KeyedVectors | str):
            sources = [sources]
        pairs = sources.items() if isinstance(sources, Mapping) else enumerate(sources)
        return {str(name): source for name, source in pairs}

    def stack_to_fit(self, fold_case: bool) -> tuple[Stack, Matching]:
        """The sources side by side, and the rule by which their words were matched."""
        if len(self.names) < 2:
            raise ValueError(
                "Combining needs at least two sets, and got one. Add another, or use it as it is."
            )
        if len(self.names) > MAX_SOURCES:
            raise ValueError(
                f"Got {len(self.names)} sets; the limit is {MAX_SOURCES}. Combine them in smaller groups."
            )
        if (width := sum(table.shape[1] for table in self.tables)) > MAX_TOTAL_WIDTH:
            raise ValueError(
                f"The sets' widths add up to {width:,}; the limit is {MAX_TOTAL_WIDTH:,}. Leave one out."
            )
        for name, lengths in zip(self.names, self.lengths, strict=True):
            if not lengths.any():
                raise ValueError(f"Source {name!r} is empty, or all zeros. Leave it out.")
        uncased = [self.names[i] for i, keys in enumerate(self.keys or []) if is_uncased(keys)]
        return self.stack(Matching(fold_case, uncased, apart=[]))

    def stack(self, matching: Matching) -> tuple[Stack, Matching]:
        known = [(lengths > 0) | matching.literal for lengths in self.lengths]  # a row of zeros says nothing
        if self.keys is not None:
            words, rows, apart = matching.align(self.names, self.keys, known)
        else:
            words, rows, apart = None, self._paired_rows(), []
            for i in range(len(rows)):
                rows[i, ~known[i][rows[i]]] = -1
        stack = Stack(self.names, self.tables, [Cleaner()] * len(self.names), rows, words)
        return stack, replace(matching, apart=apart)

    def stack_like(self, names: list[str], widths: np.ndarray, matching: Matching) -> Stack:
        """Some of a fitted model's sources, each in its own place. The absent ones know no word."""
        given, _ = self.stack(matching)
        tables = [np.empty((0, width), dtype=np.float32) for width in widths]
        rows = np.full((len(names), given.size), -1, dtype=np.int32)
        for i, name in enumerate(self.names):
            place = names.index(name)
            tables[place], rows[place] = given.tables[i], given.rows[i]
        return Stack(names, tables, [Cleaner()] * len(names), rows, given.words)

    def check_columns(self, names: list[str], widths: np.ndarray, columns: dict[str, list[str]]) -> None:
        """Refuse a source that a model with these names, widths and frames' columns was not fitted on."""
        for name, table in zip(self.names, self.tables, strict=True):
            check_choice("source", name, names)
            if table.shape[1] != (width := widths[names.index(name)]):
                raise ValueError(
                    f"Source {name!r} is {table.shape[1]} wide, but was {width} wide when the model was fitted. "
                    "Give vectors from the same model as then, or fit again."
                )
        for name in self.columns.keys() & columns.keys():
            now, then = self.columns[name], columns[name]
            # As in scikit-learn, columns that are only numbered have no names. They can still be out of order.
            are_named = not (now[0].isdigit() or then[0].isdigit())
            if now != then and (are_named or set(now) == set(then)):
                found, expected = next((a, b) for a, b in zip(now, then, strict=True) if a != b)
                raise ValueError(
                    f"Source {name!r} has the column {found!r} where it had {expected!r} at fit. Give the same "
                    "columns, in the same order."
                )

    def in_row_order(self, labels: Any) -> Any:
        """A Series with the frames' labels is paired by index, as they are."""
        if self.indexes and isinstance(labels, pd.Series) and set(self.indexes[0]) == set(labels.index):
            return labels.reindex(self.indexes[0])
        return labels

    def like_the_input(self, vectors: np.ndarray, words: list[str] | None, as_frame: bool = False) -> Any:
        """A set for sets, a frame for frames, and an array for arrays."""
        if words is not None:
            return pd.DataFrame(vectors, words, copy=False) if as_frame else make_vectors(words, vectors)
        return pd.DataFrame(vectors, self.indexes[0], copy=False) if self.indexes else vectors

    def _paired_rows(self) -> np.ndarray:
        """(sources, items): frames are paired by their index, and arrays by position."""
        if all(index.equals(self.indexes[0]) for index in self.indexes):
            if len({len(table) for table in self.tables}) > 1:
                counts = ", ".join(
                    f"{name!r} has {len(self.tables[i]):,}" for i, name in enumerate(self.names)
                )
                raise ValueError(f"The arrays' rows must match, one for each item, but {counts}.")
            return np.tile(np.arange(len(self.tables[0]), dtype=np.int32), (len(self.tables), 1))
        if len(self.indexes) < len(self.tables):
            raise ValueError(
                "The frames' indexes differ, so a plain array's rows cannot be matched. Give it an index too."
            )
        first = self.indexes[0]
        for name, index in zip(self.names, self.indexes, strict=True):
            if not index.is_unique:
                raise ValueError(
                    f"The index of {name!r} has {index[index.duplicated()][0]!r} twice, so its rows cannot be "
                    "matched. Give each item a label of its own."
                )
            if len(odd := first.symmetric_difference(index, sort=False)):
                raise ValueError(
                    f"The indexes of {self.names[0]!r} and {name!r} do not match: {len(odd):,} labels, such as "
                    f"{odd.tolist()[0]!r}, are in only one. Keep the common rows, with a.align(b, 'inner', axis=0)."
                )
        return np.array([index.get_indexer(first) for index in self.indexes], dtype=np.int32)


def _checked_columns(name: str, frame: pd.DataFrame) -> list[str]:
    """A frame's column names. Row numbers, ids and counts would swamp the vector, so they are refused."""
    has_decimals = any(dtype.kind == "f" for dtype in frame.dtypes)
    for column, dtype in frame.dtypes.items():
        if str(column).startswith("Unnamed:") or (has_decimals and dtype.kind != "f"):
            raise ValueError(
                f"The column {column!r} of {name!r} looks like row numbers, ids or counts. Drop it, or make it the "
                "index, as read_csv(index_col=0) does. If it is a dimension, give it a name and the type float."
            )
    return list(map(str, frame.columns))


def _checked_array(name: str, rows: Any) -> np.ndarray:
    """An (n, d) array of numbers. One that is memory-mapped stays on its disk."""
    array = as_array(rows)
    if array.ndim != 2 or array.dtype.kind not in "iuf" or not array.shape[1]:
        raise TypeError(
            f"Source {name!r} is a {type(rows).__name__} of shape {array.shape} and type {array.dtype}. Give "
            "a set from load_vectors(path), or numbers with one row for each item; for one vector, pass [vector]."
        )
    return array
