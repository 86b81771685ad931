"""A comparison in plain words, for the command's table and for its page."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from shapeseek.comparison.changes.results import Comparison
from shapeseek.comparison.relations import DIFFERENT, SAME
from shapeseek.core.messages import counted

REGION_HEADINGS = ["#", "change", "volume", "deviation", "size", "centre in A"]
_DIGITS = 4


def facts(found: Comparison) -> list[list[str]]:
    """The relation and the totals, as rows of a name and a value."""
    rows = [["Relation", f"{found.relation}: {_meaning(found)}"]]
    rows.append(["Largest deviation", amount(found.max_deviation, found.units)])
    if found.relation != DIFFERENT:
        return rows
    if found.added_volume is None or found.removed_volume is None:
        return [*rows, ["Volumes", "unknown, since A and B are not both closed solids"]]
    rows.append(["Added volume", f"{amount(found.added_volume, found.units, '³')}, in B and not in A"])
    return [*rows, ["Removed volume", f"{amount(found.removed_volume, found.units, '³')}, in A and not in B"]]


def region_cells(found: Comparison) -> list[list[str]]:
    """A row for each region, under `REGION_HEADINGS`."""
    rows, step = [], _step(found)
    for number, region in enumerate(found.regions, 1):
        volume = "unknown" if region.volume is None else amount(region.volume, found.units, "³")
        size = " × ".join(map(amount, region.size[:2])) + f" × {amount(region.size[2], found.units)}"
        deviation = amount(region.max_deviation, found.units)
        rows.append([str(number), region.kind, volume, deviation, size, _vector(region.centre, step)])
    return rows


def motion(found: Comparison) -> str:
    """The steps that the transform takes to lay B over A."""
    linear, shift = found.transform[:3, :3], found.transform[:3, 3] * found.pair.units[0]
    determinant = np.linalg.det(linear)
    turn = Rotation.from_matrix(linear / abs(determinant) ** (1 / 3) * (np.sign(determinant), 1, 1)).as_rotvec()
    angle, step = float(np.linalg.norm(turn)), _step(found)
    steps = []
    if found.scale != 1:
        steps.append(f"scale it by {amount(1 / found.scale)}")
    if determinant < 0:
        steps.append("mirror its x")
    if (degrees := round(math.degrees(angle), 2)) > 0:
        steps.append(f"turn it by {degrees:g}° about {_vector(tuple(turn / angle), 1e-3)}")
    if np.abs(shift).max() > step / 2:
        steps.append(f"move it by {_vector(tuple(shift), step)} {found.units or ''}".rstrip())
    return ", then ".join(steps) or "leave it where it is"


def amount(value: float, units: str | None = None, power: str = "") -> str:
    """A number with four significant digits and its unit, if that is known: "150.4 mm³"."""
    text = f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.{_DIGITS}g}"
    return f"{text} {units}{power}" if units else text


def _meaning(found: Comparison) -> str:
    if found.relation == SAME:
        return "one part, whatever the pose and the facets"
    if found.relation == DIFFERENT:
        count = len(found.regions)
        return (
            f"{counted(count, 'region')} changed"
            if count
            else "but by too little to tell it from the facets or the spacing of the points"
        )
    meanings = {
        "scaled": f"{amount(found.scale)} times as large as A",
        "mirrored": "a mirror image of A",
        "decimated": "a coarser or finer mesh of A",
    }
    return "B is " + " and ".join(meaning for word, meaning in meanings.items() if word in found.relation)


def _step(found: Comparison) -> float:
    """The power of ten to which places are rounded, so that four digits or more remain across the whole of A."""
    return 10.0 ** (math.floor(math.log10(max(found.sizes[0].dimensions))) - _DIGITS + 1)


def _vector(values: tuple[float, ...], step: float) -> str:
    return "(" + ", ".join(f"{round(value / step) * step:.10g}" for value in values) + ")"
