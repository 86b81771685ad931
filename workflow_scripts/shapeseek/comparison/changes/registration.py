"""Aligning two revisions of a part on what did not change.

A least-squares fit would share a longer leg out between its two ends. The pose that is sought here instead makes as much
as possible of the two surfaces coincide. Many guesses are sifted on a coarse grid, a few are refined by robust iterative
closest points (ICP), and the exact distances choose among those.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from shapeseek.comparison.changes import guesses
from shapeseek.comparison.changes.guesses import inverses, poses_of
from shapeseek.comparison.changes.occupancy import Occupancy
from shapeseek.comparison.changes.sides import Gaps, Locator, Probes, Side, dots, points_within, stratified
from shapeseek.core.arrays import Array

_GRID_POINTS = 4096
_SIFTED, _REFINED = 24, 5  # how many poses remain after the grid, and how many of those are refined
_FEW, _SOME, _MANY = 48, 96, 512  # probes of each kind: for a first look, for refining, and for the decision
_NEAR = 0.02  # in radii: poses that make equally much coincide are ranked by how much more they bring about this near
_CONTENDER = 0.08  # a pose whose score on few probes is this far below the best may still win on many
_IN_PLACE = 0.003  # the head start of the pose that the files already have


class _Sampled:
    """A side with its probes. Both sets are in random order, so their first few are a fair sample too."""

    def __init__(self, side: Side) -> None:
        self.side, self._area, self._bends = side, side.over_area(_GRID_POINTS), side.along_bends(_GRID_POINTS)
        cell = float(np.median(side.sag)) if side.is_cloud else 0.0
        cell = max(cell, np.sqrt(3 * (side.shape.areas.sum() or 12 * side.radius**2) / _GRID_POINTS))
        self._grids = Occupancy(self._area.points, cell), Occupancy(self._bends.points, cell / 2)
        self._sharp = side.vertices[side.sharp_edges[:, [0, 1, 1]]]  # as triangles without area

    def probes(self, count: int) -> Probes:
        """`count` probes over the area, and as many along the bends."""
        return Probes.joined(self._area.at(slice(count)), self._bends.at(slice(count)))

    def thorough_probes(self) -> Probes:
        """Many probes of both kinds, and the centres of some faces, of which even the smallest feature has several."""
        faces = stratified(np.ones(len(self.side.faces)), _MANY // 4)
        return Probes.joined(self.side.over_area(_MANY), self.side.along_bends(_MANY), self.side.centres(faces))

    def overlap(self, other: "_Sampled", poses: Array) -> Array:
        """(k,): roughly, how much of this side each pose lays near the other."""
        surface = other._grids[0].shares(self._area.points[:64], poses)
        return surface + other._grids[1].shares(self._bends.points[:192], poses)

    def edge_agreement(self, other: "_Sampled", poses: Array) -> Array:
        """(k,): the share of this side's sharp edges that each pose lays near those of the other.

        The rim of a hole lies on the face of a plate that has no hole there, so distances to surfaces do not miss it.
        """
        if not (len(self._sharp) and len(other._sharp)):
            return np.zeros(len(poses))
        edges = self._sharp[stratified(np.linalg.norm(self._sharp[:, 0] - self._sharp[:, 1], axis=1), _MANY)]
        placed = points_within(edges, np.random.default_rng(0)) @ poses[:, :3, :3].mT + poses[:, None, :3, 3]
        offsets = Locator(other._sharp).locate(placed.reshape(-1, 3))[0]
        return _nearness(np.linalg.norm(offsets, axis=1).reshape(len(poses), -1))


def best_pose(a: Side, b: Side, slack: float) -> Array:
    """(4, 4): the rigid transform from the frame of `b` to that of `a` under which most of them coincides.

    Two points coincide if they are no farther apart than `slack` plus the sag of their facets.
    """
    if a.is_cloud and not b.is_cloud:  # a fit to faces is far more precise than a fit to points
        return inverses(best_pose(b, a, slack)[None])[0]
    fixed, moving = _Sampled(a), _Sampled(b)
    in_place = a.from_file @ np.linalg.inv(b.from_file)
    in_place[:3, :3] /= np.cbrt(np.linalg.det(in_place[:3, :3]))
    in_place[:3, 3] = a.from_file[:3, 3] - in_place[:3, :3] @ b.from_file[:3, 3]

    def scores(poses: Array, own: Probes, other: Probes) -> tuple[Array, Array]:
        forth, back = _agreement(b.gaps(own, poses, a), slack), _agreement(a.gaps(other, inverses(poses), b), slack)
        return (forth[0] + back[0]) / 2, (forth[1] + back[1]) / 2

    few = moving.probes(_FEW), fixed.probes(_FEW)
    poses = np.concatenate([in_place[None], _sifted(fixed, moving)])
    coinciding, near = scores(poses, *few)
    refined = _refined(poses[np.argsort(-near - coinciding / 10)[:_REFINED]], moving.probes(_SOME), b, a, slack)
    coinciding, near = np.hstack([(coinciding, near), scores(refined, *few)])
    poses, rough = np.concatenate([poses, refined]), coinciding + near / 10
    rough[0] += _IN_PLACE
    order = np.argsort(-rough)
    order = order[rough[order] >= rough.max() - _CONTENDER]
    order = order[_distinct(poses[order], slack)][: 2 * _REFINED]
    own = moving.thorough_probes()
    if len(order) > 1:
        coinciding, near = scores(poses[order], own, fixed.thorough_probes())
        edges = moving.edge_agreement(fixed, poses[order]) + fixed.edge_agreement(moving, inverses(poses[order]))
        order = order[np.argsort(-coinciding - near / 10 - edges / 4 - _IN_PLACE * (order == 0))]
    return _settled(poses[order[0]], own, b, a, slack)


def _sifted(fixed: _Sampled, moving: _Sampled) -> Array:
    """(n, 4, 4): the guesses that look best on the grids, the best first."""

    def overlap(poses: Array) -> Array:
        return moving.overlap(fixed, poses) + fixed.overlap(moving, inverses(poses))

    poses = np.concatenate([guesses.from_edges(fixed.side, moving.side), guesses.from_axes()])
    poses = poses[_distinct(poses, _NEAR / 20)]
    overlaps = overlap(poses)
    # A circular edge leaves the turn about its axis open, so the best guesses are also tried at every such turn.
    if axis := guesses.axis_of_revolution(fixed.side):
        turns, best = guesses.turns_about(*axis), poses[np.argsort(-overlaps)[:_SIFTED]]
        ends = np.array([[*axis[1], 1], [*axis[1] + axis[0], 1]])
        for pose in best[_distinct(inverses(best) @ ends.T, 4 * _NEAR)[:3]]:
            around = overlap(turns @ pose)
            peaks = np.flatnonzero((around > np.roll(around, 1)) & (around >= np.roll(around, -1)))
            peaks = peaks[np.argsort(-around[peaks])[:4]]
            poses, overlaps = np.concatenate([poses, turns[peaks] @ pose]), np.concatenate([overlaps, around[peaks]])
    return poses[np.argsort(-overlaps)[:_SIFTED]]


def _distinct(items: Array, step: float) -> Array:
    """The positions, in order, of the items that differ from all before them once they are rounded to `step`."""
    keys = np.rint(items.reshape(len(items), -1) / step) @ np.sqrt(np.arange(items[0].size) + np.pi)
    return np.sort(np.unique(keys, return_index=True)[1])


def _agreement(gaps: Gaps, slack: float) -> tuple[Array, Array]:
    """For each pose, the share (k,) of the probes that coincide with the other side, and the share that are near it."""
    flat, curved, touching = _coinciding(gaps, slack)
    share = flat.mean(axis=1) + np.maximum(curved.mean(axis=1) - touching.mean(axis=1), 0)
    return share, _nearness(gaps.distances)


def _nearness(distances: Array) -> Array:
    return (1 / (1 + (distances / _NEAR) ** 2)).mean(axis=1)


def _coinciding(gaps: Gaps, slack: float) -> tuple[Array, Array, Array]:
    """Which probes (k, n) coincide on flat faces, which on curved ones, and which on curved ones miss narrowly.

    A rod that lies against the wall of a wider one seems to coincide with it along a broad strip. The gap grows with the
    square of the distance from the line of contact, so as many probes again are within four times the allowance. Where
    surfaces really coincide, hardly any are. Subtracting the narrow misses therefore leaves only true coincidence.
    """
    allowed, is_curved = slack + gaps.sag, gaps.sag > slack
    is_within = gaps.distances <= allowed
    return is_within & ~is_curved, is_within & is_curved, ~is_within & is_curved & (gaps.distances <= 4 * allowed)


def _refined(poses: Array, probes: Probes, moving: Side, fixed: Side, slack: float) -> Array:
    """The poses after ICP with Cauchy's weights, whose width shrinks until only what coincides has any say."""
    width = 5 * _NEAR
    for _ in range(16):
        gaps = moving.gaps(probes, poses, fixed)
        widths = np.maximum(np.minimum(width, np.quantile(gaps.distances, 0.7, axis=1, keepdims=True)), slack)
        poses, changes = _stepped(poses, gaps, 1 / (gaps.distances**2 + (widths + gaps.sag) ** 2), fixed)
        if changes.max() < slack and widths.max() <= slack + gaps.sag.mean():
            break
        width /= 1.5 if width > _NEAR / 2 else 4
    return poses


