"""A shape at six resolutions, by alpha shapes (Kobayashi et al., section 2)."""

import numpy as np

from shapeseek.meshes.alpha import alpha_shapes
from shapeseek.meshes.pose import principal_pose
from shapeseek.meshes.sampling import surface_points
from shapeseek.meshes.shape import Shape

_ALPHAS = (np.inf, 1 / 2, 1 / 4, 1 / 8, 1 / 16)  # times twice the distance from the centre to the farthest vertex
_POINTS = 2048
_JITTER = 1e-5  # puts the points of flat and of round surfaces in general position


def resolution_levels(shape: Shape) -> list[Shape]:
    """Six meshes, from coarse to fine: the convex hull, four ever finer alpha shapes, and the shape itself.

    If an alpha shape has no faces, the level before it takes its place.
    """
    shape.require_surface("a multiresolution feature")
    posed = principal_pose(shape)[0]
    points = surface_points(posed, _POINTS)[0] + np.random.default_rng(0).normal(0, _JITTER, (_POINTS, 3))
    levels: list[Shape] = []
    for surface in alpha_shapes(points, _ALPHAS):
        levels.append(levels[-1] if surface.is_cloud else surface.with_faces(surface.faces))
    return [*levels, shape]
