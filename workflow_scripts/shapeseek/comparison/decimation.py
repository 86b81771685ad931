"""Recognising a copy whose faces a decimator has reduced. Its vertices lie near the original surface, but not on it."""

import numpy as np

from shapeseek.comparison.alignment import Placement
from shapeseek.comparison.candidates import COARSER
from shapeseek.comparison.likeness import rough_placements
from shapeseek.comparison.matching import slack_of
from shapeseek.comparison.probes import area_probes
from shapeseek.comparison.surface import Surface
from shapeseek.geometry.bvh import EXCESS, farthest

_FEWER_FACETS = 0.85  # a copy with a larger share of the facets has only merged flat faces
# Limits as shares of the diameter. Decimation drops loose sheets and wires, which only a mesh that is not watertight
# has, so the last three apply to such meshes alone.
_MEAN, _DEVIATION, _STRETCH, _LOOSE_MEAN, _LOOSE_USUAL, _LOOSE_DEVIATION = 2.5e-4, 0.002, 0.006, 0.001, 0.03, 0.2
_LOOSE_SHARE = 0.05  # the share of the original's surface that may be farther than usual from a decimated copy
_RAGGED, _LOOSE_RAGGED = 0.4, 0.1  # the least `_ragged_share`
_TRIES, _PROBES = 3, 4096


def match_decimated(coarse: Surface, fine: Surface, scale: float, mirrored: bool, tolerance: float) -> Placement | None:
    """A placement of `coarse` in which it is a decimated copy of `fine`, or None. The arguments are as for `match`.

    Such a copy has clearly fewer faces and, if both are watertight, as many holes. It is nowhere far from the original,
    on average no farther than its coarser facets explain, and not stretched. Where it differs, its faces are ragged.
    """
    if coarse.shape.is_cloud or coarse.original.exact or len(coarse.shape.faces) > COARSER * len(fine.shape.faces):
        return None
    if fine.facets.is_watertight and coarse.facets.is_watertight and _euler(coarse) != _euler(fine):
        return None
    found = rough_placements(coarse, fine, scale, mirrored, _TRIES)
    return next((placed for placed in found if _is_explained(placed, tolerance)), None)


def _is_explained(placed: Placement, tolerance: float) -> bool:
    """Whether decimation explains how the moving mesh differs from the fixed one."""
    coarse, fine, back = placed.moving, placed.fixed, placed.inverse()
    diameter, sag, is_loose = fine.diameter, coarse.mean_sag, not fine.facets.is_watertight
    typical = (_MEAN + tolerance / 2) * diameter
    if coarse.facets.count <= _FEWER_FACETS * fine.facets.count:
        typical += is_loose * _LOOSE_MEAN * diameter + 1.5 * sag
    usual = max(_DEVIATION * diameter + 2 * coarse.sag.max() + 6 * sag, is_loose * _LOOSE_USUAL * diameter)
    most = max(2 * usual, is_loose * _LOOSE_DEVIATION * diameter) / placed.scale
    return bool(
        placed.gaps(coarse.samples.points).mean() <= typical
        # The mean distance misses small features, so the vertices are checked too. Two televisions, for example, agree
        # over their screens, and only their vertices show that their stands differ.
        and np.quantile(placed.gaps(coarse.landmarks.points), 0.9) <= 2 * (_DEVIATION * diameter + sag)
        and np.mean(back.gaps(fine.samples.points) * placed.scale > usual) <= _LOOSE_SHARE
        and _ragged_share(placed) >= (_LOOSE_RAGGED if is_loose else _RAGGED)
        and not _is_stretched(placed, _STRETCH * diameter, 3 * sag)
        and farthest(placed.apply(coarse.probes.points), fine.tree, 0.99 * usual) <= usual
        and farthest(back.apply(fine.probes.points), coarse.tree, 0.99 * most) <= most
    )


def _euler(surface: Surface) -> int:
    """The Euler characteristic of a watertight mesh. Each through hole takes 2 off."""
    return len(surface.shape.vertices) - len(surface.shape.faces) // 2


def _ragged_share(placed: Placement) -> float:
    """Among the places where sag does not explain the difference, the share where the coarse mesh has lone triangles.

    A decimator leaves those wherever it has changed the surface. If the coarse mesh has clean planes or strips there,
    it was exported from another part, such as a sign with other letters. What it only lacks does not count if the fine
    mesh is not watertight, since that may have been dropped. If the difference is nowhere clear, the whole mesh counts.
    """
    coarse, back, slack = placed.moving, placed.inverse(), slack_of(placed, _MEAN / 2)
    own = coarse.probes.some(_PROBES)
    faces = own.faces[placed.misfits(own, slack)[:, EXCESS] > slack]
    if placed.fixed.facets.is_watertight:
        other = placed.fixed.probes.some(_PROBES)
        lacking = other.points[back.misfits(other, slack / placed.scale)[:, EXCESS] * placed.scale > slack]
        faces = np.concatenate([faces, coarse.probes_near(back.apply(lacking)).faces])
    is_lone = (np.bincount(coarse.facets.facet_of) == 1)[coarse.facets.facet_of]
    return float(np.mean(is_lone[faces] if len(faces) else is_lone))


def _is_stretched(placed: Placement, limit: float, noise: float) -> bool:
    """Whether the best linear fit changes a length by more than the limit, and by more than noise would."""
    points, away, gaps = placed.equations(area_probes(placed.moving.shape, _PROBES // 2).points)
    slopes = np.hstack([(points[:, :, None] * away[:, None]).reshape(-1, 9), away])
    step = np.linalg.solve(slopes.T @ slopes + 1e-4 * len(points) * np.eye(12), -slopes.T @ gaps)
    strains, axes = np.linalg.eigh(step[:9].reshape(3, 3) + step[:9].reshape(3, 3).T)
    explains_all = np.abs(gaps + slopes @ step).mean() < 0.4 * gaps.mean()
    return bool(np.max(np.abs(strains) / 2 * np.ptp(points @ axes, axis=0)) > limit + (0 if explains_all else noise))
