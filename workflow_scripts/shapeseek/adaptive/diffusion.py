"""Re-ranking by diffusion over the database's graph of reciprocal neighbours.

Each shape keeps its own vector and gains a second one, mixed from those of the shapes around it. Like Kobayashi et
al.'s manifold, this adapts the distance to the database without labels. A query from outside takes one step of
the same rule against the stored vectors, and changes none of them.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from shapeseek.arrays import Array
from shapeseek.search.distances import unit_rows

_SHARPNESS = 3  # the power of the cosine that weighs an edge
_ONE_SIDED = 0.2  # the weight of an edge that its other end does not return
_STEPS = 50
_BLOCK_ENTRIES = 2**24


@dataclass(frozen=True)
class Diffusion:
    vectors: Array  # (n, d), of unit length
    diffused: Array  # (n, d)
    reach: Array  # (n,): the cosine to each shape's last neighbour
    degree: Array  # (n,)
    neighbours: int
    strength: float

    @classmethod
    def fit(cls, vectors: Array, neighbours: int, strength: float) -> "Diffusion":
        """Solve F = X + strength·N F, where N is the graph's normalised adjacency."""
        neighbours = min(neighbours, len(vectors) - 1)
        if neighbours == 0:
            return cls(vectors, vectors, np.ones(1), np.ones(1), 0, strength)
        rows, cosines = _nearest(vectors, vectors, neighbours, skip_self=True)
        reach = cosines.min(axis=1)
        weights = _weights(rows, cosines, reach)
        degree = weights.sum(axis=1) + 1e-9
        graph = _normalised(rows, weights, degree) * np.float32(strength)
        diffused = vectors
        for _ in range(_STEPS):
            diffused = vectors + graph @ diffused
        return cls(vectors, diffused, reach, degree, neighbours, strength)

    def codes(self) -> Array:
        """(n, 2, d): the database's own and diffused unit vectors, for the distance "reranked"."""
        return np.stack([self.vectors, unit_rows(self.diffused)], axis=1)

    def query_codes(self, queries: Array) -> Array:
        """The same for unit vectors (q, d) from outside the database."""
        rows, cosines = _nearest(queries, self.vectors, max(1, self.neighbours), skip_self=False)
        graph = _normalised(rows, _weights(rows, cosines, self.reach), self.degree)
        return np.stack([queries, unit_rows(queries + self.strength * (graph @ self.diffused))], axis=1)


def _nearest(queries: Array, vectors: Array, count: int, skip_self: bool) -> tuple[Array, Array]:
    found, size = [], max(1, _BLOCK_ENTRIES // len(vectors))
    for first in range(0, len(queries), size):
        cosines = queries[first : first + size] @ vectors.T
        if skip_self:
            np.fill_diagonal(cosines[:, first:], -np.inf)
        rows = np.argpartition(cosines, -count, axis=1)[:, -count:]
        found.append((rows.copy(), np.take_along_axis(cosines, rows, axis=1)))
    return np.concatenate([rows for rows, _ in found]), np.concatenate([cosines for _, cosines in found])


def _weights(rows: Array, cosines: Array, reach: Array) -> Array:
    is_returned = cosines >= reach[rows] - 1e-6
    return np.maximum(cosines, 0) ** _SHARPNESS * np.where(is_returned, 1, _ONE_SIDED)


def _normalised(rows: Array, weights: Array, degree: Array) -> sparse.csr_array:
    values = weights / np.sqrt((weights.sum(axis=1, keepdims=True) + 1e-9) * np.maximum(degree[rows], weights))
    starts = np.arange(len(rows) + 1) * rows.shape[1]
    return sparse.csr_array((values.ravel().astype(np.float32), rows.ravel(), starts), shape=(len(rows), len(degree)))
