"""Principal component analysis, linear and with a Gaussian kernel."""

import numpy as np

from shapeseek.reduction.sample import Embedding, Sample
from shapeseek.reduction.spectral import kernel_coordinates, top_eigenpairs


def pca(sample: Sample, dims: int) -> Embedding:
    """At most as many dimensions as the descriptor has."""
    centred = sample.points - sample.points.mean(axis=0, dtype=np.float64)
    _, projection = top_eigenpairs(centred.T @ centred, min(dims, centred.shape[1]))
    return Embedding(centred @ projection, projection)


def kernel_pca(sample: Sample, dims: int, *, width: float) -> Embedding:
    """The kernel's σ is `width` times the root of the mean squared distance."""
    return Embedding(kernel_coordinates(np.exp(sample.distances**2 / (-2 * width**2 * sample.mean_square())), dims))
