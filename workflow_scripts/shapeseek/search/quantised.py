"""Proposing neighbours among many unit vectors, through faiss's cells of four-bit product codes.

On macOS, faiss and torch each bring their own OpenMP runtime, and a process that loads both aborts or crashes. So
there faiss runs in a process of its own, and ours never loads it.
"""

import sys
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array

IN_OWN_PROCESS = sys.platform == "darwin"
_TRAINING_SHAPES = 32  # for each cell
_NUMBERS_A_CODE = 4


def cell_count(size: int) -> int:
    """The number of cells among which this many vectors are shared out."""
    return 2 * int(np.sqrt(size))


class Quantiser:
    """Compresses vectors, and searches a compressed copy. `data` is such a copy: uint8, in faiss's own format."""

    def __init__(self, data: Array | None = None) -> None:
        self._data = data
        self._index: Any = None  # read from `data` by the first search

    def compress(self, vectors: Array) -> Array:
        """The compressed copy of vectors (n, d)."""
        import faiss

        size, width = vectors.shape
        codes = 2 * -(-width // (2 * _NUMBERS_A_CODE))
        # The rotation evens out the variances, so that every code carries as much.
        recipe = f"RR{codes * _NUMBERS_A_CODE},IVF{cell_count(size)},PQ{codes}x4fsr"
        index = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
        clustering = faiss.extract_index_ivf(index).cp
        clustering.niter, clustering.min_points_per_centroid = 6, 1
        step = max(1, size // (_TRAINING_SHAPES * cell_count(size)))
        index.train(np.ascontiguousarray(vectors[::step], np.float32))
        for first in range(0, size, 65536):
            index.add(np.ascontiguousarray(vectors[first : first + 65536], np.float32))
        return faiss.serialize_index(index)

    def candidates(self, queries: Array, count: int, cells: int) -> Array:
        """(q, count): rows that are probably near each float32 query (q, d), from its nearest cells; -1 pads them."""
        import faiss

        if self._index is None:
            self._index = faiss.deserialize_index(np.asarray(self._data))
        inner, outer = faiss.SearchParametersIVF(), faiss.SearchParametersPreTransform()
        inner.nprobe, outer.index_params = cells, inner
        return self._index.search(queries, count, params=outer)[1]


def quantiser(data: Array | None = None) -> Quantiser:
    """A `Quantiser` that is safe to use on this system."""
    from shapeseek.core.workers import in_own_process

    return in_own_process(Quantiser, data) if IN_OWN_PROCESS else Quantiser(data)
