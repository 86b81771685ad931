"""The one comparison, which decides whether two shapes are the same, or how else one is a copy of the other."""

from dataclasses import replace

import numpy as np

from shapeseek.comparison.alignment import Placement
from shapeseek.comparison.decimation import match_decimated
from shapeseek.comparison.gauges import size_range
from shapeseek.comparison.likeness import near_placement
from shapeseek.comparison.matching import match, slack_of
from shapeseek.comparison.relations import DIFFERENT, SAME, Verdict
from shapeseek.comparison.surface import Surface
from shapeseek.geometry.measures import unit_ratios

_DECIMATED_SIZE = 0.11  # decimation can shrink the root mean square radius by nearly this share
# The most sag, as shares of a shape's middle extent and of its diameter. A circle of ten sides sags by 2.4%.
_MOST_SAG_ACROSS, _MOST_SAG_ALONG = 0.026, 0.01


def relate(a: Surface, b: Surface, *, tolerance: float = 0.0, related: bool = True) -> Verdict | None:
    """How `b` is a copy of `a`, or None if it is a different shape. Unless `related`, only the same shape is sought.

    The simplest explanation that fits is returned. The same size is tried first, then a scaled copy, then a decimated
    one, and each is tried without mirroring before it is tried with it. `tolerance` is how far the surfaces may differ
    beyond what rounding and sag explain, as a share of the diameter.
    """
    if a.original.is_cloud != b.original.is_cloud:
        return None
    if not related:
        return _as_large(a, b, False, tolerance)
    verdicts = (
        explanation(a, b, mirrored, tolerance)
        for explanation in (_as_large, _scaled, _decimated)
        for mirrored in (False, True)
    )
    return next(filter(None, verdicts), None)


def near_miss(a: Surface, b: Surface, tolerance: float = 0.0) -> Verdict | None:
    """For two shapes that are not the same: the verdict "mirrored" or "different" if they nearly are, and else None."""
    if mirrored := _as_large(a, b, True, tolerance):
        return mirrored
    placed = near_placement(b, a, _size_over(b, a))
    return replace(_verdict(placed), relation=DIFFERENT) if placed else None


def _as_large(a: Surface, b: Surface, mirrored: bool, tolerance: float) -> Verdict | None:
    size, (low, high) = _size_over(b, a), size_range(a.gauge, b.gauge, float(tolerance))
    if not low <= np.log(b.moments.radius / a.moments.radius / size) <= high:
        return None
    placed = match(b, a, size, mirrored, tolerance)
    return _verdict(placed) if placed and _is_plausible(placed, tolerance) else None


def _scaled(a: Surface, b: Surface, mirrored: bool, tolerance: float) -> Verdict | None:
    """A scaling by less than the sag only hides some other difference, unless it makes the meshes coincide."""
    low, high = size_range(a.gauge, b.gauge, float(tolerance))
    placed = match(b, a, 1.0, mirrored, tolerance, may_scale=True) if low <= high else None
    if placed is None or not _is_plausible(placed, tolerance):
        return None
    scale = _size_over(b, a) / placed.scale
    is_clear = abs(np.log(scale)) > a.mean_sag + b.mean_sag or placed.deviation <= 2 * slack_of(placed, tolerance)
    return _verdict(placed, scale) if is_clear else None


def _decimated(a: Surface, b: Surface, mirrored: bool, tolerance: float) -> Verdict | None:
    size, is_b_coarse = _size_over(b, a), len(b.shape.faces) < len(a.shape.faces)
    is_scaled = abs(np.log(size)) > _DECIMATED_SIZE
    coarse, fine, scale = (b, a, size) if is_b_coarse else (a, b, 1 / size)
    placed = match_decimated(coarse, fine, 1.0 if is_scaled else scale, mirrored, tolerance)
    if placed is None:
        return None
    return _verdict(placed if is_b_coarse else placed.inverse(), size if is_scaled else None, is_decimated=True)


def _is_plausible(placed: Placement, tolerance: float) -> bool:
    """Whether an export could sag as far as the meshes lie apart.

    Long facets with gentle bends between them, such as those along a coarse bottle, have bands so wide that another
    bottle would fit within them.
    """
    fixed = placed.fixed
    width = np.median(np.ptp(fixed.shape.vertices, axis=0))
    most = max(_MOST_SAG_ACROSS * width, _MOST_SAG_ALONG * fixed.diameter)
    return bool(placed.deviation <= most + slack_of(placed, tolerance))


def _size_over(shape: Surface, other: Surface) -> float:
    """How many times as large as the other a shape is, by their radii and their units."""
    numbers = shape.moments.radius / other.moments.radius
    return numbers * float(unit_ratios(numbers, shape.original.unit or np.nan, other.original.unit or np.nan))


def _verdict(placed: Placement, scale: float | None = None, is_decimated: bool = False) -> Verdict:
    holds = {"scaled": scale, "mirrored": np.linalg.det(placed.rotation) < 0, "decimated": is_decimated}
    relation = ", ".join(word for word, applies in holds.items() if applies) or SAME
    gaps = np.array([placed.deviation, placed.gaps(placed.moving.samples.points).mean()]) * placed.fixed.moments.radius
    return Verdict(relation, placed.between_files(), scale or 1.0, *gaps.tolist())
