"""Moments of a surface. They do not depend on how it is triangulated."""

import numpy as np

from shapeseek.arrays import Array
from shapeseek.meshes.shape import Shape


def centred(shape: Shape) -> Shape:
    """The shape with the centre of its surface at the origin, and its farthest vertex at distance 1/2."""
    shape = shape.fitted()
    centre = shape.vertices.mean(axis=0) if shape.is_cloud else shape.areas @ sum(shape.corners()) / 3
    vertices = shape.vertices - (centre if shape.is_cloud else centre / shape.areas.sum())
    return Shape(vertices / (2 * np.sqrt(np.einsum("ij,ij->i", vertices, vertices).max())), shape.faces)


def covariance(shape: Shape) -> Array:
    """(3, 3): the second moments of a surface about the origin (continuous PCA)."""
    a, b, c = shape.corners()
    weights = shape.areas[:, None] / (12 * shape.areas.sum())
    return np.sum([(points * weights).T @ points for points in (a, b, c, a + b + c)], axis=0)


def principal_pose(shape: Shape) -> tuple[Shape, Array]:
    """The centred surface in its principal axes, longest first, and the variances along them.

    Each axis points to the side of the farther extreme, so the pose may be a mirror image.
    """
    shape = centred(shape)
    variances, axes = np.linalg.eigh(covariance(shape))
    turned = Shape(shape.vertices @ axes[:, ::-1], shape.faces)
    low, high = turned.bounds()
    return Shape(turned.vertices * np.where(high + low < 0, -1, 1), shape.faces), np.maximum(variances[::-1], 0)
