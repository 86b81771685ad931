"""Shaded views of a shape, which `views.features` turns into a descriptor."""

from typing import Any

from shapeseek.core.arrays import Array
from shapeseek.geometry.rendering import shaded_views
from shapeseek.meshes.shape import Shape
from shapeseek.geometry.cameras import all_round_cameras, natural_pose, upright_cameras


def all_round_views(shape: Shape, *, pixels: int, **_: Any) -> Array:
    """24 views. As a set, they are invariant to rotation, translation, scale and the direction of normals."""
    return shaded_views(natural_pose(shape), all_round_cameras(), pixels)


def upright_views(shape: Shape, *, up: str, count: int, pixels: int, **_: Any) -> Array:
    """Views around the axis `up`. As a set, they are invariant to quarter turns about it, translation and scale."""
    return shaded_views(shape, upright_cameras(up, count), pixels)
