"""Exact nearest neighbours among short codes, by pykdtree, whose single queries are the quickest of any library's."""

import numpy as np
from pykdtree.kdtree import KDTree

from shapeseek.core.arguments import whole_number
from shapeseek.core.arrays import Array
from shapeseek.core.errors import UserError


class CodeIndex:
    """A kd-tree over codes (n, d)."""

    def __init__(self, codes: Array) -> None:
        if np.ndim(codes) != 2 or not np.size(codes) or not np.isfinite(codes).all():
            raise UserError("the codes must be a matrix of finite numbers, with one row for each shape")
        self._tree = KDTree(np.ascontiguousarray(codes, np.float64))

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        """The Euclidean distances (q, k) and the rows (q, k) of the codes that are nearest to each query (q, d)."""
        queries = np.asarray(queries, np.float64)
        if queries.ndim != 2 or queries.shape[1] != self._tree.ndim:
            raise UserError(f"the queries must be a matrix of {self._tree.ndim} columns")
        # The full check of k would take as long as the search.
        k = min(k if type(k) is int and k > 0 else whole_number(k, "k"), self._tree.n)
        distances, rows = self._tree.query(queries, k)
        return distances.reshape(-1, k), rows.reshape(-1, k).astype(np.int64)
