"""Where to look at a shape from. A camera is a rotation whose rows point right, up and towards the viewer."""

from itertools import permutations, product

import numpy as np

from shapeseek.arrays import Array
from shapeseek.descriptors.rectilinearity import rectilinearity
from shapeseek.meshes.pose import principal_pose
from shapeseek.meshes.rendering import camera
from shapeseek.meshes.shape import Shape

_BOXY = 0.45  # rectilinearity; a cylinder has 0.54, and animals about 0.1


def upright_cameras(up: str, count: int) -> Array:
    """(count, 3, 3), in rings of four, so that a quarter turn of the shape only reorders the views."""
    rings = [(30, 25), (60, 10), (10, 45), (80, 20), (45, -15), (45, 35)]  # azimuth and elevation
    return np.array(
        [camera(up, azimuth + 90 * side, elevation) for azimuth, elevation in rings for side in range(4)][:count]
    )


def all_round_cameras() -> Array:
    """(24, 3, 3): one three-quarter view under every rotation of the cube.

    Each of the six ways up gets four views, and swapping or reversing the axes of the shape's frame only reorders them.
    """
    turns = [np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
    return np.array([camera("z", 30, 25) @ turn for turn in turns if np.linalg.det(turn) > 0])


def natural_pose(shape: Shape) -> Shape:
    """The shape square to the axes: by its faces if it is boxy, since the principal axes of a chair lean."""
    posed, _ = principal_pose(shape)
    if posed.is_cloud:
        return posed
    measure, rotation = rectilinearity(posed)
    return Shape(posed.vertices @ rotation.T, posed.faces) if measure > _BOXY else posed
