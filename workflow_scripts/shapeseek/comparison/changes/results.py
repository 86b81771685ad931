"""What `compare` returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from shapeseek.comparison.changes.pairing import Pair
from shapeseek.comparison.changes.points import moved
from shapeseek.core.arrays import Array
from shapeseek.geometry.measures import Size
from shapeseek.geometry.measuring import measure
from shapeseek.meshes.shape import Shape

Kind = Literal["added", "removed", "changed"]


@dataclass(frozen=True)
class Region:
    """One connected place where two shapes differ. Its lengths are in the `units` of its comparison.

    Material is "added" if it is in B and not in A, and "removed" if it is in A and not in B. Unless both shapes are
    closed, they have no inside. A region is then only a "changed" part of their surfaces, and has no volume.
    """

    kind: Kind
    volume: float | None
    max_deviation: float
    centre: tuple[float, ...]  # the middle of its bounding box, in A's coordinates
    size: tuple[float, ...]  # the sides of its oriented box, longest first
    shape: Shape = field(repr=False, compare=False)  # the piece of material, or points on the changed surfaces

    def record(self) -> dict[str, object]:
        """The fields that JSON shows."""
        return {name: getattr(self, name) for name in ("kind", "volume", "max_deviation", "centre", "size")}


@dataclass(frozen=True, eq=False)
class Comparison:
    """How shape B relates to shape A, and what differs once `transform` has laid B over A.

    Lengths are in millimetres if `units` is "mm". If it is None, neither file declares a unit, and they are in the
    files' own numbers.
    """

    relation: str  # "same shape", "different", or those of "scaled", "mirrored" and "decimated" that apply
    max_deviation: float  # the largest distance from a point of either surface to the other surface
    added_volume: float | None  # None if the shapes differ, and one of them is not closed
    removed_volume: float | None
    transform: Array  # (4, 4): takes a column (x, y, z, 1) of B's file coordinates to A's
    regions: tuple[Region, ...]  # the largest first
    scale: float  # how many times as large as A the shape B is. It is 1 unless the relation includes "scaled".
    pair: Pair = field(repr=False)

    @property
    def units(self) -> str | None:
        """The unit of all lengths, which is "mm" unless neither file declares one."""
        return "mm" if self.pair.a.unit or self.pair.b.unit else None

    @cached_property
    def sizes(self) -> tuple[Size, Size]:
        """The dimensions, area and volume of A and of B, each at its own size."""
        return Size.of(measure(self.pair.a)), Size.of(measure(self.pair.b))

    @cached_property
    def placed(self) -> tuple[Shape, Shape]:
        """A, and B laid over it, in the coordinates of the regions."""
        a, b, unit = self.pair.a, self.pair.b, self.pair.units[0]
        return Shape(a.vertices * unit, a.faces), Shape(moved(b.vertices, self.transform) * unit, b.faces)

    def distances(self, points: Array) -> Array:
        """(2, n): the distances to A and to B from points (n, 3) in the coordinates of the regions."""
        return np.array([self.nearest(points, side)[0] for side in (0, 1)])

    def nearest(self, points: Array, side: int) -> tuple[Array, Array]:
        """The distances (n,) from such points to A (side 0) or B (side 1), and its unit normals (n, 3) there."""
        to_report = self.pair.to_report @ (self.pair.pose_of(self.transform) if side else np.eye(4))
        offsets, faces = self.pair.sides[side].locate(moved(points, np.linalg.inv(to_report)))
        scale = np.linalg.norm(to_report[:3, 0])
        normals = self.pair.sides[side].normals[faces] @ to_report[:3, :3].T / scale
        return np.linalg.norm(offsets, axis=1) * scale, normals

    def record(self) -> dict[str, object]:
        """The fields that JSON shows."""
        names = ("relation", "max_deviation", "added_volume", "removed_volume", "scale", "units")
        return {name: getattr(self, name) for name in names} | {
            "transform": self.transform.tolist(),
            "regions": [region.record() for region in self.regions],
        }
