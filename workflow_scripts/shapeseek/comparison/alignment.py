"""Laying one surface on another, and finding where they part."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.comparison.surface import Surface
from shapeseek.geometry.bvh import first_stray, nearest

_ROUGH_PROBES = 32
_STEPS = 12
_DAMPING = 1e-5  # a symmetry leaves some motions free, and they must stay small
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3))  # turn @ _CROSS is minus the matrix of a small rotation of rows


@dataclass(frozen=True)
class Placement:
    """Takes the points of `moving` into the frame of `fixed`."""

    moving: Surface
    fixed: Surface
    scale: float
    rotation: Array
    shift: Array

    def forth(self, points: Array) -> Array:
        return points @ (self.scale * self.rotation) + self.shift

    def inverse(self) -> "Placement":
        return Placement(
            self.fixed, self.moving, 1 / self.scale, self.rotation.T, -self.rotation @ self.shift / self.scale
        )

    def gaps(self, points: Array) -> Array:
        placed = self.forth(points)
        return np.linalg.norm(placed - nearest(placed, self.fixed.tree)[0], axis=1)

    def equations(self, points: Array) -> tuple[Array, Array, Array]:
        """The placed points, the direction in which each leaves the other surface, and by how much."""
        placed = self.forth(points)
        feet, faces = nearest(placed, self.fixed.tree)
        gaps = np.linalg.norm(placed - feet, axis=1)
        away = np.where(gaps[:, None] > 1e-9, (placed - feet) / (gaps[:, None] + 1e-300), self.fixed.normals[faces])
        return placed, away, gaps

    def refined(self, points: Array, precision: float) -> "Placement":
        """Iterative closest points, point to plane, by least absolute gaps: the facets of a curve pull little then."""
        current = self
        for _ in range(_STEPS):
            placed, away, gaps = current.equations(points)
            slopes = np.hstack([np.cross(placed, away), away])
            weights = 1 / (gaps + precision + gaps.mean() / 4)
            weighted = slopes.T * (weights / weights.sum())
            step = np.linalg.solve(weighted @ slopes + _DAMPING * np.eye(6), -weighted @ gaps)
            half = step[:3] @ _CROSS / -2
            turn = np.linalg.solve(np.eye(3) - half, np.eye(3) + half)
            current = Placement(
                self.moving, self.fixed, self.scale, current.rotation @ turn, current.shift @ turn + step[3:]
            )
            if np.abs(slopes @ step).max() < precision:
                break
        return current

    def stray(self, tolerance: float, give: float) -> Array | None:
        """A point of `moving` that is off the other surface, if there is one.

        Corners lie on the true surface, so only the points between them get the slack of their own mesh.
        """
        for points, scale in ((self.moving.corners, 0.0), (self.moving.samples, self.scale)):
            at = first_stray(points, self.forth(points), self.moving.tree, self.fixed.tree, tolerance, give, scale)
            if at >= 0:
                return points[at]
        return None


class Search:
    """The likeliest of some rotations, one after another. A point that refutes one counts against the rest."""

    def __init__(self, moving: Surface, fixed: Surface, scale: float, rotations: Array) -> None:
        self._moving, self._fixed, self._scale, self._rotations = moving, fixed, scale, rotations
        self._costs = self._gaps(moving.probes[:_ROUGH_PROBES], forth=True).mean(axis=1)

    def best(self, count: int, limit: float) -> Iterator[Placement]:
        """Those that start farther off than `limit` are not worth refining."""
        self._costs[self._costs > limit] = np.inf
        for _ in range(count):
            if not np.isfinite(self._costs).any():
                return
            at = self._costs.argmin()
            self._costs[at] = np.inf
            yield Placement(self._moving, self._fixed, self._scale, self._rotations[at], np.zeros(3))

    def refute(self, point: Array, is_of_moving: bool, margin: float) -> bool:
        """Whether the point fares better under some rotations than under others. If not, the shapes differ there."""
        gaps = self._gaps(point[None], is_of_moving)[:, 0]
        self._costs += gaps
        return bool(np.ptp(gaps) > margin)

    def _gaps(self, points: Array, forth: bool) -> Array:
        maps = self._scale * self._rotations if forth else self._rotations.transpose(0, 2, 1) / self._scale
        placed = (points @ maps).reshape(-1, 3)
        feet = nearest(placed, (self._fixed if forth else self._moving).tree)[0]
        return np.linalg.norm(placed - feet, axis=1).reshape(len(maps), len(points))
