"""Solid voxels from polygon soup, and the measures that are computed by counting voxels."""

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull

from shapeseek.core.arrays import Array
from shapeseek.geometry.rasterisation import touched_cells
from shapeseek.meshes.shape import Shape


def shell_cells(shape: Shape, grid: int = 64) -> Array:
    """bool (grid, grid, grid): the cells that a face touches, once the shape's longest side is scaled to the grid."""
    # The shape is shrunk and shifted a little, so that no face lies exactly between two cells, where rounding would
    # decide which of them it touches.
    fitted = shape.fitted(grid * (1 - 1e-4), (grid - 1) / 2 + 1e-5 * grid / 4)
    return touched_cells(fitted.vertices, fitted.faces, grid)


def solid_cells(shell: Array) -> Array:
    """bool (n, n, n): the cells of `shell` and all those that it encloses. A shell with a gap encloses nothing."""
    regions, _ = ndimage.label(~np.pad(shell, 1))
    return (regions != regions[0, 0, 0])[1:-1, 1:-1, 1:-1]


def discrete_compactness(solid: Array) -> float:
    """Bribiesca's compactness of the cells, bool (n, n, n): 1 for a cube, and less the more cell faces are exposed."""
    count = np.count_nonzero(solid)
    if count == 1:
        return 1.0
    padded = np.pad(solid, 1)
    exposed = sum(np.count_nonzero(np.diff(padded, axis=axis)) for axis in range(3))
    return float((count - exposed / 6) / (count - count ** (2 / 3)))


def box_counting_dimension(cells: Array, sides: tuple[int, ...] = (1, 2, 4, 8)) -> float:
    """The fractal dimension of the cells, bool (n, n, n): minus the slope of ln(occupied boxes) against ln(side).

    Each of the boxes' `sides` must divide the next one, and also n.
    """
    counts = []
    for side, previous in zip(sides, (1, *sides), strict=False):
        step = side // previous
        for _ in range(3):
            cells = np.moveaxis(np.logical_or.reduce([cells[first::step] for first in range(step)]), 0, 2)
        counts.append(np.count_nonzero(cells))
    return float(-np.polyfit(np.log(sides), np.log(counts), 1)[0])


def cell_convexity(solid: Array) -> float:
    """The number of solid cells, bool (n, n, n), divided by the volume of the convex hull of their corners."""
    corners = np.pad(solid, (0, 1))
    for axis in range(3):
        corners |= np.roll(corners, 1, axis)
    outermost = corners.copy()  # a point between two others is no vertex of the hull
    for axis in range(3):
        padded = np.moveaxis(np.pad(corners, 1), axis, 0)[:, 1:-1, 1:-1]
        outermost &= ~np.moveaxis(padded[:-2] & padded[2:], 0, axis)
    return float(np.count_nonzero(solid) / ConvexHull(np.argwhere(outermost)).volume)
