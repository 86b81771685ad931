"""Closed meshes to build generated shapes from."""

from collections.abc import Sequence

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape

Point = tuple[float, float, float]

_BOX_FACES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def box(size: Point, centre: Point = (0, 0, 0)) -> Shape:
    """An axis-aligned box whose sides have the lengths in `size`."""
    corners = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    return Shape(corners * size + centre, _halved(_BOX_FACES))


def lathe(profile: Sequence[tuple[float, float]] | Array, segments: int, radial_scale: Array | float = 1.0) -> Shape:
    """The surface of revolution, about the z axis, of a closed anticlockwise `profile` of (radius, z) points.

    `radial_scale` multiplies the radii, and is broadcast to (points, segments). Where the profile touches the axis, the
    faces are degenerate.
    """
    radii, heights = np.array(profile, float).T
    angles = np.arange(segments) * 2 * np.pi / segments
    rings = radii[:, None] * np.broadcast_to(radial_scale, (len(radii), segments))
    vertices = np.stack(np.broadcast_arrays(rings * np.cos(angles), rings * np.sin(angles), heights[:, None]), axis=2)
    here = np.arange(rings.size).reshape(rings.shape)
    around, along = np.roll(here, -1, axis=1), np.roll(here, -1, axis=0)
    quads = np.stack([here, around, np.roll(around, -1, axis=0), along], axis=2).reshape(-1, 4)
    return Shape(vertices.reshape(-1, 3), _halved(quads))


def cylinder(radius: float, bottom: float, top: float, segments: int) -> Shape:
    """A closed cylinder around the z axis, from z = `bottom` to z = `top`."""
    return lathe([(0, bottom), (radius, bottom), (radius, top), (0, top)], segments)


def sphere(radius: float, segments: int) -> Shape:
    """A sphere around the origin, with `segments` steps of longitude and half as many of latitude."""
    angles = np.linspace(0, np.pi, segments // 2 + 1)
    return lathe(radius * np.column_stack([np.sin(angles), -np.cos(angles)]), segments)


def torus(radius: float, tube: float, segments: int) -> Shape:
    """A torus around the z axis, with the major radius `radius` and the minor radius `tube`."""
    angles = np.arange(segments // 2) * 2 * np.pi / (segments // 2)
    return lathe(np.column_stack([radius + tube * np.cos(angles), tube * np.sin(angles)]), segments)


def moved(shape: Shape, offset: Point, axes: str = "xyz", scale: Point = (1, 1, 1)) -> Shape:
    """The shape with its coordinates taken in the order of `axes`, then multiplied by `scale`, then shifted."""
    return Shape(shape.vertices[:, ["xyz".index(axis) for axis in axes]] * scale + offset, shape.faces)


def joined(*meshes: Shape) -> Shape:
    """Several meshes as one. They are only concatenated, so they may still overlap."""
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=False)]
    return Shape(np.concatenate([mesh.vertices for mesh in meshes]), np.concatenate(faces))


def _halved(quads: Array) -> Array:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
