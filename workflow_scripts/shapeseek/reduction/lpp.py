"""Locality preserving projections (He and Niyogi 2003): the linear form of Laplacian eigenmaps."""

import numpy as np

from shapeseek.reduction.graph import adjacency
from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import signed, top_eigenpairs

_LEAST_VARIANCE = 1e-6  # of the largest; below it, XᵀΔX is as good as singular


def lpp(sample: Sample, dims: int, *, neighbours: int) -> Embedding:
    """The smallest solutions of XᵀLX a = λ XᵀΔX a, within the directions in which the descriptors vary."""
    weights = adjacency(sample, neighbours)
    centred = sample.points - sample.points.mean(axis=0, dtype=np.float64)
    variances, axes = np.linalg.eigh(centred.T @ (centred * weights.sum(axis=1)[:, None]))
    varying = variances >= _LEAST_VARIANCE * variances[-1]
    whitening = axes[:, varying] / np.sqrt(np.maximum(variances[varying], 1e-300))
    white = centred @ whitening
    _, vectors = top_eigenpairs(white.T @ (weights @ white), min(dims, white.shape[1]))
    projection = signed(whitening @ vectors)
    return Embedding(centred @ projection, projection)
