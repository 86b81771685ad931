"""The ways in which one shape can be a copy of another. This module needs only NumPy."""

from dataclasses import dataclass

from shapeseek.core.arrays import Array

SAME = "same shape"  # the relation of a copy that is neither scaled, mirrored nor decimated
DIFFERENT = "different"  # that of a near miss, which is no copy


@dataclass(frozen=True, eq=False)
class Verdict:
    """How a shape b is a copy of a shape a."""

    relation: str  # `SAME`, or those of "scaled", "mirrored" and "decimated" that apply, joined by commas
    transform: Array  # (4, 4): it takes column vectors from the coordinates of b's file onto those of a's
    scale: float  # b's size over a's, which is 1 unless it is scaled
    deviation: float  # the largest distance between the two meshes once they are aligned, in the units of a's file
    mean_deviation: float = 0.0  # the mean of that distance, over a sample of the surface
