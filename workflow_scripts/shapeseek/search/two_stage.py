"""Two-stage search: a shortlist from the plane, ordered by the long descriptor.

A row holds the two numbers, then 1 if the plane can be trusted for this shape and else 0, then the long descriptor.
"""

import numpy as np
from scipy.spatial import KDTree

from shapeseek.core.arrays import Array
from shapeseek.search.distances import code_distances, unit_rows

_RADIUS = 0.8  # class centres are 1 apart: a class's own shapes, and those that a neighbour holds only in doubt
_LEAST = 32
_BEYOND = 2.0  # the greatest cosine distance


def two_stage_rows(points: Array, trusted: Array, long: Array) -> Array:
    """float32 (n, 3 + d): the codes, from places in the plane (n, 2), flags (n,) and long descriptors (n, d)."""
    return np.column_stack([points, trusted, unit_rows(long)]).astype(np.float32)


class TwoStageIndex:
    """Two-stage search among codes (n, 3 + d)."""

    def __init__(self, codes: Array) -> None:
        self._tree, self._long = KDTree(codes[:, :2]), codes[:, 3:]

    def shortlist(self, query: Array) -> Array:
        """The rows that lie near one query (3 + d,) in the plane. An untrusted query gets all rows."""
        if query[2] == 0:
            return np.arange(len(self._long))
        reach, _ = self._tree.query(query[:2], [min(_LEAST, len(self._long))])
        return np.sort(self._tree.query_ball_point(query[:2], max(_RADIUS, reach[0] * (1 + 1e-9))))

    def distances(self, queries: Array, rows: Array) -> Array:
        """(q, len(rows)): the cosine distance within each query's shortlist, and 2 plus that in the plane beyond it."""
        long = code_distances(queries[:, None, 3:], self._long[rows, None], "cosine")
        distances = _BEYOND + np.linalg.norm(queries[:, None, :2] - self._tree.data[rows], axis=2)
        for number, query in enumerate(queries):
            is_listed = np.isin(rows, self.shortlist(query))
            distances[number, is_listed] = long[number, is_listed]
        return distances
