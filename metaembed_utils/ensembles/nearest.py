"""Finding each of many vectors' nearest anchors, without comparing it with them all."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .linear import normalize

NEIGHBOURS = 5
FADE = 0.002  # in cosine
ANCHORS_PER_CELL = 128  # a visit to a cell copies its list, so many small cells are slower
LIST_LENGTH = 1024
K_MEANS_STEPS = 3
ROWS_AT_ONCE = 128  # their cosines then stay in the processor's cache


@dataclass(frozen=True)
class Cells:
    """Space split into cells around centres. Each cell lists the anchors nearest to its centre.

    A vector is compared with the centres, and then with its own cell's list: about a thousand anchors.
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
            asking = np.flatnonzero(cell_of_row == cell)
            listed = np.flatnonzero(np.unpackbits(self.lists[cell]).view(bool))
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
