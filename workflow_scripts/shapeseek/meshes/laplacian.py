"""The spectrum of the Laplace–Beltrami operator, by linear finite elements, with Neumann conditions on any boundary."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.linalg import LinearOperator, eigsh

from shapeseek.core.arrays import Array
from shapeseek.meshes.cholesky import solver
from shapeseek.meshes.shape import Shape

_DENSE_VERTICES = 500
_SPARE_VALUES = 4  # Lanczos may miss a copy of a multiple eigenvalue at the end of the requested range


def finite_elements(shape: Shape) -> tuple[sparse.csc_array, sparse.csc_array]:
    """The stiffness matrix and the full (not lumped) mass matrix of a mesh, each (V, V)."""
    a, b, c = shape.corners()
    opposite = np.stack([c - b, a - c, b - a], axis=1)
    areas = shape.areas[:, None, None]
    stiffness = np.einsum("fik,fjk->fij", opposite, opposite) / (4 * areas)
    mass = (1 + np.eye(3)) * areas / 12
    places = (np.repeat(shape.faces, 3, axis=1).ravel(), np.tile(shape.faces, 3).ravel())
    return sparse.csc_array((stiffness.ravel(), places)), sparse.csc_array((mass.ravel(), places))


def eigenvalues(shape: Shape, count: int) -> Array:
    """(count,): the smallest non-zero eigenvalues, in ascending order.

    The mesh must be connected, and must have several times as many vertices as `count`.
    """
    return np.sort(_solve(shape, count, with_vectors=False))[1 : count + 1]


def eigenpairs(shape: Shape, count: int) -> tuple[Array, Array]:
    """As `eigenvalues`, and also the eigenfunctions (V, count), scaled so that the square of each integrates to 1."""
    values, vectors = _solve(shape, count, with_vectors=True)
    order = np.argsort(values)[1 : count + 1]
    return values[order], vectors[:, order]


def _solve(shape: Shape, count: int, with_vectors: bool) -> Any:
    stiffness, mass = finite_elements(shape)
    size = len(shape.vertices)
    if size <= _DENSE_VERTICES:
        return eigh(stiffness.toarray(), mass.toarray(), eigvals_only=not with_vectors, subset_by_index=(0, count))
    shift = -0.01 * 4 * np.pi / shape.areas.sum()
    inverse = LinearOperator((size, size), solver(stiffness - shift * mass), dtype=np.float64)
    start, wanted = np.random.default_rng(0).standard_normal(size), count + 1 + _SPARE_VALUES
    return eigsh(stiffness, wanted, mass.tocsr(), shift, v0=start, OPinv=inverse, return_eigenvectors=with_vectors)


def subdivided(shape: Shape) -> Shape:
    """The same surface, each face cut in four at the middles of its edges."""
    ends = np.sort(np.stack([shape.faces, np.roll(shape.faces, -1, axis=1)], axis=2).reshape(-1, 2), axis=1)
    edges, number = np.unique(ends, axis=0, return_inverse=True)
    (a, b, c), (ab, bc, ca) = shape.faces.T, number.reshape(-1, 3).T + len(shape.vertices)
    faces = np.column_stack([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca]).reshape(-1, 3)
    return Shape(np.concatenate([shape.vertices, shape.vertices[edges].mean(axis=1)]), faces)
