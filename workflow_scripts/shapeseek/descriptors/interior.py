"""A descriptor of what views from outside cannot show: a shape's chambers and bores."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.inside import cast_rays, inside_nodes
from shapeseek.geometry.rasterisation import touched_cells
from shapeseek.meshes.natural_pose import natural_pose
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

_GRID = 64


def interior(shape: Shape) -> Array:
    """(2,): the fractions of a body that are chambers and that are bores.

    A chamber is empty space with a wall on both sides along all three axes, and a bore has such walls along exactly
    two. The body is the material together with both. Invariant to rotation, translation, scale and the direction of
    normals.
    """
    shape.require_surface("the interior")
    shape = natural_pose(shape).fitted(_GRID - 2.02, (_GRID - 1) / 2 + 1e-3)
    shell = touched_cells(shape.vertices, shape.faces, _GRID)
    material = shell | inside_nodes(cast_rays(shape, topology(shape), _GRID))
    walls = np.zeros(shell.shape, np.uint8)
    for axis in range(3):
        behind = np.logical_or.accumulate(shell, axis)
        walls += behind & np.flip(np.logical_or.accumulate(np.flip(shell, axis), axis), axis)
    chambers, bores = (np.count_nonzero(~material & (walls == count)) for count in (3, 2))
    return np.array([chambers, bores]) / (chambers + bores + np.count_nonzero(material))
