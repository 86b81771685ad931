"""Two-stage search: a shortlist from the plane, ordered by the long descriptor.

A row holds the two numbers, then 1 if the plane can be trusted for this shape and else 0, then the long descriptor.
"""

import numpy as np
from scipy.spatial import KDTree

from shapeseek.core.arrays import Array
from shapeseek.search.distances import cosine, unit_rows

_RADIUS = 0.8  # class centres are 1 apart: a class's own shapes, and those that a neighbour holds only in doubt
_LEAST = 32
_BEYOND = 2.0  # the greatest cosine distance


def two_stage_rows(points: Array, trusted: Array, long: Array) -> Array:
    return np.column_stack([points, trusted, unit_rows(long)]).astype(np.float32)


class TwoStageIndex:
    def __init__(self, rows: Array) -> None:
        self._tree, self._long = KDTree(rows[:, :2]), np.ascontiguousarray(rows[:, 3:])

    def shortlist(self, query: Array, least: int = _LEAST) -> Array:
        """The rows near the query in the plane. An untrusted query gets all."""
        if query[2] == 0:
            return np.arange(len(self._long))
        reach, _ = self._tree.query(query[:2], [min(least, len(self._long))])
        near = self._tree.query_ball_point(query[:2], max(_RADIUS, reach[0] * (1 + 1e-9)))
        return np.sort(near)

    def nearest(self, query: Array, k: int) -> tuple[Array, Array]:
        """The cosine distances and rows of the k best on one query's shortlist. No other long descriptor is read."""
        rows = self.shortlist(query, max(k, _LEAST))
        distances = 1 - self._long[rows] @ query[3:]
        best = np.argsort(distances, kind="stable")[:k]
        return distances[best], rows[best]

    def distances(self, queries: Array) -> Array:
        """(Q, N), for scoring whole lists: after its shortlist, a query's list goes on in the order of the plane."""
        long = cosine(queries[:, 3:].astype(np.float64), self._long.astype(np.float64))
        distances = _BEYOND + np.linalg.norm(queries[:, None, :2] - self._tree.data, axis=2)
        for row, query in enumerate(queries):
            listed = self.shortlist(query)
            distances[row, listed] = long[row, listed]
        return distances
