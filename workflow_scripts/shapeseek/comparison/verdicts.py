"""Whether two surfaces are the same, judged by their largest local deviation once they are aligned."""

from functools import partial

import numpy as np

from shapeseek.comparison.alignment import Placement, RotationSearch
from shapeseek.comparison.poses import rotations_from_axes, rotations_from_vertices
from shapeseek.comparison.relations import SAME, Verdict
from shapeseek.comparison.surface import Surface

TOLERANCE = 5e-4  # a fraction of the diameter: about five times the rounding of a text file with four decimals
_GIVE = 1.3  # a curved face may deviate by this many times its estimated sag
_TRIES = 8
_ROUGH_START = 0.03  # how far off a candidate pose may start and still be refined, in root mean square radii
_SAME_SCALE = 0.11  # a coarse mesh can shrink the root mean square radius by nearly this much

# Between different tessellations of a slender part, a scaling by less than this cannot be told from a change of length.
_UNCLEAR_SCALE = 0.04

_COARSER, _FEWER_FACETS = 0.8, 0.85  # a decimated copy has at most these shares of the faces and of the facets
# Limits for a decimated copy, as fractions of the diameter. Decimation drops loose sheets and wires, which only a mesh
# that is not watertight has, so the middle three limits apply to such meshes alone.
_DEVIATION, _MOST_DEVIATION, _LOOSE_DEVIATION, _LOOSE_MEAN, _STRETCH = 0.002, 0.03, 0.2, 0.001, 0.006
_LOOSE_SHARE = 0.05  # the fraction of the original's surface that may be farther than usual from a decimated copy


def same_surface(
    moving: Surface, fixed: Surface, scale: float, mirrored: bool, tolerance: float, exact: bool = False
) -> Placement | None:
    """The mean distance between two surfaces, in multiples of the tolerance, if they are the same. Otherwise None.

    `scale` converts the units of `moving` to those of `fixed`, and `tolerance` is a fraction of the diameter. If
    `mirrored`, the test is whether one is the mirror image of the other. Unless `exact`, the curved faces of two
    different tessellations may also differ by their sag.
    """
    if moving.facets.count > 1.02 * fixed.facets.count:
        back = same_surface(fixed, moving, 1 / scale, mirrored, tolerance, exact)
        return back and back.inverse()
    # Two meshes of the same tessellation have the same sag, so it cannot explain any difference between them.
    give, limit = _GIVE * (not (exact or moving.has_tessellation_of(fixed))), 2 * tolerance * fixed.reach
    typical = limit + give * (moving.mean_sag + fixed.mean_sag)
    if _cannot_match(moving, fixed, scale, limit, give):
        return None
    guesses = (
        (lambda: rotations_from_vertices(moving, fixed, mirrored, limit), 2 * limit),
        (lambda: rotations_from_axes(moving, fixed, mirrored), _ROUGH_START + 2 * typical),
    )
    for rotations, start in guesses:
        search, misses = RotationSearch(moving, fixed, scale, rotations()), 0
        for guess in search.best(_TRIES, start):
            placed = guess.refined(moving.landmarks, limit / 4)
            if (gap := placed.gaps(moving.sparse_samples).mean()) > typical:
                misses += 1
            elif (point := placed.first_outlier(limit, give)) is not None:
                misses += not search.refute(point, True, limit / 2)
            elif (point := placed.inverse().first_outlier(limit / scale, give)) is not None:
                misses += not search.refute(point, False, limit / 2)
            else:
                return placed
            if misses == 2:
                break
    return None


