"""Two measures of convexity. Both are 1 for a convex body."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from shapeseek.core.arrays import Array
from shapeseek.geometry.inside import cast_rays
from shapeseek.geometry.rasterisation import covered_pixels
from shapeseek.geometry.voxels import cell_convexity
from shapeseek.meshes.rectilinearity import fixed_rotations, projected_areas
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

_ROTATIONS = 64
_FINALISTS = 4
_ROUGH_PIXELS, _PIXELS = 40, 256
_RAY_GRID = 64


def volume_convexity(shape: Shape, solid: Array) -> float:
    """A mesh's volume divided by the volume of its convex hull.

    It is computed exactly for a watertight, orientable mesh. For any other, it is estimated from the mesh's `solid`
    voxels, bool (n, n, n).
    """
    links = topology(shape)
    if not (links.watertight and links.orientable):
        return cell_convexity(solid)
    cones = np.einsum("ij,ij->i", shape.vertices[shape.faces[:, 0]], shape.area_vectors) * links.turn / 3
    volumes = np.abs(np.bincount(links.component, cones))
    if links.components > 1:
        volumes *= cast_rays(shape.fitted(_RAY_GRID - 2, (_RAY_GRID - 1) / 2), links, _RAY_GRID).weights[1:]
    try:
        return float(np.clip(volumes.sum() / ConvexHull(shape.vertices).volume, 0, 1))
    except QhullError:  # closed, yet flat
        return cell_convexity(solid)


def projection_convexity(shape: Shape, rectilinear_pose: Array) -> float:
    """The least ratio, over rotations, of the six silhouettes to the projected areas of all faces (Lian et al. 2012).

    A fixed set of rotations is first measured at low resolution. The best few of them are then measured at full
    resolution, together with `rectilinear_pose`, the matrix (3, 3) that `rectilinearity` returns.
    """
    rotations = fixed_rotations(_ROTATIONS)
    rough = _ratios(shape, rotations, _ROUGH_PIXELS)
    finalists = np.concatenate([rotations[np.argsort(rough)[:_FINALISTS]], rectilinear_pose[None]])
    return float(min(1.0, _ratios(shape, finalists, _PIXELS).min()))


def _ratios(shape: Shape, rotations: Array, pixels: int) -> Array:
    silhouettes = np.zeros(len(rotations))
    faces = shape.faces
    for index, rotation in enumerate(rotations):
        turned = rotation @ shape.vertices.T
        low = turned.min(axis=1, keepdims=True)
        pixel = np.maximum(turned.max(axis=1, keepdims=True) - low, 1e-9) / pixels
        vertices = np.ascontiguousarray(((turned - low) / pixel - 0.5).T)
        for axis in range(3):
            silhouettes[index] += covered_pixels(vertices, faces, axis, pixels) * pixel.prod() / pixel[axis, 0]
    return 2 * silhouettes / projected_areas(shape, rotations)
