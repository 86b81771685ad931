"""Solving many linear systems that share one sparse positive definite matrix."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel


def solver(matrix: sparse.csc_array) -> Callable[[Array], Array]:
    """Factor an (n, n) matrix, and return a function that solves `matrix @ x = b` for a vector b (n,).

    SuperLU computes the factors, but the substitution is done here. SuperLU's own reads both triangular factors, in
    many small BLAS calls, and takes three times as long.
    """
    # A symmetric ordering without pivoting gives far smaller factors, and they have the form L D Lᵀ.
    factors = splu(matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    if not np.array_equal(factors.perm_r, factors.perm_c):  # a pivot was exactly zero
        return factors.solve
    lower, diagonal, places = factors.L, factors.U.diagonal(), factors.perm_c.copy()
    starts, rows = lower.indptr.astype(np.uint32), lower.indices.astype(np.uint32)
    values = np.where(rows == np.repeat(np.arange(len(places)), np.diff(starts)), 0, lower.data)
    return lambda right: _solve(starts, rows, values, diagonal, places, right.ravel())


@vector_kernel
def _solve(starts: Array, rows: Array, values: Array, diagonal: Array, places: Array, right: Array) -> Array:
    work = np.empty(len(right))
    work[places] = right
    for column in range(len(work)):
        own = work[column]
        for at in range(starts[column], starts[column + 1]):
            work[rows[at]] -= values[at] * own
    for column in range(len(work) - 1, -1, -1):
        total = 0.0
        for at in range(starts[column], starts[column + 1]):
            total += values[at] * work[rows[at]]
        work[column] = work[column] / diagonal[column] - total
    return work[places]
