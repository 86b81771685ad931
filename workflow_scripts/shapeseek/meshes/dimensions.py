"""A shape's oriented dimensions: the sides of the box that an engineer would put it in."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from shapeseek.core.arrays import Array
from shapeseek.meshes.natural_pose import box_axes
from shapeseek.meshes.shape import Shape

_HULL_POINTS = 3000
_SIDES = 12


def dimensions(shape: Shape) -> Array:
    """(3,): the sides of the shape's oriented bounding box, longest first."""
    return np.sort(np.ptp(box_frame(shape) @ (shape.vertices - shape.vertices[0]).T, axis=1))[::-1]


def box_frame(shape: Shape) -> Array:
    """(3, 3): as rows, the axes of the shape's oriented bounding box.

    For a boxy mesh, the box is aligned with the faces, because the smallest box does not suit every part: that of a
    cross stands at 45° to its arms. For any other shape, it is the smallest box that rests on a large side of the
    convex hull or shares one of the principal axes.
    """
    if (axes := box_axes(shape)) is not None:
        return axes
    points = shape.vertices - shape.vertices[0]
    return _least_box(points / np.abs(points).max())


def _least_box(points: Array) -> Array:
    principal = np.linalg.eigh(np.cov(points.T))[1].T
    if len(points) > _HULL_POINTS:
        some = points[:: -(-len(points) // 100_000)].astype(np.float32)
        directions = np.random.default_rng(0).standard_normal((600, 3)).astype(np.float32)
        points = some[np.unique([np.argmax(some @ direction) for direction in directions])].astype(np.float64)
    try:
        hull = ConvexHull(points)
        areas = Shape(points, hull.simplices).areas
        _, first, side_of = np.unique(hull.equations.round(4), axis=0, return_index=True, return_inverse=True)
        normals = hull.equations[first[np.argsort(-np.bincount(side_of.ravel(), areas))[:_SIDES]], :3]
        points = points[hull.vertices]
    except QhullError:  # it is flat
        normals = principal[:0]
    frames = [_resting_on(normal, points) for normal in (*normals, *principal)]
    return min(frames, key=lambda axes: np.prod(np.ptp(axes @ points.T, axis=1) + 1e-6))


def _resting_on(normal: Array, points: Array) -> Array:
    """(3, 3): as rows, the axes of the smallest box around the points that has `normal` as one of its axes.

    One side of that box lies along an edge of the convex hull of the points' projection, so only those are tried.
    """
    plane = np.linalg.svd(normal[None])[2][1:]
    shadow = points @ plane.T
    try:
        outline = ConvexHull(shadow)
        across, shadow = outline.equations[:, :2], shadow[outline.vertices]
    except QhullError:  # it is a line
        across = np.linalg.eigh(np.cov(shadow.T))[1].T
    along = across[:, ::-1] * (1, -1)
    best = (np.ptp(across @ shadow.T, axis=1) * np.ptp(along @ shadow.T, axis=1)).argmin()
    return np.array([normal, across[best] @ plane, along[best] @ plane])
