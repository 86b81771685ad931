"""Whitening, which lets descriptors of different lengths and scales be joined into one vector."""

from dataclasses import dataclass

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.reduction.axes import principal_axes
from shapeseek.search.distances import unit_rows

FITTED_SHAPES = 4000
_LEAST_SPREAD = 1e-4  # of the largest; weaker directions are rounding noise, which whitening would blow up


@dataclass(frozen=True)
class Whitening:
    """A projection on principal axes that evens out their variances, fully or in some measure."""

    mean: Array  # (d,)
    projection: Array  # (d, dims)

    @classmethod
    def fit(cls, features: Array, dims: int, strength: float) -> "Whitening":
        """Fit to features (n, d). Each axis is divided by its deviation to the power `strength`, from 0 to 1."""
        some = features[:: -(-len(features) // FITTED_SHAPES)].astype(np.float64)
        mean = some.mean(axis=0)
        spreads, axes = principal_axes(some - mean, dims)
        kept = max(1, min(dims, int(np.count_nonzero(spreads > _LEAST_SPREAD * spreads[0]))))
        relative = spreads[:kept] / spreads[0] if spreads[0] else np.ones(1)
        return cls(mean.astype(np.float32), (axes[:, :kept] / relative**strength).astype(np.float32))

    def __call__(self, features: Array) -> Array:
        """(n, dims), of unit length, from features (n, d)."""
        return unit_rows((features - self.mean) @ self.projection)
