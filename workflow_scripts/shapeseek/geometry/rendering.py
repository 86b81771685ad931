"""Shaded pictures of shapes, without a display or OpenGL."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel
from shapeseek.geometry.rasterisation import visible_faces
from shapeseek.meshes.shape import Shape

_LIGHT = np.array([-0.35, 0.55, 0.76])
_SUPERSAMPLING = 2
_FILL = 0.94  # of the picture's side
_BEAD = 0.018  # the radius of a cloud's points, as a fraction of its size
_MOST_BEADS = 30_000  # more would only hide each other
_OCTAHEDRON = np.array([[x, y, z] for x in (0, 3) for y in (1, 4) for z in (2, 5)])


def camera(up: str, azimuth: float, elevation: float) -> Array:
    """(3, 3): a camera, whose rows point right, up and towards the viewer.

    `up` is the shape's vertical axis, "x", "y" or "z", and the angles are in degrees.
    """
    azimuth, elevation = np.radians([azimuth, elevation])
    first, second, upward = np.roll(np.eye(3), -"xyz".index(up) - 1, axis=0)
    level = np.sin(azimuth) * first - np.cos(azimuth) * second
    towards = np.cos(elevation) * level + np.sin(elevation) * upward
    right = np.cross(upward, level)
    return np.array([right, np.cross(towards, right), towards])


def render(shape: Shape, up: str, colour: tuple[float, float, float], pixels: int = 256) -> Array:
    """float (pixels, pixels, 3) in [0, 1]: a three-quarter view on white."""
    brightness, coverage = shaded_views(shape, camera(up, 35, 25)[None], pixels)[0, :, :, :, None]
    return (0.3 * coverage + 0.7 * brightness) * np.array(colour) + 1 - coverage


def shaded_views(shape: Shape, cameras: Array, pixels: int) -> Array:
    """float32 (views, 2, pixels, pixels): orthographic views of the shape from `cameras` (views, 3, 3).

    Channel 0 is each pixel's brightness on a black background, and channel 1 is the fraction of the pixel that the
    shape covers. Each view is scaled so that the shape nearly fills it.
    """
    shape = point_glyphs(shape.fitted()) if shape.is_cloud else shape.fitted()
    size, normals = pixels * _SUPERSAMPLING, shape.area_vectors / np.maximum(shape.areas, 1e-300)[:, None]
    views = np.zeros((len(cameras), 2, pixels, pixels), np.float32)
    for view, rotation in zip(views, cameras, strict=True):
        seen = rotation @ shape.vertices.T
        low, high = seen.min(axis=1, keepdims=True), seen.max(axis=1, keepdims=True)
        seen = (seen - (low + high) / 2) * (_FILL * size / max((high - low)[:2].max(), 1e-9)) + (size - 1) / 2
        faces = visible_faces(np.ascontiguousarray(seen.T), shape.faces, size)
        _shade(faces, normals, rotation[2].copy(), _LIGHT @ rotation, view)
    return views


@vector_kernel
def _shade(faces: Array, normals: Array, towards: Array, light: Array, view: Array) -> None:
    size, share = len(faces), 1 / _SUPERSAMPLING**2
    for x in range(size):
        for y in range(size):
            face = faces[x, y]
            if face >= 0:
                facing = lit = 0.0
                for axis in range(3):
                    facing += normals[face, axis] * towards[axis]
                    lit += normals[face, axis] * light[axis]
                row, column = (size - 1 - y) // _SUPERSAMPLING, x // _SUPERSAMPLING
                view[0, row, column] += share * max(0.0, lit if facing > 0 else -lit)  # either side can be lit
                view[1, row, column] += share


def point_glyphs(cloud: Shape) -> Shape:
    """A mesh with a small octahedron at each point of a cloud, so that the cloud can be drawn.

    The longest side of the cloud's bounding box must be 1. A cloud of more than 30,000 points is subsampled.
    """
    points = cloud.vertices
    if len(points) > _MOST_BEADS:
        points = points[np.random.default_rng(0).choice(len(points), _MOST_BEADS, replace=False)]
    corners = points[:, None] + _BEAD * np.vstack([np.eye(3), -np.eye(3)])
    faces = _OCTAHEDRON + 6 * np.arange(len(corners))[:, None, None]
    return Shape(corners.reshape(-1, 3), faces.reshape(-1, 3))
