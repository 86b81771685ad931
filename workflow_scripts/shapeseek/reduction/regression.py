"""Kernel ridge regression, which is also Kobayashi et al.'s RBF network: it places new shapes in an embedding."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from shapeseek.core.arrays import Array
from shapeseek.search.distances import euclidean

_SPREAD_SAMPLE = 2000
_BLOCK = 4096


@dataclass(frozen=True)
class RbfMap:
    """A fitted map into an embedding: a weighted sum of Gaussians of width `sigma`, plus an offset."""

    centres: Array  # float64 (n, d)
    weights: Array  # (n, dims)
    offset: Array  # (dims,)
    sigma: float

    def __call__(self, points: Array) -> Array:
        """(m, dims): the positions of `points` (m, d) in the embedding."""
        blocks = np.split(points.astype(np.float64), range(_BLOCK, len(points), _BLOCK))
        places = [gaussian(block, self.centres, self.sigma) @ self.weights for block in blocks]
        return np.concatenate(places) + self.offset


def fit_rbf(points: Array, targets: Array, sigma: float, ridge: float) -> RbfMap:
    """Fit a map from `points` (n, d) to `targets` (n, dims), with a Gaussian of width `sigma` on each point.

    `ridge` is added to the diagonal of the kernel matrix, and regularises the fit.
    """
    points, offset = points.astype(np.float64), targets.mean(axis=0)
    kernel = gaussian(points, points, sigma)
    kernel[np.diag_indices_from(kernel)] += ridge
    factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)  # the transpose is factored without a copy
    return RbfMap(points, cho_solve(factor, targets - offset, check_finite=False), offset, sigma)


def gaussian(points: Array, centres: Array, sigma: float) -> Array:
    """(m, n): the kernel exp(−distance² / 2σ²) between `points` (m, d) and `centres` (n, d)."""
    kernel = euclidean(points, centres)
    kernel *= kernel
    kernel /= -2 * sigma**2
    return np.exp(kernel, out=kernel)


def median_distance(points: Array) -> float:
    """The median Euclidean distance between different rows of `points` (n, d), or 1 if that median is 0.

    If there are more than 2,000 rows, it is estimated from evenly spaced ones.
    """
    some = points[:: -(-len(points) // _SPREAD_SAMPLE)].astype(np.float64)
    return float(np.median(euclidean(some, some)[np.triu_indices(len(some), 1)])) or 1.0
