"""What views from outside cannot see: chambers and bores."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.geometry.inside import cast_rays, inside_nodes
from shapeseek.geometry.rasterisation import touched_cells
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology
from shapeseek.geometry.cameras import natural_pose

_GRID = 64


def interior(shape: Shape) -> Array:
    """(2,): the share of the body that is empty space walled in along all three axes, and along just two.

    Invariant to rotation, translation, scale and the direction of normals.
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
