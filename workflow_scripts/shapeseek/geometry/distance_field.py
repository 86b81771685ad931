"""The discrete distance field of Wang et al., section 3.1.3."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel
from shapeseek.geometry.distance_transform import distance_transform
from shapeseek.geometry.inside import cast_rays, inside_nodes
from shapeseek.geometry.rasterisation import FAR, nearest_on_faces, nearest_points
from shapeseek.meshes.shape import Shape
from shapeseek.meshes.topology import topology

GRID = 128  # nodes along each axis
PADDING = 2  # empty cells on each side of the shape
# Nodes within this many cells of a face get their nearest point exactly. Every corner of the shape then has such a node
# beyond it, whose nearest point is the very tip of the corner.
_REACH = 1.0


def in_cells(shape: Shape, grid: int = GRID, padding: int = PADDING) -> Shape:
    """The shape in grid coordinates, in which the nodes are the cells' centres and lie at the integers.

    Its bounding box is centred in the grid, and the longest side fills all but the padding.
    """
    return shape.fitted(grid - 2 * padding, (grid - 1) / 2)


def distance_field(shape: Shape, grid: int = GRID, padding: int = PADDING) -> Array:
    """float32 (grid, grid, grid), indexed by x, y, z: the distance to the shape, in cells.

    As in the paper it is positive inside and negative outside. A point cloud gets the unsigned field.
    """
    shape = in_cells(shape, grid, padding)
    squares, offsets = np.full(grid**3, FAR, np.float32), np.empty((grid**3, 3), np.float32)
    if shape.is_cloud:
        nearest_points(shape.vertices, _REACH, grid, squares, offsets)
    else:
        nearest_on_faces(shape.vertices, shape.faces, _REACH, grid, squares, offsets)
    field = distance_transform(_found_points(squares, offsets, grid), squares.reshape(grid, grid, grid))
    if not shape.is_cloud:
        _negate_outside(field.reshape(-1), inside_nodes(cast_rays(shape, topology(shape), grid)).reshape(-1))
    return field


@vector_kernel
def _negate_outside(field: Array, inside: Array) -> None:
    for node in range(len(field)):
        field[node] = field[node] if inside[node] else -field[node]


@vector_kernel
def _found_points(squares: Array, offsets: Array, grid: int) -> Array:
    nodes = np.flatnonzero(squares < FAR / 2)
    points = np.empty((len(nodes), 3), np.float32)
    for index, node in enumerate(nodes):
        for axis, start in enumerate((node // (grid * grid), node // grid % grid, node % grid)):
            points[index, axis] = start + offsets[node, axis]
    return points
