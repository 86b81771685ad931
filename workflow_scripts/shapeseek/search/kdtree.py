"""Exact nearest neighbours among short codes."""

import numpy as np
from pykdtree.kdtree import KDTree

from shapeseek.arrays import Array
from shapeseek.compiled import kernel


class CodeIndex:
    """A kd-tree over codes (N, d). Thousands of codes may be equal, so the tree holds each different one once."""

    def __init__(self, codes: Array) -> None:
        cells, cell_of, sizes = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
        self._tree = KDTree(np.ascontiguousarray(cells, np.float64))
        self._members = np.argsort(cell_of.ravel(), kind="stable")
        self._starts = np.concatenate([[0], np.cumsum(sizes)])
        self._cells = len(cells)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        """The Euclidean distances (Q, k) and rows (Q, k) of the nearest codes. Equal codes come in row order."""
        distances, cells = self._tree.query(np.ascontiguousarray(queries, np.float64), min(k, self._cells))
        shape = (len(queries), min(k, len(self._members)))
        found = np.empty(shape), np.empty(shape, np.int64)
        _expand(distances, cells, self._starts, self._members, *found)
        return found


@kernel
def _expand(cell_distances: Array, cells: Array, starts: Array, members: Array, distances: Array, rows: Array) -> None:
    count, k = rows.shape
    cell_distances, cells = cell_distances.reshape(count, -1), cells.reshape(count, -1)
    for query in range(count):
        filled = 0
        for rank in range(cells.shape[1]):
            cell = cells[query, rank]
            for member in range(starts[cell], min(starts[cell + 1], starts[cell] + k - filled)):
                distances[query, filled], rows[query, filled] = cell_distances[query, rank], members[member]
                filled += 1
