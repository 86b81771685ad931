"""The two shapes of a comparison, and the unit in which it is reported."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shapeseek.comparison.alignment import Placement
from shapeseek.comparison.changes.sides import Side
from shapeseek.comparison.matching import slack_of
from shapeseek.comparison.surface import Surface
from shapeseek.core.arrays import Array
from shapeseek.geometry.measures import unit_ratios
from shapeseek.meshes.shape import Shape


@dataclass(frozen=True, eq=False)
class Pair:
    """Shapes A and B as their files hold them. A shape's `unit` may be None."""

    a: Shape
    b: Shape

    @classmethod
    def of(cls, a: Shape, b: Shape, unit: float | None) -> "Pair":
        """The pair in which a shape that declares no unit has `unit`, the millimetres in one of its own."""
        return cls(*(shape if shape.unit else replace(shape, unit=unit) for shape in (a, b)))

    @cached_property
    def surfaces(self) -> tuple[Surface, Surface]:
        """Both shapes, made ready for the verdict."""
        return Surface(self.a), Surface(self.b)

    @cached_property
    def units(self) -> tuple[float, float]:
        """The reported length of one unit of A's coordinates, and of one of B's.

        If only one file declares a unit, the other is taken to have either the same unit or millimetres, whichever
        makes their sizes more alike.
        """
        numbers = self.surfaces[1].moments.radius / self.surfaces[0].moments.radius
        ratio = float(unit_ratios(numbers, self.b.unit or np.nan, self.a.unit or np.nan))
        a = self.a.unit or (self.b.unit / ratio if self.b.unit else 1.0)
        return a, a * ratio

    @cached_property
    def radius(self) -> float:
        """The reported length of the unit that the two `sides` share, which is A's root mean square radius."""
        return self.surfaces[0].moments.radius * self.units[0]

    @cached_property
    def sides(self) -> tuple[Side, Side]:
        """Both shapes, made ready for finding what changed."""
        a, b = self.surfaces
        return Side(a, 1.0), Side(b, b.moments.radius * self.units[1] / self.radius)

    @cached_property
    def to_report(self) -> Array:
        """(4, 4): from the frame of side A to the reported coordinates, which are A's own in the reported unit."""
        return np.diag([*[self.units[0]] * 3, 1]) @ np.linalg.inv(self.sides[0].from_file)

    def slack(self, tolerance: float) -> float:
        """The distance between the sides that the verdict puts down to rounding, or to the user's `tolerance`."""
        a, b = self.surfaces
        return slack_of(Placement(b, a, self.sides[1].radius, np.eye(3), np.zeros(3)), tolerance)

    def pose_of(self, transform: Array) -> Array:
        """(4, 4): a transform from B's file coordinates to A's, as one from the frame of side B to that of side A."""
        return self.sides[0].from_file @ transform @ np.linalg.inv(self.sides[1].from_file)

    def transform_of(self, pose: Array) -> Array:
        """(4, 4): the inverse of `pose_of`."""
        return np.linalg.inv(self.sides[0].from_file) @ pose @ self.sides[1].from_file
