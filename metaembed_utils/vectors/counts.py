"""Lists of words or other labels as a sparse matrix."""

from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np
from scipy.sparse import csr_array


def count_matrix(lists: Iterable[Iterable[str]], columns: Mapping[str, int]) -> csr_array:
    """(lists, columns): a 1 for each label, stored in its list's order. Unknown labels are left out."""
    rows = [[columns[label] for label in labels if label in columns] for labels in lists]
    indices = np.fromiter(chain.from_iterable(rows), dtype=np.int64)
    ends = np.cumsum([0, *map(len, rows)])
    return csr_array(
        (np.ones(len(indices), dtype=np.float32), indices, ends), shape=(len(rows), len(columns))
    )


def numbered(labels: Iterable[str]) -> dict[str, int]:
    """A column for each distinct label, in order of first appearance."""
    return {label: i for i, label in enumerate(dict.fromkeys(labels))}
