"""The eigenproblems that the reducers share."""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

from shapeseek.core.arrays import Array


def top_eigenpairs(matrix: Array | sparse.csr_array, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues (count,) of a symmetric matrix (n, n), largest first, and their vectors (n, count)."""
    size = matrix.shape[0]
    if size < max(500, 40 * count):
        dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
        values, vectors = eigh(dense.astype(np.float64), subset_by_index=(size - count, size - 1))
    else:
        start = np.random.default_rng(0).standard_normal(int(size)).astype(matrix.dtype)
        values, vectors = eigsh(matrix, count, which="LA", v0=start, ncv=max(2 * count + 1, 40))
    return values[::-1].astype(np.float64), signed(vectors[:, ::-1].astype(np.float64))


def signed(vectors: Array) -> Array:
    """Each column with its largest entry positive, as a solver's signs are arbitrary."""
    return vectors * np.where(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])] < 0, -1, 1)


def classical_scaling(distances: Array, dims: int) -> Array:
    """(n, dims): the points whose distances best match the given ones (n, n).

    We keep this beside scikit-learn because geodesic and cosine distances give negative eigenvalues, which its
    KernelPCA refuses, and its ClassicalMDS finds all n eigenvectors where we need two.
    """
    unit = float(distances.max()) or 1.0  # squares of very small or large distances would leave float32
    kernel = distances / unit
    kernel *= kernel
    kernel *= -0.5
    means = kernel.mean(axis=1, dtype=np.float64)
    kernel -= means[:, None].astype(kernel.dtype)
    kernel -= (means - means.mean()).astype(kernel.dtype)
    values, vectors = top_eigenpairs(kernel, dims)
    return vectors * np.sqrt(np.maximum(values, 0)) * unit


def landmark_scaling(distances: Array, landmarks: Array, dims: int) -> Array:
    """(n, dims): classical scaling from the distances (m, n) to m landmarks alone (de Silva and Tenenbaum 2004).

    `landmarks` (m,) are their rows. The distances are overwritten.
    """
    unit = float(distances.max()) or 1.0
    distances /= unit
    known = classical_scaling(distances[:, landmarks], dims)
    distances *= distances
    distances -= distances[:, landmarks].mean(axis=1, keepdims=True)
    return (np.linalg.pinv(known).astype(np.float32) @ distances).T.astype(np.float64) * (-unit / 2)
