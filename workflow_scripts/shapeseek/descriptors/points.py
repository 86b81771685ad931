"""Surface points as a network's input."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape


def points(shape: Shape, *, up: str, count: int) -> Array:
    """(count, 3): points of the shape, in a seeded random order.

    The shape's bounding box is centred on the origin and has a longest side of 1, and its `up` axis is rotated onto Z.
    The points of a cloud are repeated if it has fewer than `count`.
    """
    shape = shape.fitted()
    found = shape.vertices if shape.is_cloud else surface_points(shape, count)[0]
    found = np.roll(found, 2 - "xyz".index(up), axis=1)
    return np.resize(np.random.default_rng(0).permutation(found), (count, 3))
