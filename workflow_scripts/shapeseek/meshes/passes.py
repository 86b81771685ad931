"""Compiled loops that pass over a mesh once, where NumPy would need several temporary arrays as large as the mesh."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import kernel


@kernel
def area_vectors(vertices: Array, faces: Array) -> Array:
    """(F, 3): each face's normal, scaled to the face's area, from `vertices` (V, 3) and `faces` (F, 3)."""
    vectors = np.empty((len(faces), 3))
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ux, uy, uz = vertices[b, 0] - vertices[a, 0], vertices[b, 1] - vertices[a, 1], vertices[b, 2] - vertices[a, 2]
        vx, vy, vz = vertices[c, 0] - vertices[a, 0], vertices[c, 1] - vertices[a, 1], vertices[c, 2] - vertices[a, 2]
        vectors[face, 0] = (uy * vz - uz * vy) / 2
        vectors[face, 1] = (uz * vx - ux * vz) / 2
        vectors[face, 2] = (ux * vy - uy * vx) / 2
    return vectors


@kernel
def bounds(vertices: Array) -> tuple[Array, Array]:
    """The lowest and the highest corner, each (3,), of the axis-aligned box around `vertices` (V, 3)."""
    low, high = np.full(3, np.inf), np.full(3, -np.inf)
    for row in range(len(vertices)):
        for axis in range(3):
            low[axis], high[axis] = min(low[axis], vertices[row, axis]), max(high[axis], vertices[row, axis])
    return low, high
