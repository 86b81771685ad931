"""Oriented points, spread evenly over a surface."""

import numpy as np

from shapeseek.core.arguments import whole_number
from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape

_GOLDEN = (np.sqrt(5) - 1) / 2


def surface_points(shape: Shape, count: int) -> tuple[Array, Array]:
    """Points (count, 3) on a mesh, and the unit normals (count, 3) of their faces.

    The same mesh gives the same points on its surface, however it is rotated. The sampling is stratified: the faces'
    areas are laid end to end and cut into `count` equal steps, with one point in each. That is less noisy than
    independent draws.
    """
    shape.require_surface("sampling")
    count = whole_number(count, "count")
    ends = np.cumsum(shape.areas)
    places = (np.arange(count) + np.random.default_rng(0).random(count)) / count * ends[-1]
    faces = np.minimum(np.searchsorted(ends, places, side="right"), len(ends) - 1)
    areas = shape.areas[faces]
    depth = np.sqrt(np.clip((ends[faces] - places) / areas, 0, 1))[:, None]
    across = (np.arange(count) * _GOLDEN % 1)[:, None]
    a, b, c = shape.vertices[np.sort(shape.faces[faces], axis=1).T]  # sorted, so that flipping a face moves no point
    return (1 - depth) * a + depth * ((1 - across) * b + across * c), shape.area_vectors[faces] / areas[:, None]
