"""Aligning two revisions of a part on what did not change.

A least-squares fit would share a longer leg out between its two ends. The pose that is sought here instead makes as
much as possible of the two surfaces coincide. Many guesses are sifted, a few are refined, and exact distances decide.
"""

from functools import cached_property

import numpy as np

from shapeseek.comparison.changes.fitting import coinciding, refined, settled
from shapeseek.comparison.changes.points import distinct, inverses, locate, points_within, poses_of, stratified
from shapeseek.comparison.changes.sides import Gaps, Side
from shapeseek.comparison.changes.sifting import Sieve
from shapeseek.comparison.probes import Probes
from shapeseek.core.arrays import Array
from shapeseek.geometry.bvh import Bvh, build_bvh

_REFINED, _FINALISTS = 5, 8
_FEW, _SOME, _MANY = 48, 96, 512  # probes of each kind: for a first look, for refining, and for the decision
_NEAR = 0.02  # in radii: poses that make equally much coincide are ranked by how much more they bring about this near
_CONTENDER = 0.08  # a pose whose score on few probes is this far below the best may still win on many
_EXACT = 0.03  # a pose needs no refining if no larger share of the probes is near the other side without coinciding
_CLEARLY = 0.002  # how much less a rival must lose to displace a pose
_FAVOUR = 0.85  # the pose that the files already have counts only this share of its loss


def best_pose(a: Side, b: Side, slack: float) -> Array:
    """(4, 4): the rigid transform from the frame of `b` to that of `a` under which most of them coincides.

    Two points coincide if they are no farther apart than `slack` plus the sag of their facets.
    """
    if a.is_cloud and not b.is_cloud:  # a fit to faces is far more precise than a fit to points
        return inverses(best_pose(b, a, slack)[None])[0]
    judge, sieve = _Judge(a, b, slack), Sieve(a, b)
    pose = judge.settled(_best_guess(judge, *sieve.guessed()))
    if (turned := judge.better(pose, sieve.turned(pose), _NEAR)) is not None:
        pose = judge.settled(turned)
    step = 8 * slack + max(a.spacing, b.spacing)
    for _ in range(3):
        if (slid := judge.better(pose, judge.slid(pose, step), step)) is None:
            break
        pose = judge.settled(slid)
    return pose


def _best_guess(judge: "_Judge", poses: Array, overlaps: Array) -> Array:
    """The best (4, 4) of the sifted poses, of their refinements, and of the pose that the files already have."""
    a, b, slack = judge.fixed.side, judge.moving.side, judge.slack
    poses, overlaps = np.concatenate([judge.in_place[None], poses]), np.append(overlaps.max(), overlaps)
    same, near = judge.glance(poses)
    # A pose that is far worse than the best will not catch up.
    chosen = np.argsort(-near - 4 * overlaps)
    chosen = chosen[(near[chosen] > max(same.max(), near.max() / 2) - 2 * _CONTENDER)][:_REFINED]
    if len(chosen := chosen[same[chosen] < near[chosen] - _EXACT]):
        better = refined(poses[chosen], judge.moving.probes(_SOME), b, a, slack)
        poses, (same, near) = np.concatenate([poses, better]), np.hstack([(same, near), judge.glance(better)])
    scores = same + near / 10
    order = np.argsort(-scores)[: np.count_nonzero(scores >= scores.max() - _CONTENDER)]
    order = order[distinct(poses[order], slack)]
    order = order[np.argsort(judge.favour(poses[order]), kind="stable")][:_FINALISTS]
    if len(order) > 1:
        order = order[np.argsort(judge.losses(poses[order]) * judge.favour(poses[order]))]
    return poses[order[0]]


