"""Iterative closest points (ICP) for two surfaces of which only a part is the same."""

import numpy as np
from scipy.spatial.transform import Rotation

from shapeseek.comparison.changes.points import dots, poses_of
from shapeseek.comparison.changes.sides import Gaps, Side
from shapeseek.comparison.probes import Probes
from shapeseek.core.arrays import Array

_FINE_WIDTH = 0.01  # in radii; below this, the width shrinks faster
_LITTLE = 0.2  # a share of the probes
_FAR = 0.1  # a probe that is farther than this from the other side pulls no harder for it


def refined(poses: Array, probes: Probes, moving: Side, fixed: Side, slack: float, width: float = 0.1) -> Array:
    """The poses (k, 4, 4) after ICP with Cauchy's weights, whose `width` shrinks until only what coincides has a say."""
    for _ in range(16):
        gaps = moving.gaps(probes, poses, fixed)
        usual = np.sort(gaps.distances, axis=1)[:, [int(0.7 * len(probes.faces))]]
        widths = np.maximum(np.minimum(width, usual), slack)
        poses, changes = _stepped(poses, gaps, 1 / (gaps.distances**2 + (widths + gaps.sag) ** 2), fixed)
        if changes.max() < slack + gaps.sag.mean() / 20 and widths.max() <= slack + gaps.sag.mean():
            break
        width /= 1.5 if width > _FINE_WIDTH else 4
    return poses


def settled(pose: Array, probes: Probes, moving: Side, fixed: Side, slack: float) -> Array:
    """The pose (4, 4) fitted precisely to what coincides, and by least squares in the directions which that leaves free.

    So a thicker rod ends up concentric with a thinner one, while their ends stay level.
    """
    poses, is_held = pose[None], None
    for _ in range(12):
        gaps = moving.gaps(probes, poses, fixed)
        flat, curved, touching = coinciding(gaps, slack)
        if is_held is None:
            is_held = flat | curved & (touching.sum() < curved.sum() / 2)
        is_held &= flat | curved
        firm, loose = 1 / (gaps.distances**2 + (slack + gaps.sag) ** 2), _FAR / np.maximum(gaps.distances, _FAR)
        # Flat faces that differ say nothing about where a part belongs, unless there is little else to go by.
        loose *= (gaps.sag > slack) | (is_held.mean() < _LITTLE)
        poses, changes = _stepped(poses, gaps, np.where(is_held, firm, loose), fixed)
        if changes[0] < slack / 4 + gaps.sag.mean() / 50:
            break
    return poses[0]


def coinciding(gaps: Gaps, slack: float) -> tuple[Array, Array, Array]:
    """Which probes (k, n) coincide on flat faces, which on curved ones, and which on curved ones miss narrowly.

    A rod that lies against the wall of a wider one seems to coincide with it along a broad strip. The gap grows with the
    square of the distance from the line of contact, so as many probes again are within four times the allowance. Where
    surfaces really coincide, hardly any are. Subtracting the narrow misses therefore leaves only true coincidence.
    """
    allowed, is_curved = slack + gaps.sag, gaps.sag > slack
    is_within = gaps.distances <= allowed
    return is_within & ~is_curved, is_within & is_curved, ~is_within & is_curved & (gaps.distances <= 4 * allowed)


def _stepped(poses: Array, gaps: Gaps, weights: Array, fixed: Side) -> tuple[Array, Array]:
    """The poses after one weighted point-to-plane step, and the most (k,) that it changed the distance of a probe."""
    # The direction of a very short offset is noise, as is that to the next point of a cloud, so the normal takes its place.
    is_apart = (gaps.distances > 4 * fixed.rounding + fixed.spacing)[..., None]
    away = np.where(is_apart, gaps.offsets / (gaps.distances[..., None] + 1e-300), fixed.normals[gaps.faces])
    slopes = np.concatenate([np.cross(gaps.placed, away), away], axis=2)
    weighted = (slopes * weights[..., None]).transpose(0, 2, 1)
    # A symmetric shape leaves some motions undetermined, and damping keeps those small.
    terms = weighted @ slopes + (0.1 + 1e-11 * weights.sum(axis=1))[:, None, None] * np.eye(6)
    steps = np.linalg.solve(terms, -weighted @ dots(gaps.offsets, away)[..., None])
    moves = poses_of(Rotation.from_rotvec(steps[:, :3, 0]).as_matrix(), steps[:, 3:, 0])
    return moves @ poses, np.abs(slopes @ steps).max(axis=(1, 2))
