"""Aligning one surface with another, and finding the places where they differ."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shapeseek.comparison.surface import Surface
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import first_outlier, nearest

_ROUGH_POINTS = 32
_STEPS = 12
_DAMPING = 1e-5  # a symmetric shape leaves some motions undetermined, and damping keeps those small
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3))  # turn @ _CROSS is minus the matrix of a small rotation of rows


@dataclass(frozen=True)
class Placement:
    """A similarity transform that takes the points of `moving` into the frame of `fixed`.

    It maps a row vector p to `p @ (scale * rotation) + shift`. `rotation` (3, 3) may include a reflection, and `shift`
    is (3,). The methods take points (n, 3) in the frame of `moving`, and measure distances in that of `fixed`.
    """

    moving: Surface
    fixed: Surface
    scale: float
    rotation: Array
    shift: Array

    def apply(self, points: Array) -> Array:
        """(n, 3): the points in the frame of `fixed`."""
        return points @ (self.scale * self.rotation) + self.shift

    def inverse(self) -> "Placement":
        """The placement that takes `fixed` into the frame of `moving`."""
        shift = -self.rotation @ self.shift / self.scale
        return Placement(self.fixed, self.moving, 1 / self.scale, self.rotation.T, shift)

    def gaps(self, points: Array) -> Array:
        """(n,): the distance from each point, once it is placed, to the fixed surface."""
        placed = self.apply(points)
        return np.linalg.norm(placed - nearest(placed, self.fixed.tree)[0], axis=1)

    def equations(self, points: Array) -> tuple[Array, Array, Array]:
        """The terms of a point-to-plane fit: the placed points (n, 3), unit directions (n, 3) and distances (n,).

        A direction leads from the nearest point of the fixed surface to the placed point, and the distance is measured
        along it. A point that lies on the surface gets the surface's normal.
        """
        placed = self.apply(points)
        feet, faces = nearest(placed, self.fixed.tree)
        gaps = np.linalg.norm(placed - feet, axis=1)
        away = np.where(gaps[:, None] > 1e-9, (placed - feet) / (gaps[:, None] + 1e-300), self.fixed.normals[faces])
        return placed, away, gaps

    def refined(self, points: Array, precision: float) -> "Placement":
        """A placement with a better rotation and shift, by point-to-plane iterative closest points (ICP).

        It minimises the absolute distances and not their squares, so that the facets of a curved surface, which never
        fit exactly, have little influence. It stops once a step changes no distance by as much as `precision`.
        """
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

    def first_outlier(self, tolerance: float, give: float) -> Array | None:
        """A point (3,) of `moving`, in its own frame, that is too far from the fixed surface, or None.

        A point may be off by `tolerance`, plus `give` times the sag of the triangle that it meets. A point between the
        corners may also be off by `give` times the sag of its own mesh. The corners get no such allowance, because they
        lie on the true surface.
        """
        for points, scale in ((self.moving.corners, 0.0), (self.moving.samples, self.scale)):
            at = first_outlier(points, self.apply(points), self.moving.tree, self.fixed.tree, tolerance, give, scale)
            if at >= 0:
                return points[at]
        return None


class RotationSearch:
    """A best-first search among candidate `rotations` (n, 3, 3) for one that aligns `moving` with `fixed`.

    A rotation's cost starts as the mean distance of a few points from the fixed surface. When a point shows that one
    rotation is wrong, `refute` adds that point's distance to the cost of each, so that those which fail in the same
    place are tried later.
    """

    def __init__(self, moving: Surface, fixed: Surface, scale: float, rotations: Array) -> None:
        self._moving, self._fixed, self._scale, self._rotations = moving, fixed, scale, rotations
        self._costs = self._gaps(moving.sparse_samples[:_ROUGH_POINTS], forth=True).mean(axis=1)

    def best(self, count: int, limit: float) -> Iterator[Placement]:
        """Yield up to `count` placements, each time that of the untried rotation with the least cost.

        Rotations whose cost starts above `limit` are dropped, since they are not worth refining.
        """
        self._costs[self._costs > limit] = np.inf
        for _ in range(count):
            if not np.isfinite(self._costs).any():
                return
            at = self._costs.argmin()
            self._costs[at] = np.inf
            yield Placement(self._moving, self._fixed, self._scale, self._rotations[at], np.zeros(3))

    def refute(self, point: Array, is_of_moving: bool, margin: float) -> bool:
        """Add the distance of a point (3,) from the other surface, under each rotation, to that rotation's cost.

        The point is one of `moving` if `is_of_moving`, and else one of `fixed`. Returns whether its distances vary by
        more than `margin`. If they do not, no other rotation would help, and the shapes really differ there.
        """
        gaps = self._gaps(point[None], is_of_moving)[:, 0]
        self._costs += gaps
        return bool(np.ptp(gaps) > margin)

    def _gaps(self, points: Array, forth: bool) -> Array:
        maps = self._scale * self._rotations if forth else self._rotations.transpose(0, 2, 1) / self._scale
        placed = (points @ maps).reshape(-1, 3)
        feet = nearest(placed, (self._fixed if forth else self._moving).tree)[0]
        return np.linalg.norm(placed - feet, axis=1).reshape(len(maps), len(points))
