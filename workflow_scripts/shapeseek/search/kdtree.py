"""Exact nearest neighbours among short codes.

The tree is our own because a single call is all overhead: pykdtree's takes over twice as long.
"""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel

_LEAF = 12


class CodeIndex:
    """A kd-tree over codes (N, d). Thousands of codes may be equal, so the tree holds each different one once."""

    def __init__(self, codes: Array) -> None:
        cells, cell_of, sizes = np.unique(codes, axis=0, return_inverse=True, return_counts=True)
        starts = np.cumsum(sizes) - sizes
        # A row holds a code, where its members start and stop, and the axis along which it splits its range of rows.
        self._table = np.column_stack([cells, starts, starts + sizes, np.zeros(len(cells))]).astype(
            np.float64, order="C"
        )
        self._members = np.argsort(cell_of.ravel(), kind="stable")
        self._width = codes.shape[1]
        _arrange(self._table)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        """The Euclidean distances (Q, k) and rows (Q, k) of the nearest codes. Equal codes come in row order."""
        count, width = queries.shape
        if width != self._width or k < 1:
            raise ValueError(f"k must be at least 1, and the queries must have {self._width} columns")
        shape = count, min(k, len(self._members))
        distances, rows = np.empty(shape), np.empty(shape, np.int64)
        _search(self._table, self._members, queries, distances, rows)
        return distances, rows


@kernel
def _arrange(table: Array) -> None:
    """The middle row of each range splits it along its widest axis."""
    width, pending = table.shape[1] - 3, [(0, len(table))]
    while pending:
        first, stop = pending.pop()
        if stop - first > _LEAF:
            part, middle = table[first:stop], (first + stop) // 2
            axis = np.array([np.ptp(part[:, column]) for column in range(width)]).argmax()
            part[:] = part[np.argsort(part[:, axis], kind="mergesort")]
            table[middle, width + 2] = axis
            pending += [(first, middle), (middle + 1, stop)]


@kernel
def _search(table: Array, members: Array, queries: Array, distances: Array, rows: Array) -> None:
    width, k = queries.shape[1], rows.shape[1]
    pending = np.empty((96, 3))  # ranges of rows, each with the square of a distance that none of them is within
    for query in range(len(queries)):
        for rank in range(k):
            distances[query, rank], rows[query, rank] = np.inf, -1
        pending[0, 0], pending[0, 1], pending[0, 2], top, worst = 0, len(table), 0, 1, np.inf
        while top:
            top -= 1
            first, stop = int(pending[top, 0]), int(pending[top, 1])
            if pending[top, 2] >= worst:
                continue
            while stop - first > _LEAF:
                middle = (first + stop) // 2
                axis = int(table[middle, width + 2])
                offset = queries[query, axis] - table[middle, axis]
                pending[top, 0], pending[top, 1], pending[top, 2] = middle, middle + 1, offset * offset
                pending[top + 1, 0], pending[top + 1, 1] = (middle + 1, stop) if offset < 0 else (first, middle)
                pending[top + 1, 2] = offset * offset
                first, stop = (first, middle) if offset < 0 else (middle + 1, stop)
                top += 2
            for cell in range(first, stop):
                square = 0.0
                for axis in range(width):
                    square += (queries[query, axis] - table[cell, axis]) ** 2
                member = int(table[cell, width])
                while square < worst and member < table[cell, width + 1]:
                    rank = k - 1
                    while rank and distances[query, rank - 1] > square:
                        distances[query, rank], rows[query, rank] = distances[query, rank - 1], rows[query, rank - 1]
                        rank -= 1
                    distances[query, rank], rows[query, rank] = square, members[member]
                    worst, member = distances[query, k - 1], member + 1
        for rank in range(k):
            distances[query, rank] = np.sqrt(distances[query, rank])
