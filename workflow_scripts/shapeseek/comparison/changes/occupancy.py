"""Judging thousands of poses at once, by how many points each lays in the occupied cells of a coarse grid."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel

_MOST_CELLS = 1_000_000
_NEIGHBOURS = np.vstack([np.eye(3), -np.eye(3)]).astype(np.int64)


class Occupancy:
    """The cells of a grid that hold any of `points` (n, 3). Their sides are `cell`, or longer if there are too many."""

    def __init__(self, points: Array, cell: float) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        while np.prod((high - low) / cell + 5) > _MOST_CELLS:
            cell *= 1.25
        self._cell = cell
        sides = ((high - low) / cell).astype(np.int64) + 4
        self._origin = (low + high - sides * cell) / 2
        self._grid = np.zeros(sides, np.uint8)
        strides = np.array(self._grid.strides)
        cells = ((points - self._origin) / cell).astype(np.int64) @ strides
        self._grid.ravel()[cells[:, None] + _NEIGHBOURS @ strides] = 1
        self._grid.ravel()[cells] = 2

    def shares(self, points: Array, poses: Array) -> Array:
        """(k,): the share of the points that each pose (k, 4, 4) lays in occupied cells. A cell beside one counts half."""
        into_grid = poses[:, :3] / self._cell
        into_grid[:, :, 3] -= self._origin / self._cell
        return _totals(self._grid, np.ascontiguousarray(points), into_grid) / (2 * len(points))


@vector_kernel
def _totals(grid: Array, points: Array, maps: Array) -> Array:
    totals = np.zeros(len(maps), np.int64)
    for k in range(len(maps)):
        rows, total = maps[k], 0
        for i in range(len(points)):
            x, y, z = points[i, 0], points[i, 1], points[i, 2]
            u = min(max(rows[0, 0] * x + rows[0, 1] * y + rows[0, 2] * z + rows[0, 3], 0.0), grid.shape[0])
            v = min(max(rows[1, 0] * x + rows[1, 1] * y + rows[1, 2] * z + rows[1, 3], 0.0), grid.shape[1])
            w = min(max(rows[2, 0] * x + rows[2, 1] * y + rows[2, 2] * z + rows[2, 3], 0.0), grid.shape[2])
            if 0 < u < grid.shape[0] and 0 < v < grid.shape[1] and 0 < w < grid.shape[2]:
                total += grid[int(u), int(v), int(w)]
        totals[k] = total
    return totals
