"""Finding each of many vectors' nearest anchors, without comparing it with them all."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from .linear import normalize

NEIGHBOURS = 5
FADE = 0.002  # in cosine
ANCHORS_PER_CELL = 32
CELLS_PER_ANCHOR = 32
ROWS_AT_ONCE = 512  # their cosines then stay in the processor's cache


@dataclass(frozen=True)
class Cells:
    """Space split into cells around centres. Each anchor is listed in the cells nearest to it.

    A vector is compared with the centres, and then with its own cell's list: about a thousand anchors.
    """

    centres: np.ndarray  # (cells, d)
    lists: np.ndarray  # (anchors, CELLS_PER_ANCHOR): the cells that list each anchor

    @classmethod
    def around(cls, anchors: np.ndarray) -> "Cells":
        if len(anchors) <= 2 * ANCHORS_PER_CELL * CELLS_PER_ANCHOR:  # few enough to compare with all
            return cls(anchors[:1], np.zeros((len(anchors), 1), dtype=np.int16))
        # One step of k-means, from evenly spaced anchors.
        starts = anchors[::ANCHORS_PER_CELL]
        owners = (anchors @ starts.T).argmax(axis=1)
        centres = normalize(_ones_at(owners[:, None], len(starts)).T @ anchors)
        nearest = np.argpartition(anchors @ -centres.T, CELLS_PER_ANCHOR, axis=1)
        return cls(centres, nearest[:, :CELLS_PER_ANCHOR].astype(np.int16))

    def neighbour_shares(self, rows: np.ndarray, anchors: np.ndarray) -> csr_array:
        """(rows, anchors): a matrix that averages each row's five nearest anchors."""
        cell_of_row = (rows @ self.centres.T).argmax(axis=1)
        rows_by_cell = _ones_at(cell_of_row[:, None], len(self.centres)).tocsc()
        anchors_by_cell = _ones_at(self.lists, len(self.centres)).tocsc()
        found = np.zeros((len(rows), NEIGHBOURS), dtype=np.int32)
        shares = np.zeros((len(rows), NEIGHBOURS), dtype=np.float32)
        for cell in np.unique(cell_of_row):
            asking, listed = _in_column(rows_by_cell, cell), _in_column(anchors_by_cell, cell)
            candidates = anchors[listed].T
            for start in range(0, len(asking) if len(listed) else 0, ROWS_AT_ONCE):
                part = asking[start : start + ROWS_AT_ONCE]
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


def _ones_at(columns: np.ndarray, width: int) -> csr_array:
    """A (n, width) matrix with ones in each row's given columns."""
    ends = np.arange(0, columns.size + 1, columns.shape[1])
    return csr_array((np.ones(columns.size, np.float32), columns.ravel(), ends), shape=(len(columns), width))


def _in_column(matrix: csc_array, column: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]]
