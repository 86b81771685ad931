"""Proposing neighbours among many unit vectors, through faiss's cells of four-bit product codes.

On macOS, faiss and torch each bring their own OpenMP runtime, and a process that loads both aborts or crashes. So
there faiss runs in a process of its own, and ours never loads it.
"""

import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from shapeseek.core.arrays import Array

IN_OWN_PROCESS = sys.platform == "darwin"
_TRAINING_SHAPES = 32  # for each cell
_NUMBERS_A_CODE = 4


def cell_count(size: int) -> int:
    """The number of cells among which this many vectors are shared out."""
    return 2 * int(np.sqrt(size))


class QuantisedVectors:
    """A compressed copy of some vectors. `data` (bytes,) is faiss's own format, as uint8."""

    def __init__(self, data: Array) -> None:
        self.data = data

    @classmethod
    def of(cls, vectors: Array) -> "QuantisedVectors":
        """Compress vectors (n, d)."""
        return cls(_caller()(_compress, vectors))

    def candidates(self, queries: Array, count: int, cells: int) -> Array:
        """(q, count): rows that are probably near each float32 query (q, d), from its nearest cells; -1 pads them."""
        return self._call(_search, queries, count, cells)

    @cached_property
    def _call(self) -> Callable[..., Array]:
        call = _caller()
        call(_load, np.asarray(self.data))
        return call


def _caller() -> Callable[..., Any]:
    """Something that runs the functions below. The first argument of each is a list that holds the loaded index."""
    if not IN_OWN_PROCESS:
        loaded: list[Any] = []
        return lambda function, *arguments: function(loaded, *arguments)
    from shapeseek.core.workers import own_process

    process = own_process()
    return lambda function, *arguments: process.submit(_in_process, function, *arguments).result()


_LOADED: list[Any] = []  # in faiss's own process


def _in_process(function: Callable[..., Any], *arguments: object) -> Any:
    return function(_LOADED, *arguments)


def _load(loaded: list[Any], data: Array) -> None:
    import faiss

    loaded.append(faiss.deserialize_index(data))


def _search(loaded: list[Any], queries: Array, count: int, cells: int) -> Array:
    import faiss

    inner, outer = faiss.SearchParametersIVF(), faiss.SearchParametersPreTransform()
    inner.nprobe, outer.index_params = cells, inner
    return loaded[0].search(queries, count, params=outer)[1]


def _compress(_: list[Any], vectors: Array) -> Array:
    import faiss

    size, width = vectors.shape
    codes = 2 * -(-width // (2 * _NUMBERS_A_CODE))
    # The rotation evens out the variances, so that every code carries as much.
    recipe = f"RR{codes * _NUMBERS_A_CODE},IVF{cell_count(size)},PQ{codes}x4fsr"
    index = faiss.index_factory(width, recipe, faiss.METRIC_INNER_PRODUCT)
    clustering = faiss.extract_index_ivf(index).cp
    clustering.niter, clustering.min_points_per_centroid = 6, 1
    index.train(np.ascontiguousarray(vectors[:: max(1, size // (_TRAINING_SHAPES * cell_count(size)))], np.float32))
    for first in range(0, size, 65536):
        index.add(np.ascontiguousarray(vectors[first : first + 65536], np.float32))
    return faiss.serialize_index(index)
