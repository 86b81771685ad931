"""The record of a shape's size and moments, and comparisons between such records.

This module needs only NumPy. The records are computed in `geometry.measuring`.
"""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.units import UNITS

# One record for each shape. `geometry.moments` defines `radius`, `proportions`, `signature` and `handedness`.
MEASURES = np.dtype(
    [
        *((name, "<i8") for name in ("vertices", "faces")),
        # Lengths are in the file's own units. `unit` is the millimetres in one of those, or NaN if the file declares
        # none. `volume` is NaN if the mesh is not watertight.
        *((name, "<f8") for name in ("unit", "radius", "area", "volume")),
        ("dimensions", "<f8", 3),
        ("proportions", "<f8", 7),
        ("signature", "<f8", 8),
        ("handedness", "<f8", 2),
    ]
)
ROUNDING = 4e-5  # how much the moments can change when a mesh is rotated and saved with six digits
_HANDEDNESS_ROUNDING = 0.01


@dataclass(frozen=True)
class Size:
    """A shape's dimensions, area and volume, as they are shown to the user.

    They are in millimetres if `units` is "mm". If it is None, the file declares no unit, and they are in the file's own
    numbers.
    """

    dimensions: tuple[float, ...]  # of the oriented box, longest first
    area: float | None  # None for a point cloud
    volume: float | None  # None unless the mesh is watertight
    units: str | None

    @classmethod
    def of(cls, measures: Array) -> "Size":
        """The size in one `MEASURES` record, rounded to six significant digits."""
        scale = float(scales(measures))
        area, volume = float(measures["area"]) * scale**2, float(measures["volume"]) * scale**3
        return cls(
            tuple(six_digits(side * scale) for side in measures["dimensions"]),
            six_digits(area) or None,
            None if np.isnan(volume) else six_digits(volume),
            None if np.isnan(measures["unit"]) else "mm",
        )

    def __str__(self) -> str:
        sides = (f"{side:.0f}" if 1e3 <= side < 1e7 else f"{side:.4g}" for side in self.dimensions)
        return " × ".join(sides) + (" mm" if self.units else "")


def with_units(measures: Array, units: str | None) -> Array:
    """A copy of the records, in which those that declare no unit have the one named by `units`, if that is given."""
    measures = measures.copy()
    measures["unit"] = np.where(np.isnan(measures["unit"]), UNITS[units] if units else np.nan, measures["unit"])
    return measures


def scales(measures: Array) -> Array:
    """The millimetres in one unit, for each record. An unknown unit counts as the millimetre, so that sizes compare."""
    return np.nan_to_num(measures["unit"], nan=1.0)


def unit_distrust(measures: Array) -> Array:
    """For each record, 0 for a declared unit, 1 for none, and 2 for glTF's metre, which many exporters ignore."""
    return np.isnan(measures["unit"]) + 2 * (measures["unit"] == UNITS["m"])


def lengths(measures: Array) -> Array:
    """The longest dimension of each record, in millimetres (see `scales`)."""
    return measures["dimensions"][..., 0] * scales(measures)


def size_ratios(measures: Array, other: Array) -> Array:
    """How many times as large as the record `other` each record's shape is, by their radii and their units."""
    numbers = measures["radius"] / other["radius"]
    return numbers * unit_ratios(numbers, measures["unit"], other["unit"])


def unit_ratios(numbers: Array | float, units: Array | float, other_units: Array | float) -> Array:
    """The factors that turn ratios of sizes in the files' own `numbers` into ratios of real sizes.

    An unknown unit is NaN. If either is unknown, equal numbers in the two files also count as an equal size: the factor
    is 1 where that brings the sizes nearer than taking the unknown unit for the millimetre does.
    """
    factors = np.where(np.isnan(units), 1.0, units) / np.where(np.isnan(other_units), 1.0, other_units)
    is_unknown = np.isnan(units) | np.isnan(other_units)
    return np.where(is_unknown & (np.abs(np.log(numbers)) < np.abs(np.log(numbers * factors))), 1.0, factors)


def is_same_mesh(measures: Array, other: Array) -> Array:
    """Which records describe the same mesh as `other`, in any format, pose and scale. A mirror image does not count."""
    same = (measures["vertices"] == other["vertices"]) & (measures["faces"] == other["faces"])
    for name, slack in (("proportions", ROUNDING), ("signature", ROUNDING), ("handedness", _HANDEDNESS_ROUNDING)):
        same &= np.abs(measures[name] - other[name]).max(axis=-1) <= slack
    return same


def six_digits(number: float) -> float:
    """The number rounded to six significant digits, as measurements are shown."""
    return float(f"{number:.6g}")
