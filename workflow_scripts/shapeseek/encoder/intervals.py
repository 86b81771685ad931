"""Coordinates as classes: each axis is cut into M equal intervals (Wang et al., section 3.4)."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array


@dataclass(frozen=True)
class Intervals:
    """A division of each axis into `count` equal intervals.

    Interval i, counted from 0, is (low + i·width, low + (i + 1)·width]. The first also holds `low`.
    """

    low: Array  # (dims,)
    width: Array  # (dims,)
    count: int

    @classmethod
    def covering(cls, points: Array, count: int) -> "Intervals":
        """The intervals that span the range of `points` (n, dims) on each axis, or a range of 1 where that is 0."""
        extent = np.ptp(points, axis=0)
        return cls(points.min(axis=0), np.where(extent > 0, extent, 1.0) / count, count)

    def encode(self, points: Array) -> Array:
        """int64 (n, dims): the interval of each coordinate of `points`. One out of range gets the nearest interval."""
        return np.clip(np.ceil((points - self.low) / self.width).astype(np.int64) - 1, 0, self.count - 1)

    def decode(self, numbers: Array) -> Array:
        """(n, dims): the points for these interval numbers. As in the paper, each is its interval's right end."""
        return (numbers + 1) * self.width + self.low
