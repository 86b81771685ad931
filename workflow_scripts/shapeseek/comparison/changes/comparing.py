"""`compare`: the relation of two shapes, and what changed from one to the other."""

import numpy as np

from shapeseek.comparison.changes.overlay import Overlay
from shapeseek.comparison.changes.pairing import Pair
from shapeseek.comparison.changes.points import moved
from shapeseek.comparison.changes.regions import Change, changed_material, changed_surfaces
from shapeseek.comparison.changes.registration import best_pose
from shapeseek.comparison.changes.results import DIFFERENT, Comparison, Region
from shapeseek.comparison.verdicts import relate
from shapeseek.core.arguments import choice, number
from shapeseek.core.units import UNITS
from shapeseek.meshes.dimensions import dimensions
from shapeseek.meshes.objects import ShapeLike, shape_of
from shapeseek.meshes.shape import Shape

_MARGIN = 1.5  # an alignment is made from rounded vertices too, so it adds to their error


def compare(a: ShapeLike, b: ShapeLike, *, tolerance: float = 0.0, units: str | None = None) -> Comparison:
    """Align two shapes in any pose, and find how they relate and what changed from `a` to `b`.

    Deviations that rounding and curved facets explain are always ignored. `tolerance`, a fraction of the diameter, also
    ignores those up to that size. `units` names the unit of a shape that declares none, such as "mm" or "in". Raises
    `UserError` if a shape cannot be read.
    """
    tolerance = number(tolerance, "tolerance")
    unit = None if units is None else UNITS[choice(units, UNITS, "unit")]
    pair = Pair.of(shape_of(a), shape_of(b), unit)
    shown = "mm" if pair.has_units else None
    if verdict := relate(*pair.surfaces, tolerance=tolerance):
        deviation, scale = _tidy(verdict.deviation * pair.units[0]), _tidy(verdict.scale)
        return Comparison(verdict.relation, deviation, 0.0, 0.0, verdict.transform, (), scale, shown, pair)

    first, second = pair.sides
    rounding = _MARGIN * (first.rounding + second.rounding)
    pose = best_pose(first, second, rounding)
    overlay = Overlay(first, second, pose, rounding + tolerance * first.surface.diameter)
    material = changed_material(overlay)
    changes = material or changed_surfaces(overlay)
    changes.sort(key=lambda change: (change.volume or 0, change.deviation), reverse=True)
    added, removed = (
        None if material is None else _tidy(sum(c.volume or 0 for c in material if c.kind == kind) * pair.radius**3)
        for kind in ("added", "removed")
    )
    largest = max((change.deviation for change in changes), default=0) or max(
        s.distances.max(initial=0) for s in overlay.surveys
    )
    regions = tuple(_region(change, pair) for change in changes)
    return Comparison(
        DIFFERENT, _tidy(largest * pair.radius), added, removed, pair.transform_of(pose), regions, 1.0, shown, pair
    )


def _region(change: Change, pair: Pair) -> Region:
    shape = Shape(moved(change.shape.vertices, pair.to_report), change.shape.faces)
    volume = None if change.volume is None else _tidy(change.volume * pair.radius**3)
    centre = tuple(np.mean(shape.bounds(), axis=0).tolist())
    size = tuple(map(_tidy, dimensions(shape))) if len(shape.vertices) > 1 else (0.0, 0.0, 0.0)
    return Region(change.kind, volume, _tidy(change.deviation * pair.radius), centre, size, shape)


def _tidy(value: float) -> float:
    return float(f"{value:.6g}")