class _Probed:
    """A side with the probes by which poses are judged."""

    def __init__(self, side: Side) -> None:
        self.side, self._area, self._bends = side, side.over_area(_MANY), side.along_bends(_MANY)
        # Even the smallest feature has several faces, so their centres count too.
        centres = side.centres(stratified(np.ones(len(side.faces)), _MANY // 4))
        self.thorough = self.probes(_MANY).joined(centres)
        self._edges = side.vertices[side.sharp_edges[:, [0, 1, 1]]]  # as triangles without area

    def probes(self, count: int) -> Probes:
        """`count` probes over the area, and as many along the bends."""
        return self._area.at(slice(count)).joined(self._bends.at(slice(count)))

    def edge_agreement(self, other: "_Probed", poses: Array) -> Array:
        """(k,): the share of this side's sharp edges that each pose lays near those of the other.

        The rim of a hole lies on the face of a plate that has no hole there, so distances to surfaces overlook it.
        """
        if not (len(self._edges) and len(other._edges)):
            return np.ones(len(poses))
        edges = self._edges[stratified(np.linalg.norm(self._edges[:, 0] - self._edges[:, 1], axis=1), _MANY)]
        placed = points_within(edges, np.random.default_rng(0)) @ poses[:, :3, :3].mT + poses[:, None, :3, 3]
        offsets = locate(placed.reshape(-1, 3), other._edge_tree)[0]
        return _nearness(np.linalg.norm(offsets, axis=1).reshape(len(poses), -1))

    @cached_property
    def _edge_tree(self) -> Bvh:
        return build_bvh(self._edges)


class _Judge:
    """Says how much of A and of B coincides under each of k poses (k, 4, 4).

    `in_place` is the pose that lays the files' own axes and origins over each other.
    """

    def __init__(self, a: Side, b: Side, slack: float) -> None:
        self.fixed, self.moving, self.slack = _Probed(a), _Probed(b), slack
        turn = a.surface.moments.axes.T @ b.surface.moments.axes
        self.in_place = poses_of(turn[None], a.from_file[:3, 3] - turn @ b.from_file[:3, 3])[0]

    def glance(self, poses: Array) -> Array:
        """(2, k): the shares of a few probes that coincide with the other side, and that are near it."""
        return self._shares(self._gaps(poses, self.moving.probes(_FEW), self.fixed.probes(_FEW)))

    def losses(self, poses: Array) -> Array:
        """(k,): how much of the two sides each pose leaves apart, by many probes. This decides between poses."""
        same, near = self._shares(self._gaps(poses, self.moving.thorough, self.fixed.thorough))
        edges = self.moving.edge_agreement(self.fixed, poses) + self.fixed.edge_agreement(self.moving, inverses(poses))
        return (1 - same) + (1 - near) / 10 + (2 - edges) / 4

    def favour(self, poses: Array) -> Array:
        """(k,): a factor for each loss, so that the chance of where probes fall never turns a symmetric part over."""
        return np.where(np.abs(poses - self.in_place).max(axis=(1, 2)) < _NEAR / 10, _FAVOUR, 1)

    def settled(self, pose: Array) -> Array:
        """The pose (4, 4) after its final fit."""
        return settled(pose, self.moving.thorough, self.moving.side, self.fixed.side, self.slack)

    def better(self, pose: Array, rivals: Array, error: float) -> Array | None:
        """The rival that clearly beats this pose once it is refined, or None. Each may start `error` off."""
        if len(rivals) == 0:
            return None
        same, near = self.glance(np.concatenate([pose[None], rivals]))
        rivals = rivals[((same >= same[0] - _CONTENDER) | (near >= near[0] - _EXACT))[1:]]
        if len(rivals) == 0:
            return None
        rivals = refined(rivals, self.moving.probes(_SOME), self.moving.side, self.fixed.side, self.slack, error)
        poses = np.concatenate([pose[None], rivals])
        losses = self.losses(poses) * self.favour(poses)
        return rivals[losses[1:].argmin()] if losses[1:].min() < losses[0] - _CLEARLY else None

    def slid(self, pose: Array, step: float) -> Array:
        """(k, 4, 4): shifted copies of a pose, in each of which two flat faces meet that this one leaves apart.

        The probes of such faces all miss the other side by one vector, to within `step`. The commonest are taken.
        """
        shifts, has_cloud = [], self.fixed.side.is_cloud or self.moving.side.is_cloud
        both = self._gaps(pose[None], self.moving.thorough, self.fixed.thorough)
        for gaps, turn in zip(both, (-np.eye(3), pose[:3, :3]), strict=True):
            is_apart = (gaps.distances > self.slack + gaps.sag) & (has_cloud | (gaps.sag <= self.slack))
            misses = gaps.offsets[is_apart] @ turn.T
            _, kind, counts = np.unique(
                np.rint(misses / step) @ (1, np.e, np.pi), return_inverse=True, return_counts=True
            )
            shifts += [misses[kind == at].mean(axis=0) for at in np.argsort(-counts)[:2] if counts[at] > 2]
        return poses_of(pose[None, :3, :3].repeat(len(shifts), 0), pose[:3, 3] + np.reshape(shifts, (-1, 3)))

    def _gaps(self, poses: Array, of_moving: Probes, of_fixed: Probes) -> tuple[Gaps, Gaps]:
        a, b = self.fixed.side, self.moving.side
        return b.gaps(of_moving, poses, a), a.gaps(of_fixed, inverses(poses), b)

    def _shares(self, both: tuple[Gaps, Gaps]) -> Array:
        shares = [[coinciding(gaps, self.slack)[1].mean(axis=1), _nearness(gaps.distances)] for gaps in both]
        return np.mean(shares, axis=0)


def _nearness(distances: Array) -> Array:
    return (1 / (1 + (distances / _NEAR) ** 2)).mean(axis=1)
