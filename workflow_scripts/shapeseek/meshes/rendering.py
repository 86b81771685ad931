"""Shaded pictures of shapes, without a display or OpenGL."""

import numpy as np

from shapeseek.arrays import Array
from shapeseek.fields.scan import visible_faces
from shapeseek.meshes.shape import Shape

_AZIMUTH, _ELEVATION = np.radians(35), np.radians(25)
_LIGHT = np.array([-0.35, 0.55, 0.76])
_SUPERSAMPLING = 2
_BEAD = 0.018  # the radius of a cloud's points, as a fraction of its size
_OCTAHEDRON = np.array([[x, y, z] for x in (0, 3) for y in (1, 4) for z in (2, 5)])


def render(shape: Shape, up: str, colour: tuple[float, float, float], pixels: int = 256) -> Array:
    """float (pixels, pixels, 3) in [0, 1]: a three-quarter view on white, with the axis "x", "y" or "z" upright."""
    shape = _beads(shape.fitted()) if shape.is_cloud else shape.fitted()
    size = pixels * _SUPERSAMPLING
    seen = Shape(shape.vertices @ _camera(up).T, shape.faces)
    low, high = seen.bounds()
    seen = Shape((seen.vertices - (low + high) / 2) * (0.94 * size / (high - low)[:2].max()) + size / 2, seen.faces)
    normals = seen.area_vectors / seen.areas[:, None]
    lit = np.maximum((normals @ _LIGHT) * np.sign(normals[:, 2]), 0)  # both sides of a face are its front
    shades = np.vstack([np.outer(0.35 + 0.65 * lit, colour) + 0.15 * lit[:, None] ** 8, np.ones(3)])
    image = shades[visible_faces(seen.vertices, seen.faces, size).T[::-1]]
    return np.clip(image.reshape(pixels, _SUPERSAMPLING, pixels, _SUPERSAMPLING, 3).mean(axis=(1, 3)), 0, 1)


def _camera(up: str) -> Array:
    """Rows: right, up and towards the viewer."""
    first, second, upward = np.roll(np.eye(3), -"xyz".index(up) - 1, axis=0)
    level = np.sin(_AZIMUTH) * first - np.cos(_AZIMUTH) * second
    towards = np.cos(_ELEVATION) * level + np.sin(_ELEVATION) * upward
    right = np.cross(upward, level)
    return np.array([right, np.cross(towards, right), towards])


def _beads(cloud: Shape) -> Shape:
    corners = cloud.vertices[:, None] + _BEAD * np.vstack([np.eye(3), -np.eye(3)])
    faces = _OCTAHEDRON + 6 * np.arange(len(corners))[:, None, None]
    return Shape(corners.reshape(-1, 3), faces.reshape(-1, 3))
