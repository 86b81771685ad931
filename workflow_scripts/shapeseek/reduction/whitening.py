"""Turning one descriptor into a block of the joined vector."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.reduction.axes import principal_axes
from shapeseek.search.distances import unit_rows

FITTED_SHAPES = 4000
_LEAST_SPREAD = 1e-4  # of the largest; weaker directions are rounding noise, which whitening would blow up


@dataclass(frozen=True)
class Whitening:
    mean: Array  # (d,)
    projection: Array  # (d, dims)

    @classmethod
    def fit(cls, features: Array, dims: int, strength: float) -> "Whitening":
        """Principal axes, each divided by its deviation to the power `strength`, from 0 (PCA) to 1 (white)."""
        some = features[:: -(-len(features) // FITTED_SHAPES)].astype(np.float64)
        mean = some.mean(axis=0)
        spreads, axes = principal_axes(some - mean, dims)
        kept = max(1, min(dims, int(np.count_nonzero(spreads > _LEAST_SPREAD * spreads[0]))))
        relative = spreads[:kept] / spreads[0] if spreads[0] else np.ones(1)
        return cls(mean.astype(np.float32), (axes[:, :kept] / relative**strength).astype(np.float32))

    def __call__(self, features: Array) -> Array:
        """Rows of unit length."""
        return unit_rows((features - self.mean) @ self.projection)
