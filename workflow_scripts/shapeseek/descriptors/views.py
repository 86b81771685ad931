"""Shaded views of a shape, which `view_features` turns into a descriptor."""

from shapeseek.core.arrays import Array
from shapeseek.geometry.cameras import all_round_cameras, upright_cameras
from shapeseek.geometry.rendering import shaded_views
from shapeseek.meshes.natural_pose import natural_pose
from shapeseek.meshes.shape import Shape


def all_round_views(shape: Shape, *, pixels: int, **_: object) -> Array:
    """(24, 2, pixels, pixels). As a set, the views ignore rotation, translation, scale and normals' direction."""
    return shaded_views(natural_pose(shape), all_round_cameras(), pixels)


def upright_views(shape: Shape, *, up: str, count: int, pixels: int, **_: object) -> Array:
    """(count, 2, pixels, pixels): views around the axis `up`.

    As a set, they are invariant to quarter turns about it, translation and scale.
    """
    return shaded_views(shape, upright_cameras(up, count), pixels)
