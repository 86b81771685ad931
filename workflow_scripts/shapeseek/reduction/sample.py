"""What every reducer takes and returns. A reducer is `function(sample, dims, **settings) -> Embedding`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shapeseek.arrays import Array
from shapeseek.errors import UserError
from shapeseek.search.distances import DISTANCES

MOST_SHAPES = 30_000  # all pairwise distances are held, 3.6 GB at this size


@dataclass(frozen=True)
class Sample:
    points: Array  # float32 (n, d)
    distance: str = "l2"
    classes: Array | None = None  # (n,) numbers from 0; only supervised reducers read them

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def distances(self) -> Array:
        """float32 (n, n)."""
        if len(self) > MOST_SHAPES:
            raise UserError(f"this reducer takes at most {MOST_SHAPES:,} training shapes, not {len(self):,}")
        distances = DISTANCES[self.distance](self.points, self.points).astype(np.float32, copy=False)
        np.fill_diagonal(distances, 0)
        return distances

    def mean_square(self) -> float:
        """The mean squared distance between two different shapes."""
        total = sum(float(row @ row) for row in self.distances)
        return max(total / (len(self) * (len(self) - 1)), float(np.finfo(np.float32).tiny))

    def labels(self) -> Array:
        if self.classes is None or self.classes.max() == 0:
            raise UserError("a supervised reducer needs training shapes of at least two classes")
        return self.classes


@dataclass(frozen=True)
class Embedding:
    points: Array  # (n, dims)
    projection: Array | None = None  # (d, dims), for a linear reducer: points = (x − mean of x) @ projection
