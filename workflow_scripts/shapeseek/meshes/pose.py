"""Centring and turning a shape. The moments that decide its pose do not depend on how it is triangulated."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.meshes.shape import Shape


def centred(shape: Shape) -> Shape:
    """The shape with the centre of its surface at the origin, and its farthest vertex at distance 1/2."""
    shape = shape.fitted()
    centre = shape.vertices.mean(axis=0) if shape.is_cloud else shape.areas @ sum(shape.corners()) / 3
    vertices = shape.vertices - (centre if shape.is_cloud else centre / shape.areas.sum())
    return Shape(vertices / (2 * np.sqrt(np.einsum("ij,ij->i", vertices, vertices).max())), shape.faces)


def covariance(shape: Shape) -> Array:
    """(3, 3): the second moments of a surface about the origin (continuous PCA), or those of a cloud's points."""
    if shape.is_cloud:
        return shape.vertices.T @ shape.vertices / len(shape.vertices)
    a, b, c = shape.corners()
    weights = shape.areas[:, None] / (12 * shape.areas.sum())
    return np.sum([(points * weights).T @ points for points in (a, b, c, a + b + c)], axis=0)


def principal_pose(shape: Shape) -> tuple[Shape, Array, Array]:
    """The shape after `centred` and in its principal axes, the variances (3,) along those, and the axes (3, 3).

    The axes are columns, the one of greatest variance first. Each points to the side on which the shape reaches farther
    from its centre, so the posed shape may be a mirror image.
    """
    shape = centred(shape)
    variances, axes = np.linalg.eigh(covariance(shape))
    turned = Shape(shape.vertices @ axes[:, ::-1], shape.faces)
    low, high = turned.bounds()
    signs = np.where(high + low < 0, -1, 1)
    return Shape(turned.vertices * signs, shape.faces), np.maximum(variances[::-1], 0), axes[:, ::-1] * signs


def random_pose(shape: Shape, generator: np.random.Generator) -> Shape:
    """The shape rotated uniformly at random and scaled by 0.1 to 10, to test that a method is invariant to both."""
    rotation, triangle = np.linalg.qr(generator.standard_normal((3, 3)))
    rotation *= np.sign(np.diag(triangle))
    rotation *= np.linalg.det(rotation)
    return Shape(shape.vertices @ rotation * 10 ** generator.uniform(-1, 1), shape.faces)