def decimated(coarse: Surface, fine: Surface, scale: float, mirrored: bool, tolerance: float) -> Placement | None:
    """As `same_surface`, but the test is whether `coarse` is a decimated copy of `fine`.

    Such a copy has clearly fewer faces and, if both are watertight, the same Euler characteristic. It is nowhere far
    from the original, on average no farther than its coarser facets explain, and not stretched.
    """
    if len(coarse.shape.faces) > _COARSER * len(fine.shape.faces):
        return None
    if None not in (eulers := {coarse.facets.euler, fine.facets.euler}) and len(eulers) > 1:
        return None
    diameter, sag, is_loose = 2 * fine.reach, coarse.mean_sag, fine.facets.euler is None
    typical = tolerance / 2 * diameter
    if coarse.facets.count <= _FEWER_FACETS * fine.facets.count:  # else it has only merged flat faces
        typical += is_loose * _LOOSE_MEAN * diameter + 1.5 * sag
    usual = max(_DEVIATION * diameter + 2 * coarse.sag.max() + 6 * sag, is_loose * _MOST_DEVIATION * diameter)
    search = RotationSearch(coarse, fine, scale, rotations_from_axes(coarse, fine, mirrored))
    for guess in search.best(3, 2 * (_ROUGH_START + typical)):
        placed = guess.refined(coarse.sparse_samples, tolerance)
        gap = placed.gaps(coarse.sparse_samples).mean()
        if gap > typical or _is_stretched(placed, _STRETCH * diameter, 3 * sag):
            continue
        # The mean distance misses small features, so the corners are checked too. Two televisions, for example, agree
        # over their screens, and only their corners show that their stands differ.
        if np.quantile(placed.gaps(coarse.landmarks), 0.9) > 2 * (_DEVIATION * diameter + sag):
            continue
        back = placed.inverse()
        if (
            np.mean(back.gaps(fine.sparse_samples) * scale > usual) <= _LOOSE_SHARE
            and placed.first_outlier(usual, 0) is None
            and back.first_outlier(max(usual, is_loose * _LOOSE_DEVIATION * diameter) / scale, 0) is None
        ):
            return placed
    return None


def relate(a: Surface, b: Surface, *, tolerance: float = 0.0, related: bool = True) -> Verdict | None:
    """How `b` is a copy of `a`, or None if it is not one. Unless `related`, only the same shape is looked for."""
    if a.shape.is_cloud != b.shape.is_cloud:
        return None
    numbers, units = b.moments.radius / a.moments.radius, (a.original.unit, b.original.unit)
    size = numbers * (units[1] or 1) / (units[0] or 1)
    size = numbers if None in units and abs(np.log(numbers)) < abs(np.log(size)) else size
    is_alike, fitted = abs(size - 1) < _SAME_SCALE, a.reach / b.reach
    is_unclear = abs(size / fitted - 1) < _UNCLEAR_SCALE
    accounts = [
        *[(partial(same_surface, scale=size), (), ())] * is_alike,
        *[(partial(same_surface, scale=fitted, exact=is_unclear), ("scaled",), ())] * related,
        *[(partial(decimated, scale=size if is_alike else 1.0), ("scaled",) * (not is_alike), ("decimated",))]
        * related,
    ]
    for test, before, after in accounts:
        for mirrored in (False, True)[: 1 + related]:
            if placed := test(b, a, mirrored=mirrored, tolerance=tolerance or TOLERANCE):
                linear = b.moments.axes @ placed.rotation @ a.moments.axes.T * placed.scale / numbers
                transform = np.eye(4)
                transform[:3, :3] = linear.T
                transform[:3, 3] = a.moments.centre + a.moments.radius * a.moments.axes @ placed.shift
                transform[:3, 3] -= b.moments.centre @ linear
                relation = ", ".join([*before, *["mirrored"] * mirrored, *after]) or SAME
                deviation = placed.gaps(b.vertices).max() * a.moments.radius
                return Verdict(relation, transform, size / placed.scale if before else 1.0, float(deviation))
    return None


def _cannot_match(moving: Surface, fixed: Surface, scale: float, limit: float, give: float) -> bool:
    """Whether quantities that do not depend on the pose already show that the surfaces differ."""
    slack = limit + give * (moving.sag.max(initial=0) + fixed.sag.max(initial=0))
    if max(abs(scale - 1), np.abs(moving.spreads * scale - fixed.spreads).max()) > 2 * slack:
        return True
    if give or not 0 < len(moving.corners) == len(fixed.corners):
        return False
    own, other = (np.sort(item.radii[item.facets.is_corner]) for item in (moving, fixed))
    # A quantile is used instead of the maximum, since rounding may change which vertices count as corners.
    return bool(np.quantile(np.abs(own * scale - other), 0.9) > limit)


def _is_stretched(placed: Placement, limit: float, noise: float) -> bool:
    """Whether the best linear fit changes a length by more than the limit, and by more than noise would."""
    points, away, gaps = placed.equations(placed.moving.samples[-2048:])
    slopes = np.hstack([(points[:, :, None] * away[:, None]).reshape(-1, 9), away])
    step = np.linalg.solve(slopes.T @ slopes + 1e-4 * len(points) * np.eye(12), -slopes.T @ gaps)
    strains, axes = np.linalg.eigh(step[:9].reshape(3, 3) + step[:9].reshape(3, 3).T)
    explains_all = np.abs(gaps + slopes @ step).mean() < 0.4 * gaps.mean()
    return bool(np.max(np.abs(strains) / 2 * np.ptp(points @ axes, axis=0)) > limit + noise * (not explains_all))
