"""Nearest neighbours among long unit vectors, by cosine: exact among few, and through a compressed copy among many.

The compressed copy only proposes candidates, and the true cosines choose among them. scikit-learn's search is exact
only, so it would read every vector for each query.
"""

from functools import cached_property

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.search.quantised import Quantiser, cell_count, quantiser

MOST_EXACT = 20_000
_BLOCK_ENTRIES = 2**24
_QUERY_CELLS, _QUERY_CANDIDATES = 0.12, 16  # the share of the cells that a query reads, and candidates for each result
_GRAPH_CELLS, _GRAPH_CANDIDATES = 12, 40  # the same for the graph, as counts


class CosineSearch:
    """A search among unit vectors (n, d), which may be float16 and on disk. `compressed` is an earlier search's."""

    def __init__(self, vectors: Array, compressed: Array | None = None) -> None:
        if compressed is None:
            compressed = quantiser().compress(vectors) if len(vectors) > MOST_EXACT else np.empty(0, np.uint8)
        self._vectors, self.compressed = vectors, compressed  # the copy is empty where the search is exact

    def nearest(self, query: Array, count: int, allowed: Array | None = None) -> tuple[Array, Array]:
        """The rows and cosines of up to `count` vectors, nearest first, among those that `allowed` (n,) marks."""
        query = query.astype(np.float32)
        rows = None if allowed is None else np.flatnonzero(allowed)
        share = 1 if rows is None else len(rows) / len(self._vectors)
        if len(self._vectors) <= MOST_EXACT:
            rows = np.arange(len(self._vectors)) if rows is None else rows
            cosines = (self._whole @ query)[rows]
        else:
            if rows is None or len(rows) > MOST_EXACT:
                cells = cell_count(len(self._vectors)) * max(_QUERY_CELLS, 50 * count / len(self._vectors))
                rows = self._candidates(query[None], int(_QUERY_CANDIDATES * count / share), int(cells))[0]
                rows = np.sort(rows[rows >= 0])
                rows = rows if allowed is None else rows[allowed[rows]]
            cosines = self._vectors[rows].astype(np.float32) @ query
        best = _largest(cosines, count)
        return rows[best], cosines[best]

    def graph(self, count: int) -> tuple[Array, Array]:
        """The rows (n, count) and cosines of each vector's nearest others, in no order."""
        size, width = self._vectors.shape
        step = max(1, _BLOCK_ENTRIES // (size if size <= MOST_EXACT else _GRAPH_CANDIDATES * width))
        rows, cosines = np.empty((size, count), np.int64), np.empty((size, count), np.float32)
        for first in range(0, size, step):
            block, own = self._whole[first : first + step], np.arange(first, min(first + step, size))
            if size <= MOST_EXACT:
                found = block @ self._whole.T
                found[own - first, own] = -np.inf
                candidates = np.broadcast_to(np.arange(size), found.shape)
            else:
                candidates = self._candidates(block, max(_GRAPH_CANDIDATES, 2 * count), _GRAPH_CELLS)
                found = (self._whole[candidates] @ block[:, :, None])[:, :, 0]
                found[(candidates == own[:, None]) | (candidates < 0)] = -1
            best = np.argpartition(found, -count, axis=1)[:, -count:]
            rows[own], cosines[own] = np.take_along_axis(candidates, best, 1), np.take_along_axis(found, best, 1)
        return np.maximum(rows, 0), cosines

    @cached_property
    def _whole(self) -> Array:
        return np.ascontiguousarray(self._vectors, np.float32)

    @cached_property
    def _quantiser(self) -> Quantiser:
        return quantiser(self.compressed)

    def _candidates(self, queries: Array, count: int, cells: int) -> Array:
        return self._quantiser.candidates(queries, count, min(cells, cell_count(len(self._vectors))))


def _largest(values: Array, count: int) -> Array:
    best = np.argpartition(values, -count)[-count:] if count < len(values) else np.arange(len(values))
    return best[np.lexsort((best, -values[best]))]
