"""Iterative closest points (ICP) for two surfaces of which only a part is the same."""

import numpy as np
from scipy.spatial.transform import Rotation

from shapeseek.comparison.changes.points import dots, poses_of
from shapeseek.comparison.changes.sides import Gaps, Side
from shapeseek.comparison.probes import Probes
from shapeseek.core.arrays import Array

_FINE_WIDTH = 0.01  # in radii; below this, the width shrinks faster
_NARROW = 4  # a probe misses narrowly if it is within this many times what rounding and sag allow
_LITTLE = 0.2  # a share of the probes
_FAR = 0.1  # a probe that is farther than this from the other side pulls no harder for it


def refined(poses: Array, probes: Probes, moving: Side, fixed: Side, slack: float, width: float = 0.1) -> Array:
    """The poses (k, 4, 4) after ICP with Cauchy's weights, whose `width` shrinks until only what coincides counts."""
    for _ in range(16):
        gaps = moving.gaps(probes, poses, fixed)
        usual = np.sort(gaps.distances, axis=1)[:, [int(0.7 * len(probes.faces))]]
        widths = np.maximum(np.minimum(width, usual), slack)
        poses, changes = _stepped(poses, gaps, 1 / (gaps.distances**2 + (widths + _NARROW * gaps.sag) ** 2), fixed)
        if changes.max() < slack + gaps.sag.mean() / 20 and widths.max() <= slack + gaps.sag.mean():
            break
        width /= 1.5 if width > _FINE_WIDTH else 4
    return poses


def settled(pose: Array, probes: Probes, moving: Side, fixed: Side, slack: float) -> Array:
    """The pose (4, 4) fitted precisely to what coincides, and by least squares in the directions left free.

    So a thicker rod ends up concentric with a thinner one, while their ends stay level.
    """
    poses = pose[None]
    gaps = moving.gaps(probes, poses, fixed)
    is_held = coinciding(gaps, slack)[1] > 0.5
    # A patch that misses narrowly all over, such as the wall of a wider hole, counts as much as one that coincides.
    is_far = gaps.distances > 3 * _NARROW * (slack + gaps.sag)
    is_offset = (gaps.sag > slack) & (np.bincount(gaps.patches, (is_held | is_far)[0])[gaps.patches] == 0)
    for _ in range(12):
        is_curved = gaps.sag > slack
        is_held &= gaps.distances <= slack + gaps.sag
        # Curved faces that share their tessellation fit far better than their sag allows, and then count for more.
        seen = gaps.distances[is_held & is_curved]
        sag = np.minimum(gaps.sag, 4 * np.median(seen) if len(seen) else np.inf)
        # Flat faces that differ say nothing about where a part belongs, unless there is little else to go by.
        weights = _FAR / np.maximum(gaps.distances, _FAR) * (is_curved | (is_held.mean() < _LITTLE))
        weights[is_offset] = 1 / (slack + gaps.sag[is_offset].max(initial=0)) ** 2
        weights[is_held] = 1 / (gaps.distances**2 + (slack + sag) ** 2)[is_held]
        poses, changes = _stepped(poses, gaps, weights, fixed)
        if changes[0] < slack / 4 + sag.mean() / 50:
            break
        gaps = moving.gaps(probes, poses, fixed)
    return poses[0]


def coinciding(gaps: Gaps, slack: float) -> tuple[Array, Array]:
    """Which probes (k, n) are as near the other side as rounding and sag allow, and how much (k, n) that counts.

    A rod that lies against the wall of a wider one seems to coincide with it along a broad strip. The gap grows with
    the square of the distance from the line of contact, so as many probes again are within four times the allowance.
    Where surfaces really coincide, hardly any are. So on each curved patch, every narrow miss cancels one hit.
    """
    allowed, is_curved = slack + gaps.sag, gaps.sag > slack
    is_within = gaps.distances <= allowed
    patches = np.unique(gaps.patches, return_inverse=True)[1]
    patches = patches + len(patches) * np.arange(len(is_within))[:, None]
    hits, misses = (
        np.bincount(patches.ravel(), (is_curved & found).ravel())[patches]
        for found in (is_within, ~is_within & (gaps.distances <= _NARROW * allowed))
    )
    return is_within, is_within * np.where(is_curved, np.maximum(1 - misses / np.maximum(hits, 1), 0), 1)


def _stepped(poses: Array, gaps: Gaps, weights: Array, fixed: Side) -> tuple[Array, Array]:
    """The poses after one weighted point-to-plane step, and the most (k,) that it changed the distance of a probe."""
    # The direction of a very short offset is noise, as is that to a point of a cloud, so the normal takes its place.
    is_apart = (gaps.distances > 4 * fixed.rounding + fixed.spacing)[..., None]
    away = np.where(is_apart, gaps.offsets / (gaps.distances[..., None] + 1e-300), fixed.normals[gaps.faces])
    slopes = np.concatenate([np.cross(gaps.placed, away), away], axis=2)
    weighted = (slopes * weights[..., None]).transpose(0, 2, 1)
    # A symmetric shape leaves some motions undetermined, and damping keeps those small.
    terms = weighted @ slopes + (0.1 + 1e-11 * weights.sum(axis=1))[:, None, None] * np.eye(6)
    steps = np.linalg.solve(terms, -weighted @ dots(gaps.offsets, away)[..., None])
    moves = poses_of(Rotation.from_rotvec(steps[:, :3, 0]).as_matrix(), steps[:, 3:, 0])
    return moves @ poses, np.abs(slopes @ steps).max(axis=(1, 2))