def _settled(pose: Array, probes: Probes, moving: Side, fixed: Side, slack: float) -> Array:
    """The pose fitted precisely to what coincides, and by least squares in the directions which that leaves free.

    So a thicker rod ends up concentric with a thinner one, while their ends stay level.
    """
    poses, is_held = pose[None], None
    for _ in range(8):
        gaps = moving.gaps(probes, poses, fixed)
        flat, curved, touching = _coinciding(gaps, slack)
        if is_held is None:
            is_held = flat | curved & (touching.sum() < curved.sum() / 2)
        is_held &= flat | curved
        loose = 0.1 / np.maximum(gaps.distances, 0.1)  # Huber's weights, for what one side has far from the other
        weights = np.where(is_held, 1 / (gaps.distances**2 + (slack + gaps.sag) ** 2), loose)
        poses, changes = _stepped(poses, gaps, weights, fixed)
        if changes[0] < slack / 4:
            break
    return poses[0]


def _stepped(poses: Array, gaps: Gaps, weights: Array, fixed: Side) -> tuple[Array, Array]:
    """The poses after one weighted point-to-plane step, and the most (k,) that it changed the distance of a probe."""
    # The direction of a very short offset is noise, so the normal takes its place.
    is_apart = (gaps.distances > 4 * fixed.rounding)[..., None]
    away = np.where(is_apart, gaps.offsets / (gaps.distances[..., None] + 1e-300), fixed.normals[gaps.faces])
    slopes = np.concatenate([np.cross(gaps.placed, away), away], axis=2)
    weighted = (slopes * weights[..., None]).transpose(0, 2, 1)
    # A symmetric shape leaves some motions undetermined, and damping keeps those small.
    terms = weighted @ slopes + (0.1 + 1e-11 * weights.sum(axis=1))[:, None, None] * np.eye(6)
    steps = np.linalg.solve(terms, -weighted @ dots(gaps.offsets, away)[..., None])
    moves = poses_of(Rotation.from_rotvec(steps[:, :3, 0]).as_matrix(), steps[:, 3:, 0])
    return moves @ poses, np.abs(slopes @ steps).max(axis=(1, 2))
