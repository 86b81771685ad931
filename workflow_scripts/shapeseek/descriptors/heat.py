"""A descriptor of how heat spreads on a surface. Bending the surface does not change it."""

import numpy as np

from shapeseek.core.arrays import Array
from shapeseek.descriptors.shapedna import manifold_pieces
from shapeseek.meshes.laplacian import eigenpairs
from shapeseek.meshes.shape import Shape

_EIGENVALUES = 50
# The diffusion times, for a surface of area 1. Even at the first, the modes past the 50th have died away.
_TIMES = np.geomspace(0.006, 0.2, 6)
_QUANTILES = (np.arange(16) + 0.5) / 16


def heat(shape: Shape) -> Array:
    """(146,) logarithms: ShapeDNA's 50 values, then 16 quantiles by area of the heat kernel signature at 6 times.

    The signature is that of Sun, Ovsjanikov and Guibas (2009). Invariant to scale and to isometries.
    """
    pieces = manifold_pieces(shape, _EIGENVALUES)
    area = sum(piece.areas.sum() for piece in pieces)
    spectra, signatures, weights = [], [], []
    for piece in pieces:
        values, vectors = eigenpairs(piece, _EIGENVALUES)
        spectra.append(values * area)
        signatures.append(area * (1 / piece.areas.sum() + vectors**2 @ np.exp(-np.outer(values * area, _TIMES))))
        weights.append(np.bincount(piece.faces.ravel(), np.repeat(piece.areas, 3)))
    spread = np.quantile(
        np.concatenate(signatures), _QUANTILES, 0, weights=np.concatenate(weights), method="inverted_cdf"
    )
    return np.log(np.concatenate([np.sort(np.concatenate(spectra))[:_EIGENVALUES], spread.ravel()]))
