"""Placing one surface on another, and moving it until every probe lies where the true surface may be."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shapeseek.comparison.probes import Probes
from shapeseek.comparison.surface import Surface
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import ABOVE, EXCESS, IS_SLIVER, LEAST, MOST, farthest, misfits, nearest

FAR = 0.2  # a probe that is this far from every band, in root mean square radii, has no counterpart at all
_STEPS, _INNER_STEPS = 12, 6
# A probe near a ridge may be held against the wrong facet for a step. So a fit whose excesses are all below this may
# fail to improve a few times, and a probe that is within a curved band holds the fit back with only this weight.
_NEARLY, _STALLS, _YIELDING = 0.005, 3, 0.2
_DAMPING = 0.003  # a symmetric shape leaves some motions undetermined, and damping keeps those small
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3))  # turn @ _CROSS is minus the matrix of a small rotation of rows


@dataclass(frozen=True)
class Placement:
    """A similarity transform that takes the points of `moving` into the frame of `fixed`.

    It maps a row vector p to `p @ (scale * rotation) + shift`. `rotation` (3, 3) may include a reflection, and `shift`
    is (3,). The methods take points in the frame of `moving`, and measure distances in that of `fixed`.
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

    def between_files(self) -> Array:
        """(4, 4): the transform of column vectors from the coordinates of the moving file onto those of the fixed."""
        transform = np.eye(4)
        transform[:3, :3], transform[:3, 3] = self.scale * self.rotation.T, self.shift
        return self.fixed.to_file @ transform @ np.linalg.inv(self.moving.to_file)

    def gaps(self, points: Array) -> Array:
        """(n,): the distance from each point, once it is placed, to the fixed mesh."""
        return turned_gaps(self, self.rotation[None], points)[0]

    @cached_property
    def deviation(self) -> float:
        """The largest distance from a probe of either mesh to the other mesh."""
        back, floor = self.inverse(), min(self.fixed.rounding, self.moving.rounding * self.scale) / 100
        forth = farthest(self.apply(self.moving.probes.points), self.fixed.tree, floor)
        return farthest(back.apply(self.fixed.probes.points), self.moving.tree, forth / self.scale) * self.scale

    def misfits(self, probes: Probes, small: float, most: int = -1) -> Array:
        """(n, 6): how probes of `moving` miss the bands of `fixed`. See `geometry.bvh.misfits`."""
        return turned_misfits(self, self.rotation[None], probes, small, most)[0]

    def fitted(self, probes: tuple[Probes, Probes], slack: float, may_scale: bool) -> "Fit":
        """A placement in which these probes of `moving` and of `fixed` fit better.

        This is point-to-plane iterative closest points (ICP), in which a probe pulls only while it is outside its band.
        It stops once no probe has an excess above `slack`, or when it makes no more progress.
        """
        (own, other), current, least, stalls = probes, self, np.inf, 0
        for _ in range(_STEPS):
            forth = current.misfits(own, slack / 2)
            back = current.inverse().misfits(other, slack / 2 / current.scale)
            back[:, :3], back[:, LEAST:] = -back[:, :3] @ current.rotation, back[:, LEAST:] * current.scale
            rows = np.vstack([forth, back])
            cost = float(np.sqrt(np.maximum(rows[:, EXCESS] - slack / 2, 0)).sum())
            if cost < least or rows[:, EXCESS].max() <= slack:
                best = Fit(current, probes, (forth[:, EXCESS], back[:, EXCESS]))
            stalls += 0 if cost < 0.95 * least else 1 if rows[:, EXCESS].max() < _NEARLY else _STALLS
            if rows[:, EXCESS].max() <= slack or stalls >= _STALLS:
                break
            least, points = min(least, cost), np.vstack([current.apply(own.points), other.points])
            current = current.moved(_step(points, rows, slack, may_scale))
        return best

    def refined(self, points: Array, precision: float, may_scale: bool = False) -> "Placement":
        """A placement in which most of the points lie nearer to the fixed mesh itself, though some may never fit.

        It stops once a step moves no point by as much as `precision`.
        """
        current = self
        for _ in range(_STEPS):
            placed, away, gaps = current.equations(points)
            step = _step(placed, np.column_stack([away, -gaps, -gaps, gaps]), 0.0, may_scale)
            current = current.moved(step)
            if np.abs(current.apply(points) - placed).max() < precision:
                break
        return current

    def equations(self, points: Array) -> tuple[Array, Array, Array]:
        """The terms of a point-to-plane fit: the placed points (n, 3), unit directions (n, 3) and distances (n,).

        A direction leads from the nearest point of the fixed mesh to the placed point, and the distance is measured
        along it. A point that lies on the mesh gets the mesh's normal.
        """
        placed = self.apply(points)
        feet, faces = nearest(placed, self.fixed.tree)
        gaps = np.linalg.norm(placed - feet, axis=1)
        away = np.where(gaps[:, None] > 1e-9, (placed - feet) / (gaps[:, None] + 1e-300), self.fixed.bands[faces, :3])
        return placed, away, gaps

    def moved(self, step: Array) -> "Placement":
        """The placement after a small rotation, a shift and a logarithmic growth, which are the entries of `step`."""
        half, growth = step[:3] @ _CROSS / -2, float(np.exp(step[6]))
        turn = np.linalg.solve(np.eye(3) - half, np.eye(3) + half)
        shift = growth * self.shift @ turn + step[3:6]
        return replace(self, scale=self.scale * growth, rotation=self.rotation @ turn, shift=shift)


