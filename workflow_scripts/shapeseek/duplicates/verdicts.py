"""Whether two surfaces are one, judged by their largest local deviation once they are aligned."""

import numpy as np

from shapeseek.duplicates.alignment import Placement, Search
from shapeseek.duplicates.poses import anchored, by_axes
from shapeseek.duplicates.surface import Surface

TOLERANCE = 5e-4  # of the diameter: some five times the rounding of a text file with four decimals
_GIVE = 1.3  # times the estimated sag
_TRIES = 6
_ROUGH_START = 0.03  # in root mean square radii
_SAME_SCALE = 0.08  # a coarse tessellation can shrink the root mean square radius by nearly this much

_COARSER = 0.8  # a decimated copy has at most this share of the faces
_MOST_DEVIATION, _MOST_STRETCH = 0.03, 0.01  # of the diameter
_LEAST_MEAN, _MEAN_GIVE = 0.5, 1.5  # times the tolerance, and times the coarser mesh's mean sag


def is_same_surface(moving: Surface, fixed: Surface, scale: float, mirrored: bool, tolerance: float) -> bool:
    """`scale` takes the first surface's units to the second's."""
    # Meshes with the same counts are one tessellation, so their facets excuse no difference.
    give, limit = _GIVE * (moving.counts != fixed.counts), 2 * tolerance * fixed.reach
    typical = limit + give * (moving.mean_sag + fixed.mean_sag)
    if max(abs(scale - 1), np.abs(moving.spreads * scale - fixed.spreads).max()) > 3 * typical:
        return False
    guesses = (
        (lambda: anchored(moving, fixed, mirrored, limit), 2 * limit),
        (lambda: by_axes(moving, fixed, mirrored), _ROUGH_START + 2 * typical),
    )
    for rotations, start in guesses:
        search, misses = Search(moving, fixed, scale, rotations()), 0
        for guess in search.best(_TRIES, start):
            placed = guess.refined(moving.outline[:: -(-len(moving.outline) // 64)], limit / 8)
            if placed.gaps(moving.probes).mean() > typical:
                misses += 1
                if misses == 2:
                    break
            elif (point := placed.stray(limit, give)) is not None:
                search.refute(point, is_of_moving=True)
            elif (point := placed.inverse().stray(limit / scale, give)) is not None:
                search.refute(point, is_of_moving=False)
            else:
                return True
    return False


def is_decimated(coarse: Surface, fine: Surface, scale: float, mirrored: bool, tolerance: float) -> bool:
    """Nowhere far from the finer surface, on the whole no farther than its own facets explain, and not stretched."""
    if coarse.shape.is_cloud or coarse.counts[0] > _COARSER * fine.counts[0]:
        return False
    if coarse.euler != fine.euler and None not in (coarse.euler, fine.euler):
        return False
    diameter = 2 * fine.reach
    typical = _LEAST_MEAN * tolerance * diameter + _MEAN_GIVE * coarse.mean_sag
    for guess in Search(coarse, fine, scale, by_axes(coarse, fine, mirrored)).best(3, _ROUGH_START + 2 * typical):
        placed = guess.refined(coarse.probes[:0], tolerance)
        if placed.gaps(coarse.probes).mean() > typical or _stretch(placed) > _MOST_STRETCH * diameter:
            continue
        limit = _MOST_DEVIATION * diameter
        if placed.stray(limit, 0) is None and placed.inverse().stray(limit / scale, 0) is None:
            return True
    return False


def relation(member: Surface, leader: Surface, size: float, tolerance: float) -> tuple[str, ...] | None:
    """How a member that is `size` times as large is a copy of the leader, if it is one. The simplest account wins."""
    scales = [(size, ())] * (abs(size - 1) < _SAME_SCALE)
    for test, words, fitted in (
        (is_same_surface, (), leader.reach / member.reach),
        (is_decimated, ("decimated",), 1.0),
    ):
        for scale, scaled in [*scales, (fitted, ("scaled",))]:
            for mirrored in (False, True):
                if test(member, leader, scale, mirrored, tolerance):
                    return (*scaled, *["mirrored"] * mirrored, *words) or ("same shape",)
    return None


def _stretch(placed: Placement) -> float:
    """The most that a length would change, against the others, if the surface could be stretched to fit better."""
    points, away, gaps = placed.equations(placed.moving.samples[-2048:])
    slopes = np.hstack([(points[:, :, None] * away[:, None]).reshape(-1, 9), away])
    step = np.linalg.solve(slopes.T @ slopes + 1e-4 * len(points) * np.eye(12), -slopes.T @ gaps)[:9].reshape(3, 3)
    strains, axes = np.linalg.eigh(step + step.T)
    return float(np.max(np.abs(strains) / 2 * np.ptp(points @ axes, axis=0)))
