"""What `compare` returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from shapeseek.core.arrays import Array
from shapeseek.geometry.measures import Size
from shapeseek.meshes.shape import Shape

if TYPE_CHECKING:
    from shapeseek.comparison.changes.pairing import Pair

DIFFERENT = "different"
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
    units: str | None
    pair: "Pair" = field(repr=False)

    @cached_property
    def sizes(self) -> tuple[Size, Size]:
        """The dimensions, area and volume of A and of B, each at its own size."""
        from shapeseek.geometry.measuring import measure

        return Size.of(measure(self.pair.a)), Size.of(measure(self.pair.b))

    def record(self) -> dict[str, object]:
        """The fields that JSON shows."""
        names = ("relation", "max_deviation", "added_volume", "removed_volume", "scale", "units")
        return {name: getattr(self, name) for name in names} | {
            "transform": self.transform.tolist(),
            "regions": [region.record() for region in self.regions],
        }
