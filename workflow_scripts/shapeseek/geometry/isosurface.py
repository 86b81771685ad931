"""A manifold stand-in for any surface: the zero iso-surface of its signed distance field."""

import numpy as np
from scipy import ndimage
from skimage.measure import marching_cubes

from shapeseek.geometry.distance_field import distance_field
from shapeseek.meshes.shape import Shape

_THICKENING = 0.9  # cells; more than half a cell's diagonal, so that a thickened wire stays connected
_LEAST_VALUE = 0.05  # a node on the iso-surface would give degenerate triangles


def zero_isosurface(shape: Shape) -> Shape:
    """A closed manifold mesh of the shape's outer surface, in the grid coordinates of its distance field.

    A sheet or a wire encloses no node, so it would vanish from the iso-surface. We thicken those by 0.9 grid cells
    first. Inner walls and enclosed cavities are filled in.
    """
    field = distance_field(shape)
    inside = field > 0
    bare = ~ndimage.maximum_filter(inside, size=3) & (field > -2 * _THICKENING)
    field[bare] += _THICKENING
    regions, _ = ndimage.label(field <= 0)
    depth = np.maximum(np.abs(field), _LEAST_VALUE)
    vertices, faces, _, _ = marching_cubes(np.where(regions == regions[0, 0, 0], -depth, depth), 0.0, method="lorensen")
    return Shape(vertices.astype(np.float64), faces.astype(np.int64))
