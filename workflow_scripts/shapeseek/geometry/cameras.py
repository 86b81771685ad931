"""Where to look at a shape from. A camera is a rotation whose rows point right, up and towards the viewer."""

from itertools import permutations, product

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.rendering import camera


def upright_cameras(up: str, count: int) -> Array:
    """(count, 3, 3): up to 24 cameras around a shape whose vertical axis is `up` ("x", "y" or "z").

    They come in rings of four, 90° apart, so that a quarter turn of the shape about the vertical only reorders the
    views.
    """
    rings = [(30, 25), (60, 10), (10, 45), (80, 20), (45, -15), (45, 35)]  # azimuth and elevation
    cameras = [camera(up, azimuth + 90 * side, elevation) for azimuth, elevation in rings for side in range(4)]
    return np.array(cameras[:count])


def all_round_cameras() -> Array:
    """(24, 3, 3): one three-quarter view under every rotation of the cube.

    Each of the six ways up gets four views, and swapping or reversing the axes of the shape's frame only reorders them.
    """
    return camera("z", 30, 25) @ cube_rotations()


def cube_rotations() -> Array:
    """(24, 3, 3): the rotations that map a cube onto itself."""
    turns = [np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
    return np.array([turn for turn in turns if np.linalg.det(turn) > 0])
