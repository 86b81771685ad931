"""Laying one mesh on another as well as it goes, when the two are not the same surface."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from shapeseek.comparison.alignment import Placement, turned_gaps
from shapeseek.comparison.poses import rotations_from_axes
from shapeseek.comparison.surface import Surface

_ROUGH_POINTS = 32
_ROUGH_START = 0.08  # how far off a candidate pose may start and still be refined, in root mean square radii
_PRECISION = 3e-4
_MOST, _NEAR = (
    0.8,
    0.01,
)  # in a near miss, this share of each surface lies within this share of the diameter of the other


def rough_placements(moving: Surface, fixed: Surface, scale: float, mirrored: bool, count: int) -> Iterator[Placement]:
    """Up to `count` placements in which most of `moving` lies near `fixed`, likeliest first.

    `scale` and `mirrored` are as for `comparison.matching.match`.
    """
    start, rotations = (
        Placement(moving, fixed, scale, np.eye(3), np.zeros(3)),
        rotations_from_axes(moving, fixed, mirrored),
    )
    costs = turned_gaps(start, rotations, moving.landmarks.some(_ROUGH_POINTS).points).mean(axis=1)
    for at in np.argsort(costs, kind="stable")[:count]:
        if costs[at] < _ROUGH_START + fixed.mean_sag + moving.mean_sag:
            yield replace(start, rotation=rotations[at]).refined(moving.samples.points, _PRECISION)


def near_placement(moving: Surface, fixed: Surface, scale: float) -> Placement | None:
    """The placement with the least deviation in which most of each surface lies near the other, or None."""
    near, found = _NEAR * fixed.diameter + fixed.mean_sag + moving.mean_sag * scale, []
    for placed in rough_placements(moving, fixed, scale, False, 2):
        gaps = placed.gaps(moving.samples.points), placed.inverse().gaps(fixed.samples.points) * scale
        if min(np.mean(side <= near) for side in gaps) >= _MOST:
            found.append(placed)
    return min(found, key=lambda placed: placed.deviation, default=None)
