"""Closing the holes of a mesh whose faces are oriented alike."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.cleaning import welded_faces
from shapeseek.meshes.formats.polygons import triangulate
from shapeseek.meshes.shape import Shape


def hole_patches(shape: Shape) -> Array:
    """(n, 3): triangles of the shape's own vertices that span each closed loop of open edges."""
    faces = welded_faces(shape)
    edges = set(zip(faces.ravel().tolist(), np.roll(faces, -1, axis=1).ravel().tolist(), strict=True))
    following = {end: start for start, end in sorted(edges) if (end, start) not in edges}
    loops = []
    while following:
        loop = [next(iter(following))]
        while loop[-1] in following:
            loop.append(following.pop(loop[-1]))
        loops += [loop[1:]] if loop[0] == loop[-1] and len(loop) > 3 else []
    if not loops:
        return np.empty((0, 3), np.int64)
    return triangulate(shape.vertices, np.concatenate(loops), np.array([len(loop) for loop in loops]))
