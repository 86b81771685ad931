"""`compare`: the relation of two shapes, and what changed from one to the other."""

import numpy as np

from shapeseek.comparison.changes.overlay import Overlay
from shapeseek.comparison.changes.pairing import Pair
from shapeseek.comparison.changes.points import moved
from shapeseek.comparison.changes.regions import Change, changed_material, changed_surfaces
from shapeseek.comparison.changes.registration import best_pose
from shapeseek.comparison.changes.results import Comparison, Region
from shapeseek.comparison.relations import DIFFERENT
from shapeseek.comparison.verdicts import relate
from shapeseek.core.arguments import choice, number
from shapeseek.core.units import UNITS
from shapeseek.geometry.measures import six_digits
from shapeseek.meshes.dimensions import dimensions
from shapeseek.meshes.objects import ShapeLike, shape_of
from shapeseek.meshes.shape import Shape


def compare(a: ShapeLike, b: ShapeLike, *, tolerance: float = 0.0, units: str | None = None) -> Comparison:
    """Align two shapes in any pose, and find how they relate and what changed from `a` to `b`.

    Deviations that rounding and curved facets explain are always ignored. `tolerance`, a fraction of the diameter, also
    ignores those up to that size. `units` names the unit of a shape that declares none, such as "mm" or "in". Raises
    `UserError` if a shape cannot be read.
    """
    tolerance = number(tolerance, "tolerance")
    unit = None if units is None else UNITS[choice(units, UNITS, "unit")]
    pair = Pair.of(shape_of(a), shape_of(b), unit)
    verdict = relate(*pair.surfaces, tolerance=tolerance)
    if verdict is None:
        return _changes(pair, tolerance)
    deviation, scale = six_digits(verdict.deviation * pair.units[0]), six_digits(verdict.scale)
    return Comparison(verdict.relation, deviation, 0.0, 0.0, verdict.transform, (), scale, pair)


def _changes(pair: Pair, tolerance: float) -> Comparison:
    """The comparison of two shapes that the verdict has found to be different."""
    pose = best_pose(*pair.sides, pair.slack(0))
    overlay = Overlay(*pair.sides, pose, pair.slack(tolerance))
    material = changed_material(overlay)
    changes = material or changed_surfaces(overlay)
    changes.sort(key=lambda change: (change.volume or 0, change.deviation), reverse=True)
    regions = tuple(_region(change, pair) for change in changes)

    def total(kind: str) -> float | None:
        return None if material is None else six_digits(sum(item.volume or 0 for item in regions if item.kind == kind))

    largest = (
        max(region.max_deviation for region in regions) if regions else six_digits(overlay.largest() * pair.radius)
    )
    return Comparison(DIFFERENT, largest, total("added"), total("removed"), pair.transform_of(pose), regions, 1.0, pair)


def _region(change: Change, pair: Pair) -> Region:
    shape = Shape(moved(change.shape.vertices, pair.to_report), change.shape.faces)
    volume = None if change.volume is None else six_digits(change.volume * pair.radius**3)
    centre = tuple(np.mean(shape.bounds(), axis=0).tolist())
    size = tuple(map(six_digits, dimensions(shape))) if np.ptp(shape.bounds(), axis=0).any() else (0.0, 0.0, 0.0)
    return Region(change.kind, volume, six_digits(change.deviation * pair.radius), centre, size, shape)