@dataclass(frozen=True)
class Fit:
    """A placement, with some probes of its moving and of its fixed surface, and by how much each misses its band."""

    placement: Placement
    probes: tuple[Probes, Probes]
    excesses: tuple[Array, Array]

    @property
    def worst(self) -> float:
        """The largest excess."""
        return float(max(self.excesses[0].max(), self.excesses[1].max()))


def turned_gaps(placement: Placement, rotations: Array, points: Array) -> Array:
    """(m, n): the distances of n points from the fixed mesh, with each of m `rotations` in the place of its own."""
    placed = ((placement.scale * points) @ rotations + placement.shift).reshape(-1, 3)
    gaps = np.linalg.norm(placed - nearest(placed, placement.fixed.tree)[0], axis=1)
    return gaps.reshape(len(rotations), len(points))


def turned_misfits(placement: Placement, rotations: Array, probes: Probes, small: float, most: int = -1) -> Array:
    """(m, n, 6): the misfits of n probes, with each of m `rotations` in the place of the placement's own."""
    moving, fixed, scale = placement.moving, placement.fixed, placement.scale
    points = (scale * probes.points) @ rotations + placement.shift
    own = np.empty((len(rotations), len(probes.faces), IS_SLIVER + 1))
    own[:] = moving.facets.bands[probes.faces]
    own[..., :3], own[..., ABOVE:IS_SLIVER] = own[..., :3] @ rotations, own[..., ABOVE:IS_SLIVER] * scale
    bands, marks = own.reshape(-1, own.shape[2]), np.tile(probes.marks, (len(rotations), 1))
    found = misfits(points.reshape(-1, 3), bands, marks, fixed.tree, fixed.bands, float(small), FAR, most)
    return found.reshape(len(rotations), len(probes.faces), 6)


def _step(points: Array, rows: Array, slack: float, may_scale: bool) -> Array:
    """(7,): the small motion that takes `points` (n, 3) nearest to the ranges that their misfits `rows` allow.

    It minimises roughly the distances and not their squares, so that probes with a wrong counterpart pull little.
    """
    (x, y, z), (u, v, w), excess = points.T, rows[:, :3].T, rows[:, EXCESS]
    slopes = np.array([y * w - z * v, z * u - x * w, x * v - y * u, u, v, w, may_scale * (x * u + y * v + z * w)])
    least, most = rows[:, LEAST] - slack / 4, rows[:, MOST] + slack / 4
    typical = excess[excess > slack / 2].mean() + 1e-300 if (excess > slack / 2).any() else 1.0
    weights, squares = typical / (typical + excess), np.einsum("ij,ij->j", points, points) / len(points)
    weights *= np.where((excess <= slack / 2) & (most - least >= slack), _YIELDING, 1)
    damping = _DAMPING * np.diag([*(squares.sum() - squares + 1e-12), 1, 1, 1, 1])
    step = np.zeros(7)
    for _ in range(_INNER_STEPS):
        moves = step @ slopes
        pulls = np.clip(moves, least, most) - moves
        is_held = (pulls != 0) | (most - least < slack)
        weighted = slopes * (weights * is_held)
        step += np.linalg.solve(weighted @ slopes.T + damping, weighted @ pulls)
    return step
