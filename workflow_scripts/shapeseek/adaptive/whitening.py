"""Turning one descriptor into a block of the joined vector."""

from dataclasses import dataclass

import numpy as np

from shapeseek.arrays import Array
from shapeseek.search.distances import unit_rows

FITTED_SHAPES = 4000
_LEAST_SPREAD = 1e-4  # of the largest; weaker directions are rounding noise, which whitening would blow up
_MOST_EXACT = 2000  # rows and columns; past both, the axes come from subspace iteration
_SPARE_AXES, _ITERATIONS = 128, 6


@dataclass(frozen=True)
class Whitening:
    mean: Array  # (d,)
    projection: Array  # (d, dims)

    @classmethod
    def fit(cls, features: Array, dims: int, strength: float) -> "Whitening":
        """Principal axes, each divided by its deviation to the power `strength`, from 0 (PCA) to 1 (white)."""
        some = features[:: -(-len(features) // FITTED_SHAPES)].astype(np.float64)
        mean = some.mean(axis=0)
        spreads, axes = _principal_axes(some - mean, dims)
        kept = max(1, min(dims, int(np.count_nonzero(spreads > _LEAST_SPREAD * spreads[0]))))
        relative = spreads[:kept] / spreads[0] if spreads[0] else np.ones(1)
        return cls(mean.astype(np.float32), (axes[:, :kept] / relative**strength).astype(np.float32))

    def __call__(self, features: Array) -> Array:
        """Rows of unit length."""
        return unit_rows((features - self.mean) @ self.projection)


def _principal_axes(rows: Array, count: int) -> tuple[Array, Array]:
    """At least `count` singular values, largest first, and their right vectors as columns."""
    if min(rows.shape) > _MOST_EXACT:
        single = rows.astype(np.float32)
        basis = np.random.default_rng(0).standard_normal((len(rows), count + _SPARE_AXES), np.float32)
        for _ in range(_ITERATIONS):
            basis = np.linalg.qr(single @ (single.T @ basis)).Q
        rows = basis.T @ rows
    is_wide = len(rows) < rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    spreads, vectors = np.sqrt(np.maximum(squares[::-1][:count], 0)), vectors[:, ::-1][:, :count]
    return spreads, unit_rows(vectors.T @ rows).T if is_wide else vectors
