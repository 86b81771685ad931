"""Sifting thousands of guessed poses, by how many points each lays in the occupied cells of a coarse grid."""

import numpy as np

from shapeseek.comparison.changes import guesses
from shapeseek.comparison.changes.points import distinct, inverses
from shapeseek.comparison.changes.sides import Side
from shapeseek.core.arrays import Array
from shapeseek.core.compiled import vector_kernel

_GRID_POINTS, _MOST_CELLS = 4096, 1_000_000
_NEIGHBOURS = np.vstack([np.eye(3), -np.eye(3)]).astype(np.int64)
_GLANCE, _SECOND_LOOK = 96, 1024  # points along the bends
_BLUR = 0.005  # by how much the grids may understate the overlap of a pose that is half a degree off
_SHORTLIST, _FEWEST, _MOST = 48, 5, 20  # poses that get a second look, and poses that remain


class Sieve:
    """Picks promising poses of side B in the frame of side A."""

    def __init__(self, a: Side, b: Side) -> None:
        self._a, self._b, self._fixed, self._moving = a, b, _Outline(a), _Outline(b)

    def guessed(self) -> tuple[Array, Array]:
        """The best guesses (k, 4, 4), in order, and how much (k,) each makes overlap, from 0 to 1."""
        poses = np.concatenate([guesses.from_edges(self._a, self._b), guesses.from_axes()])
        poses = poses[distinct(poses, 1e-3)]
        poses = poses[np.argsort(-self._overlaps(poses, _GLANCE))[:_SHORTLIST]]
        overlaps = self._overlaps(poses, _SECOND_LOOK)
        kept = np.argsort(-overlaps)[: np.clip(np.count_nonzero(overlaps >= 0.85 * overlaps.max()), _FEWEST, _MOST)]
        return poses[kept], overlaps[kept]

    def turned(self, pose: Array) -> Array:
        """(k, 4, 4): the few poses that may beat this one, among those that turn B about A's axis, either way up.

        Round faces that coincide leave that turn open, and only small features such as a pin hole decide it.
        """
        if (axis := guesses.axis_of_revolution(self._a)) is None:
            return np.empty((0, 4, 4))
        turns, found = guesses.turns_about(*axis), []
        for start in (pose, guesses.end_over_end(self._a, *axis) @ pose):
            around = self._overlaps(turns @ start, _GLANCE)
            peaks = np.flatnonzero((around > np.roll(around, 1)) & (around >= np.roll(around, -1)))
            found.append(turns[peaks[np.argsort(-around[peaks])[: _SHORTLIST // 2]]] @ start)
        poses = np.concatenate(found)
        poses = poses[np.abs(poses - pose).max(axis=(1, 2)) > 0.01]
        leads = self._overlaps(poses, _SECOND_LOOK) - self._overlaps(pose[None], _SECOND_LOOK)
        return poses[np.argsort(-leads)[: min(3, np.count_nonzero(leads > -_BLUR))]]

    def _overlaps(self, poses: Array, count: int) -> Array:
        forth = self._moving.overlap(self._fixed, poses, count)
        return (forth + self._fixed.overlap(self._moving, inverses(poses), count)) / 2


class _Outline:
    """Points over a side's area and along its bends, in random order, and the grids that they occupy."""

    def __init__(self, side: Side) -> None:
        self._area, self._bends = side.over_area(_GRID_POINTS).points, side.along_bends(_GRID_POINTS).points
        area = side.shape.areas.sum() or 4 * np.pi * side.radius**2
        cell = max(np.sqrt(3 * area / _GRID_POINTS), side.spacing)
        self._grids = _Grid(self._area, cell), _Grid(self._bends, cell / 2)

    def overlap(self, other: "_Outline", poses: Array, count: int) -> Array:
        """(k,): roughly, how much of this side each pose lays near the other."""
        area = other._grids[0].shares(self._area[: count // 3], poses)
        return (area + other._grids[1].shares(self._bends[:count], poses)) / 2


class _Grid:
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
        """(k,): the share of the points that each pose (k, 4, 4) lays in occupied cells. Those beside count half."""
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
