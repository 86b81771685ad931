"""Re-ranking by diffusion over the database's graph of reciprocal neighbours.

Each shape keeps its own vector and gains a second one, mixed from those of the shapes around it. Like Kobayashi et
al.'s manifold, this adapts the distance to the database without labels. A query from outside takes one step of
the same rule against the stored vectors, and changes none of them.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.machine import cores
from shapeseek.search.distances import unit_rows
from shapeseek.search.neighbours import CosineSearch

_SHARPNESS = 3  # the power of the cosine that weighs an edge
_ONE_SIDED = 0.2  # the weight of an edge that its other end does not return
_STEPS = 50
_COLUMNS = 32  # diffused at a time, so that they stay in the processor's cache


@dataclass(frozen=True)
class Diffusion:
    """The result of diffusing over a database of n shapes, and all that it takes to code a query from outside."""

    codes: Array  # float16 (n, 2, d): the database's own and diffused unit vectors, for the distance "reranked"
    nodes: Array  # float32 (n, 3): the cosine to each shape's last neighbour, its degree, and its diffused length
    neighbours: int
    strength: float

    @classmethod
    def fit(cls, vectors: Array, search: CosineSearch, neighbours: int, strength: float) -> "Diffusion":
        """Solve F = X + strength·N F, where N is the graph's normalised adjacency. `search` is over `vectors`."""
        from scipy import sparse  # a query does without it

        size, width = vectors.shape
        rows, cosines = search.graph(min(neighbours, size - 1))
        reach = cosines.min(axis=1)
        weights = _weights(rows, cosines, reach)
        degree = weights.sum(axis=1) + 1e-9
        values = (strength * _normalised(rows, weights, degree)).astype(np.float32)
        graph = sparse.csr_array((values.ravel(), rows.ravel(), np.arange(size + 1) * rows.shape[1]), (size, size))
        codes = np.empty((size, 2, width), np.float16)

        def diffuse(first: int) -> Array:
            start = diffused = np.ascontiguousarray(vectors[:, first : first + _COLUMNS])
            for _ in range(_STEPS):
                diffused = graph @ diffused
                diffused += start
            codes[:, 0, first : first + _COLUMNS], codes[:, 1, first : first + _COLUMNS] = start, diffused
            return np.einsum("ij,ij->i", diffused, diffused)

        with ThreadPoolExecutor(cores()) as threads:
            lengths = np.sqrt(sum(threads.map(diffuse, range(0, width, _COLUMNS))))
        codes[:, 1] /= np.maximum(lengths, 1e-4)[:, None]
        return cls(codes, np.column_stack([reach, degree, lengths]).astype(np.float32), neighbours, strength)

    def query_code(self, vector: Array, search: CosineSearch) -> Array:
        """The code (2, d) of a unit vector (d,) from outside the database."""
        rows, cosines = (found[None, : self.neighbours] for found in search.nearest(vector, 10 * self.neighbours))
        reach, degree, lengths = self.nodes.T
        weights = _normalised(rows, _weights(rows, cosines, reach), degree) * lengths[rows]
        return np.vstack([vector, unit_rows(vector + self.strength * weights @ self.codes[rows[0], 1])])


def _weights(rows: Array, cosines: Array, reach: Array) -> Array:
    is_returned = cosines >= reach[rows] - 1e-4  # what float16 may take from a cosine
    return np.maximum(cosines, 0) ** _SHARPNESS * np.where(is_returned, 1, _ONE_SIDED)


def _normalised(rows: Array, weights: Array, degree: Array) -> Array:
    return weights / np.sqrt((weights.sum(axis=1, keepdims=True) + 1e-9) * np.maximum(degree[rows], weights))
