"""The record of a shape's size and moments, and when two such records are of one mesh. It needs only NumPy."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.core.units import UNITS

MEASURES = np.dtype(
    [
        *((name, "<i8") for name in ("vertices", "faces")),
        # Lengths are in the file's own units. `unit` is NaN where the file declares none, and `volume` if it is open.
        *((name, "<f8") for name in ("unit", "radius", "area", "volume")),
        ("dimensions", "<f8", 3),
        ("proportions", "<f8", 7),
        ("signature", "<f8", 8),
        ("handedness", "<f8", 2),
    ]
)
ROUNDING = 4e-5  # how far moments move when a mesh is turned and saved with six digits
_HANDEDNESS_ROUNDING = 0.01


@dataclass(frozen=True)
class Size:
    """In millimetres if `units` is "mm". If it is None, the file declares no unit, and the numbers are its own."""

    dimensions: tuple[float, ...]  # of the oriented box, longest first
    area: float | None  # None for a point cloud
    volume: float | None  # None unless the mesh is watertight
    units: str | None

    @classmethod
    def of(cls, measures: Array) -> "Size":
        scale = float(scales(measures))
        area, volume = float(measures["area"]) * scale**2, float(measures["volume"]) * scale**3
        return cls(
            tuple(_tidy(side * scale) for side in measures["dimensions"]),
            _tidy(area) or None,
            None if np.isnan(volume) else _tidy(volume),
            None if np.isnan(measures["unit"]) else "mm",
        )

    def __str__(self) -> str:
        sides = (f"{side:.0f}" if 1e3 <= side < 1e7 else f"{side:.4g}" for side in self.dimensions)
        return " × ".join(sides) + (" mm" if self.units else "")


def with_units(measures: Array, units: str | None) -> Array:
    """The records, with `units` for those that declare none."""
    measures = measures.copy()
    measures["unit"] = np.where(np.isnan(measures["unit"]), UNITS[units] if units else np.nan, measures["unit"])
    return measures


def scales(measures: Array) -> Array:
    """Millimetres in a unit. To compare sizes, an unknown unit counts as the millimetre."""
    return np.nan_to_num(measures["unit"], nan=1.0)


def lengths(measures: Array) -> Array:
    """The longest dimensions."""
    return measures["dimensions"][..., 0] * scales(measures)


def size_ratios(measures: Array, other: Array) -> Array:
    """How many times larger each is than `other`. Where a unit is unknown, equal numbers also mean an equal size."""
    numbers = measures["radius"] / other["radius"]
    lengths = numbers * scales(measures) / scales(other)
    is_unknown = np.isnan(measures["unit"]) | np.isnan(other["unit"])
    return np.where(is_unknown & (np.abs(np.log(numbers)) < np.abs(np.log(lengths))), numbers, lengths)


def is_same_mesh(measures: Array, other: Array) -> Array:
    """Which records are of the mesh of `other`, in any format and pose and at any scale, but not mirrored."""
    same = (measures["vertices"] == other["vertices"]) & (measures["faces"] == other["faces"])
    for name, slack in (("proportions", ROUNDING), ("signature", ROUNDING), ("handedness", _HANDEDNESS_ROUNDING)):
        same &= np.abs(measures[name] - other[name]).max(axis=-1) <= slack
    return same


def is_same_size(measures: Array, other: Array) -> Array:
    return np.abs(size_ratios(measures, other) - 1) <= ROUNDING


def _tidy(number: float) -> float:
    return float(f"{number:.6g}")
