"""Nearest neighbours among long unit vectors, by cosine: exact among few, and through a compressed copy among many.

faiss proposes candidates from cells of four-bit product codes, and the true cosines choose among them.
"""

from functools import cached_property
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array

MOST_EXACT = 20_000
_BLOCK_ENTRIES = 2**24
_TRAINING_SHAPES = 32  # for each cell
_NUMBERS_A_CODE = 4
_QUERY_CELLS, _QUERY_CANDIDATES = 0.12, 16  # the share of the cells that a query reads, and candidates for each result
_GRAPH_CELLS, _GRAPH_CANDIDATES = 12, 40  # the same for the graph, as counts


class CosineSearch:
    def __init__(self, vectors: Array, compressed: Array | None = None) -> None:
        """`vectors` (n, d) may be float16 and on disk. `compressed` is that of an earlier search over them."""
        self._vectors, self._compressed = vectors, compressed

    @property
    def compressed(self) -> Array:
        """uint8: faiss's own format, or empty where the search is exact."""
        if self._compressed is None:
            self._compressed = _compress(self._vectors) if len(self._vectors) > MOST_EXACT else np.empty(0, np.uint8)
        return self._compressed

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
                cells = max(_QUERY_CELLS * self._cells, count * self._cells / len(self._vectors) * 50)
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
    def _index(self) -> Any:
        import faiss

        return faiss.deserialize_index(np.asarray(self.compressed))

    @property
    def _cells(self) -> int:
        return _cell_count(len(self._vectors))

    def _candidates(self, queries: Array, count: int, cells: int) -> Array:
        import faiss

        inner, outer = faiss.SearchParametersIVF(), faiss.SearchParametersPreTransform()
        inner.nprobe, outer.index_params = min(cells, self._cells), inner
        return self._index.search(queries, count, params=outer)[1]


def _largest(values: Array, count: int) -> Array:
    best = np.argpartition(values, -count)[-count:] if count < len(values) else np.arange(len(values))
    return best[np.lexsort((best, -values[best]))]


def _cell_count(size: int) -> int:
    return 2 * int(np.sqrt(size))


def _compress(vectors: Array) -> Array:
    import faiss

    size, width = vectors.shape
    codes = 2 * -(-width // (2 * _NUMBERS_A_CODE))
    # The rotation evens out the variances, so that every code carries as much.
    recipe = f"RR{codes * _NUMBERS_A_CODE},IVF{_cell_count(size)},PQ{codes}x4fsr"
    index = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
    clustering = faiss.extract_index_ivf(index).cp
    clustering.niter, clustering.min_points_per_centroid = 6, 1
    index.train(np.ascontiguousarray(vectors[:: max(1, size // (_TRAINING_SHAPES * _cell_count(size)))], np.float32))
    for first in range(0, size, 65536):
        index.add(np.ascontiguousarray(vectors[first : first + 65536], np.float32))
    return faiss.serialize_index(index)
