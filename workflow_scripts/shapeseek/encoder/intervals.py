"""Coordinates as classes: each axis is cut into M equal intervals (Wang et al., section 3.4)."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array


@dataclass(frozen=True)
class Intervals:
    """Interval i, counted from 0, is (low + i·width, low + (i + 1)·width]. The first also holds `low`."""

    low: Array  # (dims,)
    width: Array  # (dims,)
    count: int

    @classmethod
    def covering(cls, points: Array, count: int) -> "Intervals":
        extent = np.ptp(points, axis=0)
        return cls(points.min(axis=0), np.where(extent > 0, extent, 1.0) / count, count)

    def encode(self, points: Array) -> Array:
        return np.clip(np.ceil((points - self.low) / self.width).astype(np.int64) - 1, 0, self.count - 1)

    def decode(self, numbers: Array) -> Array:
        """The right end of each interval, as in the paper."""
        return (numbers + 1) * self.width + self.low
